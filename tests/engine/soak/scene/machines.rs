//! The rigid bodies of a random scene, and joints, motors and winches between any of its things.

use rand::Rng;

use super::Maker;
use crate::support::Point;

impl Maker {
    /// The keys of a rigid body within the arms `u` and `v` of `middle`, but for those that all things have. With it comes
    /// its radius, if it has its own.
    pub(super) fn rigid_body(
        &mut self,
        [middle, u, v]: [Point; 3],
        mass: f64,
    ) -> (String, Option<f64>) {
        let (size, centre) = (0.2 * self.reach, self.place(middle));
        // A fluid's grid needs each to be nearly as large as it may be.
        let least = |share: f64| if self.has_water { 0.9f64.max(share) } else { share };
        let [ball, side, thickness] = [least(0.1), least(0.02), least(0.01).min(0.35)];
        let (shape, radius) = match self.random.random_range(0..4) {
            0 => {
                (format!("kind = 'ball'\ncenter = {centre}"), Some(self.between(ball, 1.0) * size))
            }
            1 => {
                let points = self.places([middle - u * 0.6, middle + u * 0.6]);
                (
                    format!("kind = 'capsule'\npoints = {points}"),
                    Some(self.between(thickness, 0.4) * size),
                )
            }
            2 => {
                let sides = Point::from([0; 3].map(|_| self.between(side, 1.1) * size));
                (format!("kind = 'box'\ncenter = {centre}\nsize = {}", self.vector(sides)), None)
            }
            _ if self.dimension == 2 => {
                let points = self.places([-u, v * 0.3, u, v].map(|arm| middle + arm));
                (format!("kind = 'polygon'\npoints = {points}"), None)
            }
            _ => {
                let file =
                    format!("{}/../fixtures/scenes/octahedron.obj", env!("CARGO_MANIFEST_DIR"));
                (
                    format!(
                        "kind = 'mesh'\nfile = '{file}'\nrole = 'rigid'\nscale = {size:?}\noffset = {centre}"
                    ),
                    None,
                )
            }
        };
        let rate = self.pick(&[0.0, 0.1, 1.0]) * self.speed / size;
        let [spin, rotation] = [rate, 180.0].map(|most| {
            let turn = self.scatter(most);
            if self.dimension == 2 { format!("{:?}", turn[0]) } else { self.vector(turn) }
        });
        (format!("{shape}\nmass = {mass:?}\nspin = {spin}\nrotation = {rotation}"), radius)
    }

    /// A joint between two things or one and the ground, and perhaps an input for it.
    pub(super) fn joint(&mut self, index: usize) -> (String, Option<String>) {
        // The first is left free, so that something must move.
        let things = self.joinable[1..].to_vec();
        let (a, b) = (self.pick(&things), self.pick(&things));
        let b = Some(b).filter(|b| b.name != a.name && self.chance(0.8));
        let other = b.as_ref().map_or_else(|| self.scatter(0.7), |b| b.middle);
        let (points, point) = (
            self.places([a.middle, other]),
            self.place(a.middle.lerp(other, self.random.clone().random())),
        );
        let (direction, spin) = (self.scatter(1.0).direction(), self.speed / self.reach);
        let (axis, force) =
            (self.vector(direction), self.mass * self.speed / self.time * self.between(0.1, 1e4));
        let mut driven = None;
        let mut extras = |maker: &mut Self, limit: f64, speed: f64, most: (&str, f64)| {
            let limits = format!("\nlimits = [{:?}, {:?}]", -limit, 0.5 * limit);
            let motor = format!("\nmotor = {{ speed = {speed:?}, {} = {:?} }}", most.0, most.1);
            driven = maker.chance(0.3).then(|| {
                format!(
                    "'motor'\njoint = 'joint-{index}'\nvalue = {:?}\nstrength = {:?}",
                    -speed, most.1
                )
            });
            [limits, motor].into_iter().filter(|_| maker.chance(0.4)).collect::<String>()
        };
        let is_mount = a.is_rigid && b.as_ref().is_none_or(|b| b.is_rigid);
        let mut keys = match self.random.random_range(0..if is_mount { 9 } else { 4 }) {
            0 => "kind = 'attach'\nparticles = [0]".to_owned(),
            1 => format!("kind = 'attach'\nparticles = [-1]\nstiffness = {:?}", force / self.reach),
            2 => format!("kind = 'rod'\npoints = {points}"),
            3 => {
                format!("kind = 'spring'\npoints = {points}\nstiffness = {:?}", force / self.reach)
            }
            4 | 5 => {
                let axis =
                    if self.dimension == 3 { format!("\naxis = {axis}") } else { String::new() };
                let torque = ("max_torque", force * self.reach);
                format!("kind = 'hinge'\npoint = {point}{axis}{}", extras(self, 60.0, spin, torque))
            }
            6 => format!("kind = 'pivot'\npoint = {point}"),
            7 => format!(
                "kind = 'slider'\naxis = {axis}{}",
                extras(self, 0.3 * self.reach, self.speed, ("max_force", force))
            ),
            _ => "kind = 'weld'".to_owned(),
        };
        keys += &format!("\nname = 'joint-{index}'\na = '{}'", a.name);
        keys.extend(b.map(|b| format!("\nb = '{}'", b.name)));
        for (key, value) in
            [("from", 0.3 * self.time), ("until", 0.7 * self.time), ("break_force", force)]
        {
            keys.extend(self.chance(0.2).then(|| format!("\n{key} = {value:?}")));
        }
        let speed = self.pick(&[-0.3, 1.0]) * self.reach / self.time;
        let reeled = (a.is_strand && self.chance(0.5))
            .then(|| format!("'reel'\nobject = '{}'\nvalue = {speed:?}", a.name));
        // A winch is refused once its end has been torn off.
        let at = self.random.random_range(0.0..0.6) * if self.has_tears { 0.0 } else { self.time };
        (keys, driven.or(reeled).map(|command| format!("at = {at:?}\ncommand = {command}")))
    }
}

/// A thing that a joint may name.
#[derive(Clone)]
pub(super) struct Joinable {
    pub name: String,
    pub middle: Point,
    pub is_rigid: bool,
    /// Whether it is a strand with ends.
    pub is_strand: bool,
}
