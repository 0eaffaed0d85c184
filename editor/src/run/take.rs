//! One solver's run of a scene, recorded as it goes.
//!
//! The *head* is the simulation at the end of the recording. An earlier tick is shown from its view
//! frame at once, while a *ghost* runs there from a keyframe to give the exact state.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use sinew_core::{BlowUp, Command, Overlap, Report, Statistics, Vector};
use sinew_replay::{Cast, Recorder, Recording, RecordingError, Spacing, ViewFrame};
use sinew_scenes::{AnyWorld, Input, Scene, SceneError, Simulation};

use super::list::{self, Listing, RecordedRun, RunList, Versions};
use super::log::{Cue, Sample, Series};
use super::tape::Tape;
use super::{Halt, Hand};
use crate::document::rewind::Rewind;
use crate::engine::Engine;
use crate::shot::{Ensemble, Shot};

/// A simulation, with what its last tick reported.
struct Live {
    simulation: Simulation,
    statistics: Statistics,
}

pub struct Take {
    engine: Arc<Engine>,
    /// The bytes of memory that its tape may take.
    budget: usize,
    pub tape: Tape,
    recording: Recording,
    head: Option<(Live, Recorder<Tape>)>,
    ghost: Option<Live>,
    /// Why no ghost can be had, as for a recording from other revisions.
    pub inexact: Option<String>,
    /// The scene that it runs under at its end, and the text of each that it has had.
    scene: Scene,
    versions: Versions,
    /// The document as it was last given.
    given: Arc<str>,
    /// What the document has from ticks that a branch has left behind, until it is rewound too.
    pub rewind: Option<Rewind>,
    /// Only the scene's own run is listed, and not those that it is compared with.
    pub(super) listing: Option<Listing>,
    /// The grabs to let go of in the next tick.
    stale_grabs: Vec<Input>,
    frames: Vec<ViewFrame>,
    ensemble: Arc<Ensemble>,
    pub halt: Option<Halt>,
    pub cues: Vec<Cue>,
    pub samples: Series<Sample>,
    /// A particle, and where it has been.
    pub path: Option<(u32, Series<Vector<3>>)>,
}

/// Keyframes close enough for scrubbing, and a view frame for each of a screen's.
fn spacing() -> Spacing {
    let mut spacing = Spacing::default();
    (spacing.keyframe_interval, spacing.frame_rate) = (2.0, 60.0);
    spacing
}

impl Take {
    /// Begins to record a simulation that has not run.
    pub fn start(
        mut simulation: Simulation,
        engine: &Arc<Engine>,
        budget: usize,
    ) -> Result<Self, RecordingError> {
        let tape = Tape::new(budget, &engine.folder);
        let recorder = Recorder::new(tape.clone(), &simulation, spacing())?;
        let scene = simulation.scene().clone();
        let mut take = Self::of(tape.clone(), Recording::read(tape)?, scene, engine, budget);
        take.samples.add(0, Sample::new(simulation.figures(), &Report::default(), 0.0));
        take.head = Some((Live::new(simulation), recorder));
        Ok(take)
    }

    /// A run that has been recorded on `tape`, from this scene.
    pub fn of(
        tape: Tape,
        recording: Recording,
        scene: Scene,
        engine: &Arc<Engine>,
        budget: usize,
    ) -> Self {
        let (mut cues, text) = (Vec::new(), Arc::<str>::from(scene.text()));
        (1..=recording.ticks()).for_each(|tick| Cue::note(&mut cues, tick, recording.inputs(tick)));
        Self {
            engine: engine.clone(),
            budget,
            tape,
            inexact: recording
                .check_revisions(&engine.registry)
                .err()
                .map(|error| error.to_string()),
            recording,
            head: None,
            ghost: None,
            scene,
            versions: vec![(0, text.clone())],
            given: text,
            rewind: None,
            listing: None,
            stale_grabs: Vec::new(),
            frames: Vec::new(),
            ensemble: Arc::default(),
            halt: None,
            cues,
            samples: Series::new(Sample::merge),
            path: None,
        }
    }

    /// An earlier run, as it was when it was closed.
    pub fn reopen(runs: &RunList, number: u64, engine: &Arc<Engine>) -> Result<Self, String> {
        let (run, listing) = runs.reopen(number).ok_or("it is no longer kept")?;
        let recording = Recording::read(run.tape.clone()).map_err(|error| error.to_string())?;
        let scene = Scene::parse(&run.name, run.text()).map_err(|error| error.to_string())?;
        let scene = scene.with_imports(run.imports);
        let mut take = Self::of(run.tape, recording, scene, engine, engine.memory);
        (take.versions, take.listing) = (run.versions, Some(listing));
        Ok(take)
    }

    /// Puts it in the list, with the file that it was read from if it was.
    pub fn list(&mut self, runs: &RunList, file: Option<&Path>) {
        let mut run =
            RecordedRun::new(self.scene.label(), self.scene.imports(), &self.tape, self.rate());
        (run.versions, run.ticks) = (self.versions.clone(), self.end());
        run.steered.extend(self.cues.iter().map(|cue| cue.first));
        run.file = file.map(|path| (list::real(path), run.ticks));
        self.listing = Some(runs.add(run));
    }

    fn update_listing(&self, change: impl FnOnce(&mut RecordedRun)) {
        if let Some(listing) = &self.listing {
            listing.update(change);
        }
    }

    /// The last tick that has run.
    pub fn end(&self) -> u64 {
        self.head.as_ref().map_or(self.recording.ticks(), |(live, _)| live.simulation.tick())
    }

    pub fn rate(&self) -> f64 {
        self.recording.rate()
    }

    /// Whether it has been run here, and not only read from a file.
    pub fn has_head(&self) -> bool {
        self.head.is_some()
    }

    /// The scene that it runs under at its end.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Brings the tape, and what is known of it, up to the head.
    pub fn flush(&mut self) -> Result<(), RecordingError> {
        if let Some((live, recorder)) = &mut self.head {
            recorder.catch_up(&live.simulation)?;
        }
        self.recording.catch_up()
    }

    /// The same if any tick is still to be written.
    pub fn flush_ticks(&mut self) -> Result<(), RecordingError> {
        if self.recording.ticks() < self.end() { self.flush() } else { Ok(()) }
    }

    /// Runs and records one more tick. Returns the reasons for any commands that were refused.
    pub fn step(&mut self, hands: &[Hand]) -> Vec<String> {
        let Some((live, recorder)) = self.head.as_mut().filter(|_| self.halt.is_none()) else {
            return Vec::new();
        };
        let (mut inputs, mut particles) = (
            std::mem::take(&mut self.stale_grabs),
            Cast::in_world(live.simulation.world()).mass.len(),
        );
        inputs.extend(hands.iter().map(|hand| hand.input(&mut particles)));
        let (refused, halt) =
            live.advance(&self.engine, &mut self.samples, |it| it.step_with(&inputs));
        let (simulation, tick) = (&live.simulation, live.simulation.tick());
        let unrecorded = |error| Halt::other(tick, format!("The run cannot be recorded: {error}"));
        self.halt = recorder.record(simulation).err().map(unrecorded).or(halt);
        Cue::note(&mut self.cues, tick, simulation.inputs());
        if let Some((particle, path)) = &mut self.path
            && let Some(place) = position(simulation, *particle)
        {
            path.add(tick, place);
        }
        let is_changed = self.versions[1..].last().is_some_and(|version| version.0 + 1 == tick);
        self.update_listing(|run| {
            run.ticks = tick;
            run.steered.extend((is_changed || !inputs.is_empty()).then_some(tick));
        });
        refused
    }

    /// Makes `tick` the end, from where the run can go another way. The whole run stays in the
    /// list, and changes to the scene that came after `tick` stay with it.
    pub fn branch(&mut self, tick: u64) -> Result<(), RecordingError> {
        if tick > self.end() || (tick == self.end() && self.has_head()) {
            return Ok(());
        }
        self.flush()?;
        let Engine { registry, executor, folder, .. } = &*self.engine;
        let live = match self.ghost.take().filter(|ghost| ghost.simulation.tick() == tick) {
            Some(ghost) => ghost,
            None => Live::new(self.recording.seek(tick, registry, executor.clone())?),
        };
        let tape = Tape::new(self.budget, folder);
        let mut recorder =
            Recorder::resume(tape.clone(), &self.recording, &live.simulation, spacing())?;
        recorder.catch_up(&live.simulation)?;
        let is_cut = tick < self.end();
        self.recording = Recording::read(tape.clone())?;
        match &mut self.listing {
            Some(listing) if is_cut => *listing = listing.branch(tick, &tape),
            Some(listing) => listing.move_to(&tape),
            None => {}
        }
        self.stale_grabs = releases(&live.simulation);
        (self.tape, self.head) = (tape, Some((live, recorder)));
        (self.frames, self.ensemble) = Default::default();
        self.halt.take_if(|halt| halt.tick > tick);
        self.cues.retain(|cue| cue.first <= tick);
        self.cues.iter_mut().for_each(|cue| cue.last = cue.last.min(tick));
        self.samples.truncate(tick);
        self.path.iter_mut().for_each(|(_, path)| path.truncate(tick));

        self.versions.truncate(self.versions.partition_point(|version| version.0 < tick).max(1));
        self.update_listing(|run| run.versions = self.versions.clone());
        let (earlier, later) = (self.versions[self.versions.len() - 1].1.clone(), &self.given);
        let latest = self.with_text(later)?;
        self.scene = self.with_text(&earlier)?;
        // At the start the document itself is on the screen, so that is what runs.
        if is_cut {
            let rewind = Rewind { earlier, later: later.clone() };
            self.rewind = Some(rewind).filter(|it| tick > 0 && it.earlier != it.later);
        }
        Ok(self.adopt(&latest)?)
    }

    fn with_text(&self, text: &str) -> Result<Scene, SceneError> {
        Ok(Scene::parse(self.scene.label(), text)?.with_imports(self.scene.imports().clone()))
    }

    /// Has the head go on under another version of the document. Shapes cannot change.
    pub fn adopt(&mut self, document: &Scene) -> Result<(), SceneError> {
        let scene = match &self.rewind {
            Some(rewind) => self.with_text(&rewind.apply(document.text()))?,
            None => document.clone(),
        };
        let (changes, end) = (self.scene.changes_to(&scene), self.end());
        if let Some((live, _)) = self.head.as_mut().filter(|_| !changes.is_empty()) {
            changes.iter().try_for_each(|change| live.simulation.change(change))?;
            // A version that no tick has run under need not be remembered.
            let has_others = self.versions.len() > 1;
            self.versions.pop_if(|version| has_others && version.0 == end);
            self.versions.push((end, scene.text().into()));
            self.update_listing(|run| run.versions = self.versions.clone());
            (self.scene, self.ensemble) = (scene, Arc::default());
        }
        self.given = document.text().into();
        Ok(())
    }

    /// Notes that the document no longer has what a branch left behind.
    pub fn end_rewind(&mut self) {
        (self.rewind, self.given) = (None, self.scene.text().into());
    }

    /// The simulation that is at `tick`, if one is.
    fn live_at(&mut self, tick: u64) -> Option<&mut Live> {
        let head = self.head.iter_mut().map(|(live, _)| live);
        head.chain(&mut self.ghost).find(|live| live.simulation.tick() == tick)
    }

    /// Whether no more can be done to show `tick` exactly.
    pub fn is_refined(&mut self, tick: u64) -> bool {
        self.inexact.is_some() || self.live_at(tick.min(self.end())).is_some()
    }

    /// Brings the ghost one tick nearer to `tick`.
    pub fn refine(&mut self, tick: u64) {
        if !self.is_refined(tick) {
            self.inexact =
                self.step_ghost(tick.min(self.end())).err().map(|error| error.to_string());
            self.ghost.take_if(|_| self.inexact.is_some());
        }
    }

    fn step_ghost(&mut self, tick: u64) -> Result<(), RecordingError> {
        self.flush_ticks()?;
        // It starts before the tick, so as to have that tick's report.
        let (recording, before) = (&self.recording, tick.saturating_sub(1));
        let keyframe = recording.keyframes().filter(|&keyframe| keyframe <= before).last();
        let is_on_the_way =
            |ghost: &&mut Live| (keyframe.unwrap_or(0)..tick).contains(&ghost.simulation.tick());
        let Some(ghost) = self.ghost.as_mut().filter(is_on_the_way) else {
            let Engine { registry, executor, .. } = &*self.engine;
            self.ghost =
                Some(Live::new(recording.start_before(before, registry, executor.clone())?));
            return Ok(());
        };
        let inputs = recording.inputs(ghost.simulation.tick() + 1);
        let (_, halt) = ghost.advance(&self.engine, &mut self.samples, |it| it.replay(inputs));
        recording.require_repeated(&ghost.simulation)?;
        self.halt = self.halt.take().or(halt);
        Ok(())
    }

    /// The run after `tick`, or at its end if that is sooner: exactly if it can be.
    pub fn shot(&mut self, tick: u64, with_contacts: bool) -> Result<Shot, RecordingError> {
        let (tick, mut ensemble) = (tick.min(self.end()), self.ensemble.clone());
        let shot = if let Some(Live { simulation, statistics }) = self.live_at(tick) {
            Ensemble::follow(&mut ensemble, Cast::in_world(simulation.world()));
            let contacts = if with_contacts { simulation.contacts() } else { Vec::new() };
            Shot::of_simulation(simulation, ensemble, statistics, contacts)
        } else {
            let ends = self.frames.first().zip(self.frames.last());
            if ends.is_none_or(|(first, last)| !(first.tick..=last.tick).contains(&tick)) {
                self.flush()?;
                self.frames = self.recording.frames_around(tick)?;
            }
            let frame =
                &self.frames[self.frames.partition_point(|frame| frame.tick <= tick).max(1) - 1];
            Ensemble::follow(
                &mut ensemble,
                self.recording.cast(frame).expect("the frame is its own"),
            );
            Shot::of_frame(frame, ensemble)
        };
        self.ensemble = shot.ensemble.clone();
        Ok(shot)
    }

    /// Keeps the path of this particle, from the start of the run.
    pub fn trace(&mut self, particle: Option<u32>) -> Result<(), RecordingError> {
        self.path = None;
        let Some(particle) = particle else { return Ok(()) };
        self.flush()?;
        let (mut path, mut read) = (Series::new(|_, later| later), None);
        // No run of frames is shorter than one, so this asks again only until it is given the next.
        let mut tick = 0;
        while tick <= self.end() {
            for frame in
                self.recording.frames_around(tick)?.iter().filter(|frame| Some(frame.tick) > read)
            {
                frame
                    .positions
                    .get(particle as usize)
                    .into_iter()
                    .for_each(|&at| path.add(frame.tick, at));
                tick = tick.max(frame.tick);
            }
            (read, tick) = (Some(tick), tick + 1);
        }
        self.path = Some((particle, path));
        Ok(())
    }
}

impl Drop for Take {
    fn drop(&mut self) {
        if self.listing.is_some() && !std::thread::panicking() {
            // What cannot be written now is the last moment at most, and the rest is kept.
            let _ = self.flush_ticks();
        }
    }
}

impl Live {
    fn new(simulation: Simulation) -> Self {
        Self { simulation, statistics: Statistics::default() }
    }

    /// Runs a tick by `step`, measures it and audits it. Returns what was refused, and any halt.
    fn advance(
        &mut self,
        engine: &Engine,
        samples: &mut Series<Sample>,
        step: impl FnOnce(&mut Simulation) -> Result<Report, BlowUp>,
    ) -> (Vec<String>, Option<Halt>) {
        let start = Instant::now();
        let outcome = step(&mut self.simulation);
        let (seconds, tick) = (start.elapsed().as_secs_f64(), self.simulation.tick());
        let blow_up =
            outcome.as_ref().err().map(|error| Halt::other(tick, format!("Halted: {error}")));
        let overlap = (engine.audit)(&self.simulation).err().map(|overlap| Halt {
            tick,
            message: format!("The overlap audit halted the run at tick {tick}: {overlap}"),
            is_overlap: true,
            outlines: match overlap {
                Overlap::Edges { particles, .. } => particles.map(Vec::from).into(),
                Overlap::Face { ends, corners: [a, b, c], .. } => {
                    vec![ends.into(), vec![a, b, c, a]]
                }
                _ => Vec::new(),
            },
        });
        let report = outcome.unwrap_or_default();
        samples.add(tick, Sample::new(self.simulation.figures(), &report, seconds));
        self.statistics = report.statistics;
        (report.refused.into_iter().map(|refusal| refusal.message).collect(), overlap.or(blow_up))
    }
}

fn position(simulation: &Simulation, particle: u32) -> Option<Vector<3>> {
    match simulation.world() {
        AnyWorld::Two(world) => {
            world.state().positions.get(particle as usize).map(|at| at.resized())
        }
        AnyWorld::Three(world) => world.state().positions.get(particle as usize).copied(),
    }
}

/// Lets go of each particle that a hand was holding, since that hand is no longer there.
fn releases(simulation: &Simulation) -> Vec<Input> {
    let grabbed: Vec<u32> = match simulation.world() {
        AnyWorld::Two(world) => world.state().grabs().map(|grab| grab.0).collect(),
        AnyWorld::Three(world) => world.state().grabs().map(|grab| grab.0).collect(),
    };
    let is_scripted = |held: u32| {
        let grabs = |input: &Input| matches!(input, Input::Command(Command::Grab { particle, .. }) if *particle == held);
        simulation.scripted_inputs().any(grabs)
    };
    let by_hand = grabbed.into_iter().filter(|&particle| !is_scripted(particle));
    by_hand.map(|particle| Input::Command(Command::Release { particle })).collect()
}
