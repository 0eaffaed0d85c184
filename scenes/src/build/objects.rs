//! Builds the `[[object]]` tables, and keeps count so that none is built past a limit.

use std::sync::LazyLock;

use sinew_core::limits::{MAX_LINKS, MAX_OBJECTS, MAX_PARTICLES};
use sinew_core::{Joint, JointKind, Object};

use super::common::{self, Common};
use super::section;
use super::usage::{Resource, Usage};
use crate::format::check;
use crate::format::document::Node;
use crate::plugin::registry::Factories;
use crate::schema::{Colour, Parameters};
use crate::{Candidates, Context, Fault, ObjectKind, Plugin, Provenance, Role, Schema, Skin};

/// All that is needed to build one object.
pub(crate) struct ObjectSource<'a> {
    table: &'a Node,
    name: &'a str,
    plugin: &'a Plugin,
    context: &'a Context,
}

/// What an object's kind says about it.
pub(crate) struct ObjectInfo {
    /// What overrides and messages call its table.
    pub name: String,
    pub particles_per_strand: Option<u32>,
    pub colour: Option<Colour>,
    pub skin: Option<Skin>,
    pub warnings: Vec<String>,
    pub role: Role,
    pub provenance: Option<Provenance>,
    pub is_pliable: bool,
    /// If it follows something that is not fixed: the index of that, and the particles that are attached to it.
    pub roots: Option<(u32, Vec<u32>)>,
    pub usage: Usage,
}

impl ObjectInfo {
    /// The joint that holds its roots, if it has any and is the object with this `index`.
    pub fn attachment<const D: usize>(&self, index: u32) -> Option<Joint<D>> {
        let (host, particles) = self.roots.clone()?;
        let kind = JointKind::Attach { particles, stiffness: f64::INFINITY };
        Some(Joint::new(format!("{} roots", self.name), index, Some(host), kind))
    }
}

/// Builds the object that comes after those in the context.
pub(crate) fn build<const D: usize>(
    table: &Node,
    name: &str,
    factories: &Factories<D>,
    context: &Context,
) -> Result<(Object<D>, ObjectInfo), Fault> {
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
    let source = ObjectSource { table, name, plugin, context };
    let ((object, info), usage) = context.meter.measure(|| factory(source))?;
    Ok((object, ObjectInfo { usage, ..info }))
}

/// The factory for objects of kind `K`.
pub(crate) fn factory<K: ObjectKind, const D: usize>(
    ObjectSource { table, name, plugin, context }: ObjectSource<'_>,
) -> Result<(Object<D>, ObjectInfo), Fault> {
    if let Some(needed) = K::ONLY_DIMENSION.filter(|&needed| needed != D) {
        let advice = format!("this kind is for {needed}D scenes, and `dimension` is {D}");
        return Err(Fault::new("wrong dimension", advice).at("kind"));
    }
    let mut kind: K = check::read(table, &plugin.schema, D)?;
    kind.reconcile(&|path| path.iter().try_fold(table, |table, key| table.get(key)).is_some())?;
    let role = kind.role();
    let narrowed = (role != K::ROLE).then(|| narrowed(table, plugin, role)).transpose()?;
    let keys = narrowed.as_ref().unwrap_or(&plugin.common);
    let filled = plugin.schema.preset(|key| table.text(key)).map(|preset| keys.under(preset));
    let common: Common = check::read(table, filled.as_ref().unwrap_or(keys), D)?;
    let mut warnings = kind.load(context)?;
    warnings.extend(context.repair().and_then(|it| it.warning()));

    let size = kind.size();
    within_limit(
        context.meter.charge(Resource::Particles, size.particles),
        MAX_PARTICLES,
        "particles",
    )?;
    within_limit(context.meter.charge(Resource::Links, size.links), MAX_LINKS, "links")?;

    let mut object = common.begin(name)?;
    if let Some(radius) = kind.default_radius().filter(|_| table.get("radius").is_none()) {
        object.surface.radius = radius;
    }
    kind.build(&mut object, context)?;
    let (skin, provenance, count) = (kind.skin(), kind.provenance(), object.part.particles.len());
    let in_plugin = |problem| Err(Fault::new(problem, "the fault is in this kind's plugin"));
    if skin.as_ref().is_some_and(|skin| !skin.fits(count)) {
        return in_plugin("a skin that does not fit");
    }
    if provenance.as_ref().is_some_and(|provenance| !provenance.fits(count)) {
        return in_plugin("a provenance that does not fit");
    }
    let among = Candidates {
        provenance: provenance.as_ref(),
        ..context.candidates(&object.part.particles)
    };
    common.finish(&mut object, role, &among, &|velocities| kind.resample(velocities))?;
    let roots = follow(&mut object, common.follow.as_deref(), context)?;
    let (name, particles_per_strand) = (name.to_owned(), kind.particles_per_strand());
    let (colour, is_pliable, usage) = (common.color, kind.is_pliable(), Usage::default());
    Ok((
        object,
        ObjectInfo {
            name,
            particles_per_strand,
            colour,
            skin,
            warnings,
            role,
            provenance,
            is_pliable,
            roots,
            usage,
        },
    ))
}

/// Has an object's pins follow the one that its table names, or that its kind does. If that is not fixed they are freed, and
/// are returned with its index for a joint to hold.
fn follow<const D: usize>(
    object: &mut Object<D>,
    name: Option<&str>,
    context: &Context,
) -> Result<Option<(u32, Vec<u32>)>, Fault> {
    if object.animation.is_some()
        && !object.handles.is_empty()
        && object.part.particles.iter().all(|it| it.pinned)
    {
        return Err(Fault::meaningless("handles", "its animation moves all of it"));
    }
    let Some(name) = name.or(object.follows.as_deref()).map(str::to_owned) else {
        object.follows = context.repair().and_then(|it| it.host.clone());
        return Ok(None);
    };
    let host = context.object(&name).map_err(|fault| fault.at("follow"))?;
    let mut is_root = Vec::from_iter(object.part.particles.iter().map(|it| it.pinned));
    object.handles.iter().flat_map(|it| &it.particles).for_each(|&it| is_root[it as usize] = false);
    let roots = Vec::from_iter((0..).zip(is_root).filter(|it| it.1).map(|it| it.0));
    let is_fixed = context.surface_of(host).is_fixed && host.role != Role::Source;
    if object.motion.is_some() || object.animation.is_some() {
        return Err(Fault::new(
            "it both follows and has a motion",
            format!("its pins can move either with \"{name}\" or by themselves"),
        ));
    } else if roots.is_empty() {
        return Err(Fault::meaningless("follow", "it moves only what is fixed; add `pins`"));
    } else if !is_fixed && roots.iter().any(|&it| object.part.particles[it as usize].mass == 0.0) {
        return Err(Fault::invalid(
            "follow",
            format!("what is fixed can follow only what is fixed, and \"{name}\" is not"),
        ));
    }
    roots.iter().for_each(|&it| object.part.particles[it as usize].pinned = is_fixed);
    object.follows = is_fixed.then_some(name);
    Ok((!is_fixed).then_some((host.index, roots)))
}

/// The common keys of an object that has another role than its kind. It may give no others.
fn narrowed(table: &Node, plugin: &Plugin, role: Role) -> Result<Schema, Fault> {
    let mut schema = common::schema(role);
    schema.fields.retain(|field| plugin.common.field(field.key).is_some());
    let is_misplaced = |key: &&str| table.get(key).is_some() && schema.field(key).is_none();
    match plugin.common.keys().find(is_misplaced) {
        Some(key) => {
            Err(Fault::meaningless(key, "it does not take this key in this role; remove it"))
        }
        None => Ok(schema),
    }
}

fn within_limit(count: u64, limit: usize, things: &str) -> Result<(), Fault> {
    if count <= limit as u64 {
        return Ok(());
    }
    let advice = format!("with this object the scene would have {count}");
    Err(Fault::new(format!("more {things} than the limit of {limit}"), advice))
}
