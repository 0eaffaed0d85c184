//! The reader of format 1, on the frozen files.

use super::*;

/// A frozen file, relabelled with this program's revisions.
fn relabelled(name: &str) -> Vec<u8> {
    let ours = Registry::standard().revisions();
    forge(&frozen(name), Tag::Ticks, |chunk: &mut v1::Ticks| {
        chunk.revisions.iter_mut().for_each(|(name, revision)| *revision = ours[name]);
    })
}

#[test]
fn each_view_frame_has_what_the_file_counts_for_it() {
    for name in ["v1-2d", "v1-3d", "v1-plugin"] {
        let (bytes, mut counts) = (frozen(name), Vec::new());
        forge(&bytes, Tag::Frames, |chunk: &mut v1::Frames| {
            counts
                .extend(chunk.frames.iter().map(|frame| frame.counts.map(|count| count as usize)));
        });
        let recording = read(&bytes).unwrap();
        let count = |frame: ViewFrame| {
            let list = recording.render_frame(&frame).list;
            let edges = list.lines.iter().filter(|line| line.kind != LineKind::Thin);
            [list.existing().count(), list.links().count(), edges.count(), list.faces.len()]
        };
        assert_eq!(Vec::from_iter(recording.view_frames().flatten().map(count)), counts, "{name}");
    }
}

/// This holds for as long as the solvers have the bits of 0.1.0.
#[test]
fn frozen_files_verify_seek_and_go_on_in_the_present_format() {
    let registry = Registry::standard();
    for name in ["v1-2d", "v1-3d"] {
        let (bytes, old) = (relabelled(name), read(&relabelled(name)).unwrap());
        assert_eq!(verify(&bytes, 0).unwrap(), None);
        assert_frames_show_the_run(&old, &registry);
        for tick in [0, 1, 17, 36] {
            let mut simulation = old.seek(tick, &registry, Executor::serial()).unwrap();
            let mut recorder =
                Recorder::resume(Vec::new(), &old, &simulation, Spacing::default()).unwrap();
            while simulation.tick() < 36 {
                simulation.replay(old.inputs(simulation.tick() + 1)).unwrap();
                recorder.record(&simulation).unwrap();
            }
            let new = recorder.finish(&simulation).unwrap();
            assert_eq!(read(&new).unwrap().index.version, 2);
            assert_eq!((verify(&new, 0).unwrap(), diff(&bytes, &new, &registry)), (None, None));
            assert_frames_show_the_run(&read(&new).unwrap(), &registry);
        }
    }
}

#[test]
fn impossible_births_and_counts_are_refused() {
    let bytes = frozen("v1-2d");
    let births = |edit: fn(&mut v1::Births)| forge(&bytes, Tag::Births, edit);
    let frames = |edit: fn(&mut v1::Frames)| forge(&bytes, Tag::Frames, edit);
    let mut renumbered = bytes.clone();
    renumbered[START as usize - 4] = 2;
    for (forged, words) in [
        (births(|it| it.edges.fill([0, u32::MAX])), "does not exist"),
        (births(|it| it.particles[0].0 = 999), "impossible object"),
        (frames(|it| it.frames[0].counts[0] = 4), "does not exist"),
        (frames(|it| it.frames[0].counts[2] = u32::MAX), "does not exist"),
        (renumbered, "cannot be decoded"),
    ] {
        let error = read(&forged).err().expect(words).to_string();
        assert!(error.contains(words), "{error}");
    }
}
