//! Reads a recording through once, checks all of it, and notes where everything is.
//!
//! Checksums show only that a file is as it was written. So every count, index and order is checked
//! here too, and what reads a chunk later can trust it.

use std::collections::BTreeMap;

use sinew_core::limits::{MAX_OBJECTS, MAX_RATE, WORLD_SIZE};
use sinew_scenes::import::Imports;
use sinew_scenes::{Input, Revisions};

use super::container::{Chunk, Reader, START, Tag};
use super::model::RecordedModel;
use super::wire::v1::{self, Digest, Manifest};
use super::wire::{Unshown, Versioned, v2};
use super::{RecordingError, digest, view, wire};

/// A chunk, with the first tick in it.
#[derive(Clone, Copy)]
pub struct ChunkRef {
    pub tick: u64,
    pub offset: u64,
}

pub struct Index {
    /// The version of the format that the file is in.
    pub version: u32,
    pub manifest: Manifest,
    /// Those of each file of the manifest.
    groups: Vec<v2::Groups>,
    /// The files of the manifest.
    pub imports: Imports,
    pub model: RecordedModel,
    unshown: Unshown,
    /// How many particles and elements the chunks so far have brought.
    pub elements: usize,
    pub revisions: Revisions,
    /// What went into each tick that had anything.
    pub inputs: BTreeMap<u64, Vec<Input>>,
    /// The first command that this program does not know, in words.
    pub unknown_command: Option<String>,
    pub ticks: Vec<ChunkRef>,
    pub frames: Vec<ChunkRef>,
    pub keyframes: Vec<ChunkRef>,
    pub frame_count: u64,
    /// The latest view frame's tick.
    last_frame: Option<u64>,
    /// The latest tick, and its digest.
    last: Option<(u64, Digest)>,
    /// Whether the file has its last chunk.
    pub is_whole: bool,
    /// Where the last chunk that has been read ends.
    pub end: u64,
}

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

impl Index {
    pub fn scan(reader: &mut Reader) -> Result<Self, RecordingError> {
        let first = reader.read(START, 0)?.ok_or(RecordingError::CutAtStart)?;
        let mut index = Self::new(&first, reader.version)
            .map_err(|cause| RecordingError::damaged(START, cause))?;
        index.scan_on(reader)?;
        if index.last_frame.is_none() { Err(RecordingError::CutAtStart) } else { Ok(index) }
    }

    /// Takes in the chunks that follow those that it has.
    pub fn scan_on(&mut self, reader: &mut Reader) -> Result<(), RecordingError> {
        while !self.is_whole
            && let Some(chunk) = reader.read(self.end, self.elements)?
        {
            self.add(&chunk, self.end).map_err(|cause| RecordingError::damaged(self.end, cause))?;
            self.end = chunk.end;
        }
        if self.is_whole && self.end < reader.length {
            return Err(RecordingError::damaged(self.end, "something follows its end"));
        }
        Ok(())
    }

    /// The manifest as the latest format has it.
    pub fn latest_manifest(&self) -> v2::Manifest {
        v2::Manifest { base: self.manifest.clone(), groups: self.groups.clone() }
    }

    /// The last tick and its digest.
    pub fn last(&self) -> &(u64, Digest) {
        self.last.as_ref().expect("a view frame comes after its tick, and there is one")
    }

    fn new(chunk: &Chunk, version: u32) -> Result<Self, String> {
        require(chunk.tag == Tag::Manifest, "it does not start with a manifest")?;
        let v2::Manifest { base: manifest, groups } = Versioned::decode(&chunk.plain, version)?;
        let is_possible = [2, 3].contains(&manifest.dimension)
            && (1e-6..=MAX_RATE).contains(&manifest.rate)
            && manifest.names.len() <= MAX_OBJECTS
            && manifest.obstacles.len() <= manifest.names.len()
            && manifest
                .obstacles
                .iter()
                .flatten()
                .all(|radius| (0.0..=WORLD_SIZE).contains(radius));
        require(is_possible, "its dimension, rate or objects are impossible")?;
        require(groups.len() == manifest.imports.len(), "its groups are not those of its imports")?;
        let files =
            wire::load_imports(manifest.imports.iter().cloned().zip(groups.iter().cloned()))?;
        let imports = Imports::stored(files).map_err(|error| error.headline().to_owned())?;
        let (model, unshown, unknown_command, revisions, inputs, ticks, frames, keyframes) =
            Default::default();
        let (frame_count, last_frame, last, is_whole) = Default::default();
        Ok(Self {
            version,
            manifest,
            groups,
            imports,
            model,
            unshown,
            elements: 0,
            unknown_command,
            revisions,
            inputs,
            ticks,
            frames,
            keyframes,
            frame_count,
            last_frame,
            last,
            is_whole,
            end: chunk.end,
        })
    }

    fn add(&mut self, chunk: &Chunk, offset: u64) -> Result<(), String> {
        let (bytes, version) = (&chunk.plain, self.version);
        match (chunk.tag, version) {
            (Tag::Manifest, _) => Err("it has a second manifest".to_owned()),
            (Tag::Births, 1) => wire::decode(bytes).map(|births| self.add_births(births)),
            (Tag::Edits, 2..) => self.add_edits(wire::decode(bytes)?),
            (Tag::Births | Tag::Edits, _) => Err("a chunk is of another version".to_owned()),
            (Tag::Ticks, _) => self.add_ticks(Versioned::decode(bytes, version)?, offset),
            (Tag::Frames, 1) => self.add_first_frames(wire::decode(bytes)?, offset),
            (Tag::Frames, _) => self.add_frames(&wire::decode(bytes)?, offset),
            (Tag::Keyframe, _) => self.add_keyframe(wire::decode(bytes)?, offset),
            (Tag::End, _) => wire::decode(bytes).map(|()| self.is_whole = true),
        }
    }

    fn next_tick(&self) -> u64 {
        self.last.as_ref().map_or(0, |(tick, _)| tick + 1)
    }

    fn add_births(&mut self, births: v1::Births) {
        self.elements += births.particles.len() + births.links.len();
        self.unshown.add(births);
    }

    fn add_edits(&mut self, edits: v2::Edits) -> Result<(), String> {
        for (tick, tables) in edits {
            require(tick >= self.next_tick(), "its edits are out of order")?;
            self.elements += wire::rows(&tables);
            self.model.add(tick, &wire::load_tables(tables), self.manifest.names.len())?;
        }
        Ok(())
    }

    fn add_ticks(&mut self, chunk: v2::Ticks, offset: u64) -> Result<(), String> {
        let next = self.next_tick();
        let born = self.model.topology.particles().rows() + self.unshown.rows()[0];
        require(chunk.first == next && !chunk.ticks.is_empty(), "its ticks are out of order")?;
        for (name, revision) in chunk.revisions {
            require(
                *self.revisions.entry(name).or_insert(revision) == revision,
                "it mixes revisions",
            )?;
        }
        self.ticks.push(ChunkRef { tick: next, offset });
        for ((inputs, digest), tick) in chunk.ticks.into_iter().zip(next..) {
            require(
                digest.particles as usize <= born
                    && digest::is_well_formed(&digest, chunk.fields.len()),
                "a digest is impossible",
            )?;
            require(tick > 0 || inputs.is_empty(), "it has inputs before its start")?;
            for input in inputs {
                match wire::load_input(input) {
                    Ok(input) => self.inputs.entry(tick).or_default().push(input),
                    Err(cause) => {
                        let words = || format!("a command of tick {tick} is not known ({cause})");
                        self.unknown_command.get_or_insert_with(words);
                    }
                }
            }
            self.last = Some((tick, digest));
        }
        Ok(())
    }

    /// The view frames of version 1, which also say when things were born.
    fn add_first_frames(&mut self, chunk: v1::Frames, offset: u64) -> Result<(), String> {
        for frame in &chunk.frames {
            let edit = self.unshown.edit_up_to(frame.counts)?;
            if !edit.is_empty() {
                self.model.add(frame.tick, &edit, self.manifest.names.len())?;
            }
        }
        self.add_frames(&Versioned::upgrade(chunk), offset)
    }

    fn add_frames(&mut self, chunk: &v2::Frames, offset: u64) -> Result<(), String> {
        for frame in &chunk.frames {
            let follows = self.last_frame.replace(frame.tick) < Some(frame.tick);
            require(follows && frame.tick < self.next_tick(), "its view frames are out of order")?;
        }
        self.frame_count += chunk.frames.len() as u64;
        self.frames.extend(chunk.frames.first().map(|frame| ChunkRef { tick: frame.tick, offset }));
        view::check(chunk, &self.manifest, &self.model)
    }

    fn add_keyframe(&mut self, keyframe: v1::Keyframe, offset: u64) -> Result<(), String> {
        let (snapshot, _) = wire::load_snapshot(keyframe);
        let is_new = self.keyframes.last().is_none_or(|entry| entry.tick < snapshot.tick);
        let Some((tick, expected)) =
            self.last.as_ref().filter(|(tick, _)| is_new && *tick == snapshot.tick)
        else {
            return Err("its keyframes are out of order".to_owned());
        };
        let dimension = self.manifest.dimension as usize;
        let is_table = |field: &sinew_core::Field| {
            field.width > 0 && field.values.len().is_multiple_of(field.width)
        };
        let has_particles = snapshot.fields.get(..2).is_some_and(|fields| {
            fields.iter().all(|field| {
                (field.width, field.values.len())
                    == (dimension, dimension * expected.particles as usize)
            })
        });
        require(
            has_particles && snapshot.fields.iter().all(is_table),
            "a keyframe's tables are impossible",
        )?;
        require(
            digest::of(&snapshot, expected.hash) == *expected,
            "a keyframe does not match its digest",
        )?;
        self.keyframes.push(ChunkRef { tick: *tick, offset });
        Ok(())
    }
}
