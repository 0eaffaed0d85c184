//! Which revision of each part of the program a run depends on.

use std::collections::BTreeMap;

use crate::build::solver::Solver;
use crate::plugin::registry::{Factories, PluginMap};
use crate::{Registry, Scene};

/// Behaviour revisions, by names such as `engine` and `backend impulse`. Two programs that agree on
/// all that a run uses give it the same bits.
pub type Revisions = BTreeMap<String, u32>;

impl Registry {
    /// The revision of the engine and of every plugin.
    #[doc(hidden)]
    pub fn revisions(&self) -> Revisions {
        chosen(&self.two, |_, _| true)
    }
}

/// Those of the plugins that a scene names.
pub(crate) fn used(scene: &Scene, solver: &Solver, registry: &Registry) -> Revisions {
    chosen(&registry.two, |sort, name| match sort {
        "backend" => solver.backend == name,
        "integrator" => solver.integrator.as_deref() == Some(name),
        "contact" => solver.contact.iter().flatten().any(|stage| stage == name),
        section => scene.tables(section).iter().any(|table| table.text("kind") == Some(name)),
    })
}

fn chosen<const D: usize>(
    factories: &Factories<D>,
    is_wanted: impl Fn(&str, &str) -> bool,
) -> Revisions {
    fn on<F>(plugins: &PluginMap<F>) -> Vec<(&'static str, u32)> {
        plugins.values().map(|(plugin, _)| (plugin.name, plugin.revision)).collect()
    }
    let mut revisions = Revisions::from([("engine".to_owned(), sinew_core::REVISION)]);
    for (sort, plugins) in [
        ("object", on(&factories.objects)),
        ("force", on(&factories.forces)),
        ("backend", on(&factories.backends)),
        ("integrator", on(&factories.integrators)),
        ("contact", on(&factories.contacts)),
    ] {
        let wanted = plugins.into_iter().filter(|(name, _)| is_wanted(sort, name));
        revisions.extend(wanted.map(|(name, revision)| (format!("{sort} {name}"), revision)));
    }
    revisions
}
