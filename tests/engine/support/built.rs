//! Worlds that are built with no scene, as a library's user builds them.

use std::sync::Arc;

use sinew_core::{
    Blueprint, Command, Element, Executor, Hinge, Link, Mix, Object, Particle, Report, Shape,
    Strain, Surface, Vector, World,
};
use sinew_solvers::{ImplicitCg, Impulse, Projection};

use super::{Point, backend};

pub fn blueprint(objects: impl IntoIterator<Item = Object<3>>) -> Blueprint<3> {
    let mut blueprint = Blueprint::default();
    blueprint.objects.extend(objects);
    blueprint
}

/// A world on this thread's backend.
pub fn world(blueprint: &Blueprint<3>) -> World<3> {
    let mix = match backend() {
        Some("implicit-cg") => Mix::new(Arc::new(ImplicitCg::default())),
        Some("impulse") => Mix::new(Arc::new(Impulse::default())),
        _ => Mix::new(Arc::new(Projection::default())),
    };
    World::new(blueprint, mix, Executor::serial()).unwrap()
}

/// Runs an audited tick.
pub fn tick(world: &mut World<3>, commands: &[Command<3>]) -> Report {
    let report = world.step(commands).unwrap();
    world.audit().unwrap();
    report
}

pub fn run(world: &mut World<3>, ticks: u32) {
    (0..ticks).for_each(|_| drop(tick(world, &[])));
}

/// Loose particles of 0.1 kg and 1 cm radius.
pub fn beads(name: &str, places: impl IntoIterator<Item = Point>) -> Object<3> {
    let mut object = Object::new(name, Surface::new(0.01, 0.5, 0.0));
    object.part.particles.extend(places.into_iter().map(|at| Particle::free(at, 0.1)));
    object
}

/// Joins two of an object's particles as they stand.
pub fn join(object: &mut Object<3>, ends: [u32; 2], stiffness: f64) {
    let [a, b] = ends.map(|end| object.part.particles[end as usize].position);
    object.part.links.push(Link::spring(ends, (b - a).length(), stiffness));
}

pub fn chain(name: &str, [from, to]: [Point; 2], rods: u32) -> Object<3> {
    let mut object = beads(name, (0..=rods).map(|i| from.lerp(to, f64::from(i) / f64::from(rods))));
    (0..rods).for_each(|i| join(&mut object, [i, i + 1], f64::INFINITY));
    object
}

/// A level square of triangles with hinges, with `side` particles 0.1 m apart each way.
pub fn sheet(name: &str, height: f64, side: u32) -> Object<3> {
    let place = |i: u32| Vector([0.1 * f64::from(i % side), height, 0.1 * f64::from(i / side)]);
    let mut object = beads(name, (0..side * side).map(place));
    for i in 0..side * side {
        let (has_right, has_far) = (i % side + 1 < side, i / side + 1 < side);
        let links = [(has_right, 1), (has_far, side), (has_right && has_far, side + 1)];
        links.into_iter().filter(|it| it.0).for_each(|(_, by)| join(&mut object, [i, i + by], 3e3));
        if has_right && has_far {
            let across = i + side + 1;
            object.part.triangles.extend([[i, across, i + 1], [i, i + side, across]]);
            object.part.hinges.push(Hinge::new([i, across, i + 1, i + side], 0.0, 1e-3, 0.0));
        }
    }
    object
}

pub fn ground() -> Object<3> {
    let mut object = Object::new("ground", Surface::new(0.0, 0.5, 0.0));
    object.shape = Some(Shape::Plane { point: Vector::ZERO, normal: Vector::axis(1) });
    object
}

/// A plugin's element with two strains: it holds its middle node at a distance from each of the others.
pub struct Vee {
    pub nodes: [u32; 3],
    pub length: f64,
    pub stiffness: f64,
}

impl Element for Vee {
    const NAME: &str = "vee";
    const NODES: usize = 3;
    const COLUMNS: usize = 2;
    const STRAINS: usize = 2;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        [self.length, self.stiffness]
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self { nodes: [nodes[0], nodes[1], nodes[2]], length: columns[0], stiffness: columns[1] }
    }

    fn check(&self) -> Result<(), String> {
        (self.length > 0.0 && self.stiffness > 0.0)
            .then_some(())
            .ok_or("it is not positive".to_owned())
    }

    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        [0, 2].map(|end| {
            let (arm, mut gradient) = (at[end] - at[1], [Vector::ZERO; 3]);
            (gradient[end], gradient[1]) = (arm.direction(), -arm.direction());
            Strain::new(arm.length() - self.length, gradient, self.stiffness, 0.0)
        })
    }
}
