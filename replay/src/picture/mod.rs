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

use sinew_scenes::AnyWorld;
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

/// A picture of a world, as a `.png` export shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height, in pixels.
    pub size: [usize; 2],
    /// Red, green, blue and opacity for each pixel, row by row from the top.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// Draws the world as it stands.
    pub fn of(world: &AnyWorld) -> Self {
        let pixmap = match world {
            AnyWorld::Two(world) => draw(Frame::of(world)),
            AnyWorld::Three(world) => draw(Frame::of(world)),
        };
        Self { size: [pixmap.width() as usize, pixmap.height() as usize], rgba: pixmap.take() }
    }
}
