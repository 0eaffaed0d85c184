//! Why a recording cannot be read or run.

use std::io;

use sinew_scenes::SceneError;

use super::container::VERSION;

/// Why a recording cannot be read or run. Each message calls the recording "it".
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a file of another type.
    #[error("it is not a Sinew recording")]
    NotARecording,
    /// A later version of Sinew made it, or its version is damaged.
    #[error(
        "it has format version {version}, and this program reads up to {VERSION}; a newer Sinew may open it"
    )]
    Newer {
        /// The version that it gives.
        version: u32,
    },
    /// It ends before it has anything to show.
    #[error("it was cut short before its starting state")]
    CutAtStart,
    /// It has been changed, or holds something impossible.
    #[error("it is damaged at byte {offset}: {cause}")]
    Damaged {
        /// Where the chunk at fault starts.
        offset: u64,
        /// What is wrong.
        cause: String,
    },
    /// Its scene does not start.
    #[error("its scene does not start:\n{0}")]
    Scene(#[from] SceneError),
    /// It was made by solvers or plugins that this program does not have, so it cannot be run again
    /// to the same bits.
    #[error("it was made under other revisions: {0}")]
    OtherRevisions(String),
    /// A tick past its end was asked for.
    #[error("it has no tick {tick}; its last is {last}")]
    NoSuchTick {
        /// The tick that was asked for.
        tick: u64,
        /// The last that it has.
        last: u64,
    },
    /// Running it again did not reach the state that it has at a tick.
    #[error("this program does not repeat its tick {0}; `sinew verify` shows where they part")]
    NotRepeated(u64),
}

impl RecordingError {
    pub(super) fn damaged(offset: u64, cause: impl Into<String>) -> Self {
        Self::Damaged { offset, cause: cause.into() }
    }
}
