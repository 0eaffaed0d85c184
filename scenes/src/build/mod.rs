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
mod repair;
pub(crate) mod section;
pub(crate) mod settings;
pub(crate) mod solver;
pub(crate) mod timetable;
mod update;
pub(crate) mod usage;

use std::sync::Arc;

use sinew_core::limits::MAX_UNTANGLING;
use sinew_core::{Blueprint, Executor, Joint, Mix, Object, Refusal, RefusalKind, World};

use self::context::Directory;
use self::forces::BuiltForce;
use self::objects::ObjectInfo;
use self::repair::Repairs;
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
    repairs: Arc<Repairs>,
    usage: Usage,
}

impl<const D: usize> Build<D> {
    fn new(
        scene: &Scene,
        factories: &Factories<D>,
        repairs: Arc<Repairs>,
    ) -> Result<Self, SceneError> {
        let world = settings::world::<D>(scene)?;
        let (solver, mix) = solver::read(scene, factories)?;
        let camera = look::camera(scene, D)?;
        let gravity = world.gravity.vector::<D>().length();
        let mut context = Context::new(solver.rate, gravity, scene.imports());
        context.repairs = repairs.clone();

        let (mut objects, mut infos) = (Vec::new(), Vec::new());
        Section::named(scene, "object")?.each(|table, name| {
            let (object, info) = objects::build(table, name, factories, &context)?;
            context.add(&object, &info);
            objects.push(Arc::new(object));
            infos.push(Arc::new(info));
            Ok(())
        })?;
        let mut joints = joints::build_all(scene, &context)?;
        joints.extend(infos.iter().zip(0..).filter_map(|(info, index)| info.attachment(index)));
        let joints = Arc::from(joints);
        Arc::make_mut(&mut context.directory).add_joints(&joints);
        let forces = forces::build_all(scene, factories, &context)?;
        let timetable = Arc::new(inputs::read_all::<D>(scene, &context)?);

        let (imports, usage) = (context.imported(), context.meter.total());
        let directory = context.directory;
        let info = Info {
            world,
            solver,
            camera,
            objects: infos,
            directory,
            timetable,
            imports,
            repairs,
            usage,
        };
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

    /// Builds a scene, and admits it to a new world. If it starts crossed, it is built again with any repairs that can be found.
    fn start(
        scene: &Scene,
        factories: &Factories<D>,
        executor: Executor,
    ) -> Result<(Self, World<D>), SceneError> {
        let mut build = Self::new(scene, factories, Arc::default())?;
        let refusal = match build.admit(executor.clone()) {
            Ok(world) => return Ok((build, world)),
            Err(refusal) if refusal.kind == RefusalKind::Crossing => refusal,
            Err(refusal) => return Err(refused(scene, &build.info, &refusal, &[])),
        };
        let pliable = Vec::from_iter(build.info.objects.iter().map(|it| it.is_pliable));
        let objects = std::mem::take(&mut build.objects);
        let repairs = repair::find(build.blueprint(objects), &pliable)
            .map_err(|all| refused(scene, &build.info, all.first().unwrap_or(&refusal), &all))?;
        let mut build = Self::new(scene, factories, Arc::new(repairs))?;
        let world = build.admit(executor).map_err(|it| refused(scene, &build.info, &it, &[]))?;
        Ok((build, world))
    }

    /// The objects are only lent, since a copy of a large one would be much of the memory that loading takes.
    fn admit(&mut self, executor: Executor) -> Result<World<D>, Refusal> {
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

/// If untangling was tried, `crossings` has every place that it could not part.
fn refused(scene: &Scene, info: &Info, refusal: &Refusal, crossings: &[Refusal]) -> SceneError {
    let all = scene.tables("object");
    let tables = Vec::<&Node>::from_iter(refusal.objects.iter().map(|&index| &all[index as usize]));
    let marks = refusal.objects.iter().zip(&tables).map(|(&index, table)| Mark {
        span: table.span,
        label: section::owner(table, "object", &info.objects[index as usize].name),
    });
    let joint = refusal.joint.and_then(|index| scene.tables("joint").get(index as usize));
    let marks =
        marks.chain(joint.map(|table| Mark { span: table.span, label: "this joint".to_owned() }));
    let faces =
        |it: &Refusal| skin::crossed_faces(it, |index| info.objects.get(index)?.skin.as_ref());
    let mut notes = faces(refusal);
    for other in crossings.iter().skip(1) {
        let place = other.message.split("; they must").next().unwrap_or_default();
        notes.push(
            [format!("also, {place}")]
                .into_iter()
                .chain(faces(other))
                .collect::<Vec<_>>()
                .join("; "),
        );
    }
    if crossings.iter().flat_map(|it| &it.objects).any(|&it| info.objects[it as usize].is_pliable) {
        let percent = 100.0 * MAX_UNTANGLING;
        notes.push(format!(
            "it cannot be untangled by moving a mesh's free vertices up to {percent}% of its size"
        ));
    }
    scene.report(&refusal.message, marks.collect(), &tables, &notes)
}

/// A build of either dimension.
#[derive(Clone)]
pub(crate) enum AnyBuild {
    Two(Build<2>),
    Three(Build<3>),
}

impl AnyBuild {
    /// Builds a scene, and admits it to a new world.
    pub fn start(
        scene: &Scene,
        registry: &Registry,
        executor: Executor,
    ) -> Result<(Self, AnyWorld), SceneError> {
        match settings::dimension(scene)? {
            2 => Build::start(scene, &registry.two, executor)
                .map(|it| (Self::Two(it.0), AnyWorld::Two(it.1))),
            _ => Build::start(scene, &registry.three, executor)
                .map(|it| (Self::Three(it.0), AnyWorld::Three(it.1))),
        }
    }

    pub fn info(&self) -> &Info {
        match self {
            Self::Two(build) => &build.info,
            Self::Three(build) => &build.info,
        }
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
        outcome.map_err(|refusal| refused(scene, self.info(), &refusal, &[]))
    }
}
