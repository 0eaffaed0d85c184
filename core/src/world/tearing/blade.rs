//! Cuts. A strand parts at the particle that is nearest to the blade, and a sheet along the nearest sides of its triangles.

use std::collections::BTreeSet;

use super::fan::{Face, Fan, Side};
use crate::collision::geometry::{Bounds, point_triangle};
use crate::{Controls, Item, Model, Vector};

/// A share of a length that is over any rounding.
const TIE: f64 = 1e-9;

/// A triangle, or in 2D a segment.
struct Blade<const D: usize> {
    corners: [Vector<D>; 3],
    /// Of any length. It is 0 for a blade that has no size, and so crosses nothing.
    normal: Vector<D>,
    bounds: Bounds<D>,
}

impl<const D: usize> Blade<D> {
    fn new([a, b, c]: [Vector<D>; 3]) -> Self {
        let (corners, normal) = match D {
            2 => ([a, b, b], (b - a).perpendicular()),
            _ => ([a, b, c], (b - a).cross(c - a)),
        };
        let bounds = Bounds::around(corners);
        Self { corners, normal, bounds: bounds.grown(TIE * (bounds.high - bounds.low).length()) }
    }

    fn height(&self, point: Vector<D>) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    /// The share of the way along a segment at which it crosses that, if it does.
    fn crossing(&self, ends: [Vector<D>; 2]) -> Option<f64> {
        let [from, to] = ends.map(|end| self.height(end));
        let crosses = (from > 0.0) != (to > 0.0) && self.bounds.overlaps(&Bounds::around(ends));
        let share = crosses.then(|| from / (from - to))?;
        let gap = point_triangle(ends[0].lerp(ends[1], share), self.corners).distance;
        (gap <= TIE * (ends[1] - ends[0]).length()).then_some(share)
    }

    /// Whether a face is on the side of its normal. That goes by its farthest corner, so a cut along a row of cells is straight.
    fn is_above(&self, face: &Face, at: &[Vector<D>]) -> bool {
        let heights = face.membrane.particles.map(|it| self.height(at[it as usize]));
        let [low, high] =
            [f64::min, f64::max].map(|pick| heights.into_iter().fold(heights[0], pick));
        low + high > TIE * (high - low)
    }
}

/// The sides that a cut runs along, each by the families of its ends, since those are split as it goes.
#[derive(Default)]
struct Kerf(BTreeSet<[u32; 2]>);

impl Kerf {
    fn key<const D: usize>(model: &Model<D>, ends: [u32; 2]) -> [u32; 2] {
        let [a, b] = ends.map(|end| model.lineage.family(end));
        [a.min(b), a.max(b)]
    }

    fn sides<const D: usize>(&self, model: &Model<D>, fan: &Fan) -> Vec<Vec<usize>> {
        fan.sides(|far| self.0.contains(&Self::key(model, [fan.particle, far])))
    }
}

impl<const D: usize> Controls<'_, D> {
    /// Parts all that a blade with these `corners` crosses, but for what is rigid, solid or wholly fixed.
    pub(in crate::world) fn cut(&mut self, corners: [Vector<D>; 3]) {
        let (blade, at) = (Blade::new(corners), &self.state.positions);
        let crossed = self.model.links.live().filter_map(|(index, link)| {
            Some((index, blade.crossing(link.ends.map(|end| at[end as usize]))?))
        });
        let (mut touched, mut corners) = (BTreeSet::new(), BTreeSet::new());
        for (index, share) in Vec::from_iter(crossed) {
            let index = self.model.lineage.latest(Item::Link(index));
            let link = self.model.links[index as usize];
            if !self.model.links.is_live(index) || self.model.rigid_at(link.ends[0]).is_some() {
                continue;
            }
            let mut fans = link.ends.map(|end| self.fan(end));
            let faces =
                Vec::from_iter(fans[0].faces.iter().filter(|it| it.rim.contains(&link.ends[1])));
            if fans.iter().all(|fan| fan.is_solid(self.model)) {
                continue;
            }
            if link.collide && !faces.is_empty() {
                touched.extend(faces.iter().map(|it| it.triangle));
                corners.extend(faces.iter().flat_map(|it| it.membrane.particles));
            } else if !link.ends.iter().all(|&end| self.model.pinned[end as usize]) {
                fans.rotate_left((share > 0.5).into());
                if !self.is_severed(&fans[0]) {
                    self.part_link(index, &fans);
                }
            }
        }
        self.slit(&blade, &touched, corners);
    }

    /// Whether a strand has been parted at this particle already. A blade that stays there would otherwise whittle it away.
    fn is_severed(&self, fan: &Fan) -> bool {
        let links = fan.items.iter().filter(|it| matches!(it, Item::Link(_)));
        links.count() == 1 && self.model.lineage.is_torn(fan.particle)
    }

    /// Cuts between the faces on the two sides of a blade, where it has `touched` either. Those have these `corners`.
    fn slit(&mut self, blade: &Blade<D>, touched: &BTreeSet<u32>, mut corners: BTreeSet<u32>) {
        let (mut kerf, mut sides) = (Kerf::default(), Vec::new());
        for &corner in &corners {
            let (fan, at) = (self.fan(corner), &self.state.positions);
            for (far, faces) in fan.inner_spokes() {
                let is_parted =
                    faces.iter().any(|it| blade.is_above(it, at) != blade.is_above(faces[0], at));
                if is_parted
                    && faces.iter().any(|it| touched.contains(&it.triangle))
                    && kerf.0.insert(Kerf::key(self.model, [corner, far]))
                {
                    sides.push([corner, far]);
                }
            }
        }
        // One side alone cannot open in the middle of a sheet, so it is carried on by another.
        for ends @ [near, far] in sides {
            let (fans, at) = (ends.map(|end| self.fan(end)), &self.state.positions);
            if fans.iter().all(|fan| kerf.sides(self.model, fan).len() == 1) {
                let turn = |&other: &u32| fans[0].way(other, at).dot(fans[0].way(far, at));
                let onward = fans[0]
                    .inner_spokes()
                    .map(|it| it.0)
                    .min_by(|a, b| turn(a).total_cmp(&turn(b)));
                kerf.0.extend(onward.map(|it| Kerf::key(self.model, [near, it])));
                corners.extend(onward);
            }
        }
        let ends = BTreeSet::from_iter(kerf.0.iter().flatten().copied());
        corners.retain(|&it| ends.contains(&self.model.lineage.family(it)));
        corners.into_iter().for_each(|corner| while self.open(corner, blade, &kerf) {});
    }

    /// Takes one side from a `particle`, if a kerf leaves it several. It stays on its own side of the blade.
    fn open(&mut self, particle: u32, blade: &Blade<D>, kerf: &Kerf) -> bool {
        let (fan, at) = (self.fan(particle), &self.state.positions);
        let (sides, own) =
            (kerf.sides(self.model, &fan), blade.height(at[particle as usize]) > 0.0);
        let claim = |side: &&Vec<usize>| {
            side.iter().filter(|&&it| blade.is_above(&fan.faces[it], at) == own).count()
        };
        let Some(side) = sides.iter().min_by_key(claim).filter(|_| sides.len() > 1) else {
            return false;
        };
        let faces = side.iter().map(|&it| Item::Triangle(fan.faces[it].triangle)).collect();
        self.split_off(&fan, &Side::Faces(side.clone())).or_else(|| self.tear_out(faces)).is_some()
    }
}
