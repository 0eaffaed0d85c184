//! Threads that join in whatever job is open.
//!
//! A substep has dozens of jobs, most of them tens of microseconds long, and waking a thread takes as long. So a helper
//! watches for the next job before it sleeps. Whoever opens a job works on it too, and waits for no helper that has not
//! begun, so one that comes late costs nothing.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle, Thread};

/// A thread with nothing to do looks this often, for some microseconds in all, ...
const SPINS: u32 = 128;

/// ... and then this often more, offering its core to other threads in between.
const YIELDS: u32 = 1000;

thread_local! {
    /// A helper's number, from 1.
    static SEAT: Cell<usize> = const { Cell::new(0) };
}

/// Work for several threads, each of which is told its seat. It returns when it finds nothing more to begin.
pub(super) type Work<'a> = dyn Fn(usize) + Sync + 'a;

struct Job<'a> {
    work: &'a Work<'a>,
    /// How many helpers are at it.
    inside: AtomicUsize,
    owner: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    fn take_part(&self) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (self.work)(SEAT.get()))) {
            *lock(&self.panic) = Some(panic);
        }
    }
}

/// A job, and how many more helpers it has room for.
#[derive(Debug)]
struct Notice(*const Job<'static>, usize);

// SAFETY: a job is `Sync`, and outlives its notice.
unsafe impl Send for Notice {}

#[derive(Debug, Default)]
struct Lists {
    notices: Vec<Notice>,
    sleepers: Vec<Thread>,
}

#[derive(Debug, Default)]
struct Board {
    lists: Mutex<Lists>,
    /// Whether there are notices. It can be watched without the lock.
    has_notices: AtomicBool,
    is_closed: AtomicBool,
}

/// No lock is held during work, so a panic leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits a moment, after so many `looks` that found nothing.
pub(super) fn pause(looks: u32) {
    if looks < SPINS { std::hint::spin_loop() } else { thread::yield_now() }
}

impl Board {
    /// Takes part in the latest job, and says whether there was one.
    fn help(&self) -> bool {
        let mut lists = lock(&self.lists);
        let Some(Notice(job, room)) = lists.notices.last_mut() else { return false };
        // SAFETY: its owner takes the notice down under this lock, and then waits until no helper is inside.
        let job = unsafe { &**job };
        job.inside.fetch_add(1, Relaxed);
        *room -= 1;
        lists.notices.retain(|it| it.1 > 0);
        self.has_notices.store(!lists.notices.is_empty(), Relaxed);
        drop(lists);
        job.take_part();
        let owner = job.owner.clone();
        job.inside.fetch_sub(1, Release);
        owner.unpark();
        true
    }

    /// Helps with any jobs until it `is_done`. Whatever makes that so must unpark this thread.
    fn help_until(&self, is_done: impl Fn() -> bool) {
        let mut looks = 0;
        while !is_done() {
            if self.has_notices.load(Relaxed) && self.help() {
                looks = 0;
            } else if looks < SPINS + YIELDS {
                pause(looks);
                looks += 1;
            } else {
                let (mut lists, own) = (lock(&self.lists), thread::current());
                if lists.notices.is_empty() {
                    lists.sleepers.push(own.clone());
                    drop(lists);
                    thread::park();
                    lock(&self.lists).sleepers.retain(|it| it.id() != own.id());
                }
                looks = 0;
            }
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Team {
    board: Arc<Board>,
    helpers: Vec<JoinHandle<()>>,
}

impl Team {
    /// One of so many `threads`, counting the caller's.
    pub fn new(threads: usize) -> io::Result<Self> {
        let mut team = Self::default();
        for seat in 1..threads {
            let board = team.board.clone();
            team.helpers.push(thread::Builder::new().spawn(move || {
                SEAT.set(seat);
                board.help_until(|| board.is_closed.load(Acquire));
            })?);
        }
        Ok(team)
    }

    pub fn threads(&self) -> usize {
        self.helpers.len() + 1
    }

    /// Runs `work` on this thread, and on any that are idle, up to so many `threads` in all. A panic in any comes out here.
    pub fn share(&self, threads: usize, work: &Work<'_>) {
        let (board, room) = (&*self.board, threads.max(2) - 1);
        let job = Job { work, inside: 0.into(), owner: thread::current(), panic: None.into() };
        let address = std::ptr::from_ref(&job).cast();
        let mut lists = lock(&board.lists);
        lists.notices.push(Notice(address, room));
        let asleep = lists.sleepers.len().saturating_sub(room);
        lists.sleepers.drain(asleep..).for_each(|sleeper| sleeper.unpark());
        board.has_notices.store(true, Relaxed);
        drop(lists);

        job.take_part();
        let mut lists = lock(&board.lists);
        lists.notices.retain(|it| it.0 != address);
        board.has_notices.store(!lists.notices.is_empty(), Relaxed);
        drop(lists);
        board.help_until(|| job.inside.load(Acquire) == 0);
        if let Some(panic) = lock(&job.panic).take() {
            resume_unwind(panic);
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.board.is_closed.store(true, Release);
        self.helpers.iter().for_each(|helper| helper.thread().unpark());
        self.helpers.drain(..).for_each(|helper| drop(helper.join()));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn helpers_that_have_gone_to_sleep_come_to_the_next_job() {
        let team = Team::new(3).unwrap();
        for _ in 0..2 {
            while lock(&team.board.lists).sleepers.len() < 2 {
                thread::yield_now();
            }
            let (all_in, seats) = (Barrier::new(3), AtomicUsize::new(0));
            team.share(3, &|seat| {
                all_in.wait();
                seats.fetch_add(1 << seat, Relaxed);
            });
            assert_eq!(seats.into_inner(), 0b111);
        }
    }

    #[test]
    fn a_helpers_panic_comes_out_in_the_caller_and_the_team_goes_on() {
        let (team, both_in) = (Team::new(2).unwrap(), Barrier::new(2));
        for _ in 0..2 {
            let work = |seat| {
                both_in.wait();
                assert!(seat == 0, "a helper");
            };
            let panic = catch_unwind(AssertUnwindSafe(|| team.share(2, &work))).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&"a helper"));
        }
    }
}
