//! Turns a sketch into the forms that a 3D picture is drawn from, each with its look.
//!
//! A surface is opaque and smooth, with a colour for each side. A shell with something loose inside
//! it is a cage instead: its edges are tubes and its faces are panes.

use sinew_core::Vector;

use super::form::Form;
use super::ground::Patch;
use crate::picture::canvas::{LEAST_BEAD, LEAST_STRAND, LEAST_WALL};
use crate::picture::palette::{self, Colour};
use crate::picture::sketch::Body;
use crate::picture::{Sketch, Studio, polygon};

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
pub enum Look {
    /// A tube or ball.
    Round(Colour),
    /// A fixed sphere, of which the part behind a plane is left out.
    Boulder,
    /// A face, with its colours from outside and inside, and the normal at each corner.
    Face([Colour; 2], [Vector<3>; 3]),
    /// A face that lets what is behind it show.
    Pane(Colour),
    /// Part of a plane, with its normal.
    Ground(Vector<3>),
    /// A line that takes no light.
    Line(Colour),
}

#[derive(Clone, Copy)]
pub struct Prop {
    pub form: Form,
    pub look: Look,
}

impl Prop {
    pub fn casts_shadow(&self) -> bool {
        matches!(self.look, Look::Round(_) | Look::Boulder | Look::Face(..))
    }
}

/// Everything in the picture but the pins.
pub fn gather(sketch: &Sketch, patches: &[Patch], studio: &Studio) -> Vec<Prop> {
    let mut set = Set { sketch, pixel: 1.0 / studio.camera.scale, props: Vec::new() };
    patches.iter().for_each(|patch| set.patch(patch, studio.camera.view.towards_viewer()));
    for &sphere in &sketch.spheres {
        set.props.push(Prop { form: sphere.into(), look: Look::Boulder });
    }
    let mut in_surface = vec![false; sketch.particles.len()];
    for body in &sketch.bodies {
        let is_clear = body.is_cage() || (body.is_wall && studio.is_scenery_clear);
        set.body(body, !is_clear);
        for &corner in body.faces.as_flattened() {
            in_surface[corner as usize] = !body.is_cage();
        }
    }
    // The links that brace a surface would poke through its folds.
    let threads =
        sketch.threads.iter().filter(|ends| !ends.iter().all(|&end| in_surface[end as usize]));
    threads
        .for_each(|&ends| set.line(ends.map(|end| sketch.particle(end).center), palette::THREAD));
    set.props
}

struct Set<'a> {
    sketch: &'a Sketch,
    /// Metres in a pixel.
    pixel: f64,
    props: Vec<Prop>,
}

impl Set<'_> {
    /// A plane that faces away from the viewer would hide the subject, so only its rim is drawn.
    fn patch(&mut self, Patch { plane, corners }: &Patch, towards_viewer: Vector<3>) {
        for [a, b] in polygon::sides(corners) {
            self.line([a, b], palette::STONE);
            if plane.normal.dot(towards_viewer) > 0.0 {
                let form = Form::Triangle([corners[0], a, b]);
                self.props.push(Prop { form, look: Look::Ground(plane.normal) });
            }
        }
    }

    fn line(&mut self, ends: [Vector<3>; 2], colour: Colour) {
        let form = Form::Capsule { ends, radius: LINE_RADIUS * self.pixel };
        self.props.push(Prop { form, look: Look::Line(colour) });
    }

    /// A tube of its real radius, if that is between these numbers of pixels.
    fn tube(&mut self, ends: [u32; 2], [least, most]: [f64; 2], colour: Colour) {
        let [a, b] = ends.map(|end| self.sketch.particle(end));
        let radius = a.radius.max(least * self.pixel).min(most * self.pixel);
        let form = Form::Capsule { ends: [a.center, b.center], radius };
        self.props.push(Prop { form, look: Look::Round(colour) });
    }

    fn body(&mut self, body: &Body, is_opaque: bool) {
        let bead_colour = if body.is_cage() { palette::WEIGHT } else { body.colour };
        for &bead in &body.beads {
            self.tube([bead; 2], [LEAST_BEAD, f64::INFINITY], bead_colour);
        }

        let faces_at = FacesAt::of(&body.faces);
        let (mut is_open, sides) = (false, body.sides);
        for &ends in &body.edges {
            let least = if body.is_wall { LEAST_WALL } else { LEAST_STRAND };
            let sharing = faces_at.get(ends[0]).filter(|&face| body.faces[face].contains(&ends[1]));
            match if body.is_cage() { 0 } else { sharing.take(2).count() } {
                0 => self.tube(ends, [least, f64::INFINITY], body.colour),
                1 => {
                    is_open = true;
                    self.tube(ends, HEM_RADII, sides[0].towards(sides[1], 0.5).darker(0.25));
                }
                _ => {}
            }
        }

        let places = |corners: [u32; 3]| corners.map(|corner| self.sketch.particle(corner).center);
        let shapes = Vec::from_iter(body.faces.iter().map(|&corners| Facet::of(places(corners))));
        let crease = if is_open && !body.is_wall { CLOTH_CREASE } else { RIGID_CREASE };
        for (&corners, own) in body.faces.iter().zip(&shapes) {
            let smooth = |corner: u32| {
                let near = faces_at.get(corner).take(MOST_BLENDED);
                let alike = near.filter(|&face| shapes[face].normal.dot(own.normal) > crease);
                let weighted = alike.map(|face| {
                    let place = body.faces[face].iter().position(|&other| other == corner);
                    shapes[face].normal * place.map_or(0.0, |place| shapes[face].angles[place])
                });
                weighted.fold(own.normal * f64::EPSILON, |sum, next| sum + next).direction()
            };
            let look = match is_opaque {
                true => Look::Face(sides, corners.map(smooth)),
                false => Look::Pane(if body.is_wall { sides[0] } else { body.colour }),
            };
            self.props.push(Prop { form: Form::Triangle(places(corners)), look });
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
