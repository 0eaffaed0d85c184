//! Specks that the flow carries, to show it. They act on nothing.

use sinew_core::Vector;

use super::kernel::Stencil;
use super::navier_stokes::NavierStokes;
use super::staggered::Staggered;

/// There is one for so many cells of the slice, up to the second number.
const SPACING: [usize; 2] = [4, 2000];

/// In 3D one that is more than this many cells from the slice goes back to where it started.
const DEPTH: f64 = 2.0;

/// The steps of a sequence that covers a square evenly (Roberts 2018). Its rows are broken up by a jitter of about its spacing.
const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

/// Where each starts, in this layer of cells.
pub(super) fn homes<const D: usize>(
    grid: &Staggered<D>,
    slice: usize,
) -> impl ExactSizeIterator<Item = Vector<D>> {
    let (cells, size) = (grid.cells, grid.size());
    let count = (cells.counts[0] * cells.counts[1] / SPACING[0]).min(SPACING[1]);
    let spacing = (count as f64).sqrt().recip();
    (0..count).map(move |index| {
        let share =
            |step: f64, times: usize| (step * times as f64) - (step * times as f64) as u64 as f64;
        let [x, y] = [0, 1].map(|k| {
            share(share(STEPS[k], index) + spacing * share(STEPS[k], index * index), 1) * size[k]
        });
        cells.min + Vector([x, y, (slice as f64 + 0.5) * cells.cell]).resized()
    })
}

/// Moves them by the midpoint rule. One that leaves by a side comes in at the other.
pub(super) fn carry<const D: usize>(
    fluid: &NavierStokes<D>,
    slice: usize,
    tracers: &mut [Vector<D>],
    duration: f64,
) {
    let (grid, size) = (&fluid.grid, fluid.grid.size());
    let velocity = |place: Vector<D>| Stencil::at(grid, place).gather(grid, &fluid.velocity);
    for (place, home) in tracers.iter_mut().zip(homes(grid, slice)) {
        *place += velocity(*place + velocity(*place) * (0.5 * duration)) * duration;
        for k in (0..2).filter(|&k| grid.is_periodic() || grid.stream == Some(k)) {
            place[k] -= size[k] * ((place[k] - grid.cells.min[k]) / size[k]).floor();
        }
        if !grid.holds(*place)
            || (D == 3 && (place[D - 1] - home[D - 1]).abs() > DEPTH * grid.cells.cell)
        {
            *place = home;
        }
    }
}
