//! What is read from a simulation, as dicts and arrays. A vector has the scene's dimension.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::convert::Infallible;

use numpy::ndarray::{ArrayD, IxDyn};
use numpy::{Element, IntoPyArray, PyArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use sinew_core::{Statistics, Vector};
use sinew_export::Picture;
use sinew_scenes::Simulation;

/// An array that is made with no GIL.
pub struct Array<T = f64>(ArrayD<T>);

impl<T> Array<T> {
    /// Some `numbers` in rows of this `shape`.
    pub fn rows(numbers: Vec<T>, shape: &[usize]) -> Self {
        let count = numbers.len() / shape.iter().product::<usize>().max(1);
        Self(
            ArrayD::from_shape_vec(IxDyn(&[&[count], shape].concat()), numbers)
                .expect("its rows are whole"),
        )
    }
}

impl Array {
    pub fn field(simulation: &Simulation) -> Self {
        let (dimension, velocities) = (simulation.dimension(), simulation.fluid_velocities());
        let counts = simulation.fluid_cells().unwrap_or([0; 3]);
        let value = |at: IxDyn| {
            let cell = (0..dimension).rev().fold(0, |sum, k| sum * counts[k] + at[k]);
            velocities[cell][at[dimension]]
        };
        Self(ArrayD::from_shape_fn(IxDyn(&[&counts[..dimension], &[dimension]].concat()), value))
    }

    fn vector(vector: Vector<3>, dimension: usize) -> Self {
        Self::rows(vector.0[..dimension].to_vec(), &[])
    }

    pub fn vectors(vectors: &[Vector<3>], dimension: usize) -> Self {
        Self::rows(
            vectors.iter().flat_map(|it| &it.0[..dimension]).copied().collect(),
            &[dimension],
        )
    }
}

impl Array<i64> {
    pub fn indices(indices: impl IntoIterator<Item = u32>, shape: &[usize]) -> Self {
        Self::rows(indices.into_iter().map(i64::from).collect(), shape)
    }

    /// The number of each of some links or triangles, and its particles.
    pub fn numbered<const N: usize>(rows: &[(u32, [u32; N])]) -> (Self, Self) {
        (
            Self::indices(rows.iter().map(|it| it.0), &[]),
            Self::indices(rows.iter().flat_map(|it| it.1), &[N]),
        )
    }
}

impl From<Picture> for Array<u8> {
    fn from(Picture { size, rgba }: Picture) -> Self {
        Self::rows(
            rgba.chunks(4).flat_map(|it| &it[..3]).copied().collect(),
            &[size[0] as usize, 3],
        )
    }
}

impl<'py, T: Element> IntoPyObject<'py> for Array<T> {
    type Target = PyArrayDyn<T>;
    type Output = Bound<'py, Self::Target>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
        Ok(self.0.into_pyarray(py))
    }
}

fn name(simulation: &Simulation, object: u32) -> String {
    simulation.names()[object as usize].clone()
}

#[derive(Default, IntoPyObject)]
pub struct Report {
    substeps: u64,
    held: u64,
    awake: usize,
    /// The greatest error that stood though it was past the accuracy, or 0.
    error: f64,
    refused: Vec<String>,
    blocked: Vec<(String, String)>,
    #[pyo3(into_py_with = by_name)]
    statistics: Statistics,
}

fn by_name<'py>(all: Cow<'_, Statistics>, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
    BTreeMap::from_iter(all.iter().map(|(name, _)| (name, all.get(name)))).into_bound_py_any(py)
}

impl Report {
    /// Takes in that of one more tick.
    pub fn add(&mut self, simulation: &Simulation, tick: sinew_core::Report) {
        (self.substeps, self.held, self.awake) =
            (self.substeps + u64::from(tick.substeps), self.held + tick.held, tick.awake);
        self.error = tick.errors.iter().fold(self.error, |most, it| most.max(it.size));
        self.refused.extend(tick.refused.into_iter().map(|it| it.message));
        self.blocked = tick
            .blocked
            .iter()
            .map(|it| it.map(|object| name(simulation, object)).into())
            .collect();
        self.statistics.merge(&tick.statistics);
    }
}

#[derive(IntoPyObject)]
pub struct Figures {
    kinetic_energy: f64,
    gravitational_energy: f64,
    elastic_energy: f64,
    momentum: Array,
    least_gap: Option<f64>,
    worst_strain: f64,
}

impl Figures {
    pub fn of(simulation: &mut Simulation) -> Self {
        let sinew_core::Figures {
            kinetic_energy,
            gravitational_energy,
            elastic_energy,
            momentum,
            least_gap,
            worst_strain,
            ..
        } = simulation.figures();
        let momentum = Array::vector(Vector(momentum), simulation.dimension());
        Self {
            kinetic_energy,
            gravitational_energy,
            elastic_energy,
            momentum,
            least_gap,
            worst_strain,
        }
    }
}

#[derive(IntoPyObject)]
pub struct Contact {
    objects: (String, String),
    point: Array,
    normal: Array,
    gap: f64,
    force: Array,
}

impl Contact {
    pub fn new(simulation: &Simulation, it: &sinew_core::Contact<3>) -> Self {
        let [point, normal, force] =
            [it.point, it.normal, it.force].map(|it| Array::vector(it, simulation.dimension()));
        Self {
            objects: it.objects.map(|object| name(simulation, object)).into(),
            point,
            normal,
            gap: it.gap,
            force,
        }
    }
}

#[derive(IntoPyObject)]
pub struct RayHit {
    object: String,
    particle: Option<u32>,
    distance: f64,
    point: Array,
    normal: Array,
}

impl RayHit {
    pub fn new(simulation: &Simulation, it: &sinew_core::RayHit<3>) -> Self {
        let [point, normal] =
            [it.point, it.normal].map(|it| Array::vector(it, simulation.dimension()));
        Self {
            object: name(simulation, it.object),
            particle: it.particle,
            distance: it.distance,
            point,
            normal,
        }
    }
}

#[derive(IntoPyObject)]
pub struct Body {
    object: String,
    position: Array,
    velocity: Array,
    rotation: Array,
    spin: Array,
}

impl Body {
    pub fn new(simulation: &Simulation, it: &sinew_core::BodyMotion<3>) -> Self {
        let dimension = simulation.dimension();
        let [position, velocity] =
            [it.position, it.velocity].map(|it| Array::vector(it, dimension));
        let rows = Vec::from_iter((0..dimension).map(|row| it.rotation.undo(Vector::axis(row))));
        let (rotation, spin) = (Array::vectors(&rows, dimension), Array::vector(it.spin, 3));
        Self { object: name(simulation, it.object), position, velocity, rotation, spin }
    }
}

#[derive(IntoPyObject)]
pub struct Loads {
    tensions: Array,
    contacts: Array,
    joints: Array,
    fluids: Array,
}

impl Loads {
    pub fn of(simulation: &mut Simulation) -> Self {
        let loads = simulation.loads();
        let [contacts, joints, fluids] = [&loads.contacts, &loads.joints, &loads.fluids]
            .map(|it| Array::vectors(it, simulation.dimension()));
        Self { tensions: Array::rows(loads.tensions, &[]), contacts, joints, fluids }
    }
}

#[derive(IntoPyObject)]
pub struct Divergence {
    tick: u64,
    field: String,
    object: Option<String>,
    particle: Option<u32>,
    size: Option<f64>,
    message: String,
}

impl From<sinew_replay::Divergence> for Divergence {
    fn from(it: sinew_replay::Divergence) -> Self {
        let message = it.to_string();
        Self {
            tick: it.tick,
            field: it.field,
            object: it.object,
            particle: it.particle,
            size: it.size,
            message,
        }
    }
}
