//! Changes to a scene in mid-run.

use std::cell::Cell;

use sinew_core::{Executor, Object, Particle, Vector};
use sinew_scenes::{
    Context, Fault, Input, ObjectKind, Registry, Role, Scene, Simulation, Size, parameters,
};

use crate::{ROPE, assert_blames, flat, run, start, try_start};

const SPRING: &str = "dimension = 2
[[object]]
kind = 'network'
name = 'bob'
points = [[0, 0], [0, -1]]
pins = [0]
springs = [{ ends = [0, 1], stiffness = 100, damping = 20 }]
";

fn sag_after(simulation: &mut Simulation, ticks: u32) -> f64 {
    (0..ticks).for_each(|_| assert_eq!(simulation.step().unwrap().refused, []));
    -1.0 - flat(simulation).state().positions[1][1]
}

#[test]
fn a_changed_material_gravity_or_backend_takes_effect_even_on_a_sleeper() {
    let mut simulation = start(SPRING);
    assert!((sag_after(&mut simulation, 400) - 0.0981).abs() < 1e-4);
    assert!(flat(&simulation).state().is_asleep(1));
    for (change, sag) in [
        ("object.bob.springs[0].stiffness=200", 0.04905),
        ("solver.backend=implicit-cg", 0.04905),
        ("object.bob.mass=2", 0.0981),
        ("gravity=[0,-1]", 0.01),
    ] {
        simulation.change(change).unwrap();
        simulation.step().unwrap();
        assert_eq!(simulation.inputs(), [Input::Set(change.to_owned())]);
        assert!((sag_after(&mut simulation, 400) - sag).abs() < 1e-4, "after {change}");
    }
    assert_eq!((simulation.backend(), simulation.changes().len()), ("implicit-cg", 4));
}

#[test]
fn a_change_of_shape_is_refused_and_changes_nothing() {
    let (mut plain, mut changed) = (start(ROPE), start(ROPE));
    for (change, words) in [
        ("object.rope.segments=9", "\"rope\" cannot change"),
        ("object.rope.radius=0.003", "\"rope\" cannot change"),
        ("object.rope.pins=[1]", "\"rope\" cannot change"),
        ("solver.rate=30", "the rate"),
        ("dimension=3", "dimension"),
        ("solver.backend=magic", "unknown backend"),
    ] {
        let error = changed.change(change).unwrap_err();
        assert!(error.headline().contains(words), "{error}");
        assert_eq!(changed.step_with(&[Input::Set(change.to_owned())]).unwrap().refused.len(), 1);
        plain.step().unwrap();
    }
    assert_eq!((changed.hash(), changed.changes().len()), (plain.hash(), 0));
}

#[test]
fn a_scripted_change_comes_at_its_time_and_is_tried_when_the_scene_loads() {
    let scripted =
        |value: &str| format!("{ROPE}[[input]]\nat = 0.1\ncommand = 'set'\nvalue = '{value}'\n");
    let mut simulation = start(&scripted("solver.backend=impulse"));
    for tick in 0..8 {
        assert_eq!(simulation.backend(), if tick <= 6 { "projection" } else { "impulse" });
        simulation.step().unwrap();
    }
    assert_blames(
        &try_start(&scripted("object.rope.densty=1"), &[]).unwrap_err(),
        Some(19),
        &["`densty`"],
    );
    assert_blames(
        &try_start(&scripted("object.rope.segments=3"), &[]).unwrap_err(),
        Some(19),
        &["cannot change"],
    );
}

/// Something of each sort that a change can touch, or that depends on what one can.
const BUSY: &str = "dimension = 3
object = [
    { kind = 'plane', point = [0, 0, 0], normal = [0, 1, 0] },
    { kind = 'roller', center = [0, 0.9, 0], steer = [1, 0, 0] },
    { kind = 'strand', name = 'rope', points = [[3, 1, 0], [4, 1, 0]], segments = 4, stretch = 50, pins = [0] },
    { kind = 'emitter', position = [6, 1, 0], segments = 2, count = 9 },
]
force = [{ kind = 'drag' }, { kind = 'constant', object = 'rope', particles = [4], value = [0, 0, 0.1] }]
input = [
    { at = 0.2, command = 'steer', object = 'roller-1', value = [0, 0, 1] },
    { at = 0.9, command = 'push', object = 'rope', value = [0, 0.1, 0] },
    { at = 0.9, command = 'steer', object = 'roller-1', value = [0, 0, -1] },
]
";

/// Restoring builds the whole scene afresh, and so is the oracle.
#[test]
fn a_change_gives_the_run_that_building_everything_again_gives() {
    let mut simulation = start(BUSY);
    for change in [
        "object.rope.stretch=80",
        "gravity=[0,-5,0]",
        "force.drag-1.rate=3",
        "force[0]={ kind = 'constant', value = [0.01, 0, 0] }",
        "force.constant-2.particles=[2,3]",
        "input[0].at=0.9",
        "object[-1].density=0.4",
        "object[*].friction=0.7",
        "force=[{ kind = 'fluid', density = 3 }]",
        "force.fluid-1.name=air",
        "force.air.flow=[1,0,0]",
        "input[2].value=[-1,0,0]",
        "solver.substeps=20",
        "input=[{ at = 1, command = 'gravity', value = [1, -9, 0] }]",
    ] {
        simulation.change(change).unwrap();
        let changes = Vec::from_iter(simulation.changes().map(str::to_owned));
        let mut whole = start(BUSY).restore(&changes, &simulation.snapshot()).unwrap();
        assert!(simulation.scripted_inputs().eq(whole.scripted_inputs()), "after {change}");
        assert_eq!(simulation.revisions(), whole.revisions(), "after {change}");
        run(&mut simulation, 4);
        run(&mut whole, 4);
        assert_eq!(simulation.hash(), whole.hash(), "after {change}");
    }
    assert!(simulation.position(32).unwrap()[2] > 0.05, "the roller has been steered");
}

#[test]
fn a_refused_change_leaves_the_scene_and_its_names_as_they_were() {
    let mut simulation = start(BUSY);
    simulation.change("object.rope.friction=0.5").unwrap();
    let before = simulation.scene().flattened();
    for (change, words) in [
        ("object.emitter-1.name=spout", "which objects there are"),
        ("object.rope.segments=2", "no particle 4"),
        ("object.emitter-1.count=700000", "more particles than the limit"),
        ("force.drag-1.kind=drg", "unknown kind"),
        ("force=[{ kind = 'drag', name = 'a' }, { kind = 'drag', name = 'a' }]", "two forces"),
        ("input[1].particle=0", "invalid `particle` in input[1]"),
        ("solver.sweeps=0", "invalid `sweeps`"),
        ("colour=red", "unknown key"),
    ] {
        let error = simulation.change(change).unwrap_err();
        assert!(error.headline().contains(words), "{error}");
        assert_eq!(simulation.scene().flattened(), before);
        let scripted = format!("input[0]={{ command = 'set', value = {change:?} }}");
        assert_blames(&try_start(BUSY, &[&scripted]).unwrap_err(), None, &[error.headline()]);
    }
    simulation.change("object.rope.friction=0.6").unwrap();
    simulation.change("force.drag-1.rate=2").unwrap();
}

#[test]
fn scripted_changes_are_tried_together_and_in_order_of_time() {
    let scene = |times: [f64; 3]| {
        let changes =
            ["solver.integrator=rk4", "object.rope.stretch=1e20", "object.rope.stretch=1"];
        let inputs = times.iter().zip(changes).map(|(at, change)| {
            format!("[[input]]\nat = {at}\ncommand = 'set'\nvalue = '{change}'\n")
        });
        try_start(&(ROPE.to_owned() + &String::from_iter(inputs)), &[])
    };
    assert_blames(&scene([1.0, 2.0, 3.0]).unwrap_err(), Some(23), &["too stiff"]);
    assert_blames(&scene([2.0, 1.0, 3.0]).unwrap_err(), Some(19), &["too stiff"]);
    assert_eq!(scene([3.0, 1.0, 2.0]).unwrap().scripted_inputs().count(), 3);
}

thread_local! {
    static BUILDS: Cell<u32> = const { Cell::new(0) };
}

parameters! {
    /// A particle that counts how often it is built.
    struct Counted {
        /// Where it is.
        x: f64,
        /// Whether its mass follows from gravity.
        weighed: bool = default(false),
    }
}

impl ObjectKind for Counted {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        Size::new(1, 0)
    }

    fn build<const D: usize>(
        &self,
        object: &mut Object<D>,
        context: &Context,
    ) -> Result<(), Fault> {
        BUILDS.set(BUILDS.get() + 1);
        let mass = if self.weighed { 10.0 / context.gravity() } else { 1.0 };
        object.part.particles.push(Particle::free(Vector::axis(0) * self.x, mass));
        Ok(())
    }
}

#[test]
fn a_change_builds_only_the_objects_that_it_touches() {
    let mut text = "dimension = 2\n[[force]]\nkind = 'drag'\n".to_owned();
    for x in 0..50 {
        text += &format!("[[object]]\nkind = 'counted'\nx = {x}\nweighed = {}\n", x < 3);
    }
    for (index, change) in (0..10).flat_map(|index| {
        [
            "object.counted-7.friction",
            "force[0].rate",
            "solver.substeps",
            "input[-1].at",
            "duration",
        ]
        .map(|key| (index + 1, key))
    }) {
        text += &format!("[[input]]\ncommand = 'set'\nvalue = '{change}={index}'\n");
    }
    text += "[[input]]\ncommand = 'set'\nvalue = 'gravity=[0,-2]'\n";
    text += "[[input]]\ncommand = 'release'\nobject = 'counted-1'\n";
    let mut registry = Registry::standard();
    registry.register_object::<Counted>("counted", 1);

    let scene = Scene::parse("test.toml", &text).unwrap();
    let mut simulation = scene.start(&registry, Executor::serial()).unwrap();
    assert_eq!(BUILDS.take(), 50 + 10 + 3);
    run(&mut simulation, 1);
    assert_eq!(BUILDS.take(), 10 + 3);
    let model = flat(&simulation).model();
    assert_eq!((model.surfaces[6].friction, &model.mass[2..4]), (10.0, &[5.0, 1.0][..]));
    simulation.clone().reset();
    assert_eq!(BUILDS.take(), 0);
}
