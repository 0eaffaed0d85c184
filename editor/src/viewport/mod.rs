//! The picture of the scene: the camera, what is drawn, and what is under the pointer.

mod annotations;
mod backdrop;
pub mod camera;
mod draw;
pub mod forces;
mod joints;
pub mod legend;
mod networks;
pub mod overlay;
pub mod pick;
mod pipelines;
pub mod pointer;
mod primitives;
pub mod render;
mod rigids;
mod style;
mod wake;

use std::collections::BTreeSet;

use egui::{PointerButton, Response, Ui, vec2};
use sinew_core::{Item, Shape, Vector};
use sinew_frame::{Line, RenderFrame};

use self::camera::{Camera, Projection};
pub use self::draw::{Medium, arrow, draw};
use self::overlay::Overlay;
use self::pointer::Pointer;
use crate::document::draft::Draft;
use crate::document::selection::Selection;
use crate::run::{Diagnostics, Lane, Status};

/// All that the viewport shows.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    /// The draft's while building, and otherwise the first lane's.
    pub frame: &'a RenderFrame,
    pub diagnostics: Option<&'a Diagnostics>,
    pub draft: &'a Draft,
    pub selection: &'a Selection,
    pub status: &'a Status,
    pub is_building: bool,
    /// The spring or rod that is selected, by its index among the links.
    pub link: Option<usize>,
}

impl<'a> Content<'a> {
    /// What plots and legends call a lane.
    pub fn lane_name(self, index: usize) -> &'a str {
        self.status
            .lanes
            .get(index)
            .filter(|_| index > 0)
            .map_or(&self.draft.solver, |lane| &lane.name)
    }

    /// The lines that a draft lacks, as they exist only once its objects are put together: plugins' elements,
    /// and links between objects. They come from the run, if that has the same particles.
    pub fn ties(self) -> impl Iterator<Item = &'a Line> {
        let (ours, run) =
            (&self.frame.list, self.status.lanes.first().and_then(|lane| lane.frame.as_ref()));
        let run = run.filter(|run| self.is_building && run.positions.len() == ours.particles.len());
        run.into_iter().flat_map(|run| &run.list.lines).filter(|line| match line.item {
            Some(Item::Link(link)) => ours.line_of(link as usize).is_none(),
            item => item.is_some(),
        })
    }
}

#[derive(Clone)]
pub struct View {
    pub camera: Camera,
    /// The camera as it was last drawn.
    pub projection: Projection,
    pub overlays: Vec<Overlay>,
    pub is_wireframe: bool,
    /// The names of the lanes that are left out of the viewport and the plots.
    pub hidden: BTreeSet<String>,
    /// Whether the camera keeps to the selection, or else to all that moves.
    pub follows: bool,
    /// The muscle whose sliders the pointer is over, by its index among the links.
    pub pointed_link: Option<usize>,
    /// Whether to frame the scene, once the size of the viewport is known.
    pub needs_framing: bool,
    /// Whether then to take the scene's own camera.
    pub needs_camera: bool,
    pub pointer: Pointer,
}

impl Default for View {
    fn default() -> Self {
        let camera = Camera::default();
        let projection = camera
            .projection(egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(800.0, 600.0)), true);
        Self {
            camera,
            projection,
            overlays: Vec::new(),
            is_wireframe: false,
            hidden: BTreeSet::new(),
            follows: false,
            pointed_link: None,
            needs_framing: true,
            needs_camera: true,
            pointer: Pointer::default(),
        }
    }
}

impl View {
    pub fn shows(&self, lane: &Lane) -> bool {
        !self.hidden.contains(&lane.name)
    }

    /// Moves the camera as the pointer asks, or after what it follows unless a grab `is_held`.
    pub fn aim(&mut self, ui: &Ui, response: &Response, content: Content<'_>, is_held: bool) {
        let is_flat = content.draft.dimension == 2;
        let projection = self.camera.projection(response.rect, is_flat);
        if std::mem::take(&mut self.needs_framing) {
            self.camera.frame(&projection, &subject(content));
        }
        if std::mem::take(&mut self.needs_camera)
            && let Some(keys) = content.draft.look().and_then(|look| look.camera.as_ref())
        {
            self.camera.take(keys);
        }
        let is_chasing = self.follows && !content.is_building;
        if let Some(centre) =
            quarry(content.frame, &content.selection.objects).filter(|_| is_chasing && !is_held)
        {
            self.camera.chase(centre, ui.input(|input| input.stable_dt).into());
            if (centre - self.camera.target).length() > projection.pixel() {
                ui.request_repaint();
            }
        }

        let (shift, scroll, pinch) = ui.input(|input| {
            (input.modifiers.shift, input.smooth_scroll_delta.y, input.zoom_delta())
        });
        if response.dragged_by(PointerButton::Secondary) && !is_flat && !shift {
            self.camera.orbit(response.drag_delta());
        } else if response.dragged_by(PointerButton::Secondary)
            || response.dragged_by(PointerButton::Middle)
        {
            self.camera.pan(&projection, response.drag_delta());
            self.follows = false;
        }
        if let Some(pointer) = response.hover_pos().filter(|_| scroll != 0.0 || pinch != 1.0) {
            let factor = libm::exp(f64::from(scroll) * -0.003) / f64::from(pinch);
            self.camera.zoom(
                &projection,
                factor,
                if is_chasing { response.rect.center() } else { pointer },
            );
        }
        self.projection = self.camera.projection(response.rect, is_flat);
    }
}

/// What a camera follows: the middle of what moves of the `chosen` objects, or else of all.
pub fn quarry(frame: &RenderFrame, chosen: &BTreeSet<usize>) -> Option<Vector<3>> {
    let own = frame.centre(|it| !it.is_pinned && chosen.contains(&(it.object as usize)));
    own.or_else(|| frame.centre(|it| !it.is_pinned))
}

/// What framing shows: the selection, or else everything, with the nearest point of each plane.
fn subject(
    content @ Content { frame, draft, selection, .. }: Content<'_>,
) -> Vec<(Vector<3>, f64)> {
    let particles = frame.particles().map(|(_, it, at)| (it.object as usize, at, it.radius));
    let spheres =
        draft.shape_owners.iter().zip(&frame.shapes).filter_map(|(&object, shape)| match *shape {
            Shape::Sphere { center, radius } => Some((object, center, radius)),
            _ => None,
        });
    let all = Vec::from_iter(
        particles.chain(spheres).chain(draft.markers.iter().map(|&(object, at)| (object, at, 0.0))),
    );
    let chosen = all.iter().filter(|ball| selection.objects.contains(&ball.0));
    let mut balls = Vec::from_iter(chosen.map(|&(_, centre, radius)| (centre, radius)));
    if balls.is_empty()
        && let Some(&(_, first, _)) = all.first()
    {
        balls.extend(all.iter().map(|&(_, centre, radius)| (centre, radius)));
        balls.extend(wake::of(content).into_iter().flat_map(|it| it.outline()).map(|at| (at, 0.0)));
        balls.extend(frame.shapes.iter().filter_map(|shape| match *shape {
            Shape::Plane { point, normal } => {
                Some((first - normal * (first - point).dot(normal), 0.0))
            }
            _ => None,
        }));
    }
    balls
}
