//! Draws frames, with no GPU and no display.
//!
//! A [`Sketch`] sorts a frame into things to draw, a [`Framing`] places the camera, and one of two
//! painters does the rest. Geometry stays in `f64` until it has been clipped to the picture, so a
//! scene far from the origin, or on a huge floor, draws as well as any other.

mod camera;
mod canvas;
mod flat;
mod framing;
mod medium;
mod palette;
mod polygon;
mod sketch;
mod solid;

use std::io;

use sinew_core::Executor;
use sinew_scenes::AnyWorld;
use tiny_skia::Pixmap;

use crate::frame::Frame;
use camera::Camera;
use canvas::Canvas;
pub use framing::Framing;
use medium::{Pixels, Svg};
use sketch::Sketch;
pub use sketch::{Ball, bounds};

/// A picture of the frame: from the front in 2D, and a three-quarter view in 3D.
pub fn draw<const D: usize>(frame: Frame<D>, executor: &Executor) -> Pixmap {
    Framing::ending_with(frame).large().draw(frame, executor)
}

/// The same picture as SVG text. In 2D it is paths, grouped under the `names` of their objects. In
/// 3D it holds the pixels, since no order of paths hides the right parts of folded cloth.
pub fn svg<const D: usize>(
    frame: Frame<D>,
    names: &[String],
    executor: &Executor,
) -> io::Result<String> {
    let studio = Framing::ending_with(frame).large();
    let mut drawing = Svg::new(studio.size(), names);
    if D == 2 {
        drawing = flat::paint(&Sketch::of(frame), &studio.camera, drawing);
    } else {
        drawing.embed(&studio.draw(frame, executor))?;
    }
    Ok(drawing.finish())
}

/// A camera that stays still for any number of frames.
pub struct Studio {
    camera: Camera,
    /// The balls that bound what it must show.
    subject: Vec<Ball>,
    /// Whether fixed surfaces let what is behind them show.
    is_scenery_clear: bool,
}

impl Studio {
    /// The width and height of its pictures, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.camera.size.0.map(|side| side as u32)
    }

    pub fn draw<const D: usize>(&self, frame: Frame<D>, executor: &Executor) -> Pixmap {
        let sketch = Sketch::of(frame);
        if D == 2 {
            flat::paint(&sketch, &self.camera, Pixels::paper(self.size())).finish()
        } else {
            solid::paint(&sketch, self, executor)
        }
    }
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
            AnyWorld::Two(world) => draw(Frame::of(world), &Executor::serial()),
            AnyWorld::Three(world) => draw(Frame::of(world), &Executor::serial()),
        };
        Self { size: [pixmap.width() as usize, pixmap.height() as usize], rgba: pixmap.take() }
    }
}
