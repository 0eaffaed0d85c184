//! A scene's inputs, by the tick that they are due at.

use std::collections::BTreeMap;

use super::usage::Usage;
use crate::Input;

/// One `[[input]]` table, read.
pub(crate) struct Timed {
    /// The number of ticks that run before it.
    pub tick: u64,
    pub input: Input,
    pub usage: Usage,
}

#[derive(Clone, Default)]
pub(crate) struct Timetable {
    /// The tick and the usage of each table.
    tables: Vec<(u64, Usage)>,
    batches: BTreeMap<u64, Batch>,
}

/// The inputs of one tick in the order written, and the table of each.
#[derive(Clone, Default)]
struct Batch {
    inputs: Vec<Input>,
    tables: Vec<usize>,
}

impl Timetable {
    /// How many tables it has.
    pub fn tables(&self) -> usize {
        self.tables.len()
    }

    pub fn usage(&self, table: usize) -> Usage {
        self.tables[table].1
    }

    /// Those that are sent when so many ticks have run.
    pub fn due(&self, tick: u64) -> &[Input] {
        self.batches.get(&tick).map_or(&[], |batch| &batch.inputs)
    }

    /// Each input with its table, in the order in which they are sent.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Input)> {
        self.batches.values().flat_map(|batch| batch.tables.iter().copied().zip(&batch.inputs))
    }

    /// Adds the next table, or replaces one that it has.
    pub fn put(&mut self, table: usize, Timed { tick, input, usage }: Timed) {
        if let Some(entry) = self.tables.get_mut(table) {
            let batch = self.batches.entry(entry.0).or_default();
            let place = batch.tables.partition_point(|&other| other < table);
            batch.tables.remove(place);
            batch.inputs.remove(place);
            *entry = (tick, usage);
        } else {
            self.tables.push((tick, usage));
        }
        let batch = self.batches.entry(tick).or_default();
        let place = batch.tables.partition_point(|&other| other < table);
        batch.tables.insert(place, table);
        batch.inputs.insert(place, input);
    }
}
