//! Checks the numbers and indices in what is about to enter a model. Geometry is for admission.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Blueprint, Object, Part, Script, Shape, Size, Surface};
use crate::limits::{
    MAX_LINKS, MAX_OBJECTS, MAX_PARTICLES, MAX_RATE, MAX_SUBSTEPS, MAX_TRIANGLES, MIN_LENGTH,
    MIN_PERIOD, WORLD_SIZE,
};
use crate::{Link, Muscle, Vector};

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

fn is_direction<const D: usize>(vector: Vector<D>) -> bool {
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
    require!(blueprint.objects.len() <= MAX_OBJECTS, "past the limit of {MAX_OBJECTS} objects");
    Ok(())
}

/// Checks an object that is to join a model of `size`.
pub(crate) fn object<const D: usize>(object: &Object<D>, size: Size) -> Verdict {
    let Surface { radius, friction, restitution } = object.surface;
    require!((0.0..=WORLD_SIZE).contains(&radius), "radius must be from 0 to {WORLD_SIZE} m");
    require!(is_amount(friction), "friction must be finite and not negative");
    require!((0.0..=1.0).contains(&restitution), "restitution must be from 0 to 1");
    require!(!object.steerable || object.controller.is_some(), "it has no controller to steer it");
    part(&object.part, radius, size, 0, &[])?;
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

/// Checks a part whose elements number its own particles from `first`. `links` are those that
/// the particles before them already have.
pub(crate) fn part<const D: usize>(
    part: &Part<D>,
    radius: f64,
    size: Size,
    first: usize,
    links: &[Link],
) -> Verdict {
    require!(
        size.particles + part.particles.len() <= MAX_PARTICLES,
        "it takes the world past the limit of {MAX_PARTICLES} particles"
    );
    for (index, particle) in part.particles.iter().enumerate() {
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
    elements(part, size, first..first + part.particles.len(), links)
}

/// Checks a part's elements, where the particles in `new` are the last.
pub(crate) fn elements<const D: usize>(
    part: &Part<D>,
    size: Size,
    new: Range<usize>,
    links: &[Link],
) -> Verdict {
    require!(
        size.links + part.links.len() <= MAX_LINKS
            && size.bends + part.bends.len() <= MAX_LINKS
            && size.hinges + part.hinges.len() <= MAX_LINKS,
        "it takes the world past the limit of {MAX_LINKS} links"
    );
    require!(
        size.triangles + part.triangles.len() <= MAX_TRIANGLES,
        "it takes the world past the limit of {MAX_TRIANGLES} triangles"
    );
    let (exists, first) = (|&particle: &u32| (particle as usize) < new.end, new.start);
    for link in &part.links {
        let [a, b] = link.ends;
        require!(link.ends.iter().all(exists), "link {a}–{b} names a particle that does not exist");
        require!(a != b, "a link joins particle {a} to itself");
        require!(a.max(b) as usize >= first, "link {a}–{b} must touch a new particle");
        require!(
            is_amount(link.rest) && is_amount(link.damping) && link.stiffness >= 0.0,
            "the rest length, stiffness and damping of link {a}–{b} must be numbers, not negative"
        );
        require!(link.max_strain >= 0.0, "the strain limit of link {a}–{b} must not be negative");
        require!(!link.is_rod() || link.rest >= MIN_LENGTH, "rod {a}–{b} has zero length");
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
    for bend in &part.bends {
        let [a, b, c] = bend.particles;
        require!(
            bend.particles.iter().all(exists) && a != b && b != c && a != c,
            "the bend at particle {b} needs three different particles that exist"
        );
        require!(
            is_amount(bend.stiffness) && is_amount(bend.damping),
            "the stiffness and damping of the bend at particle {b} must be finite, not negative"
        );
    }
    require!(
        D == 3 || (part.hinges.is_empty() && part.solids.is_empty()),
        "hinges and solids are for 3D"
    );
    for hinge in &part.hinges {
        let particles @ [a, b, ..] = hinge.particles;
        require!(
            particles.iter().all(exists) && (1..4).all(|k| !particles[..k].contains(&particles[k])),
            "the hinge on side {a}–{b} needs four different particles that exist"
        );
        require!(
            is_amount(hinge.stiffness)
                && is_amount(hinge.damping)
                && hinge.rest.abs() <= std::f64::consts::PI,
            "the hinge on side {a}–{b} needs an angle from −π to π, and a finite stiffness and damping that are not negative"
        );
    }
    for solid in &part.solids {
        require!(
            !solid.faces.is_empty()
                && [solid.modulus, solid.bulk, solid.damping].into_iter().all(is_amount),
            "a solid needs faces, and finite moduli and damping that are not negative"
        );
    }
    for &[a, b, c] in part.triangles.iter().chain(part.solids.iter().flat_map(|solid| &solid.faces))
    {
        require!(
            [a, b, c].iter().all(exists) && a != b && b != c && a != c,
            "triangle {a}–{b}–{c} needs three different particles that exist"
        );
        require!(
            a.max(b).max(c) as usize >= first,
            "triangle {a}–{b}–{c} must touch a new particle"
        );
    }

    let links = part.links.iter().chain(links.iter().rev());
    let arms = part.bends.iter().map(|bend| bend.particles).flat_map(|[a, b, c]| [[a, b], [b, c]]);
    if let Some([a, b]) = first_unlinked(arms, links.clone()) {
        return Err(format!("a bend joins particles {a} and {b}, so a link must too"));
    }
    let arms = part
        .hinges
        .iter()
        .map(|hinge| hinge.particles)
        .flat_map(|[a, b, c, d]| [[a, b], [a, c], [a, d]]);
    if let Some([a, b]) = first_unlinked(arms, links.clone()) {
        return Err(format!("a hinge joins particles {a} and {b}, so a link must too"));
    }
    let sides = part.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    match first_unlinked(sides, links.filter(|link| link.collide)) {
        Some([a, b]) => Err(format!("side {a}–{b} of a triangle must be a link that collides")),
        None => Ok(()),
    }
}

/// The least of the `pairs` that none of the `links` joins.
fn first_unlinked<'a>(
    pairs: impl Iterator<Item = [u32; 2]>,
    mut links: impl Iterator<Item = &'a Link>,
) -> Option<[u32; 2]> {
    let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut missing: BTreeSet<_> = pairs.map(unordered).collect();
    while !missing.is_empty()
        && let Some(link) = links.next()
    {
        missing.remove(&unordered(link.ends));
    }
    missing.pop_first()
}
