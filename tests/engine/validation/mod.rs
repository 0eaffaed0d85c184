//! The cases of `docs/validation.md`: each is measured along a curve, on every backend with its default
//! settings, and must stay within a bound of theory.
//!
//! `UPDATE_DOCS=1 cargo test --workspace validation` draws the page's plots again.

mod axes;
mod cases;
mod fluids;
mod plot;
mod theory;

use crate::support::{greatest, with_backend};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");
const BACKENDS: [&str; 3] = ["projection", "implicit-cg", "impulse"];

/// A quantity y as a function of x.
struct Case {
    /// That of its plot's file.
    name: &'static str,
    /// The labels of x and y.
    axes: [&'static str; 2],
    is_logarithmic: bool,
    dimensions: &'static [usize],
    /// How many of the backends it is run on. With nothing free to move, they have no part in it.
    backends: usize,
    /// The values of x that are simulated, in order.
    samples: &'static [f64],
    exact: fn(f64) -> f64,
    /// Takes the dimension and x.
    measure: fn(usize, f64) -> f64,
    /// The most that y may be out, in percent.
    bound: f64,
}

/// What one backend gave in one dimension.
struct Series {
    /// Its place in [`BACKENDS`].
    backend: usize,
    dimension: usize,
    values: Vec<f64>,
    /// The greatest error, in percent.
    worst: f64,
}

impl Case {
    fn series(&self, backend: usize, dimension: usize) -> Series {
        let measure = |&x: &f64| with_backend(BACKENDS[backend], || (self.measure)(dimension, x));
        let values = Vec::from_iter(self.samples.iter().map(measure));
        assert!(values.iter().all(|value| value.is_finite()), "{values:?}");
        let error = |(&x, y): (&f64, &f64)| 100.0 * (y / (self.exact)(x) - 1.0).abs();
        let worst = greatest(self.samples.iter().zip(&values).map(error));
        Series { backend, dimension, values, worst }
    }

    /// Checks the bound, and that the manual shows both it and what was measured.
    fn validate(&self) {
        let on =
            |backend| self.dimensions.iter().map(move |&dimension| self.series(backend, dimension));
        let all = Vec::from_iter((0..self.backends).flat_map(on));
        let (path, drawn) =
            (format!("{DOCS}/images/validation/{}.svg", self.name), plot::draw(self, &all));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &drawn).unwrap();
        }
        let beyond = all.iter().filter(|series| series.worst > self.bound).map(|series| {
            let Series { backend, dimension, values, worst } = series;
            format!("{} in {dimension}D is out by {worst:.2}%: {values:.4?}\n", BACKENDS[*backend])
        });
        let beyond = String::from_iter(beyond);
        assert!(beyond.is_empty(), "the bound is {}%, but\n{beyond}", self.bound);

        let read = |path: &str| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(read(&path) == drawn, "{path} is out of date: run this with UPDATE_DOCS=1");
        let shown = format!("The bound is {}%.\n\n![", self.bound);
        let page = read(&format!("{DOCS}/validation.md"));
        let section = page.split("\n## ").find(|it| it.contains(&format!("/{}.svg", self.name)));
        assert!(section.is_some_and(|it| it.contains(&shown)), "the page gives another bound");
    }
}
