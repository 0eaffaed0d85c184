//! The `.gif` export and numbered pictures, decoded and inspected.

use std::fs::{self, File};

use tiny_skia::Pixmap;

use crate::support::Folder;

/// A bead that crosses the picture in a tenth of a second, at a steady speed.
const BEAD: &str = "dimension = 2\ngravity = [0, 0]\nduration = 0.1\n\
                    object = [{ kind = 'network', points = [[0, 0]], radius = 0.02, velocity = [10, 0] }]";

/// How far across a picture the middle of the bead is, as a share of the picture's width.
fn bead_in(pixels: &[[u8; 4]], width: usize) -> f64 {
    let is_bead = |&index: &usize| pixels[index][2] < 180;
    let columns = Vec::from_iter((0..pixels.len()).filter(is_bead).map(|index| index % width));
    columns.iter().sum::<usize>() as f64 / (columns.len() * width) as f64
}

/// Checks that the bead is seen to be where it is after each of these ticks, of six.
#[track_caller]
fn assert_steady(places: &[f64], ticks: &[u32]) {
    let (first, last) = (places[0], places[places.len() - 1]);
    assert!(first < 0.1 && last > 0.9 && places.len() == ticks.len(), "{places:?}");
    for (place, &tick) in places.iter().zip(ticks) {
        assert!(
            (place - first - (last - first) * f64::from(tick) / 6.0).abs() < 0.003,
            "{places:?}"
        );
    }
}

#[test]
fn a_gif_plays_in_real_time_from_a_still_camera_and_leaves_no_trail() {
    let folder = Folder::with(BEAD);
    folder.run("--export out.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut film = options.read_info(File::open(folder.path("out.gif")).unwrap()).unwrap();
    let width = usize::from(film.width());
    let mut screen = vec![[0; 4]; width * usize::from(film.height())];
    let (mut delays, mut places) = (Vec::new(), Vec::new());
    while let Some(frame) = film.read_next_frame().unwrap() {
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        let pixels = frame.buffer.as_chunks::<4>().0.iter().enumerate();
        for (index, &pixel) in pixels.filter(|(_, pixel)| pixel[3] > 0) {
            screen[(top + index / across) * width + left + index % across] = pixel;
        }
        delays.push(frame.delay);
        places.push(bead_in(&screen, width));
    }
    assert_eq!((delays, film.repeat()), (vec![3, 4, 3, 100], gif::Repeat::Infinite));
    assert_steady(&places, &[0, 2, 4, 6]);
}

#[test]
fn numbered_pictures_share_a_camera_and_touch_no_other_file() {
    let folder = Folder::with(BEAD);
    fs::create_dir(folder.path("film")).unwrap();
    fs::write(folder.path("film/notes.txt"), "mine").unwrap();
    folder.run("--fps 20 --export film/shot-###.png");
    let pictures = [0, 1, 2]
        .map(|number| Pixmap::load_png(folder.path(&format!("film/shot-00{number}.png"))).unwrap());
    let place = |picture: &Pixmap| bead_in(picture.data().as_chunks().0, picture.width() as usize);
    assert_steady(&pictures.each_ref().map(place), &[0, 3, 6]);
    assert_eq!(fs::read_dir(folder.path("film")).unwrap().count(), 4);
    assert_eq!(folder.text("film/notes.txt"), "mine");
}
