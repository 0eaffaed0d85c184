//! Turns a frame into the primitives that a 3D picture is drawn from, each with its material.
//!
//! A surface is opaque and smooth, with a colour for each side. A shell with something loose inside
//! it is a cage instead: its edges are tubes and its faces are panes.

use sinew_core::{Rotation, Vector};
use sinew_frame::{LineKind, RenderFrame};

use super::geometry::Geometry;
use super::ground::Patch;
use crate::picture::canvas::{LEAST_BEAD, LEAST_STRAND, LEAST_WALL};
use crate::picture::layers::{self, Layer};
use crate::picture::palette::{self, Colour};
use crate::picture::{Ball, Camera, Renderer, joints, polygon, subject};

/// Radius of a link that does not collide, and of the rim of a plane, in pixels.
const LINE_RADIUS: f64 = 0.7;

/// Least and greatest radius of the hem of an open surface, in pixels. It parts layers that lie on
/// each other, and shows a sheet that is seen edge on.
const HEM_RADII: [f64; 2] = [0.7, 1.6];

/// The cosine of the sharpest angle between two faces that is still shaded as a curve: 80° in cloth,
/// which folds tightly, and 40° in anything else, whose corners are meant.
const CLOTH_CREASE: f64 = 0.17;
const RIGID_CREASE: f64 = 0.77;

/// Most faces that are blended at a corner. It bounds the cost at the hub of a fan.
const MOST_BLENDED: usize = 64;

#[derive(Clone, Copy)]
pub enum Material {
    /// A tube or ball.
    Round(Colour),
    /// A rigid ball, whose octants are light and dark in turn so that it is seen to roll.
    Chequered(Colour, Rotation),
    /// A fixed sphere, of which the part behind a plane is left out.
    Collider(Colour),
    /// A face, with its colours from outside and inside, and the normal at each corner.
    Face([Colour; 2], [Vector<3>; 3]),
    /// A face that lets what is behind it show.
    Pane(Colour),
    /// Part of a fluid's slice, which is a pane with the colours of its wake.
    Slice,
    /// Part of a plane, with its normal.
    Ground(Colour, Vector<3>),
    /// A line that takes no light.
    Line(Colour),
}

#[derive(Clone, Copy)]
pub struct Primitive {
    pub geometry: Geometry,
    pub material: Material,
}

impl Primitive {
    pub fn casts_shadow(&self) -> bool {
        !matches!(
            self.material,
            Material::Pane(_) | Material::Slice | Material::Ground(..) | Material::Line(_)
        )
    }

    /// Its parts that are ahead of the eye.
    pub fn ahead_of(self, camera: &Camera) -> Vec<Self> {
        let part = |geometry: Geometry| Self { geometry, ..self };
        match (self.geometry, camera.ahead(0.0)) {
            (Geometry::Capsule { ends, radius }, Some(_)) => {
                let ends = camera.ahead(radius).and_then(|ahead| ahead.clip_segment(ends));
                Vec::from_iter(ends.map(|ends| part(Geometry::Capsule { ends, radius })))
            }
            (Geometry::Triangle(corners), Some(ahead)) => {
                let left = ahead.clip(&corners);
                let fan = (2..left.len()).map(|k| [left[0], left[k - 1], left[k]]);
                let is_whole = corners.iter().all(|&corner| ahead.height(corner) >= 0.0);
                if is_whole {
                    vec![self]
                } else {
                    fan.map(|it| part(Geometry::Triangle(it))).collect()
                }
            }
            _ => vec![self],
        }
    }
}

/// Everything in the picture but the marks on pins and joints.
pub fn gather(frame: &RenderFrame, patches: &[Patch], renderer: &Renderer) -> Vec<Primitive> {
    let mut builder = Builder { frame, pixel: 1.0 / renderer.camera.scale, primitives: Vec::new() };
    let [planes, spheres] = renderer.paints.of_shapes(frame);
    for patch in patches {
        builder.patch(patch, &renderer.camera, planes[patch.index].unwrap_or(palette::FLOOR));
    }
    for (sphere, colour) in subject::spheres(frame).zip(spheres) {
        let material = Material::Collider(colour.unwrap_or(palette::SCENERY));
        builder.primitives.push(Primitive { geometry: sphere.into(), material });
    }
    // For each corner of an opaque face, its object.
    let mut surface_of = vec![None; frame.list.particles.len()];
    for layer @ Layer { body, faces, .. } in &layers::of(&frame.list, &renderer.paints) {
        let is_clear = body.is_cage || (body.is_wall && renderer.is_scenery_clear);
        builder.layer(layer, !is_clear);
        for &corner in faces.as_flattened().iter().filter(|_| !body.is_cage) {
            surface_of[corner as usize] = Some(frame.list.particle(corner).object);
        }
    }
    for ends in layers::thin_lines(&frame.list) {
        // The links that brace a surface would poke through its folds.
        let [a, b] = ends.map(|end| surface_of[end as usize]);
        if a.is_none() || a != b {
            builder.line(ends.map(|end| frame.at(end)), palette::THREAD);
        }
    }
    for (corners, radius) in joints::lines(frame, &renderer.camera) {
        for ends in corners.windows(2) {
            let geometry =
                Geometry::Capsule { ends: [ends[0], ends[1]], radius: radius * builder.pixel };
            builder
                .primitives
                .push(Primitive { geometry, material: Material::Round(palette::JOINT) });
        }
    }
    if let Some(wake) = &frame.wake {
        let corners @ [a, b, c, d] = wake.outline();
        polygon::sides(&corners).for_each(|side| builder.line(side, palette::TANK));
        let halves = [[a, b, c], [a, c, d]].map(|it| (Geometry::Triangle(it), Material::Slice));
        let radius = renderer.camera.speck_radius() * builder.pixel;
        let specks = wake
            .specks()
            .map(|center| (Ball { center, radius }.into(), Material::Line(palette::TRACER)));
        let all = halves.into_iter().chain(specks);
        builder.primitives.extend(all.map(|(geometry, material)| Primitive { geometry, material }));
    }
    builder.primitives
}

struct Builder<'a> {
    frame: &'a RenderFrame,
    /// Metres in a pixel.
    pixel: f64,
    primitives: Vec<Primitive>,
}

impl Builder<'_> {
    /// A plane that faces away from the viewer would hide the subject, so only its rim is drawn.
    fn patch(&mut self, Patch { plane, corners, .. }: &Patch, camera: &Camera, colour: Colour) {
        for [a, b] in polygon::sides(corners) {
            self.line([a, b], palette::STONE);
            if plane.normal.dot(camera.towards_viewer(a)) > 0.0 {
                let geometry = Geometry::Triangle([corners[0], a, b]);
                self.primitives
                    .push(Primitive { geometry, material: Material::Ground(colour, plane.normal) });
            }
        }
    }

    fn line(&mut self, ends: [Vector<3>; 2], colour: Colour) {
        let geometry = Geometry::Capsule { ends, radius: LINE_RADIUS * self.pixel };
        self.primitives.push(Primitive { geometry, material: Material::Line(colour) });
    }

    /// A tube of its real radius, if that is between these numbers of pixels.
    fn tube(&mut self, ends: [u32; 2], [least, most]: [f64; 2], colour: Colour) {
        let [a, b] = ends.map(|end| Ball::of(self.frame, end));
        let radius = a.radius.max(least * self.pixel).min(most * self.pixel);
        let geometry = Geometry::Capsule { ends: [a.center, b.center], radius };
        self.primitives.push(Primitive { geometry, material: Material::Round(colour) });
    }

    fn layer(&mut self, layer: &Layer, is_opaque: bool) {
        let Layer { body, colour, sides, .. } = *layer;
        let bead_colour = if body.is_cage { palette::WEIGHT } else { colour };
        for &bead in &layer.points {
            self.tube([bead; 2], [LEAST_BEAD, f64::INFINITY], bead_colour);
            if let Some((ball, primitive)) =
                self.frame.body(body.object).zip(self.primitives.last_mut())
            {
                primitive.material = Material::Chequered(colour, ball.rotation);
            }
        }

        let mut is_open = false;
        for edge in &layer.edges {
            let (ends, least) = (edge.ends, if body.is_wall { LEAST_WALL } else { LEAST_STRAND });
            match if body.is_cage { LineKind::Strand } else { edge.kind } {
                LineKind::Strand | LineKind::Side => {
                    self.tube(ends, [least, f64::INFINITY], colour)
                }
                LineKind::Border => {
                    is_open = true;
                    self.tube(ends, HEM_RADII, sides[0].towards(sides[1], 0.5).darker(0.25));
                }
                _ => {}
            }
        }

        let (frame, faces_at) = (self.frame, FacesAt::of(&layer.faces));
        let places = |corners: [u32; 3]| corners.map(|corner| frame.at(corner));
        let shapes = Vec::from_iter(layer.faces.iter().map(|&corners| Facet::of(places(corners))));
        let crease = if is_open && !body.is_wall { CLOTH_CREASE } else { RIGID_CREASE };
        for (&corners, own) in layer.faces.iter().zip(&shapes) {
            let smooth = |corner: u32| {
                let near = faces_at.get(corner).take(MOST_BLENDED);
                let alike = near.filter(|&face| shapes[face].normal.dot(own.normal) > crease);
                let weighted = alike.map(|face| {
                    let place = layer.faces[face].iter().position(|&other| other == corner);
                    shapes[face].normal * place.map_or(0.0, |place| shapes[face].angles[place])
                });
                weighted.fold(own.normal * f64::EPSILON, |sum, next| sum + next).direction()
            };
            let material = match is_opaque {
                true => Material::Face(sides, corners.map(smooth)),
                false => Material::Pane(if body.is_wall { sides[0] } else { colour }),
            };
            self.primitives
                .push(Primitive { geometry: Geometry::Triangle(places(corners)), material });
        }
    }
}

/// A face's unit normal, and its angle at each corner. Weighting normals by those angles makes the
/// shading the same however a polygon was cut into triangles.
struct Facet {
    normal: Vector<3>,
    angles: [f64; 3],
}

impl Facet {
    fn of([a, b, c]: [Vector<3>; 3]) -> Self {
        let (twice_area, normal) = (b - a).cross(c - a).length_and_direction();
        let angle = |[at, u, v]: [Vector<3>; 3]| libm::atan2(twice_area, (u - at).dot(v - at));
        Self { normal, angles: [[a, b, c], [b, c, a], [c, a, b]].map(angle) }
    }
}

/// Each corner with a face that has it, in order.
struct FacesAt(Vec<(u32, usize)>);

impl FacesAt {
    fn of(faces: &[[u32; 3]]) -> Self {
        let mut pairs =
            Vec::from_iter((0..).zip(faces).flat_map(|(i, face)| face.map(|at| (at, i))));
        pairs.sort_unstable();
        Self(pairs)
    }

    fn get(&self, particle: u32) -> impl Iterator<Item = usize> {
        let rest = &self.0[self.0.partition_point(|&(corner, _)| corner < particle)..];
        rest.iter().take_while(move |&&(corner, _)| corner == particle).map(|&(_, face)| face)
    }
}
