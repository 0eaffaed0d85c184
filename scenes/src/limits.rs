//! The sizes past which a document is refused. Those of a world are in [`sinew_core::limits`].

/// Largest scene file, in bytes. Parsing can take a hundred times as much memory as the text.
pub const MAX_FILE_SIZE: usize = 16 << 20;

/// Most lists and tables inside each other. Documents are walked by recursion, and the format
/// itself needs eight levels.
pub const MAX_NESTING: usize = 16;

/// Longest name, in characters, so that a message can always quote one in full.
pub const MAX_NAME_LENGTH: usize = 200;

/// Largest size of any number. Products of a few such numbers are still finite.
pub const MAX_NUMBER: f64 = 1e30;

/// Latest time, in seconds. At the highest rate its tick is still exact in an `f64`.
pub const MAX_TIME: f64 = 1e9;

/// Most particles that one emitter may feed in a tick. Each is admitted by itself.
pub const MAX_BIRTHS: usize = 1000;

/// Most `set` inputs in a scene. One may touch every object, and then builds them all again.
pub const MAX_CHANGES: usize = 2000;

/// Most particles that the `remove` inputs of a scene may name in all, which is twice what a world can hold.
/// One short table can name a whole object, and each list is kept.
pub const MAX_REMOVED: u64 = 2 * sinew_core::limits::MAX_PARTICLES as u64;

/// Largest OBJ file, in bytes. It holds about two million triangles.
pub const MAX_OBJ_SIZE: usize = 128 << 20;

/// Largest glTF file with all its buffers, in bytes. Much of that may be textures.
pub const MAX_GLTF_SIZE: usize = 512 << 20;

/// Most numbers that are taken from a glTF file, or from a run of numbered OBJ files. A mesh that several nodes show counts for each.
pub const MAX_NUMBERS: usize = 60_000_000;

/// Most numbered OBJ files in a run.
pub const MAX_FRAMES: usize = 100_000;

/// Most corners of one face. Cutting a face into triangles can cost the square of their number.
pub const MAX_CORNERS: usize = 10_000;

/// Largest SVG file, in bytes, packed or unpacked. Parsing takes many times as much memory as the text.
pub const MAX_SVG_SIZE: usize = 32 << 20;

/// Most elements of an SVG file inside each other, with references followed. They are walked by
/// recursion.
pub const MAX_SVG_DEPTH: u32 = 128;

/// Most steps in applying the styles of an SVG file: one for each element that a selector visits, and
/// for each byte that is compared or copied. Rules times elements would have no other bound.
pub const MAX_STYLE_STEPS: usize = 100_000_000;

/// Most particles that the tables in a scene may search in all. Each searches its whole object.
pub const MAX_SEARCHED: u64 = 1_000_000_000;

/// Most lines and curves in a drawing. Each is traced at many points before it is cut.
pub const MAX_CURVES: usize = 500_000;
