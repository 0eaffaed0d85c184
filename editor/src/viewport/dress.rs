//! Decides how a shot looks: the colour and thickness of everything, and the overlays.

use std::collections::BTreeMap;

use egui::Color32;
use sinew_core::{Shape, Vector};

use super::stage::{Pen, Stage, Style};
use crate::shot::{Actor, Detail, Shot};
use crate::theme;

/// The strain that has the full colour of that overlay.
pub const FULL_STRAIN: f32 = 0.05;

/// A velocity is drawn as the way that it would go in this time, in seconds.
pub const VELOCITY_TIME: f64 = 0.1;

/// The largest that a weight inside a shell is drawn, in its radii.
const MOST_SWELLING: f64 = 6.0;

/// A corner is shaded as a crease if its face turns from the mean there by an angle with a smaller cosine.
const SMOOTH: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlay {
    Contacts,
    Strain,
    Velocities,
    Zones,
    Sleeping,
    Held,
}

impl Overlay {
    pub const ALL: [Self; 6] =
        [Self::Contacts, Self::Strain, Self::Velocities, Self::Zones, Self::Sleeping, Self::Held];

    /// Its name, its colour and what that shows.
    pub fn describe(self) -> (&'static str, Color32, String) {
        match self {
            Self::Contacts => ("Contacts", theme::CONTACT, "where things touch".to_owned()),
            Self::Strain => (
                "Strain",
                theme::STRETCHED,
                format!("red at +{0}%, blue at -{0}%", FULL_STRAIN * 100.0),
            ),
            Self::Velocities => {
                ("Velocities", theme::VELOCITY, format!("the next {VELOCITY_TIME} s"))
            }
            Self::Zones => ("Impact zones", theme::ZONE, "moved rigidly in this tick".to_owned()),
            Self::Sleeping => ("Sleeping", theme::ASLEEP, "at rest, and not simulated".to_owned()),
            Self::Held => ("Held", theme::HELD, "slowed by the gate in this tick".to_owned()),
        }
    }
}

pub struct Wardrobe<'a> {
    pub overlays: &'a [Overlay],
    /// For each object: a colour to tend to, and how far.
    pub tints: &'a [(Color32, f32)],
    pub shape_owners: &'a [usize],
    /// The colours of the muscles, by their index among the links.
    pub muscles: &'a BTreeMap<usize, Color32>,
    /// One colour for all that moves, in a comparison.
    pub livery: Option<Color32>,
}

impl Wardrobe<'_> {
    fn tinted(&self, colour: Color32, object: usize) -> Color32 {
        match self.tints.get(object) {
            Some(&(tint, share)) if share > 0.0 => colour.lerp_to_gamma(tint, share),
            _ => colour,
        }
    }

    /// The colour of the shape with this index in a shot.
    pub fn of_shape(&self, colour: Color32, index: usize) -> Color32 {
        let owner = self.shape_owners.get(index);
        owner.map_or(colour, |&object| colour.lerp_to_gamma(self.tinted(colour, object), 0.3))
    }

    fn detail<'s>(&self, shot: &'s Shot, overlay: Overlay) -> Option<&'s Detail> {
        shot.detail.as_ref().filter(|_| self.overlays.contains(&overlay))
    }

    /// Adds the planes and spheres. In 2D the planes are the backdrop's.
    pub fn solids(&self, stage: &mut Stage, shot: &Shot) {
        let style = if stage.lens.is_flat { Style::Plain } else { Style::Shaded };
        for (index, shape) in shot.shapes.iter().enumerate() {
            match *shape {
                Shape::Sphere { center, radius } => {
                    stage.dot(
                        center,
                        Pen {
                            radius,
                            least: 1.0,
                            colour: self.of_shape(theme::STONE, index),
                            style,
                        },
                    );
                }
                Shape::Plane { point, normal } if !stage.lens.is_flat => {
                    stage.plane(point, normal, self.of_shape(theme::GROUND, index));
                }
                _ => {}
            }
        }
        if !stage.lens.is_flat && stage.planes.is_empty() {
            stage.plane(Vector::ZERO, Vector::axis(1), Color32::TRANSPARENT);
        }
    }

    /// Adds all that is made of particles, at its real thickness.
    pub fn bodies(&self, stage: &mut Stage, shot: &Shot) {
        let (actors, at) =
            (&shot.ensemble.particles, |particle: u32| shot.positions[particle as usize]);
        let (strain, sleep) =
            (self.detail(shot, Overlay::Strain), self.detail(shot, Overlay::Sleeping));
        let pen = |particle: u32, link: Option<usize>| {
            let actor = &actors[particle as usize];
            let colour = match (strain.zip(link), sleep) {
                _ if actor.is_wall => theme::WALL,
                (_, Some(detail)) if detail.asleep[particle as usize] => theme::ASLEEP,
                (Some((detail, link)), _) => strain_colour(detail.strains[link]),
                _ => self.livery.unwrap_or_else(|| theme::pasta(actor.body)),
            };
            let least = if actor.is_wall || actor.is_loose { 1.4 } else { 0.8 };
            Pen {
                radius: actor.radius,
                least,
                colour: self.tinted(colour, actor.object as usize),
                style: Style::Shaded,
            }
        };
        for (index, link) in shot.ensemble.links.iter().enumerate() {
            let muscle =
                self.muscles.get(&index).filter(|_| strain.is_none() && self.livery.is_none());
            if shot.ensemble.is_woven_in[index] && strain.is_none() && muscle.is_none() {
                continue;
            }
            let free_end = link.ends[usize::from(actors[link.ends[0] as usize].is_pinned)];
            let tube = pen(free_end, Some(index));
            let tube = muscle.map_or(tube, |&colour| Pen { colour, ..tube });
            let thread = Pen {
                radius: 0.0,
                least: if muscle.is_some() { 1.1 } else { 0.55 },
                colour: tube.colour.gamma_multiply(0.7),
                style: Style::Plain,
            };
            stage.line(link.ends.map(at), if link.collide { tube } else { thread });
        }
        let mut shell_masses = BTreeMap::new();
        let normal = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a)).direction();
        let mut means = vec![Vector::ZERO; actors.len()];
        for &corners in &shot.ensemble.triangles {
            let normal = normal(corners);
            corners.into_iter().for_each(|corner| means[corner as usize] += normal);
        }
        means.iter_mut().for_each(|mean| *mean = mean.direction());
        for &corners in &shot.ensemble.triangles {
            let (Actor { body, mass, is_cage, .. }, own) =
                (actors[corners[0] as usize], normal(corners));
            shell_masses.extend(is_cage.then_some((body, mass)));
            let smoothed = |corner: u32| {
                Some(means[corner as usize]).filter(|mean| !is_cage && mean.dot(own) > SMOOTH)
            };
            let colour =
                pen(corners[0], None).colour.gamma_multiply(if is_cage { 0.2 } else { 1.0 });
            stage.face(corners.map(|corner| (at(corner), smoothed(corner).unwrap_or(own))), colour);
        }
        for (particle, actor) in (0..).zip(actors) {
            if actor.is_pinned && !actor.is_wall {
                let (radius, least) = (1.3 * actor.radius, 4.5);
                stage.dot(
                    at(particle),
                    Pen { radius, least, colour: theme::PIN, style: Style::Shaded },
                );
            } else if actor.is_loose {
                // A weight inside a shell has the size of its mass, or it would pass for a joint.
                let swelling = shell_masses
                    .get(&actor.body)
                    .map_or(1.0, |shell| libm::cbrt(actor.mass / shell));
                let radius = actor.radius * swelling.clamp(1.0, MOST_SWELLING);
                stage.dot(at(particle), Pen { radius, ..pen(particle, None) });
            }
        }
    }

    /// Adds the overlays that are marks, rather than colours.
    pub fn marks(&self, stage: &mut Stage, shot: &Shot) {
        if let Some(detail) = self.detail(shot, Overlay::Velocities) {
            for (&at, &velocity) in shot.positions.iter().zip(&detail.velocities) {
                if velocity.length() * VELOCITY_TIME > stage.lens.pixel() {
                    stage.line(
                        [at, at + velocity * VELOCITY_TIME],
                        Pen::marker(0.6, theme::VELOCITY),
                    );
                }
            }
        }
        for &place in
            self.detail(shot, Overlay::Contacts).iter().flat_map(|detail| &detail.contacts)
        {
            stage.dot(place, Pen::marker(2.2, theme::CONTACT));
        }
        let zoned = self
            .detail(shot, Overlay::Zones)
            .map(|detail| (&detail.zoned, Pen::marker(5.0, theme::ZONE)));
        let held = self
            .detail(shot, Overlay::Held)
            .map(|detail| (&detail.held, Pen::marker(3.5, theme::HELD)));
        for (particles, pen) in zoned.into_iter().chain(held) {
            let places =
                particles.iter().filter_map(|&particle| shot.positions.get(particle as usize));
            places.for_each(|&at| stage.dot(at, pen));
        }
    }
}

fn strain_colour(strain: f32) -> Color32 {
    let full = if strain > 0.0 { theme::STRETCHED } else { theme::SQUEEZED };
    theme::SLACK.lerp_to_gamma(full, (strain.abs() / FULL_STRAIN).min(1.0).sqrt())
}
