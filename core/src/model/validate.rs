//! Checks the numbers and indices in what is about to enter a model. Geometry is for admission.

use std::collections::BTreeSet;

use super::incidence::Incidence;
use super::{Blueprint, Object, Part, Particle, Script, Shape, Size, Surface};
use crate::limits::{
    MAX_CELLS, MAX_LINKS, MAX_OBJECTS, MAX_PARTICLES, MAX_RATE, MAX_SUBSTEPS, MAX_TRIANGLES,
    MIN_LENGTH, MIN_PERIOD, WORLD_SIZE,
};
use crate::{Element, ElementTable, Model, Muscle, Vector};

/// Nothing, or the cause of a refusal.
pub(crate) type Verdict = Result<(), String>;

/// Returns the message as the cause unless the condition holds. A comparison with NaN does not.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use require;

#[inline]
pub(crate) fn in_world<const D: usize>(point: Vector<D>) -> bool {
    point.0.iter().all(|coordinate| coordinate.abs() <= WORLD_SIZE)
}

pub(crate) fn is_amount(value: f64) -> bool {
    (0.0..f64::INFINITY).contains(&value)
}

pub(super) fn is_direction<const D: usize>(vector: Vector<D>) -> bool {
    (1e-100..1e100).contains(&vector.length())
}

pub(crate) fn settings<const D: usize>(blueprint: &Blueprint<D>) -> Verdict {
    let rate = blueprint.rate;
    require!(D == 2 || D == 3, "the dimension must be 2 or 3");
    require!(blueprint.gravity.is_finite(), "gravity must be finite");
    require!(
        rate > 0.0 && rate <= MAX_RATE,
        "the rate must be above 0, up to a limit of {MAX_RATE}"
    );
    require!(
        blueprint.substeps.is_none_or(|count| (1..=MAX_SUBSTEPS).contains(&count)),
        "substeps must be from 1 to the limit of {MAX_SUBSTEPS}"
    );
    require!(blueprint.accuracy > 0.0, "the accuracy must be above 0");
    require!(blueprint.objects.len() <= MAX_OBJECTS, "past the limit of {MAX_OBJECTS} objects");
    Ok(())
}

/// Checks an object that is to join a model of `size`.
pub(crate) fn object<const D: usize>(
    object: &Object<D>,
    size: &Size,
    tables: &[ElementTable<D>],
) -> Verdict {
    let Surface { radius, friction, restitution } = object.surface;
    require!((0.0..=WORLD_SIZE).contains(&radius), "radius must be from 0 to {WORLD_SIZE} m");
    require!(is_amount(friction), "friction must be finite and not negative");
    require!((0.0..=1.0).contains(&restitution), "restitution must be from 0 to 1");
    require!(!object.steerable || object.controller.is_some(), "it has no controller to steer it");
    particles(&object.part.particles, radius, size.particles)?;
    let count = object.part.particles.len();
    elements(&object.part, size, tables, &|particle| (particle as usize) < count)?;
    supports(&object.part, &|_| false, &|_| false)?;
    object.rigid.as_ref().map_or(Ok(()), |rigid| rigid.check(object))?;
    require!(
        object.animation.is_none() || (object.rigid.is_none() && object.shape.is_none()),
        "what is rigid has no animation"
    );
    object.rod.check()?;
    object.vessels.iter().try_for_each(|vessel| vessel.check(count))?;
    match object.shape {
        Some(Shape::Plane { point, normal }) => {
            require!(in_world(point), "its point is past the limit of {WORLD_SIZE} m");
            require!(is_direction(normal), "its normal has no direction");
        }
        Some(Shape::Sphere { center, radius }) => {
            require!(in_world(center), "its centre is past the limit of {WORLD_SIZE} m");
            require!(
                (0.0..=WORLD_SIZE).contains(&radius),
                "radius must be from 0 to {WORLD_SIZE} m"
            );
        }
        None => {}
    }
    let mut scripted = BTreeSet::new();
    for handle in &object.handles {
        for &particle in &handle.particles {
            let exists = (particle as usize) < object.part.particles.len();
            require!(exists, "a handle names particle {particle}, which does not exist");
            require!(
                scripted.insert(particle),
                "particle {particle} is named twice in the handles"
            );
        }
    }
    object.handles.iter().map(|handle| &handle.script).chain(&object.motion).try_for_each(script)
}

fn script<const D: usize>(script: &Script<D>) -> Verdict {
    require!(!script.keys.is_empty(), "a motion needs at least one key");
    require!(in_world(script.pivot), "a pivot is past the limit of {WORLD_SIZE} m");
    require!(D == 2 || is_direction(script.axis), "an axis has no direction");
    for (index, key) in script.keys.iter().enumerate() {
        require!(
            key.at.is_finite() && key.pose.angle.is_finite(),
            "motion key {index} is not finite"
        );
        require!(
            in_world(key.pose.offset),
            "motion key {index} is past the limit of {WORLD_SIZE} m"
        );
        require!(
            index == 0 || key.at > script.keys[index - 1].at,
            "motion key {index} is not later than the one before it"
        );
    }
    Ok(())
}

/// Checks particles of this `radius` that are to join `count` others.
pub(crate) fn particles<const D: usize>(
    particles: &[Particle<D>],
    radius: f64,
    count: usize,
) -> Verdict {
    require!(
        count + particles.len() <= MAX_PARTICLES,
        "it takes the world past the limit of {MAX_PARTICLES} particles"
    );
    for (index, particle) in particles.iter().enumerate() {
        require!(
            in_world(particle.position),
            "particle {index} is past the limit of {WORLD_SIZE} m"
        );
        require!(particle.velocity.is_finite(), "the velocity of particle {index} is not finite");
        require!(
            is_amount(particle.mass) && (particle.pinned || particle.mass.is_normal()),
            "the mass of particle {index} must be finite and above 0"
        );
        require!(
            particle.pinned || radius >= MIN_LENGTH,
            "it is free to move, so its radius must be at least {MIN_LENGTH} m"
        );
    }
    Ok(())
}

/// Checks the elements of a part that uses world indices, with its own particles after the model's.
pub(crate) fn addition<const D: usize>(
    part: &Part<D>,
    model: &Model<D>,
    incidence: &Incidence,
) -> Verdict {
    let count = model.particle_count() + part.particles.len();
    let exists = |particle: u32| (particle as usize) < count && !model.is_removed(particle);
    elements(part, &model.size(), &model.elements, &exists)?;
    require!(
        model.rigids.is_empty() || part.clone().nodes_mut().all(|it| model.rigid_at(*it).is_none()),
        "only a joint can be fastened to a rigid body"
    );
    supports(part, &|ends| incidence.has_link(model, ends), &|ends| incidence.has_edge(model, ends))
}

/// Checks the nodes of one thing, and passes on the `verdict` on its numbers.
fn row(name: &str, nodes: &[u32], exists: &dyn Fn(u32) -> bool, verdict: Verdict) -> Verdict {
    let label = || Vec::from_iter(nodes.iter().map(u32::to_string)).join("–");
    let count = ["one", "two", "three", "four", "five", "six", "seven", "eight"][nodes.len() - 1];
    require!(
        (0..nodes.len()).all(|k| exists(nodes[k]) && !nodes[..k].contains(&nodes[k])),
        "{name} {} needs {count} different particles that exist",
        label()
    );
    verdict.map_err(|cause| format!("{name} {}: {cause}", label()))
}

fn room(name: &str, count: usize) -> Verdict {
    require!(count <= MAX_LINKS, "it takes the world past the limit of {MAX_LINKS} {name}s");
    Ok(())
}

fn typed<E: Element>(elements: &[E], count: usize, exists: &dyn Fn(u32) -> bool) -> Verdict {
    room(E::NAME, count + elements.len())?;
    elements.iter().try_for_each(|element| row(E::NAME, element.nodes(), exists, element.check()))
}

/// Checks a part's elements, each by itself, for a model of `size` with these `tables`.
fn elements<const D: usize>(
    part: &Part<D>,
    size: &Size,
    tables: &[ElementTable<D>],
    exists: &dyn Fn(u32) -> bool,
) -> Verdict {
    require!(
        size.triangles + part.triangles.len() <= MAX_TRIANGLES,
        "it takes the world past the limit of {MAX_TRIANGLES} triangles"
    );
    typed(&part.links, size.links, exists)?;
    typed(&part.bends, size.bends, exists)?;
    typed(&part.hinges, size.hinges, exists)?;
    for rows in &part.others {
        let name = &rows.name;
        let table = tables.iter().find(|table| table.name() == name);
        let table = table.ok_or_else(|| format!("no object has declared the element `{name}`"))?;
        let [nodes, columns] = table.rows.widths;
        require!(
            rows.widths == [nodes, columns] && rows.is_whole(),
            "each {name} must have {nodes} nodes and {columns} columns"
        );
        room(name, table.count() + rows.len())?;
        for (nodes, columns) in rows.iter() {
            row(name, nodes, exists, (table.kind.check)(nodes, columns))?;
        }
    }
    let mut driven = BTreeSet::new();
    for &Muscle { link, amplitude, period, phase } in &part.muscles {
        require!(
            part.links.get(link as usize).is_some_and(|link| !link.is_rod()) && driven.insert(link),
            "link {link} must be a spring, with one muscle at most"
        );
        require!(
            (0.0..=1.0).contains(&amplitude) && period >= MIN_PERIOD && phase.is_finite(),
            "the muscle on link {link} needs an amplitude from 0 to 1, a period of at least {MIN_PERIOD} s and a finite phase"
        );
    }
    require!(
        D == 3 || (part.hinges.is_empty() && part.solids.is_empty()),
        "hinges and solids are for 3D"
    );
    for solid in &part.solids {
        require!(
            solid.lining < solid.faces.len()
                && [solid.modulus, solid.bulk, solid.damping, solid.density]
                    .into_iter()
                    .all(is_amount),
            "a solid needs faces, and finite moduli, damping and density that are not negative"
        );
        require!((1..=MAX_CELLS).contains(&solid.cells), "a solid has from 1 to {MAX_CELLS} cells");
    }
    let mut faces = part.triangles.iter().chain(part.solids.iter().flat_map(|solid| &solid.faces));
    faces.try_for_each(|corners| row("triangle", corners, exists, Ok(())))
}

/// Checks that a part's bends and triangles have their links, in it or in the model.
fn supports<const D: usize>(
    part: &Part<D>,
    has_link: &dyn Fn([u32; 2]) -> bool,
    has_edge: &dyn Fn([u32; 2]) -> bool,
) -> Verdict {
    let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let unlinked = |pairs: &mut dyn Iterator<Item = [u32; 2]>, must_collide: bool| {
        let mut missing: BTreeSet<_> = pairs.map(unordered).collect();
        for link in part.links.iter().filter(|link| link.collide || !must_collide) {
            missing.remove(&unordered(link.ends));
        }
        missing.retain(|&ends| !if must_collide { has_edge(ends) } else { has_link(ends) });
        missing
    };
    let bends = part.bends.iter().map(|bend| bend.particles);
    if let Some([a, b]) = unlinked(&mut bends.flat_map(|[a, b, c]| [[a, b], [b, c]]), false).first()
    {
        return Err(format!("a bend joins particles {a} and {b}, so a link must too"));
    }
    let mut sides = part.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    match unlinked(&mut sides, true).first() {
        Some([a, b]) => Err(format!("side {a}–{b} of a triangle must be a link that collides")),
        None => Ok(()),
    }
}
