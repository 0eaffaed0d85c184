//! The directors of the rods' links, from one substep to the next.

use crate::{Director, Executor, Model, Rod, RodEdge, State, Vector};

/// Rods in a piece of parallel work.
const CHUNK: usize = 16;

impl<const D: usize> State<D> {
    /// Keeps the directors of the rods that a `filled` model solves, and gives those their first if they have none.
    pub(super) fn direct_rods(&mut self, filled: &Model<D>) {
        let last = std::mem::take(&mut self.warm.directors);
        let kept =
            |link: u32| last.get(link as usize).copied().filter(|it| it.direction != Vector::ZERO);
        for rod in &filled.rods {
            let own = Option::<Vec<_>>::from_iter(rod.links.iter().map(|it| kept(it.link)));
            let own =
                own.unwrap_or_else(|| rod.first_directors(filled, &self.positions, self.tick == 0));
            self.warm.directors.resize(filled.links.len(), Director::default());
            rod.links
                .iter()
                .zip(own)
                .for_each(|(it, own)| self.warm.directors[it.link as usize] = own);
        }
    }

    /// Carries them through a substep of so many `seconds` to these `ends`.
    pub(super) fn carry_directors(
        &mut self,
        exec: &Executor,
        model: &Model<D>,
        ends: &[Vector<D>],
        seconds: f64,
    ) {
        if model.rods.is_empty() {
            return;
        }
        let carried = exec.ranges(model.rods.len(), CHUNK, |range| {
            Vec::from_iter(
                model.rods[range].iter().flat_map(|rod| self.carried(rod, ends, seconds)),
            )
        });
        for (link, director) in
            model.rods.iter().flat_map(|rod| &rod.links).zip(carried.into_iter().flatten())
        {
            self.warm.directors[link.link as usize] = director;
        }
    }

    fn carried(&self, rod: &Rod, ends: &[Vector<D>], seconds: f64) -> Vec<Director> {
        let (mut directors, mut edges) = (Vec::<Director>::new(), Vec::<RodEdge>::new());
        for (link, edge) in rod.links.iter().zip(rod.edges(&self.positions, &self.warm.directors)) {
            let last = self.warm.directors[link.link as usize];
            let proposed = if last.spin.is_finite() { last.spin * seconds } else { 0.0 };
            let turn = link.clamped_turn(&edge, &self.positions, |i| ends[i]).unwrap_or(proposed);
            let edge = edge.carried(link.between(|i| ends[i]), turn);
            directors.push(Director { direction: edge.director, spin: turn / seconds, ..last });
            edges.push(edge);
        }
        for (k, joint) in rod.joints.iter().enumerate() {
            let [before, after] = rod.sides(k);
            let near =
                directors[k].twist + (directors[after].spin - directors[before].spin) * seconds;
            directors[k].twist = joint.twist([&edges[before], &edges[after]], near);
        }
        directors
    }
}
