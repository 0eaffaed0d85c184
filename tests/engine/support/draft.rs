//! Writes scene text briefly, and once for both dimensions.
//!
//! Keys are TOML with two shorthands: `;` ends a line, and `(x, y)` or `(x, y, z)` is a vector that
//! is padded or cut to the scene's dimension.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_scenes::Scene;

use super::{NOODLE, Point, Run, heading, xy};

/// A scene being written.
#[derive(Clone)]
pub struct Draft {
    dimension: usize,
    top: String,
    solver: String,
    tables: String,
}

impl Draft {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, top: String::new(), solver: String::new(), tables: String::new() }
    }

    pub fn weightless(dimension: usize) -> Self {
        Self { top: "gravity = (0, 0)".to_owned(), ..Self::new(dimension) }
    }

    pub fn gravity(self, gravity: Point) -> Self {
        Self { top: format!("gravity = {}", vector(gravity)), ..self }
    }

    pub fn solver(mut self, keys: &str) -> Self {
        self.solver += &format!("{keys};");
        self
    }

    pub fn object(self, kind: &str, name: &str, keys: &str) -> Self {
        self.table("object", &format!("kind = '{kind}'; name = '{name}'; {keys}"))
    }

    /// Adds a loose particle of 1 kg and 1 cm radius.
    pub fn bead(self, name: &str, at: Point, keys: &str) -> Self {
        self.object("network", name, &format!("points = [{}]; radius = 0.01; {keys}", vector(at)))
    }

    /// Adds the plane y = 0.
    pub fn ground(self, keys: &str) -> Self {
        self.object("plane", "ground", &format!("point = (0, 0); normal = (0, 1); {keys}"))
    }

    /// Adds a closed wall with one corner at the origin.
    pub fn cell(self, width: f64, height: f64) -> Self {
        let corners = [xy(0.0, height), xy(0.0, 0.0), xy(width, 0.0), xy(width, height)];
        self.object("wall", "cell", &format!("points = {}; closed = true", list(corners)))
    }

    pub fn joint(self, kind: &str, keys: &str) -> Self {
        self.table("joint", &format!("kind = '{kind}'; {keys}"))
    }

    pub fn force(self, kind: &str, keys: &str) -> Self {
        self.table("force", &format!("kind = '{kind}'; {keys}"))
    }

    /// Adds water on a grid from the origin to `max`.
    pub fn water(self, max: Point, cell: f64, sides: &str, keys: &str) -> Self {
        let grid =
            format!("min = (0, 0), max = {}, cell = {cell:?}, sides = '{sides}'", vector(max));
        self.force("fluid", &format!("name = 'water'; grid = {{ {grid} }}; {keys}"))
    }

    /// Adds enough drag to bring a metre of anything to rest in a few seconds.
    pub fn settling(self) -> Self {
        self.force("drag", "rate = 6")
    }

    pub fn input(self, at: f64, command: &str, keys: &str) -> Self {
        self.table("input", &format!("at = {at}; command = '{command}'; {keys}"))
    }

    fn table(mut self, header: &str, keys: &str) -> Self {
        self.tables += &format!("[[{header}]]; {keys};");
        self
    }

    pub fn scene(&self) -> Scene {
        let Self { dimension, top, solver, tables } = self;
        let short = format!("dimension = {dimension}; {top}; [solver]; {solver}; {tables}");
        let expand = |(index, piece): (usize, &str)| {
            if index % 2 == 0 {
                return piece.replace(';', "\n");
            }
            let coordinates: Vec<_> = piece.split(',').chain(["0"]).take(*dimension).collect();
            format!("[{}]", coordinates.join(","))
        };
        let toml: String = short.split(['(', ')']).enumerate().map(expand).collect();
        Scene::parse("draft.toml", &toml).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn start(&self) -> Run {
        Run::new(&self.scene())
    }
}

/// A point in the shorthand, with every bit kept.
pub fn vector(point: Point) -> String {
    format!("({:?}, {:?}, {:?})", point[0], point[1], point[2])
}

/// A list of points in the shorthand.
pub fn list(points: impl IntoIterator<Item = Point>) -> String {
    format!("[{}]", points.into_iter().map(vector).collect::<Vec<_>>().join(", "))
}

fn noodle(draft: Draft, index: usize, centre: Point, degrees: f64, velocity: Point) -> Draft {
    let half = heading(degrees) * 0.075;
    let (points, velocity) = (list([centre - half, centre + half]), vector(velocity));
    let keys = format!("points = {points}; segments = 15; velocity = {velocity}; {NOODLE}");
    draft.object("strand", &format!("noodle {index}"), &keys)
}

/// Nearly level strands of 16 particles, in rows `pitch` apart, falling at `speed` in a cell that
/// is 0.2 m wide for each column.
pub fn pile(columns: usize, rows: usize, pitch: f64, speed: f64) -> Draft {
    (0..columns * rows).fold(Draft::new(2).cell(0.2 * columns as f64, 3.0), |draft, s| {
        let centre = xy(0.1 + 0.2 * (s % columns) as f64, pitch * (1 + s / columns) as f64);
        let tilt = 2.5 * pitch * ((s * 37 % 101) as f64 - 50.0);
        noodle(draft, s, centre, tilt, xy(0.0, -speed))
    })
}

/// A square of strands at all angles, thrown every way in a cell 0.16 m wide for each column.
pub fn tangle(columns: usize, speed: f64, seed: u64) -> Draft {
    let (mut random, width) = (Pcg64::seed_from_u64(seed), 0.16 * columns as f64);
    (0..columns * columns).fold(Draft::new(2).cell(width, width + 1.0), |draft, s| {
        let centre = xy((s % columns) as f64 + 0.5, (s / columns) as f64 + 0.5) * 0.16;
        let velocity = xy(random.random_range(-speed..speed), random.random_range(-speed..speed));
        noodle(draft, s, centre, random.random_range(0.0..180.0), velocity)
    })
}
