//! The formats that hold more than one picture or frame. Each is given a [`Source`](crate::file::Source).

pub mod csv;
pub(crate) mod gif;
pub(crate) mod npz;
pub(crate) mod usd;
pub(crate) mod vtk;

/// How the name of each format's file ends, after a dot, with what it holds. `####` stands for the
/// number of a frame.
pub const EXPORT_FORMATS: &[(&str, &str)] = &[
    ("usda", "An animated scene for Blender"),
    ("pvd", "VTK frames for ParaView"),
    ("npz", "NumPy arrays of every frame"),
    ("csv", "A table of totals"),
    ("png", "A picture of the last frame"),
    ("svg", "A drawing of the last frame"),
    ("gif", "An animated picture"),
    ("####.png", "A picture of every frame"),
];
