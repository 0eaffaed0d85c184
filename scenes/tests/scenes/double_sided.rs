//! OBJ sheets that are saved with their backs, judged against the front alone.

use sinew_scenes::Simulation;

use crate::imports::import;
use crate::spatial;

fn face(corners: impl IntoIterator<Item = usize>) -> String {
    format!("f{}\n", String::from_iter(corners.into_iter().map(|corner| format!(" {corner}"))))
}

/// The triangles from one corner of a polygon to each side.
fn fan(polygon: &[usize], first: usize) -> String {
    let corner = |step: usize| polygon[(first + step) % polygon.len()];
    (1..polygon.len() - 1).map(|step| face([corner(0), corner(step), corner(step + 1)])).collect()
}

fn sheet(simulation: &Simulation) -> (&[[u32; 3]], &[f64], &[u32]) {
    let model = spatial(simulation).model();
    (&model.triangles, &model.mass, &simulation.skin(0).unwrap().corners)
}

/// Checks the polygons with many ways of cutting their fronts and their backs.
fn assert_one_side_is_left(vertices: &str, polygons: &[Vec<usize>]) {
    let backs =
        Vec::from_iter(polygons.iter().map(|own| Vec::from_iter(own.iter().copied().rev())));
    let cuts = |polygons: &[Vec<usize>]| {
        let fans = |first| String::from_iter(polygons.iter().map(|polygon| fan(polygon, first)));
        let whole = polygons.iter().map(|polygon| face(polygon.clone())).collect();
        let mixed = polygons.iter().zip(0..).map(|(polygon, first)| fan(polygon, first)).collect();
        Vec::from_iter((0..polygons[0].len()).map(fans).chain([whole, mixed]))
    };
    for front in cuts(polygons) {
        let single = import("a.obj", format!("{vertices}{front}"), "").unwrap();
        for back in cuts(&backs) {
            let double = import("a.obj", format!("{vertices}{front}{back}"), "").unwrap();
            assert_eq!(sheet(&double), sheet(&single), "{front}{back}");
            assert_eq!(double.warnings().len(), 1);
        }
    }
}

#[test]
fn a_grid_loses_its_back_whether_it_is_flat_or_curved() {
    for (side, twist) in [(2, 0.0), (2, 0.1), (4, 0.0), (4, 0.3)] {
        let grid = |side: usize| (0..side).flat_map(move |y| (0..side).map(move |x| (x, y)));
        let vertex = |(x, y)| format!("v {x} {y} {}\n", twist * (x * y) as f64);
        let cell = |(x, y)| [0, 1, side + 1, side].map(|step| 1 + y * side + x + step).to_vec();
        let vertices = String::from_iter(grid(side).map(vertex));
        assert_one_side_is_left(&vertices, &Vec::from_iter(grid(side - 1).map(cell)));
    }
}

#[test]
fn a_polygon_loses_its_back() {
    let vertices = "v 0 0 0\nv 2 0 0\nv 3 1 0\nv 3 3 0\nv 1 4 0\nv -1 3 0\nv -1 1 0\n";
    (5..=7).for_each(|size| assert_one_side_is_left(vertices, &[Vec::from_iter(1..=size)]));
}

#[test]
fn a_thin_closed_surface_keeps_both_sides() {
    let square = "v 0 0 0\nv 1 0 0\nv 1 1 0.1\nv 0 1 0\n";
    let tetrahedron = format!("{square}f 1 2 3\nf 1 3 4\nf 4 2 1\nf 4 3 2\n");
    let sides = [[1, 2], [2, 3], [3, 4], [4, 1]].map(|[a, b]| face([a, b, 5]) + &face([b, a, 6]));
    let pillow = format!("{square}v 0.5 0.5 0.1\nv 0.5 0.5 -0.1\n{}", sides.concat());
    for (text, keys, count) in [(tetrahedron, "role = 'solid'", 4), (pillow, "", 8)] {
        let simulation = import("a.obj", text, keys).unwrap();
        assert_eq!((sheet(&simulation).0.len(), simulation.warnings().len()), (count, 0));
    }
}
