//! Makes a scene from a seed: a closed room of any size and place, a few things of any weight and speed
//! in it, perhaps a press that is scripted to go as far as through the floor, and random commands.

mod machines;
mod menagerie;
mod tears;

use machines::Joinable;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::Vector;

use crate::support::Point;

pub const TICKS: u64 = 16;

pub const BACKENDS: [&str; 3] = ["projection", "implicit-cg", "impulse"];

/// m/s.
const TOP_SPEED: f64 = 300.0;

pub struct Trial {
    pub text: String,
    /// The middle of the room, and half its width.
    pub centre: Point,
    pub reach: f64,
}

struct Maker {
    random: Pcg64,
    dimension: usize,
    centre: Point,
    reach: f64,
    /// The time that gravity takes to carry things across the room, and the run's length.
    time: f64,
    /// The greatest speed that is given to anything.
    speed: f64,
    /// The lightest thing's particles have this mass, and the heaviest 10,000 times as much.
    mass: f64,
    /// The names of the objects that commands may name, and whether each can be steered.
    targets: Vec<(String, bool)>,
    /// Whether it has rigid bodies and joints, and what those may join.
    has_machines: bool,
    joinable: Vec<Joinable>,
    /// Whether things tear, and are cut.
    has_tears: bool,
    has_water: bool,
    /// Whether it has the kinds, forces and commands of `menagerie`.
    has_all: bool,
}

/// What a scene has besides soft things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra {
    Nothing,
    Machines,
    /// And in half of them, machines.
    Tears,
    /// A fluid with a grid. Half of them have machines, and a quarter have tears.
    Water,
    /// Every kind, force and command. Half have machines, half have tears, and one in 53 has a grid.
    Everything,
}

impl Trial {
    pub fn new(seed: u64, extra: Extra) -> Self {
        let (random, dimension) = (Pcg64::seed_from_u64(seed), 2 + seed as usize % 2);
        let mut maker = Maker {
            random,
            dimension,
            centre: Point::ZERO,
            reach: 0.0,
            time: 0.0,
            speed: 0.0,
            mass: 0.0,
            targets: Vec::new(),
            has_machines: extra == Extra::Machines
                || (extra != Extra::Nothing && seed / 6 % 2 == 1),
            has_tears: match extra {
                Extra::Nothing | Extra::Machines => false,
                Extra::Tears => true,
                Extra::Water => seed / 12 % 4 == 1,
                Extra::Everything => seed / 12 % 2 == 1,
            },
            has_water: extra == Extra::Water || (extra == Extra::Everything && seed % 53 == 52),
            has_all: extra == Extra::Everything,
            joinable: Vec::new(),
        };
        maker.reach = maker.between(2e-3, 30.0);
        maker.centre = if maker.chance(0.5) {
            maker.scatter(1.0) * maker.between(1.0, 9e5)
        } else {
            Point::ZERO
        };
        maker.speed = maker.between(maker.reach.sqrt(), 3.0 * TOP_SPEED).min(TOP_SPEED);
        // The fastest thing crosses the room a few times, or some tens of times.
        maker.time = (maker.reach.sqrt())
            .min(maker.between(4.0, 60.0) * maker.reach / maker.speed)
            .max(1e-4);
        maker.mass = maker.between(1e-3, 1.0) * maker.reach * maker.reach;
        let text = maker.scene(BACKENDS[seed as usize / 2 % 3]);
        Self { text, centre: maker.centre, reach: maker.reach }
    }

    /// Whether nothing in it does work, and error control may mend it.
    pub fn is_passive(&self) -> bool {
        let workers = ["[[force]]", "motion", "muscle", "motor", "emitter", "roller"];
        let more = ["jellyfish", "mannequin", "pressure", "seam", "fps"];
        let given = ["substeps =", "contact =", "integrator ="];
        !workers.iter().chain(&more).chain(&given).any(|word| self.text.contains(word))
            && self.text.matches("[[input]]").count() == self.text.matches("'cut'").count()
    }
}

impl Maker {
    fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())].clone()
    }

    /// Even in its logarithm.
    fn between(&mut self, least: f64, most: f64) -> f64 {
        least * libm::pow(most / least, self.random.random())
    }

    /// A vector of up to this length.
    fn scatter(&mut self, length: f64) -> Point {
        let mut along = |axis: usize| {
            if axis < self.dimension { self.random.random_range(-1.0..1.0) } else { 0.0 }
        };
        Vector([0, 1, 2].map(&mut along)).capped(1.0) * length
    }

    fn vector(&self, vector: Point) -> String {
        format!("{:?}", &vector.0[..self.dimension])
    }

    /// A place that is given in reaches from the middle of the room.
    fn place(&self, local: impl Into<Point>) -> String {
        self.vector(self.centre + local.into() * self.reach)
    }

    fn places(&self, locals: impl IntoIterator<Item = Point>) -> String {
        format!(
            "[{}]",
            Vec::from_iter(locals.into_iter().map(|local| self.place(local))).join(", ")
        )
    }

    fn scene(&mut self, backend: &str) -> String {
        let (rate, dimension) = (TICKS as f64 / self.time, self.dimension);
        let mut text = format!(
            "dimension = {dimension}\nduration = {:?}\n[solver]\nbackend = '{backend}'\nrate = {rate:?}\n",
            self.time
        );
        // With too few substeps, or no response at all, everything is left to the gate.
        text += match self.random.random_range(0..12) {
            0 => "substeps = 2\n",
            _ if self.has_machines || self.has_all => "",
            1 => "contact = []\n",
            2 => "contact = ['penalty', 'ccd-impulse', 'impact-zones']\n",
            3 => "contact = ['sequential-impulse']\nintegrator = 'xpbd'\n",
            4 => "integrator = 'implicit-euler'\n",
            _ => "",
        };
        let mut objects = self.room();
        let share = if self.has_all && dimension == 3 { 0.3 } else { 0.6 };
        for slot in 0..if dimension == 2 { 4 } else { 8 } {
            let side = |bit: u32| if slot >> bit & 1 == 1 { 0.45 } else { -0.45 };
            if slot <= u32::from(self.has_machines) || self.chance(share) {
                let middle = Vector([side(0), side(1), if dimension == 3 { side(2) } else { 0.0 }]);
                match self.has_all && !self.has_water && self.chance(0.5) {
                    true => objects.extend(self.rarer_things(slot, middle)),
                    false => objects.push(self.thing(slot, middle)),
                }
            }
        }
        let mut forces = Vec::from_iter(self.chance(0.3).then(|| self.force()));
        forces.extend(self.has_water.then(|| self.water()));
        forces.extend((self.has_all && self.chance(0.2)).then(|| self.rarer_force()));
        let mut inputs = Vec::from_iter((0..self.random.random_range(0..6)).map(|_| self.input()));
        let count = if self.has_machines && self.joinable.len() > 1 {
            self.random.random_range(0..5)
        } else {
            0
        };
        let (mut joints, more): (Vec<_>, Vec<_>) =
            (0..count).map(|index| self.joint(index)).unzip();
        inputs.extend(more.into_iter().flatten());
        if self.has_tears {
            inputs.truncate(self.pick(&[0, usize::MAX]));
            objects = objects.into_iter().map(|keys| self.weakened(keys)).collect();
            inputs.extend(self.cuts());
        }
        if self.has_all {
            joints.extend(self.seams(&objects));
            let driven = joints.iter().filter(|_| inputs.iter().any(|it| it.contains("'motor'")));
            let others = String::from_iter(inputs.iter().chain(driven).cloned());
            inputs.extend(self.rarer_inputs(&others));
        }
        for (section, tables) in
            [("object", objects), ("joint", joints), ("force", forces), ("input", inputs)]
        {
            text.extend(tables.iter().map(|keys| format!("\n[[{section}]]\n{keys}\n")));
        }
        text
    }

    fn room(&mut self) -> Vec<String> {
        let (reach, middle) = (self.reach, self.place(Point::ZERO));
        let square =
            [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]].map(Vector);
        let plane = |maker: &Self, normal: Point, depth: f64| {
            format!(
                "kind = 'plane'\npoint = {}\nnormal = {}",
                maker.place(normal * -depth),
                maker.vector(normal)
            )
        };
        let is_drawn = self.chance(0.6);
        let mut walls = match (self.dimension, is_drawn) {
            (2, true) => {
                vec![format!("kind = 'wall'\npoints = {}\nclosed = true", self.places(square))]
            }
            (_, true) => {
                let profile = [[0.0, -reach], [reach, -reach], [reach, reach], [0.0, reach]];
                vec![format!("kind = 'lathe'\ncenter = {middle}\nprofile = {profile:?}\nsides = 8")]
            }
            _ => (0..2 * self.dimension)
                .map(|k| plane(self, Vector::axis(k / 2) * [1.0, -1.0][k % 2], 1.0))
                .collect(),
        };
        if self.chance(0.4) {
            let (depth, at) =
                (self.pick(&[1.2, 1.85, 2.5]) * reach, self.between(0.1, 1.0) * self.time);
            let at = at.max(depth / TOP_SPEED);
            // A plane would start across walls that are drawn.
            let press = match (self.dimension, is_drawn || self.chance(0.3)) {
                (_, false) => plane(self, -Vector::axis(1), 0.9),
                (2, true) => format!(
                    "kind = 'wall'\npoints = {}",
                    self.places([[-0.99, 0.9, 0.0], [0.99, 0.9, 0.0]].map(Vector))
                ),
                (_, true) => {
                    let profile = [[0.0, 0.9 * reach], [0.99 * reach, 0.9 * reach]];
                    format!("kind = 'lathe'\ncenter = {middle}\nprofile = {profile:?}\nsides = 8")
                }
            };
            walls.push(format!(
                "{press}\nmotion = [{{}}, {{ at = {at:?}, offset = {} }}]",
                self.vector(Vector::axis(1) * -depth)
            ));
        }
        walls
    }

    /// Something that keeps within a quarter of a reach of `middle`. The first is always free, and moving.
    fn thing(&mut self, slot: u32, middle: Point) -> String {
        let (name, size) = (format!("thing-{slot}"), 0.2 * self.reach);
        let (radius, mass) =
            (self.between(0.003, 0.06) * size, self.mass * self.pick(&[1.0, 1.0, 30.0, 1e4]));
        let stiffness = mass * self.between(10.0, 1e4) / (self.time * self.time);
        let [u, v, _] = match self.dimension {
            2 => {
                let u = self.scatter(1.0).direction() * 0.2;
                [u, Vector([-u[1], u[0], 0.0]), Point::ZERO]
            }
            _ => self.scatter(1.0).direction().basis().map(|axis| axis * 0.2),
        };
        let (count, centre) = (self.random.random_range(2..9), self.place(middle));
        let mut material = format!(
            "density = {:?}\nbend = {:?}",
            4.0 * mass / size,
            self.pick(&[0.0, 1e-3]) * stiffness * size * size * size
        );
        if self.chance(0.5) {
            material += &format!(
                "\nstretch = {:?}\n{}",
                stiffness * size,
                self.pick(&["", "max_strain = 0.1"])
            );
        }
        let kinds = if self.dimension == 2 { 7 } else { 11 };
        let kind = Some(self.random.random_range(0..kinds))
            .filter(|&kind| slot > 0 || !(5..7).contains(&kind))
            .unwrap_or(0);
        let rigid =
            (self.has_machines && self.chance(0.55)).then(|| self.rigid_body([middle, u, v], mass));
        let radius = rigid.as_ref().and_then(|it| it.1).unwrap_or(radius);
        let body = match kind {
            _ if rigid.is_some() => rigid.iter().map(|it| &it.0[..]).collect(),
            0 | 1 => format!(
                "kind = 'strand'\npoints = {}\nsegments = {count}\n{material}",
                self.places([middle - u, middle + v * 0.5, middle + u])
            ),
            2 => format!(
                "kind = 'strand'\npoints = {}\nclosed = true\n{material}",
                self.places([u, v, -u, -v].map(|arm| middle + arm))
            ),
            3 => format!(
                "kind = 'network'\npoints = {}\nmass = {mass:?}",
                self.places([middle - u, middle, middle + v])
            ),
            4 => format!(
                "kind = 'network'\npoints = {}\nmass = {:?}\nrods = [{{ ends = [0, 1] }}]\nsprings = [\
                 {{ ends = [1, 2], stiffness = {stiffness:?} }}, \
                 {{ ends = [2, 0], stiffness = {stiffness:?}, muscle = {{ amplitude = {}, period = {:?} }} }}]",
                self.places([middle - u, middle + u, middle + v]),
                [mass, self.mass, mass],
                self.pick(&[0.2, 1.0]),
                (0.5 * self.time).max(1e-3),
            ),
            5 => return format!("kind = 'sphere'\ncenter = {centre}\nradius = {size:?}"),
            6 => {
                let (velocity, length) = (
                    self.vector(u.direction() * (8.0 * size / self.time).min(TOP_SPEED)),
                    0.5 * size,
                );
                return format!(
                    "kind = 'emitter'\nposition = {centre}\nvelocity = {velocity}\nsegments = 3\nsegment_length = {length:?}\ncount = 3\nradius = {radius:?}\n{material}"
                );
            }
            7 | 8 => format!(
                "kind = 'cloth'\ncorner = {}\nu = {}\nv = {}\nresolution = [3, {}]\ndensity = {:?}\nstretch = {stiffness:?}\nbend = {:?}",
                self.place(middle - (u + v) * 0.7),
                self.vector(u * (1.4 * self.reach)),
                self.vector(v * (1.4 * self.reach)),
                2 + count / 3,
                4.0 * mass / (size * size),
                1e-4 * stiffness * size * size,
            ),
            9 => format!(
                "kind = 'mesh'\nfile = '{}/../fixtures/scenes/octahedron.obj'\nrole = 'solid'\nscale = {size:?}\noffset = {centre}\n\
                 density = {:?}\nstretch = {stiffness:?}\nbend = 0\nsolid = {{ modulus = {modulus:?}, bulk = {modulus:?}, damping = {:?} }}",
                env!("CARGO_MANIFEST_DIR"),
                mass / (size * size),
                1e-3 * self.time,
                modulus = stiffness / size,
            ),
            // Rollers are rare, as one that is smashed takes as long as dozens of other scenes.
            _ if size < 1e-3 || self.chance(0.85) => {
                format!("kind = 'network'\npoints = [{centre}]\nmass = {mass:?}")
            }
            _ => format!(
                "kind = 'roller'\ncenter = {centre}\nsize = {size:?}\nshell_mass = {:?}\nbody_mass = {mass:?}",
                self.mass
            ),
        };
        self.targets.push((name.clone(), body.contains("roller")));
        let is_rigid = rigid.is_some();
        self.joinable.push(Joinable {
            name: name.clone(),
            middle,
            is_rigid,
            is_strand: !is_rigid && kind < 2,
        });
        let velocity = if slot == 0 {
            u.direction() * self.speed
        } else {
            self.scatter(self.speed) * self.pick(&[0.0, 0.1, 1.0])
        };
        let (friction, restitution) =
            (self.pick(&[0.0, 0.3, 1.5]), self.pick(&[0.0, 0.0, 0.5, 1.0]));
        let pins = if slot > 0 && kind < 9 && self.chance(0.2) { "pins = [-1]" } else { "" };
        let pins = if is_rigid { "" } else { pins };
        format!(
            "{body}\nname = '{name}'\nradius = {radius:?}\nvelocity = {}\nfriction = {friction}\nrestitution = {restitution}\n{pins}",
            self.vector(velocity)
        )
    }

    fn force(&mut self) -> String {
        let flow = self.scatter(self.speed);
        match self.random.random_range(0..3) {
            0 => format!("kind = 'drag'\nrate = {:?}", self.between(0.1, 3.0) / self.time),
            1 => format!(
                "kind = 'constant'\nvalue = {}",
                self.vector(flow * (self.mass / self.time))
            ),
            _ => {
                // As dense as the lightest things, or as air is beside them.
                let volume = libm::pow(0.05 * self.reach, self.dimension as f64);
                let density = self.pick(&[1e-3, 1.0]) * self.mass / volume;
                format!(
                    "kind = 'fluid'\ndensity = {density:?}\nflow = {}\nbuoyancy = true\ngust = {:?}\ngust_size = {:?}",
                    self.vector(flow),
                    0.1 * self.speed,
                    self.reach
                )
            }
        }
    }

    /// A grid that has most of the room, with cells just fine enough for its things.
    fn water(&mut self) -> String {
        let (sides, volume) = (
            self.pick(&["walls", "periodic", "tunnel", "channel"]),
            libm::pow(0.05 * self.reach, self.dimension as f64),
        );
        let density = (self.pick(&[1e-3, 0.03, 1.0]) * self.mass / volume).max(1e-6);
        let viscosity = self.pick(&[0.0, 1e-4, 1e-2]) * density * self.reach * self.speed;
        let flow = Vector::axis(self.random.random_range(0..self.dimension))
            * self.pick(&[-0.3, 0.0, 0.1])
            * self.speed;
        let [min, max] = [-0.8, self.pick(&[0.5, 1.1])].map(|it| self.place([it; 3]));
        format!(
            "kind = 'fluid'\ndensity = {density:?}\nviscosity = {viscosity:?}\nflow = {}\ngrid = {{ min = {min}, max = {max}, cell = {:?}, sides = '{sides}' }}",
            self.vector(if sides == "walls" { Point::ZERO } else { flow }),
            0.09 * self.reach
        )
    }

    fn input(&mut self) -> String {
        let ((name, is_steerable), aim) = (self.pick(&self.targets.clone()), self.scatter(1.0));
        let particle = format!("object = '{name}'\nparticle = 0");
        let command = match self.random.random_range(0..6) {
            _ if is_steerable => {
                format!("'steer'\nobject = '{name}'\nvalue = {}", self.vector(aim * self.speed))
            }
            0 | 1 => {
                let force = self.mass * self.speed / self.time * self.between(0.1, 100.0);
                format!(
                    "'grab'\n{particle}\nvalue = {}\nmax_force = {force:?}",
                    self.place(aim * 3.0)
                )
            }
            2 => format!("'release'\n{particle}"),
            3 => format!(
                "'push'\n{particle}\nvalue = {}",
                self.vector(aim * (0.3 * self.speed * self.mass))
            ),
            4 => format!("'gravity'\nvalue = {}", self.vector(aim * (self.speed / self.time))),
            _ => format!("'set'\nvalue = 'solver.backend={}'", self.pick(&BACKENDS)),
        };
        format!("at = {:?}\ncommand = {command}", self.random.random_range(0.1..1.0) * self.time)
    }
}
