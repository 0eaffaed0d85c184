//! A plugin's elements, and the frozen file that has them with every command.

use sinew_core::{Element, Muscle, Object, Strain};
use sinew_scenes::{Context, Fault, ObjectKind, Role, Size, parameters};

use super::*;

/// An elastic cord of this length, which runs from its first particle over the second to the third.
struct Cord([u32; 3], f64);

impl Element for Cord {
    const NAME: &'static str = "cord";
    const NODES: usize = 3;
    const COLUMNS: usize = 1;

    fn nodes(&self) -> &[u32] {
        &self.0
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        [self.1]
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self([nodes[0], nodes[1], nodes[2]], columns[0])
    }

    fn check(&self) -> Result<(), String> {
        if (0.0..100.0).contains(&self.1) { Ok(()) } else { Err("its length is impossible".into()) }
    }

    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let [(a, u), (b, v)] = [0, 2].map(|end| (at[end] - at[1]).length_and_direction());
        [Strain::new(a + b - self.1, [u, -u - v, v], 5.0, 0.1)]
    }
}

parameters! {
    /// A hook and a weight, on a cord from the end of the rope.
    pub struct Hoist {}
}

impl ObjectKind for Hoist {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        Size::new(2, 1)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let [hook, weight] = [[1.5, 2.0], [2.0, 1.0]].map(|at| Vector(at).resized());
        object.part.particles.extend([Particle::fixed(hook), Particle::free(weight, 0.1)]);
        let end = object.node("rope", -1);
        object.add(Cord([end, 0, 1], 2.0));
        Ok(())
    }
}

/// The rope has particles 0 to 4, the hoist 5 and 6, and the roller 7 to 39.
const SCENE: &str = r#"dimension = 3
object = [
    { kind = "strand", name = "rope", points = [[0, 1, 0], [1, 1, 0]], segments = 4, stretch = 100, pins = [0] },
    { kind = "hoist" },
    { kind = "roller", center = [-2, 1, 0] },
]"#;

/// What `v2-plugin.sinew` was recorded with.
fn inputs(tick: u64) -> Vec<Input> {
    let command = match tick {
        2 => {
            let (mut part, corner) = (Part::default(), Vector([3.0, 2.0, 0.0]));
            let corners = [Vector::ZERO, Vector::axis(0), Vector::axis(1), Vector::axis(2)];
            part.particles.extend(corners.map(|at| Particle::free(corner + at, 0.25)));
            let sides = [[40, 41], [40, 42], [40, 43], [41, 42], [41, 43], [42, 43]];
            part.links.extend(sides.map(|ends| Link::spring(ends, 1.25, 40.0)));
            part.muscles.push(Muscle::new(1, 0.125, 2.0, 0.5));
            part.bends.push(Bend::new([41, 40, 42], 0.01, 0.001));
            part.triangles = vec![[40, 42, 41], [40, 41, 43], [40, 43, 42], [41, 42, 43]];
            part.hinges.push(Hinge::new([40, 41, 42, 43], 0.5, 0.03, 0.002));
            part.solids.push(Solid::new(part.triangles.clone(), 20.0, 60.0, 0.004));
            part.add(Cord([0, 5, 40], 3.5));
            Command::Spawn { object: 1, part }
        }
        3 => Command::Drive { particle: 1, velocity: Vector([0.0, 0.1, 0.2]) },
        4 => Command::Grab { particle: 6, target: Vector([2.0, 1.0, 0.5]), max_force: 2.0 },
        5 => Command::Push { particle: 3, impulse: Vector([0.0, 0.001, 0.002]) },
        6 => Command::SetRestLength { link: 2, length: 0.26 },
        7 => Command::Steer { object: 2, velocity: Vector([0.5, 0.0, 0.25]) },
        8 => Command::SetGravity(Vector([0.0, -1.0, 0.5])),
        9 => Command::Release { particle: 6 },
        10 => return vec![Input::Set("object.rope.friction=0.9".to_owned())],
        17 => Command::Remove(vec![Item::Element { kind: 0, index: 0 }, Item::Particle(2)]),
        30 => Command::Remove(vec![
            Item::Link(0),
            Item::Edge(3),
            Item::Triangle(61),
            Item::Bend(0),
            Item::Hinge(0),
            Item::Solid(0),
        ]),
        _ => return Vec::new(),
    };
    vec![Input::Command(command)]
}

/// The ends of the lines that show elements after a tick.
fn cords(recording: &Recording, tick: u64) -> Vec<[u32; 2]> {
    let frame = recording.view_frames().flatten().find(|frame| frame.tick == tick).unwrap();
    let list = recording.render_frame(&frame).list;
    let cords = list.lines.iter().filter(|line| matches!(line.item, Some(Item::Element { .. })));
    cords.map(|line| line.ends).collect()
}

#[test]
fn elements_are_spawned_removed_and_drawn_in_a_new_recording_and_in_the_frozen_one() {
    let mut registry = Registry::standard();
    registry.register_object::<Hoist>("hoist", 1);
    let simulation =
        Scene::parse("hoist.toml", SCENE).unwrap().start(&registry, Executor::serial());
    let bytes = record_from(simulation.unwrap(), inputs).0;
    let new = read(&bytes).unwrap();
    assert_frames_show_the_run(&new, &registry);
    for from in new.keyframes() {
        assert_eq!(new.verify(&registry, Executor::serial(), from).unwrap(), None);
    }

    for recording in [new, read(&frozen("v2-plugin")).unwrap()] {
        (0..=40).for_each(|tick| assert_eq!(recording.inputs(tick), inputs(tick), "tick {tick}"));
        let (built, spawned) = (vec![[4, 5], [5, 6]], vec![[0, 5], [5, 40]]);
        let both = [built.clone(), spawned.clone()].concat();
        assert_eq!(
            [0, 2, 16, 18].map(|tick| cords(&recording, tick)),
            [built, both.clone(), both, spawned]
        );
    }
}
