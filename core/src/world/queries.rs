//! Questions about a world between ticks. None changes a bit of its future.

use super::World;
use crate::collision::ray::Ray;
use crate::diagnostics::contacts::contacts;
use crate::diagnostics::figures::{least_gap, worst_strain};
use crate::safety::audit::find_overlap_on;
use crate::{BodyMotion, Contact, Figures, Loads, Overlap, RayHit, Vector};

impl<const D: usize> World<D> {
    /// Measures the present state.
    #[inline(never)]
    pub fn figures(&mut self) -> Figures {
        self.fill();
        let Self { model, state, scratch, exec, .. } = self;
        scratch.find_places(model);
        let nearby = scratch.lists.at_rest(exec, model, state.placement());
        let filled = scratch.interior.filled.as_ref().map(|it| (&*it.model, &it.state));
        Figures::measure(exec, model, &scratch.topology, state, &nearby, filled)
    }

    /// Its least gap and worst strain, and no other figures. They cost far less than the energies.
    #[doc(hidden)]
    #[inline(never)]
    pub fn extremes(&mut self) -> Figures {
        let worst_strain = worst_strain(&self.model, &self.state);
        // The lists of the world that ran the last tick are nearly up to date.
        self.fill();
        let world = match self.scratch.interior.filled {
            Some(ref mut filled) => filled,
            None => self,
        };
        let Self { model, state, scratch, exec, .. } = world;
        scratch.find_places(model);
        let nearby = scratch.lists.at_rest(exec, model, state.placement());
        let least_gap = least_gap(exec, model, &scratch.topology, &nearby);
        Figures { worst_strain, least_gap, ..Figures::default() }
    }

    /// Everything that touches, whatever the backend makes of it, with the force that the backend found.
    #[inline(never)]
    pub fn contacts(&mut self) -> Vec<Contact<D>> {
        let Self { model, state, scratch, exec, .. } = self;
        scratch.find_places(model);
        let nearby = scratch.lists.at_rest(exec, model, state.placement());
        contacts(exec, model, &scratch.topology, state, &nearby)
    }

    /// Has [`Self::loads`] give means over each tick from the next on, or stop. That takes a little time, and changes no bit of
    /// the run.
    pub fn average_loads(&mut self, is_wanted: bool) {
        self.loads = is_wanted.then(|| self.loads.take().flatten());
    }

    /// The forces in links, contacts, joints and fluids. They are those of the last substep, unless they are being
    /// [averaged](Self::average_loads). What sleeps goes on giving its last.
    #[inline(never)]
    pub fn loads(&mut self) -> Loads<D> {
        if let Some(Some(loads)) = &self.loads {
            return loads.clone();
        }
        self.scratch.follow(&self.model);
        self.fill();
        let world = self.scratch.interior.filled.as_deref().unwrap_or(self);
        let mut loads = world.standing_loads(1.0).by_joint(&self.model);
        loads.fluids = world.fluid_loads();
        super::seams::sense(&world.model, &world.state.positions, &mut loads);
        loads
    }

    /// For each particle, how near the springs and membranes at it are to breaking: the greatest strain among them, as a share of
    /// its `tear_strain`. It is empty if nothing can tear.
    #[inline(never)]
    pub fn wear(&mut self) -> Vec<f64> {
        self.scratch.follow(&self.model);
        self.scratch.frail.at_particles(&self.model, &self.state)
    }

    /// Where each rigid body is and how it moves, in the order of their objects.
    pub fn bodies(&self) -> Vec<BodyMotion<D>> {
        self.state.bodies(&self.model)
    }

    /// The first surface that a ray meets within `max_distance` metres. It passes out through any
    /// particle, edge, triangle or obstacle that it starts inside. One with no direction hits nothing.
    #[inline(never)]
    pub fn cast_ray(
        &mut self,
        origin: Vector<D>,
        direction: Vector<D>,
        max_distance: f64,
    ) -> Option<RayHit<D>> {
        let Self { model, state, scratch, exec, .. } = self;
        scratch.find_places(model);
        scratch.lists.place(exec, model, state.placement());
        Ray::new(origin, direction, max_distance)?.cast(model, state.placement(), &scratch.lists)
    }

    /// Looks for two edges that overlap, with exact predicates and none of the gate's code.
    pub fn audit(&self) -> Result<(), Overlap> {
        find_overlap_on(&self.exec, &self.model, &self.state.positions)
    }
}
