//! A solid's filling against closed forms and the laws of conservation.

use crate::support::{
    Point, Run, assert_above, assert_below, assert_near, greatest, least, on_every_backend,
};

on_every_backend!(
    dropped_solid_is_squashed_and_gets_its_shape_back,
    swelling_rings_at_the_frequency_of_its_moduli,
    wobble_dies_away_and_leaves_the_tumbling,
);

/// The lengths of the octahedron's three axes.
fn axes(run: &Run) -> [f64; 3] {
    [0, 2, 4].map(|i| (run.at(i) - run.at(i + 1)).length())
}

fn volume(run: &Run) -> f64 {
    let [x, y, z]: [Point; 3] = [0, 2, 4].map(|i| run.at(i) - run.at(i + 1));
    x.dot(y.cross(z)) / 6.0
}

fn afloat(velocities: &str, damping: f64) -> Run {
    let keys = [
        format!("object.jelly.velocity={velocities}"),
        format!("object.jelly.solid.damping={damping}"),
    ];
    Run::new(&Run::fixture(
        "jelly.toml",
        &["gravity=[0,0,0]", "solver.rate=4000", &keys[0], &keys[1]],
    ))
}

fn dropped_solid_is_squashed_and_gets_its_shape_back() {
    let mut run = Run::new(&Run::fixture("jelly.toml", &["solver.rate=240"]));
    let drawn = volume(&run);
    assert_below(least(run.trace(1.5, |run| axes(run)[1])), 0.19);
    axes(&run).into_iter().for_each(|axis| assert_near(axis, 0.2, 0.003));
    assert_near(volume(&run), drawn, 0.02 * drawn);
    assert_below(run.centre("jelly")[1], 0.15);
    assert_eq!(run.held, 0);
}

/// Swelling by a strain ε holds ½ V (3 modulus + 9 bulk) ε², and all the mass is 0.1 m from the centre.
fn swelling_rings_at_the_frequency_of_its_moduli() {
    let mut run =
        afloat("[[0.1,0,0], [-0.1,0,0], [0,0.1,0], [0,-0.1,0], [0,0,0.1], [0,0,-0.1]]", 0.0);
    let mass = 10.0 * 0.04 * 3f64.sqrt();
    let frequency = (volume(&run) * 12.0 * 2e4 / (mass * 0.01)).sqrt();
    let swing = greatest(run.trace(0.015, |run| 0.5 * axes(run)[0] - 0.1));
    assert_near(swing, 0.1 / frequency, 0.02 * 0.1 / frequency);
}

fn wobble_dies_away_and_leaves_the_tumbling() {
    let mut run = afloat("[[2,1,0], [0,0,0], [0,-1,1], [0,1,0], [0.5,0,0], [0,0,1]]", 0.005);
    let ((linear, angular), energy) = (run.momenta(), run.energy());
    assert_above(greatest(run.trace(0.2, |run| (axes(run)[0] - 0.2).abs())), 0.004);
    let (linear_after, angular_after) = run.momenta();
    assert_below((linear_after - linear).length(), 1e-6 * linear.length());
    assert_below((angular_after - angular).length(), 0.01 * angular.length());
    assert_below(run.energy(), 0.7 * energy);
    axes(&run).into_iter().for_each(|axis| assert_near(axis, 0.2, 0.001));
}
