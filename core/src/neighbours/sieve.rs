//! Measures the pairs between two cells, to say which are listed.

use super::cell::{CAPACITY, Cell};
use super::entry::Side;
use crate::geometry::{Bounds, nearest_on_segment, point_triangle, segment_segment};
use crate::{Model, Pair, Placement};

/// Sorts pairs into listed and unlisted, and keeps the least squared distance of each sort.
pub(super) struct Sieve<'a, const D: usize> {
    model: &'a Model<D>,
    limit_squared: f64,
    pub nearest_listed: f64,
    pub nearest_unlisted: f64,
}

impl<'a, const D: usize> Sieve<'a, D> {
    pub fn new(model: &'a Model<D>, limit: f64) -> Self {
        let far = f64::INFINITY;
        Self { model, limit_squared: limit * limit, nearest_listed: far, nearest_unlisted: far }
    }

    /// Whether things at least this squared distance apart could be listed.
    #[inline]
    pub fn may_hold(&mut self, squared: f64) -> bool {
        let near = squared < self.limit_squared;
        if !near && squared < self.nearest_unlisted {
            self.nearest_unlisted = squared;
        }
        near
    }

    /// 1 if the pair is listed.
    #[inline]
    pub fn bit(&mut self, pair: Pair, squared: f64) -> u64 {
        let listed = self.may_hold(squared) && self.model.is_guarded(pair);
        if listed && squared < self.nearest_listed {
            self.nearest_listed = squared;
        }
        u64::from(listed)
    }

    pub fn points_and_pieces(
        &mut self,
        at: &Placement<'_, D>,
        cell: &Cell,
        other: Side<'_, D>,
    ) -> u64 {
        if D == 3 && other.0.is_patch() {
            self.points_and_faces(at, cell, other)
        } else {
            self.points_and_edges(at, cell, other)
        }
    }

    fn points_and_faces(
        &mut self,
        at: &Placement<'_, D>,
        cell: &Cell,
        (other, sweep): Side<'_, D>,
    ) -> u64 {
        let mut mask = 0;
        for (i, &node) in cell.points().iter().enumerate() {
            let point = Bounds::at(at.at(node));
            if !self.may_hold(sweep.bounds.gap_squared(&point)) {
                continue;
            }
            for (j, face) in other.faces().enumerate().filter(|(_, face)| !face.contains(&node)) {
                let corners = [at.at(face[0]), at.at(face[1]), at.at(face[2])];
                if self.may_hold(Bounds::around(corners).gap_squared(&point)) {
                    let distance = point_triangle(point.low, corners).distance;
                    mask |= self.bit(Pair::with_face(node, face), distance * distance)
                        << (CAPACITY * i + j);
                }
            }
        }
        mask
    }

    fn points_and_edges(
        &mut self,
        at: &Placement<'_, D>,
        cell: &Cell,
        (other, sweep): Side<'_, D>,
    ) -> u64 {
        let mut mask = 0;
        for (i, &node) in cell.points().iter().enumerate() {
            let point = at.at(node);
            if cell.probes >> i & 1 == 1
                && self.may_hold(sweep.bounds.gap_squared(&Bounds::at(point)))
            {
                for (j, &edge) in other.edges().iter().enumerate() {
                    let (_, offset) = nearest_on_segment(point, [at.at(edge[0]), at.at(edge[1])]);
                    mask |= self.bit(Pair::new([node; 2], edge), offset.length_squared())
                        << (CAPACITY * i + j);
                }
            }
        }
        mask
    }

    pub fn edges_and_edges(
        &mut self,
        at: &Placement<'_, D>,
        cell: &Cell,
        (other, sweep): Side<'_, D>,
        same: bool,
    ) -> u64 {
        let mut mask = 0;
        for (i, &edge) in cell.edges().iter().enumerate() {
            let ends = edge.map(|end| at.at(end));
            let bounds = Bounds::around(ends);
            if !self.may_hold(sweep.bounds.gap_squared(&bounds)) {
                continue;
            }
            for (j, &second) in other.edges().iter().enumerate().skip(if same { i + 1 } else { 0 })
            {
                let (pair, others) = (Pair::new(edge, second), second.map(|end| at.at(end)));
                if !pair.shares_a_node()
                    && self.may_hold(Bounds::around(others).gap_squared(&bounds))
                {
                    let distance = segment_segment(ends, others).distance;
                    mask |= self.bit(pair, distance * distance) << (CAPACITY * i + j);
                }
            }
        }
        mask
    }
}
