//! A medium: a fluid that has a motion of its own, and that bodies stir.
//!
//! It takes turns with the bodies. For each of its steps it lays a *burden* on them, which is a steady force and the mass of the
//! fluid that clings to them. They cross that stretch of time by any means, and it then takes the reaction. So no backend knows of it.

use std::sync::Arc;

use crate::{Executor, Force, Memory, Model, Refusal, Sample, State, Vector, View};

/// Equal cubic cells. The first axis changes fastest in any list of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cells<const D: usize> {
    /// Its lowest corner.
    pub min: Vector<D>,
    /// The metres across a cell.
    pub cell: f64,
    pub counts: [usize; D],
}

impl<const D: usize> Cells<D> {
    /// The same in three dimensions. A 2D grid is one layer.
    pub fn lifted(self) -> Cells<3> {
        let counts = std::array::from_fn(|k| self.counts.get(k).copied().unwrap_or(1));
        Cells { min: self.min.resized(), cell: self.cell, counts }
    }
}

/// What a [force](Force::medium) has that simulates its fluid. Its state is that force's memory.
pub trait Medium<const D: usize>: Send + Sync {
    /// Says whether it can hold the things of a world, which is filled.
    fn check(&self, view: &View<'_, D>) -> Result<(), Refusal>;

    fn stage(&self) -> Box<dyn MediumStage<D>>;

    fn cells(&self) -> Cells<D>;

    /// The layer of cells across z that pictures show.
    fn slice(&self) -> usize;

    /// The velocity at the centre of each cell of one `layer` across z, or of all.
    fn velocities(&self, memory: &Memory, layer: Option<usize>) -> Vec<Vector<D>>;

    /// Specks that it carries along in that layer.
    fn tracers(&self, memory: &Memory) -> Vec<Vector<D>>;
}

/// Runs a medium. Between `close` and `open` it is scratch.
pub trait MediumStage<const D: usize>: Send {
    /// Takes up the state at the start of a tick.
    fn open(&mut self, memory: &Memory);

    /// The steps a second that it needs now. It is not finite if it has blown up.
    fn rate(&self) -> f64;

    /// Begins a step of this `duration`.
    fn burden(&mut self, exec: &Executor, start: &View<'_, D>, duration: f64) -> Burden<D>;

    /// How many times too far anything has gone in that step. Over 1, it must be begun again.
    fn excess(&self, ends: [&View<'_, D>; 2]) -> f64;

    /// Ends the step, which the bodies may have cut short to this `duration`. Returns the mean force on each object.
    fn advance(
        &mut self,
        exec: &Executor,
        ends: [&View<'_, D>; 2],
        duration: f64,
    ) -> Vec<Vector<D>>;

    /// Gives the state back.
    fn close(&self, memory: &mut Memory);
}

/// What a medium lays on each particle for one step.
pub struct Burden<const D: usize> {
    /// Kilograms that have no weight. Those of a rigid body are at its first particle, and are spread as its own mass is.
    pub masses: Vec<f64>,
    pub forces: Vec<Vector<D>>,
}

/// The burden that a laden model has.
pub(crate) struct Load<const D: usize> {
    /// The model without it, which is the one that forces are shown.
    pub bare: Arc<Model<D>>,
    forces: Vec<Vector<D>>,
    /// How much the acceleration that it gives each particle has jumped since the last step.
    jumps: Vec<Vector<D>>,
}

impl<const D: usize> Force<D> for Load<D> {
    fn accumulate(&self, _: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        forces.iter_mut().zip(&self.forces).for_each(|(sum, &force)| *sum += force);
    }
}

impl<const D: usize> Model<D> {
    /// Its medium, after the index of the force that has it.
    #[doc(hidden)]
    pub fn medium(&self) -> Option<(usize, &dyn Medium<D>)> {
        self.forces.iter().enumerate().find_map(|(index, force)| Some((index, force.medium()?)))
    }

    /// The jump in each particle's acceleration that a burden makes at the start of a run of substeps. A multistep method must not
    /// smooth it, or momentum would be lost. It is empty if there is none.
    #[doc(hidden)]
    pub fn jumps(&self) -> &[Vector<D>] {
        self.load.as_ref().map_or(&[], |it| &it.jumps)
    }

    /// A copy of a filled model that bears a burden. The table has the `accelerations` that the last one gave, and is given this one's.
    pub(crate) fn laden(
        bare: &Arc<Self>,
        Burden { mut masses, mut forces }: Burden<D>,
        accelerations: &mut Vec<f64>,
    ) -> Self {
        let mut model = Self::clone(bare);
        for body in model.rigids.iter_mut().filter(|it| !bare.pinned[it.particles.start as usize]) {
            let share = masses[body.particles.start as usize] / body.mass;
            body.mass += share * body.mass;
            body.members().for_each(|i| masses[i as usize] = share * bare.mass[i as usize]);
        }
        for i in (0..masses.len()).filter(|&i| !bare.pinned[i]) {
            model.mass[i] += masses[i];
            forces[i] -= model.gravity * masses[i];
        }
        let own = |i: usize| if bare.pinned[i] { Vector::ZERO } else { forces[i] / model.mass[i] };
        let now = Vec::from_iter((0..forces.len()).map(own));
        let before =
            accelerations.as_chunks().0.iter().filter(|_| accelerations.len() == D * now.len());
        let jumps = now.iter().zip(before).map(|(&now, &before)| now - Vector(before)).collect();
        Vector::flatten(&now).clone_into(accelerations);
        model.load = Some(Arc::new(Load { bare: bare.clone(), forces, jumps }));
        model
    }
}

impl<const D: usize> State<D> {
    /// A model's medium, with its memory here.
    #[doc(hidden)]
    pub fn medium<'a>(&'a self, model: &'a Model<D>) -> Option<(&'a dyn Medium<D>, &'a Memory)> {
        let (force, medium) = model.medium()?;
        Some((medium, self.force_memories.get(force)?))
    }
}

#[doc(hidden)]
impl<const D: usize> View<'_, D> {
    /// Whether a script may move an obstacle.
    pub fn is_scripted(&self, obstacle: usize) -> bool {
        (self.model.obstacles[obstacle].kinematic as usize) < self.model.kinematics.len()
    }

    /// How far an obstacle has carried its point at `place` by a `later` time.
    pub fn carried(&self, obstacle: usize, place: Vector<D>, later: &Self) -> Vector<D> {
        let index = self.model.obstacles[obstacle].kinematic as usize;
        self.model.kinematics.get(index).map_or(Vector::ZERO, |it| {
            it.script.carries(place, self.state.poses[index], later.state.poses[index])
        })
    }
}
