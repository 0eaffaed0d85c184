//! Kinematic bodies: what a script or an animation moves.

use std::sync::Arc;

use super::animation::Deformation;
use crate::collision::pair::FIRST_OBSTACLE;
use crate::{Model, Pose, Script, Shape, Vector};

/// A vertex that lags its animation gains on it at its lag over this many seconds, ...
const CATCH_UP_TIME: f64 = 0.05;

/// ... and at this many m/s more, so that it arrives.
const CATCH_UP_SPEED: f64 = 0.01;

/// A script and all that it moves. The gate holds it as one, so it keeps its shape. If it deforms, each vertex is held apart.
#[derive(Clone)]
pub(crate) struct KinematicBody<const D: usize> {
    pub object: u32,
    pub script: Script<D>,
    pub top_rates: [f64; 2],
    /// It comes before the script.
    pub deformation: Option<Arc<Deformation<D>>>,
    pub particles: Vec<Carried<D>>,
    pub obstacle: Option<usize>,
}

/// A particle of a kinematic body.
#[derive(Clone, Copy)]
pub(crate) struct Carried<const D: usize> {
    pub particle: u32,
    pub drawn: Vector<D>,
    /// Its place in any deformation.
    pub vertex: u32,
}

fn catch_up_speed(lag: f64) -> f64 {
    if lag > 0.0 { lag / CATCH_UP_TIME + CATCH_UP_SPEED } else { 0.0 }
}

impl<const D: usize> KinematicBody<D> {
    pub fn nodes(&self) -> impl Iterator<Item = u32> {
        let obstacle = self.obstacle.map(|index| FIRST_OBSTACLE + index as u32);
        self.particles.iter().map(|it| it.particle).chain(obstacle)
    }

    /// The greatest speed of anything on the kinematic body in the `seconds` from `time`, or `None` if it has
    /// reached `pose` and these `positions`, and stays there. If it deforms, only the vertices that are `wanted` count.
    pub fn speed_during(
        &self,
        model: &Model<D>,
        (pose, positions): (Pose<D>, &[Vector<D>]),
        time: f64,
        seconds: f64,
        wanted: &dyn Fn(u32) -> bool,
    ) -> Option<f64> {
        if self.deformation.is_some() {
            let middle = time + 0.5 * seconds;
            let [middle, end] =
                [middle, time + seconds].map(|it| self.aims(self.script.pose_at(it), it));
            let speed = |(k, (start, it)): (usize, (Vector<D>, &Carried<D>))| {
                let half = (middle[k] - start).length().max((end[k] - middle[k]).length());
                let lag = (positions[it.particle as usize] - start).length();
                2.0 * half / seconds + catch_up_speed(lag)
            };
            let each = self.aims(pose, time).into_iter().zip(&self.particles).enumerate();
            return Some(each.filter(|it| wanted(it.1.1.particle)).map(speed).fold(0.0, f64::max))
                .filter(|&it| it > 0.0);
        }
        let [speed, spin] = self.script.rates_during(pose, time, seconds, self.top_rates)?;
        let centre = self.obstacle.map(|index| model.obstacles[index].shape.origin());
        let drawn = self.particles.iter().map(|it| it.drawn).chain(centre);
        Some(
            speed
                + spin
                    * drawn.map(|point| (point - self.script.pivot).length()).fold(0.0, f64::max),
        )
    }

    /// Where each of its particles should be at `time`, in `pose`.
    pub fn aims(&self, pose: Pose<D>, time: f64) -> Vec<Vector<D>> {
        let transform = self.script.transform(pose);
        let vertices = self.deformation.as_ref().map(|it| it.vertices(time));
        let own = |it: &Carried<D>| vertices.as_ref().map_or(it.drawn, |at| at[it.vertex as usize]);
        self.particles.iter().map(|it| transform.point(own(it))).collect()
    }

    /// Writes where everything that the kinematic body moves is at `time`, in `pose`.
    pub fn place(
        &self,
        model: &Model<D>,
        (pose, time): (Pose<D>, f64),
        positions: &mut [Vector<D>],
        shapes: &mut [Shape<D>],
    ) {
        for (it, aim) in self.particles.iter().zip(self.aims(pose, time)) {
            positions[it.particle as usize] = aim;
        }
        if let Some(index) = self.obstacle {
            let transform = self.script.transform(pose);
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

    /// Sets the `ends` of a substep of so many `seconds` back by what is left of each vertex's lag. The `aims` go from those
    /// of its start to those of its end, which the ends are at.
    pub fn lag(
        &self,
        aims: &mut [Vector<D>],
        seconds: f64,
        starts: &[Vector<D>],
        ends: &mut [Vector<D>],
    ) {
        for (aim, i) in aims.iter_mut().zip(self.particles.iter().map(|it| it.particle as usize)) {
            let lag = starts[i] - std::mem::replace(aim, ends[i]);
            ends[i] += lag - lag.capped(seconds * catch_up_speed(lag.length()));
        }
    }
}

impl<const D: usize> Model<D> {
    /// Where a particle was drawn on its kinematic body, if it has one.
    pub(crate) fn drawn_on_mount(&self, particle: u32) -> Option<Vector<D>> {
        let body = self.kinematics.get(self.kinematic[particle as usize] as usize)?;
        body.particles.iter().find(|it| it.particle == particle).map(|it| it.drawn)
    }

    /// Fixes a pinned particle to a kinematic body that keeps its shape.
    pub(crate) fn fix_to(&mut self, mount: u32, particle: u32, drawn: Vector<D>) {
        self.kinematic[particle as usize] = mount;
        self.kinematics[mount as usize].particles.push(Carried { particle, drawn, vertex: 0 });
    }

    /// Whether a mount is a kinematic body that has an animation.
    #[inline]
    pub(crate) fn deforms(&self, mount: u32) -> bool {
        self.kinematics.get(mount as usize).is_some_and(|it| it.deformation.is_some())
    }

    /// Whether an animation moves a node.
    #[inline]
    #[doc(hidden)]
    pub fn is_animated(&self, node: u32) -> bool {
        self.kinematic.get(node as usize).is_some_and(|&mount| self.deforms(mount))
    }

    /// Whether some nodes may pass through each other since nothing among them is simulated: they are all on one rigid mount, or
    /// an animation moves some and the rest are scenery too.
    #[inline]
    pub(crate) fn are_inert(&self, nodes: &[u32]) -> bool {
        let mount = self.mount(nodes[0]);
        if mount.is_none() {
            false
        } else if nodes.iter().any(|&node| self.is_animated(node)) {
            let is_scenery = |node: u32| self.is_scenery[self.object_of(node) as usize];
            nodes.iter().all(|&node| self.mount(node).is_some() && is_scenery(node))
        } else {
            nodes[1..].iter().all(|&node| self.mount(node) == mount)
        }
    }
}
