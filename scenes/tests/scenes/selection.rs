//! Tables that choose particles, judged by where the particles that they pin are.

use sinew_scenes::Simulation;

use crate::imports::import;
use crate::{
    assert_blames, assert_close, flat, run, spatial, start, try_start, velocities, weightless,
};

/// A strand with particle `i` at x = `i` / 10, and these keys from line 8.
fn rope(keys: &str) -> String {
    weightless(&format!(
        "kind = 'strand'\nname = 'it'\npoints = [[0, 0], [1, 0]]\nsegments = 10\n{keys}"
    ))
}

fn pinned(flags: &[bool]) -> Vec<usize> {
    (0..flags.len()).filter(|&index| flags[index]).collect()
}

/// The x of each pinned particle.
fn pinned_at(simulation: &Simulation) -> Vec<f64> {
    let world = spatial(simulation);
    pinned(&world.model().pinned)
        .into_iter()
        .map(|index| world.state().positions[index][0])
        .collect()
}

#[test]
fn boxes_and_points_choose_by_place() {
    for (pins, expected) in [
        ("{ box = [[0.1, 0], [0.3, 0]] }", vec![1, 2, 3]),
        ("{ box = [[9, -1], [0.85, 1]] }", vec![9, 10]),
        ("{ near = [0.47, 5] }", vec![5]),
        ("[0, { near = [2, 0] }, { box = [[-1, -1], [0.1, 1]] }]", vec![0, 1, 10]),
        ("[1, 2, 3, 4]", vec![1, 2, 3, 4]),
        ("[]", vec![]),
    ] {
        let simulation = start(&rope(&format!("pins = {pins}")));
        assert_eq!(pinned(&flat(&simulation).model().pinned), expected, "{pins}");
    }
}

#[test]
fn a_table_does_what_its_indices_do_under_every_key() {
    let [last, two] = ["{ near = [1, 0] }", "{ box = [[0.85, 0], [1, 0]] }"];
    let network = "[[object]]\nkind = 'network'\npoints = [[0, 1], [1, 2], [2, 1]]\n\
                   springs = [{ ends = @, rest = 1 }]";
    #[rustfmt::skip]
    let cases = [
        ("handles = [{ particles = @, motion = [{}, { at = 1, offset = [1, 0] }] }]", two, "[9, 10]"),
        ("stretch = 9\nmuscles = [{ ends = @ }]", two, "[9, 10]"),
        ("[[force]]\nkind = 'constant'\nobject = 'it'\nparticles = @\nvalue = [0, 1]", two, "[9, 10]"),
        ("[[input]]\ncommand = 'push'\nobject = 'it'\nparticle = @\nvalue = [0, 0.01]", last, "10"),
        ("[[input]]\ncommand = 'grab'\nobject = 'it'\nparticle = @\nvalue = [1, 0.1]", last, "10"),
        (network, "[{ near = [2, 1] }, 0]", "[2, 0]"),
    ];
    for (keys, table, indices) in cases {
        let [found, expected] = [table, indices].map(|value| {
            // Another object comes first, so that an index in the world is not one in the object.
            let first = "[[object]]\nkind = 'network'\npoints = [[1, -1]]\n[[object]]";
            let mut simulation =
                start(&rope(&keys.replace('@', value)).replacen("[[object]]", first, 1));
            run(&mut simulation, 3);
            velocities(&simulation)
        });
        assert!(found == expected && found.iter().any(|&speed| speed != 0.0), "{keys}");
    }
}

#[test]
fn a_table_that_is_wrong_or_chooses_nothing_is_an_error() {
    for (keys, cause) in [
        ("pins = { box = [[2, 0], [3, 1]] }", "start between [0.0, 0.0] and [1.0, 0.0]"),
        ("pins = {}", "give one of `box`"),
        ("pins = { near = [0, 0], group = 'a' }", "give one of `box`"),
        ("pins = { naer = [0, 0] }", "did you mean `near`"),
        ("pins = [0, { near = [0, 0, 0] }]", "expected 2 numbers"),
        ("pins = { group = 'a' }", "not from a file"),
        ("pins = { vertices = [0] }", "not from a file"),
        ("pins = 'all'", "or a table that chooses particles"),
        ("muscles = [{ ends = { box = [[0, 0], [1, 0]] } }]", "it takes 2, and this chooses 11"),
    ] {
        assert_blames(&try_start(&rope(keys), &[]).unwrap_err(), Some(8), &[cause]);
    }
}

/// Vertex `i` has x = `i`, but for the last, which is the second again. Nothing uses the first.
const PARTS: &str = "v 0 9 9\nv 1 0 0\nv 2 1 0\nv 3 0 0\nv 4 1 0\nv 5 0 0\nv 6 5 0\nv 7 5 0\nv 1 0 0\n\
    g layer\no left sleeve\nf 9 3 4\ng collar Group#1 # two\nf 3 4 5\no rest\nf 4 5 6\n\
    g empty\ng collar\nl 7 8\n";

#[test]
fn the_vertices_and_groups_of_an_obj_file_choose_its_particles() {
    for (pins, expected) in [
        ("{ vertices = [3, 1, 8] }", vec![1.0, 3.0]),
        ("{ group = 'layer' }", vec![1.0, 2.0, 3.0]),
        ("{ group = 'left sleeve' }", vec![1.0, 2.0, 3.0, 4.0]),
        ("{ group = 'Group#1' }", vec![2.0, 3.0, 4.0]),
        ("{ group = 'collar' }", vec![2.0, 3.0, 4.0, 6.0, 7.0]),
        ("{ group = 'rest' }", vec![3.0, 4.0, 5.0, 6.0, 7.0]),
    ] {
        let simulation = import("a.obj", PARTS, &format!("pins = {pins}")).unwrap();
        assert_eq!(pinned_at(&simulation), expected, "{pins}");
    }
    for (pins, cause) in [
        ("{ vertices = [1, 0] }", "no face or line uses it"),
        ("{ vertices = [9] }", "the file has 9"),
        ("{ group = 'colar' }", "did you mean `collar`"),
        ("{ group = 'empty' }", "unknown group `empty`"),
    ] {
        let error = import("a.obj", PARTS, &format!("pins = {pins}")).unwrap_err();
        assert_blames(&error, Some(7), &[cause]);
    }
}

#[test]
fn the_ids_of_an_svg_file_choose_the_outlines_under_them() {
    let svg = "<svg id='page' stroke='red'><defs><path id='bar' d='M0 0h9'/></defs>\
        <g id='layer'><path id='größe' d='M0 0h9'/><svg id='inset' y='9'><path d='M0 0h9'/></svg></g>\
        <use id='clone' href='#bar' y='18'/><path id='again' d='M9 0H0'/>\
        <symbol id='icon' overflow='visible'><path d='M0 0h9'/></symbol>\
        <use id='stamp' href='#icon' y='27'/></svg>";
    for (id, heights) in [
        ("größe", vec![3.0]),
        ("again", vec![3.0]),
        ("inset", vec![2.0]),
        ("layer", vec![3.0, 2.0]),
        ("clone", vec![1.0]),
        ("stamp", vec![0.0]),
        ("page", vec![3.0, 2.0, 1.0, 0.0]),
    ] {
        let keys = format!("segment_length = 1\npins = {{ group = '{id}' }}");
        let simulation = import("a.svg", svg, &keys).unwrap();
        let world = flat(&simulation);
        let found =
            pinned(&world.model().pinned).into_iter().map(|at| world.state().positions[at][1]);
        let ends = heights.into_iter().flat_map(|height| [height; 2]);
        assert_close(&Vec::from_iter(found), &Vec::from_iter(ends), 1e-9);
    }
}
