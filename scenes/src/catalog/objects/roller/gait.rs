//! The controller behind a roller, which chooses where in the shell the body should hang.
//!
//! It is a PI controller on the horizontal velocity, with anti-windup and a low-pass filter.
//! It changes nothing but the ligaments' rest lengths: gravity and friction do the rest. Lengths
//! here are in sizes, and times in *beats* of √(size / gravity), so one set of constants serves
//! every roller.

use std::array::from_fn;

use sinew_core::{Command, Controller, Controls, Model, Vector};

use super::shell::{BARS, CORNERS};
use crate::limits::MAX_NUMBER;

/// The farthest that the body is hung from the centre, in sizes. The faces are at 0.85.
const REACH: f64 = 0.7;

/// Beats in which it aims to remove an error in velocity. A tick is added, for the age of what it
/// senses, so that a slow tick rate does not make it hunt.
const RESPONSE: f64 = 1.0;

/// Beats in which the integral takes over a steady pull. At four responses it does not overshoot.
const INTEGRAL_TIME: f64 = 4.0;

/// Beats over which the body is moved. A jerk would make the light shell skid the other way.
const SMOOTHING: f64 = 0.3;

/// The most leverage that is made up for. A body that needs more is too light to tip the shell.
const MOST_LEVERAGE: f64 = 5.0;

/// Sizes a beat, far more than it can roll at. A faster order is cut to this, so nothing overflows.
const FASTEST: f64 = 100.0;

/// It is stalled if the shell makes less than this share of the wanted speed, or of one size a beat.
const STALLED: f64 = 0.1;

/// Beats over which a stall builds up the sway, and over which it fades.
const PATIENCE: f64 = 4.0;

/// The widest sway to each side, in radians. The centre of mass must be 0.53 off centre to tip the
/// shell over a sharp corner, but only 0.28 for the edges that lie a radian to each side.
const SWAY: f64 = 0.8;

/// Radians of the sway's phase in a beat: slow enough for the shell to tip during one swing.
const SWAY_RATE: f64 = 0.5;

/// The speed that braking leaves alone, in sizes a beat. It is too slow to carry the shell over an
/// edge, and leaning against it would keep the shell rattling under the body.
const CRAWL: f64 = 0.1;

/// After braking, an offset below this many sizes is dropped, so the rest lengths stop changing.
const CENTRED: f64 = 0.01;

/// A roller's settings. Its particles are the shell's and then the body, and its links are the
/// bars and then the ligaments, each from its corner to the body.
pub(super) struct Gait<const D: usize> {
    /// Metres.
    pub size: f64,
    /// Kilograms, of the whole shell.
    pub shell_mass: f64,
    pub body_mass: f64,
    /// The wanted velocity until a command gives one, in m/s.
    pub first_steering: Vector<D>,
}

/// How the roller is leaning. It is kept in the controller's memory.
#[derive(Default)]
struct Lean<const D: usize> {
    /// Where the body should hang, from the centre of the shell.
    offset: Vector<D>,
    /// The part of the offset that makes up for slopes and losses.
    integral: Vector<D>,
    /// How much of late it has been stalled, from 0 to 1.
    stall: f64,
    /// The phase of its sway, in radians.
    phase: f64,
}

impl<const D: usize> Lean<D> {
    fn load(memory: &[f64]) -> Self {
        let &[stall, phase, ref vectors @ ..] = memory else {
            return Self::default();
        };
        let [offset, integral] = [0, D].map(|first| Vector(from_fn(|k| vectors[first + k])));
        Self { offset, integral, stall, phase }
    }

    fn store(&self, memory: &mut Vec<f64>) {
        memory.clear();
        memory.extend(
            [self.stall, self.phase].into_iter().chain(self.offset.0).chain(self.integral.0),
        );
    }

    /// Adds a tick's `pull` to the integral, and gives the offset that the two call for. At full reach
    /// the integral may only shrink, so that it does not wind up.
    fn aim(&mut self, pull: Vector<D>, feedback: &Feedback<D>) -> Vector<D> {
        if (pull + self.integral).length() < REACH || pull.dot(self.integral) < 0.0 {
            let integral = self.integral + pull * (feedback.tick / INTEGRAL_TIME);
            self.integral = integral.across(feedback.down).capped(REACH);
        }
        (pull + self.integral).capped(REACH)
    }

    /// It takes two ticks at least, since coarser steps would set the body ringing.
    fn move_towards(&mut self, aim: Vector<D>, tick: f64) {
        self.offset = self.offset.lerp(aim, fading(tick, SMOOTHING.max(2.0 * tick)));
    }
}

/// What the roller senses in a tick. Velocities are horizontal, in sizes a beat.
struct Feedback<const D: usize> {
    down: Vector<D>,
    /// Of its centre of mass.
    velocity: Vector<D>,
    shell_velocity: Vector<D>,
    wanted: Vector<D>,
    /// The length of the tick, in beats.
    tick: f64,
}

impl<const D: usize> Controller<D> for Gait<D> {
    fn update(&self, controls: &mut Controls<'_, D>, memory: &mut Vec<f64>) {
        let is_removed = |particle| controls.model().is_removed(particle);
        if is_removed(controls.particles().end - 1) || corners(controls).next().is_none() {
            return;
        }
        let mut lean = Lean::load(memory);
        match self.measure(controls) {
            Some(feedback) if feedback.wanted == Vector::ZERO => self.brake(&mut lean, &feedback),
            Some(feedback) => self.drive(&mut lean, &feedback),
            None => lean = Lean::default(),
        }
        hang_body(controls, lean.offset * self.size);
        lean.store(memory);
    }

    fn accepts(&self, _: &Model<D>, memory: &[f64]) -> bool {
        [0, 2 + 2 * D].contains(&memory.len())
            && memory.iter().all(|number| number.abs() < MAX_NUMBER)
    }
}

impl<const D: usize> Gait<D> {
    /// Gives `None` without gravity, where leaning does nothing.
    fn measure(&self, controls: &Controls<'_, D>) -> Option<Feedback<D>> {
        let (gravity, down) = controls.model().gravity.length_and_direction();
        let beat = Some((self.size / gravity).sqrt()).filter(|beat| beat.is_normal())?;
        let velocities = &controls.state().velocities;
        let body = velocities[controls.particles().start as usize + CORNERS];
        let body_share = self.body_mass / (self.body_mass + self.shell_mass);
        let shell = shell_mean(controls, velocities);
        let unit = self.size / beat;
        let level = |velocity: Vector<D>| (velocity.capped(FASTEST * unit) / unit).across(down);
        Some(Feedback {
            down,
            velocity: level(shell.lerp(body, body_share)),
            shell_velocity: level(shell),
            wanted: level(controls.steering().unwrap_or(self.first_steering)),
            tick: 1.0 / (controls.model().rate * beat),
        })
    }

    /// The offset that would remove an `error` in velocity within the response time.
    fn pull(&self, error: Vector<D>, tick: f64) -> Vector<D> {
        // The offset for an acceleration of one gravity. A rolling shell has 5/3 of its mass in
        // inertia, and the body, which does not spin, only its own.
        let leverage = 1.0 + 5.0 / 3.0 * self.shell_mass / self.body_mass;
        error * (leverage.min(MOST_LEVERAGE) / (RESPONSE + tick))
    }

    fn drive(&self, lean: &mut Lean<D>, feedback: &Feedback<D>) {
        let Feedback { down, velocity, shell_velocity, wanted, tick } = *feedback;
        let pull = self.pull(wanted - velocity, tick);
        let aim = lean.aim(pull, feedback);

        let (speed, heading) = wanted.length_and_direction();
        let is_stalled = shell_velocity.dot(heading) < STALLED * speed.min(1.0);
        lean.stall += (f64::from(is_stalled) - lean.stall) * fading(tick, PATIENCE);
        if is_stalled {
            lean.phase += SWAY_RATE * tick;
        }
        let (sine, cosine) = libm::sincos(SWAY * lean.stall * libm::sin(lean.phase));
        let swayed = aim * cosine + down.cross(aim) * sine;
        lean.move_towards(swayed, tick);
    }

    /// The integral stops it on a slope. Once it stands on a face the integral fades, or it would roll back.
    fn brake(&self, lean: &mut Lean<D>, feedback: &Feedback<D>) {
        let Feedback { velocity, tick, .. } = *feedback;
        let pull = self.pull(velocity.capped(CRAWL) - velocity, tick);
        if pull.dot(lean.integral) <= 0.0 {
            lean.integral = lean.integral * (1.0 - fading(tick, RESPONSE));
        }
        let aim = lean.aim(pull, feedback);
        lean.move_towards(aim, tick);
        if pull == Vector::ZERO && aim.length().max(lean.offset.length()) < CENTRED {
            *lean = Lean::default();
        }
    }
}

/// The share of a difference that fades in `time`, given its time constant.
fn fading(time: f64, constant: f64) -> f64 {
    -libm::expm1(-time / constant)
}

/// The particles of the shell that have not been removed.
fn corners<const D: usize>(controls: &Controls<'_, D>) -> impl Iterator<Item = u32> {
    controls.particles().take(CORNERS).filter(|&corner| !controls.model().is_removed(corner))
}

/// The mean over them of a quantity that each particle in the world has.
fn shell_mean<const D: usize>(controls: &Controls<'_, D>, values: &[Vector<D>]) -> Vector<D> {
    let sum = corners(controls).fold(Vector::ZERO, |sum, corner| sum + values[corner as usize]);
    sum / corners(controls).count() as f64
}

/// Gives each ligament the length from its corner to the point `offset` metres from the centre.
///
/// Each corner is taken at the radius that it was built with. So no offset gives exactly the
/// lengths as built, however the shell trembles, and the roller can fall asleep.
fn hang_body<const D: usize>(controls: &mut Controls<'_, D>, offset: Vector<D>) {
    let centre = shell_mean(controls, &controls.state().positions);
    for link in controls.links().skip(BARS) {
        let ligament = controls.model().links[link as usize];
        let outward = (controls.state().positions[ligament.ends[0] as usize] - centre).direction();
        let (along, across) = (ligament.rest - offset.dot(outward), offset.across(outward));
        let length = (along * along + across.length_squared()).sqrt();
        let outcome = controls.apply(&Command::SetRestLength { link, length });
        debug_assert!(outcome.is_ok(), "the link is a spring and the length finite: {outcome:?}");
    }
}
