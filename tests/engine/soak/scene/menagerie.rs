//! The rest of the catalogue: rods, inflated things, garments, hair, colliders that deform, jellyfish, and removals.

use rand::Rng;

use super::Maker;
use super::machines::Joinable;
use crate::support::Point;

fn file(name: &str) -> String {
    format!("file = '{}/../fixtures/{name}'", env!("CARGO_MANIFEST_DIR"))
}

impl Maker {
    /// As [`Self::thing`], but it may have hair too.
    pub(super) fn rarer_things(&mut self, slot: u32, middle: Point) -> Vec<String> {
        let (name, size, centre) = (format!("thing-{slot}"), 0.2 * self.reach, self.place(middle));
        let (radius, mass) =
            (self.between(0.003, 0.03) * size, self.mass * self.pick(&[1.0, 1.0, 30.0, 1e4]));
        let rate = self.between(1.0, 300.0) / self.time;
        let stiffness = mass * rate * rate;
        let (bend, is_flat) = (1e-3 * stiffness * size * size * size, self.dimension == 2);
        let mut cord = format!("density = {:?}\nbend = {bend:?}", 4.0 * mass / size);
        cord.extend(self.chance(0.5).then(|| format!("\nstretch = {:?}", stiffness * size)));
        let fabric = format!(
            "density = {:?}\nstretch = {stiffness:?}\nbend = {:?}",
            4.0 * mass / (size * size),
            0.1 * bend / size
        );
        let [u, v, _] = match self.scatter(1.0).direction() {
            u if is_flat => [u, Point::from([-u[1], u[0], 0.0]), Point::ZERO],
            u => u.basis(),
        }
        .map(|axis| axis * 0.2);
        let ring = self.places([u, v, -u, -v].map(|arm| middle + arm));
        let (pressure, turn) = (self.pick(&[-0.1, 0.02, 0.1]) * stiffness, self.scatter(180.0));
        let spindle = format!(
            "kind = 'lathe'\ncenter = {centre}\nsides = 5\nrotation = {}\nprofile = {:?}",
            self.vector(turn),
            [[0.0, -size], [0.6 * size, -0.4 * size], [0.6 * size, 0.4 * size], [0.0, size]]
        );

        let kinds = match (is_flat, slot) {
            (true, _) => 4,
            (false, 0) => 8,
            _ => 10,
        };
        let body = match self.random.random_range(0..kinds) {
            0 if size > 4e-3 && self.chance(0.5) => format!(
                "kind = 'jellyfish'\ncenter = {centre}\nsize = {:?}\nheading = {}\nperiod = {:?}\ntentacles = {}\ndensity = {:?}",
                0.4 * size,
                self.vector(u),
                self.time.max(0.01),
                is_flat,
                (mass / (radius * libm::pow(size, self.dimension as f64 - 1.0))).clamp(1e-3, 1e9)
            ),
            0 | 1 => format!(
                "kind = 'strand'\npoints = {}\nrest = 'drawn'\n{cord}",
                self.places([-u, v * 0.5, (u - v) * 0.5, u].map(|arm| middle + arm))
            ),
            2 if is_flat => format!(
                "kind = 'strand'\npoints = {ring}\nclosed = true\nsegments = 8\npressure = {pressure:?}\n{cord}"
            ),
            _ if is_flat => format!(
                "kind = 'drawing'\n{}\nwidth = {size:?}\nsegment_length = {:?}\noffset = {}\n{cord}",
                file("formats/v1-hook.svg"),
                0.5 * size,
                self.place(middle - Point::from([0.1, 0.12, 0.0]))
            ),
            2 => format!(
                "kind = 'strand'\npoints = {ring}\nclosed = true\nsegments = 8\ntwist = {bend:?}\ntwist_angle = {}\n{cord}",
                self.pick(&[0, 200, 900])
            ),
            3 => format!(
                "kind = 'strand'\npoints = {}\ncurl = {:?}\npitch = {:?}\n{cord}",
                self.places([middle - u * 0.7, middle + u * 0.7]),
                0.3 * size,
                0.9 * size
            ),
            4 => format!(
                "{spindle}\nsolid = {{ young = {:?}, poisson = {}, density = {:?}, damping = {:?} }}",
                stiffness / size,
                self.pick(&[0.0, 0.3, 0.49]),
                mass / (size * size * size),
                1e-3 * self.time
            ),
            5 => format!(
                "{spindle}\npressure = {:?}\nsheet = {{ {} }}",
                pressure / size,
                fabric.replace('\n', ", ")
            ),
            6 | 7 => format!(
                "kind = 'pattern'\n{}\nscale = {:?}\nspacing = {:?}\ncenter = {centre}\nrotation = {}\n{fabric}",
                file("formats/v2-panel.svg"),
                9.0 * size,
                0.45 * size,
                self.vector(turn)
            ),
            _ => return self.haired(&name, middle, &format!("{cord}\nradius = {radius:?}")),
        };
        self.targets.push((name.clone(), body.contains("jellyfish")));
        self.joinable.push(Joinable {
            name: name.clone(),
            middle,
            is_rigid: false,
            is_strand: false,
        });
        let velocity =
            if slot == 0 { u.direction() * self.speed } else { self.scatter(self.speed) };
        vec![format!(
            "{body}\nname = '{name}'\nradius = {radius:?}\nvelocity = {}\nfriction = {}",
            self.vector(velocity),
            self.pick(&[0.0, 0.3, 1.5])
        )]
    }

    /// A walker, a flap that plays numbered files or a free body, with hair of this `material`.
    fn haired(&mut self, name: &str, middle: Point, material: &str) -> Vec<String> {
        let size = 0.2 * self.reach;
        let (head, scalp) = match self.random.random_range(0..8) {
            0 if size > 0.01 => (
                format!(
                    "kind = 'mannequin'\npoint = {}\nheight = {size:?}\ncadence = {:?}\nin_place = true",
                    self.place(middle - Point::from([0.0, 0.15, 0.0])),
                    (2.0 / self.time).min(100.0)
                ),
                "scalp = { group = 'scalp' }",
            ),
            0..4 => (
                format!(
                    "kind = 'mesh'\n{}\nrole = 'fixed'\nscale = {size:?}\noffset = {}\nfps = {:?}\nrepeat = true",
                    file("formats/v2-lift-#.obj"),
                    self.place(middle - Point::from([0.7, 0.0, 0.1])),
                    self.pick(&[1.0, 5.0]) / self.time
                ),
                "",
            ),
            _ => (
                format!(
                    "kind = 'mesh'\n{}\nrole = 'rigid'\nscale = {:?}\noffset = {}\nmass = {:?}\nradius = {:?}",
                    file("scenes/octahedron.obj"),
                    0.5 * size,
                    self.place(middle),
                    self.mass * self.pick(&[1.0, 100.0]),
                    0.01 * size
                ),
                "",
            ),
        };
        let hair = format!(
            "kind = 'hair'\nfollow = '{name}'\ncount = 1\nsegments = 4\nlength = {:?}\n{scalp}\n{material}",
            0.5 * size
        );
        vec![format!("{head}\nname = '{name}'"), hair]
    }

    /// Some panels are sewn into tubes, and some sheets to each other.
    pub(super) fn seams(&mut self, objects: &[String]) -> Vec<String> {
        let named = |kind: &str| {
            let own = objects.iter().filter(|keys| keys.starts_with(&format!("kind = '{kind}'")));
            Vec::from_iter(
                own.filter_map(|keys| keys.lines().find_map(|it| it.strip_prefix("name = "))),
            )
        };
        let tubes = named("pattern").into_iter().map(|name| {
            format!("a = {name}\nb = {name}\nparticles = {{ group = 'left' }}\nto = {{ group = 'right' }}")
        });
        let sheets = named("cloth");
        let pairs = sheets.chunks_exact(2).map(|pair| {
            format!("a = {}\nb = {}\nparticles = [0, 1]\nto = [1, 0]", pair[0], pair[1])
        });
        let sewn = |keys| {
            let duration = self.pick(&[0.0, 0.3, 2.0]) * self.time;
            self.chance(0.7).then(|| format!("kind = 'seam'\n{keys}\nduration = {duration:?}"))
        };
        tubes.chain(pairs).filter_map(sewn).collect()
    }

    pub(super) fn rarer_force(&mut self) -> String {
        let place = self.scatter(0.8);
        if self.chance(0.5) {
            let strength = self.between(0.01, 1.0) * self.speed * self.speed * self.reach;
            return format!(
                "kind = 'attractor'\ncenter = {}\nstrength = {strength:?}\nradius = {:?}",
                self.place(place),
                0.3 * self.reach
            );
        }
        format!(
            "kind = 'fluid'\ndensity = {:?}\nbuoyancy = true\nlevel = {:?}",
            self.mass / libm::pow(0.2 * self.reach, self.dimension as f64),
            (self.centre + place * self.reach)[1]
        )
    }

    /// Changes of friction, and removals. A command to what is gone is refused, so things that the `others` name stay.
    pub(super) fn rarer_inputs(&mut self, others: &str) -> Vec<String> {
        let mut inputs = Vec::new();
        for (name, _) in self.targets.clone().into_iter().skip(1) {
            let (at, which) = (
                self.random.random_range(0.1..1.0) * self.time,
                self.pick(&["", "particles = [-1]"]),
            );
            inputs.extend(self.chance(0.1).then(|| {
                format!("at = {at:?}\ncommand = 'set'\nvalue = 'object.{name}.friction=0.7'")
            }));
            inputs.extend(
                (self.chance(0.3) && !others.contains(&name)).then(|| {
                    format!("at = {at:?}\ncommand = 'remove'\nobject = '{name}'\n{which}")
                }),
            );
        }
        inputs
    }
}
