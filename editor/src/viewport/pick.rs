//! Finds what is under the pointer, or inside a box on the screen.

use std::collections::BTreeSet;

use egui::{Pos2, Rect};
use sinew_core::{Shape, Vector};
use sinew_frame::{LineKind, RenderFrame};

use super::camera::Projection;
use crate::document::draft::Draft;
use crate::document::surface::is_within;

/// How far outside a thing the pointer still takes it, in points.
pub const REACH: f32 = 7.0;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub object: usize,
    /// The nearer end of the link that was hit, or the particle.
    pub particle: Option<u32>,
    /// On a rigid body, the very point that the pointer is over.
    pub point: Vector<3>,
    pub is_plane: bool,
}

/// The nearest opaque face under the pointer, and the depth behind which it hides things.
fn face(frame: &RenderFrame, projection: &Projection, pointer: Pos2) -> Option<(Hit, f64)> {
    let (ray, list) = (projection.ray(pointer), &frame.list);
    let sheets = list.faces.iter().filter(|corners| !list.body_of(corners[0]).is_cage);
    let hits = sheets.filter_map(|corners| {
        let places @ [a, b, c] = corners.map(|corner| frame.at(corner));
        let normal = (b - a).cross(c - a).direction();
        let point = ray.meet(a, normal)?;
        is_within(point, places, normal).then_some((point, corners))
    });
    let depth = |point: Vector<3>| projection.view(point)[2];
    let (point, corners) = hits.min_by(|a, b| depth(a.0).total_cmp(&depth(b.0)))?;
    let distance = |corner: &u32| (frame.at(*corner) - point).length();
    let particle = corners.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let hit =
        Hit { object: list.particle(corners[0]).object as usize, particle, point, is_plane: false };
    Some((
        hit,
        depth(point) + 2.0 * f64::from(REACH) * projection.pixel_at(point) / projection.span,
    ))
}

/// The particle whose surface is nearest to the pointer, if that is within reach and in sight; or else
/// the nearest corner of a face there.
pub fn particle(frame: &RenderFrame, projection: &Projection, pointer: Pos2) -> Option<u32> {
    let face = face(frame, projection, pointer);
    let near = frame.particles().filter_map(|(index, drawn, at)| {
        let distance = projection.project(at)?.distance(pointer);
        (distance < REACH + (drawn.radius / projection.pixel_at(at)) as f32
            && face.is_none_or(|(_, hides)| projection.view(at)[2] < hides))
        .then_some((distance, index))
    });
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index).or_else(|| face?.0.particle)
}

/// The link whose surface is nearest to the pointer, if that is within reach and in sight.
pub fn link(frame: &RenderFrame, projection: &Projection, pointer: Pos2) -> Option<usize> {
    let links =
        frame.list.links().map(|(index, line)| (index as usize, frame.list.lines[line].ends));
    nearest_line(frame, projection, pointer, links)
}

/// The same among the edges that are on one face. It gives the two ends.
pub fn border(frame: &RenderFrame, projection: &Projection, pointer: Pos2) -> Option<[u32; 2]> {
    let borders = frame.list.lines.iter().filter(|it| it.kind == LineKind::Border);
    nearest_line(frame, projection, pointer, borders.map(|it| (it.ends, it.ends)))
}

/// The same among some `lines`, each with its ends.
fn nearest_line<T>(
    frame: &RenderFrame,
    projection: &Projection,
    pointer: Pos2,
    lines: impl Iterator<Item = (T, [u32; 2])>,
) -> Option<T> {
    let (ray, face) = (projection.ray(pointer), face(frame, projection, pointer));
    let near = lines.filter_map(|(line, ends)| {
        let [a, b] = ends.map(|end| frame.at(end));
        let point = a.lerp(b, ray.closest_on(a, b - a).unwrap_or(0.0).clamp(0.0, 1.0));
        let radius = frame.list.particle(ends[0]).radius / projection.pixel_at(point);
        let distance = projection.project(point)?.distance(pointer);
        let is_in_sight = face.is_none_or(|(_, hides)| projection.view(point)[2] < hides);
        (distance < REACH + radius as f32 && is_in_sight).then_some((distance, line))
    });
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, line)| line)
}

/// The object under the pointer. Thin things come before solids, which are easy to hit elsewhere.
pub fn object(
    frame: &RenderFrame,
    draft: &Draft,
    projection: &Projection,
    pointer: Pos2,
) -> Option<Hit> {
    let (ray, list) = (projection.ray(pointer), &frame.list);
    let face = face(frame, projection, pointer);
    let lines = list.lines.iter().filter(|line| !list.is_hidden(line)).map(|line| line.ends);
    let loose = list.points.iter().map(|&point| [point; 2]);
    let is_filled = |ends: &[u32; 2]| projection.is_flat && list.particle(ends[0]).is_rigid;
    let on_bodies = lines.chain(loose).filter(|ends| !is_filled(ends)).map(|ends| {
        let ([a, b], drawn) = (ends.map(|end| frame.at(end)), list.particle(ends[0]));
        let share = ray.closest_on(a, b - a).unwrap_or(0.0).clamp(0.0, 1.0);
        let (object, particle) = (drawn.object as usize, Some(ends[usize::from(share > 0.5)]));
        (Hit { object, particle, point: a.lerp(b, share), is_plane: false }, drawn.radius)
    });
    let markers = draft
        .markers
        .iter()
        .map(|&(object, point)| (Hit { object, particle: None, point, is_plane: false }, 0.0));
    // Each is ranked by how far the pointer misses it, and among direct hits by depth.
    let thin = on_bodies.chain(markers).filter_map(|(hit, radius)| {
        let miss = projection.project(hit.point)?.distance(pointer)
            - (radius / projection.pixel_at(hit.point)) as f32;
        let depth = projection.view(hit.point)[2];
        (miss < REACH && face.is_none_or(|(_, hides)| depth < hides))
            .then(|| ((miss.max(0.0), depth), hit))
    });
    let nearest = thin.min_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)));
    let on_the_skin = |hit: Hit| match hit.particle.map(|particle| list.particle(particle)) {
        Some(drawn) if drawn.is_rigid => {
            let aside = (ray.origin - hit.point).across(ray.direction).capped(drawn.radius);
            let rise = (drawn.radius * drawn.radius - aside.length_squared()).max(0.0).sqrt();
            Hit { point: hit.point + aside - ray.direction * rise, ..hit }
        }
        _ => hit,
    };
    nearest
        .map(|(_, hit)| on_the_skin(hit))
        .or_else(|| filled(frame, draft, projection, pointer).into_iter().next())
        .or_else(|| solid(frame, draft, projection, pointer, face.map(|(hit, _)| hit)))
}

/// The rigid bodies of a 2D scene that are under the pointer, or else within its reach. The smallest is first.
pub fn filled(
    frame: &RenderFrame,
    draft: &Draft,
    projection: &Projection,
    pointer: Pos2,
) -> Vec<Hit> {
    let (point, reach) =
        (projection.facing(pointer, Vector::ZERO), f64::from(REACH) * projection.pixel());
    let bodies = frame.list.rigids.iter().filter(|_| projection.is_flat);
    let mut near = Vec::from_iter(bodies.filter_map(|rigid| {
        let (object, body) = (rigid.object as usize, draft.rigid_in(frame, rigid.object as usize)?);
        let nearest = body.nearest(point).filter(|it| it.gap < reach)?;
        let particle = Some(rigid.particles.start + body.particle_near(point)? as u32);
        let point = if nearest.gap > 0.0 { nearest.outside(0.0) } else { point };
        Some((nearest.gap.max(0.0), body.reach(), Hit { object, particle, point, is_plane: false }))
    }));
    near.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let is_direct = near.first().is_some_and(|it| it.0 == 0.0);
    near.into_iter().filter(|it| !is_direct || it.0 == 0.0).map(|it| it.2).collect()
}

/// The joint whose sign or line is nearest to the pointer, if that is within reach.
pub fn joint(
    frame: &RenderFrame,
    draft: &Draft,
    projection: &Projection,
    pointer: Pos2,
) -> Option<usize> {
    let near = frame.joints.iter().filter_map(|line| {
        let [a, b] = draft.ends_of(frame, line);
        let point =
            a.lerp(b, projection.ray(pointer).closest_on(a, b - a).unwrap_or(0.0).clamp(0.0, 1.0));
        let miss = projection.project(point)?.distance(pointer);
        (miss < REACH).then_some((miss, line.joint as usize))
    });
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, joint)| joint)
}

fn solid(
    frame: &RenderFrame,
    draft: &Draft,
    projection: &Projection,
    pointer: Pos2,
    face: Option<Hit>,
) -> Option<Hit> {
    let ray = projection.ray(pointer);
    let hits = frame.shapes.iter().zip(&draft.shape_owners).filter_map(|(shape, &object)| {
        let (point, is_plane) = match *shape {
            Shape::Sphere { center, radius } => {
                let point = center - (center - ray.origin).across(ray.direction);
                let is_hit =
                    (point - center).length() < radius && projection.project(center).is_some();
                (is_hit.then_some(point)?, false)
            }
            Shape::Plane { point, normal } if projection.is_flat => {
                let at = projection.facing(pointer, point);
                (
                    ((at - point).dot(normal) < f64::from(REACH) * projection.pixel())
                        .then_some(at)?,
                    true,
                )
            }
            Shape::Plane { point, normal } if ray.direction.dot(normal) < 0.0 => {
                (ray.meet(point, normal)?, true)
            }
            _ => return None,
        };
        Some(Hit { object, particle: None, point, is_plane })
    });
    let rank = |hit: &Hit| (hit.is_plane, (hit.point - ray.origin).length());
    hits.chain(face).min_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)))
}

/// The objects that have a particle, a centre or a marker in the box. Planes are everywhere, and so
/// are left out.
pub fn within(
    frame: &RenderFrame,
    draft: &Draft,
    projection: &Projection,
    area: Rect,
) -> BTreeSet<usize> {
    let particles = frame.particles().map(|(_, particle, at)| (particle.object as usize, at));
    let spheres =
        draft.shape_owners.iter().zip(&frame.shapes).filter_map(|(&object, shape)| match *shape {
            Shape::Sphere { center, .. } => Some((object, center)),
            _ => None,
        });
    let all = particles.chain(spheres).chain(draft.markers.iter().copied());
    all.filter(|&(_, at)| projection.project(at).is_some_and(|at| area.contains(at)))
        .map(|(object, _)| object)
        .collect()
}
