//! What comes into a grid from outside. It has no markers yet, so a long step would take it far in, or right through, unfelt.

use sinew_core::{Bounds, Shape, Vector, View};

use super::staggered::Staggered;

/// What is this many cells inside the grid has markers there.
const DEPTH: f64 = 1.0;

/// The farthest that any such thing has gone between the `ends` of a step.
pub(super) fn arrival<const D: usize>(grid: &Staggered<D>, ends: [&View<'_, D>; 2]) -> f64 {
    if grid.is_periodic() {
        return 0.0;
    }
    let (model, outer) = (ends[0].model, grid.bounds());
    let inner = outer.grown(-DEPTH * grid.cells.cell);
    let way = |moves: &mut dyn Iterator<Item = [Vector<D>; 2]>, radius: f64| {
        let (mut start, mut swept, mut most) = (Bounds::EMPTY, Bounds::EMPTY, 0.0f64);
        for [from, to] in moves {
            (start, swept) =
                (start.union(Bounds::at(from)), swept.union(Bounds::around([from, to])));
            most = most.max((to - from).length_squared());
        }
        if !start.overlaps(&inner) && swept.grown(radius).overlaps(&outer) { most } else { 0.0 }
    };
    let of_nodes = |nodes: &[u32]| {
        let mut moves = nodes.iter().map(|&i| ends.map(|it| it.state.positions[i as usize]));
        way(&mut moves, model.radius[nodes[0] as usize])
    };
    let particles =
        model.outer_particles().filter(|&i| !model.is_removed(i)).map(|i| of_nodes(&[i]));
    let edges = model.edges.live().map(|it| of_nodes(it.1));
    let faces = model.triangles.live().map(|it| of_nodes(it.1));
    let shapes = ends[0].state.shapes.iter().zip(&ends[1].state.shapes);
    let spheres = shapes.map(|pair| match pair {
        (&Shape::Sphere { center: from, radius }, &Shape::Sphere { center: to, .. }) => {
            way(&mut [[from, to]].into_iter(), radius)
        }
        _ => 0.0,
    });
    particles.chain(edges).chain(faces).chain(spheres).fold(0.0, f64::max).sqrt()
}
