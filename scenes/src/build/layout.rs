//! A scene's objects as they are drawn, even where the scene as a whole cannot start.

use std::sync::Arc;

use sinew_core::{Blueprint, JointKind, Object, Part, Refusal, Script, Shape, Vector};

use super::section::Section;
use super::settings::WorldKeys;
use super::solver::Solver;
use super::{joints, look, objects, repair, settings};
use crate::format::check;
use crate::import::skin;
use crate::plugin::registry::Factories;
use crate::schema::Parameters;
use crate::{Context, Diagnosis, Look, Registry, Scene, SceneError, Skin, Step};

/// Every object of a scene, each built by itself. An editor shows these, since a scene that is being
/// made is often wrong somewhere.
pub struct Layout {
    pieces: Vec<Piece>,
    look: Look,
    blueprint: AnyBlueprint,
    /// One for each of the blueprint's objects.
    skins: Vec<Option<Skin>>,
    pliable: Vec<bool>,
}

enum AnyBlueprint {
    Two(Blueprint<2>),
    Three(Blueprint<3>),
}

/// One `[[object]]` of a layout. In a 2D scene every z is 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Piece {
    /// The name that it was given, or else the one that messages use.
    pub name: String,
    /// Its particles and elements.
    pub part: Part<3>,
    /// Its solid shape. A plane's normal may have any length.
    pub shape: Option<Shape<3>>,
    /// Half its contact thickness, in metres.
    pub radius: f64,
    /// Whether it is a rigid body.
    pub is_rigid: bool,
    /// Whether it takes the `steer` command.
    pub steerable: bool,
    /// What follows its own `motion`, and then what follows that of each handle.
    pub scripted: Vec<Scripted>,
    /// What moves its pinned particles one by one, before its own `motion`.
    pub animation: Option<Animated>,
    /// Why it cannot be built, and what to do. It is then empty.
    pub fault: Option<Diagnosis>,
    /// What was left out of the files that it imports, a line each.
    pub warnings: Vec<String>,
}

/// An object's animation.
#[derive(Clone)]
pub struct Animated {
    /// The seconds until it ends, or first repeats.
    pub duration: f64,
    pose: Arc<dyn Fn(f64) -> Vec<Vector<3>> + Send + Sync>,
}

impl Animated {
    /// Where it has each of the object's particles at a time.
    pub fn at(&self, time: f64) -> Vec<Vector<3>> {
        (self.pose)(time)
    }
}

impl std::fmt::Debug for Animated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Animated")
    }
}

/// Something of an object that follows a script.
#[derive(Clone, Debug)]
pub struct Scripted {
    /// Its place among the object's `handles`. With none it is the object's own, which moves any shape too.
    pub handle: Option<usize>,
    /// The object's particles that it moves.
    pub particles: Vec<u32>,
    /// How it moves them.
    pub script: Script<3>,
}

impl Scene {
    /// Builds what can be built. An error is a fault outside every object, such as in `dimension`.
    #[doc(hidden)]
    pub fn layout(&self, registry: &Registry) -> Result<Layout, SceneError> {
        match settings::dimension(self)? {
            2 => lay_out(self, &registry.two, AnyBlueprint::Two),
            _ => lay_out(self, &registry.three, AnyBlueprint::Three),
        }
    }
}

impl Layout {
    /// The objects, in the order written.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The colours of those that can be built, and the camera if that is right.
    pub fn look(&self) -> &Look {
        &self.look
    }

    /// The particles of `a` and of `b` that the joint with this name sews together.
    pub fn stitches(&self, joint: &str) -> &[[u32; 2]] {
        fn of<'a, const D: usize>(blueprint: &'a Blueprint<D>, name: &str) -> &'a [[u32; 2]] {
            match blueprint.joints.iter().find(|it| it.name == name).map(|it| &it.kind) {
                Some(JointKind::Seam { pairs, .. }) => pairs,
                _ => &[],
            }
        }
        match &self.blueprint {
            AnyBlueprint::Two(blueprint) => of(blueprint, joint),
            AnyBlueprint::Three(blueprint) => of(blueprint, joint),
        }
    }

    /// Which objects start crossed, by their index among the pieces, and where. There are none if starting will repair them.
    pub fn crossings(&self) -> Vec<Refusal> {
        let mut found = match &self.blueprint {
            AnyBlueprint::Two(blueprint) => blueprint.crossings(),
            AnyBlueprint::Three(blueprint) => {
                let found = blueprint.crossings();
                let is_left =
                    !found.is_empty() && repair::find(blueprint.clone(), &self.pliable).is_err();
                if is_left { found } else { Vec::new() }
            }
        };
        let built = (0..).zip(&self.pieces).filter(|(_, piece)| piece.fault.is_none());
        let indices: Vec<u32> = built.map(|(index, _)| index).collect();
        for refusal in &mut found {
            for line in skin::crossed_faces(refusal, |index| self.skins.get(index)?.as_ref()) {
                refusal.message += &format!("; {line}");
            }
            let Refusal { objects, faces, .. } = refusal;
            let owners = faces.iter_mut().map(|face| &mut face[0]);
            objects.iter_mut().chain(owners).for_each(|object| *object = indices[*object as usize]);
        }
        found
    }
}

fn lay_out<const D: usize>(
    scene: &Scene,
    factories: &Factories<D>,
    erase: fn(Blueprint<D>) -> AnyBlueprint,
) -> Result<Layout, SceneError> {
    // A wrong gravity or rate is reported on starting. Shapes hardly depend on either.
    let mut blueprint = Blueprint::<D>::default();
    let world = check::read::<WorldKeys>(&scene.root, &WorldKeys::schema(), D);
    let gravity = world.map_or(blueprint.gravity, |world| world.gravity.vector());
    let solver = scene.root.get("solver").map(|table| check::read(table, &Solver::schema(), D));
    let rate = solver.and_then(Result::ok).map_or(blueprint.rate, |solver: Solver| solver.rate);

    let section = Section::loosely_named(scene, "object")?;
    let mut context = Context::new(rate, gravity.length(), scene.imports());
    let (mut pieces, mut skins, mut pliable) = (Vec::new(), Vec::new(), Vec::new());
    let mut look = Look { colours: Vec::new(), camera: look::camera(scene, D).ok().flatten() };
    for (index, (table, name)) in section.entries().enumerate() {
        match objects::build(table, name, factories, &context) {
            Ok((object, info)) => {
                context.add(&object, &info);
                blueprint.joints.extend(info.attachment(blueprint.objects.len() as u32));
                pliable.push(info.is_pliable);
                pieces.push(Piece { warnings: info.warnings, ..Piece::of(&object) });
                blueprint.objects.push(object);
                skins.push(info.skin);
                look.colours.push(info.colour);
            }
            Err(fault) => {
                let place = [Step::Key("object".to_owned()), Step::Item(index)];
                let fault = Some(section.own(index, fault).diagnosis(&place));
                pieces.push(Piece { name: name.to_owned(), fault, ..Piece::default() });
                look.colours.push(None);
            }
        }
    }
    // A joint lets things start crossed. One that is wrong is reported on starting.
    let joints = Section::loosely_named(scene, "joint")?;
    blueprint.joints.extend(
        joints.entries().filter_map(|(table, name)| joints::build(table, name, &context).ok()),
    );
    Ok(Layout { pieces, look, blueprint: erase(blueprint), skins, pliable })
}

impl Piece {
    fn of<const D: usize>(object: &Object<D>) -> Self {
        let handles =
            Vec::from_iter(object.handles.iter().enumerate().map(|(index, it)| Scripted {
                handle: Some(index),
                particles: it.particles.clone(),
                script: it.script.resized(),
            }));
        let own = object.motion.iter().map(|script| {
            let mut is_moved = Vec::from_iter(object.part.particles.iter().map(|it| it.pinned));
            handles
                .iter()
                .flat_map(|it| &it.particles)
                .for_each(|&it| is_moved[it as usize] = false);
            let particles = (0..).zip(is_moved).filter(|it| it.1).map(|it| it.0).collect();
            Scripted { handle: None, particles, script: script.resized() }
        });
        let count = object.part.particles.len();
        let animation = object.animation.clone().map(|animation| {
            let duration = animation.duration();
            let pose = move |time: f64| {
                let mut positions = vec![Vector::ZERO; count];
                animation.place(time, &mut positions);
                positions.into_iter().map(Vector::resized).collect()
            };
            Animated { duration, pose: Arc::new(pose) }
        });
        Self {
            animation,
            scripted: own.chain(handles.clone()).collect(),
            name: object.name.clone(),
            part: object.part.resized(),
            shape: object.shape.map(Shape::resized),
            radius: object.surface.radius,
            is_rigid: object.rigid.is_some(),
            steerable: object.steerable,
            ..Self::default()
        }
    }
}
