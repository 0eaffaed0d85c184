//! A picture of each built-in scene and lesson in full swing. `thumbnails/regenerate` makes them.

use egui::ColorImage;
use sinew_export::Picture;

macro_rules! files {
    ($($name:literal,)+) => {
        &[$(($name, include_bytes!(concat!("../../../thumbnails/", $name, ".png"))),)+]
    };
}

const FILES: &[(&str, &[u8])] = files![
    "spaghetti-factory",
    "spaghetti-grand",
    "spaghetti-ten-thousand",
    "rope-drop",
    "rope-bridge",
    "ring-press",
    "bead-board",
    "roller",
    "roller-ramp",
    "walker",
    "crawler",
    "jellyfish",
    "jellyfish-drift",
    "jellyfish-wake",
    "flag-in-a-wake",
    "flag",
    "drape",
    "pillow",
    "mannequin",
    "hair",
    "phone-cord",
    "trapdoor",
    "burst",
    "gale",
    "overloaded-bridge",
    "sliced-spaghetti",
    "jellies",
    "wrung-ribbon",
    "chain",
    "knot",
    "spaghetti-bowl",
    "crane",
    "block-and-tackle",
    "newtons-cradle",
    "car-on-a-bridge",
    "trebuchet",
    "wrecking-ball",
    "oscillator",
    "pendulum",
    "orbit",
    "stiff-spring",
    "tunnelling",
    "impact-zones",
    "ligaments",
];

pub fn of(name: &str) -> Option<ColorImage> {
    let Picture { size, rgba } =
        Picture::decode(FILES.iter().find(|file| file.0 == name)?.1).ok()?;
    Some(ColorImage::from_rgba_unmultiplied(size.map(|side| side as usize), &rgba))
}
