//! The card that says what the viewport's colours mean, and what emitters are doing.

use egui::{Color32, Label, RichText, Sense, Ui};

use super::{Content, View, forces};
use crate::platform::{theme, words};

/// A patch of a colour, and what it stands for.
fn entry(ui: &mut Ui, colour: Color32, text: impl Into<RichText>, sense: Sense) -> egui::Response {
    let row = ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size([10.0, 10.0].into(), Sense::hover());
        ui.painter().rect_filled(rect, 2.0, colour);
        ui.add(Label::new(text.into()).truncate().sense(sense))
    });
    row.inner
}

/// Returns the lane that was clicked, to hide or show it. Hidden ones are listed only if it `takes_clicks`.
pub fn show(ui: &mut Ui, view: &View, content: Content<'_>, takes_clicks: bool) -> Option<usize> {
    let (status, palette) = (content.status, theme::of(ui));
    let diagnostics = status.lanes.first().and_then(|lane| lane.diagnostics.as_ref());
    let (fed, is_comparing) = (diagnostics.and_then(|it| it.strands_fed), status.lanes.len() > 1);
    let overlays = Vec::from_iter(view.overlays.iter().filter_map(|&overlay| {
        Some((overlay.name(), overlay.legend(palette, forces::full_scale(content, overlay))?))
    }));
    let (inexact, wake) = (status.inexact.as_ref(), content.frame.wake.as_ref());
    if fed.is_none() && !is_comparing && overlays.is_empty() && inexact.is_none() && wake.is_none()
    {
        return None;
    }
    let mut clicked = None;
    theme::card(ui).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 14.0;
        if let Some(fed) = fed {
            let noun = if fed == 1 { "strand" } else { "strands" };
            ui.label(RichText::new(format!("{fed} {noun}")).size(18.0).color(palette.text));
        }
        for &[emitter, other] in diagnostics.iter().flat_map(|it| &it.stalled).take(3) {
            let name =
                |object: u32| content.draft.pieces().get(object as usize).map_or("", |it| &it.name);
            let cause = match emitter == other {
                true => "the strands that it has fed are in its way".to_owned(),
                false => format!("\"{}\" is in its way", name(other)),
            };
            ui.colored_label(palette.error, format!("\"{}\" is blocked: {cause}.", name(emitter)));
        }
        for (index, lane) in status
            .lanes
            .iter()
            .enumerate()
            .filter(|it| is_comparing && (takes_clicks || view.shows(it.1)))
        {
            let (name, halt) = (content.lane_name(index), lane.halt.as_ref().filter(|_| index > 0));
            let text = RichText::new(halt.map_or(name.to_owned(), |halt| {
                format!("{name}: {}", words::sentences(&halt.message))
            }));
            let (colour, text) = if view.shows(lane) {
                (palette.lane(index), text)
            } else {
                (palette.rule, text.weak().strikethrough())
            };
            let row = entry(ui, colour, text, Sense::click());
            if row
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .on_hover_text("Click to hide or show this run.")
                .clicked()
            {
                clicked = Some(index);
            }
        }
        for (name, (colour, meaning)) in overlays {
            entry(ui, colour, format!("{name}: {meaning}"), Sense::hover());
        }
        if let Some(wake) = wake {
            let text = format!(
                "Vorticity: red anticlockwise, blue clockwise, half shaded at {} /s",
                words::figure(wake.scale, 2)
            );
            entry(ui, super::wake::colour(1.0), text, Sense::hover());
        }
        if let Some(reason) = inexact {
            ui.label(format!("Only view frames can be shown, as {reason}"));
        }
    });
    clicked
}
