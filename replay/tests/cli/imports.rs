//! Scenes that import files, and their recordings, which need none.

use std::fs;

use crate::support::{Folder, assert_mentions, fixture};

const MESH: &str = "v 0 1 0\nv 1 1 0\nv 1 1 1\nv 0 1 1\nv 0 2 0\nv 1 2 0\nvt 0.5 0.5\n\
                    f 1/1 4/1 3/1 2/1\nf 1 1 2\nl 5 6\n";

const DRAWING: &str = r#"<svg xmlns="http://www.w3.org/2000/svg">
<path d="M0 0h9a3 3 0 0 1 0 6" stroke="red"/>
<text>A</text></svg>"#;

#[test]
fn warnings_are_given_and_a_recording_outlives_the_files() {
    for (dimension, kind, name, contents, warning) in [
        (3, "mesh", "a.obj", MESH, "dropped 1 degenerate face, on line 9"),
        (2, "drawing", "a.svg", DRAWING, "ignored 1 text, on line 3"),
    ] {
        let folder = Folder::with(&format!(
            "dimension = {dimension}\nduration = 0.2\n\
             object = [{{ kind = '{kind}', name = 'it', file = '{name}', pins = [0] }}]\n\
             input = [{{ at = 0.1, command = 'set', value = 'object.it.friction=0.9' }}]"
        ));
        fs::write(folder.path(name), contents).unwrap();
        let warning = format!("warning: {kind} \"it\": `{name}`: {warning}");
        assert_mentions(&folder.sinew("check scene.toml", 0).err, &[&warning]);
        let line = "run scene.toml --record a.sinew --keyframe-interval 0.05 --export out.npz";
        assert_eq!(folder.sinew(line, 0).err.matches(&warning).count(), 1);
        let positions = folder.array::<f64>("positions");

        fs::remove_file(folder.path(name)).unwrap();
        assert_mentions(&folder.sinew("check scene.toml", 2).err, &["cannot read", name]);
        folder.sinew("verify a.sinew", 0);
        folder.sinew("verify a.sinew --from-tick 9", 0);
        folder.sinew("export a.sinew out.npz", 0);
        assert_eq!(folder.array::<f64>("positions"), positions);
        folder.sinew("rebase a.sinew b.sinew", 0);
        folder.sinew("run b.sinew --duration 0.1 --record c.sinew", 0);
        folder.sinew("verify c.sinew", 0);
    }
}

#[test]
fn a_recording_keeps_the_groups_of_its_files() {
    let mesh = "v 0 1 0\nv 1 1 0\nv 0 2 0\nv 1 2 0\nl 1 2\ng top\nl 3 4\n";
    let drawing = "<svg stroke='red'><path d='M0 9h9'/><path id='top' d='M0 0h9'/></svg>";
    for (dimension, keys, name, contents) in [
        (3, "kind = 'mesh'", "a.obj", mesh),
        (2, "kind = 'drawing', segment_length = 1", "a.svg", drawing),
    ] {
        let folder = Folder::with(&format!(
            "dimension = {dimension}\nduration = 0.1\n\
             object = [{{ {keys}, file = '{name}', pins = {{ group = 'top' }} }}]"
        ));
        fs::write(folder.path(name), contents).unwrap();
        folder.sinew("run scene.toml --record a.sinew", 0);
        fs::remove_file(folder.path(name)).unwrap();
        folder.sinew("run a.sinew --duration 0.1 --record b.sinew", 0);
        folder.sinew("verify b.sinew", 0);
        assert_eq!(folder.sinew("info b.sinew --json", 0).json()["format"], 2);

        folder.sinew("export b.sinew out.npz", 0);
        let (_, positions) = folder.array::<f64>("positions");
        let heights = Vec::from_iter(positions.chunks(dimension).map(|position| position[1]));
        let (first, last) = (&heights[..4], &heights[heights.len() - 4..]);
        let has_fallen = Vec::from_iter(first.iter().zip(last).map(|(first, last)| last < first));
        assert_eq!(has_fallen, [true, true, false, false], "{name}");
    }
}

#[test]
fn an_export_does_not_replace_the_drawing_that_it_is_of() {
    let folder = Folder::with("dimension = 2\nobject = [{ kind = 'drawing', file = 'a.svg' }]");
    fs::write(folder.path("a.svg"), DRAWING).unwrap();
    let refusal = folder.sinew("run scene.toml --export ./a.svg", 2).err;
    assert_mentions(&refusal, &["cannot export to ./a.svg", "the scene imports it"]);
    assert_eq!(folder.text("a.svg"), DRAWING);
}

#[test]
fn a_recording_keeps_its_animations_its_stitches_and_its_twists() {
    let folder = Folder::with(&fs::read_to_string(fixture("formats/v2-character.toml")).unwrap());
    let files = ["v2-flap.gltf", "v2-lift-1.obj", "v2-lift-2.obj", "v2-panel.svg"];
    for backend in ["projection", "implicit-cg", "impulse"] {
        files.iter().for_each(|it| {
            _ = fs::copy(fixture(&format!("formats/{it}")), folder.path(it)).unwrap()
        });
        folder.sinew(&format!("run scene.toml --backend {backend} --record {backend}.sinew --keyframe-interval 0.2"), 0);
        files.iter().for_each(|it| fs::remove_file(folder.path(it)).unwrap());
        folder.sinew(&format!("verify {backend}.sinew --threads 1"), 0);
        folder.sinew(&format!("verify {backend}.sinew --from-tick 25"), 0);
    }
}
