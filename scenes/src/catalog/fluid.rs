//! The keys of the `fluid` force. Its physics is in `sinew-solvers`.

use std::array::from_fn;
use std::sync::Arc;

use sinew_core::limits::{MAX_FLUID_CELLS, MAX_FLUID_STEPS, MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Force, Vector};
use sinew_solvers::forces::{self, stable_rate, two_digits};

use crate::schema::Coordinates;
use crate::{Context, Fault, ForceKind, choices, parameters};

/// Fewest cells along an axis.
const FEWEST_CELLS: f64 = 4.0;

/// The viscosities of air and of water in Pa·s, and the density that divides them.
const VISCOSITIES: [f64; 2] = [1.8e-5, 1e-3];
const LIQUID: f64 = 100.0;

/// The share of the most steps in a tick that a fluid may need before anything stirs it.
const UNSTIRRED: f64 = 0.25;

parameters! {
    /// [Air or water](fluids.md). It drags on faces, edges and loose particles, and with a `grid` they stir it.
    pub(crate) struct Fluid {
        /// Air has 1.2, and water 1000.
        density: f64 = default(1000.0).unit("kg/m³").at_least(0.0),
        /// The coefficient of drag for flow that meets a surface squarely.
        pressure_drag: f64 = default(1.2).at_least(0.0),
        /// The coefficient of drag for flow along a surface, on each wet side.
        skin_drag: f64 = default(0.01).at_least(0.0),
        /// Whether it bears things up by the weight of what they displace. Left out, it does only if it has a `grid`.
        buoyancy: Option<bool>,
        /// The height of its surface above the origin, against gravity. Left out, it is everywhere.
        level: Option<f64> = shift(),
        /// The box in which it is simulated. Left out, it only drags.
        grid: Option<Grid>,
        /// Its viscosity in that. Left out, water's, or air's if its `density` is under 100.
        viscosity: Option<f64> = unit("Pa·s").at_least(0.0),
        ..flow: Flow,
    }
}

parameters! {
    /// How a fluid moves.
    pub(crate) struct Flow {
        /// Its mean velocity, where y is 0.
        flow: Coordinates = default([0.0; 3]).unit("m/s"),
        /// What that gains for each metre of y. It has no part along y.
        shear: Coordinates = default([0.0; 3]).unit("1/s"),
        /// The root mean square speed of the eddies that it carries along.
        gust: f64 = default(0.0).unit("m/s").at_least(0.0),
        /// Their typical wavelength.
        gust_size: f64 = default(2.0).unit("m").at_least(1e-6),
        /// The typical time in which one comes and goes.
        gust_period: f64 = default(3.0).unit("s").at_least(1e-3),
    }
}

choices! {
    /// What a fluid does at the sides of its grid.
    enum Sides {
        Walls = "walls",
        Periodic = "periodic",
        Tunnel = "tunnel",
        Channel = "channel",
    }
}

parameters! {
    /// The cells in which a fluid is simulated.
    pub(crate) struct Grid {
        /// Its lowest corner.
        min: Coordinates = place(),
        /// Its highest, which is moved out to a whole number of cells.
        max: Coordinates = place(),
        /// The width of a cell.
        cell: f64 = unit("m").at_least(MIN_LENGTH).at_most(WORLD_SIZE),
        /// What the fluid [does at them](fluids.md#the-sides).
        sides: Sides = default("walls"),
        /// In 3D, the z at which pictures show it. Left out, the middle.
        slice: Option<f64> = shift(),
    }
}

/// How many cells span each axis of a box of this `size`.
fn counts<const D: usize>(size: Vector<D>, cell: f64) -> [f64; D] {
    size.0.map(|length| (length / cell - 1e-6).ceil())
}

/// The least size of cell from this one up that `is_fit`, to two digits.
fn coarser(cell: f64, is_fit: impl Fn(f64) -> bool) -> Option<f64> {
    let sizes = std::iter::successors(Some(two_digits(cell, true)), |it| {
        Some(two_digits(1.001 * it, true))
    });
    sizes.take_while(|&it| it <= WORLD_SIZE).find(|&it| is_fit(it))
}

impl Grid {
    /// For this kinematic viscosity and `flow`, at so many ticks a second.
    fn build<const D: usize>(
        &self,
        density: f64,
        viscosity: f64,
        flow: Vector<D>,
        rate: f64,
    ) -> Result<forces::Grid, Fault> {
        let (min, cell) = (self.min.vector::<D>(), self.cell);
        let size = self.max.vector() - min;
        let thinnest = size.0.into_iter().fold(f64::INFINITY, f64::min);
        if thinnest <= 0.0 {
            return Err(Fault::invalid("max", "it must be above `min` along every axis"));
        }
        let cells = |cell: f64| counts(size, cell).iter().product::<f64>();
        let steps =
            |cell: f64| stable_rate(cell, &flow.0.map(f64::abs), viscosity / density) / rate;
        let (most_cells, most_steps) =
            (MAX_FLUID_CELLS as f64, UNSTIRRED * f64::from(MAX_FLUID_STEPS));
        let is_deep = |cell: f64| counts(size, cell).iter().all(|&it| it >= FEWEST_CELLS);
        let cause = if cells(cell) > most_cells {
            Some(format!(
                "the grid would have {:.0} cells, and the limit is {most_cells}",
                cells(cell)
            ))
        } else if steps(cell) > most_steps {
            let cause = "the fluid's flow and viscosity would need more than the limit of";
            Some(format!("{cause} {most_steps} steps in a tick"))
        } else {
            None
        };
        if let Some(cause) = cause {
            let advice =
                match coarser(cell, |it| cells(it) <= most_cells && steps(it) <= most_steps) {
                    Some(cell) if is_deep(cell) => format!("{cause}; {cell} m would do"),
                    _ => format!("{cause}; no larger cell leaves four along every axis"),
                };
            return Err(Fault::invalid("cell", advice));
        }
        if !is_deep(cell) {
            let needed = two_digits(thinnest / FEWEST_CELLS, false);
            return Err(Fault::invalid(
                "cell",
                format!("the grid needs four cells along every axis; {needed} m would do"),
            ));
        }
        let counts = from_fn(|k| counts(size, cell).get(k).map_or(1, |&it| it as usize));
        let slice = match self.slice.map(|z| (z - min[D - 1]) / cell) {
            None => counts[2] / 2,
            Some(_) if D == 2 => {
                return Err(Fault::meaningless("slice", "a 2D picture shows the whole grid"));
            }
            Some(layer) if (0.0..=counts[2] as f64).contains(&layer) => {
                (layer as usize).min(counts[2] - 1)
            }
            Some(_) => return Err(Fault::invalid("slice", "it must be within the grid")),
        };
        let sides = match self.sides {
            Sides::Walls => forces::Sides::Walls,
            Sides::Periodic => forces::Sides::Periodic,
            Sides::Tunnel => forces::Sides::Tunnel,
            Sides::Channel => forces::Sides::Channel,
        };
        Ok(forces::Grid { min: min.resized(), cell, counts, sides, slice, viscosity })
    }
}

impl Fluid {
    fn grid<const D: usize>(&self, grid: &Grid, rate: f64) -> Result<forces::Grid, Fault> {
        let (flow, shear) = (self.flow.flow.vector::<D>(), self.flow.shear.vector::<D>());
        let axes = flow.0.iter().filter(|&&it| it != 0.0).count();
        let faults = [
            (self.density < 1e-6, "density", "with a `grid` it must be at least 1e-6"),
            (self.level.is_some(), "level", "a fluid with a `grid` has no surface"),
            (self.flow.gust > 0.0, "gust", "a fluid with a `grid` makes its own eddies"),
            (
                shear != Vector::ZERO,
                "shear",
                "a fluid with a `grid` has none but what its sides give it",
            ),
            (
                axes > 0 && grid.sides == Sides::Walls,
                "flow",
                "nothing flows through walls; give the grid other `sides`",
            ),
            (
                axes > 1 && grid.sides != Sides::Periodic,
                "flow",
                "in a tunnel or a channel it must be along one axis",
            ),
        ];
        if let Some((_, key, advice)) = faults.into_iter().find(|it| it.0) {
            return Err(Fault::invalid(key, advice));
        }
        let viscosity = self.viscosity.unwrap_or(VISCOSITIES[usize::from(self.density >= LIQUID)]);
        grid.build(self.density, viscosity, flow, rate).map_err(|fault| fault.at("grid"))
    }
}

impl ForceKind for Fluid {
    fn build<const D: usize>(&self, context: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        let Self { density, pressure_drag, skin_drag, level, .. } = *self;
        let Flow { flow, shear, gust, gust_size, gust_period } = self.flow;
        let (mean, shear) = (flow.vector(), shear.vector());
        if shear[1] != 0.0 {
            let advice = "its y must be 0, or the fluid would be compressed";
            return Err(Fault::invalid("shear", advice));
        }
        if self.viscosity.is_some() && self.grid.is_none() {
            return Err(Fault::meaningless("viscosity", "only a fluid with a `grid` has one"));
        }
        let grid =
            self.grid.as_ref().map(|grid| self.grid::<D>(grid, context.rate())).transpose()?;
        let flow = forces::Flow { mean, shear, gust, gust_size, gust_period };
        let buoyancy = self.buoyancy.unwrap_or(grid.is_some());
        Ok(forces::fluid(forces::Fluid {
            density,
            pressure_drag,
            skin_drag,
            buoyancy,
            level,
            flow,
            grid,
        }))
    }
}
