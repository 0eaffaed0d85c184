//! The one door to parallel work.
//!
//! Work is cut into pieces whose size never depends on the thread count, and results are joined in
//! index order, so the thread count changes the time and nothing else.

mod schedule;

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rayon::{Scope, ThreadPool, ThreadPoolBuilder};
pub use schedule::{Schedule, Shared};

use crate::Refusal;
use crate::limits::MAX_THREADS;

/// Work on a number, with the means to release more.
type Cascade<'a> = dyn Fn(u32, &mut dyn FnMut(u32)) + Sync + 'a;

/// Runs pieces of work on a fixed set of threads. Clones share the threads.
#[derive(Clone, Debug)]
pub struct Executor {
    pool: Option<Arc<ThreadPool>>,
}

impl Executor {
    /// An executor with this many threads. With one, work runs on the caller's.
    pub fn new(threads: usize) -> Result<Self, Refusal> {
        let refusal = |message: String| Refusal::new(&[], message);
        match threads {
            1 => Ok(Self::serial()),
            2..=MAX_THREADS => match ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => Ok(Self { pool: Some(Arc::new(pool)) }),
                Err(error) => Err(refusal(format!("cannot start {threads} threads: {error}"))),
            },
            _ => Err(refusal(format!("threads must be from 1 to the limit of {MAX_THREADS}"))),
        }
    }

    /// An executor that runs everything on the caller's thread.
    pub fn serial() -> Self {
        Self { pool: None }
    }

    /// Runs `work` on one of the threads. Handing out pieces is cheapest from there, and the memory
    /// that it frees can be used again by them.
    pub fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        let (mut work, mut result) = (Some(work), None);
        self.install(&mut || result = work.take().map(|work| work()));
        result.expect("the work has run")
    }

    // This and the next have no generics, so that rayon's code is generated once.
    fn install(&self, work: &mut (dyn FnMut() + Send)) {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn spread(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        self.install(&mut || (0..count).into_par_iter().with_max_len(1).for_each(work));
    }

    /// Calls `work` with each run of `size` items and the index of its first, and returns the
    /// results in order.
    pub fn chunks<T: Send, R: Send>(
        &self,
        items: &mut [T],
        size: usize,
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        let is_shared = self.pool.is_some() && items.len() > size;
        if !is_shared {
            let mut results = Vec::with_capacity(items.len().div_ceil(size));
            for (index, chunk) in items.chunks_mut(size).enumerate() {
                results.push(work(index * size, chunk));
            }
            return results;
        }
        // Each piece is locked once, by the thread that takes it.
        let pieces = Vec::from_iter(items.chunks_mut(size).map(|chunk| Mutex::new((chunk, None))));
        self.spread(pieces.len(), &|index| {
            let (chunk, result) = &mut *pieces[index].lock().expect("no piece is taken twice");
            *result = Some(work(index * size, chunk));
        });
        pieces.into_iter().filter_map(|piece| piece.into_inner().ok()?.1).collect()
    }

    /// Calls `work` with each of the `first` numbers, and with each that it releases. A thread takes the
    /// latest that it has released, whose data is likely still in its cache.
    fn cascade(&self, mut first: Vec<u32>, work: &Cascade<'_>) {
        fn spread<'s>(scope: &Scope<'s>, number: u32, work: &'s Cascade<'s>) {
            let mut next = Some(number);
            while let Some(number) = next.take() {
                work(number, &mut |released| {
                    if let Some(other) = next.replace(released) {
                        scope.spawn(move |scope| spread(scope, other, work));
                    }
                });
            }
        }
        first.reverse();
        match &self.pool {
            Some(pool) if first.len() > 1 => pool.scope(|scope| {
                first
                    .iter()
                    .for_each(|&number| scope.spawn(move |scope| spread(scope, number, work)));
            }),
            _ => {
                while let Some(number) = first.pop() {
                    work(number, &mut |released| first.push(released));
                }
            }
        }
    }

    /// Calls `work` with each item and its index. An item should be tens of microseconds of work.
    pub fn each<T: Send>(&self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        self.chunks(items, 1, |index, chunk| work(index, &mut chunk[0]));
    }

    /// Calls `work` with each run of `size` indices below `count`, and returns the results in order.
    pub fn ranges<R: Send>(
        &self,
        count: usize,
        size: usize,
        work: impl Fn(std::ops::Range<usize>) -> R + Sync,
    ) -> Vec<R> {
        self.chunks(&mut vec![(); count], size, |first, chunk| work(first..first + chunk.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_that_depends_on_order_is_the_same_on_any_thread_count() {
        let sum = |threads| {
            let part = |range: std::ops::Range<usize>| range.map(|i| 1.0 / (i + 1) as f64).sum();
            let parts: Vec<f64> = Executor::new(threads).unwrap().ranges(100_000, 97, part);
            parts.iter().sum::<f64>()
        };
        assert!((sum(1) - 12.090_146_129_863).abs() < 1e-9, "the harmonic number");
        assert_eq!([sum(2), sum(5)], [sum(1); 2]);
    }

    #[test]
    fn thread_counts_outside_the_limit_are_refused() {
        assert!(Executor::new(0).is_err() && Executor::new(MAX_THREADS + 1).is_err());
    }
}
