//! What a program reads of a simulation: particles by name, contacts and rays.

use sinew_core::{Item, Vector};
use sinew_scenes::Simulation;

use crate::{BACKENDS, assert_close, run, start, start_on};

/// Starts a scene that is written in 3D, with `, z0]` for a z that 2D leaves out.
fn start_in(dimension: usize, backend: &str, text: &str) -> Simulation {
    let text = text.replace(", z0]", if dimension == 2 { "]" } else { ", 0]" });
    start_on(backend, &format!("dimension = {dimension}\n{text}"))
}

/// The newtons that `by` exerts on `on`.
fn force(simulation: &mut Simulation, on: &str, by: &str) -> [f64; 3] {
    let [on, by] = [on, by].map(|name| simulation.object(name).unwrap());
    let add = |sum, contact: sinew_core::Contact<3>| match contact.objects {
        objects if objects == [on, by] => sum + contact.force,
        objects if objects == [by, on] => sum - contact.force,
        _ => sum,
    };
    simulation.contacts().into_iter().fold(Vector::ZERO, add).0
}

#[test]
fn particles_are_found_by_name_in_flat_slices() {
    let text = "gravity = [0, 0, z0]
        object = [
            { kind = 'emitter', name = 'a', position = [5, 0, z0], segments = 1 },
            { kind = 'strand', name = 'rope', points = [[0, 1, z0], [1, 1, z0]], segments = 2, density = 2, radius = 0.02 },
            { kind = 'emitter', name = 'b', position = [7, 0, z0], segments = 1 },
            { kind = 'network', points = [[2, 3, z0]], velocity = [4, 5, z0] },
        ]";
    for dimension in [2, 3] {
        let mut simulation = start_in(dimension, "projection", text);
        let flat = |rows: [[f64; 3]; 4]| {
            Vec::from_iter(rows.iter().flat_map(|row| row[..dimension].to_vec()))
        };
        assert_eq!(simulation.dimension(), dimension);
        assert_eq!(simulation.names(), ["a", "rope", "b", "network-1"]);
        assert_eq!(
            simulation.positions(),
            flat([[0.0, 1.0, 0.0], [0.5, 1.0, 0.0], [1.0, 1.0, 0.0], [2.0, 3.0, 0.0]])
        );
        assert_eq!(simulation.velocities(), flat([[0.0; 3], [0.0; 3], [0.0; 3], [4.0, 5.0, 0.0]]));
        assert_eq!(
            (&simulation.masses()[..3], simulation.radii()[0]),
            (&[0.5, 1.0, 0.5][..], 0.02)
        );

        simulation.remove([Item::Particle(0)]).unwrap();
        run(&mut simulation, 30);
        let particles =
            ["a", "rope", "b", "network-1"].map(|name| simulation.particles(name).unwrap());
        assert_eq!(particles, [&[4, 6][..], &[1, 2], &[5, 7], &[3]]);
        assert_eq!(simulation.links("rope").unwrap(), [(1, [1, 2])]);
        assert_eq!(simulation.links("b").unwrap(), [(3, [5, 7])]);
        assert_close(simulation.position(3).unwrap(), &[4.0, 5.5, 0.0][..dimension], 1e-9);
        assert_eq!([0, 8, u32::MAX].map(|particle| simulation.position(particle)), [None; 3]);
        assert_eq!(simulation.time(), 0.5);
    }
}

/// Gravity is tilted, so friction bears a part.
#[test]
fn the_contacts_of_a_resting_weight_add_up_to_its_weight_awake_or_asleep() {
    let text = "gravity = [2, -9, z0]
        object = [
            { kind = 'network', name = 'bead', points = [[-1, 0.05, z0]], mass = 2, radius = 0.05, friction = 0.8 },
            { kind = 'plane', name = 'ground', point = [0, 0, z0], normal = [0, 1, z0], friction = 0.8 },
            { kind = 'strand', name = 'rope', points = [[0, 0.02, z0], [1, 0.02, z0]], segments = 5, density = 0.5, radius = 0.02, friction = 0.8 },
        ]";
    for (dimension, backend) in
        [2, 3].into_iter().flat_map(|it| BACKENDS.map(|backend| (it, backend)))
    {
        for sleep in [false, true] {
            let mut simulation =
                start_in(dimension, backend, &format!("solver.sleep = {sleep}\n{text}"));
            run(&mut simulation, 120);
            println!("{backend} in {dimension}D, with sleep = {sleep}");
            assert_close(&force(&mut simulation, "bead", "ground"), &[-4.0, 18.0, 0.0], 0.18);
            assert_close(&force(&mut simulation, "ground", "rope"), &[1.0, -4.5, 0.0], 0.045);
            assert_eq!(force(&mut simulation, "bead", "rope"), [0.0; 3]);
            for contact in simulation.contacts() {
                let up = if contact.objects[1] == 1 { 1.0 } else { -1.0 };
                assert_close(&contact.normal.0, &[0.0, up, 0.0], 1e-9);
                assert_close(&[contact.gap, contact.point[1]], &[0.0; 2], 0.01);
            }
        }
    }
}

/// A smooth bead in a groove: each side bears m g / (2 cos θ) along its normal.
#[test]
fn a_bead_in_a_groove_presses_on_each_side_by_statics() {
    let text = "object = [
        { kind = 'wall', name = 'left', points = [[-0.8, 0.6, z0], [0.8, -0.6, z0]] },
        { kind = 'plane', name = 'right', point = [0, 0, z0], normal = [-0.6, 0.8, z0] },
        { kind = 'network', name = 'bead', points = [[0, 0.14, z0]], radius = 0.1, friction = 0 },
    ]\nforce = [{ kind = 'drag', rate = 5 }]";
    for backend in BACKENDS {
        let mut simulation = start_in(2, backend, text);
        run(&mut simulation, 120);
        println!("{backend}");
        let side = 9.81 / (2.0 * 0.8);
        assert_close(&force(&mut simulation, "bead", "left"), &[0.6 * side, 0.8 * side, 0.0], 0.06);
        assert_close(
            &force(&mut simulation, "bead", "right"),
            &[-0.6 * side, 0.8 * side, 0.0],
            0.06,
        );
    }
}

#[test]
fn rays_meet_each_shape_where_geometry_says() {
    let text = "gravity = [0, 0, z0]
        object = [
            { kind = 'plane', name = 'ground', point = [0, 0, z0], normal = [0, 1, z0], radius = 0 },
            { kind = 'sphere', name = 'rock', center = [0, 2, z0], radius = 0.5 },
            { kind = 'strand', name = 'rope', points = [[2, 1, z0], [4, 1, z0]], segments = 2, radius = 0.1 },
            { kind = 'network', name = 'bead', points = [[6, 3, z0]], radius = 0.25 },
        ]";
    for dimension in [2, 3] {
        let mut simulation = start_in(dimension, "projection", text);
        let cast = |simulation: &mut Simulation, [x, y]: [f64; 2], [u, v]: [f64; 2], reach| {
            simulation
                .cast_ray(&[x, y, 0.0][..dimension], &[u, v, 0.0][..dimension], reach)
                .unwrap()
        };
        for (origin, direction, name, particle, distance, normal) in [
            ([-2.0, 4.0], [-3.0, -4.0], "ground", None, 5.0, [0.0, 1.0]),
            ([0.3, 5.0], [0.0, -7.0], "rock", None, 2.6, [0.6, 0.8]),
            ([2.9, 5.0], [0.0, -1.0], "rope", Some(1), 3.9, [0.0, 1.0]),
            ([2.4, 0.5], [-0.6, 0.8], "rope", Some(0), 0.5, [0.0, -1.0]),
            ([9.0, 1.06], [-1.0, 0.0], "rope", Some(2), 4.92, [0.8, 0.6]),
            ([1.0, 2.85], [0.1, 0.0], "bead", Some(3), 4.8, [-0.8, -0.6]),
        ] {
            let hit = cast(&mut simulation, origin, direction, f64::INFINITY).unwrap();
            assert_eq!((&*simulation.names()[hit.object as usize], hit.particle), (name, particle));
            let point = Vector(origin) + Vector(direction).direction() * distance;
            assert_close(&[hit.distance], &[distance], 1e-9);
            assert_close(&hit.point.0, &[point[0], point[1], 0.0], 1e-9);
            assert_close(&hit.normal.0, &[normal[0], normal[1], 0.0], 1e-9);
            assert!(cast(&mut simulation, origin, direction, distance - 1e-6).is_none());
        }
        for direction in [[0.0, 1.0], [0.0, 0.0], [f64::NAN, -1.0]] {
            assert!(cast(&mut simulation, [3.0, 5.0], direction, 100.0).is_none());
        }
        assert!(simulation.cast_ray(&[0.0], &[1.0], 1.0).is_err());

        simulation.remove([Item::Particle(1)]).unwrap();
        run(&mut simulation, 1);
        assert_eq!(cast(&mut simulation, [2.9, 5.0], [0.0, -1.0], 100.0).unwrap().object, 0);
    }
}

#[test]
fn a_ray_meets_a_moving_sheet_from_either_side_and_asking_changes_no_bit() {
    let text = "dimension = 3\ngravity = [0, 0, 0]
        object = [{ kind = 'cloth', name = 'it', corner = [0, 0, 0], resolution = [3, 3], radius = 0.01, velocity = [0, 1, 0] }]";
    let (mut asked, mut plain) = (start(text), start(text));
    assert_eq!(asked.triangles("it").unwrap().len(), 8);
    for _ in 0..20 {
        for side in [1.0, -1.0] {
            let hit =
                asked.cast_ray(&[0.4, 2.0 * side, 0.45], &[0.0, -side, 0.0], 9.0).unwrap().unwrap();
            assert_close(&[hit.distance, hit.normal[1]], &[1.99 - side * asked.time(), side], 1e-6);
            assert_eq!(hit.particle, Some(4));
        }
        assert!(asked.contacts().is_empty());
        run(&mut asked, 1);
        run(&mut plain, 1);
    }
    assert_eq!(asked.hash(), plain.hash());
}
