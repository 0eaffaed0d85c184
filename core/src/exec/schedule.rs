//! Parallel Gauss-Seidel: tasks that share no particle run together, in a fixed order of colours.
//!
//! The colours depend only on which particles each task uses, so one thread and many do the same
//! arithmetic in the same order on every particle.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::Executor;

/// Colours that fit in a particle's mask. A task that finds them all taken runs alone, at the end.
const COLOURS: usize = u32::BITS as usize;

/// An order in which tasks may run.
#[derive(Debug, Default)]
pub struct Schedule {
    /// Each task's colour and index, sorted.
    order: Vec<(usize, usize)>,
    /// The colours that use each particle.
    masks: Vec<u32>,
}

impl Schedule {
    /// Colours the tasks. `uses` lists the particles that a task reads or writes, repeats allowed.
    pub fn plan<'t, T, I: Iterator<Item = u32>>(
        &mut self,
        particle_count: usize,
        tasks: &'t [T],
        uses: impl Fn(&'t T) -> I,
    ) {
        self.order.clear();
        self.masks.clear();
        self.masks.resize(particle_count, 0);
        for (index, task) in tasks.iter().enumerate() {
            let taken = uses(task).fold(0, |taken, particle| taken | self.masks[particle as usize]);
            let colour = taken.trailing_ones() as usize;
            if colour < COLOURS {
                uses(task).for_each(|particle| self.masks[particle as usize] |= 1 << colour);
                self.order.push((colour, index));
            } else {
                self.order.push((COLOURS + index, index));
            }
        }
        self.order.sort_unstable();
    }

    /// Calls `work` on every task with access to the particles' `values`, and returns the greatest
    /// of its results and 0.
    ///
    /// # Safety
    ///
    /// `work` must get and set only particles that were listed for its task in the last
    /// [`Self::plan`].
    pub unsafe fn run<T: Send, V: Copy + Send>(
        &self,
        exec: &Executor,
        tasks: &mut [T],
        values: &mut [V],
        work: impl Fn(&mut T, Shared<'_, V>) -> f64 + Sync,
    ) -> f64 {
        assert_eq!(tasks.len(), self.order.len(), "the tasks are not the ones planned");
        assert_eq!(values.len(), self.masks.len(), "the values are not the ones planned");
        let (tasks, values) = (Shared::new(tasks), Shared::new(values));
        let mut greatest: f64 = 0.0;
        for colour in self.order.chunk_by(|a, b| a.0 == b.0) {
            let result = exec.greatest(colour.len(), |index| {
                // SAFETY: `order` holds each task once, so no other thread has this one.
                work(unsafe { &mut *tasks.pointer(colour[index].1) }, values)
            });
            greatest = greatest.max(result);
        }
        greatest
    }
}

/// The particles' values, as a task of a [`Schedule`] sees them.
pub struct Shared<'a, V> {
    first: *mut V,
    len: usize,
    borrow: PhantomData<&'a mut [V]>,
}

// SAFETY: a `Shared` exists only inside `Schedule::run`, whose caller promises that tasks running
// together use different items. Each item is then moved between threads, never shared.
unsafe impl<V: Send> Sync for Shared<'_, V> {}

impl<V> Clone for Shared<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Shared<'_, V> {}

impl<'a, V> Shared<'a, V> {
    fn new(values: &'a mut [V]) -> Self {
        Self { first: values.as_mut_ptr(), len: values.len(), borrow: PhantomData }
    }

    #[inline]
    fn pointer(self, index: usize) -> *mut V {
        debug_assert!(index < self.len);
        self.first.wrapping_add(index)
    }
}

impl<V: Copy> Shared<'_, V> {
    /// Reads a particle's value.
    #[inline]
    pub fn get(self, particle: u32) -> V {
        // SAFETY: the particle was planned, so it is in bounds and no other running task uses it.
        unsafe { self.pointer(particle as usize).read() }
    }

    /// Writes a particle's value.
    #[inline]
    pub fn set(self, particle: u32, value: V) {
        // SAFETY: as in `get`.
        unsafe { self.pointer(particle as usize).write(value) }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Random tasks, the first 40 of which share a particle and so use up the colours.
    fn tasks() -> Vec<Vec<u32>> {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut task = |index| {
            let uses: Vec<u32> = (0..6).map(|_| random.random_range(1..400)).collect();
            uses.into_iter().chain((index < 40).then_some(0)).collect()
        };
        (0..300).map(&mut task).collect()
    }

    #[test]
    fn tasks_of_one_colour_share_no_particle() {
        let (tasks, mut schedule) = (tasks(), Schedule::default());
        schedule.plan(400, &tasks, |task| task.iter().copied());
        assert!(schedule.order.iter().any(|&(colour, _)| colour >= COLOURS));
        assert!(schedule.order.chunk_by(|a, b| a.0 == b.0).any(|colour| colour.len() > 10));
        for &(colour, a) in &schedule.order {
            for &(_, b) in schedule.order.iter().filter(|&&(c, b)| c == colour && b != a) {
                assert!(tasks[a].iter().all(|particle| !tasks[b].contains(particle)));
            }
        }
    }

    #[test]
    fn order_dependent_updates_agree_on_any_thread_count() {
        let run = |threads| {
            let (mut tasks, mut schedule, mut values) = (tasks(), Schedule::default(), [1u64; 400]);
            schedule.plan(400, &tasks, |task| task.iter().copied());
            let mix = |task: &mut Vec<u32>, values: Shared<'_, u64>| {
                let sum = task.iter().fold(7u64, |sum, &p| sum.wrapping_mul(31) ^ values.get(p));
                task.iter().for_each(|&particle| values.set(particle, sum));
                0.0
            };
            // SAFETY: `mix` uses only the task's own particles.
            unsafe { schedule.run(&Executor::new(threads).unwrap(), &mut tasks, &mut values, mix) };
            values
        };
        assert_ne!(run(1), [1; 400]);
        assert_eq!([run(2), run(5)], [run(1); 2]);
    }
}
