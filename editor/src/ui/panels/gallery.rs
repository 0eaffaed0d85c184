//! What the editor opens with: new scenes, recent files and the built-in scenes.
//!
//! A thumbnail is a picture of its scene running, made on another thread while the gallery is up.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use egui::{
    Button, Color32, ColorImage, Rect, RichText, Role, ScrollArea, Sense, TextureHandle, Ui,
    UiBuilder, WidgetInfo, vec2,
};
use sinew_core::Executor;
use sinew_export::Picture;
use sinew_scenes::{Builtin, Scene, Simulation, builtin_scenes};

use super::menu;
use crate::platform::theme;
use crate::run::Engine;
use crate::ui::action::{Action, FileAction};
use crate::ui::buttons::Buttons;

const CARD: egui::Vec2 = vec2(252.0, 226.0);
const PICTURE_HEIGHT: f32 = 150.0;
const GAP: f32 = 14.0;

/// A thumbnail shows its scene this far through, or as far as it gets in that time on the clock.
const SHARE_RUN: f64 = 0.4;
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Gallery {
    thumbnails: Vec<Option<(TextureHandle, Color32)>>,
    /// The thread that fills it stops when this is dropped.
    arrivals: Receiver<Option<(usize, ColorImage)>>,
}

pub enum Choice {
    Builtin(&'static Builtin),
    File(PathBuf),
}

impl Gallery {
    pub fn new(engine: &Arc<Engine>, window: &egui::Context) -> Self {
        let ((sender, arrivals), engine, window) =
            (mpsc::channel(), engine.clone(), window.clone());
        thread::spawn(move || {
            let start = |scene: &Builtin| {
                Scene::parse(scene.name, scene.text)
                    .ok()?
                    .start(&engine.registry, Executor::serial())
                    .ok()
            };
            let mut scenes = Vec::from_iter(
                builtin_scenes()
                    .iter()
                    .enumerate()
                    .filter_map(|(index, scene)| Some((index, start(scene)?))),
            );
            let send = |index: usize, simulation: &Simulation| {
                let sent = sender.send(Some((index, shrink(&Picture::of(simulation.world())))));
                window.request_repaint();
                sent.ok()
            };
            scenes.iter().try_for_each(|(index, simulation)| send(*index, simulation))?;
            for (index, simulation) in &mut scenes {
                let (begun, last) =
                    (Instant::now(), SHARE_RUN * simulation.duration() * simulation.rate());
                while (simulation.tick() as f64) < last
                    && begun.elapsed() < PATIENCE
                    && simulation.step().is_ok()
                {
                    sender.send(None).ok()?;
                }
                send(*index, simulation)?;
            }
            Some(())
        });
        Self { thumbnails: vec![None; builtin_scenes().len()], arrivals }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        buttons: &mut Buttons<'_>,
        recent: &[PathBuf],
    ) -> Option<Choice> {
        for (index, image) in self.arrivals.try_iter().flatten() {
            let paper = image[(0, 0)];
            self.thumbnails[index] =
                Some((ui.load_texture("thumbnail", image, Default::default()), paper));
        }
        let columns = (((ui.available_width() - 2.0 * GAP) / (CARD.x + GAP)) as usize).clamp(1, 5);
        let width = columns as f32 * (CARD.x + GAP) - GAP;
        let mut choice = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let area = ui.max_rect().shrink2(vec2(0.5 * (ui.available_width() - width), 0.0));
            ui.scope_builder(UiBuilder::new().max_rect(area), |ui| {
                ui.add_space(20.0);
                ui.label(RichText::new("Sinew").size(28.0).color(Color32::WHITE));
                ui.weak("Strands and soft bodies that never pass through each other.");
                ui.add_space(8.0);
                ui.horizontal_wrapped(|ui| {
                    for action in
                        [FileAction::New(2), FileAction::New(3), FileAction::Open].map(Action::File)
                    {
                        let button = Button::new(RichText::new(action.describe().0).size(15.0))
                            .min_size(vec2(112.0, 34.0));
                        let is_new = matches!(action, Action::File(FileAction::New(_)));
                        buttons.add(
                            ui,
                            action,
                            if is_new {
                                button.fill(ui.visuals().selection.bg_fill)
                            } else {
                                button
                            },
                        );
                    }
                    if !recent.is_empty() {
                        ui.add_space(GAP);
                        ui.weak("Recent");
                        choice = menu::recent_files(ui, recent).map(Choice::File);
                    }
                });
                ui.add_space(8.0);
                ui.spacing_mut().item_spacing = vec2(GAP, GAP);
                for (scenes, thumbnails) in
                    builtin_scenes().chunks(columns).zip(self.thumbnails.chunks(columns))
                {
                    ui.horizontal(|ui| {
                        for (scene, thumbnail) in scenes.iter().zip(thumbnails) {
                            if card(ui, scene, thumbnail.as_ref()) {
                                choice = Some(Choice::Builtin(scene));
                            }
                        }
                    });
                }
            });
        });
        choice
    }

    #[cfg(test)]
    pub fn pictured(&self) -> usize {
        self.thumbnails.iter().flatten().count()
    }
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, scene: &Builtin, thumbnail: Option<&(TextureHandle, Color32)>) -> bool {
    let (rect, response) = ui.allocate_exact_size(CARD, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, scene.name));
    let (painter, frame) = (ui.painter(), rect.with_max_y(rect.top() + PICTURE_HEIGHT).shrink(6.0));
    let edge = if response.hovered() || response.has_focus() { theme::ACCENT } else { theme::RULE };
    painter.rect(rect, 8.0, theme::STAGE, (1.0, edge), egui::StrokeKind::Inside);
    if let Some((texture, paper)) = thumbnail {
        let size = texture.resolution_vec2()
            * (frame.shrink(2.0).size() / texture.resolution_vec2()).min_elem();
        let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        painter.rect_filled(frame, 4.0, *paper);
        painter.image(
            texture.id(),
            Rect::from_center_size(frame.center(), size),
            whole,
            Color32::WHITE,
        );
    }
    let font = egui::FontId::proportional;
    painter.text(
        frame.left_bottom() + vec2(5.0, 8.0),
        egui::Align2::LEFT_TOP,
        scene.name,
        font(15.0),
        Color32::WHITE,
    );
    let summary =
        painter.layout(scene.summary.to_owned(), font(12.5), theme::FAINT, frame.width() - 10.0);
    painter.galley(frame.left_bottom() + vec2(5.0, 31.0), summary, theme::FAINT);
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

/// Averages blocks of pixels down to about twice the size that a card shows.
fn shrink(Picture { size: [width, height], rgba, .. }: &Picture) -> ColorImage {
    let block = (width / CARD.x as usize).max(height / PICTURE_HEIGHT as usize).div_ceil(2).max(1);
    let size = [width / block, height / block];
    let pixel = |index: usize| {
        let (corner, mut sum) = ((index / size[0] * width + index % size[0]) * block, [0; 3]);
        for at in (0..block * block).map(|k| 4 * (corner + k / block * width + k % block)) {
            (0..3).for_each(|channel| sum[channel] += usize::from(rgba[at + channel]));
        }
        let [red, green, blue] = sum.map(|sum| (sum / (block * block)) as u8);
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(pixel).collect())
}
