//! Chooses the size of the picture, and maps metres to pixels by a parallel projection or in perspective.

use sinew_core::Vector;
use sinew_scenes::Camera as CameraKeys;

use super::polygon::HalfSpace;
use super::{Ball, bounds};

/// The shortest side, as a share of the greatest width, so that a straight rope gives no sliver.
const SMALLEST: f64 = 0.3;

/// Space around the subject, as a share of the greatest width.
const MARGIN: f64 = 0.035;

/// Least width that a picture covers, in metres. It keeps the scale finite for a single point.
const LEAST_SPAN: f64 = 1e-6;

/// Least width that a picture covers, in radii of the thickest thing in it, so that a lone ball
/// has room around it.
const LEAST_RADII: f64 = 3.0;

/// The least depth that is seen in perspective, as a share of the target's.
const NEAR: f64 = 0.01;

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

    /// The vector in the world that has these parts along the view's axes.
    pub fn turn_back(self, Vector([x, y, z]): Vector<3>) -> Vector<3> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }
}

/// A view, placed and scaled to fit a subject.
pub struct Camera {
    pub view: View,
    /// Width and height, in whole pixels.
    pub size: Vector<2>,
    /// Pixels a metre.
    pub scale: f64,
    /// The middle of the subject, along the axes of the view, in metres.
    middle: Vector<3>,
    /// In perspective, the pixels from the middle to the eye. `scale` then holds at the middle.
    pub focal: Option<f64>,
}

impl Camera {
    /// Fits `subject`, which must not be empty, in at most `largest` pixels. The width and the height
    /// are even, as video encoders need.
    pub fn framing(view: View, subject: &[Ball], largest: [f64; 2]) -> Self {
        let thickest = subject.iter().map(|ball| ball.radius).fold(0.0, f64::max);
        let [low, high] =
            bounds(subject.iter().map(|&ball| Ball { center: view.turn(ball.center), ..ball }));
        let span = [0, 1].map(|k| (high[k] - low[k]).max(LEAST_SPAN).max(LEAST_RADII * thickest));
        let margins = 2.0 * MARGIN * largest[0];
        let [across, down] = [0, 1].map(|k| (largest[k] - margins) / span[k]);
        let scale = across.min(down);
        let size = span.map(|metres| (metres * scale + margins).max(SMALLEST * largest[0]));
        let size = Vector(size.map(|pixels| 2.0 * (0.5 * pixels).round()));
        Self { view, size, scale, middle: low.lerp(high, 0.5), focal: None }
    }

    /// Takes what a scene's `keys` give, and fits the rest to `subject`.
    pub fn given(keys: &CameraKeys, view: View, subject: &[Ball], largest: [f64; 2]) -> Self {
        let fitted = Self::framing(view, subject, largest);
        let middle = keys.target.map_or(fitted.middle, |target| view.turn(target.vector()));
        let size = match (keys.size, keys.span) {
            (Some(size), _) => Vector(size.map(f64::from)),
            (None, Some(_)) => Vector([largest[0], largest[0] * 9.0 / 16.0]),
            (None, None) => fitted.size,
        };
        let holding = |ball: &Ball| {
            let Vector([x, y, z]) = view.turn(ball.center) - middle;
            let half = ((x.abs() + ball.radius) * size[1] / size[0]).max(y.abs() + ball.radius);
            let nearer =
                if keys.perspective { (z + ball.radius) / CameraKeys::DISTANCE } else { 0.0 };
            2.0 * half / (1.0 - 2.0 * MARGIN) + nearer
        };
        let span =
            keys.span.unwrap_or_else(|| subject.iter().map(holding).fold(LEAST_SPAN, f64::max));
        let focal = keys.perspective.then_some(CameraKeys::DISTANCE * size[1]);
        Self { view, size, scale: size[1] / span, middle, focal }
    }

    /// Where a point is from the middle, in pixels along the axes of the view, with no perspective.
    pub fn relative(&self, point: Vector<3>) -> Vector<3> {
        (self.view.turn(point) - self.middle) * self.scale
    }

    /// Where a point is, in pixels: from the left, from the top, and towards the viewer.
    ///
    /// Perspective multiplies all three by f / (f − z), which keeps lines straight and planes flat.
    pub fn project(&self, point: Vector<3>) -> Vector<3> {
        let place = self.relative(point);
        place * self.focal.map_or(1.0, |f| f / (f - place[2])) + self.size.resized() * 0.5
    }

    /// The point that projects to `place`.
    pub fn unproject(&self, place: Vector<3>) -> Vector<3> {
        let place =
            (place - self.size.resized() * 0.5) * self.focal.map_or(1.0, |f| f / (f + place[2]));
        self.view.turn_back(place / self.scale + self.middle)
    }

    /// In perspective, what is ahead of the eye by more than a `margin`, in metres.
    pub fn ahead(&self, margin: f64) -> Option<HalfSpace<3>> {
        let depth = (1.0 - NEAR) * self.focal? / self.scale - margin;
        let point = self.view.turn_back(self.middle + Vector::axis(2) * depth);
        Some(HalfSpace { point, normal: -self.view.towards_viewer() })
    }

    /// The direction from a point to the viewer.
    pub fn towards_viewer(&self, point: Vector<3>) -> Vector<3> {
        let sight = self.focal.map(|f| Vector::axis(2) * f - self.relative(point));
        sight.map_or(self.view.towards_viewer(), |sight| self.view.turn_back(sight.direction()))
    }

    /// Where a point is in the picture, unless it is behind the eye.
    pub fn seen(&self, point: Vector<3>) -> Option<Vector<2>> {
        self.ahead(0.0).is_none_or(|ahead| ahead.height(point) > 0.0).then(|| self.pixel(point))
    }

    /// The radius of a fluid's tracer, in pixels.
    pub fn speck_radius(&self) -> f64 {
        (self.size[0].max(self.size[1]) / 1200.0).max(0.6)
    }

    /// Where a point is in the picture, in pixels from the top left.
    pub fn pixel(&self, point: Vector<3>) -> Vector<2> {
        self.project(point).resized()
    }

    /// A direction as it appears in the picture.
    pub fn heading(&self, direction: Vector<3>) -> Vector<2> {
        self.view.turn(direction).resized().direction()
    }
}
