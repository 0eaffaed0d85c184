//! Meshes that start crossed: what is repaired, and what is refused.

use sinew_core::Vector;
use sinew_scenes::{SceneError, Simulation};

use crate::imports::among;
use crate::{run, spatial};

/// A square metre in 12 × 12 cells, at the `height` of each x and z, whose vertices come after so many others.
fn sheet(first: usize, height: impl Fn(f64, f64) -> f64) -> String {
    let places = (0..169)
        .map(|k| [k % 13, k / 13].map(|it| f64::from(it) / 12.0 + 0.013 * first.min(1) as f64));
    let vertices = places.map(|[x, z]| format!("v {x} {} {z}\n", height(x, z)));
    let corners = (0..156).filter(|k| k % 13 < 12).map(|k| first + k + 1);
    vertices.chain(corners.map(|k| format!("f {k} {} {} {}\n", k + 13, k + 14, k + 1))).collect()
}

/// It is 1 cm up, but for two dents of this depth.
fn dented(depth: f64) -> impl Fn(f64, f64) -> f64 {
    move |x, z| {
        0.01 - depth
            * (1.0
                - 50.0 * ((x - 0.5).abs() - 0.25) * ((x - 0.5).abs() - 0.25)
                - 50.0 * (z - 0.5) * (z - 0.5))
                .max(0.0)
    }
}

fn start(mesh: &str, rest: &str) -> Result<Simulation, SceneError> {
    let text = format!(
        "dimension = 3\ngravity = [0, 0, 0]\n[[object]]\nkind = 'mesh'\nname = 'it'\nfile = 'a.obj'\nradius = 0.001\n{rest}"
    );
    among(&[("a.obj", mesh.as_bytes()), ("floor.obj", sheet(0, |_, _| 0.0).as_bytes())], &text)
}

/// Checks that some vertices have moved and most have not, that the warning says so, and that it then lies still.
#[track_caller]
fn assert_repaired(mesh: &str, rest: &str) -> Vec<Vector<3>> {
    let (drawn, mut simulation) =
        (start(mesh, "role = 'fixed'").unwrap(), start(mesh, rest).unwrap());
    let [before, after] = [&drawn, &simulation].map(|it| spatial(it).state().positions.clone());
    let moves = Vec::from_iter(
        before.iter().zip(&after).map(|(&a, &b)| (b - a).length()).filter(|&it| it > 0.0),
    );
    let farthest = moves.iter().fold(0.0f64, |most, &it| most.max(it));
    assert!(moves.len() < before.len() / 2 && farthest < 0.04, "{} by {farthest}", moves.len());
    let words =
        format!("moving {} vertices, the farthest by {:.2} mm", moves.len(), 1e3 * farthest);
    assert!(
        simulation.warnings().iter().any(|it| it.contains(&words)),
        "{:?}",
        simulation.warnings()
    );
    simulation.audit().unwrap();
    assert_eq!(run(&mut simulation, 5), 0);
    assert!(simulation.velocities().iter().all(|it| it.abs() < 0.2));
    after
}

#[test]
fn a_layer_that_pokes_through_another_is_drawn_back() {
    let after = assert_repaired(&(sheet(0, |_, _| 0.0) + &sheet(169, dented(0.025))), "");
    assert!((0..169).all(|k| after[169 + k][1] > after[k][1] - 0.004));
}

#[test]
fn a_sheet_is_lifted_out_of_what_is_fixed_and_that_stays() {
    for keys in [
        "kind = 'mesh'\nfile = 'floor.obj'\nrole = 'fixed'",
        "kind = 'plane'\npoint = [0, 0, 0]\nnormal = [0, 1, 0]",
    ] {
        let after = assert_repaired(&sheet(0, dented(0.025)), &format!("[[object]]\n{keys}"));
        assert!(
            after[..169].iter().all(|it| it[1] > 0.0) && after[169..].iter().all(|it| it[1] == 0.0)
        );
    }
}

#[test]
fn what_is_too_deep_is_refused_with_every_crossing() {
    let report =
        start(&(sheet(0, |_, _| 0.0) + &sheet(169, dented(0.6))), "").unwrap_err().to_string();
    assert!(
        report.contains("cannot be untangled") && report.matches("also, ").count() == 1,
        "{report}"
    );
}
