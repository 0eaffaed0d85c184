//! What a run leaves for the plots and the timeline.

use std::collections::BTreeMap;

use sinew_core::{Command, Figures, Report, Vector};
use sinew_frame::{Frame, TopologyLog};
use sinew_scenes::Input;

use super::{Reading, Subject};

/// Most values in a series. A plot has no more pixels than this.
const MOST_VALUES: usize = 4096;

/// All that is kept of a run's ticks, besides its recording.
pub struct Log {
    pub samples: Series<Sample>,
    /// Of the things that are watched.
    pub readings: BTreeMap<Subject, Series<Reading>>,
    /// Where the things that leave a trail have been.
    pub trails: BTreeMap<Subject, Series<Vector<3>>>,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            samples: Series::new(Sample::merge),
            readings: BTreeMap::new(),
            trails: BTreeMap::new(),
        }
    }
}

impl Log {
    pub fn wants_frames(&self) -> bool {
        !(self.readings.is_empty() && self.trails.is_empty())
    }

    pub fn read(&mut self, frame: &Frame, topology: &TopologyLog) {
        for (subject, series) in &mut self.readings {
            subject.read(frame, topology).into_iter().for_each(|it| series.add(frame.tick, it));
        }
        self.trace(frame, topology);
    }

    pub fn trace(&mut self, frame: &Frame, topology: &TopologyLog) {
        for (subject, series) in &mut self.trails {
            let place =
                subject.read(frame, topology).map(|it| it.position).filter(|at| at.is_finite());
            place.into_iter().for_each(|at| series.add(frame.tick, at));
        }
    }

    /// Forgets what is after `last`.
    pub fn truncate(&mut self, last: u64) {
        self.samples.truncate(last);
        self.readings.values_mut().for_each(|series| series.truncate(last));
        self.trails.values_mut().for_each(|series| series.truncate(last));
    }
}

/// Values by tick. It stays small however long the run, by letting one value stand for more ticks.
pub struct Series<T> {
    values: BTreeMap<u64, (u64, T)>,
    /// The ticks that one value stands for.
    stride: u64,
    /// Makes one value of an earlier and a later.
    merge: fn(T, T) -> T,
}

impl<T: Clone> Series<T> {
    pub fn new(merge: fn(T, T) -> T) -> Self {
        Self { values: BTreeMap::new(), stride: 1, merge }
    }

    /// Takes a tick's value, unless that tick has been passed already.
    pub fn add(&mut self, tick: u64, value: T) {
        let known = self.values.entry(tick / self.stride).or_insert_with(|| (tick, value.clone()));
        if known.0 < tick {
            *known = (tick, (self.merge)(known.1.clone(), value));
        }
        if self.values.len() > MOST_VALUES {
            self.stride *= 2;
            let values = std::mem::take(&mut self.values);
            values.into_values().for_each(|(tick, value)| self.add(tick, value));
        }
    }

    fn truncate(&mut self, last: u64) {
        self.values.retain(|_, value| value.0 <= last);
    }

    /// Takes all that it has, so that it need not thin them.
    pub fn drain(&mut self) -> impl Iterator<Item = (u64, T)> + use<T> {
        std::mem::take(&mut self.values).into_values()
    }

    pub fn to_vec(&self) -> Vec<(u64, T)> {
        self.values.values().cloned().collect()
    }
}

/// The measurements of one tick.
#[derive(Clone, Debug)]
pub struct Sample {
    pub figures: Figures,
    pub substeps: u32,
    /// Sweeps, iterations of conjugate gradients and collision passes, together.
    pub iterations: f64,
    /// The worst of any island, as a share.
    pub error: f64,
    /// The islands that took their backend's own step, shorter ones, and Newton's method.
    pub means: [f64; 3],
    /// Time on the clock for the step alone.
    pub seconds: f64,
    pub held: f64,
    pub zones: f64,
}

impl Sample {
    pub fn new(figures: Figures, report: &Report, seconds: f64) -> Self {
        let sum =
            |names: &[&str]| names.iter().filter_map(|name| report.statistics.get(name)).sum();
        Self {
            figures,
            substeps: report.substeps,
            iterations: sum(&["sweeps", "cg_iterations", "collision_passes"]),
            error: sum(&["worst_error"]),
            means: [
                sum(&["steps_own"]),
                sum(&["steps_shorter", "steps_shortest"]),
                sum(&["steps_newton", "steps_newton_shorter", "steps_newton_shortest"]),
            ],
            seconds,
            held: report.held as f64,
            zones: sum(&["impact_zones"]),
        }
    }

    /// The later of two, but with the worse gap, strain, error and holds, so that thinning hides no spike.
    pub fn merge(self, mut later: Self) -> Self {
        let (ours, theirs) = (self.figures, &mut later.figures);
        theirs.least_gap = ours.least_gap.into_iter().chain(theirs.least_gap).reduce(f64::min);
        theirs.worst_strain = ours.worst_strain.max(theirs.worst_strain);
        later.error = self.error.max(later.error);
        (later.held, later.zones) = (self.held.max(later.held), self.zones.max(later.zones));
        later
    }
}

/// An input on the timeline, or an unbroken run of like ones, as a drag makes.
#[derive(Clone, Debug, PartialEq)]
pub struct InputMarker {
    pub first: u64,
    pub last: u64,
    pub text: String,
    /// Whether it changed the scene, rather than acted on the world.
    pub is_change: bool,
}

impl InputMarker {
    /// Adds what went into a tick to the markers of those before it.
    pub fn note(markers: &mut Vec<Self>, tick: u64, inputs: &[Input]) {
        /// The longest pause within one drag, in ticks.
        const PAUSE: u64 = 15;
        for input in inputs {
            let (text, is_change) = (describe(input), matches!(input, Input::Set(_)));
            match markers.last_mut() {
                Some(marker) if marker.text == text && tick <= marker.last + PAUSE => {
                    marker.last = tick
                }
                _ => markers.push(Self { first: tick, last: tick, text, is_change }),
            }
        }
    }
}

fn describe(input: &Input) -> String {
    match input {
        Input::Set(assignment) => format!("Set {}", String::from_iter(assignment.chars().take(80))),
        Input::Command(Command::Grab { particle, .. }) => format!("Grab particle {particle}"),
        Input::Command(Command::GrabAt { .. }) => "Grab a rigid body".to_owned(),
        Input::Command(Command::SetMotor { .. }) => "Motor".to_owned(),
        Input::Command(Command::Reel { .. }) => "Winch".to_owned(),
        Input::Command(Command::Release { particle }) => format!("Release particle {particle}"),
        Input::Command(Command::Push { particle, .. }) => format!("Push particle {particle}"),
        Input::Command(Command::Steer { .. }) => "Steer".to_owned(),
        Input::Command(Command::Spawn { .. }) => "Drop".to_owned(),
        Input::Command(Command::Remove(_)) => "Erase".to_owned(),
        Input::Command(Command::Cut(_)) => "Cut".to_owned(),
        Input::Command(Command::SetGravity(gravity)) => format!("Gravity {gravity}"),
        _ => "Command".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::{MOST_VALUES, Series};

    #[test]
    fn a_long_series_stays_small_and_keeps_its_spike_and_its_end() {
        let mut series = Series::new(f64::max);
        (0..100_000).for_each(|tick| series.add(tick, if tick == 777 { 9.0 } else { 1.0 }));
        let values = series.to_vec();
        assert!((MOST_VALUES / 2..=MOST_VALUES).contains(&values.len()));
        assert_eq!(values.last(), Some(&(99_999, 1.0)));
        let spikes =
            Vec::from_iter(values.iter().filter(|value| value.1 == 9.0).map(|value| value.0));
        assert_eq!(spikes, [799]);
    }
}
