//! The kinds that only a script can move: `wall`, `plane` and `sphere`.

use sinew_core::limits::{MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Link, Object, Particle, Shape};

use super::polyline::Polyline;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// A fixed line through points, which stops things from either side. It is for 2D scenes.
    pub(crate) struct Wall {
        /// Its corners. Each is a pinned particle.
        points: Vec<Coordinates> = place().fewest(2),
        /// Whether the last point is joined to the first.
        closed: bool = default(false),
    }
}

impl ObjectKind for Wall {
    const ROLE: Role = Role::Outline;
    const ONLY_DIMENSION: Option<usize> = Some(2);

    fn size(&self) -> Size {
        let corners = self.points.len() as u64;
        Size::new(corners, corners - u64::from(!self.closed))
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let line = Polyline::drawn(&self.points, self.closed)?;
        object.part.particles.extend(line.points.iter().copied().map(Particle::fixed));
        object.part.links.extend(line.edges().map(|(ends, length)| Link::rod(ends, length)));
        Ok(())
    }
}

parameters! {
    /// A fixed half-space, such as the ground.
    pub(crate) struct Plane {
        /// Any point on its surface.
        point: Coordinates = place(),
        /// The direction out of the solid. Its length does not matter.
        normal: Coordinates,
    }
}

impl ObjectKind for Plane {
    const ROLE: Role = Role::Solid;

    fn size(&self) -> Size {
        Size::default()
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (point, normal) = (self.point.vector(), self.normal.nonzero("normal")?);
        object.shape = Some(Shape::Plane { point, normal });
        Ok(())
    }
}

parameters! {
    /// A fixed, solid ball, or a disc in 2D.
    pub(crate) struct Sphere {
        /// Its centre.
        center: Coordinates = place(),
        /// Its size. Gaps are measured from its surface, and nothing enters it.
        radius: f64 = unit("m").at_least(MIN_LENGTH).at_most(WORLD_SIZE),
    }
}

impl ObjectKind for Sphere {
    const ROLE: Role = Role::Solid;

    fn size(&self) -> Size {
        Size::default()
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        object.shape = Some(Shape::Sphere { center: self.center.vector(), radius: self.radius });
        Ok(())
    }
}
