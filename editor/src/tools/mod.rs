//! What the pointer does in the viewport.
//!
//! A building tool edits the document, and so shows the scene at its start. A hand tool acts on the
//! run. Choosing one of either sort goes to where it works.

mod add;
mod hand;
mod select;
mod site;

use egui::{Key, Painter, Pos2};
pub use site::{Site, WorkPlane};

use crate::session::Session;
use crate::viewport::pick;
use crate::viewport::pointer::Gesture;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Strand,
    Particle,
    Pin,
    Spring,
    Rod,
    Muscle,
    Wall,
    /// Places an object of this kind.
    Place(&'static str),
    Grab,
    Steer,
    Drop,
}

impl Tool {
    pub const BUILDING: [Self; 8] = [
        Self::Select,
        Self::Strand,
        Self::Particle,
        Self::Pin,
        Self::Spring,
        Self::Rod,
        Self::Muscle,
        Self::Wall,
    ];
    pub const HANDS: [Self; 3] = [Self::Grab, Self::Steer, Self::Drop];

    pub fn is_hand(self) -> bool {
        Self::HANDS.contains(&self)
    }

    fn is_link(self) -> bool {
        matches!(self, Self::Spring | Self::Rod | Self::Muscle)
    }

    pub fn name_and_key(self) -> (&'static str, Option<Key>) {
        match self {
            Self::Select => ("Select", Some(Key::V)),
            Self::Strand => ("Strand", Some(Key::D)),
            Self::Particle => ("Particle", Some(Key::P)),
            Self::Pin => ("Pin", Some(Key::N)),
            Self::Spring => ("Spring", Some(Key::S)),
            Self::Rod => ("Rod", Some(Key::R)),
            Self::Muscle => ("Muscle", Some(Key::U)),
            Self::Wall => ("Wall", Some(Key::W)),
            Self::Place(kind) => (kind, None),
            Self::Grab => ("Grab", Some(Key::G)),
            Self::Steer => ("Steer", Some(Key::T)),
            Self::Drop => ("Drop", Some(Key::O)),
        }
    }

    /// How to use it, in a scene of this dimension.
    pub fn hint(self, dimension: usize) -> &'static str {
        match self {
            Self::Select if dimension == 3 => {
                "Click or drag a box to select. Drag an object, an arrow or a point to move it."
            }
            Self::Select => {
                "Click or drag a box to select. Drag an object or one of its points to move it."
            }
            Self::Strand => {
                "Drag to draw a rope, or click its corners and press Enter. End at the start for a hoop."
            }
            Self::Particle => "Click to add a particle.",
            Self::Pin => "Click a particle to pin it, or to free it.",
            Self::Spring => "Drag between two particles, or in empty space, to add a spring.",
            Self::Rod => "Drag between two particles, or in empty space, to add a rod.",
            Self::Muscle => {
                "Click a spring to make it a muscle, or plain again. Drag to add a new muscle."
            }
            Self::Wall if dimension == 3 => "Drag along the ground to raise a wall that faces you.",
            Self::Wall => "Drag to draw a wall, or click its corners and press Enter.",
            Self::Place(_) => "Click to place it.",
            Self::Grab => "Drag any particle. Click one to follow its path.",
            Self::Steer => "Drag the way to go: the further, the faster. Click to stop.",
            Self::Drop => {
                "Click to drop a copy of the selected object, or else the newest, into the run."
            }
        }
    }
}

/// What a tool is in the middle of.
#[derive(Default)]
enum Work {
    #[default]
    Nothing,
    Selecting(select::Drag),
    Drawing(add::Sketch),
    Handling(hand::Hold),
}

#[derive(Default)]
pub struct Bench {
    pub tool: Tool,
    pub site: Site,
    work: Work,
}

impl Bench {
    pub fn is_grabbing(&self) -> bool {
        matches!(self.work, Work::Handling(hand::Hold::Grab { .. }))
    }
}

pub fn handle(session: &mut Session, gesture: Gesture) {
    let work = std::mem::take(&mut session.bench.work);
    session.bench.work = match (session.bench.tool, work) {
        (Tool::Select, Work::Selecting(drag)) => {
            select::handle(session, gesture, Some(drag)).map(Work::Selecting)
        }
        (Tool::Select, _) => select::handle(session, gesture, None).map(Work::Selecting),
        (_, Work::Handling(hold)) => hand::handle(session, gesture, Some(hold)).map(Work::Handling),
        (tool, _) if tool.is_hand() => hand::handle(session, gesture, None).map(Work::Handling),
        (_, Work::Drawing(sketch)) => add::handle(session, gesture, sketch).map(Work::Drawing),
        _ => add::handle(session, gesture, add::Sketch::default()).map(Work::Drawing),
    }
    .unwrap_or_default();
}

/// Ends what the tool is doing, and keeps what it has made so far.
pub fn finish(session: &mut Session) {
    session.view.pointer.cancel();
    match std::mem::take(&mut session.bench.work) {
        Work::Drawing(sketch) => add::finish(session, sketch),
        Work::Handling(hold) => hand::let_go(session, hold),
        Work::Nothing | Work::Selecting(_) => {}
    }
}

/// Ends what the tool is doing, and keeps none of it. Returns whether it was doing anything.
pub fn cancel(session: &mut Session) -> bool {
    session.view.pointer.cancel();
    match std::mem::take(&mut session.bench.work) {
        Work::Nothing => return false,
        Work::Selecting(_) => session.document.abandon(),
        Work::Handling(hold) => hand::let_go(session, hold),
        Work::Drawing(_) => {}
    }
    true
}

/// The object that a press here would take.
pub fn hovered(session: &Session, pointer: Pos2) -> Option<usize> {
    let is_free =
        matches!((session.bench.tool, &session.bench.work), (Tool::Select, Work::Nothing));
    let hit = is_free
        .then(|| pick::object(&session.draft.shot, &session.draft, &session.view.lens, pointer));
    hit.flatten().filter(|hit| !hit.is_plane).map(|hit| hit.object)
}

/// Draws the tool's handles and what it would make.
pub fn paint(painter: &Painter, session: &Session, pointer: Option<Pos2>) {
    match (session.bench.tool, &session.bench.work) {
        (Tool::Select, Work::Selecting(drag)) => {
            select::paint(painter, session, Some(drag), pointer)
        }
        (Tool::Select, _) => select::paint(painter, session, None, pointer),
        (_, Work::Handling(hold)) => hand::paint(painter, session, Some(hold), pointer),
        (tool, _) if tool.is_hand() => hand::paint(painter, session, None, pointer),
        (_, Work::Drawing(sketch)) => add::paint(painter, session, sketch, pointer),
        _ => add::paint(painter, session, &add::Sketch::default(), pointer),
    }
}

/// An arrow with a solid head.
fn arrow(painter: &Painter, [tail, tip]: [Pos2; 2], width: f32, colour: egui::Color32) {
    let head = (tip - tail).normalized() * (4.5 * width).min(tail.distance(tip));
    painter.line_segment([tail, tip - head], (width, colour));
    let corners = vec![tip, tip - head + 0.45 * head.rot90(), tip - head - 0.45 * head.rot90()];
    painter.add(egui::Shape::convex_polygon(corners, colour, egui::Stroke::NONE));
}
