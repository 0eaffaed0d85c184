//! What can tear, and how near it is to that.
//!
//! ```text
//! wear = strain / tear_strain
//! ```
//!
//! A membrane's strain is the greater of its two threads'. Shear does not count.
//!
//! A real thing breaks at its weakest place, and the rest holds until the relief arrives. One that is exactly even would shatter.
//! So a body that breaks has a *respite*, in which it is stronger, except at the tips of its cracks. The last link at a
//! broken end stays so, since with no damping it would swing back to the very strain that it broke at.

use std::collections::BTreeSet;

use crate::collision::geometry::Bounds;
use crate::model::NONE;
use crate::model::topology::other_end;
use crate::{Item, Membrane, Model, State, Topology, Vector};

/// How many times as strong a body of springs is in its respite, ...
const SPRINGS_SPARED: f64 = 1.05;

/// ... and a strand or a sheet. Their recoil overshoots by about a third where their mass is lumped, as a real one would not.
const SPARED: f64 = 1.5;

/// A respite lasts while a wave crosses the body this often, and its dashpots let go.
const CROSSINGS: f64 = 8.0;

/// A dashpot has let go after this many of its time constants.
const RELAXED: f64 = 3.0;

/// The longest respite, in seconds.
const LONGEST: f64 = 1.0;

/// The links and membranes that have a `tear_strain`. It is scratch.
#[derive(Default)]
pub(crate) struct Frail {
    runs: Vec<Run>,
}

/// Some of one body.
#[derive(Default)]
struct Run {
    body: u32,
    /// How many times as strong they are as their `tear_strain` says: as a rule, and in a respite.
    strengths: [f64; 2],
    /// Each with its ends, and one over its `tear_strain`.
    links: Vec<(u32, [u32; 2], f64)>,
    /// The same with their corners and their threads.
    membranes: Vec<(Item, [u32; 3], Threads, f64)>,
}

/// A membrane's [`threads`](Membrane::threads).
type Threads = [[f64; 2]; 2];

/// Something whose wear is over 1.
pub(crate) struct Worn {
    pub item: Item,
    pub body: u32,
    /// The last tick of that body's respite, if this breaks.
    pub respite: u64,
}

/// The particles that have two neighbours in one family.
fn tips<const D: usize>(model: &Model<D>, topology: &Topology) -> BTreeSet<u32> {
    let torn = BTreeSet::from_iter(model.lineage.juniors().flat_map(<[u32; 2]>::from));
    let (mut seen, mut tips) = (BTreeSet::new(), BTreeSet::new());
    for particle in torn {
        let neighbours = topology.edges_at[particle]
            .iter()
            .map(|&it| other_end(model.edges[it as usize], particle));
        tips.extend(neighbours.filter(|&it| !seen.insert((it, model.lineage.family(particle)))));
    }
    tips
}

impl Run {
    /// Each of its own with its wear, when it is so many times as strong.
    fn wear<'a, const D: usize>(
        &'a self,
        state: &'a State<D>,
        strength: f64,
    ) -> impl Iterator<Item = (Item, f64)> {
        let (at, weight) =
            (|particle: u32| -> Vector<D> { state.positions[particle as usize] }, 1.0 / strength);
        let links = self.links.iter().map(move |&(index, [a, b], scale)| {
            let rest = state.rest_lengths[index as usize];
            let strain = if rest > 0.0 { (at(b) - at(a)).length() / rest - 1.0 } else { 0.0 };
            (Item::Link(index), strain * scale * weight)
        });
        links.chain(self.membranes.iter().map(move |&(item, [a, b, c], threads, scale)| {
            let (first, second) = (at(b) - at(a), at(c) - at(a));
            let [u, v] = threads.map(|[s, t]| (first * s + second * t).length_squared());
            (item, (u.max(v).sqrt() - 1.0) * scale * weight)
        }))
    }
}

impl Frail {
    pub fn of<const D: usize>(model: &Model<D>, topology: &Topology) -> Self {
        let (mut frail, tips) = (Self::default(), tips(model, topology));
        let mut has_bends = vec![false; topology.bodies.iter().len()];
        model
            .bends
            .live()
            .for_each(|(_, it)| has_bends[topology.body[it.particles[1] as usize] as usize] = true);
        // What is wholly fixed to the ground bears nothing, and several islands may have copies of it.
        let is_frail = |strain: f64, nodes: &[u32]| {
            strain.is_finite() && nodes.iter().any(|&it| model.mount(it) != Some(NONE))
        };
        for (index, it) in
            model.links.live().filter(|(_, it)| is_frail(it.tear_strain, &it.ends) && !it.is_rod())
        {
            let body = topology.body[it.ends[0] as usize];
            let is_broken =
                |&end: &u32| topology.links_at[end].len() == 1 && model.lineage.is_torn(end);
            let strengths = match has_bends[body as usize] {
                _ if it.ends.iter().any(is_broken) => [SPARED; 2],
                true => [1.0, SPARED],
                false => [1.0, SPRINGS_SPARED],
            };
            let run = frail.run(body, strengths);
            run.links.push((index, it.ends, 1.0 / it.tear_strain));
        }
        // A loose crumb of one triangle has no smaller pieces to part into.
        let is_crumb = |corners: [u32; 3]| {
            corners.iter().all(|&it| topology.faces_at[it].len() == 1 && model.mount(it).is_none())
                && corners.iter().any(|&it| model.lineage.is_torn(it))
        };
        for (table, kind) in model.elements.iter().zip(0..).filter(|it| it.0.holds::<Membrane>()) {
            let all =
                table.live().filter_map(|(index, _)| Some((index, table.get::<Membrane>(index)?)));
            for (index, it) in all.filter(|(_, it)| {
                is_frail(it.tear_strain, &it.particles) && !is_crumb(it.particles)
            }) {
                let is_at_a_tip = it.particles.iter().any(|corner| tips.contains(corner));
                let run = frail.run(
                    topology.body[it.particles[0] as usize],
                    [1.0, if is_at_a_tip { 1.0 } else { SPARED }],
                );
                run.membranes.push((
                    Item::Element { kind, index },
                    it.particles,
                    it.threads,
                    1.0 / it.tear_strain,
                ));
            }
        }
        frail
    }

    /// The run to add to.
    fn run(&mut self, body: u32, strengths: [f64; 2]) -> &mut Run {
        let last = self.runs.pop_if(|it| (it.body, it.strengths) == (body, strengths));
        self.runs.push_mut(last.unwrap_or(Run { body, strengths, ..Run::default() }))
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Each with its wear.
    fn wear<'a, const D: usize>(
        &'a self,
        topology: &Topology,
        state: &'a State<D>,
    ) -> impl Iterator<Item = (Item, f64)> + use<'a, D> {
        let spared =
            BTreeSet::from_iter(state.respites.iter().map(|it| topology.body[it.0 as usize]));
        self.runs.iter().flat_map(move |run| {
            run.wear(state, run.strengths[usize::from(spared.contains(&run.body))])
        })
    }

    pub fn worst<const D: usize>(&self, topology: &Topology, state: &State<D>) -> f64 {
        self.wear(topology, state)
            .fold(0.0, |worst, (_, wear)| if wear > worst { wear } else { worst })
    }

    /// The worst first, with ties in the order of the model.
    pub fn worn<const D: usize>(
        &self,
        model: &Model<D>,
        topology: &Topology,
        state: &State<D>,
    ) -> Vec<Worn> {
        let mut worn = Vec::from_iter(self.wear(topology, state).filter(|it| it.1 > 1.0));
        worn.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut sizes = vec![None; topology.bodies.iter().len()];
        let each = |(item, _)| {
            let body = topology.body[model.nodes_of(item)[0] as usize];
            let size = *sizes[body as usize].get_or_insert_with(|| {
                let bounds = Bounds::around(
                    topology.bodies[body].iter().map(|&i| state.positions[i as usize]),
                );
                (bounds.high - bounds.low).length()
            });
            let ticks = (relief(model, item, size).min(LONGEST) * model.rate).ceil() as u64;
            Worn { item, body, respite: state.tick + ticks }
        };
        worn.into_iter().map(each).collect()
    }

    /// The worst wear at each particle. It is empty if nothing can tear.
    pub fn at_particles<const D: usize>(&self, model: &Model<D>, state: &State<D>) -> Vec<f64> {
        let mut worst = vec![0.0f64; if self.is_empty() { 0 } else { model.particle_count() }];
        for (item, wear) in self.runs.iter().flat_map(|run| run.wear(state, run.strengths[0])) {
            model
                .nodes_of(item)
                .iter()
                .for_each(|&i| worst[i as usize] = worst[i as usize].max(wear));
        }
        worst
    }
}

/// The seconds of respite for a body of this `size`, if all of that is like one link or membrane.
fn relief<const D: usize>(model: &Model<D>, item: Item, size: f64) -> f64 {
    let (stiffness, relaxation, spacing) = match item {
        Item::Element { kind, index } => match model.elements[kind as usize].get::<Membrane>(index)
        {
            Some(it) => (it.stretch, it.damping, (2.0 * it.area).sqrt()),
            None => return 0.0,
        },
        _ => {
            let it = &model.links[item.address()[1] as usize];
            (it.stiffness, it.damping / it.stiffness, it.rest)
        }
    };
    let mass = model.nodes_of(item).iter().map(|&i| model.mass[i as usize]).fold(0.0, f64::max);
    CROSSINGS * size / spacing * (mass / stiffness).sqrt() + RELAXED * relaxation
}
