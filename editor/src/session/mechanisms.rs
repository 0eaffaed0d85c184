//! What the tools for rigid bodies and joints do to the document.

use sinew_core::Vector;
use toml_edit::Value;

use super::Session;
use super::build::USUAL_UNIT;
use crate::document::entries::Section;
use crate::document::hems::{self, Hem};
use crate::document::joints::{NewJoint, wheel};
use crate::document::tree::{self, Address, Step};
use crate::tools::Outline;

/// The skin of a new box or polygon, in units.
const SKIN: f64 = 0.5;

/// The kg/m² of a new body in 2D, and its kg/m³ in 3D at the usual unit. It is light enough for a new rope to lift.
const DENSITY: [f64; 2] = [20.0, 100.0];

impl Session {
    /// Adds a box, a ball or a capsule.
    pub fn add_shape(&mut self, outline: Outline) {
        let (vector, skin) = (|it| tree::vector(it, self.draft.dimension), SKIN * self.unit());
        let (kind, keys, radius) = match outline {
            Outline::Box { centre, size } => {
                // The skin is within what was drawn, so boxes that are drawn side by side just touch.
                let size = size - Vector([2.0 * skin; 3]);
                ("box", vec![("center", vector(centre)), ("size", vector(size))], skin)
            }
            Outline::Ball { centre, radius } => ("ball", vec![("center", vector(centre))], radius),
            Outline::Capsule { ends, radius } => ("capsule", vec![self.points(&ends)], radius),
        };
        self.add_body(kind, keys, radius);
    }

    pub fn add_polygon(&mut self, mut points: Vec<Vector<3>>) {
        points.dedup();
        match points.len() {
            0 | 1 => {}
            2 => self.notices.tell("A polygon needs at least three corners"),
            _ => self.add_body("polygon", vec![self.points(&points)], SKIN * self.unit()),
        }
    }

    /// Adds a rigid body clear of the planes, with a mass that suits its size.
    fn add_body(&mut self, kind: &str, mut keys: Vec<(&str, Value)>, radius: f64) {
        let density = if self.draft.dimension == 2 {
            DENSITY[0]
        } else {
            DENSITY[1] * USUAL_UNIT / self.unit()
        };
        keys.extend([
            ("radius", tree::length(radius)),
            ("friction", 0.6.into()),
            ("density", tree::number(density)),
        ]);
        let Some(object) = self.add_object([kind; 2], keys) else { return };
        let particles =
            self.draft.pieces().get(object).into_iter().flat_map(|it| &it.part.particles);
        let mass: f64 = particles.map(|particle| particle.mass).sum();
        if mass > 0.0 {
            self.set(vec![(Section::Object.address(object).key("mass"), Some(tree::rough(mass)))]);
        }
        self.lift_clear(object);
    }

    /// The key that must go if this one is set: a rigid body has a `mass` or a `density`, and not both.
    pub(super) fn rival_key(&self, address: &Address) -> Option<Address> {
        let [Step::Key(section), Step::Index(object), Step::Key(key)] = &address.0[..] else {
            return None;
        };
        let rival =
            [["mass", "density"], ["density", "mass"]].into_iter().find(|it| it[0] == key)?[1];
        let is_rigid =
            section == Section::Object.key() && self.draft.pieces().get(*object)?.is_rigid;
        is_rigid.then(|| Section::Object.address(*object).key(rival))
    }

    pub fn add_joint(&mut self, joint: NewJoint) {
        self.refresh();
        match self.document.edit(|root| joint.add(root, &self.draft)) {
            Ok(index) => self.selection.choose_entry((Section::Joint, index)),
            Err(refusal) => self.notices.tell(refusal),
        }
        self.refresh();
    }

    pub fn sew(&mut self, edges: &[Hem; 2]) {
        if let Ok(index) = self.document.edit(|root| Ok(hems::sew(root, &self.draft, edges))) {
            self.selection.choose_entry((Section::Joint, index));
        }
        self.refresh();
    }

    /// Makes a joint one of another kind, in the same place.
    pub fn convert_joint(&mut self, index: usize, kind: &'static str) {
        self.refresh();
        let (draft, registry) = (&self.draft, &self.engine.registry);
        let Some([Some(a), b]) = draft.joints.get(index).map(|joint| joint.objects) else {
            return self.notices.tell("Choose its object `a` first");
        };
        let line = draft.frame.joints.iter().find(|line| line.joint as usize == index);
        let mut points =
            line.map_or([draft.surface(a).middle(); 2], |line| draft.ends_of(&draft.frame, line));
        if matches!(kind, "rod" | "spring") && points[0] == points[1] {
            // Its ends part: one to the middle of `b`, or else to that of `a`, or else upwards.
            let middle = |object: usize| {
                Some(draft.surface(object))
                    .filter(|it| !it.positions.is_empty())
                    .map(|it| it.middle())
            };
            let above = points[1] + Vector::axis(1) * (20.0 * self.unit());
            points =
                match [middle(a), b.and_then(middle)].map(|it| it.filter(|&it| it != points[0])) {
                    [_, Some(on_b)] => [points[0], on_b],
                    [Some(on_a), None] if draft.pieces()[a].is_rigid => [on_a, points[1]],
                    _ => [points[0], above],
                };
        }
        if kind == "hinge"
            && let Some(centre) = wheel(draft.surface(a), b.map(|b| draft.surface(b)))
        {
            points = [centre; 2];
        }
        let axis = Vector::axis(if kind == "slider" { 0 } else { 2 });
        let joint = NewJoint { kind, a, b, points, axis };
        if let Err(refusal) = self.document.edit(|root| joint.convert(root, registry, draft, index))
        {
            self.notices.tell(refusal);
        }
        self.refresh();
    }
}
