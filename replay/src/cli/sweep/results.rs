//! A sweep's file. Each row is added as it is made, so a sweep that is killed loses only the runs in hand.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use sinew_export::{Destination, Outputs};

use super::{ResultRow, Sweep, SweepError};

pub(crate) struct Results<'a> {
    sweep: &'a Sweep<'a>,
    /// As the user gave it.
    path: PathBuf,
    destination: Destination,
    /// Each run's line, and whether it went to the end.
    lines: BTreeMap<usize, (Vec<u8>, bool)>,
}

impl<'a> Results<'a> {
    /// Takes in the rows that the file has, unless it is to `restart`.
    pub fn open(
        sweep: &'a Sweep<'a>,
        outputs: &mut Outputs,
        path: &Path,
        restart: bool,
    ) -> Result<Self, SweepError> {
        let destination = outputs.file(path).map_err(|cause| match cause.kind() {
            ErrorKind::ResourceBusy => SweepError::Busy(path.to_owned()),
            _ => SweepError::Writing(path.to_owned(), cause),
        })?;
        let mut results =
            Self { sweep, path: path.to_owned(), destination, lines: BTreeMap::new() };
        if !restart && results.destination.path().exists() {
            results.read()?;
        }
        // Sorting also drops a torn row.
        results.sort()?;
        Ok(results)
    }

    fn failure(&self, cause: impl Into<io::Error>) -> SweepError {
        SweepError::Writing(self.path.clone(), cause.into())
    }

    /// The header may recur, as it does when the files of shards are joined. The last line may be torn.
    fn read(&mut self) -> Result<(), SweepError> {
        let header = self.sweep.header();
        let foreign = || SweepError::Foreign(self.path.clone());
        let file = File::open(self.destination.path()).map_err(|cause| self.failure(cause))?;
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(file);
        let (mut records, mut rows) = (reader.byte_records().enumerate().peekable(), Vec::new());
        while let Some((index, record)) = records.next() {
            let record = record.map_err(|cause| self.failure(cause))?;
            let cells = Vec::from_iter(
                record.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()),
            );
            let is_last = records.peek().is_none();
            match &cells[..] {
                _ if cells == header => {}
                _ if index == 0 || cells.len() > header.len() => return Err(foreign()),
                [.., number, digest]
                    if cells.len() == header.len() && *digest == self.sweep.digest =>
                {
                    let number = number
                        .parse()
                        .ok()
                        .filter(|number| (1..=self.sweep.grid.runs()).contains(number));
                    rows.push(ResultRow { run: number.ok_or_else(foreign)? - 1, cells });
                }
                [.., last]
                    if is_last
                        && (cells.len() < header.len() || self.sweep.digest.starts_with(last)) => {}
                _ => return Err(foreign()),
            }
        }
        rows.iter().for_each(|row| self.keep(row));
        Ok(())
    }

    fn keep(&mut self, row: &ResultRow) {
        self.lines.insert(row.run, (line(&row.cells), self.sweep.is_done(row)));
    }

    pub fn has(&self, run: usize) -> bool {
        self.lines.contains_key(&run)
    }

    /// How many rows it has, and how many of them are of runs that failed.
    pub fn counts(&self) -> (usize, usize) {
        (self.lines.len(), self.lines.values().filter(|(_, is_done)| !is_done).count())
    }

    pub fn add(&mut self, row: &ResultRow) -> Result<(), SweepError> {
        self.keep(row);
        let file = File::options().append(true).open(self.destination.path());
        file.and_then(|mut file| file.write_all(&self.lines[&row.run].0))
            .map_err(|cause| self.failure(cause))
    }

    /// Replaces the file with one whose rows are in the order of the grid.
    pub fn sort(&self) -> Result<(), SweepError> {
        let written = self.destination.write(|file| {
            let mut out = io::BufWriter::new(file);
            out.write_all(&line(&self.sweep.header()))?;
            self.lines.values().try_for_each(|(line, _)| out.write_all(line))?;
            out.flush()
        });
        written.map_err(|cause| self.failure(cause))
    }
}

fn line(cells: &[String]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("memory can be written to");
    writer.into_inner().expect("memory can be flushed")
}
