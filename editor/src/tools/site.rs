//! Where in the world the pointer builds, and how large.

use egui::Pos2;
use sinew_core::Vector;

use crate::viewport::camera::{Lens, round_up};

/// The plane that a 3D scene is drawn on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorkPlane {
    #[default]
    Front,
    Side,
    Level,
}

impl WorkPlane {
    pub const ALL: [Self; 3] = [Self::Front, Self::Side, Self::Level];

    /// Its name, and the axis that it is square to.
    pub fn name_and_axis(self) -> (&'static str, usize) {
        match self {
            Self::Front => ("Front", 2),
            Self::Side => ("Side", 0),
            Self::Level => ("Level", 1),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub snaps: bool,
    pub plane: WorkPlane,
    /// Where each sort of plane crosses its axis, in metres.
    pub offsets: Vector<3>,
}

impl Default for Site {
    fn default() -> Self {
        Self { snaps: false, plane: WorkPlane::default(), offsets: Vector([0.0, 1.0, 0.0]) }
    }
}

impl Site {
    /// The radius of a new strand, in metres. It looks the same at any zoom, and sets every other size.
    pub fn unit(lens: &Lens) -> f64 {
        round_up(lens.span / 300.0)
    }

    /// Rounds to the grid, or else only as far as leaves no trace on the screen, to keep files tidy.
    pub fn round(&self, lens: &Lens, point: Vector<3>) -> Vector<3> {
        let fine = libm::pow(10.0, libm::log10(lens.pixel()).floor());
        let step = if self.snaps { lens.grid_step() } else { fine };
        Vector(point.0.map(|metres| (metres / step).round() * step))
    }

    /// The point of the work plane that is under the pointer.
    pub fn locate(&self, lens: &Lens, pointer: Pos2) -> Option<Vector<3>> {
        let axis = if lens.is_flat { 2 } else { self.plane.name_and_axis().1 };
        let offset = if lens.is_flat { 0.0 } else { self.offsets[axis] };
        let hit = lens.ray(pointer).meet(Vector::axis(axis) * offset, Vector::axis(axis))?;
        let mut point = self.round(lens, hit);
        point[axis] = offset;
        // Near the horizon, a pixel is a mile.
        Some(point).filter(|_| lens.pixel_at(hit) < 30.0 * lens.pixel())
    }
}
