//! Builds the `[[force]]` tables.

use std::sync::Arc;

use sinew_core::Force;

use super::section::{self, Section};
use super::settings::Named;
use super::usage::Usage;
use crate::format::check;
use crate::format::document::Node;
use crate::plugin::registry::Factories;
use crate::{Context, Fault, Scene, SceneError};

/// A force, and what building it used.
pub(super) type BuiltForce<const D: usize> = (Arc<dyn Force<D>>, Usage);

pub(super) fn build_all<const D: usize>(
    scene: &Scene,
    factories: &Factories<D>,
    context: &Context,
) -> Result<Vec<BuiltForce<D>>, SceneError> {
    let mut forces = Vec::new();
    Section::named(scene, "force")?.each(|table, _| {
        forces.push(build(table, factories, context)?);
        Ok(())
    })?;
    Ok(forces)
}

pub(super) fn build<const D: usize>(
    table: &Node,
    factories: &Factories<D>,
    context: &Context,
) -> Result<BuiltForce<D>, Fault> {
    let (plugin, factory) = section::choose(table, "kind", &factories.forces)?;
    check::known_keys(table, plugin.keys().chain(["kind"]))?;
    check::read::<Named>(table, &plugin.common, D)?.check()?;
    context.meter.measure(|| factory(table, &plugin.schema, context))
}
