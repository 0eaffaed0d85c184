//! An animated surface gives way where it would crush something, before the stages see its motion.
//!
//! A *pinch* is a row of contacts that leads from such a surface, through a few free layers, to something else that is not free.
//! The two ends may close by no more than the room in the row:
//!
//! ```text
//! advance of one + advance of the other ≤ Σ (distance − KEPT × thickness)
//! ```
//!
//! So the contacts stay lightly loaded, and a surface that merely bears a load is not dented. Whatever else it squeezes, such
//! as a taut sheet, stops it at half of the thickness. Behind both rules the gate holds each vertex by itself.

use crate::{Batch, Candidate, Closest, CsrLists, Pair, Stillness, Substep, TOUCH, Vector};

/// The share of its thickness that each contact of a pinch keeps.
const KEPT: f64 = 0.95;

/// The same for any contact with an animated surface.
const LEAST: f64 = 0.5;

/// Two contacts are in a row if the cosine between their normals is over this. A wider wedge presses a layer out.
const ALIGNED: f64 = 0.8;

/// A contact bears on each node that has this weight in it.
const BEARING: f64 = 0.33;

/// Most free layers in a row.
const LAYERS: usize = 4;

/// The share of a pinch's squeeze that is undone in a substep.
const EASING: f64 = 0.2;

/// Most passes over the pinches. They end when none moves by over this share of its thickness.
const PASSES: usize = 32;
const SETTLED: f64 = 1e-4;

/// One side of a contact.
#[derive(Clone, Copy)]
struct Side<const D: usize> {
    pair: Pair,
    /// Which of the pair's primitives it is.
    index: usize,
    closest: Closest<D>,
    /// The distance at which the pair rests.
    thickness: f64,
}

impl<const D: usize> Side<D> {
    fn other(self) -> Self {
        Self { index: 1 - self.index, ..self }
    }

    /// From it to the other.
    fn normal(&self) -> Vector<D> {
        if self.index == 0 { -self.closest.normal } else { self.closest.normal }
    }

    /// Its nodes with their weights. Those of a point come as one.
    fn nodes(&self) -> impl Iterator<Item = (u32, f64)> + Clone + use<D> {
        let (slots, weights) = (self.pair.slots(), self.pair.weights(self.closest.along));
        let split = self.pair.primitives()[0].len();
        let own = if self.index == 0 { 0..split } else { split..4 };
        let is_point = slots[own.start] == slots[own.end - 1];
        let each = own.take(if is_point { 1 } else { 4 });
        each.map(move |k| (slots[k], if is_point { 1.0 } else { weights[k].abs() }))
    }

    fn bearing(&self) -> impl Iterator<Item = u32> + Clone + use<D> {
        self.nodes().filter(|it| it.1 >= BEARING).map(|it| it.0)
    }

    /// The metres that it comes towards the other, if its nodes move by this `shift`.
    fn advance(&self, shift: impl Fn(u32) -> Vector<D>) -> f64 {
        self.nodes().map(|(node, weight)| weight * shift(node).dot(self.normal())).sum()
    }

    fn room(&self, share: f64) -> f64 {
        self.closest.distance - share * self.thickness
    }
}

/// An animated side, any side that faces it, and the metres that the two may advance by in all.
struct Pinch<const D: usize>(Side<D>, Option<Side<D>>, f64);

/// Sets back the animated particles' ends and drifts by the least that will do (Hildreth 1957).
pub(super) fn give_way<const D: usize>(step: &mut Substep<'_, D>) {
    step.surroundings.survey(&step.proposal.drift);
    let (model, pinches) = (step.model, pinches(step, &sides(step)));
    let mut given = vec![0.0f64; pinches.len()];
    for _ in 0..PASSES {
        let mut is_settled = true;
        for (Pinch(own, facing, room), given) in pinches.iter().zip(&mut given) {
            let (sides, motion) = ([Some(own), facing.as_ref()], step.surroundings.motion());
            let sides = sides.into_iter().flatten();
            let excess =
                sides.clone().map(|it| it.advance(|i| motion.shift(i))).sum::<f64>() - room;
            let yielding = sides.flat_map(|side| {
                let nodes = side.nodes().filter(|it| model.is_animated(it.0));
                nodes.map(|(node, weight)| (node as usize, side.normal() * weight))
            });
            let give = (excess / yielding.clone().map(|it| it.1.length_squared()).sum::<f64>())
                .max(-*given);
            (*given, is_settled) =
                (*given + give, is_settled && give.abs() < SETTLED * own.thickness);
            for (i, slope) in yielding.filter(|_| give != 0.0) {
                let end = &mut step.surroundings.ends.positions[i];
                *end -= slope * give;
                step.proposal.drift[i] = (*end - step.positions[i]) / step.duration;
            }
        }
        if is_settled {
            break;
        }
    }
}

/// Both sides of each pair that touches in the surveyed motion.
fn sides<const D: usize>(step: &Substep<'_, D>) -> Vec<Side<D>> {
    let (model, nearby, h) = (step.model, step.surroundings.nearby(), step.duration);
    let shift =
        |node: u32| step.proposal.drift.get(node as usize).map_or(Vector::ZERO, |&it| it * h);
    let in_tile = |tiles: std::ops::Range<usize>| {
        let (mut sides, mut batch) = (Vec::new(), Batch::default());
        let visit = |&Candidate { pair, closest, .. }: &Candidate<D>| {
            let mut side = Side { pair, index: 0, closest, thickness: model.thickness(pair) };
            let closing = side.advance(shift) + side.other().advance(shift);
            // The lists may have other pairs too, which depend on their age.
            let touches = side.room(TOUCH) < 0.0
                || (side.room(1.0) < closing
                    && nearby.motion.first_approach(pair, side.thickness).is_some());
            if touches {
                let drawn = (side.room(KEPT) < 0.0).then(|| model.drawn_distance(pair)).flatten();
                side.thickness = drawn.map_or(side.thickness, |it| it.min(side.thickness));
                sides.extend([side, side.other()]);
            }
        };
        nearby.candidates(tiles.start, &Stillness::default(), &mut batch, visit);
        sides
    };
    step.exec.ranges(step.surroundings.tile_count(), 1, in_tile).concat()
}

fn pinches<const D: usize>(step: &Substep<'_, D>, sides: &[Side<D>]) -> Vec<Pinch<D>> {
    let is_free = |node: u32| step.inverse_mass.get(node as usize).is_some_and(|&it| it > 0.0);
    let is_held = |side: &Side<D>| !side.bearing().any(is_free);
    let borne = sides.iter().zip(0..).flat_map(|(side, index)| {
        side.bearing().filter(|&node| is_free(node)).map(move |node| (node, index))
    });
    let sides_at: CsrLists = CsrLists::new(step.positions.len(), borne);
    let place = |side: &Side<D>| {
        side.nodes()
            .fold(Vector::ZERO, |sum, (i, weight)| sum + step.positions[i as usize] * weight)
    };
    let mut pinches = Vec::new();
    for &own in sides.iter().filter(|it| it.bearing().any(|node| step.model.is_animated(node))) {
        let (mut layer, mut room) = (own.other(), own.room(KEPT));
        if own.room(LEAST) < 0.2 * own.thickness {
            let velocity =
                |node: u32| step.velocities.get(node as usize).copied().unwrap_or_default();
            let flight = -layer.advance(velocity) * step.duration;
            pinches.push(Pinch(own, None, own.room(LEAST).max(0.0) + flight.max(0.0)));
        }
        for _ in 0..LAYERS {
            let nodes = layer.bearing().filter(|&node| is_free(node));
            let behind = nodes.flat_map(|node| &sides_at[node]).map(|&it| sides[it as usize]);
            let in_row = behind.filter(|it| it.normal().dot(own.normal()) > ALIGNED);
            // A row that stepped aside would tilt the two surfaces.
            let key = |it: &Side<D>| (!is_held(&it.other()), (place(it) - place(&layer)).length());
            let nearest = in_row.reduce(|a, b| if key(&b) < key(&a) { b } else { a });
            let Some(next) = nearest else { break };
            (layer, room) = (next.other(), room + next.room(KEPT));
            if is_held(&layer) {
                pinches.push(Pinch(own, Some(layer), room.max(EASING * room)));
                break;
            }
        }
    }
    pinches
}
