//! A thread's newest forks, which it keeps to itself in a list on its own stack. Pushing and popping
//! one takes no fence and touches no line that thieves watch.
//!
//! The list is *open* only while an older entry waits in the deque. Any steal shuts it, and the
//! owner's next push or pop then moves the whole list to the deque. If the owner is slow to come, a
//! starved thief does that for it.
//!
//! # No fork is published after its owner has taken it back
//! The bad interleaving: the owner unlinks a fork and reads that the list is open, while a thief
//! shuts the list and still reads the fork as its newest. Each therefore writes, passes a barrier and
//! only then reads, so at least one sees the other. The owner's is [`barrier::light`], which is free,
//! and the thief's [`barrier::heavy`]. An owner that finds the list shut waits for the thief's lock
//! before it goes on, so all the forks that the thief walks stay alive.

use std::ptr::{self, NonNull};

use super::barrier;
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use super::sync::atomic::{AtomicBool, AtomicPtr};

/// An entry that the function which pushed it will pop.
#[repr(C)]
pub(super) struct Linked<T> {
    pub(super) entry: T,
    /// The entry before it, or null; or [`Self::PUBLIC`] once it is in the deque.
    older: AtomicPtr<Self>,
}

impl<T> Linked<T> {
    const PUBLIC: *mut Self = ptr::dangling_mut();
}

pub(super) struct Private<T> {
    /// Written by the owner only, with `Release` for the `Acquire` in [`Self::unpublished`].
    newest: AtomicPtr<Linked<T>>,
    /// Set by the owner; cleared by anyone.
    is_open: AtomicBool,
}

impl<T> Private<T> {
    #[cfg(not(loom))]
    pub(super) const fn new() -> Self {
        Self {
            newest: AtomicPtr::new(ptr::null_mut()),
            is_open: AtomicBool::new(false),
        }
    }

    #[cfg(loom)]
    pub(super) fn new() -> Self {
        Self {
            newest: AtomicPtr::default(),
            is_open: AtomicBool::default(),
        }
    }

    /// Makes `entry` ready to be the next push.
    #[inline(always)]
    pub(super) fn link(&self, entry: T) -> Linked<T> {
        let older = AtomicPtr::new(self.newest.load(Relaxed));
        Linked { entry, older }
    }

    /// Returns whether the entry may stay private. Otherwise the caller must publish it, or
    /// [`clear`](Self::clear) a list that no deque knows.
    ///
    /// # Safety
    /// The entry has just been [linked](Self::link), and stays where it is until it is popped.
    #[inline(always)]
    #[must_use]
    pub(super) unsafe fn push(&self, entry: NonNull<Linked<T>>) -> bool {
        self.set_newest(entry.as_ptr())
    }

    /// Takes back the newest entry. If it returns false, the caller must [`restore`](Self::restore)
    /// the entry, and pop it from the deque instead.
    ///
    /// # Safety
    /// `entry` is the last that was pushed and has not been popped.
    #[inline(always)]
    #[must_use]
    pub(super) unsafe fn pop(&self, entry: NonNull<Linked<T>>) -> bool {
        // SAFETY: its pusher keeps it in place.
        let older = unsafe { entry.as_ref() }.older.load(Relaxed);
        older != Linked::PUBLIC && self.set_newest(older)
    }

    /// Undoes a pop that failed. Inside `pop`, it would cost each join a saved register.
    ///
    /// # Safety
    /// As for that pop.
    #[inline]
    pub(super) unsafe fn restore(&self, entry: NonNull<Linked<T>>) {
        // In an open list it failed because the entry was public, and changed nothing.
        if !self.is_open.load(Relaxed) {
            self.newest.store(entry.as_ptr(), Release);
        }
    }

    /// Returns whether the list is still open, in which case any thief to come will see the change.
    #[inline(always)]
    fn set_newest(&self, entry: *mut Linked<T>) -> bool {
        self.newest.store(entry, Release);
        // Partner: the heavy barrier in `Self::stop_owner`.
        barrier::light();
        self.is_open.load(Relaxed)
    }

    /// Whether it has no entries, not even such as a thief has published.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.newest.load(Relaxed).is_null()
    }

    /// Forgets the entries. Only the owner may, and only when no thief can reach the list.
    #[inline]
    pub(super) fn clear(&self) {
        self.newest.store(ptr::null_mut(), Release);
    }

    #[inline]
    pub(super) fn set_open(&self, is_open: bool) {
        self.is_open.store(is_open, Relaxed);
    }

    /// Sends the owner's next push or pop to the deque. Returns false if the system refuses.
    #[must_use]
    pub(super) fn stop_owner(&self) -> bool {
        self.set_open(false);
        // Partner: the light barrier in `Self::set_newest`.
        barrier::heavy()
    }

    /// The entries that are not in the deque, newest first.
    ///
    /// # Safety
    /// The caller is the owner; or it has [stopped](Self::stop_owner) the owner, and holds the
    /// deque's lock for as long as it uses the result.
    #[inline]
    pub(super) unsafe fn unpublished(&self) -> Unpublished<T> {
        Unpublished(self.newest.load(Acquire))
    }
}

/// A walk down a list whose entries cannot be popped meanwhile.
pub(super) struct Unpublished<T>(*mut Linked<T>);

impl<T> Unpublished<T> {
    /// The next entry, and its link.
    #[inline]
    fn step(&mut self) -> Option<(NonNull<T>, &AtomicPtr<Linked<T>>)> {
        let entry = NonNull::new(self.0)?;
        // SAFETY: as `Private::unpublished` was promised.
        let link = &unsafe { entry.as_ref() }.older;
        self.0 = Some(link.load(Relaxed)).filter(|&older| older != Linked::PUBLIC)?;
        Some((entry.cast(), link))
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        Self(self.0).step().is_none()
    }

    pub(super) fn count(&self) -> u64 {
        let mut walk = Self(self.0);
        std::iter::from_fn(|| walk.step().map(|_| 1)).sum()
    }

    /// Marks the next entry as public. The caller must put it in the deque.
    #[inline]
    pub(super) fn take(&mut self) -> Option<NonNull<T>> {
        let (entry, link) = self.step()?;
        link.store(Linked::PUBLIC, Relaxed);
        Some(entry)
    }
}
