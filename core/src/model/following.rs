//! Pinned particles that [follow](crate::Object::follows) another object. They join its kinematic body.

use std::sync::Arc;

use super::NONE;
use super::animation::Anchor;
use super::kinematic::Carried;
use super::validate::{Verdict, require};
use crate::collision::geometry::{Tree, point_triangle};
use crate::{Model, Vector};

/// Some particles, and the object that they follow.
#[derive(Clone, Debug)]
pub(crate) struct Following {
    pub particles: Vec<u32>,
    /// Their own object, and then that one.
    pub objects: [u32; 2],
    /// Each of them with each node of the host that it is exempt from.
    pub near: Vec<[u32; 2]>,
}

impl<const D: usize> Model<D> {
    /// Has the particles of an `object` that are pinned to the ground follow a `host`.
    pub(super) fn add_following(&mut self, object: u32, host: u32) -> Verdict {
        let (name, extent) = (&self.names[host as usize], &self.extents[host as usize]);
        let first = extent.particles.clone().next().and_then(|it| self.mount(it));
        let mount = extent.mount.or(first.filter(|&it| self.deforms(it)));
        let mount = mount.filter(|_| self.is_scenery[host as usize] && host != object);
        let mount =
            mount.ok_or_else(|| format!("\"{name}\" is not another object that is fixed"))?;
        require!(self.rigid_of(object).is_none(), "a rigid body follows nothing");
        let own = self.extents[object as usize].particles.clone();
        let particles = Vec::from_iter(own.filter(|&it| self.mount(it) == Some(NONE)));
        if let Some(body) = self.kinematics.get(mount as usize) {
            let start = body.script.transform(body.script.pose_at(0.0));
            let drawn = particles.iter().map(|&it| start.undo(self.rest_positions[it as usize]));
            let drawn = Vec::from_iter(drawn);
            let first = if self.deforms(mount) { self.add_anchors(mount, &drawn)? } else { 0 };
            for ((&particle, drawn), vertex) in particles.iter().zip(drawn).zip(first..) {
                self.kinematic[particle as usize] = mount;
                self.kinematics[mount as usize].particles.push(Carried { particle, drawn, vertex });
            }
            let is_rigid = !self.deforms(mount);
            let extent = &mut self.extents[object as usize];
            extent.mount = extent.mount.and(is_rigid.then_some(mount));
        }
        self.followings.push(Following { particles, objects: [object, host], near: Vec::new() });
        Ok(())
    }

    /// Anchors each point to the nearest face of a kinematic body that deforms. Returns the first of their vertices.
    fn add_anchors(&mut self, mount: u32, points: &[Vector<D>]) -> Result<u32, String> {
        let host = self.kinematics[mount as usize].object as usize;
        let (particles, faces) = (&self.extents[host].particles, &self.extents[host].triangles);
        let at = &self.rest_positions[particles.start as usize..particles.end as usize];
        let faces = &self.triangles[faces.start as usize..faces.end as usize];
        require!(D == 3 && !faces.is_empty(), "\"{}\" has no faces to follow", self.names[host]);
        let Some(deformation) = &mut self.kinematics[mount as usize].deformation else {
            return Ok(0);
        };
        let deformation = Arc::make_mut(deformation);
        deformation.faces = faces.iter().map(|it| it.map(|i| i - particles.start)).collect();
        let corners = |face: u32| deformation.faces[face as usize].map(|i| at[i as usize]);
        let tree = Tree::around((0..faces.len() as u32).map(corners));
        let normals = deformation.normals(at);
        let anchor = |&point: &Vector<D>| {
            let face = tree.nearest(point, |it| point_triangle(point, corners(it)).distance)?;
            let along = point_triangle(point, corners(face)).along;
            Some(Anchor::new(point, (deformation.faces[face as usize], along), at, &normals))
        };
        let anchors = Vec::from_iter(points.iter().filter_map(anchor));
        let first = deformation.count + deformation.anchors.len();
        deformation.anchors.extend(anchors);
        Ok(first as u32)
    }

    /// Each follower of something that deforms, with the corners of its face.
    pub(super) fn anchored(&self) -> impl Iterator<Item = (u32, [u32; 3])> {
        self.kinematics.iter().flat_map(|body| {
            let first = self.extents[body.object as usize].particles.start;
            body.particles.iter().filter_map(move |it| {
                let deformation = body.deformation.as_ref()?;
                let anchor = (it.vertex as usize).checked_sub(deformation.count)?;
                Some((it.particle, deformation.anchors[anchor].corners.map(|i| first + i)))
            })
        })
    }
}
