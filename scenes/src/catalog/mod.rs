//! What comes with Sinew: its kinds of object, forces, solvers and scenes.
//!
//! All but the scenes are plugins, and are registered as anyone's would be.

mod backends;
mod fluid;
mod forces;
mod integrators;
pub(crate) mod objects;
pub(crate) mod scenes;

use self::backends::{
    CcdImpulse, ImpactZones, ImplicitCg, Impulse, Penalty, Projection, SequentialImpulse,
};
use self::fluid::Fluid;
use self::forces::{Attractor, Constant, Drag};
use self::integrators::{
    ExplicitEuler, ImplicitEuler, Midpoint, Rk4, SymplecticEuler, Verlet, Xpbd,
};
use self::objects::{
    Ball, Block, Capsule, Cloth, Drawing, Emitter, Hair, Jellyfish, Lathe, Mannequin, Mesh,
    Network, Pattern, Plane, Polygon, Roller, Sphere, Strand, Wall,
};
use crate::Registry;

impl Registry {
    /// The plugins that come with Sinew.
    pub fn standard() -> Self {
        let mut registry = Self::default();
        registry
            .register_object::<Network>("network", 1)
            .register_object::<Strand>("strand", 3)
            .register_object::<Cloth>("cloth", 4)
            .register_object::<Lathe>("lathe", 4)
            .register_object::<Wall>("wall", 1)
            .register_object::<Plane>("plane", 1)
            .register_object::<Sphere>("sphere", 1)
            .register_object::<Ball>("ball", 1)
            .register_object::<Block>("box", 1)
            .register_object::<Capsule>("capsule", 1)
            .register_object::<Polygon>("polygon", 1)
            .register_object::<Emitter>("emitter", 3)
            .register_object::<Roller>("roller", 1)
            .register_object::<Jellyfish>("jellyfish", 4)
            .register_object::<Mesh>("mesh", 7)
            .register_object::<Drawing>("drawing", 2)
            .register_object::<Pattern>("pattern", 1)
            .register_object::<Hair>("hair", 1)
            .register_object::<Mannequin>("mannequin", 1)
            .register_force::<Attractor>("attractor", 1)
            .register_force::<Drag>("drag", 1)
            .register_force::<Constant>("constant", 1)
            .register_force::<Fluid>("fluid", 3)
            .register_backend::<Projection>("projection", 6)
            .register_backend::<ImplicitCg>("implicit-cg", 4)
            .register_backend::<Impulse>("impulse", 5)
            .register_contact::<SequentialImpulse>("sequential-impulse", 2)
            .register_contact::<Penalty>("penalty", 2)
            .register_contact::<CcdImpulse>("ccd-impulse", 2)
            .register_contact::<ImpactZones>("impact-zones", 1)
            .register_integrator::<ExplicitEuler>("explicit-euler", 2)
            .register_integrator::<SymplecticEuler>("symplectic-euler", 2)
            .register_integrator::<Midpoint>("midpoint", 2)
            .register_integrator::<Rk4>("rk4", 2)
            .register_integrator::<Verlet>("verlet", 2)
            .register_integrator::<ImplicitEuler>("implicit-euler", 4)
            .register_integrator::<Xpbd>("xpbd", 2);
        registry
    }
}
