//! Joints in time: they begin, end and break between ticks.

use std::sync::Arc;

use super::ladder::{Outcome, Terms};
use super::sleep::Islands;
use super::tables::{Reader, Writer, index, indices, nodes_in};
use super::{Controls, World, interior};
use crate::elements::Coupling;
use crate::model::validate::{Verdict, require};
use crate::safety::admission::{Entry, admit};
use crate::{Bond, Element, JointPhase, Model, Motor, State, Subject};

const PHASES: [JointPhase; 4] =
    [JointPhase::Waiting, JointPhase::Holding, JointPhase::Ended, JointPhase::Broken];

impl<const D: usize> Model<D> {
    /// The phase that a joint should be in for the tick after so many.
    fn phase_due(&self, bond: &Bond<D>, ticks: u64) -> JointPhase {
        let has_come = |time: f64| (time * self.rate).round() <= ticks as f64;
        match bond.phase {
            JointPhase::Waiting | JointPhase::Holding if has_come(bond.joint.until) => {
                JointPhase::Ended
            }
            JointPhase::Waiting if has_come(bond.joint.from) => JointPhase::Holding,
            phase => phase,
        }
    }

    /// Lets a joint take its places in this `state`. What it was exempt from until then it still is.
    fn begin_joint(&mut self, state: &State<D>, index: usize) {
        let joint = &self.joints[index].joint;
        let (couplings, near) =
            (self.fasten(state, joint), self.near_nodes(state.placement(), joint));
        let bond = &mut self.joints[index];
        (bond.couplings, bond.is_exempting) = (couplings, true);
        bond.near.extend(near);
    }

    /// Gives its joints their phases and exemptions in the `state` that it starts in.
    pub(crate) fn start_joints(&mut self, state: &State<D>) {
        for index in 0..self.joints.len() {
            self.begin_joint(state, index);
            self.joints[index].phase = self.phase_due(&self.joints[index], 0);
        }
        for index in 0..self.followings.len() {
            let it = &self.followings[index];
            self.followings[index].near =
                self.nodes_near(state.placement(), it.particles.clone(), it.objects);
        }
        self.list_exemptions();
    }

    /// Whether a joint has an effect that needs Newton's method, or a rigid body does.
    pub(crate) fn is_articulated(&self) -> bool {
        self.free_rigids().next().is_some()
            || self.couplings().is_some_and(|it| it.live().next().is_some())
    }

    /// Whether a motor may do work.
    pub(crate) fn has_running_motor(&self) -> bool {
        let mut all = self
            .couplings()
            .into_iter()
            .flat_map(|table| table.live().filter_map(|it| table.get(it.0)));
        all.any(|it: Coupling| it.has_motor() && it.motor[0] != 0.0)
    }
}

/// Changes a joint, and wakes both its sides.
fn change<const D: usize>(
    model: &mut Arc<Model<D>>,
    state: &mut State<D>,
    (index, islands): (usize, &mut Islands),
    edit: impl FnOnce(&mut Bond<D>),
) {
    let model = Arc::make_mut(model);
    edit(&mut model.joints[index]);
    model.version += 1;
    let joint = &model.joints[index].joint;
    let objects = joint.b.into_iter().chain([joint.a]);
    islands
        .wake(state, objects.flat_map(|object| model.extents[object as usize].particles.clone()));
}

impl<const D: usize> World<D> {
    /// Whether some joint must be [followed](Controls::follow_joints) before the next tick.
    pub(super) fn has_joints_due(&self) -> bool {
        self.model.joints.iter().any(|bond| {
            self.model.phase_due(bond, self.state.tick) != bond.phase
                || (bond.is_exempting && bond.phase != JointPhase::Holding)
        })
    }
}

impl<const D: usize> Controls<'_, D> {
    /// Begins and ends the joints whose time has come.
    pub(super) fn follow_joints(&mut self) {
        let version = self.model.version;
        for index in 0..self.model.joints.len() {
            let phase = self.model.phase_due(&self.model.joints[index], self.state.tick);
            if phase != self.model.joints[index].phase {
                if phase == JointPhase::Holding {
                    Arc::make_mut(self.model).begin_joint(self.state, index);
                }
                change(self.model, self.state, (index, &mut self.edits.islands), |it| {
                    it.phase = phase
                });
            }
        }
        if self.model.version != version {
            Arc::make_mut(self.model).list_exemptions();
        }
        for index in 0..self.model.joints.len() {
            let bond = &self.model.joints[index];
            if bond.is_exempting && bond.phase != JointPhase::Holding {
                self.try_to_guard(index);
            }
        }
    }

    /// Ends the exemptions of a joint that does not hold, if admission finds its two sides clear of each other.
    fn try_to_guard(&mut self, index: usize) {
        let model = Arc::make_mut(self.model);
        model.joints[index].is_exempting = false;
        let before = std::mem::take(&mut model.exemptions);
        model.list_exemptions();
        let (joint, at) = (&model.joints[index].joint, self.state.placement());
        let is_clear = before == model.exemptions || {
            let objects = joint.b.into_iter().chain([joint.a]);
            let mut new = Vec::from_iter(objects.flat_map(|object| model.primitives_of(object)));
            new.sort_unstable();
            new.dedup();
            admit(model, at, Entry { new: &new, near: &[] }, &Default::default()).is_ok()
        };
        if is_clear {
            change(self.model, self.state, (index, &mut self.edits.islands), |it| it.near.clear());
        } else {
            (model.joints[index].is_exempting, model.exemptions) = (true, before);
        }
    }

    pub(super) fn set_motor(&mut self, joint: u32, motor: Motor) {
        if self.model.joints[joint as usize].motor != Some(motor) {
            let place = (joint as usize, &mut self.edits.islands);
            change(self.model, self.state, place, |it| it.motor = Some(motor));
        }
    }
}

/// Runs a tick. If that asks too much of some joints, it is run again without the worst, so none ever bears more than it can.
pub(super) fn step<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    let is_frail =
        |it: &Bond<D>| it.phase == JointPhase::Holding && it.joint.break_force.is_finite();
    while world.model.joints.iter().any(is_frail) {
        let (model, start) = (world.model.clone(), world.state.clone());
        let outcome = interior::step(world, Terms { senses: true, ..terms });
        let forces = outcome.loads.joints.iter().zip(&world.model.joints);
        let shares =
            forces.map(|(force, bond)| force.length() / bond.joint.break_force).enumerate();
        let Some((worst, _)) = shares.filter(|it| it.1 > 1.0).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            return outcome;
        };
        world.rewind(model, start);
        let place = (worst, &mut Islands::default());
        change(&mut world.model, &mut world.state, place, |it| it.phase = JointPhase::Broken);
        world.scratch.follow(&world.model);
    }
    interior::step(world, terms)
}

/// Adds how a model's joints stand to a snapshot. Those that began at the start have the places that the blueprint gives,
/// unless a tear has moved them.
pub(super) fn write<const D: usize>(model: &Model<D>, tables: &mut Writer) {
    tables.add("joints", Subject::World, 5, &model.joints, |row, bond| {
        let motor = bond.motor.map_or([0.0; 3], |it| [1.0, it.speed, it.most]);
        row.number(bond.phase as u8).number(bond.is_exempting).numbers(motor)
    });
    let late = || model.joints.iter().zip(0u32..).filter(|(bond, _)| bond.joint.from > 0.0);
    let is_torn = |bond: &Bond<D>| bond.particles().any(|it| model.parent_of(it).is_some());
    let moved = model.joints.iter().zip(0u32..).filter(|it| it.0.joint.from > 0.0 || is_torn(it.0));
    let couplings =
        moved.flat_map(|(bond, joint)| bond.couplings.iter().map(move |it| (joint, it)));
    tables.add("couplings", Subject::World, COUPLING, couplings, |row, (joint, it)| {
        row.number(joint).indices(it.nodes()).numbers(it.columns())
    });
    let near =
        late().flat_map(|(bond, joint)| bond.near.iter().map(move |it| [joint, it[0], it[1]]));
    tables.add("exemptions", Subject::World, 3, near, |row, it| row.indices(&it));
}

/// The width of a coupling's row, which begins with its joint.
const COUPLING: usize = 1 + Coupling::NODES + Coupling::COLUMNS;

/// Reads that back into a model that has all its particles.
pub(super) fn read<const D: usize>(model: &mut Model<D>, tables: Reader<'_>) -> Verdict {
    let rows = tables.any_rows("joints", 5)?;
    require!(rows.len() == model.joints.len(), "its joints do not fit the scene");
    for (bond, row) in model.joints.iter_mut().zip(rows) {
        bond.phase = *PHASES.get(index(row[0])? as usize).ok_or("a joint is in no known phase")?;
        bond.is_exempting = row[1] != 0.0;
        bond.motor = (row[2] != 0.0).then_some(Motor { speed: row[3], most: row[4] });
        bond.motor.as_ref().map_or(Ok(()), Motor::check)?;
        if bond.joint.from > 0.0 {
            bond.couplings.clear();
        }
        if bond.joint.from > 0.0 || !bond.is_exempting {
            bond.near.clear();
        }
    }
    let missing = "it names a joint that does not exist";
    for row in tables.any_rows("couplings", COUPLING)? {
        model.joints.get_mut(index(row[0])? as usize).ok_or(missing)?.couplings.clear();
    }
    for row in tables.any_rows("couplings", COUPLING)? {
        let (nodes, columns) = row[1..].split_at(Coupling::NODES);
        let bond = &mut model.joints[row[0] as usize];
        bond.couplings.push(Coupling::from_row(&nodes_in(nodes)?, columns));
    }
    for row in tables.any_rows("exemptions", 3)? {
        let [joint, particle, node] = indices(row)?;
        require!(
            model.has_node(particle) && model.has_node(node),
            "an exemption names what does not exist"
        );
        model.joints.get_mut(joint as usize).ok_or(missing)?.near.push([particle, node]);
    }
    require!(
        model.joints.iter().all(|bond| bond.fits(model)),
        "a joint's couplings do not fit the scene"
    );
    model.list_exemptions();
    Ok(())
}
