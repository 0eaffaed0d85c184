//! Whether the constraints hold, and whether the springs obey their law.
//!
//! The tensions T that a backend found are in balance with the motion, and the lengths fit together. So all
//! of the error is in the law that joins the two (Ladevèze and Leguillon 1983). For each assembly,
//!
//! ```text
//! error² = Σ (T − k C)² / k  ÷  (Σ T² / k + 2 × kinetic energy)
//! ```
//!
//! A method may take C from any moment of its substep, so only what lies outside that range counts.

use super::{ErrorKind, StepError, Tick};
use crate::{Link, Vector, at_nodes};

/// A spring that its tension stretches by less than this share of its length is as good as a rod.
const ROD_LIKE: f64 = 1e-7;

/// Contacts give by about this share of their thickness, and so count as springs of the bodies that they press.
const CONTACT_GIVE: f64 = 0.1;

/// Motion at this speed, in m/s, is the least that an error is weighed against.
const STILL: f64 = 1e-4;

/// A constraint that began the tick out is being mended if it ends with under this share of that.
const MENDING: f64 = 0.9;

/// An element's limit, such as a sheet's, is often only a few percent itself. Passing it counts this many times.
const LIMIT_WEIGHT: f64 = 4.0;

/// A spring within this strain of its limit may be held by it.
const AT_LIMIT: f64 = 1e-3;

/// The error of the constraints, and that of the springs. `motion` is each assembly's.
pub(super) fn errors<const D: usize>(tick: &Tick<'_, D>, motion: &[[f64; 2]]) -> [StepError; 2] {
    let (model, (assembly_of, members)) = (tick.model, tick.topology.assemblies());
    let (mut worst, mut sums) = (StepError::NONE, vec![[0.0; 2]; motion.len()]);
    let mut note = |node: u32, out: f64, was_out: &dyn Fn() -> f64| {
        if out > worst.size && out >= MENDING * was_out() {
            worst = tick.at(node, ErrorKind::Constraint, out);
        }
    };
    let moves = |nodes: &[u32]| nodes.iter().any(|&i| tick.inverse_mass[i as usize] > 0.0);
    for (index, link @ &Link { ends: [a, b], .. }) in
        model.links.live().filter(|it| moves(&it.1.ends))
    {
        let length = |at: &[Vector<D>]| (at[b as usize] - at[a as usize]).length();
        let (rest, now) = (tick.end.rest_lengths[index as usize], length(&tick.end.positions));
        let tension = tick.end.warm.tensions[index as usize];
        let is_rod = link.is_rod()
            || (tick.has_tensions
                && tension != 0.0
                && tension.abs() < ROD_LIKE * rest * link.stiffness
                && (now - rest).abs() < 1e-3 * rest);
        let allowed = if is_rod { 0.0 } else { link.max_strain };
        let out = |length: f64| (length - rest).abs() / rest - allowed;
        if rest > 0.0 {
            note(a, out(now), &|| out(length(&tick.start.positions)));
        }
        let stiffness = link.stiffness + link.damping / tick.last.duration;
        if tick.has_tensions && !is_rod && stiffness > 0.0 {
            let reeled: f64 =
                tick.end.reels.iter().filter(|it| it.link == index).map(|it| it.rate).sum();
            let before = length(&tick.last.positions) + reeled * tick.last.duration;
            let elastic = tension - link.damping * (now - before) / tick.last.duration;
            let lengths = [now, before, length(&tick.last.positions)];
            let [least, most] = [f64::min, f64::max]
                .map(|pick| link.stiffness * (lengths.into_iter().fold(now, pick) - rest));
            let excess = elastic - elastic.max(least).min(most);
            let is_stopped = out(now) > -AT_LIMIT && excess * (now - rest) > 0.0;
            let sum = &mut sums[assembly_of[a as usize] as usize];
            sum[0] += if is_stopped { 0.0 } else { excess * excess / stiffness };
            sum[1] += tension * tension / stiffness;
        }
    }
    for table in &model.elements {
        for (index, nodes) in table.live().filter(|(_, nodes)| moves(nodes)) {
            let mut is_constrained = false;
            table.lend(index, &mut |it| is_constrained = it.is_constrained(&tick.end.positions));
            if !is_constrained {
                continue;
            }
            let out = |positions: &[Vector<D>]| {
                let (at, mut most) = (at_nodes(nodes, |i| positions[i]), 0.0f64);
                table.each_strain(index, &at, |_, strain| {
                    if strain.is_rigid() && !strain.is_slack() {
                        let spans = at[..nodes.len()].iter().map(|&x| (x - at[0]).length());
                        let size = spans.fold(model.radius[nodes[0] as usize], f64::max);
                        let slope =
                            strain.gradient.iter().map(|it| it.length()).fold(0.0, f64::max);
                        let weight = if strain.is_one_sided { LIMIT_WEIGHT } else { 1.0 };
                        most = most.max(weight * strain.value.abs() / (slope * size));
                    }
                });
                most
            };
            note(nodes[0], out(&tick.end.positions), &|| out(&tick.start.positions));
        }
    }
    if sums.iter().any(|&[wrong, _]| wrong > 0.0) {
        for contact in &tick.end.warm.contacts {
            let work = contact.force.length() * CONTACT_GIVE * model.thickness(contact.pair);
            let sides = contact.pair.primitives().map(|nodes| assembly_of.get(nodes[0] as usize));
            for &assembly in sides.into_iter().flatten() {
                sums[assembly as usize][1] += work;
            }
        }
    }
    let law = |((&[wrong, right], &[mass, kinetic]), members): ((&[f64; 2], &[f64; 2]), &[u32])| {
        let size = (wrong / (right + 2.0 * kinetic + mass * STILL * STILL)).sqrt();
        tick.at(members[0], ErrorKind::Law, size)
    };
    let laws = sums.iter().zip(motion).zip(members.iter()).map(law);
    [worst, StepError::worst(laws)]
}
