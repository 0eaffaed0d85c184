//! The drag on what is thinner than a cell.

use std::f64::consts::PI;

use sinew_core::Vector;

use super::super::Fluid;
use super::super::patch::BALL;
use super::quadrature::BLUR;

/// A rod or a ball that is too thin for the grid.
#[derive(Clone, Copy)]
pub(super) struct Slender<const D: usize> {
    pub radius: f64,
    /// The metres of rod that the marker stands for, and the way along it. In 2D that is out of the plane, and is zero here.
    pub rod: Option<(f64, Vector<D>)>,
}

impl<const D: usize> Slender<D> {
    /// The newtons on it for each m/s of its `slip`, across it and along it. The grid has the flow beyond a blur of itself, so
    /// the viscous part is only that of what is nearer. The rest follows White (2006).
    pub fn resistance(self, fluid: &Fluid, viscosity: f64, slip: Vector<D>, cell: f64) -> [f64; 2] {
        let (Self { radius, rod }, Fluid { density, pressure_drag, skin_drag, .. }) =
            (self, *fluid);
        let thinness = radius / (BLUR * cell);
        let inertial = |speed: f64| density * radius * speed / (1.0 - thinness * thinness);
        let Some((length, axis)) = rod else {
            let (inertial, root) = (inertial(slip.length()), viscosity.sqrt());
            let between =
                if root > 0.0 { 6.0 * root / (root + (2.0 * inertial).sqrt()) } else { 0.0 };
            let wake = 0.5 * inertial * (BALL * pressure_drag + between);
            return [PI * radius * (6.0 * viscosity / (1.0 - thinness) + wake); 2];
        };
        let creeping = -2.0 * PI * viscosity / libm::log(thinness);
        let [across, along] = [slip.across(axis).length(), slip.dot(axis).abs()].map(inertial);
        let between = 3.0 * (0.5 * across * viscosity).sqrt();
        [2.0 * creeping + between + pressure_drag * across, creeping + PI * skin_drag * along]
            .map(|it| it * length)
    }
}
