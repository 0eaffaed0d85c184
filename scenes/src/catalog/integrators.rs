//! The teaching integrators as plugins. None has keys of its own.

use std::sync::Arc;

use sinew_core::Scheme;
use sinew_solvers::Textbook;

use crate::{Fault, IntegratorKind, parameters};

macro_rules! textbook {
    ($(#[doc = $summary:literal] $name:ident,)+) => {$(
        parameters! {
            #[doc = $summary]
            pub(crate) struct $name {}
        }

        impl IntegratorKind for $name {
            fn build<const D: usize>(&self) -> Result<Arc<dyn Scheme<D>>, Fault> {
                Ok(Arc::new(Textbook::$name))
            }
        }
    )+};
}

textbook! {
    /// First order. It gains energy at any step.
    ExplicitEuler,
    /// First order. It keeps an oscillation's amplitude.
    SymplecticEuler,
    /// Second order. It gains energy slowly.
    Midpoint,
    /// Fourth order. It loses energy very slowly.
    Rk4,
    /// Second order. It keeps an oscillation's amplitude.
    Verlet,
    /// First order. It is stable at any step, and loses energy.
    ImplicitEuler,
    /// Extended position-based dynamics. It is stable at any step, and loses energy.
    Xpbd,
}
