//! From a document to a simulation: each section in turn, then admission.

pub(crate) mod common;
pub(crate) mod context;
pub(crate) mod inputs;
pub(crate) mod objects;
pub(crate) mod section;
pub(crate) mod settings;
pub(crate) mod solver;

use sinew_core::{Blueprint, Executor, Refusal, World};

use self::inputs::Timetable;
use self::section::Section;
use self::settings::Named;
use crate::document::Node;
use crate::error::Mark;
use crate::registry::Factories;
use crate::schema::check;
use crate::simulation::{AnyWorld, Facts, Inputs};
use crate::{Context, Registry, Scene, SceneError, Simulation};

pub(crate) fn start(
    scene: &Scene,
    registry: &Registry,
    executor: Executor,
) -> Result<Simulation, SceneError> {
    Ok(if settings::dimension(scene)? == 2 {
        let (world, inputs, facts) = compile(scene, &registry.two, executor)?;
        Simulation::new(AnyWorld::Two(world), Inputs { two: inputs, ..Inputs::default() }, facts)
    } else {
        let (world, inputs, facts) = compile(scene, &registry.three, executor)?;
        Simulation::new(
            AnyWorld::Three(world),
            Inputs { three: inputs, ..Inputs::default() },
            facts,
        )
    })
}

fn compile<const D: usize>(
    scene: &Scene,
    factories: &Factories<D>,
    executor: Executor,
) -> Result<(World<D>, Timetable<D>, Facts), SceneError> {
    let world = settings::world::<D>(scene)?;
    let (solver, mix) = solver::read(scene, factories)?;
    let mut blueprint = Blueprint::default();
    blueprint.gravity = world.gravity.vector();
    blueprint.rate = solver.rate;
    blueprint.substeps = solver.substeps;
    blueprint.sleep = solver.sleep;

    let mut context = Context::new(solver.rate, blueprint.gravity.length());
    let mut facts =
        Facts { duration: world.duration, backend: solver.backend, feeders: Vec::new() };
    let objects = Section::named(scene, "object")?;
    for built in objects::build_all(&objects, factories, &mut context)? {
        let index = blueprint.objects.len() as u32;
        facts.feeders.extend(built.particles_per_strand.map(|particles| (index, particles)));
        blueprint.objects.push(built.object);
    }

    Section::named(scene, "force")?.each(|table, _| {
        let (plugin, factory) = section::choose(table, "kind", &factories.forces)?;
        check::known_keys(table, plugin.keys().chain(["kind"]))?;
        check::read::<Named>(table, &plugin.common, D)?.check()?;
        blueprint.forces.push(factory(table, &plugin.schema, &context)?);
        Ok(())
    })?;
    let inputs = inputs::read(&Section::numbered(scene, "input")?, &context)?;

    let world = World::new(&blueprint, mix, executor);
    Ok((world.map_err(|refusal| refused(scene, &objects, &refusal))?, inputs, facts))
}

/// Shows where the objects that were not admitted are written.
fn refused(scene: &Scene, objects: &Section<'_>, refusal: &Refusal) -> SceneError {
    let indices = Vec::from_iter(refusal.objects.iter().map(|&object| object as usize));
    let marks = Vec::from_iter(
        indices
            .iter()
            .map(|&index| Mark { span: objects.tables[index].span, label: objects.owner(index) }),
    );
    let tables = Vec::<&Node>::from_iter(indices.iter().map(|&index| &objects.tables[index]));
    scene.report(&refusal.message, marks, &tables, &[])
}
