//! Paints a 3D scene in a three-quarter view, with true depth and shadows.
//!
//! The picture is drawn in bands of rows, which keeps its depth buffer small and lets threads share
//! the work. The result does not depend on how many there are.

mod band;
mod geometry;
mod ground;
mod light;
mod primitives;

use sinew_core::{Executor, Vector};
use sinew_frame::RenderFrame;
use tiny_skia::Pixmap;

use super::camera::View;
use super::medium::{Pixels, transparent};
use super::{Ball, Canvas, Renderer, joints, subject};
use band::{DENSITY, Rasteriser};
use geometry::Geometry;
pub use ground::Patch;
use light::{Depths, Lights};

/// Radians to the right of the z axis that the scene is seen from.
const TURN: f64 = 0.55;

/// Radians above the horizon that it may be seen from, the best first. The others look into a bowl.
const RISES: [f64; 3] = [0.45, 0.7, 0.95];

/// The share of the free particles that fixed surfaces must leave in sight.
const IN_SIGHT: f64 = 0.7;

/// Pixels across the picture by which that is judged.
const GLANCE: f64 = 256.0;

/// Rows of pixels in a band. Its samples then fit in a processor's cache.
const BAND: usize = 8;

/// The lowest view in which fixed surfaces hide little. If there is none, it is the usual view, and
/// the flag asks for those surfaces to be clear. A `pitch` that is given is kept, with all that it hides.
pub fn viewpoint(
    frame: &RenderFrame,
    subject: &[Ball],
    [yaw, pitch]: [Option<f64>; 2],
) -> (View, bool) {
    let turn = yaw.map_or(TURN, f64::to_radians);
    if let Some(pitch) = pitch {
        return (View::from_angles(turn, pitch.to_radians()), false);
    }
    let walls = || frame.list.faces.iter().filter(|corners| frame.list.body_of(corners[0]).is_wall);
    let face = |corners: &[u32; 3]| Geometry::Triangle(corners.map(|corner| frame.at(corner)));
    let moving = Vec::from_iter(subject::particles(frame, false));
    let shows_enough = |&view: &View| {
        let mut depths = Depths::new(view, subject, GLANCE);
        depths.add(walls().map(face));
        let seen = |ball: &Ball| depths.openness(ball.center, view.towards_viewer() * 3.0);
        moving.iter().map(seen).sum::<f64>() >= IN_SIGHT * moving.len() as f64
    };
    let views = RISES.map(|rise| View::from_angles(turn, rise));
    views.into_iter().find(shows_enough).map_or((views[0], true), |view| (view, false))
}

pub fn paint(frame: &RenderFrame, renderer: &Renderer, executor: &Executor) -> Pixmap {
    let (camera, size) = (&renderer.camera, renderer.size());
    let planes = subject::planes(frame);
    let patches = Patch::all(&planes, &renderer.subject);
    let mut primitives = primitives::gather(frame, &patches, renderer);
    let casters = primitives
        .iter()
        .filter(|primitive| primitive.casts_shadow())
        .map(|primitive| primitive.geometry);
    let lit = box_corners(&renderer.subject);
    let lights = Lights::new(camera, &lit, &Vec::from_iter(casters), executor);
    if camera.focal.is_some() {
        primitives = primitives.into_iter().flat_map(|it| it.ahead_of(camera)).collect();
    }

    let geometries = Vec::from_iter(
        primitives.iter().map(|primitive| primitive.geometry.on_grid(camera, DENSITY as f64)),
    );
    let [width, height] = size.map(|side| side as usize);
    let mut in_band = vec![Vec::new(); height.div_ceil(BAND)];
    for (index, geometry) in (0..).zip(&geometries) {
        let rows = geometry.rows();
        let bands = in_band.iter_mut().take(rows.end.div_ceil(BAND * DENSITY));
        bands.skip(rows.start / (BAND * DENSITY)).for_each(|band| band.push(index));
    }

    let rasteriser = Rasteriser {
        camera,
        lights: &lights,
        planes: &planes,
        primitives: &primitives,
        geometries: &geometries,
        wake: frame.wake.as_deref(),
    };
    let mut picture = transparent(size);
    executor.chunks(picture.data_mut().as_chunks_mut().0, BAND * width, |first, pixels| {
        let top = first / width;
        rasteriser.paint(top..top + pixels.len() / width, &in_band[top / BAND], pixels);
    });

    let mut canvas = Canvas::new(camera.size, Pixels::over(picture));
    joints::paint_marks(&mut canvas, frame, camera);
    frame.list.pins().filter_map(|pin| camera.seen(frame.at(pin))).for_each(|at| canvas.pin(at));
    canvas.medium.finish()
}

/// The corners of the box around the subject, whose balls bound it along only a few directions.
fn box_corners(subject: &[Ball]) -> [Ball; 8] {
    let ends = super::bounds(subject.iter().copied());
    std::array::from_fn(|which| Ball::point(Vector([0, 1, 2].map(|k| ends[which >> k & 1][k]))))
}
