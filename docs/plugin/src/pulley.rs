//! An element, and an object kind that ties two other objects together with it.

use sinew_core::{Element, Object, Particle, Strain, Vector};
use sinew_scenes::schema::Coordinates;
use sinew_scenes::{Context, Fault, ObjectKind, Role, Size, parameters};

/// A cord from one particle, over a second, to a third: C = |a − w| + |b − w| − length.
struct Cord {
    nodes: [u32; 3],
    length: f64,
    stiffness: f64,
}

impl Element for Cord {
    const NAME: &str = "cord";
    const NODES: usize = 3;
    const COLUMNS: usize = 2;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        [self.length, self.stiffness]
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self { nodes: [nodes[0], nodes[1], nodes[2]], length: columns[0], stiffness: columns[1] }
    }

    fn check(&self) -> Result<(), String> {
        let is_fit = self.length.is_finite() && self.length > 0.0 && self.stiffness > 0.0;
        if is_fit { Ok(()) } else { Err("its length and stiffness must be above 0".to_owned()) }
    }

    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let (a, b) = (at[0] - at[1], at[2] - at[1]);
        let gradient = [a.direction(), -(a.direction() + b.direction()), b.direction()];
        let stretch = a.length() + b.length() - self.length;
        [Strain::new(stretch, gradient, self.stiffness, 0.0).one_sided()]
    }
}

parameters! {
    /// A fixed, smooth wheel, with a weightless cord over it.
    pub struct Pulley {
        /// Where the wheel is.
        center: Coordinates = place(),
        /// The object whose last particle is tied to one end.
        from: String,
        /// The same for the other end.
        to: String,
        /// The length of the cord.
        length: f64 = unit("m").above(0.0),
        /// The cord's stiffness. Left out, it does not stretch.
        stiffness: Option<f64> = unit("N/m").above(0.0),
    }
}

impl ObjectKind for Pulley {
    const ROLE: Role = Role::Outline;

    fn size(&self) -> Size {
        Size::new(1, 1)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        object.part.particles.push(Particle::fixed(self.center.vector()));
        let nodes = [object.node(&self.from, -1), 0, object.node(&self.to, -1)];
        let stiffness = self.stiffness.unwrap_or(f64::INFINITY);
        object.add(Cord { nodes, length: self.length, stiffness });
        Ok(())
    }
}
