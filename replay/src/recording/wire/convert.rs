//! Between the program's own types, which may change, and those on the wire, which may not.

use sinew_core::{Command, Field, Snapshot, Subject};
use sinew_scenes::Input;

use super::{v1, v2};

/// `None` for an input that is neither a change nor a command.
pub fn store_input(input: &Input) -> Option<v2::Input> {
    match input {
        Input::Set(assignment) => Some(v2::Input::Set(assignment.clone())),
        Input::Command(command) => Some(v2::Input::Command(store_tables(command.to_tables()))),
        _ => None,
    }
}

/// A spawn whose links or membranes were stored with no `tear_strain`, which is their last column, gets one that is infinite.
fn with_tear_strains(mut tables: Vec<Field>) -> Vec<Field> {
    let lacks = |it: &&mut Field| {
        matches!((&*it.name, it.width), ("new links", 7) | ("new 3-node membrane", 13))
    };
    for table in tables.iter_mut().filter(lacks) {
        let rows = table.values.chunks(table.width);
        table.values = rows.flat_map(|row| row.iter().copied().chain([f64::INFINITY])).collect();
        table.width += 1;
    }
    tables
}

/// It is an error if this program does not know the command.
pub fn load_input(input: v2::Input) -> Result<Input, String> {
    match input {
        v2::Input::Set(assignment) => Ok(Input::Set(assignment)),
        v2::Input::Command(tables) => Command::from_tables(&with_tear_strains(load_tables(tables)))
            .map(Input::Command)
            .map_err(|refusal| refusal.message),
    }
}

pub fn store_tables(tables: Vec<Field>) -> Vec<v1::Field> {
    let field = |Field { name, subject, width, values, .. }| {
        let subject = match subject {
            Subject::EachParticle => v1::Subject::EachParticle,
            Subject::EachLink => v1::Subject::EachLink,
            Subject::Particle => v1::Subject::Particle,
            Subject::Object => v1::Subject::Object,
            Subject::World => v1::Subject::World,
        };
        v1::Field { name, subject, width: width as u32, values }
    };
    tables.into_iter().map(field).collect()
}

pub fn load_tables(tables: Vec<v1::Field>) -> Vec<Field> {
    let field = |v1::Field { name, subject, width, values }| {
        let subject = match subject {
            v1::Subject::EachParticle => Subject::EachParticle,
            v1::Subject::EachLink => Subject::EachLink,
            v1::Subject::Particle => Subject::Particle,
            v1::Subject::Object => Subject::Object,
            v1::Subject::World => Subject::World,
        };
        Field::new(&name, subject, width as usize, values)
    };
    tables.into_iter().map(field).collect()
}

/// How many rows some tables have in all.
pub fn rows(tables: &[v1::Field]) -> usize {
    tables.iter().map(|table| table.values.len() / table.width.max(1) as usize).sum()
}

pub fn store_snapshot(snapshot: Snapshot, changes: Vec<String>) -> v1::Keyframe {
    v1::Keyframe { tick: snapshot.tick, changes, fields: store_tables(snapshot.fields) }
}

/// The snapshot, and the changes made to the scene before it.
pub fn load_snapshot(keyframe: v1::Keyframe) -> (Snapshot, Vec<String>) {
    (Snapshot::new(keyframe.tick, load_tables(keyframe.fields)), keyframe.changes)
}
