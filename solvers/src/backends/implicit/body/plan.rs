//! Divides a world into bodies, and lays out the matrix of each.

use sinew_core::{
    Cell, Coupling, CsrLists, ElementTable, HalfAngle, Membrane, RigidBody, Substep, Tie, Vector,
};

use super::super::bdf::Inertia;
use super::super::element::ElementTerm;
use super::super::link::LinkTerm;
use super::super::membrane::Membranes;
use super::coupling::{self, CouplingTerm};
use super::interior::{self, Interior};
use super::rigid::RigidTerm;
use super::rod::{self, RodTerm};
use super::{Body, MOST_RIGIDITY, Role, Wiring};
use crate::elements::{ElementMask, solids};
use crate::linear::{Assembly, Band};

/// A rod's K over the mass of its body. An iteration then leaves about a thousandth of its error.
const RIGIDITY: f64 = 1e3;

/// Rods in a row give as springs in series do, so K rises with their number past this.
const SHORT_CHAIN: f64 = 10.0;

/// Most multiplications for each particle of a solid's skin in a whole factorisation. Its ties hold it far more than
/// its neighbours do.
const SKIN_COST: usize = 500;

/// Plans every body that can move. `places` gets each free particle's body and its node there, if it has one.
pub(in super::super) fn plan<const D: usize>(
    step: &Substep<'_, D>,
    mask: ElementMask,
    places: &mut Vec<[u32; 2]>,
) -> Vec<Body<D>> {
    let (model, (body_of, all_members)) = (step.model, step.topology.assemblies());
    let is_free = |particle: &u32| step.inverse_mass[*particle as usize] > 0.0;
    let count = all_members.iter().len();
    let home = |nodes: &[u32]| nodes.iter().any(is_free).then(|| body_of[nodes[0] as usize]);
    let links = model.links.live().filter(|(_, it)| model.rigid_at(it.ends[0]).is_none());
    let links = CsrLists::new(count, links.filter_map(|(i, it)| Some((home(&it.ends)?, i))));
    let bends = model.bends.live().filter(|(_, bend)| mask.share_of_bend(bend).is_some());
    let bends = CsrLists::new(count, bends.filter_map(|(i, it)| Some((home(&it.particles)?, i))));
    let hinges =
        model.hinges.live().filter(|(_, it)| mask.elasticity && it.stiffness + it.damping > 0.0);
    let hinges = CsrLists::new(count, hinges.filter_map(|(i, it)| Some((home(&it.particles)?, i))));
    let others = model.elements.iter().zip(0..).flat_map(|(table, kind)| {
        let is_limp = |it: Membrane| it.stretch + it.shear == 0.0 && it.max_strain.is_infinite();
        let acting = table.live().filter(move |&(i, _)| !table.get(i).is_some_and(is_limp));
        acting.filter_map(move |(i, nodes)| Some((home(nodes)?, [kind, i])))
    });
    let others = CsrLists::new(count, others);

    let rods = model.rods.iter().zip(0..);
    let rods =
        CsrLists::new(count, rods.map(|(rod, i)| (body_of[rod.links[0].ends[0] as usize], i)));

    places.clear();
    let spins = if model.rods.is_empty() { 0 } else { model.links.len() };
    places.resize(model.particle_count() + spins, [u32::MAX; 2]);
    let mut bodies = Vec::new();
    for (members, index) in all_members.iter().zip(0..) {
        if members.iter().any(is_free) {
            let body = Body::new(
                step,
                mask,
                members,
                [&links[index], &bends[index], &hinges[index], &rods[index]],
                &others[index],
                places,
            );
            members
                .iter()
                .filter(|it| is_free(it))
                .for_each(|&i| places[i as usize][0] = bodies.len() as u32);
            bodies.push(body);
        }
    }
    for (_, solid) in model.solids.live() {
        let homes = solid.faces.as_flattened().iter().map(|&corner| places[corner as usize][0]);
        if let Some(body) = homes.min().and_then(|body| bodies.get_mut(body as usize)) {
            let frequency = solids::frequency(model, step.topology, solid);
            body.frequency =
                body.interior.as_ref().map(|_| frequency.max(body.frequency.unwrap_or(0.0)));
        }
    }
    bodies
}

impl<const D: usize> Body<D> {
    fn new(
        step: &Substep<'_, D>,
        mask: ElementMask,
        members: &[u32],
        [links, bends, hinges, rods]: [&[u32]; 4],
        others: &[[u32; 2]],
        places: &mut [[u32; 2]],
    ) -> Self {
        let model = step.model;
        let (mut particles, fixed): (Vec<u32>, Vec<u32>) =
            members.iter().partition(|&&i| step.inverse_mass[i as usize] > 0.0);
        particles.retain(|&i| {
            model.rigid_at(i).is_none_or(|it| i == it.particles.start || i == it.nodes.start)
        });
        let rods = Vec::from_iter(rods.iter().map(|&i| &model.rods[i as usize]));
        let spins = rods
            .iter()
            .flat_map(|it| &it.links)
            .filter_map(|it| Some((rod::spin_of(step, it)?, it)));
        particles.extend(spins.clone().map(|it| it.0));
        // With no elasticity to solve for, the node of a lattice is a loose particle.
        let is_inside =
            |&i: &u32| mask.elasticity && model.is_inner(i) && model.rigid_at(i).is_none();
        particles.sort_by_key(|i| {
            (is_inside(i), model.rigid_at(*i).map_or(*i, |it| it.particles.start))
        });
        let (free, outer) = (particles.len(), particles.partition_point(|i| !is_inside(i)));
        let is_first = |&&i: &&u32| !model.is_inner(i);
        let bodies =
            Vec::from_iter(particles.iter().filter(is_first).filter_map(|&i| model.rigid_at(i)));
        particles.extend(fixed);
        let is_lattice = |table: &ElementTable<D>| table.holds::<Cell>() || table.holds::<Tie>();
        let (mut lattice, others): (Vec<[u32; 2]>, Vec<_>) =
            others.iter().partition(|it| is_lattice(&model.elements[it[0] as usize]));
        lattice.retain(|_| outer < free);
        let coupling =
            |&[kind, i]: &[u32; 2]| Some((i, model.elements[kind as usize].get::<Coupling>(i)?));
        let couplings = Vec::from_iter(others.iter().filter_map(coupling));
        let others = Vec::from_iter(others.into_iter().filter(|it| coupling(it).is_none()));
        let number = |particles: &[u32], places: &mut [[u32; 2]]| {
            particles.iter().zip(0..).for_each(|(&i, node)| places[i as usize][1] = node);
        };
        // Every link is in the pattern, whoever solves it, since a contact on it couples its ends.
        let coupled = |places: &[[u32; 2]]| -> Vec<[u32; 2]> {
            let across =
                bends.iter().map(|&i| model.bends[i as usize].particles).map(|[a, _, c]| [a, c]);
            let over = hinges
                .iter()
                .map(|&i| model.hinges[i as usize].particles)
                .flat_map(|[a, b, c, d]| [[a, c], [a, d], [b, c], [b, d], [c, d]]);
            let among = others.iter().flat_map(|&[kind, i]| {
                let nodes = model.elements[kind as usize].nodes(i);
                (0..nodes.len()).flat_map(move |j| (0..j).map(move |k| [nodes[k], nodes[j]]))
            });
            let pairs = links
                .iter()
                .map(|&i| model.links[i as usize].ends)
                .chain(across)
                .chain(over)
                .chain(among)
                .chain(bodies.iter().map(|it| [it.particles.start, it.nodes.start]));
            let of_couplings =
                couplings.iter().map(|(_, it)| coupling::ports(step, &it.nodes, places));
            let of_rods = rods
                .iter()
                .flat_map(|it| (0..it.joints.len()).map(|k| rod::ports(step, it, k, places)));
            let joined = of_couplings.chain(of_rods).flat_map(|ports| {
                Vec::from_iter(
                    (0..ports.len())
                        .flat_map(|j| (0..j).map(move |k| [k, j]))
                        .map(|it| it.map(|k| ports[k])),
                )
            });
            let nodes = pairs.map(|pair| pair.map(|i| places[i as usize][1])).chain(joined);
            nodes.filter(|pair| pair.iter().all(|&node| (node as usize) < free)).collect()
        };
        number(&particles, places);
        let (preconditioner, order) = match lattice.is_empty() || !couplings.is_empty() {
            true => Band::new(outer, &coupled(places)),
            false => Band::within(SKIN_COST, outer, &coupled(places)),
        };
        particles[..outer].sort_by_key(|&i| order[places[i as usize][1] as usize]);
        let cells = |places: &[[u32; 2]]| {
            let cells = lattice
                .iter()
                .filter_map(|&[kind, i]| model.elements[kind as usize].get::<Cell>(i));
            Vec::from_iter(
                cells.map(|it| Cell { nodes: it.nodes.map(|i| places[i as usize][1]), ..it }),
            )
        };
        let within =
            cells(places).into_iter().map(|cell| cell.nodes.map(|node| node - outer as u32));
        let within = Vec::from_iter(within.flat_map(interior::couplings));
        let (factors, order) = Band::within(usize::MAX, free - outer, &within);
        particles[outer..free].sort_by_key(|&i| order[places[i as usize][1] as usize - outer]);
        number(&particles, places);
        let matrix = Assembly::new(free, coupled(places).into_iter());

        let link = |&index: &u32| {
            let link = mask.share_of(&model.links[index as usize])?;
            let inverse_effective_mass: f64 =
                link.ends.iter().map(|&i| step.inverse_mass[i as usize]).sum();
            Some((
                Wiring::new(index, link.ends, places, &matrix),
                LinkTerm::new(link, 1.0 / inverse_effective_mass),
            ))
        };
        let bend = |&index: &u32| {
            let bend = model.bends[index as usize];
            (Wiring::new(index, bend.particles, places, &matrix), bend)
        };
        let hinge = |&index: &u32| {
            let hinge = model.hinges[index as usize];
            (
                Wiring::new(index, hinge.particles, places, &matrix),
                hinge,
                HalfAngle::of_rest(&hinge),
            )
        };
        let (mut membranes, mut tabled) = (Vec::new(), Vec::new());
        for &it @ [kind, index] in &others {
            match model.elements[kind as usize].get::<Membrane>(index) {
                Some(membrane) => membranes.push((it, membrane)),
                None => tabled.push(ElementTerm::new(step, it, places, &matrix)),
            }
        }
        let rigid = |body: &&RigidBody<D>| {
            RigidTerm::new(
                body,
                [body.particles.start, body.nodes.start].map(|i| places[i as usize][1]),
            )
        };
        let (rigids, mut roles) =
            (Vec::from_iter(bodies.iter().map(rigid)), vec![Role::Particle; free]);
        for (term, index) in rigids.iter().zip(0..) {
            (roles[term.nodes[0] as usize], roles[term.nodes[1] as usize]) =
                (Role::Shift, Role::Spin(index));
        }
        let own = |i: u32| model.mass.get(i as usize).copied().unwrap_or(0.0);
        let mass = |&i: &u32| model.rigid_at(i).map_or(own(i), |it| it.mass);
        let mut own_mass = Vec::from_iter(particles[..free].iter().map(mass));
        for (node, link) in spins.map(|(i, link)| (places[i as usize][1] as usize, link)) {
            (roles[node], own_mass[node]) = (Role::Twist, rod::spin_mass(step, link));
        }
        let shifting = own_mass.iter().zip(&roles).filter(|it| it.1.shifts());
        let total: f64 = shifting.map(|it| it.0).sum();
        let lightest = own_mass[..outer]
            .iter()
            .copied()
            .chain(bodies.iter().map(|it| RigidTerm::lightest(it)))
            .fold(total, f64::min);
        // Conjugate gradients pay for stiffness that the preconditioner leaves out.
        let reach = match preconditioner.is_whole {
            true => ((links.len() + couplings.len()) as f64 / SHORT_CHAIN).max(1.0),
            false => 1.0 / free as f64,
        };
        let interior = (outer < free).then(|| {
            let ties =
                lattice.iter().filter_map(|&[kind, i]| model.elements[kind as usize].get::<Tie>(i));
            let ties = ties.map(|it| Tie { nodes: it.nodes.map(|i| places[i as usize][1]), ..it });
            Interior::new(
                &cells(places),
                &Vec::from_iter(ties),
                [outer, free],
                factors,
                total,
                !couplings.is_empty(),
            )
        });
        Self {
            interior,
            links: links.iter().filter_map(link).collect(),
            bends: bends.iter().map(bend).collect(),
            hinges: hinges.iter().map(hinge).collect(),
            membranes: Membranes::new(step, &membranes, places, &matrix),
            others: tabled,
            couplings: couplings
                .iter()
                .map(|&it| CouplingTerm::new(step, it, places, &matrix, (&own_mass, &rigids)))
                .collect(),
            rods: rods.iter().map(|it| RodTerm::new(step, it, places, &matrix)).collect(),
            rigids,
            roles,
            total,
            own_mass,
            before: vec![Vector::ZERO; free],
            mask,
            diagonal: (0..free as u32).map(|node| matrix.slot([node; 2])).collect(),
            rigidity: (RIGIDITY * total * reach).min(MOST_RIGIDITY * lightest),
            lightest,
            inertia: vec![Inertia::default(); free],
            frequency: None,
            weight: 0.0,
            is_struck: false,
            is_guess: false,
            is_in_flight: false,
            mass: vec![0.0; free],
            goal: vec![Vector::ZERO; free],
            start: vec![Vector::ZERO; particles.len()],
            drift: vec![Vector::ZERO; particles.len()],
            particles,
            free,
            matrix,
            preconditioner,
            is_due: false,
        }
    }
}

impl<const N: usize> Wiring<N> {
    fn new<const D: usize>(
        index: u32,
        particles: [u32; N],
        places: &[[u32; 2]],
        matrix: &Assembly<D>,
    ) -> Self {
        let nodes = particles.map(|particle| places[particle as usize][1]);
        Self { index, nodes, slots: nodes.map(|a| nodes.map(|b| matrix.slot([a, b]))) }
    }
}
