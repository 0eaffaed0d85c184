//! Draws a case as SVG: theory as a line, each backend's values as marks, and their worst errors beside them.

use super::axes::{Axis, COLOURS, grid, page, text};
use super::{BACKENDS, Case, Series};

/// The pixels at the low and the high end of each axis.
const FRAME: [[f64; 2]; 2] = [[70.0, 450.0], [270.0, 15.0]];

/// Straight pieces in the line.
const PIECES: u32 = 32;

/// A ring for 2D or a square for 3D. Each backend's is smaller than the last, so that all show where they agree.
fn mark(series: &Series, x: f64, y: f64) -> String {
    let size = 7.0 - 2.5 * series.backend as f64;
    let (side, corner) = (2.0 * size, if series.dimension == 2 { size } else { 0.0 });
    let place = format!("x='{:.0}' y='{:.0}'", x, y);
    let shape = format!(
        "transform='translate(-{size} -{size})' width='{side}' height='{side}' rx='{corner}'"
    );
    format!("<rect {place} {shape} fill='none' stroke='{}'/>\n", COLOURS[series.backend])
}

pub fn draw(case: &Case, all: &[Series]) -> String {
    let (first, last) = (case.samples[0], case.samples[case.samples.len() - 1]);
    let between = |share: f64| match case.is_logarithmic {
        true => first * libm::pow(last / first, share),
        false => first + (last - first) * share,
    };
    let xs = Vec::from_iter((0..=PIECES).map(|k| between(f64::from(k) / f64::from(PIECES))));
    let exact = Vec::from_iter(xs.iter().map(|&x| (case.exact)(x)));
    let ys = Vec::from_iter(all.iter().flat_map(|series| &series.values).chain(&exact).copied());
    let across = Axis::around(&xs, case.is_logarithmic, FRAME[0]);
    let up = Axis::around(&ys, case.is_logarithmic, FRAME[1]);
    let [[_, right], [_, top]] = FRAME;

    let mut svg = page(680, 320) + &grid([&across, &up], case.axes);

    let corner = |(&x, &y): (&f64, &f64)| format!("{:.1},{:.1} ", across.pixel(x), up.pixel(y));
    let line = String::from_iter(xs.iter().zip(&exact).map(corner));
    svg += &format!("<polyline points='{}' fill='none' stroke='black'/>\n", line.trim_end());
    svg += &format!("<path d='M{} {}h16' stroke='black'/>\n", right + 17.0, top + 10.0);
    svg += &text(right + 42.0, top + 14.0, "start", "Theory");
    svg += &text(670.0, top + 14.0, "end", "Worst error");
    for (series, row) in all.iter().zip(1..) {
        for (&x, &y) in case.samples.iter().zip(&series.values) {
            svg += &mark(series, across.pixel(x), up.pixel(y));
        }
        let y = top + 10.0 + 24.0 * f64::from(row);
        svg += &mark(series, right + 25.0, y);
        let name = format!("{}, {}D", BACKENDS[series.backend], series.dimension);
        svg += &text(right + 42.0, y + 4.0, "start", &name);
        svg += &text(670.0, y + 4.0, "end", &format!("{:.2}%", series.worst));
    }
    svg + "</svg>\n"
}
