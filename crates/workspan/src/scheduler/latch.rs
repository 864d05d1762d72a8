//! How a sync learns that its stolen children are done.
//!
//! A latch counts the jobs that left its owner's deque, not those that were spawned, so a spawn
//! writes nothing that workers share. A thief counts its job while it still holds its claim; the
//! owner cannot find its deque empty before that claim ends, and so never sees too low a count.
//!
//! # No wake-up is lost
//! The bad interleaving: the owner sees a count of 1; the thief makes it 0 and sees no sleeper; the
//! owner sleeps. The count and the sleeping bit share a word that both change by read-modify-write,
//! so whichever comes second sees the other. A [`Parker`] remembers a wake-up that comes early.
//!
//! # A released latch is not touched
//! It lives on the owner's stack, and the owner may return the moment that the count is 0. So
//! [`Latch::release`] takes a raw pointer, and takes its own reference to the parker beforehand.

use std::ptr::NonNull;
use std::sync::{Arc, PoisonError};

use super::sync::atomic::AtomicUsize;
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use super::sync::{Condvar, Mutex, lock};

const SLEEPING: usize = 1;
const ONE_JOB: usize = 2;

pub(crate) struct Latch {
    state: AtomicUsize,
    /// `None` in an elided scope, which never waits.
    owner: Option<NonNull<Arc<Parker>>>,
}

impl Latch {
    /// # Safety
    /// `owner` must stay where it is until the latch's last job is released.
    #[inline]
    pub(crate) unsafe fn new(owner: Option<&Arc<Parker>>) -> Self {
        Self {
            state: AtomicUsize::new(0),
            owner: owner.map(NonNull::from),
        }
    }

    pub(super) fn add_job(&self) {
        self.state.fetch_add(ONE_JOB, Relaxed);
    }

    /// Whether every job is done. If so, their effects are visible.
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        // Partner: the `Release` in `release`.
        self.state.load(Acquire) < ONE_JOB
    }

    /// Calls `sleep`, unless the latch is open. If it opens meanwhile, the owner is unparked.
    pub(super) fn while_shut(&self, sleep: impl FnOnce()) {
        if self.state.fetch_or(SLEEPING, Relaxed) >= ONE_JOB {
            sleep();
        }
        self.state.fetch_and(!SLEEPING, Relaxed);
    }

    /// # Safety
    /// The caller holds one of the latch's jobs, and from here on treats the latch as freed.
    pub(super) unsafe fn release(latch: *const Self) {
        // SAFETY: the caller's job keeps the latch alive until the subtraction.
        let Self { state, owner } = unsafe { &*latch };
        // SAFETY: and so the parker too, as `new` was promised.
        let owner = owner.map(|owner| Arc::clone(unsafe { owner.as_ref() }));
        if state.fetch_sub(ONE_JOB, Release) == ONE_JOB | SLEEPING
            && let Some(owner) = owner
        {
            owner.unpark();
        }
    }
}

/// Where a thread sleeps. It is not `thread::park`, whose one token belongs to the user's code.
#[derive(Default)]
pub(crate) struct Parker {
    token: Mutex<bool>,
    changed: Condvar,
}

impl Parker {
    /// Waits for the token, and takes it. It may be a stale one, so callers loop.
    pub(super) fn park(&self) {
        let mut token = lock(&self.token);
        while !std::mem::take(&mut *token) {
            token = (self.changed.wait(token)).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub(super) fn unpark(&self) {
        *lock(&self.token) = true;
        self.changed.notify_one();
    }
}
