//! Seams in time. In each tick a stitch is wound in as by a winch, on a course that starts and ends at rest:
//!
//! ```text
//! rest length = closed + gap × (1 − s² (3 − 2s))        s = the share of the seam's duration that has passed
//! ```
//!
//! The winch slows as the stitch nears its greatest force, and later makes up what it can. It never pays out, so what is sewn stays so.

use std::ops::Range;

use super::interior::take_out;
use super::sleep::Islands;
use crate::model::joint::Stitch;
use crate::model::validate::is_amount;
use crate::{Loads, Memory, Model, Reel, State, Vector};

/// The top speed of that course, over its mean.
const PEAK: f64 = 1.5;

/// A stitch within this many metres of its course is on it.
const ARRIVED: f64 = 1e-9;

/// The table among the state's interiors with a row for each stitch of a seam: its rest length, its tension and the gap that it began with.
fn table_name(joint: u32) -> String {
    format!("seam {joint}")
}

/// The links that are stitches.
pub(super) fn links<const D: usize>(filled: &Model<D>) -> Range<u32> {
    let first = filled.stitches.first().map_or(0, |it| it.link);
    first..first + filled.stitches.len() as u32
}

fn seams<const D: usize>(filled: &Model<D>) -> impl Iterator<Item = &[Stitch]> {
    filled.stitches.chunk_by(|a, b| a.joint == b.joint)
}

/// Gives the `state` of a `filled` model its stitches for the coming tick, from the `tables` that the last left.
pub(super) fn unfold<const D: usize>(filled: &Model<D>, tables: &Memory, state: &mut State<D>) {
    let mut islands = Islands::default();
    for seam in seams(filled) {
        let name = table_name(seam[0].joint);
        let mut rows = tables.table(&name).as_chunks().0.iter().copied();
        for &Stitch { link, times: [from, ticks], closed, most, .. } in seam {
            let ends = filled.links[link as usize].ends;
            let length =
                (state.positions[ends[1] as usize] - state.positions[ends[0] as usize]).length();
            let is_sound = |&[rest, tension, gap]: &[f64; 3]| {
                is_amount(rest) && tension.is_finite() && is_amount(gap)
            };
            let row = rows.next().filter(is_sound);
            let [rest, tension, gap] = row.unwrap_or([length, 0.0, (length - closed).max(0.0)]);
            let s = ((state.tick as f64 + 1.0 - from) / ticks).clamp(0.0, 1.0);
            let behind = rest - closed - gap * (1.0 - s * s * (3.0 - 2.0 * s));
            let travel =
                behind.min(PEAK * gap / ticks) * (2.0 - 2.0 * tension / most).clamp(0.0, 1.0);
            if travel > ARRIVED && filled.links.is_live(link) {
                state.reels.push(Reel {
                    link,
                    rate: -travel * filled.rate,
                    ..Reel::new(ends[0], 0.0)
                });
                islands.wake(state, ends);
            }
            state.rest_lengths.push(rest);
            state.warm.tensions.push(tension);
            state.interiors.table_mut(&name).extend([rest, tension, gap]);
        }
    }
}

/// Moves them back to the tables.
pub(super) fn fold<const D: usize>(filled: &Model<D>, state: &mut State<D>) {
    for seam in seams(filled) {
        let rows = state.interiors.table_mut(&table_name(seam[0].joint)).as_chunks_mut::<3>().0;
        for (row, link) in rows.iter_mut().zip(seam.iter().map(|it| it.link as usize)) {
            (row[0], row[1]) = (state.rest_lengths[link], state.warm.tensions[link]);
        }
    }
    take_out(&mut state.rest_lengths, &links(filled), 1);
    take_out(&mut state.warm.tensions, &links(filled), 1);
    take_out(&mut state.warm.directors, &links(filled), 1);
    state.reels.retain(|it| !it.is_stitch());
}

/// Turns the tensions of the stitches into the forces of their joints, with the particles `at` these places.
pub(super) fn sense<const D: usize>(filled: &Model<D>, at: &[Vector<D>], loads: &mut Loads<D>) {
    for stitch in &filled.stitches {
        let [a, b] = filled.links[stitch.link as usize].ends.map(|end| at[end as usize]);
        let tension = loads.tensions.get(stitch.link as usize).copied().unwrap_or(0.0);
        loads.joints[stitch.joint as usize] += (b - a).direction() * tension;
    }
    take_out(&mut loads.tensions, &links(filled), 1);
}
