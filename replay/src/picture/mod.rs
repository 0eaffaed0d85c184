//! Draws a frame, with no GPU and no display.
//!
//! A [`Sketch`] sorts the frame into things to draw, a [`Camera`] frames them, and one of two
//! painters puts them on a [`Canvas`]. Geometry stays in `f64` until it has been clipped to the
//! picture, so a scene far from the origin, or on a huge floor, draws as well as any other.

mod camera;
mod canvas;
mod flat;
mod ground;
mod palette;
mod polygon;
mod sketch;
mod solid;
mod trails;

use tiny_skia::Pixmap;

use crate::frame::Frame;
use camera::Camera;
use canvas::Canvas;
use sketch::Sketch;

/// A picture of the frame: from the front in 2D, and a three-quarter view in 3D.
pub fn draw<const D: usize>(frame: Frame<D>) -> Pixmap {
    let sketch = Sketch::of(frame);
    let subject = sketch.subject();
    if D == 2 { flat::paint(&sketch, &subject) } else { solid::paint(&sketch, &subject) }
}
