//! Plugins for Sinew, written against its public API alone: a kind with a controller, an element,
//! a force, an integrator and a contact response.

mod bumper;
mod flytrap;
mod jitter;
mod pulley;
mod whirl;

use sinew_scenes::Registry;

/// Sinew's own plugins, and these.
pub fn registry() -> Registry {
    let mut registry = Registry::standard();
    registry.register_object::<flytrap::Flytrap>("flytrap", 1);
    registry.register_object::<pulley::Pulley>("pulley", 1);
    registry.register_force::<whirl::Whirl>("whirl", 1);
    registry.register_integrator::<jitter::Jitter>("jitter", 1);
    registry.register_contact::<bumper::Bumper>("bumper", 1);
    registry
}
