//! Keeps two programs from writing one output.
//!
//! The lock is on an empty file beside the output. The output itself may not exist yet, is replaced
//! by renaming, and on Windows could not be read while it was locked. The system frees the lock when
//! its program dies, so a file that a killed run left is simply taken over.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::drafts;

/// Bytes of the output's name that go into the lock's, which must stay under the usual 255.
const NAME_LENGTH: usize = 230;

#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Takes the lock on the output of this `name` in `folder`.
    pub fn take(folder: &Path, name: &str) -> io::Result<Self> {
        let name = &name[..name.floor_char_boundary(NAME_LENGTH)];
        let path = folder.join(format!("{}{name}.lock", drafts::PREFIX));
        drafts::listed(|| {
            loop {
                // Windows locks only a file that is open to read or write, and NFS only to write.
                let file = File::options().write(true).create(true).truncate(false).open(&path)?;
                // Some shared file systems have no locks, and runs must still work there.
                if let Err(TryLockError::WouldBlock) = file.try_lock() {
                    return Err(io::Error::new(
                        ErrorKind::ResourceBusy,
                        "another run is writing it",
                    ));
                }
                // Its last holder may have deleted it between the opening and the locking.
                let file = Handle::from_file(file)?;
                match Handle::from_path(&path) {
                    Ok(named) if named == file => return Ok(Self { path, _file: file }),
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        })
    }
}

impl AsRef<Path> for Lock {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that stays is taken over by the next run.
        let _ = fs::remove_file(&self.path);
    }
}
