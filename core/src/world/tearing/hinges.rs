//! What becomes of a sheet's hinges when a particle is split.
//!
//! They need not follow the triangles, so they are sorted by where they were drawn: one that lies across the crack goes.

use std::collections::BTreeSet;

use super::fan::Fan;
use crate::collision::geometry::{point_triangle, segment_segment};
use crate::model::incidence::Incidence;
use crate::{Item, Model};

/// A share of a length that is over any rounding.
const TIE: f64 = 1e-6;

/// Two lines cross if they pass within this share of the shorter, ...
const NEAR: f64 = 0.25;

/// ... and at least this share of each from its ends.
const INSIDE: f64 = 0.02;

/// The hinges that go to the copy, and those that are lost. The copy `takes` some of a fan's faces, and the crack runs along the spokes to
/// the `lips`.
pub(super) fn sort<const D: usize>(
    (model, incidence): (&Model<D>, &Incidence),
    fan: &Fan,
    takes: &[bool],
    lips: &[u32],
) -> [Vec<Item>; 2] {
    let at = |particle: u32| model.rest_positions[particle as usize];
    let centre = at(fan.particle);
    // Whether a node is on the copy's side, unless it is in line with the crack.
    let side = |&node: &u32| {
        let [taken, left] = [true, false].map(|side| {
            let faces = fan.faces.iter().zip(takes).filter(|it| *it.1 == side);
            let gaps = faces.map(|(it, _)| point_triangle(at(node), it.membrane.particles.map(at)));
            gaps.map(|it| it.distance).fold(f64::INFINITY, f64::min)
        });
        ((taken - left).abs() > TIE * (at(node) - centre).length()).then_some(taken < left)
    };
    let crosses = |item: Item| {
        let &[a, b, c, d] = model.nodes_of(item) else { return false };
        let lines = [[a, b], [a, c], [a, d], [b, c], [b, d]].map(|it| it.map(at));
        lips.iter().any(|&lip| {
            lines.iter().any(|&line| {
                let closest = segment_segment(line, [centre, at(lip)]);
                let shorter = (line[1] - line[0]).length().min((at(lip) - centre).length());
                closest.distance < NEAR * shorter
                    && closest.along.iter().all(|it| (INSIDE..1.0 - INSIDE).contains(it))
            })
        })
    };
    let hinges_at = |node: u32| incidence.at(model, node).filter(|it| matches!(it, Item::Hinge(_)));

    let (mut moved, mut lost) = (Vec::new(), BTreeSet::new());
    for item in hinges_at(fan.particle) {
        let others = model.nodes_of(item).iter().filter(|&&it| it != fan.particle);
        let sides = Vec::from_iter(others.filter_map(side));
        match [true, false].map(|it| sides.contains(&it)) {
            [true, true] => _ = lost.insert(item),
            [true, false] => moved.push(item),
            _ => {}
        }
    }
    // Those that cross a long crack lie in a row, each with a node of the last.
    let mut open = Vec::from_iter(lips.iter().copied().chain([fan.particle]));
    open.extend(lost.iter().flat_map(|&it| model.nodes_of(it)));
    while let Some(node) = open.pop() {
        for item in hinges_at(node) {
            if !lost.contains(&item) && crosses(item) {
                lost.insert(item);
                open.extend(model.nodes_of(item));
            }
        }
    }
    moved.retain(|it| !lost.contains(it));
    moved.sort_unstable();
    [moved, lost.into_iter().collect()]
}
