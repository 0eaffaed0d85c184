//! Version 1 of what is in a recording's chunks.
//!
//! Old files are read by these types, so once released they never change: bincode has no names, and
//! would misread a field that was moved or added. A new layout is a new module and a new version.
//! Vectors have three numbers in any dimension.

use serde::{Deserialize, Serialize};

/// The first chunk: what was run.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    /// The version of the program that made it.
    pub program: String,
    /// The scene's file name, its text and its overrides.
    pub label: String,
    pub text: String,
    pub overrides: Vec<String>,
    /// What was read from each file that it imports, by the path that it gives.
    pub imports: Vec<(String, Geometry)>,
    pub dimension: u32,
    /// Ticks a second.
    pub rate: f64,
    /// Each object's name.
    pub names: Vec<String>,
    /// For each obstacle, its radius if it is a sphere, or nothing if it is a plane.
    pub obstacles: Vec<Option<f64>>,
}

/// The contents of an imported file, in its own units.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Geometry {
    Mesh {
        vertices: Vec<[f64; 3]>,
        /// One for each vertex, or none.
        colours: Vec<[f32; 3]>,
        /// How many corners each has, and its line in the file.
        faces: Vec<[u32; 2]>,
        corners: Vec<u32>,
        /// One for each corner, or none.
        uvs: Vec<[f32; 2]>,
        segments: Vec<[u32; 2]>,
    },
    /// The start and the curves of each outline.
    Drawing(Vec<([f64; 2], Vec<Curve>)>),
    /// Only in version 2. It belongs to the mesh that comes before it.
    Movement(super::v2::Movement),
}

/// The inner control points of a cubic Bézier curve, unless it is straight, and its end.
pub type Curve = (Option<[[f64; 2]; 2]>, [f64; 2]);

/// What has come to exist since the last such chunk, as far as pictures and exports need it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Births {
    /// Object, mass, radius and whether it is pinned.
    pub particles: Vec<(u32, f64, f64, bool)>,
    /// Ends, and whether it collides.
    pub links: Vec<([u32; 2], bool)>,
    pub edges: Vec<[u32; 2]>,
    pub triangles: Vec<[u32; 3]>,
}

/// A run of ticks. Tick 0 is the starting state, and has no inputs.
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
    Spawn {
        object: u32,
        particles: Vec<Particle>,
        links: Vec<Link>,
        muscles: Vec<Muscle>,
        bends: Vec<Bend>,
        triangles: Vec<[u32; 3]>,
        hinges: Vec<Hinge>,
        solids: Vec<Solid>,
    },
    Drive {
        particle: u32,
        velocity: [f64; 3],
    },
    Grab {
        particle: u32,
        target: [f64; 3],
        max_force: f64,
    },
    Release {
        particle: u32,
    },
    Push {
        particle: u32,
        impulse: [f64; 3],
    },
    SetRestLength {
        link: u32,
        length: f64,
    },
    Steer {
        object: u32,
        velocity: [f64; 3],
    },
    SetGravity([f64; 3]),
}

/// Position, velocity, mass and whether it is pinned.
pub type Particle = ([f64; 3], [f64; 3], f64, bool);

/// Ends; rest length, stiffness, damping and strain limit; and whether it collides.
pub type Link = ([u32; 2], [f64; 4], bool);

/// Its place among the links; and amplitude, period and phase.
pub type Muscle = (u32, [f64; 3]);

/// Particles, stiffness and damping.
pub type Bend = ([u32; 3], f64, f64);

/// Particles; and rest angle, stiffness and damping.
pub type Hinge = ([u32; 4], [f64; 3]);

/// Faces; and modulus, bulk modulus and damping.
pub type Solid = (Vec<[u32; 3]>, [f64; 3]);

/// Enough about a state to tell whether another differs from it, and roughly where.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Digest {
    /// The state's hash, as the program printed it.
    pub hash: u64,
    pub particles: u32,
    /// A hash of each field.
    pub fields: Vec<[u8; 4]>,
    /// A hash of the positions and velocities in each of some equal runs of particles.
    pub runs: Vec<[u8; 2]>,
    /// The sum of the particles' hashes, and the same with each times its index plus 1.
    pub sums: [u64; 2],
}

/// The whole state after a tick. It comes straight after the chunks that end with that tick.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Keyframe {
    pub tick: u64,
    /// The changes made to the scene so far.
    pub changes: Vec<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Field {
    pub name: String,
    pub subject: Subject,
    pub width: u32,
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Subject {
    EachParticle,
    EachLink,
    Particle,
    Object,
    World,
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
    /// How many particles, links, edges and triangles have been born.
    pub counts: [u32; 4],
    /// Each coordinate of each particle in grid steps, less the same in the frame before. For a
    /// particle that was not in that, it is less the same of the particle before.
    pub moves: Vec<i64>,
    /// Each obstacle's point or centre, and its normal if it is a plane.
    pub shapes: Vec<[[f64; 3]; 2]>,
}
