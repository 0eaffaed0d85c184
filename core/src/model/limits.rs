//! The sizes within which the guarantees hold. Anything past them is refused on admission.

/// Largest coordinate, in metres. Rounding there is about 1e-10 m, well inside the gate's margin.
pub const WORLD_SIZE: f64 = 1e6;

/// Shortest edge, and smallest radius of anything free to move, in metres.
pub const MIN_LENGTH: f64 = 1e-6;

/// Most particles in a world.
pub const MAX_PARTICLES: usize = 2_000_000;

/// Most springs and rods in a world, and most elements of any other one kind. Like the other limits of
/// size, it counts those that have been removed.
pub const MAX_LINKS: usize = 8_000_000;

/// Most rows of joints in a world. Each attached particle or stitch is one, and any other joint is four.
pub const MAX_COUPLINGS: usize = 1_000_000;

/// Most particles that one element joins.
pub const MAX_NODES: usize = 9;

/// Most cells that a solid may ask for. The cost of a substep goes with their number to the power of 7/3.
pub const MAX_CELLS: u32 = 4000;

/// Most triangles in a world. A closed surface has about two for each particle.
pub const MAX_TRIANGLES: usize = 2 * MAX_PARTICLES;

/// Most cells in a fluid's grid.
pub const MAX_FLUID_CELLS: usize = 1 << 22;

/// Most steps that such a fluid takes in a tick.
pub const MAX_FLUID_STEPS: u32 = 20_000;

/// Most objects in a world.
pub const MAX_OBJECTS: usize = 200_000;

/// Most particles that may lie, along the links, within three radii of one particle. Each of them
/// is a pair for the gate, so a thick strand cut ever finer would cost the square of its size.
pub const MAX_CROWDING: usize = 512;

/// Most edges that meet at one particle. They are all near each other.
pub const MAX_SPOKES: usize = 10_000;

/// Most planes in a world. Each is near everything.
pub const MAX_PLANES: usize = 1000;

/// Most substeps in a tick.
pub const MAX_SUBSTEPS: u32 = 100_000;

/// Most ticks in a second.
pub const MAX_RATE: f64 = 1e6;

/// Most worker threads.
pub const MAX_THREADS: usize = 1024;

/// Shortest period of a muscle, in seconds. The backends can take twenty substeps in that.
pub const MIN_PERIOD: f64 = 1e-3;

/// The farthest that untangling moves a vertex, as a share of the longest side of its object's box.
pub const MAX_UNTANGLING: f64 = 0.05;
