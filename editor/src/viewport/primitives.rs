//! All that the graphics card is to draw in one frame, laid out as `primitives.wgsl` reads it.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use egui::{Color32, Shape};
use sinew_core::Vector;

use super::camera::{DISTANCE, Projection};

/// Half the width of what casts shadows, in spans.
const SHADOW_REACH: f64 = 1.8;

/// Towards the light: in perspective from high on the world's left, and otherwise, in view space, mostly from the viewer.
const SUN: [f64; 3] = [-0.3, 0.88, 0.37];
const LAMP: [f64; 3] = [-0.3, 0.45, -0.84];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Globals {
    to_pass: [[f32; 4]; 4],
    to_light: [[f32; 4]; 4],
    size: [f32; 2],
    focal: f32,
    point: f32,
    light: [f32; 3],
    is_flat: f32,
    up: [f32; 3],
    scale: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Capsule {
    a: [f32; 4],
    b: [f32; 4],
    colour: [u8; 4],
    shading: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Plane {
    origin: [f32; 4],
    normal: [f32; 4],
    tangent: [f32; 4],
    colour: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Corner {
    place: [f32; 3],
    normal: [f32; 3],
    colour: [u8; 4],
}

#[derive(Clone, Copy)]
pub enum Shading {
    /// Round, lit and casting a shadow.
    Shaded = 0,
    Plain = 1,
    /// Plain, and hidden by nothing.
    OnTop = 2,
}

/// How a capsule is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    /// Metres.
    pub radius: f64,
    /// The least radius on the screen, in points, so that nothing is too thin to see.
    pub least: f32,
    pub colour: Color32,
    pub shading: Shading,
}

impl Pen {
    /// The thinnest line that is clearly seen, which other things hide.
    pub fn wire(colour: Color32) -> Self {
        Self { radius: 0.0, least: 0.6, colour, shading: Shading::Plain }
    }

    /// For an overlay, whose size is set on the screen.
    pub fn marker(points: f32, colour: Color32) -> Self {
        Self { radius: 0.0, least: points, colour, shading: Shading::OnTop }
    }
}

pub struct Primitives {
    pub projection: Projection,
    pub capsules: Vec<Capsule>,
    pub planes: Vec<Plane>,
    /// Of the faces that can be seen through, and of those that cannot.
    pub panes: Vec<Corner>,
    pub sheets: Vec<Corner>,
}

fn narrow(vector: Vector<3>) -> [f32; 3] {
    vector.0.map(|x| x as f32)
}

fn padded(Vector([x, y, z]): Vector<3>, last: f64) -> [f32; 4] {
    [x as f32, y as f32, z as f32, last as f32]
}

impl Primitives {
    pub fn new(projection: Projection) -> Self {
        Self {
            projection,
            capsules: Vec::new(),
            planes: Vec::new(),
            panes: Vec::new(),
            sheets: Vec::new(),
        }
    }

    pub fn line(&mut self, [a, b]: [Vector<3>; 2], pen: Pen) {
        self.capsules.push(Capsule {
            a: padded(self.projection.view(a), pen.radius / self.projection.span),
            b: padded(self.projection.view(b), pen.least.into()),
            colour: pen.colour.to_srgba_unmultiplied(),
            shading: pen.shading as u32,
        });
    }

    pub fn dot(&mut self, centre: Vector<3>, pen: Pen) {
        self.line([centre; 2], pen);
    }

    /// A triangle, with a normal at each corner that may point to either side, and a colour.
    pub fn face(&mut self, corners: [(Vector<3>, Vector<3>, Color32); 3]) {
        let faces = if corners[0].2.is_opaque() { &mut self.sheets } else { &mut self.panes };
        faces.extend(corners.map(|(place, normal, colour)| Corner {
            place: narrow(self.projection.view(place)),
            normal: narrow(self.projection.turn(normal)),
            colour: colour.to_srgba_unmultiplied(),
        }));
    }

    /// A 3D plane with a metric grid. In a clear colour it is only the grid, and shadows.
    pub fn plane(&mut self, point: Vector<3>, normal: Vector<3>, [colour, grid]: [Color32; 2]) {
        let seed = Vector::axis(if normal[0].abs() < 0.7 { 0 } else { 2 });
        let tangent = seed.across(normal).direction();
        let decades = libm::log10(self.projection.span / 60.0);
        let step = libm::pow(10.0, decades.ceil());
        let snapped = |axis: Vector<3>| {
            axis * ((self.projection.target().dot(axis) / (100.0 * step)).round() * 100.0 * step)
        };
        let origin = normal * point.dot(normal) + snapped(tangent) + snapped(normal.cross(tangent));
        self.planes.push(Plane {
            origin: padded(self.projection.view(origin), step / self.projection.span),
            normal: padded(
                self.projection.turn(normal),
                (0.3 + 2.0 * (decades.ceil() - decades)).min(1.0),
            ),
            tangent: padded(self.projection.turn(tangent), f64::from(grid.g()) / 255.0),
            colour: colour.to_srgba_unmultiplied(),
        });
    }

    /// Those of a 2D scene as the toolkit's shapes, for a drawing. They are flat, and in the order in which they were added.
    pub fn shapes(&self) -> Vec<Shape> {
        let rect = self.projection.rect;
        let at = |place: &[f32]| rect.center() + egui::vec2(place[0], -place[1]) * rect.height();
        let colour = |[r, g, b, a]: [u8; 4]| Color32::from_rgba_unmultiplied(r, g, b, a);
        let face = |corners: &[Corner; 3]| {
            let fill = colour(corners[0].colour);
            Shape::convex_polygon(
                corners.iter().map(|it| at(&it.place)).collect(),
                fill,
                (0.5, fill),
            )
        };
        let capsule = |it: &Capsule| match (it.a[3] * rect.height()).max(it.b[3]) {
            radius if it.a[..2] == it.b[..2] => {
                Shape::circle_filled(at(&it.a), radius, colour(it.colour))
            }
            radius => {
                Shape::line_segment([at(&it.a), at(&it.b)], (2.0 * radius, colour(it.colour)))
            }
        };
        self.sheets
            .as_chunks()
            .0
            .iter()
            .map(face)
            .chain(self.capsules.iter().map(capsule))
            .collect()
    }

    /// The view from the eye, into a picture of this size.
    pub fn as_seen(&self, size: [u32; 2], pixels_per_point: f32) -> Globals {
        let projection = &self.projection;
        let light =
            if projection.is_parallel { Vector(LAMP) } else { projection.turn(Vector(SUN)) }
                .direction();
        let right = light.cross(projection.turn(Vector::axis(2))).direction();
        let (rows, target) = ([right, right.cross(light), -light], Vector::axis(2) * DISTANCE);
        let column = |k: usize| match k {
            3 => padded(Vector(rows.map(|row| -row.dot(target) / SHADOW_REACH)), 1.0),
            _ => padded(Vector(rows.map(|row| row[k] / SHADOW_REACH)), 0.0),
        };
        Globals {
            to_pass: from_fn(|column| from_fn(|row| f32::from(row == column))),
            to_light: from_fn(column),
            size: size.map(|pixels| pixels as f32),
            focal: size[1] as f32 * if projection.is_parallel { 1.0 } else { DISTANCE as f32 },
            point: pixels_per_point,
            light: narrow(light),
            is_flat: projection.is_parallel.into(),
            up: narrow(projection.turn(Vector::axis(1))),
            scale: 1.0,
        }
    }

    /// The view from the light, into a shadow map of this size.
    pub fn as_lit(&self, size: u32) -> Globals {
        let seen = self.as_seen([size; 2], 1.0);
        let (focal, scale) = (0.5 * size as f32, 1.0 / SHADOW_REACH as f32);
        Globals { to_pass: seen.to_light, focal, is_flat: 1.0, scale, ..seen }
    }
}
