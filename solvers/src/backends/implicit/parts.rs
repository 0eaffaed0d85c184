//! An island's Newton system, in parts that threads can share.
//!
//! The matrix is each body's sparse one, plus a few blocks for each contact. The preconditioner is
//! each body's own with its side of each contact, so a strand's stiffness costs no iterations: only
//! the contacts between bodies do.
//!
//! A part is some whole bodies. It has a copy of each contact that touches one, and adds to its own nodes alone.

use std::ops::Range;

use sinew_core::Vector;

use super::body::Body;
use super::contact::Contact;
use crate::contact::lever::Lever;
use crate::linear::{Matrix, Parts, System, add, get};

/// Fewest nodes in any part but the last. An iteration spends some microseconds on it.
const NODES: u32 = 512;

/// A body of an island, after its first node.
pub(super) type Placed<'a, const D: usize> = (u32, &'a mut Body<D>);

/// A contact's part of the matrix: its Jacobian between each two nodes, times both their weights.
struct Block<const D: usize> {
    nodes: [u32; 4],
    weights: [f64; 4],
    levers: Range<u32>,
    jacobian: Matrix<D>,
}

/// A contact's lever on a rigid body.
pub(super) struct LeverTerm<const D: usize> {
    pub lever: Lever,
    /// The island's body, the rigid body among that one's, and the island's node of its spin.
    pub body: u32,
    pub rigid: usize,
    pub node: u32,
    /// Where it was last linearised: its part of the contact's relative velocity, and the Jacobian of that in that node.
    pub velocity: Vector<D>,
    pub jacobian: Matrix<D>,
}

#[inline(always)]
pub(super) fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// What a vector of unknowns adds to a contact's relative velocity through its `levers`.
#[inline(always)]
pub(super) fn turned<const D: usize>(levers: &[LeverTerm<D>], x: &[f64]) -> Vector<D> {
    levers.iter().fold(Vector::ZERO, |sum, it| sum + it.jacobian.apply(get(x, it.node as usize)))
}

/// A body's stretch of a vector of unknowns.
#[inline]
pub(super) fn stretch<const D: usize>(first: u32, body: &Body<D>) -> Range<usize> {
    D * first as usize..D * (first as usize + body.free_particles().len())
}

#[derive(Default)]
pub(super) struct Part<const D: usize> {
    /// Its places among the island's bodies, and its nodes.
    pub bodies: Range<u32>,
    pub nodes: Range<u32>,
    /// The places among the island's contacts of those that touch it.
    contacts: Vec<u32>,
    /// Of those that act.
    blocks: Vec<Block<D>>,
}

/// Cuts an island into `parts`, whose lists are used again.
pub(super) fn divide<const D: usize>(
    bodies: &[Placed<'_, D>],
    contacts: &[Contact<D>],
    parts: &mut Vec<Part<D>>,
) {
    let (mut count, mut part_of) = (0, Vec::with_capacity(bodies.len()));
    for ((first, body), index) in bodies.iter().zip(0..) {
        if count == 0 || parts[count - 1].nodes.len() >= NODES as usize {
            parts.resize_with(parts.len().max(count + 1), Part::default);
            parts[count].contacts.clear();
            (parts[count].bodies.start, parts[count].nodes.start) = (index, *first);
            count += 1;
        }
        let Part { bodies, nodes, .. } = &mut parts[count - 1];
        (bodies.end, nodes.end) = (index + 1, first + body.free_particles().len() as u32);
        part_of.push(count - 1);
    }
    parts.truncate(count);
    for (contact, index) in contacts.iter().zip(0..) {
        for &body in &contact.bodies[..=D] {
            let listed = &mut parts[part_of[body as usize]].contacts;
            listed.extend((listed.last() != Some(&index)).then_some(index));
        }
    }
}

impl<const D: usize> Part<D> {
    /// Adds a `change` at one of the island's nodes to its own stretch of some `sums`, if the node is its own.
    #[inline(always)]
    fn add(&self, sums: &mut [f64], node: u32, change: Vector<D>) {
        if self.nodes.contains(&node) {
            add(sums, (node - self.nodes.start) as usize, change);
        }
    }

    /// Adds a contact's `impulse` and its moments likewise.
    #[inline(always)]
    fn push(
        &self,
        block: &Block<D>,
        levers: &[LeverTerm<D>],
        impulse: Vector<D>,
        sums: &mut [f64],
    ) {
        for k in 0..D + 1 {
            self.add(sums, block.nodes[k], impulse * block.weights[k]);
        }
        for it in levers {
            self.add(sums, it.node, it.jacobian.apply_transposed(impulse));
        }
    }

    /// Writes its stretch of the `product` with the whole of `x`, for its `bodies` without the contacts.
    #[inline]
    pub fn multiply_bodies(&self, bodies: &[Placed<'_, D>], x: &[f64], product: &mut [f64]) {
        for (first, body) in bodies {
            let own = stretch(first - self.nodes.start, body);
            body.multiply(&x[stretch(*first, body)], &mut product[own]);
        }
    }

    /// Adds the contacts, as they were last linearised, to its `residual` and to the preconditioners of its `bodies`.
    pub fn take_contacts(
        &mut self,
        contacts: &[Contact<D>],
        levers: &[LeverTerm<D>],
        bodies: &mut [Placed<'_, D>],
        residual: &mut [f64],
    ) {
        self.blocks.clear();
        let own = |body: u32| body.wrapping_sub(self.bodies.start) as usize;
        for contact in self.contacts.iter().map(|&index| &contacts[index as usize]) {
            let Some((impulse, jacobian)) = contact.linearised else { continue };
            let (nodes, weights) = (contact.row.particles, contact.row.weights);
            let block = Block { nodes, weights, levers: contact.levers.clone(), jacobian };
            let levers = &levers[span(&contact.levers)];
            self.push(&block, levers, impulse, residual);
            self.blocks.push(block);
            for j in 0..D + 1 {
                let Some((first, body)) = bodies.get_mut(own(contact.bodies[j])) else { continue };
                // The two sides of a contact have weights of opposite signs.
                for k in
                    (0..D + 1).filter(|&k| weights[j] * weights[k] > 0.0 && nodes[k] <= nodes[j])
                {
                    let place = [nodes[j] - *first, nodes[k] - *first];
                    body.add_contact(place, &(jacobian * (weights[j] * weights[k])));
                }
            }
            for it in levers {
                let Some((first, body)) = bodies.get_mut(own(it.body)) else { continue };
                let [shift, spin] = body.rigids[it.rigid].nodes;
                let own = (0..=D).filter(|&k| nodes[k] == *first + shift).map(|k| weights[k]);
                let (weight, mixed) = (own.sum::<f64>(), it.jacobian.transposed().times(&jacobian));
                body.add_contact([spin; 2], &mixed.times(&it.jacobian));
                let below = if spin > shift { mixed } else { mixed.transposed() };
                body.add_contact([spin.max(shift), spin.min(shift)], &(below * weight));
            }
        }
    }
}

pub(super) struct Linearised<'s, 'a, const D: usize> {
    pub stretches: Parts<'s>,
    pub parts: &'s [Part<D>],
    pub bodies: &'s [Placed<'a, D>],
    pub levers: &'s [LeverTerm<D>],
}

impl<const D: usize> System for Linearised<'_, '_, D> {
    fn parts(&self) -> Parts<'_> {
        self.stretches
    }

    fn multiply(&self, part: usize, x: &[f64], product: &mut [f64]) {
        let part = &self.parts[part];
        part.multiply_bodies(&self.bodies[span(&part.bodies)], x, product);
        for block @ Block { nodes, weights, levers, jacobian } in &part.blocks {
            let levers = if levers.is_empty() { &[] } else { &self.levers[span(levers)] };
            let mut relative = turned(levers, x);
            for k in 0..D + 1 {
                relative += get(x, nodes[k] as usize) * weights[k];
            }
            part.push(block, levers, jacobian.apply(relative), product);
        }
    }

    fn precondition(&self, part: usize, x: &mut [f64]) {
        let part = &self.parts[part];
        for (first, body) in &self.bodies[span(&part.bodies)] {
            body.precondition(&mut x[stretch(first - part.nodes.start, body)]);
        }
    }

    fn may_overshoot(&self) -> bool {
        self.bodies.iter().any(|(_, body)| body.has_interior())
    }
}
