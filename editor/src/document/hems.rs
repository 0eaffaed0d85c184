//! The open edges of a sheet, from corner to corner, and the seam between two of them.

use std::collections::BTreeMap;

use sinew_core::Vector;
use toml_edit::{Item, Value};

use super::draft::Draft;
use super::entries::{self, Section};
use super::tree;

/// A border has a corner where the cosine of its turn is under this.
const CORNER: f64 = 0.75;

/// A run of an object's border.
#[derive(Clone, PartialEq)]
pub struct Hem {
    pub object: usize,
    /// In order along it.
    pub particles: Vec<u32>,
    /// Whether it goes right round, with no corner.
    is_loop: bool,
}

impl Hem {
    /// The one that has the edge with these `ends`, if that is on one face.
    pub fn through(draft: &Draft, object: usize, ends: [u32; 2]) -> Self {
        let part = &draft.pieces()[object].part;
        let (mut faces, mut beside) = (BTreeMap::new(), BTreeMap::<u32, Vec<u32>>::new());
        for [a, b] in part.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            *faces.entry([a.min(b), a.max(b)]).or_insert(0) += 1;
        }
        for ([a, b], _) in faces.into_iter().filter(|it| it.1 == 1) {
            beside.entry(a).or_default().push(b);
            beside.entry(b).or_default().push(a);
        }
        let way = |[from, to]: [u32; 2]| {
            (part.particles[to as usize].position - part.particles[from as usize].position)
                .direction()
        };
        let onward = |[before, at]: [u32; 2]| {
            let &[first, second] = &beside.get(&at)?[..] else { return None };
            let next = if first == before { second } else { first };
            (way([before, at]).dot(way([at, next])) > CORNER).then_some(next)
        };
        let mut particles = Vec::from([ends[0].max(ends[1]), ends[0].min(ends[1])]);
        let mut is_loop = false;
        for _ in 0..2 {
            while let Some(next) =
                particles.last_chunk().and_then(|&it| onward(it)).filter(|_| !is_loop)
            {
                is_loop = next == particles[0];
                particles.extend((!is_loop).then_some(next));
            }
            particles.reverse();
        }
        particles.reverse();
        Self { object, particles, is_loop }
    }

    pub fn places<'a>(&'a self, draft: &'a Draft) -> impl Iterator<Item = Vector<3>> {
        self.particles.iter().map(|&it| draft.surface(self.object).positions[it as usize])
    }

    /// The same, in the order that keeps it nearest to an `other`, so that their seam has no twist.
    pub fn facing(mut self, other: &Self, draft: &Draft) -> Self {
        let (theirs, mut best) = (Vec::from_iter(other.places(draft)), (f64::INFINITY, Vec::new()));
        for _ in 0..2 {
            let distances = self.places(draft).map(|it| (it - theirs[0]).length());
            let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            self.particles.rotate_left(nearest.filter(|_| self.is_loop).map_or(0, |it| it.0));
            let opposite = |k: usize| theirs[k * (theirs.len() - 1) / (self.particles.len() - 1)];
            let sum: f64 = self
                .places(draft)
                .enumerate()
                .map(|(k, it)| (it - opposite(k)).length_squared())
                .sum();
            if sum < best.0 {
                best = (sum, self.particles.clone());
            }
            self.particles.reverse();
        }
        Self { particles: best.1, ..self }
    }
}

/// Adds a seam between two to the document that a `draft` is of, and returns its index.
pub fn sew(root: &mut Item, draft: &Draft, [a, b]: &[Hem; 2]) -> usize {
    let name = |hem: &Hem| Value::from(&draft.pieces()[hem.object].name);
    let list = |hem: &Hem| tree::list(hem.particles.iter().map(|&it| i64::from(it).into()));
    let keys = [("a", name(a)), ("particles", list(a)), ("b", name(b)), ("to", list(b))];
    let gather = (a.particles.len() != b.particles.len()).then(|| ("gather", true.into()));
    entries::add(root, Section::Joint, ["seam"; 2], keys.into_iter().chain(gather))
}
