//! A joint as it is drawn.

use sinew_core::JointKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawnJoint {
    pub form: JointForm,
    /// Its first object, and its second unless that is the ground.
    pub a: u32,
    pub b: Option<u32>,
}

impl DrawnJoint {
    /// From its row of a topology.
    pub(crate) fn of_row(&[form, a, b]: &[f64; 3]) -> Self {
        Self { form: JointForm::numbered(form), a: a as u32, b: (b >= 0.0).then_some(b as u32) }
    }
}

/// Recordings store these numbers, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointForm {
    Attach = 0,
    Spring = 1,
    Rod = 2,
    Hinge = 3,
    Pivot = 4,
    Slider = 5,
    Weld = 6,
    Seam = 7,
}

impl JointForm {
    pub fn of<const D: usize>(kind: &JointKind<D>) -> Self {
        match kind {
            JointKind::Spring { stiffness, .. } if stiffness.is_finite() => Self::Spring,
            JointKind::Spring { .. } => Self::Rod,
            JointKind::Hinge { .. } => Self::Hinge,
            JointKind::Pivot { .. } => Self::Pivot,
            JointKind::Slider { .. } => Self::Slider,
            JointKind::Weld => Self::Weld,
            JointKind::Seam { .. } => Self::Seam,
            _ => Self::Attach,
        }
    }

    /// The one with a stored number. That of a later Sinew is shown as an attachment.
    fn numbered(number: f64) -> Self {
        let known = [
            Self::Spring,
            Self::Rod,
            Self::Hinge,
            Self::Pivot,
            Self::Slider,
            Self::Weld,
            Self::Seam,
        ];
        known.into_iter().find(|&form| f64::from(form as u8) == number).unwrap_or(Self::Attach)
    }

    /// Whether it is a thing between its ends, and not just a place where two things meet.
    pub fn is_span(self) -> bool {
        matches!(self, Self::Spring | Self::Rod)
    }
}
