//! A strand's material, and the masses and elements that it gives at any resolution.
//!
//! It is an Euler-Bernoulli rod with lumped masses, cut as discrete elastic rods are (Bergou et al. 2008):
//!
//! ```text
//! k_stretch = EA / l        k_bend = EI / (½ (l₁ + l₂))
//! ```

use sinew_core::{Bend, Link};

use super::presets::ROPES;
use crate::parameters;

parameters! {
    /// What a strand is made of.
    pub(crate) struct Material {
        /// A [preset](#presets), for the keys that are left out.
        material: Option<String> = presets(ROPES),
        /// Mass per length. Each segment gives half of its mass to each end.
        density: f64 = default(0.1).unit("kg/m").above(0.0),
        /// The stiffness in stretching, EA. Left out, the strand keeps its length.
        stretch: Option<f64> = unit("N").above(0.0),
        /// The stiffness in bending, EI.
        pub bend: f64 = default(0.0).unit("N·m²").at_least(0.0),
        /// Each segment's dashpot is this times its stiffness. It acts only with `stretch`.
        damping: f64 = default(0.0).unit("s").at_least(0.0),
        /// Each joint's dashpot is this times its stiffness. It acts only with `bend`.
        bend_damping: f64 = default(0.0).unit("s").at_least(0.0),
        /// The most that a segment stretches or shrinks, as a share of its length. Left out, there
        /// is no limit.
        max_strain: Option<f64> = at_least(0.0),
        /// It [breaks](#tearing-and-cutting) where it is stretched by this share of its length. It acts only with `stretch`. Left out, it never does.
        tear_strain: Option<f64> = above(0.0),
    }
}

impl Material {
    /// That of its preset, in metres.
    pub fn radius(&self) -> Option<f64> {
        self.preset("radius")
    }

    /// The value that its preset gives a key.
    pub fn preset(&self, key: &str) -> Option<f64> {
        ROPES.iter().find(|preset| self.material.as_deref() == Some(preset.name))?.get(key)
    }

    /// The kilograms that a segment `rest` metres long gives to each of its ends.
    pub fn half_mass(&self, rest: f64) -> f64 {
        0.5 * self.density * rest
    }

    /// A segment `rest` metres long.
    pub fn link(&self, ends: [u32; 2], rest: f64) -> Link {
        let Some(stretch) = self.stretch else {
            return Link::rod(ends, rest);
        };
        let mut link = Link::spring(ends, rest, stretch / rest);
        link.damping = self.damping * link.stiffness;
        link.max_strain = self.max_strain.unwrap_or(f64::INFINITY);
        link.tear_strain = self.tear_strain.unwrap_or(f64::INFINITY);
        link
    }

    /// The joint between segments with these rest lengths. A limp strand has joints of no stiffness, which
    /// the solvers pass over, so that a change in mid-run can stiffen it.
    pub fn joint(&self, particles: [u32; 3], rests: [f64; 2]) -> Bend {
        let stiffness = self.bend / (0.5 * (rests[0] + rests[1]));
        Bend::new(particles, stiffness, self.bend_damping * stiffness)
    }
}
