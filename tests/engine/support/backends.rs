//! Runs one test on each backend.

use std::cell::Cell;

thread_local! {
    static BACKEND: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// The backend that every run on this thread is started with, in place of its scene's.
pub fn backend() -> Option<&'static str> {
    BACKEND.get()
}

pub fn with_backend<T>(name: &'static str, test: impl FnOnce() -> T) -> T {
    BACKEND.set(Some(name));
    let outcome = test();
    BACKEND.set(None);
    outcome
}

/// Makes a test of each function for each backend, as in `impulse::rope_swings`.
macro_rules! on_every_backend {
    ($($test:ident),+ $(,)?) => {
        on_every_backend!(@ projection "projection": $($test),+);
        on_every_backend!(@ implicit_cg "implicit-cg": $($test),+);
        on_every_backend!(@ impulse "impulse": $($test),+);
    };
    (@ $module:ident $name:literal: $($test:ident),+) => {
        mod $module {
            $(#[test]
            fn $test() {
                crate::support::with_backend($name, super::$test);
            })+
        }
    };
}

pub(crate) use on_every_backend;
