//! Planes in 3D: a patch of each beneath the subject, with the shadows that fall on it.

use sinew_core::Vector;
use tiny_skia::{FilterQuality, Pattern, SpreadMode, Transform};

use super::palette;
use super::polygon::{self, HalfSpace};
use super::sketch::{Ball, bounds};
use super::{Camera, Canvas, Sketch};

/// Towards the light, of unit length: high, and a little to the viewer's left.
pub const LIGHT: Vector<3> = Vector([-0.28, 0.9456, 0.1656]);

/// The least cosine between a plane's normal and the light for it to show shadows. Below this they
/// would be long streaks.
const GRAZING: f64 = 0.35;

/// How far a patch reaches past the subject, as a share of the subject's size.
const BORDER: f64 = 0.12;

/// Shadows are drawn this many times too small and then enlarged, which softens them.
const SOFTNESS: f64 = 4.0;

/// How much of the ground's colour a shadow hides.
const SHADOW_OPACITY: f32 = 0.26;

/// How much of the light a face stops.
const FACE_SHADOW: f32 = 0.25;

/// Width of a patch's rim, in pixels.
const RIM_WIDTH: f64 = 1.5;

/// The part of a plane that is drawn.
pub struct Patch {
    plane: HalfSpace<3>,
    pub corners: Vec<Vector<3>>,
}

impl Patch {
    /// A patch for each plane that is near the subject, cut off where it meets the others.
    pub fn all(planes: &[HalfSpace<3>], subject: &[Ball]) -> Vec<Self> {
        let [low, high] = bounds(subject.iter().copied());
        let size = (high - low).length();
        let is_near =
            |plane: &HalfSpace<3>| subject.iter().any(|ball| plane.height(ball.center) <= size);
        let patch = |(index, plane): (usize, &HalfSpace<3>)| {
            let others = planes[..index].iter().chain(&planes[index + 1..]);
            let rectangle = rectangle_under(plane, subject, BORDER * size);
            // Leaving out parallel planes keeps one that is given twice from cutting itself.
            let crossing = others.filter(|other| other.normal != plane.normal);
            Self {
                plane: *plane,
                corners: crossing.fold(rectangle, |rest, other| other.clip(&rest)),
            }
        };
        planes.iter().enumerate().filter(|(_, plane)| is_near(plane)).map(patch).collect()
    }

    /// A plane that faces the viewer is behind everything, and is filled. Any other would hide the
    /// subject, so only its rim is drawn.
    pub fn paint(&self, canvas: &mut Canvas, camera: &Camera, sketch: &Sketch) {
        let outline: Vec<_> = self.corners.iter().map(|&corner| camera.pixel(corner)).collect();
        if self.plane.normal.dot(camera.view.towards_viewer()) > 0.0 {
            let lit = self.plane.normal.dot(LIGHT);
            canvas.fill(&outline, palette::GROUND.darker(0.1 * (1.0 - lit)).lighter(0.3));
            if lit > GRAZING {
                let shadows = self.shadows(camera, sketch).finish();
                let enlarge = Transform::from_scale(SOFTNESS as f32, SOFTNESS as f32);
                let (spread, filter) = (SpreadMode::Pad, FilterQuality::Bilinear);
                canvas.shade(
                    &outline,
                    Pattern::new(shadows.as_ref(), spread, filter, SHADOW_OPACITY, enlarge),
                );
            }
        }
        canvas.lines(&polygon::sides(&outline).collect::<Vec<_>>(), (palette::STONE, RIM_WIDTH));
    }

    /// Every shadow on the plane. All but those of faces are opaque, so that two together are no
    /// darker than one.
    fn shadows(&self, camera: &Camera, sketch: &Sketch) -> Canvas {
        let mut layer = Canvas::clear(camera.size / SOFTNESS);
        let cast = |point: Vector<3>| {
            let distance = self.plane.height(point).max(0.0) / self.plane.normal.dot(LIGHT);
            camera.pixel(point - LIGHT * distance) / SOFTNESS
        };
        let cast_particle = |particle: u32| cast(sketch.particle(particle).center);
        let coat = |particle: u32| {
            let width = 2.0 * sketch.particle(particle).radius * camera.scale / SOFTNESS;
            (palette::SHADOW, width.max(1.0))
        };
        let [_, first, second] = LIGHT.basis();
        let cast_ball = |layer: &mut Canvas, Ball { center, radius }: Ball| {
            let rim = polygon::circle(center, first * radius, second * radius);
            layer.fill(
                &self.plane.clip(&rim).into_iter().map(cast).collect::<Vec<_>>(),
                palette::SHADOW,
            );
        };

        sketch.spheres.iter().for_each(|&sphere| cast_ball(&mut layer, sphere));
        for body in &sketch.bodies {
            for corners in &body.faces {
                layer.tint(&corners.map(cast_particle), palette::SHADOW, FACE_SHADOW);
            }
            if let Some(&[particle, _]) = body.edges.first() {
                let segments: Vec<_> =
                    body.edges.iter().map(|ends| ends.map(cast_particle)).collect();
                layer.lines(&segments, coat(particle));
            }
            body.beads.iter().for_each(|&bead| cast_ball(&mut layer, sketch.particle(bead)));
        }
        layer
    }
}

/// The rectangle in `plane` that the subject stands over, with `border` metres around it.
fn rectangle_under(plane: &HalfSpace<3>, subject: &[Ball], border: f64) -> Vec<Vector<3>> {
    let [_, first, second] = plane.normal.basis();
    let flatten = |ball: &Ball| {
        let arm = ball.center - plane.point;
        Ball {
            center: Vector([arm.dot(first), arm.dot(second), 0.0]),
            radius: ball.radius + border,
        }
    };
    let [low, high] = bounds(subject.iter().map(flatten));
    let corners = [[low[0], low[1]], [high[0], low[1]], [high[0], high[1]], [low[0], high[1]]];
    corners.map(|[along, across]| plane.point + first * along + second * across).to_vec()
}
