//! A solid's material, and the solids that closed surfaces bound.
#![expect(dead_code, reason = "the key `material` is read by the schema, before the struct is")]

use sinew_core::limits::MAX_CELLS;
use sinew_core::{Part, Solid, Vector};

use super::shell::{Shell, shells};
use crate::format::fault::Step;
use crate::schema::Preset;
use crate::{Fault, parameters};

/// The Poisson's ratio that goes with `young`, when it is not given.
const POISSON: f64 = 0.3;

#[rustfmt::skip]
const FILLINGS: &[Preset] = &[
    Preset::new("jelly", &[("young", 1e4), ("poisson", 0.45), ("density", 1050.0), ("damping", 2e-3)]),
    Preset::new("foam", &[("young", 5e4), ("poisson", 0.2), ("density", 30.0), ("damping", 2e-3)]),
    Preset::new("silicone", &[("young", 2e5), ("poisson", 0.48), ("density", 1100.0), ("damping", 5e-4)]),
    Preset::new("rubber", &[("young", 2e6), ("poisson", 0.49), ("density", 1100.0), ("damping", 1e-4)]),
    Preset::new("nylon", &[("young", 3e9), ("poisson", 0.39), ("density", 1140.0), ("damping", 1e-5)]),
    Preset::new("steel", &[("young", 2e11), ("poisson", 0.3), ("density", 7850.0), ("damping", 1e-6)]),
];

parameters! {
    /// What a solid is filled with.
    pub(crate) struct Filling {
        /// A [preset](#presets), for the keys that are left out.
        material: Option<String> = presets(FILLINGS),
        /// Young's modulus.
        young: Option<f64> = unit("Pa").at_least(0.0),
        /// Poisson's ratio, which goes with `young`. Left out, 0.3.
        poisson: Option<f64> = at_least(0.0).at_most(0.499),
        /// In place of those two: twice Lamé's μ, the stiffness against any change of shape.
        modulus: f64 = default(2e4).unit("Pa").at_least(0.0),
        /// With it: Lamé's λ, the further stiffness against a change of volume.
        bulk: f64 = default(2e4).unit("Pa").at_least(0.0),
        /// Mass per volume, on top of the skin's.
        pub density: f64 = default(0.0).unit("kg/m³").at_least(0.0),
        /// Its dashpots are this times its stiffness.
        damping: f64 = default(0.002).unit("s").at_least(0.0),
        /// About the most finite elements that it is cut into. None is finer than its faces.
        cells: u32 = default(150).at_least(1.0).at_most(MAX_CELLS.into()),
    }
}

impl Filling {
    /// Refuses keys that disagree. `has` says whether its object's table gives the one at a path.
    pub fn check(&self, has: &dyn Fn(&[&str]) -> bool) -> Result<(), Fault> {
        let given = |keys: &[&'static str]| keys.iter().copied().find(|key| has(&["solid", key]));
        let fault = match given(&["modulus", "bulk"]).zip(given(&["young", "poisson", "material"]))
        {
            Some((lame, other)) => {
                let problem = format!("`{lame}` and `{other}` both give the stiffness");
                Fault::new(problem, "use `young` and `poisson`, or `modulus` and `bulk`").at(lame)
            }
            None if self.young.is_none() && self.poisson.is_some() => {
                Fault::new("`poisson` without `young`", "add `young`").at("poisson")
            }
            None => return Ok(()),
        };
        Err(fault.under(Step::Key("solid".to_owned())))
    }

    /// ```text
    /// 2μ = E / (1 + ν)        λ = 2μ ν / (1 − 2ν)
    /// ```
    fn solid(&self, faces: Vec<[u32; 3]>) -> Solid {
        let poisson = self.poisson.unwrap_or(POISSON);
        let (modulus, bulk) = match self.young.map(|young| young / (1.0 + poisson)) {
            Some(modulus) => (modulus, modulus * poisson / (1.0 - 2.0 * poisson)),
            None => (self.modulus, self.bulk),
        };
        let mut solid = Solid::new(faces, modulus, bulk, self.damping);
        (solid.density, solid.cells) = (self.density, self.cells);
        solid
    }

    /// Fills a part's closed surfaces. An error is a side that does not have exactly two triangles.
    pub fn fill<const D: usize>(&self, part: &mut Part<D>) -> Result<(), [u32; 2]> {
        self.solids(part).map(|solids| solids.into_iter().for_each(|solid| part.fill(solid)))
    }

    /// The solids that those bound. One that lies in the material of another bounds a cavity in that.
    pub fn solids<const D: usize>(&self, part: &Part<D>) -> Result<Vec<Solid>, [u32; 2]> {
        let at = |particle: u32| part.particles[particle as usize].position.resized();
        let mut shells = shells(&part.triangles, &at)?;
        shells.sort_by(|a, b| a.bounds[0][0].total_cmp(&b.bounds[0][0]));
        // The shells that a sweep along x is in, each with the solid that it is the outside of, if it is.
        let (mut solids, mut open) = (Vec::<Solid>::new(), Vec::<(&Shell, Option<usize>)>::new());
        for shell in &shells {
            open.retain(|(other, _)| other.bounds[1][0] > shell.bounds[0][0]);
            let point = shell.faces[0].iter().fold(Vector::ZERO, |sum, &i| sum + at(i) / 3.0);
            let host = open.iter().rfind(|it| it.0.surrounds(point, &at)).and_then(|it| it.1);
            open.push((shell, host.is_none().then_some(solids.len())));
            match host {
                Some(host) => {
                    solids[host].faces.extend(shell.faces.iter().map(|&[a, b, c]| [c, b, a]));
                    solids[host].lining += shell.faces.len();
                }
                None => solids.push(self.solid(shell.faces.clone())),
            }
        }
        Ok(solids)
    }
}
