//! What the tests share: a way to write scenes, an audited run, and independent geometry.

mod backends;
mod blocks;
pub mod built;
mod draft;
pub mod jumps;
pub mod oracle;
mod run;

pub(crate) use backends::on_every_backend;
pub use backends::{backend, with_backend};
pub use blocks::Blocks;
pub use draft::{Draft, list, pile, tangle, vector};
pub use run::Run;

use sinew_core::Vector;

/// A place or direction in either dimension. In 2D, z is 0.
pub type Point = Vector<3>;

/// The default gravity, in m/s².
pub const G: f64 = 9.81;

/// A light, limp, inextensible strand 4 mm thick.
pub const NOODLE: &str = "density = 0.1; bend = 1e-6; radius = 0.002";

/// A point in the xy plane.
pub fn xy(x: f64, y: f64) -> Point {
    Vector([x, y, 0.0])
}

/// The unit vector so many degrees anticlockwise from x.
pub fn heading(degrees: f64) -> Point {
    xy(libm::cos(degrees.to_radians()), libm::sin(degrees.to_radians()))
}

pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().reduce(f64::max).expect("no values")
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().reduce(f64::min).expect("no values")
}

/// The local maxima of a series, in order.
pub fn peaks(series: &[f64]) -> Vec<f64> {
    series.windows(3).filter(|w| w[1] > w[0] && w[1] >= w[2]).map(|w| w[1]).collect()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_at(found: Point, expected: Point, tolerance: f64) {
    let (error, found, expected) = ((found - expected).length(), found.0, expected.0);
    assert!(error <= tolerance, "found {found:?}, not {expected:?} ± {tolerance}");
}

#[track_caller]
pub fn assert_below(found: f64, limit: f64) {
    assert!(found < limit, "found {found}, not below {limit}");
}

#[track_caller]
pub fn assert_above(found: f64, limit: f64) {
    assert!(found > limit, "found {found}, not above {limit}");
}
