//! What a stirred fluid costs: one jellyfish on 128 × 256 cells and on 64³, on one thread and on two.

use std::time::Instant;

use sinew_core::Executor;
use sinew_scenes::{Registry, Scene};

const SECONDS: f64 = 3.0;

const DEEP: &str = r#"dimension = 3
object = [{ kind = "jellyfish", center = [0, -0.4, 0] }]
force = [{ kind = "fluid", viscosity = 0.1, grid = { min = [-0.8, -0.8, -0.8], max = [0.8, 0.8, 0.8], cell = 0.025 } }]
"#;

fn main() {
    let scenes =
        [("128 × 256", Scene::open("jellyfish-wake")), ("64³", Scene::parse("deep", DEEP))];
    for (name, scene) in scenes {
        let scene = scene.expect("it is well formed");
        for threads in [1, 2] {
            let executor = Executor::new(threads).expect("the threads start");
            let mut simulation = scene.start(&Registry::standard(), executor).expect("it is valid");
            let clock = Instant::now();
            while simulation.time() < SECONDS {
                simulation.step().expect("it is stable");
            }
            let cost = clock.elapsed().as_secs_f64() / SECONDS;
            println!("{name} on {threads} threads: {cost:.2} s for each simulated second");
        }
    }
}
