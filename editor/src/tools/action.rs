//! All that a tool can ask of the session.

use std::collections::{BTreeMap, BTreeSet};

use sinew_core::{Command, Vector};

use super::{Held, Outline, Tool};
use crate::document::hems::Hem;
use crate::document::join::End;
use crate::document::joints::NewJoint;
use crate::document::particles::Member;
use crate::document::selection::Selection;
use crate::document::transform::Transform;
use crate::run::Interaction;

pub enum ToolAction {
    Select(Selection),
    /// Does this to what is held, in place of the rest of the open step.
    Transform(Held, Transform),
    /// Closes the open step of editing, or takes it back.
    EndStep,
    AbandonStep,
    /// Adds what the `tool` makes through these points: a wall, a polygon, a rope or a hoop.
    AddLine {
        points: Vec<Vector<3>>,
        tool: Tool,
        is_closed: bool,
        /// Whether a rope is tied to what its ends are on, and goes round rigid bodies.
        is_fitted: bool,
    },
    AddShape(Outline),
    /// Gives a fluid a grid between these corners.
    Flood([Vector<3>; 2]),
    AddJoint(NewJoint),
    Sew([Hem; 2]),
    /// Adds an upright plane through two points on the ground.
    RaiseWall([Vector<3>; 2]),
    AddParticle(Vector<3>),
    /// Adds the rod, spring or muscle that the tool makes.
    AddLink([End; 2], Tool),
    /// Adds an object of this kind.
    Place(&'static str, Vector<3>),
    /// By the link's index in the draft.
    ToggleMuscle(usize),
    TogglePin(Member),
    /// Pins these particles of each object, or frees them.
    SetPins(BTreeMap<usize, BTreeSet<u32>>, bool),
    /// Acts on the run, which records it.
    Act(Interaction),
    /// Says why nothing was done.
    Refuse(&'static str),
}

impl From<Command<3>> for ToolAction {
    fn from(command: Command<3>) -> Self {
        Self::Act(Interaction::Command(command))
    }
}
