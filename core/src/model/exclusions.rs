//! Self-collision exclusion: the pairs that are so close along their links that they overlap by construction. A contact
//! response leaves such a pair alone; the gate does not.

use std::collections::VecDeque;
use std::sync::Arc;

use super::limits::MAX_CROWDING;
use crate::{CsrLists, Model, Pair};

/// Particles this many radii apart along the links, or fewer, overlap by construction. A half
/// circle as wide as the thickness is π radii long, so anything farther round a bend is a real fold.
const EXCLUSION_RADII: f64 = 3.0;

/// The nodes within `EXCLUSION_RADII` of each particle, sorted, if any particle has some. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusions(Option<Arc<CsrLists>>);

impl Exclusions {
    /// Also returns the first particle that has more than the limit allows. The search stops there.
    pub fn find<const D: usize>(model: &Model<D>, links_at: &CsrLists) -> (Self, Option<u32>) {
        let count = model.particle_count();
        let (mut lists, mut crowded) = (CsrLists::default(), None);
        let (distances, juniors) = (vec![f64::INFINITY; count], model.lineage.juniors());
        let mut walk =
            Walk { distances, juniors: CsrLists::new(count, juniors), ..Walk::default() };
        let family = |particle: u32| model.lineage.family(particle);
        for origin in 0..count as u32 {
            if crowded.is_none() && model.rigid_at(origin).is_none() {
                walk.spread(model, links_at, origin);
            }
            crowded = crowded.or((walk.reached.len() > MAX_CROWDING + 1).then_some(origin));
            walk.reached.sort_unstable();
            walk.reached.iter().for_each(|&it| walk.distances[it as usize] = f64::INFINITY);
            lists.push(walk.reached.drain(..).filter(|&it| family(it) != family(origin)));
        }
        // What is that near to an attached particle overlaps by construction what that is tied to.
        let pairs = || (0..count as u32).flat_map(|a| lists[a].iter().map(move |&b| (a, b)));
        let tied = pairs()
            .take_while(|_| !model.exemptions.nodes.is_empty())
            .flat_map(|(origin, near)| model.exemptions.of_node(near).map(move |it| (origin, it)));
        let mut all =
            Vec::from_iter(tied.filter(|it| it.0 != it.1).flat_map(|(a, b)| [(a, b), (b, a)]));
        if !all.is_empty() {
            all.retain(|it| (it.0 as usize) < count);
            all.extend(pairs());
            all.sort_unstable();
            lists = CsrLists::new(count, all.iter().copied());
        }
        (Self(lists.has_values().then(|| Arc::new(lists))), crowded)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn holds(&self, pair: Pair) -> bool {
        self.0.as_ref().is_some_and(|lists| is_listed(lists, pair))
    }
}

fn is_listed(lists: &CsrLists, pair: Pair) -> bool {
    let [a, b, c, d] = pair.slots();
    let related = |particle: u32| {
        let excluded = &lists[particle];
        let is_excluded = |other: u32| excluded.binary_search(&other).is_ok();
        is_excluded(c) || is_excluded(d) || (pair.has_face() && is_excluded(b))
    };
    (a as usize) < lists.iter().len() && (related(a) || (b != a && !pair.has_face() && related(b)))
}

/// Shortest paths along the links, by Bellman and Ford's queue. Links are mostly alike, so few particles join it twice.
/// A path steps over a tear, since what overlapped before that still does.
#[derive(Default)]
struct Walk {
    /// They are infinite for particles that have not been reached.
    distances: Vec<f64>,
    reached: Vec<u32>,
    /// The others of each family, at its first.
    juniors: CsrLists,
    queue: VecDeque<(u32, f64)>,
}

impl Walk {
    /// Goes as far as `EXCLUSION_RADII` from a particle, or until it is seen to be crowded.
    fn spread<const D: usize>(&mut self, model: &Model<D>, links_at: &CsrLists, origin: u32) {
        let range = EXCLUSION_RADII * model.radius[origin as usize];
        let is_fixed = |particle: u32| model.pinned[particle as usize];
        self.queue.clear();
        self.reach(model.lineage.family(origin), 0.0);
        while self.reached.len() <= MAX_CROWDING + 1
            && let Some((particle, gone)) = self.queue.pop_front()
        {
            if gone > self.distances[particle as usize] {
                continue;
            }
            for &link in &links_at[particle] {
                let link = &model.links[link as usize];
                let (distance, next) = (gone + link.rest, link.far_end(particle));
                // A wall needs no exclusions of its own, however finely it is drawn.
                if distance < range.min(self.distances[next as usize])
                    && !(is_fixed(origin) && is_fixed(particle) && is_fixed(next))
                {
                    self.reach(model.lineage.family(next), distance);
                }
            }
        }
    }

    /// Puts the whole of a `family` at a `distance`.
    fn reach(&mut self, family: u32, distance: f64) {
        for &member in [family].iter().chain(&self.juniors[family]) {
            let known = std::mem::replace(&mut self.distances[member as usize], distance);
            self.reached.extend(known.is_infinite().then_some(member));
            self.queue.push_back((member, distance));
        }
    }
}
