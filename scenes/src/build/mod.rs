//! From a document to what a world is made from: each section in turn, then admission.
//!
//! A [`Build`] keeps what each table gave, so that a change of the scene builds only the tables that
//! it touches.

pub(crate) mod common;
pub(crate) mod context;
mod forces;
pub(crate) mod inputs;
pub(crate) mod joints;
pub(crate) mod layout;
pub(crate) mod look;
pub(crate) mod objects;
pub(crate) mod section;
pub(crate) mod settings;
pub(crate) mod solver;
pub(crate) mod timetable;
mod update;
pub(crate) mod usage;

use std::sync::Arc;

use sinew_core::{Blueprint, Executor, Joint, Mix, Object, Refusal, World};

use self::context::Directory;
use self::forces::BuiltForce;
use self::objects::ObjectInfo;
use self::section::Section;
use self::settings::WorldKeys;
use self::solver::Solver;
use self::timetable::Timetable;
use self::usage::Usage;
use crate::format::document::Node;
use crate::format::document::assign::Edit;
use crate::format::error::Mark;
use crate::import::{Imports, skin};
use crate::plugin::registry::Factories;
use crate::{AnyWorld, Context, Fault, Registry, Scene, SceneError};

/// A scene with every table built. Copies share what the tables gave.
#[derive(Clone)]
pub(crate) struct Build<const D: usize> {
    info: Info,
    mix: Mix<D>,
    objects: Vec<Arc<Object<D>>>,
    joints: Arc<[Joint<D>]>,
    forces: Vec<BuiltForce<D>>,
}

/// The part of a build that is the same in both dimensions.
#[derive(Clone)]
pub(crate) struct Info {
    pub world: WorldKeys,
    pub solver: Solver,
    pub camera: Option<look::Camera>,
    pub objects: Vec<Arc<ObjectInfo>>,
    pub directory: Arc<Directory>,
    pub timetable: Arc<Timetable>,
    /// The files that it was built from, and no others.
    pub imports: Imports,
    usage: Usage,
}

impl<const D: usize> Build<D> {
    fn new(scene: &Scene, factories: &Factories<D>) -> Result<Self, SceneError> {
        let world = settings::world::<D>(scene)?;
        let (solver, mix) = solver::read(scene, factories)?;
        let camera = look::camera(scene, D)?;
        let gravity = world.gravity.vector::<D>().length();
        let mut context = Context::new(solver.rate, gravity, scene.imports());

        let (mut objects, mut infos) = (Vec::new(), Vec::new());
        Section::named(scene, "object")?.each(|table, name| {
            let (object, info) = objects::build(table, name, factories, &context)?;
            context.add(&object, &info);
            objects.push(Arc::new(object));
            infos.push(Arc::new(info));
            Ok(())
        })?;
        let joints = Arc::from(joints::build_all(scene, &context)?);
        Arc::make_mut(&mut context.directory).add_joints(&joints);
        let forces = forces::build_all(scene, factories, &context)?;
        let timetable = Arc::new(inputs::read_all::<D>(scene, &context)?);

        let (imports, usage) = (context.imported(), context.meter.total());
        let directory = context.directory;
        let info =
            Info { world, solver, camera, objects: infos, directory, timetable, imports, usage };
        Ok(Self { info, mix, objects, joints, forces })
    }

    /// The blueprint with these `objects`.
    fn blueprint(&self, objects: Vec<Arc<Object<D>>>) -> Blueprint<D> {
        let (mut blueprint, solver) = (Blueprint::default(), &self.info.solver);
        blueprint.gravity = self.info.world.gravity.vector();
        (blueprint.rate, blueprint.substeps) = (solver.rate, solver.substeps);
        (blueprint.accuracy, blueprint.sleep) = (solver.accuracy, solver.sleep);
        blueprint.objects = objects.into_iter().map(Arc::unwrap_or_clone).collect();
        blueprint.joints = self.joints.to_vec();
        blueprint.forces = self.forces.iter().map(|(force, _)| force.clone()).collect();
        blueprint
    }

    /// The objects are only lent, since a copy of a large one would be much of the memory that loading takes.
    fn start(&mut self, executor: Executor) -> Result<World<D>, Refusal> {
        let objects = std::mem::take(&mut self.objects);
        let blueprint = self.blueprint(objects);
        let world = World::new(&blueprint, self.mix.clone(), executor);
        self.objects = blueprint.objects.into_iter().map(Arc::new).collect();
        world
    }

    fn retune(&self, world: &mut World<D>) -> Result<(), Refusal> {
        world.retune(&self.blueprint(self.objects.clone()), self.mix.clone())
    }
}

fn refused(scene: &Scene, info: &Info, refusal: &Refusal) -> SceneError {
    let all = scene.tables("object");
    let tables = Vec::<&Node>::from_iter(refusal.objects.iter().map(|&index| &all[index as usize]));
    let marks = refusal.objects.iter().zip(&tables).map(|(&index, table)| Mark {
        span: table.span,
        label: section::owner(table, "object", &info.objects[index as usize].name),
    });
    let joint = refusal.joint.and_then(|index| scene.tables("joint").get(index as usize));
    let marks =
        marks.chain(joint.map(|table| Mark { span: table.span, label: "this joint".to_owned() }));
    let faces = skin::crossed_faces(refusal, |index| info.objects.get(index)?.skin.as_ref());
    scene.report(&refusal.message, marks.collect(), &tables, &faces)
}

/// A build of either dimension.
#[derive(Clone)]
pub(crate) enum AnyBuild {
    Two(Build<2>),
    Three(Build<3>),
}

impl AnyBuild {
    pub fn new(scene: &Scene, registry: &Registry) -> Result<Self, SceneError> {
        match settings::dimension(scene)? {
            2 => Build::new(scene, &registry.two).map(Self::Two),
            _ => Build::new(scene, &registry.three).map(Self::Three),
        }
    }

    pub fn info(&self) -> &Info {
        match self {
            Self::Two(build) => &build.info,
            Self::Three(build) => &build.info,
        }
    }

    /// Admits it to a new world.
    pub fn start(&mut self, scene: &Scene, executor: Executor) -> Result<AnyWorld, SceneError> {
        let world = match self {
            Self::Two(build) => build.start(executor).map(AnyWorld::Two),
            Self::Three(build) => build.start(executor).map(AnyWorld::Three),
        };
        world.map_err(|refusal| refused(scene, self.info(), &refusal))
    }

    /// Follows an `edit` of its scene, or with `None` any number of them. It says whether a world that
    /// took it before is sure to take it now. After an error it is of no more use.
    pub fn follow(
        &mut self,
        scene: &Scene,
        edit: Option<&Edit>,
        registry: &Registry,
    ) -> Result<bool, SceneError> {
        match (settings::dimension(scene)?, self) {
            (2, Self::Two(build)) => build.follow(scene, edit, &registry.two),
            (3, Self::Three(build)) => build.follow(scene, edit, &registry.three),
            _ => {
                let fault = Fault::invalid("dimension", "it cannot change during a run");
                Err(scene.blame(&scene.root, &fault))
            }
        }
    }

    /// Gives a world that it started its present materials, forces and solver.
    pub fn retune(&self, scene: &Scene, world: &mut AnyWorld) -> Result<(), SceneError> {
        let outcome = match (self, world) {
            (Self::Two(build), AnyWorld::Two(world)) => build.retune(world),
            (Self::Three(build), AnyWorld::Three(world)) => build.retune(world),
            _ => unreachable!("a build keeps its dimension"),
        };
        outcome.map_err(|refusal| refused(scene, self.info(), &refusal))
    }
}
