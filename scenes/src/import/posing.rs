//! Where a mesh's [movement](Movement) has its vertices at a time. It gives the same bits on every machine.
//!
//! ```text
//! x = Σ weight × (the bone's node in the world) × (its inverse bind matrix) × (x as bound + Σ weight × target)
//! ```

use std::array::from_fn;

use super::Mesh;
use super::movement::{Affine, Channel, Interpolation, Movement, POSE, Rig};

type Vector = sinew_core::Vector<3>;

/// Two rotations whose quaternions have a greater cosine are blended in a straight line.
const PARALLEL: f64 = 1.0 - 1e-9;

#[derive(Clone, Copy)]
struct Map([Vector; 4]);

fn widened(vector: [f32; 3]) -> Vector {
    vector.map(f64::from).into()
}

impl Map {
    fn of(matrix: &Affine) -> Self {
        Self(matrix.map(widened))
    }

    /// That of a node's controls.
    fn posed(pose: &[f64]) -> Self {
        let (axis, w) = (Vector::from([pose[3], pose[4], pose[5]]), pose[6]);
        let scale = 2.0 / (axis.length_squared() + w * w).max(f64::MIN_POSITIVE);
        let column = |k: usize| {
            let swing = axis.cross(Vector::axis(k));
            (Vector::axis(k) + (swing * w + axis.cross(swing)) * scale) * pose[7 + k]
        };
        Self([column(0), column(1), column(2), [pose[0], pose[1], pose[2]].into()])
    }

    #[inline(always)]
    fn turn(&self, vector: Vector) -> Vector {
        self.0[0] * vector[0] + self.0[1] * vector[1] + self.0[2] * vector[2]
    }

    #[inline(always)]
    fn point(&self, point: Vector) -> Vector {
        self.turn(point) + self.0[3]
    }

    fn after(&self, first: &Self) -> Self {
        Self(from_fn(|k| if k < 3 { self.turn(first.0[k]) } else { self.point(first.0[k]) }))
    }
}

impl Channel {
    /// How many of its keys have come. A time that is a key's but for that one's rounding has reached it.
    fn reached(&self, time: f64) -> usize {
        self.times.partition_point(|&it| it <= time as f32)
    }

    /// Sets its `controls`.
    fn apply(&self, time: f64, controls: &mut [f64]) {
        let (width, parts, next) = (self.width(), self.parts(), self.reached(time));
        let controls = &mut controls[self.control as usize..][..width];
        let number = |key: usize, part: usize, k: usize| {
            f64::from(self.values[(key * parts + part) * width + k])
        };
        let (last, value) =
            (next.saturating_sub(1), |key: usize, k: usize| number(key, parts / 2, k));
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return (0..width).for_each(|k| controls[k] = value(last, k));
        }
        let [from, to] = [last, next].map(|key| f64::from(self.times[key]));
        let s = ((time - from) / (to - from)).clamp(0.0, 1.0);
        let mut weights = [1.0 - s, s];
        if self.interpolation == Interpolation::Cubic {
            weights = [1.0 - s * s * (3.0 - 2.0 * s), s * s * (3.0 - 2.0 * s)];
        } else if self.is_rotation {
            let cosine: f64 = (0..4).map(|k| value(last, k) * value(next, k)).sum();
            if cosine.abs() < PARALLEL {
                let angle = libm::acos(cosine.abs());
                weights = weights.map(|it| libm::sin(it * angle) / libm::sin(angle));
            }
            weights[1] = weights[1].copysign(cosine);
        }
        for (k, control) in controls.iter_mut().enumerate() {
            *control = weights[0] * value(last, k) + weights[1] * value(next, k);
            if self.interpolation == Interpolation::Cubic {
                *control += (to - from)
                    * s
                    * (1.0 - s)
                    * ((1.0 - s) * number(last, 2, k) - s * number(next, 0, k));
            }
        }
    }
}

impl Rig {
    fn channels(&self, clip: usize) -> &[Channel] {
        self.clips.get(clip).map_or(&[], |it| &it.1)
    }

    fn pose(&self, clip: usize, time: f64, mut vertices: Vec<Vector>) -> Vec<Vector> {
        let mut controls = Vec::from_iter(self.controls.iter().map(|&it| f64::from(it)));
        self.channels(clip).iter().for_each(|channel| channel.apply(time, &mut controls));
        for (control, first, moves) in
            self.targets.iter().filter(|it| controls[it.0 as usize] != 0.0)
        {
            let each = vertices[*first as usize..].iter_mut().zip(moves);
            each.for_each(|(vertex, &it)| *vertex += widened(it) * controls[*control as usize]);
        }
        let mut nodes = Vec::<Map>::with_capacity(self.nodes.len());
        for ((parent, matrix), pose) in self.nodes.iter().zip(controls.chunks(POSE)) {
            let own = Map::of(matrix).after(&Map::posed(pose));
            nodes.push(parent.map_or(own, |it| nodes[it as usize].after(&own)));
        }
        let bones = Vec::from_iter(
            self.bones.iter().map(|(node, it)| nodes[*node as usize].after(&Map::of(it))),
        );
        let mut posed = vec![Vector::ZERO; vertices.len()];
        for &(vertex, bone, weight) in &self.influences {
            posed[vertex as usize] +=
                bones[bone as usize].point(vertices[vertex as usize]) * f64::from(weight);
        }
        posed
    }
}

/// A time in a movement is in frames from the first, or in a rig's seconds. `clip` is the index of one of a rig's animations.
impl Mesh {
    /// Its vertices at a `time`. Past the last frame they go back towards the first.
    pub fn posed(&self, clip: usize, time: f64) -> Vec<Vector> {
        let mut vertices = Vec::from_iter(self.vertices.iter().map(|&it| Vector::from(it)));
        match self.movement.as_deref() {
            Some(Movement::Rig(rig)) => return rig.pose(clip, time, vertices),
            Some(Movement::Frames(frames)) => {
                let next = frames.partition_point(|it| f64::from(it.0) <= time);
                let (last, next) = (next.checked_sub(1).map(|it| &frames[it]), frames.get(next));
                let from = last.map_or(0.0, |it| f64::from(it.0));
                let share = (time - from) / next.map_or(1.0, |it| f64::from(it.0) - from);
                for (frame, weight) in
                    last.zip(Some(1.0 - share)).into_iter().chain(next.zip(Some(share)))
                {
                    vertices
                        .iter_mut()
                        .zip(&frame.1)
                        .for_each(|(vertex, &it)| *vertex += widened(it) * weight);
                }
            }
            None => {}
        }
        vertices
    }

    /// The time of its last frame or key.
    pub fn end(&self, clip: usize) -> f64 {
        match self.movement.as_deref() {
            Some(Movement::Frames(frames)) => frames.last().map_or(0.0, |it| it.0.into()),
            Some(Movement::Rig(rig)) => rig
                .channels(clip)
                .iter()
                .flat_map(|it| it.times.last())
                .fold(0.0, |end, &it| end.max(it.into())),
            None => 0.0,
        }
    }

    /// Whether anything jumps between two times.
    pub(crate) fn jumps(&self, clip: usize, [from, to]: [f64; 2]) -> bool {
        let Some(Movement::Rig(rig)) = self.movement.as_deref() else { return false };
        let jumps = |it: &Channel| {
            it.interpolation == Interpolation::Step
                && it.reached(from).max(1) != it.reached(to).max(1)
        };
        rig.channels(clip).iter().any(jumps)
    }
}
