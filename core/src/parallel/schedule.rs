//! Parallel Gauss-Seidel: tasks that share a particle take turns, in a fixed order of colours.
//!
//! The colours depend only on which particles each task uses, so one thread and many do the same
//! arithmetic in the same order on every particle. A task waits for its neighbours and no others.
//! Several rounds therefore cross a large scene together as a wave, while its data is in the cache.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::{Executor, team};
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
    /// A bit for each task whose turn it is.
    ready: Vec<AtomicU64>,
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

/// The turns that are over in a run. If a thread panics it counts them all, so that no other waits for ever.
struct Tally<'a>(&'a AtomicUsize, usize);

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.store(self.1, Relaxed);
        }
    }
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
        let (tasks, values, greatest) =
            (Shared::new(tasks), Shared::new(values), AtomicU64::new(0));
        self.take_turns(exec, rounds, &|index, round| {
            // SAFETY: a task is ready once for each round, when its last has ended. So no other
            // thread has this one, or is at work on a neighbour.
            let result = work(unsafe { &mut *tasks.pointer(index) }, round, values);
            if round + 1 == rounds && result > 0.0 {
                // Positive numbers sort as their bits do.
                greatest.fetch_max(result.to_bits(), Relaxed);
            }
        });
        f64::from_bits(greatest.into_inner())
    }

    /// Calls `work` with each task's index and round, in its turn. A thread takes the first that is ready in its own
    /// stretch of the tasks, so it keeps to data that it has just used.
    fn take_turns(&mut self, exec: &Executor, rounds: u32, work: &(dyn Fn(usize, u32) + Sync)) {
        let count = self.turns.len();
        self.ready.clear();
        self.ready.resize_with(count.div_ceil(64), AtomicU64::default);
        for (index, &ahead) in self.ahead.iter().enumerate() {
            self.turns[index] = Turn { waits_for: ahead.into(), round: 0.into() };
            *self.ready[index / 64].get_mut() |= u64::from(ahead == 0) << (index % 64);
        }
        let (threads, over) = (exec.threads_for(count), AtomicUsize::new(0));
        exec.share(threads, &|seat| {
            let (tally, mut looks) = (Tally(&over, count * rounds as usize), 0u32);
            while tally.0.load(Relaxed) < tally.1 {
                let own = self.claim(seat % threads * count / threads);
                let Some(index) = own.or_else(|| self.claim(0)) else {
                    team::pause(looks);
                    looks = looks.saturating_add(1);
                    continue;
                };
                work(index, self.turns[index].round.fetch_add(1, Relaxed));
                self.pass_on(index as u32, rounds);
                tally.0.fetch_add(1, Relaxed);
                looks = 0;
            }
        });
    }

    /// Takes the earliest task that is ready, from the `first` on.
    fn claim(&self, first: usize) -> Option<usize> {
        for (place, word) in self.ready.iter().enumerate().skip(first / 64) {
            let wanted = u64::MAX << first.saturating_sub(64 * place);
            let mut bits = word.load(Relaxed) & wanted;
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                bits = word.fetch_and(!(1 << bit), Acquire) & wanted;
                if bits >> bit & 1 == 1 {
                    return Some(64 * place + bit);
                }
            }
        }
        None
    }

    /// Ends a task's turn. It waits for itself too, which makes one that has no neighbours ready again.
    fn pass_on(&self, index: u32, rounds: u32) {
        let neighbours = &self.neighbours[index];
        self.turns[index as usize].waits_for.store(neighbours.len() as u32 + 1, Relaxed);
        for next in neighbours.iter().chain([&index]).map(|&next| next as usize) {
            let turn = &self.turns[next];
            if turn.waits_for.fetch_sub(1, AcqRel) == 1 && turn.round.load(Relaxed) < rounds {
                self.ready[next / 64].fetch_or(1 << (next % 64), Release);
            }
        }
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
    #[should_panic(expected = "the seventh")]
    fn a_task_that_panics_leaves_no_thread_waiting_for_it() {
        let (mut schedule, mut tasks) = (Schedule::default(), Vec::from_iter(0..20));
        schedule.plan(21, &tasks, |&task| task..task + 2);
        let work = |task: &mut u32, _, _: Shared<'_, ()>| {
            assert!(*task != 7, "the seventh");
            0.0
        };
        // SAFETY: the work uses no particle.
        unsafe { schedule.run(&Executor::new(3).unwrap(), 4, &mut tasks, &mut [(); 21], work) };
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
