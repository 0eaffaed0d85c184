//! What can be shown over a scene.

use egui::Color32;

use crate::platform::theme::{self, Palette};
use crate::platform::words;

/// The strain that has the full colour of that overlay.
pub const FULL_STRAIN: f32 = 0.05;

/// A velocity is drawn as the way that it would go in this time, in seconds.
pub const VELOCITY_TIME: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlay {
    Labels,
    Trails,
    Velocities,
    Forces,
    JointForces,
    ContactForces,
    Tension,
    Strain,
    Wear,
    Twist,
    Contacts,
    Zones,
    Sleeping,
    Held,
}

impl Overlay {
    pub const ALL: [Self; 14] = [
        Self::Labels,
        Self::Trails,
        Self::Velocities,
        Self::Forces,
        Self::JointForces,
        Self::ContactForces,
        Self::Tension,
        Self::Strain,
        Self::Wear,
        Self::Twist,
        Self::Contacts,
        Self::Zones,
        Self::Sleeping,
        Self::Held,
    ];

    /// Whether it shows more than a view frame has.
    pub fn needs_diagnostics(self) -> bool {
        !matches!(self, Self::Labels | Self::Trails)
    }

    /// Whether it needs the contacts or the forces of the tick that is shown.
    pub fn is_of_forces(self) -> bool {
        matches!(
            self,
            Self::Contacts | Self::Tension | Self::Forces | Self::JointForces | Self::ContactForces
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Labels => "Labels",
            Self::Trails => "Trails",
            Self::Velocities => "Velocities",
            Self::Forces => "Forces on masses",
            Self::JointForces => "Joint forces",
            Self::ContactForces => "Contact forces",
            Self::Tension => "Tension",
            Self::Strain => "Strain",
            Self::Wear => "Near breaking",
            Self::Twist => "Twist",
            Self::Contacts => "Contacts",
            Self::Zones => "Impact zones",
            Self::Sleeping => "Sleeping",
            Self::Held => "Held",
        }
    }

    /// Its colour and what that shows, unless it needs no legend. A force is at its `full` at so many newtons.
    pub fn legend(self, palette: &Palette, full: f64) -> Option<(Color32, String)> {
        let full = words::figure(full, 3);
        Some(match self {
            Self::Labels | Self::Trails => return None,
            Self::Velocities => (palette.velocity, format!("the next {VELOCITY_TIME} s")),
            Self::Forces => {
                (theme::STRETCHED, format!("weights, springs and rods, up to {full} N"))
            }
            Self::JointForces => (palette.joint_force, format!("on a, up to {full} N")),
            Self::ContactForces => (palette.contact, format!("on each object, up to {full} N")),
            Self::Tension => (theme::STRETCHED, format!("red at {full} N, blue in thrust")),
            Self::Strain => {
                (theme::STRETCHED, format!("red at +{0}%, blue at -{0}%", FULL_STRAIN * 100.0))
            }
            Self::Wear => {
                (theme::STRETCHED, "grey at rest, and red where it is about to tear".to_owned())
            }
            Self::Twist => (theme::ZONE, "a stripe that turns with the strand".to_owned()),
            Self::Contacts => (palette.contact, "where things touch".to_owned()),
            Self::Zones => (theme::ZONE, "moved rigidly in this tick".to_owned()),
            Self::Sleeping => (theme::ASLEEP, "at rest, and not simulated".to_owned()),
            Self::Held => (theme::HELD, "slowed by the gate in this tick".to_owned()),
        })
    }
}
