//! One export: its format, where it goes, and how it is drafted.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use sinew_core::{Executor, Figures, Report, Rotation};
use sinew_frame::{Frame, RenderFrame, TopologyLog};
use tempfile::NamedTempFile;

use crate::cache::{CachedFrames, Wanted};
use crate::formats::csv::Table;
use crate::formats::{gif, npz, usd, vtk};
use crate::output::{Destination, Outputs, Replacement, Series, stamp};
use crate::picture::Framing;
use crate::{EXPORT_FORMATS, ExportError, Gauges, Metadata};

/// Bytes gathered before each write, so that system calls cost little beside the copying.
pub(crate) const BUFFER: usize = 1 << 18;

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
    /// A `.pvd` file, and the frames and the fields that it lists.
    Vtk(Destination, Box<[Series; 2]>),
    /// Numbered pictures.
    Pictures(Series),
}

/// All that a file is made from.
pub(crate) struct Source<'a> {
    pub frames: CachedFrames<'a>,
    pub topology: &'a TopologyLog,
    pub metadata: &'a Metadata<'a>,
    /// The rotation of each rigid body at the start of the run.
    pub starts: Vec<Rotation>,
    /// The frames a second that were asked for, if any were.
    pub fps: Option<f64>,
    pub executor: Executor,
}

/// What has been written in full, and is yet to be put in place.
pub(crate) struct Draft<'a> {
    pub path: &'a Path,
    pub file: Option<(&'a Destination, NamedTempFile)>,
    pub frames: Vec<Replacement<'a>>,
}

pub(crate) struct ExportFile {
    /// As the user gave it.
    pub path: PathBuf,
    target: Target,
}

impl ExportFile {
    pub fn open_all(outputs: &mut Outputs, paths: &[PathBuf]) -> Result<Vec<Self>, ExportError> {
        paths.iter().map(|path| Self::open(outputs, path).map_err(ExportError::at(path))).collect()
    }

    pub fn open(outputs: &mut Outputs, path: &Path) -> io::Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let target = match extension.to_str().unwrap_or_default() {
            "png" if Series::is_pattern(path) => Target::Pictures(outputs.series(path)?),
            "png" => Target::File(Format::Png, outputs.file(path)?),
            "svg" => Target::File(Format::Svg, outputs.file(path)?),
            "gif" => Target::File(Format::Gif, outputs.file(path)?),
            "usda" => Target::File(Format::Usd, outputs.file(path)?),
            "npz" => Target::File(Format::Npz, outputs.file(path)?),
            "csv" => {
                let destination = outputs.file(path)?;
                Target::File(Format::Csv(Table::new(destination.scratch()?)), destination)
            }
            "pvd" => {
                let destination = outputs.file(path)?;
                let folder = destination.path().with_file_name(vtk::frame_folder(&destination)?);
                let [frames, fields] =
                    ["####.vtp", "####.vti"].map(|it| outputs.series(&folder.join(it)));
                Target::Vtk(destination, Box::new([frames?, fields?]))
            }
            _ => {
                let endings = EXPORT_FORMATS.iter().map(|(ending, _)| format!(".{ending}"));
                let endings = Vec::from_iter(endings).join(", ");
                return Err(io::Error::other(format!("its name must end in one of {endings}")));
            }
        };
        Ok(Self { path: path.to_owned(), target })
    }

    /// The existing files that it would replace or delete.
    pub fn replaced(&self) -> io::Result<Vec<PathBuf>> {
        let (file, series) = match &self.target {
            Target::File(_, file) => (Some(file), &[][..]),
            Target::Vtk(file, series) => (Some(file), &series[..]),
            Target::Pictures(series) => (None, std::slice::from_ref(series)),
        };
        let frames = series.iter().map(Series::existing).collect::<io::Result<Vec<_>>>()?;
        let frames = frames.into_iter().flat_map(|it| it.into_values());
        let paths = file.map(|file| file.path().to_owned()).into_iter().chain(frames);
        Ok(paths.filter(|path| path.exists()).collect())
    }

    /// A nameless file on the disk that this goes to.
    pub fn scratch(&self) -> io::Result<File> {
        match &self.target {
            Target::File(_, destination) | Target::Vtk(destination, _) => destination.scratch(),
            Target::Pictures(series) => series.scratch(),
        }
    }

    /// Whether it reads the frame cache.
    pub fn needs_frames(&self) -> bool {
        !matches!(self.target, Target::File(Format::Png | Format::Svg | Format::Csv(_), _))
    }

    pub fn needs_figures(&self) -> bool {
        matches!(self.target, Target::File(Format::Csv(_), _))
    }

    pub fn needs_loads(&self) -> bool {
        match &self.target {
            Target::File(Format::Csv(table), _) => !table.gauges.is_empty(),
            other => matches!(other, Target::File(Format::Npz, _) | Target::Vtk(..)),
        }
    }

    pub fn measure(&mut self, gauges: &Gauges) {
        if let Target::File(Format::Csv(table), _) = &mut self.target {
            table.gauges = gauges.clone();
        }
    }

    /// Takes in what a tick reported.
    pub fn note(&mut self, report: &Report) {
        if let Target::File(Format::Csv(table), _) = &mut self.target {
            table.note(report);
        }
    }

    /// Takes in a frame. A view frame has no figures.
    pub fn add(
        &mut self,
        frame: &Frame,
        topology: &TopologyLog,
        figures: Option<Figures>,
    ) -> io::Result<()> {
        match &mut self.target {
            Target::File(Format::Csv(table), _) => table.add(frame, topology, figures),
            _ => Ok(()),
        }
    }

    pub fn draft(&mut self, source: &mut Source) -> Result<Draft<'_>, ExportError> {
        let Self { path, target } = self;
        target.draft(path, source).map_err(ExportError::at(path))
    }
}

impl Target {
    fn draft<'a>(&'a mut self, path: &'a Path, source: &mut Source) -> io::Result<Draft<'a>> {
        Ok(match self {
            Self::File(format, destination) => {
                let file = drafted(destination, |out| format.write(source, out))?;
                Draft { path, file: Some((destination, file)), frames: Vec::new() }
            }
            Self::Vtk(destination, series) => {
                let (folder, mut frames) =
                    (vtk::frame_folder(destination)?, series.each_ref().map(Series::draft));
                let file =
                    drafted(destination, |out| vtk::write(source, &folder, &mut frames, out))?;
                let frames = frames.into_iter().map(|it| it.finish()).collect::<io::Result<_>>()?;
                Draft { path, file: Some((destination, file)), frames }
            }
            Self::Pictures(series) => {
                let (mut frames, renderer) = (series.draft(), source.framing()?.large());
                source.frames.play(|frame| {
                    let frame = RenderFrame::new(frame, source.topology);
                    frames.add(&png(&renderer.draw(&frame, &source.executor))?).map(drop)
                })?;
                Draft { path, file: None, frames: vec![frames.finish()?] }
            }
        })
    }
}

impl Format {
    fn write(&mut self, source: &mut Source, out: &mut BufWriter<&File>) -> io::Result<()> {
        let Source { frames: CachedFrames { last, .. }, topology, metadata, .. } = *source;
        let still = || {
            let frame = RenderFrame::new(last, topology);
            (Framing::ending_with(&frame, last.dimension, metadata).large(), frame)
        };
        match self {
            Self::Usd => usd::write(source, out),
            Self::Npz => npz::write(source, out.get_ref()),
            Self::Csv(table) => table.write(out),
            Self::Png => {
                let (renderer, frame) = still();
                out.write_all(&png(&renderer.draw(&frame, &source.executor))?)
            }
            Self::Svg => {
                let (renderer, frame) = still();
                let drawing = renderer.svg(&frame, metadata.names, &source.executor);
                out.write_all(&stamp::put_on(drawing.as_bytes(), stamp::SINGLE))
            }
            Self::Gif => gif::write(source, out),
        }
    }
}

impl Source<'_> {
    /// What a steady camera must hold to show the whole run.
    pub fn framing(&mut self) -> io::Result<Framing> {
        let (last, topology) = (self.frames.last, self.topology);
        let mut framing =
            Framing::ending_with(&RenderFrame::new(last, topology), last.dimension, self.metadata);
        self.frames.skim(Wanted::MOTION, |frame| {
            framing.include(&RenderFrame::new(frame, topology));
            Ok(())
        })?;
        Ok(framing)
    }
}

pub(crate) fn png(picture: &tiny_skia::Pixmap) -> io::Result<Vec<u8>> {
    picture.encode_png().map_err(io::Error::other)
}

/// A draft that `write` has filled, and that is on the disk.
fn drafted(
    destination: &Destination,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    destination.draft(|file| {
        let mut out = BufWriter::with_capacity(BUFFER, file);
        write(&mut out)?;
        out.flush()
    })
}
