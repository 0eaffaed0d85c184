//! The keys at the top of a scene, and the `[solver]` table.

use sinew_core::Mix;
use sinew_core::limits::{MAX_RATE, MAX_SUBSTEPS};

use crate::document::{Data, Node, Span, names};
use crate::fault::{excerpt, list};
use crate::limits::MAX_TIME;
use crate::registry::{Factories, Shelf};
use crate::schema::{Coordinates, Parameters, check};
use crate::{Fault, Scene, SceneError, parameters};

/// The version of the scene format that this build reads.
const FORMAT: u32 = 1;

/// The top-level keys that hold tables.
const SECTIONS: [&str; 4] = ["solver", "object", "force", "input"];

/// Backends that the format has names for, whether or not a registry has them.
const RESERVED_BACKENDS: [&str; 2] = ["implicit-cg", "impulse"];

parameters! {
    /// Read first, since another format may have other keys.
    pub(crate) struct Version {
        /// The version of the scene format.
        format: u32 = default(1),
    }
}

parameters! {
    /// Read before anything that holds a vector.
    pub(crate) struct Space {
        /// 2 or 3. Every vector has this many numbers.
        dimension: u32,
    }
}

parameters! {
    /// The top-level keys that describe the world.
    pub(crate) struct WorldKeys {
        /// The acceleration of every free particle.
        pub gravity: Coordinates = default([0.0, -9.81, 0.0]).unit("m/s²"),
        /// How long a run lasts, unless it is told otherwise.
        pub duration: f64 = default(5.0).unit("s").at_least(0.0).at_most(MAX_TIME),
    }
}

parameters! {
    /// The keys of `[solver]` that every backend takes.
    pub(crate) struct Solver {
        /// Which solver moves the particles.
        pub backend: String = default("projection"),
        /// Replaces the backend's integrator. Left out, the backend uses its own.
        pub integrator: Option<String>,
        /// Ticks a second. A tick is one frame, one hash and one batch of commands.
        pub rate: f64 = default(60.0).unit("Hz").at_least(0.001).at_most(MAX_RATE),
        /// Substeps in a tick. Left out, the backend chooses enough for the scene at each tick.
        pub substeps: Option<u32> = at_least(1.0).at_most(MAX_SUBSTEPS.into()),
        /// Whether what has come to rest stops being simulated until it is disturbed.
        pub sleep: bool = default(true),
    }
}

parameters! {
    /// The key that all objects and forces share.
    pub(crate) struct Named {
        /// What messages and overrides call it. Left out, its kind and a number, as in `strand-2`.
        name: Option<String>,
    }
}

impl Named {
    pub fn check(&self) -> Result<(), Fault> {
        self.name.as_deref().map_or(Ok(()), names::check)
    }
}

/// Checks the format and the top-level keys, and returns the dimension: 2 or 3.
pub(crate) fn dimension(scene: &Scene) -> Result<u32, SceneError> {
    let root = &scene.root;
    let read = || {
        let schemas @ [version, space, _] =
            &[Version::schema(), Space::schema(), WorldKeys::schema()];
        let Version { format } = check::read(root, version, 0)?;
        if format != FORMAT {
            let advice = format!("this version of Sinew reads format {FORMAT}");
            return Err(Fault::new(format!("unknown scene format {format}"), advice).at("format"));
        }
        check::known_keys(root, schemas.iter().flat_map(|schema| schema.keys()).chain(SECTIONS))?;
        match check::read(root, space, 0)? {
            Space { dimension: dimension @ (2 | 3) } => Ok(dimension),
            _ => Err(Fault::invalid("dimension", "must be 2 or 3")),
        }
    };
    read().map_err(|fault| scene.blame(root, &fault))
}

pub(crate) fn world<const D: usize>(scene: &Scene) -> Result<WorldKeys, SceneError> {
    check::read(&scene.root, &WorldKeys::schema(), D)
        .map_err(|fault| scene.blame(&scene.root, &fault))
}

/// Reads `[solver]` and builds the backend that it names.
pub(crate) fn solver<const D: usize>(
    scene: &Scene,
    factories: &Factories<D>,
) -> Result<(Solver, Mix<D>), SceneError> {
    let empty = Node { span: Span::default(), data: Data::Table(Vec::new()) };
    let table = scene.root.get("solver").unwrap_or(&empty);
    if !matches!(table.data, Data::Table(_)) {
        let fault = Fault::invalid("solver", "start it with [solver], in single brackets");
        return Err(scene.blame(&scene.root, &fault));
    }
    let read = || {
        let solver: Solver = check::read(table, &Solver::schema(), D)?;
        let (plugin, factory) = (factories.backends.get(solver.backend.as_str()))
            .ok_or_else(|| missing_backend(&solver.backend, &factories.backends).at("backend"))?;
        check::known_keys(table, plugin.keys())?;
        let mut mix = Mix::new(factory(table, &plugin.schema)?);
        if let Some(name) = &solver.integrator {
            let (_, scheme) = factories.integrators.get(name.as_str()).ok_or_else(|| {
                let advice =
                    format!("this build has {}", list(factories.integrators.keys().copied()));
                Fault::new(format!("unknown integrator `{}`", excerpt(name)), advice)
                    .at("integrator")
            })?;
            mix.integrator = Some(scheme.clone());
        }
        Ok((solver, mix))
    };
    read().map_err(|fault: Fault| scene.blame(table, &fault.owned_by("[solver]")))
}

fn missing_backend<F>(name: &str, backends: &Shelf<F>) -> Fault {
    let absent =
        Vec::from_iter(RESERVED_BACKENDS.into_iter().filter(|name| !backends.contains_key(name)));
    let adjective = if absent.contains(&name) { "unavailable" } else { "unknown" };
    let advice = match backends.len() {
        0 => "no backend is registered".to_owned(),
        _ => format!("this build has {}", list(backends.keys().copied())),
    };
    let fault = Fault::new(format!("{adjective} backend `{}`", excerpt(name)), advice);
    match absent[..] {
        [] => fault,
        [only] => {
            fault.note(format!("`{only}` is a reserved name that this build does not include"))
        }
        _ => fault.note(format!(
            "`{}` are reserved names that this build does not include",
            absent.join("` and `")
        )),
    }
}
