//! Live plots of a run. In a comparison each lane has one line, in its colour.

use egui::{Color32, ComboBox, RichText, Ui};
use egui_plot::{AxisHints, Line, Plot, VLine};

use crate::platform::theme;
use crate::run::{Chart, Lane};
use crate::session::Session;
use crate::ui::request::Request;

/// The least width of a plot, in points.
const LEAST_WIDTH: f32 = 230.0;

/// Shows as many of the session's charts as there is room for.
pub fn show(ui: &mut Ui, session: &Session, asked: &mut Vec<Request>) {
    let count = ((ui.available_width() / LEAST_WIDTH) as usize).clamp(1, 4);
    ui.add_space(4.0);
    ui.columns(count, |columns| {
        for (slot, ui) in columns.iter_mut().enumerate() {
            let mut chart = session.charts[slot];
            let chooser = ComboBox::from_id_salt(slot)
                .width(170.0)
                .height(400.0)
                .selected_text(chart.describe().0)
                .show_ui(ui, |ui| {
                    Chart::ALL.into_iter().for_each(|choice| {
                        drop(ui.selectable_value(&mut chart, choice, choice.describe().0))
                    });
                });
            chooser.response.accessible_name(format!("Plot {}", slot + 1));
            asked.extend((chart != session.charts[slot]).then_some(Request::Plot(slot, chart)));
            plot(ui, session, slot);
        }
    });
}

fn plot(ui: &mut Ui, session: &Session, slot: usize) {
    let (chart, status, is_flat) =
        (session.charts[slot], &session.runner.status, session.draft.dimension == 2);
    if chart == Chart::Path && session.selection.particle.is_none() {
        ui.centered_and_justified(|ui| ui.weak("Click a particle to see its path."));
        return;
    }
    let (curves, is_comparing) = (chart.describe().1, status.lanes.len() > 1);
    let curves = Vec::from_iter(
        curves.iter().filter(|curve| !is_flat || curve.0 != "z").take(if is_comparing {
            1
        } else {
            4
        }),
    );
    let mut plot = Plot::new((slot, chart as usize))
        .allow_scroll(false)
        .grid_color(theme::RULE)
        .y_axis_min_width(30.0)
        .min_size([40.0, 40.0].into());
    plot = plot.y_axis_formatter(|mark, _| theme::figure(mark.value, 6));
    if chart == Chart::Path {
        plot = plot.data_aspect(1.0);
    } else {
        let seconds =
            AxisHints::new_x().formatter(|mark, _| format!("{} s", theme::figure(mark.value, 6)));
        plot = plot.include_x(0.0).custom_x_axes(vec![seconds.label_spacing(32.0..=40.0)]);
    }
    if curves.len() > 1 {
        ui.horizontal(|ui| {
            for (place, curve) in curves.iter().enumerate() {
                ui.label(RichText::new(curve.0).small().color(theme::lane(place)));
            }
        });
    }
    let shown = plot.show(ui, |plot| {
        for (index, Lane { samples, path, .. }) in status.lanes.iter().enumerate() {
            if chart == Chart::Path {
                // A 3D path is seen from above.
                let points =
                    path.iter().map(|(_, at)| [at[0], if is_flat { at[1] } else { -at[2] }]);
                plot.line(
                    Line::new(session.lane_name(index), Vec::from_iter(points))
                        .color(theme::lane(index)),
                );
            }
            for (place, (name, value)) in curves.iter().enumerate() {
                let points = samples.iter().filter_map(|(tick, sample)| {
                    Some([*tick as f64 / status.rate, value(sample)?])
                });
                let name = if is_comparing { session.lane_name(index) } else { (*name).to_owned() };
                plot.line(
                    Line::new(name, Vec::from_iter(points)).color(theme::lane(index + place)),
                );
            }
        }
        if chart != Chart::Path && status.tick < status.end {
            plot.vline(VLine::new("", status.tick as f64 / status.rate).color(Color32::WHITE));
        }
    });
    shown.response.accessible_name(chart.describe().0);
}
