//! The bytes of a recording: in memory up to a budget, and past it in a nameless file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::SpooledTempFile;

/// A handle with a reading position of its own. Writing always adds to the end, so any number of
/// clones can read while the run goes on.
#[derive(Clone)]
pub struct RecordingBuffer {
    bytes: Arc<Mutex<SpooledTempFile>>,
    position: u64,
}

impl RecordingBuffer {
    pub fn new(budget: usize, folder: &Path) -> Self {
        Self { bytes: Arc::new(Mutex::new(SpooledTempFile::new_in(budget, folder))), position: 0 }
    }

    fn lock(&self) -> MutexGuard<'_, SpooledTempFile> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its length, and whether it has moved to the disk.
    pub fn size(&self) -> (u64, bool) {
        let mut bytes = self.lock();
        (bytes.seek(SeekFrom::End(0)).unwrap_or(0), bytes.is_rolled())
    }

    /// Frees its memory, whatever its budget.
    pub fn move_to_disk(&self) -> io::Result<()> {
        self.lock().roll()
    }

    /// Does something at this handle's position, and follows where that leaves the bytes.
    fn here<T>(
        &mut self,
        act: impl FnOnce(&mut SpooledTempFile) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut bytes = self.lock();
        bytes.seek(SeekFrom::Start(self.position))?;
        let (outcome, position) = (act(&mut bytes)?, bytes.stream_position()?);
        drop(bytes);
        self.position = position;
        Ok(outcome)
    }
}

impl Read for RecordingBuffer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.here(|bytes| bytes.read(buffer))
    }
}

impl Seek for RecordingBuffer {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.here(|bytes| bytes.seek(to))
    }
}

impl Write for RecordingBuffer {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let mut bytes = self.lock();
        bytes.seek(SeekFrom::End(0))?;
        bytes.write_all(buffer).map(|()| buffer.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
