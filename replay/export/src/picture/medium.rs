//! What a flat picture is made of: pixels, or the paths of an SVG file.

use base64::prelude::{BASE64_STANDARD, Engine};
use sinew_core::Vector;
use tiny_skia::{
    FillRule, FilterQuality, GradientStop, LineCap, LineJoin, Paint, Path, PathSegment, Pattern,
    Pixmap, PixmapPaint, Point, RadialGradient, Rect, Shader, SpreadMode, Stroke, Transform,
};

use super::palette::{self, Colour};
use crate::markup::escaped;

/// Samples along each side of a pixel. Marks that share an edge would otherwise each add their
/// antialiasing to it, and leave it ragged.
const OVERSAMPLE: f32 = 2.0;

/// What a shape is filled with.
#[derive(Clone, Copy)]
pub enum Ink {
    Flat(Colour),
    /// A colour that is lightest at `glint`, and darkest `reach` pixels from there.
    Lit {
        colour: Colour,
        glint: Vector<2>,
        reach: f64,
    },
}

/// The shades of a lit colour, each with its share of the reach.
fn shades(colour: Colour) -> [(f32, Colour); 3] {
    [(0.0, colour.lighter(0.6)), (0.45, colour), (1.0, colour.darker(0.45))]
}

/// Takes marks, whose coordinates are pixels.
pub trait Medium {
    fn fill(&mut self, path: &Path, ink: Ink);

    /// Lines with round ends and corners.
    fn stroke(&mut self, path: &Path, colour: Colour, width: f64);

    /// Stretches an image smoothly over a rectangle.
    fn image(&mut self, image: &Pixmap, place: Rect);

    /// Says which object the marks that follow belong to, if any.
    fn label(&mut self, _object: Option<u32>) {}
}

/// Antialiased pixels.
pub struct Pixels {
    samples: Pixmap,
    /// Samples along each side of a pixel.
    density: f32,
}

impl Pixels {
    /// A blank sheet.
    pub fn paper(size: [u32; 2]) -> Self {
        let mut samples = transparent(size.map(|side| side * OVERSAMPLE as u32));
        samples.fill(palette::PAPER.into());
        Self { samples, density: OVERSAMPLE }
    }

    /// A picture to add marks to.
    pub fn over(picture: Pixmap) -> Self {
        Self { samples: picture, density: 1.0 }
    }

    pub fn finish(self) -> Pixmap {
        if self.density == 1.0 {
            return self.samples;
        }
        let size = [self.samples.width(), self.samples.height()];
        let mut picture = transparent(size.map(|side| side / self.density as u32));
        let average = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        let shrink = Transform::from_scale(1.0 / self.density, 1.0 / self.density);
        picture.draw_pixmap(0, 0, self.samples.as_ref(), &average, shrink, None);
        picture
    }

    fn enlargement(&self) -> Transform {
        Transform::from_scale(self.density, self.density)
    }
}

impl Medium for Pixels {
    fn fill(&mut self, path: &Path, ink: Ink) {
        let shader = match ink {
            Ink::Flat(colour) => Shader::SolidColor(colour.into()),
            Ink::Lit { colour, glint, reach } => {
                let stops = shades(colour).map(|(at, shade)| GradientStop::new(at, shade.into()));
                let (glint, spread, in_place) =
                    (point(glint), SpreadMode::Pad, Transform::identity());
                // A ball too small or too large for a gradient shows no shading anyway.
                RadialGradient::new(
                    glint,
                    0.0,
                    glint,
                    reach as f32,
                    stops.to_vec(),
                    spread,
                    in_place,
                )
                .unwrap_or(Shader::SolidColor(colour.into()))
            }
        };
        let paint = Paint { shader, ..Paint::default() };
        self.samples.fill_path(path, &paint, FillRule::Winding, self.enlargement(), None);
    }

    fn stroke(&mut self, path: &Path, colour: Colour, width: f64) {
        let paint = Paint { shader: Shader::SolidColor(colour.into()), ..Paint::default() };
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width: width as f32, line_cap, line_join, ..Stroke::default() };
        self.samples.stroke_path(path, &paint, &stroke, self.enlargement(), None);
    }

    fn image(&mut self, image: &Pixmap, place: Rect) {
        let [across, down] =
            [place.width() / image.width() as f32, place.height() / image.height() as f32];
        let onto = Transform::from_row(across, 0.0, 0.0, down, place.x(), place.y());
        let shader =
            Pattern::new(image.as_ref(), SpreadMode::Pad, FilterQuality::Bilinear, 1.0, onto);
        self.samples.fill_rect(
            place,
            &Paint { shader, ..Paint::default() },
            self.enlargement(),
            None,
        );
    }
}

pub fn transparent([width, height]: [u32; 2]) -> Pixmap {
    Pixmap::new(width, height).expect("the camera keeps pictures small")
}

pub fn point(pixel: Vector<2>) -> Point {
    Point::from_xy(pixel[0] as f32, pixel[1] as f32)
}

/// The lines of an SVG file.
pub struct Svg<'a> {
    lines: Vec<String>,
    /// Each object's name.
    names: &'a [String],
    /// The object whose group is open.
    object: Option<u32>,
}

impl<'a> Svg<'a> {
    /// A blank sheet.
    pub fn new([width, height]: [u32; 2], names: &'a [String]) -> Self {
        let size = format!(r#"width="{width}" height="{height}""#);
        let spaces =
            r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
        let style = r#"fill="none" stroke-linecap="round" stroke-linejoin="round""#;
        let lines = vec![
            format!(r#"<svg {spaces} {size} viewBox="0 0 {width} {height}" {style}>"#),
            format!(r#"<rect {size} fill="{}"/>"#, hex(palette::PAPER)),
        ];
        Self { lines, names, object: None }
    }

    pub fn finish(mut self) -> String {
        self.label(None);
        self.lines.join("\n") + "\n</svg>\n"
    }
}

impl Medium for Svg<'_> {
    fn fill(&mut self, path: &Path, ink: Ink) {
        let fill = match ink {
            Ink::Flat(colour) => hex(colour),
            Ink::Lit { colour, glint: Vector([x, y]), reach } => {
                let stop =
                    |(at, shade)| format!(r#"<stop offset="{at}" stop-color="{}"/>"#, hex(shade));
                let (id, stops) = (self.lines.len(), shades(colour).map(stop).concat());
                let place = format!(
                    r#"gradientUnits="userSpaceOnUse" cx="{x:.2}" cy="{y:.2}" r="{reach:.2}""#
                );
                self.lines.push(format!(
                    r#"<radialGradient id="g{id}" {place}>{stops}</radialGradient>"#
                ));
                format!("url(#g{id})")
            }
        };
        self.lines.push(format!(r#"<path d="{}" fill="{fill}"/>"#, outline(path)));
    }

    fn stroke(&mut self, path: &Path, colour: Colour, width: f64) {
        let pen = format!(r#"stroke="{}" stroke-width="{width:.2}""#, hex(colour));
        self.lines.push(format!(r#"<path d="{}" {pen}/>"#, outline(path)));
    }

    fn image(&mut self, image: &Pixmap, place: Rect) {
        let data = BASE64_STANDARD.encode(image.encode_png().expect("an image has pixels"));
        let [x, y, width, height] = [place.x(), place.y(), place.width(), place.height()];
        let place = format!(
            r#"x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none""#
        );
        self.lines.push(format!(r#"<image {place} xlink:href="data:image/png;base64,{data}"/>"#));
    }

    fn label(&mut self, object: Option<u32>) {
        let before = std::mem::replace(&mut self.object, object);
        if before != object {
            self.lines.extend(before.map(|_| "</g>".to_owned()));
            let name = object.map(|object| escaped(&self.names[object as usize]));
            self.lines.extend(name.map(|name| format!("<g><title>{name}</title>")));
        }
    }
}

fn hex(colour: Colour) -> String {
    let [red, green, blue] = colour.bytes();
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Path data, to a hundredth of a pixel.
fn outline(path: &Path) -> String {
    let step = |letter: &str, points: &[Point]| {
        let places = points.iter().map(|Point { x, y }| format!("{x:.2} {y:.2}"));
        letter.to_owned() + &Vec::from_iter(places).join(" ")
    };
    let steps = path.segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => step("M", &[to]),
        PathSegment::LineTo(to) => step("L", &[to]),
        PathSegment::QuadTo(control, to) => step("Q", &[control, to]),
        PathSegment::CubicTo(first, second, to) => step("C", &[first, second, to]),
        PathSegment::Close => step("Z", &[]),
    });
    steps.collect()
}
