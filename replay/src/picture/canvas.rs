//! Antialiased marks in pixels: lines, polygons, tubes, beads and pins.
//!
//! Whatever is given is clipped to the picture before it is rounded to `f32`.

use sinew_core::Vector;
use tiny_skia::{
    FillRule, FilterQuality, GradientStop, LineCap, LineJoin, Paint, PathBuilder, Pixmap,
    PixmapPaint, Point, RadialGradient, Shader, SpreadMode, Stroke, Transform,
};

use super::palette::{self, Colour};
use super::polygon::HalfSpace;

/// Samples along each side of a pixel. Marks that share an edge would otherwise each add their
/// antialiasing to it, and leave it ragged.
const OVERSAMPLE: f32 = 2.0;

/// Most segments in one path. The rasteriser slows down faster than a path grows.
const BATCH: usize = 256;

/// Widest line, in pixels. It covers any picture, and keeps a path well within `f32`'s precision.
const WIDEST: f64 = 4000.0;

/// Width of a link that does not collide, in pixels.
const THREAD_WIDTH: f64 = 1.5;

/// Least radius of a strand, a wall and a loose particle, in pixels, so that each stays visible.
const LEAST_STRAND: f64 = 0.8;
const LEAST_WALL: f64 = 2.0;
const LEAST_BEAD: f64 = 2.5;

/// Radius of the mark on a pin, in pixels.
const PIN_RADIUS: f64 = 6.0;

/// Where the light catches a round thing, from its centre, in radii: up and to the left.
const GLINT: Vector<2> = Vector([-0.22, -0.3]);

pub type Segment = [Vector<2>; 2];

/// The three coats that make a line look round. The outline lies within the real thickness, so
/// strands that touch in the world just touch in the picture.
#[derive(Clone, Copy)]
pub struct Tube {
    pub colour: Colour,
    /// Pixels.
    pub radius: f64,
}

impl Tube {
    pub fn new(colour: Colour, radius: f64, is_wall: bool) -> Self {
        Self { colour, radius: radius.max(if is_wall { LEAST_WALL } else { LEAST_STRAND }) }
    }

    /// Colour and width of the darker coat underneath.
    pub fn outline(self) -> (Colour, f64) {
        (self.colour.darker(0.62), 2.0 * self.radius)
    }

    /// Colour and width of the main coat. It leaves at most 2 pixels of outline on each side.
    pub fn body(self) -> (Colour, f64) {
        (self.colour, 2.0 * (self.radius - (0.22 * self.radius).min(2.0)))
    }

    /// Colour and width of the sheen on top, which goes along [`Self::sheen_of`].
    pub fn sheen(self) -> (Colour, f64) {
        (self.colour.lighter(0.38), 0.42 * self.radius)
    }

    /// Where the light catches the tube along these segments of its centre line.
    pub fn sheen_of(self, segments: &[Segment]) -> Vec<Segment> {
        segments.iter().map(|ends| ends.map(|end| end + GLINT * self.radius)).collect()
    }
}

/// A picture being drawn.
pub struct Canvas {
    /// Width and height, in pixels.
    size: [u32; 2],
    samples: Pixmap,
}

impl Canvas {
    /// A transparent picture of at least one pixel.
    pub fn clear(size: Vector<2>) -> Self {
        let size = size.0.map(|side| (side.ceil() as u32).max(1));
        Self { size, samples: transparent(size.map(|side| side * OVERSAMPLE as u32)) }
    }

    /// A blank sheet.
    pub fn paper(size: Vector<2>) -> Self {
        let mut canvas = Self::clear(size);
        canvas.samples.fill(palette::PAPER.into());
        canvas
    }

    /// The finished picture.
    pub fn finish(self) -> Pixmap {
        let mut picture = transparent(self.size);
        let average = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        let shrink = Transform::from_scale(1.0 / OVERSAMPLE, 1.0 / OVERSAMPLE);
        picture.draw_pixmap(0, 0, self.samples.as_ref(), &average, shrink, None);
        picture
    }

    /// Lines with round ends, in one colour and width.
    pub fn lines(&mut self, segments: &[Segment], coat: (Colour, f64)) {
        self.stroke(segments, coat, LineCap::Round);
    }

    /// A line that stops square at its ends.
    pub fn bar(&mut self, segment: Segment, coat: (Colour, f64)) {
        self.stroke(&[segment], coat, LineCap::Butt);
    }

    /// A disc as wide as the coat.
    pub fn dot(&mut self, center: Vector<2>, (colour, width): (Colour, f64)) {
        self.disc(center, 0.5 * width, Shader::SolidColor(colour.into()));
    }

    /// Links that do not collide.
    pub fn threads(&mut self, segments: &[Segment]) {
        self.lines(segments, (palette::THREAD, THREAD_WIDTH));
    }

    /// A loose particle.
    pub fn bead(&mut self, center: Vector<2>, radius: f64, colour: Colour) {
        let tube = Tube { colour, radius: radius.max(LEAST_BEAD) };
        self.dot(center, tube.outline());
        self.disc(center, 0.5 * tube.body().1, lit_ball(center, tube.radius, colour));
    }

    /// The mark on a pinned particle.
    pub fn pin(&mut self, center: Vector<2>) {
        self.dot(center, (palette::PAPER, 2.0 * PIN_RADIUS + 3.0));
        self.dot(center, (palette::PIN, 2.0 * PIN_RADIUS));
    }

    /// A convex polygon in one colour.
    pub fn fill(&mut self, polygon: &[Vector<2>], colour: Colour) {
        self.shade(polygon, Shader::SolidColor(colour.into()));
    }

    /// A convex polygon that hides only the share `opacity` of what is behind it.
    pub fn tint(&mut self, polygon: &[Vector<2>], colour: Colour, opacity: f32) {
        let mut shader = Shader::SolidColor(colour.into());
        shader.apply_opacity(opacity);
        self.shade(polygon, shader);
    }

    /// A convex polygon.
    pub fn shade(&mut self, polygon: &[Vector<2>], shader: Shader) {
        let visible =
            self.borders(1.0).iter().fold(polygon.to_vec(), |rest, side| side.clip(&rest));
        let mut path = PathBuilder::new();
        for Point { x, y } in visible.into_iter().map(point) {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        self.fill_path(path, shader);
    }

    fn disc(&mut self, center: Vector<2>, radius: f64, shader: Shader) {
        let radius = radius.min(0.5 * WIDEST);
        if self.borders(radius + 1.0).iter().all(|side| side.height(center) >= 0.0) {
            let (mut path, Point { x, y }) = (PathBuilder::new(), point(center));
            path.push_circle(x, y, radius as f32);
            self.fill_path(path, shader);
        }
    }

    fn fill_path(&mut self, path: PathBuilder, shader: Shader) {
        // A path with no area has no bounds, and nothing to draw.
        let has_area = |path: &tiny_skia::Path| path.bounds().to_non_zero_rect().is_some();
        if let Some(path) = path.finish().filter(has_area) {
            let paint = Paint { shader, ..Paint::default() };
            self.samples.fill_path(&path, &paint, FillRule::Winding, to_samples(), None);
        }
    }

    fn stroke(&mut self, segments: &[Segment], (colour, width): (Colour, f64), line_cap: LineCap) {
        let width = width.min(WIDEST);
        let borders = self.borders(width + 1.0);
        let clip = |&segment: &Segment| {
            borders.iter().try_fold(segment, |rest, side| side.clip_segment(rest))
        };
        let paint = Paint { shader: Shader::SolidColor(colour.into()), ..Paint::default() };
        let stroke = Stroke {
            width: width as f32,
            line_cap,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        for batch in segments.chunks(BATCH) {
            let mut path = PathBuilder::new();
            for [from, to] in batch.iter().filter_map(clip).map(|ends| ends.map(point)) {
                if path.last_point() != Some(from) {
                    path.move_to(from.x, from.y);
                }
                path.line_to(to.x, to.y);
            }
            if let Some(path) = path.finish() {
                self.samples.stroke_path(&path, &paint, &stroke, to_samples(), None);
            }
        }
    }

    /// The four half-planes that bound the picture, `margin` pixels outside it.
    fn borders(&self, margin: f64) -> [HalfSpace<2>; 4] {
        let far = Vector(self.size.map(f64::from));
        let (x, y) = (Vector::axis(0), Vector::axis(1));
        [(Vector::ZERO, x), (Vector::ZERO, y), (far, -x), (far, -y)]
            .map(|(corner, normal)| HalfSpace { point: corner - normal * margin, normal })
    }
}

/// The shading of a ball of this colour, lit from the upper left.
pub fn lit_ball(center: Vector<2>, radius: f64, colour: Colour) -> Shader<'static> {
    let stops = [(0.0, colour.lighter(0.6)), (0.45, colour), (1.0, colour.darker(0.45))];
    let stops = stops.map(|(place, colour)| GradientStop::new(place, colour.into())).to_vec();
    let glint = point(center + GLINT * (1.5 * radius));
    let (spread, in_place) = (SpreadMode::Pad, Transform::identity());
    // A ball too small or too large for a gradient shows no shading anyway.
    RadialGradient::new(glint, 0.0, glint, (1.55 * radius) as f32, stops, spread, in_place)
        .unwrap_or(Shader::SolidColor(colour.into()))
}

fn transparent([width, height]: [u32; 2]) -> Pixmap {
    Pixmap::new(width, height).expect("the camera keeps pictures small")
}

fn to_samples() -> Transform {
    Transform::from_scale(OVERSAMPLE, OVERSAMPLE)
}

fn point(pixel: Vector<2>) -> Point {
    Point::from_xy(pixel[0] as f32, pixel[1] as f32)
}
