//! Contact with the insides of triangles, and things in 3D that must keep their topology.

use sinew_core::{Executor, Vector};
use sinew_scenes::{Registry, Scene};

use crate::support::{
    Draft, G, Point, Run, assert_above, assert_below, assert_near, greatest, heading, least,
    on_every_backend, vector, xy,
};

on_every_backend!(
    bead_at_any_speed_stops_at_a_face_a_side_or_a_corner,
    bead_slides_over_the_seams_of_a_mesh_as_over_a_plane,
    scripted_mesh_lifts_what_lies_on_it,
    coarse_sheet_rests_on_a_ball_that_would_fit_between_its_threads,
    sheets_stack_at_their_thickness,
    draped_sheet_folds_on_the_ground_with_no_holds,
    sheet_thrown_edge_first_crumples_without_crossing,
    rings_stay_linked_when_the_chain_is_jerked,
);

/// A fixed disc of eight triangles, 4 m across, in the plane y = 0.
const DISC: &str = "center = (0, 0); profile = [[0, 0], [2, 0]]; sides = 8";

fn bead_at_any_speed_stops_at_a_face_a_side_or_a_corner() {
    for (speed, z) in [(5.0, 0.3), (300.0, 0.3), (1e4, 0.3), (300.0, 0.0)] {
        let mut run = Draft::weightless(3)
            .object("lathe", "disc", DISC)
            .bead("above", Vector([1.0, 0.2, z]), &format!("velocity = (0, -{speed})"))
            .bead("below", xy(0.0, -0.2), &format!("velocity = (0, {speed})"))
            .start();
        let gaps = run.trace(0.1, |run| run.centre("above")[1].min(-run.centre("below")[1]));
        assert_above(least(gaps), 0.005);
        assert_near(run.velocity(9)[1], 0.01 * speed, 0.011 * speed);
        assert_eq!(run.held, 0);
    }
}

fn bead_slides_over_the_seams_of_a_mesh_as_over_a_plane() {
    let rings =
        Vec::from_iter((0..=20).map(|ring| format!("[{}, 0]", 0.1 * f64::from(ring)))).join(", ");
    for (degrees, acceleration) in [(10.0, 0.0), (30.0, G * (0.5 - 0.3 * 0.75f64.sqrt()))] {
        let mut run = Draft::new(3)
            .gravity(heading(degrees - 90.0) * G)
            .object("lathe", "disc", &format!("center = (0, 0); profile = [{rings}]"))
            .bead("over the hub", xy(-0.5, 0.01), "")
            .bead("beside it", Vector([-0.5, 0.01, 0.13]), "")
            .start();
        run.until(1.0);
        for (name, z) in [("over the hub", 0.0), ("beside it", 0.13)] {
            let expected = Vector([0.5 * acceleration - 0.5, 0.01, z]);
            assert_below((run.centre(name) - expected).length(), 0.002 + 0.01 * acceleration);
        }
    }
}

fn scripted_mesh_lifts_what_lies_on_it() {
    let mut run = Draft::new(3)
        .object(
            "lathe",
            "tray",
            &format!("{DISC}; motion = [{{ at = 0 }}, {{ at = 0.5, offset = (0, 0.2) }}]"),
        )
        .object(
            "cloth",
            "napkin",
            "corner = (0.5, 0.01, 0.1); u = (0.2, 0); v = (0, 0, 0.2); resolution = [4, 4]",
        )
        .start();
    run.until(0.8).points("napkin").iter().for_each(|point| assert_near(point[1], 0.205, 0.002));
    assert_eq!(run.held, 0);
}

fn coarse_sheet_rests_on_a_ball_that_would_fit_between_its_threads() {
    let mut run = Draft::new(3)
        .object("sphere", "ball", "center = (0.3, 0, 0.6); radius = 0.05")
        .object(
            "cloth",
            "sheet",
            "corner = (0, 0.1); resolution = [2, 2]; pins = [0, 1]; bend = 10",
        )
        .settling()
        .start();
    let far_edge = run.until(1.0).points("sheet")[2];
    assert_near(far_edge[1], 0.1 - 0.045 / 0.6, 0.01);
}

fn sheets_stack_at_their_thickness() {
    let sheet = |corner: Point, turn: f64| {
        let (u, v) = (Vector([0.3, 0.0, turn]), Vector([-turn, 0.0, 0.3]));
        format!(
            "corner = {}; u = {}; v = {}; resolution = [6, 6]; bend = 1e-2; damping = 1e-3",
            vector(corner),
            vector(u),
            vector(v)
        )
    };
    let mut run = Draft::new(3)
        .ground("")
        .object("cloth", "first", &sheet(xy(0.0, 0.02), 0.0))
        .object("cloth", "second", &sheet(xy(0.0, 0.04), 0.0))
        .object("cloth", "third", &sheet(xy(0.02, 0.06), 0.03))
        .start();
    run.until(0.6);
    for (name, height) in [("first", 0.005), ("second", 0.015), ("third", 0.025)] {
        assert_near(run.centre(name)[1], height, 0.002);
    }
    assert_below(run.speed(), 0.005);
    assert_eq!(run.held, 0);
}

fn draped_sheet_folds_on_the_ground_with_no_holds() {
    let mut scene = Scene::open("drape").unwrap();
    scene.set("object.sheet.resolution=[12, 12]").unwrap();
    let mut run = Run::new(&scene);
    let clearance =
        |run: &mut Run| least(run.positions().iter().map(|&at| (at - xy(0.0, 0.22)).length()));
    assert_above(least(run.trace(1.0, clearance)), 0.22);
    assert_near(run.top(), 0.455, 0.015);
    assert_below(least(run.positions().iter().map(|at| at[1])), 0.02);
    assert_below(run.strain(), 0.05);
    assert_eq!(run.held, 0);
}

fn sheet_thrown_edge_first_crumples_without_crossing() {
    let keys = "corner = (0, 0.02); u = (0.3, 0); v = (0, 0.3, 0.02); resolution = [9, 9]; radius = 0.002; velocity = (0, -15)";
    let mut run =
        Draft::new(3).solver("rate = 600").ground("").object("cloth", "sheet", keys).start();
    assert_below(least(run.trace(0.1, |run| run.top())), 0.15);
    assert_below(run.strain(), 0.3);
}

/// The crease presses two triangles together that share a side.
#[test]
fn sheet_that_is_folded_flat_stays_well_above_the_floor() {
    let mut scene = Scene::open("drape").unwrap();
    for key in ["resolution=[20, 20]", "bend=0", "radius=0.002"] {
        scene.set(&format!("object.sheet.{key}")).unwrap();
    }
    let mut run = Run::new(&scene);
    let gaps = run.until(0.8).trace(1.2, |run| run.simulation.figures().least_gap.unwrap());
    assert_above(least(gaps), 0.001);
    assert_below(least(run.positions().iter().map(|at| at[1])), 0.02);
}

/// Gauss's integral for two closed lines, by the midpoint rule on pieces of each edge.
fn linking(first: &[Point], second: &[Point]) -> f64 {
    let pieces = |ring: &[Point]| {
        let edges = (0..ring.len()).map(|i| (ring[i], ring[(i + 1) % ring.len()]));
        Vec::from_iter(edges.flat_map(|(a, b)| {
            (0..8).map(move |k| (a.lerp(b, (f64::from(k) + 0.5) / 8.0), (b - a) / 8.0))
        }))
    };
    let (first, second) = (pieces(first), pieces(second));
    let term = |&(p, dp): &(Point, Point), &(q, dq): &(Point, Point)| {
        (p - q).dot(dp.cross(dq)) / libm::pow((p - q).length(), 3.0)
    };
    first.iter().flat_map(|a| second.iter().map(move |b| term(a, b))).sum::<f64>().abs()
        / (4.0 * std::f64::consts::PI)
}

fn rings_stay_linked_when_the_chain_is_jerked() {
    let mut scene = Scene::open("chain").unwrap();
    scene.set("object.\"ring 8\".velocity=[20, -20, 5]").unwrap();
    let mut run = Run::new(&scene);
    assert_below(least(run.trace(0.4, |run| run.centre("ring 8")[1])), 0.4);
    for ring in 1..8 {
        let [near, far] = [ring, ring + 1].map(|ring| run.points(&format!("ring {ring}")));
        assert_near(linking(&near, &far), 1.0, 0.1);
    }
}

/// A straight rope would reach from end to end with no stretch, and have no width.
#[test]
fn knot_that_is_pulled_tight_stays_tied() {
    let mut run = Run::new(&Scene::open("knot").unwrap());
    let rope = run.until(3.2).positions();
    let turning_back = rope.windows(2).filter(|edge| edge[1][0] > edge[0][0]).count();
    let width = greatest(rope.iter().map(|at| at[2])) - least(rope.iter().map(|at| at[2]));
    assert!(turning_back >= 2 && width < 0.12, "{turning_back} edges turn back within {width} m");
    assert_near(rope[0][0] - rope[120][0], 1.34, 1e-9);
    assert_eq!(run.held, 0);
}

#[test]
fn rope_through_the_middle_of_a_triangle_is_refused() {
    let draft = Draft::new(3).object("lathe", "disc", DISC).object(
        "strand",
        "rope",
        "points = [(1, -1, 0.3), (1, 1, 0.3)]",
    );
    let error =
        draft.scene().start(&Registry::standard(), Executor::serial()).unwrap_err().to_string();
    assert!(
        error.contains("\"rope\" starts crossed with \"disc\" at (1.0000, 0.0000, 0.3000)"),
        "{error}"
    );
}
