//! How the vertices of a mesh move: from frame to frame, or by a rig as glTF has it.

/// The columns of a 3 × 4 matrix, of which the last is a shift.
pub type Affine = [[f32; 3]; 4];

/// The one that moves nothing.
pub const IDENTITY: Affine = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];

/// How many of a rig's controls each node has: its translation, its rotation as a quaternion with w last, and its scale.
pub const POSE: usize = 10;

/// The animation in a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Movement {
    /// Each frame after the first: its number counted from that one, and how far each vertex is from its place there.
    Frames(Vec<(u32, Vec<[f32; 3]>)>),
    /// It takes the mesh's vertices from where they were bound.
    Rig(Rig),
}

/// Morph targets, and then linear blend skinning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// Each node's parent, which comes before it, and a matrix that comes after its pose.
    pub nodes: Vec<(Option<u32>, Affine)>,
    /// The [pose](POSE) of each node and then the weights of the targets, where no channel sets them.
    pub controls: Vec<f32>,
    /// Each bone's node, and its inverse bind matrix.
    pub bones: Vec<(u32, Affine)>,
    /// A vertex, a bone and its weight there. Those of a vertex add up to 1.
    pub influences: Vec<(u32, u32, f32)>,
    /// Each morph target's control, its first vertex, and its move of each vertex from there on.
    pub targets: Vec<(u32, u32, Vec<[f32; 3]>)>,
    /// Each animation's name and channels.
    pub clips: Vec<(String, Vec<Channel>)>,
}

/// How a channel goes from key to key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It jumps.
    Step,
    /// In a straight line, or for a rotation along a great circle.
    Linear,
    /// On a cubic Hermite spline. Each key has a slope in, a value and a slope out.
    Cubic,
}

/// The keys of a run of controls.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The first of those.
    pub control: u32,
    /// Whether they are a quaternion.
    pub is_rotation: bool,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// The seconds of each key, in order.
    pub times: Vec<f32>,
    /// One key after another.
    pub values: Vec<f32>,
}

impl Channel {
    /// How many sets of values each key has.
    pub(super) fn parts(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    /// How many controls it sets.
    pub(super) fn width(&self) -> usize {
        self.values.len() / (self.parts() * self.times.len()).max(1)
    }

    pub(super) fn is_sound(&self, controls: usize) -> bool {
        !self.times.is_empty()
            && self.times.is_sorted()
            && are_finite(&self.times)
            && are_finite(&self.values)
            && self.values.len() == self.width() * self.parts() * self.times.len()
            && self.control as usize + self.width() <= controls
            && (!self.is_rotation || self.width() == 4)
    }
}

fn are_finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|it| it.is_finite())
}

impl Movement {
    /// Whether a reader could have given it, for a mesh of so many `vertices`.
    pub(super) fn is_sound(&self, vertices: usize) -> bool {
        match self {
            Self::Frames(frames) => {
                let numbers = [0].into_iter().chain(frames.iter().map(|it| it.0));
                numbers.is_sorted_by(|a, b| a < b)
                    && frames
                        .iter()
                        .all(|it| it.1.len() == vertices && are_finite(it.1.as_flattened()))
            }
            Self::Rig(Rig { nodes, controls, bones, influences, targets, clips }) => {
                nodes.iter().zip(0..).all(|(it, index)| it.0 < Some(index))
                    && controls.len() >= POSE * nodes.len()
                    && are_finite(controls)
                    && bones.iter().all(|it| (it.0 as usize) < nodes.len())
                    && nodes
                        .iter()
                        .map(|it| &it.1)
                        .chain(bones.iter().map(|it| &it.1))
                        .all(|it| are_finite(it.as_flattened()))
                    && influences.iter().all(|&(vertex, bone, weight)| {
                        (vertex as usize) < vertices
                            && (bone as usize) < bones.len()
                            && weight.is_finite()
                    })
                    && targets.iter().all(|(control, first, moves)| {
                        (*control as usize) < controls.len()
                            && *first as usize + moves.len() <= vertices
                            && are_finite(moves.as_flattened())
                    })
                    && clips.iter().flat_map(|it| &it.1).all(|it| it.is_sound(controls.len()))
            }
        }
    }
}
