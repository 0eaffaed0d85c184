//! Restitution for a rigid body, or a solid that is too hard for the substep to follow its squashing.
//!
//! A blow on one of its particles is a blow on all of it. So the substep is solved twice: once to end just touching,
//! which gives the path, and once with each pair that has closed at u parting at e u, which gives the velocities
//! to leave with (Moreau 1988). All of a flat face then bounces at once.
//!
//! With friction, off the line of the centres, that law can give more than the blow took (Kane and Levinson 1985). The rebound
//! then ends where the work of the impulses is nothing, as Stronge's does (1990).

use sinew_core::{Pair, Substep, Vector};

use super::contact::{Listed, Spring};
use super::solver::Solver;
use crate::contact::lever::{Levers, pack};
use crate::contact::{LIVELY, NarrowPhase, SETTLING, to_world};
use crate::elements::solids;

/// A pair may part more slowly than it should by this share of its approach.
const ALLOWANCE: f64 = 0.002;

/// Adds the rebounds to the kick of a proposal whose path is settled. Returns what they add to the impulse of each pair.
pub(super) fn kick<const D: usize>(
    step: &mut Substep<'_, D>,
    solver: &mut Solver<D>,
    listed: &[Listed<D>],
    free_mass: f64,
) -> Vec<(Pair, Vector<D>)> {
    let (model, h) = (step.model, step.duration);
    let restitution = |it: &Listed<D>| model.friction_and_restitution(it.pair).1;
    let is_lively = |it: &Listed<D>| it.row.impulse[0] > 0.0 && restitution(it) >= LIVELY;
    if (model.solids.is_empty() && model.rigids.is_empty()) || !listed.iter().any(is_lively) {
        return Vec::new();
    }
    let (is_hard, narrow_phase) = (solids::hard_particles(step), NarrowPhase::new(step));
    let (mut parting, mut has_blows) = (listed.to_vec(), false);
    for it in parting.iter_mut().filter(|it| is_lively(it)) {
        let (closest, normal) = (step.surroundings.motion().start.closest(it.pair), it.row.normal);
        let carried = normal.dot(narrow_phase.carried(it.pair, &closest));
        let closing = -normal.dot(it.row.relative(|i| step.velocities[i as usize])) - carried;
        let pull = -normal.dot(it.row.relative(|_| model.gravity));
        if it.row.particles().any(|i| is_hard[i as usize])
            && closing > SETTLING * model.gravity.length() * h
        {
            let gap = (closest.distance - model.thickness(it.pair)).max(0.0);
            let speed = (closing * closing + 2.0 * pull * gap).max(0.0).sqrt();
            it.row.target[0] = restitution(it) * speed - carried;
            it.spring = Spring::firm(&it.row, ALLOWANCE * closing, free_mass);
            solver.strike(&it.row, h);
            has_blows = true;
        }
    }
    if !has_blows {
        return Vec::new();
    }
    let path = step.proposal.drift.clone();
    solver.solve_stiff(step, &mut parting, ALLOWANCE);
    let share = affordable(step, [listed, &parting], &path);
    for (i, drift) in path.into_iter().enumerate() {
        let kick = std::mem::replace(&mut step.proposal.drift[i], drift) - drift;
        step.proposal.kick[i] += kick * share;
    }
    let added = |(now, before): (&Listed<D>, &Listed<D>)| {
        (now.pair, to_world(&now.row.normal.basis(), now.row.impulse - before.row.impulse) * share)
    };
    parting.iter().zip(listed).map(added).collect()
}

/// The share s of the rebound that the blow has the energy for. The rows are those of the `path`, and those of the drift that parts.
/// With impulses P and relative velocities u on the path, and u₀ before it, the work is
///
/// ```text
/// W(s) = ½ Σ (P + s ΔP) · (u₀ + u + s Δu)
/// ```
fn affordable<const D: usize>(
    step: &Substep<'_, D>,
    [listed, parting]: [&[Listed<D>]; 2],
    path: &[Vector<D>],
) -> f64 {
    let narrow_phase = NarrowPhase::new(step);
    // The terms of 2 W in 1, s and s². Then its normal part at s = 1, and the size of that.
    let (mut terms, mut normal, mut size) = (Vector::<3>::ZERO, 0.0, 0.0);
    for (first, second) in listed.iter().zip(parting) {
        let (row, closest) = (first.row, step.surroundings.motion().start.closest(first.pair));
        let (levers, carried) = (
            Levers::fit(step, first.pair, &mut { row }),
            narrow_phase.carried(first.pair, &closest),
        );
        let [before, on_path, after] =
            [step.velocities, path, &step.proposal.drift[..]].map(|it| {
                let spin = |node: u32| {
                    let Some(body) = step.model.rigid_at(node) else { return Vector::ZERO };
                    let rotation = body.frame.rotation(body.of_nodes(step.positions));
                    pack(body.frame.spin(&rotation, body.of_nodes(it)))
                };
                row.relative(|i| it[i as usize]) + levers.at_rims(spin) + carried
            });
        let [impulse, whole] =
            [first, second].map(|it| to_world(&row.normal.basis(), it.row.impulse));
        let (added, sum, change) = (whole - impulse, before + on_path, after - on_path);
        terms +=
            Vector([impulse.dot(sum), impulse.dot(change) + added.dot(sum), added.dot(change)]);
        normal += second.row.impulse[0] * row.normal.dot(before + after);
        size += second.row.impulse[0] * row.normal.dot(before).abs();
    }
    // The normal part has what the pair gains as it falls the rest of the way.
    let [c, b, a] = [terms[0] - f64::max(normal, 0.0), terms[1], terms[2]];
    if a <= 0.0 || a + b + c <= ALLOWANCE * size {
        return 1.0;
    }
    (((b * b - 4.0 * a * c).max(0.0).sqrt() - b) / (2.0 * a)).clamp(0.0, 1.0)
}
