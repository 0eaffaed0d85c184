//! The file: a signature, a version, and then chunks, each compressed and with its own checksums.
//!
//! ```text
//! file:   signature (10)  version (4)  chunk...
//! chunk:  tag (4)  stored length (4)  plain length (4)  header check (4)  LZ4 block  check (8)
//! ```
//!
//! Numbers are little-endian and checks are XXH3. A header has a check of its own so that a damaged
//! length is never taken for a file that was cut short. Both checks are seeded with the chunk's
//! offset, so chunks cannot be dropped or moved unnoticed.

use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{RecordingError, wire};

/// It is not text, and it shows whether a transfer has changed the line endings.
const SIGNATURE: &[u8; 10] = b"\x89SINEW\r\n\x1a\n";

/// The version of the format that is written, and the latest that is read.
pub const VERSION: u32 = 2;

/// Where the first chunk starts.
pub const START: u64 = 14;

const HEADER: usize = 16;

/// LZ4 cannot pack bytes more tightly than this.
const BEST_RATIO: usize = 255;

/// What a chunk holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag {
    Manifest,
    Edits,
    /// What version 1 has in place of edits.
    Births,
    Ticks,
    Frames,
    Keyframe,
    /// Nothing. It shows that the file is whole.
    End,
}

const TAGS: [(Tag, &[u8; 4]); 7] = [
    (Tag::Manifest, b"MANI"),
    (Tag::Edits, b"MODL"),
    (Tag::Births, b"CAST"),
    (Tag::Ticks, b"TICK"),
    (Tag::Frames, b"VIEW"),
    (Tag::Keyframe, b"KEYF"),
    (Tag::End, b"END."),
];

impl Tag {
    /// The most plain bytes in such a chunk, in a model that has had so many particles and elements.
    fn limit(self, elements: usize) -> usize {
        match self {
            Self::Manifest | Self::Births => wire::MOST_DECODED / 4,
            Self::Edits => wire::MOST_DECODED / 2,
            _ => {
                // A keyframe may have a fluid, whose cells and markers no edit lists.
                let least = if self == Self::Keyframe { 256 << 20 } else { 16 << 20 };
                elements.saturating_mul(2048).saturating_add(least).min(wire::MOST_DECODED)
            }
        }
    }
}

/// Writes chunks, each with one call so that a killed program leaves at most one unfinished.
#[derive(Clone)]
pub struct Writer<W> {
    pub out: W,
    offset: u64,
    /// The particles and elements that the model has had so far.
    pub elements: usize,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&[&SIGNATURE[..], &VERSION.to_le_bytes()].concat())?;
        Ok(Self { out, offset: START, elements: 0 })
    }

    pub fn write(&mut self, tag: Tag, contents: &impl Serialize) -> io::Result<()> {
        let (plain, limit) = (wire::encode(contents), tag.limit(self.elements));
        if plain.len() > limit {
            return Err(io::Error::other(format!(
                "a chunk of it is past the limit of {} MiB",
                limit >> 20
            )));
        }
        self.write_packed(tag, &lz4_flex::block::compress(&plain), plain.len() as u32)
    }

    pub fn write_packed(&mut self, tag: Tag, stored: &[u8], plain_length: u32) -> io::Result<()> {
        let name = TAGS.iter().find(|(known, _)| *known == tag).expect("every tag is listed").1;
        let mut chunk =
            [*name, (stored.len() as u32).to_le_bytes(), plain_length.to_le_bytes()].concat();
        chunk.extend((xxh3_64_with_seed(&chunk, self.offset) as u32).to_le_bytes());
        chunk.extend_from_slice(stored);
        chunk.extend(xxh3_64_with_seed(stored, self.offset).to_le_bytes());
        self.offset += chunk.len() as u64;
        self.out.write_all(&chunk)
    }
}

/// Anything that a recording can be read from.
pub trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

pub struct Chunk {
    pub tag: Tag,
    pub plain: Vec<u8>,
    /// Where the next chunk starts.
    pub end: u64,
}

pub struct Reader {
    source: Box<dyn Source>,
    /// The version of the format that the file is in.
    pub version: u32,
    /// The length of the file when it was last measured. It may still be being written.
    pub length: u64,
}

impl Reader {
    /// Checks the signature and the version.
    pub fn new(mut source: Box<dyn Source>) -> Result<Self, RecordingError> {
        let (length, mut head) = (source.seek(SeekFrom::End(0))?, Vec::new());
        source.rewind()?;
        source.by_ref().take(START).read_to_end(&mut head)?;
        let Some(version) = head.strip_prefix(SIGNATURE).and_then(<[u8]>::first_chunk) else {
            return Err(match head {
                _ if head.is_empty() => RecordingError::NotARecording,
                _ if head.iter().zip(SIGNATURE).all(|(a, b)| a == b) => RecordingError::CutAtStart,
                _ if head.starts_with(&SIGNATURE[..6]) => RecordingError::damaged(
                    6,
                    "its signature has changed, as it would if it were copied as text",
                ),
                _ => RecordingError::NotARecording,
            });
        };
        match u32::from_le_bytes(*version) {
            version @ 1..=VERSION => Ok(Self { source, version, length }),
            0 => Err(RecordingError::damaged(START - 4, "there is no version 0")),
            version => Err(RecordingError::Newer { version }),
        }
    }

    /// Measures the file again. It must not have shrunk.
    pub fn remeasure(&mut self) -> io::Result<()> {
        self.length = self.length.max(self.source.seek(SeekFrom::End(0))?);
        Ok(())
    }

    /// Copies the file up to `end`, where a chunk ends, and returns a writer that goes on from there.
    pub fn copy<W: Write>(&mut self, end: u64, mut out: W) -> io::Result<Writer<W>> {
        self.source.rewind()?;
        if io::copy(&mut self.source.by_ref().take(end), &mut out)? < end {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Writer { out, offset: end, elements: 0 })
    }

    /// The chunk at `offset`, in a model that has had so many `elements`. `None` if the file ends first.
    pub fn read(&mut self, offset: u64, elements: usize) -> Result<Option<Chunk>, RecordingError> {
        let damaged = |cause: &str| RecordingError::damaged(offset, cause);
        let mut header = [[0; 4]; 4];
        if self.length - offset < HEADER as u64 {
            return Ok(None);
        }
        self.source.seek(SeekFrom::Start(offset))?;
        self.source.read_exact(header.as_flattened_mut())?;
        let [_, stored_length, plain_length, check] = header.map(u32::from_le_bytes);
        if xxh3_64_with_seed(header[..3].as_flattened(), offset) as u32 != check {
            return Err(damaged("a chunk's header fails its checksum"));
        }
        let known = TAGS.iter().find(|(_, name)| **name == header[0]);
        let &(tag, _) = known.ok_or_else(|| damaged("a chunk is of no known kind"))?;
        let (stored_length, plain_length) = (stored_length as usize, plain_length as usize);
        if plain_length > tag.limit(elements).min(stored_length.saturating_mul(BEST_RATIO))
            || stored_length > lz4_flex::block::get_maximum_output_size(plain_length)
        {
            return Err(damaged("a chunk claims a size past the limit"));
        }
        let end = offset + (HEADER + stored_length + 8) as u64;
        if end > self.length {
            return Ok(None);
        }

        let (mut stored, mut check, mut plain) =
            (vec![0; stored_length], [0; 8], vec![0; plain_length]);
        self.source.read_exact(&mut stored)?;
        self.source.read_exact(&mut check)?;
        if xxh3_64_with_seed(&stored, offset) != u64::from_le_bytes(check) {
            return Err(damaged("a chunk fails its checksum"));
        }
        match lz4_flex::block::decompress_into(&stored, &mut plain) {
            Ok(length) if length == plain_length => Ok(Some(Chunk { tag, plain, end })),
            _ => Err(damaged("a chunk does not unpack to the size that it claims")),
        }
    }
}
