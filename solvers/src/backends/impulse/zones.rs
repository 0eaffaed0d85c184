//! Rigid impact zones (Provot 1997): the particles of whatever still collides move as one body for a substep.
//!
//! A zone keeps its momentum and angular momentum, and moves by v + ω × r, which shortens no
//! distance inside it. Zones that share a particle merge, and each new motion is tested against
//! everything outside. They can only grow, so this ends. The next substep starts with none.

use std::collections::{BTreeMap, BTreeSet};

use sinew_core::{
    Constraint, ContactResponse, ContactScheme, Hazard, Mark, Stage, Substep, UnionFind, Vector,
};

use crate::linear::Matrix;
use crate::prebuilt::prebuilt;

/// Share of a zone's inertia that is added about every axis. Particles in a line have none about it.
const LEAST_INERTIA: f64 = 1e-9;

/// Rigid impact zones, the last resort when impulses do not settle a knot of collisions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImpactZones;

impl<const D: usize> ContactScheme<D> for ImpactZones {
    fn response(&self) -> Box<dyn ContactResponse<D>> {
        prebuilt!(response::<D>())
    }
}

fn response<const D: usize>() -> Box<dyn ContactResponse<D>> {
    Box::new(Zoning { is_spent: false })
}

struct Zoning {
    /// Whether this substep has had its zones.
    is_spent: bool,
}

/// How a zone may move, from most freely to least.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Freedom<const D: usize> {
    #[default]
    Turning,
    /// It turned too far for the gate to prove its inside safe.
    Sliding,
    /// It has met something that is not free, and goes at that velocity.
    Carried(Vector<D>),
}

impl<const D: usize> Freedom<D> {
    /// Between a script and a wall a zone stays with the wall, and the gate holds the script.
    fn least(self, other: Self) -> Self {
        match (self, other) {
            (Self::Carried(a), Self::Carried(b)) if b.length_squared() < a.length_squared() => {
                other
            }
            (Self::Carried(_), _) | (_, Self::Turning) => self,
            _ => other,
        }
    }
}

#[derive(Default)]
struct Zone<const D: usize> {
    particles: Vec<u32>,
    freedom: Freedom<D>,
}

impl<const D: usize> Zone<D> {
    fn move_rigidly(&self, step: &mut Substep<'_, D>) {
        let (mass, drift) = (&step.model.mass, &mut step.proposal.drift);
        let members = || self.particles.iter().map(|&particle| particle as usize);
        let total: f64 = members().map(|i| mass[i]).sum();
        let mean = |values: &[Vector<D>]| {
            members().fold(Vector::ZERO, |sum, i| sum + values[i] * mass[i]) / total
        };
        let (centre, velocity) = match self.freedom {
            Freedom::Carried(velocity) => (Vector::ZERO, velocity),
            _ => (mean(step.positions), mean(drift)),
        };
        let mut spin = Vector::ZERO;
        if self.freedom == Freedom::Turning {
            let (mut inertia, mut momentum, mut spread) = (Matrix::ZERO, Vector::ZERO, 0.0);
            for i in members() {
                let arm = (step.positions[i] - centre).resized::<3>();
                inertia += Matrix::identity(mass[i] * arm.length_squared());
                inertia += Matrix::outer(arm, arm * -mass[i]);
                momentum += arm.cross((drift[i] - velocity).resized::<3>()) * mass[i];
                spread += mass[i] * arm.length_squared();
            }
            inertia += Matrix::identity(LEAST_INERTIA * spread);
            spin = if spread > 0.0 { inertia.solve(momentum) } else { Vector::ZERO };
        }
        for i in members() {
            let swing = spin.cross((step.positions[i] - centre).resized::<3>());
            drift[i] = velocity + swing.resized();
        }
    }
}

/// The zones of a substep, each named by its first particle.
struct Zones<const D: usize> {
    sets: UnionFind,
    zones: BTreeMap<u32, Zone<D>>,
}

impl<const D: usize> Zones<D> {
    /// Takes in the hazards of the last survey, and returns the zones that must move anew.
    fn absorb(&mut self, step: &Substep<'_, D>, hazards: &[Hazard<D>]) -> BTreeSet<u32> {
        let is_free = |node: &u32| step.inverse_mass.get(*node as usize).is_some_and(|&w| w > 0.0);
        let motion = step.surroundings.nearby().motion;
        let mut changed = BTreeSet::new();
        for hazard in hazards {
            let nodes = hazard.pair.slots();
            let names: BTreeSet<u32> =
                nodes.into_iter().filter(is_free).map(|node| self.sets.find(node)).collect();
            let Some(&name) = names.first() else { continue };
            let was_whole =
                names.len() == 1 && self.zones.contains_key(&name) && !changed.contains(&name);
            let mut zone = Zone::default();
            for &other in &names {
                let lone = || Zone { particles: vec![other], ..Zone::default() };
                let mut part = self.zones.remove(&other).unwrap_or_else(lone);
                if part.particles.len() > zone.particles.len() {
                    std::mem::swap(&mut part.particles, &mut zone.particles);
                }
                zone.particles.extend(part.particles);
                zone.freedom = zone.freedom.least(part.freedom);
                self.sets.join(name, other);
                changed.remove(&other);
            }
            let before = zone.freedom;
            for node in nodes.into_iter().filter(|node| !is_free(node)) {
                let carrier = Freedom::Carried(motion.shift(node) / step.duration);
                zone.freedom = zone.freedom.least(carrier);
            }
            if was_whole {
                zone.freedom = zone.freedom.least(Freedom::Sliding);
            }
            changed.extend((!was_whole || zone.freedom != before).then_some(name));
            self.zones.insert(name, zone);
        }
        changed
    }
}

impl<const D: usize> Stage<D> for Zoning {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        step.statistics.count("impact_zones", 0);
        step.statistics.peak("largest_impact_zone", 0.0);
    }
}

impl<const D: usize> ContactResponse<D> for Zoning {
    fn respond(&mut self, _: &mut Substep<'_, D>, _: &mut [Box<dyn Constraint<D>>]) -> bool {
        self.is_spent = false;
        false
    }

    fn repair(
        &mut self,
        step: &mut Substep<'_, D>,
        hazards: &[Hazard<D>],
        _: &mut [Box<dyn Constraint<D>>],
    ) -> bool {
        if std::mem::replace(&mut self.is_spent, true) {
            return false;
        }
        let mut zones =
            Zones { sets: UnionFind::new(step.positions.len()), zones: BTreeMap::new() };
        let mut changed = zones.absorb(step, hazards);
        while !changed.is_empty() {
            changed.iter().for_each(|name| zones.zones[name].move_rigidly(step));
            step.surroundings.survey(&step.proposal.drift);
            changed = zones.absorb(step, &step.surroundings.hazards());
        }
        for zone in zones.zones.values() {
            step.statistics.count("impact_zones", 1);
            step.statistics.peak("largest_impact_zone", zone.particles.len() as f64);
            step.statistics.mark(Mark::InImpactZone, zone.particles.iter().copied());
        }
        !zones.zones.is_empty()
    }
}
