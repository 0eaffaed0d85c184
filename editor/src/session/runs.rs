//! Keeps the document true to a run that has been brought back, or has gone on from an earlier tick.

use sinew_scenes::import::Imports;

use super::Session;
use crate::run::{ListedRun, Order};

impl Session {
    /// Whether `run` is the one on its timeline.
    pub fn is_running(&self, run: &ListedRun) -> bool {
        self.runs.is_own(run) && run.is_open
    }

    /// Whether an earlier run was made from this document, with the files that it imports now.
    pub fn can_bring_back(&self, run: &ListedRun) -> bool {
        let has = |imports: &Imports| {
            let files = self.document.imports().files();
            imports.files().iter().all(|file| files.contains(file))
        };
        self.runs.is_own(run) && has(&run.imports)
    }

    /// Puts an earlier run on the timeline, and its scene in the document as one step.
    pub fn bring_back(&mut self, run: &ListedRun) -> Result<(), String> {
        self.document.seal();
        let version = self.document.version();
        self.document.replace(run.text())?;
        self.refresh();
        self.replace_failed_runner();
        let step = self.document.last_step().filter(|_| self.document.version() != version);
        self.runner.send(Order::BringBack { number: run.number, step: step.map(|step| step.id) });
        self.commit(false);
        Ok(())
    }

    /// Takes out of the document what the run has left behind by going on from an earlier tick.
    pub(super) fn follow_rewind(&mut self) {
        let Some((rewind, step)) = self.runner.rewind() else { return };
        let text = rewind.apply(self.document.text());
        if text != self.document.text() {
            match self.document.amend(step, &text) {
                Ok(()) => self.notices.tell("Changes made later in the run have been taken back"),
                Err(error) => self.notices.error(error),
            }
            self.refresh();
        }
        self.runner.send(Order::Rewound(rewind));
    }
}
