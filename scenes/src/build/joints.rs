//! Builds the `[[joint]]` tables.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Joint, JointKind, Motor, Vector};

use super::section::{self, Section};
use super::settings::Named;
use crate::format::check;
use crate::format::document::Node;
use crate::limits::MAX_TIME;
use crate::schema::{Coordinates, Parameters, Selection};
use crate::{Context, Fault, Member, Role, Scene, SceneError, Schema, parameters};

parameters! {
    /// The keys that every joint takes.
    pub(crate) struct Joining {
        /// The name of the first object. The joint's force is reported on this one.
        a: String,
        /// The name of the second. Left out, the ground.
        b: Option<String>,
        /// When it begins, rounded to the nearest tick.
        from: f64 = default(0.0).unit("s").at_least(0.0).at_most(MAX_TIME),
        /// When it ends. Left out, never.
        until: Option<f64> = unit("s").at_least(0.0).at_most(MAX_TIME),
        /// It breaks rather than bear more than this, in the mean over a tick. Left out, it never breaks.
        break_force: Option<f64> = unit("N").above(0.0),
        ..named: Named,
    }
}

parameters! {
    /// Ties particles of `a` to the nearest places on `b`, which may be anything. Each keeps the offset that it has when the joint
    /// begins, and that turns with `b`.
    struct Attach {
        /// The particles of `a`.
        particles: Selection = fewest(1),
        /// That of each tie. Left out, they are rigid.
        stiffness: Option<f64> = unit("N/m").above(0.0),
    }
}

parameters! {
    /// [Sews](#seams) particles of `a` to those of `b`, which may be `a`. Each pair is drawn together until it touches, and stays so.
    struct Seam {
        /// The particles of `a`, in order along the seam.
        particles: Selection = fewest(1),
        /// Those of `b`, in the same order.
        to: Selection = fewest(1),
        /// Whether `to` runs the other way.
        reverse: bool = default(false),
        /// Whether the two may differ in number. The fewer are then spread evenly along the others.
        gather: bool = default(false),
        /// How long the drawing takes, if nothing is in the way.
        duration: f64 = default(1.0).unit("s").at_least(0.0).at_most(MAX_TIME),
        /// The most that each pair is drawn with. Left out, what would stretch the material beside it by a quarter.
        max_force: Option<f64> = unit("N").above(0.0),
    }
}

impl Seam {
    /// The pairs of particles of `a` and of `b`.
    fn pairs(&self, [a, b]: [&Member; 2], context: &Context) -> Result<Vec<[u32; 2]>, Fault> {
        let own = self.particles.resolve("particles", &context.candidates_of(a))?;
        let mut others = self.to.resolve("to", &context.candidates_of(b))?;
        if own.len() != others.len() && !self.gather {
            let advice = format!(
                "`particles` has {}, and this has {}; give as many, or add `gather = true`",
                own.len(),
                others.len()
            );
            return Err(Fault::invalid("to", advice));
        } else if self.reverse {
            others.reverse();
        }
        let last = own.len().min(others.len()) - 1;
        let pick = |list: &[u32], k: usize| list[(k * (list.len() - 1) + last / 2) / last.max(1)];
        Ok((0..=last).map(|k| [pick(&own, k), pick(&others, k)]).collect())
    }
}

parameters! {
    /// Keeps two points the distance apart that they are when it begins. It collides with nothing.
    struct Rod {
        /// One on `a` and one on `b`. On what is soft, a point means its nearest particle.
        points: [Coordinates; 2] = place(),
    }
}

parameters! {
    /// A damped spring between two points. It collides with nothing.
    struct Spring {
        /// Force per extension.
        stiffness: f64 = default(100.0).unit("N/m").at_least(0.0),
        /// Force per rate of extension.
        damping: f64 = default(0.0).unit("N·s/m").at_least(0.0),
        /// Its length at rest. Left out, the length that it has when it begins.
        rest: Option<f64> = unit("m").at_least(0.0).at_most(WORLD_SIZE),
        ..rod: Rod,
    }
}

parameters! {
    /// Turns a hinge.
    struct TurningMotor {
        /// Of `a` against `b`, anticlockwise about the axis. At 0 it is a brake.
        speed: f64 = default(0.0).unit("rad/s"),
        /// The most that it gives. Left out, there is no limit.
        max_torque: Option<f64> = unit("N·m").at_least(0.0),
    }
}

parameters! {
    /// Lets a rigid body only turn about a line.
    struct Hinge {
        /// A point on that line.
        point: Coordinates = place(),
        /// Its direction, in 3D only. Left out, z.
        axis: Option<Coordinates>,
        /// The least and greatest angle of `a` against `b`, anticlockwise from where it begins.
        limits: Option<[f64; 2]> = unit("degrees"),
        /// Turns it.
        motor: Option<TurningMotor>,
    }
}

parameters! {
    /// Lets a rigid body only turn about a point. In 2D it is a plain hinge.
    struct Pivot {
        /// That point.
        point: Coordinates = place(),
    }
}

parameters! {
    /// Drives a slider.
    struct SlidingMotor {
        /// Of `a` against `b`, along the axis. At 0 it is a brake.
        speed: f64 = default(0.0).unit("m/s"),
        /// The most that it gives. Left out, there is no limit.
        max_force: Option<f64> = unit("N").at_least(0.0),
    }
}

parameters! {
    /// Lets a rigid body only slide along a line, and not turn.
    struct Slider {
        /// The direction of that line.
        axis: Coordinates,
        /// The least and greatest travel of `a` along it, from where it begins.
        limits: Option<[f64; 2]> = unit("m"),
        /// Drives it.
        motor: Option<SlidingMotor>,
    }
}

parameters! {
    /// Makes a rigid body move as one with `b`.
    struct Weld {}
}

/// What a kind's own keys say.
struct Hold<const D: usize> {
    kind: JointKind<D>,
    limits: Option<[f64; 2]>,
    motor: Option<Motor>,
}

impl<const D: usize> From<JointKind<D>> for Hold<D> {
    fn from(kind: JointKind<D>) -> Self {
        Self { kind, limits: None, motor: None }
    }
}

fn motor(speed: f64, most: Option<f64>) -> Motor {
    Motor { speed, most: most.unwrap_or(f64::INFINITY) }
}

/// Checks `limits` that must span under `most`.
fn range(limits: Option<[f64; 2]>, most: f64) -> Result<Option<[f64; 2]>, Fault> {
    match limits {
        Some([low, high]) if low > 0.0 || high < 0.0 => Err(Fault::invalid(
            "limits",
            "it begins at 0, so give one that is no more and then one that is no less",
        )),
        Some([low, high]) if high - low >= most => {
            Err(Fault::invalid("limits", "they must span under a whole turn"))
        }
        _ => Ok(limits),
    }
}

/// Each kind's keys.
pub(crate) fn kinds() -> &'static BTreeMap<&'static str, Schema> {
    static KINDS: LazyLock<BTreeMap<&str, Schema>> = LazyLock::new(|| {
        BTreeMap::from([
            ("attach", Attach::schema()),
            ("seam", Seam::schema()),
            ("spring", Spring::schema()),
            ("rod", Rod::schema()),
            ("hinge", Hinge::schema()),
            ("pivot", Pivot::schema()),
            ("slider", Slider::schema()),
            ("weld", Weld::schema()),
        ])
    });
    &KINDS
}

fn hold<const D: usize>(
    table: &Node,
    schema: &Schema,
    (a, b): (&Member, Option<&Member>),
    context: &Context,
) -> Result<Hold<D>, Fault> {
    let points = |rod: Rod| rod.points.map(Coordinates::vector);
    Ok(match table.text("kind") {
        Some("attach") => {
            let Attach { particles, stiffness } = check::read(table, schema, D)?;
            let particles = particles.resolve("particles", &context.candidates_of(a))?;
            JointKind::Attach { particles, stiffness: stiffness.unwrap_or(f64::INFINITY) }.into()
        }
        Some("seam") => {
            let seam: Seam = check::read(table, schema, D)?;
            let b = b.ok_or_else(|| {
                Fault::new("missing key `b`", "a seam joins two objects, or one to itself")
            })?;
            if let Some((key, _)) =
                [("a", a), ("b", b)].into_iter().find(|it| it.1.role == Role::Rigid)
            {
                return Err(Fault::invalid(key, "a rigid body cannot be sewn; use `attach`"));
            }
            let Seam { duration, max_force, .. } = seam;
            JointKind::Seam { pairs: seam.pairs([a, b], context)?, duration, max_force }.into()
        }
        Some("spring") => {
            let Spring { stiffness, damping, rest, rod } = check::read(table, schema, D)?;
            JointKind::Spring { points: points(rod), stiffness, damping, rest }.into()
        }
        Some("rod") => {
            let points = points(check::read(table, schema, D)?);
            JointKind::Spring { points, stiffness: f64::INFINITY, damping: 0.0, rest: None }.into()
        }
        Some("hinge") => {
            let Hinge { point, axis, limits, motor: keys } = check::read(table, schema, D)?;
            if D == 2 && axis.is_some() {
                return Err(Fault::meaningless(
                    "axis",
                    "in 2D everything turns about z; remove it",
                ));
            }
            let axis = axis.map_or(Ok(Vector::axis(2)), |axis| axis.nonzero("axis"))?;
            Hold {
                kind: JointKind::Hinge { point: point.vector(), axis },
                limits: range(limits, 360.0)?.map(|it| it.map(f64::to_radians)),
                motor: keys.map(|it| motor(it.speed, it.max_torque)),
            }
        }
        Some("pivot") => {
            JointKind::Pivot { point: check::read::<Pivot>(table, schema, D)?.point.vector() }
                .into()
        }
        Some("slider") => {
            let Slider { axis, limits, motor: keys } = check::read(table, schema, D)?;
            Hold {
                kind: JointKind::Slider { axis: axis.nonzero("axis")? },
                limits: range(limits, f64::INFINITY)?,
                motor: keys.map(|it| motor(it.speed, it.max_force)),
            }
        }
        _ => JointKind::Weld.into(),
    })
}

pub(super) fn build<const D: usize>(
    table: &Node,
    name: &str,
    context: &Context,
) -> Result<Joint<D>, Fault> {
    static JOINING: LazyLock<Schema> = LazyLock::new(Joining::schema);
    let schema = section::choose(table, "kind", kinds())?;
    check::known_keys(table, schema.keys().chain(JOINING.keys()).chain(["kind"]))?;
    let Joining { a, b, from, until, break_force, named } = check::read(table, &JOINING, D)?;
    named.check()?;
    let first = context.object(&a).map_err(|fault| fault.at("a"))?;
    let second =
        b.as_ref().map(|b| context.object(b).map_err(|fault| fault.at("b"))).transpose()?;
    if first.particles.is_empty() {
        return Err(Fault::invalid(
            "a",
            format!("\"{a}\" has no particles, so it can only be `b`"),
        ));
    }
    if until.is_some_and(|until| until < from) {
        return Err(Fault::invalid("until", "it must not be before `from`"));
    }
    let Hold { kind, limits, motor } = hold(table, schema, (first, second), context)?;
    if !matches!(kind, JointKind::Attach { .. } | JointKind::Spring { .. } | JointKind::Seam { .. })
    {
        let is_soft = |it: &Member| matches!(it.role, Role::Body | Role::Source);
        let soft = [
            ("a", Some(&a), first.role != Role::Rigid),
            ("b", b.as_ref(), second.is_some_and(is_soft)),
        ];
        if let Some((key, Some(object), _)) = soft.into_iter().find(|it| it.2) {
            let advice =
                "this joint is for rigid bodies; `attach`, `rod` and `spring` join anything";
            return Err(Fault::new(format!("\"{object}\" is not a rigid body"), advice).at(key));
        }
    }
    let mut joint = Joint::new(name, first.index, second.map(|it| it.index), kind);
    (joint.from, joint.limits, joint.motor) = (from, limits, motor);
    [joint.until, joint.break_force] = [until, break_force].map(|it| it.unwrap_or(f64::INFINITY));
    Ok(joint)
}

pub(super) fn build_all<const D: usize>(
    scene: &Scene,
    context: &Context,
) -> Result<Vec<Joint<D>>, SceneError> {
    let mut joints = Vec::new();
    Section::named(scene, "joint")?.each(|table, name| {
        joints.push(build(table, name, context)?);
        Ok(())
    })?;
    Ok(joints)
}
