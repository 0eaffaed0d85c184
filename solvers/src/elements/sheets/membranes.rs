//! Membranes, eight abreast: their impulses, and the product with their part of the matrix.
//!
//! ```text
//! p = h k C₀ + (h (k − kₑ) + c) (C − C₀)            for warp, weft and shear
//! matrix = Σ h (h (k − kₑ) + c) ∇C ∇Cᵀ + h Σ (p − pₑ) ∇²C
//! ```
//!
//! kₑ is as much of k as the substep can follow. In the same way pₑ is as much of the last substep's pull as can act
//! along the starting gradient, as in SHAKE, which takes nothing from a swing. That is all of any principal
//! compression, which would feed a swing if it acted later (Eyre 1998). The rest of the pull acts along
//! the final gradient, so the matrix has its geometric stiffness. That is kept only where it is positive.
//! Both use the pulls that the last Newton step predicted: the present ones of a stiff sheet are mostly that
//! step's error. Jamming acts wholly from the end of the substep.
//!
//! A solve starts from the last substep's impulses and stops early, so some of its answer lags. Nothing damps what kₑ alone resists,
//! and a lag would feed it. So that first guess is brought up to date by h² kₑ Ċ.

use sinew_core::lanes::{Eight, Lanes, Pack, Packed, WIDTH, Wide, prefetch};
use sinew_core::{Element, Executor, Membrane, Spans, Substep, with_lanes};

use super::field::Field;
use super::pieces::{Group, Pieces, Sums};
use super::preconditioner::{Blocks, outer};
use super::{limit, takes};
use crate::WARM_START;
use crate::elements::rows::stored_tensions;

/// The most that h² kₑ, and h pₑ, may be times a triangle's inverse effective mass. They leave room for the hinges.
const FOLLOWED: [f64; 2] = [1.0, 0.5];

/// The most that h² k or h c may be over that effective mass. Such a sheet is as good as inextensible, and
/// with more its mass would be lost to rounding.
const INEXTENSIBLE: f64 = 1e8;

/// A limit's K is this many times the effective mass, plus so many times the K of its thread.
const LIMIT_RIGIDITY: [f64; 2] = [300.0, 10.0];

#[derive(Default)]
#[repr(C)]
struct Triangles {
    /// The membranes' `threads`.
    weights: [[Eight; 2]; 2],
    /// Where they were last linearised: u and v, K / |u|², K / |v|² and the shear's K, and the stress.
    threads: [Packed<Eight, 3>; 2],
    stiffness: [Eight; 3],
    stress: [Eight; 3],
    /// In this substep p − pₑ is the bias, plus the resistance times C. The two threads share a resistance.
    bias: [Eight; 3],
    resistance: [Eight; 2],
    /// h times the modulus of jamming.
    jamming: Eight,
    /// Each whole pull p, as the last Newton step predicted it, and pₑ.
    estimates: [Eight; 3],
    early: [Eight; 3],
    /// Each p where they were last linearised.
    pulls: [Eight; 3],
    /// Each lane's index in the model.
    indices: [Option<u32>; WIDTH],
    /// k in stretching and in shearing.
    moduli: [Eight; 2],
    jam: Eight,
    damping: Eight,
    slant: Eight,
    /// Their effective mass, with the neighbours pulling too. It is 0 in a spare lane.
    mass: Eight,
    limits: Option<Box<Limits>>,
}

/// The limits on the warp and on the weft.
#[derive(Default)]
struct Limits {
    max_strain: Eight,
    /// 1 in a lane that has a limit.
    is_limited: Eight,
    /// K / h.
    resistance: Eight,
    targets: [Eight; 2],
    multipliers: [Eight; 2],
    /// Where they were last linearised.
    pulls: [Eight; 2],
    excess: [Eight; 2],
}

type Lot = Group<3, Triangles>;

/// u and v for these `values` at the nodes.
#[inline(always)]
fn threads<L: Lanes<Pack = Eight>>(lot: &Lot, zero: L, values: &Field) -> [Wide<L, 3>; 2] {
    let ([origin, first, second], [a, b]) = (lot.gather(zero, values), &lot.data.weights);
    let (first, second) = (first - origin, second - origin);
    [
        first * zero.load(&a[0]) + second * zero.load(&a[1]),
        first * zero.load(&b[0]) + second * zero.load(&b[1]),
    ]
}

/// Adds to each node its part of these vectors, which act on u and v.
#[inline(always)]
fn spread<L: Lanes<Pack = Eight>>(lot: &Lot, zero: L, [u, v]: [Wide<L, 3>; 2], sums: Sums<'_>) {
    let [a, b] = &lot.data.weights;
    let first = u * zero.load(&a[0]) + v * zero.load(&b[0]);
    let second = u * zero.load(&a[1]) + v * zero.load(&b[1]);
    lot.add(sums, 0, -(first + second));
    lot.add(sums, 1, first);
    lot.add(sums, 2, second);
}

/// The symmetric matrix with these entries uu, vv and uv, less any negative eigenvalue.
#[inline(always)]
pub(crate) fn positive_part<L: Lanes>([uu, vv, uv]: [L; 3]) -> [L; 3] {
    let (zero, mean, half) = (uu.all(0.0), (uu + vv) * 0.5, (uu - vv) * 0.5);
    let radius = (half * half + uv * uv).root().greater(uu.all(1e-150));
    let (high, low) = ((mean + radius).greater(zero), (mean - radius).greater(zero));
    let (mean, scale) = ((high + low) * 0.5, (high - low) * 0.5 / radius);
    [mean + half * scale, mean - half * scale, uv * scale]
}

#[inline(always)]
fn begin<L: Lanes<Pack = Eight>>(
    lot: &mut Lot,
    zero: L,
    [start, velocities]: [&Field; 2],
    h: f64,
    [sums, guess]: [Sums<'_>; 2],
) {
    let ([u, v], [du, dv], it) =
        (threads(lot, zero, start), threads(lot, zero, velocities), &mut lot.data);
    let (spans, mass) = ([Spans::new(u), Spans::new(v)], zero.load(&it.mass));
    let strains = [spans[0].length - 1.0, spans[1].length - 1.0, u.dot(v) - zero.load(&it.slant)];
    let (most, last) = (mass * (FOLLOWED[1] / h), &it.estimates);
    let last = [zero.load(&last[0]), zero.load(&last[1]), zero.load(&last[2])];
    let late = positive_part([last[0] - most, last[1] - most, last[2]]);
    let early = [last[0] - late[0], last[1] - late[1], last[2] - late[2]];
    let stiffest = mass * (INEXTENSIBLE / (h * h));
    let jam = zero.load(&it.jam).lesser(stiffest);
    it.jamming = (jam * h).pack();
    let mut changes =
        [spans[0].direction.dot(du), spans[1].direction.dot(dv), v.dot(du) + u.dot(dv)];
    for k in 0..3 {
        let modulus = zero.load(&it.moduli[k / 2]).lesser(stiffest);
        let mut viscous = modulus;
        if k == 2 {
            // The dashpot follows the square of dC/ds, which jamming raises.
            let jammed = jam * (strains[2] * strains[2]) * (strains[2] * strains[2]);
            viscous =
                (modulus + jammed * 3.0) * (modulus + jammed * 3.0) / (modulus + jammed + 1e-300);
        }
        let followed = (modulus * h).lesser(mass * (FOLLOWED[0] / h));
        changes[k] = changes[k] * followed * h;
        let resistance =
            (modulus * h - followed) + (viscous * zero.load(&it.damping)).lesser(stiffest * h);
        let pull = modulus * strains[k] * h;
        it.early[k] = early[k].pack();
        it.bias[k] = (pull - early[k] - resistance * strains[k]).pack();
        it.resistance[k / 2] = resistance.pack();
    }
    if let Some(limits) = &mut it.limits {
        let resistance =
            mass * (LIMIT_RIGIDITY[0] / h) + zero.load(&it.resistance[0]) * LIMIT_RIGIDITY[1];
        limits.resistance = (resistance * zero.load(&limits.is_limited)).pack();
        for k in 0..2 {
            limits.targets[k] = limit::target(strains[k], zero.load(&limits.max_strain)).pack();
            limits.multipliers[k] = (zero.load(&limits.multipliers[k]) * WARM_START).pack();
        }
    }
    for (pulls, sums) in [(early, sums), (changes, guess)] {
        let (on_u, on_v) = (
            spans[0].direction * pulls[0] + v * pulls[2],
            spans[1].direction * pulls[1] + u * pulls[2],
        );
        spread(lot, zero, [-on_u, -on_v], sums);
    }
}

#[inline(always)]
fn linearise<L: Lanes<Pack = Eight>>(lot: &mut Lot, zero: L, ends: &Field, h: f64, sums: Sums<'_>) {
    let (both @ [u, v], it) = (threads(lot, zero, ends), &mut lot.data);
    // Each pull over the length of its thread, and so with K.
    let (mut pulls, mut stiffness, mut stress) = ([zero; 3], [zero; 3], [zero; 3]);
    for k in 0..2 {
        let length = both[k].length_squared().greater(zero.all(1e-24)).root();
        let (strain, inverse, mut resistance) =
            (length - 1.0, length.inverse(), zero.load(&it.resistance[0]));
        let mut pull = zero.load(&it.bias[k]) + resistance * strain;
        let mut expected = zero.load(&it.estimates[k]) - zero.load(&it.early[k]);
        it.pulls[k] = (pull + zero.load(&it.early[k])).pack();
        if let Some(limits) = &mut it.limits {
            let firm = zero.load(&limits.resistance);
            let excess = strain - zero.load(&limits.targets[k]);
            let held = zero.load(&limits.multipliers[k]) + firm * excess;
            limits.excess[k] = excess.pack();
            // A limit that has just been reached has no multiplier yet, and would fling its nodes sideways.
            expected = expected + held.greater(zero.load(&limits.multipliers[k]));
            limits.pulls[k] = held.greater(zero).pack();
            (pull, resistance) =
                (pull + held.greater(zero), resistance + firm.when(zero.below(held), zero));
        }
        (pulls[k], stiffness[k]) = (pull * inverse, resistance * inverse * inverse * h);
        stress[k] = expected * inverse * h;
    }
    let resistance = zero.load(&it.resistance[1]);
    let shear = u.dot(v) - zero.load(&it.slant);
    let jammed = zero.load(&it.jamming) * (shear * shear) * (shear * shear);
    pulls[2] = zero.load(&it.bias[2]) + (resistance + jammed * 3.0) * shear;
    stiffness[2] = (resistance + jammed * 15.0) * h;
    it.pulls[2] = (pulls[2] + zero.load(&it.early[2])).pack();
    stress[2] = (zero.load(&it.estimates[2]) - zero.load(&it.early[2])) * h;
    let stress = positive_part(stress);
    it.threads = [u.pack(), v.pack()];
    for k in 0..3 {
        (it.stiffness[k], it.stress[k]) = (stiffness[k].pack(), stress[k].pack());
    }

    spread(lot, zero, [-(u * pulls[0] + v * pulls[2]), -(v * pulls[1] + u * pulls[2])], sums);
}

#[inline(always)]
fn add_blocks<L: Lanes<Pack = Eight>>(lot: &Lot, zero: L, [on, off]: [Sums<'_>; 2]) {
    let it = &lot.data;
    let (u, v) = (zero.vectors(&it.threads[0]), zero.vectors(&it.threads[1]));
    let (mut stiffness, mut stress) = ([zero; 3], [zero; 3]);
    for k in 0..3 {
        (stiffness[k], stress[k]) = (zero.load(&it.stiffness[k]), zero.load(&it.stress[k]));
    }
    let (warp, weft) = (outer(u, stiffness[0]), outer(v, stiffness[1]));
    let [a, b] = &lot.data.weights;
    let (a, b) = ([zero.load(&a[0]), zero.load(&a[1])], [zero.load(&b[0]), zero.load(&b[1])]);
    let weights = [[-(a[0] + a[1]), -(b[0] + b[1])], [a[0], b[0]], [a[1], b[1]]];
    for k in 0..3 {
        let [a, b] = weights[k];
        let (aa, bb, shear) = (a * a, b * b, outer(v * a + u * b, stiffness[2]));
        let geometric = stress[0] * aa + stress[1] * bb + stress[2] * a * b * 2.0;
        let diagonal = warp[0] * aa + weft[0] * bb + shear[0] + Wide([geometric; 3]);
        lot.add(on, k, diagonal);
        lot.add(off, k, warp[1] * aa + weft[1] * bb + shear[1]);
    }
}

/// Each lot, once the CPU has been asked for what a product will read of a later one. That is a part of each, so it would not guess.
#[inline(always)]
fn prefetched(lots: &[Lot]) -> impl Iterator<Item = &Lot> {
    lots.iter().enumerate().map(|(index, lot)| {
        if let Some(later) = lots.get(index + 2) {
            later.prefetch();
            prefetch(Some(&later.data.weights));
            prefetch(Some(&later.data.threads));
            prefetch(Some(&later.data.stiffness));
            prefetch(Some(&later.data.stress));
        }
        lot
    })
}

/// It goes an axis at a time, since whole vectors of eight lanes would not fit the registers.
#[inline(always)]
fn multiply<const RUN: bool, L: Lanes<Pack = Eight>>(
    lot: &Lot,
    zero: L,
    x: &Field,
    sums: Sums<'_>,
) {
    let Triangles { weights: [a, b], threads: [u, v], stiffness, stress, .. } = &lot.data;
    let (mut rates, mut changes) = ([zero; 3], [[zero; 2]; 3]);
    for k in 0..3 {
        let [origin, first, second] = lot.gather_axis::<RUN, L>(zero, &x.0[k]);
        let (first, second) = (first - origin, second - origin);
        let du = first * zero.load(&a[0]) + second * zero.load(&a[1]);
        let dv = first * zero.load(&b[0]) + second * zero.load(&b[1]);
        let (u, v) = (zero.load(&u.0[k]), zero.load(&v.0[k]));
        rates = [rates[0] + u * du, rates[1] + v * dv, rates[2] + (v * du + u * dv)];
        changes[k] = [du, dv];
    }
    let (warp, weft) = (rates[0] * zero.load(&stiffness[0]), rates[1] * zero.load(&stiffness[1]));
    let shear = rates[2] * zero.load(&stiffness[2]);
    for k in 0..3 {
        let ([du, dv], u, v) = (changes[k], zero.load(&u.0[k]), zero.load(&v.0[k]));
        let on_u = u * warp + v * shear + (du * zero.load(&stress[0]) + dv * zero.load(&stress[2]));
        let on_v = v * weft + u * shear + (dv * zero.load(&stress[1]) + du * zero.load(&stress[2]));
        let first = on_u * zero.load(&a[0]) + on_v * zero.load(&b[0]);
        let second = on_u * zero.load(&a[1]) + on_v * zero.load(&b[1]);
        lot.add_axis::<RUN, L>(sums, k, 0, -(first + second));
        lot.add_axis::<RUN, L>(sums, k, 1, first);
        lot.add_axis::<RUN, L>(sums, k, 2, second);
    }
}

#[inline(always)]
fn approach<L: Lanes<Pack = Eight>>(value: &mut Eight, goal: L, share: f64) {
    *value = (goal.load(value) * (1.0 - share) + goal * share).pack();
}

/// Moves the estimates and multipliers a `share` of the way to the pulls that a `change` of the drift predicts. Returns the most
/// that a thread would then be past its limit, where 1 is acceptable.
#[inline(always)]
fn advance<L: Lanes<Pack = Eight>>(
    lot: &mut Lot,
    zero: L,
    change: &Field,
    share: f64,
    h: f64,
) -> f64 {
    let ([du, dv], it, mut worst) = (threads(lot, zero, change), &mut lot.data, zero);
    let (u, v) = (zero.vectors(&it.threads[0]), zero.vectors(&it.threads[1]));
    let rates =
        [Spans::new(u).direction.dot(du), Spans::new(v).direction.dot(dv), v.dot(du) + u.dot(dv)];
    for k in 0..3 {
        let stiffness =
            if k < 2 { zero.load(&it.resistance[0]) * h } else { zero.load(&it.stiffness[2]) };
        approach(&mut it.estimates[k], zero.load(&it.pulls[k]) + stiffness * rates[k], share);
    }
    let Some(limits) = &mut it.limits else { return 0.0 };
    for k in 0..2 {
        let stretch = rates[k] * h;
        let pull = zero.load(&limits.pulls[k]);
        let predicted = pull + zero.load(&limits.resistance) * stretch;
        approach(
            &mut limits.multipliers[k],
            predicted.greater(zero).when(zero.below(pull), zero),
            share,
        );
        worst = worst.greater(zero.load(&limits.excess[k]) + stretch);
    }
    (worst * zero.load(&limits.is_limited)).pack().greatest() / limit::TOLERANCE
}

pub(super) struct Membranes {
    pieces: Pieces<3, Triangles>,
    pub has_limits: bool,
}

impl Membranes {
    /// Each membrane comes after its index in the model.
    pub fn new(membranes: &[(u32, Membrane)], inverse_mass: &[f64]) -> Self {
        let mut crowding = vec![0.0; inverse_mass.len()];
        for node in membranes.iter().flat_map(|(_, it)| it.particles) {
            crowding[node as usize] += inverse_mass[node as usize];
        }
        let seat = |all: &mut Triangles, lane: usize, &(index, it): &(u32, Membrane)| {
            for k in 0..2 {
                (0..2).for_each(|side| all.weights[k][side].0[lane] = it.threads[k][side]);
                all.moduli[k].0[lane] = it.area * [it.stretch, it.shear][k];
            }
            all.indices[lane] = Some(index);
            all.jam.0[lane] = it.area * it.jam();
            let [a, b] = it.weights();
            let each =
                (0..3).map(|k| crowding[it.particles[k] as usize] * (a[k] * a[k] + b[k] * b[k]));
            all.mass.0[lane] = 1.0 / each.sum::<f64>();
            (all.damping.0[lane], all.slant.0[lane]) = (it.damping, it.slant);
            if it.max_strain.is_finite() {
                let limits = all.limits.get_or_insert_default();
                (limits.max_strain.0[lane], limits.is_limited.0[lane]) = (it.max_strain, 1.0);
            }
        };
        Self {
            pieces: Pieces::new(inverse_mass.len(), membranes, |(_, it)| it.particles, seat),
            has_limits: membranes.iter().any(|(_, it)| it.max_strain.is_finite()),
        }
    }

    /// Shows `visit` each estimate and multiplier, its tension in the warm start, and the ratio of the two.
    fn each_pull<const D: usize>(
        &mut self,
        step: &mut Substep<'_, D>,
        visit: impl Fn(&mut f64, &mut f64, f64),
    ) {
        let h = step.duration;
        for table in step.model.elements.iter().filter(|table| takes(table)) {
            let tensions =
                stored_tensions(step.warm, table).as_chunks_mut::<{ Membrane::STRAINS }>().0;
            for Group { data: it, .. } in self.pieces.groups() {
                for (lane, index) in it.indices.into_iter().enumerate() {
                    let Some(index) = index else { continue };
                    let Some(membrane) = table.get::<Membrane>(index) else { continue };
                    let [u, v] = membrane
                        .threads_at(&membrane.particles.map(|i| step.positions[i as usize]));
                    let ratios = [h, h, h * membrane.shearing(u.dot(v) - membrane.slant).1, h, h];
                    let limits = it.limits.iter_mut().flat_map(|limits| &mut limits.multipliers);
                    for (k, pulls) in it.estimates.iter_mut().chain(limits).enumerate() {
                        visit(&mut pulls.0[lane], &mut tensions[index as usize][k], ratios[k]);
                    }
                }
            }
        }
    }

    pub fn load<const D: usize>(&mut self, step: &mut Substep<'_, D>) {
        self.each_pull(step, |pull, tension, ratio| *pull = *tension * ratio);
    }

    pub fn store<const D: usize>(&mut self, step: &mut Substep<'_, D>) {
        self.each_pull(step, |pull, tension, ratio| {
            *tension = if ratio > 0.0 { *pull / ratio } else { 0.0 }
        });
    }

    /// Starts a substep from these positions and velocities. Adds the impulses pₑ to the first of the `sums`, and brings the
    /// first guess in the second up to date.
    pub fn begin(&mut self, exec: &Executor, start: [&Field; 2], h: f64, sums: [&mut Field; 2]) {
        self.pieces.run(exec, sums, |lots, sums| {
            with_lanes!(zero => for lot in lots.iter_mut() { begin(lot, zero, start, h, sums) });
            0.0
        });
    }

    /// Adds the other impulses, with the nodes at these `ends`.
    pub fn linearise(&mut self, exec: &Executor, ends: &Field, h: f64, impulses: &mut Field) {
        self.pieces.run(exec, [impulses], |lots, [sums]| {
            with_lanes!(zero => for lot in lots.iter_mut() { linearise(lot, zero, ends, h, sums) });
            0.0
        });
    }

    /// Adds the diagonal blocks of the matrix.
    pub fn add_blocks(&mut self, exec: &Executor, blocks: &mut Blocks) {
        self.pieces.run(exec, blocks.each_mut(), |lots, sums| {
            with_lanes!(zero => for lot in lots.iter() { add_blocks(lot, zero, sums) });
            0.0
        });
    }

    pub fn multiply(&mut self, exec: &Executor, x: &Field, product: &mut Field) {
        self.pieces.run(exec, [product], |lots, [sums]| {
            let (runs, rest) = lots.split_at(lots.partition_point(Lot::is_run));
            with_lanes!(zero => for lot in prefetched(runs) { multiply::<true, _>(lot, zero, x, sums) });
            with_lanes!(zero => for lot in prefetched(rest) { multiply::<false, _>(lot, zero, x, sums) });
            0.0
        });
    }

    /// Follows a Newton step, and returns the worst error that it leaves in a limit.
    pub fn advance(&mut self, exec: &Executor, change: &Field, share: f64, h: f64) -> f64 {
        self.pieces.run(exec, [], |lots, []| {
            let mut worst: f64 = 0.0;
            with_lanes!(zero => for lot in lots.iter_mut() {
                worst = worst.max(advance(lot, zero, change, share, h));
            });
            worst
        })
    }
}
