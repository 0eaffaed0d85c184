//! The roller goes where it is steered, by its ligaments' rest lengths and nothing else.

use sinew_core::{Vector, World};
use sinew_scenes::{AnyWorld, Scene};

use crate::support::{
    Draft, G, Point, Run, assert_above, assert_at, assert_below, assert_near, greatest, heading,
    on_every_backend, vector,
};

on_every_backend!(
    rolls_where_it_is_steered_and_brakes,
    turns_without_sliding,
    goes_nowhere_on_ice,
    steering_in_free_fall_changes_only_the_ligaments_and_no_momentum,
    dropping_scratch_at_every_tick_changes_no_bit,
    built_in_scenes_end_at_rest_round_the_corner_and_up_the_ramp,
);

const X: Point = Vector([1.0, 0.0, 0.0]);
const Y: Point = Vector([0.0, 1.0, 0.0]);
const Z: Point = Vector([0.0, 0.0, 1.0]);

/// The body's index, and so the number of particles in the shell.
const BODY: usize = 32;

/// A roller that is dropped just above a plane. Times and speeds are given as for a size of 1 m on
/// Earth, and are scaled to keep the Froude number.
#[derive(Clone, Copy, Debug)]
struct Course {
    size: f64,
    gravity: Point,
    /// The plane's unit normal.
    normal: Point,
    friction: f64,
    rate: f64,
    /// More keys for the roller.
    keys: &'static str,
}

const LEVEL: Course = Course {
    size: 1.0,
    gravity: Vector([0.0, -G, 0.0]),
    normal: Y,
    friction: 0.9,
    rate: 60.0,
    keys: "",
};

impl Course {
    fn seconds(&self, time: f64) -> f64 {
        time * (self.size * G / self.gravity.length()).sqrt()
    }

    fn scaled(&self, velocity: Point) -> Point {
        velocity * (self.size / self.seconds(1.0))
    }

    /// The same with the ground rising along x.
    fn ramp(self, degrees: f64) -> Self {
        Self { normal: heading(90.0 + degrees), ..self }
    }

    fn draft(&self, orders: &[(f64, Point)]) -> Draft {
        let Self { size, friction, rate, keys, .. } = *self;
        let (center, normal) = (vector(self.normal * (1.05 * size)), vector(self.normal));
        let roller = format!("center = {center}; size = {size}; friction = {friction}; {keys}");
        let ground = format!("point = (0, 0); normal = {normal}; friction = {friction}");
        let draft = Draft::new(3)
            .gravity(self.gravity)
            .solver(&format!("backend = 'implicit-cg'; rate = {rate}"))
            .object("roller", "roller", &roller)
            .object("plane", "ground", &ground);
        orders.iter().fold(draft, |draft, &(at, velocity)| {
            let keys = format!("object = 'roller'; value = {}", vector(self.scaled(velocity)));
            draft.input(self.seconds(at), "steer", &keys)
        })
    }

    /// Checks that between two times it keeps `velocity`, turns as a wheel would, and stays whole.
    #[track_caller]
    fn assert_rolls(&self, run: &mut Run, velocity: Point, [since, until]: [f64; 2]) {
        let [since, until] = [since, until].map(|time| self.seconds(time));
        let start = centre(run.until(since));
        let (mut before, mut turn) = (arms(run), Point::ZERO);
        run.trace(until, |run| {
            let after = arms(run);
            turn += rotation(&before, &after);
            assert_below((run.at(BODY) - centre(run)).length(), 0.85 * self.size);
            assert_below(bar_strain(run), 0.01);
            before = after;
        });
        let (moved, wanted) = (centre(run) - start, self.scaled(velocity));
        let found = moved.across(self.gravity.direction()) / (until - since);
        assert!((found - wanted).length() < 0.25 * wanted.length(), "{self:?} goes at {found}");
        let slid = turn.cross(self.normal * (0.93 * self.size)) - moved;
        assert!(slid.length() < 0.15 * moved.length(), "{self:?} slides {slid} of {moved}");
        assert_eq!(run.held, 0, "{self:?}");
    }

    /// Checks that it sets off from rest, keeps `velocity`, brakes within a second's travel and sleeps.
    #[track_caller]
    fn assert_goes_and_stops(&self, velocity: Point) {
        let mut run = self.draft(&[(1.0, velocity), (10.0, Point::ZERO)]).start();
        self.assert_rolls(&mut run, velocity, [5.0, 10.0]);
        let braked_at = centre(&run);
        assert!(run.until(self.seconds(16.0)).all_asleep(), "{self:?} does not settle");
        assert_at(centre(&run), braked_at, velocity.length() * self.size);
    }
}

fn world(run: &Run) -> &World<3> {
    match run.simulation.world() {
        AnyWorld::Three(world) => world,
        AnyWorld::Two(_) => panic!("a roller lives in 3D"),
    }
}

fn centre(run: &Run) -> Point {
    (0..BODY).fold(Point::ZERO, |sum, i| sum + run.at(i)) / BODY as f64
}

fn centre_of_mass(run: &Run) -> Point {
    (centre(run) * 32.0 + run.at(BODY) * 100.0) / 132.0
}

/// From the centre to each corner of the shell.
fn arms(run: &Run) -> Vec<Point> {
    let centre = centre(run);
    (0..BODY).map(|i| run.at(i) - centre).collect()
}

/// The axis times the angle of a turn of less than a right angle. The shell's inertia is the same
/// about every axis, so Σ a × b is ⅔ Σ a² times the axis and the sine.
fn rotation(before: &[Point], after: &[Point]) -> Point {
    let swept = before.iter().zip(after).fold(Point::ZERO, |sum, (&a, &b)| sum + a.cross(b));
    let spread: f64 = before.iter().map(|arm| arm.length_squared()).sum();
    swept.direction() * libm::asin(1.5 * swept.length() / spread)
}

fn bar_strain(run: &Run) -> f64 {
    greatest(world(run).model().links.iter().filter(|link| link.collide).map(|link| {
        let [a, b] = link.ends.map(|end| run.at(end as usize));
        ((b - a).length() / link.rest - 1.0).abs()
    }))
}

#[test]
fn body_hangs_on_ligaments_in_a_shell_of_rods() {
    let run = Course { size: 2.0, ..LEVEL }.draft(&[]).start();
    let model = world(&run).model();
    assert_eq!((model.edges.len(), model.triangles.len(), model.links.len()), (90, 60, 122));
    assert_eq!(model.mass, [[1.0; BODY].as_slice(), &[100.0]].concat());
    assert_at(run.at(BODY), Y * 2.1, 1e-12);
    assert_below(run.strain(), 1e-12);
    for (index, bar) in model.links[..90].iter().enumerate() {
        assert!(bar.is_rod() && bar.collide);
        assert_near(bar.rest, 2.0 * if index < 60 { 0.618034 } else { 0.649839 }, 1e-5);
    }
    for (corner, ligament) in (0..).zip(&model.links[90..]) {
        assert!(!ligament.is_rod() && !ligament.collide && ligament.ends == [corner, 32]);
    }
}

fn rolls_where_it_is_steered_and_brakes() {
    for velocity in [X * 1.5, Z * -1.5, X * -2.4 + Z * 1.8] {
        LEVEL.assert_goes_and_stops(velocity);
    }
}

#[test]
fn sets_off_at_a_crawl_though_a_corner_is_ahead() {
    let mut run = LEVEL.draft(&[(0.0, X * 0.3)]).start();
    assert_at(centre(run.until(12.0)), X * 2.4 + Y, 1.3);
}

fn turns_without_sliding() {
    let mut run = LEVEL.draft(&[(1.0, X * 1.5), (6.0, Z * -1.5)]).start();
    LEVEL.assert_rolls(&mut run, Z * -1.5, [8.0, 13.0]);
}

#[test]
fn small_and_large_rollers_move_alike() {
    Course { size: 0.1, ..LEVEL }.assert_goes_and_stops(X * 1.5);
    Course { size: 10.0, ..LEVEL }.assert_goes_and_stops(X * 1.5);
}

/// The first is too light to tip over the corner ahead of it, and must find an edge.
#[test]
fn rolls_with_other_masses() {
    for keys in ["body_mass = 40", "shell_mass = 0.01; body_mass = 5"] {
        Course { keys, ..LEVEL }.assert_goes_and_stops(X * 1.5);
    }
}

#[test]
fn rolls_at_other_tick_rates() {
    for rate in [15.0, 240.0] {
        Course { rate, ..LEVEL }.assert_goes_and_stops(X * 1.5);
    }
}

#[test]
fn goes_across_gravity_whichever_way_that_points() {
    let course = Course { gravity: Z * -3.7, normal: Z, ..LEVEL };
    let mut run = course.draft(&[(1.0, Y * 1.5 + Z * 9.0)]).start();
    course.assert_rolls(&mut run, Y * 1.5, [5.0, 10.0]);
}

#[test]
fn keeps_its_speed_up_and_down_a_ramp_and_stops_on_it() {
    LEVEL.ramp(8.0).assert_goes_and_stops(X * 1.5);
    LEVEL.ramp(-12.0).assert_goes_and_stops(X * 1.5);
}

#[test]
fn sleeps_on_a_ramp_until_it_is_steered() {
    let mut run = LEVEL.ramp(6.0).draft(&[(6.0, Z * 1.5)]).start();
    let start = centre(&run);
    assert!(run.until(6.0).all_asleep());
    assert_at(centre(&run), start, 0.7);
    run.tick();
    assert_eq!(run.sleepers(), 0);
    assert_above(centre(run.until(10.0))[2], 3.0);
}

fn goes_nowhere_on_ice() {
    let mut run = Course { friction: 0.0, ..LEVEL }.draft(&[(1.0, X * 1.5)]).start();
    let leans = run.trace(6.0, |run| {
        assert_at(centre_of_mass(run).across(Y), Point::ZERO, 0.01);
        (run.at(BODY) - centre(run))[0]
    });
    assert_above(greatest(leans), 0.1);
}

fn steering_in_free_fall_changes_only_the_ligaments_and_no_momentum() {
    let course = Course { normal: -Y, keys: "steer = (1.5, 0, 1)", ..LEVEL };
    let mut run = course.draft(&[]).start();
    let built = world(&run).model().clone();
    let (momentum, _) = run.until(0.5).momenta();
    assert_at(momentum, Y * (-132.0 * G * 0.5), 1e-3);
    assert_above((run.at(BODY) - centre(&run)).dot(X * 1.5 + Z), 0.5);
    let (model, state) = (world(&run).model(), world(&run).state());
    assert!(model.links == built.links && model.mass == built.mass);
    for (link, &rest) in built.links.iter().zip(&state.rest_lengths) {
        assert_eq!(rest == link.rest, link.is_rod());
    }
}

#[test]
fn without_gravity_it_does_not_lean() {
    let course = Course { gravity: Point::ZERO, keys: "steer = (1.5, 0)", ..LEVEL };
    let mut run = course.draft(&[]).start();
    assert!(run.until(1.0).all_asleep());
    assert_at(run.at(BODY), centre(&run), 1e-9);
}

#[test]
fn each_of_two_rollers_follows_its_own_steering() {
    let mut run = LEVEL
        .draft(&[(0.0, X * 1.5)])
        .object("roller", "other", "center = (0, 0.9, 3); steer = (-1.5, 0)")
        .input(0.0, "steer", "object = 'other'; value = (0, 0, 1.5)")
        .start();
    assert_at(run.until(4.0).centre("roller"), X * 4.5 + Y, 1.5);
    assert_at(run.centre("other"), Z * 7.5 + Y, 1.5);
}

fn dropping_scratch_at_every_tick_changes_no_bit() {
    let draft = LEVEL.draft(&[(0.2, X * 1.5 + Z), (2.0, Point::ZERO)]);
    let (mut plain, mut forgetful) = (draft.start(), draft.start());
    let hash_and_forget = |run: &mut Run| {
        run.simulation.drop_scratch();
        run.simulation.hash()
    };
    let hashes = plain.trace(3.0, |run| run.simulation.hash());
    assert_eq!(forgetful.trace(3.0, hash_and_forget), hashes);
    assert_above(centre(&plain)[0], 1.0);
}

fn built_in_scenes_end_at_rest_round_the_corner_and_up_the_ramp() {
    for (name, end) in [("roller", [7.5, 0.9, 7.0]), ("roller-ramp", [9.5, 1.7, 0.0])] {
        let mut run = Run::new(&Scene::open(name).unwrap());
        run.until(run.simulation.duration());
        assert_at(centre(&run), Vector(end), 1.5);
        assert_below(run.speed(), 0.01);
        assert_eq!(run.held, 0);
    }
}
