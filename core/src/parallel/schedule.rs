//! Parallel Gauss-Seidel: tasks that share a particle take turns, in a fixed order of colours.
//!
//! The colours depend only on which particles each task uses, so one thread and many do the same
//! arithmetic in the same order on every particle. A task waits for its neighbours and no others.
//! Several rounds therefore cross a large scene together as a wave, while its data is in the cache.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::Executor;
use crate::CsrLists;
use crate::model::NONE;

/// An order in which tasks may run.
#[derive(Debug, Default)]
pub struct Schedule {
    /// The tasks that each shares a particle with.
    neighbours: CsrLists,
    /// How many of those go before it in a round.
    ahead: Vec<u32>,
    turns: Vec<Turn>,
    /// For each particle, the last task that uses it and the place in `earlier` of the one before.
    users: Vec<[u32; 2]>,
    earlier: Vec<[u32; 2]>,
}

/// How a task stands in a run.
#[derive(Debug, Default)]
struct Turn {
    /// The neighbours that must have their turn before its next.
    waits_for: AtomicU32,
    round: AtomicU32,
}

impl Schedule {
    /// Orders the tasks. `uses` lists the particles that a task reads or writes, repeats allowed.
    ///
    /// If it panics, as it does on a particle past the count, no task can run until it has been called
    /// again.
    pub fn plan<'t, T, I: Iterator<Item = u32>>(
        &mut self,
        particle_count: usize,
        tasks: &'t [T],
        uses: impl Fn(&'t T) -> I,
    ) {
        self.turns.clear();
        self.ahead.clear();
        self.earlier.clear();
        self.users.clear();
        self.users.resize(particle_count, [NONE; 2]);
        let (mut couples, mut met_by) = (Vec::new(), vec![NONE; tasks.len()]);
        for (task, index) in tasks.iter().zip(0..) {
            uses(task).for_each(|particle| {
                let mut user = self.users[particle as usize];
                if user[0] == NONE {
                    self.users[particle as usize][0] = index;
                } else if user[0] != index {
                    self.users[particle as usize] = [index, self.earlier.len() as u32];
                    self.earlier.push(user);
                    loop {
                        if std::mem::replace(&mut met_by[user[0] as usize], index) != index {
                            couples.extend([(index, user[0]), (user[0], index)]);
                        }
                        let Some(&before) = self.earlier.get(user[1] as usize) else { break };
                        user = before;
                    }
                }
            });
        }
        self.neighbours = CsrLists::new(tasks.len(), couples.iter().copied());
        self.turns.resize_with(tasks.len(), Turn::default);
        self.colour();
    }

    /// Gives each task the first colour that no earlier neighbour has. Taking turns by index instead
    /// would leave one long chain, and nothing for a second thread.
    fn colour(&mut self) {
        let (mut colours, mut taken_for) = (Vec::new(), vec![usize::MAX; self.turns.len()]);
        for (index, neighbours) in self.neighbours.iter().enumerate() {
            let taken = neighbours.iter().filter_map(|&other| colours.get(other as usize));
            taken.for_each(|&colour: &usize| taken_for[colour] = index);
            colours.extend(taken_for.iter().position(|&task| task != index));
        }
        self.ahead.extend(self.neighbours.iter().zip(&colours).map(|(neighbours, &own)| {
            neighbours.iter().filter(|&&other| colours[other as usize] < own).count() as u32
        }));
    }

    /// Calls `work` on every task in each of so many `rounds`, with the round and the particles'
    /// `values`. Returns the greatest of its results in the last round and 0.
    ///
    /// # Safety
    ///
    /// `work` must get and set only particles that were listed for its task in the last
    /// [`Self::plan`].
    pub unsafe fn run<T: Send, V: Copy + Send>(
        &mut self,
        exec: &Executor,
        rounds: u32,
        tasks: &mut [T],
        values: &mut [V],
        work: impl Fn(&mut T, u32, Shared<'_, V>) -> f64 + Sync,
    ) -> f64 {
        assert_eq!(tasks.len(), self.turns.len(), "the tasks are not the ones planned");
        assert_eq!(values.len(), self.users.len(), "the values are not the ones planned");
        for (turn, &ahead) in self.turns.iter_mut().zip(&self.ahead) {
            *turn = Turn { waits_for: ahead.into(), round: 0.into() };
        }
        let (tasks, values, greatest) =
            (Shared::new(tasks), Shared::new(values), AtomicU64::new(0));
        let first = (0..).zip(&self.ahead).filter(|&(_, &ahead)| ahead == 0 && rounds > 0);
        exec.cascade(first.map(|(index, _)| index).collect(), &|index, release| {
            let (turn, neighbours) = (&self.turns[index as usize], &self.neighbours[index]);
            let round = turn.round.fetch_add(1, Relaxed);
            // SAFETY: a task is released once for each round, when its last has ended. So no other
            // thread has this one, or is at work on a neighbour.
            let result = work(unsafe { &mut *tasks.pointer(index as usize) }, round, values);
            if round + 1 == rounds && result > 0.0 {
                // Positive numbers sort as their bits do.
                greatest.fetch_max(result.to_bits(), Relaxed);
            }
            // It waits for itself too, which releases one that has no neighbours.
            turn.waits_for.store(neighbours.len() as u32 + 1, Relaxed);
            for &next in neighbours.iter().chain([&index]) {
                let turn = &self.turns[next as usize];
                if turn.waits_for.fetch_sub(1, AcqRel) == 1 && turn.round.load(Relaxed) < rounds {
                    release(next);
                }
            }
        });
        f64::from_bits(greatest.into_inner())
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

    /// Random tasks. The first 40 share a particle, and the last shares none.
    fn tasks() -> Vec<Vec<u32>> {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut task = |index| {
            let uses: Vec<u32> = (0..4).map(|_| random.random_range(1..899)).collect();
            uses.into_iter().chain((index < 40).then_some(0)).collect()
        };
        (0..300).map(&mut task).chain([vec![899]]).collect()
    }

    /// An update whose outcome depends on the order.
    fn mix(task: &[u32], round: u32, get: impl Fn(u32) -> u64) -> u64 {
        task.iter()
            .fold(7 + u64::from(round), |sum, &particle| sum.wrapping_mul(31) ^ get(particle))
    }

    #[test]
    #[should_panic(expected = "the tasks are not the ones planned")]
    fn a_plan_that_panicked_runs_nothing() {
        let (mut schedule, mut tasks) = (Schedule::default(), [vec![3]]);
        schedule.plan(4, &tasks, |task| task.iter().copied());
        let too_few = || schedule.plan(2, &tasks, |task| task.iter().copied());
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(too_few)).is_err());
        // SAFETY: the work uses no particle.
        unsafe { schedule.run(&Executor::serial(), 1, &mut tasks, &mut [0; 2], |_, _, _| 0.0) };
    }

    #[test]
    fn any_number_of_threads_gives_what_plain_rounds_in_order_of_colour_do() {
        let (mut tasks, mut colours) = (tasks(), Vec::new());
        for task in &tasks {
            let clashes = |other: &Vec<u32>| other.iter().any(|particle| task.contains(particle));
            let is_free = |&new: &u32| {
                !tasks.iter().zip(&colours).any(|(other, &old)| old == new && clashes(other))
            };
            colours.push((0..).find(is_free).unwrap());
        }
        let mut order = Vec::from_iter(0..tasks.len());
        order.sort_by_key(|&index| colours[index]);
        let (mut expected, mut greatest) = ([1u64; 900], 0);
        for round in 0..5 {
            greatest = 0;
            for &index in &order {
                let sum = mix(&tasks[index], round, |particle| expected[particle as usize]);
                tasks[index].iter().for_each(|&particle| expected[particle as usize] = sum);
                greatest = greatest.max(sum % 1_000_000);
            }
        }

        let mut schedule = Schedule::default();
        schedule.plan(900, &tasks, |task| task.iter().copied());
        for threads in [1, 2, 5] {
            let (exec, mut values) = (Executor::new(threads).unwrap(), [1u64; 900]);
            let work = |task: &mut Vec<u32>, round, values: Shared<'_, u64>| {
                let sum = mix(task, round, |particle| values.get(particle));
                task.iter().for_each(|&particle| values.set(particle, sum));
                (sum % 1_000_000) as f64
            };
            // SAFETY: `work` uses only the task's own particles.
            let found = unsafe { schedule.run(&exec, 5, &mut tasks, &mut values, work) };
            assert_eq!((found, values), (greatest as f64, expected), "on {threads} threads");
        }
    }
}
