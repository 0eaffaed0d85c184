//! A sheet's material, and a solid's.
//!
//! Springs are weighted by area (Van Gelder 1998), and hinges are those of discrete shells (Grinspun
//! et al. 2003). For an edge of length l between triangles with areas A₁ and A₂:
//!
//! ```text
//! k_stretch = modulus (A₁ + A₂) / l²        k_bend = bend l² / (A₁ + A₂)
//! ```
#![expect(dead_code, reason = "the key `material` is read by the schema, before the struct is")]

use sinew_core::{Hinge, Link, Vector};

use super::presets::FABRICS;
use crate::parameters;

parameters! {
    /// What a sheet is made of.
    pub(crate) struct Fabric {
        /// A [preset](#presets), for the keys that are left out.
        material: Option<String> = presets(FABRICS),
        /// Mass per area.
        pub density: f64 = default(0.2).unit("kg/m²").above(0.0),
        /// The stiffness in stretching: force per unit of width and of strain.
        pub stretch: f64 = default(1000.0).unit("N/m").above(0.0),
        /// The stiffness in bending: the flexural rigidity of a plate. It is at rest as drawn.
        bend: f64 = default(1e-6).unit("N·m").at_least(0.0),
        /// Each spring's dashpot is this times its stiffness.
        damping: f64 = default(0.0).unit("s").at_least(0.0),
        /// Each hinge's dashpot is this times its stiffness.
        bend_damping: f64 = default(0.0).unit("s").at_least(0.0),
        /// The most that an edge stretches or shrinks, as a share of its length. Left out, there
        /// is no limit.
        max_strain: Option<f64> = at_least(0.0),
    }
}

parameters! {
    /// What a solid is filled with. Its mass is all in its surface.
    pub(crate) struct Filling {
        /// The stiffness against any change of shape.
        pub modulus: f64 = default(2e4).unit("Pa").at_least(0.0),
        /// The further stiffness against a change of volume.
        pub bulk: f64 = default(2e4).unit("Pa").at_least(0.0),
        /// Its dashpots are this times the stiffness of its shape.
        pub damping: f64 = default(0.002).unit("s").at_least(0.0),
    }
}

impl Fabric {
    /// A spring that holds the energy of an `area` of sheet with this `modulus`, at its own strain.
    pub fn link(&self, ends: [u32; 2], rest: f64, modulus: f64, area: f64) -> Link {
        let mut link = Link::spring(ends, rest, modulus * area / (rest * rest));
        link.damping = self.damping * link.stiffness;
        link.max_strain = self.max_strain.unwrap_or(f64::INFINITY);
        link
    }

    /// The hinge with its particles at `points`, unless the sheet is limp. Its angle stands for the
    /// curvature across a strip as wide as its two triangles are on average.
    pub fn hinge<const D: usize>(
        &self,
        particles: [u32; 4],
        points: [Vector<D>; 4],
        share: f64,
    ) -> Option<Hinge> {
        let [a, b, c, d] = points;
        let area = 0.5 * ((b - a).cross(c - a).length() + (b - a).cross(d - a).length());
        let stiffness = share * self.bend * (b - a).length_squared() / area;
        stiffness.is_normal().then(|| {
            Hinge::new(particles, Hinge::angle(points), stiffness, self.bend_damping * stiffness)
        })
    }
}
