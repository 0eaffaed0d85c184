//! Plugins for Sinew, written against its public API alone: a kind with a controller, a force and an
//! integrator.

mod flytrap;
mod jitter;
mod whirl;

use sinew_scenes::Registry;

/// Sinew's own plugins, and these.
pub fn registry() -> Registry {
    let mut registry = Registry::standard();
    registry.register_object::<flytrap::Flytrap>("flytrap", 1);
    registry.register_force::<whirl::Whirl>("whirl", 1);
    registry.register_integrator::<jitter::Jitter>("jitter", 1);
    registry
}
