//! Version 2 of what is in a recording's chunks. Digests and keyframes are those of [version 1](super::v1).
//!
//! The model, commands and shapes are named tables. A new element, command or shape takes a new name, which
//! an older reader passes over, and no new version.

use serde::{Deserialize, Serialize};

use super::v1::{self, Digest, Field};

/// The first chunk: what was run.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    pub base: v1::Manifest,
    /// Those of each of its imports.
    pub groups: Vec<Groups>,
}

/// Each name, with the start and end of each run of the elements that have it. The elements are a
/// mesh's faces and then its segments, or a drawing's outlines.
pub type Groups = Vec<(String, Vec<[u32; 2]>)>;

/// The animation of an imported mesh, as its file has it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Movement {
    /// Each frame after the first: its number counted from that one, and each vertex's move from there.
    Frames(Vec<(u32, Vec<[f32; 3]>)>),
    /// See [`Rig`](sinew_scenes::import::movement::Rig).
    Rig {
        nodes: Vec<(Option<u32>, [[f32; 3]; 4])>,
        controls: Vec<f32>,
        bones: Vec<(u32, [[f32; 3]; 4])>,
        influences: Vec<(u32, u32, f32)>,
        targets: Vec<(u32, u32, Vec<[f32; 3]>)>,
        clips: Vec<(String, Vec<Channel>)>,
    },
}

/// The first control, whether it is a rotation, the interpolation, and the times and values of the keys.
pub type Channel = (u32, bool, Interpolation, Vec<f32>, Vec<f32>);

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// Ticks, each with what it added to the model and removed from it, as an edit of a
/// [`TopologyLog`](sinew_frame::TopologyLog). Tick 0 adds all that the run starts with.
pub type Edits = Vec<(u64, Vec<Field>)>;

/// A run of ticks whose states have the same tables. Tick 0 is the starting state, and has no inputs.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Ticks {
    pub first: u64,
    /// The behaviour revisions that they were run under.
    pub revisions: Vec<(String, u32)>,
    /// The names of the fields in their digests.
    pub fields: Vec<String>,
    /// What went into each tick, and what came out.
    pub ticks: Vec<(Vec<Input>, Digest)>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Input {
    Set(String),
    /// As [`Command::to_tables`](sinew_core::Command::to_tables) gives it, in three dimensions.
    Command(Vec<Field>),
}

/// A run of view frames, which can be decoded without any other.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Frames {
    /// The metres that positions are rounded to.
    pub grid: f64,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Frame {
    pub tick: u64,
    /// Each coordinate of each particle that has been born, in grid steps, less the same in the frame
    /// before. For a particle that was not in that, it is less the same of the particle before.
    ///
    /// Two more lists follow, each stored in that way: the rigid bodies, and both ends of each line of [`JOINTS`].
    /// A body has its centre in grid steps, its velocity in grid steps a second, and then its quaternion and its
    /// spin in rad/s, both in [`TURN_STEP`]s. In 2D those have no x or y. Then come the shades and the tracers of any [`WAKE`].
    pub moves: Vec<i64>,
    /// All else that moves. See [`SHAPES`], [`JOINTS`] and [`WAKE`].
    pub tables: Vec<Field>,
}

/// The table with a row for each obstacle of the manifest: its point or centre, and its normal if it is a
/// plane.
pub const SHAPES: &str = "shapes";

/// The table with a row for each line of a joint that holds: the index of that joint. It is left out if it is empty.
pub const JOINTS: &str = "joints";

/// The table of a fluid with a grid. Its one row has the grid's lowest and highest corners, the z of its slice, the vorticity that is half
/// shaded, the slice's pixels along x and y, and how many tracers it has. A shade is in 31sts, and a tracer has its x and y in 1,024ths of the slice.
pub const WAKE: &str = "wake";

/// What rotations and spins are rounded to. It moves a point 100 m from the centre by a tenth of a millimetre.
pub const TURN_STEP: f64 = 1.0 / (1 << 20) as f64;

impl Frame {
    pub fn new(tick: u64, moves: Vec<i64>, shapes: &[[[f64; 3]; 2]]) -> Self {
        let shapes = table(SHAPES, 6, shapes.as_flattened().as_flattened().to_vec());
        Self { tick, moves, tables: vec![shapes] }
    }

    /// The same with these rows of [`JOINTS`].
    pub fn with_joints(mut self, joints: Vec<f64>) -> Self {
        self.tables.extend((!joints.is_empty()).then(|| table(JOINTS, 1, joints)));
        self
    }

    /// The same with any row of [`WAKE`].
    pub fn with_wake(mut self, head: Option<[f64; 11]>) -> Self {
        self.tables.extend(head.map(|it| table(WAKE, 11, it.to_vec())));
        self
    }

    pub fn wake(&self) -> Option<&[f64; 11]> {
        self.values(WAKE).first_chunk()
    }

    /// The whole rows of [`SHAPES`].
    pub fn shapes(&self) -> &[[[f64; 3]; 2]] {
        self.values(SHAPES).as_chunks().0.as_chunks().0
    }

    /// The rows of [`JOINTS`].
    pub fn joints(&self) -> &[f64] {
        self.values(JOINTS)
    }

    fn values(&self, name: &str) -> &[f64] {
        self.tables.iter().find(|table| table.name == name).map_or(&[], |table| &table.values)
    }
}

fn table(name: &str, width: u32, values: Vec<f64>) -> Field {
    Field { name: name.to_owned(), subject: v1::Subject::World, width, values }
}
