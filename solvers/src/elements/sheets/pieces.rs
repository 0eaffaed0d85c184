//! Elements in groups of eight, cut into pieces of parallel work that add to their own nodes.
//!
//! Where a mesh is regular, up to eight elements are copies of one, each a node further on. Such a *run* loads and stores each
//! corner whole, where any other group goes a node at a time.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use sinew_core::lanes::{Eight, Lanes, WIDTH, Wide, prefetch};
use sinew_core::{Executor, Schedule};

use super::field::Field;

/// Fewest elements in a piece, unless it has them all. A product spends only some nanoseconds on each.
const CHUNK: usize = 512;

/// Pieces come in a multiple of this. Those that adjoin take turns, so two threads then have the same to do.
const ROUND: usize = 4;

/// Fewest elements in a run. With its other lanes spare, it then costs what they would in any other group.
const LEAST_RUN: usize = 4;

/// The nodes of an element in each lane.
#[repr(C)]
pub(super) struct Group<const N: usize, T> {
    nodes: [[u32; WIDTH]; N],
    is_run: bool,
    /// The eights that a field must have, to hold them all.
    eights: usize,
    pub data: T,
}

pub(super) struct Pieces<const N: usize, T> {
    pieces: Vec<Vec<Group<N, T>>>,
    schedule: Schedule,
    node_count: usize,
}

/// The order in which to number the nodes of a sheet. Every other one comes first, since a grid's diagonals alternate, and so it
/// repeats only after two.
pub(super) fn numbering(particles: &[u32]) -> Vec<u32> {
    (0..2).flat_map(|first| particles.iter().skip(first).step_by(2)).copied().collect()
}

/// The nodes of each corner in each lane, and the place of the element in each lane that has one.
type Seating<const N: usize> = ([[u32; WIDTH]; N], [Option<usize>; WIDTH]);

/// Seats the elements with these nodes: the runs, and then the rest.
fn seatings<const N: usize>(nodes: &[[u32; N]], node_count: usize) -> [Vec<Seating<N>>; 2] {
    let pattern = |&it: &usize| nodes[it].map(|node| node.wrapping_sub(nodes[it][0]));
    let mut order = Vec::from_iter(0..nodes.len());
    order.sort_by_cached_key(|it| (pattern(it), nodes[*it][0]));
    let (mut runs, mut rest) = (Vec::new(), Vec::new());
    for mut alike in order.chunk_by(|a, b| pattern(a) == pattern(b) && nodes[*a] != nodes[*b]) {
        while let [first, later @ ..] = alike {
            let (corners, lane) =
                (nodes[*first], |it: usize| (nodes[it][0] - nodes[*first][0]) as usize);
            let (run, after) = alike.split_at(alike.partition_point(|&it| lane(it) < WIDTH));
            if run.len() >= LEAST_RUN && corners.iter().all(|&it| it as usize + WIDTH <= node_count)
            {
                let mut places = [None; WIDTH];
                run.iter().for_each(|&it| places[lane(it)] = Some(it));
                runs.push((corners.map(|node| std::array::from_fn(|k| node + k as u32)), places));
                alike = after;
            } else {
                rest.push(*first);
                alike = later;
            }
        }
    }
    // A sum that has just been stored is slow to load again, so runs in a row are taken far apart, as are the lanes of the rest.
    let stride = runs.len().div_ceil(WIDTH);
    let runs =
        Vec::from_iter((0..stride).flat_map(|first| runs[first..].iter().step_by(stride)).copied());
    rest.sort_unstable();
    let count = rest.len().div_ceil(WIDTH);
    let group = |first: usize| {
        let places = std::array::from_fn(|lane| rest.get(first + lane * count).copied());
        let corner = |k: usize| places.map(|it| nodes[it.unwrap_or(rest[first])][k]);
        (std::array::from_fn(corner), places)
    };
    [runs, (0..count).map(group).collect()]
}

impl<const N: usize, T: Default + Send> Pieces<N, T> {
    /// `seat` writes an element into its lane. A spare lane has default data and any nodes, and must add zeros.
    pub fn new<E>(
        node_count: usize,
        elements: &[E],
        nodes: impl Fn(&E) -> [u32; N],
        seat: impl Fn(&mut T, usize, &E),
    ) -> Self {
        let group = |elements: &[E], (nodes, places): Seating<N>, is_run: bool| {
            let mut data = T::default();
            for (lane, place) in places.into_iter().enumerate() {
                place.into_iter().for_each(|place| seat(&mut data, lane, &elements[place]));
            }
            let last = nodes.as_flattened().iter().fold(0, |last, &node| node.max(last));
            Group { nodes, is_run, eights: last as usize / WIDTH + 1, data }
        };
        let piece = |elements: &[E]| {
            let [runs, rest] = seatings(&Vec::from_iter(elements.iter().map(&nodes)), node_count);
            let all =
                runs.into_iter().map(|it| (it, true)).chain(rest.into_iter().map(|it| (it, false)));
            Vec::from_iter(all.map(|(seating, is_run)| group(elements, seating, is_run)))
        };
        // On a grid a piece is a strip, and should keep some rows, so their number goes with the root of the size.
        let count = (elements.len() / (ROUND * CHUNK)).isqrt() * ROUND;
        let size = elements.len().div_ceil(count.max(1)).max(1);
        let pieces = Vec::from_iter(elements.chunks(size).map(piece));
        let mut schedule = Schedule::default();
        schedule.plan(node_count, &pieces, |piece| {
            piece.iter().flat_map(|group| group.nodes.as_flattened()).copied()
        });
        Self { pieces, schedule, node_count }
    }

    pub fn groups(&mut self) -> impl Iterator<Item = &mut Group<N, T>> {
        self.pieces.iter_mut().flatten()
    }

    /// Calls `work` on every piece, whose runs come first, to add to these `fields`. Returns the greatest of its results and 0.
    #[inline(always)]
    pub fn run<const M: usize>(
        &mut self,
        exec: &Executor,
        fields: [&mut Field; M],
        work: impl Fn(&mut [Group<N, T>], [Sums<'_>; M]) -> f64 + Sync,
    ) -> f64 {
        let sums = fields.map(|field| {
            assert!(field.0.iter().all(|axis| WIDTH * axis.len() >= self.node_count));
            Sums(field.0.each_mut().map(|axis| axis.as_mut_ptr().cast()), PhantomData)
        });
        let nodes = &mut vec![(); self.node_count];
        // SAFETY: the work is not shown the schedule's values.
        unsafe { self.schedule.run(exec, 1, &mut self.pieces, nodes, |it, _, _| work(it, sums)) }
    }
}

/// A field that a piece adds to.
#[derive(Clone, Copy)]
pub(super) struct Sums<'a>([*mut f64; 3], PhantomData<&'a mut Field>);

// SAFETY: it can be reached only through the nodes of a group, a piece is shown only its own groups, and pieces that
// share a node take turns.
unsafe impl Sync for Sums<'_> {}

impl<const N: usize, T> Group<N, T> {
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(Some(&self.nodes));
    }

    pub fn is_run(&self) -> bool {
        self.is_run
    }

    /// One axis of a field at each corner. A kernel that is compiled apart for `RUN`s has no branch here, and so keeps
    /// more in registers.
    #[inline(always)]
    pub fn gather_axis<const RUN: bool, L: Lanes<Pack = Eight>>(
        &self,
        zero: L,
        axis: &[Eight],
    ) -> [L; N] {
        assert!(self.eights <= axis.len() && RUN == self.is_run);
        let (first, mut lanes) = (axis.as_ptr().cast::<f64>(), [zero; N]);
        for corner in 0..N {
            let (nodes, mut values) = (&self.nodes[corner], Eight::default());
            if RUN {
                // SAFETY: these are the corner's eight nodes, which the axis has.
                values.0 = unsafe { *first.add(nodes[0] as usize).cast() };
            } else {
                for lane in 0..WIDTH {
                    // SAFETY: likewise, for one node.
                    values.0[lane] = unsafe { *first.add(nodes[lane] as usize) };
                }
            }
            lanes[corner] = zero.load(&values);
        }
        lanes
    }

    /// Adds to one axis of the sum at one corner of each element.
    #[inline(always)]
    pub fn add_axis<const RUN: bool, L: Lanes<Pack = Eight>>(
        &self,
        sums: Sums<'_>,
        axis: usize,
        corner: usize,
        value: L,
    ) {
        assert!(RUN == self.is_run);
        let (first, nodes) = (sums.0[axis], &self.nodes[corner]);
        if RUN {
            // SAFETY: these are the corner's eight nodes. They were planned, so the field has them, and no other piece is at them.
            let sum: &mut [f64; WIDTH] = unsafe { &mut *first.add(nodes[0] as usize).cast() };
            *sum = (value.load(&Eight(*sum)) + value).pack().0;
        } else {
            let value = value.pack();
            for lane in 0..WIDTH {
                // SAFETY: likewise, for one node.
                unsafe { *first.add(nodes[lane] as usize) += value.0[lane] };
            }
        }
    }

    #[inline(always)]
    pub fn gather<L: Lanes<Pack = Eight>>(&self, zero: L, field: &Field) -> [Wide<L, 3>; N] {
        let ([x, y, z], mut wide) = (&field.0, [Wide([zero; 3]); N]);
        if self.is_run {
            let [x, y, z] = [
                self.gather_axis::<true, L>(zero, x),
                self.gather_axis::<true, L>(zero, y),
                self.gather_axis::<true, L>(zero, z),
            ];
            for corner in 0..N {
                wide[corner] = Wide([x[corner], y[corner], z[corner]]);
            }
        } else {
            assert!(self.eights <= x.len().min(y.len()).min(z.len()));
            let [x, y, z]: [*const f64; 3] =
                [x.as_ptr().cast(), y.as_ptr().cast(), z.as_ptr().cast()];
            for corner in 0..N {
                wide[corner] = zero.gather(
                    &self.nodes[corner],
                    // SAFETY: each axis has the node.
                    #[inline(always)]
                    |i| unsafe {
                        [*x.add(i as usize), *y.add(i as usize), *z.add(i as usize)].into()
                    },
                );
            }
        }
        wide
    }

    #[inline(always)]
    pub fn add<L: Lanes<Pack = Eight>>(&self, sums: Sums<'_>, corner: usize, value: Wide<L, 3>) {
        if self.is_run {
            self.add_axis::<true, L>(sums, 0, corner, value.0[0]);
            self.add_axis::<true, L>(sums, 1, corner, value.0[1]);
            self.add_axis::<true, L>(sums, 2, corner, value.0[2]);
        } else {
            let value = value.pack();
            for (lane, &node) in self.nodes[corner].iter().enumerate() {
                for k in 0..3 {
                    // SAFETY: as for one axis.
                    unsafe { *sums.0[k].add(node as usize) += value.0[k].0[lane] };
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use sinew_core::with_lanes;

    use super::*;

    #[test]
    fn runs_and_other_groups_add_what_a_plain_loop_does_on_any_threads() {
        let count = 20_003;
        let regular = (0..count - 40).filter(|i| i % 11 != 3).map(|i| [i, i + 1, i + 40]);
        let elements = Vec::from_iter(regular.chain((0..99).map(|i| [i * 7, i * i, count - 1])));
        let (mut values, mut expected) = (Field::zero(count as usize), Field::zero(count as usize));
        (0..count).for_each(|i| values.set(i, [1.0, f64::from(i), -f64::from(i % 13)].into()));
        elements.iter().for_each(|&[a, b, c]| expected.add(c, values.get(a) + values.get(b)));
        let seat = |weights: &mut Eight, lane: usize, _: &[u32; 3]| weights.0[lane] = 1.0;
        let mut pieces = Pieces::new(count as usize, &elements, |&it| it, seat);
        assert!(pieces.groups().filter(|it| it.is_run).count() > 2200);
        for threads in [1, 3] {
            let mut found = Field::zero(count as usize);
            pieces.run(&Executor::new(threads).unwrap(), [&mut found], |groups, [sums]| {
                with_lanes!(zero => for group in groups.iter() {
                    let [a, b, _] = group.gather(zero, &values);
                    group.add(sums, 2, (a + b) * zero.load(&group.data));
                });
                0.0
            });
            assert!(found.equals(&expected));
        }
    }
}
