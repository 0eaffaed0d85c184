//! Kinematic bodies: what a script moves.

use crate::collision::pair::FIRST_OBSTACLE;
use crate::{Model, Pose, Script, Shape, Vector};

/// A script and all that it moves. The gate holds a kinematic body as one, so it keeps its shape.
#[derive(Clone, Debug)]
pub(crate) struct KinematicBody<const D: usize> {
    pub object: u32,
    pub script: Script<D>,
    pub top_rates: [f64; 2],
    /// Each particle with where it was drawn.
    pub particles: Vec<(u32, Vector<D>)>,
    pub obstacle: Option<usize>,
}

impl<const D: usize> KinematicBody<D> {
    pub fn nodes(&self) -> impl Iterator<Item = u32> {
        let obstacle = self.obstacle.map(|index| FIRST_OBSTACLE + index as u32);
        self.particles.iter().map(|&(particle, _)| particle).chain(obstacle)
    }

    /// The greatest speed of anything on the kinematic body in the `seconds` from `time`, or `None` if it has
    /// reached `pose` and stays there.
    pub fn speed_during(
        &self,
        model: &Model<D>,
        pose: Pose<D>,
        time: f64,
        seconds: f64,
    ) -> Option<f64> {
        let [speed, spin] = self.script.rates_during(pose, time, seconds, self.top_rates)?;
        let centre = self.obstacle.map(|index| model.obstacles[index].shape.origin());
        let drawn = self.particles.iter().map(|&(_, drawn)| drawn).chain(centre);
        Some(
            speed
                + spin
                    * drawn.map(|point| (point - self.script.pivot).length()).fold(0.0, f64::max),
        )
    }

    /// Writes where everything that the kinematic body moves is in `pose`.
    pub fn place(
        &self,
        model: &Model<D>,
        pose: Pose<D>,
        positions: &mut [Vector<D>],
        shapes: &mut [Shape<D>],
    ) {
        let transform = self.script.transform(pose);
        for &(particle, drawn) in &self.particles {
            positions[particle as usize] = transform.point(drawn);
        }
        if let Some(index) = self.obstacle {
            shapes[index] = match model.obstacles[index].shape {
                Shape::Plane { point, normal } => Shape::Plane {
                    point: transform.point(point),
                    normal: transform.direction(normal).direction(),
                },
                Shape::Sphere { center, radius } => {
                    Shape::Sphere { center: transform.point(center), radius }
                }
            };
        }
    }
}
