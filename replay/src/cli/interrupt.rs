//! Ctrl-C: the first asks the run to stop after its tick, and the second quits at once.

use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Status;
use crate::export;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Takes over Ctrl-C for the rest of the process.
pub(super) fn listen() -> Result<(), ctrlc::Error> {
    // The handler runs on a thread of its own, not in the signal, so it may lock and touch files.
    ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            let _no_more_drafts = export::discard_drafts();
            process::exit(Status::Interrupted as i32);
        }
    })
}

/// Whether Ctrl-C has been pressed.
pub(super) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
