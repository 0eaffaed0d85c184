//! OBJ files, judged by areas and counts that are known from how each was drawn.

use std::collections::BTreeMap;

use sinew_core::Vector;
use sinew_scenes::Simulation;

use crate::imports::import;
use crate::{assert_blames, assert_close, spatial};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn fixed(text: impl AsRef<[u8]>) -> Simulation {
    import("a.obj", text, "role = 'fixed'").unwrap()
}

/// One face through these points of the plane z = 0.
fn polygon(points: &[[f64; 2]]) -> String {
    let vertices = String::from_iter(points.iter().map(|[x, y]| format!("v {x} {y} 0\n")));
    format!("{vertices}f{}\n", String::from_iter((1..=points.len()).map(|at| format!(" {at}"))))
}

/// The normal of each triangle, as long as its area.
fn normals(simulation: &Simulation) -> Vec<Vector<3>> {
    let world = spatial(simulation);
    let normal = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| world.state().positions[corner as usize]);
        (b - a).cross(c - a) / 2.0
    };
    world.model().triangles.iter().map(normal).collect()
}

fn area(simulation: &Simulation) -> f64 {
    normals(simulation).into_iter().map(Vector::length).sum()
}

fn particles(simulation: &Simulation) -> usize {
    spatial(simulation).model().particle_count()
}

#[test]
fn a_square_is_the_same_however_it_is_written() {
    let spellings: [&[u8]; 8] = [
        b"\xef\xbb\xbfv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\nf 1 2 3 4",
        b"v 0 0 0\rv 1 0 0\rv 1 1 0\rv 0 1 0\rf 1 2 3 4\r\x1a",
        b"  v\t0  0\t0 \nv +1. .0 0e0\nv 1E0 1 -0\nv 0 1 0\n\nf\t1 2 3 4 # quad\n",
        b"v 0 0 0 1\nv 1 0 0 0.5\nv 1 1 0 1\nv 0 1 0 1\nvn 0 0 1\nf -4//1 -3//1 -2//1 -1//1\n",
        b"# C:\\models\\\nv 0 0 \\\n0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2\\ \r\n 3 \\\n4\\",
        b"mtllib gone.mtl\no W\xfcrfel\nv 0 0 0\nv 1 0 0\nv 1 1 0\ng\nusemtl\ns off\nf -3 -2 -1\n\
          o b\nv -0 0 0\nv 1 1 1e-9\nv 0 1 0\nf -3 -2 -1\n",
        b"f 1/1/1 2/2/2 3/3/3 4/4/4\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n",
        b"v 0 0 0\nv 9 9 9\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt nan -1.#IND\nf 1/1 3/1 3/1 4/1 5/1 1/1\n",
    ];
    for text in spellings {
        let (simulation, text) = (fixed(text), String::from_utf8_lossy(text));
        let points = Vec::from_iter(spatial(&simulation).state().positions.iter().map(|at| at.0));
        let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
        assert_eq!(points, square, "{text}");
        assert_eq!(normals(&simulation), [Vector([0.0, 0.0, 0.5]); 2], "{text}");
        assert_eq!(simulation.warnings(), [""; 0], "{text}");
    }
}

#[test]
fn a_name_that_ends_in_a_backslash_swallows_no_record() {
    for keyword in ["mtllib", "usemtl", "maplib", "usemap", "shadow_obj", "g", "o", "s"] {
        let line = format!("{keyword} C:\\models\\\n");
        let text = format!("{line}{CORNERS}{line}f 1 2 3\n{line}{line}f 1 3 \\\n4\n{line}");
        let simulation = fixed(text);
        assert_eq!((area(&simulation), simulation.warnings().len()), (1.0, 0), "{keyword}");
    }
    let continued = fixed(format!("{CORNERS}mtllib a.mtl \\\n b.mtl\nf 1 2 3 4"));
    assert_eq!(continued.warnings(), [""; 0]);
}

#[test]
fn a_mesh_with_lines_takes_its_radius_from_their_preset() {
    for (records, keys, radius) in [
        ("l 1 2", "", 0.001),
        ("f 1 2 3\nl 3 4", "", 0.001),
        ("l 1 2", "radius = 0.02", 0.02),
        ("l 1 2", "role = 'fixed'", 0.0),
        ("f 1 2 3", "", 0.005),
    ] {
        let keys = format!("strand = {{ material = 'twine' }}\n{keys}");
        let simulation = import("a.obj", format!("{CORNERS}{records}"), &keys).unwrap();
        assert_eq!(spatial(&simulation).model().surfaces[0].radius, radius, "{records} {keys}");
    }
}

#[test]
fn concave_polygons_are_covered_from_any_first_corner_and_keep_their_facing() {
    let dart = vec![[0., 0.], [4., 1.], [0., 2.], [3., 1.]];
    let straight_sided = vec![[0., 0.], [1., 0.], [2., 0.], [1., 1.]];
    let comb = [[0, 0], [2, 0], [5, 0], [5, 3], [4, 3], [4, 1], [1, 1], [1, 3], [0, 3], [0, 1]];
    let holed = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    let [comb, holed] = [comb, holed].map(|points| points.map(|at| at.map(f64::from)).to_vec());
    for (mut points, count, expected) in
        [(dart, 4, 1.0), (straight_sided, 4, 1.0), (comb, 10, 9.0), (holed, 8, 8.0)]
    {
        for facing in [1.0, -1.0] {
            for _ in 0..points.len() {
                let simulation = fixed(polygon(&points));
                assert_close(&[area(&simulation)], &[expected], 1e-12);
                assert!(normals(&simulation).iter().all(|normal| normal[2] * facing > 0.0));
                assert_eq!((particles(&simulation), simulation.warnings().len()), (count, 0));
                points.rotate_left(1);
            }
            points.reverse();
        }
    }
}

#[test]
fn a_quad_is_cut_along_its_shorter_diagonal() {
    let mut kite = [[0., 0.], [3., -1.], [6., 0.], [3., 1.]];
    for _ in 0..2 {
        let simulation = fixed(polygon(&kite));
        assert!(spatial(&simulation).model().links.iter().all(|link| link.rest < 4.0));
        kite.rotate_left(1);
    }
}

#[test]
fn degenerate_faces_are_dropped_with_one_warning() {
    let faces = "f 1 2 3 4\nf 1 1 2\nf 3 2 1 4\nf 1 2\nv 2 0 0\nf 1 2 5\nv 1 1e-8 0\nf 2 6 3\n";
    let simulation = fixed(format!("{CORNERS}{faces}"));
    assert_eq!((area(&simulation), particles(&simulation)), (1.0, 4));
    let warning = "mesh \"it\": `a.obj`: dropped 5 degenerate faces, the first on line 6";
    assert_eq!(simulation.warnings(), [warning]);
}

#[test]
fn what_is_guessed_at_or_ignored_is_warned_of() {
    let simulation = fixed(format!("{CORNERS}v 3 2 0\nf 1 3 2 4 5\ncstype bezier\ncurv 0 1 1 2\n"));
    let [ignored, crossed] = simulation.warnings() else { panic!("{:?}", simulation.warnings()) };
    assert!(ignored.ends_with("2 records that are not polygons or lines, the first on line 7"));
    assert!(crossed.ends_with("1 face that crosses itself, on line 6"));
}

#[test]
fn dropping_a_flat_face_leaves_a_closed_surface_closed() {
    // A tetrahedron with vertex 5 halfway along the side 1–2, which only one face is cut at.
    let vertices = "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nv 1 0 0\n";
    let simulation =
        fixed(format!("{vertices}f 1 3 2\nf 1 5 4\nf 5 2 4\nf 1 2 5\nf 2 3 4\nf 3 1 4\n"));
    let mut sides = BTreeMap::new();
    for &[a, b, c] in spatial(&simulation).model().triangles.iter() {
        [[a, b], [b, c], [c, a]].into_iter().for_each(|side| *sides.entry(side).or_insert(0) += 1);
    }
    assert!(sides.iter().all(|(&[a, b], &count)| count == 1 && sides.contains_key(&[b, a])));
    assert_close(&[area(&simulation)], &[6.0 + 12_f64.sqrt()], 1e-12);
}

#[test]
fn the_skin_has_the_vertices_polygons_uvs_and_colours_of_the_file() {
    let simulation = fixed(
        "v 7 7 7\nv 0 0 0 255 0 51\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1 0 0\nv 2 0 0\n\
         vt 0.25 0.5 0\nvt 1\nf 2/1 3/2 4/1 5/2\nf 2 2 3\nf 6/-1 7 4/-2\n",
    );
    let skin = simulation.skin(0).unwrap();
    assert_eq!(skin.particles, [0, 0, 1, 2, 3, 1, 4]);
    assert_eq!(
        (&skin.polygon_sizes[..], &skin.corners[..]),
        (&[4, 3][..], &[1, 2, 3, 4, 5, 6, 3][..])
    );
    let [first, second] = [[0.25, 0.5], [1.0, 0.0]];
    assert_eq!(skin.uvs, [first, second, first, second, second, [0.0; 2], first]);
    assert_eq!(
        (skin.colours.len(), skin.colours[1], skin.colours[6]),
        (7, [1.0, 0.0, 0.2], [1.0; 3])
    );
}

#[test]
fn a_mesh_is_turned_upright_then_scaled_then_moved() {
    let keys = "role = 'fixed'\nup = 'z'\nscale = 0.5\noffset = [10, 20, 30]";
    let simulation = import("a.obj", "v 2 4 6\nv 0 0 0\nl 1 2", keys).unwrap();
    assert_eq!(spatial(&simulation).state().positions[0].0, [11.0, 23.0, 28.0]);
}

#[test]
fn lines_become_strands_that_bend_through_the_ends_of_records() {
    let text = "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 4 0 0\nv 2 1 0\nl 1 2\nl 2 3 3 4\nl 3 5\nl 2 1\n";
    let keys = "strand = { density = 2, stretch = 10, bend = 3 }";
    let simulation = import("a.obj", text, keys).unwrap();
    let model = spatial(&simulation).model();
    assert_eq!(model.mass, [1.0, 2.0, 4.0, 2.0, 1.0]);
    assert_eq!(Vec::from_iter(model.links.iter().map(|link| link.stiffness)), [10., 10., 5., 10.]);
    assert_eq!(Vec::from_iter(model.bends.iter().map(|bend| bend.particles)), [[0, 1, 2]]);
    assert!(spatial(&import("a.obj", text, "").unwrap()).model().links[0].is_rod());
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let wide = format!("f{}", " 1 2 3".repeat(4000));
    for (last, cause) in [
        ("f 1 2 5", "no vertex 5; the file has 4"),
        ("f 0 1 2", "no vertex 0"),
        ("l -5 1", "no vertex -5"),
        ("f 1 2 x", "`x` is not the number of a vertex"),
        ("v 1 2", "needs 3 numbers"),
        ("v 0,5 1 2", "write decimals with a point"),
        ("v nan 0 0", "`nan` is not a number"),
        ("v 0 0 1.#INF", "`1.#INF` is not a number"),
        (&wide, "limit of 10000 corners"),
    ] {
        let error = import("a.obj", format!("{CORNERS}f 1 \\\n2 3\n{last}\n"), "").unwrap_err();
        assert_blames(&error, Some(6), &["line 7 of `a.obj`", cause]);
    }
    let square = format!("{CORNERS}f 1 2 3 4");
    assert_blames(&import("a.obj", CORNERS, "").unwrap_err(), Some(6), &["no faces and no lines"]);
    assert_blames(&import("a.obj", &square, "scale = 1e-9").unwrap_err(), Some(6), &["`scale`"]);
    assert_blames(&import("a.obj", &square, "scale = 1e9").unwrap_err(), Some(7), &["vertex 2"]);
}

/// A unit cube whose faces are on lines 9 to 14. The last is wound against the others.
const CUBE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n\
                    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 4 8 5\n";

#[test]
fn a_cloth_takes_its_mass_from_its_area_and_its_preset() {
    let text = format!("{CORNERS}v 0 3 0\nf 1 2 3 4\nl 4 5\n");
    for (keys, mass) in [
        ("density = 3\nstrand = { density = 0.5 }", 4.0),
        ("material = 'denim'\nstrand = { material = 'cable' }", 0.7),
    ] {
        let simulation = import("a.obj", &text, keys).unwrap();
        let model = spatial(&simulation).model();
        assert_close(&[model.mass.iter().sum()], &[mass], 1e-12);
        assert_eq!((model.links.len(), model.hinges.len(), model.solids.len()), (6, 1, 0));
    }
}

#[test]
fn a_solid_that_is_struck_gets_its_volume_back_where_a_cloth_does_not() {
    let volume_after_a_blow = |role: &str| {
        let blow = "[[0,0,0], [0,0,0], [0,0,0], [0,0,0], [0,0,0], [0,0,0], [-2,-2,-2], [0,0,0]]";
        let keys = format!("role = '{role}'\nstretch = 1e-3\nvelocity = {blow}");
        let mut simulation = import("a.obj", CUBE, &keys).unwrap();
        crate::run(&mut simulation, 15);
        let world = spatial(&simulation);
        // The last two triangles are those of the face that is wound the wrong way.
        let cone = |(index, corners): (usize, &[u32; 3])| {
            let [a, b, c] = corners.map(|corner| world.state().positions[corner as usize]);
            a.dot(b.cross(c)) / if index < 10 { 6.0 } else { -6.0 }
        };
        world.model().triangles.iter().enumerate().map(cone).sum::<f64>()
    };
    assert_close(&[volume_after_a_blow("solid")], &[1.0], 0.01);
    assert!(volume_after_a_blow("cloth") < 0.8);

    let filled = import("a.obj", CUBE, "role = 'solid'\nsolid = { bulk = 7 }").unwrap();
    assert!(matches!(&spatial(&filled).model().solids[..], [only] if only.bulk == 7.0));
}

#[test]
fn a_solid_is_given_in_either_terms_but_not_in_both() {
    let filled =
        |keys: &str| import("a.obj", CUBE, &format!("role = 'solid'\nsolid = {{ {keys} }}"));
    let simulation = filled("young = 2.5e5, poisson = 0.25, density = 700").unwrap();
    let model = spatial(&simulation).model();
    // Lamé's constants are then both 1e5, and the skin has 6 m² of 0.2 kg/m².
    let found = [model.solids[0].modulus, model.solids[0].bulk, model.mass.iter().sum()];
    assert_close(&found, &[2e5, 1e5, 701.2], 1e-9);
    assert_eq!(model.particle_count(), 8);
    for (keys, cause) in [
        ("young = 1e5, bulk = 0", "`bulk` and `young` both give the stiffness"),
        ("material = 'steel', modulus = 1", "`modulus` and `material` both"),
        ("poisson = 0.2", "`poisson` without `young`"),
        ("young = 1e5, poisson = 0.5", "0.499"),
        ("cells = 0", "`cells`"),
    ] {
        assert_blames(&filled(keys).unwrap_err(), Some(8), &[cause]);
    }
}

#[test]
fn a_preset_solid_has_a_limp_skin_unless_it_is_given_one() {
    for (keys, stretch) in [("", 0.0), ("stretch = 5", 5.0), ("material = 'leather'", 2e4)] {
        let keys = format!("role = 'solid'\nsolid = {{ material = 'jelly' }}\n{keys}");
        let simulation = import("a.obj", CUBE, &keys).unwrap();
        let membrane = spatial(&simulation).model().elements[0].get::<sinew_core::Membrane>(0);
        assert_close(&[membrane.unwrap().stretch], &[stretch], 1e-9);
    }
}

#[test]
fn a_lathe_is_a_solid_if_its_profile_is_closed() {
    let lathe = |profile: &str| {
        let keys = format!("center = [0, 0, 0]\nsides = 4\nprofile = {profile}\nsolid = {{}}");
        let text = format!("dimension = 3\n[[object]]\nkind = 'lathe'\n{keys}");
        let scene = sinew_scenes::Scene::parse("a.toml", &text).unwrap();
        scene.start(&sinew_scenes::Registry::standard(), sinew_core::Executor::serial())
    };
    // An octahedron, and a square frame.
    for (profile, volume) in [
        ("[[0, -1], [1, 0], [0, 1]]", 4.0 / 3.0),
        ("[[1, 0], [2, 0], [2, 1], [1, 1], [1, 0]]", 6.0),
    ] {
        let mass: f64 = spatial(&lathe(profile).unwrap()).model().mass.iter().sum();
        assert_close(&[mass], &[1000.0 * volume], 1e-9);
    }
    for profile in ["[[0, 0], [1, 1]]", "[[1, 0], [2, 0], [1, 0]]", "[[0, 0], [1, 0], [0, 0]]"] {
        assert_blames(&lathe(profile).unwrap_err(), Some(6), &["ends where it begins"]);
    }
}

#[test]
fn a_pressure_pushes_outwards_however_the_faces_are_wound() {
    let reversed = CUBE.lines().enumerate().map(|(index, line)| match line.strip_prefix("f ") {
        Some(corners) if index % 2 == 0 => {
            format!("f {}\n", Vec::from_iter(corners.split(' ').rev()).join(" "))
        }
        _ => format!("{line}\n"),
    });
    for text in [CUBE.to_owned(), reversed.collect()] {
        let mut simulation = import("a.obj", text, "pressure = 50").unwrap();
        simulation.step().unwrap();
        assert!(simulation.figures().worst_strain > 1e-3);
        let at = &spatial(&simulation).state().positions;
        let longer = |link: &sinew_core::Link| {
            (at[link.ends[0] as usize] - at[link.ends[1] as usize]).length() > link.rest
        };
        assert!(spatial(&simulation).model().links.iter().all(longer));
    }
}

#[test]
fn a_pressure_with_nothing_to_hold_it_is_refused() {
    let open = import("a.obj", format!("{CORNERS}f 1 2 3 4"), "pressure = 1").unwrap_err();
    assert!(
        open.to_string().contains("cannot hold a `pressure`")
            && open.to_string().contains("there is a hole"),
        "{open}"
    );
    let fixed = import("a.obj", CUBE, "pressure = 1\nrole = 'fixed'").unwrap_err();
    assert!(fixed.to_string().contains("it is for `role"), "{fixed}");
    for (keys, words) in [
        ("kind = 'lathe', center = [0, 0, 0]", "it is for a `sheet`"),
        ("kind = 'lathe', center = [0, 0, 0], sheet = {}", "ends where it begins"),
        ("kind = 'strand', points = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], closed = true", "in 2D"),
    ] {
        let text = format!("dimension = 3\nobject = [{{ {keys}, pressure = 1 }}]");
        let scene = sinew_scenes::Scene::parse("a.toml", &text).unwrap();
        let started =
            scene.start(&sinew_scenes::Registry::standard(), sinew_core::Executor::serial());
        assert_blames(&started.unwrap_err(), Some(2), &[words]);
    }
}

#[test]
fn a_solid_that_is_not_closed_is_refused_with_the_place() {
    for (text, place) in [
        (CUBE.replace("f 1 4 3 2", "#"), "a hole beside face 2 (line 11) of `a.obj`"),
        (
            format!("{CUBE}v 0 -1 -1\nf 1 2 9\n"),
            "joins face 1 (line 9), face 3 (line 11) and face 7 (line 16) of `a.obj`",
        ),
        (format!("{CORNERS}l 1 2\n"), "no faces"),
    ] {
        let error = import("a.obj", text, "role = 'solid'").unwrap_err();
        assert_blames(&error, Some(7), &["`a.obj` is not closed", place]);
    }
}

#[test]
fn a_mesh_that_crosses_itself_may_be_fixed_and_is_otherwise_refused_by_its_faces() {
    let blade = "v 0.8 0.1 -1\nv 0.8 0.1 1\nv 0.9 0.2 1\nf 5 6 7\n";
    let text = format!("{CORNERS}f 1 1 2\nf 1 2 3 4\n{blade}");
    let words = ["crossed with itself", "face 2 (line 6) and face 3 (line 10) of `a.obj`"];
    assert_blames(&import("a.obj", &text, "").unwrap_err(), Some(3), &words);
    assert_eq!(particles(&fixed(text)), 7);
}
