//! Lights a point: a sun with crisp shadows, and a ring of sky lamps with faint, soft ones.
//!
//! The sky is what darkens a fold or the inside of a pile. Each lamp knows what it reaches from a
//! picture of depths taken from where it stands.

use std::f64::consts::TAU;

use sinew_core::{Executor, Vector};

use super::geometry::Geometry;
use crate::picture::camera::View;
use crate::picture::{Ball, Camera};

/// Radians to the right of the z axis, and above the horizon, that the sun shines from: high, and
/// to the viewer's left.
const SUN: [f64; 2] = [-0.45, 1.02];

/// How many lamps stand for the sky, and the radians above the horizon that they take in turn.
/// With fewer, the shadow of each can be told from the rest.
const SKY_LAMPS: u32 = 12;
const SKY_RISES: [f64; 3] = [0.55, 1.0, 0.75];

/// The width of the sun's depth picture as a share of the camera's, and of a sky lamp's in pixels.
/// The coarser it is, the softer the shadows.
const SUN_DETAIL: f64 = 0.7;
const SKY_DETAIL: f64 = 110.0;

/// The light on a surface that looks straight at the sun, at all the sky lamps, and at the viewer.
/// The last casts no shadow, so that no shape is lost in the dark. In all, open ground gets about 1.
const SUN_POWER: f64 = 0.36;
const SKY_POWER: f64 = 0.50;
const VIEWER_POWER: f64 = 0.22;

/// The light that reaches everywhere.
const AMBIENT: f64 = 0.25;

/// How far a point is lifted off its surface before a lamp is asked about it, in the lamp's pixels.
/// The farthest depth that is compared is 1.5 √2 away, and the surface must not shadow itself there.
const LIFT: f64 = 2.3;

/// The depth of the nearest thing in each pixel of a camera.
pub struct Depths {
    camera: Camera,
    width: usize,
    nearest: Vec<f32>,
}

impl Depths {
    /// An empty picture of `subject`, at most `size` pixels each way.
    pub fn new(view: View, subject: &[Ball], size: f64) -> Self {
        let camera = Camera::framing(view, subject, [size; 2]);
        let [width, height] = camera.size.0.map(|side| side as usize);
        Self { camera, width, nearest: vec![f32::NEG_INFINITY; width * height] }
    }

    pub fn add(&mut self, geometries: impl Iterator<Item = Geometry>) {
        let rows = 0..self.nearest.len() / self.width;
        for geometry in geometries {
            geometry.on_grid(&self.camera, 1.0).cover(&rows, self.width, |column, row, z| {
                let nearest = &mut self.nearest[row * self.width + column];
                *nearest = nearest.max(z as f32);
            });
        }
    }

    /// The share of the nine pixels around a point in which nothing is nearer, weighted so that it
    /// changes smoothly. The point is first moved `lift` pixels.
    pub fn openness(&self, point: Vector<3>, lift: Vector<3>) -> f64 {
        let Vector([x, y, z]) = self.camera.project(point + lift / self.camera.scale);
        let inside = |place: f64, size: f64| place >= 1.0 && place < size - 1.0;
        if !(inside(x, self.camera.size[0]) && inside(y, self.camera.size[1])) {
            return 1.0;
        }
        let spline = |t: f32| [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t];
        let (column, row, z) = (x as usize, y as usize, z as f32);
        let (across, down) = (spline((x - column as f64) as f32), spline((y - row as f64) as f32));
        let mut open = 0.0;
        for j in 0..3 {
            let depths = &self.nearest[(row + j - 1) * self.width + column - 1..][..3];
            open += down[j] * (0..3).map(|i| across[i] * f32::from(depths[i] <= z)).sum::<f32>();
        }
        open.into()
    }
}

/// The lamps of one frame, with the sun first.
pub struct Lights {
    lamps: Vec<Depths>,
    towards_viewer: Vector<3>,
    /// The normal that reflects the sun at the viewer.
    halfway: Vector<3>,
}

impl Lights {
    /// Lamps that cover `subject`, and are blocked by `geometries`.
    pub fn new(
        camera: &Camera,
        subject: &[Ball],
        geometries: &[Geometry],
        executor: &Executor,
    ) -> Self {
        let sun = View::from_angles(SUN[0], SUN[1]);
        let sky = (0..SKY_LAMPS).map(|lamp| {
            let turn = TAU * f64::from(lamp) / f64::from(SKY_LAMPS);
            Depths::new(
                View::from_angles(turn, SKY_RISES[lamp as usize % SKY_RISES.len()]),
                subject,
                SKY_DETAIL,
            )
        });
        let detail = SUN_DETAIL * camera.size[0].max(camera.size[1]);
        let mut lamps = Vec::from_iter([Depths::new(sun, subject, detail)].into_iter().chain(sky));
        executor.each(&mut lamps, |_, lamp| lamp.add(geometries.iter().copied()));
        let towards_viewer = camera.view.towards_viewer();
        Self { lamps, towards_viewer, halfway: (sun.towards_viewer() + towards_viewer).direction() }
    }

    /// The light on a surface, about 1 in the open, and its glint, from 0 to 1.
    pub fn at(&self, point: Vector<3>, normal: Vector<3>) -> (f64, f64) {
        self.through(normal, |lamp| lamp.openness(point, normal * LIFT))
    }

    /// The light on a surface that nothing shadows.
    pub fn unshadowed(&self, normal: Vector<3>) -> f64 {
        self.through(normal, |_| 1.0).0
    }

    fn through(&self, normal: Vector<3>, openness: impl Fn(&Depths) -> f64) -> (f64, f64) {
        let from = |lamp: &Depths| {
            let facing = normal.dot(lamp.camera.view.towards_viewer());
            if facing > 0.0 { facing * openness(lamp) } else { 0.0 }
        };
        let (sun, sky) = (from(&self.lamps[0]), self.lamps[1..].iter().map(from).sum::<f64>());
        let light = AMBIENT
            + SUN_POWER * sun
            + SKY_POWER * sky / f64::from(SKY_LAMPS)
            + VIEWER_POWER * normal.dot(self.towards_viewer).max(0.0);
        let sharpened = (0..5).fold(normal.dot(self.halfway).max(0.0), |value, _| value * value);
        (light, sun * sharpened)
    }
}
