//! The simulation's thread: one clock for all the lanes.
//!
//! It does one tick's work at a time and looks at its orders between any two.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use sinew_core::Command;
use sinew_replay::RecordingError;
use sinew_scenes::{Scene, Simulation};

use super::{Halt, Hand, Lane, Order, Post, RunList, Script, Status, Take, Wishes};
use crate::document::HistoryStep;
use crate::engine::Engine;

/// The least time between two statuses while it plays. No screen needs more.
const FRAME: Duration = Duration::from_millis(8);

/// The most that it catches up after falling behind the clock.
const BACKLOG: Duration = Duration::from_millis(100);

/// The time over which the pace is measured.
const PACE_PERIOD: Duration = Duration::from_millis(700);

pub struct Worker {
    engine: Arc<Engine>,
    runs: RunList,
    post: Arc<Mutex<Post>>,
    window: egui::Context,
    scripts: Vec<Script>,
    /// Each lane's name and run, or why it has none. The first is the scene's own.
    lanes: Vec<(String, Result<Take, String>)>,
    problem: Option<String>,
    /// The step of editing that made the run go on from an earlier tick, if one did.
    branching_step: Option<u64>,
    wishes: Wishes,
    /// The tick that is shown.
    cursor: u64,
    is_playing: bool,
    /// Whether playing makes new ticks, rather than going over old ones.
    is_live: bool,
    hands: Vec<Hand>,
    /// When the next tick is due.
    due: Instant,
    /// When the pace was last measured, with the ticks since, and what it was.
    pace: (Instant, u64, Option<f64>),
    obeyed: u64,
    /// When it last posted, and whether anything has changed since.
    posted: (Instant, bool),
}

impl Worker {
    pub(super) fn new(
        engine: Arc<Engine>,
        runs: RunList,
        post: Arc<Mutex<Post>>,
        window: egui::Context,
    ) -> Self {
        let now = Instant::now();
        Self {
            engine,
            runs,
            post,
            window,
            scripts: Vec::new(),
            lanes: Vec::new(),
            problem: None,
            branching_step: None,
            wishes: Wishes::default(),
            cursor: 0,
            is_playing: false,
            is_live: true,
            hands: Vec::new(),
            due: now,
            pace: (now, 0, None),
            obeyed: 0,
            posted: (now, false),
        }
    }

    /// Works until the window hangs up.
    pub(super) fn serve(&mut self, inbox: &Receiver<Order>) {
        loop {
            let is_busy = self.is_catching_up();
            let rest = match (is_busy, self.is_playing) {
                (true, _) => Duration::ZERO,
                (false, true) => self.due.saturating_duration_since(Instant::now()),
                (false, false) => Duration::MAX,
            };
            if rest == Duration::MAX {
                // A failure is reported by whatever next needs the recording.
                let _ = self.takes().try_for_each(Take::flush_ticks);
            }
            if self.posted.1 && (rest > FRAME / 2 || self.posted.0.elapsed() >= FRAME) {
                self.publish();
            }
            match inbox.recv_timeout(rest) {
                Ok(order) => {
                    [order].into_iter().chain(inbox.try_iter()).for_each(|order| self.obey(order));
                    self.posted.1 = true;
                }
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.is_catching_up() {
                // A view frame is shown first, since the exact state may be seconds away.
                if self.posted.1 && !self.is_playing {
                    self.publish();
                }
                let cursor = self.cursor;
                self.takes().for_each(|take| take.refine(cursor));
                self.posted.1 = !self.is_catching_up();
            } else if self.is_playing && self.due <= Instant::now() {
                self.play_on();
                self.posted.1 = true;
            }
        }
    }

    fn takes(&mut self) -> impl Iterator<Item = &mut Take> {
        self.lanes.iter_mut().filter_map(|(_, take)| take.as_mut().ok())
    }

    fn lead(&self) -> Option<&Take> {
        self.lanes.first()?.1.as_ref().ok()
    }

    fn end(&self) -> u64 {
        self.lead().map_or(0, Take::end)
    }

    /// Whether the exact state at the cursor is wanted, and still has to be worked out.
    fn is_catching_up(&mut self) -> bool {
        let cursor = self.cursor;
        (!self.is_playing || self.wishes.detail)
            && self.takes().any(|take| !take.is_refined(cursor))
    }

    fn say(&self, message: String) {
        self.post.lock().unwrap_or_else(PoisonError::into_inner).messages.push(message);
    }

    fn obey(&mut self, order: Order) {
        self.obeyed += 1;
        match order {
            Order::Edit(scripts, step) => {
                self.scripts = scripts;
                self.follow(step);
            }
            Order::Show(mut take, file) => {
                take.list(&self.runs, Some(&file));
                self.begin(vec![(String::new(), Ok(*take))]);
            }
            Order::BringBack { number, step } => {
                self.expect_step(step);
                self.bring_back(number, u64::MAX);
                self.expect_step(None);
            }
            Order::Rewound(rewind) => {
                if self.lead().is_some_and(|take| take.rewind == Some(rewind)) {
                    self.takes().for_each(Take::end_rewind);
                    self.branching_step = None;
                }
            }
            Order::Reset => {
                self.is_playing = false;
                self.begin(Vec::new());
                self.problem = self.edit().err();
            }
            Order::Play(false) => self.is_playing = false,
            Order::Play(true) => {
                self.is_live =
                    self.cursor == self.end() && !(self.wishes.is_looping && self.cursor > 0);
                self.play();
            }
            Order::Step => {
                self.is_playing = false;
                if self.cursor < self.end() { self.cursor += 1 } else { self.step() }
            }
            Order::Seek(tick) => {
                (self.cursor, self.is_playing) = (tick.min(self.end()), false);
                self.hands.retain(|hand| !hand.starts_the_run());
            }
            Order::Continue => self.go_live(),
            Order::Act(hand) => self.act(hand),
            Order::Wish(wishes) => {
                let old = std::mem::replace(&mut self.wishes, wishes);
                self.is_live &= old.is_looping || !wishes.is_looping || self.end() == 0;
                self.due = self.due.min(Instant::now() + BACKLOG);
                if old.traced != wishes.traced {
                    self.trace();
                }
            }
            Order::Share(reply) => {
                if let Some((_, Ok(take))) = self.lanes.first_mut()
                    && take.flush().is_ok()
                    && let Some(listing) = &take.listing
                {
                    let _ = reply.send(listing.update(|run| run.clone()));
                }
            }
        }
    }

    fn play(&mut self) {
        if !std::mem::replace(&mut self.is_playing, !self.lanes.is_empty()) {
            self.due = Instant::now();
            self.pace = (self.due, 0, None);
        }
    }

    fn go_live(&mut self) {
        self.is_live = true;
        self.play();
    }

    fn act(&mut self, hand: Hand) {
        // Of the grabs and steers that wait for one tick, only the latest matters.
        let is_alike = |earlier: &mut Hand| match (&*earlier, &hand) {
            (
                Hand::Command(Command::Grab { particle: a, .. }),
                Hand::Command(Command::Grab { particle: b, .. }),
            )
            | (
                Hand::Command(Command::Steer { object: a, .. }),
                Hand::Command(Command::Steer { object: b, .. }),
            ) => a == b,
            _ => false,
        };
        self.hands.pop_if(is_alike);
        if hand.starts_the_run() {
            self.go_live();
        }
        self.hands.push(hand);
    }

    fn trace(&mut self) {
        let particle = self.wishes.traced;
        let outcome = self.takes().try_for_each(|take| take.trace(particle));
        if let Err(error) = outcome {
            self.say(format!("The path cannot be read from the recording, as {error}"));
        }
    }

    fn begin(&mut self, lanes: Vec<(String, Result<Take, String>)>) {
        (self.lanes, self.cursor, self.is_live, self.problem) = (lanes, 0, true, None);
        self.hands.clear();
        self.branching_step = None;
        self.trace();
    }

    /// Marks the run as replaced by this step of editing, should it be closed before the next call.
    fn expect_step(&self, step: Option<u64>) {
        if let Some(listing) = self.lead().and_then(|take| take.listing.as_ref()) {
            listing.expect_step(step.map(|step| (step, self.cursor)));
        }
    }

    /// Follows the document through a change.
    fn follow(&mut self, step: Option<HistoryStep>) {
        let (id, revisited) = (step.map(|step| step.id), step.filter(|step| step.is_revisited));
        self.expect_step(id);
        if let Some((number, tick)) = revisited.and_then(|step| self.runs.replaced_by(step.id)) {
            self.bring_back(number, tick);
            self.expect_step(id);
        }
        let rewind = self.lead().and_then(|take| take.rewind.clone());
        self.problem = self.edit().err();
        self.is_playing &= self.problem.is_none();
        if self.lead().is_some_and(|take| take.rewind != rewind) {
            self.branching_step = id;
        }
        self.expect_step(None);
    }

    /// Puts an earlier run in the first lane, paused at `tick` or at its end.
    fn bring_back(&mut self, number: u64, tick: u64) {
        let take = match Take::reopen(&self.runs, number, &self.engine) {
            Ok(take) => take,
            Err(cause) => return self.say(format!("Run {number} cannot come back, as {cause}")),
        };
        let absent = "it is not part of this earlier run. Reset starts it again";
        let compared = self.scripts.iter().skip(1).map(|it| (it.lane.clone(), Err(absent.into())));
        self.begin([(String::new(), Ok(take))].into_iter().chain(compared).collect());
        (self.cursor, self.is_playing) = (tick.min(self.end()), false);
    }

    /// Brings the lanes into line with the scripts. If the scene cannot start, they stay as they are,
    /// so that a slip which is undone costs no run.
    fn edit(&mut self) -> Result<(), String> {
        let parse = |script: &Script| {
            let scene = Scene::parse(&script.name, &script.text).map_err(|error| error.to_string());
            scene.map(|scene| scene.with_imports(script.imports.clone()))
        };
        let scenes = self.scripts.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let Some(own) = scenes.first() else { return Ok(()) };
        let names = Vec::from_iter(self.scripts.iter().map(|script| script.lane.clone()));
        self.lanes.retain(|(name, _)| names.contains(name));
        let has_the_lanes = self.lanes.iter().map(|(name, _)| name).eq(&names);
        let files = own.imports().files();
        let has_the_files = self.lead().is_none_or(|take| {
            take.scene().imports().files().iter().all(|file| files.contains(file))
        });
        let is_same = |take: &Take| take.scene().changes_to(own).is_empty();
        if has_the_lanes && has_the_files && self.lead().is_some_and(is_same) {
            return Ok(());
        }
        let start =
            |engine: &Engine, scene: &Scene| scene.start(&engine.registry, engine.executor.clone());
        let simulation = start(&self.engine, own).map_err(|error| error.to_string())?;
        if !has_the_files && self.cursor > 0 {
            self.say("The run has started again, as an imported file has changed or moved".into());
        } else if has_the_lanes && self.cursor > 0 {
            match self.carry_on(&scenes) {
                Ok(()) => return Ok(()),
                Err(RecordingError::Scene(error)) => {
                    self.say(format!("The run has started again: {}", error.headline()))
                }
                Err(error) => self.say(format!("The run has started again, as {error}")),
            }
        }
        let budget = self.engine.memory / scenes.len();
        let take = |simulation: Simulation| {
            Take::start(simulation, &self.engine, budget).map_err(|error| error.to_string())
        };
        let rival = |scene| {
            start(&self.engine, scene).map_err(|error| error.headline().to_owned()).and_then(take)
        };
        let mut lead = take(simulation)?;
        lead.list(&self.runs, None);
        let takes = [Ok(lead)].into_iter().chain(scenes[1..].iter().map(rival));
        let lanes = names.into_iter().zip(takes).collect();
        self.begin(lanes);
        Ok(())
    }

    /// Has each lane go on from the cursor under its new scene. Only the first lane's failure counts.
    fn carry_on(&mut self, scenes: &[Scene]) -> Result<(), RecordingError> {
        self.branch()?;
        self.is_live = true;
        for (index, ((_, take), scene)) in self.lanes.iter_mut().zip(scenes).enumerate() {
            let Ok(take) = take else { continue };
            match take.adopt(scene) {
                Err(error) if index == 0 => return Err(error.into()),
                Err(error) => {
                    take.halt = Some(Halt::other(take.end(), error.headline().to_owned()))
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn branch(&mut self) -> Result<(), RecordingError> {
        let cursor = self.cursor;
        self.takes().try_for_each(|take| take.branch(cursor))
    }

    /// Moves on by the ticks that are due.
    fn play_on(&mut self) {
        let (now, rate, end) = (Instant::now(), self.lead().map_or(1.0, Take::rate), self.end());
        let period = Duration::from_secs_f64(1.0 / (rate * self.wishes.speed));
        if self.is_live {
            self.step();
        } else if self.cursor < end {
            self.cursor += 1;
        } else if self.wishes.is_looping {
            self.cursor = 0;
        } else {
            // A recording that was opened ends. A run that was made here goes on.
            self.is_playing = self.lead().is_some_and(Take::has_head);
            self.is_live = true;
        }
        self.due = (self.due + period).max(now.checked_sub(BACKLOG).unwrap_or(now));
        self.pace.1 += 1;
        let elapsed = self.pace.0.elapsed();
        if elapsed >= PACE_PERIOD {
            self.pace =
                (Instant::now(), 0, Some(self.pace.1 as f64 / rate / elapsed.as_secs_f64()));
        }
    }

    /// Runs a new tick after the cursor, in every lane.
    fn step(&mut self) {
        let hands = std::mem::take(&mut self.hands);
        if self.problem.is_some() || self.lead().is_none() {
            self.is_playing = false;
            return;
        }
        if let Err(error) = self.branch() {
            self.is_playing = false;
            return self.say(format!("The run cannot be continued, as {error}"));
        }
        let refusals = Vec::from_iter(self.takes().map(|take| take.step(&hands)));
        refusals
            .into_iter()
            .take(1)
            .flatten()
            .for_each(|refusal| self.say(format!("Refused: {refusal}")));
        self.cursor = self.end();
        // A rival may blow up while the others go on, but an overlap stops them all.
        let (cursor, has_halted) =
            (self.cursor, self.lead().is_some_and(|take| take.halt.is_some()));
        let overlaps = |take: &mut Take| {
            take.halt.as_ref().is_some_and(|halt| halt.is_overlap && halt.tick == cursor)
        };
        if has_halted || self.takes().any(overlaps) {
            self.is_playing = false;
        }
    }

    fn publish(&mut self) {
        let (cursor, contacts) = (self.cursor, self.wishes.contacts);
        let lane = |(name, take): &mut (String, Result<Take, String>)| {
            let name = name.clone();
            let seen = take.as_mut().map_err(|reason| reason.clone()).and_then(|take| {
                Ok(Lane {
                    shot: Some(Arc::new(
                        take.shot(cursor, contacts).map_err(|error| error.to_string())?,
                    )),
                    halt: take.halt.clone().filter(|halt| halt.tick <= cursor),
                    samples: take.samples.to_vec(),
                    path: take.path.as_ref().map_or_else(Vec::new, |(_, path)| path.to_vec()),
                    name: name.clone(),
                })
            });
            seen.unwrap_or_else(|reason| Lane {
                name,
                halt: Some(Halt::other(0, reason)),
                ..Lane::default()
            })
        };
        let (lanes, is_busy) =
            (Arc::new(self.lanes.iter_mut().map(lane).collect()), self.is_catching_up());
        let lead = self.lead();
        let status = Status {
            lanes,
            cues: Arc::new(lead.map_or_else(Vec::new, |take| take.cues.clone())),
            tick: cursor,
            end: self.end(),
            rate: lead.map_or(0.0, Take::rate),
            is_playing: self.is_playing,
            pace: self.pace.2.filter(|_| self.is_playing),
            problem: self.problem.clone(),
            inexact: lead.and_then(|take| take.inexact.clone()),
            size: lead.map_or((0, false), |take| take.tape.size()),
            is_idle: !self.is_playing && !is_busy,
            rewind: lead.and_then(|take| Some((take.rewind.clone()?, self.branching_step))),
            obeyed: self.obeyed,
        };
        self.post.lock().unwrap_or_else(PoisonError::into_inner).status = status;
        self.posted = (Instant::now(), false);
        self.window.request_repaint();
    }
}
