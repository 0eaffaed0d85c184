//! Proves that two primitives stay above the floor for a whole substep, by conservative advancement
//! (Mirtich 1996) along separating axes.
//!
//! If every node of one leads every node of the other along a unit direction by more than the
//! floor at two moments, it does in between, because each lead is linear in time. Any direction is
//! sound, so a poor normal costs progress and never safety.

use crate::collision::geometry::Swept;
use crate::{Closest, Motion, Pair, Vector};

/// Metres by which a lead must clear the floor to count. Inside the world's limit, the rounding in
/// a lead is below 2e-9 m.
const MARGIN: f64 = 5e-9;

/// The margin at the end of a substep. It is the larger, so that a state which has been accepted
/// can be certified again as a start.
pub(crate) const END_MARGIN: f64 = 2.0 * MARGIN;

/// Most fresh normals for one pair. Each step must be linear in a fixed direction, so a pair that
/// swings far while very close needs many; past this it is cheaper to repair it.
const STEPS: usize = 24;

/// Share of the room above the floor that a step leaves unused, so that the next has some.
const RESERVE: f64 = 0.1;

/// `Ok` if the pair is proven to stay above `floor`. Otherwise, where it was closest when the
/// proof stopped.
pub(super) fn certify<const D: usize>(
    motion: &Motion<'_, D>,
    pair: Pair,
    floor: f64,
) -> Result<(), Closest<D>> {
    if !pair.slots().into_iter().any(|node| motion.moves(node)) {
        return Ok(());
    }
    if motion.start.plane(pair.slots()[2]).is_some() {
        // A half-space has no far side to tunnel to, so the end of the substep settles it.
        let above = motion.end.closest(pair).distance > floor + END_MARGIN;
        return if above { Ok(()) } else { Err(motion.start.closest(pair)) };
    }
    certify_swept(&motion.swept(pair), floor)
}

fn certify_swept<const D: usize>(swept: &Swept<D>, floor: f64) -> Result<(), Closest<D>> {
    let mut time = 0.0;
    let mut closest = swept.closest(time);
    for _ in 0..STEPS {
        let leads = swept.leads(closest.normal);
        let now = std::array::from_fn::<_, 4, _>(|k| leads[k].0 + (leads[k].1 - leads[k].0) * time);
        if !now.iter().all(|&lead| lead > floor + MARGIN) {
            break;
        }
        if leads.iter().all(|&(_, end)| end > floor + END_MARGIN) {
            return Ok(());
        }
        let room = now.into_iter().fold(f64::INFINITY, f64::min) - floor;
        match swept.clear_until(time, closest.normal, floor + END_MARGIN + RESERVE * room) {
            Some(next) if next > time => time = next,
            _ => break,
        }
        closest = swept.closest(time);
    }
    // Pairs that the lists leave out by their boxes are apart along an axis. Trying the axes makes
    // the verdict the same whether such a pair is listed or not.
    let mut axes = (0..D).flat_map(|k| [Vector::axis(k), -Vector::axis(k)]);
    let is_above = |&(start, end): &(f64, f64)| start > floor + MARGIN && end > floor + END_MARGIN;
    if axes.any(|axis| swept.leads(axis).iter().all(is_above)) { Ok(()) } else { Err(closest) }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::collision::geometry::{point_triangle, segment_segment};

    const FLOOR: f64 = 0.05;

    fn agrees_with_sampling<const D: usize>(has_face: bool) {
        let mut random = rand_pcg::Pcg64::seed_from_u64(D as u64);
        let (mut passed, mut failed, mut wronged) = (0, 0, 0);
        for _ in 0..3000 {
            let mut nodes = || {
                let [a, b, c, d] =
                    from_fn(|_| Vector::<D>(from_fn(|_| random.random_range(-1.0..1.0))));
                [a, if D == 2 { a } else { b }, c, d]
            };
            let swept = Swept { start: nodes(), end: nodes(), solid: 0.0, has_face };
            let distance = |step: i32| {
                let [a, b, c, d] =
                    from_fn(|k| swept.start[k].lerp(swept.end[k], step as f64 / 400.0));
                if has_face {
                    point_triangle(a, [b, c, d])
                } else {
                    segment_segment([a, b], [c, d])
                }
                .distance
            };
            let least = (0..=400).map(distance).fold(f64::MAX, f64::min);
            if certify_swept(&swept, FLOOR).is_ok() {
                assert!(least > FLOOR, "certified at {least}");
                passed += 1;
            } else {
                failed += 1;
                wronged += usize::from(least > 3.0 * FLOOR);
            }
        }
        assert!(passed > 1000 && failed > 200 && wronged < 10, "{passed} {failed} {wronged}");
    }

    #[test]
    fn certified_pairs_stay_above_the_floor_and_clear_ones_are_certified() {
        agrees_with_sampling::<2>(false);
        agrees_with_sampling::<3>(false);
        agrees_with_sampling::<3>(true);
    }

    fn bead_over_an_edge(bead: [[f64; 2]; 2], half_length: f64) -> Swept<2> {
        let nodes = |p: [f64; 2]| [p, p, [-half_length, 0.0], [half_length, 0.0]].map(Vector);
        Swept { start: nodes(bead[0]), end: nodes(bead[1]), solid: 0.0, has_face: false }
    }

    #[test]
    fn nan_is_never_certified() {
        for end in [[f64::NAN, 1.0], [0.0, f64::NAN]] {
            assert!(certify_swept(&bead_over_an_edge([[0.0, 1.0], end], 1.0), FLOOR).is_err());
        }
    }

    #[test]
    fn a_bead_may_skim_a_very_long_wall_just_above_the_floor() {
        let skim = bead_over_an_edge([[0.123, 1.01e-4], [77.7, 1.01e-4]], 9e5);
        assert!(certify_swept(&skim, 1e-4).is_ok() && certify_swept(&skim, 1.02e-4).is_err());
    }
}
