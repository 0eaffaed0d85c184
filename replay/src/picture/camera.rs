//! Chooses the size of the picture, and maps metres to pixels by a parallel projection.

use sinew_core::Vector;

use super::sketch::{Ball, bounds};

/// Width and height of the largest picture, in pixels: sharp at the width of a README.
const LARGEST: [f64; 2] = [1600.0, 1200.0];

/// Shortest side, in pixels, so that a straight rope does not give a sliver.
const SMALLEST: f64 = 480.0;

/// Space around the subject, in pixels.
const MARGIN: f64 = 56.0;

/// Least width that a picture covers, in metres. It keeps the scale finite for a single point.
const LEAST_SPAN: f64 = 1e-6;

/// Least width that a picture covers, in radii of the thickest thing in it, so that a lone ball
/// has room around it.
const LEAST_RADII: f64 = 3.0;

/// Unit vectors in the world: to the right of the picture, down it, and towards the viewer.
#[derive(Clone, Copy)]
pub struct View(pub [Vector<3>; 3]);

impl View {
    /// From `turn` radians to the right of the z axis, and `rise` radians above the horizon.
    pub fn from_angles(turn: f64, rise: f64) -> Self {
        let ((sine, cosine), (up, level)) = (libm::sincos(turn), libm::sincos(rise));
        let right = Vector([cosine, 0.0, -sine]);
        let back = Vector([sine * level, up, cosine * level]);
        Self([right, right.cross(back), back])
    }

    pub fn towards_viewer(self) -> Vector<3> {
        self.0[2]
    }

    fn turn(self, vector: Vector<3>) -> Vector<3> {
        Vector(self.0.map(|axis| axis.dot(vector)))
    }
}

/// A view, placed and scaled to fit a subject.
pub struct Camera {
    pub view: View,
    /// Width and height, in whole pixels.
    pub size: Vector<2>,
    /// Pixels a metre.
    pub scale: f64,
    /// The box around the subject, along the axes of the view, in metres.
    extent: [Vector<3>; 2],
}

impl Camera {
    /// Fits `subject`, which must not be empty.
    pub fn framing(view: View, subject: impl Iterator<Item = Ball> + Clone) -> Self {
        let thickest = subject.clone().map(|ball| ball.radius).fold(0.0, f64::max);
        let extent @ [low, high] =
            bounds(subject.map(|ball| Ball { center: view.turn(ball.center), ..ball }));
        let span = [0, 1].map(|k| (high[k] - low[k]).max(LEAST_SPAN).max(LEAST_RADII * thickest));
        let [across, down] = [0, 1].map(|k| (LARGEST[k] - 2.0 * MARGIN) / span[k]);
        let scale = across.min(down);
        let size = span.map(|metres| (metres * scale + 2.0 * MARGIN).round().max(SMALLEST));
        Self { view, size: Vector(size), scale, extent }
    }

    /// Where a point is in the picture, in pixels from the top left.
    pub fn pixel(&self, point: Vector<3>) -> Vector<2> {
        let [low, high] = self.extent;
        let offset = self.view.turn(point) - low.lerp(high, 0.5);
        Vector([offset[0], offset[1]]) * self.scale + self.size * 0.5
    }

    /// A direction as it appears in the picture.
    pub fn heading(&self, direction: Vector<3>) -> Vector<2> {
        let turned = self.view.turn(direction);
        Vector([turned[0], turned[1]]).direction()
    }

    /// Grows towards the viewer: from 0 at the back of the subject to at most 1 at its front.
    pub fn nearness(&self, point: Vector<3>) -> f64 {
        let [low, high] = self.extent;
        (self.view.turn(point)[2] - low[2]) / (high[2] - low[2]).max(self.size[0] / self.scale)
    }
}
