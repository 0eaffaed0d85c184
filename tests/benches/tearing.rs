//! What a rip costs: a sheet of 48 × 48 that is pulled in two, against the same pull on one that holds. It is run alone, and then
//! beside a heap of strands that it never touches.

use std::time::Instant;

use sinew_core::Executor;
use sinew_scenes::{Registry, Scene};

const BACKENDS: [&str; 3] = ["projection", "impulse", "implicit-cg"];
const TICKS: u32 = 60;

/// The least of this many runs counts.
const REPEATS: u32 = 3;

const SHEET: &str = r#"dimension = 3
[[object]]
kind = "plane"
point = [0, 0, 0]
normal = [0, 1, 0]

[[object]]
kind = "cloth"
corner = [0, 1, 0]
v = [0, 1, 0]
resolution = [48, 48]
material = "cotton"
radius = 0.002
pins = { box = [[0, 1, 0], [0, 2, 0]] }
handles = [{ particles = { box = [[1, 1, 0], [1, 2, 0]] }, motion = [{}, { at = 1, offset = [0.08, 0, 0] }] }]
"#;

const RIP: &str = r#"tear_strain = 0.1
[[input]]
command = "cut"
value = [[0.5, 1.9, 0], [0.5, 3, -1], [0.5, 3, 1]]
"#;

/// So many strands of 16 particles, which fall on the ground in layers that cross.
fn heap(count: u32) -> String {
    let strand = |i: u32| {
        let (across, y) = (0.01 * f64::from(i % 50), 0.01 + 0.01 * f64::from(i / 50));
        let [a, b] = [0.0, 0.5].map(|along| {
            if (i / 50).is_multiple_of(2) { [along, across] } else { [across, along] }
        });
        let points = [a, b].map(|[x, z]| [x + 9.0, y, z]);
        format!("[[object]]\nkind = 'strand'\npoints = {points:?}\nsegments = 15\nradius = 0.002\n")
    };
    (0..count).map(strand).collect()
}

/// The seconds that a scene takes on one thread, and how many particles it gains.
fn measure(text: &str, backend: &str) -> (f64, usize) {
    let mut scene = Scene::parse("tearing", text).expect("it is well formed");
    scene.set(&format!("solver.backend={backend}")).expect("the key exists");
    let mut simulation =
        scene.start(&Registry::standard(), Executor::serial()).expect("it is valid");
    let (count, mut least) = (simulation.masses().len(), f64::INFINITY);
    for _ in 0..REPEATS {
        simulation.reset();
        let clock = Instant::now();
        (0..TICKS).for_each(|_| drop(simulation.step().expect("it is stable")));
        least = least.min(clock.elapsed().as_secs_f64());
    }
    (least, simulation.masses().len() - count)
}

fn main() {
    for (backend, strands) in BACKENDS.map(|it| (it, 0)).into_iter().chain([(BACKENDS[0], 300)]) {
        let [(whole, _), (ripped, splits)] =
            ["", RIP].map(|rip| measure(&[SHEET, rip, &heap(strands)].concat(), backend));
        let ratio = ripped / whole;
        println!(
            "{backend}, beside {strands} strands: {whole:.2} s whole, {ripped:.2} s with {splits} splits: {ratio:.2} times"
        );
    }
}
