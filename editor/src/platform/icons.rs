//! Line drawings for buttons, on a grid of 16 by 16.

use egui::{Atom, Color32, Painter, Rect, Shape, vec2};

/// Points.
const SIZE: f32 = 15.0;

#[derive(Clone, Copy)]
pub enum Mark {
    /// Through these x and y in turn.
    Line(&'static [f32]),
    /// The same, closed.
    Loop(&'static [f32]),
    /// The same, convex and filled.
    Solid(&'static [f32]),
    /// A centre and a radius.
    Ring(f32, f32, f32),
    Dot(f32, f32, f32),
}

pub type Icon = &'static [Mark];

use Mark::{Dot, Line, Loop, Ring, Solid};

pub const SELECT: Icon =
    &[Loop(&[4., 1.5, 4., 13., 7., 10.3, 9., 14.7, 11., 13.8, 9., 9.5, 13., 9.3])];
pub const BRUSH: Icon =
    &[Ring(8., 8., 6.5), Dot(5.6, 6.2, 1.3), Dot(10.4, 6.6, 1.3), Dot(7.8, 10.8, 1.3)];
pub const STRAND: Icon = &[Line(&[
    1., 13., 3., 13.4, 5., 12.4, 6., 10., 6.2, 6., 7.4, 3.4, 9.4, 2.8, 11., 4.4, 11.6, 8., 12.8,
    10., 15., 10.2,
])];
pub const PARTICLE: Icon = &[Dot(8., 8., 3.8)];
pub const PIN: Icon = &[Dot(10., 5.5, 3.6), Line(&[8.5, 7.5, 3., 14.5])];
pub const SPRING: Icon = &[Line(&[
    0.5, 8., 2.5, 8., 4., 3.5, 6., 12.5, 8., 3.5, 10., 12.5, 12., 3.5, 13.5, 8., 15.5, 8.,
])];
pub const ROD: Icon = &[Line(&[3., 13., 13., 3.]), Dot(3., 13., 2.3), Dot(13., 3., 2.3)];
pub const MUSCLE: Icon =
    &[Line(&[1., 15., 15., 1.]), Solid(&[3.5, 12.5, 4., 8., 8., 4., 12.5, 3.5, 12., 8., 8., 12.])];
pub const WALL: Icon = &[
    Line(&[1., 6., 15., 6.]),
    Line(&[5., 6., 1.5, 11.]),
    Line(&[9.5, 6., 6., 11.]),
    Line(&[14., 6., 10.5, 11.]),
];
pub const BOX: Icon = &[Loop(&[2., 3.5, 14., 3.5, 14., 12.5, 2., 12.5])];
pub const BALL: Icon = &[Ring(8., 8., 6.2), Line(&[8., 8., 14., 8.])];
pub const POLYGON: Icon = &[Loop(&[2., 6., 7., 1.5, 14., 4., 10.5, 8.5, 13., 14., 4., 13.5])];
pub const CAPSULE: Icon = &[Loop(&[
    4., 4.5, 12., 4.5, 14.3, 5.6, 15.2, 8., 14.3, 10.4, 12., 11.5, 4., 11.5, 1.7, 10.4, 0.8, 8.,
    1.7, 5.6,
])];
pub const JOIN: Icon = &[
    Ring(8., 5., 3.),
    Line(&[6.2, 7.4, 1.5, 14.]),
    Line(&[9.8, 7.4, 14.5, 14.]),
    Dot(8., 5., 0.9),
];
pub const SEW: Icon = &[
    Line(&[3., 1.5, 3., 14.5]),
    Line(&[13., 1.5, 13., 14.5]),
    Line(&[3., 2.5, 13., 5., 3., 8., 13., 11., 3., 13.5]),
];
pub const ADD: Icon = &[Line(&[8., 2.5, 8., 13.5]), Line(&[2.5, 8., 13.5, 8.])];
pub const GRAB: Icon =
    &[Dot(4., 12., 3.), Line(&[4., 12., 13., 3.]), Line(&[8., 2.5, 13.5, 2.5, 13.5, 8.])];
pub const STEER: Icon =
    &[Ring(8., 8., 6.5), Dot(8., 8., 1.8), Line(&[1.5, 7.5, 14.5, 7.5]), Line(&[8., 8., 8., 14.5])];
pub const DROP: Icon = &[
    Dot(8., 3., 2.4),
    Line(&[8., 7., 8., 12.]),
    Line(&[5.3, 9.6, 8., 12.3, 10.7, 9.6]),
    Line(&[2., 15., 14., 15.]),
];
pub const ERASE: Icon = &[
    Loop(&[1.5, 10., 9., 2., 14.5, 7., 8., 14., 5.5, 14.]),
    Line(&[5., 6.3, 10.5, 11.3]),
    Line(&[8., 14., 14.5, 14.]),
];
pub const KNIFE: Icon = &[
    Loop(&[1., 15., 9.5, 5.5, 11.5, 7.5, 8., 12.]),
    Solid(&[9., 5., 13., 0.8, 15., 2.8, 11., 7.]),
];
pub const FLUID: Icon = &[
    Line(&[1.5, 2., 1.5, 14., 14.5, 14., 14.5, 2.]),
    Line(&[3.5, 7., 6., 5., 10., 7., 12.5, 5.]),
    Line(&[3.5, 11., 6., 9., 10., 11., 12.5, 9.]),
];
pub const KEY: Icon = &[Solid(&[8., 2.5, 13.5, 8., 8., 13.5, 2.5, 8.])];
pub const PLOT: Icon =
    &[Line(&[2., 2., 2., 14., 14.5, 14.]), Line(&[4.5, 11., 7., 5.5, 10., 9.5, 14., 3.5])];
pub const EXPORT: Icon = &[
    Line(&[2., 9., 2., 14., 14., 14., 14., 9.]),
    Line(&[8., 10.5, 8., 2.]),
    Line(&[4.8, 5., 8., 1.8, 11.2, 5.]),
];
pub const ENLARGE: Icon = &[
    Line(&[2., 7., 2., 2., 7., 2.]),
    Line(&[14., 9., 14., 14., 9., 14.]),
    Line(&[2., 2., 14., 14.]),
];
pub const CLOSE: Icon = &[Line(&[3.5, 3.5, 12.5, 12.5]), Line(&[12.5, 3.5, 3.5, 12.5])];

/// An icon as part of a button, in the colour of its text.
pub fn atom(icon: Icon) -> Atom<'static> {
    Atom::paint([SIZE; 2], move |ui, it| paint(ui.painter(), icon, it.rect, it.fallback_text_color))
}

fn paint(painter: &Painter, icon: Icon, rect: Rect, colour: Color32) {
    let (scale, stroke) = (SIZE / 16.0, (1.25, colour));
    let at = |x: f32, y: f32| rect.center() + vec2(x - 8.0, y - 8.0) * scale;
    let through =
        |numbers: &[f32]| Vec::from_iter(numbers.as_chunks().0.iter().map(|&[x, y]| at(x, y)));
    painter.extend(icon.iter().map(|mark| match *mark {
        Line(numbers) => Shape::line(through(numbers), stroke),
        Loop(numbers) => Shape::closed_line(through(numbers), stroke),
        Solid(numbers) => Shape::convex_polygon(through(numbers), colour, egui::Stroke::NONE),
        Ring(x, y, radius) => Shape::circle_stroke(at(x, y), radius * scale, stroke),
        Dot(x, y, radius) => Shape::circle_filled(at(x, y), radius * scale, colour),
    }));
}
