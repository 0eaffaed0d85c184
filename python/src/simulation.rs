//! The class `Simulation`.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use sinew_core::{Executor, Item};
use sinew_scenes::Input;

use crate::REGISTRY;
use crate::errors::{Outcome, Patience, detached, locked, warn};
use crate::inputs::Inputs;
use crate::part::part;
use crate::readings::{Array, Body, Contact, Figures, Loads, RayHit, Report};
use crate::recording::Recording;
use crate::run::{self, Pickled, Run};
use crate::values::{self, Source};

/// A running scene, in 2D or 3D.
///
/// `scene` is the name of a built-in scene, a path, or a dict with the keys of a scene file, which may hold arrays. `set` maps
/// overrides to their values. With `record`, the run is kept in memory for `save` and `export`. The number of `threads` changes no bit.
///
/// A command is checked at once, and acts in the next tick. After an error other than `BlowUp`, nothing has changed.
#[pyclass(frozen, module = "sinew")]
pub struct Simulation(Mutex<Run>);

impl From<Run> for Simulation {
    fn from(run: Run) -> Self {
        Self(Mutex::new(run))
    }
}

impl Simulation {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut sinew_scenes::Simulation) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        locked(py, &self.0, |run| work(&mut run.simulation))
    }

    /// Runs so many `ticks`, with these `inputs` or else the scene's.
    fn advance(
        &self,
        py: Python<'_>,
        mut ticks: u64,
        inputs: Option<&[Input]>,
    ) -> PyResult<Report> {
        let mut report = Report::default();
        while ticks > 0 {
            let patience = Patience::new();
            locked(py, &self.0, |run| {
                loop {
                    let tick = run.tick(inputs)?;
                    report.add(&run.simulation, tick);
                    ticks -= 1;
                    if ticks == 0 || patience.is_spent() {
                        return Ok(());
                    }
                }
            })?;
            py.check_signals()?;
        }
        Ok(report)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    #[pyo3(signature = (scene, *, set = None, record = false, threads = 1))]
    fn new(
        py: Python<'_>,
        scene: &Bound<'_, PyAny>,
        set: Option<&Bound<'_, PyDict>>,
        record: bool,
        threads: usize,
    ) -> PyResult<Self> {
        let source = Source::new(scene, set)?;
        let run = detached(py, || {
            Run::new(source.read()?.start(&REGISTRY, Executor::new(threads)?)?, record, threads)
        })?;
        run.simulation.warnings().iter().try_for_each(|it| warn(py, it))?;
        Ok(run.into())
    }

    /// Runs so many ticks, and sums up what they did. It may go past `duration`. Other threads run meanwhile, and Ctrl-C stops it
    /// between two ticks.
    #[pyo3(signature = (ticks = 1))]
    fn step(&self, py: Python<'_>, ticks: u64) -> PyResult<Report> {
        self.advance(py, ticks, None)
    }

    /// Runs one tick with these inputs in place of the scene's.
    fn replay(&self, py: Python<'_>, inputs: &Inputs) -> PyResult<Report> {
        self.advance(py, 1, Some(&inputs.0))
    }

    /// Goes back to the start, before any tick, command or change. Any recording starts again too.
    fn reset(&self, py: Python<'_>) -> PyResult<()> {
        locked(py, &self.0, Run::reset)
    }

    /// Gives any `[[input]]` of a scene file, with its keys. Its particles are numbered within their object.
    #[pyo3(signature = (command, /, **keys))]
    fn send(
        &self,
        py: Python<'_>,
        command: &str,
        keys: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let table = keys.map_or_else(|| Ok(PyDict::new(py)), |it| it.copy())?;
        if table.contains("at")? {
            return Err(PyTypeError::new_err("`send` takes no `at`, as it acts in the next tick"));
        }
        table.set_item("command", command)?;
        let text = format!("[[input]]\n{}", values::document(&table)?);
        self.with(py, |it| Ok(it.send_text(&text)?))
    }

    /// Changes a material, a force or the solver at once, as in `set("object.rope.friction", 0.5)`.
    fn set(&self, py: Python<'_>, key: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let assignment = values::assignment(key, value)?;
        self.with(py, |it| Ok(it.change(&assignment)?))
    }

    /// Strikes a particle with an impulse, in N·s.
    fn push(&self, py: Python<'_>, particle: u32, impulse: Vec<f64>) -> PyResult<()> {
        self.with(py, |it| Ok(it.push(particle, &impulse)?))
    }

    /// Pulls a particle towards a point by a damped spring, until it is released.
    #[pyo3(signature = (particle, target, max_force = 100.0))]
    fn grab(
        &self,
        py: Python<'_>,
        particle: u32,
        target: Vec<f64>,
        max_force: f64,
    ) -> PyResult<()> {
        self.with(py, |it| Ok(it.grab(particle, &target, max_force)?))
    }

    /// Pulls any point of a rigid body likewise. Releasing its first particle lets go.
    #[pyo3(signature = (name, point, target, max_force = 100.0))]
    fn grab_body(
        &self,
        py: Python<'_>,
        name: &str,
        point: Vec<f64>,
        target: Vec<f64>,
        max_force: f64,
    ) -> PyResult<()> {
        self.with(py, |it| Ok(it.grab_body(name, &point, &target, max_force)?))
    }

    /// Moves a particle at a velocity, as if its mass were infinite, until it is released.
    fn drive(&self, py: Python<'_>, particle: u32, velocity: Vec<f64>) -> PyResult<()> {
        self.with(py, |it| Ok(it.drive(particle, &velocity)?))
    }

    /// Ends a grab or a drive.
    fn release(&self, py: Python<'_>, particle: u32) -> PyResult<()> {
        self.with(py, |it| Ok(it.release(particle)?))
    }

    /// Runs a winch at the end of a strand, in m/s. Below 0 it takes the strand in.
    fn reel(&self, py: Python<'_>, particle: u32, speed: f64) -> PyResult<()> {
        self.with(py, |it| Ok(it.reel(particle, speed)?))
    }

    /// Changes the length at which a spring or a rod is at rest.
    fn set_rest_length(&self, py: Python<'_>, link: u32, length: f64) -> PyResult<()> {
        self.with(py, |it| Ok(it.set_rest_length(link, length)?))
    }

    /// Takes these out for good, with all that needs them. Nothing is renumbered.
    #[pyo3(signature = (*, particles = None, links = None, triangles = None))]
    fn remove(
        &self,
        py: Python<'_>,
        particles: Option<Vec<u32>>,
        links: Option<Vec<u32>>,
        triangles: Option<Vec<u32>>,
    ) -> PyResult<()> {
        let items = |indices: Option<Vec<u32>>, item: fn(u32) -> Item| {
            indices.into_iter().flatten().map(item)
        };
        let all = items(particles, Item::Particle)
            .chain(items(links, Item::Link))
            .chain(items(triangles, Item::Triangle));
        self.with(py, |it| Ok(it.remove(all)?))
    }

    /// Adds particles to an object, each of this mass, and gives their numbers. `links` are pairs of them, counted from 0. Those are
    /// rods, unless they have a `stiffness` in N/m.
    #[pyo3(signature = (name, points, mass, *, velocity = None, links = None, stiffness = None))]
    #[allow(clippy::too_many_arguments)]
    fn spawn(
        &self,
        py: Python<'_>,
        name: &str,
        points: Vec<Vec<f64>>,
        mass: f64,
        velocity: Option<Vec<f64>>,
        links: Option<Vec<[u32; 2]>>,
        stiffness: Option<f64>,
    ) -> PyResult<Array<i64>> {
        let (velocity, links, stiffness) = (
            velocity.unwrap_or_default(),
            links.unwrap_or_default(),
            stiffness.unwrap_or(f64::INFINITY),
        );
        self.with(py, |it| {
            let added = match it.dimension() {
                2 => it.spawn(name, &part::<2>(&points, &velocity, mass, &links, stiffness)?),
                _ => it.spawn(name, &part::<3>(&points, &velocity, mass, &links, stiffness)?),
            };
            Ok(Array::indices(added?, &[]))
        })
    }

    /// 2 or 3.
    #[getter]
    fn dimension(&self, py: Python<'_>) -> PyResult<usize> {
        self.with(py, |it| Ok(it.dimension()))
    }

    /// How many ticks have run.
    #[getter]
    fn tick(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(py, |it| Ok(it.tick()))
    }

    /// Seconds since the start.
    #[getter]
    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |it| Ok(it.time()))
    }

    /// Ticks a second.
    #[getter]
    fn rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |it| Ok(it.rate()))
    }

    /// The seconds that the scene asks to be run for.
    #[getter]
    fn duration(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |it| Ok(it.duration()))
    }

    /// A digest of every bit of the state, as `sinew run --json` prints it.
    #[getter]
    fn hash(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |it| Ok(format!("{:016x}", it.hash())))
    }

    /// A copy of where each particle is, in metres. One that has been removed keeps its last place.
    #[getter]
    fn positions(&self, py: Python<'_>) -> PyResult<Array> {
        self.with(py, |it| Ok(Array::rows(it.positions().to_vec(), &[it.dimension()])))
    }

    /// A copy of each particle's velocity, in m/s.
    #[getter]
    fn velocities(&self, py: Python<'_>) -> PyResult<Array> {
        self.with(py, |it| Ok(Array::rows(it.velocities().to_vec(), &[it.dimension()])))
    }

    /// Each particle's mass, in kilograms.
    #[getter]
    fn masses(&self, py: Python<'_>) -> PyResult<Array> {
        self.with(py, |it| Ok(Array::rows(it.masses().to_vec(), &[])))
    }

    /// The particle that a tear or a cut has split each one from, or -1.
    #[getter]
    fn parents(&self, py: Python<'_>) -> PyResult<Array<i64>> {
        self.with(py, |it| {
            let each = (0..it.masses().len() as u32).map(|i| it.parent(i).map_or(-1, i64::from));
            Ok(Array::rows(each.collect(), &[]))
        })
    }

    /// The greatest strain at each particle, as a share of the `tear_strain`. It is empty if nothing can tear.
    #[getter]
    fn wear(&self, py: Python<'_>) -> PyResult<Array> {
        self.with(py, |it| Ok(Array::rows(it.wear(), &[])))
    }

    /// The velocity at the centre of each cell of a fluid's grid, by its place along each axis. It has no rows if there is no grid.
    #[getter]
    fn fluid_velocities(&self, py: Python<'_>) -> PyResult<Array> {
        self.with(py, |it| Ok(Array::field(it)))
    }

    /// Each particle's radius, in metres.
    #[getter]
    fn radii(&self, py: Python<'_>) -> PyResult<Array> {
        self.with(py, |it| Ok(Array::rows(it.radii().to_vec(), &[])))
    }

    /// Each object's name, in the order of the scene.
    #[getter]
    fn names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.names().to_vec()))
    }

    /// Each joint's name, likewise.
    #[getter]
    fn joint_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.joint_names().to_vec()))
    }

    /// What was left out of the files that the scene imports, or repaired in them.
    #[getter]
    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.warnings().to_vec()))
    }

    /// All that went into the last tick.
    #[getter]
    fn inputs(&self, py: Python<'_>) -> PyResult<Inputs> {
        self.with(py, |it| Ok(Inputs(it.inputs().to_vec())))
    }

    /// The numbers of the particles that an object has now.
    fn particles(&self, py: Python<'_>, name: &str) -> PyResult<Array<i64>> {
        self.with(py, |it| Ok(Array::indices(it.particles(name)?, &[])))
    }

    /// The numbers of an object's springs and rods, and the two particles of each.
    fn links(&self, py: Python<'_>, name: &str) -> PyResult<(Array<i64>, Array<i64>)> {
        self.with(py, |it| Ok(Array::numbered(&it.links(name)?)))
    }

    /// The numbers of an object's triangles, and the three particles of each.
    fn triangles(&self, py: Python<'_>, name: &str) -> PyResult<(Array<i64>, Array<i64>)> {
        self.with(py, |it| Ok(Array::numbered(&it.triangles(name)?)))
    }

    /// The energies, the momentum, the least gap and the worst strain.
    fn figures(&self, py: Python<'_>) -> PyResult<Figures> {
        self.with(py, |it| Ok(Figures::of(it)))
    }

    /// Where things touch, with the force on the first of each two.
    fn contacts(&self, py: Python<'_>) -> PyResult<Vec<Contact>> {
        self.with(py, |it| {
            Ok(it.contacts().iter().map(|contact| Contact::new(it, contact)).collect())
        })
    }

    /// The first surface that a ray meets, or `None`.
    #[pyo3(signature = (origin, direction, max_distance = None))]
    fn cast_ray(
        &self,
        py: Python<'_>,
        origin: Vec<f64>,
        direction: Vec<f64>,
        max_distance: Option<f64>,
    ) -> PyResult<Option<RayHit>> {
        let reach = max_distance.unwrap_or(f64::INFINITY);
        self.with(py, |it| {
            Ok(it.cast_ray(&origin, &direction, reach)?.map(|hit| RayHit::new(it, &hit)))
        })
    }

    /// Where a rigid body's centre of mass is, the matrix of its turn, and how it moves. Its spin has three numbers in 2D too.
    fn body(&self, py: Python<'_>, name: &str) -> PyResult<Body> {
        self.with(py, |it| Ok(Body::new(it, &it.body(name)?)))
    }

    /// The same for every rigid body.
    fn bodies(&self, py: Python<'_>) -> PyResult<Vec<Body>> {
        self.with(py, |it| Ok(it.bodies().iter().map(|body| Body::new(it, body)).collect()))
    }

    /// "waiting", "holding", "ended" or "broken".
    fn joint_phase(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        self.with(py, |it| Ok(format!("{:?}", it.joint_phase(name)?).to_lowercase()))
    }

    /// The newtons in each link, those of the contacts on each object, and those of each joint on its `a`.
    fn loads(&self, py: Python<'_>) -> PyResult<Loads> {
        self.with(py, |it| Ok(Loads::of(it)))
    }

    /// Makes `loads` the mean over each tick from the next on, and not the last substep's. It changes no bit of the run.
    #[pyo3(signature = (wanted = true))]
    fn average_loads(&self, py: Python<'_>, wanted: bool) -> PyResult<()> {
        locked(py, &self.0, |run| {
            run.average_loads(wanted);
            Ok(())
        })
    }

    /// Whether nothing crosses, by exact arithmetic.
    fn audit(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |it| Ok(it.audit().is_ok()))
    }

    /// Draws it as rows of red, green and blue. Any key of `[camera]` may be given, such as `size=(640, 480)`.
    #[pyo3(signature = (**camera))]
    fn picture(&self, py: Python<'_>, camera: Option<&Bound<'_, PyDict>>) -> PyResult<Array<u8>> {
        let camera = values::assignments("camera.", camera)?;
        self.with(py, |it| Ok(run::picture(it, &camera)?.into()))
    }

    /// All that has run so far. It needs `record=True`.
    fn recording(&self, py: Python<'_>) -> PyResult<Recording> {
        locked(py, &self.0, |run| Ok(Recording::from(run.recording()?)))
    }

    /// Writes that to a `.sinew` file, which replaces only another recording. The run may go on.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.recording(py)?.save(py, path)
    }

    /// Exports it, as `Recording.export` does.
    #[pyo3(signature = (*paths, fps = None, fields = false))]
    fn export(
        &self,
        py: Python<'_>,
        paths: Vec<PathBuf>,
        fps: Option<f64>,
        fields: bool,
    ) -> PyResult<()> {
        self.recording(py)?.export(
            py,
            paths,
            fps,
            fields,
            locked(py, &self.0, |run| Ok(run.threads))?,
        )
    }

    /// A twin that goes its own way from here, and gives the same bits for the same inputs.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        locked(py, &self.0, |run| Ok(run.clone().into()))
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Pickled,))> {
        Ok((
            py.get_type::<Self>().getattr("_unpickle")?,
            (locked(py, &self.0, |run| run.pickled())?,),
        ))
    }

    #[classmethod]
    fn _unpickle(class: &Bound<'_, pyo3::types::PyType>, pickled: Pickled) -> PyResult<Self> {
        detached(class.py(), || Ok(Run::unpickled(pickled)?.into()))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |it| {
            Ok(format!(
                "<sinew.Simulation {:?} at tick {}, with {} particles>",
                it.scene().label(),
                it.tick(),
                it.masses().len()
            ))
        })
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.with(py, |it| Ok(run::picture(it, &[])?.encode()?))?))
    }
}
