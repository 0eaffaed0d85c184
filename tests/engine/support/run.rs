//! A simulation that is audited after every tick, and read alike in 2D and 3D.

use std::collections::BTreeSet;
use std::path::Path;

use sinew_core::{BodyMotion, Executor, Hinge, Mark, Report, Shape, Statistics, Vector};
use sinew_scenes::{AnyWorld, Registry, Scene, Simulation};

use super::{Point, backend, greatest};

/// Evaluates the same expression on a run's world of either dimension.
macro_rules! read {
    ($run:expr, $world:ident => $body:expr) => {
        match $run.simulation.world() {
            AnyWorld::Two($world) => $body,
            AnyWorld::Three($world) => $body,
        }
    };
}

/// A simulation, with the totals of its reports.
pub struct Run {
    pub simulation: Simulation,
    /// The last tick's report.
    pub report: Report,
    /// Rounds of repair so far.
    pub repairs: u64,
    /// Holds so far.
    pub held: u64,
    /// The solver's figures so far.
    statistics: Statistics,
    /// Each scripted object that has been blocked so far, with what blocked it.
    pub blocked: BTreeSet<[String; 2]>,
}

impl Run {
    pub fn new(scene: &Scene) -> Self {
        Self::with(scene, &Registry::standard(), Executor::serial())
    }

    pub fn with(scene: &Scene, registry: &Registry, executor: Executor) -> Self {
        let mut scene = scene.clone();
        backend().inspect(|name| scene.set(&format!("solver.backend={name}")).unwrap());
        let simulation = scene.start(registry, executor).unwrap_or_else(|error| panic!("{error}"));
        Self {
            simulation,
            report: Report::default(),
            repairs: 0,
            held: 0,
            statistics: Statistics::default(),
            blocked: BTreeSet::new(),
        }
    }

    /// Opens a file in `fixtures/scenes`, with overrides.
    pub fn fixture(name: &str, overrides: &[&str]) -> Scene {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/scenes").join(name);
        let mut scene = Scene::open(path).unwrap_or_else(|error| panic!("{error}"));
        overrides.iter().for_each(|assignment| scene.set(assignment).unwrap());
        scene
    }

    pub fn tick(&mut self) {
        self.report = self.simulation.step().unwrap_or_else(|error| panic!("{error}"));
        if let Err(overlap) = self.simulation.audit() {
            panic!("overlap at tick {}: {overlap:?}", self.simulation.tick());
        }
        assert_eq!(self.report.refused, []);
        self.repairs += self.report.repairs;
        self.held += self.report.held;
        assert!(self.report.statistics.marked(Mark::Held).count() as u64 <= self.report.held);
        self.statistics.merge(&self.report.statistics);
        let names = read!(self, world => &world.model().names);
        let named = |pair: &[u32; 2]| pair.map(|object| names[object as usize].clone());
        self.blocked.extend(self.report.blocked.iter().map(named));
    }

    /// Runs until `time`, and measures after each tick.
    pub fn trace<T>(&mut self, time: f64, mut measure: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let last = (time * self.simulation.rate()).round() as u64;
        let ticks = self.simulation.tick()..last;
        let tick = |_| {
            self.tick();
            measure(self)
        };
        ticks.map(tick).collect()
    }

    /// Runs until `time`.
    pub fn until(&mut self, time: f64) -> &mut Self {
        self.trace(time, |_| ());
        self
    }

    /// One of the solver's figures, over the whole run.
    pub fn figure(&self, name: &str) -> f64 {
        self.statistics.get(name).expect("no stage reports it")
    }

    pub fn positions(&self) -> Vec<Point> {
        read!(self, world => world.state().positions.iter().copied().map(Vector::resized).collect())
    }

    pub fn at(&self, particle: usize) -> Point {
        read!(self, world => world.state().positions[particle].resized())
    }

    pub fn velocity(&self, particle: usize) -> Point {
        read!(self, world => world.state().velocities[particle].resized())
    }

    pub fn edges(&self) -> Vec<[usize; 2]> {
        let edges = read!(self, world => &world.model().edges);
        edges.iter().map(|edge| edge.map(|particle| particle as usize)).collect()
    }

    pub fn live_edge_lengths(&self) -> Vec<f64> {
        let edges = read!(self, world => &world.model().edges);
        edges
            .live()
            .map(|(_, &[a, b])| (self.at(a as usize) - self.at(b as usize)).length())
            .collect()
    }

    /// The particles of each set that an object's links join, the largest first.
    pub fn pieces(&self, name: &str) -> Vec<Vec<usize>> {
        let mut pieces = Vec::<BTreeSet<usize>>::new();
        for (_, ends) in self.simulation.links(name).unwrap() {
            let ends = ends.map(|end| end as usize);
            let joined = pieces.extract_if(.., |it| ends.iter().any(|end| it.contains(end)));
            let joined = joined.flatten().chain(ends).collect();
            pieces.push(joined);
        }
        pieces.sort_by_key(|it| std::cmp::Reverse(it.len()));
        pieces.into_iter().map(Vec::from_iter).collect()
    }

    /// The square metres of an object's faces.
    pub fn area(&self, name: &str) -> f64 {
        let faces = self.simulation.triangles(name).unwrap();
        let corners = faces.into_iter().map(|(_, face)| face.map(|it| self.at(it as usize)));
        corners.map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum()
    }

    pub fn body(&self, name: &str) -> BodyMotion<3> {
        self.simulation.body(name).unwrap()
    }

    pub fn hinges(&self) -> Vec<Hinge> {
        read!(self, world => world.model().hinges.to_vec())
    }

    pub fn shapes(&self) -> Vec<Shape<3>> {
        fn lifted<const D: usize>(shape: &Shape<D>) -> Shape<3> {
            match *shape {
                Shape::Plane { point, normal } => {
                    Shape::Plane { point: point.resized(), normal: normal.resized() }
                }
                Shape::Sphere { center, radius } => {
                    Shape::Sphere { center: center.resized(), radius }
                }
                _ => panic!("the tests do not know this shape"),
            }
        }
        read!(self, world => world.state().shapes.iter().map(lifted).collect())
    }

    /// The particles that are not pinned.
    pub fn free(&self) -> Vec<usize> {
        let pinned = read!(self, world => &world.model().pinned);
        (0..pinned.len()).filter(|&i| !pinned[i]).collect()
    }

    /// The particles of a named object.
    pub fn particles(&self, name: &str) -> Vec<usize> {
        let (names, owners) = read!(self, world => (&world.model().names, &world.model().object));
        let object = names.iter().position(|other| other == name).expect("no such object");
        (0..owners.len()).filter(|&i| owners[i] as usize == object).collect()
    }

    /// The positions of a named object's particles.
    pub fn points(&self, name: &str) -> Vec<Point> {
        self.particles(name).into_iter().map(|i| self.at(i)).collect()
    }

    pub fn centre(&self, name: &str) -> Point {
        let points = self.points(name);
        points.iter().fold(Point::ZERO, |sum, &point| sum + point) / points.len() as f64
    }

    /// The height of the highest free particle.
    pub fn top(&self) -> f64 {
        greatest(self.free().into_iter().map(|i| self.at(i)[1]))
    }

    /// How many free particles are asleep.
    pub fn sleepers(&self) -> usize {
        self.free().into_iter().filter(|&i| read!(self, w => w.state().is_asleep(i))).count()
    }

    pub fn all_asleep(&self) -> bool {
        self.sleepers() == self.free().len()
    }

    /// The root mean square of the free particles' speeds.
    pub fn speed(&self) -> f64 {
        let free = self.free();
        let squares: f64 = free.iter().map(|&i| self.velocity(i).length_squared()).sum();
        (squares / free.len() as f64).sqrt()
    }

    /// The most that any link's length differs from its rest length, as a share of that.
    pub fn strain(&self) -> f64 {
        let links = read!(self, world => &world.model().links);
        greatest(links.iter().map(|link| {
            let [a, b] = link.ends.map(|particle| self.at(particle as usize));
            ((b - a).length() / link.rest - 1.0).abs()
        }))
    }

    /// How far each rod's length is from the one that it should have now, as a share of that.
    pub fn rod_strains(&self) -> Vec<f64> {
        let (links, rests) =
            read!(self, world => (&world.model().links, &world.state().rest_lengths));
        let strain = |(link, rest): (&sinew_core::Link, &f64)| {
            let [a, b] = link.ends.map(|particle| self.at(particle as usize));
            ((b - a).length() / rest - 1.0).abs()
        };
        let rods = links.iter().zip(rests).zip(0..).filter(|((link, _), _)| link.is_rod());
        // The sides of a collider that deforms are rods, but only its script moves them.
        let pinned = read!(self, world => &world.model().pinned);
        let is_free = |link: &sinew_core::Link| link.ends.iter().any(|&it| !pinned[it as usize]);
        rods.map(|(it, index)| if links.is_live(index) && is_free(it.0) { strain(it) } else { 0.0 })
            .collect()
    }

    /// Kinetic, gravitational and elastic energy together.
    pub fn energy(&mut self) -> f64 {
        let figures = self.simulation.figures();
        figures.kinetic_energy + figures.gravitational_energy + figures.elastic_energy
    }

    /// The sums of m·v and of m·x × v over the free particles.
    pub fn momenta(&self) -> (Point, Point) {
        let mass = read!(self, world => &world.model().mass);
        self.free().into_iter().fold((Point::ZERO, Point::ZERO), |(linear, angular), i| {
            let momentum = self.velocity(i) * mass[i];
            (linear + momentum, angular + self.at(i).cross(momentum))
        })
    }
}
