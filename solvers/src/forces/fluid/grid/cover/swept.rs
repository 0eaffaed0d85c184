//! The markers of sheets, strands and loose particles: a cross-section, swept over a face, an edge or a point.

use sinew_core::Vector;

use super::super::marker::Anchor;
use super::super::quadrature::Node;
use super::super::slender::Slender;
use super::{Cover, Shapes};
use crate::forces::fluid::patch::area_of;

impl<const D: usize> Cover<'_, D> {
    /// Sweeps a `section`, which lies along these `axes`, over an edge or a face of this `size`. Their order takes up a `part` of the
    /// element's.
    fn sweep<const N: usize>(
        &mut self,
        corners: [u32; N],
        size: f64,
        (section, axes): (&[Node], &[Vector<D>]),
        part: [f64; 2],
        rod: Option<Vector<D>>,
    ) {
        let radius = self.radius(corners[0]);
        for ([order, gap], weights, share) in self.spots(corners) {
            let anchor = Anchor::of(&corners, &weights);
            let centre = anchor.blend(|i| self.view.state.positions[i]);
            let slender = rod.map(|axis| Slender { radius, rod: Some((size * share, axis)) });
            for (k, node) in section.iter().enumerate() {
                let place =
                    axes.iter().zip(node.offset.0).fold(centre, |sum, (&axis, it)| sum + axis * it);
                let order = part[0] + part[1] * (order + gap * k as f64 / section.len() as f64);
                self.add(
                    order,
                    anchor,
                    place,
                    [node.surface, node.volume].map(|it| it * size * share),
                    slender,
                );
            }
        }
    }

    pub(super) fn sheet(&mut self, shapes: &mut Shapes<D>, face: &[u32; 3]) {
        let section = shapes.section(self.grid, 1, self.radius(face[0]), true);
        let area = area_of(face, &self.view.model.rest_positions).length();
        let normal = area_of(face, &self.view.state.positions).direction();
        self.sweep(*face, area, (section, &[normal]), [0.0, 1.0], None);
    }

    pub(super) fn strand(
        &mut self,
        shapes: &mut Shapes<D>,
        ends @ [a, b]: [u32; 2],
        part: [f64; 2],
    ) {
        let (section, rest) = (
            shapes.section(self.grid, D - 1, self.radius(a), true),
            &self.view.model.rest_positions,
        );
        let (length, axes) = (
            (rest[b as usize] - rest[a as usize]).length(),
            (self.at(b) - self.at(a)).direction().basis(),
        );
        self.sweep(
            ends,
            length,
            (section, &axes[1..]),
            part,
            Some(axes[0]).filter(|_| D == 3 && section.len() == 1),
        );
    }

    /// A loose particle, or the half of one that is `outward`.
    pub(super) fn bead(
        &mut self,
        shapes: &mut Shapes<D>,
        particle: u32,
        outward: Vector<D>,
        part: [f64; 2],
    ) {
        let (radius, rotation) =
            (self.radius(particle), self.body.map(|it| it.2).unwrap_or_default());
        let section = shapes.section(self.grid, D, radius, true);
        let slender = Slender { radius, rod: (D == 2).then_some((1.0, Vector::ZERO)) };
        for (k, node) in section.iter().enumerate() {
            let offset = rotation.apply(node.offset).resized::<D>();
            let side = (offset.dot(outward) / (0.1 * self.grid.cells.cell)).clamp(-1.0, 1.0);
            let share = if outward == Vector::ZERO { 1.0 } else { 0.5 + 0.5 * side };
            let (order, sizes) =
                (part[0] + part[1] * k as f64 / section.len() as f64, [node.surface, node.volume]);
            let slender =
                Some(slender).filter(|_| section.len() == 1 && (D == 3 || outward == Vector::ZERO));
            self.add(
                order,
                Anchor::of(&[particle], &[1.0]),
                self.at(particle) + offset,
                sizes.map(|it| it * share),
                slender,
            );
        }
    }
}
