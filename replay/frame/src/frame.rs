//! One moment of a run. Vectors have three numbers, and in 2D z is 0.

use std::f64::consts::TAU;
use std::sync::Arc;

use sinew_core::{BodyMotion, JointLine, Loads, Model, Rotation, Shape, State, Vector};
use sinew_scenes::{AnyWorld, Piece};

use crate::{DrawList, DrawnParticle, FluidField, JointForm, RigidForm, TopologyLog, Wake};

/// Segments in each circle that marks a ball in 3D.
const CIRCLE: u32 = 24;

/// Where everything is, and how it moves. There is an entry for each particle that has been born. That
/// of a removed one means nothing.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub dimension: usize,
    /// How many ticks have ended.
    pub tick: u64,
    /// Seconds since the start.
    pub time: f64,
    /// What exists, as a version of the run's [`TopologyLog`].
    pub version: u32,
    pub positions: Vec<Vector<3>>,
    pub velocities: Vec<Vector<3>>,
    /// The planes and spheres.
    pub shapes: Vec<Shape<3>>,
    /// The rigid bodies, in the order of their objects. That of a removed one means nothing.
    pub bodies: Vec<BodyMotion<3>>,
    /// The joints that hold, in order. An attachment has a line for each of its particles.
    pub joints: Vec<JointLine<3>>,
    /// The mean forces of the tick that leads to it, if they were asked for and are known.
    pub loads: Option<Loads<3>>,
    /// Those of a fluid that has a grid, at the end of the tick. The field is there only if it was asked for.
    pub wake: Option<Arc<Wake>>,
    pub field: Option<FluidField>,
}

impl Frame {
    /// A world as it stands. Its `topology` is brought up to date.
    pub fn of(world: &AnyWorld, topology: &mut TopologyLog) -> Self {
        match world {
            AnyWorld::Two(world) => Self::at(world.time(), world.model(), world.state(), topology),
            AnyWorld::Three(world) => {
                Self::at(world.time(), world.model(), world.state(), topology)
            }
        }
    }

    /// The same for a state, which is that of `time`.
    pub fn at<const D: usize>(
        time: f64,
        model: &Model<D>,
        state: &State<D>,
        topology: &mut TopologyLog,
    ) -> Self {
        topology.follow_model(model);
        let lifted = |vectors: &[Vector<D>]| vectors.iter().map(|it| it.resized()).collect();
        let line = |JointLine { joint, ends }| JointLine { joint, ends: ends.map(Vector::resized) };
        Self {
            dimension: D,
            tick: state.tick,
            time,
            version: topology.version(),
            positions: lifted(&state.positions),
            velocities: lifted(&state.velocities),
            shapes: state.shapes.iter().map(|shape| shape.resized()).collect(),
            bodies: state.bodies(model).into_iter().map(BodyMotion::resized).collect(),
            joints: model.joint_lines(state).into_iter().map(line).collect(),
            loads: None,
            wake: Wake::of(model, state).map(Arc::new),
            field: None,
        }
    }

    /// The lines of one joint. It has none unless it holds.
    pub fn lines_of(&self, joint: u32) -> &[JointLine<3>] {
        let rest = &self.joints[self.joints.partition_point(|line| line.joint < joint)..];
        &rest[..rest.partition_point(|line| line.joint == joint)]
    }
}

/// What to draw and where, whether it comes from a world, a recording or a scene that cannot start.
#[derive(Default)]
pub struct RenderFrame {
    pub list: Arc<DrawList>,
    /// One for each of the list's particles.
    pub positions: Vec<Vector<3>>,
    pub shapes: Vec<Shape<3>>,
    /// As a [`Frame`] has them. The list says which exist.
    pub bodies: Vec<BodyMotion<3>>,
    pub joints: Vec<JointLine<3>>,
    pub wake: Option<Arc<Wake>>,
}

impl RenderFrame {
    pub fn new(frame: &Frame, topology: &TopologyLog) -> Self {
        Self {
            list: topology.draw_list(frame.version),
            positions: frame.positions.clone(),
            shapes: frame.shapes.clone(),
            bodies: frame.bodies.clone(),
            joints: frame.joints.clone(),
            wake: frame.wake.clone(),
        }
    }

    /// The objects of a layout, as they are written. It has no joints, and a rigid body is at the mean of its particles.
    pub fn of_pieces(pieces: &[Piece]) -> Self {
        let topology = TopologyLog::of_pieces(pieces);
        let particles = pieces.iter().flat_map(|piece| &piece.part.particles);
        let with_unit_normal = |shape| match shape {
            Shape::Plane { point, normal } => Shape::Plane { point, normal: normal.direction() },
            other => other,
        };
        let positions = Vec::from_iter(particles.map(|particle| particle.position));
        let at_rest = |(object, particles): (u32, std::ops::Range<u32>)| {
            let share = 1.0 / particles.len() as f64;
            let centre = particles.fold(Vector::ZERO, |sum, i| sum + positions[i as usize] * share);
            BodyMotion::new(object, [centre, Vector::ZERO], Rotation::default(), Vector::ZERO)
        };
        Self {
            list: topology.draw_list(topology.version()),
            bodies: topology.bodies().map(at_rest).collect(),
            joints: Vec::new(),
            wake: None,
            positions,
            shapes: pieces.iter().filter_map(|piece| piece.shape).map(with_unit_normal).collect(),
        }
    }

    /// Where one of the list's lines, faces or points has this particle.
    pub fn at(&self, particle: u32) -> Vector<3> {
        self.positions[particle as usize]
    }

    /// Where any particle is, if it exists.
    pub fn position(&self, particle: u32) -> Option<Vector<3>> {
        self.list.particles.get(particle as usize)?.exists.then(|| self.at(particle))
    }

    /// Each particle that exists, with its index and its position.
    pub fn particles(&self) -> impl Iterator<Item = (u32, &DrawnParticle, Vector<3>)> {
        self.list.existing().map(|(index, particle)| (index, particle, self.at(index)))
    }

    /// The motion of the rigid body that an object is, if it exists.
    pub fn body(&self, object: u32) -> Option<&BodyMotion<3>> {
        self.list.rigid_of(object)?;
        Some(&self.bodies[self.bodies.binary_search_by_key(&object, |it| it.object).ok()?])
    }

    /// The anticlockwise triangles that fill the rigid polygons.
    pub fn fillings(&self) -> impl Iterator<Item = [u32; 3]> {
        self.list.rigids.iter().flat_map(|rigid| rigid.filling(&self.positions)).copied()
    }

    /// Each ball's particle, with its rotation.
    pub fn balls(&self) -> impl Iterator<Item = (u32, Rotation)> {
        let balls = self.list.rigids.iter().filter(|rigid| rigid.form == RigidForm::Ball);
        balls.filter_map(|ball| Some((ball.particles.start, self.body(ball.object)?.rotation)))
    }

    /// The segments that show balls turning, each with its ball's particle. If the world `is_flat` a ball has a spoke
    /// along its own x axis, and otherwise two great circles through that axis.
    pub fn ball_marks(&self, is_flat: bool) -> impl Iterator<Item = (u32, [Vector<3>; 2])> {
        self.balls().flat_map(move |(particle, Rotation(axes))| {
            let (centre, radius) = (self.at(particle), self.list.particle(particle).radius);
            let rim = move |circle: u32, step: u32| {
                let (sine, cosine) = libm::sincos(TAU * f64::from(step) / f64::from(CIRCLE));
                centre + (axes[0] * cosine + axes[1 + circle as usize] * sine) * radius
            };
            let segment = move |k: u32| match is_flat {
                true => [centre, rim(0, 0)],
                false => [k, k + 1].map(|step| rim(k / CIRCLE, step)),
            };
            (0..if is_flat { 1 } else { 2 * CIRCLE }).map(move |k| (particle, segment(k)))
        })
    }

    /// The line of each joint that holds, with its form.
    pub fn joint_lines(&self) -> impl Iterator<Item = (JointForm, &JointLine<3>)> {
        self.joints
            .iter()
            .filter_map(|it| Some((self.list.joints.get(it.joint as usize)?.form, it)))
    }

    /// The mean position of the particles that are `wanted`, if there are any.
    pub fn centre(&self, wanted: impl Fn(&DrawnParticle) -> bool) -> Option<Vector<3>> {
        let members = self.particles().filter(|(_, particle, _)| wanted(particle));
        let (sum, count) =
            members.fold((Vector::ZERO, 0.0), |(sum, count), (.., at)| (sum + at, count + 1.0));
        (count > 0.0).then(|| sum / count)
    }
}
