//! The parameters of the built-in backend.

use std::sync::Arc;

use sinew_core::Backend;

use crate::{BackendKind, Fault, parameters};

parameters! {
    /// Substepped constraint projection, with warm starts.
    pub(crate) struct Projection {
        /// Sweeps over the contacts and elements in each substep. Left out, 2 to 4 as the error calls for.
        sweeps: Option<u32> = at_least(1.0).at_most(1000.0),
    }
}

impl BackendKind for Projection {
    fn build<const D: usize>(&self) -> Result<Arc<dyn Backend<D>>, Fault> {
        let mut backend = sinew_solvers::Projection::default();
        backend.sweeps = self.sweeps;
        Ok(Arc::new(backend))
    }
}
