//! From a document to a simulation: each section in turn, then admission.

pub(crate) mod common;
pub(crate) mod context;
pub(crate) mod inputs;
pub(crate) mod layout;
pub(crate) mod objects;
pub(crate) mod section;
pub(crate) mod settings;
pub(crate) mod solver;

use sinew_core::{Blueprint, Executor, Mix, Refusal, World};

use self::section::Section;
use self::settings::Named;
use crate::format::check;
use crate::format::document::Node;
use crate::format::error::Mark;
use crate::import::skin;
use crate::plugin::registry::Factories;
use crate::plugin::revisions;
use crate::simulation::{AnyWorld, Facts};
use crate::{Context, Fault, Registry, Scene, SceneError, Simulation, Skin};

pub(crate) fn start(
    scene: &Scene,
    registry: &Registry,
    executor: Executor,
) -> Result<Simulation, SceneError> {
    let mut trial = None;
    let simulation = begin(scene, registry, executor)?;
    inputs::dry_run(&Section::numbered(scene, "input")?, simulation.rate(), |assignment| {
        let trial = match &mut trial {
            Some(trial) => trial,
            None => trial.insert(begin(scene, registry, Executor::serial())?),
        };
        trial.change(assignment)
    })?;
    Ok(simulation)
}

fn begin(scene: &Scene, registry: &Registry, executor: Executor) -> Result<Simulation, SceneError> {
    let (world, facts) = match settings::dimension(scene)? {
        2 => compile(scene, &registry.two, |blueprint, mix| {
            World::new(blueprint, mix, executor).map(AnyWorld::Two)
        })?,
        _ => compile(scene, &registry.three, |blueprint, mix| {
            World::new(blueprint, mix, executor).map(AnyWorld::Three)
        })?,
    };
    Ok(Simulation::new(world, facts, scene, registry))
}

/// Gives a running world the materials, forces and solver of a changed scene.
pub(crate) fn retune(
    scene: &Scene,
    registry: &Registry,
    world: &mut AnyWorld,
) -> Result<Facts, SceneError> {
    let ((), facts) = match (settings::dimension(scene)?, world) {
        (2, AnyWorld::Two(world)) => {
            compile(scene, &registry.two, |blueprint, mix| world.retune(blueprint, mix))?
        }
        (3, AnyWorld::Three(world)) => {
            compile(scene, &registry.three, |blueprint, mix| world.retune(blueprint, mix))?
        }
        _ => {
            return Err(scene.blame(
                &scene.root,
                &Fault::invalid("dimension", "it cannot change during a run"),
            ));
        }
    };
    Ok(facts)
}

/// Builds the scene's blueprint and stages, and hands them to `admit`.
fn compile<const D: usize, T>(
    scene: &Scene,
    factories: &Factories<D>,
    admit: impl FnOnce(&Blueprint<D>, Mix<D>) -> Result<T, Refusal>,
) -> Result<(T, Facts), SceneError> {
    let world = settings::world::<D>(scene)?;
    let (solver, mix) = solver::read(scene, factories)?;
    let mut blueprint = Blueprint::default();
    blueprint.gravity = world.gravity.vector();
    blueprint.rate = solver.rate;
    blueprint.substeps = solver.substeps;
    blueprint.sleep = solver.sleep;

    let mut context = Context::new(solver.rate, blueprint.gravity.length(), scene.imports());
    let (mut feeders, mut skins, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let objects = Section::named(scene, "object")?;
    for built in objects::build_all(&objects, factories, &mut context)? {
        let index = blueprint.objects.len() as u32;
        feeders.extend(built.particles_per_strand.map(|particles| (index, particles)));
        skins.push(built.skin);
        let owned = |warning| format!("{}: {warning}", objects.owner(index as usize));
        warnings.extend(built.warnings.iter().map(owned));
        blueprint.objects.push(built.object);
    }

    Section::named(scene, "force")?.each(|table, _| {
        let (plugin, factory) = section::choose(table, "kind", &factories.forces)?;
        check::known_keys(table, plugin.keys().chain(["kind"]))?;
        check::read::<Named>(table, &plugin.common, D)?.check()?;
        blueprint.forces.push(factory(table, &plugin.schema, &context)?);
        Ok(())
    })?;
    let timetable = inputs::read::<D>(&Section::numbered(scene, "input")?, &context)?;

    let admitted =
        admit(&blueprint, mix).map_err(|refusal| refused(scene, &objects, &skins, &refusal))?;
    let revisions = revisions::used(scene, &solver, factories);
    let (duration, backend, imports) = (world.duration, solver.backend, context.imported());
    Ok((
        admitted,
        Facts { duration, backend, feeders, skins, imports, warnings, timetable, revisions },
    ))
}

/// Shows where the objects that were not admitted are written.
fn refused(
    scene: &Scene,
    objects: &Section<'_>,
    skins: &[Option<Skin>],
    refusal: &Refusal,
) -> SceneError {
    let indices = Vec::from_iter(refusal.objects.iter().map(|&object| object as usize));
    let marks = Vec::from_iter(
        indices
            .iter()
            .map(|&index| Mark { span: objects.tables[index].span, label: objects.owner(index) }),
    );
    let tables = Vec::<&Node>::from_iter(indices.iter().map(|&index| &objects.tables[index]));
    scene.report(&refusal.message, marks, &tables, &skin::crossed_faces(refusal, skins))
}
