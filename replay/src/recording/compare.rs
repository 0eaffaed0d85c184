//! Compares a recording with what this program does, or with another recording.

use std::ops::ControlFlow;

use sinew_core::{Executor, Snapshot};
use sinew_scenes::Registry;

use super::index::ChunkRef;
use super::rerun::TickDigest;
use super::{Divergence, Recording, RecordingError, digest};

impl Recording {
    /// Runs it again from the last keyframe that is not after tick `from`, and checks every tick's
    /// digest. Gives `None` if they are all the same.
    pub fn verify(
        &self,
        registry: &Registry,
        executor: Executor,
        from: u64,
    ) -> Result<Option<Divergence>, RecordingError> {
        self.verify_while(registry, executor, from, |_| ControlFlow::Continue(()))
    }

    /// [Verifies](Self::verify) it only as far as `progress`, which is told each tick that agrees, lets it.
    #[doc(hidden)]
    pub fn verify_while(
        &self,
        registry: &Registry,
        executor: Executor,
        from: u64,
        mut progress: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Option<Divergence>, RecordingError> {
        let mut simulation = self.start_before(from, registry, executor)?;
        // A keyframe that no world can have is damage, and should not take the whole run to find.
        let (scene, keyframes) = (self.scene()?, &self.index.keyframes);
        for entry in keyframes.iter().filter(|entry| entry.tick >= simulation.tick()) {
            self.restore(scene.start(registry, Executor::serial())?, entry)?;
        }

        for recorded in self.digests(simulation.tick()) {
            let recorded = recorded?;
            self.run_to(&mut simulation, recorded.tick);
            let snapshot = simulation.snapshot();
            let digest = digest::of(&snapshot, simulation.hash());
            if digest != recorded.digest {
                let fields = snapshot.fields.into_iter().map(|field| field.name).collect();
                let found = TickDigest { tick: recorded.tick, digest, fields };
                let mut divergence = Divergence::between(&recorded, &found, &self.index);
                if let Some(entry) = keyframes.iter().find(|entry| entry.tick >= recorded.tick) {
                    self.run_to(&mut simulation, entry.tick);
                    divergence.measure(&self.snapshot(entry)?, &simulation.snapshot(), &self.index);
                }
                return Ok(Some(divergence));
            }
            if progress(recorded.tick).is_break() {
                break;
            }
        }
        Ok(None)
    }

    /// Finds the first tick at which it differs from `other`, whatever revisions they were made
    /// under. If this program repeats both, they are run to that tick for the exact place and size.
    pub fn diff(
        &self,
        other: &Self,
        registry: &Registry,
        executor: &Executor,
    ) -> Result<Option<Divergence>, RecordingError> {
        for (ours, theirs) in self.digests(0).zip(other.digests(0)) {
            let (ours, theirs) = (ours?, theirs?);
            if ours.digest != theirs.digest {
                let index = if theirs.digest.particles > ours.digest.particles {
                    &other.index
                } else {
                    &self.index
                };
                let mut divergence = Divergence::between(&ours, &theirs, index);
                let later = self
                    .keyframes()
                    .find(|&tick| tick > ours.tick && other.keyframe_at(tick).is_some());
                for tick in [ours.tick].into_iter().chain(later) {
                    if let Some(a) = self.state_after(tick, registry, executor)?
                        && let Some(b) = other.state_after(tick, registry, executor)?
                    {
                        divergence.measure(&a, &b, index);
                        break;
                    }
                }
                return Ok(Some(divergence));
            }
        }
        let tick = self.ticks().min(other.ticks()) + 1;
        let shorter = Divergence { tick, field: "length".to_owned(), ..Divergence::default() };
        Ok((self.ticks() != other.ticks()).then_some(shorter))
    }

    fn keyframe_at(&self, tick: u64) -> Option<&ChunkRef> {
        let keyframes = &self.index.keyframes;
        keyframes
            .binary_search_by_key(&tick, |entry| entry.tick)
            .ok()
            .map(|index| &keyframes[index])
    }

    /// The state after a tick, if it is in a keyframe or this program can run to it.
    fn state_after(
        &self,
        tick: u64,
        registry: &Registry,
        executor: &Executor,
    ) -> Result<Option<Snapshot>, RecordingError> {
        if let Some(entry) = self.keyframe_at(tick) {
            return self.snapshot(entry).map(Some);
        }
        match self.seek(tick, registry, executor.clone()) {
            Ok(simulation) => Ok(Some(simulation.snapshot())),
            Err(RecordingError::OtherRevisions(_) | RecordingError::NotRepeated(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
