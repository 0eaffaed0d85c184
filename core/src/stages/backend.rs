//! The choice of stages: a backend, and what may stand in for its integrator and its contact.

use std::sync::Arc;

use crate::{Constraint, ContactResponse, Integrator, Refusal, View};

/// A named choice of stages. It is told which of them are `replaced`, so that the others can leave
/// that work out.
pub trait Backend<const D: usize>: Send + Sync {
    /// Makes the stages, with empty scratch.
    fn stages(&self, replaced: Replaced) -> Stages<D>;

    /// How many substeps the coming tick needs, when the scene does not say.
    fn substeps(&self, view: &View<'_, D>, replaced: Replaced) -> u32;

    /// Refuses a new world that has something it cannot run.
    fn check(&self, _view: &View<'_, D>, _replaced: Replaced) -> Result<(), Refusal> {
        Ok(())
    }

    /// Whether a world may step it island by island, and again with more substeps where the error is too
    /// great. Its stages must then leave each link's whole tension in the warm start, and keep in its
    /// `memory` only tables whose names end in ` forces`, which have a vector for each particle.
    fn is_adaptive(&self) -> bool {
        false
    }

    /// Whether its own stages keep rigid bodies rigid.
    #[doc(hidden)]
    fn moves_rigid_bodies(&self) -> bool {
        false
    }

    /// Whether its own stages solve plain [rods](crate::Rod), and they or its fallback's solve any.
    #[doc(hidden)]
    fn solves_rods(&self) -> bool {
        false
    }

    /// An adaptive backend that takes over where more substeps do not mend the error.
    fn fallback(&self) -> Option<Arc<dyn Backend<D>>> {
        None
    }
}

/// Which of a backend's own stages will not be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replaced {
    /// Another integrator answers for gravity, the applied forces, springs and bends.
    pub integrator: bool,
    /// Other responses answer for contact.
    pub contact: bool,
}

/// An integrator that can stand in for any backend's own.
pub trait Scheme<const D: usize>: Send + Sync {
    /// Makes the integrator, with empty scratch.
    fn integrator(&self) -> Box<dyn Integrator<D>>;

    /// The fewest substeps that it needs in the coming tick, when the scene does not say.
    fn substeps(&self, view: &View<'_, D>) -> u32;

    /// Refuses a new world that has something it cannot run.
    fn check(&self, _view: &View<'_, D>) -> Result<(), Refusal> {
        Ok(())
    }
}

/// A contact response that can stand in for any backend's own, alone or in a list.
pub trait ContactScheme<const D: usize>: Send + Sync {
    /// Makes the response, with empty scratch.
    fn response(&self) -> Box<dyn ContactResponse<D>>;

    /// The fewest substeps that it needs in the coming tick, when the scene does not say.
    fn substeps(&self, _view: &View<'_, D>) -> u32 {
        1
    }
}

/// The stages of a substep, in the order in which they run.
#[non_exhaustive]
pub struct Stages<const D: usize> {
    /// Makes the first proposal.
    pub integrator: Box<dyn Integrator<D>>,
    /// Correct it for the elements.
    pub constraints: Vec<Box<dyn Constraint<D>>>,
    /// Correct it for contact.
    pub responses: Vec<Box<dyn ContactResponse<D>>>,
}

impl<const D: usize> Stages<D> {
    /// An integrator by itself, with only the gate to keep things apart.
    pub fn new(integrator: Box<dyn Integrator<D>>) -> Self {
        Self { integrator, constraints: Vec::new(), responses: Vec::new() }
    }
}

/// A backend, with any of its stages replaced.
#[derive(Clone)]
#[non_exhaustive]
pub struct Mix<const D: usize> {
    /// Gives every stage that is not replaced.
    pub backend: Arc<dyn Backend<D>>,
    /// Replaces its integrator.
    pub integrator: Option<Arc<dyn Scheme<D>>>,
    /// Replaces all its contact responses. An empty list leaves contact to the gate.
    pub contact: Option<Vec<Arc<dyn ContactScheme<D>>>>,
}

impl<const D: usize> Mix<D> {
    /// A backend as it is.
    pub fn new(backend: Arc<dyn Backend<D>>) -> Self {
        Self { backend, integrator: None, contact: None }
    }

    fn replaced(&self) -> Replaced {
        Replaced { integrator: self.integrator.is_some(), contact: self.contact.is_some() }
    }

    pub(crate) fn is_adaptive(&self) -> bool {
        self.backend.is_adaptive() && self.replaced() == Replaced::default()
    }

    pub(crate) fn solves_rods(&self) -> bool {
        self.backend.solves_rods() && self.integrator.is_none()
    }

    pub(crate) fn stages(&self) -> Stages<D> {
        let mut stages = self.backend.stages(self.replaced());
        if let Some(scheme) = &self.integrator {
            stages.integrator = scheme.integrator();
        }
        if let Some(schemes) = &self.contact {
            stages.responses = schemes.iter().map(|scheme| scheme.response()).collect();
        }
        stages
    }

    pub(crate) fn substeps(&self, view: &View<'_, D>) -> u32 {
        let for_integrator = self.integrator.iter().map(|scheme| scheme.substeps(view));
        let for_contact = self.contact.iter().flatten().map(|scheme| scheme.substeps(view));
        for_integrator
            .chain(for_contact)
            .fold(self.backend.substeps(view, self.replaced()), u32::max)
    }

    pub(crate) fn check(&self, view: &View<'_, D>) -> Result<(), Refusal> {
        let backend = self.backend.fallback().unwrap_or_else(|| self.backend.clone());
        if let Some(body) = view.model.free_rigids().next()
            && !(backend.moves_rigid_bodies() && self.replaced() == Replaced::default())
        {
            let cause = "a rigid body that moves needs a built-in backend, with its own `integrator` and `contact`";
            return Err(Refusal::of(
                body.object,
                &view.model.names[body.object as usize],
                cause.to_owned(),
            ));
        }
        if let Some(rod) = view.model.rods.first().filter(|_| !self.solves_rods()) {
            let object = view.model.object[rod.links[0].ends[0] as usize];
            let cause = "a strand that holds a `twist` or is at `rest` as drawn needs a built-in backend, with its own `integrator`";
            return Err(Refusal::of(object, &view.model.names[object as usize], cause.to_owned()));
        }
        self.backend.check(view, self.replaced())?;
        self.integrator.as_ref().map_or(Ok(()), |scheme| scheme.check(view))
    }
}
