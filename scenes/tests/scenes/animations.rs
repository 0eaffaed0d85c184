//! glTF and numbered OBJ files: where they put a collider at each time, and how they are refused.

use serde_json::{Value, json};
use sinew_scenes::{SceneError, Simulation};

use crate::imports::{among, scene_of};
use crate::{assert_blames, assert_close, run};

/// A document with one triangle, and the numbers of its buffer.
struct Gltf(Value, Vec<u8>);

impl Gltf {
    fn new() -> Self {
        let document = json!({
            "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [], "animations": [],
            "nodes": [{ "mesh": 0, "name": "sail" }], "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        });
        let mut it = Self(document, Vec::new());
        it.floats("VEC3", &[0., 0., 0., 1., 0., 0., 0., 1., 0.]);
        it
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.0[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn accessor(&mut self, form: &str, [component, count]: [usize; 2], bytes: Vec<u8>) -> usize {
        let view = self.push(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": self.1.len(), "byteLength": bytes.len() }),
        );
        self.1.extend(bytes);
        let width = [("SCALAR", 1), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .into_iter()
            .find(|it| it.0 == form)
            .unwrap()
            .1;
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": form, "count": count / width }))
    }

    fn floats(&mut self, form: &str, numbers: &[f32]) -> usize {
        self.accessor(
            form,
            [5126, numbers.len()],
            numbers.iter().flat_map(|it| it.to_le_bytes()).collect(),
        )
    }

    /// Adds an animation of one node, with keys at 0 s and 0.4 s.
    fn animate(
        &mut self,
        (node, path): (usize, &str),
        interpolation: &str,
        form: &str,
        values: &[f32],
    ) {
        let sampler = json!({ "input": self.floats("SCALAR", &[0.0, 0.4]), "output": self.floats(form, values), "interpolation": interpolation });
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        self.push(
            "animations",
            json!({ "name": interpolation, "samplers": [sampler], "channels": [channel] }),
        );
    }

    fn binary(&self) -> Vec<u8> {
        let mut document = self.0.clone();
        document["buffers"] = json!([{ "byteLength": self.1.len() }]);
        let text = document.to_string().into_bytes();
        let size = |count: usize| (count as u32).to_le_bytes();
        let whole = size(28 + text.len() + self.1.len());
        [
            b"glTF",
            &size(2)[..],
            &whole,
            &size(text.len()),
            b"JSON",
            &text,
            &size(self.1.len()),
            b"BIN\0",
            &self.1,
        ]
        .concat()
    }

    fn start(&self, keys: &str) -> Result<Simulation, SceneError> {
        among(&[("a.glb", &self.binary())], &scene_of("a.glb", &format!("role = 'fixed'\n{keys}")))
    }

    /// Where its second vertex is after so many ticks.
    #[track_caller]
    fn assert_tip(&self, keys: &str, ticks: u32, expected: [f64; 3]) {
        assert_close(&tip(self.start(keys).unwrap(), ticks), &expected, 1e-6);
    }
}

fn tip(mut simulation: Simulation, ticks: u32) -> Vec<f64> {
    run(&mut simulation, ticks);
    simulation.positions()[3..6].to_vec()
}

#[test]
fn a_node_moves_by_each_kind_of_interpolation_and_as_the_keys_of_the_scene_say() {
    let mut file = Gltf::new();
    file.animate((0, "translation"), "LINEAR", "VEC3", &[0., 0., 0., 0., 0., 1.]);
    file.animate((0, "translation"), "STEP", "VEC3", &[0., 0., 0., 0., 0., 1.]);
    file.animate(
        (0, "translation"),
        "CUBICSPLINE",
        "VEC3",
        &[9., 9., 9., 0., 0., 0., 0., 5., 0., 0., 0., 0., 0., 0., 1., 9., 9., 9.],
    );
    file.assert_tip("", 6, [1.0, 0.0, 0.25]);
    file.assert_tip("", 30, [1.0, 0.0, 1.0]);
    file.assert_tip("repeat = true", 30, [1.0, 0.0, 0.25]);
    file.assert_tip("delay = 0.1\nscale = 2\noffset = [0, 3, 0]", 12, [2.0, 3.0, 0.5]);
    file.assert_tip("animation = 'STEP'", 22, [1.0, 0.0, 0.0]);
    file.assert_tip("animation = 1", 25, [1.0, 0.0, 1.0]);
    // Hermite's basis at a quarter has 5/32 of the end, and 9/64 of the first tangent times the interval.
    file.assert_tip("animation = 2", 6, [1.0, 9.0 / 64.0 * 2.0, 5.0 / 32.0]);
    assert_blames(&file.start("animation = 'STEPS'").unwrap_err(), Some(8), &["STEP"]);
    assert_blames(&file.start("fps = 30").unwrap_err(), Some(8), &["numbered files"]);
}

#[test]
fn a_turn_goes_evenly_and_by_the_short_way_under_its_parent() {
    let (mut file, half) = (Gltf::new(), 0.5f32.sqrt());
    file.push("nodes", json!({ "children": [0], "scale": [2, 2, 2], "translation": [0, 0, 1] }));
    file.animate((0, "rotation"), "LINEAR", "VEC4", &[0., 0., 0., 1., 0., 0., -half, -half]);
    file.assert_tip("", 8, [3f64.sqrt(), 1.0, 1.0]);

    assert!(file.start("").unwrap().warnings().is_empty());
    file.animate((1, "translation"), "STEP", "VEC3", &[0.; 6]);
    assert!(file.start("").unwrap().warnings()[0].contains("`STEP` is not"));
    assert!(file.start("animation = 0").unwrap().warnings().is_empty());
}

#[test]
fn a_morph_comes_before_the_skin_and_a_skinned_node_has_no_say() {
    let mut file = Gltf::new();
    let target = file.floats("VEC3", &[0., 0., 0., 1., 0., 0., 0., 0., 0.]);
    let joints = file.accessor("VEC4", [5121, 12], [0, 1, 0, 0].repeat(3));
    let weights = file.floats("VEC4", &[1., 0., 0., 0., 0.5, 0.5, 0., 0., 1., 0., 0., 0.]);
    file.0["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights }, "targets": [{ "POSITION": target }] });
    file.0["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "translation": [7, 7, 7] }, {}, { "scale": [3, 1, 1] }]);
    file.0["skins"] = json!([{ "joints": [1, 2] }]);
    file.animate((0, "weights"), "LINEAR", "SCALAR", &[0., 1.]);
    file.assert_tip("", 0, [2.0, 0.0, 0.0]);
    file.assert_tip("", 12, [3.0, 0.0, 0.0]);
}

#[test]
fn a_buffer_may_be_beside_the_text_or_in_it() {
    let mut file = Gltf::new();
    let escaped = String::from_iter(file.1.iter().map(|byte| format!("%{byte:02x}")));
    for uri in ["the%20data.bin".to_owned(), format!("data:application/octet-stream,{escaped}")] {
        file.0["buffers"] = json!([{ "byteLength": 36.0, "uri": uri }]);
        let text = format!("\u{feff}{}", file.0);
        let files = [("a.gltf", text.as_bytes()), ("the data.bin", &file.1)];
        assert_eq!(
            tip(among(&files, &scene_of("a.gltf", "pins = { group = 'sail' }")).unwrap(), 1),
            [1.0, 0.0, 0.0]
        );
    }
}

#[test]
fn a_broken_document_is_refused_with_its_cause() {
    for (pointer, value, words) in [
        ("/asset/version", json!("1.0"), "glTF 2"),
        ("/accessors/0/count", json!(4), "accessor 0"),
        ("/accessors/0/count", json!(4_000_000_000u32), "accessor 0"),
        ("/nodes/0", json!({ "mesh": 0, "children": [0] }), "its own ancestors"),
        ("/nodes/0/mesh", json!(3.0), "mesh 3"),
        ("/nodes/0/mesh", json!(0.5), "nodes[0].mesh"),
        ("/nodes", json!([]), "no faces"),
    ] {
        let mut file = Gltf::new();
        *file.0.pointer_mut(pointer).unwrap() = value;
        assert_blames(&file.start("").unwrap_err(), Some(6), &["a.glb", words]);
    }
    let whole = Gltf::new().binary();
    for length in (0..whole.len()).step_by(7) {
        assert!(among(&[("a.glb", &whole[..length])], &scene_of("a.glb", "")).is_err(), "{length}");
    }
}

#[test]
fn numbered_files_go_by_their_numbers_and_must_match() {
    let frame = |x: u32| format!("v 0 0 0\nv {x} 0 0\nv 0 1 0\nf 1 2 3\n");
    let start = |last: &str| {
        let texts = [("f9.obj", frame(1)), ("f10.obj", frame(2)), ("f12.obj", last.to_owned())];
        among(
            &texts.each_ref().map(|it| (it.0, it.1.as_bytes())),
            &scene_of("f##.obj", "role = 'fixed'\nfps = 10"),
        )
    };
    for (ticks, x) in [(3, 1.5), (12, 3.0), (40, 4.0)] {
        assert_close(&tip(start(&frame(4)).unwrap(), ticks), &[x, 0.0, 0.0], 1e-9);
    }
    assert_blames(
        &start(&format!("{}v 1 1 1\n", frame(4))).unwrap_err(),
        Some(6),
        &["f12.obj", "4 vertices"],
    );
    assert_blames(
        &among(&[], &scene_of("f##.obj", "")).unwrap_err(),
        Some(6),
        &["in place of the `#`"],
    );
}
