//! Finds one camera that holds every frame of a run.
//!
//! It keeps only the ball that reaches farthest in each of a few directions, so its memory does not
//! grow with the run.

use sinew_core::Vector;

use super::camera::{Camera, View};
use super::polygon::HalfSpace;
use super::solid::{self, Patch};
use super::{Ball, Sketch, Studio};
use crate::frame::Frame;

/// Width and height of the largest picture, in pixels: sharp at the width of a README.
const LARGE: [f64; 2] = [1600.0, 1200.0];

/// The same for a `.gif`, which is shown at its own size and packs poorly.
const SMALL: [f64; 2] = [800.0, 600.0];

/// What a camera must hold.
pub struct Framing {
    view: View,
    is_scenery_clear: bool,
    /// The planes that are drawn as patches. In 2D there are none.
    planes: Vec<HalfSpace<3>>,
    /// Each direction, with the ball that reaches farthest in it.
    extremes: Vec<(Vector<3>, Ball)>,
    /// Whether a frame has had something that moves. Only such frames count then.
    has_actors: bool,
}

impl Framing {
    /// Holds the last frame, which also decides the point of view.
    pub fn ending_with<const D: usize>(last: Frame<D>) -> Self {
        let sketch = Sketch::of(last);
        let subject = sketch.subject();
        let has_actors = sketch.has_actors();
        let ((view, is_scenery_clear), planes) = match D {
            2 => ((View::from_angles(0.0, 0.0), false), Vec::new()),
            _ => (solid::outlook(&sketch, &subject), sketch.planes),
        };
        let bases = [view.0, [0, 1, 2].map(Vector::axis)].into_iter();
        let axes = bases.chain(planes.iter().map(|plane| plane.normal.basis())).flatten();
        let extremes = axes.flat_map(|axis| [(axis, subject[0]), (-axis, subject[0])]).collect();
        let mut framing = Self { view, is_scenery_clear, planes, extremes, has_actors };
        framing.hold(&subject);
        framing
    }

    /// Holds another frame too.
    pub fn include<const D: usize>(&mut self, frame: Frame<D>) {
        let sketch = Sketch::of(frame);
        if sketch.has_actors() == self.has_actors {
            self.hold(&sketch.subject());
        }
    }

    fn hold(&mut self, balls: &[Ball]) {
        for (direction, farthest) in &mut self.extremes {
            let reach = |ball: &Ball| ball.center.dot(*direction) + ball.radius;
            let farther = |a: Ball, b: &Ball| if reach(b) > reach(&a) { *b } else { a };
            *farthest = balls.iter().fold(*farthest, farther);
        }
    }

    pub fn large(self) -> Studio {
        self.studio(LARGE)
    }

    pub fn small(self) -> Studio {
        self.studio(SMALL)
    }

    fn studio(self, largest: [f64; 2]) -> Studio {
        let subject = Vec::from_iter(self.extremes.iter().map(|&(_, ball)| ball));
        let patches = Patch::all(&self.planes, &subject);
        let ground = patches.iter().flat_map(|patch| &patch.corners).copied().map(Ball::point);
        let shown = Vec::from_iter(subject.iter().copied().chain(ground));
        let camera = Camera::framing(self.view, &shown, largest);
        Studio { camera, subject, is_scenery_clear: self.is_scenery_clear }
    }
}
