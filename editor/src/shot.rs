//! One moment of a scene as the viewport needs it, whether it comes from the document, a running
//! world or a recording. In 2D every z is 0.

use std::collections::BTreeSet;
use std::sync::Arc;

use sinew_core::{Link, Mark, Shape, Statistics, UnionFind, Vector, World};
use sinew_replay::{Cast, ViewFrame};
use sinew_scenes::{AnyWorld, Piece, Simulation};

/// What exists, which changes far less often than where it is.
#[derive(Default)]
pub struct Ensemble {
    pub particles: Vec<Actor>,
    /// Only their ends, and whether they collide, can be relied on.
    pub links: Vec<Link>,
    pub triangles: Vec<[u32; 3]>,
    /// Whether each link lies between two triangles of a sheet, and so need not be drawn.
    pub is_woven_in: Vec<bool>,
}

/// What a particle is like.
#[derive(Clone, Copy, Default)]
pub struct Actor {
    pub object: u32,
    pub mass: f64,
    pub radius: f64,
    pub is_pinned: bool,
    /// Whether it is on no edge.
    pub is_loose: bool,
    /// The number of all that it is linked to. A body keeps its number as others are born.
    pub body: u32,
    /// Whether its body has edges and is pinned throughout.
    pub is_wall: bool,
    /// Whether its body has a loose particle, as a shell has its weight. Its faces are then see-through.
    pub is_cage: bool,
}

impl Ensemble {
    fn new(mut particles: Vec<Actor>, links: Vec<Link>, triangles: Vec<[u32; 3]>) -> Arc<Self> {
        let mut sets = UnionFind::new(particles.len());
        for link in &links {
            sets.join(link.ends[0], link.ends[1]);
            link.ends.iter().for_each(|&end| particles[end as usize].is_loose &= !link.collide);
        }
        // For each body, by its first particle: its number, and whether it is a wall.
        let (mut bodies, mut count) = (vec![None; particles.len()], 0..);
        for (index, actor) in (0..).zip(&mut particles) {
            let body =
                bodies[sets.find(index) as usize].get_or_insert_with(|| (count.next(), true));
            body.1 &= actor.is_pinned && !actor.is_loose;
            actor.body = body.0.unwrap_or_default();
        }
        for (index, actor) in (0..).zip(&mut particles) {
            actor.is_wall = bodies[sets.find(index) as usize].is_some_and(|body| body.1);
        }
        let cages = BTreeSet::from_iter(
            particles.iter().filter(|actor| actor.is_loose).map(|actor| actor.body),
        );
        particles.iter_mut().for_each(|actor| actor.is_cage = cages.contains(&actor.body));
        let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let sheets = triangles.iter().filter(|corners| !particles[corners[0] as usize].is_cage);
        let mut sides =
            Vec::from_iter(sheets.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(unordered)));
        sides.sort_unstable();
        let is_shared = |side: [u32; 2]| {
            sides.get(sides.partition_point(|other| *other < side) + 1) == Some(&side)
        };
        let is_woven_in = links.iter().map(|link| is_shared(unordered(link.ends))).collect();
        Arc::new(Self { particles, links, triangles, is_woven_in })
    }

    /// Makes `known` the ensemble of this cast of the same run, unless it is that already.
    pub fn follow(known: &mut Arc<Self>, cast: Cast<'_>) {
        if (known.particles.len(), known.links.len()) != (cast.mass.len(), cast.links.len()) {
            let actor =
                |i: usize| Actor::new(cast.object[i], cast.mass[i], cast.radius[i], cast.pinned[i]);
            let particles = (0..cast.mass.len()).map(actor).collect();
            *known = Self::new(particles, cast.links.to_vec(), cast.triangles.to_vec());
        }
    }
}

impl Actor {
    fn new(object: u32, mass: f64, radius: f64, is_pinned: bool) -> Self {
        Self { object, mass, radius, is_pinned, is_loose: true, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Shot {
    pub ensemble: Arc<Ensemble>,
    pub positions: Vec<Vector<3>>,
    pub shapes: Vec<Shape<3>>,
    /// Only a simulation has this.
    pub detail: Option<Detail>,
}

/// What the overlays and the hand tools show.
pub struct Detail {
    pub hash: u64,
    pub backend: String,
    pub strands_fed: Option<u64>,
    pub velocities: Vec<Vector<3>>,
    /// How much longer each link is than at rest, as a share of that.
    pub strains: Vec<f32>,
    pub asleep: Vec<bool>,
    pub held: Vec<u32>,
    pub zoned: Vec<u32>,
    /// Empty unless they were asked for.
    pub contacts: Vec<Vector<3>>,
    pub grabs: Vec<(u32, Vector<3>)>,
    pub steering: Vec<(u32, Vector<3>)>,
}

impl Shot {
    /// The objects as they are drawn in the document.
    pub fn of_pieces(pieces: &[Piece]) -> Self {
        let (mut shot, mut actors, mut links, mut triangles) =
            (Self::default(), vec![], vec![], vec![]);
        for (object, Piece { part, shape, radius, .. }) in (0..).zip(pieces) {
            let (first, count) = (actors.len() as u32, part.particles.len() as u32);
            // A plugin's indices have not been checked before its scene is started.
            let is_sound = |members: &[u32]| members.iter().all(|&member| member < count);
            for mut link in part.links.iter().copied().filter(|link| is_sound(&link.ends)) {
                link.ends = link.ends.map(|end| first + end);
                links.push(link);
            }
            let faces = part.triangles.iter().filter(|corners| is_sound(*corners));
            triangles.extend(faces.map(|corners| corners.map(|corner| first + corner)));
            for particle in &part.particles {
                actors.push(Actor::new(object, particle.mass, *radius, particle.pinned));
                shot.positions.push(particle.position);
            }
            shot.shapes.extend(shape.map(|shape| match shape {
                Shape::Plane { point, normal } => {
                    Shape::Plane { point, normal: normal.direction() }
                }
                other => other,
            }));
        }
        Self { ensemble: Ensemble::new(actors, links, triangles), ..shot }
    }

    pub fn of_frame(frame: &ViewFrame, ensemble: Arc<Ensemble>) -> Self {
        Self {
            ensemble,
            positions: frame.positions.clone(),
            shapes: frame.shapes.clone(),
            detail: None,
        }
    }

    /// A simulation as it stands, after a tick that gave these `statistics`.
    pub fn of_simulation(
        simulation: &Simulation,
        ensemble: Arc<Ensemble>,
        statistics: &Statistics,
        contacts: Vec<Vector<3>>,
    ) -> Self {
        let mut detail = Detail {
            hash: simulation.hash(),
            backend: simulation.backend().to_owned(),
            strands_fed: simulation.strands_fed(),
            velocities: Vec::new(),
            strains: Vec::new(),
            asleep: Vec::new(),
            held: statistics.marked(Mark::Held).collect(),
            zoned: statistics.marked(Mark::InImpactZone).collect(),
            contacts,
            grabs: Vec::new(),
            steering: Vec::new(),
        };
        let (positions, shapes) = match simulation.world() {
            AnyWorld::Two(world) => detail.read(world),
            AnyWorld::Three(world) => detail.read(world),
        };
        Self { ensemble, positions, shapes, detail: Some(detail) }
    }

    /// The mean place of the particles that are `wanted`, if there are any.
    pub fn centre(&self, wanted: impl Fn(&Actor) -> bool) -> Option<Vector<3>> {
        let members =
            self.positions.iter().zip(&self.ensemble.particles).filter(|(_, actor)| wanted(actor));
        let (sum, count) =
            members.fold((Vector::ZERO, 0.0), |(sum, count), (&at, _)| (sum + at, count + 1.0));
        (count > 0.0).then(|| sum / count)
    }
}

impl Detail {
    /// Takes what it needs from a world, and returns the positions and shapes.
    fn read<const D: usize>(&mut self, world: &World<D>) -> (Vec<Vector<3>>, Vec<Shape<3>>) {
        let state = world.state();
        let lift =
            |vectors: &[Vector<D>]| Vec::from_iter(vectors.iter().map(|vector| vector.resized()));
        let strain = |(link, &rest): (&Link, &f64)| {
            let [a, b] = link.ends.map(|end| state.positions[end as usize]);
            if rest > 0.0 { ((b - a).length() / rest - 1.0) as f32 } else { 0.0 }
        };
        self.velocities = lift(&state.velocities);
        self.strains = world.model().links.iter().zip(&state.rest_lengths).map(strain).collect();
        self.asleep =
            (0..state.positions.len()).map(|particle| state.is_asleep(particle)).collect();
        self.grabs = state.grabs().map(|(particle, target)| (particle, target.resized())).collect();
        self.steering =
            state.steering().map(|(object, wanted)| (object, wanted.resized())).collect();
        (lift(&state.positions), state.shapes.iter().map(|shape| shape.resized()).collect())
    }
}
