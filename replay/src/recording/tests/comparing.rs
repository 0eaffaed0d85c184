//! Finding where two runs part, or why they cannot be judged.

use super::*;

/// 200 beads that never meet, half of them in each object. Some are struck very gently at tick 15.
fn beads(struck: &[u32]) -> Vec<u8> {
    let row = |name: &str, y: u32| {
        let points = String::from_iter((0..100).map(|x| format!("[{x}, {y}],")));
        format!("[[object]]\nkind = 'network'\nname = '{name}'\npoints = [{points}]\n")
    };
    let push = |&particle: &u32| {
        Input::Command(Command::Push { particle, impulse: Vector([1e-12, 0.0, 0.0]) })
    };
    let text = format!("dimension = 2\n{}{}", row("low", 0), row("high", 1));
    record(&text, |tick| struck.iter().filter(|_| tick == 15).map(push).collect()).0
}

fn without_inputs(bytes: &[u8]) -> Vec<u8> {
    forge(bytes, Tag::Ticks, |chunk: &mut v2::Ticks| {
        chunk.ticks.iter_mut().for_each(|tick| tick.0.clear())
    })
}

#[test]
fn a_digest_alone_names_a_single_particle_that_differs() {
    let found = verify(&without_inputs(&beads(&[137])), 0).unwrap().unwrap();
    assert_eq!((found.tick, found.object.as_deref()), (15, Some("high")));
    assert_eq!((found.particle, found.suspects, found.measured_at), (Some(137), None, Some(24)));
    assert!(found.size.is_some_and(|size| size > 0.0 && size < 2e-12), "{:?}", found.size);
}

#[test]
fn a_digest_narrows_several_to_a_run_and_the_next_keyframe_picks_the_first() {
    let found = verify(&without_inputs(&beads(&[62, 150])), 13).unwrap().unwrap();
    assert_eq!((found.tick, found.object.as_deref()), (15, Some("low")));
    assert_eq!((found.particle, found.suspects), (Some(62), Some(60..64)));
}

#[test]
fn diff_is_exact_where_it_can_run_both_and_narrows_where_it_cannot() {
    let (still, struck) = (beads(&[]), beads(&[2, 150]));
    assert_eq!(diff(&still, &still, &Registry::standard()), None);
    let exact = diff(&still, &struck, &Registry::standard()).unwrap();
    assert_eq!((exact.tick, exact.field.as_str(), exact.particle), (15, "positions", Some(2)));
    assert_eq!((exact.suspects, exact.measured_at), (None, Some(15)));
    assert!((exact.size.unwrap() / (1e-12 / 60.0) - 1.0).abs() < 0.2, "{:?}", exact.size);
    let narrowed = diff(&still, &struck, &Registry::default()).unwrap();
    assert_eq!((narrowed.tick, narrowed.particle), (15, Some(2)));
    assert_eq!((narrowed.suspects, narrowed.measured_at), (Some(0..4), Some(24)));
}

#[test]
fn diff_names_a_birth_that_only_one_run_has() {
    let spawned = record(BUSY, |tick| if tick == 1 { every_input(1) } else { Vec::new() }).0;
    let found = diff(&busy(), &spawned, &Registry::standard()).unwrap();
    assert_eq!((found.tick, found.field.as_str()), (1, "particles"));
}

#[test]
fn other_revisions_are_not_judged_and_still_play() {
    let bytes = forge(&busy(), Tag::Ticks, |chunk: &mut v2::Ticks| {
        chunk
            .revisions
            .iter_mut()
            .filter(|(name, _)| name == "backend projection")
            .for_each(|entry| entry.1 = 999);
        chunk.revisions.push(("object kite".to_owned(), 1));
    });
    let Err(RecordingError::OtherRevisions(which)) = verify(&bytes, 0) else {
        panic!("it was judged")
    };
    assert!(
        which.contains("backend projection 999") && which.contains("object kite 1, which"),
        "{which}"
    );
    assert_eq!(read(&bytes).unwrap().view_frames().flatten().count(), 21);
}
