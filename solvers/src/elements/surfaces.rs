//! Hinges and solids, integrated explicitly before the other elements and the contacts are solved.
//!
//! Sweeps would pass a bending load along a sheet far too slowly, so the backends take enough substeps
//! to follow these forces instead. What is stiffer than the substep can follow, such as a hinge on a
//! sliver, is made only as stiff as it can. So it is stable at any substep.
#![allow(unsafe_code)]

use sinew_core::lanes::{Eight, Lanes, WIDTH, Wide};
use sinew_core::{
    Constraint, Dihedral, Dihedrals, HalfAngle, Hinge, Model, Schedule, ShapeMatching, Shared,
    Stage, Substep, Vector, View, with_lanes,
};

/// The most that h² k and h c may be for a hinge, times its inverse effective mass. With h² k + 2 h c below 4 the
/// sheet is stable even if all the hinges at a particle pull together.
const MOST_FOLD: [f64; 2] = [2.5, 0.5];

/// The same for a solid: radians of its shape and of its volume in a substep, and its decay.
const MOST_SOLID: [f64; 3] = [0.7, 0.7, 0.25];

/// Substeps are taken for this share of a body's hinges. The rest are on its thinnest triangles, which
/// bend far less than their neighbours even when softened.
const FOLLOWED: f64 = 0.9;

/// Substeps over what the drawn shape needs. A triangle that is sheared thinner folds faster.
const ROOM: f64 = 1.1;

/// Most substeps a second that hinges can call for, ...
const MOST_FOR_HINGES: f64 = 61_440.0;

/// ... and that solids and dashpots can.
const MOST_FOR_OTHERS: f64 = 3_840.0;

/// Hinges in a piece of parallel work.
const CHUNK: usize = 1024;

/// Each free particle's inverse mass, times the number of hinges that push it.
fn crowding<const D: usize>(model: &Model<D>) -> Vec<f64> {
    let mut crowding = vec![0.0; model.particle_count()];
    for i in
        model.hinges.live().flat_map(|(_, hinge)| hinge.particles).map(|particle| particle as usize)
    {
        crowding[i] += if model.pinned[i] { 0.0 } else { 1.0 / model.mass[i] };
    }
    crowding
}

#[inline(always)]
fn inverse_effective_mass<const D: usize>(
    fold: &Dihedral<D>,
    crowding: impl Fn(usize) -> f64,
) -> f64 {
    (0..4).map(|k| crowding(k) * fold.gradient[k].length_squared()).sum()
}

/// The substeps a second that the hinges which are awake call for.
pub(crate) fn hinge_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let model = view.model;
    if model.hinges.is_empty() {
        return 0.0;
    }
    let (crowding, mut rates) = (crowding(model), Vec::new());
    for (_, hinge) in
        model.hinges.live().filter(|(_, hinge)| !view.state.is_asleep(hinge.particles[0] as usize))
    {
        let particles = hinge.particles.map(|particle| particle as usize);
        let inverse_effective_mass =
            inverse_effective_mass(&Dihedral::at(|k| model.rest_positions[particles[k]]), |k| {
                crowding[particles[k]]
            });
        let for_spring = ROOM * (hinge.stiffness * inverse_effective_mass / MOST_FOLD[0]).sqrt();
        let for_dashpot = ROOM * hinge.damping * inverse_effective_mass / MOST_FOLD[1];
        rates.push((
            view.topology.body[particles[0]],
            for_spring.min(MOST_FOR_HINGES).max(for_dashpot.min(MOST_FOR_OTHERS)),
        ));
    }
    let followed = |rates: &mut [(u32, f64)]| {
        let place = (FOLLOWED * rates.len() as f64) as usize;
        rates.select_nth_unstable_by(place, |a, b| a.1.total_cmp(&b.1)).1.1
    };
    rates.chunk_by_mut(|a, b| a.0 == b.0).map(followed).fold(0.0, f64::max)
}

/// The same for the solids.
pub(crate) fn solid_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let awake = view
        .model
        .solids
        .live()
        .filter(|(_, solid)| !view.state.is_asleep(solid.faces[0][0] as usize));
    let rates = awake.flat_map(|(_, solid)| {
        ShapeMatching::new(view.model, solid).rates().into_iter().zip(MOST_SOLID)
    });
    rates.map(|(rate, most)| rate / most).fold(0.0, f64::max).min(MOST_FOR_OTHERS)
}

/// A hinge in each lane. Spare lanes repeat the first, with no stiffness.
#[derive(Default)]
struct Hinges {
    particles: [[u32; WIDTH]; 4],
    crowding: [Eight; 4],
    /// The sine and cosine of half the rest angle.
    rest: [Eight; 2],
    stiffness: Eight,
    damping: Eight,
}

/// What a piece of parallel work reads and writes.
struct Context<'a, const D: usize> {
    positions: &'a [Vector<D>],
    velocities: &'a [Vector<D>],
    inverse_mass: &'a [f64],
    drift: Shared<'a, Vector<D>>,
    duration: f64,
}

impl Hinges {
    fn new(hinges: &[&Hinge], crowding: &[f64]) -> Self {
        let mut all =
            Self { particles: hinges[0].particles.map(|i| [i; WIDTH]), ..Self::default() };
        for (lane, hinge) in hinges.iter().enumerate() {
            for (k, particle) in hinge.particles.into_iter().enumerate() {
                (all.particles[k][lane], all.crowding[k].0[lane]) =
                    (particle, crowding[particle as usize]);
            }
            HalfAngle(all.rest[0].0[lane], all.rest[1].0[lane]) = HalfAngle::of_rest(hinge);
            (all.stiffness.0[lane], all.damping.0[lane]) = (hinge.stiffness, hinge.damping);
        }
        all
    }

    #[inline(always)]
    fn gather<L: Lanes<Pack = Eight>, const D: usize>(
        &self,
        zero: L,
        values: &[Vector<D>],
    ) -> [Wide<L, D>; 4] {
        let mut wide = [Wide([zero; D]); 4];
        for k in 0..4 {
            wide[k] = zero.gather(&self.particles[k], |i| values[i as usize]);
        }
        wide
    }

    /// Applies their impulses, and returns how many were softened.
    #[inline(always)]
    fn fold<L: Lanes<Pack = Eight>, const D: usize>(
        &self,
        zero: L,
        context: &Context<'_, D>,
    ) -> u32 {
        let Dihedrals { sine, cosine, gradient } =
            Dihedrals::at(self.gather(zero, context.positions));
        let (h, mut inverse_effective_mass) = (context.duration, zero);
        for k in 0..4 {
            inverse_effective_mass = inverse_effective_mass
                + zero.load(&self.crowding[k]) * gradient[k].length_squared();
        }
        let (mass, wanted) =
            ((inverse_effective_mass * h).inverse(), zero.load(&self.stiffness) * h);
        let stiffness = (mass * MOST_FOLD[0]).lesser(wanted);
        let turn = sine * zero.load(&self.rest[1]) - cosine * zero.load(&self.rest[0]);
        let (mut impulse, damping) = (stiffness * turn * -2.0, zero.load(&self.damping));
        if L::bits(zero.below(damping)) != 0 {
            let (velocities, mut rate) = (self.gather(zero, context.velocities), zero);
            for k in 0..4 {
                rate = rate + gradient[k].dot(velocities[k]);
            }
            impulse = impulse - (mass * MOST_FOLD[1]).lesser(damping) * rate * h;
        }
        for k in 0..4 {
            let impulses = (gradient[k] * impulse).pack();
            for (lane, &i) in self.particles[k].iter().enumerate() {
                context.drift.set(
                    i,
                    context.drift.get(i) + impulses.get(lane) * context.inverse_mass[i as usize],
                );
            }
        }
        L::bits(stiffness.below(wanted)).count_ones()
    }
}

#[derive(Default)]
pub(crate) struct SurfaceForces<const D: usize> {
    /// Whether it answers for hinges as well as solids.
    has_hinges: bool,
    /// Pieces of parallel work, each with the number of its hinges that were last softened.
    hinges: Vec<(Vec<Hinges>, u32)>,
    schedule: Schedule,
    matchings: Vec<ShapeMatching<D>>,
    /// The generation that those were listed for.
    planned_for: Option<u64>,
}

impl<const D: usize> SurfaceForces<D> {
    pub fn new() -> Self {
        Self { has_hinges: true, ..Self::default() }
    }

    /// For a stage that takes the hinges itself.
    pub fn solids_only() -> Self {
        Self::default()
    }

    fn fold(&mut self, step: &mut Substep<'_, D>) {
        let Substep { positions, velocities, inverse_mass, duration, .. } = *step;
        let work =
            |(hinges, softened): &mut (Vec<Hinges>, u32), _, drift: Shared<'_, Vector<D>>| {
                let context = Context { positions, velocities, inverse_mass, drift, duration };
                *softened = 0;
                with_lanes!(zero => for hinges in hinges.iter() {
                    *softened += hinges.fold(zero, &context);
                });
                0.0
            };
        // SAFETY: hinges use the drift of their own particles only, and those were planned.
        unsafe {
            self.schedule.run(step.exec, 1, &mut self.hinges, &mut step.proposal.drift, work)
        };
        step.statistics
            .peak("softened_hinges", self.hinges.iter().map(|piece| f64::from(piece.1)).sum());
    }
}

impl<const D: usize> Stage<D> for SurfaceForces<D> {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        if self.planned_for == Some(step.generation) {
            return;
        }
        let (model, crowding) = (step.model, crowding(step.model));
        let moves =
            |particles: &[u32]| particles.iter().any(|&i| step.inverse_mass[i as usize] > 0.0);
        let hinges = Vec::from_iter(
            model
                .hinges
                .live()
                .map(|(_, hinge)| hinge)
                .filter(|hinge| self.has_hinges && moves(&hinge.particles)),
        );
        let piece = |hinges: &[&Hinge]| {
            (hinges.chunks(WIDTH).map(|some| Hinges::new(some, &crowding)).collect(), 0)
        };
        self.hinges = hinges.chunks(CHUNK).map(piece).collect();
        self.schedule.plan(step.positions.len(), &self.hinges, |(piece, _)| {
            piece.iter().flat_map(|hinges| hinges.particles.as_flattened()).copied()
        });
        let solids = model.solids.live().filter(|(_, solid)| moves(solid.faces.as_flattened()));
        self.matchings = solids.map(|(_, solid)| ShapeMatching::new(model, solid)).collect();
        self.planned_for = Some(step.generation);
    }
}

impl<const D: usize> Constraint<D> for SurfaceForces<D> {
    fn begin(&mut self, step: &mut Substep<'_, D>) {
        if D == 3 && !self.hinges.is_empty() {
            self.fold(step);
        }
        let h = step.duration;
        for matching in &self.matchings {
            matching.forces(
                step.positions,
                step.velocities,
                MOST_SOLID.map(|most| most / h),
                |particle, force| {
                    step.proposal.drift[particle as usize] +=
                        force * (h * step.inverse_mass[particle as usize]);
                },
            );
        }
    }

    fn sweep(&mut self, _: &mut Substep<'_, D>) -> f64 {
        0.0
    }
}
