//! Draws a few rows of a 3D picture, with a depth buffer.
//!
//! Each sample keeps the nearest opaque primitive. A pixel is then shaded once for each primitive that it
//! shows, so antialiasing costs little, and nothing hidden is shaded at all.

use std::ops::Range;

use sinew_core::Vector;
use sinew_frame::Wake;

use super::geometry::{Geometry, center};
use super::light::Lights;
use super::primitives::{Material, Primitive};
use crate::picture::Camera;
use crate::picture::palette::{self, Colour};
use crate::picture::polygon::HalfSpace;

/// Samples along each side of a pixel.
pub const DENSITY: usize = 3;

/// How much a pane hides of what is behind it, seen from outside and from inside. The far wall of a
/// shell is a backdrop, and the near one must let the contents show.
const OUTSIDE_OPACITY: f64 = 0.3;
const INSIDE_OPACITY: f64 = 0.5;

/// How much darker a round thing is at its very edge, which parts strands that lie on each other.
const RIM_SHADE: f64 = 0.5;

/// How much lighter a glint makes a round thing, and a surface.
const ROUND_GLOSS: f64 = 0.5;
const SURFACE_GLOSS: f64 = 0.14;

/// How much darker every other octant of a rigid ball is.
const CHEQUER_SHADE: f64 = 0.3;

/// How deep shadows are on the ground, beside those on other things.
const GROUND_CONTRAST: f64 = 0.6;

/// All that the bands of a picture share.
pub struct Rasteriser<'a> {
    pub camera: &'a Camera,
    pub lights: &'a Lights,
    pub planes: &'a [HalfSpace<3>],
    pub primitives: &'a [Primitive],
    /// Each primitive's geometry on the grid of samples.
    pub geometries: &'a [Geometry],
    pub wake: Option<&'a Wake>,
}

/// The nearest opaque primitive at a sample.
#[derive(Clone, Copy)]
struct Sample {
    z: f64,
    primitive: Option<u32>,
}

/// The panes in front of a sample. They are averaged, so their order does not matter.
#[derive(Clone, Copy)]
struct Translucency {
    colour: Colour,
    weight: f64,
    /// The share of what is behind that shows through.
    clearness: f64,
}

impl Rasteriser<'_> {
    /// Fills these rows of pixels, which the primitives at `indices` may reach.
    pub fn paint(&self, rows: Range<usize>, indices: &[u32], pixels: &mut [[u8; 4]]) {
        let columns = pixels.len() / rows.len();
        let (width, rows) = (columns * DENSITY, rows.start * DENSITY..rows.end * DENSITY);
        let (panes, opaque): (Vec<u32>, Vec<u32>) = indices.iter().partition(|&&i| {
            matches!(self.primitives[i as usize].material, Material::Pane(_) | Material::Slice)
        });
        let samples = self.nearest(&rows, width, &opaque);
        let translucencies = self.translucencies(&rows, width, &panes, &samples);

        let mut shaded: Vec<(u32, Colour)> = Vec::new();
        for (index, pixel) in pixels.iter_mut().enumerate() {
            let (left, top) = (index % columns * DENSITY, index / columns * DENSITY);
            let mut sum = Vector::ZERO;
            shaded.clear();
            // The middle sample goes first, so a primitive that fills the pixel is shaded there.
            for step in (0..DENSITY * DENSITY).map(|k| k + DENSITY * DENSITY / 2) {
                let (column, row) = (left + step % DENSITY, top + step / DENSITY % DENSITY);
                let Sample { z, primitive } = samples[row * width + column];
                let mut colour = primitive.map_or(palette::PAPER, |primitive| {
                    let known =
                        shaded.iter().find(|known| known.0 == primitive).map(|known| known.1);
                    known.unwrap_or_else(|| {
                        let place = Vector([center(column), center(rows.start + row), z]);
                        let colour = self.shade(primitive as usize, place);
                        shaded.push((primitive, colour));
                        colour
                    })
                });
                if let Some(translucency) = translucencies.get(row * width + column) {
                    colour = translucency.colour.towards(colour, translucency.clearness);
                }
                sum += Vector(colour.0);
            }
            let [red, green, blue] = Colour((sum / (DENSITY * DENSITY) as f64).0).bytes();
            *pixel = [red, green, blue, u8::MAX];
        }
    }

    fn nearest(&self, rows: &Range<usize>, width: usize, opaque: &[u32]) -> Vec<Sample> {
        let mut samples =
            vec![Sample { z: f64::NEG_INFINITY, primitive: None }; rows.len() * width];
        for &index in opaque {
            let is_collider =
                matches!(self.primitives[index as usize].material, Material::Collider(_));
            let is_buried = |place| {
                let point = self.in_world(place);
                self.planes.iter().any(|plane| plane.height(point) < 0.0)
            };
            self.geometries[index as usize].cover(rows, width, |column, row, z| {
                let sample = &mut samples[(row - rows.start) * width + column];
                if z > sample.z
                    && !(is_collider && is_buried(Vector([center(column), center(row), z])))
                {
                    *sample = Sample { z, primitive: Some(index) };
                }
            });
        }
        samples
    }

    /// One for each sample, or none at all if there are no panes.
    fn translucencies(
        &self,
        rows: &Range<usize>,
        width: usize,
        panes: &[u32],
        samples: &[Sample],
    ) -> Vec<Translucency> {
        let clear = Translucency { colour: palette::PAPER, weight: 0.0, clearness: 1.0 };
        let mut translucencies = vec![clear; if panes.is_empty() { 0 } else { samples.len() }];
        for &index in panes {
            let plain = match self.primitives[index as usize] {
                Primitive {
                    geometry: Geometry::Triangle([a, b, c]),
                    material: Material::Pane(colour),
                } => {
                    let outward = (b - a).cross(c - a).direction();
                    let (normal, opacity) = match outward.dot(self.camera.towards_viewer(a)) > 0.0 {
                        true => (outward, OUTSIDE_OPACITY),
                        false => (-outward, INSIDE_OPACITY),
                    };
                    Some((colour.lit(self.lights.unshadowed(normal)), opacity))
                }
                _ => None,
            };
            self.geometries[index as usize].cover(rows, width, |column, row, z| {
                let at = (row - rows.start) * width + column;
                let spin = || {
                    let point = self.in_world(Vector([center(column), center(row), z]));
                    Some(Colour::of_spin(self.wake?.shade_at(point))).filter(|it| it.1 > 0.0)
                };
                if z > samples[at].z
                    && let Some((colour, opacity)) = plain.or_else(spin)
                {
                    let translucency = &mut translucencies[at];
                    translucency.weight += opacity;
                    translucency.colour =
                        translucency.colour.towards(colour, opacity / translucency.weight);
                    translucency.clearness *= 1.0 - opacity;
                }
            });
        }
        translucencies
    }

    fn in_world(&self, place: Vector<3>) -> Vector<3> {
        self.camera.unproject(place / DENSITY as f64)
    }

    /// The colour of a primitive at a place on the grid.
    fn shade(&self, primitive: usize, place: Vector<3>) -> Colour {
        let point = self.in_world(place);
        let lit = |colour: Colour, normal: Vector<3>, gloss: f64| {
            let (light, glint) = self.lights.at(point, normal);
            colour.lit(light).lighter(gloss * glint)
        };
        let arm = || {
            let Geometry::Capsule { ends: [a, b], .. } = self.primitives[primitive].geometry else {
                unreachable!("only a capsule is round")
            };
            let (length, along) = (b - a).length_and_direction();
            point - a - along * (point - a).dot(along).clamp(0.0, length)
        };
        let round = |colour: Colour, gloss: f64| {
            let normal = arm().direction();
            let turned = 1.0 - normal.dot(self.camera.towards_viewer(point));
            let aslant = turned * turned;
            lit(colour, normal, gloss).darker(RIM_SHADE * aslant * aslant)
        };
        match (self.primitives[primitive].material, self.geometries[primitive]) {
            (Material::Round(colour), _) => round(colour, ROUND_GLOSS),
            (Material::Chequered(colour, rotation), _) => {
                // The pixels from each of its planes. The shade changes over one of them, so no border is ragged.
                let own = rotation.undo(arm()) * self.camera.scale;
                let side: f64 =
                    own.0.iter().map(|pixels| (2.0 * pixels).clamp(-1.0, 1.0)).product();
                round(colour.darker(CHEQUER_SHADE * 0.5 * (1.0 + side)), SURFACE_GLOSS)
            }
            (Material::Collider(colour), _) => round(colour, SURFACE_GLOSS),
            (Material::Face([outside, inside], normals), Geometry::Triangle(corners)) => {
                let [a, b, c] = corners.map(|corner| (corner - place).resized::<2>());
                let areas = [[b, c], [c, a], [a, b]].map(|[u, v]| u.perpendicular().dot(v));
                // With y down, a face that is seen from outside has a negative area. Weighting by
                // the areas' negatives thus turns the normal to the side that is seen.
                let normal = (0..3).fold(Vector::ZERO, |sum, k| sum - normals[k] * areas[k]);
                let colour = if areas.iter().sum::<f64>() < 0.0 { outside } else { inside };
                lit(colour, normal.direction(), SURFACE_GLOSS)
            }
            (Material::Ground(colour, normal), _) => {
                let (light, _) = self.lights.at(point, normal);
                colour.lit(1.0 + GROUND_CONTRAST * (light - 1.0))
            }
            (Material::Line(colour), _) => colour,
            _ => unreachable!("each material goes with one geometry, and panes are not opaque"),
        }
    }
}
