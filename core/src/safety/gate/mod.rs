//! The gate: the only way from a proposal to a new position.
//!
//! It is not a solver. It reports the pairs that it cannot certify so that a response can repair
//! them, and if some remain it holds particles back until all are certified.

mod certificate;
mod fail_safe;

pub(crate) use certificate::END_MARGIN;
use certificate::certify;
pub(crate) use fail_safe::{Holds, hold_back};

use crate::collision::neighbours::Scope;
use crate::{Closest, Executor, Model, Nearby, Pair};

/// A pair that the gate cannot prove stays above the floor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hazard<const D: usize> {
    /// The pair.
    pub pair: Pair,
    /// Where it was closest when the proof stopped: at about the time of impact, if it collides.
    pub closest: Closest<D>,
}

/// Every pair that fails its certificate in the covered motion, in order of rank.
pub(crate) fn hazards<const D: usize>(
    exec: &Executor,
    model: &Model<D>,
    nearby: &Nearby<'_, D>,
) -> Vec<Hazard<D>> {
    let check = |found: &mut Vec<Hazard<D>>, pair: Pair| {
        if let Err(closest) = certify(&nearby.motion, pair, model.floor(pair)) {
            found.push(Hazard { pair, closest });
        }
    };
    nearby.lists.scan(exec, Scope::Unproven, check).concat()
}
