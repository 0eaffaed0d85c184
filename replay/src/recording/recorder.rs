//! Writes a recording as a simulation runs, and keeps no more than a second or so of it in memory.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use sinew_core::{Field, Snapshot};
use sinew_frame::{Frame, TopologyLog};
use sinew_scenes::{AnyWorld, Revisions, Simulation};

use super::cadence::Cadence;
use super::container::{START, Tag, Writer};
use super::view::{self, Encoder};
use super::wire::{v1, v2};
use super::{Recording, RecordingError, digest, manifest, wire};

/// Most ticks in a chunk.
const CHUNK_TICKS: usize = 60;

/// Most numbers of view frames in a chunk, unless one frame has more.
const CHUNK_NUMBERS: usize = 1 << 20;

/// The longest that a finished tick waits to be written, unless the next takes longer. The clock
/// decides only where chunks end, never what is in a tick.
const PATIENCE: Duration = Duration::from_millis(400);

/// How often a recording stores more than a digest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spacing {
    /// Simulated seconds from one keyframe to the next. Seeking runs at most this long.
    pub keyframe_interval: f64,
    /// View frames for each simulated second.
    pub frame_rate: f64,
}

impl Default for Spacing {
    fn default() -> Self {
        Self { keyframe_interval: 4.0, frame_rate: 30.0 }
    }
}

/// Records a simulation, tick by tick.
#[derive(Clone)]
pub struct Recorder<W: Write> {
    writer: Writer<W>,
    keyframe_ticks: u64,
    cadence: Cadence,
    topology: TopologyLog,
    /// What is waiting to be written.
    edits: v2::Edits,
    ticks: v2::Ticks,
    revisions: Revisions,
    frames: Encoder,
    written_at: Instant,
    /// The latest tick, with its state's hash and the number of changes to the scene by then.
    latest: (u64, u64, usize),
    /// The ticks of the latest view frame and the latest keyframe.
    framed: Option<u64>,
    keyed: Option<u64>,
}

fn identify(simulation: &Simulation) -> (u64, u64, usize) {
    (simulation.tick(), simulation.hash(), simulation.changes().len())
}

impl<W: Write> Recorder<W> {
    /// Starts a recording of a simulation that has not run or been changed.
    pub fn new(out: W, simulation: &Simulation, spacing: Spacing) -> io::Result<Self> {
        if simulation.tick() > 0 || simulation.changes().len() > 0 {
            return Err(io::Error::other("a new recording must start with its simulation"));
        }
        let mut recorder = Self::begin(out, simulation, &manifest::of(simulation)?, spacing)?;
        recorder.add(simulation)?;
        Ok(recorder)
    }

    /// Starts with a copy of `recording` up to the tick of `simulation`, which has come straight from
    /// [`Recording::seek`]. The run may then go another way.
    pub fn resume(
        out: W,
        recording: &Recording,
        simulation: &Simulation,
        spacing: Spacing,
    ) -> Result<Self, RecordingError> {
        let (index, last) = (&recording.index, simulation.tick());
        recording.require_repeated(simulation)?;
        let mut recorder = Self::begin(out, simulation, &index.latest_manifest(), spacing)?;
        recorder.copy_edits(recording, simulation)?;
        let lists = [
            (Tag::Ticks, &index.ticks),
            (Tag::Frames, &index.frames),
            (Tag::Keyframe, &index.keyframes),
        ];
        let entries =
            lists.into_iter().flat_map(|(tag, list)| list.iter().map(move |entry| (tag, entry)));
        let mut entries = Vec::from_iter(entries.filter(|(_, entry)| entry.tick <= last));
        entries.sort_by_key(|(_, entry)| entry.offset);
        for (tag, entry) in entries {
            if tag == Tag::Ticks {
                let mut chunk: v2::Ticks = recording.chunk(entry.offset)?;
                chunk.ticks.truncate((last - chunk.first + 1) as usize);
                recorder.writer.write(tag, &chunk)?;
            } else if tag == Tag::Frames {
                let mut chunk: v2::Frames = recording.chunk(entry.offset)?;
                chunk.frames.retain(|frame| frame.tick <= last);
                recorder.framed = chunk.frames.last().map(|frame| frame.tick);
                recorder.writer.write(tag, &chunk)?;
            } else {
                recorder.keyed = Some(entry.tick);
                recorder.writer.write(tag, &recording.chunk::<v1::Keyframe>(entry.offset)?)?;
            }
        }
        recorder.ticks.first = last + 1;
        recorder.flush()?;
        Ok(recorder)
    }

    /// Writes the edits of `recording` up to the tick of `simulation`.
    fn copy_edits(
        &mut self,
        recording: &Recording,
        simulation: &Simulation,
    ) -> Result<(), RecordingError> {
        let (model, last, mut copy) =
            (&recording.index.model, simulation.tick(), TopologyLog::default());
        let mut add = |tick: u64, edit: Vec<Field>, copy: &mut TopologyLog| {
            if !edit.is_empty() {
                copy.apply(&edit).map_err(|cause| RecordingError::damaged(START, cause))?;
                self.edits.push((tick, wire::store_tables(edit)));
            }
            Ok::<(), RecordingError>(())
        };
        for (version, &tick) in (1..=model.version_at(last)).zip(&model.ticks) {
            add(tick, model.topology.edit(version), &mut copy)?;
        }
        // Format 1 knows of a birth only from the next view frame.
        add(last, copy.edit_to(simulation.world()), &mut copy)?;
        self.topology.follow(simulation.world());
        Ok(self.write_ticks()?)
    }

    fn begin(
        out: W,
        simulation: &Simulation,
        manifest: &v2::Manifest,
        spacing: Spacing,
    ) -> io::Result<Self> {
        if !(spacing.keyframe_interval > 0.0 && spacing.frame_rate > 0.0) {
            return Err(io::Error::other(
                "the keyframe interval and the frame rate must be above 0",
            ));
        }
        let surfaces = match simulation.world() {
            AnyWorld::Two(world) => &world.model().surfaces,
            AnyWorld::Three(world) => &world.model().surfaces,
        };
        let mut recorder = Self {
            writer: Writer::new(out)?,
            keyframe_ticks: ((spacing.keyframe_interval * simulation.rate()).round() as u64).max(1),
            cadence: Cadence::new(simulation.rate(), Some(spacing.frame_rate)),
            topology: TopologyLog::default(),
            edits: Vec::new(),
            ticks: v2::Ticks::default(),
            revisions: Revisions::new(),
            frames: Encoder::new(view::grid(surfaces.iter().map(|surface| surface.radius))),
            written_at: Instant::now(),
            latest: identify(simulation),
            framed: None,
            keyed: None,
        };
        recorder.writer.write(Tag::Manifest, manifest)?;
        Ok(recorder)
    }

    /// Records the tick that has just run, even if it blew up. None may be left out.
    pub fn record(&mut self, simulation: &Simulation) -> io::Result<()> {
        if simulation.tick() != self.latest.0 + 1 {
            let (tick, next) = (simulation.tick(), self.latest.0 + 1);
            return Err(io::Error::other(format!("tick {next} must be recorded next, not {tick}")));
        }
        self.add(simulation)
    }

    /// Writes all that is waiting, with a view frame of the last tick, so that a reader sees the run
    /// up to now. `simulation` must be at that tick.
    #[doc(hidden)]
    pub fn catch_up(&mut self, simulation: &Simulation) -> io::Result<()> {
        if simulation.tick() == self.latest.0 && self.framed != Some(self.latest.0) {
            self.frame(simulation);
        }
        self.flush()
    }

    /// Ends the recording with a view frame and a keyframe of `simulation`, if it has not been run or
    /// changed since it was last recorded. A recorder that is only dropped leaves a recording that
    /// is cut short.
    pub fn finish(mut self, simulation: &Simulation) -> io::Result<W> {
        let (is_recorded, tick) = (identify(simulation) == self.latest, Some(simulation.tick()));
        if is_recorded && self.framed != tick {
            self.frame(simulation);
        }
        self.flush()?;
        if is_recorded && self.keyed != tick {
            self.keyframe(simulation, simulation.snapshot())?;
        }
        self.writer.write(Tag::End, &())?;
        self.writer.out.flush()?;
        Ok(self.writer.out)
    }

    fn add(&mut self, simulation: &Simulation) -> io::Result<()> {
        self.latest = identify(simulation);
        let (snapshot, (tick, hash, _)) = (simulation.snapshot(), self.latest);
        let inputs: Option<Vec<_>> = simulation.inputs().iter().map(wire::store_input).collect();
        let inputs = inputs
            .ok_or_else(|| io::Error::other("a command is of a kind that cannot be recorded"))?;
        let (digest, names) =
            (digest::of(&snapshot, hash), snapshot.fields.iter().map(|it| &it.name));
        if !names.clone().eq(&self.ticks.fields) {
            self.write_ticks()?;
            self.ticks.fields = names.cloned().collect();
        }
        let known = self.topology.version();
        self.topology.follow(simulation.world());
        if self.topology.version() > known {
            self.edits.push((tick, wire::store_tables(self.topology.edit(known + 1))));
        }
        if self.ticks.ticks.is_empty() || !inputs.is_empty() {
            self.revisions.extend(simulation.revisions().clone());
        }
        self.ticks.ticks.push((inputs, digest));
        if self.cadence.includes(tick) {
            self.frame(simulation);
        }
        let is_key = self.keyed.is_none_or(|keyed| tick - keyed >= self.keyframe_ticks);
        let is_full = self.ticks.ticks.len() >= CHUNK_TICKS || self.frames.size() >= CHUNK_NUMBERS;
        if is_key || is_full || self.written_at.elapsed() >= PATIENCE {
            self.flush()?;
        }
        if is_key { self.keyframe(simulation, snapshot) } else { Ok(()) }
    }

    fn frame(&mut self, simulation: &Simulation) {
        self.framed = Some(simulation.tick());
        let frame = Frame::of(simulation.world(), &mut self.topology);
        self.frames.add(&frame, &self.topology);
    }

    fn keyframe(&mut self, simulation: &Simulation, snapshot: Snapshot) -> io::Result<()> {
        self.keyed = Some(snapshot.tick);
        let changes = simulation.changes().map(str::to_owned).collect();
        self.writer.write(Tag::Keyframe, &wire::store_snapshot(snapshot, changes))?;
        self.writer.out.flush()
    }

    /// Writes all that is waiting, each chunk after those that it refers to.
    fn flush(&mut self) -> io::Result<()> {
        self.write_ticks()?;
        if let Some(frames) = self.frames.take() {
            self.writer.write(Tag::Frames, &frames)?;
        }
        self.written_at = Instant::now();
        self.writer.out.flush()
    }

    /// Writes the ticks that are waiting, after their edits.
    fn write_ticks(&mut self) -> io::Result<()> {
        if !self.edits.is_empty() {
            self.writer.write(Tag::Edits, &self.edits)?;
            self.writer.elements +=
                self.edits.drain(..).map(|edit| wire::rows(&edit.1)).sum::<usize>();
        }
        if !self.ticks.ticks.is_empty() {
            self.ticks.revisions = std::mem::take(&mut self.revisions).into_iter().collect();
            self.writer.write(Tag::Ticks, &self.ticks)?;
            self.ticks.first += self.ticks.ticks.drain(..).len() as u64;
        }
        Ok(())
    }
}
