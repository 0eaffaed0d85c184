//! Edits of the model, and tables that only a later program knows.

use super::*;

#[test]
fn diff_finds_a_removal_that_moves_nothing() {
    let still = "dimension = 2\ngravity = [0, 0]\nobject = [{ kind = 'strand', points = [[0, 0], [1, 0]], segments = 4, bend = 1e-4 }]";
    let cut = |tick| {
        Vec::from_iter((tick == 1).then(|| Input::Command(Command::Remove(vec![Item::Bend(1)]))))
    };
    let (whole, cut) = (record(still, |_| Vec::new()).0, record(still, cut).0);
    for (a, b) in [(&whole, &cut), (&cut, &whole)] {
        let found = diff(a, b, &Registry::standard()).unwrap();
        assert!(found.tick == 1 && found.field.contains("removed"), "{found}");
    }
}

#[test]
fn tables_from_a_later_program_are_passed_over() {
    let bytes = forge(&record(BUSY, every_input).0, Tag::Edits, |edits: &mut v2::Edits| {
        edits[0].1.extend([stored("tetrahedra", 4, &[0.0; 8]), stored("removed seams", 1, &[7.0])]);
    });
    let bytes = forge(&bytes, Tag::Frames, |chunk: &mut v2::Frames| {
        chunk.frames[0].tables.insert(0, stored("rotations", 4, &[1.0; 4]));
    });
    assert_frames_show_the_run(&read(&bytes).unwrap(), &Registry::standard());
    assert_eq!(verify(&bytes, 0).unwrap(), None);
}

#[test]
fn a_command_from_a_later_program_stops_a_rerun_and_not_the_view() {
    let bytes = forge(&busy(), Tag::Ticks, |chunk: &mut v2::Ticks| {
        if let Some((inputs, _)) =
            5u64.checked_sub(chunk.first).and_then(|i| chunk.ticks.get_mut(i as usize))
        {
            inputs.push(v2::Input::Command(vec![stored("tear", 1, &[3.0])]));
        }
    });
    let Err(RecordingError::OtherRevisions(cause)) = verify(&bytes, 0) else {
        panic!("it was judged")
    };
    assert!(cause.contains("a command of tick 5"), "{cause}");
    let recording = read(&bytes).unwrap();
    assert!(crate::Fingerprint::of_recording(&recording, &Registry::standard()).is_err());
    assert_eq!(recording.view_frames().flatten().count(), 21);
}
