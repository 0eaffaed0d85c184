//! Lays a grid over a closed surface: which way it faces, and how fine it is.

use std::array::from_fn;

use super::Vector;

/// The largest faces whose sides are tried as axes.
const CANDIDATES: usize = 8;

/// A turned grid is taken if its box has under this share of the volume.
const TIGHTER: f64 = 0.95;

/// The outermost nodes are drawn in by this share of a cell. Masses at the corners would give a body with few cells
/// far too much inertia.
const INSET: f64 = 0.25;

pub(super) struct Grid {
    origin: Vector,
    axes: [Vector; 3],
    /// The metres across a cell, and the number of them, along each axis.
    pub spacing: Vector,
    pub counts: [i32; 3],
}

/// The least and the greatest of the `points` along each of the `axes`.
fn range(points: &[Vector], axes: &[Vector; 3]) -> [Vector; 2] {
    let along = |k: usize| points.iter().map(move |point| point.dot(axes[k]));
    let low = from_fn(|k| along(k).fold(f64::INFINITY, f64::min));
    [low, from_fn(|k| along(k).fold(f64::NEG_INFINITY, f64::max))].map(Vector::from)
}

fn area_of([a, b, c]: &[Vector; 3]) -> Vector {
    (*b - *a).cross(*c - *a) * 0.5
}

/// The world's axes, or those of a large face if they fit the surface better.
fn best_axes(faces: &[[Vector; 3]]) -> [Vector; 3] {
    let mut largest = Vec::from_iter(faces.iter().map(|face| (area_of(face).length(), face)));
    largest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let turned = largest.iter().take(CANDIDATES).filter(|it| it.0 > 0.0).flat_map(|(_, face)| {
        let normal = area_of(face).direction();
        let sides = [0, 1, 2].map(|k| (face[(k + 1) % 3] - face[k]).direction());
        sides.map(|side| [side, normal.cross(side), normal])
    });
    let boxed = |axes: [Vector; 3]| {
        let [low, high] = range(faces.as_flattened(), &axes);
        ((high - low).0.iter().product::<f64>(), axes)
    };
    let tighter = |best: (f64, _), it: (f64, _)| if it.0 < TIGHTER * best.0 { it } else { best };
    let mut axes = turned.map(boxed).fold(boxed(from_fn(Vector::axis)), tighter).1;
    // Nodes are numbered most slowly along the first, so with the longest there a matrix has the narrowest band.
    let [low, high] = range(faces.as_flattened(), &axes);
    let longest = (0..3).max_by(|&j, &k| (high[j] - low[j]).total_cmp(&(high[k] - low[k])));
    axes.rotate_left(longest.unwrap_or(0));
    axes
}

impl Grid {
    /// A grid in which about `most` cells or fewer meet a body of this `volume`.
    ///
    /// No cell is finer than the `faces`. A particle bears the load of the surface round it, and would sink into a
    /// finer lattice as a nail does.
    pub fn new(faces: &[[Vector; 3]], volume: f64, most: u32) -> Self {
        let axes = best_axes(faces);
        let [low, high] = range(faces.as_flattened(), &axes);
        let extent = high - low;
        // The faces' shadows along each axis, and their mean length along it, by the area that lies that way.
        let (mut shadows, mut lengths, mut areas) = (Vector::ZERO, Vector::ZERO, Vector::ZERO);
        for face in faces {
            let (area, [low, high]) = (area_of(face), range(face, &axes));
            for k in 0..3 {
                let lying = area.across(axes[k]).length();
                shadows[k] += area.dot(axes[k]).abs();
                (lengths[k], areas[k]) =
                    (lengths[k] + lying * (high[k] - low[k]), areas[k] + lying);
            }
        }
        let most = f64::from(most);
        let mut least = libm::cbrt(volume / most);
        loop {
            let counts =
                from_fn(|k| (extent[k] / least.max(lengths[k] / areas[k])).round().max(1.0));
            let spacing = Vector::from(from_fn(|k| extent[k] / counts[k]));
            let met = (volume + 0.5 * shadows.dot(spacing)) / spacing.0.iter().product::<f64>();
            if met.min(counts.iter().product()) <= most {
                let origin = (0..3).fold(Vector::ZERO, |sum, k| sum + axes[k] * low[k]);
                return Self { origin, axes, spacing, counts: counts.map(|count| count as i32) };
            }
            least *= 1.02;
        }
    }

    /// A point's coordinates, in cells.
    pub fn coordinates(&self, point: Vector) -> Vector {
        Vector::from(from_fn(|k| (point - self.origin).dot(self.axes[k]) / self.spacing[k]))
    }

    /// The point with these coordinates.
    pub fn point(&self, coordinates: Vector) -> Vector {
        (0..3).fold(self.origin, |sum, k| sum + self.axes[k] * (coordinates[k] * self.spacing[k]))
    }

    /// The cell that has these coordinates, or is nearest to them.
    pub fn cell(&self, coordinates: Vector) -> [i32; 3] {
        from_fn(|k| (coordinates[k].floor() as i32).clamp(0, self.counts[k] - 1))
    }

    /// The coordinates of the node at a corner.
    pub fn node(&self, corner: [i32; 3]) -> Vector {
        Vector::from(from_fn(|k| {
            f64::from(corner[k]).clamp(INSET, f64::from(self.counts[k]) - INSET)
        }))
    }
}
