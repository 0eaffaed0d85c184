//! Plugins from outside the crate get what the built-in ones get.

use std::sync::Arc;

use sinew_core::{Backend, Executor, Object, Particle, Vector};
use sinew_scenes::schema::{Absence, Coordinates, Type, Value};
use sinew_scenes::{
    BackendKind, Context, Fault, ObjectKind, Registry, Role, Scene, SceneError, Simulation, Size,
    parameters,
};

use crate::{assert_blames, flat, positions, weightless};

parameters! {
    /// Loose particles a metre apart.
    struct Row {
        /// Where the first one is.
        from: Coordinates = place(),
        /// How many there are.
        count: u32 = default(3).at_least(1.0),
    }
}

impl ObjectKind for Row {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        Size::new(self.count.into(), 0)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        if self.count == 13 {
            return Err(Fault::invalid("count", "that is unlucky"));
        }
        let place = |index| self.from.vector() + Vector::axis(0) * f64::from(index);
        object
            .part
            .particles
            .extend((0..self.count).map(|index| Particle::free(place(index), 1.0)));
        Ok(())
    }
}

parameters! {
    /// The standard solver under another name, with a key of its own.
    struct Patient {
        /// Sweeps, in dozens.
        dozens: u32 = default(1).at_most(9.0),
    }
}

impl BackendKind for Patient {
    fn build<const D: usize>(&self) -> Result<Arc<dyn Backend<D>>, Fault> {
        let mut backend = sinew_solvers::Projection::default();
        backend.contact.sweeps = Some(12 * self.dozens);
        Ok(Arc::new(backend))
    }
}

fn registry() -> Registry {
    let mut registry = Registry::standard();
    registry.register_object::<Row>("row", 4).register_backend::<Patient>("patient", 1);
    registry
}

fn row(keys: &str) -> Result<Simulation, SceneError> {
    let text = weightless(&format!("kind = 'row'\nfrom = [5, 1]\n{keys}"));
    Scene::parse("test.toml", &text)?.start(&registry(), Executor::serial())
}

#[test]
fn plugin_kind_gets_defaults_and_the_common_keys() {
    let simulation = row("pins = [-1]").unwrap();
    assert_eq!(positions(&simulation), [5.0, 1.0, 6.0, 1.0, 7.0, 1.0]);
    assert_eq!(flat(&simulation).model().pinned, [false, false, true]);
    let simulation = row("pins = { near = [6.2, 0] }").unwrap();
    assert_eq!(flat(&simulation).model().pinned, [false, true, false]);
}

#[test]
fn plugin_kind_gets_placed_errors_and_limits() {
    assert_blames(&row("cuont = 2").unwrap_err(), Some(6), &["did you mean `count`"]);
    assert_blames(&row("count = 13").unwrap_err(), Some(6), &["row \"row-1\"", "unlucky"]);
    assert_blames(&row("count = 4000000000").unwrap_err(), Some(3), &["limit"]);
}

#[test]
fn plugin_backend_has_its_own_keys() {
    assert_eq!(row("[solver]\nbackend = 'patient'\ndozens = 2").unwrap().backend(), "patient");
    assert_blames(
        &row("[solver]\nbackend = 'patient'\ndozen = 2").unwrap_err(),
        Some(8),
        &["`dozens`"],
    );
    assert_blames(&row("[solver]\nbackend = 'x'").unwrap_err(), Some(7), &["`patient`"]);
}

#[test]
fn registry_describes_a_plugin_well_enough_for_an_inspector() {
    let registry = registry();
    let plugin = registry.objects().find(|plugin| plugin.name == "row").unwrap();
    assert_eq!(
        (plugin.revision, plugin.schema.summary.as_str()),
        (4, "Loose particles a metre apart.")
    );
    let count = plugin.schema.field("count").unwrap();
    assert_eq!((&count.form, &count.absence), (&Type::Count, &Absence::Default(Value::Integer(3))));
    assert_eq!((count.bounds.least, count.help), (Some(1.0), "How many there are."));
    assert_eq!(plugin.common.field("radius").unwrap().unit, "m");
}
