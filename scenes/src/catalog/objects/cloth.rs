//! The `cloth` kind: a woven sheet on a grid.
//!
//! Threads run along both sides, and each cell has one diagonal. The diagonals alternate, so the sheet
//! has no slant of its own, and they alone resist shear.

use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH};
use sinew_core::{Object, Particle};

use super::fabric::Fabric;
use super::sheet;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, Skin, parameters};

/// The stiffness in shear, as a share of `stretch`, when it is not given. A weave gives that way far more
/// easily than along its threads, which is what lets it drape.
const WEAVE_SHEAR: f64 = 0.1;

parameters! {
    /// A woven sheet, with threads along its two sides. The same material behaves alike at any
    /// resolution. It is for 3D scenes.
    pub(crate) struct Cloth {
        /// Where particle 0 starts.
        corner: Coordinates = place(),
        /// From `corner` along the first side.
        u: Coordinates = default([1.0, 0.0, 0.0]).shift(),
        /// From `corner` along the second side.
        v: Coordinates = default([0.0, 0.0, 1.0]).shift(),
        /// Particles along `u` and along `v`. They are numbered in rows along `u`.
        resolution: [u32; 2] = default([20, 20]).at_least(2.0).at_most(MAX_PARTICLES as f64),
        /// The stiffness in shearing, per radian. Left out, a tenth of `stretch`. It is limited to
        /// half of `stretch`, and to less if the cells are not square.
        shear: Option<f64> = unit("N/m").at_least(0.0),
        ..fabric: Fabric,
    }
}

impl Cloth {
    /// The corners of each cell, anticlockwise, starting at an end of its diagonal.
    fn cells(&self) -> impl Iterator<Item = [u32; 4]> {
        let [nu, nv] = self.resolution;
        (0..nv - 1).flat_map(move |j| {
            (0..nu - 1).map(move |i| {
                let mut corners = [0, nu, nu + 1, 1].map(|step| j * nu + i + step);
                corners.rotate_left((i + j) as usize % 2);
                corners
            })
        })
    }

    /// The moduli of the threads along `u` and `v` and of the diagonals, for cells whose sides have these
    /// squares. The diagonals stretch with the threads too, so the threads have that much less.
    fn moduli(&self, [uu, vv]: [f64; 2]) -> [f64; 3] {
        let stretch = self.fabric.stretch;
        let shear =
            self.shear.unwrap_or(WEAVE_SHEAR * stretch).min(0.5 * stretch * (uu / vv).min(vv / uu));
        // With its edges held a strip has this modulus, and with them free it then has `stretch`.
        let held = 0.5 * stretch + (0.25 * stretch * stretch + shear * shear).sqrt();
        [held - shear * uu / vv, held - shear * vv / uu, shear * (uu + vv) * (uu + vv) / (uu * vv)]
    }
}

/// How many times the plain stiffness the hinges on the threads along `u` and `v` and on the diagonals
/// need, for cells whose sides have these squares. A bent sheet eases itself by dimpling like a
/// chessboard, by a sixth if its cells are square. These give it its `bend` both ways all the same.
fn hinge_shares([uu, vv]: [f64; 2]) -> [f64; 3] {
    // What each sort of hinge adds to the stiffness of the dimples, and the sum that is aimed at.
    let plain = [uu * uu, vv * vv, (uu + vv) * (uu + vv)];
    let sum = (1.2 * plain.iter().sum::<f64>()).max(4.0 * plain[0].max(plain[1]));
    let [u, v] = [0, 1].map(|k| 2.0 / (1.0 + (1.0 - 4.0 * plain[k] / sum).sqrt()));
    [u, v, (sum - u * plain[0] - v * plain[1]) / plain[2]]
}

impl ObjectKind for Cloth {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn size(&self) -> Size {
        let [nu, nv] = self.resolution.map(u64::from);
        Size::new(nu * nv, 3 * nu * nv - 2 * (nu + nv) + 1)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let ([nu, nv], part) = (self.resolution, &mut object.part);
        let (u, v) = (self.u.nonzero::<D>("u")?, self.v.nonzero::<D>("v")?);
        let steps = [u / f64::from(nu - 1), v / f64::from(nv - 1)];
        let (squares, area) =
            (steps.map(|step| step.length_squared()), steps[0].cross(steps[1]).length());
        if area < 2.0 * MIN_LENGTH * squares[0].max(squares[1]).sqrt() {
            let advice = format!(
                "`u` and `v` must point different ways, with rows at least {:e} m apart",
                2.0 * MIN_LENGTH
            );
            return Err(Fault::new("a cloth with no width", advice).at("v"));
        }
        // A particle or a thread on the hem stands for half as much.
        let share =
            |index: u32, count: u32| if index == 0 || index + 1 == count { 0.5 } else { 1.0 };
        let grid = || (0..nv).flat_map(|j| (0..nu).map(move |i| (i, j)));
        part.particles.extend(grid().map(|(i, j)| {
            let place = self.corner.vector()
                + u * (f64::from(i) / f64::from(nu - 1))
                + v * (f64::from(j) / f64::from(nv - 1));
            Particle::free(place, self.fabric.density * area * share(i, nu) * share(j, nv))
        }));
        let [along_u, along_v, diagonal] = self.moduli(squares);
        let threads = grid().flat_map(|(i, j)| {
            let first = (i + 1 < nu).then_some((1, along_u * share(j, nv)));
            let second = (j + 1 < nv).then_some((nu, along_v * share(i, nu)));
            first
                .into_iter()
                .chain(second)
                .map(move |(step, modulus)| ([j * nu + i, j * nu + i + step], modulus))
        });
        for (ends @ [a, b], modulus) in
            threads.chain(self.cells().map(|[a, _, c, _]| ([a, c], diagonal)))
        {
            let rest = (part.particles[b as usize].position - part.particles[a as usize].position)
                .length();
            part.links.push(self.fabric.link(ends, rest, modulus, area));
        }
        let triangles = self.cells().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let [on_u, on_v, on_diagonal] = hinge_shares(squares);
        sheet::hinge(part, triangles, &self.fabric, |[a, b]| {
            match (a / nu == b / nu, a % nu == b % nu) {
                (true, _) => on_u,
                (_, true) => on_v,
                _ => on_diagonal,
            }
        });
        Ok(())
    }

    fn skin(&self) -> Option<Skin> {
        let ([nu, nv], corners) = (self.resolution, Vec::from_iter(self.cells().flatten()));
        let uv = |corner: &u32| {
            [(corner % nu) as f32 / (nu - 1) as f32, (corner / nu) as f32 / (nv - 1) as f32]
        };
        Some(Skin {
            particles: (0..nu * nv).collect(),
            polygon_sizes: vec![4; corners.len() / 4],
            uvs: corners.iter().map(uv).collect(),
            corners,
            ..Skin::default()
        })
    }
}
