//! Error control: scenes that a backend's own method gets wrong come out right with default settings, and a
//! tick that cannot be mended is reported.

use std::f64::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use sinew_core::{
    Backend, ErrorKind, Executor, Integrator, Mix, Replaced, Stage, Stages, Substep, View, World,
};

use crate::support::built::{blueprint, chain, tick};
use crate::support::{
    Draft, G, Run, assert_above, assert_below, assert_near, greatest, heading, list,
    on_every_backend, pile, xy,
};

on_every_backend!(
    rope_under_a_great_pull_stretches_by_its_law_and_stays_calm,
    light_line_sags_to_the_balance_of_its_load,
    weights_over_a_smooth_post_fall_as_atwood_says,
    capstan_holds_inside_its_limit_and_slides_by_it_outside,
    heavy_bob_on_a_light_rope_keeps_its_swing,
    weight_on_a_light_cord_keeps_bobbing,
    hoop_keeps_its_spin,
    whip_keeps_its_energy_through_a_crack,
    swinging_ropes_that_strike_themselves_are_not_reported,
    wide_stiff_truss_stretches_by_its_weight,
    grabbed_rope_comes_to_rest,
    rods_that_cannot_all_hold_are_reported_and_tried_again_seldom,
);

fn rods(count: usize) -> String {
    Vec::from_iter((0..count).map(|i| format!("{{ ends = [{i}, {}] }}", i + 1))).join(", ")
}

fn pulled_rope() -> Draft {
    let keys =
        "points = [(0, 0), (1, 0)]; segments = 100; material = 'rope'; stretch = 2e4; pins = [0]";
    let pull = "object = 'rope'; particles = [-1]; value = (500, 0)";
    Draft::new(2).object("strand", "rope", keys).force("constant", pull)
}

fn rope_under_a_great_pull_stretches_by_its_law_and_stays_calm() {
    let mut run = pulled_rope().start();
    let sags = run.trace(2.0, |run| greatest(run.positions().iter().map(|at| at[1].abs())));
    assert_near(run.strain(), 500.0 / 2e4, 1e-3);
    assert_below(greatest(sags), 0.003);
    assert_below(run.figure("worst_error"), 0.01);
}

#[test]
fn given_substeps_are_taken_as_they_are_and_their_error_is_shown() {
    let mut run = pulled_rope().solver("substeps = 8").start();
    assert!(run.trace(0.5, |run| run.report.substeps).iter().all(|&count| count == 8));
    assert_above(run.figure("worst_error"), 0.1);
    assert_eq!([run.figure("steps_own"), run.figure("steps_rejected")], [30.0, 0.0]);
    assert_above(run.figure("steps_inaccurate"), 10.0);
}

/// Each half is straight, so 2 T sin θ = F with T = EA (1 / cos θ − 1).
fn light_line_sags_to_the_balance_of_its_load() {
    let (stretch, angle) = (6000.0, 0.15);
    let force = 2.0 * stretch * (1.0 / libm::cos(angle) - 1.0) * libm::sin(angle);
    let keys = "points = [(0, 0), (0.3, 0)]; segments = 60; density = 0.0025; radius = 0.001";
    let mut run = Draft::weightless(2)
        .object("strand", "line", &format!("{keys}; stretch = {stretch}; pins = [0, -1]"))
        .force("constant", &format!("object = 'line'; particles = [30]; value = (0, -{force})"))
        .force("drag", "rate = 15")
        .start();
    assert_near(run.until(1.5).at(30)[1] / (-0.15 * libm::tan(angle)), 1.0, 0.01);
}

/// How far the heavy weight falls in 0.4 s, on a rope of 20 g a metre.
fn fall_over_a_post(weights: [f64; 2], friction: f64) -> f64 {
    let radius = 0.105 / libm::cos(PI / 32.0);
    let left = (1..=35).rev().map(|k| xy(-radius, -0.02 * f64::from(k)));
    let arc = (0..=16).map(|k| heading(180.0 - 11.25 * f64::from(k)) * radius);
    let points = left.chain(arc).chain((1..=15).map(|k| xy(radius, -0.02 * f64::from(k))));
    let masses = [&[weights[0]][..], &[0.0004; 65], &[weights[1]]].concat();
    let keys = format!("points = {}; mass = {masses:?}; rods = [{}]", list(points), rods(66));
    let mut run = Draft::new(2)
        .object("network", "rope", &format!("{keys}; friction = {friction}"))
        .object("sphere", "post", &format!("center = (0, 0); radius = 0.1; friction = {friction}"))
        .start();
    assert_below(greatest(run.trace(0.4, |run| run.strain())), 0.01);
    -0.3 - run.at(66)[1]
}

fn weights_over_a_smooth_post_fall_as_atwood_says() {
    assert_near(fall_over_a_post([20.0, 40.0], 0.0) / (G / 3.0 * 0.08), 1.0, 0.04);
}

/// The tensions differ by at most exp(π μ).
fn capstan_holds_inside_its_limit_and_slides_by_it_outside() {
    let limit = libm::exp(PI * 0.3);
    assert_near(fall_over_a_post([10.0, 8.0 * limit], 0.3), 0.0, 0.003);
    assert_near(fall_over_a_post([10.0, 30.0 * limit], 0.3) / (G / 2.0 * 0.08), 1.0, 0.06);
}

fn heavy_bob_on_a_light_rope_keeps_its_swing() {
    let points = list((0..=20).map(|k| heading(-60.0) * (0.05 * f64::from(k))));
    let masses = [&[0.003; 20][..], &[10.0]].concat();
    let keys = format!("points = {points}; mass = {masses:?}; rods = [{}]; pins = [0]", rods(20));
    let mut run = Draft::new(2).object("network", "pendulum", &keys).start();
    let (before, swing) = (run.energy(), 10.0 * G * (1.0 - libm::cos(PI / 6.0)));
    assert_near((run.until(5.0).energy() - before) / swing, 0.0, 0.015);
}

fn hoop_keeps_its_spin() {
    let arms = || (0..24).map(|k| heading(15.0 * f64::from(k)) * 0.2);
    let velocities = list(arms().map(|arm| arm.perpendicular() * 10.0));
    let keys =
        format!("points = {}; closed = true; bend = 0.01; velocity = {velocities}", list(arms()));
    for dimension in [2, 3] {
        let mut run = Draft::weightless(dimension).object("strand", "hoop", &keys).start();
        let before = run.momenta().1[2];
        assert_near(run.until(3.0).momenta().1[2] / before, 1.0, 0.006);
    }
}

/// A step of backward Euler at 300 a second would take (ω h)² of it, which is 0.16%. The wheel starts in steady
/// spin, at the strain m ω² / (k (1 + 4 sin² 22.5°)), so that the change of method is all that happens.
#[test]
fn a_wheel_keeps_its_spin_as_newton_takes_over() {
    let points = || (0..9).map(|k| heading(45.0 * f64::from(k)) * if k < 8 { 0.2 } else { 0.0 });
    let ends = (0..8).flat_map(|k| [[k, 8], [k, (k + 1) % 8]]);
    let at = Vec::from_iter(points());
    let springs = Vec::from_iter(ends.map(|it: [usize; 2]| {
        let rest = (at[it[1]] - at[it[0]]).length() * (1.0 - 2.27e-4);
        format!("{{ ends = {it:?}, rest = {rest}, stiffness = 4000 }}")
    }));
    let velocities = list(points().map(|arm| arm.perpendicular() * 12.0));
    let keys = format!("points = {}; mass = 0.01; velocity = {velocities}", list(points()));
    let keys = format!("{keys}; springs = [{}]", springs.join(", "));
    let mut run = Draft::weightless(2).object("network", "wheel", &keys).start();
    let before = run.momenta().1[2];
    assert_near(run.until(0.1).momenta().1[2] / before, 1.0, 5e-4);
    assert!(run.figure("steps_shorter") > 0.0 && run.figure("steps_newton") > 0.0);
}

/// It is thin and bent out of its plane, so it misses itself. Its tip cracks at 1.4 s.
fn whip_keeps_its_energy_through_a_crack() {
    let keys = "points = [(0, 0, 0), (0.5, 0, 0), (0.9, 0, 0.3)]; segments = 10; radius = 2e-4";
    let mut run = Draft::new(3).object("strand", "whip", &format!("{keys}; pins = [0]")).start();
    let (before, swing) = (run.energy(), 0.1 * G * 0.5);
    assert_near((run.until(2.0).energy() - before) / swing, 0.0, 0.02);
    assert_eq!(run.figure("steps_inaccurate"), 0.0);
}

fn swinging_ropes_that_strike_themselves_are_not_reported() {
    for (segments, angle) in [(10, 0.0), (10, 40.0), (16, 40.0), (6, 80.0)] {
        let points = list([xy(0.0, 0.0), heading(angle)]);
        let keys = format!("points = {points}; segments = {segments}; pins = [0]");
        let mut run = Draft::new(2).object("strand", "rope", &keys).start();
        assert_eq!(run.until(4.0).figure("steps_inaccurate"), 0.0);
    }
}

/// A square grid hangs by its top row. The upright springs of row r bear the n − 1 − r rows below.
fn wide_stiff_truss_stretches_by_its_weight() {
    let (side, stiffness) = (24, 1e7);
    let points = (0..side * side).map(|i| xy(f64::from(i % side), -f64::from(i / side)) * 0.05);
    let across = (0..side * side).filter(|i| i % side > 0).map(|i| [i - 1, i]);
    let ends = across.chain((side..side * side).map(|i| [i - side, i]));
    let springs =
        Vec::from_iter(ends.map(|it| format!("{{ ends = {it:?}, stiffness = {stiffness} }}")));
    let pins = Vec::from_iter(0..side);
    let keys =
        format!("points = {}; pins = {pins:?}; springs = [{}]", list(points), springs.join(", "));
    let mut run =
        Draft::new(2).object("network", "truss", &keys).force("drag", "rate = 30").start();
    let sag = -0.05 * 23.0 - run.until(0.6).at(23 * 24 + 11)[1];
    assert_near(sag / (G * 23.0 * 12.0 / stiffness), 1.0, 0.02);
}

fn grabbed_rope_comes_to_rest() {
    let keys = "points = [(0, 0), (1, 0)]; segments = 100; material = 'rope'; pins = [0]";
    let draft = Draft::new(2).object("strand", "rope", keys);
    let mut run = draft.input(0.0, "grab", "object = 'rope'; value = (3, 0)").start();
    run.until(3.5);
    assert_below(greatest(run.trace(4.0, |run| run.speed())), 0.2);
    assert_above(run.at(100)[0], 0.999);
}

/// Two rods of 0.4 m must span a metre.
fn rods_that_cannot_all_hold_are_reported_and_tried_again_seldom() {
    let keys = format!("points = [(0, 0), (0.5, 0), (1, 0)]; rods = [{}]; pins = [0, 2]", rods(2));
    let draft = Draft::new(2).solver("sleep = false").bead("bead", xy(9.0, 0.0), "");
    let mut run = draft.object("network", "span", &keys).start();
    (0..2).for_each(|link| run.simulation.set_rest_length(link, 0.4).unwrap());
    let error = run.until(2.0).report.errors[0];
    assert!(matches!(error.kind, ErrorKind::Constraint | ErrorKind::Balance), "{error:?}");
    assert!(error.object == 1 && error.size > 0.24, "{error:?}");
    assert_eq!(run.figure("steps_inaccurate"), 120.0);
    // It climbs four rungs at most, four times a second.
    assert_below(run.figure("steps_rejected"), 33.0);
    assert_below(run.at(0)[1], -19.0);
}

#[test]
fn a_smaller_accuracy_calls_for_more_work_and_is_met() {
    let work = |accuracy: f64| {
        let keys = "points = [(0, 0), (1, 0)]; segments = 20; pins = [0]";
        let draft = Draft::new(2).solver(&format!("accuracy = {accuracy}"));
        let mut run = draft.object("strand", "rope", keys).start();
        assert_below(run.until(0.5).figure("worst_error"), accuracy);
        30.0 - run.figure("steps_own")
    };
    assert_eq!(work(100.0), 0.0);
    assert_above(work(1e-3), 10.0);
}

#[test]
fn a_pile_stays_on_the_cheapest_rung() {
    let mut run: Run = pile(3, 12, 0.02, 0.0).start();
    assert_below(run.until(2.0).top(), 0.08);
    assert_eq!(run.figure("steps_rejected"), 0.0);
}

/// A row of nozzles that pour heavy strands, whose links are 5 cm long and push with 50 N at their limit.
fn poured(nozzles: u32, [gap, speed, height]: [f64; 3]) -> Draft {
    let strands = "count = 80; radius = 0.004; density = 20; stretch = 500; bend = 0.2; damping = 0.1; max_strain = 0.1";
    (0..nozzles).fold(
        Draft::new(2).gravity(xy(0.0, -10.0)).cell(f64::from(nozzles) * gap, height),
        |draft, i| {
            let (x, y) = ((f64::from(i) + 0.5) * gap, height - 0.02);
            let keys = format!(
                "position = ({x}, {y}); velocity = ({}, -{speed}); {strands}",
                0.03 * speed
            );
            draft.object("emitter", &format!("nozzle {i}"), &keys)
        },
    )
}

#[test]
fn strain_limits_in_a_pile_only_ever_stop_their_links() {
    let mut run = poured(4, [0.25, 2.0, 3.2]).solver("rate = 600; substeps = 1").start();
    let mut were_stopped = Vec::new();
    let tensions = run.trace(3.0, |run| {
        let (at, tensions) = (run.positions(), run.simulation.loads().tensions);
        let is_stopped = |[a, b]: [usize; 2]| ((at[a] - at[b]).length() - 0.045).abs() < 5e-7;
        let are_stopped = Vec::from_iter(run.edges().into_iter().map(is_stopped));
        let lasting = (0..were_stopped.len()).filter(|&i| were_stopped[i] && are_stopped[i]);
        let found = Vec::from_iter(lasting.map(|i| tensions[i]));
        were_stopped = are_stopped;
        found
    });
    assert!(tensions.concat().len() > 1000);
    assert_below(greatest(tensions.concat()), -49.0);
}

/// Its contacts keep slipping under any method, and that must not be held against the cheaper one.
#[test]
fn pile_that_is_being_fed_comes_back_from_newtons_method() {
    let mut run = poured(8, [0.2, 3.0, 4.0])
        .input(1.2, "set", "value = 'solver.accuracy=2e-4'")
        .input(1.21, "set", "value = 'solver.accuracy=0.01'")
        .start();
    let before = run.until(3.0).figure("steps_newton");
    assert_above(before, 0.0);
    assert_eq!(run.until(3.5).figure("steps_newton"), before);
    assert_eq!(run.held, 0);
}

/// Each of its springs is far too stiff for a substep, though the bobbing is slow. From rest, the drop is (m g / k) (1 − cos ωt).
fn weight_on_a_light_cord_keeps_bobbing() {
    let points = list((0..=20).map(|i| xy(0.0, -0.05 * f64::from(i))));
    let springs =
        Vec::from_iter((0..20).map(|i| format!("{{ ends = [{i}, {}], stiffness = 2e4 }}", i + 1)));
    let keys = format!(
        "points = {points}; pins = [0]; mass = [{}10]; springs = [{}]",
        "0.001, ".repeat(20),
        springs.join(", ")
    );
    let mut run = Draft::new(2).object("network", "cord", &keys).start();
    let drops = run.until(2.5).trace(3.2, |run| -1.0 - run.at(20)[1]);
    assert_near(greatest(drops) / (2.0 * 10.0 * G / 1000.0), 1.0, 0.01);
}

/// A backend that pulls a chain apart, and counts its substeps.
#[derive(Clone)]
struct Failing {
    owns_up: bool,
    substeps: Arc<AtomicU32>,
}

impl Backend<3> for Failing {
    fn stages(&self, _: Replaced) -> Stages<3> {
        Stages::new(Box::new(self.clone()))
    }

    fn substeps(&self, _: &View<'_, 3>, _: Replaced) -> u32 {
        120
    }

    fn is_adaptive(&self) -> bool {
        true
    }
}

impl Stage<3> for Failing {}

impl Integrator<3> for Failing {
    fn propose(&mut self, step: &mut Substep<'_, 3>) {
        self.substeps.fetch_add(1, Ordering::Relaxed);
        step.proposal.drift[1] = xy(0.1, 0.0);
        step.is_unsolved = self.owns_up;
    }
}

#[test]
fn try_that_finds_no_solution_is_given_up_and_the_first_stands() {
    let substeps = |owns_up: bool| {
        let mut blueprint = blueprint([chain("rod", [xy(0.0, 0.0), xy(1.0, 0.0)], 1)]);
        blueprint.rate = 1.0;
        let backend = Failing { owns_up, substeps: Arc::default() };
        let mix = Mix::new(Arc::new(backend.clone()));
        let report = tick(&mut World::new(&blueprint, mix, Executor::serial()).unwrap(), &[]);
        assert_eq!((report.substeps, report.errors.len()), (120, 1));
        backend.substeps.load(Ordering::Relaxed)
    };
    // The second try has 480 substeps, and ten of those are over 0.02 s.
    assert_eq!([substeps(false), substeps(true)], [120 + 480, 120 + 10]);
}
