//! The elements: what joins particles, each written once.
//!
//! An element gives its nodes, its stored columns, and one or more strains C with their gradients.
//! All else follows, for a stiffness k, a damping c and a substep h:
//!
//! ```text
//! energy                 ½ k C²
//! force on node i        −(k C + c Ċ) ∇ᵢC
//! constraint row         Ċ + (β / h) C + compliance × λ = 0
//! Gauss-Newton block     (h² k + h c) ∇ᵢC ∇ⱼCᵀ
//! snapshots, recordings  a row of its nodes and columns
//! ```

mod bend;
mod cell;
#[allow(missing_docs)]
mod coupling;
mod hinge;
mod kind;
mod link;
mod membrane;
#[allow(missing_docs)]
mod rod;
mod solid;
#[allow(missing_docs)]
mod span;
mod tie;

pub use bend::{Bend, BendAngle, bend_forces};
pub use cell::corner_weights;
pub use cell::{Cell, CellLaw, Deformation};
pub use coupling::{Coupling, CouplingLaw};
pub use hinge::{Dihedral, Dihedrals, HalfAngle, Hinge};
pub use kind::{AnyElement, ElementTable};
pub(crate) use kind::{ElementKind, ElementRows};
pub use link::{Link, Muscle};
pub use membrane::Membrane;
pub use rod::{Curvature, Director, RodEdge, RodJoint, RodSlope};
pub use solid::Solid;
pub use span::{Span, Spans};
pub use tie::Tie;

use crate::Vector;
use crate::limits::MAX_NODES;

/// A kind of thing that joins a few particles, and resists some strains of them.
///
/// [`Object::add`](crate::Object::add) puts one in a world.
pub trait Element: Sized + 'static {
    /// What messages and files call one, such as `pulley`.
    const NAME: &'static str;
    /// How many particles it joins, up to [`MAX_NODES`].
    const NODES: usize;
    /// How many numbers it stores besides.
    const COLUMNS: usize;
    /// How many strains it has.
    const STRAINS: usize = 1;

    /// Its particles, which are all different.
    fn nodes(&self) -> &[u32];

    /// Its numbers.
    fn columns(&self) -> impl IntoIterator<Item = f64>;

    /// The element with these nodes and numbers.
    fn from_row(nodes: &[u32], columns: &[f64]) -> Self;

    /// Says what is wrong with its numbers, which may have come from a file.
    fn check(&self) -> Result<(), String>;

    /// Its strains with its nodes `at` these places.
    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>>;

    /// The newtons on each of its nodes, from all its strains but the rigid ones.
    #[doc(hidden)]
    fn forces<const D: usize>(
        &self,
        at: &[Vector<D>],
        velocities: &[Vector<D>],
        forces: &mut [Vector<D>],
    ) {
        forces.fill(Vector::ZERO);
        for strain in self.strains(at) {
            let tension = strain.tension(strain.rate(velocities));
            forces.iter_mut().zip(strain.gradient).for_each(|(f, slope)| *f -= slope * tension);
        }
    }
}

/// One way in which an element is deformed, and how it resists.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Strain<const D: usize> {
    /// C, which is 0 at rest. It may be in any unit, such as metres or radians.
    pub value: f64,
    /// The gradient of C at each node, and then zeros.
    pub gradient: [Vector<D>; MAX_NODES],
    /// k. If it is infinite, C is held at 0.
    pub stiffness: f64,
    /// c, the force for each unit of Ċ.
    pub damping: f64,
    /// Whether it resists a positive C alone, as a rope does.
    pub is_one_sided: bool,
}

impl<const D: usize> Strain<D> {
    /// A strain that is resisted both ways.
    #[inline]
    pub fn new<const N: usize>(
        value: f64,
        gradient: [Vector<D>; N],
        stiffness: f64,
        damping: f64,
    ) -> Self {
        const { assert!(N <= MAX_NODES) };
        let gradient = std::array::from_fn(|k| if k < N { gradient[k] } else { Vector::ZERO });
        Self { value, gradient, stiffness, damping, is_one_sided: false }
    }

    /// The same, but slack while it is negative.
    pub fn one_sided(self) -> Self {
        Self { is_one_sided: true, ..self }
    }

    /// Whether it is held as a constraint, and so has no force law.
    #[inline]
    pub fn is_rigid(&self) -> bool {
        self.stiffness == f64::INFINITY
    }

    /// Whether it is one-sided and has no effect.
    #[inline]
    pub fn is_slack(&self) -> bool {
        self.is_one_sided && self.value < 0.0
    }

    /// Ċ, with the nodes at these velocities.
    #[inline]
    pub fn rate(&self, velocities: &[Vector<D>]) -> f64 {
        self.gradient.iter().zip(velocities).fold(0.0, |sum, (slope, &v)| sum + slope.dot(v))
    }

    /// The joules that it holds.
    #[inline]
    pub fn energy(&self) -> f64 {
        let stiffness = if self.is_rigid() || self.is_slack() { 0.0 } else { self.stiffness };
        0.5 * stiffness * self.value * self.value
    }

    /// Σ |∇ᵢC|² / mᵢ over its `nodes`, from each particle's inverse mass.
    #[doc(hidden)]
    #[inline]
    pub fn inverse_effective_mass(&self, nodes: &[u32], inverse_mass: &[f64]) -> f64 {
        let each = nodes.iter().zip(&self.gradient);
        each.fold(0.0, |sum, (&node, slope)| {
            sum + inverse_mass[node as usize] * slope.length_squared()
        })
    }

    /// k C + c Ċ, or 0 if it is rigid or slack.
    #[inline]
    pub fn tension(&self, rate: f64) -> f64 {
        if self.is_rigid() || self.is_slack() {
            return 0.0;
        }
        let tension = self.stiffness * self.value + self.damping * rate;
        if self.is_one_sided && tension < 0.0 { 0.0 } else { tension }
    }
}

/// The `value` of each node, and then zeros.
#[inline]
pub fn at_nodes<const D: usize>(
    nodes: &[u32],
    value: impl Fn(usize) -> Vector<D>,
) -> [Vector<D>; MAX_NODES] {
    let mut values = [Vector::ZERO; MAX_NODES];
    values.iter_mut().zip(nodes).for_each(|(slot, &node)| *slot = value(node as usize));
    values
}
