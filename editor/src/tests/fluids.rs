//! The Fluid tool, and what the viewport shows of a fluid.

use egui::Key;

use super::recording::save_and_verify;
use super::user::User;

#[test]
fn a_drag_fills_a_box_with_water_that_a_ball_stirs_and_a_second_moves_it() {
    let mut user = User::editing(
        "dimension = 2\nobject = [{ kind = 'ball', name = 'ball', center = [0, 0], radius = 0.2, density = 1100 }]",
    );
    user.key(Key::Semicolon);
    user.tap([0.1, 0.1]);
    user.until_seen("Drag a box for the fluid");
    user.drag(&[[-0.1, -0.1], [0.1, 0.1]]);
    let first = user.text();
    user.drag(&[[-0.24, -0.24], [0.24, 0.22]]);
    assert!(user.text() != first && user.text().matches("grid").count() == 1, "{}", user.text());
    user.run(6);
    let (fallen, time) = (-user.particles("ball")[0][1], user.status().tick as f64 / 60.0);
    assert!(fallen > 0.0 && fallen < 0.1 * 9.81 * time * time, "{fallen} in {time} s");
    assert!(user.sees("Vorticity"));
    let wake = user.status().lanes[0].frame.as_ref().unwrap().wake.clone().unwrap();
    assert!(wake.shades.iter().any(|&it| it > 60) && wake.shades.iter().any(|&it| it < -60));
    save_and_verify(&mut user);
}
