//! Decides how a frame looks: the colour and thickness of everything, and the overlays.

use std::collections::BTreeSet;

use egui::Color32;
use sinew_core::{Item, Shape, Vector};
use sinew_frame::{Line, LineKind, RenderFrame};

use super::overlay::{FULL_STRAIN, Overlay, VELOCITY_TIME};
use super::primitives::{Pen, Primitives, Shading};
use crate::document::draft::Draft;
use crate::platform::theme::{self, Palette};
use crate::run::Diagnostics;

/// Segments in each circle of a ball's wireframe.
const CIRCLE: u32 = 32;

/// The least that the marks of a twist stand out from a strand, in points.
const FIN: f64 = 7.0;

/// A corner is shaded as a crease if its face turns from the mean there by an angle with a smaller cosine.
const SMOOTH: f64 = 0.8;

/// The same on a rigid body, where the corners of a box must stay sharp.
const SMOOTH_IF_RIGID: f64 = 0.95;

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub palette: &'static Palette,
    pub draft: &'a Draft,
    /// Whether surfaces are left out, and their edges shown.
    pub is_wireframe: bool,
    /// The link that is selected, or whose sliders the pointer is over.
    pub marked_link: Option<usize>,
    pub overlays: &'a [Overlay],
    /// What the overlays show.
    pub diagnostics: Option<&'a Diagnostics>,
    /// For each object: a colour to tend to, and how far.
    pub tints: &'a [(Color32, f32)],
    /// One colour for all that moves, in a comparison.
    pub lane_colour: Option<Color32>,
    /// The newtons that have the full colour of that overlay.
    pub full_tension: f64,
}

impl Style<'_> {
    fn tinted(&self, colour: Color32, object: usize) -> Color32 {
        match self.tints.get(object) {
            Some(&(tint, share)) if share > 0.0 => colour.lerp_to_gamma(tint, share),
            _ => colour,
        }
    }

    /// The colour of the shape with this index in a frame.
    pub fn of_shape(&self, colour: Color32, index: usize) -> Color32 {
        self.draft.shape_owners.get(index).map_or(colour, |&object| {
            let colour = self.draft.colour(object).unwrap_or(colour);
            colour.lerp_to_gamma(self.tinted(colour, object), 0.3)
        })
    }

    /// Adds a solid ball, or as a wireframe three circles.
    pub(super) fn ball(&self, primitives: &mut Primitives, centre: Vector<3>, pen: Pen) {
        if !self.is_wireframe {
            return primitives.dot(centre, pen);
        }
        for (axis, step) in (0..3).flat_map(|axis| (0..CIRCLE).map(move |step| (axis, step))) {
            let rim = |step: u32| {
                let (sine, cosine) =
                    libm::sincos(std::f64::consts::TAU * f64::from(step) / f64::from(CIRCLE));
                centre
                    + (Vector::axis((axis + 1) % 3) * cosine + Vector::axis((axis + 2) % 3) * sine)
                        * pen.radius
            };
            if axis == 2 || !primitives.projection.is_flat {
                primitives.line([step, step + 1].map(rim), Pen::wire(pen.colour));
            }
        }
    }

    fn overlay(&self, overlay: Overlay) -> Option<&Diagnostics> {
        self.diagnostics.filter(|_| self.overlays.contains(&overlay))
    }

    /// Adds the planes and spheres. In 2D the planes are the backdrop's.
    pub fn solids(&self, primitives: &mut Primitives, frame: &RenderFrame) {
        let shading = if primitives.projection.is_flat { Shading::Plain } else { Shading::Shaded };
        for (index, shape) in frame.shapes.iter().enumerate() {
            match *shape {
                Shape::Sphere { center, radius } => {
                    self.ball(
                        primitives,
                        center,
                        Pen {
                            radius,
                            least: 1.0,
                            colour: self.of_shape(self.palette.stone, index),
                            shading,
                        },
                    );
                }
                Shape::Plane { point, normal } if !primitives.projection.is_flat => {
                    let (projection, own) =
                        (primitives.projection, self.of_shape(self.palette.ground, index));
                    let colour = if self.is_wireframe { Color32::TRANSPARENT } else { own };
                    primitives.plane(point, normal, [colour, self.palette.strong]);
                    // Seen edge on with no perspective, it is a line.
                    if projection.is_parallel && normal.dot(projection.axes[2]).abs() < 1e-3 {
                        let middle = point + (projection.target() - point).across(normal);
                        let reach = normal.cross(projection.axes[2])
                            * (projection.span * f64::from(projection.rect.aspect_ratio() + 1.0));
                        primitives.line(
                            [middle - reach, middle + reach],
                            Pen::wire(self.of_shape(self.palette.stone, index)),
                        );
                    }
                }
                _ => {}
            }
        }
        if !primitives.projection.is_flat && primitives.planes.is_empty() {
            primitives.plane(
                Vector::ZERO,
                Vector::axis(1),
                [Color32::TRANSPARENT, self.palette.strong],
            );
        }
    }

    /// Adds all that is made of particles, at its real thickness.
    pub fn bodies(&self, primitives: &mut Primitives, frame: &RenderFrame) {
        self.lines(primitives, frame);
        if !self.is_wireframe {
            self.faces(primitives, frame);
        }
        self.rigids(primitives, frame);
        self.masses(primitives, frame);
        let pins = BTreeSet::from_iter(frame.list.pins());
        for (index, particle, at) in frame.particles().filter(|it| !it.1.is_rigid) {
            if pins.contains(&index) {
                let (radius, least) = (1.3 * particle.radius, 4.5);
                primitives
                    .dot(at, Pen { radius, least, colour: theme::PIN, shading: Shading::Shaded });
            } else if particle.is_loose {
                primitives
                    .dot(at, Pen { radius: particle.shown_radius, ..self.pen(frame, index, None) });
            }
        }
    }

    /// A link's tension or strain as a share of the full, if an overlay shows either.
    fn load(&self, link: usize) -> Option<f32> {
        let loads = self.overlay(Overlay::Tension).and_then(|known| known.loads.as_ref());
        let tension = loads.and_then(|loads| loads.tensions.get(link));
        let strain = || Some(self.overlay(Overlay::Strain)?.strains[link] / FULL_STRAIN);
        tension.map(|newtons| (newtons / self.full_tension) as f32).or_else(strain)
    }

    /// For what is at a particle, which may be one end of a link.
    pub(super) fn pen(&self, frame: &RenderFrame, index: u32, link: Option<usize>) -> Pen {
        let (particle, is_wall) = (frame.list.particle(index), frame.list.body_of(index).is_wall);
        let given = self.draft.colour(particle.object as usize);
        let wear = self.overlay(Overlay::Wear).and_then(|known| known.wear.get(index as usize));
        let colour = match (link.and_then(|link| self.load(link)), self.overlay(Overlay::Sleeping))
        {
            _ if is_wall => given.unwrap_or(self.palette.wall),
            (_, Some(known)) if known.asleep[index as usize] => theme::ASLEEP,
            (Some(share), _) => self.load_colour(share),
            _ if let Some(&wear) = wear => {
                self.palette.slack.lerp_to_gamma(theme::STRETCHED, (wear * wear).min(1.0) as f32)
            }
            _ => self
                .lane_colour
                .or(given)
                .unwrap_or(self.palette.body(particle.body, particle.is_rigid)),
        };
        Pen {
            radius: particle.radius,
            least: if is_wall || particle.is_loose { 1.4 } else { 0.8 },
            colour: self.tinted(colour, particle.object as usize),
            shading: Shading::Shaded,
        }
    }

    fn lines(&self, primitives: &mut Primitives, frame: &RenderFrame) {
        let (list, shows_strain) = (
            &frame.list,
            self.overlay(Overlay::Strain).or(self.overlay(Overlay::Tension)).is_some(),
        );
        let muscles =
            BTreeSet::from_iter(self.draft.muscles().filter_map(|link| list.line_of(link)));
        for (index, line) in list.lines.iter().enumerate() {
            let is_muscle = muscles.contains(&index);
            let is_seen = self.is_wireframe || is_muscle || (shows_strain && line.item.is_some());
            if is_seen || !list.is_hidden(line) {
                self.line(
                    primitives,
                    frame,
                    line,
                    is_muscle,
                    is_muscle && !shows_strain && self.lane_colour.is_none(),
                );
            }
        }
    }

    /// Adds a line, which may show a muscle, and be red for that.
    pub fn line(
        &self,
        primitives: &mut Primitives,
        frame: &RenderFrame,
        line: &Line,
        is_muscle: bool,
        is_red: bool,
    ) {
        let link = if let Some(Item::Link(link)) = line.item { Some(link as usize) } else { None };
        let free_end = line.ends[usize::from(frame.list.particle(line.ends[0]).is_pinned)];
        let (mut tube, ends) =
            (self.pen(frame, free_end, link), line.ends.map(|end| frame.at(end)));
        if link.is_some() && link == self.marked_link {
            tube.colour = if is_muscle { self.palette.strong } else { theme::ACCENT };
        } else if is_red {
            tube.colour = theme::MUSCLE;
        }
        if let Some(link) =
            link.and_then(|link| self.draft.network_link(link)).filter(|_| !is_muscle)
        {
            return self.network_link(primitives, frame, link, ends, tube);
        }
        let thread = Pen {
            least: if is_muscle { 1.1 } else { 0.55 },
            ..Pen::wire(tube.colour.gamma_multiply(0.7))
        };
        let pen = match line.kind {
            LineKind::Thin => thread,
            LineKind::Border | LineKind::Interior if self.is_wireframe => Pen::wire(tube.colour),
            LineKind::Side => Pen { shading: Shading::Plain, ..tube },
            _ => tube,
        };
        primitives.line(ends, pen);
    }

    fn load_colour(&self, share: f32) -> Color32 {
        let full = if share > 0.0 { theme::STRETCHED } else { theme::SQUEEZED };
        self.palette.slack.lerp_to_gamma(full, share.abs().min(1.0).sqrt())
    }

    fn faces(&self, primitives: &mut Primitives, frame: &RenderFrame) {
        let (list, at) = (&frame.list, |particle: u32| frame.at(particle));
        let normal = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a)).direction();
        let mut means = vec![Vector::ZERO; list.particles.len()];
        for &corners in &list.faces {
            let normal = normal(corners);
            corners.into_iter().for_each(|corner| means[corner as usize] += normal);
        }
        means.iter_mut().for_each(|mean| *mean = mean.direction());
        for &corners in &list.faces {
            let (is_cage, own) = (list.body_of(corners[0]).is_cage, normal(corners));
            let least = if list.particle(corners[0]).is_rigid { SMOOTH_IF_RIGID } else { SMOOTH };
            let smoothed = |corner: u32| {
                Some(means[corner as usize]).filter(|mean| !is_cage && mean.dot(own) > least)
            };
            let shows_wear = self.overlay(Overlay::Wear).is_some();
            primitives.face(corners.map(|corner| {
                let colour =
                    self.pen(frame, if shows_wear { corner } else { corners[0] }, None).colour;
                let opacity = if is_cage { 0.2 } else { 1.0 };
                (at(corner), smoothed(corner).unwrap_or(own), colour.gamma_multiply(opacity))
            }));
        }
    }

    /// Adds the overlays that are marks, rather than colours.
    pub fn marks(&self, primitives: &mut Primitives, frame: &RenderFrame) {
        if let Some(known) = self.overlay(Overlay::Velocities) {
            for (index, _, at) in frame.particles() {
                let way = known.velocities[index as usize] * VELOCITY_TIME;
                if way.length() > primitives.projection.pixel() {
                    primitives.line([at, at + way], Pen::marker(0.6, self.palette.velocity));
                }
            }
        }
        for &(ends, director) in
            self.overlay(Overlay::Twist).iter().flat_map(|known| &known.directors)
        {
            let [Some(a), Some(b)] = ends.map(|end| frame.position(end)) else { continue };
            let (radius, middle) = (frame.list.particle(ends[0]).radius, a.lerp(b, 0.5));
            let pen = Pen { radius: 0.35 * radius, least: 0.6, ..Pen::wire(theme::ZONE) };
            let fin = (2.0 * radius).max(FIN * primitives.projection.pixel_at(middle));
            primitives.line([a, b].map(|it| it + director * (0.85 * radius)), pen);
            primitives.line([middle, middle + director * fin], pen);
        }
        for &place in self.overlay(Overlay::Contacts).iter().flat_map(|known| &known.contacts) {
            primitives.dot(place, Pen::marker(2.2, self.palette.contact));
        }
        let zoned =
            self.overlay(Overlay::Zones).map(|known| (&known.zoned, Pen::marker(5.0, theme::ZONE)));
        let held =
            self.overlay(Overlay::Held).map(|known| (&known.held, Pen::marker(3.5, theme::HELD)));
        for (particles, pen) in zoned.into_iter().chain(held) {
            let places = particles.iter().filter_map(|&particle| frame.position(particle));
            places.for_each(|at| primitives.dot(at, pen));
        }
    }
}
