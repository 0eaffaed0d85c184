//! The velocity of a fluid at any place and time.

use std::f64::consts::TAU;

use sinew_core::Vector;

use crate::schema::Coordinates;
use crate::{Fault, parameters};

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

/// The gusts are this many plane waves. Each moves the fluid across its own heading, so none
/// compresses it.
const WAVES: usize = 6;

/// Radians from one wave's heading to the next. The golden angle spreads any number evenly.
const TURN: f64 = 2.399_963_229_728_653;

/// One wave: `sway` × sin(`heading` · place + `rate` × time + `phase`).
struct Wave<const D: usize> {
    sway: Vector<D>,
    heading: Vector<D>,
    rate: f64,
    phase: f64,
}

pub(super) struct Current<const D: usize> {
    mean: Vector<D>,
    shear: Vector<D>,
    waves: Vec<Wave<D>>,
}

impl Flow {
    pub(super) fn current<const D: usize>(&self) -> Result<Current<D>, Fault> {
        let (mean, shear) = (self.flow.vector(), self.shear.vector());
        if shear[1] != 0.0 {
            return Err(Fault::invalid(
                "shear",
                "its y must be 0, or the fluid would be compressed",
            ));
        }
        let waves = (0..WAVES).filter(|_| self.gust > 0.0).map(|index| self.wave(index)).collect();
        Ok(Current { mean, shear, waves })
    }

    fn wave<const D: usize>(&self, index: usize) -> Wave<D> {
        let (share, angle) = ((index as f64 + 0.5) / WAVES as f64, TURN * (index + 1) as f64);
        let ((sine, cosine), z) = (libm::sincos(angle), 2.0 * share - 1.0);
        let level = (1.0 - z * z).sqrt();
        let heading = Vector([level * cosine, level * sine, z]).resized::<D>().direction();
        let axes = heading.basis();
        let across = if D == 2 { axes[1] } else { axes[1] * cosine + axes[D - 1] * sine };
        // Wavelengths span two octaves. The ratios are irrational, so the pattern never repeats.
        let scale = libm::exp2(z);
        Wave {
            sway: across * (self.gust * (2.0 / WAVES as f64).sqrt()),
            heading: heading * (TAU * scale / self.gust_size),
            rate: TAU * scale.sqrt() / self.gust_period,
            phase: angle * angle,
        }
    }
}

impl<const D: usize> Current<D> {
    pub fn is_steady(&self) -> bool {
        self.waves.is_empty()
    }

    pub fn at(&self, place: Vector<D>, time: f64) -> Vector<D> {
        let carried = place - self.mean * time;
        self.waves.iter().fold(self.mean + self.shear * place[1], |sum, wave| {
            sum + wave.sway * libm::sin(wave.heading.dot(carried) + wave.rate * time + wave.phase)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::check;

    fn gusts_have_their_speed_and_compress_nothing<const D: usize>() {
        let flow = Flow { gust: 1.5, ..check::defaults().unwrap() };
        let (current, mut squares) = (flow.current::<D>().unwrap(), 0.0);
        for index in 0..4000 {
            let time = 0.173 * f64::from(index);
            let place = Vector([0.31, -0.47, 0.59]).resized() * f64::from(index);
            let slope = |k: usize| {
                let at = |by: f64| current.at(place + Vector::axis(k) * by, time)[k];
                (at(1e-5) - at(-1e-5)) / 2e-5
            };
            assert!((0..D).map(slope).sum::<f64>().abs() < 1e-5);
            squares += current.at(place, time).length_squared() / 4000.0;
        }
        assert!((squares.sqrt() - 1.5).abs() < 0.03, "{}", squares.sqrt());
    }

    #[test]
    fn gusts_are_as_stated_in_both_dimensions() {
        gusts_have_their_speed_and_compress_nothing::<2>();
        gusts_have_their_speed_and_compress_nothing::<3>();
    }
}
