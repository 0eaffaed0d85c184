//! Incompressible, viscous flow. The hydrostatic pressure is left out, since buoyancy stands for it.
//!
//! ```text
//! ∂u/∂t + ∇·(u u − ν ∇u) = f − ∇p        ∇·u = 0
//! ```
//!
//! A step has the three stages of Wicker and Skamarock (2002), and each ends with an exact projection. Differences are centred, which
//! keeps the energy. Where viscosity cannot smooth what a cell is too wide for, a fourth difference takes that much and little else:
//!
//! ```text
//! flux += max(0, |u| − 2ν/h) δ³u / 16
//! ```

use std::array::from_fn;

use sinew_core::lanes::{Lanes, Pack, WIDTH};
use sinew_core::{Executor, with_lanes};

use super::staggered::{Faces, GHOSTS, Staggered, indices, with};
use super::transform::Transform;

/// Fewest numbers in a piece of parallel work.
const CHUNK: usize = 8192;

/// The most cells that the flow may cross in a step, summed over the axes. The stages are stable to 1.73.
const COURANT: f64 = 1.3;

/// The most that a step may be times the fastest viscous decay. They are stable to 2.51.
const DECAY: f64 = 2.2;

/// The steps a second that a grid needs for these greatest `speeds` along its axes, and this kinematic `viscosity`.
pub fn stable_rate(cell: f64, speeds: &[f64], viscosity: f64) -> f64 {
    let decay = 4.0 * speeds.len() as f64 * viscosity / (cell * cell);
    speeds.iter().sum::<f64>() / (COURANT * cell) + decay / DECAY
}

pub(super) struct NavierStokes<const D: usize> {
    pub grid: Staggered<D>,
    /// ν, in m²/s.
    viscosity: f64,
    pub velocity: Faces<D>,
    /// What the coming step is to add to that.
    pub push: Faces<D>,
    /// The greatest speed along each axis.
    speeds: [f64; D],
    stages: [Faces<D>; 2],
    transforms: [Transform; D],
    /// p times the step over a cell, and room to transform it.
    pressure: [Vec<f64>; 2],
}

/// What crosses from the second of four faces to the third, at this `speed`. `viscous` is ν / h.
#[inline(always)]
fn flux<L: Lanes>([before, from, to, after]: [L; 4], speed: L, viscous: f64) -> L {
    let (rise, unresolved) = (to - from, (speed.size() - 2.0 * viscous).greater(speed.all(0.0)));
    speed * (from + to) * 0.5 - rise * viscous
        + unresolved * (after - before - rise * 3.0) * (1.0 / 16.0)
}

/// A value in each lane, from this index on.
#[inline(always)]
fn read<L: Lanes>(zero: L, values: &[f64], index: usize) -> L {
    let mut pack = L::Pack::default();
    let lanes = pack.lanes_mut();
    lanes.copy_from_slice(&values[index..index + lanes.len()]);
    zero.load(&pack)
}

/// Shows `work` each row of a part along x, with its first cell and the index of that.
#[inline(always)]
fn each_row<const D: usize>(
    exec: &Executor,
    grid: &Staggered<D>,
    values: &mut [f64],
    work: impl Fn([usize; D], usize, &mut [f64]) + Sync,
) {
    let width = grid.strides[1];
    exec.chunks(values, width * CHUNK.div_ceil(width), |first, rows| {
        for (row, cell) in rows.chunks_exact_mut(width).zip(&grid.rows[first / width..]) {
            if let Some(cell) = *cell {
                work(cell, grid.at(cell), &mut row[GHOSTS..GHOSTS + grid.cells.counts[0]]);
            }
        }
    });
}

impl<const D: usize> NavierStokes<D> {
    pub fn new(grid: Staggered<D>, viscosity: f64) -> Self {
        let counts = grid.cells.counts;
        Self {
            viscosity,
            velocity: grid.zeros(),
            push: grid.zeros(),
            speeds: [0.0; D],
            stages: [grid.zeros(), grid.zeros()],
            transforms: counts.map(|count| Transform::new(count, grid.is_periodic())),
            pressure: from_fn(|_| vec![0.0; counts.iter().product()]),
            grid,
        }
    }

    /// Takes the velocity from a `table` of each part's faces. With none it is undisturbed.
    pub fn load(&mut self, mut table: Option<&[f64]>) {
        for (part, values) in self.velocity.iter_mut().enumerate() {
            let counts = self.grid.face_counts(part);
            for cell in indices(with(counts, 0, 1)) {
                let row = &mut values[self.grid.at(cell)..][..counts[0]];
                match table.as_mut().and_then(|it| it.split_off(..counts[0])) {
                    Some(stored) => row.copy_from_slice(stored),
                    None => (0..row.len())
                        .for_each(|x| row[x] = self.grid.undisturbed(part, with(cell, 0, x))),
                }
            }
            self.grid.fill(values, part);
            self.speeds[part] = Self::greatest(&self.grid, values);
        }
    }

    pub fn store(&self, table: &mut Vec<f64>) {
        table.clear();
        for (part, values) in self.velocity.iter().enumerate() {
            let counts = self.grid.face_counts(part);
            for cell in indices(with(counts, 0, 1)) {
                table.extend_from_slice(&values[self.grid.at(cell)..][..counts[0]]);
            }
        }
    }

    /// The greatest size of a part, which is NaN if any is.
    fn greatest(grid: &Staggered<D>, values: &[f64]) -> f64 {
        let mut most = 0;
        with_lanes!(_zero => for &cell in grid.rows.iter().flatten() {
            for value in &values[grid.at(cell)..][..grid.cells.counts[0]] {
                most = value.abs().to_bits().max(most);
            }
        });
        f64::from_bits(most)
    }

    pub fn rate(&self) -> f64 {
        stable_rate(self.grid.cells.cell, &self.speeds, self.viscosity)
    }

    /// Takes a step, which uses up the push.
    pub fn step(&mut self, exec: &Executor, duration: f64) {
        let [mut last, mut next] =
            self.stages.each_mut().map(|it| it.each_mut().map(std::mem::take));
        exec.each(&mut self.push, |part, push| self.grid.fold(push, part));
        for (stage, share) in [1.0 / 3.0, 0.5, 1.0].into_iter().enumerate() {
            let from = if stage == 0 { &self.velocity } else { &last };
            for (part, values) in next.iter_mut().enumerate() {
                self.advect(exec, from, part, values, [share, duration]);
                self.close(&from[part], part, values, share * duration);
            }
            self.project(exec, &mut next);
            exec.each(&mut next, |part, values| self.grid.fill(values, part));
            std::mem::swap(&mut last, &mut next);
        }
        self.stages = [std::mem::replace(&mut self.velocity, last), next];
        let speeds = exec.chunks(&mut self.push, 1, |part, push| {
            push[0].fill(0.0);
            Self::greatest(&self.grid, &self.velocity[part])
        });
        self.speeds.copy_from_slice(&speeds);
    }

    /// Takes one part a `share` of the way through a step, at the rates that it has in `from`.
    fn advect(
        &self,
        exec: &Executor,
        from: &Faces<D>,
        part: usize,
        values: &mut [f64],
        step: [f64; 2],
    ) {
        each_row(exec, &self.grid, values, |_, first, row| {
            let Some(last) = row.len().checked_sub(WIDTH) else {
                return (0..row.len())
                    .for_each(|i| row[i] = self.advected(0.0, from, part, first + i, step));
            };
            with_lanes!(zero => for i in (0..row.len()).step_by(WIDTH).map(|i| i.min(last)) {
                row[i..i + WIDTH].copy_from_slice(&self.advected(zero, from, part, first + i, step).pack().0);
            });
        });
    }

    /// That for a face in each lane.
    #[inline(always)]
    fn advected<L: Lanes>(
        &self,
        zero: L,
        from: &Faces<D>,
        part: usize,
        index: usize,
        [share, duration]: [f64; 2],
    ) -> L {
        let (strides, own, mut gain) = (self.grid.strides, &from[part][..], zero);
        let (centre, viscous) = (read(zero, own, index), self.viscosity / self.grid.cells.cell);
        for axis in 0..D {
            let (stride, carrier, behind) = (strides[axis], &from[axis][..], index - strides[part]);
            let low = (read(zero, carrier, index) + read(zero, carrier, behind)) * 0.5;
            let high =
                (read(zero, carrier, index + stride) + read(zero, carrier, behind + stride)) * 0.5;
            let (below, above) = (read(zero, own, index - stride), read(zero, own, index + stride));
            gain = gain
                + flux([read(zero, own, index - 2 * stride), below, centre, above], low, viscous)
                - flux([below, centre, above, read(zero, own, index + 2 * stride)], high, viscous);
        }
        let change = read(zero, &self.push[part], index) + gain * (duration / self.grid.cells.cell);
        read(zero, &self.velocity[part], index) + change * share
    }

    /// Sets a part's faces on the two sides across its axis. What leaves is carried out at the speed of the flow, and is as much as enters.
    fn close(&self, from: &[f64], part: usize, values: &mut [f64], duration: f64) {
        let (grid, count) = (&self.grid, self.grid.cells.counts[part]);
        if grid.is_periodic() {
            return grid.fill_across(values, part, part);
        }
        let (side, flow) = (indices(with(grid.cells.counts, part, 1)), grid.flow[part]);
        let [inlet, outlet, inside] =
            if flow < 0.0 { [count, 0, 1] } else { [0, count, count - 1] };
        let (courant, mut lack, mut area) = (flow.abs() * duration / grid.cells.cell, 0.0, 0.0);
        for cell in side.clone() {
            let [inlet, outlet, inside] =
                [inlet, outlet, inside].map(|it| grid.at(with(cell, part, it)));
            let carried = self.velocity[part][outlet] - courant * (from[outlet] - from[inside]);
            (values[inlet], values[outlet]) =
                (grid.undisturbed(part, cell), if flow == 0.0 { 0.0 } else { carried });
            (lack, area) = (lack + values[inlet] - values[outlet], area + 1.0);
        }
        side.for_each(|cell| values[grid.at(with(cell, part, outlet))] += lack / area);
    }

    /// Takes away the gradient that leaves no divergence.
    fn project(&mut self, exec: &Executor, faces: &mut Faces<D>) {
        let Self { grid, transforms, pressure: [pressure, spare], .. } = self;
        let counts = grid.cells.counts;
        let (n, size) = (counts[0], counts[0] * CHUNK.div_ceil(counts[0]));
        let cell_of = |row: usize| from_fn(|k| [0, row % counts[1], row / counts[1]][k]);
        exec.chunks(pressure, size, |first, rows| {
            with_lanes!(_zero => for (row, index) in rows.chunks_exact_mut(n).zip(first / n..) {
                let first = grid.at(cell_of(index));
                row.fill(0.0);
                for (part, stride) in faces.iter().zip(grid.strides) {
                    let (low, high) = (&part[first..][..n], &part[first + stride..][..n]);
                    (0..n).for_each(|i| row[i] += low[i] - high[i]);
                }
            })
        });
        for is_inverse in [false, true] {
            for transform in transforms.iter().rev() {
                transform.pass(exec, pressure, spare, is_inverse);
                std::mem::swap(pressure, spare);
            }
            exec.chunks(if is_inverse { &mut [] } else { pressure }, size, |first, rows| {
                with_lanes!(_zero => for (row, index) in rows.chunks_exact_mut(n).zip(first / n..) {
                    let mode: [usize; D] = cell_of(index);
                    let across: f64 = (1..D).map(|k| transforms[k].eigenvalues[mode[k]]).sum();
                    row.iter_mut().zip(&transforms[0].eigenvalues).for_each(|(it, along)| *it /= along + across);
                    if index == 0 {
                        row[0] = 0.0;
                    }
                })
            });
        }
        let row_of = |cell: [usize; D]| {
            &pressure[n * (1..D).rev().fold(0, |sum, k| sum * counts[k] + cell[k])..][..n]
        };
        for (part, values) in faces.iter_mut().enumerate() {
            each_row(exec, grid, values, |cell, _, row| {
                let (own, wraps) = (row_of(cell), grid.is_periodic());
                let (row, own, below) = match (part, cell[part].checked_sub(1)) {
                    (0, _) => {
                        row[0] -= if wraps { own[0] - own[n - 1] } else { 0.0 };
                        (&mut row[1..], &own[1..], own)
                    }
                    (_, None) if !wraps => return,
                    (_, below) => {
                        (row, own, row_of(with(cell, part, below.unwrap_or(counts[part] - 1))))
                    }
                };
                with_lanes!(_zero => row.iter_mut().zip(own).zip(below).for_each(|((it, own), below)| *it -= own - below));
            });
        }
    }
}
