//! How joints look, in 2D and 3D alike: lines in the scene, and marks over it.

use sinew_core::Vector;
use sinew_frame::{JointForm, RenderFrame};

use super::Camera;
use super::canvas::{Canvas, Mark};
use super::medium::Medium;

/// Half the width of a rod, of a spring's wire, and of the tie or track of any other joint, in pixels.
const ROD: f64 = 1.8;
const WIRE: f64 = 1.0;
const TIE: f64 = 0.6;

/// The corners of a spring's zigzag.
const BENDS: u32 = 12;

/// The most that those stand out, in pixels and as a share of its length.
const SWING: [f64; 2] = [9.0, 0.15];

/// The line of each joint, as its corners in the world and half its width in pixels.
pub fn lines(frame: &RenderFrame, camera: &Camera) -> impl Iterator<Item = (Vec<Vector<3>>, f64)> {
    frame.joint_lines().filter_map(|(form, line)| match form {
        JointForm::Spring => Some((zigzag(line.ends, camera), WIRE)),
        JointForm::Rod => Some((line.ends.into(), ROD)),
        _ => {
            let pixels = (line.ends[1] - line.ends[0]).length() * camera.scale;
            (pixels > 1.0).then(|| (line.ends.into(), TIE))
        }
    })
}

/// It faces the viewer, and has a straight lead at each end.
fn zigzag([a, b]: [Vector<3>; 2], camera: &Camera) -> Vec<Vector<3>> {
    let swing = (SWING[0] / camera.scale).min(SWING[1] * (b - a).length());
    let side = (b - a).cross(camera.view.towards_viewer()).direction() * swing;
    let along = |step: f64| a.lerp(b, (step + 2.0) / f64::from(BENDS + 4));
    let bend = |k: u32| along(f64::from(k) + 0.5) + if k.is_multiple_of(2) { side } else { -side };
    let bends = (0..BENDS).map(bend);
    [a, along(0.0)].into_iter().chain(bends).chain([along(BENDS.into()), b]).collect()
}

/// Marks where each joint holds. That is often inside a body, so nothing hides a mark.
pub fn paint_marks(canvas: &mut Canvas<impl Medium>, frame: &RenderFrame, camera: &Camera) {
    for (form, line) in frame.joint_lines() {
        let mark = match form {
            JointForm::Hinge | JointForm::Pivot => Mark::Ring,
            JointForm::Slider => Mark::Frame,
            JointForm::Weld => Mark::Square,
            JointForm::Attach | JointForm::Spring | JointForm::Rod => Mark::Dot,
            JointForm::Seam => continue,
        };
        for &end in &line.ends[..if form.is_span() { 2 } else { 1 }] {
            camera.seen(end).into_iter().for_each(|at| canvas.joint(at, mark));
        }
    }
}
