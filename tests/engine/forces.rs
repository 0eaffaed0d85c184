//! The force that moves a particle is minus the slope of the energy that the figures report.

use std::array::from_fn;
use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::{
    Bend, Blueprint, Executor, Link, Mix, Object, Part, Particle, Surface, Vector, World,
};
use sinew_solvers::Projection;

/// Ticks a second. One tick is far shorter than any period here, so the force barely changes in it.
const RATE: f64 = 1e5;

/// Half the width of a central difference, in metres.
const NUDGE: f64 = 1e-6;

fn world<const D: usize>(part: &Part<D>) -> World<D> {
    let mut object = Object::new("chain", Surface::new(0.001, 0.0, 0.0));
    object.part = part.clone();
    let mut blueprint = Blueprint::default();
    (blueprint.gravity, blueprint.rate, blueprint.substeps) = (Vector::ZERO, RATE, Some(1));
    blueprint.objects.push(object);
    World::new(&blueprint, Mix::new(Arc::new(Projection::default())), Executor::serial()).unwrap()
}

/// The elements of a crooked chain of seven unequal masses.
#[derive(Clone, Copy)]
struct Elements {
    /// The scale of the springs' stiffness, in N/m.
    stretch: f64,
    /// The scale of the joints' stiffness, in N·m.
    bend: f64,
    /// Whether more springs join distant particles, so that it is no longer a chain.
    braced: bool,
}

fn chain<const D: usize>(seed: u64, elements: Elements) -> Part<D> {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut about_one = || random.random_range(0.5..1.5);
    let mut part = Part::default();
    for i in 0..7 {
        let place = from_fn(|k| {
            if k == 0 { 0.2 * (f64::from(i) + 0.5 * about_one()) } else { 0.5 * about_one() }
        });
        part.particles.push(Particle::free(Vector(place), about_one()));
    }
    let braces = [[0, 3], [1, 5], [3, 6]].into_iter().filter(|_| elements.braced);
    for ends in (0..6).map(|i| [i, i + 1]).chain(braces) {
        let mut link = Link::spring(ends, 0.25 * about_one(), elements.stretch * about_one());
        link.collide = ends[1] == ends[0] + 1;
        part.links.push(link);
    }
    if elements.bend > 0.0 {
        let joint = |i| Bend::new([i, i + 1, i + 2], elements.bend * about_one(), 0.0);
        part.bends.extend((0..5).map(joint));
    }
    part
}

fn check<const D: usize>(elements: Elements) {
    for seed in 0..8 {
        let part = chain::<D>(seed, elements);
        let energy = |i: usize, k: usize, nudge: f64| {
            let mut nudged = part.clone();
            nudged.particles[i].position[k] += nudge;
            world(&nudged).figures().elastic_energy
        };
        let mut stepped = world(&part);
        stepped.step(&[]).unwrap();
        for (i, particle) in part.particles.iter().enumerate() {
            let expected: Vector<D> =
                Vector(from_fn(|k| (energy(i, k, -NUDGE) - energy(i, k, NUDGE)) / (2.0 * NUDGE)));
            let found = stepped.state().velocities[i] * (particle.mass * RATE);
            assert!(expected.length() > 1e-3, "particle {i} of seed {seed} feels nothing");
            assert!(
                (found - expected).length() < 1e-3 * expected.length(),
                "particle {i} of seed {seed} in {D}D feels {found} N, not {expected} N"
            );
        }
    }
}

fn check_both_dimensions(elements: Elements) {
    check::<2>(elements);
    check::<3>(elements);
}

#[test]
fn springs_pull_down_the_slope_of_their_energy() {
    check_both_dimensions(Elements { stretch: 100.0, bend: 0.0, braced: false });
}

#[test]
fn joints_turn_down_the_slope_of_their_energy() {
    check_both_dimensions(Elements { stretch: 0.0, bend: 2.0, braced: false });
}

#[test]
fn forces_add_up_in_a_braced_network() {
    check_both_dimensions(Elements { stretch: 100.0, bend: 2.0, braced: true });
}
