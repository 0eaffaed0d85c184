//! Where a thing breaks that is worn through.
//!
//! After a substep each body breaks only at its worst place, which may relieve the rest, and at the tips of the cracks that it has.
//!
//! A sheet parts along the sides that the most strain pulls open:
//!
//! ```text
//! opening = Σ max(0, strain / tear_strain) sin² θ        over both threads, each at an angle θ to the side
//! ```

use std::collections::BTreeSet;

use super::Tear;
use super::fan::{Face, Fan, Side};
use super::frail::Worn;
use crate::model::incidence::Incidence;
use crate::{Controls, Item, Model, Vector};

/// The opening at a crack's tip counts this many times. Its stress is far above what the triangles round it can show.
const AT_A_TIP: f64 = 2.0;

/// A piece of up to this many triangles is a crumb, ...
const CRUMB: usize = 4;

/// ... and the opening of a crack that would part one counts this much. Little can pull on it, so that would relieve nothing.
const AT_A_CRUMB: f64 = 0.1;

/// Of the spokes of a fan, this many are tried.
const TRIES: usize = 4;

/// A way for a sheet to part at one particle.
struct Crack {
    fan: Fan,
    /// The far ends of the spokes that it runs along.
    lips: Vec<u32>,
    opening: f64,
}

impl Crack {
    /// The best that divides a fan, with the particles `at` these places.
    fn best<const D: usize>(
        fan: Fan,
        model: &Model<D>,
        incidence: &Incidence,
        at: &[Vector<D>],
    ) -> Option<Self> {
        if fan.sides(|_| false).len() > 1 {
            return Some(Self { fan, lips: Vec::new(), opening: f64::INFINITY });
        }
        let opening = |(far, faces): (u32, Vec<&Face>)| {
            let across = |Face { membrane: it, .. }: &Face| {
                let threads = it.threads_at(&it.particles.map(|i| at[i as usize]));
                let each = threads.map(Vector::length_and_direction).map(|(length, way)| {
                    (length - 1.0).max(0.0) * way.across(fan.way(far, at)).length_squared()
                });
                (each[0] + each[1]) / it.tear_strain
            };
            (far, faces.iter().copied().map(across).sum::<f64>() / faces.len() as f64)
        };
        let mut spokes = Vec::from_iter(fan.inner_spokes().map(opening));
        spokes.sort_by(|a, b| b.1.total_cmp(&a.1));
        spokes.truncate(TRIES);
        let mut cracks = Vec::new();
        for (place, &(first, opening)) in spokes.iter().enumerate() {
            if fan.sides(|far| far == first).len() > 1 {
                cracks.push((vec![first], opening));
                continue;
            }
            // Inside a sheet it needs a second, which should carry straight on.
            cracks.extend(spokes[..place].iter().map(|&(second, other)| {
                let straightness = 0.5 - 0.5 * fan.way(second, at).dot(fan.way(first, at));
                (vec![first, second], 0.5 * (opening + other) * straightness)
            }));
        }
        for (lips, opening) in &mut cracks {
            let mut sides = fan.sides(|far| lips.contains(&far)).into_iter();
            let is_crumb = |side: Vec<usize>| is_crumb(model, incidence, &fan, side[0], lips);
            *opening *= if sides.any(is_crumb) { AT_A_CRUMB } else { 1.0 };
        }
        let (lips, opening) = cracks.into_iter().reduce(|a, b| if b.1 > a.1 { b } else { a })?;
        Some(Self { fan, lips, opening })
    }
}

/// Whether a crack to these `lips` would leave one `face` of a fan in a crumb.
fn is_crumb<const D: usize>(
    model: &Model<D>,
    incidence: &Incidence,
    fan: &Fan,
    face: usize,
    lips: &[u32],
) -> bool {
    let (mut piece, mut next) = (vec![Item::Triangle(fan.faces[face].triangle)], 0);
    while let Some(&[a, b, c]) = piece.get(next).map(|&it| model.nodes_of(it))
        && piece.len() <= CRUMB
    {
        let holds = |side: &[u32; 2]| {
            !(side.contains(&fan.particle) && side.iter().any(|it| lips.contains(it)))
        };
        for item in [[a, b], [b, c], [c, a]]
            .into_iter()
            .filter(holds)
            .flat_map(|it| incidence.joining(model, it))
        {
            piece.extend(
                (matches!(item, Item::Triangle(_)) && !piece.contains(&item)).then_some(item),
            );
        }
        next += 1;
    }
    piece.len() <= CRUMB
}

impl<const D: usize> Controls<'_, D> {
    /// Breaks some of what is `worn`, which has the worst first.
    pub(in crate::world) fn rupture(&mut self, worn: Vec<Worn>) -> Vec<Tear<D>> {
        let (mut tears, [mut broken, mut relieved]) =
            (Vec::new(), [const { BTreeSet::<u32>::new() }; 2]);
        for Worn { item, body, respite } in worn {
            let is_relieved = self.model.nodes_of(item).iter().any(|it| relieved.contains(it));
            let mut new = match item {
                _ if is_relieved || !self.model.is_live(item) => continue,
                Item::Link(_) if broken.contains(&body) => continue,
                Item::Link(index) => Vec::from_iter(self.snap(index)),
                _ => self.rip(item, broken.contains(&body)),
            };
            let Some(first) = new.first_mut() else { continue };
            first.respites.extend(self.model.nodes_of(item).iter().map(|&it| (it, respite)));
            self.state.respites.extend(&first.respites);
            broken.insert(body);
            let lost = new.iter().flat_map(|tear| &tear.removed);
            relieved.extend(lost.flat_map(|&it| self.model.nodes_of(it)));
            tears.extend(new);
        }
        tears
    }

    /// A strand breaks at an end of a link, on the side where it is more strained.
    fn snap(&mut self, index: u32) -> Option<Tear<D>> {
        let mut fans = self.model.links[index as usize].ends.map(|end| self.fan(end));
        let strain = |fan: &Fan| {
            let others =
                fan.items.iter().filter(|&&it| matches!(it, Item::Link(other) if other != index));
            let stretch = |&it: &Item| {
                let [a, b] =
                    [0, 1].map(|k| self.state.positions[self.model.nodes_of(it)[k] as usize]);
                (b - a).length() / self.state.rest_lengths[it.address()[1] as usize]
            };
            others.map(stretch).fold(0.0, f64::max)
        };
        let [first, second] = fans.each_ref().map(strain);
        fans.rotate_left((second > first).into());
        self.part_link(index, &fans)
    }

    /// Parts a link at the first of the `fans` at its ends that a strand runs on through. The copy takes the link, so whatever holds
    /// that particle stays on the other side. Any other link has no mass of its own, and is removed.
    pub(super) fn part_link(&mut self, index: u32, fans: &[Fan; 2]) -> Option<Tear<D>> {
        let link = self.model.links[index as usize];
        let split = fans.iter().find_map(|fan| {
            let far = link.far_end(fan.particle);
            let is_strand =
                link.collide && fan.faces.is_empty() && fan.has_bend_from(self.model, far);
            is_strand.then(|| self.split_off(fan, &Side::Strand(far)))?
        });
        split.or_else(|| self.tear_out(vec![Item::Link(index)]))
    }

    /// A sheet cracks at a corner of a `membrane`, which may have to be a crack's tip.
    fn rip(&mut self, membrane: Item, needs_tip: bool) -> Vec<Tear<D>> {
        let (mut cracks, mut triangle) = (Vec::new(), None);
        for corner in self.model.nodes_of(membrane).to_vec() {
            let fan = self.fan(corner);
            triangle = fan
                .faces
                .iter()
                .find(|it| it.item == membrane)
                .map(|it| Item::Triangle(it.triangle));
            let is_tip = fan.is_tip(self.model);
            if (is_tip || !needs_tip) && !fan.is_solid(self.model) {
                let weight = if is_tip { AT_A_TIP } else { 1.0 };
                let crack =
                    Crack::best(fan, self.model, self.edits.incidence, &self.state.positions);
                cracks.extend(crack.map(|it| Crack { opening: weight * it.opening, ..it }));
            }
        }
        cracks.sort_by(|a, b| b.opening.total_cmp(&a.opening));
        for Crack { fan, lips, .. } in cracks {
            let mut sides = fan.sides(|far| lips.contains(&far));
            let own = sides.iter().position(|it| it.iter().any(|&k| fan.faces[k].item == membrane));
            let Some(own) = own.filter(|_| sides.len() > 1) else { continue };
            if let Some(tear) = self.split_off(&fan, &Side::Faces(sides.swap_remove(own))) {
                let others = lips.into_iter().flat_map(|lip| self.part_at_a_point(lip));
                return [tear].into_iter().chain(others).collect();
            }
        }
        Vec::from_iter(
            (!needs_tip).then(|| self.tear_out(vec![triangle.unwrap_or(membrane)])).flatten(),
        )
    }

    /// A crack that has come to a hem or to another crack leaves two sides that meet only at a `particle`. That stays with the side that has most
    /// pins, or else is largest.
    fn part_at_a_point(&mut self, particle: u32) -> Option<Tear<D>> {
        let (fan, model) = (self.fan(particle), &**self.model);
        let claim = |side: &Vec<usize>| {
            let rims = side.iter().flat_map(|&face| fan.faces[face].rim);
            (rims.filter(|&it| model.pinned[it as usize]).count(), side.len())
        };
        let sides = fan.sides(|_| false);
        let least = sides.iter().min_by_key(|it| claim(it)).filter(|_| sides.len() > 1)?.clone();
        self.split_off(&fan, &Side::Faces(least))
    }
}
