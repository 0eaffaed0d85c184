//! A sheet's hinges, and the bends of its strands.
//!
//! Conjugate gradients pass a bending load along a sheet slowly, so the backends take enough substeps to follow
//! most hinges as plain forces. What is left of the others, such as one on a sliver, joins the matrix as a row:
//!
//! ```text
//! p = h (k − kₑ) C₀ + (h² (k − kₑ) + h (c − cₑ)) ∇θ·v
//! ```

use sinew_core::lanes::{Eight, Lanes, Packed, Wide};
use sinew_core::{
    Bend, BendAngle, Dihedral, Dihedrals, Executor, HalfAngle, Hinge, View, with_lanes,
};

use super::Vector;
use super::field::{self, Field};
use super::pieces::{Group, Pieces, Sums};
use super::preconditioner::{Blocks, outer};

/// The most that h² kₑ and h cₑ may be for a hinge, times its inverse effective mass. With h² k + 2 h c below 4
/// the sheet is stable even if all the hinges at a particle pull together.
const MOST_FOLD: [f64; 2] = [2.5, 0.5];

/// Substeps are taken for this share of a body's hinges. The rest are on its thinnest triangles.
const FOLLOWED: f64 = 0.9;

/// Substeps over what the drawn shape needs. A triangle that is sheared thinner folds faster.
const ROOM: f64 = 1.1;

/// Most substeps a second that hinges can call for.
const MOST_FOR_HINGES: f64 = 61_440.0;

/// The inverse effective mass of a zigzag of joints over that of one: (1 + 2 + 1)² / (1² + 2² + 1²).
const ZIGZAG: f64 = 16.0 / 6.0;

/// Each particle's inverse mass, times the number of hinges that push it.
fn crowding<'a>(hinges: impl Iterator<Item = &'a Hinge>, inverse_mass: &[f64]) -> Vec<f64> {
    let mut crowding = vec![0.0; inverse_mass.len()];
    hinges
        .flat_map(|it| it.particles)
        .for_each(|i| crowding[i as usize] += inverse_mass[i as usize]);
    crowding
}

/// The substeps a second that the hinges which are awake call for.
pub(crate) fn hinge_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let model = view.model;
    if model.hinges.is_empty() {
        return 0.0;
    }
    let masses = model.mass.iter().zip(&model.pinned);
    let inverse_mass =
        Vec::from_iter(masses.map(|(mass, &pinned)| if pinned { 0.0 } else { 1.0 / mass }));
    let hinges = model.hinges.live().map(|(_, hinge)| hinge).filter(|hinge| hinge.stiffness > 0.0);
    let (crowding, mut rates) = (crowding(hinges.clone(), &inverse_mass), Vec::new());
    for hinge in hinges.filter(|hinge| !view.state.is_asleep(hinge.particles[0] as usize)) {
        let particles = hinge.particles.map(|particle| particle as usize);
        let gradient = Dihedral::at(|k| model.rest_positions[particles[k]]).gradient;
        let inverse: f64 =
            (0..4).map(|k| crowding[particles[k]] * gradient[k].length_squared()).sum();
        let rate = ROOM * (hinge.stiffness * inverse / MOST_FOLD[0]).sqrt();
        rates.push((view.topology.body[particles[0]], rate.min(MOST_FOR_HINGES)));
    }
    let followed = |rates: &mut [(u32, f64)]| {
        let place = (FOLLOWED * rates.len() as f64) as usize;
        rates.select_nth_unstable_by(place, |a, b| a.1.total_cmp(&b.1)).1.1
    };
    rates.chunk_by_mut(|a, b| a.0 == b.0).map(followed).fold(0.0, f64::max)
}

/// A hinge in each lane.
#[derive(Default)]
struct Hinges {
    crowding: [Eight; 4],
    /// The sine and cosine of half the rest angle.
    rest: [Eight; 2],
    stiffness: Eight,
    damping: Eight,
    /// Whether the present substep cannot follow them all. They then have rows.
    has_rows: bool,
    rows: Option<Box<Rows>>,
}

/// Angles that are resisted through the matrix. A lane that has none has no bias or stiffness.
#[derive(Default)]
struct Rows {
    gradient: [Packed<Eight, 3>; 4],
    stiffness: Eight,
    bias: Eight,
}

/// The same for one axis of a strand's bend.
#[derive(Clone, Copy)]
struct Row {
    nodes: [u32; 3],
    gradient: [Vector; 3],
    bias: f64,
    stiffness: f64,
}

/// Each group that has rows, with them.
#[inline(always)]
fn with_rows(groups: &[Group<4, Hinges>]) -> impl Iterator<Item = (&Group<4, Hinges>, &Rows)> {
    groups
        .iter()
        .filter(|it| it.data.has_rows)
        .filter_map(|it| Some((it, it.data.rows.as_deref()?)))
}

/// Adds the gradients of a group's rows to `sums`, times `bias` × their bias + `scale` × their stiffness × their rate in `x`.
#[inline(always)]
fn push_hinges<const RUN: bool, L: Lanes<Pack = Eight>>(
    (group, rows): (&Group<4, Hinges>, &Rows),
    zero: L,
    x: &Field,
    [bias, scale]: [f64; 2],
    sums: Sums<'_>,
) {
    let mut rate = zero;
    for axis in 0..3 {
        let values = group.gather_axis::<RUN, L>(zero, &x.0[axis]);
        for k in 0..4 {
            rate = rate + zero.load(&rows.gradient[k].0[axis]) * values[k];
        }
    }
    let impulse = zero.load(&rows.bias) * bias + zero.load(&rows.stiffness) * rate * scale;
    for axis in 0..3 {
        for k in 0..4 {
            let push = zero.load(&rows.gradient[k].0[axis]) * impulse;
            group.add_axis::<RUN, L>(sums, axis, k, push);
        }
    }
}

/// The same for the rows of bends.
#[inline(always)]
fn push_bends(rows: &[Row], x: &Field, [bias, scale]: [f64; 2], sums: &mut Field) {
    let (x, mut sums) = (x.axes(), sums.axes_mut());
    for row in rows {
        let mut rate = 0.0;
        for k in 0..3 {
            rate += row.gradient[k].dot(field::get(x, row.nodes[k]));
        }
        let impulse = row.bias * bias + row.stiffness * rate * scale;
        for k in 0..3 {
            field::add(&mut sums, row.nodes[k], row.gradient[k] * impulse);
        }
    }
}

/// Adds the impulses that the substep can follow to `sums`, and lists the rest. Says whether there are any.
#[inline(always)]
fn fold<L: Lanes<Pack = Eight>>(
    group: &mut Group<4, Hinges>,
    zero: L,
    [positions, velocities]: [&Field; 2],
    h: f64,
    sums: Sums<'_>,
) -> bool {
    let Dihedrals { sine, cosine, gradient } = Dihedrals::at(group.gather(zero, positions));
    let (it, mut inverse_effective_mass) = (&group.data, zero);
    for k in 0..4 {
        inverse_effective_mass =
            inverse_effective_mass + zero.load(&it.crowding[k]) * gradient[k].length_squared();
    }
    let mass = (inverse_effective_mass * h).inverse();
    let whole = [zero.load(&it.stiffness) * h, zero.load(&it.damping)];
    let followed = [(mass * MOST_FOLD[0]).lesser(whole[0]), (mass * MOST_FOLD[1]).lesser(whole[1])];
    let turn = (sine * zero.load(&it.rest[1]) - cosine * zero.load(&it.rest[0])) * 2.0;
    let mut impulse = -followed[0] * turn;
    if L::bits(zero.below(whole[1])) != 0 {
        let (velocities, mut rate) = (group.gather(zero, velocities), zero);
        for k in 0..4 {
            rate = rate + gradient[k].dot(velocities[k]);
        }
        impulse = impulse - followed[1] * rate * h;
    }
    for k in 0..4 {
        group.add(sums, k, gradient[k] * impulse);
    }

    let stiffness = ((whole[0] - followed[0]) + (whole[1] - followed[1])) * h;
    group.data.has_rows = L::bits(zero.below(stiffness)) != 0;
    if group.data.has_rows {
        let rows = group.data.rows.get_or_insert_default();
        (rows.bias, rows.stiffness) = (((whole[0] - followed[0]) * turn).pack(), stiffness.pack());
        for k in 0..4 {
            rows.gradient[k] = gradient[k].pack();
        }
    }
    group.data.has_rows
}

pub(super) struct Bending {
    hinges: Pieces<4, Hinges>,
    /// Whether any of those has a row.
    has_rows: bool,
    /// Each with the inverse masses of its nodes.
    bends: Vec<(Bend, [f64; 3])>,
    rows: Vec<Row>,
}

impl Bending {
    pub fn new(hinges: &[Hinge], bends: Vec<Bend>, inverse_mass: &[f64]) -> Self {
        let crowding = crowding(hinges.iter(), inverse_mass);
        let seat = |all: &mut Hinges, lane: usize, hinge: &Hinge| {
            (0..4).for_each(|k| all.crowding[k].0[lane] = crowding[hinge.particles[k] as usize]);
            HalfAngle(all.rest[0].0[lane], all.rest[1].0[lane]) = HalfAngle::of_rest(hinge);
            (all.stiffness.0[lane], all.damping.0[lane]) = (hinge.stiffness, hinge.damping);
        };
        let hinges = Pieces::new(inverse_mass.len(), hinges, |hinge| hinge.particles, seat);
        let weighed = |bend: Bend| (bend, bend.particles.map(|i| inverse_mass[i as usize]));
        let bends = bends.into_iter().map(weighed).collect();
        Self { hinges, has_rows: false, bends, rows: Vec::new() }
    }

    /// Starts a substep from these positions and velocities. Adds what it can follow to `impulses`.
    pub fn begin(&mut self, exec: &Executor, start: [&Field; 2], h: f64, impulses: &mut Field) {
        let has_rows = self.hinges.run(exec, [impulses], |groups, [sums]| {
            let mut has_rows = false;
            with_lanes!(zero => for group in groups.iter_mut() { has_rows |= fold(group, zero, start, h, sums) });
            has_rows.into()
        });
        self.rows.clear();
        self.has_rows = has_rows > 0.0;
        for &(bend, inverse_mass) in &self.bends {
            let Bend { particles, stiffness, damping, .. } = bend;
            let joint = BendAngle::at(particles.map(|i| start[0].get(i)));
            for (axis, gradient) in joint.axes().into_iter().skip(1) {
                let each = (0..3).map(|k| inverse_mass[k] * gradient[k].length_squared());
                let late = (stiffness - 1.0 / (ZIGZAG * h * h * each.sum::<f64>())).max(0.0);
                self.rows.push(Row {
                    nodes: particles,
                    gradient,
                    bias: h * stiffness * axis.dot(joint.turn()),
                    stiffness: h * (h * late + damping),
                });
            }
        }
    }

    fn push(&mut self, exec: &Executor, x: &Field, shares: [f64; 2], sums: &mut Field) {
        push_bends(&self.rows, x, shares, sums);
        if self.has_rows {
            self.hinges.run(exec, [sums], |groups, [sums]| {
                let (runs, rest) = groups.split_at(groups.partition_point(Group::is_run));
                with_lanes!(zero => for it in with_rows(runs) { push_hinges::<true, _>(it, zero, x, shares, sums) });
                with_lanes!(zero => for it in with_rows(rest) { push_hinges::<false, _>(it, zero, x, shares, sums) });
                0.0
            });
        }
    }

    /// Adds the impulses of the rows at this `drift`.
    pub fn linearise(&mut self, exec: &Executor, drift: &Field, impulses: &mut Field) {
        self.push(exec, drift, [-1.0, -1.0], impulses);
    }

    /// Adds the diagonal blocks of the matrix.
    pub fn add_blocks(&mut self, exec: &Executor, blocks: &mut Blocks) {
        for row in &self.rows {
            for (node, slope) in row.nodes.into_iter().zip(row.gradient) {
                let block = outer(Wide(slope.0), row.stiffness);
                (0..2).for_each(|k| blocks[k].add(node, block[k].0.into()));
            }
        }
        if self.has_rows {
            self.hinges.run(exec, blocks.each_mut(), |groups, [on, off]| {
                with_lanes!(zero => for (group, rows) in with_rows(groups) {
                    for k in 0..4 {
                        let block = outer(zero.vectors(&rows.gradient[k]), zero.load(&rows.stiffness));
                        group.add(on, k, block[0]);
                        group.add(off, k, block[1]);
                    }
                });
                0.0
            });
        }
    }

    pub fn multiply(&mut self, exec: &Executor, x: &Field, product: &mut Field) {
        self.push(exec, x, [0.0, 1.0], product);
    }
}
