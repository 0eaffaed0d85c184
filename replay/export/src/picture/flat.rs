//! Paints a 2D scene, in layers: a fluid, solids, links, walls, rigid bodies, strands, loose particles, joints, pins.

use sinew_core::Vector;
use sinew_frame::{DrawnRigid, RenderFrame, RigidForm, Wake};
use tiny_skia::Rect;

use super::canvas::{LEAST_BEAD, Segment, Tube, WIDEST};
use super::medium::{Ink, Medium, point, transparent};
use super::palette::{self, Colour};
use super::polygon::{self, HalfSpace};
use super::{Ball, Camera, Canvas, Renderer, joints, layers, subject};

/// Width of the rim of a plane or disc, in pixels.
const RIM_WIDTH: f64 = 2.0;

/// The same for a rigid body.
const EDGE_WIDTH: f64 = 1.6;

pub fn paint<M: Medium>(frame: &RenderFrame, renderer: &Renderer, medium: M) -> M {
    let (camera, [of_planes, of_discs]) = (&renderer.camera, renderer.paints.of_shapes(frame));
    let (mut canvas, list) = (Canvas::new(camera.size, medium), &frame.list);
    let pixel = |particle: u32| camera.pixel(frame.at(particle));
    let radius = |particle: u32| camera.scale * list.particle(particle).shown_radius;

    frame.wake.iter().for_each(|wake| paint_wake(&mut canvas, camera, wake));
    let discs = subject::spheres(frame).zip(of_discs);
    let discs =
        discs.map(|(disc, colour)| (disc_outline(camera, &disc), colour.unwrap_or(palette::STONE)));
    let planes = subject::planes(frame).into_iter().zip(of_planes);
    let planes = planes
        .map(|(plane, colour)| (plane_outline(camera, &plane), colour.unwrap_or(palette::GROUND)));
    paint_solids(&mut canvas, &discs.chain(planes).collect::<Vec<_>>());
    canvas.threads(&Vec::from_iter(layers::thin_lines(list).map(|ends| ends.map(pixel))));

    let mut layers = layers::of(list, &renderer.paints);
    layers.sort_by_key(|layer| (!layer.body.is_wall, layer.rigid.is_none()));
    for layers::Layer { body, rigid, colour, points, edges, .. } in layers {
        canvas.medium.label(Some(body.object));
        if let Some(rigid) = rigid {
            paint_rigid(&mut canvas, frame, camera, rigid, colour);
            continue;
        }
        for alike in edges.chunk_by(|a, b| radius(a.ends[0]) == radius(b.ends[0])) {
            let tube = Tube::new(colour, radius(alike[0].ends[0]), body.is_wall);
            let segments = Vec::from_iter(alike.iter().map(|edge| edge.ends.map(pixel)));
            paint_tube(&mut canvas, &segments, tube, body.is_wall);
        }
        points.into_iter().for_each(|bead| canvas.bead(pixel(bead), radius(bead), colour));
    }
    canvas.medium.label(None);
    for (corners, radius) in joints::lines(frame, camera) {
        let segments =
            corners.windows(2).map(|ends| [ends[0], ends[1]].map(|end| camera.pixel(end)));
        canvas.lines(&Vec::from_iter(segments), (palette::JOINT, 2.0 * radius));
    }
    joints::paint_marks(&mut canvas, frame, camera);
    list.pins().for_each(|pin| canvas.pin(pixel(pin)));
    canvas.medium
}

fn paint_wake(canvas: &mut Canvas<impl Medium>, camera: &Camera, wake: &Wake) {
    let mut image = transparent(wake.size.map(|it| it as u32));
    let shades = wake.shades.chunks(wake.size[0]).rev().flatten();
    for (pixel, &shade) in image.data_mut().as_chunks_mut().0.iter_mut().zip(shades) {
        let (colour, opacity) = Colour::of_spin(f64::from(shade) / 127.0);
        let [red, green, blue] = palette::WATER.towards(colour, opacity).bytes();
        *pixel = [red, green, blue, u8::MAX];
    }
    let corners = wake.outline().map(|it| camera.pixel(it));
    let [from, to] = [corners[3], corners[1]].map(point);
    Rect::from_ltrb(from.x, from.y, to.x, to.y)
        .into_iter()
        .for_each(|it| canvas.medium.image(&image, it));
    canvas.lines(&Vec::from_iter(polygon::sides(&corners)), (palette::TANK, EDGE_WIDTH));
    let dot = |at: Vector<3>| [0.0, 0.1].map(|aside| camera.pixel(at) + Vector([aside, 0.0]));
    canvas.lines(
        &Vec::from_iter(wake.specks().map(dot)),
        (palette::TRACER, 2.0 * camera.speck_radius()),
    );
}

/// One flat colour inside a darker edge, which lies within the body's skin if that is thick enough.
fn paint_rigid(
    canvas: &mut Canvas<impl Medium>,
    frame: &RenderFrame,
    camera: &Camera,
    rigid: &DrawnRigid,
    colour: Colour,
) {
    let (first, edge) = (Ball::of(frame, rigid.particles.start), colour.darker(0.62));
    let corners = Vec::from_iter(rigid.particles.clone().map(|it| camera.pixel(frame.at(it))));
    let (sides, skin) = (Vec::from_iter(polygon::sides(&corners)), camera.scale * first.radius);
    if rigid.form == RigidForm::Ball {
        let radius = skin.max(LEAST_BEAD);
        for (radius, colour) in [(radius, edge), (radius - EDGE_WIDTH.min(0.3 * radius), colour)] {
            if 2.0 * radius < WIDEST {
                canvas.disc(corners[0], radius, Ink::Flat(colour));
            } else {
                canvas.fill(
                    &disc_outline(camera, &Ball { radius: radius / camera.scale, ..first }),
                    colour,
                );
            }
        }
        let heading = frame.body(rigid.object).map(|body| camera.heading(body.rotation.0[0]));
        let spoke = heading.map(|it| [corners[0], corners[0] + it * (radius - EDGE_WIDTH)]);
        canvas.lines(spoke.as_slice(), (edge, EDGE_WIDTH));
    } else if skin > EDGE_WIDTH {
        canvas.lines(&sides, (edge, 2.0 * skin));
        canvas.lines(&sides, (colour, 2.0 * (skin - EDGE_WIDTH)));
        canvas.fill(&corners, colour);
    } else {
        canvas.fill(&corners, colour);
        canvas.lines(&sides, (edge, EDGE_WIDTH.max(2.0 * skin)));
    }
}

fn paint_tube(canvas: &mut Canvas<impl Medium>, segments: &[Segment], tube: Tube, is_wall: bool) {
    if is_wall {
        canvas.lines(segments, (tube.colour, 2.0 * tube.radius));
    } else {
        canvas.lines(segments, tube.outline());
        canvas.lines(segments, tube.body());
        canvas.lines(&tube.sheen_of(segments), tube.sheen());
    }
}

/// Rims go under every fill, so that none shows where it runs inside another solid.
fn paint_solids(canvas: &mut Canvas<impl Medium>, solids: &[(Vec<Vector<2>>, Colour)]) {
    for (outline, _) in solids {
        canvas
            .lines(&polygon::sides(outline).collect::<Vec<_>>(), (palette::WALL, 2.0 * RIM_WIDTH));
    }
    for (outline, colour) in solids {
        canvas.fill(outline, *colour);
    }
}

fn disc_outline(camera: &Camera, disc: &Ball) -> Vec<Vector<2>> {
    let center = camera.pixel(disc.center);
    let towards_picture = (camera.size * 0.5 - center).direction() * (camera.scale * disc.radius);
    polygon::circle(center, towards_picture, towards_picture.perpendicular())
}

/// The solid side of a plane, within a rectangle well outside the picture.
fn plane_outline(camera: &Camera, plane: &HalfSpace<3>) -> Vec<Vector<2>> {
    let solid =
        HalfSpace { point: camera.pixel(plane.point), normal: -camera.heading(plane.normal) };
    let corners = [[-1.0, -1.0], [2.0, -1.0], [2.0, 2.0], [-1.0, 2.0]];
    solid.clip(&corners.map(|[x, y]| Vector([x * camera.size[0], y * camera.size[1]])))
}
