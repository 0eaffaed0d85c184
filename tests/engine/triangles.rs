//! A triangle enters a world only on three edges, and leaves with a refused spawn.

use std::sync::Arc;

use sinew_core::limits::MAX_TRIANGLES;
use sinew_core::{
    Blueprint, Command, Executor, Link, Mix, Object, Part, Particle, Refusal, Surface, Vector,
    World,
};
use sinew_solvers::Projection;

/// Particles at `points`, with slack springs between `ends`.
fn part(points: &[[f64; 3]], ends: &[[u32; 2]], triangle: [u32; 3]) -> Part<3> {
    let mut part = Part::default();
    part.particles.extend(points.iter().map(|&point| Particle::free(Vector(point), 1.0)));
    part.links.extend(ends.iter().map(|&ends| Link::spring(ends, 1.0, 0.0)));
    part.triangles.push(triangle);
    part
}

fn sail(triangle: [u32; 3]) -> Part<3> {
    part(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[[0, 1], [2, 1], [2, 0]], triangle)
}

fn world(part: Part<3>) -> Result<World<3>, Refusal> {
    let (mut blueprint, mut object) =
        (Blueprint::default(), Object::new("sail", Surface::new(0.005, 0.3, 0.0)));
    (object.part, blueprint.gravity) = (part, Vector::ZERO);
    blueprint.objects.push(object);
    World::new(&blueprint, Mix::new(Arc::new(Projection::default())), Executor::serial())
}

#[test]
fn triangle_needs_three_particles_joined_by_colliding_links() {
    let (mut open, mut ghostly) = (sail([0, 1, 2]), sail([0, 1, 2]));
    let mut vast = sail([0, 1, 2]);
    vast.triangles.resize(MAX_TRIANGLES + 1, [0, 1, 2]);
    open.links.pop();
    ghostly.links[1].collide = false;
    for (part, cause) in [
        (sail([0, 1, 3]), "triangle 0–1–3 needs three different particles that exist"),
        (sail([0, 1, 0]), "triangle 0–1–0 needs three different particles that exist"),
        (vast, "it takes the world past the limit of 4000000 triangles"),
        (open, "side 0–2 of a triangle must be a link that collides"),
        (ghostly, "side 1–2 of a triangle must be a link that collides"),
    ] {
        let refusal = world(part).err().expect("it was let in");
        assert_eq!((refusal.message, refusal.objects), (format!("\"sail\": {cause}"), vec![0]));
    }
}

#[test]
fn spawned_triangle_may_stand_on_an_old_edge_and_a_refused_one_leaves_no_trace() {
    let mut world = world(sail([0, 1, 2])).unwrap();
    let mut offer = |point: [f64; 3], triangle: [u32; 3]| {
        let part = part(&[point], &[[1, 3], [2, 3]], triangle);
        let refused = world.step(&[Command::Spawn { object: 0, part }]).unwrap().refused;
        (refused.len(), world.model().triangles.to_vec())
    };
    let (clear, on_an_edge) = ([1.0, 1.0, 0.0], [0.5, 0.0, 0.0]);
    assert_eq!(offer(on_an_edge, [2, 1, 3]), (1, vec![[0, 1, 2]]));
    assert_eq!(offer(clear, [0, 1, 3]), (1, vec![[0, 1, 2]]));
    assert_eq!(offer(clear, [2, 1, 3]), (0, vec![[0, 1, 2], [2, 1, 3]]));
}
