//! Reads where a scene's joints are, and writes the table of a joint between two things.

use std::collections::BTreeMap;

use sinew_core::{JointLine, Vector};
use sinew_scenes::{Piece, Registry};
use toml_edit::{InlineTable, Item, Value};

use super::draft::Draft;
use super::entries::{self, Section};
use super::surface::Surface;
use super::{places, selectors, tree};

/// The kinds that join rigid bodies alone.
const MOUNTS: [&str; 4] = ["hinge", "pivot", "slider", "weld"];

/// The N/m and N·s/m of a new spring, for each kilogram of `a`. That hangs 10 cm lower, and bounces a few times.
const SPRING: [f64; 2] = [100.0, 2.0];

/// One `[[joint]]`, as far as it can be read.
#[derive(Clone)]
pub struct DraftJoint {
    pub name: String,
    pub kind: String,
    /// The objects `a` and `b`.
    pub objects: [Option<usize>; 2],
    /// Those of `a`, if it is an attachment.
    pub particles: Vec<usize>,
    /// Its `axis`, if it gives one.
    pub axis: Option<Vector<3>>,
    /// The speed of its motor, if it has one.
    pub speed: Option<f64>,
}

/// Each joint of a document whose objects are these `pieces`.
pub fn read(root: &Item, pieces: &[Piece]) -> Vec<DraftJoint> {
    let indices = BTreeMap::from_iter(pieces.iter().map(|it| &*it.name).zip(0..));
    let joint = |(table, name): (&Item, String)| {
        let objects = ["a", "b"].map(|key| indices.get(tree::text(table, key)?).copied());
        let chosen = table.get("particles").zip(objects[0]);
        DraftJoint {
            name,
            kind: tree::text(table, "kind").unwrap_or_default().to_owned(),
            objects,
            particles: chosen.map_or_else(Vec::new, |(it, a)| selectors::chosen(it, &pieces[a])),
            axis: table.get("axis").and_then(tree::read_vector),
            speed: table
                .get("motor")
                .map(|it| it.get("speed").and_then(tree::read_number).unwrap_or(0.0)),
        }
    };
    Section::Joint.tables(root).zip(Section::Joint.names(root)).map(joint).collect()
}

/// Where the joints of a draft are, as a run would have them at its start.
pub fn lines(root: &Item, registry: &Registry, draft: &Draft) -> Vec<JointLine<3>> {
    let mut lines = Vec::new();
    for (index, joint) in draft.joints.iter().enumerate() {
        let Some(a) = joint.objects[0].map(|a| draft.surface(a)) else { continue };
        let on = |side: usize, point: Vector<3>| {
            let soft =
                joint.objects[side].map(|it| draft.surface(it)).filter(|it| is_soft(it.piece));
            soft.and_then(|it| Some(it.positions[it.particle_near(point)?])).unwrap_or(point)
        };
        let ends = match &places::of_entry(root, registry, (Section::Joint, index))[..] {
            [first, second] => vec![[on(0, first.point), on(1, second.point)]],
            [only] => vec![[only.point; 2]],
            _ if joint.kind == "seam" => {
                let b = draft.surface(joint.objects[1].or(joint.objects[0]).unwrap_or_default());
                let ends = |&[i, j]: &[u32; 2]| [a.positions[i as usize], b.positions[j as usize]];
                draft.stitches(joint).iter().map(ends).collect()
            }
            _ if joint.kind == "attach" => {
                joint.particles.iter().map(|&it| [a.positions[it]; 2]).collect()
            }
            _ => Vec::from_iter((!a.positions.is_empty()).then(|| [a.middle(); 2])),
        };
        lines.extend(ends.into_iter().map(|ends| JointLine { joint: index as u32, ends }));
    }
    lines
}

/// Whether it moves, and is not rigid.
pub fn is_soft(piece: &Piece) -> bool {
    !piece.is_rigid && is_free(piece)
}

pub fn is_free(piece: &Piece) -> bool {
    piece.part.particles.iter().any(|particle| !particle.pinned)
}

/// The centre of the smaller ball of two objects, which is where a hinge between them goes.
pub fn wheel(a: Surface<'_>, b: Option<Surface<'_>>) -> Option<Vector<3>> {
    let balls = [Some(a), b].into_iter().flatten().filter(|it| it.is_ball());
    balls.min_by(|a, b| a.reach().total_cmp(&b.reach())).map(Surface::middle)
}

/// A joint that is to be written.
#[derive(Clone, Copy, Debug)]
pub struct NewJoint {
    pub kind: &'static str,
    pub a: usize,
    /// With none, the ground.
    pub b: Option<usize>,
    /// One on each. A kind that has just one takes the first.
    pub points: [Vector<3>; 2],
    /// That of a hinge or a slider.
    pub axis: Vector<3>,
}

impl NewJoint {
    /// Adds it to the document that a `draft` is of, and returns its index.
    pub fn add(self, root: &mut Item, draft: &Draft) -> Result<usize, String> {
        let name = |object: usize| Value::from(&draft.pieces()[object].name);
        let sides = [("a", Some(self.a)), ("b", self.b)].into_iter();
        let sides = sides.filter_map(|(key, object)| Some((key, name(object?))));
        Ok(entries::add(root, Section::Joint, [self.kind; 2], sides.chain(self.keys(draft)?)))
    }

    /// Makes the joint with this index one of its kind. The keys that both kinds take stay as they are.
    pub fn convert(
        self,
        root: &mut Item,
        registry: &Registry,
        draft: &Draft,
        index: usize,
    ) -> Result<(), String> {
        let (keys, DraftJoint { name, kind, .. }) = (self.keys(draft)?, &draft.joints[index]);
        // A name that only says the kind changes with it.
        let is_plain = entries::stem(name) == kind;
        let fresh =
            entries::fresh_name(self.kind, &Section::Joint.names(root).into_iter().collect());
        entries::rename(root, (Section::Joint, index), Some(if is_plain { &fresh } else { name }))?;
        let table = Section::Joint.address(index).get_mut(root).ok_or("The joint has gone")?;
        let before = Section::Joint.fields(table, registry).unwrap_or_default();
        tree::set(table, "kind", self.kind.into());
        let after = Section::Joint.fields(table, registry).unwrap_or_default();
        for old in before {
            // The `limits` and `motor` of a hinge are in other units than those of a slider.
            if !after
                .iter()
                .any(|new| (new.key, new.unit, &new.form) == (old.key, old.unit, &old.form))
            {
                tree::remove(table, old.key);
            }
        }
        if self.kind == "hinge" && draft.dimension == 2 {
            tree::remove(table, "axis");
        }
        for (key, value) in keys {
            if table.get(key).is_none() {
                tree::set(table, key, value);
            }
        }
        Ok(())
    }

    /// Those that its kind needs.
    fn keys(self, draft: &Draft) -> Result<Vec<(&'static str, Value)>, String> {
        let (pieces, a) = (draft.pieces(), draft.surface(self.a));
        let unfit = [
            Some(a.piece).filter(|it| !it.is_rigid),
            self.b.map(|b| &pieces[b]).filter(|it| is_soft(it)),
        ];
        if let Some(piece) = unfit.into_iter().flatten().find(|_| MOUNTS.contains(&self.kind)) {
            let (kind, name) = (self.kind, &piece.name);
            return Err(format!(
                "A {kind} joins rigid bodies, and \"{name}\" is not one. Try attach, rod or spring"
            ));
        }
        let vector = |vector: Vector<3>| tree::vector(vector, draft.dimension);
        let (point, points) =
            (("point", vector(self.points[0])), ("points", tree::list(self.points.map(vector))));
        Ok(match self.kind {
            "attach" => {
                let particle =
                    a.particle_near(self.points[0]).ok_or("It has no particles to attach")?;
                // Neither an end nor a place changes when a strand is cut into other segments.
                let value = match particle {
                    0 => tree::list([0.into()]),
                    _ if particle + 1 == a.positions.len() => tree::list([(-1).into()]),
                    _ if a.piece.is_rigid => tree::list([(particle as i64).into()]),
                    _ => InlineTable::from_iter([("near", vector(a.positions[particle]))]).into(),
                };
                vec![("particles", value)]
            }
            "seam" => {
                let near =
                    |object: usize, point: Vector<3>| draft.surface(object).particle_near(point);
                let ends =
                    near(self.a, self.points[0]).zip(self.b.and_then(|b| near(b, self.points[1])));
                let (own, other) = ends.ok_or("A seam joins the particles of two things")?;
                [("particles", own), ("to", other)]
                    .map(|(key, it)| (key, tree::list([(it as i64).into()])))
                    .into()
            }
            "rod" => vec![points],
            "spring" => {
                let mass: f64 = a.piece.part.particles.iter().map(|particle| particle.mass).sum();
                let [stiffness, damping] = SPRING.map(|each| tree::rough(each * mass));
                vec![points, ("stiffness", stiffness), ("damping", damping)]
            }
            "hinge" if draft.dimension == 3 => vec![point, ("axis", vector(self.axis))],
            "hinge" | "pivot" => vec![point],
            "slider" => vec![("axis", vector(self.axis))],
            _ => Vec::new(),
        })
    }
}
