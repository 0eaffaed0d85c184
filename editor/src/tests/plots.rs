//! Plots, their exports, and the runs that are compared in them.

use egui::{Event, Key, Modifiers, MouseWheelUnit, TouchPhase, vec2};
use egui_kittest::kittest::Queryable;

use super::user::{Setup, User};

/// x = 1 + 0.2 cos 3t.
pub const SPRING: &str = r#"dimension = 2
gravity = [0, 0]
solver = { integrator = "rk4", substeps = 1, sleep = false }
[[object]]
kind = "network"
name = "=spring <1>"
points = [[0, 0], [1.2, 0]]
pins = [0]
springs = [{ ends = [0, 1], stiffness = 9, rest = 1 }]
"#;

const MASS: &str = "particle 1 of =spring <1>";

fn assert_follows(values: &[f64], exact: impl Fn(f64) -> f64) {
    assert!(values.len() > 30);
    for (tick, value) in values.iter().enumerate() {
        assert!((value - exact(tick as f64 / 60.0)).abs() < 1e-5, "{value} at tick {tick}");
    }
}

fn comparing(setup: Setup) -> User {
    let mut user = setup.editing(SPRING);
    user.choose(&["Compare", "explicit-euler"]);
    user.key(Key::Escape);
    user.run(40);
    user
}

#[test]
fn whatever_is_asked_for_after_a_run_is_plotted_from_its_start() {
    let mut user = comparing(Setup::new());
    user.tap(user.particles("=spring <1>")[1]);
    user.choose(&["Plot", MASS, "Velocity x"]);
    user.settle();
    assert_eq!(user.plotted(0).len() as u64, user.status().end + 1);
    assert_follows(&user.plotted(0), |t| -0.6 * libm::sin(3.0 * t));
    user.choose(&["Plot 1 against", "Particles", MASS, "Position x"]);
    user.until_seen(&format!("Velocity x (m/s) against Position x of {MASS} (m)"));
    user.choose(&["Add a plot", "Springs and rods", "link 0 of =spring <1>", "Length"]);
    user.settle();
    assert_follows(&user.plotted(0), |t| 1.0 + 0.2 * libm::cos(3.0 * t));
    user.choose(&["Plot 1", "the world", "Total energy"]);
    user.settle();
    assert_follows(&user.plotted(1), |t| 0.18 * libm::pow(1.0 + 9.0 / 3600.0, 60.0 * t));
    user.choose(&["Close plot 2"]);
    assert_eq!(user.session().charts.all.len(), 2);
}

#[test]
fn an_opened_recording_is_plotted_whole_and_a_body_turns_past_a_whole_turn() {
    let mut maker = User::editing(
        "dimension = 2\n[[object]]\nkind = 'ball'\ncenter = [0, 0]\nradius = 0.1\nspin = 12\n",
    );
    maker.run(40);
    maker.click("Save recording…");
    maker.enter_path("run.sinew");
    maker.until_seen("Saved");
    let mut user = Setup::new().opening(maker.path("run.sinew"));
    user.choose(&["ball-1", "Plot", "Angle"]);
    user.settle();
    let (last, end) = (user.plotted(0).pop().unwrap(), user.status().end as f64 / 60.0);
    assert!(last > 400.0 && (last / (12.0 * end).to_degrees() - 1.0).abs() < 0.01, "{last}");
}

#[test]
fn a_plot_fills_the_window_zooms_and_takes_a_log_scale_and_its_drawing_is_as_seen() {
    let mut user = comparing(Setup::new());
    user.key(Key::M);
    user.choose(&["Fill the window with plot 1", "Log scale of plot 1", "Curve of rk4"]);
    let area = user.harness.get_by_label("Total energy (J) against Time (s)").rect();
    assert!(area.width() > 1100.0 && area.height() > 450.0, "{area}");
    let drawing = |user: &mut User, name: &str| {
        user.choose(&["Export plot 1", "A drawing (.svg)…"]);
        user.enter_path(name);
        user.until_seen(&format!("{name}.svg"));
        user.settle();
        std::fs::read_to_string(user.path(&format!("{name}.svg"))).unwrap()
    };
    let whole = drawing(&mut user, "whole");
    assert!(
        whole.contains(">explicit-euler<")
            && whole.contains(">Total energy (J)<")
            && !whole.contains("rk4")
    );
    // Explicit Euler gains an even share of energy, which is a straight line here.
    let curve = whole
        .lines()
        .filter(|line| line.starts_with("<polyline"))
        .max_by_key(|line| line.len())
        .unwrap();
    let points = Vec::from_iter(
        curve.split('"').nth(1).unwrap().split([' ', ',']).map(|it| it.parse::<f64>().unwrap()),
    );
    let (points, count) = (points.as_chunks::<2>().0, points.len() / 2);
    let slope = |to: usize| (points[to][1] - points[0][1]) / (points[to][0] - points[0][0]);
    assert!(
        count > 40
            && slope(count - 1) < -0.1
            && (slope(count / 2) / slope(count - 1) - 1.0).abs() < 1e-3
    );

    user.harness.hover_at(area.center());
    let (unit, phase) = (MouseWheelUnit::Point, TouchPhase::Move);
    user.harness.event(Event::MouseWheel {
        unit,
        source: eframe::egui::MouseWheelSource::Wheel,
        delta: vec2(0.0, 400.0),
        phase,
        modifiers: Modifiers::NONE,
    });
    user.harness.run_steps(30);
    assert!(whole.contains(">0<") && !drawing(&mut user, "zoomed").contains(">0<"));
    user.key(Key::Escape);
    assert!(user.sees("Viewport"));
}

#[test]
fn the_table_of_a_plot_has_every_tick_of_every_run_and_names_stay_text() {
    let mut user = comparing(Setup::new());
    (0..3).for_each(|_| user.key(Key::CloseBracket));
    user.run(4200);
    user.key(Key::M);
    user.choose(&["Plot 1", "Particles", MASS, "Position x", "Curve of explicit-euler"]);
    user.choose(&["Export plot 1", "Its data (.csv)…"]);
    user.key(Key::Enter);
    user.until_seen("rows");
    let mut table = csv::Reader::from_path(user.path("scene.plot.csv")).unwrap();
    let titles = ["rk4", "explicit-euler"].map(|lane| format!("{lane}: position x of {MASS} (m)"));
    assert_eq!(table.headers().unwrap(), vec!["time (s)", &titles[0], &titles[1]]);
    let rows = Vec::from_iter(table.records().map(Result::unwrap));
    assert_eq!(rows.len() as u64, user.status().end + 1);
    assert_follows(&Vec::from_iter(rows.iter().map(|row| row[1].parse().unwrap())), |t| {
        1.0 + 0.2 * libm::cos(3.0 * t)
    });
    assert_eq!((&rows[60][0], rows[2][2].parse::<f64>().unwrap() as f32), ("1", 1.1995));

    user.choose(&["Export plot 1", "A drawing (.svg)…"]);
    user.key(Key::Enter);
    user.until_seen("scene.plot.svg");
    user.settle();
    assert!(
        std::fs::read_to_string(user.path("scene.plot.svg"))
            .unwrap()
            .contains("=spring &#60;1&#62;<")
    );
}
