//! Refuses a grid that is too coarse for something in it.

use sinew_core::{Bounds, Refusal, Shape, View};

use super::cover::{self, Shapes};
use super::staggered::Staggered;

/// The fewest cells that anything with an inside must span.
const LEAST_SPAN: f64 = 2.0;

/// A number with two significant digits, which is this one rounded `up` or down.
pub fn two_digits(number: f64, up: bool) -> f64 {
    let unit = libm::exp10(libm::log10(number).floor() - 1.0);
    let digits = if up { (number / unit - 1e-9).ceil() } else { (number / unit + 1e-9).floor() };
    format!("{:.1e}", digits * unit).parse().unwrap_or(number)
}

/// Each thing that has an inside: its object, what it is, and its span. A closed surface must be wide enough to hold its fluid. A
/// rigid body need only be long enough, since one that is thin is covered as a sheet or a strand is.
fn vessels<const D: usize>(view: &View<'_, D>) -> Vec<(u32, &'static str, f64)> {
    let (model, topology, mut found) = (view.model, view.topology, Vec::new());
    for members in topology.bodies.iter() {
        let particles =
            members.iter().copied().filter(|&i| !model.is_inner(i) && !model.is_removed(i));
        let Some(first) = particles.clone().next() else { continue };
        let edges = particles.clone().flat_map(|i| &topology.edges_at[i]);
        let is_closed = match D {
            2 => edges.count() >= 2 * particles.clone().count(),
            _ => {
                let faces =
                    edges.map(|&it| topology.faces_on(model, model.edges[it as usize]).count());
                faces.filter(|&it| it > 0).min().is_some_and(|it| it > 1)
            }
        };
        let bounds = Bounds::around(particles.map(|i| model.rest_positions[i as usize]));
        let length = (bounds.high - bounds.low)[bounds.longest_axis()];
        let (noun, span) = match model.rigid_at(first) {
            Some(_) => ("rigid body", length + 2.0 * model.radius[first as usize]),
            None if is_closed => ("closed surface", bounds.width()),
            None => continue,
        };
        found.push((model.object[first as usize], noun, span));
    }
    for obstacle in &model.obstacles {
        if let Shape::Sphere { radius, .. } = obstacle.shape {
            found.push((obstacle.object, "sphere", 2.0 * radius));
        }
    }
    found
}

pub(super) fn check<const D: usize>(
    view: &View<'_, D>,
    grid: &Staggered<D>,
) -> Result<(), Refusal> {
    let refusal = |object: u32, cause: String| {
        Refusal::new(&[object], format!("\"{}\": {cause}", view.model.names[object as usize]))
    };
    let (cell, least) =
        (grid.cells.cell, vessels(view).into_iter().min_by(|a, b| a.2.total_cmp(&b.2)));
    if let Some((object, noun, span)) = least.filter(|it| it.2 < (1.0 - 1e-9) * LEAST_SPAN * cell) {
        let (span, needed) = (two_digits(span, false), two_digits(span / LEAST_SPAN, false));
        let cause = format!(
            "a {noun} must span two cells of the fluid's grid, and this one is {span} m across; `cell` is {cell} m, and {needed} m would do"
        );
        return Err(refusal(object, cause));
    }
    let mut all = Vec::new();
    cover::cover(view, grid, &mut Shapes::default(), &mut all);
    match all.get(cover::MOST - 1) {
        Some(last) => Err(refusal(
            last.object,
            format!(
                "it takes the markers in the fluid past the limit of {}; use a larger `cell`",
                cover::MOST
            ),
        )),
        None => Ok(()),
    }
}
