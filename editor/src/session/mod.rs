//! One open scene: its document, its run, and how the user is looking at both.
//!
//! The document is the truth. The draft follows it at once, and the run follows it whenever a step
//! of editing is over, or a muscle is being tuned.

mod build;
pub mod charts;
mod compared;
mod editing;
mod fluid;
mod import;
pub mod lessons;
mod mechanisms;
mod runs;
mod tooling;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use build::Join;
pub use compared::ComparedSolver;
use sinew_scenes::Piece;
use toml_edit::Item;

use self::charts::Charts;
use self::lessons::Lesson;
use crate::document::draft::Draft;
use crate::document::selection::Selection;
use crate::document::{Document, links, paths};
use crate::platform::notice::Notices;
use crate::run::{Engine, LaneScene, Order, Playback, RecordedRun, RunList, Runner, Subject};
use crate::tools::Toolbox;
use crate::viewport::overlay::Overlay;
use crate::viewport::{Content, View};

/// The seconds between the changes that a drag makes to a run. Each is recorded.
const TUNING_INTERVAL: f64 = 0.1;

/// Most things that the Trails overlay follows.
const MOST_TRAILS: usize = 12;

pub struct Session {
    pub engine: Arc<Engine>,
    window: egui::Context,
    pub document: Document,
    pub draft: Draft,
    pub runner: Runner,
    runs: RunList,
    /// The recording that it was opened from, if it was.
    pub recording: Option<PathBuf>,
    /// A link that waits for the user to choose between the values of its two networks.
    pub join: Option<Join>,
    pub selection: Selection,
    pub view: View,
    pub toolbox: Toolbox,
    /// The solvers that the scene's own is compared with.
    pub compared: BTreeSet<ComparedSolver>,
    pub speed: f64,
    pub is_looping: bool,
    /// While things are being animated, the time that is shown, in seconds.
    pub posing: Option<f64>,
    pub charts: Charts,
    pub lesson: Option<&'static Lesson>,
    pub notices: Notices,
    /// Whether this frame has a drag that the run is to follow before it ends.
    pub is_tuning: bool,
    /// When the run last did, by the window's clock.
    tuned_at: f64,
    /// The version of the document and the compared solvers that the runner has, and its playback.
    sent: (Option<u64>, BTreeSet<ComparedSolver>, Playback),
}

impl Session {
    /// Opens a document, paused, with the run that was recorded from it if there is one.
    pub fn new(
        document: Document,
        recorded: Option<(RecordedRun, PathBuf)>,
        engine: &Arc<Engine>,
        runs: &RunList,
        window: &egui::Context,
    ) -> Self {
        let runs = runs.for_new_document();
        let mut session = Self {
            engine: engine.clone(),
            window: window.clone(),
            document,
            draft: Draft::default(),
            runner: Runner::new(engine, &runs, window),
            runs,
            recording: None,
            join: None,
            selection: Selection::default(),
            view: View::default(),
            toolbox: Toolbox::default(),
            compared: BTreeSet::new(),
            speed: 1.0,
            is_looping: false,
            posing: None,
            charts: Charts::default(),
            lesson: None,
            notices: Notices::default(),
            is_tuning: false,
            tuned_at: 0.0,
            sent: Default::default(),
        };
        session.refresh();
        session.view.follows &= session.draft.look().is_none_or(|look| look.camera.is_none());
        if let Some((run, file)) = recorded {
            session.recording = Some(file.clone());
            session.runner.send(Order::Show(Box::new(run), file));
            session.sent.0 = Some(session.document.version());
        }
        session
    }

    /// Takes in what the other threads have done. Called at the start of a frame.
    pub fn listen(&mut self) {
        // The user may have been away to change a mesh or a drawing.
        if self.window.input(|input| input.events.contains(&egui::Event::WindowFocused(true))) {
            self.reread();
        }
        self.runner.listen().into_iter().for_each(|message| self.notices.tell(message));
        self.follow_rewind();
        if !self.is_building() && !self.toolbox.tool.is_interactive() {
            self.choose_interactive_tool();
        }
    }

    /// Hands on what has been done. Called at the end of a frame, which ends a step of editing unless
    /// it `is_dragging`.
    pub fn commit(&mut self, is_dragging: bool) {
        if !is_dragging {
            self.document.seal();
        }
        self.refresh();
        self.draft.look_for_crossings(&self.window);
        self.update_runner();
    }

    fn refresh(&mut self) {
        let known = BTreeSet::from_iter(self.draft.warnings().cloned());
        let was_alive = self.is_alive() || !self.draft.is_complete();
        self.draft.follow(&self.document, &self.engine.registry);
        self.draft.pose(self.posing.unwrap_or(0.0));
        self.view.follows |= self.is_alive() && !was_alive;
        for warning in self.draft.warnings().filter(|&warning| !known.contains(warning)) {
            self.notices.tell(warning);
        }
        self.selection.prune(self.document.root(), self.draft.pieces());
    }

    fn update_runner(&mut self) {
        let (version, overlays) = (Some(self.document.version()), &self.view.overlays);
        let now = self.window.input(|input| input.time);
        let is_due = std::mem::take(&mut self.is_tuning) && now >= self.tuned_at + TUNING_INTERVAL;
        if (self.document.is_sealed() || is_due)
            && (version, &self.compared) != (self.sent.0, &self.sent.1)
        {
            let script = |lane: String, text: String| LaneScene {
                lane,
                name: self.document.name().to_owned(),
                text,
                imports: self.document.imports().clone(),
            };
            let own = script(String::new(), self.document.text().to_owned());
            let compared = self
                .compared
                .iter()
                .map(|solver| script(solver.to_string(), solver.apply(self.document.text())));
            let step = self.document.last_step().filter(|_| version != self.sent.0);
            self.runner.send(Order::Edit([own].into_iter().chain(compared).collect(), step));
            (self.sent.0, self.sent.1, self.tuned_at) = (version, self.compared.clone(), now);
        }
        let playback = Playback {
            speed: self.speed,
            is_looping: self.is_looping,
            diagnostics: overlays.iter().any(|overlay| overlay.needs_diagnostics()),
            contacts: overlays.iter().any(|overlay| overlay.is_of_forces()),
            plotted: self
                .charts
                .are_shown
                .then(|| self.charts.all.iter().flat_map(|it| it.subjects(&self.draft)).collect()),
            traced: self.traced(),
        };
        if self.sent.2 != playback {
            self.sent.2 = playback.clone();
            self.runner.send(Order::SetPlayback(playback));
        }
        self.view.hidden.retain(|name| {
            self.compared.iter().any(|it| name.is_empty() || it.to_string() == *name)
        });
    }

    /// What leaves a trail: whatever was clicked, and with that overlay the selected objects, or else the first that move.
    /// A small network has one for each mass, and anything else one for its centre.
    pub fn traced(&self) -> BTreeSet<Subject> {
        let (draft, selection) = (&self.draft, &self.selection);
        let clicked =
            selection.particle.map(|particle| match draft.frame.list.rigid_at(particle) {
                Some(rigid) => Subject::Object(rigid.object),
                None => Subject::Particle(particle),
            });
        let of = |(object, piece): (usize, &Piece)| {
            let free = (draft.first_particle(object)..)
                .zip(&piece.part.particles)
                .filter(|it| !it.1.pinned);
            match draft.is_network(object) && free.clone().count() <= MOST_TRAILS / 2 {
                true => Vec::from_iter(free.map(|it| Subject::Particle(it.0))),
                false => Vec::from_iter(free.take(1).map(|_| Subject::Object(object as u32))),
            }
        };
        let has_trails = self.view.overlays.contains(&Overlay::Trails);
        let pieces = draft.pieces().iter().enumerate().take_while(|_| has_trails);
        let shown =
            pieces.filter(|it| selection.objects.is_empty() || selection.objects.contains(&it.0));
        shown.flat_map(of).take(MOST_TRAILS).chain(clicked).collect()
    }

    /// Saves the document. That may change its paths, but not what they mean, so the run is kept.
    pub fn save(&mut self, path: &Path) -> io::Result<()> {
        self.commit(false);
        self.document.save(path, &self.engine.registry)?;
        self.sent.0 = Some(self.document.version());
        for (_, file) in paths::of(self.document.root(), &self.engine.registry) {
            if !paths::is_there(&path.with_file_name(&file)) {
                self.notices.error(format!("The saved scene needs {file}, which is not there"));
            }
        }
        Ok(())
    }

    /// Gives the runner an order, after all that it must know first.
    pub fn order(&mut self, order: Order) {
        if !matches!(
            order,
            Order::Act(_) | Order::Play(false) | Order::Share(_) | Order::ShareAll(_)
        ) {
            self.finish_tool();
        }
        self.posing.take_if(|_| {
            matches!(
                order,
                Order::Reset | Order::Play(true) | Order::Step | Order::Continue | Order::Seek(1..)
            )
        });
        if matches!(order, Order::Reset) {
            self.replace_failed_runner();
        }
        self.document.seal();
        self.update_runner();
        self.runner.send(order);
    }

    fn replace_failed_runner(&mut self) {
        if self.runner.has_failed() {
            self.runner = Runner::new(&self.engine, &self.runs, &self.window);
            self.sent = Default::default();
        }
    }

    /// Whether the runner's status speaks of the present document.
    pub fn is_in_step(&self) -> bool {
        self.sent.0 == Some(self.document.version()) && self.runner.status.is_idle
    }

    /// Whether the scene is shown as it starts, where it can be built on.
    pub fn is_building(&self) -> bool {
        self.runner.status.tick == 0 && !self.runner.status.is_playing
    }

    /// What the viewport shows.
    pub fn content(&self) -> Content<'_> {
        let (status, is_building) = (&self.runner.status, self.is_building());
        // A recording can show objects that this program has no plugin for.
        let is_foreign =
            status.inexact.is_some() && !self.draft.is_complete() && !self.document.is_modified();
        let lane = status.lanes.first().filter(|_| is_foreign || !is_building);
        Content {
            frame: lane.and_then(|lane| lane.frame.as_ref()).unwrap_or(&self.draft.frame),
            diagnostics: lane.and_then(|lane| lane.diagnostics.as_ref()),
            draft: &self.draft,
            selection: &self.selection,
            status,
            is_building,
            link: self.link_chosen().map(|(object, link)| self.draft.first_link(object) + link),
        }
    }

    pub fn has_creature(&self) -> bool {
        self.draft.pieces().iter().any(|piece| piece.steerable)
    }

    /// Whether anything in it moves by itself, and so may leave the view.
    fn is_alive(&self) -> bool {
        self.has_creature() || self.draft.muscles().next().is_some()
    }

    /// The object whose spring or rod is selected, and which of its links that is.
    pub fn link_chosen(&self) -> Option<(usize, usize)> {
        let object = self.selection.only().filter(|&object| object < self.draft.pieces().len())?;
        Some((object, links::at(self.document.root(), self.selection.part.as_ref()?)?))
    }

    /// Edits the document, given its objects as they are. A refusal becomes a notice.
    pub fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut Item, &[Piece]) -> Result<T, String>,
    ) -> Option<T> {
        self.refresh();
        let outcome = self.document.edit(|root| change(root, self.draft.pieces()));
        self.refresh();
        outcome.map_err(|refusal| self.notices.tell(refusal)).ok()
    }
}
