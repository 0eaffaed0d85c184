//! Time-step control: chooses the number of substeps in a tick, from the model and the state alone.

use sinew_core::{GRAB_RATE, Link, Replaced, Vector, View, WarmStart};

use crate::elements::sheets;

/// Fewest substeps a second. A swinging rope then loses about 0.4% of its energy a second.
const LEAST_RATE: f64 = 480.0;

/// Most substeps a second that speed can call for. The gate keeps anything faster safe.
const MOST_FOR_SPEED: f64 = 30_720.0;

/// The same in a crush. What is crushed thrashes at any substep.
const MOST_IN_A_CRUSH: f64 = 1_920.0;

/// Most substeps a second that squeezed contacts can call for. Something that a script crushes
/// stays squeezed however many there are.
const MOST_FOR_LOAD: f64 = 7_680.0;

/// Fewest substeps in a muscle's period.
const PER_BEAT: f64 = 20.0;

/// In a substep a particle may pass this many of its radii relative to others, ...
const STRIDE_RADII: f64 = 3.0;

/// ... or this share of its shortest link if that is more. A link then turns by half a radian at
/// most, which one or two linearisations follow.
const STRIDE_LINKS: f64 = 0.5;

/// The most radians that a rigid body turns by in a substep. It shrinks by an eighth of the square of that on the way.
const MOST_TURN: f64 = 0.1;

/// The support rate rises by this factor in a tick at most, so that a passing blow does not set it.
const RISE: f64 = 1.15;

/// It falls while the contacts are squeezed by under this share of what they may be, ...
const IDLE: f64 = 0.45;

/// ... by this factor in a tick. It must be slow: softening a pile in step with its own swaying
/// would keep it swaying.
const FALL: f64 = 0.96;

/// The substeps in a tick at so many a second.
pub(crate) fn per_tick<const D: usize>(view: &View<'_, D>, rate: f64) -> u32 {
    (rate / view.model.rate).ceil() as u32
}

/// The substeps a second that speed, muscles, grabs and the applied forces call for.
pub(crate) fn motion_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let (model, sample) = (view.model, view.sample());
    let for_forces =
        2.0 * sample.forces().map(|(force, sample)| force.fastest_rate(&sample)).sum::<f64>();
    let for_muscles = model.live_muscles().map(|muscle| PER_BEAT / muscle.period);
    let most = if view.is_crushed() { MOST_IN_A_CRUSH } else { MOST_FOR_SPEED };
    let for_grabs = view.state.grabs().map(|_| GRAB_RATE);
    for_muscles.chain(for_grabs).fold(strides_per_second(view).min(most).max(for_forces), f64::max)
}

/// The substeps a second at which BDF2 takes under half of the accuracy from a free spin in five seconds. At
/// ω rad/s it takes about ω⁴ h³ of the energy in each.
pub(crate) fn spin_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let (model, state) = (view.model, view.state);
    if !state.warm.contacts.is_empty() {
        return 0.0;
    }
    let spin_squared = |members: &[u32]| {
        let free = members.iter().map(|&i| i as usize).filter(|&i| !model.pinned[i]);
        let mass: f64 = free.clone().map(|i| model.mass[i]).sum();
        let centre = free
            .clone()
            .fold(Vector::ZERO, |sum, i| sum + state.positions[i] * (model.mass[i] / mass));
        let (momentum, inertia) = free.fold((Vector::<3>::ZERO, 0.0), |(momentum, inertia), i| {
            let (arm, velocity) =
                ((state.positions[i] - centre).resized(), state.velocities[i].resized());
            let own = model.mass[i] * (arm.length_squared() + model.radius[i] * model.radius[i]);
            (momentum + arm.cross(velocity) * model.mass[i], inertia + own)
        });
        if inertia > 0.0 { momentum.length_squared() / (inertia * inertia) } else { 0.0 }
    };
    // It takes nothing from a rigid body that flies alone.
    let is_drained = |members: &&[u32]| {
        model.rigid_at(members[0]).is_none_or(|it| it.members().count() < members.len())
    };
    let fastest = view
        .topology
        .assemblies()
        .1
        .iter()
        .filter(is_drained)
        .map(spin_squared)
        .fold(0.0, f64::max);
    libm::cbrt(10.0 * fastest * fastest / model.accuracy).min(MOST_FOR_LOAD)
}

/// The substeps a second at which no rigid body turns by more than `MOST_TURN` in one.
pub(crate) fn rigid_rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let state = view.state;
    let spins = view
        .model
        .free_rigids()
        .map(|it| it.motion(it.of_nodes(&state.positions), it.of_nodes(&state.velocities)).spin);
    let most = if view.is_crushed() { MOST_IN_A_CRUSH } else { MOST_FOR_SPEED };
    spins.fold(0.0, |rate: f64, spin| rate.max(spin.length() / MOST_TURN)).min(most)
}

/// The substeps a second that hinges call for, unless another integrator has them.
pub(crate) fn surfaces_rate<const D: usize>(view: &View<'_, D>, replaced: Replaced) -> f64 {
    if replaced.integrator { 0.0 } else { sheets::hinge_rate(view) }
}

/// The substeps a second that the load calls for. Contacts are as stiff as that rate allows and no
/// stiffer, so taking more substeps for another reason does not make a resting pile rise.
pub(crate) fn support_rate<const D: usize>(warm: &WarmStart<D>) -> f64 {
    warm.support_rate.clamp(LEAST_RATE, MOST_FOR_LOAD)
}

/// The share of its full stiffness that a contact needs, in substeps of this `duration`, to be as
/// stiff as at the support rate.
pub(crate) fn stiffness_share<const D: usize>(warm: &WarmStart<D>, duration: f64) -> f64 {
    let spare = (support_rate(warm) * duration).min(1.0);
    spare * spare
}

/// Follows the `penetration` of a tick, as a share of what is acceptable, before the awake contacts are
/// stored. The squeeze goes with the inverse square of the rate. The rate never falls while something
/// sleeps, which would wake to find its support gone.
pub(crate) fn adapt<const D: usize>(warm: &mut WarmStart<D>, penetration: f64) {
    let has_sleepers = !warm.contacts.is_empty();
    let factor = match penetration {
        excess if excess > 1.0 => excess.sqrt().min(RISE),
        excess if excess < IDLE && !has_sleepers => FALL,
        _ => 1.0,
    };
    warm.support_rate = support_rate(warm) * factor;
}

/// The spread of all velocities, over the shortest stride. Motion that everything shares is free.
fn strides_per_second<const D: usize>(view: &View<'_, D>) -> f64 {
    let (model, state) = (view.model, view.state);
    let mut stride = f64::INFINITY;
    let (mut low, mut high) = (Vector([f64::INFINITY; D]), Vector([f64::NEG_INFINITY; D]));
    // What is fixed counts only if it is near or is joined to something free, so a distant thing has no say.
    let is_held =
        |link: &Link| link.ends.iter().filter(|&&i| model.pinned[i as usize]).count() == 1;
    let at_rest = view.is_near_fixed || model.links.live().any(|(_, link)| is_held(link));
    let touching = || model.outer_particles().map(|i| i as usize);
    // The scripted speed speaks for what is animated.
    let all = touching()
        .filter(|&i| !model.is_animated(i as u32))
        .map(|i| (&state.velocities[i], &model.pinned[i]));
    let moving = all.filter(|&(&velocity, &pinned)| !pinned || velocity != Vector::ZERO);
    for velocity in moving.map(|(velocity, _)| velocity).chain(at_rest.then_some(&Vector::ZERO)) {
        for k in 0..D {
            (low[k], high[k]) = (low[k].min(velocity[k]), high[k].max(velocity[k]));
        }
    }
    for i in touching().filter(|&i| !model.pinned[i] && !state.is_asleep(i)) {
        let links =
            view.topology.links_at[i as u32].iter().map(|&link| model.links[link as usize].rest);
        let shortest = links.reduce(f64::min).unwrap_or(0.0);
        stride = stride.min((STRIDE_RADII * model.radius[i]).max(STRIDE_LINKS * shortest));
    }
    let widest = (0..D).map(|k| high[k] - low[k]).fold(view.scripted_speed, f64::max);
    widest / stride
}
