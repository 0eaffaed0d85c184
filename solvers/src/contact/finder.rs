//! Turns listed pairs into contact equations.
//!
//! A pair becomes a contact only if it touches or is about to, which the lists always cover. So the
//! contacts depend on the state and never on what else happens to be listed.

use std::array::from_fn;

use sinew_core::{Candidate, Closest, Nearby, Pair, Substep, TOUCH, Vector};

use super::row::{History, Row, to_local, to_world};
use super::shadow::is_shadowed;
use super::tiles::Tile;

/// The squeeze of a contact with something fixed counts this many times, since sinking into the
/// ground is what the eye catches.
const IN_PLAIN_SIGHT: f64 = 1.5;

/// A contact this close to a pin, as a share of its edge, is left to the gate.
const LEAST_LEVERAGE: f64 = 1e-3;

/// A pair that is far or fast is a contact only if it comes within this many thicknesses.
const CLOSING: f64 = 1.01;

/// A pair is fast if it moves by this share of its thickness in a substep.
const FAST: f64 = 0.2;

/// A repair parts a pair towards this many floors, so that an inexact solve still clears the gate, ...
const SAFE_FLOORS: f64 = 3.0;

/// ... but by no more than this share of how far it was closing, so that it adds no energy. The
/// share triples with each round, for a light thing caught between heavy ones, which barely move.
const REBOUND: f64 = 0.25;

/// An approach of less than this share of the thickness in a substep is settling, not an impact.
const GENTLE: f64 = 0.002;

/// Two parts of a surface may come to this share of their drawn distance, if that is under their thickness.
const AS_DRAWN: f64 = 0.8;

/// Which pairs are contacts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// Those that touch at the start of the substep.
    Touching,
    /// Those too that the surveyed motion would bring to touch.
    Swept,
}

/// A contact for a response to give its law. Vectors are in the normal's basis.
pub(crate) struct Touch<const D: usize> {
    /// Its equation, with no impulse. The target is for the whole pair, scripted parts included.
    pub row: Row<D>,
    /// Metres from touching. An overlap is negative.
    pub gap: f64,
    pub thickness: f64,
    /// The relative velocity at the start of the substep.
    pub velocity: Vector<D>,
    /// The impulse in the last substep, if it pressed then.
    pub last: Option<Vector<D>>,
    /// How far it has slid while it should have stuck, in metres. A law may put a length of its own
    /// along the normal, ...
    pub slip: Vector<D>,
    /// ... which it gets back here for as long as the contact presses.
    pub kept: Option<f64>,
    /// Whether anything in it is not free.
    pub is_anchored: bool,
    /// The free particles' share of the weights, at most 1. Near a pin it is small, and the pair can
    /// be parted only by flinging the far end of the edge.
    pub leverage: f64,
    carried: Vector<D>,
}

pub(crate) struct Finder<'a, 's, const D: usize> {
    step: &'a Substep<'s, D>,
    nearby: Nearby<'a, D>,
    rate: f64,
    /// The speed that gravity alone gives in two substeps. Bouncing below it would never end.
    settling_speed: f64,
}

/// A row whose targets are still to be set, with the relative velocity of all in it that is not free.
struct Draft<const D: usize> {
    row: Row<D>,
    carried: Vector<D>,
    is_anchored: bool,
    leverage: f64,
}

impl<'a, 's, const D: usize> Finder<'a, 's, D> {
    pub fn new(step: &'a Substep<'s, D>) -> Self {
        let settling_speed = 2.0 * step.model.gravity.length() * step.duration;
        Self { step, nearby: step.surroundings.nearby(), rate: 1.0 / step.duration, settling_speed }
    }

    /// Finds a tile's contacts, and uses up its `previous` ones.
    #[inline]
    pub(super) fn fill<N>(
        &self,
        index: usize,
        tile: &mut Tile<D, N>,
        reach: Reach,
        law: impl Fn(&mut Touch<D>) -> N,
    ) {
        let previous = std::mem::take(&mut tile.previous);
        let mut next = 0;
        tile.squeeze = 0.0;
        let mut candidates = std::mem::take(&mut tile.candidates);
        self.nearby.candidates(
            index,
            &mut candidates,
            |&Candidate { rank, pair, closest, .. }| {
                while previous.get(next).is_some_and(|history| history.rank < rank) {
                    next += 1;
                }
                let history = previous.get(next).filter(|history| history.rank == rank);
                let thickness = self.step.model.thickness(pair);
                if (reach == Reach::Swept || closest.distance < CLOSING * thickness)
                    && let Some(closest) = self.touch(pair, closest, thickness, history.is_some())
                    && let Some(mut touch) =
                        self.measure(tile, pair, &closest, self.resting(pair, thickness), history)
                {
                    tile.notes.push(law(&mut touch));
                    let slip = to_world(&closest.normal.basis(), touch.slip);
                    tile.histories.push(History { rank, pair, impulse: Vector::ZERO, slip });
                    touch.row.target -= touch.carried;
                    tile.rows.push(touch.row);
                }
            },
        );
        tile.candidates = candidates;
        tile.previous = previous;
        tile.previous.clear();
    }

    /// Where a pair touches or first will, with its distance at the start along that normal.
    #[inline(always)]
    fn touch(
        &self,
        pair: Pair,
        mut closest: Closest<D>,
        thickness: f64,
        is_pressing: bool,
    ) -> Option<Closest<D>> {
        let motion = &self.nearby.motion;
        let is_far = closest.distance >= TOUCH * thickness;
        if is_far || (!is_pressing && closest.distance > CLOSING * thickness) {
            let [a, b, c, d]: [Vector<D>; 4] = from_fn(|k| motion.shift(pair.slots()[k]));
            let [first, second] = pair.at_places(closest.along, |node| motion.shift(node));
            let travel = first - second;
            // The normal at the start would deflect a fast pair that only passes close.
            if is_far || travel.length_squared() > (FAST * thickness) * (FAST * thickness) {
                let along = |shift: Vector<D>| closest.normal.dot(shift);
                let (own, other) = if D == 3 && pair.has_face() { (a, b) } else { (b, c) };
                let closing = along(other).max(along(c)).max(along(d)) - along(a).min(along(own));
                if closest.distance - closing >= CLOSING * thickness {
                    return None;
                }
                closest = motion.first_approach(pair, CLOSING * thickness)?;
                closest.distance = motion.start.separation(pair, &closest);
            }
        }
        let is_needed = is_pressing || !is_shadowed(self.step, pair, &closest, thickness);
        (is_needed && !self.step.topology.is_kin(pair)).then_some(closest)
    }

    /// The distance at which a pair rests. Two parts of one surface that were drawn closer than their
    /// thickness, as across a sliver, would otherwise fight its springs for ever.
    #[inline(always)]
    fn resting(&self, pair: Pair, thickness: f64) -> f64 {
        let ([a, _, c, _], topology) = (pair.slots(), self.step.topology);
        if D == 3
            && topology.faces_at.has_values()
            && topology
                .body
                .get(a as usize)
                .is_some_and(|body| topology.body.get(c as usize) == Some(body))
            && !topology.faces_at[c].is_empty()
        {
            return thickness.min(AS_DRAWN * self.step.model.as_drawn().closest(pair).distance);
        }
        thickness
    }

    /// Measures a contact that will be the tile's next row, and notes its squeeze or its impact.
    #[inline(always)]
    fn measure<N>(
        &self,
        tile: &mut Tile<D, N>,
        pair: Pair,
        closest: &Closest<D>,
        thickness: f64,
        history: Option<&History<D>>,
    ) -> Option<Touch<D>> {
        let (friction, restitution) = self.step.model.friction_and_restitution(pair);
        let Draft { row, carried, is_anchored, leverage } =
            self.draft(pair, closest, thickness, friction)?;
        let basis = closest.normal.basis();
        let (gap, carried) = (closest.distance - thickness, to_local(&basis, carried));
        let velocity =
            to_local(&basis, row.relative(|particle| self.step.velocities[particle as usize]))
                + carried;
        let (mut slip, mut last) = (Vector::ZERO, None);
        if let Some(history) = history {
            let impulse = to_local(&basis, history.impulse);
            let limit = 0.99 * friction * impulse[0];
            if impulse.length_squared() - impulse[0] * impulse[0] < limit * limit {
                slip = to_local(&basis, history.slip) + velocity * self.step.duration;
                slip[0] = 0.0;
            }
            last = Some(if impulse[0] > 0.0 { impulse } else { Vector::ZERO });
            tile.squeeze = tile
                .squeeze
                .max(-gap * leverage / thickness * if is_anchored { IN_PLAIN_SIGHT } else { 1.0 });
        } else if self.is_impact(-velocity[0], thickness) {
            let parting = self.arrival(&row, -velocity[0], gap) * restitution - carried[0];
            tile.impacts.push((tile.rows.len(), parting, restitution));
        }
        let kept = history.map(|history| history.slip.dot(closest.normal));
        Some(Touch {
            kept,
            row,
            gap,
            thickness,
            velocity,
            last,
            slip,
            is_anchored,
            leverage,
            carried,
        })
    }

    #[inline(always)]
    fn is_impact(&self, closing: f64, thickness: f64) -> bool {
        closing > self.settling_speed + GENTLE * thickness * self.rate
    }

    /// The speed at which a pair that is `closing` would come to touch, in free fall over the `gap`.
    /// A velocity is half a substep older than its position, and is first brought up to it.
    fn arrival(&self, row: &Row<D>, closing: f64, gap: f64) -> f64 {
        let falling = -row.normal.dot(row.relative(|_| self.step.model.gravity));
        let now = closing + 0.5 * falling * self.step.duration;
        (now * now + 2.0 * falling * gap).max(0.0).sqrt()
    }

    /// If the pair of a [`Self::repair`] began the substep closing fast enough to bounce, the speed
    /// at which its free particles should part, and its restitution.
    pub fn rebound(&self, pair: Pair, closest: &Closest<D>) -> Option<(f64, f64)> {
        let (thickness, restitution) =
            (self.step.model.thickness(pair), self.step.model.friction_and_restitution(pair).1);
        let Draft { row, carried, .. } = self.draft(pair, closest, thickness, 0.0)?;
        let free = row.relative(|particle| self.step.velocities[particle as usize]);
        let closing = -row.normal.dot(free + carried);
        let gap = (self.nearby.motion.start.separation(pair, closest) - thickness).max(0.0);
        let parting = self.arrival(&row, closing, gap) * restitution - row.normal.dot(carried);
        self.is_impact(closing, thickness).then_some((parting, restitution))
    }

    /// The equation that keeps a pair from colliding at `closest`: along that normal, end no closer
    /// than it began, or than touching.
    pub fn repair(&self, pair: Pair, closest: &Closest<D>, round: u32) -> Option<Row<D>> {
        let (model, start) = (self.step.model, &self.nearby.motion.start);
        let safe = SAFE_FLOORS * model.floor(pair);
        let thickness =
            if self.step.topology.is_kin(pair) { safe } else { model.thickness(pair).max(safe) };
        let (distance, separation) =
            (start.closest(pair).distance, start.separation(pair, closest));
        let closing = (distance - self.nearby.motion.end.separation(pair, closest)).abs();
        let goal = distance
            .clamp(safe, thickness)
            .min(distance + REBOUND * f64::from(3u32.saturating_pow(round)) * closing);
        let Draft { mut row, carried, .. } =
            self.draft(pair, closest, thickness, model.friction_and_restitution(pair).0)?;
        row.target[0] = (goal - separation) * self.rate;
        row.target -= to_local(&row.normal.basis(), carried);
        Some(row)
    }

    /// `None` if nothing that is free has a say in the distance.
    #[inline(always)]
    fn draft(
        &self,
        pair: Pair,
        closest: &Closest<D>,
        thickness: f64,
        friction: f64,
    ) -> Option<Draft<D>> {
        let (mut particles, mut weights) = (pair.slots(), pair.weights(closest.along));
        if particles[0] == particles[1] {
            particles = [particles[0], particles[2], particles[3], particles[0]];
            weights = [1.0, weights[2], weights[3], 0.0];
        }
        let inverse_mass: [f64; 4] =
            from_fn(|k| self.step.inverse_mass.get(particles[k] as usize).copied().unwrap_or(0.0));
        let (mut carried, mut leverage) = (Vector::ZERO, 1.0);
        let is_anchored = (0..D + 1).any(|k| inverse_mass[k] == 0.0);
        if is_anchored {
            let free = particles[inverse_mass.iter().position(|&inverse| inverse > 0.0)?];
            for k in (0..=D).filter(|&k| inverse_mass[k] == 0.0) {
                let node = std::mem::replace(&mut particles[k], free);
                let velocity = match self.step.positions.get(node as usize) {
                    Some(_) => self.nearby.motion.shift(node) * self.rate,
                    None => self.step.surroundings.surface_velocity(node, pair, closest),
                };
                carried += velocity * std::mem::take(&mut weights[k]);
            }
            leverage = weights.iter().map(|weight| weight.abs()).sum::<f64>().min(1.0);
            if leverage < LEAST_LEVERAGE {
                return None;
            }
        }
        let mobility: f64 = (0..D + 1).map(|k| weights[k] * weights[k] * inverse_mass[k]).sum();
        let (mass, scale) = (1.0 / mobility, mobility * self.step.duration / thickness);
        let zero = Vector::ZERO;
        let row = Row {
            particles,
            weights,
            normal: closest.normal,
            mass,
            friction,
            scale,
            target: zero,
            impulse: zero,
        };
        Some(Draft { row, carried, is_anchored, leverage })
    }
}
