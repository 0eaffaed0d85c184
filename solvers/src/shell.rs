//! Hinges and solids as plain forces, applied before the other elements and the contacts are solved.
//!
//! Sweeps would pass a bending load along a sheet far too slowly, so the backends take enough substeps
//! to follow these forces instead. What is stiffer than the substep can follow, such as a hinge on a
//! sliver, is made only as stiff as it can. So it is stable at any substep.

use sinew_core::{Constraint, Model, Mould, Stage, Substep, Vector, View};

use crate::elements::{Fold, Half};

/// The most that h² k and h c may be for a hinge, times its mobility. With h² k + 2 h c below 4 the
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
    for i in model.hinges.iter().flat_map(|hinge| hinge.particles).map(|particle| particle as usize)
    {
        crowding[i] += if model.pinned[i] { 0.0 } else { 1.0 / model.mass[i] };
    }
    crowding
}

#[inline(always)]
fn mobility<const D: usize>(fold: &Fold<D>, crowding: impl Fn(usize) -> f64) -> f64 {
    (0..4).map(|k| crowding(k) * fold.gradient[k].length_squared()).sum()
}

/// The substeps a second that the hinges which are awake call for.
pub(crate) fn hinge_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let model = view.model;
    if model.hinges.is_empty() {
        return 0.0;
    }
    let (crowding, mut rates) = (crowding(model), Vec::new());
    for hinge in
        model.hinges.iter().filter(|hinge| !view.state.is_asleep(hinge.particles[0] as usize))
    {
        let particles = hinge.particles.map(|particle| particle as usize);
        let mobility =
            mobility(&Fold::at(|k| model.drawn[particles[k]]), |k| crowding[particles[k]]);
        let for_spring = ROOM * (hinge.stiffness * mobility / MOST_FOLD[0]).sqrt();
        let for_dashpot = ROOM * hinge.damping * mobility / MOST_FOLD[1];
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
    let awake =
        view.model.solids.iter().filter(|solid| !view.state.is_asleep(solid.faces[0][0] as usize));
    let rates =
        awake.flat_map(|solid| Mould::new(view.model, solid).rates().into_iter().zip(MOST_SOLID));
    rates.map(|(rate, most)| rate / most).fold(0.0, f64::max).min(MOST_FOR_OTHERS)
}

struct Planned {
    particles: [u32; 4],
    crowding: [f64; 4],
    rest: Half,
    stiffness: f64,
    damping: f64,
}

#[derive(Default)]
pub(crate) struct Shell<const D: usize> {
    /// Whether it answers for hinges as well as solids.
    has_hinges: bool,
    /// Each with the impulses of this substep.
    hinges: Vec<(Planned, [Vector<D>; 4])>,
    moulds: Vec<Mould<D>>,
    /// The generation that those were listed for.
    planned_for: Option<u64>,
}

impl<const D: usize> Shell<D> {
    pub fn new() -> Self {
        Self { has_hinges: true, ..Self::default() }
    }

    /// For a stage that takes the hinges itself.
    pub fn solids_only() -> Self {
        Self::default()
    }

    fn fold(&mut self, step: &mut Substep<'_, D>) {
        let (h, positions, velocities) = (step.duration, step.positions, step.velocities);
        let softened = step.exec.chunks(&mut self.hinges, CHUNK, |_, hinges| {
            let mut softened = 0u32;
            for (hinge, impulses) in hinges {
                let fold = Fold::at(|k| positions[hinge.particles[k] as usize]);
                let mass = 1.0 / (h * mobility(&fold, |k| hinge.crowding[k]));
                let stiffness = (h * hinge.stiffness).min(MOST_FOLD[0] * mass);
                let damping = (h * hinge.damping).min(MOST_FOLD[1] * h * mass);
                let impulse = fold.moment(hinge.rest, stiffness, damping, |k| {
                    velocities[hinge.particles[k] as usize]
                });
                *impulses = std::array::from_fn(|k| fold.gradient[k] * impulse);
                softened += u32::from(stiffness < h * hinge.stiffness);
            }
            softened
        });
        step.statistics.peak("softened_hinges", softened.into_iter().sum::<u32>().into());
        for (hinge, impulses) in &self.hinges {
            for (&particle, &impulse) in hinge.particles.iter().zip(impulses) {
                step.proposal.drift[particle as usize] +=
                    impulse * step.inverse_mass[particle as usize];
            }
        }
    }
}

impl<const D: usize> Stage<D> for Shell<D> {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        if self.planned_for.replace(step.generation) == Some(step.generation) {
            return;
        }
        let (model, crowding) = (step.model, crowding(step.model));
        let moves =
            |particles: &[u32]| particles.iter().any(|&i| step.inverse_mass[i as usize] > 0.0);
        let hinges =
            model.hinges.iter().filter(|hinge| self.has_hinges && moves(&hinge.particles)).map(
                |hinge| Planned {
                    particles: hinge.particles,
                    crowding: hinge.particles.map(|particle| crowding[particle as usize]),
                    rest: Half::of_rest(hinge),
                    stiffness: hinge.stiffness,
                    damping: hinge.damping,
                },
            );
        self.hinges = hinges.map(|hinge| (hinge, [Vector::ZERO; 4])).collect();
        let solids = model.solids.iter().filter(|solid| moves(solid.faces.as_flattened()));
        self.moulds = solids.map(|solid| Mould::new(model, solid)).collect();
    }
}

impl<const D: usize> Constraint<D> for Shell<D> {
    fn begin(&mut self, step: &mut Substep<'_, D>) {
        if !self.hinges.is_empty() {
            self.fold(step);
        }
        let h = step.duration;
        for mould in &self.moulds {
            mould.forces(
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
