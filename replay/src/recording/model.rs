//! The model as a recording has it: all that ever exists, and the tick of each edit.

use sinew_core::Field;
use sinew_core::limits::{MAX_LINKS, MAX_PARTICLES, MAX_TRIANGLES, WORLD_SIZE};
use sinew_frame::TopologyLog;

#[derive(Default)]
pub struct RecordedModel {
    pub topology: TopologyLog,
    /// The tick that made each version.
    pub ticks: Vec<u64>,
}

impl RecordedModel {
    /// The version of the topology after a tick.
    pub fn version_at(&self, tick: u64) -> u32 {
        self.ticks.partition_point(|&edited| edited <= tick) as u32
    }

    /// Takes the edit of a tick, in a recording that has so many `objects`.
    pub fn add(&mut self, tick: u64, edit: &[Field], objects: usize) -> Result<(), String> {
        if edit.is_empty() || self.ticks.last().is_some_and(|&last| tick < last) {
            return Err("its edits are out of order".to_owned());
        }
        let (topology, known) = (&mut self.topology, self.ticks.len() as u32);
        topology.apply(edit)?;
        self.ticks.push(tick);
        let (particles, lines) = (topology.particles(), [topology.links(), topology.edges()]);
        if particles.rows() > MAX_PARTICLES
            || lines.iter().any(|table| table.rows() > MAX_LINKS)
            || topology.triangles().rows() > MAX_TRIANGLES
        {
            return Err("it has more particles or elements than the limit".to_owned());
        }
        let is_impossible = |&particle: &usize| {
            let (object, mass, radius, pinned) = topology.particle(particle);
            let is_massive = (0.0..f64::INFINITY).contains(&mass) && (pinned || mass > 0.0);
            object as usize >= objects || !is_massive || !(0.0..=WORLD_SIZE).contains(&radius)
        };
        match (particles.born_by(known)..particles.rows()).find(is_impossible) {
            Some(i) => Err(format!("particle {i} has an impossible object, mass or radius")),
            None => Ok(()),
        }
    }
}
