//! The traits that turn a table of a scene into a part of a world.
//!
//! Each is implemented on the struct of its own [`Parameters`], so a factory sees only values that
//! have passed its schema. It is written once, over the dimension.

pub(crate) mod registry;
pub(crate) mod revisions;

use std::sync::Arc;

use sinew_core::{Backend, ContactScheme, Force, Object, Scheme, Vector};

use crate::schema::Parameters;
use crate::{Context, Fault, Provenance, Skin};

/// A kind of `[[object]]`.
pub trait ObjectKind: Parameters {
    /// Which of the keys common to all objects it takes.
    const ROLE: Role;

    /// The dimension that it needs, if it does not exist in both.
    const ONLY_DIMENSION: Option<usize> = None;

    /// The role of this one object, for a kind whose keys decide it. It may take fewer of the common
    /// keys than [`ROLE`](Self::ROLE), and no others.
    #[doc(hidden)]
    fn role(&self) -> Role {
        Self::ROLE
    }

    /// Settles the keys whose meaning depends on which others are given. `has` says whether its table gives the
    /// one at a path.
    #[doc(hidden)]
    fn reconcile(&mut self, _has: &dyn Fn(&[&str]) -> bool) -> Result<(), Fault> {
        Ok(())
    }

    /// Takes in the files that it names, before any of the methods below is called. It returns a
    /// warning for whatever it had to leave out.
    #[doc(hidden)]
    fn load(&mut self, _context: &Context) -> Result<Vec<String>, Fault> {
        Ok(Vec::new())
    }

    /// The `radius` of an object that gives none, for a kind whose files decide it.
    #[doc(hidden)]
    fn default_radius(&self) -> Option<f64> {
        None
    }

    /// The most that it will ever add to the world. It is asked before anything is built, so it
    /// must not allocate that much itself.
    fn size(&self) -> Size;

    /// Fills in `object`, which arrives with its name and surface. Velocities, pins and scripted
    /// motion are applied afterwards.
    fn build<const D: usize>(&self, object: &mut Object<D>, context: &Context)
    -> Result<(), Fault>;

    /// Turns velocities that were given for its points into one for each particle, for a kind that
    /// does not put its particles at its points. `None` takes them as they are.
    #[doc(hidden)]
    fn resample<const D: usize>(&self, _velocities: &[Vector<D>]) -> Option<Vec<Vector<D>>> {
        None
    }

    /// Whether it builds its particles where untangling has [moved](Context::repair) them.
    #[doc(hidden)]
    fn is_pliable(&self) -> bool {
        false
    }

    /// For a kind that feeds strands: how many particles make one.
    #[doc(hidden)]
    fn particles_per_strand(&self) -> Option<u32> {
        None
    }

    /// For a kind that is made from a file: which particles that file's groups and vertices are.
    #[doc(hidden)]
    fn provenance(&self) -> Option<Provenance> {
        None
    }

    /// For a kind that is made from a file's polygons: those polygons, for exports to give back.
    #[doc(hidden)]
    fn skin(&self) -> Option<Skin> {
        None
    }
}

/// A kind of `[[force]]`.
pub trait ForceKind: Parameters {
    /// Makes the force. Every object is in the context by now.
    fn build<const D: usize>(&self, context: &Context) -> Result<Arc<dyn Force<D>>, Fault>;
}

/// A choice of `backend`. Its keys stand in `[solver]`, beside those of every backend.
pub trait BackendKind: Parameters {
    /// Whether its [`Backend::check`] can fail. If so, each `set` input is tried on a whole world.
    #[doc(hidden)]
    const MAY_REFUSE: bool = true;

    /// Makes the backend.
    fn build<const D: usize>(&self) -> Result<Arc<dyn Backend<D>>, Fault>;
}

/// A choice of `integrator`. Its keys stand in `[solver]` too.
pub trait IntegratorKind: Parameters {
    /// Makes the scheme.
    fn build<const D: usize>(&self) -> Result<Arc<dyn Scheme<D>>, Fault>;
}

/// A stage for the `contact` list. Its keys stand in `[solver]` too.
pub trait ContactKind: Parameters {
    /// Makes the stage.
    fn build<const D: usize>(&self) -> Result<Arc<dyn ContactScheme<D>>, Fault>;
}

/// The part that an object plays, which decides the common keys that mean something for it.
///
/// Every role has `name`, `radius`, `friction` and `restitution`. A key of the kind's own replaces
/// a common key of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Particles that are free unless pinned. It takes every common key.
    Body,
    /// Fixed particles. It takes `handles` and `motion`.
    Outline,
    /// A fixed shape with no particles. It takes `motion`.
    Solid,
    /// Makes its particles while the world runs.
    Source,
    /// A rigid body. It takes one `velocity`, or `motion` if it is fixed.
    Rigid,
}

/// How much an object adds to a world, counted towards [`sinew_core::limits`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// Particles.
    pub particles: u64,
    /// Springs and rods.
    pub links: u64,
}

impl Size {
    /// So many particles and links.
    pub fn new(particles: u64, links: u64) -> Self {
        Self { particles, links }
    }
}
