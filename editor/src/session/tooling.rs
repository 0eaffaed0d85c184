//! Hands the pointer to the tool in use, and carries out what that asks for.

use super::Session;
use crate::run::Order;
use crate::tools::{Context, Tool, ToolAction, Work};
use crate::viewport::pointer::Gesture;

impl Session {
    pub fn tool_context(&self) -> Context<'_> {
        Context {
            tool: self.toolbox.tool,
            grid: self.toolbox.grid,
            joint_kind: self.toolbox.joint_kind,
            projection: self.view.projection,
            adds: self.view.pointer.modifiers.shift,
            posing: self.posing,
            content: self.content(),
            root: self.document.root(),
            registry: &self.engine.registry,
        }
    }

    pub(super) fn choose_interactive_tool(&mut self) {
        self.finish_tool();
        self.toolbox.tool = if self.has_creature() { Tool::Steer } else { Tool::Grab };
    }

    pub fn choose_tool(&mut self, tool: Tool) {
        self.finish_tool();
        self.toolbox.tool = tool;
        self.posing.take_if(|_| !matches!(tool, Tool::Select | Tool::Brush));
        if !tool.is_interactive() && !self.is_building() {
            self.order(Order::Seek(0));
        }
    }

    /// Shows what follows keys at a time, and has a drag make keys there.
    pub fn pose_at(&mut self, seconds: f64) {
        self.choose_tool(
            if self.toolbox.tool == Tool::Brush && self.selection.particles.is_empty() {
                Tool::Brush
            } else {
                Tool::Select
            },
        );
        self.posing = Some(seconds);
        self.draft.pose(seconds);
    }

    pub fn use_tool(&mut self, gesture: Gesture) {
        let (work, actions) =
            std::mem::take(&mut self.toolbox.work).handle(&self.tool_context(), gesture);
        actions.into_iter().for_each(|action| self.carry_out(action));
        self.toolbox.work = work;
    }

    /// Ends what the tool is doing, and keeps what it has made so far.
    pub fn finish_tool(&mut self) {
        if let Some(action) = self.end_work().finish(self.toolbox.tool) {
            self.carry_out(action);
        }
    }

    /// Ends what the tool is doing, and keeps none of it. Returns whether it was doing anything.
    pub fn cancel_tool(&mut self) -> bool {
        let work = self.end_work();
        let was_busy = !matches!(work, Work::Nothing);
        if let Some(action) = work.cancel() {
            self.carry_out(action);
        }
        was_busy
    }

    fn end_work(&mut self) -> Work {
        self.view.pointer.cancel();
        std::mem::take(&mut self.toolbox.work)
    }

    fn carry_out(&mut self, action: ToolAction) {
        match action {
            ToolAction::Select(selection) => self.selection = selection,
            ToolAction::Transform(held, transform) => self.transform(&held, transform),
            ToolAction::EndStep => self.document.seal(),
            ToolAction::AbandonStep => self.document.abandon(),
            ToolAction::AddLine { points, tool: Tool::Polygon, .. } => self.add_polygon(points),
            ToolAction::AddLine { points, tool, is_closed, is_fitted } => {
                self.add_line(points, tool == Tool::Wall, is_closed, is_fitted)
            }
            ToolAction::AddShape(outline) => self.add_shape(outline),
            ToolAction::Flood(corners) => self.flood(corners),
            ToolAction::AddJoint(joint) => self.add_joint(joint),
            ToolAction::Sew(hems) => self.sew(&hems),
            ToolAction::RaiseWall(points) => self.raise_wall(points),
            ToolAction::AddParticle(point) => self.add_particle(point),
            ToolAction::AddLink(ends, tool) => self.add_link(ends, tool),
            ToolAction::Place(kind, point) => self.place(kind, point),
            ToolAction::ToggleMuscle(link) => self.toggle_muscle(link),
            ToolAction::TogglePin(member) => self.toggle_pin(member),
            ToolAction::SetPins(particles, pins) => self.set_pins(&particles, pins),
            ToolAction::Act(interaction) => self.order(Order::Act(interaction)),
            ToolAction::Refuse(reason) => self.notices.tell(reason),
        }
    }
}
