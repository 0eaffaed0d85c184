//! Rigid bodies, joints, winches and the forces in them, for a program.

use sinew_core::{BodyMotion, Command, JointPhase, Loads, Motor, Refusal, Vector};

use super::{Error, Simulation};
use crate::Fault;

impl Simulation {
    /// Where each rigid body is and how it moves, in the order of their objects. In 2D every z is 0.
    pub fn bodies(&self) -> Vec<BodyMotion<3>> {
        either!(&self.world, world => world.bodies().into_iter().map(BodyMotion::resized).collect())
    }

    /// That of the rigid body with this name.
    pub fn body(&self, name: &str) -> Result<BodyMotion<3>, Error> {
        let object = self.object(name)?;
        let soft = || Refusal::new(&[object], format!("\"{name}\" is not a rigid body")).into();
        self.bodies().into_iter().find(|body| body.object == object).ok_or_else(soft)
    }

    /// Each joint's name, in the order written.
    pub fn joint_names(&self) -> &[String] {
        &self.info().directory.joint_names
    }

    /// The index of the joint with this name.
    pub fn joint(&self, name: &str) -> Result<u32, Error> {
        self.info().directory.joints.get(name).map(|it| it.index).ok_or_else(|| {
            let fault =
                Fault::unknown("joint", name, self.joint_names().iter().map(String::as_str));
            Error::UnknownJoint { name: name.to_owned(), advice: fault.advice }
        })
    }

    /// Whether a joint is waiting, holds, has ended or has broken.
    pub fn joint_phase(&self, name: &str) -> Result<JointPhase, Error> {
        let index = self.joint(name)? as usize;
        Ok(either!(&self.world, world => world.model().joints[index].phase))
    }

    /// The forces in links, contacts and joints. They are those of the last substep, unless they are being
    /// [averaged](Self::average_loads). What sleeps goes on giving its last.
    pub fn loads(&mut self) -> Loads<3> {
        either!(&mut self.world, world => world.loads().resized())
    }

    /// How many cells its fluid's grid has along x, y and z, if it has one. In 2D the last is 1.
    pub fn fluid_cells(&self) -> Option<[usize; 3]> {
        either!(&self.world, world => Some(world.model().medium()?.1.cells().lifted().counts))
    }

    /// The fluid's velocity at the centre of each of those, with x changing fastest.
    pub fn fluid_velocities(&self) -> Vec<Vector<3>> {
        either!(&self.world, world => {
            let Some((medium, memory)) = world.state().medium(world.model()) else { return Vec::new() };
            medium.velocities(memory, None).into_iter().map(Vector::resized).collect()
        })
    }

    /// Has [`Self::loads`] give means over each tick from the next on, or stop. That changes no bit of the run.
    pub fn average_loads(&mut self, is_wanted: bool) {
        either!(&mut self.world, world => world.average_loads(is_wanted));
    }

    /// Drives a hinge at a `speed` in rad/s with at `most` so many N·m, or a slider in m/s with so many newtons.
    pub fn set_motor(&mut self, joint: &str, speed: f64, most: f64) -> Result<(), Error> {
        self.send(Command::SetMotor { joint: self.joint(joint)?, motor: Motor { speed, most } })
    }

    /// Pays a strand out at the `particle` at its end, in m/s, or below 0 takes it in, until it is sent again.
    pub fn reel(&mut self, particle: u32, speed: f64) -> Result<(), Error> {
        self.send(Command::Reel { particle, speed })
    }

    /// Pulls the `point` of a rigid body that is now there, as [`Self::grab`] pulls a particle. Releasing the body's first
    /// particle lets go.
    pub fn grab_body(
        &mut self,
        name: &str,
        point: &[f64],
        target: &[f64],
        max_force: f64,
    ) -> Result<(), Error> {
        let (body, particle) =
            (self.body(name)?, self.info().directory.members[name].particles.start);
        let place =
            either!(&self.world, world => world.state().positions[particle as usize].resized());
        let offset = body.rotation.undo(self.vector(point)? - place);
        self.send(Command::GrabAt { particle, offset, target: self.vector(target)?, max_force })
    }
}
