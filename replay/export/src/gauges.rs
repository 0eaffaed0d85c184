//! What tables say of single things: the forces in objects and joints, and the motion of rigid bodies.

use std::collections::BTreeSet;

use sinew_core::Vector;
use sinew_frame::{Frame, TopologyLog};
use sinew_scenes::Simulation;

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Tension,
    ContactForce,
    FluidForce,
    JointForce,
    Position,
    Spin,
}

impl Quantity {
    /// What its columns are called, and which of a vector's size, x, y and z they are.
    fn columns(self) -> (&'static str, &'static [usize]) {
        match self {
            Self::Tension => ("tension", &[0]),
            Self::ContactForce => ("contact_force", &[0, 1, 2, 3]),
            Self::FluidForce => ("fluid_force", &[0, 1, 2, 3]),
            Self::JointForce => ("joint_force", &[0, 1, 2, 3]),
            Self::Position => ("position", &[1, 2, 3]),
            Self::Spin => ("spin", &[1, 2, 3]),
        }
    }
}

#[derive(Clone)]
struct Gauge {
    quantity: Quantity,
    /// That of its object or joint, and the index that has that name.
    name: String,
    index: Option<u32>,
}

/// Columns that are each called `QUANTITY.NAME` or `QUANTITY_AXIS.NAME`.
#[derive(Clone, Default)]
pub struct Gauges(Vec<Gauge>);

impl Gauges {
    /// For the objects that were given a name, and the joints: at `most` so many of each.
    pub fn of(simulation: &Simulation, most: usize) -> Self {
        let mut topology = TopologyLog::default();
        topology.follow(simulation.world());
        let links = 0..topology.links().rows();
        let linked = BTreeSet::from_iter(links.map(|link| owner(&topology, link)));
        let rigid = BTreeSet::from_iter(topology.bodies().map(|body| body.0));
        let mut gauges = Vec::new();
        let mut add = |quantity, name: &str| {
            gauges.push(Gauge { quantity, name: name.to_owned(), index: None });
        };
        for name in simulation.scene().given_names().take(most) {
            let is_among =
                |set: &BTreeSet<u32>| simulation.object(name).is_ok_and(|it| set.contains(&it));
            add(Quantity::ContactForce, name);
            if simulation.fluid_cells().is_some() {
                add(Quantity::FluidForce, name);
            }
            if is_among(&rigid) {
                add(Quantity::Position, name);
                add(Quantity::Spin, name);
            } else if is_among(&linked) {
                add(Quantity::Tension, name);
            }
        }
        simulation.joint_names().iter().take(most).for_each(|name| add(Quantity::JointForce, name));
        Self(gauges).fitted_to(simulation)
    }

    /// The same columns, for the things that have those names in another simulation.
    pub fn fitted_to(mut self, simulation: &Simulation) -> Self {
        for Gauge { quantity, name, index } in &mut self.0 {
            *index = match quantity {
                Quantity::JointForce => simulation.joint(name).ok(),
                _ => simulation.object(name).ok(),
            };
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name of each column, and whether it is the size of a force.
    pub fn columns(&self) -> impl Iterator<Item = (String, bool)> {
        self.0.iter().flat_map(|Gauge { quantity, name, .. }| {
            let (noun, parts) = quantity.columns();
            parts
                .iter()
                .map(move |&k| (format!("{noun}{}.{name}", ["", "_x", "_y", "_z"][k]), k == 0))
        })
    }

    /// The value of each column in a frame, if its thing is there.
    pub fn read(&self, frame: &Frame, topology: &TopologyLog) -> Vec<Option<f64>> {
        let (loads, tensions) = (frame.loads.as_ref(), greatest_tensions(frame, topology));
        let body = |object: u32| {
            let index = frame.bodies.binary_search_by_key(&object, |it| it.object).ok()?;
            topology.has_body(index, frame.version).then_some(&frame.bodies[index])
        };
        let parts = |vector: Vector<3>| [vector.length(), vector[0], vector[1], vector[2]];
        let read = |quantity: Quantity, index: u32| match quantity {
            Quantity::Tension => Some([(*tensions.get(index as usize)?)?; 4]),
            Quantity::ContactForce => loads?.contacts.get(index as usize).copied().map(parts),
            Quantity::FluidForce => loads?.fluids.get(index as usize).copied().map(parts),
            Quantity::JointForce => loads?.joints.get(index as usize).copied().map(parts),
            Quantity::Position => Some(parts(body(index)?.position)),
            Quantity::Spin => Some(parts(body(index)?.spin)),
        };
        let cells = self.0.iter().flat_map(|&Gauge { quantity, index, .. }| {
            let values = index.and_then(|index| read(quantity, index));
            quantity.columns().1.iter().map(move |&k| Some(values?[k]))
        });
        cells.collect()
    }
}

/// A link belongs to the object of its first particle.
fn owner(topology: &TopologyLog, link: usize) -> u32 {
    topology.particle(topology.links().corners::<1>(link)[0] as usize).0
}

/// For each object, the greatest tension among its links, if it has any.
fn greatest_tensions(frame: &Frame, topology: &TopologyLog) -> Vec<Option<f64>> {
    let Some(loads) = &frame.loads else { return Vec::new() };
    let mut greatest = vec![None; loads.contacts.len()];
    for link in topology.links().existing(frame.version) {
        let of_object = greatest.get_mut(owner(topology, link) as usize);
        if let Some((most, &tension)) = of_object.zip(loads.tensions.get(link)) {
            *most = Some(most.map_or(tension, |most: f64| most.max(tension)));
        }
    }
    greatest
}
