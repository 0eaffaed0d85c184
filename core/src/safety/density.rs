//! Refuses the worlds whose cost would grow with the square of their size, as all is near all.

use crate::limits::{MAX_CROWDING, MAX_PLANES, MAX_SPOKES};
use crate::{Model, Refusal, Shape, Topology};

pub(crate) fn check<const D: usize>(model: &Model<D>, topology: &Topology) -> Result<(), Refusal> {
    let refuse = |object: u32, problem: String| {
        Err(Refusal::new(&[object], format!("\"{}\" {problem}", model.names[object as usize])))
    };
    if let Some(particle) = topology.crowded {
        let problem = format!(
            "is cut too finely for its radius: the limit is {MAX_CROWDING} particles within three \
             radii of one; use fewer segments or a smaller radius"
        );
        return refuse(model.object[particle as usize], problem);
    }
    let is_hub = |&particle: &u32| topology.edges_at[particle].len() > MAX_SPOKES;
    if let Some(particle) = (0..model.particle_count() as u32).find(is_hub) {
        let problem = format!("is past the limit of {MAX_SPOKES} edges at one particle");
        return refuse(model.object[particle as usize], problem);
    }
    let mut planes = model.obstacles.iter().filter(|it| matches!(it.shape, Shape::Plane { .. }));
    match planes.nth(MAX_PLANES) {
        Some(plane) => refuse(plane.object, format!("is past the limit of {MAX_PLANES} planes")),
        None => Ok(()),
    }
}
