//! Runs a recording again, from its start or from a keyframe.

use std::rc::Rc;

use sinew_core::{Executor, Snapshot};
use sinew_scenes::{Registry, Simulation};

use super::index::ChunkRef;
use super::wire::v1::Digest;
use super::wire::v2;
use super::{Recording, RecordingError, wire};

/// A tick's digest, with the names of its fields.
pub struct TickDigest {
    pub tick: u64,
    pub digest: Digest,
    pub fields: Rc<[String]>,
}

impl TickDigest {
    /// The hash of the field with this name, if the state had one.
    pub fn hash_of(&self, name: &str) -> Option<[u8; 4]> {
        self.digest.fields.get(self.fields.iter().position(|field| field == name)?).copied()
    }
}

impl Recording {
    /// Checks that `registry` has every revision that the recording was made under.
    #[doc(hidden)]
    pub fn check_revisions(&self, registry: &Registry) -> Result<(), RecordingError> {
        let ours = registry.revisions();
        let difference = |(name, &theirs): (&String, &u32)| match ours.get(name) {
            Some(&ours) if ours == theirs => None,
            Some(ours) => Some(format!("{name} {theirs}, where this program has {ours}")),
            None => Some(format!("{name} {theirs}, which this program does not have")),
        };
        let differences = Vec::from_iter(self.revisions().iter().filter_map(difference));
        if differences.is_empty() {
            self.require_known_inputs()
        } else {
            Err(RecordingError::OtherRevisions(differences.join("; ")))
        }
    }

    /// Checks that it has no command of a later Sinew, which its [inputs](Self::inputs) would leave out.
    pub(crate) fn require_known_inputs(&self) -> Result<(), RecordingError> {
        self.index.unknown_command.clone().map(RecordingError::OtherRevisions).map_or(Ok(()), Err)
    }

    /// The simulation as it was after `tick`, run there from the keyframe before. It can go on from
    /// there with any input.
    pub fn seek(
        &self,
        tick: u64,
        registry: &Registry,
        executor: Executor,
    ) -> Result<Simulation, RecordingError> {
        let mut simulation = self.start_before(tick, registry, executor)?;
        self.run_to(&mut simulation, tick);
        self.require_repeated(&simulation)?;
        Ok(simulation)
    }

    /// Runs up to `tick` with the recorded inputs. If a tick blows up, so did the one recorded, or
    /// their digests will differ.
    pub(crate) fn run_to(&self, simulation: &mut Simulation, tick: u64) {
        while simulation.tick() < tick {
            let _ = simulation.replay(self.inputs(simulation.tick() + 1));
        }
    }

    /// The simulation at the last keyframe that is not after `tick`. Tick 0 is built from the scene,
    /// so that building it is checked too. [Replay](Simulation::replay) the [inputs](Self::inputs) to go on.
    #[doc(hidden)]
    pub fn start_before(
        &self,
        tick: u64,
        registry: &Registry,
        executor: Executor,
    ) -> Result<Simulation, RecordingError> {
        if tick > self.ticks() {
            return Err(RecordingError::NoSuchTick { tick, last: self.ticks() });
        }
        self.check_revisions(registry)?;
        let simulation = self.scene()?.start(registry, executor)?;
        if simulation.dimension() != self.index.manifest.dimension as usize {
            return Err(RecordingError::damaged(
                super::container::START,
                "its scene has another dimension",
            ));
        }
        match self.index.keyframes.iter().rfind(|entry| (1..=tick).contains(&entry.tick)) {
            Some(entry) => self.restore(simulation, entry),
            None => Ok(simulation),
        }
    }

    pub(super) fn restore(
        &self,
        simulation: Simulation,
        entry: &ChunkRef,
    ) -> Result<Simulation, RecordingError> {
        let (snapshot, changes) = wire::load_snapshot(self.chunk(entry.offset)?);
        simulation.restore(&changes, &snapshot).map_err(|error| {
            let cause =
                format!("the keyframe of tick {} is impossible: {}", entry.tick, error.headline());
            RecordingError::damaged(entry.offset, cause)
        })
    }

    pub(super) fn snapshot(&self, entry: &ChunkRef) -> Result<Snapshot, RecordingError> {
        Ok(wire::load_snapshot(self.chunk(entry.offset)?).0)
    }

    /// Checks that a simulation has the hash that was recorded for its tick.
    #[doc(hidden)]
    pub fn require_repeated(&self, simulation: &Simulation) -> Result<(), RecordingError> {
        let tick = simulation.tick();
        match self.digests(tick).next().transpose()? {
            Some(recorded) if recorded.digest.hash == simulation.hash() => Ok(()),
            Some(_) => Err(RecordingError::NotRepeated(tick)),
            None => Err(RecordingError::NoSuchTick { tick, last: self.ticks() }),
        }
    }

    /// The digest of each tick from `first` on.
    pub(crate) fn digests(
        &self,
        first: u64,
    ) -> impl Iterator<Item = Result<TickDigest, RecordingError>> {
        let entries = &self.index.ticks;
        let from = entries.partition_point(|entry| entry.tick <= first).saturating_sub(1);
        entries[from..].iter().flat_map(move |entry| match self.chunk::<v2::Ticks>(entry.offset) {
            Ok(chunk) => {
                let fields: Rc<[String]> = chunk.fields.into();
                let wanted =
                    chunk.ticks.into_iter().zip(chunk.first..).filter(|&(_, tick)| tick >= first);
                wanted
                    .map(|((_, digest), tick)| {
                        Ok(TickDigest { tick, digest, fields: fields.clone() })
                    })
                    .collect()
            }
            Err(error) => vec![Err(error)],
        })
    }
}
