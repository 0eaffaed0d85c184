//! What a program can read of a simulation, in the same terms for both dimensions.
//!
//! Particles, links and triangles go by their numbers in the world, which never change.

use std::collections::BTreeSet;

use sinew_core::{Contact, Figures, Overlap, RayHit, Table, Vector};

use super::{AnyWorld, Error, Simulation};
use crate::{Fault, Look, Revisions, Skin};

impl Simulation {
    /// 2 or 3: how many numbers make a vector.
    pub fn dimension(&self) -> usize {
        match self.world {
            AnyWorld::Two(_) => 2,
            AnyWorld::Three(_) => 3,
        }
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u64 {
        either!(&self.world, world => world.state().tick)
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        either!(&self.world, world => world.time())
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        either!(&self.world, world => world.model().rate)
    }

    /// How long the scene asks to be run, in seconds. It can be stepped for longer.
    pub fn duration(&self) -> f64 {
        self.info().world.duration
    }

    /// A digest of every bit of the state.
    pub fn hash(&self) -> u64 {
        either!(&self.world, world => world.state().hash())
    }

    /// Where each particle is, in metres, with [`dimension`](Self::dimension) numbers to a particle.
    /// One that has been removed keeps its last place.
    pub fn positions(&self) -> &[f64] {
        either!(&self.world, world => Vector::flatten(&world.state().positions))
    }

    /// Each particle's velocity, in m/s, in the same layout.
    pub fn velocities(&self) -> &[f64] {
        either!(&self.world, world => Vector::flatten(&world.state().velocities))
    }

    /// Where one particle is, unless it does not exist or has been removed.
    pub fn position(&self, particle: u32) -> Option<&[f64]> {
        self.row(self.positions(), particle)
    }

    /// Its velocity, likewise.
    pub fn velocity(&self, particle: u32) -> Option<&[f64]> {
        self.row(self.velocities(), particle)
    }

    fn row<'a>(&self, vectors: &'a [f64], particle: u32) -> Option<&'a [f64]> {
        let row = vectors.chunks(self.dimension()).nth(particle as usize);
        row.filter(|_| either!(&self.world, world => !world.model().is_removed(particle)))
    }

    /// Each particle's mass, in kilograms.
    pub fn masses(&self) -> &[f64] {
        either!(&self.world, world => &world.model().mass)
    }

    /// The particle that a tear or a cut has split this one from, if any has.
    pub fn parent(&self, particle: u32) -> Option<u32> {
        either!(&self.world, world => world.model().parent_of(particle))
    }

    /// For each particle, the greatest strain at it as a share of the `tear_strain`. It is empty if nothing can tear.
    pub fn wear(&mut self) -> Vec<f64> {
        either!(&mut self.world, world => world.wear())
    }

    /// Each particle's radius, in metres.
    pub fn radii(&self) -> &[f64] {
        either!(&self.world, world => &world.model().radius)
    }

    /// Each object's name, in the order of the scene.
    pub fn names(&self) -> &[String] {
        either!(&self.world, world => &world.model().names)
    }

    /// An object's place among the [names](Self::names), by which contacts and rays refer to it.
    pub fn object(&self, name: &str) -> Result<u32, Error> {
        let member = self.info().directory.members.get(name);
        member.map(|member| member.index).ok_or_else(|| {
            let fault = Fault::unknown("object", name, self.names().iter().map(String::as_str));
            Error::UnknownObject { name: name.to_owned(), advice: fault.advice }
        })
    }

    /// The particles that an object has now, in rising order.
    pub fn particles(&self, object: &str) -> Result<Vec<u32>, Error> {
        Ok(self.particles_of(self.object(object)?).collect())
    }

    /// Only those that were spawned are looked for, since the rest are in one range.
    pub(super) fn particles_of(&self, object: u32) -> impl Iterator<Item = u32> {
        let (directory, owners) = (&self.info().directory, self.owners());
        let name = self.names().get(object as usize);
        let built = name.into_iter().flat_map(|name| directory.members[name].particles.clone());
        let later = directory.particles() as u32..owners.len() as u32;
        let spawned = later.filter(move |&particle| owners[particle as usize] == object);
        built.chain(spawned).filter(|&particle| self.position(particle).is_some())
    }

    /// Some `particles`, and all that have been split from them, in order. A copy always comes after its parent.
    pub(super) fn with_copies(&self, particles: &[u32]) -> Vec<u32> {
        let mut all = BTreeSet::from_iter(particles.iter().copied());
        either!(&self.world, world => for [copy, parent] in world.model().copies_from(0) {
            if all.contains(&parent) {
                all.insert(copy);
            }
        });
        all.into_iter().collect()
    }

    /// Each particle's object.
    fn owners(&self) -> &[u32] {
        either!(&self.world, world => &world.model().object)
    }

    /// The springs and rods that an object has now: the number of each, and its two particles.
    pub fn links(&self, object: &str) -> Result<Vec<(u32, [u32; 2])>, Error> {
        self.rows_of(object, either!(&self.world, world => &world.model().links), |link| link.ends)
    }

    /// The same for its triangles, whose corners run anticlockwise as seen from outside.
    pub fn triangles(&self, object: &str) -> Result<Vec<(u32, [u32; 3])>, Error> {
        self.rows_of(object, either!(&self.world, world => &world.model().triangles), |&face| face)
    }

    /// The live rows whose first particle is the object's.
    fn rows_of<T, const N: usize>(
        &self,
        object: &str,
        table: &Table<T>,
        particles: impl Fn(&T) -> [u32; N],
    ) -> Result<Vec<(u32, [u32; N])>, Error> {
        let (object, owners) = (self.object(object)?, self.owners());
        let rows = table.live().map(|(index, row)| (index, particles(row)));
        Ok(rows.filter(|(_, particles)| owners[particles[0] as usize] == object).collect())
    }

    /// Where things touch, with their objects and the force between them. In 2D, z is 0.
    pub fn contacts(&mut self) -> Vec<Contact<3>> {
        either!(&mut self.world, world => world.contacts().iter().map(|contact| contact.resized()).collect())
    }

    /// The first surface that a ray meets within `max_distance` metres. The length of `direction` does
    /// not matter. In 2D, z is 0.
    pub fn cast_ray(
        &mut self,
        origin: &[f64],
        direction: &[f64],
        max_distance: f64,
    ) -> Result<Option<RayHit<3>>, Error> {
        let (origin, direction) = (self.vector(origin)?, self.vector(direction)?);
        Ok(either!(&mut self.world, world => {
            let hit = world.cast_ray(origin.resized(), direction.resized(), max_distance);
            hit.map(|hit| hit.resized())
        }))
    }

    /// The physical totals of the present frame.
    pub fn figures(&mut self) -> Figures {
        either!(&mut self.world, world => world.figures())
    }

    /// Its least gap and worst strain, and no other figures.
    #[doc(hidden)]
    pub fn extremes(&mut self) -> Figures {
        either!(&mut self.world, world => world.extremes())
    }

    /// Checks the present frame for edges that overlap, independently of the gate.
    pub fn audit(&self) -> Result<(), Overlap> {
        either!(&self.world, world => world.audit())
    }

    /// The world as it is now, in its own dimension.
    pub fn world(&self) -> &AnyWorld {
        &self.world
    }

    /// What was left out of the files that the scene imports, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.loaded.warnings
    }

    /// The name of the backend.
    #[doc(hidden)]
    pub fn backend(&self) -> &str {
        &self.info().solver.backend
    }

    /// The revision of each part of the program that it now uses.
    #[doc(hidden)]
    pub fn revisions(&self) -> &Revisions {
        &self.loaded.revisions
    }

    /// The polygons that an object was made from, if it came from a file. Every index in it is valid.
    #[doc(hidden)]
    pub fn skin(&self, object: u32) -> Option<&Skin> {
        self.info().objects.get(object as usize)?.skin.as_ref()
    }

    /// Its colours and its camera, as they are now.
    #[doc(hidden)]
    pub fn look(&self) -> Look {
        let info = self.info();
        Look {
            colours: info.objects.iter().map(|it| it.colour).collect(),
            camera: info.camera.clone(),
        }
    }

    /// How many strands have had their last particle fed, over all emitters, or `None` if the
    /// scene has no emitter.
    #[doc(hidden)]
    pub fn strands_fed(&self) -> Option<u64> {
        let objects = &self.info().objects;
        objects.iter().find_map(|object| object.particles_per_strand)?;
        let mut born = vec![0_u64; objects.len()];
        let fed = self.owners().iter().zip(0..).filter(|it| self.parent(it.1).is_none());
        fed.for_each(|(&owner, _)| born[owner as usize] += 1);
        let strands = born
            .iter()
            .zip(objects)
            .filter_map(|(born, object)| born.checked_div(object.particles_per_strand?.into()));
        Some(strands.sum())
    }
}
