//! The `pattern` kind: a flat panel of cloth, cut to the closed outlines of an SVG file.

use std::collections::BTreeMap;

use serde::Deserialize;
use sinew_core::limits::{MAX_PARTICLES, WORLD_SIZE};
use sinew_core::{Bounds, Membrane, Object, Particle, Tree, Vector, segment_segment};

use super::{cut, panel};
use crate::catalog::objects::fabric::Fabric;
use crate::catalog::objects::polyline::Polyline;
use crate::catalog::objects::{rigid, sheet};
use crate::import::Drawing;
use crate::schema::{Coordinates, Parameters, Turn};
use crate::{Context, Fault, ObjectKind, Provenance, Role, Schema, Size, Skin, parameters};

/// The metres in a unit of SVG, which is a pixel at 96 to the inch.
const PIXEL: f64 = 0.0254 / 96.0;

/// A particle of the hem is on a guide if it is within this share of the spacing.
const ON_GUIDE: f64 = 0.3;

parameters! {
    /// A flat panel of cloth for [sewing](#seams), cut to the closed outlines of an SVG file. It starts upright, and faces +z. It is for 3D scenes.
    struct Keys {
        /// The pattern, relative to the scene file. It may be an `.svgz`.
        file: String = file(&["svg"]),
        /// The `id` of the outline or group to cut. Left out, all of them. An outline inside another is a hole.
        piece: Option<String>,
        /// How many times larger it is than the file says.
        scale: f64 = default(1.0).above(0.0),
        /// Where the middle of the box round it goes.
        center: Coordinates = default([0.0; 3]).place(),
        /// Its turn about `center`: about x, then y, then z.
        rotation: Option<Turn> = unit("degrees"),
        /// The side of a triangle, or less to fit between corners.
        spacing: f64 = default(0.02).unit("m").at_least(1e-4).at_most(WORLD_SIZE),
        ..fabric: Fabric,
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Pattern {
    keys: Keys,
    /// From the middle of their box. Those of the hem come first.
    #[serde(skip)]
    points: Vec<Vector<2>>,
    #[serde(skip)]
    triangles: Vec<[u32; 3]>,
    #[serde(skip)]
    groups: BTreeMap<String, Vec<u32>>,
}

impl Parameters for Pattern {
    fn schema() -> Schema {
        Keys::schema()
    }
}

impl Pattern {
    /// Gives each `id` the particles of the `hem` that its `lines` run along, in their order.
    fn name_edges(&mut self, drawing: &Drawing, lines: &[Option<Polyline<2>>], hem: usize) {
        let (points, range) = (&self.points[..hem], ON_GUIDE * self.keys.spacing);
        let tree = Tree::around(points.iter().map(|&it| [it]));
        let along = |line: &Polyline<2>| {
            let mut found = BTreeMap::new();
            for (edge, (ends, _)) in line.edges().enumerate() {
                let ends = ends.map(|end| line.points[end as usize]);
                for particle in tree.overlapping(Bounds::around(ends).grown(range)) {
                    let closest = segment_segment([points[particle as usize]; 2], ends);
                    let own = (closest.distance, edge as f64 + closest.along[1]);
                    let best = found.entry(particle).or_insert(own);
                    *best = if own.0 < best.0 { own } else { *best };
                }
            }
            let mut found = Vec::from_iter(found.into_iter().filter(|it| it.1.0 < range));
            found.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
            Vec::from_iter(found.into_iter().map(|it| it.0))
        };
        let on_lines =
            Vec::from_iter(lines.iter().map(|line| line.as_ref().map(along).unwrap_or_default()));
        for (name, runs) in drawing.groups.iter() {
            let outlines = runs.iter().cloned().flatten();
            let particles = Vec::from_iter(outlines.flat_map(|it| &on_lines[it as usize]).copied());
            self.groups.extend((!particles.is_empty()).then(|| (name.to_owned(), particles)));
        }
    }
}

impl ObjectKind for Pattern {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn load(&mut self, context: &Context) -> Result<Vec<String>, Fault> {
        let Keys { file, piece, scale, spacing, .. } = &self.keys;
        let (drawing, warnings) = context.drawing(file).map_err(|fault| fault.at("file"))?;
        let (scale, spacing, outlines) = (PIXEL * scale, *spacing, &drawing.outlines);
        let chosen = match piece {
            Some(name) => drawing.groups.named(name).map_err(|fault| fault.at("piece"))?.collect(),
            None => Vec::from_iter(0..outlines.len()),
        };
        let [low, high] =
            cut::bounds(&Vec::from_iter(chosen.iter().map(|&it| outlines[it].clone())));
        let [across, up] = ((high - low) * (scale / spacing)).0;
        let reach = outlines.iter().map(cut::reach).sum::<f64>() * (scale / spacing);
        if reach + across * up / panel::ROW > MAX_PARTICLES as f64 {
            let problem = format!("more particles than the limit of {MAX_PARTICLES}");
            return Err(
                Fault::new(problem, "use a greater `spacing`, or a smaller `scale`").at("spacing")
            );
        }
        let mut lines = Vec::from_iter(
            outlines.iter().map(|it| cut::cut(it, |point| (point - low) * scale, spacing)),
        );
        let mut sides = Vec::new();
        for line in chosen
            .iter()
            .filter_map(|&it| lines[it].as_ref())
            .filter(|it| it.lengths.len() == it.points.len())
        {
            let first = self.points.len() as u32;
            sides.extend(line.edges().map(|(ends, _)| ends.map(|end| first + end)));
            self.points.extend(&line.points);
        }
        let (hem, centre) =
            (self.points.len(), Bounds::around(self.points.iter().copied()).centre());
        let key = if piece.is_some() { "piece" } else { "file" };
        let empty =
            || Fault::invalid(key, "it has no closed outline that is wider than the `spacing`");
        if sides.is_empty() {
            return Err(empty());
        }
        self.triangles = panel::fill(&mut self.points, &sides, spacing).map_err(|place| {
            Fault::invalid(
                key,
                format!("its outlines cross or touch at {} m from its middle", place - centre),
            )
        })?;
        if self.triangles.is_empty() {
            return Err(empty());
        }
        let all = lines.iter_mut().flatten().flat_map(|it| &mut it.points);
        all.chain(&mut self.points).for_each(|point| *point -= centre);
        self.name_edges(&drawing, &lines, hem);
        Ok(warnings)
    }

    fn size(&self) -> Size {
        Size::new(self.points.len() as u64, (self.points.len() + self.triangles.len()) as u64)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (part, turn) = (&mut object.part, rigid::rotation(self.keys.rotation));
        let place =
            |point: &Vector<2>| self.keys.center.vector() + turn.apply(point.resized()).resized();
        part.particles.extend(self.points.iter().map(|point| Particle::free(place(point), 0.0)));
        let warp = turn.apply(Vector::axis(1)).resized();
        sheet::add_fabric(part, self.triangles.clone(), &self.keys.fabric, |_| [warp; 2]);
        object.declare::<Membrane>();
        Ok(())
    }

    fn provenance(&self) -> Option<Provenance> {
        Some(Provenance::of_lists(self.groups.clone()))
    }

    /// Its texture coordinates are those of the flat panel, in metres.
    fn skin(&self) -> Option<Skin> {
        let corners = self.triangles.concat();
        Some(Skin {
            particles: (0..self.points.len() as u32).collect(),
            polygon_sizes: vec![3; self.triangles.len()],
            uvs: corners.iter().map(|&it| self.points[it as usize].0.map(|it| it as f32)).collect(),
            corners,
            ..Skin::default()
        })
    }
}
