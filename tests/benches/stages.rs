//! The time that one part of the step takes in one tick of a busy scene, on one thread.
//!
//! Each iteration goes back to the same snapshot, so it does the same work.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use sinew_core::Executor;
use sinew_scenes::{Registry, Scene, Simulation};

/// A scene at a moment, and the parts of the step that are timed there.
struct Case {
    scene: &'static str,
    backend: &'static str,
    seconds: f64,
    parts: &'static [&'static str],
}

const CONTACT: &[&str] = &["neighbours", "contact_search", "contact_solve", "gate"];

const CASES: [Case; 4] = [
    Case { scene: "spaghetti-factory", backend: "projection", seconds: 20.0, parts: CONTACT },
    Case { scene: "drape", backend: "projection", seconds: 1.0, parts: CONTACT },
    Case {
        scene: "spaghetti-factory",
        backend: "implicit-cg",
        seconds: 10.0,
        parts: &["implicit_solve"],
    },
    Case { scene: "drape", backend: "implicit-cg", seconds: 0.4, parts: &["implicit_solve"] },
];

impl Case {
    fn start(&self) -> Simulation {
        let mut scene = Scene::open(self.scene).expect("it is built in");
        scene.set(&format!("solver.backend={}", self.backend)).expect("the key exists");
        scene.start(&Registry::standard(), Executor::serial()).expect("it is built in")
    }

    fn measure(&self, criterion: &mut Criterion) {
        let moment = std::cell::LazyCell::new(|| {
            let mut simulation = self.start();
            while (simulation.tick() as f64) < self.seconds * simulation.rate() {
                simulation.step().expect("it is stable");
            }
            simulation.snapshot()
        });
        let time = |part: &str| {
            let mut simulation = self.start().restore(&[], &moment).expect("it is the same scene");
            // The first tick builds the lists from nothing, which no later one does.
            simulation.step().expect("it is stable");
            simulation.start_profile();
            simulation.step().expect("it is stable");
            let mut parts = simulation.profile().expect("it was started").parts();
            parts.find(|found| found.0 == part).expect("the tick has this part").1
        };
        let mut group = criterion.benchmark_group(format!("{} on {}", self.scene, self.backend));
        group.sampling_mode(SamplingMode::Flat).sample_size(20);
        for &part in self.parts {
            group.bench_function(part, |bencher| {
                bencher.iter_custom(|count| (0..count).map(|_| time(part)).sum());
            });
        }
    }
}

fn main() {
    let mut criterion =
        Criterion::default().warm_up_time(Duration::from_secs(1)).configure_from_args();
    CASES.iter().for_each(|case| case.measure(&mut criterion));
    criterion.final_summary();
}
