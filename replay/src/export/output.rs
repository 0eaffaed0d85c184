//! One export: its format, where it goes, and how it is drafted.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use sinew_core::{Executor, Figures, Report};
use tempfile::NamedTempFile;

use super::spool::Reel;
use super::table::Table;
use super::{BUFFER, Cadence, Credits, EXPORT_FORMATS, gif, npz, usd, vtk};
use crate::destination::{Destination, Series, SeriesDraft};
use crate::frame::Frame;
use crate::picture::{self, Framing};

/// A format that fills one file.
enum Format {
    Usd,
    Npz,
    Csv(Table),
    Png,
    Svg,
    Gif,
}

enum Target {
    File(Format, Destination),
    /// A `.pvd` file, and the frames that it lists.
    Vtk(Destination, Series),
    /// Numbered pictures.
    Pictures(Series),
}

/// All that a file is made from.
pub(super) struct Source<'a, const D: usize> {
    pub reel: Reel<'a, D>,
    pub credits: &'a Credits<'a>,
    pub cadence: Cadence,
    pub executor: Executor,
}

/// What has been written in full, and is yet to be put in place.
pub(super) struct Draft {
    pub file: Option<NamedTempFile>,
    pub frames: Option<SeriesDraft>,
}

pub(super) struct Output {
    /// As the user gave it.
    pub path: PathBuf,
    target: Target,
}

impl Output {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = |format| Destination::check(path).map(|place| Target::File(format, place));
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let target = match extension.to_str().unwrap_or_default() {
            "png" if Series::is_pattern(path) => Target::Pictures(Series::check(path)?),
            "png" => file(Format::Png)?,
            "svg" => file(Format::Svg)?,
            "gif" => file(Format::Gif)?,
            "usda" => file(Format::Usd)?,
            "npz" => file(Format::Npz)?,
            "csv" => file(Format::Csv(Table::new(Destination::check(path)?.scratch()?)))?,
            "pvd" => {
                let destination = Destination::check(path)?;
                let frames = Series::check(&vtk::frame_pattern(destination.path())?)?;
                Target::Vtk(destination, frames)
            }
            _ => {
                let endings = EXPORT_FORMATS.iter().map(|(ending, _)| format!(".{ending}"));
                let endings = Vec::from_iter(endings).join(", ");
                return Err(io::Error::other(format!("its name must end in one of {endings}")));
            }
        };
        Ok(Self { path: path.to_owned(), target })
    }

    pub fn destination(&self) -> Option<&Destination> {
        match &self.target {
            Target::File(_, destination) | Target::Vtk(destination, _) => Some(destination),
            Target::Pictures(_) => None,
        }
    }

    /// Whether the two could write the same file.
    pub fn clashes_with(&self, other: &Self) -> bool {
        match (&self.target, &other.target) {
            (Target::Pictures(first), Target::Pictures(second)) => first == second,
            (Target::Pictures(series), Target::File(_, file))
            | (Target::File(_, file), Target::Pictures(series)) => series.includes(file.path()),
            _ => self.destination() == other.destination(),
        }
    }

    /// A nameless file on the disk that this goes to.
    pub fn scratch(&self) -> io::Result<File> {
        match &self.target {
            Target::File(_, destination) | Target::Vtk(destination, _) => destination.scratch(),
            Target::Pictures(series) => series.scratch(),
        }
    }

    /// Whether it reads the spool.
    pub fn needs_frames(&self) -> bool {
        !matches!(self.target, Target::File(Format::Png | Format::Svg | Format::Csv(_), _))
    }

    pub fn needs_figures(&self) -> bool {
        matches!(self.target, Target::File(Format::Csv(_), _))
    }

    /// Takes in what a tick reported.
    pub fn note(&mut self, report: &Report) {
        if let Target::File(Format::Csv(table), _) = &mut self.target {
            table.note(report);
        }
    }

    /// Takes in a frame. A view frame has no figures.
    pub fn add<const D: usize>(
        &mut self,
        frame: Frame<D>,
        figures: Option<Figures>,
    ) -> io::Result<()> {
        match &mut self.target {
            Target::File(Format::Csv(table), _) => table.add(frame, figures),
            _ => Ok(()),
        }
    }

    pub fn draft<const D: usize>(&mut self, source: &mut Source<D>) -> io::Result<Draft> {
        Ok(match &mut self.target {
            Target::File(format, destination) => {
                let file = drafted(destination, |out| format.write(source, out))?;
                Draft { file: Some(file), frames: None }
            }
            Target::Vtk(destination, series) => {
                let mut frames = series.draft()?;
                let file = drafted(destination, |out| vtk::write(source, &mut frames, out))?;
                Draft { file: Some(file), frames: Some(frames) }
            }
            Target::Pictures(series) => {
                let (mut frames, studio) = (series.draft()?, source.framing()?.large());
                source.reel.play(|frame| {
                    frames.add(&png(&studio.draw(frame, &source.executor))?).map(drop)
                })?;
                Draft { file: None, frames: Some(frames) }
            }
        })
    }
}

impl Format {
    fn write<const D: usize>(
        &mut self,
        source: &mut Source<D>,
        out: &mut BufWriter<&File>,
    ) -> io::Result<()> {
        let last = source.reel.last;
        match self {
            Self::Usd => usd::write(source, out),
            Self::Npz => npz::write(&mut source.reel, out.get_ref()),
            Self::Csv(table) => table.write(out),
            Self::Png => out.write_all(&png(&picture::draw(last, &source.executor))?),
            Self::Svg => {
                let drawing = picture::svg(last, source.credits.names, &source.executor)?;
                out.write_all(drawing.as_bytes())
            }
            Self::Gif => gif::write(source, out),
        }
    }
}

impl<const D: usize> Source<'_, D> {
    /// What a steady camera must hold to show the whole run.
    pub fn framing(&mut self) -> io::Result<Framing> {
        let mut framing = Framing::ending_with(self.reel.last);
        self.reel.skim(0..usize::MAX, |frame| {
            framing.include(frame);
            Ok(())
        })?;
        Ok(framing)
    }
}

fn png(picture: &tiny_skia::Pixmap) -> io::Result<Vec<u8>> {
    picture.encode_png().map_err(io::Error::other)
}

/// A draft that `write` has filled, and that is on the disk.
fn drafted(
    destination: &Destination,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let draft = destination.draft()?;
    let mut out = BufWriter::with_capacity(BUFFER, draft.as_file());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    Ok(draft)
}
