//! The numbers of a view frame: whole steps of a grid, stored as differences from the frame before.

use std::array::from_fn;

use sinew_core::{BodyMotion, Vector};
use sinew_frame::Quaternion;

use super::wire::v2::TURN_STEP;

/// Rounds places and rigid bodies, and reads them back.
#[derive(Clone, Copy)]
pub struct Grid {
    /// Metres.
    pub step: f64,
    pub dimension: usize,
}

impl Grid {
    pub fn of_place(self, place: Vector<3>) -> impl Iterator<Item = i64> {
        place.0.into_iter().take(self.dimension).map(move |x| (x / self.step).round() as i64)
    }

    /// The place that some steps start with.
    pub fn place(self, steps: &[i64]) -> Vector<3> {
        Vector(from_fn(|k| if k < self.dimension { steps[k] as f64 * self.step } else { 0.0 }))
    }

    /// Which numbers of a quaternion and then a spin are stored.
    fn turning(self) -> &'static [usize] {
        if self.dimension == 2 { &[0, 3, 6] } else { &[0, 1, 2, 3, 4, 5, 6] }
    }

    /// How many numbers a body has.
    pub fn body_width(self) -> usize {
        2 * self.dimension + self.turning().len()
    }

    pub fn of_body(self, body: &BodyMotion<3>) -> impl Iterator<Item = i64> + use<> {
        let (Quaternion(Vector([w, x, y, z])), spin) = (Quaternion::of(&body.rotation), body.spin);
        let all = [w, x, y, z, spin[0], spin[1], spin[2]];
        let turning = self.turning().iter().map(move |&k| (all[k] / TURN_STEP).round() as i64);
        self.of_place(body.position).chain(self.of_place(body.velocity)).chain(turning)
    }

    pub fn body(self, object: u32, steps: &[i64]) -> BodyMotion<3> {
        let mut all = [0.0; 7];
        for (&k, &steps) in self.turning().iter().zip(&steps[2 * self.dimension..]) {
            all[k] = steps as f64 * TURN_STEP;
        }
        let [w, x, y, z, spin @ ..] = all;
        let centre = [steps, &steps[self.dimension..]].map(|steps| self.place(steps));
        BodyMotion::new(object, centre, Quaternion(Vector([w, x, y, z])).rotation(), Vector(spin))
    }
}

/// A list of rows as the frame before had it. A row that it lacks starts from the row before.
#[derive(Clone, Default)]
pub struct Differences(Vec<i64>);

impl Differences {
    /// The moves that lead to these `steps`, of which a row has `width`. `None` stays where it is.
    pub fn encode(
        &mut self,
        steps: impl Iterator<Item = Option<i64>>,
        width: usize,
    ) -> impl Iterator<Item = i64> {
        steps.enumerate().map(move |(index, steps)| {
            let value = self.entry(index, width);
            let from = std::mem::replace(value, steps.unwrap_or(*value));
            value.wrapping_sub(from)
        })
    }

    /// The steps that these `moves` lead to.
    pub fn decode(&mut self, moves: &[i64], width: usize) -> &[i64] {
        for (index, &moved) in moves.iter().enumerate() {
            let value = self.entry(index, width);
            *value = value.wrapping_add(moved);
        }
        &self.0[..moves.len()]
    }

    fn entry(&mut self, index: usize, width: usize) -> &mut i64 {
        if index == self.0.len() {
            self.0.push(index.checked_sub(width).map_or(0, |before| self.0[before]));
        }
        &mut self.0[index]
    }
}
