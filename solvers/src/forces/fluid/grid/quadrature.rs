//! Points that stand for a shape, close enough together for a grid.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use sinew_core::{Bounds, Vector};

use super::staggered::indices;

/// The most cells between two points of a surface.
pub(super) const SPACING: f64 = 0.61;

/// To the grid, one point or a line of them is a ball or a rod with a radius of about this many cells.
pub(super) const BLUR: f64 = 0.92;

/// The grid makes a surface seem thicker than it is: by so many cells if it resolves the boundary layer, and if it does not.
const THICKENING: [f64; 2] = [0.23, 0.9];

/// The seconds in which that layer is taken to grow.
const GROWTH: f64 = 1.0;

/// The metres by which the points of a surface are set back to make up for that, in a fluid of this kinematic `viscosity`.
pub(super) fn retraction(cell: f64, viscosity: f64) -> f64 {
    let ([resolved, unresolved], layer) = (THICKENING, viscosity * GROWTH / (cell * cell));
    cell * (resolved + (unresolved - resolved) / (1.0 + layer * layer))
}

/// How many points a length needs.
pub(super) fn count(length: f64, spacing: f64) -> usize {
    ((length / spacing).ceil() as usize).max(1)
}

/// Of so many points along a segment, those that may be within some bounds.
pub(super) fn clipped<const D: usize>(
    [from, to]: [Vector<D>; 2],
    count: usize,
    bounds: &Bounds<D>,
) -> std::ops::Range<usize> {
    let (mut first, mut last) = (0.0f64, 1.0f64);
    for k in 0..D {
        let [a, b] =
            [bounds.low[k], bounds.high[k]].map(|side| (side - from[k]) / (to[k] - from[k]));
        (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
    }
    (first * count as f64) as usize..((last * count as f64).ceil() as usize).min(count)
}

/// One point of a ball.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub offset: Vector<3>,
    /// Its share of the ball's surface, in metres to the power of one less than its dimensions, and of its volume.
    pub surface: f64,
    pub volume: f64,
}

/// The size of a ball of so many `dimensions`: a length, an area or a volume.
pub(super) fn measure(dimensions: usize, radius: f64) -> f64 {
    [2.0, PI * radius, 4.0 / 3.0 * PI * radius * radius][dimensions - 1] * radius
}

/// Directions whose mean is zero, each with its share of all, for a shell whose radius is so many `spacings`.
fn directions(dimensions: usize, spacings: f64) -> Vec<(Vector<3>, f64)> {
    let ring = |radius: f64, z: f64, share: f64| {
        let points = 2 * count(PI * radius * spacings, 1.0).max(2);
        (0..points).map(move |k| {
            let (sine, cosine) = libm::sincos(TAU * (k as f64 + 0.5) / points as f64);
            (Vector([radius * cosine, radius * sine, z]), share / points as f64)
        })
    };
    match dimensions {
        1 => vec![(Vector::axis(0), 0.5), (-Vector::axis(0), 0.5)],
        2 => ring(1.0, 0.0, 1.0).collect(),
        _ => {
            let bands = count(PI * spacings, 1.0).max(2);
            let band = |k: usize| {
                let (radius, z) = libm::sincos(PI * (k as f64 + 0.5) / bands as f64);
                ring(radius, z, radius * libm::sin(0.5 * PI / bands as f64))
            };
            (0..bands).flat_map(band).collect()
        }
    }
}

/// A ball as shells about a cell apart, the outermost first. Unless it `is_filled` it has only that, with no volume.
pub(super) fn ball(
    dimensions: usize,
    radius: f64,
    [cell, retraction]: [f64; 2],
    is_filled: bool,
) -> Vec<Node> {
    // A small ball is blurred more, until all of it is one point.
    let smallness = BLUR * cell / radius;
    let (outer, mut nodes) =
        (radius - retraction - (BLUR * cell - retraction) * smallness * smallness, Vec::new());
    let gaps = (outer / cell).round().max(1.0);
    for shell in 0..if is_filled { gaps as usize + 1 } else { 1 } {
        let [high, own, low] =
            [-0.5, 0.0, 0.5].map(|it| outer * (1.0 - (shell as f64 + it) / gaps).max(0.0));
        let (high, spacing) = if shell == 0 { (radius, SPACING * cell) } else { (high, cell) };
        let volume =
            if is_filled { measure(dimensions, high) - measure(dimensions, low) } else { 0.0 };
        let surface =
            if shell == 0 { dimensions as f64 * measure(dimensions, radius) / radius } else { 0.0 };
        let ways = if own > 0.0 {
            directions(dimensions, own / spacing)
        } else {
            vec![(Vector::ZERO, 1.0)]
        };
        let node = |(way, share): (Vector<3>, f64)| Node {
            offset: way * own,
            surface: surface * share,
            volume: volume * share,
        };
        nodes.extend(ways.into_iter().map(node));
    }
    nodes
}

/// The points of a lattice that are about a `cell` or more inside a closed surface, found by the winding number along each row.
/// There are none if its box has more than the `most` cells.
pub(super) fn interior<const D: usize>(
    facets: &[[Vector<D>; D]],
    cell: f64,
    most: f64,
) -> Vec<Vector<D>> {
    let bounds = Bounds::around(facets.as_flattened().iter().copied());
    let spans = ((bounds.high - bounds.low) / cell).0.map(|it| it.floor() + 2.0);
    if facets.is_empty() || spans.iter().product::<f64>() > most {
        return Vec::new();
    }
    // It is a little off centre, so that no row meets a corner or a side.
    let origin = bounds.centre()
        - Vector(from_fn(|k| 0.5 * (spans[k] - 1.0) + [0.0, 1.3e-4, 2.9e-4][k])) * cell;
    let counts = spans.map(|it| it as usize + 1);
    let strides: [usize; D] = from_fn(|k| counts[..k].iter().product());
    let flat = |point: [usize; D]| (0..D).map(|k| point[k] * strides[k]).sum::<usize>();
    let mut windings = vec![0i32; counts.iter().product()];
    for facet in facets {
        let corners = facet.map(|it| (it - origin) / cell);
        let Bounds { low, high } = Bounds::around(corners);
        let first = low.0.map(|it| it.ceil() as usize);
        for row in indices::<D>(from_fn(|k| {
            if k == 0 { 1 } else { (high[k] as usize + 1).saturating_sub(first[k]) }
        })) {
            let mut point: [usize; D] = from_fn(|k| first[k] + row[k]);
            let arms = corners.map(|it| it - Vector(point.map(|it| it as f64)));
            let weight = |k: usize| match D {
                2 => [arms[1][1], -arms[0][1]][k],
                _ => arms[(k + 1) % D].cross(arms[(k + 2) % D])[0],
            };
            let (weights, sum) = (from_fn::<f64, D, _>(weight), (0..D).map(weight).sum::<f64>());
            if weights.iter().all(|it| it * sum > 0.0) {
                point[0] =
                    (0..D).map(|k| weights[k] / sum * corners[k][0]).sum::<f64>().ceil() as usize;
                windings[flat(point)] += sum.signum() as i32;
            }
        }
    }
    for row in windings.chunks_mut(counts[0]) {
        (1..row.len()).for_each(|x| row[x] += row[x - 1]);
    }
    let is_inside = |index: usize| windings.get(index).is_some_and(|&it| it != 0);
    let is_deep = |&point: &[usize; D]| {
        let own = flat(point);
        is_inside(own)
            && strides.iter().all(|&it| is_inside(own + it) && is_inside(own.wrapping_sub(it)))
    };
    indices(counts)
        .filter(is_deep)
        .map(|it| origin + Vector(it.map(|it| it as f64)) * cell)
        .collect()
}
