//! Holds particles back until every pair is certified.
//!
//! Each node moves fully, by half, or not at all. Every node of a failing pair drops a level, and
//! the pairs that touch it are checked again. A pair that does not move is safe because it was
//! safe before, so this ends, and a pair is checked at most nine times. Rounds are synchronous, so
//! the order of pairs does not matter.
//!
//! A rigid body drops as a whole, and so does all that a script moves. Each vertex of an animation drops by itself.
//!
//! A script that is backing away drops last. Otherwise whatever it had crushed could hold it for
//! ever by springing after it.

use std::collections::BTreeSet;

use super::{Hazard, certify};
use crate::collision::pair::obstacle_of;
use crate::model::NONE;
use crate::stages::substep::Surroundings;
use crate::{Motion, Pair};

/// Pairs in a piece of parallel work.
const PAIR_CHUNK: usize = 1024;

/// What the fail-safe did.
#[derive(Default)]
pub(crate) struct Holds {
    /// Each particle or obstacle that was slowed, with the share of its motion that is left.
    pub shares: std::collections::BTreeMap<u32, f64>,
    /// Scripted objects that were held, each with an object in its way.
    pub blocked: BTreeSet<[u32; 2]>,
}

/// Shortens the surveyed motion, which has these hazards, until it has none.
pub(crate) fn hold_back<const D: usize>(
    world: &mut Surroundings<'_, D>,
    hazards: &[Hazard<D>],
) -> Holds {
    world.cover(true);
    let (exec, model) = (world.exec, world.model);
    let unproven_at = world.lists.unproven_by_node(world.topology);
    let mut holds = Holds::default();
    let mut failing: Vec<Pair> = hazards.iter().map(|hazard| hazard.pair).collect();
    while !failing.is_empty() {
        let (mut lowered, mut kinematics, mut rigids) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let motion = world.ends.motion(world.start);
        for &pair in &failing {
            let kinematic_of = |node: u32| model.mount(node).filter(|&kinematic| kinematic != NONE);
            let movers =
                pair.slots().into_iter().enumerate().filter(|&(_, node)| motion.moves(node));
            let is_chased = movers.clone().any(|(_, node)| kinematic_of(node).is_none());
            for (slot, node) in movers {
                match kinematic_of(node) {
                    Some(_) if is_chased && !advances(&motion, pair, slot) => {}
                    Some(kinematic) => {
                        if model.deforms(kinematic) {
                            lowered.push(node);
                        } else {
                            kinematics.insert(kinematic);
                        }
                        holds.blocked.insert([
                            model.object_of(node),
                            model.objects(pair)[1 - pair.side_of(slot)],
                        ]);
                    }
                    None => {
                        lowered.push(node);
                        rigids.extend(model.rigid_at(node).map(|body| body.object));
                    }
                }
            }
        }
        for kinematic in kinematics {
            lowered.extend(model.kinematics[kinematic as usize].nodes());
        }
        lowered.extend(
            rigids.into_iter().filter_map(|it| model.rigid_of(it)).flat_map(|it| it.members()),
        );
        lowered.sort_unstable();
        lowered.dedup();

        for &node in &lowered {
            let share = *holds.shares.entry(node).and_modify(|share| *share = 0.0).or_insert(0.5);
            match obstacle_of(node) {
                Some(index) => {
                    let (start, end) = (world.start.shapes[index], &mut world.ends.shapes[index]);
                    *end = if share == 0.0 { start } else { start.lerp(*end, share) };
                }
                None => {
                    let (start, end) =
                        (world.start.at(node), &mut world.ends.positions[node as usize]);
                    *end = if share == 0.0 { start } else { start.lerp(*end, share) };
                }
            }
        }

        lowered.retain(|&node| !model.is_inner(node));
        let (pairs, motion) = (unproven_at(&lowered), world.ends.motion(world.start));
        let fails = |pair: &&Pair| certify(&motion, **pair, model.floor(**pair)).is_err();
        let check = |range: std::ops::Range<usize>| {
            pairs[range].iter().filter(fails).copied().collect::<Vec<_>>()
        };
        failing = exec.ranges(pairs.len(), PAIR_CHUNK, check).concat();
    }
    holds
}

/// Whether the node in a pair's `slot` moves towards the other primitive.
fn advances<const D: usize>(motion: &Motion<'_, D>, pair: Pair, slot: usize) -> bool {
    let outward = motion.start.closest(pair).normal.dot(motion.shift(pair.slots()[slot]));
    if pair.side_of(slot) == 0 { outward < 0.0 } else { outward > 0.0 }
}
