//! Curls: a helix that winds round a line, and opens from it over half a turn.

use std::f64::consts::TAU;

use sinew_core::Vector;
use sinew_core::limits::WORLD_SIZE;

use super::polyline::Polyline;
use crate::{Fault, parameters};

/// The segments that a turn is given, and the fewest that it may have.
const SEGMENTS_A_TURN: [f64; 2] = [8.0, 3.0];

/// Steps in which each segment's part of a curl is traced.
pub(super) const TRACED: u32 = 8;

parameters! {
    /// How a strand is [curled](#twist-and-curls).
    pub(super) struct Curl {
        /// The radius of its curls, which are right-handed. At 0 it has none.
        curl: f64 = default(0.0).unit("m").at_least(0.0).at_most(WORLD_SIZE),
        /// The distance from one turn of a curl to the next.
        pitch: f64 = default(0.02).unit("m").at_least(1e-4).at_most(WORLD_SIZE),
    }
}

impl Curl {
    pub fn exists(&self) -> bool {
        self.curl > 0.0
    }

    /// The turns in so many `metres` of strand.
    pub fn turns_in(&self, metres: f64) -> f64 {
        metres / Vector([TAU * self.curl, self.pitch]).length()
    }

    /// The turns along so many `metres` of its axis.
    pub fn turns_along(&self, metres: f64) -> f64 {
        metres / self.pitch
    }

    /// The segments for so many `turns`, if none are given.
    pub fn segments(&self, turns: f64) -> u32 {
        if self.exists() { (SEGMENTS_A_TURN[0] * turns).ceil() as u32 } else { 0 }
    }

    /// Whether so many `segments` can follow so many `turns`.
    pub fn check(&self, segments: u32, turns: f64) -> Result<(), Fault> {
        let fewest = (SEGMENTS_A_TURN[1] * turns).ceil();
        match self.exists() && f64::from(segments) < fewest {
            true => Err(Fault::invalid("segments", format!("its curls need at least {fewest}"))),
            false => Ok(()),
        }
    }

    /// The place about the x axis after so many `turns`, with so many `left` before it has closed again.
    pub fn at(&self, turns: f64, left: f64) -> Vector<3> {
        let (opened, (sine, cosine)) =
            ((2.0 * turns.min(left)).min(1.0), libm::sincos(TAU * turns));
        let radius = self.curl * opened * opened * (3.0 - 2.0 * opened);
        Vector([self.pitch * turns, radius * cosine, radius * sine])
    }

    /// A finely traced line that winds round an open `axis`, and has the same ends, to be cut into so many `segments`.
    pub fn wind<const D: usize>(
        &self,
        axis: &Polyline<D>,
        segments: u32,
    ) -> Result<Polyline<D>, Fault> {
        let (steps, turns) = (segments * TRACED, self.turns_along(axis.lengths.iter().sum()));
        self.check(segments, turns)?;
        let (centres, mut side) = (axis.resample(&axis.points, steps), Vector::axis(2));
        // The axis is taken over a turn, so that the curls go smoothly round its corners.
        let span = ((0.5 * f64::from(steps) / turns) as usize).clamp(1, steps as usize);
        let place = |(k, &centre): (usize, &Vector<D>)| {
            let along: Vector<3> = (centres[(k + span).min(steps as usize)]
                - centres[k.saturating_sub(span)])
            .direction()
            .resized();
            side = Some(side.across(along))
                .filter(|it| it.length() > 1e-6)
                .map_or(along.basis()[1], Vector::direction);
            let done = turns * k as f64 / f64::from(steps);
            let Vector([_, first, second]) = self.at(done, turns - done);
            centre + (side * first + along.cross(side) * second).resized()
        };
        Polyline::new(centres.iter().enumerate().map(place).collect(), false)
            .map_err(|_| Fault::invalid("segments", "they would be too short"))
    }
}
