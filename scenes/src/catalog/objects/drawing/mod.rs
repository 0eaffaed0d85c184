//! The `drawing` kind: the outlines of an SVG file, as strands or walls.

mod cut;
mod panel;
mod pattern;

use serde::Deserialize;
use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Object, Particle, Vector};

pub(crate) use self::pattern::Pattern;
use super::cord::Cord;
use super::{lines, rigid};
use crate::schema::{Coordinates, Parameters, Turn};
use crate::{Context, Fault, ObjectKind, Provenance, Role, Schema, Size, choices, parameters};

/// Segments along the longer side of a drawing that gives no `segment_length`.
const USUAL_SEGMENTS: f64 = 50.0;

/// A drawing this many times taller than wide is an upright line, whose width is only rounding.
const UPRIGHT: f64 = 1e5;

choices! {
    /// What the outlines of a drawing become.
    enum Use {
        Strand = "strand",
        Fixed = "fixed",
    }
}

parameters! {
    /// Every visible outline of an SVG file, upright. It is for 2D scenes.
    struct Keys {
        /// The drawing, relative to the scene file. It may be an `.svgz`.
        file: String = file(&["svg"]),
        /// Whether the outlines become strands or walls. Walls have a `radius` of 0 by default,
        /// take no `velocity` or `pins`, and have no use for a material.
        role: Use = default("strand"),
        /// The width of all the outlines together, or the height of what has no width.
        width: f64 = default(1.0).unit("m").at_least(MIN_LENGTH).at_most(WORLD_SIZE),
        /// Where the lower left corner of the box round the outlines goes.
        offset: Coordinates = default([0.0; 3]).place(),
        /// Its turn about that corner, anticlockwise.
        rotation: Option<Turn> = unit("degrees"),
        /// The length of a segment, or less to fit between corners. Left out, a fiftieth of that box's longer side.
        segment_length: Option<f64> = unit("m").at_least(1e-5).at_most(WORLD_SIZE),
        ..cord: Cord,
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Drawing {
    keys: Keys,
    #[serde(skip)]
    points: Vec<Vector<2>>,
    #[serde(skip)]
    segments: Vec<[u32; 2]>,
    #[serde(skip)]
    provenance: Option<Provenance>,
}

impl Parameters for Drawing {
    fn schema() -> Schema {
        Keys::schema()
    }
}

impl ObjectKind for Drawing {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(2);

    fn role(&self) -> Role {
        if self.keys.role == Use::Fixed { Role::Outline } else { Role::Body }
    }

    fn load(&mut self, context: &Context) -> Result<Vec<String>, Fault> {
        let Keys { file, width, segment_length, .. } = &self.keys;
        let (drawing, mut warnings) = context.drawing(file).map_err(|fault| fault.at("file"))?;
        let [low, high] = cut::bounds(&drawing.outlines);
        let [across, up] = (high - low).0;
        let scale = width / if up > UPRIGHT * across { up } else { across };
        if !scale.is_normal() {
            return Err(Fault::invalid("file", "the outlines have no size"));
        }
        let spacing = segment_length.unwrap_or(scale * across.max(up) / USUAL_SEGMENTS);
        let reach = scale * drawing.outlines.iter().map(cut::reach).sum::<f64>();
        if reach / spacing > MAX_PARTICLES as f64 {
            let problem = format!("more particles than the limit of {MAX_PARTICLES}");
            let advice = format!("the outlines are about {reach:.3e} m long; use longer segments");
            return Err(Fault::new(problem, advice).at("segment_length"));
        }

        let mut particles = Vec::with_capacity(drawing.outlines.len());
        for outline in &drawing.outlines {
            let first = self.points.len() as u32;
            if let Some(line) = cut::cut(outline, |point| (point - low) * scale, spacing) {
                self.segments.extend(line.edges().map(|(ends, _)| ends.map(|end| first + end)));
                self.points.extend(line.points);
            }
            particles.push(first..self.points.len() as u32);
        }
        if self.points.is_empty() {
            let advice = "every outline is too small beside one segment";
            return Err(Fault::invalid("segment_length", advice));
        }
        let specks = particles.iter().filter(|run| run.is_empty()).count();
        if specks > 0 {
            let count = drawing.outlines.len();
            warnings.push(format!(
                "`{file}`: dropped {specks} of {count} outlines as too small for `segment_length`"
            ));
        }
        self.provenance = Some(Provenance::of_drawing(drawing, particles));
        Ok(warnings)
    }

    fn provenance(&self) -> Option<Provenance> {
        self.provenance.clone()
    }

    fn size(&self) -> Size {
        Size::new(self.points.len() as u64, self.segments.len() as u64)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (part, offset) = (&mut object.part, self.keys.offset.vector::<D>());
        let turn = rigid::rotation(self.keys.rotation);
        let positions =
            self.points.iter().map(|point| turn.apply(point.resized()).resized() + offset);
        if self.keys.role == Use::Fixed {
            part.particles.extend(positions.map(Particle::fixed));
            lines::add_fixed(part, &self.segments);
        } else {
            part.particles.extend(positions.map(|position| Particle::free(position, 0.0)));
            lines::add_strands(part, &self.segments, self.keys.cord.material());
            object.rod = self.keys.cord.rod::<D>(false)?;
        }
        Ok(())
    }
}
