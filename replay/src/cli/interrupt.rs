//! Ctrl-C: the first asks the run to stop after its tick, and the second quits at once.

use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Status;
use super::console::Console;
use crate::destination;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Takes over Ctrl-C for the rest of the process.
pub(super) fn listen(console: &mut Console) {
    // The handler runs on a thread of its own, not in the signal, so it may lock and touch files.
    let outcome = ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            let _no_more_drafts = destination::discard_drafts();
            process::exit(Status::Interrupted as i32);
        }
    });
    if let Err(error) = outcome {
        console.tell(format_args!("warning: Ctrl-C will quit at once, and save nothing: {error}"));
    }
}

/// Whether Ctrl-C has been pressed.
pub(super) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
