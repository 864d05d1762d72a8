//! Who sleeps, who is woken, and the seats that keep about P threads running.
//!
//! A running thread holds a seat, and gives it up to sleep. An outside caller brings its own. New
//! work wakes a thread only if a seat is free. A waiter whose sync is complete resumes at once, seat
//! or no seat: it may hold a lock that every seated thread is waiting for. The count of free seats
//! is then negative, until a helper finishes its job and retires.
//!
//! # No wake-up is lost
//! The bad interleaving: a thread finds no work; a worker pushes a job and sees no sleeper; the
//! thread sleeps. So the sleeper first sets `wanted`, fences, and then looks at every deque again,
//! while the worker first pushes, fences, and then reads `wanted`. One of them sees the other, and
//! that one [chooses](Sleep::choose) somebody to wake, who may be the sleeper itself.
//!
//! Only the push of a deque's oldest entry does this. A later one has an announced entry ahead
//! of it, and each thief that leaves entries behind wakes another. It could go unseen only if its
//! store stayed invisible during all those steals, and then only until the owner's next push or
//! pop. That costs time at worst, because an owner runs whatever is left in its deque.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::frame::Frame;
use super::sync::atomic::Ordering::{Relaxed, SeqCst};
use super::sync::atomic::{AtomicBool, fence};
use super::sync::{Mutex, Padded, lock};

pub(super) struct Sleep {
    /// Whether a seat is free and there is a thread to take it. Written under the lock.
    wanted: Padded<AtomicBool>,
    /// Whether more threads run than there are seats. Written under the lock.
    crowded: AtomicBool,
    state: Mutex<State>,
}

struct State {
    free_seats: isize,
    /// The latest last: its caches are the warmest.
    sleepers: Vec<Sleeper>,
    /// The stations of the threads that may yet be started.
    unstarted: Range<usize>,
    /// For how long seats had been free, in all, at `counted`.
    vacant: Duration,
    counted: Instant,
}

#[derive(Clone, Copy)]
pub(super) struct Sleeper {
    pub(super) station: usize,
    /// The address of the latch whose descendants it may run, or `None` if it may run anything.
    pub(super) only_under: Option<usize>,
}

/// Who has been given a seat, by station.
pub(super) enum Chosen {
    Sleeping(usize),
    Unstarted(usize),
}

impl Sleep {
    pub(super) fn new(seats: usize, threads: usize) -> Self {
        Self {
            wanted: Padded(AtomicBool::new(seats > 0 && threads > 0)),
            crowded: AtomicBool::new(false),
            state: Mutex::new(State {
                free_seats: seats as isize,
                sleepers: Vec::new(),
                unstarted: 0..threads,
                vacant: Duration::ZERO,
                counted: Instant::now(),
            }),
        }
    }

    fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let mut state = lock(&self.state);
        let now = Instant::now();
        let vacant = (now - state.counted) * state.free_seats.max(0) as u32;
        (state.vacant, state.counted) = (state.vacant + vacant, now);
        let result = change(&mut state);
        let anyone = !state.sleepers.is_empty() || !state.unstarted.is_empty();
        self.wanted.store(state.free_seats > 0 && anyone, Relaxed);
        self.crowded.store(state.free_seats < 0, Relaxed);
        result
    }

    #[inline]
    pub(super) fn is_work_wanted(&self) -> bool {
        self.wanted.load(Relaxed)
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.crowded.load(Relaxed)
    }

    /// For how long seats have been free, in all.
    pub(super) fn vacant_time(&self) -> Duration {
        self.change(|state| state.vacant)
    }

    /// Gives up the sleeper's seat. It must then look for work once more before it parks.
    pub(super) fn lie_down(&self, sleeper: Sleeper) {
        self.change(|state| {
            state.free_seats += 1;
            state.sleepers.push(sleeper);
        });
        // Partner: the fence in `Owner::settle`.
        fence(SeqCst);
    }

    /// Takes a seat for the sleeper at `station`, unless it was chosen and so has one.
    pub(super) fn get_up(&self, station: usize) {
        self.change(|state| {
            let is_it = |sleeper: &Sleeper| sleeper.station == station;
            if let Some(place) = state.sleepers.iter().rposition(is_it) {
                state.sleepers.remove(place);
                state.free_seats -= 1;
            }
        });
    }

    /// Gives a seat to a thread that may run a job of `frame`: a waiter if possible, so that spare
    /// threads stay spare. A job that is `ownerless` has no worker to fall back on, so its waiter
    /// is chosen even when no seat is free.
    pub(super) fn choose(&self, frame: Option<&Frame>, ownerless: bool) -> Option<Chosen> {
        self.change(|state| {
            let seated = state.free_seats > 0;
            let find = |latch| (state.sleepers.iter()).rposition(|it| it.only_under == latch);
            let waiter = (frame.filter(|_| seated || ownerless))
                .and_then(|frame| (frame.ancestors()).find_map(|it| find(Some(it.latch().addr()))));
            let chosen = match waiter.or_else(|| find(None).filter(|_| seated)) {
                Some(place) => Chosen::Sleeping(state.sleepers.remove(place).station),
                None if seated => Chosen::Unstarted(state.unstarted.next()?),
                None => return None,
            };
            state.free_seats -= 1;
            Some(chosen)
        })
    }

    /// Takes back the seat of a thread that could not be started.
    pub(super) fn forfeit(&self) {
        self.change(|state| state.free_seats += 1);
    }
}
