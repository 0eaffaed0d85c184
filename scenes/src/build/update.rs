//! Builds again only the tables that an override touches.
//!
//! Tables depend on each other through the [`Context`] alone: the rate, gravity, the shapes of the
//! objects and the totals. So while those hold, the result is that of building the whole scene. Where
//! they do not, or anything is wrong, the whole scene is built, and that finds the first error.

use std::sync::Arc;

use super::usage::{Meter, Usage};
use super::{Build, forces, inputs, look, objects, settings, solver};
use crate::format::document::assign::Edit;
use crate::plugin::registry::Factories;
use crate::{Context, Scene, SceneError};

impl<const D: usize> Build<D> {
    /// See [`AnyBuild::follow`](super::AnyBuild::follow).
    pub(super) fn follow(
        &mut self,
        scene: &Scene,
        edit: Option<&Edit>,
        factories: &Factories<D>,
    ) -> Result<bool, SceneError> {
        if edit.and_then(|edit| self.update(scene, edit, factories)).is_none() {
            *self = Self::new(scene, factories, self.info.repairs.clone())?;
            return Ok(false);
        }
        let solver = &self.info.solver;
        let has_rigids = self.objects.iter().any(|object| object.rigid.is_some());
        let has_rods = self.objects.iter().any(|object| object.rod != Default::default());
        Ok(solver.integrator.is_none()
            && !has_rigids
            && !has_rods
            && self.forces.iter().all(|(force, _)| force.medium().is_none())
            && !factories.backends[&*solver.backend].0.may_refuse)
    }

    /// Gives `None` if the whole scene must be built.
    fn update(&mut self, scene: &Scene, edit: &Edit, factories: &Factories<D>) -> Option<()> {
        let (rate, gravity) = (self.info.solver.rate, self.gravity());
        if !["object", "force", "input"].contains(&edit.key.as_str()) {
            self.info.world = settings::world::<D>(scene).ok()?;
            self.info.camera = look::camera(scene, D).ok()?;
            (self.info.solver, self.mix) = solver::read(scene, factories).ok()?;
        }
        if self.info.solver.rate != rate {
            return None;
        }
        let mut context = Context::new(rate, self.gravity(), scene.imports());
        context.directory = self.info.directory.clone();
        context.repairs = self.info.repairs.clone();
        context.meter = Meter::starting_at(self.info.usage);

        match (edit.key.as_str(), edit.table()) {
            ("object", table) => self.update_object(table?, scene, factories, &mut context)?,
            ("joint", _) => return None,
            ("force", Some(table)) => self.update_force(table, scene, factories, &context)?,
            ("force", None) => {
                self.forces.iter().for_each(|&(_, usage)| context.meter.refund(usage));
                self.forces = forces::build_all(scene, factories, &context).ok()?;
            }
            ("input", Some(table)) => {
                let timetable = Arc::make_mut(&mut self.info.timetable);
                context.meter.refund(timetable.usage(table));
                timetable
                    .put(table, inputs::read::<D>(&scene.tables("input")[table], &context).ok()?);
            }
            ("input", None) => {
                let old = &self.info.timetable;
                (0..old.tables()).for_each(|table| context.meter.refund(old.usage(table)));
                self.info.timetable = Arc::new(inputs::read_all::<D>(scene, &context).ok()?);
            }
            _ if self.gravity() != gravity && self.info.usage.depends_on_gravity() => {
                for table in on_gravity(self.info.objects.iter().map(|object| object.usage)) {
                    self.update_object(table, scene, factories, &mut context)?;
                }
                for table in on_gravity(self.forces.iter().map(|&(_, usage)| usage)) {
                    self.update_force(table, scene, factories, &context)?;
                }
            }
            _ => {}
        }
        self.info.usage = context.meter.total();
        Some(())
    }

    fn gravity(&self) -> f64 {
        self.info.world.gravity.vector::<D>().length()
    }

    fn update_object(
        &mut self,
        index: usize,
        scene: &Scene,
        factories: &Factories<D>,
        context: &mut Context,
    ) -> Option<()> {
        let (table, old) = (&scene.tables("object")[index], &self.info.objects[index]);
        context.meter.refund(old.usage);
        context.horizon = Some(index);
        let (object, info) = objects::build(table, &old.name, factories, context).ok()?;
        context.horizon = None;
        self.objects[index].check_change(&object).ok()?;
        let is_same = object.name == self.objects[index].name
            && (info.role, &info.provenance, &info.roots)
                == (old.role, &old.provenance, &old.roots);
        (self.objects[index], self.info.objects[index]) = (Arc::new(object), Arc::new(info));
        is_same.then_some(())
    }

    fn update_force(
        &mut self,
        index: usize,
        scene: &Scene,
        factories: &Factories<D>,
        context: &Context,
    ) -> Option<()> {
        context.meter.refund(self.forces[index].1);
        self.forces[index] =
            forces::build(&scene.tables("force")[index], factories, context).ok()?;
        Some(())
    }
}

/// The tables that must follow a change of gravity.
fn on_gravity(shares: impl Iterator<Item = Usage>) -> Vec<usize> {
    shares
        .enumerate()
        .filter(|(_, share)| share.depends_on_gravity())
        .map(|(table, _)| table)
        .collect()
}
