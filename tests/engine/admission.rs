//! Nothing enters a running world crossed with anything, and a refusal leaves no trace.

use std::array::from_fn;
use std::sync::Arc;

use sinew_core::{
    Blueprint, Command, Executor, Link, Mix, Object, Part, Particle, Refusal, Shape, Surface,
    Vector, World,
};
use sinew_solvers::Projection;

/// The objects of the test world, by index.
const BAR: u32 = 0;
const BALL: u32 = 1;
const GROUND: u32 = 2;
const GUEST: u32 = 3;

fn vector<const D: usize>(point: [f64; 3]) -> Vector<D> {
    Vector(from_fn(|k| point[k]))
}

/// A chain of rods through `points`, whose particles are numbered from `first`.
fn chain<const D: usize>(points: &[[f64; 3]], first: u32) -> Part<D> {
    let mut part = Part::default();
    part.particles.extend(points.iter().map(|&point| Particle::free(vector(point), 1.0)));
    for (i, pair) in (first..).zip(points.windows(2)) {
        part.links.push(Link::rod([i, i + 1], (vector::<D>(pair[1]) - vector(pair[0])).length()));
    }
    part
}

/// A free bar 200 m long at y = 10, a ball of radius 1 at (0, 3), the ground, and the guest.
fn world<const D: usize>(guest: &[[f64; 3]]) -> Result<World<D>, Refusal> {
    let mut blueprint = Blueprint::default();
    blueprint.gravity = Vector::ZERO;
    for (name, radius) in [("bar", 0.005), ("ball", 0.0), ("ground", 0.0), ("guest", 0.005)] {
        blueprint.objects.push(Object::new(name, Surface::new(radius, 0.3, 0.0)));
    }
    let [bar, ball, ground, visitor] = &mut blueprint.objects[..] else { unreachable!() };
    bar.part = chain(&[[-100.0, 10.0, 0.0], [100.0, 10.0, 0.0]], 0);
    ball.shape = Some(Shape::Sphere { center: vector([0.0, 3.0, 0.0]), radius: 1.0 });
    ground.shape = Some(Shape::Plane { point: Vector::ZERO, normal: Vector::axis(1) });
    visitor.part = chain(guest, 0);
    World::new(&blueprint, Mix::new(Arc::new(Projection::default())), Executor::serial())
}

fn step<const D: usize>(world: &mut World<D>, commands: &[Command<D>]) -> Vec<Refusal> {
    let report = world.step(commands).unwrap();
    world.audit().unwrap();
    report.refused
}

fn spawn<const D: usize>(points: &[[f64; 3]]) -> Command<D> {
    Command::Spawn { object: GUEST, part: chain(points, 2) }
}

/// Checks that a guest is refused both at the start and later, and that the world goes on as if it
/// had never been offered.
#[track_caller]
fn assert_refused<const D: usize>(guest: &[[f64; 3]], objects: &[u32]) {
    assert_eq!(world::<D>(guest).err().expect("it was let in at the start").objects, objects);

    let (mut offered, mut untouched) = (world::<D>(&[]).unwrap(), world::<D>(&[]).unwrap());
    let refused = step(&mut offered, &[spawn(guest)]);
    assert_eq!(refused.len(), 1, "it was let in later");
    assert_eq!(refused[0].objects, objects);
    for &object in objects {
        assert!(refused[0].message.contains(&offered.model().names[object as usize]));
    }
    step(&mut untouched, &[]);

    let welcome = spawn(&[[0.0, 10.1, 0.0], [0.5, 10.2, 0.0]]);
    let throw = Command::Push { particle: 2, impulse: vector([0.0, -3.0, 0.0]) };
    let mut commands = vec![welcome, throw];
    for _ in 0..20 {
        assert_eq!(offered.state().hash(), untouched.state().hash());
        assert_eq!(step(&mut offered, &commands), []);
        assert_eq!(step(&mut untouched, &commands), []);
        commands.clear();
    }
    assert!(offered.state().positions[0][1] < 9.99, "the welcome guest never struck the bar");
}

#[track_caller]
fn assert_refused_in_both_dimensions(guest: &[[f64; 3]], objects: &[u32]) {
    assert_refused::<2>(guest, objects);
    assert_refused::<3>(guest, objects);
}

#[test]
fn edge_across_another_is_refused_though_every_end_is_far_away() {
    assert_refused_in_both_dimensions(&[[20.0, 1.0, 0.0], [40.0, 90.0, 0.0]], &[GUEST, BAR]);
    assert_refused::<3>(&[[7.0, 10.0005, -80.0], [9.0, 10.0005, 80.0]], &[GUEST, BAR]);
}

#[test]
fn particle_on_an_edge_or_on_another_particle_is_refused() {
    assert_refused_in_both_dimensions(&[[33.0, 10.0, 0.0]], &[GUEST, BAR]);
    assert_refused_in_both_dimensions(&[[100.0, 10.0, 0.0]], &[GUEST, BAR]);
}

#[test]
fn edge_along_another_is_refused() {
    assert_refused_in_both_dimensions(&[[-200.0, 10.0, 0.0], [200.0, 10.0, 0.0]], &[GUEST, BAR]);
}

#[test]
fn anything_inside_or_through_a_ball_is_refused() {
    assert_refused_in_both_dimensions(&[[0.0, 3.0, 0.0]], &[GUEST, BALL]);
    assert_refused_in_both_dimensions(&[[-50.0, 3.9, 0.0], [50.0, 3.9, 0.0]], &[GUEST, BALL]);
}

#[test]
fn anything_behind_a_plane_is_refused() {
    assert_refused_in_both_dimensions(&[[5.0, -1000.0, 0.0]], &[GUEST, GROUND]);
    assert_refused_in_both_dimensions(&[[5.0, 1.0, 0.0], [5.0, -0.01, 0.0]], &[GUEST, GROUND]);
}

#[test]
fn guest_that_crosses_itself_is_refused() {
    let bow = [[5.0, 5.0, 0.0], [6.0, 6.0, 0.0], [6.0, 5.0, 0.0], [5.0, 6.0, 0.0]];
    assert_refused_in_both_dimensions(&bow, &[GUEST]);
}

#[test]
fn edge_that_passes_just_over_another_is_let_in_and_eased_apart() {
    let mut world = world::<3>(&[]).unwrap();
    assert_eq!(step(&mut world, &[spawn(&[[0.0, 10.003, -80.0], [0.0, 10.003, 80.0]])]), []);
    (0..30).for_each(|_| assert_eq!(step(&mut world, &[]), []));
    let state = world.state();
    assert!(state.positions[2][1] - state.positions[0][1] > 0.009);
    assert!(state.velocities[2].length() < 0.5, "it was thrown at {}", state.velocities[2]);
}
