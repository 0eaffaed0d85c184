//! Writes pictures that something else draws, such as the editor's viewport.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use sinew_core::Executor;
use sinew_frame::{Frame, RenderFrame, TopologyLog};
use sinew_scenes::Simulation;
use tiny_skia::{IntSize, Pixmap};

use crate::ExportError;
use crate::Metadata;
use crate::file::{ExportFile, png};
use crate::formats::gif::{Animation, Census};
use crate::output::{Destination, Outputs, Series, hold_drafts, stamp};
use crate::picture::Framing;

/// The program that encodes a video.
const FFMPEG: &str = "ffmpeg";

/// H.264 in the colours that every player takes, and a quality at which lines stay sharp. The sides must be even.
const VIDEO: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -colorspace bt709 -c:v libx264 \
    -pix_fmt yuv420p -crf 18 -movflags +faststart -f mp4 -y";

/// Opaque pixels.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green, blue and opacity for each pixel, row by row from the top.
    pub rgba: Vec<u8>,
}

impl Picture {
    fn pixmap(self) -> io::Result<Pixmap> {
        let size = IntSize::from_wh(self.size[0], self.size[1]);
        let pixmap = size.and_then(|size| Pixmap::from_vec(self.rgba, size));
        pixmap.ok_or_else(|| io::Error::other("the picture has no size"))
    }

    /// A simulation as it stands, from its scene's camera.
    pub fn of(simulation: &Simulation) -> Self {
        let mut topology = TopologyLog::default();
        let frame = RenderFrame::new(&Frame::of(simulation.world(), &mut topology), &topology);
        let renderer =
            Framing::ending_with(&frame, simulation.dimension(), &Metadata::of(simulation)).small();
        Self { size: renderer.size(), rgba: renderer.draw(&frame, &Executor::serial()).take() }
    }

    /// The bytes of a `.png` file.
    pub fn encode(self) -> io::Result<Vec<u8>> {
        png(&self.pixmap()?)
    }

    /// Reads a `.png` file.
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let pixmap = Pixmap::decode_png(bytes).map_err(io::Error::other)?;
        Ok(Self { size: [pixmap.width(), pixmap.height()], rgba: pixmap.take() })
    }

    /// An address that holds it as a `.png`.
    pub fn data_uri(self) -> io::Result<String> {
        Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(self.encode()?)))
    }
}

/// Frames of one size at an even rate. A still is made of the last.
pub trait Film {
    /// At least one.
    fn count(&self) -> usize;

    /// How many are played in a second.
    fn fps(&self) -> f64;

    fn picture(&mut self, frame: usize) -> io::Result<Picture>;

    /// The same as the text of an SVG file.
    fn drawing(&mut self, frame: usize) -> io::Result<String>;
}

/// Whether the program that makes an `.mp4` can be run.
pub fn can_encode_video() -> bool {
    Command::new(FFMPEG).arg("-version").output().is_ok_and(|it| it.status.success())
}

/// The existing files that a film or any other export to `path` would replace or delete.
pub fn replaced_by(outputs: &mut Outputs, path: &Path) -> Result<Vec<PathBuf>, ExportError> {
    if extension(path) != "mp4" {
        return ExportFile::open(outputs, path)
            .and_then(|file| file.replaced())
            .map_err(ExportError::at(path));
    }
    let file = outputs.file(path).map_err(ExportError::at(path))?;
    Ok(Vec::from_iter(file.path().exists().then(|| file.path().to_owned())))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Writes a `.png`, numbered ones, an `.svg`, a `.gif` or an `.mp4`.
pub fn write_film(
    outputs: &mut Outputs,
    path: &Path,
    film: &mut dyn Film,
) -> Result<(), ExportError> {
    let last = film.count() - 1;
    let mut write = || match &*extension(path) {
        "png" if Series::is_pattern(path) => series(&outputs.series(path)?, film),
        "png" => outputs
            .file(path)?
            .write(|mut file| file.write_all(&png(&film.picture(last)?.pixmap()?)?)),
        "svg" => outputs.file(path)?.write(|mut file| {
            file.write_all(&stamp::put_on(film.drawing(last)?.as_bytes(), stamp::SINGLE))
        }),
        "gif" => outputs.file(path)?.write(|file| gif(BufWriter::new(file), film)),
        "mp4" => video(&outputs.file(path)?, film),
        _ => Err(io::Error::other("its name must end in .png, .svg, .gif or .mp4")),
    };
    write().map_err(ExportError::at(path))
}

fn series(series: &Series, film: &mut dyn Film) -> io::Result<()> {
    let mut frames = series.draft();
    for frame in 0..film.count() {
        frames.add(&png(&film.picture(frame)?.pixmap()?)?)?;
    }
    let frames = frames.finish()?;
    let _no_quitting = hold_drafts();
    // A failure undoes the renames as the frames are dropped, which must be before a quit.
    let mut frames = frames;
    frames.publish()?;
    frames.keep();
    Ok(())
}

fn gif(mut out: impl Write, film: &mut dyn Film) -> io::Result<()> {
    let (mut census, mut size, count) = (Census::default(), [0; 2], film.count());
    for frame in (0..count).filter(|&frame| Census::takes(frame, count)) {
        let picture = film.picture(frame)?;
        size = picture.size;
        census.add(&picture.pixmap()?);
    }
    let mut animation = Animation::new(&mut out, size, &census)?;
    for frame in 0..count {
        let time = frame as f64 / film.fps();
        if animation.is_due(time) || frame + 1 == count {
            animation.add(time, &film.picture(frame)?.pixmap()?)?;
        }
    }
    animation.finish()?;
    out.flush()
}

fn video(destination: &Destination, film: &mut dyn Film) -> io::Result<()> {
    let (mut draft, mut log, first) =
        (destination.draft(|_| Ok(()))?, destination.scratch()?, film.picture(0)?);
    let [width, height] = first.size;
    let input = format!(
        "-loglevel error -f rawvideo -pix_fmt rgba -s {width}x{height} -r {} -i -",
        film.fps()
    );
    let mut encoder = Command::new(FFMPEG)
        .args(input.split(' ').chain(VIDEO.split_whitespace()))
        .arg(draft.path())
        .stdin(Stdio::piped())
        .stderr(log.try_clone()?)
        .spawn()
        .map_err(|error| io::Error::other(format!("`{FFMPEG}` cannot be run: {error}")))?;
    let fed = encoder.stdin.take().map_or(Ok(()), |mut pipe| {
        pipe.write_all(&first.rgba)?;
        (1..film.count()).try_for_each(|frame| pipe.write_all(&film.picture(frame)?.rgba))
    });
    if !encoder.wait()?.success() {
        let mut complaint = String::new();
        log.rewind()?;
        log.read_to_string(&mut complaint)?;
        return Err(io::Error::other(format!("`{FFMPEG}` failed: {}", complaint.trim())));
    }
    fed?;
    draft.as_file().sync_all()?;
    destination.publish(&mut draft)
}
