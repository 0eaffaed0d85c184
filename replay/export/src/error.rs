//! Why an export failed.

use std::io;
use std::path::{Path, PathBuf};

/// Why an export failed. No file has been replaced.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The file, as it was given, cannot be written.
    #[error("cannot export to {}: {cause}", path.display())]
    Writing { path: PathBuf, cause: io::Error },
    #[error("cannot export {fps:?} frames a second; the limit for this run is {most}")]
    FrameRate { fps: f64, most: f64 },
    #[error("the export was cancelled")]
    Cancelled,
}

impl ExportError {
    /// A cancellation travels through the formats inside an `io::Error`, and comes out here.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| cause.downcast().unwrap_or_else(|cause| Self::Writing { path: path.into(), cause })
    }
}
