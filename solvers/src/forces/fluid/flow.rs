//! The velocity of a fluid at any place and time: a mean, a shear, and gusts.
//!
//! The gusts are synthetic turbulence, a sum of Fourier modes (Kraichnan 1970) that the mean carries along:
//!
//! ```text
//! u = ū + s y + Σ aᵢ sin(kᵢ · (x − ū t) + ωᵢ t + φᵢ)
//! ```
//!
//! Each aᵢ is at right angles to its kᵢ, so the flow has no divergence.

use std::f64::consts::TAU;

use sinew_core::lanes::{Eight, Lanes, Packed};
use sinew_core::{Vector, with_lanes};

/// How many modes make the gusts.
const MODES: usize = 6;

/// Radians from one wave vector to the next. It spreads any number of them evenly.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// Adding this, 1.5 × 2⁵², rounds a number to a whole one.
const ROUNDING: f64 = 6_755_399_441_055_744.0;

/// (−1)ⁿ / (2n + 1)!, from n = 7 down.
const TAYLOR: [f64; 8] = [
    -1.0 / 1_307_674_368_000.0,
    1.0 / 6_227_020_800.0,
    -1.0 / 39_916_800.0,
    1.0 / 362_880.0,
    -1.0 / 5_040.0,
    1.0 / 120.0,
    -1.0 / 6.0,
    1.0,
];

/// How a fluid moves. A 2D world ignores z.
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    /// ū, in m/s.
    pub mean: Vector<3>,
    /// s, per second. Its y must be 0.
    pub shear: Vector<3>,
    /// The root mean square speed of the gusts, in m/s.
    pub gust: f64,
    /// Their typical wavelength, in metres.
    pub gust_size: f64,
    /// Their typical period, in seconds.
    pub gust_period: f64,
}

/// The terms of the sum, one in each lane. Angles are in turns.
#[derive(Default)]
struct Modes<const D: usize> {
    amplitude: Packed<Eight, D>,
    wave_vector: Packed<Eight, D>,
    frequency: Eight,
    phase: Eight,
}

pub(super) struct VelocityField<const D: usize> {
    mean: Vector<D>,
    shear: Vector<D>,
    gusts: Option<Modes<D>>,
}

/// sin 2πx to 1e-11, by its Taylor series over the quarter turn either side of 0.
#[inline(always)]
fn sine<L: Lanes>(turns: L) -> L {
    let from_crest = turns - 0.25;
    let whole = (from_crest + ROUNDING) - ROUNDING;
    // Past 2⁵¹ turns no fraction is left, and the rounding may be out by more than half.
    let angle = ((from_crest - whole).size().lesser(turns.all(0.5)) - 0.25) * -TAU;
    let (square, mut sum) = (angle * angle, turns.all(0.0));
    for coefficient in TAYLOR {
        sum = sum * square + coefficient;
    }
    sum * angle
}

impl<const D: usize> Modes<D> {
    fn new(flow: &Flow) -> Self {
        let mut modes = Self::default();
        for index in 0..MODES {
            let (share, angle) =
                ((index as f64 + 0.5) / MODES as f64, GOLDEN_ANGLE * (index + 1) as f64);
            let ((sine, cosine), z) = (libm::sincos(angle), 2.0 * share - 1.0);
            let level = (1.0 - z * z).sqrt();
            let heading = Vector([level * cosine, level * sine, z]).resized::<D>().direction();
            let axes = heading.basis();
            let across = if D == 2 { axes[1] } else { axes[1] * cosine + axes[D - 1] * sine };
            // Wavelengths span two octaves. The ratios are irrational, so the pattern never repeats.
            let scale = libm::exp2(z);
            modes.amplitude.set(index, across * (flow.gust * (2.0 / MODES as f64).sqrt()));
            modes.wave_vector.set(index, heading * (scale / flow.gust_size));
            modes.frequency.0[index] = scale.sqrt() / flow.gust_period;
            modes.phase.0[index] = angle * angle / TAU;
        }
        modes
    }

    #[inline(always)]
    fn sum<L: Lanes<Pack = Eight>>(&self, zero: L, place: Vector<D>, time: f64) -> Vector<D> {
        let turns = zero.vectors(&self.wave_vector).dot(zero.spread(place))
            + (zero.load(&self.frequency) * time + zero.load(&self.phase));
        let (terms, mut sum) = ((zero.vectors(&self.amplitude) * sine(turns)).pack(), Vector::ZERO);
        for lane in 0..MODES {
            sum += terms.get(lane);
        }
        sum
    }
}

impl<const D: usize> VelocityField<D> {
    pub fn new(flow: &Flow) -> Self {
        let gusts = (flow.gust > 0.0).then(|| Modes::new(flow));
        Self { mean: flow.mean.resized(), shear: flow.shear.resized(), gusts }
    }

    pub fn is_steady(&self) -> bool {
        self.gusts.is_none()
    }

    #[inline]
    pub fn at(&self, place: Vector<D>, time: f64) -> Vector<D> {
        let steady = self.mean + self.shear * place[1];
        let Some(gusts) = &self.gusts else { return steady };
        steady + with_lanes!(zero => gusts.sum(zero, place - self.mean * time, time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gusts_have_their_speed_and_compress_nothing<const D: usize>() {
        let (mean, shear) = (Vector::ZERO, Vector::ZERO);
        let flow = Flow { mean, shear, gust: 1.5, gust_size: 2.0, gust_period: 3.0 };
        let (field, mut squares) = (VelocityField::<D>::new(&flow), 0.0);
        for index in 0..4000 {
            let time = 0.173 * f64::from(index);
            let place = Vector([0.31, -0.47, 0.59]).resized() * f64::from(index);
            let slope = |k: usize| {
                let at = |by: f64| field.at(place + Vector::axis(k) * by, time)[k];
                (at(1e-5) - at(-1e-5)) / 2e-5
            };
            assert!((0..D).map(slope).sum::<f64>().abs() < 1e-5);
            squares += field.at(place, time).length_squared() / 4000.0;
        }
        assert!((squares.sqrt() - 1.5).abs() < 0.03, "{}", squares.sqrt());
    }

    #[test]
    fn the_sine_is_right_over_many_turns() {
        for turns in (-2000..2000).map(|k| 0.0137 * f64::from(k)) {
            assert!((sine(turns) - libm::sin(TAU * turns)).abs() < 1e-11, "{turns}");
        }
    }

    #[test]
    fn gusts_are_as_stated_in_both_dimensions() {
        gusts_have_their_speed_and_compress_nothing::<2>();
        gusts_have_their_speed_and_compress_nothing::<3>();
    }
}
