//! Signals. Ctrl-C, SIGTERM and SIGHUP ask the run to stop after its tick, and Ctrl-C after any of them
//! quits at once. A second SIGTERM does not, since `timeout` and job schedulers send several.

use std::error::Error;
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::SIGTERM;
use signal_hook::flag::register_usize;

use super::Status;
use super::console::Console;

/// The exit status that a signal has asked for, or 0.
static REQUEST: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Takes over the signals for the rest of the process.
pub(super) fn listen(console: &mut Console) {
    if let Err(error) = install() {
        console
            .tell(format_args!("warning: a signal will quit at once, and save nothing: {error}"));
    }
}

fn install() -> Result<(), Box<dyn Error>> {
    register_usize(SIGTERM, REQUEST.clone(), Status::Terminated as usize)?;
    #[cfg(unix)]
    if !is_under_nohup() {
        register_usize(libc::SIGHUP, REQUEST.clone(), Status::HungUp as usize)?;
    }
    // This handler runs on a thread of its own, not in the signal, so it may lock and touch files.
    Ok(ctrlc::set_handler(|| {
        if REQUEST.swap(Status::Interrupted as usize, Ordering::Relaxed) != 0 {
            let _no_more_drafts = sinew_export::discard_drafts();
            process::exit(Status::Interrupted as i32);
        }
    })?)
}

/// Whether the process was started with SIGHUP ignored, and so is meant to outlive its terminal.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_under_nohup() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether a signal has asked the command to stop.
pub(super) fn requested() -> bool {
    REQUEST.load(Ordering::Relaxed) != 0
}

/// The exit status of a command that has stopped for that.
pub(super) fn status() -> Status {
    let is_asked = |status: &Status| *status as usize == REQUEST.load(Ordering::Relaxed);
    [Status::Terminated, Status::HungUp].into_iter().find(is_asked).unwrap_or(Status::Interrupted)
}
