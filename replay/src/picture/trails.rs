//! Follows a strand across the picture, from one edge to the next.

use std::iter::successors;

use sinew_core::Vector;

use super::canvas::Segment;
use super::{Camera, Sketch};

/// Most edges followed each way. It ends the walk round a ring that is smaller than a pixel.
const MOST_EDGES: usize = 32;

/// Each particle's place in the picture, and the particles that edges join it to.
pub struct Trails {
    pixels: Vec<Vector<2>>,
    neighbours: Vec<Vec<u32>>,
}

impl Trails {
    pub fn new(camera: &Camera, sketch: &Sketch) -> Self {
        let mut neighbours = vec![Vec::new(); sketch.particles.len()];
        for &[a, b] in sketch.bodies.iter().flat_map(|body| &body.edges) {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        let pixels = sketch.particles.iter().map(|ball| camera.pixel(ball.center)).collect();
        Self { pixels, neighbours }
    }

    /// A piece of the edge from `a` to `b`, with `reach` more pixels of its strand at each end.
    /// It stops short at a tip or a fork.
    pub fn around(&self, piece: Segment, [a, b]: [u32; 2], reach: f64) -> Vec<Segment> {
        let mut corners = self.onward(piece[0], [b, a], reach);
        corners.reverse();
        corners.extend(self.onward(piece[1], [a, b], reach));
        corners.windows(2).map(|ends| [ends[0], ends[1]]).collect()
    }

    /// The corners of the trail from `start`, which lies on `edge`, through that edge's second end.
    fn onward(&self, start: Vector<2>, edge: [u32; 2], mut reach: f64) -> Vec<Vector<2>> {
        let edges = successors(Some(edge), |&[from, to]| match self.neighbours[to as usize][..] {
            [first, second] => Some([to, if first == from { second } else { first }]),
            _ => None,
        });
        let (mut corners, mut here) = (vec![start], start);
        for [_, to] in edges.take(MOST_EDGES) {
            let step = self.pixels[to as usize] - here;
            here += step.capped(reach);
            corners.push(here);
            reach -= step.length();
            if reach <= 0.0 {
                break;
            }
        }
        corners
    }
}
