//! Closed surfaces that are built of boxes, written as OBJ files.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use sinew_core::Vector;

use super::{Draft, Point};

pub struct Blocks {
    pub points: Vec<Point>,
    pub quads: Vec<[usize; 4]>,
}

impl Blocks {
    /// A box with a corner at the origin, whose faces are cut into so many `cells`.
    pub fn brick(size: [f64; 3], cells: [i32; 3]) -> Self {
        Self::carved(size, cells, |_| true)
    }

    /// The same, with only the cells that it `keeps`.
    pub fn carved(size: [f64; 3], cells: [i32; 3], keeps: impl Fn([i32; 3]) -> bool) -> Self {
        let has = |at: [i32; 3]| (0..3).all(|k| (0..cells[k]).contains(&at[k])) && keeps(at);
        let (mut numbers, mut points, mut quads) = (BTreeMap::new(), Vec::new(), Vec::new());
        for index in 0..cells.iter().product() {
            let cell =
                [index % cells[0], index / cells[0] % cells[1], index / (cells[0] * cells[1])];
            for (axis, far) in (0..6).map(|side| (side / 2, side as i32 % 2)) {
                let mut beyond = cell;
                beyond[axis] += 2 * far - 1;
                if has(cell) && !has(beyond) {
                    quads.push([[0, 0], [far, 1 - far], [1, 1], [1 - far, far]].map(|[u, v]| {
                        let mut at = cell;
                        (0..3).for_each(|k| at[(axis + k) % 3] += [far, u, v][k]);
                        *numbers.entry(at).or_insert_with(|| {
                            points.push(Vector(
                                [0, 1, 2].map(|k| size[k] * f64::from(at[k]) / f64::from(cells[k])),
                            ));
                            points.len() - 1
                        })
                    }));
                }
            }
        }
        Self { points, quads }
    }

    /// A ball about the origin, made of a cube with so many `cells` along each side.
    pub fn ball(radius: f64, cells: i32) -> Self {
        let bulged =
            |at: Point| Vector(at.0.map(|it| libm::tan((it - 0.5) * std::f64::consts::FRAC_PI_2)));
        Self::brick([1.0; 3], [cells; 3]).moved(|at| bulged(at).direction() * radius)
    }

    pub fn moved(self, to: impl Fn(Point) -> Point) -> Self {
        Self { points: self.points.into_iter().map(to).collect(), ..self }
    }

    /// As an OBJ file.
    pub fn text(&self) -> String {
        let points =
            self.points.iter().map(|it| format!("v {:?} {:?} {:?}\n", it[0], it[1], it[2]));
        let quads = self.quads.iter().map(|it| it.map(|i| i + 1));
        points.chain(quads.map(|[a, b, c, d]| format!("f {a} {b} {c} {d}\n"))).collect()
    }

    /// Writes it to a file of its own, and gives the key that names that file.
    pub fn file(&self) -> String {
        static FILES: AtomicU32 = AtomicU32::new(0);
        let number = FILES.fetch_add(1, Ordering::Relaxed);
        let file =
            format!("{}/solid-{}-{number}.obj", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        std::fs::write(&file, self.text()).unwrap();
        format!("file = '{file}'")
    }

    /// The particles that start where `test` holds.
    pub fn those(&self, test: impl Fn(Point) -> bool) -> Vec<usize> {
        (0..self.points.len()).filter(|&i| test(self.points[i])).collect()
    }
}

impl Draft {
    /// Adds a solid whose skin is too light and limp to count.
    pub fn solid(self, name: &str, blocks: &Blocks, filling: &str, keys: &str) -> Self {
        let skin = "role = 'solid'; radius = 0.001; density = 1e-6; stretch = 0; bend = 0";
        self.object(
            "mesh",
            name,
            &format!("{}; {skin}; solid = {{ {filling} }}; {keys}", blocks.file()),
        )
    }
}
