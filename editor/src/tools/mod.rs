//! What the pointer does in the viewport.
//!
//! A tool reads a [`Context`] and returns [actions](ToolAction), and changes nothing itself. A building tool's
//! actions edit the document, and an interactive tool's act on the run.

mod action;
mod add;
mod brush;
mod erase;
mod gizmo;
mod interact;
mod join;
mod knife;
mod select;
mod sew;
mod shape;
mod work_grid;

pub use action::ToolAction;
use egui::{Align2, Color32, FontId, Key, Painter, Pos2, Rect, StrokeKind, vec2};
#[cfg(test)]
pub use gizmo::Grip;
pub use select::Held;
#[cfg(test)]
pub use select::gizmo;
pub use shape::Outline;
use sinew_core::Vector;
use sinew_scenes::Registry;
use toml_edit::Item;
pub use work_grid::{WorkGrid, WorkPlane};

use crate::document::hems::Hem;
use crate::platform::icons::{self, Icon};
use crate::platform::theme;
use crate::viewport::camera::Projection;
use crate::viewport::pointer::Gesture;
use crate::viewport::{Content, pick};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Brush,
    Strand,
    Particle,
    Pin,
    Spring,
    Rod,
    Muscle,
    Wall,
    Box,
    Ball,
    Polygon,
    Capsule,
    Join,
    Sew,
    Fluid,
    /// Places an object of this kind.
    Place(&'static str),
    Grab,
    Steer,
    Drop,
    Erase,
    Knife,
}

/// How a tool finishes a drag from one point to another, and how it shows that.
struct Span(
    fn(&Context<'_>, [Pos2; 2]) -> Option<ToolAction>,
    fn(&Painter, &Context<'_>, [Pos2; 2]),
);

impl Tool {
    pub const BUILDING: [Self; 16] = [
        Self::Select,
        Self::Brush,
        Self::Strand,
        Self::Particle,
        Self::Pin,
        Self::Spring,
        Self::Rod,
        Self::Muscle,
        Self::Wall,
        Self::Box,
        Self::Ball,
        Self::Polygon,
        Self::Capsule,
        Self::Join,
        Self::Sew,
        Self::Fluid,
    ];
    pub const INTERACTIVE: [Self; 5] =
        [Self::Grab, Self::Steer, Self::Drop, Self::Erase, Self::Knife];

    pub fn is_interactive(self) -> bool {
        Self::INTERACTIVE.contains(&self)
    }

    /// What it does with the two ends of a drag, if it needs no more.
    fn span(self) -> Option<Span> {
        match self {
            Self::Box | Self::Ball | Self::Capsule => Some(Span(shape::finish, shape::paint)),
            Self::Fluid => Some(Span(shape::flood, shape::paint)),
            Self::Join => Some(Span(join::finish, join::paint)),
            Self::Knife => Some(Span(knife::finish, knife::paint)),
            _ => None,
        }
    }

    fn is_link(self) -> bool {
        matches!(self, Self::Spring | Self::Rod | Self::Muscle)
    }

    pub fn name_and_key(self) -> (&'static str, Option<Key>) {
        match self {
            Self::Select => ("Select", Some(Key::V)),
            Self::Brush => ("Brush", Some(Key::H)),
            Self::Strand => ("Strand", Some(Key::D)),
            Self::Particle => ("Particle", Some(Key::P)),
            Self::Pin => ("Pin", Some(Key::N)),
            Self::Spring => ("Spring", Some(Key::S)),
            Self::Rod => ("Rod", Some(Key::R)),
            Self::Muscle => ("Muscle", Some(Key::U)),
            Self::Wall => ("Wall", Some(Key::W)),
            Self::Box => ("Box", Some(Key::B)),
            Self::Ball => ("Ball", Some(Key::A)),
            Self::Polygon => ("Polygon", Some(Key::Y)),
            Self::Capsule => ("Capsule", Some(Key::I)),
            Self::Join => ("Join", Some(Key::J)),
            Self::Sew => ("Sew", Some(Key::Equals)),
            Self::Fluid => ("Fluid", Some(Key::Semicolon)),
            Self::Place(kind) => (kind, None),
            Self::Grab => ("Grab", Some(Key::G)),
            Self::Steer => ("Steer", Some(Key::T)),
            Self::Drop => ("Drop", Some(Key::O)),
            Self::Erase => ("Erase", Some(Key::E)),
            Self::Knife => ("Knife", Some(Key::Slash)),
        }
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::Select => icons::SELECT,
            Self::Brush => icons::BRUSH,
            Self::Strand => icons::STRAND,
            Self::Particle => icons::PARTICLE,
            Self::Pin => icons::PIN,
            Self::Spring => icons::SPRING,
            Self::Rod => icons::ROD,
            Self::Muscle => icons::MUSCLE,
            Self::Wall => icons::WALL,
            Self::Box => icons::BOX,
            Self::Ball => icons::BALL,
            Self::Polygon => icons::POLYGON,
            Self::Capsule => icons::CAPSULE,
            Self::Join => icons::JOIN,
            Self::Sew => icons::SEW,
            Self::Fluid => icons::FLUID,
            Self::Grab => icons::GRAB,
            Self::Steer => icons::STEER,
            Self::Drop => icons::DROP,
            Self::Erase => icons::ERASE,
            Self::Knife => icons::KNIFE,
            Self::Place(_) => icons::ADD,
        }
    }

    /// How to use it, in a scene of this dimension.
    pub fn hint(self, dimension: usize) -> &'static str {
        match self {
            Self::Select => {
                "Click or drag a box to select. Drag an arrow to move, an arc to turn, a square to scale."
            }
            Self::Brush => {
                "Drag over a mesh, or drag a box from the open, to select its particles. Shift adds."
            }
            Self::Strand => {
                "Drag to draw a rope, or click its corners and press Enter. Its ends are tied to what they are on."
            }
            Self::Particle => "Click to add a particle.",
            Self::Pin => {
                "Click to pin or free. Drag over a mesh, or a box from the open, to pin many; Shift frees."
            }
            Self::Spring => "Drag between two particles, or in empty space, to add a spring.",
            Self::Rod => "Drag between two particles, or in empty space, to add a rod.",
            Self::Muscle => {
                "Click a spring to make it a muscle, or plain again. Drag to add a new muscle."
            }
            Self::Wall if dimension == 3 => "Drag along the ground to raise a wall that faces you.",
            Self::Wall => "Drag to draw a wall, or click its corners and press Enter.",
            Self::Box => "Drag from one corner to the opposite one, or click.",
            Self::Ball => "Drag from the centre to the rim, or click.",
            Self::Polygon => "Click its corners and press Enter, or drag round its outline.",
            Self::Capsule => "Drag from one end to the other, or click.",
            Self::Join => {
                "Drag from one thing to another, or to empty space for the ground. Click a body to hinge it."
            }
            Self::Sew => "Click an open edge of a sheet, and then the edge to sew it to.",
            Self::Fluid => {
                "Drag a box to fill it with water that things stir. A second drag moves it."
            }
            Self::Place("hair") => {
                "Click to grow it on what is selected, or on the particles that the Brush has chosen."
            }
            Self::Place(_) => "Click to place it.",
            Self::Grab => {
                "Drag any particle or rigid body. Click one to see its trail, and to plot it."
            }
            Self::Steer => "Drag the way to go: the further, the faster. Click to stop.",
            Self::Drop => {
                "Click to drop a copy of the selected object, or else the newest, into the run."
            }
            Self::Erase => {
                "Click or drag to remove particles from the run, with all that they hold."
            }
            Self::Knife if dimension == 3 => {
                "Drag a line to cut every strand, spring and sheet that lies behind it."
            }
            Self::Knife => "Drag a line to cut every strand and spring that it crosses.",
        }
    }
}

/// All that a tool goes by.
pub struct Context<'a> {
    pub tool: Tool,
    pub grid: WorkGrid,
    pub projection: Projection,
    /// The kind that the Join tool makes. With none it chooses.
    pub joint_kind: Option<&'static str>,
    /// Whether the press adds to the selection, or leaves a rope untied.
    pub adds: bool,
    /// The time at which a drag makes keys, in seconds, if it does.
    pub posing: Option<f64>,
    pub content: Content<'a>,
    /// The document.
    pub root: &'a Item,
    pub registry: &'a Registry,
}

impl Context<'_> {
    /// What is shown under the pointer.
    fn hit(&self, pointer: Pos2) -> Option<pick::Hit> {
        pick::object(self.content.frame, self.content.draft, &self.projection, pointer)
    }

    /// The point of the work plane there.
    fn locate(&self, pointer: Pos2) -> Option<Vector<3>> {
        self.grid.locate(&self.projection, pointer)
    }
}

/// What a tool is in the middle of.
#[derive(Default)]
pub enum Work {
    #[default]
    Nothing,
    Selecting(select::Drag),
    Sweeping(brush::Sweep),
    Drawing(add::Polyline),
    /// A drag of a tool that has a [span](Tool::span), which began here.
    Spanning(Pos2),
    /// The edge that waits for its partner.
    Sewing(Hem),
    Holding(interact::Hold),
    Erasing(erase::Stroke),
}

#[derive(Default)]
pub struct Toolbox {
    pub tool: Tool,
    pub grid: WorkGrid,
    pub joint_kind: Option<&'static str>,
    pub work: Work,
}

impl Work {
    pub fn is_grabbing(&self) -> bool {
        matches!(self, Self::Holding(interact::Hold::Grab { .. }))
    }

    fn origin(&self) -> Option<Pos2> {
        if let Self::Spanning(origin) = *self { Some(origin) } else { None }
    }

    /// Takes a gesture, and returns what is then under way and what is to be done.
    pub fn handle(self, context: &Context<'_>, gesture: Gesture) -> (Self, Vec<ToolAction>) {
        let mut actions = Vec::new();
        let out = &mut actions;
        let work = match (context.tool, self) {
            (Tool::Select, Self::Selecting(drag)) => {
                select::handle(context, gesture, Some(drag), out).map(Self::Selecting)
            }
            (Tool::Select, _) => select::handle(context, gesture, None, out).map(Self::Selecting),
            (_, Self::Sweeping(sweep)) => {
                brush::handle(context, gesture, Some(sweep), out).map(Self::Sweeping)
            }
            (Tool::Brush | Tool::Pin, _) => {
                brush::handle(context, gesture, None, out).map(Self::Sweeping)
            }
            (Tool::Sew, Self::Sewing(first)) => {
                sew::handle(context, gesture, Some(first), out).map(Self::Sewing)
            }
            (Tool::Sew, _) => sew::handle(context, gesture, None, out).map(Self::Sewing),
            (Tool::Erase, Self::Erasing(stroke)) => {
                erase::handle(context, gesture, Some(stroke), out).map(Self::Erasing)
            }
            (Tool::Erase, _) => erase::handle(context, gesture, None, out).map(Self::Erasing),
            (_, Self::Holding(hold)) => {
                interact::handle(context, gesture, Some(hold), out).map(Self::Holding)
            }
            (tool, work) if let Some(Span(finish, _)) = tool.span() => {
                let ends = match (gesture, work.origin()) {
                    (Gesture::Start(origin), _) | (Gesture::Drag(_), Some(origin)) => {
                        return (Self::Spanning(origin), actions);
                    }
                    (Gesture::Click(at), _) => Some([at; 2]),
                    (Gesture::End(at), Some(origin)) => Some([origin, at]),
                    _ => None,
                };
                out.extend(ends.and_then(|ends| finish(context, ends)));
                None
            }
            (tool, _) if tool.is_interactive() => {
                interact::handle(context, gesture, None, out).map(Self::Holding)
            }
            (_, Self::Drawing(line)) => add::handle(context, gesture, line, out).map(Self::Drawing),
            _ => add::handle(context, gesture, add::Polyline::default(), out).map(Self::Drawing),
        };
        (work.unwrap_or_default(), actions)
    }

    /// Ends it, and keeps what `tool` has made so far.
    pub fn finish(self, tool: Tool) -> Option<ToolAction> {
        match self {
            Self::Drawing(line) => line.finish(tool),
            Self::Holding(hold) => hold.let_go(),
            Self::Nothing
            | Self::Selecting(_)
            | Self::Sweeping(_)
            | Self::Spanning(_)
            | Self::Sewing(_)
            | Self::Erasing(_) => None,
        }
    }

    /// Ends it, and keeps nothing that can be taken back.
    pub fn cancel(self) -> Option<ToolAction> {
        match self {
            Self::Selecting(_) => Some(ToolAction::AbandonStep),
            Self::Holding(hold) => hold.let_go(),
            Self::Nothing
            | Self::Drawing(_)
            | Self::Sweeping(_)
            | Self::Spanning(_)
            | Self::Sewing(_)
            | Self::Erasing(_) => None,
        }
    }

    /// The object that a press here would take.
    pub fn hovered(&self, context: &Context<'_>, pointer: Pos2) -> Option<usize> {
        let is_free =
            matches!((context.tool, self), (Tool::Select, Self::Nothing) | (Tool::Join, _));
        let hit = is_free.then(|| select::hit(context, pointer));
        hit.flatten().filter(|hit| !hit.is_plane).map(|hit| hit.object)
    }

    /// Draws the tool's handles and what it would make.
    pub fn paint(&self, painter: &Painter, context: &Context<'_>, pointer: Option<Pos2>) {
        match (context.tool, self) {
            (Tool::Select, Self::Selecting(drag)) => {
                select::paint(painter, context, Some(drag), pointer)
            }
            (Tool::Select, _) => select::paint(painter, context, None, pointer),
            (_, Self::Sweeping(sweep)) => brush::paint(painter, context, Some(sweep), pointer),
            (Tool::Brush | Tool::Pin, _) => brush::paint(painter, context, None, pointer),
            (_, Self::Sewing(first)) => sew::paint(painter, context, Some(first), pointer),
            (Tool::Sew, _) => sew::paint(painter, context, None, pointer),
            (_, Self::Holding(hold)) => interact::paint(painter, context, Some(hold), pointer),
            (tool, _) if let Some(Span(_, paint)) = tool.span() => {
                if let Some(pointer) = pointer {
                    paint(painter, context, [self.origin().unwrap_or(pointer), pointer]);
                }
            }
            (tool, _) if tool.is_interactive() => interact::paint(painter, context, None, pointer),
            (_, Self::Drawing(line)) => add::paint(painter, context, line, pointer),
            _ => add::paint(painter, context, &add::Polyline::default(), pointer),
        }
    }
}

/// Writes a few words beside a point.
fn label(painter: &Painter, at: Pos2, words: String, colour: Color32) {
    painter.text(
        at + vec2(12.0, -10.0),
        Align2::LEFT_BOTTOM,
        words,
        FontId::proportional(11.0),
        colour,
    );
}

/// Shows a box that is being dragged.
fn paint_box(painter: &Painter, area: Rect) {
    painter.rect(
        area,
        0.0,
        theme::ACCENT.gamma_multiply(0.12),
        (1.0, theme::ACCENT),
        StrokeKind::Inside,
    );
}
