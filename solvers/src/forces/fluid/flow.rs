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

use sinew_core::Vector;

/// How many modes make the gusts.
const MODES: usize = 6;

/// Radians from one wave vector to the next. It spreads any number of them evenly.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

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

/// One term of the sum.
struct Mode<const D: usize> {
    amplitude: Vector<D>,
    wave_vector: Vector<D>,
    frequency: f64,
    phase: f64,
}

pub(super) struct VelocityField<const D: usize> {
    mean: Vector<D>,
    shear: Vector<D>,
    modes: Vec<Mode<D>>,
}

impl<const D: usize> Mode<D> {
    fn new(flow: &Flow, index: usize) -> Self {
        let (share, angle) =
            ((index as f64 + 0.5) / MODES as f64, GOLDEN_ANGLE * (index + 1) as f64);
        let ((sine, cosine), z) = (libm::sincos(angle), 2.0 * share - 1.0);
        let level = (1.0 - z * z).sqrt();
        let heading = Vector([level * cosine, level * sine, z]).resized::<D>().direction();
        let axes = heading.basis();
        let across = if D == 2 { axes[1] } else { axes[1] * cosine + axes[D - 1] * sine };
        // Wavelengths span two octaves. The ratios are irrational, so the pattern never repeats.
        let scale = libm::exp2(z);
        Self {
            amplitude: across * (flow.gust * (2.0 / MODES as f64).sqrt()),
            wave_vector: heading * (TAU * scale / flow.gust_size),
            frequency: TAU * scale.sqrt() / flow.gust_period,
            phase: angle * angle,
        }
    }
}

impl<const D: usize> VelocityField<D> {
    pub fn new(flow: &Flow) -> Self {
        let modes = (0..MODES).filter(|_| flow.gust > 0.0).map(|index| Mode::new(flow, index));
        Self { mean: flow.mean.resized(), shear: flow.shear.resized(), modes: modes.collect() }
    }

    pub fn is_steady(&self) -> bool {
        self.modes.is_empty()
    }

    pub fn at(&self, place: Vector<D>, time: f64) -> Vector<D> {
        let carried = place - self.mean * time;
        self.modes.iter().fold(self.mean + self.shear * place[1], |sum, mode| {
            let angle = mode.wave_vector.dot(carried) + mode.frequency * time + mode.phase;
            sum + mode.amplitude * libm::sin(angle)
        })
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
    fn gusts_are_as_stated_in_both_dimensions() {
        gusts_have_their_speed_and_compress_nothing::<2>();
        gusts_have_their_speed_and_compress_nothing::<3>();
    }
}
