//! Builds the `[[object]]` tables, and keeps count so that none is built past a limit.

use std::sync::LazyLock;

use sinew_core::Object;
use sinew_core::limits::{MAX_LINKS, MAX_OBJECTS, MAX_PARTICLES};

use super::common::Common;
use super::section::{self, Section};
use crate::document::Node;
use crate::registry::Factories;
use crate::schema::{Parameters, check};
use crate::{Context, Fault, ObjectKind, Plugin, Role, SceneError, Schema, Size, Skin};

/// All that is needed to build one object.
pub(crate) struct Order<'a> {
    table: &'a Node,
    name: &'a str,
    plugin: &'a Plugin,
    context: &'a Context,
    /// The size of the objects before it, to which it adds its own.
    total: &'a mut Size,
}

/// An object, with what its kind says about it.
pub(crate) struct Built<const D: usize> {
    pub object: Object<D>,
    pub particles_per_strand: Option<u32>,
    pub skin: Option<Skin>,
    role: Role,
}

pub(crate) fn build_all<const D: usize>(
    section: &Section<'_>,
    factories: &Factories<D>,
    context: &mut Context,
) -> Result<Vec<Built<D>>, SceneError> {
    let (mut objects, mut total) = (Vec::new(), Size::default());
    section.each(|table, name| {
        objects.push(build_one(table, name, factories, context, &mut total)?);
        Ok(())
    })?;
    Ok(objects)
}

/// Builds the next object, and adds it to the context and the total.
pub(crate) fn build_one<const D: usize>(
    table: &Node,
    name: &str,
    factories: &Factories<D>,
    context: &mut Context,
    total: &mut Size,
) -> Result<Built<D>, Fault> {
    static COMMON: LazyLock<Schema> = LazyLock::new(Common::schema);
    within_limit(context.objects() as u64 + 1, MAX_OBJECTS, "objects")?;
    let (plugin, factory) = section::choose(table, "kind", &factories.objects)?;
    let is_misplaced =
        |key: &&str| table.get(key).is_some() && !plugin.keys().any(|own| own == *key);
    if let Some(key) = COMMON.keys().find(is_misplaced) {
        let reason = format!("no {} takes this key; remove it", plugin.name);
        return Err(Fault::meaningless(key, &reason));
    }
    check::known_keys(table, plugin.keys().chain(["kind"]))?;
    let built = factory(Order { table, name, plugin, context, total })?;
    context.add(&built.object, built.role);
    Ok(built)
}

/// The factory for objects of kind `K`.
pub(crate) fn build<K: ObjectKind, const D: usize>(order: Order<'_>) -> Result<Built<D>, Fault> {
    let Order { table, name, plugin, context, total } = order;
    if let Some(needed) = K::ONLY_DIMENSION.filter(|&needed| needed != D) {
        let advice = format!("this kind is for {needed}D scenes, and `dimension` is {D}");
        return Err(Fault::new("wrong dimension", advice).at("kind"));
    }
    let kind: K = check::read(table, &plugin.schema, D)?;
    let common: Common = check::read(table, &plugin.common, D)?;

    let size = kind.size();
    total.particles = total.particles.saturating_add(size.particles);
    total.links = total.links.saturating_add(size.links);
    within_limit(total.particles, MAX_PARTICLES, "particles")?;
    within_limit(total.links, MAX_LINKS, "links")?;

    let mut object = common.begin(name)?;
    kind.build(&mut object, context)?;
    common.finish(&mut object, K::ROLE, &|velocities| kind.resample(velocities))?;
    let skin = kind.skin();
    if skin.as_ref().is_some_and(|skin| !skin.fits(object.part.particles.len())) {
        return Err(Fault::new("a skin that does not fit", "the fault is in this kind's plugin"));
    }
    Ok(Built { object, particles_per_strand: kind.particles_per_strand(), skin, role: K::ROLE })
}

fn within_limit(count: u64, limit: usize, things: &str) -> Result<(), Fault> {
    if count <= limit as u64 {
        return Ok(());
    }
    let advice = format!("with this object the scene would have {count}");
    Err(Fault::new(format!("more {things} than the limit of {limit}"), advice))
}
