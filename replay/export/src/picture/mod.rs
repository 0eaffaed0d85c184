//! Draws frames, with no GPU and no display.
//!
//! A [`Framing`] places the camera, and its [`Renderer`] hands each frame to the flat painter or the
//! solid one. Geometry stays in `f64` until it has been clipped to the picture, so a
//! scene far from the origin, or on a huge floor, draws as well as any other.

mod camera;
mod canvas;
mod flat;
mod framing;
mod joints;
mod layers;
mod medium;
mod palette;
mod polygon;
mod solid;
mod subject;

use sinew_core::Executor;
use sinew_frame::RenderFrame;
use tiny_skia::{Pixmap, Rect};

use camera::Camera;
use canvas::Canvas;
pub use framing::Framing;
use medium::{Medium, Pixels, Svg};
pub use palette::Paints;
pub use subject::{Ball, bounds};

/// A camera that stays still for any number of frames.
pub struct Renderer {
    /// Whether the world is 2D, and seen from the front. A 3D one has a three-quarter view.
    is_flat: bool,
    camera: Camera,
    paints: Paints,
    /// The balls that bound what it must show.
    subject: Vec<Ball>,
    /// Whether fixed surfaces let what is behind them show.
    is_scenery_clear: bool,
}

impl Renderer {
    /// The width and height of its pictures, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.camera.size.0.map(|side| side as u32)
    }

    pub fn draw(&self, frame: &RenderFrame, executor: &Executor) -> Pixmap {
        if self.is_flat {
            flat::paint(frame, self, Pixels::paper(self.size())).finish()
        } else {
            solid::paint(frame, self, executor)
        }
    }

    /// The same picture as SVG text. In 2D it is paths, grouped under the `names` of their objects. In
    /// 3D it holds the pixels, since no order of paths hides the right parts of folded cloth.
    pub fn svg(&self, frame: &RenderFrame, names: &[String], executor: &Executor) -> String {
        let mut drawing = Svg::new(self.size(), names);
        if self.is_flat {
            drawing = flat::paint(frame, self, drawing);
        } else {
            let [width, height] = self.size().map(|it| it as f32);
            let whole = Rect::from_xywh(0.0, 0.0, width, height).expect("a picture has a size");
            drawing.image(&self.draw(frame, executor), whole);
        }
        drawing.finish()
    }
}
