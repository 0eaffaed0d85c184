//! What the tools that add something do to the document.
//!
//! New things are sized by the zoom, so what is drawn looks the same at any scale. Their materials
//! are scaled with them, and are written into the scene like any others.

use sinew_core::Vector;
use toml_edit::{InlineTable, Value};

use super::Session;
use crate::document::entries::{self, Section};
use crate::document::join::{Clash, End};
use crate::document::joints::NewJoint;
use crate::document::particles::{Member, ParticleEditor};
use crate::document::starter::Starter;
use crate::document::tree;
use crate::document::{links, muscles, references};
use crate::tools::{Tool, WorkGrid};

/// The unit, in metres, at which new things have the materials below.
pub(super) const USUAL_UNIT: f64 = 0.01;

/// The radius of a new particle, in units.
const BALL: f64 = 3.0;

/// A link between two networks that differ in what a network has only one of.
pub struct Join {
    ends: [End; 2],
    tool: Tool,
    /// The two objects, and their names.
    pub networks: [(usize, String); 2],
    pub clashes: Vec<Clash>,
}

impl Session {
    pub(super) fn unit(&self) -> f64 {
        WorkGrid::unit(&self.view.projection)
    }

    /// A quantity that is `usual` at the usual unit, and goes with this power of the size.
    fn scaled(&self, usual: f64, power: f64) -> Value {
        tree::rough(usual * libm::pow(self.unit() / USUAL_UNIT, power))
    }

    fn starter(&self, point: Vector<3>) -> Starter {
        Starter { dimension: self.draft.dimension, point, size: 20.0 * self.unit() }
    }

    /// For a new value in the inspector.
    pub fn starter_in_view(&self) -> Starter {
        self.starter(self.toolbox.grid.round(&self.view.projection, self.view.projection.target()))
    }

    pub(super) fn add_object(
        &mut self,
        kind_and_stem: [&str; 2],
        keys: Vec<(&str, Value)>,
    ) -> Option<usize> {
        let added =
            self.edit(|root, _| Ok(entries::add(root, Section::Object, kind_and_stem, keys)));
        self.selection.choose(added);
        added
    }

    pub(super) fn operate<T>(
        &mut self,
        change: impl FnOnce(ParticleEditor<'_>, &mut toml_edit::Item) -> Result<T, String>,
    ) -> Option<T> {
        let (engine, dimension) = (self.engine.clone(), self.draft.dimension);
        self.edit(|root, pieces| {
            change(ParticleEditor { registry: &engine.registry, pieces, dimension }, root)
        })
    }

    pub(super) fn points(&self, points: &[Vector<3>]) -> (&'static str, Value) {
        (
            "points",
            tree::list(points.iter().map(|&point| tree::vector(point, self.draft.dimension))),
        )
    }

    /// Adds a wall, a rope or a hoop through these points, if they are enough. One that `is_fitted` goes round rigid bodies,
    /// and a rope is tied to what its ends are on.
    pub fn add_line(
        &mut self,
        mut points: Vec<Vector<3>>,
        is_wall: bool,
        is_closed: bool,
        is_fitted: bool,
    ) {
        points.dedup();
        let (rope, mut holders) = (WorkGrid::rope(&self.view.projection), [None; 2]);
        if is_fitted && !is_wall && points.len() > 1 {
            holders = if is_closed { holders } else { rope.tie(&self.draft, &mut points) };
            let tidy = |point: Vector<3>| {
                Vector(
                    point.0.map(|metres| (metres * 1e3 / rope.radius).round() * rope.radius / 1e3),
                )
            };
            points = rope.wrap(&self.draft, &points).into_iter().map(tidy).collect();
        }
        let [first, .., last] = points[..] else { return };
        let mut keys = vec![self.points(&points)];
        keys.extend(is_closed.then(|| ("closed", true.into())));
        if is_wall {
            self.add_object(["wall"; 2], keys);
            return;
        }
        let open: f64 = points.windows(2).map(|pair| (pair[1] - pair[0]).length()).sum();
        let length = open + if is_closed { (last - first).length() } else { 0.0 };
        let segments = (length / rope.segment).round().max(if is_closed { 3.0 } else { 1.0 });
        keys.extend([
            ("segments", tree::number(segments)),
            ("radius", tree::length(self.unit())),
            ("friction", 0.6.into()),
            ("density", self.scaled(0.5, 1.0)),
            ("stretch", self.scaled(2000.0, 2.0)),
            ("damping", self.scaled(0.01, 0.5)),
            // A hoop must hold its shape, where a rope only needs to lose its ripples.
            ("bend", self.scaled(if is_closed { 0.1 } else { 5e-4 }, 4.0)),
            ("bend_damping", self.scaled(if is_closed { 0.02 } else { 0.1 }, 0.5)),
        ]);
        let added = self.add_object(["strand", if is_closed { "hoop" } else { "rope" }], keys);
        for (point, holder) in [first, last].into_iter().zip(holders) {
            if let (Some(a), Some(_)) = (added, holder) {
                self.add_joint(NewJoint {
                    kind: "attach",
                    a,
                    b: holder,
                    points: [point; 2],
                    axis: Vector::ZERO,
                });
                self.selection.choose([a]);
            }
        }
    }

    /// Adds an upright plane through two points on the ground, facing the eye.
    pub fn raise_wall(&mut self, [a, b]: [Vector<3>; 2]) {
        let normal = (b - a).cross(Vector::axis(1));
        if normal != Vector::ZERO {
            let normal =
                if normal.dot(self.view.projection.eye - a) < 0.0 { -normal } else { normal };
            self.add_object(
                ["plane", "wall"],
                vec![("point", tree::vector(a, 3)), ("normal", tree::vector(normal, 3))],
            );
        }
    }

    fn network_keys(&self, radius: f64) -> Vec<(&'static str, Value)> {
        vec![
            ("mass", self.scaled(0.2, 2.0)),
            ("radius", tree::length(radius * self.unit())),
            ("friction", 0.6.into()),
        ]
    }

    pub fn add_particle(&mut self, point: Vector<3>) {
        let keys = [vec![self.points(&[point])], self.network_keys(BALL)].concat();
        self.add_object(["network", "particle"], keys);
    }

    /// Adds what the `tool` makes: a rod, a spring or a muscle. If a value would be lost, it is left
    /// as a [`Join`] for the user to decide.
    pub fn add_link(&mut self, ends: [End; 2], tool: Tool) {
        if let [End::Old(a), End::Old(b)] = ends {
            let (objects, pieces) = ([a.object, b.object], self.draft.pieces());
            let (registry, dimension) = (&self.engine.registry, self.draft.dimension);
            let editor = ParticleEditor { registry, pieces, dimension };
            match editor.clashes(self.document.root(), objects) {
                Ok(clashes) if clashes.is_empty() => {}
                Ok(clashes) => {
                    let networks = objects.map(|object| (object, pieces[object].name.clone()));
                    self.join = Some(Join { ends, tool, networks, clashes });
                    return;
                }
                Err(refusal) => return self.notices.tell(refusal),
            }
        }
        self.link(ends, tool, None);
    }

    /// Makes the link, and one network with the name and the values of the object `kept`.
    pub fn finish_join(&mut self, join: &Join, kept: usize) {
        self.link(join.ends, join.tool, Some(kept));
    }

    fn link(&mut self, ends: [End; 2], tool: Tool, kept: Option<usize>) {
        let mut spring =
            vec![("stiffness", self.scaled(100.0, 1.0)), ("damping", self.scaled(0.5, 1.5))];
        spring.extend(
            (tool == Tool::Muscle).then(|| ("muscle", muscles::fresh(self.draft.pieces()).into())),
        );
        let link = match tool {
            Tool::Rod => ("rods", InlineTable::new()),
            _ => ("springs", InlineTable::from_iter(spring)),
        };
        let fresh = self.network_keys(0.5 * BALL);
        let name = |end: End| match end {
            End::Old(member) => Some(self.draft.pieces().get(member.object)?.name.clone()),
            End::New(_) => None,
        };
        let names = ends.map(name);
        let linked = self.operate(|editor, root| editor.link(root, ends, link, fresh, kept));
        if let Some(network) = linked {
            self.edit(|root, pieces| {
                links::make_room(root, network, &pieces[network], tool == Tool::Rod);
                Ok(())
            });
            self.selection.choose([network]);
            if let ([Some(a), Some(b)], Some(whole)) = (names, self.draft.pieces().get(network))
                && a != b
            {
                self.notices.tell(format!("\"{a}\" and \"{b}\" are now one, \"{}\"", whole.name));
            }
        }
    }

    /// `link` is its index in the draft.
    pub fn toggle_muscle(&mut self, link: usize) {
        let object = self.draft.owner_of_link(link);
        let link = link - self.draft.first_link(object);
        self.edit(|root, pieces| muscles::toggle(root, pieces, object, link));
        self.selection.choose([object]);
    }

    pub fn toggle_pin(&mut self, member: Member) {
        self.operate(|editor, root| editor.toggle_pin(root, member));
    }

    /// Adds an object of any registered kind with its centre at a point, and lifts it clear of the planes.
    pub fn place(&mut self, kind: &'static str, point: Vector<3>) {
        let plugin = self.engine.registry.objects().find(|plugin| plugin.name == kind);
        if plugin.is_some_and(|it| it.schema.field("scalp").is_some()) {
            return self.grow(kind);
        }
        let keys =
            plugin.map(|plugin| self.starter(point).required(&plugin.schema.fields).collect());
        let Some(object) = self.add_object([kind; 2], keys.unwrap_or_default()) else { return };
        self.shift(
            &[object].into(),
            self.draft.centre(object).map_or(Vector::ZERO, |centre| point - centre),
        );
        self.lift_clear(object);
        self.toolbox.tool = Tool::Select;
    }

    /// Adds a kind that grows on the selected object, or else on the newest that has faces.
    fn grow(&mut self, kind: &'static str) {
        let pieces = self.draft.pieces();
        let mut hosts = self.selection.only().into_iter().chain((0..pieces.len()).rev());
        let Some(host) =
            hosts.find(|&it| pieces.get(it).is_some_and(|it| !it.part.triangles.is_empty()))
        else {
            return self
                .notices
                .tell("It grows on faces. Add or import something that has some first");
        };
        let size = self.draft.bounds(host).map_or(1.0, |[low, high]| (high - low).length());
        let mut keys =
            vec![("follow", Value::from(&pieces[host].name)), ("length", tree::rough(0.1 * size))];
        let chosen = self.selection.particles.iter().map(|&it| i64::from(it).into());
        if self.selection.only() == Some(host) && chosen.len() > 0 {
            keys.push(("scalp", tree::list(chosen)));
        }
        self.add_object([kind; 2], keys);
        self.toolbox.tool = Tool::Select;
    }

    /// Adds a force or an input.
    pub fn add_entry(&mut self, section: Section, name: &'static str) {
        let Some(plugin) =
            section.plugins(&self.engine.registry).into_iter().find(|plugin| plugin.name == name)
        else {
            return;
        };
        let mut table = InlineTable::from_iter([(section.chooser(), Value::from(name))]);
        table.extend(self.starter_in_view().required(&plugin.schema.fields));
        if let Some((chosen, index)) = self.selection.entry()
            && let [key] = references::keys(section, chosen)
            && let Some(name) = chosen.names(self.document.root()).get(index)
            && plugin.schema.field(key).is_some()
        {
            table.insert(*key, name.into());
        }
        let added = self.edit(|root, _| {
            tree::push_table(root, section.key(), table);
            Ok(tree::count(root.get(section.key())) - 1)
        });
        self.selection.choose([]);
        self.selection.other = added.map(|index| (section, index));
    }
}
