//! Colliders that deform, and what is carried, dragged and pinched by them.

use std::fs;

use sinew_core::Executor;
use sinew_scenes::Registry;
use tempfile::TempDir;

use crate::support::{
    Blocks, Draft, G, Point, Run, assert_above, assert_at, assert_below, assert_near, greatest,
    on_every_backend, xy,
};

on_every_backend!(
    bead_is_lifted_by_a_box_that_swells,
    floor_that_stretches_drags_by_friction,
    pads_pass_through_each_other_and_give_way_only_to_a_sheet,
    fast_pad_throws_a_strand_and_never_passes_it,
    pins_and_attachments_ride_a_face_that_turns,
);

/// Writes some frames, and adds the collider that plays them.
fn playing(
    draft: Draft,
    folder: &TempDir,
    frames: impl IntoIterator<Item = Blocks>,
    keys: &str,
) -> Draft {
    for (number, frame) in frames.into_iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.obj")), frame.text()).unwrap();
    }
    draft.object(
        "mesh",
        "body",
        &format!("file = '{}/#.obj'; role = 'fixed'; {keys}", folder.path().display()),
    )
}

/// Level squares of 0.1 m, each from a corner.
fn pads(corners: &[Point]) -> Blocks {
    let square =
        [[0.0, 0.0, 0.0], [0.0, 0.0, 0.1], [0.1, 0.0, 0.1], [0.1, 0.0, 0.0]].map(Point::from);
    Blocks {
        points: corners.iter().flat_map(|&corner| square.map(|it| corner + it)).collect(),
        quads: (0..corners.len()).map(|k| [0, 1, 2, 3].map(|i| 4 * k + i)).collect(),
    }
}

fn bead_is_lifted_by_a_box_that_swells() {
    let (folder, frames) =
        (TempDir::new().unwrap(), [0.1, 0.2].map(|radius| Blocks::brick([radius; 3], [1; 3])));
    let mut run = playing(
        Draft::new(3).bead("bead", [0.05, 0.11, 0.05].into(), "friction = 0"),
        &folder,
        frames,
        "fps = 1",
    )
    .start();
    assert_near(run.until(0.5).at(0)[1], 0.16, 1e-3);
    assert_near(greatest(run.points("body").iter().map(|it| it[1])), 0.15, 1e-6);
    assert_near(run.until(1.5).at(0)[1], 0.21, 1e-3);
}

/// The bead slips at μ g until it has the speed of the floor under it.
fn floor_that_stretches_drags_by_friction() {
    let floor = |length: f64| pads(&[Point::ZERO]).moved(|it| [it[0] * length, 0.0, it[2]].into());
    let (folder, draft) = (
        TempDir::new().unwrap(),
        Draft::new(3).bead("bead", [5.0, 0.01, 0.05].into(), "friction = 0.2"),
    );
    let mut run =
        playing(draft, &folder, [100.0, 110.0].map(floor), "fps = 1; friction = 0.2").start();
    assert_near(run.until(0.2).velocity(0)[0], 0.2 * G * 0.2, 0.01);
    assert_near(run.until(0.8).velocity(0)[0], run.at(0)[0] / 10.8, 0.005);
}

fn pads_pass_through_each_other_and_give_way_only_to_a_sheet() {
    let jaws = |y: f64| pads(&[xy(0.0, y), xy(0.0, -y), xy(1.0, y), xy(1.0, -y)]);
    let sheet = "corner = (-0.05, 0, -0.05); u = (0.2, 0); v = (0, 0, 0.2); resolution = [8, 8]; material = 'cotton'; radius = 0.002";
    let folder = TempDir::new().unwrap();
    let mut run = playing(
        Draft::weightless(3).object("cloth", "sheet", sheet),
        &folder,
        [0.02, -0.01, -0.01, 0.02].map(jaws),
        "fps = 5",
    )
    .start();
    for (pad, height) in run.until(0.4).points("body").chunks(4).zip([0.002, -0.002, -0.01, 0.01]) {
        pad.iter().for_each(|it| assert_near(it[1], height, 3e-4));
    }
    assert_below(run.speed(), 0.05);
    run.until(1.0)
        .points("body")
        .into_iter()
        .zip(jaws(0.02).points)
        .for_each(|(now, wanted)| assert_at(now, wanted, 1e-7));
}

fn fast_pad_throws_a_strand_and_never_passes_it() {
    let strand = "points = [(0.02, 0.3, 0.05), (0.08, 0.3, 0.05)]; segments = 3; radius = 0.001";
    let (folder, frames) = (TempDir::new().unwrap(), [0.0, 2.0].map(|y| pads(&[xy(0.0, y)])));
    let mut run =
        playing(Draft::weightless(3).object("strand", "it", strand), &folder, frames, "fps = 30")
            .start();
    run.trace(0.5, |run| (0..4).for_each(|i| assert_above(run.at(i)[1], run.centre("body")[1])));
    assert_near(run.centre("body")[1], 2.0, 1e-3);
}

fn pins_and_attachments_ride_a_face_that_turns() {
    let turned = |k: u32| {
        let (sine, cosine) = libm::sincos((10.0 * f64::from(k)).to_radians());
        pads(&[Point::ZERO]).moved(|it| [it[0] * cosine, it[0] * sine, it[2]].into())
    };
    let folder = TempDir::new().unwrap();
    let mut run = playing(Draft::weightless(3), &folder, (0..=9).map(turned), "fps = 20")
        .object("strand", "stalk", "points = [(0.05, -0.01, 0.03), (0.05, 0.09, 0.03)]; segments = 5; bend = 0.01; radius = 0.001; pins = [0, 1]; follow = 'body'")
        .object("network", "stud", "points = [(0.08, 0.002, 0.08)]; radius = 0.002; mass = 0.01")
        .joint("attach", "a = 'stud'; particles = [0]; b = 'body'")
        .force("drag", "rate = 40")
        .start();
    assert_at(run.until(1.0).points("stalk")[5], [-0.09, 0.05, 0.03].into(), 1e-3);
    assert_at(run.centre("stud"), [-0.002, 0.08, 0.08].into(), 1e-4);
}

#[test]
fn hair_keeps_to_a_walking_head_with_the_same_bits_on_any_threads() {
    let hair = "follow = 'body'; scalp = { group = 'scalp' }; count = 12; length = 0.1; curl = 0.008; radius = 0.002";
    let scene = Draft::new(3).object("mannequin", "body", "").object("hair", "hair", hair).scene();
    let [mut one, mut three] = [1, 3]
        .map(|threads| Run::with(&scene, &Registry::standard(), Executor::new(threads).unwrap()));
    let head = |run: &Run| run.at(502).lerp(run.at(503), 0.5);
    let distances = |run: &Run| {
        Vec::from_iter(run.points("hair").chunks(16).map(|it| (it[0] - head(run)).length()))
    };
    let (before, start) = (distances(&one), head(&one));
    assert_eq!(one.until(0.7).simulation.hash(), three.until(0.7).simulation.hash());
    distances(&one).into_iter().zip(before).for_each(|(now, then)| assert_near(now, then, 1e-6));
    assert_above(head(&one)[2] - start[2], 0.2);
    assert_eq!((one.held, one.figure("most_given_way")), (0, 0.0));
}
