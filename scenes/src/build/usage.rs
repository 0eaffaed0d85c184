//! What building a scene's tables has used, which is counted towards the limits.
//!
//! Each table's share is kept, so that it can be taken out of the total when the table is built again.

use std::cell::Cell;

use crate::Fault;

/// Something whose use is counted.
#[derive(Clone, Copy)]
pub(crate) enum Resource {
    Particles,
    Links,
    /// Particles that tables have searched.
    Searched,
    /// Particles that `remove` inputs name.
    Removed,
    /// Looks at the strength of gravity. A table that took none need not follow a change of it.
    Gravity,
}

/// A count for each resource.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage([u64; Resource::Gravity as usize + 1]);

impl Usage {
    pub fn depends_on_gravity(self) -> bool {
        self.0[Resource::Gravity as usize] > 0
    }

    fn without(self, share: Self) -> Self {
        Self(std::array::from_fn(|k| self.0[k] - share.0[k]))
    }
}

/// The running total.
#[derive(Debug, Default)]
pub(crate) struct Meter(Cell<Usage>);

impl Meter {
    pub fn starting_at(total: Usage) -> Self {
        Self(Cell::new(total))
    }

    pub fn total(&self) -> Usage {
        self.0.get()
    }

    /// Counts `amount` more, and returns the new total.
    pub fn charge(&self, resource: Resource, amount: u64) -> u64 {
        let mut total = self.total();
        total.0[resource as usize] = total.0[resource as usize].saturating_add(amount);
        self.0.set(total);
        total.0[resource as usize]
    }

    pub fn refund(&self, share: Usage) {
        self.0.set(self.total().without(share));
    }

    /// Builds one table, and gives its share too. One that fails adds nothing to the world, but its
    /// searches have still been made.
    pub fn measure<T>(
        &self,
        build: impl FnOnce() -> Result<T, Fault>,
    ) -> Result<(T, Usage), Fault> {
        let before = self.total();
        let outcome = build();
        let mut share = self.total().without(before);
        if outcome.is_err() {
            share.0[Resource::Searched as usize] = 0;
            self.refund(share);
        }
        Ok((outcome?, share))
    }
}
