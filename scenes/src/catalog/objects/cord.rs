//! A strand's material with what makes it an elastic rod: its twist, and its shape at rest.

use sinew_core::RodMaterial;

use super::material::Material;
use crate::{Fault, choices, parameters};

/// GJ over EI for a round section with a Poisson's ratio of 0.3.
const ROUND: f64 = 1.0 / 1.3;

choices! {
    /// The shape that a strand springs back to.
    pub(super) enum Rest {
        Straight = "straight",
        Drawn = "drawn",
    }
}

parameters! {
    /// What a strand is made of, and how it [twists and curls](#twist-and-curls).
    pub(super) struct Cord {
        /// Its shape at rest. As `drawn` it keeps its curls, if it has a `bend`. Left out, `straight`, but `drawn` for hair and with a `curl`.
        rest: Option<Rest>,
        /// The stiffness in twisting, GJ, in 3D only. Left out, it is 0, or at rest as `drawn` that of a round wire: `bend` / 1.3.
        twist: Option<f64> = unit("N·m²").at_least(0.0),
        ..material: Material,
    }
}

impl Cord {
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// For strands that may have been `curled`.
    pub fn rod<const D: usize>(&self, is_curled: bool) -> Result<RodMaterial, Fault> {
        let mut rod = RodMaterial::default();
        rod.is_twist_optional = self.twist == self.material.preset("twist");
        if D == 2 && !rod.is_twist_optional {
            return Err(Fault::meaningless("twist", "nothing twists in a 2D scene; remove it"));
        }
        rod.is_curved = self.rest.map_or(is_curled, |it| it == Rest::Drawn);
        rod.twist =
            self.twist.unwrap_or(if rod.is_curved { ROUND * self.material.bend } else { 0.0 });
        Ok(rod)
    }
}
