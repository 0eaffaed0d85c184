//! Work on a thread of its own, whose result the window picks up in a later frame.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

/// Dropping it abandons the result, and waits for nothing.
pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    /// Starts `work`, and has the window drawn again when it is over.
    pub fn spawn(window: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), window) = (mpsc::channel(), window.clone());
        thread::spawn(move || {
            let _ = sender.send(work());
            window.request_repaint();
        });
        Self(receiver)
    }

    /// The result, if the work is over. It is an error if the work panicked.
    pub fn poll(&self) -> Option<Result<T, String>> {
        match self.0.try_recv() {
            Ok(result) => Some(Ok(result)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err("the work stopped at a fault in Sinew or a plugin".to_owned()))
            }
        }
    }

    /// Waits until the work is over.
    pub fn finish(self) {
        let _ = self.0.recv();
    }
}
