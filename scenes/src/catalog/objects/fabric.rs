//! A sheet's material.
#![expect(dead_code, reason = "the key `material` is read by the schema, before the struct is")]

use sinew_core::{Membrane, Part, Vector};

use super::presets::FABRICS;
use crate::parameters;

/// The stiffness in shear, as a share of `stretch`, when it is not given. A weave gives that way far more
/// easily than along its threads, which is what lets it drape.
const WEAVE_SHEAR: f64 = 0.1;

parameters! {
    /// What a sheet is made of.
    pub(crate) struct Fabric {
        /// A [preset](#presets), for the keys that are left out.
        material: Option<String> = presets(FABRICS),
        /// Mass per area.
        pub density: f64 = default(0.2).unit("kg/m²").above(0.0),
        /// The stiffness in stretching along either thread: force per unit of width and of strain.
        pub stretch: f64 = default(1000.0).unit("N/m").at_least(0.0),
        /// The stiffness in shearing, per radian. Left out, a tenth of `stretch`. With half of
        /// `stretch` the sheet is as stiff in every direction.
        shear: Option<f64> = unit("N/m").at_least(0.0),
        /// The stiffness in bending: the flexural rigidity of a plate. It is at rest as drawn.
        pub bend: f64 = default(1e-6).unit("N·m").at_least(0.0),
        /// Its dashpots in stretching and shearing are this times their stiffnesses.
        damping: f64 = default(0.0).unit("s").at_least(0.0),
        /// Its dashpots in bending are this times their stiffness.
        pub bend_damping: f64 = default(0.0).unit("s").at_least(0.0),
        /// The most that a thread stretches, as a share of its length. Left out, there
        /// is no limit.
        max_strain: Option<f64> = at_least(0.0),
        /// It [tears](#tearing-and-cutting) where a thread is stretched by this share of its length. Left out, it never does.
        pub tear_strain: Option<f64> = above(0.0),
    }
}

impl Fabric {
    /// The triangle on these particles of a `part`, with its `threads` running two ways in its plane.
    pub fn membrane<const D: usize>(
        &self,
        part: &Part<D>,
        particles: [u32; 3],
        threads: [Vector<D>; 2],
    ) -> Membrane {
        let corners = particles.map(|particle| part.particles[particle as usize].position);
        let moduli = [self.stretch, self.shear.unwrap_or(WEAVE_SHEAR * self.stretch)];
        let mut membrane = Membrane::new(particles, corners, threads, moduli);
        membrane.damping = self.damping;
        membrane.max_strain = self.max_strain.unwrap_or(f64::INFINITY);
        membrane.tear_strain = self.tear_strain.unwrap_or(f64::INFINITY);
        membrane
    }
}
