//! A frame between two samples of a run, in which rigid bodies keep their shapes.

use sinew_core::{BodyMotion, JointLine, Rotation, Vector};
use sinew_frame::{Frame, Quaternion, TopologyLog};

/// The frame a `share` of the way from one sample to the next, with the tick and time of the first. It has what the
/// first has, and what the second has lost stays where it was.
pub(crate) fn frame([before, after]: [&Frame; 2], share: f64, topology: &TopologyLog) -> Frame {
    let body =
        |(index, from): (usize, &BodyMotion<3>)| match topology.has_body(index, after.version) {
            true => motion([from, &after.bodies[index]], share, after.time - before.time),
            false => *from,
        };
    let bodies = Vec::from_iter(before.bodies.iter().enumerate().map(body));
    // A point of an object, which was at `from` and will be at `to`.
    let place = |object: Option<u32>, from: Vector<3>, to: Option<Vector<3>>| match object
        .and_then(|object| bodies.binary_search_by_key(&object, |it| it.object).ok())
    {
        Some(index) => {
            let (then, now) = (&before.bodies[index], &bodies[index]);
            now.position + now.rotation.apply(then.rotation.undo(from - then.position))
        }
        None => to.map_or(from, |to| from.lerp(to, share)),
    };
    let particle = |(i, &from): (usize, &Vector<3>)| {
        let lasts = topology.particles().lifetime(i).contains(&after.version);
        place(Some(topology.particle(i).0), from, lasts.then(|| after.positions[i]))
    };
    let mut joints = Vec::new();
    for lines in before.joints.chunk_by(|a, b| a.joint == b.joint) {
        let (joint, next) = (lines[0].joint, after.lines_of(lines[0].joint));
        let sides = topology.joint(joint).map_or([None; 2], |it| [Some(it.a), it.b]);
        for (k, line) in lines.iter().enumerate() {
            let next = next.get(k).filter(|_| next.len() == lines.len());
            let end =
                |side: usize| place(sides[side], line.ends[side], next.map(|it| it.ends[side]));
            joints.push(JointLine { joint, ends: [0, 1].map(end) });
        }
    }
    let shapes = before.shapes.iter().zip(&after.shapes);
    let mut frame = Frame {
        positions: before.positions.iter().enumerate().map(particle).collect(),
        velocities: after.velocities[..before.positions.len()].to_vec(),
        shapes: shapes.map(|(from, &to)| from.lerp(to, share)).collect(),
        bodies,
        joints,
        loads: None,
        wake: before.wake.clone(),
        field: None,
        ..*before
    };
    move_with_bodies(&mut frame, topology);
    frame
}

/// Gives the particles of rigid bodies the velocities that those have there.
pub(crate) fn move_with_bodies(frame: &mut Frame, topology: &TopologyLog) {
    for ((_, particles), body) in topology.bodies().zip(&frame.bodies) {
        for i in particles.map(|i| i as usize) {
            frame.velocities[i] = body.velocity_at(frame.positions[i]);
        }
    }
}

/// A body turns at its mean spin ω, and makes up evenly for the turn ρ that this leaves over:
///
/// ```text
/// R(s) = exp(s ρ) exp(s ω Δt) R₀        ρ = log(R₁ (exp(ω Δt) R₀)ᵀ)
/// ```
///
/// So a wheel goes the right way round even if it makes several turns between two samples.
fn motion([from, to]: [&BodyMotion<3>; 2], share: f64, seconds: f64) -> BodyMotion<3> {
    let swept = (from.spin + to.spin) * (0.5 * seconds);
    let spun = |share: f64| Rotation::about(swept * share).after(&from.rotation);
    let left = Quaternion::between(&spun(1.0), &to.rotation).turn();
    let centre = [from.position.lerp(to.position, share), from.velocity.lerp(to.velocity, share)];
    let rotation = Rotation::about(left * share).after(&spun(share));
    BodyMotion::new(from.object, centre, rotation, from.spin.lerp(to.spin, share))
}
