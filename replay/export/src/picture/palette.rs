//! The colours: pasta for strands, dyes for surfaces, paints for rigid bodies, and greys for what is fixed.

use sinew_core::Shape;
use sinew_frame::{RenderFrame, Wake};
use sinew_scenes::schema;

/// The colours that a scene gives.
#[derive(Clone, Default)]
pub struct Paints {
    /// One for each object, and one for each of a frame's shapes.
    pub objects: Vec<Option<schema::Colour>>,
    pub shapes: Vec<Option<schema::Colour>>,
}

impl Paints {
    pub fn of(&self, object: u32) -> Option<Colour> {
        self.objects.get(object as usize)?.map(Colour::from)
    }

    /// Those of a frame's planes, and those of its spheres.
    pub fn of_shapes(&self, frame: &RenderFrame) -> [Vec<Option<Colour>>; 2] {
        [true, false].map(|of_planes| {
            let shapes = frame.shapes.iter().enumerate();
            let wanted = shapes.filter(|it| matches!(it.1, Shape::Plane { .. }) == of_planes);
            wanted.map(|(index, _)| self.shapes.get(index)?.map(Colour::from)).collect()
        })
    }
}

/// Red, green and blue, each from 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub [f64; 3]);

pub const PAPER: Colour = Colour([251.0, 249.0, 245.0]);
/// Planes in 2D, and in 3D.
pub const GROUND: Colour = Colour([222.0, 222.0, 222.0]);
pub const FLOOR: Colour = Colour([232.0, 231.0, 231.0]);
/// Spheres and fixed surfaces in 3D.
pub const SCENERY: Colour = Colour([212.0, 215.0, 221.0]);
/// Discs, and the rims of planes in 3D.
pub const STONE: Colour = Colour([178.0, 181.0, 186.0]);
/// Walls, and the rims of planes and discs.
pub const WALL: Colour = Colour([96.0, 100.0, 106.0]);
/// Links that do not collide.
pub const THREAD: Colour = Colour([140.0, 128.0, 112.0]);
/// A fluid at rest, the rim of its grid, and its tracers.
pub const WATER: Colour = Colour([240.0, 246.0, 248.0]);
pub const TANK: Colour = Colour([168.0, 188.0, 200.0]);
pub const TRACER: Colour = Colour([104.0, 122.0, 136.0]);
pub const PIN: Colour = Colour([196.0, 48.0, 40.0]);
/// A weight inside a shell, which must stand out through the faces.
pub const WEIGHT: Colour = Colour([44.0, 104.0, 150.0]);
pub const JOINT: Colour = Colour([52.0, 56.0, 66.0]);
const SHADOW: Colour = Colour([40.0, 36.0, 44.0]);

/// From pale semolina through egg yolk to a trace of tomato.
const PASTA: [Colour; 4] = [
    Colour([250.0, 226.0, 158.0]),
    Colour([244.0, 201.0, 104.0]),
    Colour([234.0, 170.0, 68.0]),
    Colour([222.0, 134.0, 62.0]),
];

/// The two sides of each surface in turn. They differ, so that a fold or a twist shows.
pub const DYES: [[Colour; 2]; 3] = [
    [Colour([86.0, 168.0, 178.0]), Colour([236.0, 128.0, 96.0])],
    [Colour([240.0, 196.0, 98.0]), Colour([112.0, 140.0, 204.0])],
    [Colour([190.0, 128.0, 182.0]), Colour([138.0, 186.0, 124.0])],
];

/// Those of the rigid bodies in turn. They are cool, so that a strand stands out on any of them.
pub const PAINTS: [Colour; 5] = [
    Colour([132.0, 172.0, 214.0]),
    Colour([146.0, 194.0, 158.0]),
    Colour([178.0, 160.0, 210.0]),
    Colour([124.0, 194.0, 200.0]),
    Colour([206.0, 156.0, 192.0]),
];

/// What shaded pasta tends to. Black would turn yellow olive.
const CRUST: Colour = Colour([84.0, 42.0, 14.0]);

/// The fractional part of the golden ratio. Its multiples spread evenly, and no two in a row are
/// close, so strands that were made one after the other differ most.
const GOLDEN_STEP: f64 = 0.618_033_988_749_895;

impl Colour {
    /// That of a wake's shade, with its opacity.
    pub fn of_spin(shade: f64) -> (Self, f64) {
        let (bytes, opacity) = Wake::ink(shade);
        (Self(bytes.map(f64::from)), opacity)
    }

    /// The shade of the strand with this number.
    pub fn pasta(strand: usize) -> Self {
        let place = (0.5 + strand as f64 * GOLDEN_STEP).fract() * (PASTA.len() - 1) as f64;
        PASTA[place as usize].towards(PASTA[place.ceil() as usize], place.fract())
    }

    /// The colour `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self([0, 1, 2].map(|k| self.0[k] + (other.0[k] - self.0[k]) * share))
    }

    /// This colour in shade, from not at all at 0 to nearly black at 1.
    pub fn darker(self, share: f64) -> Self {
        let is_warm = self.0[0] > self.0[2] + 16.0;
        self.towards(if is_warm { CRUST } else { SHADOW }, share)
    }

    /// This colour in the light, up to white at 1.
    pub fn lighter(self, share: f64) -> Self {
        self.towards(Self([255.0; 3]), share)
    }

    /// This colour under so much light, of which 1 leaves it as it is.
    pub fn lit(self, light: f64) -> Self {
        if light < 1.0 { self.darker(1.0 - light) } else { self.lighter(light - 1.0) }
    }

    pub fn bytes(self) -> [u8; 3] {
        self.0.map(|channel| (channel + 0.5) as u8)
    }
}

impl From<Colour> for tiny_skia::Color {
    fn from(colour: Colour) -> Self {
        let [red, green, blue] = colour.bytes();
        Self::from_rgba8(red, green, blue, u8::MAX)
    }
}

impl From<schema::Colour> for Colour {
    fn from(given: schema::Colour) -> Self {
        Self(given.0.map(f64::from))
    }
}
