//! Draws what a rigid body has besides its edges and faces: the inside of a polygon, and a ball with its marks.

use sinew_core::Vector;
use sinew_frame::RenderFrame;

use super::primitives::{Pen, Primitives, Shading};
use super::style::Style;

/// The width of a disc's rim, in points.
const RIM: f64 = 1.8;

/// How much nearer each polygon is drawn than the one before, in spans, so that two which overlap do not flicker.
const LAYER: f64 = 1e-4;

impl Style<'_> {
    pub(super) fn rigids(&self, primitives: &mut Primitives, frame: &RenderFrame) {
        let (projection, towards_eye) = (primitives.projection, Vector::axis(2));
        let filling = |outline: egui::Color32| {
            outline.lerp_to_gamma(self.palette.stage, if self.is_wireframe { 1.0 } else { 0.45 })
        };
        for corners in frame.fillings().filter(|_| !self.is_wireframe) {
            let behind =
                frame.list.bodies.len() as f64 - f64::from(frame.list.particle(corners[0]).body);
            let back = towards_eye * (-LAYER * projection.span * behind);
            let colour = filling(self.pen(frame, corners[0], None).colour);
            primitives.face(corners.map(|corner| (frame.at(corner) + back, towards_eye, colour)));
        }
        // A disc is a ball that is not shaded, so what is drawn on it must be lifted above that.
        let lift = |radius: f64| towards_eye * (3.0 * RIM * projection.pixel() * radius).sqrt();
        for (particle, _) in frame.balls() {
            let (pen, centre) = (self.pen(frame, particle, None), frame.at(particle));
            if !projection.is_flat {
                self.ball(primitives, centre, pen);
                continue;
            }
            let rim = Pen { shading: Shading::Plain, ..pen };
            let radius = (pen.radius - RIM * projection.pixel()).max(0.0);
            primitives.dot(centre, rim);
            primitives.dot(
                centre + lift(pen.radius),
                Pen { radius, least: 0.0, colour: filling(pen.colour), ..rim },
            );
        }
        for (particle, ends) in frame.ball_marks(projection.is_flat) {
            let Pen { colour, radius, .. } = self.pen(frame, particle, None);
            let (colour, up) = match projection.is_flat {
                true => (colour, lift(radius) + towards_eye * radius),
                false => (filling(colour), Vector::ZERO),
            };
            let pen = Pen { radius: 0.015 * radius, least: 0.8, colour, shading: Shading::Plain };
            primitives.line(ends.map(|end| end + up), pen);
        }
    }
}
