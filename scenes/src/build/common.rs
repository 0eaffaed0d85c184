//! The keys that objects share, whatever their kind: surface, velocity, pins, muscles and scripted motion.

use sinew_core::limits::{MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Handle, Key, Object, Pose, Script, Surface, Vector};

use super::settings::Named;
use crate::catalog::objects::muscle::{self, Attachment};
use crate::limits::MAX_TIME;
use crate::schema::{Absence, Colour, Coordinates, OneOrEach, Parameters, Selection};
use crate::{Candidates, Fault, Role, Schema, parameters};

parameters! {
    /// The keys that objects share. Each kind takes those that have a meaning for it.
    pub(crate) struct Common {
        /// Half the contact thickness: two objects rest the sum of their radii apart. Fixed kinds
        /// have 0 by default, and only what never moves freely may have 0.
        radius: Option<f64> = default(0.005).unit("m").at_least(0.0).at_most(WORLD_SIZE),
        /// The Coulomb coefficient. A pair takes the geometric mean.
        friction: Option<f64> = default(0.3).at_least(0.0),
        /// Bounce. A pair takes the larger.
        restitution: Option<f64> = default(0.01).at_least(0.0).at_most(1.0),
        /// The starting velocity of the particles that are not pinned. Left out, they are at rest.
        velocity: Option<OneOrEach<Coordinates>> = unit("m/s"),
        /// Particles that forces and contacts do not move.
        pins: Option<Selection>,
        /// The name of an earlier object that its pinned particles [move with](#following). They may start on or inside that.
        pub follow: Option<String>,
        /// Groups of particles that each follow a script. They count as pinned.
        handles: Option<Vec<HandleKeys>>,
        /// Springs whose rest length follows [a sine](#muscles).
        muscles: Option<Vec<Attachment>>,
        /// Its colour in the editor and in exports, in sRGB. It changes no bit of the run. Left out, one is chosen for it.
        pub color: Option<Colour>,
        ..script: ScriptKeys,
        ..named: Named,
    }
}

parameters! {
    /// Particles that follow a script together.
    pub(crate) struct HandleKeys {
        /// The particles that it moves.
        particles: Selection = fewest(1),
        ..script: ScriptKeys,
    }
}

parameters! {
    /// A rigid motion.
    pub(crate) struct ScriptKeys {
        /// Poses to pass through, in order of time. It moves a handle; or, on an object, its shape
        /// and each pinned particle that is in no handle.
        motion: Option<Vec<PoseKeys>> = fewest(1),
        /// The point that `motion` turns about. Left out, the centre of what is moved.
        pivot: Option<Coordinates> = place(),
        /// The axis that `motion` turns about, in 3D only. Left out, z.
        axis: Option<Coordinates>,
    }
}

parameters! {
    /// One pose of a motion.
    pub(crate) struct PoseKeys {
        /// When the pose is reached.
        at: f64 = default(0.0).unit("s").at_least(0.0).at_most(MAX_TIME),
        /// The shift from where it was drawn, made after the turn.
        offset: Coordinates = default([0.0; 3]).shift(),
        /// The turn, anticlockwise. Whole turns count.
        angle: f64 = default(0.0).unit("degrees"),
        /// Whether the way to it starts and ends at rest.
        ease: bool = default(false),
    }
}

/// The common keys that an object in this role takes.
pub(crate) fn schema(role: Role) -> Schema {
    let meaningless: &[&str] = match role {
        Role::Body => &[],
        Role::Outline => &["velocity", "pins", "muscles"],
        Role::Solid => &["velocity", "pins", "follow", "muscles", "handles"],
        Role::Rigid => &["pins", "follow", "muscles", "handles"],
        Role::Source => {
            &["velocity", "pins", "follow", "muscles", "handles", "motion", "pivot", "axis"]
        }
    };
    let mut schema = Common::schema();
    schema.fields.retain(|field| !meaningless.contains(&field.key));
    for field in &mut schema.fields {
        if field.key == "radius" && matches!(role, Role::Outline | Role::Solid) {
            field.absence = Absence::Default(0.0.into());
        }
    }
    schema
}

/// A kind's [`resample`](crate::ObjectKind::resample).
type Resample<'a, const D: usize> = &'a dyn Fn(&[Vector<D>]) -> Option<Vec<Vector<D>>>;

impl Common {
    /// An empty object with its surface. A property whose key the kind has taken over is 0.
    pub fn begin<const D: usize>(&self, name: &str) -> Result<Object<D>, Fault> {
        self.named.check()?;
        let [radius, friction, restitution] =
            [self.radius, self.friction, self.restitution].map(Option::unwrap_or_default);
        Ok(Object::new(name, Surface::new(radius, friction, restitution)))
    }

    /// Applies the other keys to an object that its kind has filled in.
    pub fn finish<const D: usize>(
        &self,
        object: &mut Object<D>,
        role: Role,
        among: &Candidates<'_>,
        resample: Resample<'_, D>,
    ) -> Result<(), Fault> {
        if let Some(pins) = &self.pins {
            for pin in pins.resolve("pins", among)? {
                object.part.particles[pin as usize].pinned = true;
            }
        }
        self.script(object, among)?;
        self.launch(object, resample)?;
        if let Some(muscles) = &self.muscles {
            muscle::attach(muscles, &mut object.part, among)?;
        }
        let is_free =
            role == Role::Source || object.part.particles.iter().any(|particle| !particle.pinned);
        if is_free && object.surface.radius < MIN_LENGTH {
            let advice = format!("what moves freely needs a radius of at least {MIN_LENGTH:e} m");
            return Err(Fault::invalid("radius", advice));
        }
        Ok(())
    }

    fn launch<const D: usize>(
        &self,
        object: &mut Object<D>,
        resample: Resample<'_, D>,
    ) -> Result<(), Fault> {
        let velocities = match &self.velocity {
            None => return Ok(()),
            Some(OneOrEach::One(velocity)) => OneOrEach::One(velocity.vector()),
            Some(OneOrEach::Each(_)) if object.rigid.is_some() => {
                return Err(Fault::invalid(
                    "velocity",
                    "a rigid body has one velocity, and a `spin`",
                ));
            }
            Some(OneOrEach::Each(given)) => {
                let given = Vec::from_iter(given.iter().map(|velocity| velocity.vector()));
                OneOrEach::Each(resample(&given).unwrap_or(given))
            }
        };
        let velocities = velocities.spread("velocity", object.part.particles.len())?;
        for (particle, velocity) in object.part.particles.iter_mut().zip(velocities) {
            particle.velocity = if particle.pinned { Vector::ZERO } else { velocity };
        }
        Ok(())
    }

    /// Gives the object its handles, and its motion for whatever else is fixed.
    fn script<const D: usize>(
        &self,
        object: &mut Object<D>,
        among: &Candidates<'_>,
    ) -> Result<(), Fault> {
        let mut handled = vec![false; object.part.particles.len()];
        for (index, keys) in self.handles.iter().flatten().enumerate() {
            let handle = keys.build(object, among, &mut handled);
            object.handles.push(handle.map_err(|fault| fault.within("handles", index))?);
        }
        let anchor = object.shape.map(|shape| shape.origin());
        let particles = object.part.particles.iter().zip(handled);
        let moved = particles.filter(|(particle, handled)| particle.pinned && !handled);
        let moved = Vec::from_iter(moved.map(|(particle, _)| particle.position).chain(anchor));
        if let Some(script) = self.script.build(&moved)? {
            object.motion = Some(script);
        }
        Ok(())
    }
}

impl HandleKeys {
    /// Pins the handle's particles and marks them as `handled`.
    fn build<const D: usize>(
        &self,
        object: &mut Object<D>,
        among: &Candidates<'_>,
        handled: &mut [bool],
    ) -> Result<Handle<D>, Fault> {
        let members = self.particles.resolve("particles", among)?;
        let mut positions = Vec::new();
        for (item, &member) in members.iter().enumerate() {
            if std::mem::replace(&mut handled[member as usize], true) {
                let problem = format!("particle {member} is named twice by `handles`");
                return Err(Fault::new(problem, "it can follow only one script")
                    .at("particles")
                    .item(item));
            }
            let particle = &mut object.part.particles[member as usize];
            particle.pinned = true;
            positions.push(particle.position);
        }
        let unscripted =
            || Fault::new("a handle with no `motion`", "add one, or use `pins` instead");
        Ok(Handle::new(members, self.script.build(&positions)?.ok_or_else(unscripted)?))
    }
}

impl ScriptKeys {
    /// The script for something at the positions `moved`, if there is a motion.
    fn build<const D: usize>(&self, moved: &[Vector<D>]) -> Result<Option<Script<D>>, Fault> {
        let Some(motion) = &self.motion else {
            let stray = self.pivot.map(|_| "pivot").or(self.axis.map(|_| "axis"));
            return stray.map_or(Ok(None), |key| {
                Err(Fault::meaningless(key, "there is no `motion` beside it"))
            });
        };
        if moved.is_empty() {
            return Err(Fault::meaningless("motion", "it moves only what is fixed; add `pins`"));
        }
        if let Some(index) = motion.windows(2).position(|poses| poses[1].at <= poses[0].at) {
            let advice =
                format!("must be later than the pose before it, at {} s", motion[index].at);
            return Err(Fault::invalid("at", advice).within("motion", index + 1));
        }
        let keys = motion.iter().map(|keys| Key {
            at: keys.at,
            pose: Pose { offset: keys.offset.vector(), angle: keys.angle.to_radians() },
        });
        let centre =
            moved.iter().fold(Vector::ZERO, |sum, &point| sum + point) / moved.len() as f64;
        let mut script =
            Script::new(keys.collect(), self.pivot.map_or(centre, Coordinates::vector));
        script.eased = motion.iter().map(|keys| keys.ease).collect();
        match self.axis {
            Some(_) if D == 2 => {
                return Err(Fault::meaningless("axis", "a 2D scene turns in its plane"));
            }
            Some(axis) => script.axis = axis.nonzero("axis")?,
            None => {}
        }
        Ok(Some(script))
    }
}
