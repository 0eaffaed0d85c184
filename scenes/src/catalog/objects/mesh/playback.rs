//! Plays the movement of a mesh's file.

use std::collections::BTreeSet;
use std::sync::Arc;

use sinew_core::{Animation, Rotation, Vector};

use crate::format::fault::excerpt;
use crate::import::Mesh;
use crate::import::movement::{Channel, Movement};
use crate::limits::MAX_TIME;
use crate::schema::Label;
use crate::{Fault, parameters};

/// Frames a second, for numbered files that are given none.
const USUAL_FPS: f64 = 24.0;

/// How many poses are looked at to tell which vertices part.
const SAMPLES: u32 = 64;

parameters! {
    /// How a file's [animation](#colliders-that-deform) is played.
    pub(super) struct Playing {
        /// The frames a second of numbered files. Left out, 24.
        fps: Option<f64> = unit("1/s").above(0.0).at_most(1e6),
        /// The name or index of one of a glTF file's animations. Left out, the first.
        animation: Option<Label>,
        /// How long the first frame is held.
        delay: Option<f64> = unit("s").at_least(0.0).at_most(MAX_TIME),
        /// Whether it starts again when it ends. Left out, it stays in its last frame.
        repeat: Option<bool>,
    }
}

/// From a file's units to the scene, but for the offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placing {
    pub scale: f64,
    pub is_z_up: bool,
    pub turn: Option<Rotation>,
}

impl Placing {
    pub fn apply(&self, Vector([x, y, z]): Vector<3>) -> Vector<3> {
        let point = Vector(if self.is_z_up { [x, z, -y] } else { [x, y, z] }) * self.scale;
        self.turn.map_or(point, |it| it.apply(point))
    }
}

/// One animation of a file, in the time of a scene.
#[derive(Clone)]
pub(super) struct Clip {
    mesh: Arc<Mesh>,
    index: usize,
    /// The file's units of time in a second.
    speed: f64,
    delay: f64,
    /// In those units, the time of its last frame, and that after which it starts again.
    end: f64,
    period: Option<f64>,
}

impl Playing {
    /// Whether any of its keys is given.
    pub fn is_given(&self) -> bool {
        self.fps.is_some()
            || self.animation.is_some()
            || self.delay.is_some()
            || self.repeat.is_some()
    }

    /// A warning if no animation was chosen, and the first leaves still all that another moves. Such are meant to play together.
    pub fn warning(&self, mesh: &Mesh) -> Option<String> {
        let Movement::Rig(rig) = mesh.movement.as_deref().filter(|_| self.animation.is_none())?
        else {
            return None;
        };
        let ((first, channels), others) = rig.clips.split_first()?;
        let moved = BTreeSet::from_iter(channels.iter().map(|it| it.control));
        let is_apart = |channels: &[Channel]| {
            !channels.is_empty() && !channels.iter().any(|it| moved.contains(&it.control))
        };
        let [first, other] =
            [first, &others.iter().find(|it| is_apart(&it.1))?.0].map(|it| excerpt(it));
        Some(format!(
            "the animation `{first}` is played, and `{other}` is not; to play both, export them merged into one"
        ))
    }

    pub fn clip(&self, mesh: Arc<Mesh>) -> Result<Clip, Fault> {
        let (names, has_frames) = match mesh.movement.as_deref() {
            Some(Movement::Rig(rig)) => {
                (Vec::from_iter(rig.clips.iter().map(|it| excerpt(&it.0))), false)
            }
            other => (Vec::new(), other.is_some()),
        };
        let given = [
            ("animation", self.animation.is_some()),
            ("delay", self.delay.is_some()),
            ("repeat", self.repeat.is_some()),
        ];
        if self.fps.is_some() && !has_frames {
            return Err(Fault::meaningless(
                "fps",
                "it is for numbered files, such as `body/####.obj`",
            ));
        } else if let Some((key, _)) = given.into_iter().find(|&(key, is_given)| {
            is_given && names.is_empty() && (!has_frames || key == "animation")
        }) {
            return Err(Fault::meaningless(key, "the file has no animation to choose or play"));
        }
        let index = match &self.animation {
            None => 0,
            Some(Label::Index(index)) if (*index as usize) < names.len() => *index as usize,
            Some(Label::Index(_)) => {
                return Err(Fault::invalid(
                    "animation",
                    format!("the file has {}, and they count from 0", names.len()),
                ));
            }
            Some(Label::Name(name)) => {
                let found = names.iter().position(|it| *it == excerpt(name));
                let found = found.or(name.parse().ok().filter(|&index| index < names.len()));
                found.ok_or_else(|| {
                    Fault::unknown("animation", name, names.iter().map(String::as_str))
                        .at("animation")
                })?
            }
        };
        let (speed, end) =
            (if has_frames { self.fps.unwrap_or(USUAL_FPS) } else { 1.0 }, mesh.end(index));
        let period =
            (self.repeat == Some(true) && end > 0.0).then_some(end + f64::from(has_frames));
        Ok(Clip { mesh, index, speed, delay: self.delay.unwrap_or(0.0), end, period })
    }
}

impl Clip {
    pub fn moves(&self) -> bool {
        self.end > 0.0
    }

    /// Its vertices in the first frame.
    pub fn start(&self) -> Vec<Vector<3>> {
        self.mesh.posed(self.index, 0.0)
    }

    /// A mean of each vertex's places, with uneven weights. Two vertices that ever part are almost sure to differ in it.
    pub fn courses(&self) -> Vec<Vector<3>> {
        let mut means = self.start();
        for sample in 1..=SAMPLES {
            let pose =
                self.mesh.posed(self.index, self.end * f64::from(sample) / f64::from(SAMPLES));
            means
                .iter_mut()
                .zip(pose)
                .for_each(|(mean, it)| *mean = mean.lerp(it, 1.5 / f64::from(sample + 1)));
        }
        means
    }

    /// The file's own time at so many `seconds`.
    fn time(&self, seconds: f64) -> f64 {
        let time = (seconds - self.delay).max(0.0) * self.speed;
        self.period.map_or(time.min(self.end), |period| time % period)
    }
}

/// A clip that moves the particles of an object.
pub(super) struct Playback {
    pub clip: Clip,
    pub placing: Placing,
    pub offset: Vector<3>,
    /// A vertex of each particle.
    pub vertices: Vec<u32>,
    /// Ticks a second.
    pub rate: f64,
}

impl<const D: usize> Animation<D> for Playback {
    /// Nothing can jump, so a jump takes the tick that it falls in.
    fn place(&self, time: f64, positions: &mut [Vector<D>]) {
        let Clip { mesh, index, end, period, .. } = &self.clip;
        let (ticks, tick) = (time * self.rate, (time * self.rate + 1e-6).floor());
        let times @ [from, to] = [tick, tick + 1.0].map(|it| self.clip.time(it / self.rate));
        let mut pose = mesh.posed(*index, self.clip.time(time));
        if (to < from && *period == Some(*end)) || mesh.jumps(*index, times) {
            let [first, last] = times.map(|it| mesh.posed(*index, it));
            let share = if ticks - tick < 1e-6 { 0.0 } else { ticks - tick };
            pose = first.into_iter().zip(last).map(|(a, b)| a.lerp(b, share)).collect();
        }
        for (position, &vertex) in positions.iter_mut().zip(&self.vertices) {
            *position = (self.placing.apply(pose[vertex as usize]) + self.offset).resized();
        }
    }

    fn duration(&self) -> f64 {
        self.clip.delay + self.clip.period.unwrap_or(self.clip.end) / self.clip.speed
    }

    fn identity(&self) -> String {
        let Clip { index, speed, delay, end, period, .. } = self.clip;
        format!("{:?}", (index, speed, delay, end, period, self.placing))
    }
}
