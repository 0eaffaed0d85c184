//! Patterns, seams and hair, as a scene writes them.

use sinew_scenes::{SceneError, Simulation};

use crate::imports::among;
use crate::{assert_blames, assert_close, spatial, try_start};

/// A trapezium of 0.06 m² with a square hole of 0.0025 m², and a guide down its left side.
const PANEL: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='400mm' height='200mm' viewBox='0 0 400 200'>\
    <path id='panel' d='M100 0H300L400 200H0Z M175 75h50v50h-50Z'/><path id='left' stroke='red' d='M100 0L0 200'/></svg>";

fn cut(drawing: &str, rest: &str) -> Result<Simulation, SceneError> {
    among(
        &[("a.svg", drawing.as_bytes())],
        &format!(
            "dimension = 3\n[[object]]\nkind = 'pattern'\nname = 'it'\nfile = 'a.svg'\n{rest}"
        ),
    )
}

#[test]
fn a_pattern_has_the_size_of_its_file_and_its_guides_choose_edges() {
    let simulation = cut(PANEL, "density = 1\npins = { group = 'left' }").unwrap();
    let (model, at) = (spatial(&simulation).model(), &spatial(&simulation).state().positions);
    assert_close(&[model.mass.iter().sum()], &[0.0575], 1e-6);
    assert!(model.links.iter().all(|it| (0.008..0.04).contains(&it.rest)));
    let pinned = Vec::from_iter(
        (0..at.len()).filter(|&i| model.pinned[i]).map(|i| at[i][0] + 0.15 - 0.5 * at[i][1]),
    );
    assert_close(&pinned, &[0.0; 13], 1e-6);
}

#[test]
fn a_pattern_that_cannot_be_cut_says_why() {
    let path = |data: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg'><path stroke='red' fill='none' d='{data}'/></svg>"
        )
    };
    assert_blames(&cut(&path("M0 0H900V900"), "").unwrap_err(), Some(5), &["no closed outline"]);
    assert_blames(&cut(&path("M0 0H900L0 800H700Z"), "").unwrap_err(), Some(5), &["cross"]);
    assert_blames(&cut(PANEL, "scale = 1e6\nspacing = 0.001").unwrap_err(), Some(7), &["limit"]);
    assert_blames(&cut(PANEL, "piece = 'pannel'").unwrap_err(), Some(6), &["panel"]);
}

#[test]
fn a_seam_pairs_its_lists_in_order_and_gathers_only_if_told_to() {
    let seam = |keys: &str| {
        let cloth = "kind = 'cloth', name = 'it', corner = [0, 0, 0], u = [1, 0, 0], v = [0, 1, 0], resolution = [5, 5]";
        try_start(
            &format!(
                "dimension = 3\nobject = [{{ {cloth} }}]\n[[joint]]\nkind = 'seam'\na = 'it'\nb = 'it'\nparticles = [0, 2, 4]\n{keys}"
            ),
            &[],
        )
    };
    let pairs = |keys: &str| match &spatial(&seam(keys).unwrap()).model().joints[0].joint.kind {
        sinew_core::JointKind::Seam { pairs, .. } => pairs.clone(),
        _ => panic!("it is no seam"),
    };
    assert_eq!(pairs("to = [20, 21, 22]\nreverse = true"), [[0, 22], [2, 21], [4, 20]]);
    assert_eq!(pairs("to = [20, 21, 22, 23, 24]\ngather = true"), [[0, 20], [2, 22], [4, 24]]);
    assert_blames(&seam("to = [20, 21]").unwrap_err(), Some(8), &["has 3", "gather"]);
}

#[test]
fn hair_grows_outwards_from_the_chosen_faces_to_its_length() {
    let grow = |keys: &str| {
        let block = "kind = 'box'\nname = 'block'\ncenter = [0, 0, 0]\nsize = [0.1, 0.1, 0.1]\nfixed = true";
        let hair = "kind = 'hair'\nfollow = 'block'\nscalp = { box = [[-1, 0, -1], [1, 1, 1]] }\nlength = 0.1\nsegments = 20";
        try_start(&format!("dimension = 3\n[[object]]\n{block}\n[[object]]\n{hair}\n{keys}"), &[])
    };
    let simulation = grow("count = 30\ncurl = 0.004").unwrap();
    let strands = spatial(&simulation).state().positions[8..].chunks(21);
    assert_eq!(strands.len(), 30);
    for strand in strands {
        assert!((0.05..0.06).contains(&strand[0][1]) && strand[20][1] > strand[0][1]);
        assert_close(&[strand.windows(2).map(|it| (it[1] - it[0]).length()).sum()], &[0.1], 1e-9);
        assert!((strand[20] - strand[0]).length() < 0.08);
    }
    assert_blames(&grow("count = 5000\nradius = 0.004").unwrap_err(), Some(14), &["room for only"]);
    assert_blames(&grow("curl = 0.001\npitch = 0.001").unwrap_err(), Some(13), &["need at least"]);
}
