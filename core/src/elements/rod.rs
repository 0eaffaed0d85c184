//! The bending and twisting of a discrete elastic rod (Bergou et al. 2008, 2010). A 2D rod lies in z = 0, with z as its director.
//!
//! Each edge has a tangent t and a *director*, which is fixed in its material. At a joint of angle θ, both directors are carried to the
//! mean tangent by parallel transport. The twist m is the angle between them there, and D₁ and D₂ are the axes half-way:
//!
//! ```text
//! κᵢ = (t₁ − t₀) · Dᵢ / cos(θ/4)        energy = ½ k |κ − κ̄|² + ½ kₜ m²
//! ```
//!
//! So |κ| is the 4 sin(θ/4) of a [`Bend`](crate::Bend), which is finite at a hairpin, and twist costs the same at any angle.

use std::array::from_fn;
use std::f64::consts::TAU;

use super::Span;

type Vector = crate::Vector<3>;

/// The least cos(θ/2) that is divided by. A tighter fold has no one way to carry a director round it.
const FOLDED: f64 = 1e-3;

/// Below this many radians, a few terms of a series are as exact as a call.
const SMALL: f64 = 0.03;

/// The state of a link that is an edge of a rod.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Director {
    /// A unit vector across the link, or zero if it is in no rod that is being solved.
    pub direction: Vector,
    /// The rad/s at which it turns about the link. A stage leaves here that of the substep.
    pub spin: f64,
    /// That of the joint at the link's far end, in radians. Whole turns count.
    pub twist: f64,
    /// For a stage to keep: the smoothed rates of that joint's strains, and of the link's length.
    pub rates: [f64; 4],
}

impl Director {
    /// How many numbers it has.
    pub(crate) const WIDTH: usize = 9;

    pub(crate) fn numbers(&self) -> impl Iterator<Item = f64> + use<> {
        self.direction.0.into_iter().chain([self.spin, self.twist]).chain(self.rates)
    }

    pub(crate) fn from_numbers(row: &[f64]) -> Self {
        let (direction, rates) = (crate::Vector(from_fn(|k| row[k])), from_fn(|k| row[5 + k]));
        Self { direction, spin: row[3], twist: row[4], rates }
    }
}

/// An edge of a rod, somewhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct RodEdge {
    pub span: Span<3>,
    pub director: Vector,
}

/// Carries a vector that is across the unit vector `from` to be across `to`, by the least turn.
#[inline(always)]
fn transport(vector: Vector, from: Vector, to: Vector) -> Vector {
    vector - (from + to) * (vector.dot(to) / (1.0 + from.dot(to)).max(FOLDED * FOLDED))
}

/// Turns a vector that is across an `axis` about it.
#[inline(always)]
fn turn(vector: Vector, axis: Vector, angle: f64) -> Vector {
    let s = angle * angle;
    let (sine, cosine) = match angle.abs() < SMALL {
        true => (
            angle * (1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 - s * (1.0 / 5040.0)))),
            1.0 + s * (-0.5 + s * (1.0 / 24.0 - s * (1.0 / 720.0))),
        ),
        false => libm::sincos(angle),
    };
    vector * cosine + axis.cross(vector) * sine
}

/// The angle from one vector to another about an `axis` that both are across.
#[inline(always)]
fn angle(from: Vector, to: Vector, axis: Vector) -> f64 {
    let (sine, cosine) = (from.cross(to).dot(axis), from.dot(to));
    if sine.abs() >= 2.0 * SMALL * cosine {
        return libm::atan2(sine, cosine);
    }
    let (tangent, s) = (sine / cosine, (sine / cosine) * (sine / cosine));
    tangent
        * (1.0
            + s * (-1.0 / 3.0 + s * (0.2 + s * (-1.0 / 7.0 + s * (1.0 / 9.0 - s * (1.0 / 11.0))))))
}

impl RodEdge {
    /// The one along `between` whose director is nearest to this one.
    #[inline(always)]
    pub fn new(between: Vector, director: Vector) -> Self {
        let span = Span::new(between);
        let (length, director) = director.across(span.direction).length_and_direction();
        Self { span, director: if length > 1e-9 { director } else { span.direction.basis()[1] } }
    }

    /// The same material along `between`, after it has turned about itself by an `angle`.
    #[inline(always)]
    pub fn carried(&self, between: Vector, angle: f64) -> Self {
        let span = Span::new(between);
        let director = transport(self.director, self.span.direction, span.direction);
        Self { span, director: turn(director, span.direction, angle) }
    }

    /// The angle that it turns by on its way to lie along `between`, if it keeps to a vector that goes from `before` to `after`.
    pub fn turn_with(&self, between: Vector, [before, after]: [Vector; 2]) -> f64 {
        let (from, to) = (self.span.direction, Span::new(between).direction);
        angle(transport(before.across(from), from, to), after.across(to), to)
    }
}

/// A joint between two edges of a rod.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RodJoint {
    /// k, k and kₜ, in N·m per radian.
    pub stiffness: [f64; 3],
    /// Its dashpots are this many seconds times those.
    pub relaxation: f64,
    /// κ̄, and no twist.
    pub rest: [f64; 3],
    /// What is added to the angle between the directors. It is 0 except where a ring closes.
    pub offset: f64,
}

/// How a joint stands.
#[derive(Clone, Copy, Debug)]
pub struct Curvature {
    /// κ₁, κ₂ and m.
    pub values: [f64; 3],
    /// The mean tangent, D₁ and D₂.
    axes: [Vector; 3],
    /// cos(θ/2), and 1 / cos(θ/4).
    cosine: f64,
    scale: f64,
}

/// The gradient of one of a joint's strains.
#[derive(Clone, Copy, Debug, Default)]
pub struct RodSlope {
    /// In each edge, with its director carried along.
    pub edges: [Vector; 2],
    /// In the turn of each about itself.
    pub turns: [f64; 2],
}

impl RodJoint {
    /// Of the twists that differ by whole turns, it takes that which is nearest to `near`.
    #[inline(always)]
    pub fn measure(&self, [first, second]: [&RodEdge; 2], near: f64) -> Curvature {
        let (from, to) = (first.span.direction, second.span.direction);
        let (length, tangent) = (from + to).length_and_direction();
        let tangent = if length > 2.0 * FOLDED { tangent } else { from.cross(first.director) };
        let (before, twist) =
            (transport(first.director, from, tangent), self.twist([first, second], near));
        let (director, cosine) = (turn(before, tangent, 0.5 * twist), (0.5 * length).max(FOLDED));
        let (axes, scale) =
            ([tangent, director, tangent.cross(director)], (0.5 + 0.5 * cosine).sqrt().recip());
        let bend = (to - from) * scale;
        Curvature { values: [bend.dot(axes[1]), bend.dot(axes[2]), twist], axes, cosine, scale }
    }

    /// That twist alone.
    #[inline(always)]
    pub fn twist(&self, [first, second]: [&RodEdge; 2], near: f64) -> f64 {
        let axis = second.span.direction;
        let carried = transport(first.director, first.span.direction, axis);
        let seen = angle(carried, second.director, axis) + self.offset;
        if (near - seen).abs() < 1.0 { seen } else { seen + TAU * ((near - seen) / TAU).round() }
    }

    /// The joules that it holds with these strains.
    pub fn energy(&self, values: [f64; 3]) -> f64 {
        let strains: [f64; 3] = from_fn(|k| values[k] - self.rest[k]);
        (0..3).map(|k| 0.5 * self.stiffness[k] * strains[k] * strains[k]).sum()
    }
}

impl Curvature {
    /// The gradients of its values, if the `pivot` is those values. A turn of D₁ and D₂ is taken to swing the pivot, so with
    /// the values that it is pulled towards the forces are the same, and their square is nearer to the Hessian.
    #[inline(always)]
    pub fn slopes(&self, edges: [&RodEdge; 2], pivot: [f64; 3]) -> [RodSlope; 3] {
        let Self { values, axes, cosine, scale } = *self;
        let [first, second] = edges.map(|it| it.span);
        let (bend, swings) = (second.direction - first.direction, [pivot[1], -pivot[0]]);
        let binormal = axes[0].cross(bend);
        let bending = |k: usize| {
            let slope = axes[k + 1] * scale
                + bend * (values[k] / (8.0 * cosine * (1.0 + cosine)))
                + binormal * (swings[k] / (4.0 * (1.0 + cosine)));
            let edges = [
                slope.across(first.direction) * -first.inverse_length,
                slope.across(second.direction) * second.inverse_length,
            ];
            RodSlope { edges, turns: [0.5 * swings[k]; 2] }
        };
        let edges = [first, second].map(|it| binormal * (it.inverse_length / (2.0 * cosine)));
        [bending(0), bending(1), RodSlope { edges, turns: [-1.0, 1.0] }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges() -> ([Vector; 2], [RodEdge; 2]) {
        let spans = [[0.3, 0.1, -0.2], [0.1, 0.25, 0.05]].map(Vector::from);
        let directors = [[0.2, 1.0, 0.4], [1.0, -0.3, 0.6]].map(Vector::from);
        (spans, [0, 1].map(|k| RodEdge::new(spans[k], directors[k])))
    }

    #[test]
    fn the_slopes_are_the_finite_differences_of_the_strains() {
        let (joint, (spans, edges), step) = (RodJoint::default(), edges(), 1e-6);
        let here = joint.measure(edges.each_ref(), 7.0);
        assert!((here.values[2] - 7.0).abs() <= 0.5 * TAU);
        let slopes = here.slopes(edges.each_ref(), here.values);
        for (edge, axis) in (0..2).flat_map(|edge| (0..4).map(move |axis| (edge, axis))) {
            let [ahead, behind] = [step, -step].map(|by| {
                let mut moved = edges;
                let turn = if axis == 3 { by } else { 0.0 };
                moved[edge] = edges[edge].carried(spans[edge] + Vector::axis(axis) * by, turn);
                joint.measure(moved.each_ref(), 7.0).values
            });
            for (k, slope) in slopes.iter().enumerate() {
                let exact = if axis == 3 { slope.turns[edge] } else { slope.edges[edge][axis] };
                let found = (ahead[k] - behind[k]) / (2.0 * step);
                assert!((found - exact).abs() < 1e-7, "{edge} {axis} {k}: {found} {exact}");
            }
        }
    }

    #[test]
    fn a_joint_that_is_straight_at_rest_has_the_energy_of_a_bend() {
        let (spans, edges) = edges();
        let joint = RodJoint { stiffness: [3.0, 3.0, 0.0], ..RodJoint::default() };
        let angle = libm::acos(spans[0].direction().dot(spans[1].direction()));
        let energy = joint.energy(joint.measure(edges.each_ref(), 0.0).values);
        assert!((energy - 12.0 * (1.0 - libm::cos(0.5 * angle))).abs() < 1e-12);
    }
}
