//! Joints: what a blueprint says of each, and how each stands in a model.
//!
//! A joint that holds is a few [couplings](Coupling), which only a filled model has as elements.
//! A [seam] is links instead.

mod exemptions;
mod fastening;
mod seam;

use std::sync::Arc;

pub(crate) use exemptions::Exemptions;
pub(crate) use seam::Stitch;

use super::NONE;
use super::frame::Frame;
use super::rod::{Clamp, Holders};
use super::validate::{Verdict, in_world, is_amount, is_direction, require};
use crate::elements::{Coupling, CouplingLaw, ElementKind};
use crate::limits::MAX_COUPLINGS;
use crate::{ElementTable, Model, Refusal, Vector};

/// In a coupling that is not yet an element, this stands for the first node of side 0's frame, and four more for side 1's.
const FRAME: u32 = NONE - 8;

/// The rows of a joint that is not an attachment.
const ROWS: usize = 4;

/// Joins two objects. Its points and axes are those of `a` as drawn, and go where `a` has taken them by the time that
/// it begins.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint<const D: usize> {
    /// What messages call it.
    pub name: String,
    /// The index of the first object.
    pub a: u32,
    /// That of the second. With `None` it is the ground.
    pub b: Option<u32>,
    /// What it holds.
    pub kind: JointKind<D>,
    /// When it begins, in seconds. It is rounded to the nearest tick.
    pub from: f64,
    /// When it ends.
    pub until: f64,
    /// It breaks if the mean force in a tick would be over this many newtons.
    pub break_force: f64,
    /// The least and greatest angle of a hinge, in radians, or travel of a slider, in metres.
    pub limits: Option<[f64; 2]>,
    /// That of a hinge or a slider.
    pub motor: Option<Motor>,
}

/// What a joint holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind<const D: usize> {
    /// Some particles of `a`, each to the nearest place on `b`.
    Attach {
        /// By their indices in `a`.
        particles: Vec<u32>,
        /// N/m for each. It may be infinite.
        stiffness: f64,
    },
    /// The distance between two points. On what is soft, a point means its nearest particle.
    Spring {
        /// One on `a` and one on `b`, each as drawn.
        points: [Vector<D>; 2],
        /// N/m. It is infinite for a rod.
        stiffness: f64,
        /// N·s/m.
        damping: f64,
        /// Metres. With `None`, the distance when it begins.
        rest: Option<f64>,
    },
    /// Particles of `a` to those of `b`, which may be `a`. Each pair is drawn together until it touches.
    Seam {
        /// By their indices in `a` and in `b`.
        pairs: Vec<[u32; 2]>,
        /// The seconds that the drawing takes, if nothing is in the way.
        duration: f64,
        /// The most newtons that each pair is drawn with. With `None`, those that would stretch the material by a quarter.
        max_force: Option<f64>,
    },
    /// A rigid body to a line, about which it turns.
    Hinge {
        /// A point on that line.
        point: Vector<D>,
        /// Its direction. In 2D it is ignored.
        axis: Vector<D>,
    },
    /// A rigid body to a point.
    Pivot {
        /// That point.
        point: Vector<D>,
    },
    /// A rigid body to a line, along which it slides and does not turn.
    Slider {
        /// The direction of that line.
        axis: Vector<D>,
    },
    /// A rigid body, wholly.
    Weld,
}

/// Drives a hinge or a slider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motor {
    /// Of `a` against `b`: rad/s anticlockwise, or m/s along the axis.
    pub speed: f64,
    /// The most that it gives: N·m or N. It may be infinite.
    pub most: f64,
}

impl Motor {
    pub(crate) fn check(&self) -> Verdict {
        require!(
            self.speed.is_finite() && self.most >= 0.0,
            "a motor's speed must be finite, and its strength not negative"
        );
        Ok(())
    }
}

impl<const D: usize> Joint<D> {
    /// One that holds for ever, with no limits or motor.
    pub fn new(name: impl Into<String>, a: u32, b: Option<u32>, kind: JointKind<D>) -> Self {
        let (until, break_force) = (f64::INFINITY, f64::INFINITY);
        Self {
            name: name.into(),
            a,
            b,
            kind,
            from: 0.0,
            until,
            break_force,
            limits: None,
            motor: None,
        }
    }

    /// Whether it may have limits and a motor.
    pub fn has_axis(&self) -> bool {
        matches!(self.kind, JointKind::Hinge { .. } | JointKind::Slider { .. })
    }

    /// Whether it is one of those for rigid bodies alone.
    fn is_mount(&self) -> bool {
        !matches!(
            self.kind,
            JointKind::Attach { .. } | JointKind::Spring { .. } | JointKind::Seam { .. }
        )
    }

    /// The same with none of the numbers that may change during a run.
    pub(crate) fn bare(&self) -> Self {
        let kind = match self.kind.clone() {
            JointKind::Attach { particles, .. } => JointKind::Attach { particles, stiffness: 0.0 },
            JointKind::Spring { points, .. } => {
                JointKind::Spring { points, stiffness: 0.0, damping: 0.0, rest: None }
            }
            JointKind::Seam { pairs, .. } => {
                JointKind::Seam { pairs, duration: 0.0, max_force: None }
            }
            other => other,
        };
        Self { from: self.from, ..Self::new(&self.name, self.a, self.b, kind) }
    }

    /// How many rows it has in the table of couplings, whether or not it uses them.
    pub(crate) fn rows(&self) -> usize {
        match &self.kind {
            JointKind::Attach { particles, .. } => particles.len(),
            JointKind::Seam { .. } => 0,
            _ => ROWS,
        }
    }

    fn check(&self, model: &Model<D>) -> Verdict {
        let objects = [self.a, self.b.unwrap_or(self.a)];
        require!(
            objects.iter().all(|&it| (it as usize) < model.names.len()),
            "an object of it does not exist"
        );
        let [a, b] = objects.map(|object| &model.names[object as usize]);
        let own = &model.extents[self.a as usize].particles;
        require!(!own.is_empty(), "\"{a}\" has no particles, so it can only be `b`");
        let has_place = |b: u32| {
            !model.extents[b as usize].particles.is_empty()
                || model.obstacles.iter().any(|it| it.object == b)
        };
        require!(self.b.is_none_or(has_place), "\"{b}\" starts with nothing to be joined to");
        let is_soft = model.carrier(Some(self.a)).is_none();
        require!(self.b != Some(self.a) || is_soft, "it joins \"{a}\" to itself");
        require!(
            is_amount(self.from) && self.until >= self.from,
            "it must begin at a time, and not end before that"
        );
        require!(self.break_force > 0.0, "its breaking force must be above 0");
        let (points, axis) = match self.kind {
            JointKind::Attach { ref particles, stiffness } => {
                let exist = particles.iter().all(|&it| (it as usize) < own.len());
                require!(exist && !particles.is_empty(), "it needs particles that \"{a}\" has");
                require!(stiffness >= 0.0, "its stiffness must not be negative");
                (vec![], None)
            }
            JointKind::Spring { points, stiffness, damping, rest } => {
                require!(
                    stiffness >= 0.0 && is_amount(damping) && rest.is_none_or(is_amount),
                    "its stiffness, damping and rest length must be numbers, not negative"
                );
                (points.to_vec(), None)
            }
            JointKind::Seam { ref pairs, duration, max_force } => {
                let is_sewable = objects.iter().all(|&it| model.rigid_of(it).is_none());
                require!(
                    self.b.is_some() && is_sewable,
                    "a seam needs an `a` and a `b` that are not rigid"
                );
                let counts = objects.map(|it| model.extents[it as usize].particles.len());
                let exist = pairs.iter().all(|pair| (0..2).all(|k| (pair[k] as usize) < counts[k]));
                require!(
                    exist && !pairs.is_empty(),
                    "it needs particles that \"{a}\" and \"{b}\" have"
                );
                require!(
                    is_amount(duration) && max_force.is_none_or(|it| it > 0.0),
                    "its duration must be finite and not negative, and its force above 0"
                );
                (vec![], None)
            }
            JointKind::Hinge { point, axis } => (vec![point], (D == 3).then_some(axis)),
            JointKind::Pivot { point } => (vec![point], None),
            JointKind::Slider { axis } => (vec![], Some(axis)),
            JointKind::Weld => (vec![], None),
        };
        require!(points.into_iter().all(in_world), "a point of it is outside the world");
        require!(axis.is_none_or(is_direction), "its axis has no direction");
        if self.is_mount() {
            require!(model.rigid_of(self.a).is_some(), "\"{a}\" is not a rigid body");
            require!(model.carrier(self.b).is_some(), "\"{b}\" is neither a rigid body nor fixed");
        }
        require!(
            self.has_axis() || (self.limits.is_none() && self.motor.is_none()),
            "only a hinge or a slider has limits or a motor"
        );
        if let Some([low, high]) = self.limits {
            let is_slider = matches!(self.kind, JointKind::Slider { .. });
            require!(
                is_amount(-low) && is_amount(high),
                "it starts at 0, which must be within its limits"
            );
            require!(
                is_slider || high - low < std::f64::consts::TAU,
                "its limits must span under a whole turn"
            );
        }
        self.motor.as_ref().map_or(Ok(()), Motor::check)
    }
}

/// How far a joint has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointPhase {
    /// It has not begun.
    Waiting,
    /// It holds.
    Holding,
    /// Its time is over.
    Ended,
    /// It has had too great a force.
    Broken,
}

/// Where a joint is, for drawing it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointLine<const D: usize> {
    /// Its index.
    pub joint: u32,
    /// Its points on `a` and on `b`. They are one, unless it is a spring, a rod or a slider, or has an offset.
    pub ends: [Vector<D>; 2],
}

/// A joint in a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bond<const D: usize> {
    /// As the blueprint has it.
    pub joint: Arc<Joint<D>>,
    /// How far it has come.
    pub phase: JointPhase,
    /// Its motor, which a command may have replaced.
    pub motor: Option<Motor>,
    /// The places that it took when it began.
    pub(crate) couplings: Vec<Coupling>,
    /// Whether it still [exempts](Exemptions) anything, ...
    pub(crate) is_exempting: bool,
    /// ... and each attached particle with each node of `b` that it is exempt from.
    pub(crate) near: Vec<[u32; 2]>,
}

impl<const D: usize> Bond<D> {
    /// Whether its couplings, which may have come from a file, fit a model with so many `particles`.
    pub(crate) fn fits(&self, model: &Model<D>) -> bool {
        let has_frame = [Some(self.joint.a), self.joint.b].map(|it| model.carrier(it).is_some());
        let exists = |&node: &u32| match node.checked_sub(FRAME) {
            Some(place) => {
                has_frame.get(place as usize / 4) == Some(&true) && place as usize % 4 <= D
            }
            None => (node as usize) < model.particle_count(),
        };
        let is_whole =
            |it: &Coupling| it.nodes.iter().all(exists) && crate::Element::check(it).is_ok();
        self.couplings.len() <= self.joint.rows() && self.couplings.iter().all(is_whole)
    }

    /// The particles that it holds by.
    pub(crate) fn particles(&self) -> impl Iterator<Item = u32> {
        let held = self.couplings.iter().filter(|_| self.phase == JointPhase::Holding);
        held.flat_map(|it| it.nodes).filter(|&node| node < FRAME)
    }

    /// One of its couplings, with its present numbers.
    fn tuned(&self, mut coupling: Coupling) -> Coupling {
        (coupling.stiffness, coupling.damping) = match self.joint.kind {
            JointKind::Attach { stiffness, .. } => (stiffness, 0.0),
            JointKind::Spring { stiffness, damping, rest, .. } => {
                coupling.rest = rest.unwrap_or(coupling.rest);
                (stiffness, damping)
            }
            _ => (f64::INFINITY, 0.0),
        };
        // A spring of no length is linear, and has no direction to find.
        if coupling.law == CouplingLaw::Distance && coupling.rest == 0.0 {
            coupling.law = CouplingLaw::Point;
        }
        coupling.limits = self.joint.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        coupling.motor = self.motor.map_or([0.0; 2], |it| [it.speed, it.most]);
        coupling
    }
}

/// What a side of a joint moves with, unless it is soft.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Carrier {
    /// By its index among the rigid bodies.
    Rigid(usize),
    /// A kinematic body, or with `NONE` the ground.
    Mount(u32),
}

impl<const D: usize> Model<D> {
    /// Checks a blueprint's joints, and adds them as waiting.
    pub(super) fn add_joints(&mut self, joints: &[Joint<D>]) -> Result<(), Refusal> {
        let mut rows = 0;
        for (index, joint) in (0..).zip(joints) {
            rows += if let JointKind::Seam { pairs, .. } = &joint.kind {
                pairs.len()
            } else {
                joint.rows()
            };
            let crowd =
                || format!("it takes the world past the limit of {MAX_COUPLINGS} rows of joints");
            let verdict = if rows > MAX_COUPLINGS { Err(crowd()) } else { joint.check(self) };
            verdict.map_err(|cause| Refusal::of_joint(index, &joint.name, cause))?;
            self.joints.push(Bond {
                joint: Arc::new(joint.clone()),
                phase: JointPhase::Waiting,
                motor: joint.motor,
                couplings: Vec::new(),
                is_exempting: true,
                near: Vec::new(),
            });
        }
        Ok(())
    }

    /// That of an `object`, or with `None` of the ground.
    pub(crate) fn carrier(&self, object: Option<u32>) -> Option<Carrier> {
        let Some(object) = object else { return Some(Carrier::Mount(NONE)) };
        if let Ok(index) = self.rigids.binary_search_by_key(&object, |it| it.object) {
            return Some(Carrier::Rigid(index));
        }
        self.extents[object as usize].mount.map(Carrier::Mount)
    }

    /// The frame of one `side` of a joint, as drawn, if that side has one.
    fn frame_of(&self, joint: &Joint<D>, side: usize) -> Option<Frame<D>> {
        Some(match self.carrier([Some(joint.a), joint.b][side])? {
            Carrier::Rigid(index) => self.rigids[index].frame,
            Carrier::Mount(_) => {
                let first = self.extents[joint.a as usize].particles.start as usize;
                let size =
                    self.rigid_of(joint.a).map_or(0.0, |body| body.reach) + self.radius[first];
                Frame::even(self.rest_positions[first], size.max(crate::limits::MIN_LENGTH))
            }
        })
    }

    /// Makes elements of the joints that hold, in a model whose rigid bodies have their nodes. A side that is fixed gets a frame
    /// of its own, so that the ground joins no two islands. Returns what holds each attached particle.
    pub(crate) fn fill_joints(&mut self) -> Holders {
        let mut holders = Holders::new();
        let mut table = ElementTable::new(ElementKind::of_couplings());
        for bond in std::mem::take(&mut self.joints) {
            let (joint, end) = (&*bond.joint, table.count() + bond.joint.rows());
            let sides = [Some(joint.a), joint.b];
            let is_gone = |object: &u32| {
                self.rigid_of(*object).is_some_and(|body| self.is_removed(body.particles.start))
            };
            if bond.phase == JointPhase::Holding
                && joint.rows() > 0
                && !sides.iter().flatten().any(is_gone)
            {
                let firsts = [0, 1].map(|side| {
                    match (self.carrier(sides[side]), self.frame_of(joint, side)) {
                        (Some(Carrier::Rigid(index)), _) => {
                            self.rigids[index].is_mounted |= joint.is_mount();
                            self.rigids[index].nodes.start
                        }
                        (Some(Carrier::Mount(mount)), Some(frame)) => {
                            self.add_frame(joint.a, &frame, 0.0, Some(mount)).start
                        }
                        _ => NONE,
                    }
                });
                for mut coupling in bond.couplings.iter().map(|&it| bond.tuned(it)) {
                    for node in coupling.nodes.iter_mut().filter(|node| **node >= FRAME) {
                        *node = firsts[(*node - FRAME) as usize / 4] + (*node - FRAME) % 4;
                    }
                    let is_lost = coupling.nodes.iter().any(|&node| self.is_removed(node));
                    table.tombstones.mark(table.count() as u32, is_lost);
                    table.rows.push(&coupling);
                    if matches!(joint.kind, JointKind::Attach { .. })
                        && !is_lost
                        && !self.rods.is_empty()
                    {
                        let is_ground = self.carrier(joint.b) == Some(Carrier::Mount(NONE));
                        let clamp = Clamp::Carried(std::array::from_fn(|k| coupling.nodes[4 + k]));
                        holders.insert(
                            coupling.nodes[0],
                            (joint.b.filter(|_| !is_ground).unwrap_or(NONE), clamp),
                        );
                    }
                }
            }
            while table.count() < end {
                table.tombstones.mark(table.count() as u32, true);
                table.rows.push(&Coupling::default());
            }
        }
        self.elements.extend((table.count() > 0).then_some(table));
        holders
    }

    /// The table of the couplings, in a filled model that has joints.
    pub(crate) fn couplings(&self) -> Option<&ElementTable<D>> {
        self.elements.last().filter(|table| table.holds::<Coupling>())
    }
}
