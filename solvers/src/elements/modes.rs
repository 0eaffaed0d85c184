//! How fast the elements can ring, which bounds the substep of an explicit formula.
//!
//! The bounds are Gershgorin's: no eigenvalue exceeds the greatest sum of the sizes in a row.

use sinew_core::{Dihedral, Model, Topology, Vector, at_nodes};

/// Bounds on the modes at one particle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mode {
    /// Of the springs, in rad/s.
    pub frequency: f64,
    /// Of the dashpots, per second.
    pub decay: f64,
}

/// The bounds for springs and bends at each particle with everything at `positions`. A pinned one has none.
pub(crate) fn modes_at<const D: usize>(model: &Model<D>, positions: &[Vector<D>]) -> Vec<Mode> {
    modes(model, |a, b| (positions[a as usize] - positions[b as usize]).length())
}

/// The same with every link as long as it was built.
pub(crate) fn modes_at_rest<const D: usize>(model: &Model<D>, topology: &Topology) -> Vec<Mode> {
    modes(model, |a, b| rest_between(model, topology, [a, b]))
}

/// The least length that a link between two particles was built with.
pub(crate) fn rest_between<const D: usize>(
    model: &Model<D>,
    topology: &Topology,
    [a, b]: [u32; 2],
) -> f64 {
    let links = topology.links_at[a].iter().map(|&link| &model.links[link as usize]);
    links
        .filter(|link| link.ends.contains(&b))
        .fold(f64::INFINITY, |rest, link| rest.min(link.rest))
}

fn modes<const D: usize>(model: &Model<D>, distance: impl Fn(u32, u32) -> f64) -> Vec<Mode> {
    let mut rows = vec![[0.0; 2]; model.particle_count()];
    let mut add = |particle: u32, size: f64, stiffness: f64, damping: f64| {
        let row = &mut rows[particle as usize];
        *row = [row[0] + size * stiffness, row[1] + size * damping];
    };
    for (_, link) in model.links.live().filter(|(_, link)| !link.is_rod()) {
        link.ends.into_iter().for_each(|end| add(end, 2.0, link.stiffness, link.damping));
    }
    for (_, bend) in model.bends.live() {
        let [a, b, c] = bend.particles;
        let (first, last) = (1.0 / distance(b, a), 1.0 / distance(b, c));
        for (particle, slope) in bend.particles.into_iter().zip([first, first + last, last]) {
            add(particle, slope * 2.0 * (first + last), bend.stiffness, bend.damping);
        }
    }
    per_mass(model, rows)
}

/// The bounds for hinges and every other kind of element at each particle.
pub(crate) fn surface_modes<const D: usize>(
    model: &Model<D>,
    positions: &[Vector<D>],
) -> Vec<Mode> {
    let mut rows = vec![[0.0; 2]; model.particle_count()];
    let mut add = |particle: u32, size: f64, stiffness: f64, damping: f64| {
        let row = &mut rows[particle as usize];
        *row = [row[0] + size * stiffness, row[1] + size * damping];
    };
    for (_, hinge) in model.hinges.live() {
        let slopes =
            Dihedral::at(|k| positions[hinge.particles[k] as usize]).gradient.map(Vector::length);
        for (particle, slope) in hinge.particles.into_iter().zip(slopes) {
            add(particle, slope * slopes.iter().sum::<f64>(), hinge.stiffness, hinge.damping);
        }
    }
    for table in &model.elements {
        for (index, nodes) in table.live() {
            table.each_strain(index, &at_nodes(nodes, |i| positions[i]), |_, strain| {
                let slopes = strain.gradient.map(Vector::length);
                for (&node, slope) in nodes.iter().zip(slopes).filter(|_| !strain.is_rigid()) {
                    add(node, slope * slopes.iter().sum::<f64>(), strain.stiffness, strain.damping);
                }
            });
        }
    }
    per_mass(model, rows)
}

fn per_mass<const D: usize>(model: &Model<D>, rows: Vec<[f64; 2]>) -> Vec<Mode> {
    let mode = |(i, [stiffness, damping]): (usize, [f64; 2])| match model.pinned[i] {
        true => Mode::default(),
        false => {
            Mode { frequency: (stiffness / model.mass[i]).sqrt(), decay: damping / model.mass[i] }
        }
    };
    rows.into_iter().enumerate().map(mode).collect()
}
