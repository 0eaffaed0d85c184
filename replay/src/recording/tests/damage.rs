//! Files that are cut, corrupted or forged.

use super::*;

/// A copy whose keyframe of tick 24 is edited, with a digest to match.
fn forge_state(bytes: &[u8], edit: impl Fn(&mut v1::Keyframe)) -> Vec<u8> {
    let mut forged = None;
    let bytes = forge(bytes, Tag::Keyframe, |keyframe: &mut v1::Keyframe| {
        if keyframe.tick == 24 {
            edit(keyframe);
            forged = Some(wire::load_snapshot(keyframe.clone()).0);
        }
    });
    forge(&bytes, Tag::Ticks, |chunk: &mut v2::Ticks| {
        if let Some((_, digest)) =
            24u64.checked_sub(chunk.first).and_then(|i| chunk.ticks.get_mut(i as usize))
        {
            *digest = digest::of(forged.as_ref().unwrap(), digest.hash);
        }
    })
}

fn table<'a>(keyframe: &'a mut v1::Keyframe, name: &str) -> &'a mut Vec<f64> {
    &mut keyframe.fields.iter_mut().find(|field| field.name == name).unwrap().values
}

#[track_caller]
fn assert_damaged(bytes: &[u8], words: &str) {
    match verify(bytes, 0) {
        Err(error @ RecordingError::Damaged { .. }) => {
            assert!(error.to_string().contains(words), "{error}")
        }
        other => panic!("expected `{words}`, and got {other:?}"),
    }
}

#[test]
fn no_flipped_bit_goes_unnoticed() {
    let bytes = busy();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(read(&flipped).is_err(), "byte {at}");
    }
    assert!(matches!(read(&[&bytes[..], b"x"].concat()), Err(RecordingError::Damaged { .. })));
}

#[test]
fn a_file_cut_anywhere_is_read_up_to_the_cut() {
    let ((bytes, hashes), mut ticks) = (record(BUSY, |_| Vec::new()), None);
    for length in 1..bytes.len() {
        match read(&bytes[..length]) {
            Ok(cut) => {
                assert!(
                    !cut.is_whole()
                        && Some(cut.ticks()) >= ticks
                        && cut.hash() == hashes[cut.ticks() as usize]
                );
                if ticks.replace(cut.ticks()) != Some(cut.ticks()) {
                    assert_eq!(verify(&bytes[..length], 0).unwrap(), None);
                }
            }
            Err(error) => {
                assert!(ticks.is_none() && matches!(error, RecordingError::CutAtStart), "{error}")
            }
        }
    }
    assert_eq!(ticks, Some(40));
}

#[test]
fn a_compression_bomb_and_a_huge_count_are_refused_before_they_cost_anything() {
    let header = |tag: Tag, stored: &[u8], plain: usize| {
        let mut writer = Writer::new(Vec::new()).unwrap();
        writer.write(Tag::Manifest, &read(&busy()).unwrap().index.latest_manifest()).unwrap();
        writer.write_packed(tag, stored, plain as u32).unwrap();
        writer.out
    };
    assert_damaged(&header(Tag::Edits, &[0; 100], 1 << 27), "past the limit");
    assert_damaged(
        &header(Tag::Frames, &lz4_flex::block::compress(&vec![0; 20 << 20]), 20 << 20),
        "past the limit",
    );
    assert_damaged(&header(Tag::Keyframe, &vec![0; 2 << 20], 300 << 20), "past the limit");
    let trillion = wire::encode(&(1u64 << 40));
    for tag in [Tag::Edits, Tag::Ticks, Tag::Frames, Tag::Keyframe] {
        let plain = [
            &[0; 8][..if tag == Tag::Frames { 8 } else { usize::from(tag != Tag::Edits) }],
            &trillion,
        ]
        .concat();
        assert_damaged(
            &header(tag, &lz4_flex::block::compress(&plain), plain.len()),
            "cannot be decoded",
        );
    }
}

#[test]
fn impossible_edits_frames_and_orders_are_refused() {
    let bytes = busy();
    // Each edits the first chunk, whose first edit starts with the particles.
    let edits = |edit: fn(&mut Vec<v1::Field>)| {
        forge(&bytes, Tag::Edits, |edits: &mut v2::Edits| {
            edits.iter_mut().filter(|it| it.0 == 0).for_each(|it| edit(&mut it.1))
        })
    };
    assert_damaged(&edits(|it| it.push(stored("edges", 2, &[0.0, 4e9]))), "does not exist");
    assert_damaged(&edits(|it| it.push(stored("edges", 2, &[0.0, 0.5]))), "does not exist");
    assert_damaged(&edits(|it| it.push(stored("removed links", 1, &[-1.0]))), "does not exist");
    assert_damaged(&edits(|it| it.push(stored("removed particles", 1, &[3.0]))), "outlives");
    assert_damaged(&edits(|it| it[0].width = 3), "wrong shape");
    assert_damaged(&edits(|it| it[0].values[0] = 9.0), "impossible object");
    assert_damaged(&edits(|it| it[0].values[2] = f64::NAN), "impossible object");
    assert_damaged(
        &edits(|it| it.push(stored("particles", 4, &[0.0, 1.0, 0.1, 0.0]))),
        "is impossible",
    );
    assert_damaged(&forge(&bytes, Tag::Edits, |it: &mut v2::Edits| it[0].0 = 0), "out of order");
    let frames = |edit: fn(&mut v2::Frames)| forge(&bytes, Tag::Frames, edit);
    assert_damaged(&frames(|chunk| chunk.frames[0].moves[0] = i64::MAX), "is impossible");
    assert_damaged(&frames(|chunk| chunk.frames[0].tables.clear()), "is impossible");
    assert_damaged(&frames(|chunk| chunk.frames[0].tick += 99), "out of order");
    assert_damaged(
        &forge(&bytes, Tag::Ticks, |chunk: &mut v2::Ticks| chunk.first = u64::MAX),
        "out of order",
    );
    assert_damaged(
        &forge(&bytes, Tag::Manifest, |manifest: &mut v2::Manifest| manifest.base.rate = 0.0),
        "impossible",
    );
    let keyframe = |edit: fn(&mut v1::Keyframe)| forge(&bytes, Tag::Keyframe, edit);
    assert_damaged(&keyframe(|keyframe| keyframe.fields[0].width = 0), "impossible");
    assert_damaged(&keyframe(|keyframe| keyframe.fields[1].values[0] += 1.0), "does not match");
}

#[test]
fn impossible_imports_are_refused() {
    let bytes = busy();
    let grouped = |geometry: v1::Geometry, groups: Vec<v2::Groups>| {
        forge(&bytes, Tag::Manifest, |manifest: &mut v2::Manifest| {
            manifest.base.imports = vec![("a".to_owned(), geometry.clone())];
            manifest.groups.clone_from(&groups);
        })
    };
    let with = |geometry| grouped(geometry, vec![vec![("all".to_owned(), vec![[0, 1]])]]);
    let mesh = |x: f64, size: u32, last: u32, uvs: usize| v1::Geometry::Mesh {
        vertices: vec![[0.0; 3], [x, 0.0, 0.0], [0.0, 1.0, 0.0]],
        colours: Vec::new(),
        faces: vec![[size, 4]],
        corners: vec![0, 1, last],
        uvs: vec![[0.0; 2]; uvs],
        segments: Vec::new(),
    };
    assert!(read(&with(mesh(1.0, 3, 2, 3))).is_ok());
    for geometry in [
        mesh(f64::NAN, 3, 2, 3),
        mesh(1.0, 4, 2, 3),
        mesh(1.0, 3, 3, 3),
        mesh(1.0, 3, 2, 2),
        v1::Geometry::Drawing(vec![([0.0; 2], vec![(None, [f64::INFINITY, 0.0])])]),
    ] {
        assert_damaged(&with(geometry), "stored for `a` is impossible");
    }
    let beyond = vec![vec![("all".to_owned(), vec![[0, 2]])]];
    assert_damaged(&grouped(mesh(1.0, 3, 2, 3), beyond), "stored for `a` is impossible");
    assert_damaged(&grouped(mesh(1.0, 3, 2, 3), Vec::new()), "not those of its imports");
}

#[test]
fn keyframes_that_no_world_can_have_are_refused() {
    let bytes = busy();
    let refuses = |name: &str, index: usize, value: f64, words: &str| {
        assert_damaged(
            &forge_state(&bytes, |keyframe| table(keyframe, name)[index] = value),
            words,
        );
    };
    refuses("positions", 9, -0.5, "crossed");
    refuses("positions", 9, f64::NAN, "past the limit");
    refuses("contacts", 2, 1e6, "does not exist");
    refuses("new links", 0, 4e9, "particles that exist");
    refuses("new bends", 0, 3.0, "a link must too");
    refuses("grips", 0, 0.0, "is pinned");
    refuses("controller memory", 5, 1e6, "memory");
    assert_damaged(
        &forge_state(&bytes, |keyframe| table(keyframe, "tensions").clear()),
        "do not fit",
    );
    assert_damaged(
        &forge_state(&bytes, |keyframe| keyframe.changes.push("dimension=3".to_owned())),
        "impossible",
    );
}

#[test]
fn no_number_in_a_keyframe_can_cause_a_panic_or_a_crossing() {
    let recording = read(&record(BUSY, every_input).0).unwrap();
    let (mut refused, mut ran) = (0, 0);
    for entry in &recording.index.keyframes[1..4] {
        let (snapshot, changes) = wire::load_snapshot(recording.chunk(entry.offset).unwrap());
        let hostile = [f64::NAN, 3.0, -1.0, 2_147_483_648.0, 1e300, 0.0, 11.0];
        for (index, field) in snapshot.fields.iter().enumerate() {
            // Each column of the last row takes each value.
            let columns = field.values.len().saturating_sub(field.width)..field.values.len();
            for (place, value) in columns.flat_map(|place| hostile.map(|value| (place, value))) {
                let mut forged = snapshot.clone();
                forged.fields[index].values[place] = value;
                let settings = [changes.clone(), vec!["solver.substeps=2".to_owned()]].concat();
                match start(BUSY).restore(&settings, &forged) {
                    Ok(mut simulation) => {
                        drop(simulation.step());
                        assert!(simulation.audit().is_ok(), "{} {place} {value}", field.name);
                        ran += 1;
                    }
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(refused > 200 && ran > 200, "{refused} refused and {ran} ran");
}
