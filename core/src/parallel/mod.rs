//! The one door to parallel work.
//!
//! Work is cut into pieces whose size never depends on the thread count, and results are joined in
//! index order, so the thread count changes the time and nothing else.

mod schedule;
mod team;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

pub use schedule::{Schedule, Shared};
use team::Team;

use crate::Refusal;
use crate::limits::MAX_THREADS;

/// Most stretches that the pieces of a job are divided into. More threads than this share them.
const STRETCHES: usize = 16;

/// How many pieces of a stretch have been taken. It has a cache line to itself.
#[derive(Default)]
#[repr(align(64))]
struct Cursor(AtomicUsize);

/// Runs pieces of work on a fixed set of threads. Clones share the threads.
#[derive(Clone, Debug)]
pub struct Executor {
    team: Option<Arc<Team>>,
}

impl Executor {
    /// An executor with this many threads, one of which is the caller's.
    pub fn new(threads: usize) -> Result<Self, Refusal> {
        let refusal = |message: String| Refusal::new(&[], message);
        match threads {
            1 => Ok(Self::serial()),
            2..=MAX_THREADS => match Team::new(threads) {
                Ok(team) => Ok(Self { team: Some(Arc::new(team)) }),
                Err(error) => Err(refusal(format!("cannot start {threads} threads: {error}"))),
            },
            _ => Err(refusal(format!("threads must be from 1 to the limit of {MAX_THREADS}"))),
        }
    }

    /// An executor that runs everything on the caller's thread.
    pub fn serial() -> Self {
        Self { team: None }
    }

    /// How many threads a job of so many `pieces` can use.
    fn threads_for(&self, pieces: usize) -> usize {
        self.team.as_ref().map_or(1, |team| team.threads().min(pieces).max(1))
    }

    /// Runs `work` on up to so many `threads` at once, and tells each its seat.
    fn share(&self, threads: usize, work: &team::Work<'_>) {
        match &self.team {
            Some(team) if threads > 1 => team.share(threads, work),
            _ => work(0),
        }
    }

    /// Calls `work` with each index below `count`. A thread begins with the same stretch of them each time, whose
    /// data is likely still in its cache, and then helps with the others.
    fn spread(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        let threads = self.threads_for(count);
        let (stretches, cursors) = (threads.min(STRETCHES), <[Cursor; STRETCHES]>::default());
        self.share(threads, &|seat| {
            for stretch in (seat..seat + stretches).map(|it| it % stretches) {
                let [first, end] = [stretch, stretch + 1].map(|it| it * count / stretches);
                std::iter::repeat_with(|| first + cursors[stretch].0.fetch_add(1, Relaxed))
                    .take_while(|&index| index < end)
                    .for_each(work);
            }
        });
    }

    /// Calls `work` with each run of `size` items and the index of its first, and returns the
    /// results in order.
    pub fn chunks<T: Send, R: Send>(
        &self,
        items: &mut [T],
        size: usize,
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        let is_shared = self.team.is_some() && items.len() > size;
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
    fn jobs_inside_jobs_from_several_callers_each_run_every_piece_once() {
        let exec = Executor::new(4).unwrap();
        let call = || {
            let mut rows = vec![[0; 40]; 9];
            for _ in 0..50 {
                exec.each(&mut rows, |row, cells| exec.each(cells, |i, cell| *cell += row * i));
            }
            assert!((0..9).all(|row| (0..40).all(|i| rows[row][i] == 50 * row * i)));
        };
        std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(call))));
    }

    #[test]
    fn thread_counts_outside_the_limit_are_refused() {
        assert!(Executor::new(0).is_err() && Executor::new(MAX_THREADS + 1).is_err());
    }
}
