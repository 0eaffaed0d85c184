//! The `roller` kind: a rigid shell that rolls by shifting the heavy body that hangs inside it.
//!
//! The defaults follow from its size, its masses and gravity, so that rollers of all sizes move
//! alike, each in its own time.

mod gait;
mod shell;

use std::array::from_fn;
use std::sync::Arc;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Link, Object, Particle, Vector};

use self::gait::Gait;
use self::shell::{BARS, CORNERS, Shell};
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

/// Smallest size, in metres. The default radius is then well above the least that a world allows.
const LEAST_SIZE: f64 = 1e-3;

/// The default radius, in sizes. The body then clears the bars at its farthest reach.
const RADIUS: f64 = 0.02;

/// A ligament's default stiffness, in body weights per size. The body sags by 3% of the size.
const STIFFNESS: f64 = 3.0;

/// A ligament's default damping, in √(stiffness × body mass). The 32 give the body a third of
/// critical damping. More would resist rolling, in which every ligament keeps changing length.
const DAMPING: f64 = 0.2;

/// The gravity that the defaults assume in a scene that starts with none, in m/s².
const USUAL_GRAVITY: f64 = 9.81;

parameters! {
    /// A creature that rolls where it is steered, by shifting a heavy body inside a rigid shell.
    /// Particles 0 to 31 are the shell and 32 is the body. It is for 3D scenes.
    pub(crate) struct Roller {
        /// Where its centre starts. It rests 0.851 × `size` + `radius` above level ground.
        center: Coordinates = place(),
        /// The outer radius of the shell.
        size: f64 = default(1.0).unit("m").at_least(LEAST_SIZE).at_most(WORLD_SIZE),
        /// The mass of each particle of the shell.
        shell_mass: f64 = default(1.0).unit("kg").above(0.0),
        /// The mass of the body.
        body_mass: f64 = default(100.0).unit("kg").above(0.0),
        /// The stiffness of each ligament. Left out, 3 × the body's weight / `size`.
        stiffness: Option<f64> = unit("N/m").above(0.0),
        /// The dashpot of each ligament. Left out, 0.2 × √(`stiffness` × `body_mass`).
        damping: Option<f64> = unit("N·s/m").at_least(0.0),
        /// The velocity that it aims for until the first `steer` command.
        steer: Coordinates = default([0.0; 3]).unit("m/s"),
        /// Half the thickness of the bars. Left out, 0.02 × `size`.
        radius: Option<f64> = unit("m").above(0.0).at_most(WORLD_SIZE),
        /// The Coulomb coefficient. A pair takes the geometric mean.
        friction: f64 = default(0.9).at_least(0.0),
    }
}

impl ObjectKind for Roller {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn size(&self) -> Size {
        Size::new(CORNERS as u64 + 1, (BARS + CORNERS) as u64)
    }

    fn build<const D: usize>(
        &self,
        object: &mut Object<D>,
        context: &Context,
    ) -> Result<(), Fault> {
        let Shell { corners, bars, triangles } = Shell::new();
        let (part, center) = (&mut object.part, self.center.vector::<D>());
        let arm = |corner: u32| Vector::<D>(from_fn(|k| corners[corner as usize][k] * self.size));
        let (shell, body) = (0..CORNERS as u32, CORNERS as u32);
        let gravity = if context.gravity() > 0.0 { context.gravity() } else { USUAL_GRAVITY };
        let stiffness = self.stiffness.unwrap_or(STIFFNESS * self.body_mass * gravity / self.size);
        let damping = self.damping.unwrap_or(DAMPING * (stiffness * self.body_mass).sqrt());

        let particle = |corner| Particle::free(center + arm(corner), self.shell_mass);
        part.particles.extend(shell.clone().map(particle));
        part.particles.push(Particle::free(center, self.body_mass));
        part.links.extend(bars.iter().map(|&[a, b]| Link::rod([a, b], (arm(a) - arm(b)).length())));
        for corner in shell {
            let mut ligament = Link::spring([corner, body], arm(corner).length(), stiffness);
            (ligament.damping, ligament.collide) = (damping, false);
            part.links.push(ligament);
        }
        part.triangles = triangles;

        object.surface.radius = self.radius.unwrap_or(RADIUS * self.size);
        object.surface.friction = self.friction;
        object.steerable = true;
        object.controller = Some(Arc::new(Gait {
            size: self.size,
            shell_mass: CORNERS as f64 * self.shell_mass,
            body_mass: self.body_mass,
            first_steering: self.steer.vector(),
        }));
        Ok(())
    }
}
