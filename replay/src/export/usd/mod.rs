//! `.usda`: an animated scene in OpenUSD's text format, for Blender and its like.
//!
//! Each object is an `Xform` that holds a mesh, curves and points, as it has faces, strands and loose
//! particles. An attribute lists all its times together, so each is a pass over the spool that reads
//! only its own object.

mod motion;
mod parts;
mod text;

use std::io::{self, Write};

use sinew_core::{Shape, Vector};
use sinew_scenes::Skin;

use super::file::Source;
use super::spool::Reel;
use super::times::snapped;
use crate::frame::{Cast, Frame};
use crate::picture::Ball;
use motion::{Vertex, corners, extent};
use parts::{Listing, Parts};
use text::{Identifiers, Track, list, quoted};

/// Time codes a second, unless a frame rate is asked for. Blender shows one time code a frame and
/// keeps its own frame rate, which starts at this.
const USUAL_RATE: f64 = 24.0;

/// The frame rates that are taken as the rate of time codes. No editor runs at any other.
const PLAYABLE: std::ops::RangeInclusive<f64> = 1.0..=1000.0;

/// The least width of a curve or point, in metres, so that a wall of no thickness shows.
const LEAST_WIDTH: f64 = 1e-3;

/// The least half-width of the square that stands for a plane, in metres.
const LEAST_PLANE: f64 = 0.5;

pub(super) fn write<const D: usize>(
    source: &mut Source<D>,
    out: &mut impl Write,
) -> io::Result<()> {
    let (credits, last) = (source.credits, source.reel.last);
    let rate = source.fps.filter(|fps| PLAYABLE.contains(fps)).unwrap_or(USUAL_RATE);
    let mut stage = Stage { out, reel: &mut source.reel, rate, names: Identifiers::default() };
    let room = stage.open()?;

    let mut first_edge = vec![usize::MAX; last.positions.len()];
    for (index, ends) in last.cast.edges.iter().enumerate().rev() {
        ends.iter().for_each(|&end| first_edge[end as usize] = index);
    }
    for (object, parts) in Parts::of_each(credits.names.len(), last.cast).iter().enumerate() {
        if !parts.particles.is_empty() {
            stage.object(&credits.names[object], parts, credits.skin(object), &first_edge)?;
        }
    }
    for index in 0..last.shapes.len() {
        stage.obstacle(credits.shape_name(index), index, room)?;
    }
    writeln!(stage.out, "}}")
}

/// A file being written.
struct Stage<'a, 'reel, W, const D: usize> {
    out: &'a mut W,
    reel: &'a mut Reel<'reel, D>,
    /// Time codes a second.
    rate: f64,
    names: Identifiers,
}

/// One of an object's prims.
struct Prim<'a> {
    parts: &'a Parts,
    /// What it has in a frame.
    listing: &'a dyn Fn(Cast<'_>) -> Listing,
}

impl<W: Write, const D: usize> Stage<'_, '_, W, D> {
    /// Writes the header, and returns a ball that holds all the particles throughout.
    fn open(&mut self) -> io::Result<Ball> {
        let (mut start, mut room) = (None, Vec::new());
        self.reel.skim(0..usize::MAX, |frame| {
            start.get_or_insert(frame.time);
            let places = frame.positions.iter().map(|position| Ball::point(position.resized()));
            room = corners(places.chain(room.iter().copied()));
            Ok(())
        })?;
        let rate = self.rate;
        let [start, end] =
            [start.unwrap_or(0.0), self.reel.last.time].map(|time| snapped(time * rate));
        writeln!(
            self.out,
            "#usda 1.0\n(\n    defaultPrim = \"World\"\n    metersPerUnit = 1\n    upAxis = \"Y\"\n    \
             startTimeCode = {start}\n    endTimeCode = {end}\n    timeCodesPerSecond = {rate}\n    \
             framesPerSecond = {rate}\n)\n\ndef Xform \"World\"\n{{"
        )?;
        Ok(match room[..] {
            [Ball { center: low, .. }, Ball { center: high, .. }] => {
                Ball { center: low.lerp(high, 0.5), radius: 0.5 * (high - low).length() }
            }
            _ => Ball::point(Vector::ZERO),
        })
    }

    /// Opens an object's `Xform`, and returns its identifier.
    fn group(&mut self, name: &str) -> io::Result<String> {
        let (identifier, name) = (self.names.claim(name), quoted(name));
        writeln!(self.out, "    def Xform \"{identifier}\" (displayName = {name})\n    {{")?;
        Ok(identifier)
    }

    /// Writes a prim in the open group: these fixed lines, and then whatever `fill` adds.
    fn prim(
        &mut self,
        [kind, identifier, role]: [&str; 3],
        lines: &[&str],
        fill: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        writeln!(self.out, "        def {kind} \"{identifier}_{role}\"\n        {{")?;
        lines.iter().try_for_each(|line| writeln!(self.out, "            {line}"))?;
        fill(self)?;
        writeln!(self.out, "        }}")
    }

    fn object(
        &mut self,
        name: &str,
        parts: &Parts,
        skin: Option<&Skin>,
        first_edge: &[usize],
    ) -> io::Result<()> {
        let (identifier, last) = (self.group(name)?, self.reel.last.cast);
        let skin = skin.filter(|skin| !skin.corners.is_empty());
        let surface = |cast: Cast<'_>| match skin {
            Some(skin) => Listing {
                particles: skin.particles.iter().map(|&i| parts.particles[i as usize]).collect(),
                sizes: skin.polygon_sizes.clone(),
                corners: skin.corners.clone(),
            },
            None => parts.surface(parts.counts(cast)),
        };
        let strands = |cast: Cast<'_>| parts.strands(parts.counts(cast));
        let points =
            |cast: Cast<'_>| parts.points(parts.counts(cast), first_edge, cast.edges.len());

        if !surface(last).particles.is_empty() {
            let paint = skin.map(paint).unwrap_or_default();
            let lines = Vec::from_iter(MESH.into_iter().chain(paint.iter().map(String::as_str)));
            let prim = Prim { parts, listing: &surface };
            self.prim(["Mesh", &identifier, "surface"], &lines, |stage| {
                stage.layout(&prim, "int[] faceVertexCounts", |mesh| list(&mesh.sizes))?;
                stage.layout(&prim, "int[] faceVertexIndices", |mesh| list(&mesh.corners))?;
                stage.places(&prim)
            })?;
        }
        if !strands(last).particles.is_empty() {
            let prim = Prim { parts, listing: &strands };
            let lines = ["uniform token type = \"linear\"", WIDTHS];
            self.prim(["BasisCurves", &identifier, "strands"], &lines, |stage| {
                stage.layout(&prim, "int[] curveVertexCounts", |curves| list(&curves.sizes))?;
                stage.widths(&prim)?;
                stage.places(&prim)
            })?;
        }
        if !points(last).particles.is_empty() {
            let prim = Prim { parts, listing: &points };
            self.prim(["Points", &identifier, "points"], &[WIDTHS], |stage| {
                stage.widths(&prim)?;
                stage.places(&prim)
            })?;
        }
        writeln!(self.out, "    }}")
    }

    /// Writes an attribute that follows from the frame, of which it reads these `particles`. `fill` is
    /// given each frame with its time code.
    fn track(
        &mut self,
        declaration: &str,
        particles: std::ops::Range<usize>,
        mut fill: impl FnMut(Frame<D>, f64, &mut Track<W>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut track = Track::new(self.out, declaration);
        // A reader shows the topology of the sample before until a sample's very time, so a code that
        // is whole but for rounding must be made so.
        let code = |frame: Frame<D>| snapped(frame.time * self.rate);
        self.reel.skim(particles, |frame| fill(frame, code(frame), &mut track))?;
        track.finish()
    }

    /// Writes an attribute that changes only when the object grows.
    fn layout(
        &mut self,
        prim: &Prim,
        declaration: &str,
        value: impl Fn(&Listing) -> String,
    ) -> io::Result<()> {
        let mut known = None;
        self.track(declaration, 0..0, |frame, code, track| {
            if prim.has_grown(frame.cast, &mut known) {
                return track.add(code, &value(&(prim.listing)(frame.cast)));
            }
            track.hold(code);
            Ok(())
        })
    }

    fn widths(&mut self, prim: &Prim) -> io::Result<()> {
        let radius = self.reel.last.cast.radius;
        let width = |&i: &u32| width(radius[i as usize]) as f32;
        self.layout(prim, "float[] widths", |listing| list(listing.particles.iter().map(width)))
    }

    /// Writes the points, their velocities, and the box around them.
    fn places(&mut self, prim: &Prim) -> io::Result<()> {
        let (mut known, mut particles) = (None, Vec::new());
        let vertices = move |frame: Frame<D>| {
            if prim.has_grown(frame.cast, &mut known) {
                particles = (prim.listing)(frame.cast).particles;
            }
            let vertex = |i: usize| {
                let radius = 0.5 * width(*frame.cast.radius.get(i)?);
                Some(Vertex::new(frame.positions[i], frame.velocities[i], radius))
            };
            Vec::from_iter(particles.iter().filter_map(|&i| vertex(i as usize)))
        };
        self.points(prim.parts.span(), vertices.clone())?;
        self.velocities(prim.parts.span(), vertices)
    }

    /// A sphere, or for a plane a square that reaches well past `room`.
    fn obstacle(&mut self, name: Option<&str>, index: usize, room: Ball) -> io::Result<()> {
        if let Shape::Sphere { radius, .. } = self.reel.last.shapes[index] {
            let identifier = self.group(name.unwrap_or("sphere"))?;
            let extent = extent([Ball { center: Vector::ZERO, radius }]);
            let lines = [
                &format!("double radius = {radius}"),
                &format!("float3[] extent = {extent}"),
                "uniform token[] xformOpOrder = [\"xformOp:translate\"]",
            ];
            self.prim(["Sphere", &identifier, "ball"], &lines, |stage| {
                stage.track("double3 xformOp:translate", 0..0, |frame, code, track| {
                    let [x, y, z] = frame.shapes[index].origin().resized().0;
                    track.add(code, &format!("({x}, {y}, {z})"))
                })
            })?;
        } else {
            let identifier = self.group(name.unwrap_or("plane"))?;
            let square = ["int[] faceVertexCounts = [4]", "int[] faceVertexIndices = [0, 1, 2, 3]"];
            let mut tangent = Vector::ZERO;
            let vertices = move |frame: Frame<D>| match frame.shapes[index].resized() {
                Shape::Plane { point, normal } => square_under(room, point, normal, &mut tangent)
                    .map(|corner| Vertex::new(corner, Vector::ZERO, 0.0))
                    .to_vec(),
                _ => Vec::new(),
            };
            self.prim(["Mesh", &identifier, "surface"], &[MESH, square].concat(), |stage| {
                stage.points(0..0, vertices)
            })?;
        }
        writeln!(self.out, "    }}")
    }
}

impl Prim<'_> {
    /// Whether the object has more than the `known` counts, which are then brought up to date.
    fn has_grown(&self, cast: Cast<'_>, known: &mut Option<[usize; 3]>) -> bool {
        let counts = self.parts.counts(cast);
        known.replace(counts) != Some(counts)
    }
}

/// The lines that every mesh has. Without the first, readers would subdivide it.
const MESH: [&str; 2] =
    ["uniform token subdivisionScheme = \"none\"", "uniform bool doubleSided = 1"];

const WIDTHS: &str = "float[] widths (interpolation = \"vertex\")";

/// The attributes for a skin's texture coordinates and colours.
fn paint(skin: &Skin) -> Vec<String> {
    let uvs = list(skin.uvs.iter().map(|[u, v]| format!("({u}, {v})")));
    let colours = skin.colours.iter().map(|colour| colour.map(linear));
    let colours = list(colours.map(|[r, g, b]| format!("({r}, {g}, {b})")));
    [
        ("texCoord2f[] primvars:st", uvs, "faceVarying"),
        ("color3f[] primvars:displayColor", colours, "vertex"),
    ]
    .into_iter()
    .filter(|(_, values, _)| values != "[]")
    .map(|(name, values, spread)| format!("{name} = {values} (interpolation = \"{spread}\")"))
    .collect()
}

/// The linear light that USD's colours are in, from the sRGB that mesh files have (IEC 61966-2-1).
fn linear(encoded: f32) -> f32 {
    let c = f64::from(encoded);
    (if c <= 0.04045 { c / 12.92 } else { libm::pow((c + 0.055) / 1.055, 2.4) }) as f32
}

/// The corners of a square in a plane. `tangent` is carried from frame to frame, so that the square
/// does not spin as the plane turns.
fn square_under(
    room: Ball,
    origin: Vector<3>,
    normal: Vector<3>,
    tangent: &mut Vector<3>,
) -> [Vector<3>; 4] {
    let (length, carried) = tangent.across(normal).length_and_direction();
    *tangent = if length > 0.1 { carried } else { normal.basis()[1] };
    let center = origin + (room.center - origin).across(normal);
    let half = (2.0 * room.radius).max(LEAST_PLANE);
    let (u, v) = (*tangent * half, normal.cross(*tangent) * half);
    [center - u - v, center + u - v, center + u + v, center - u + v]
}

fn width(radius: f64) -> f64 {
    if radius > 0.0 { 2.0 * radius } else { LEAST_WIDTH }
}
