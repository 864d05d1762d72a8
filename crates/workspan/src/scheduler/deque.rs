//! The THE deque of Frigo, Leiserson and Randall ("The implementation of the Cilk-5 multithreaded
//! language", 1998), on a growing buffer, with a private part that needs no fence.
//!
//! ```text
//!          head            split               tail
//!  stolen   |    public      |     private       |   free
//! ```
//!
//! # No entry is taken twice
//! The bad interleaving: the owner lowers `tail` and reads an old `head`, while a thief raises
//! `head` and reads an old `tail`. Each therefore writes, fences and only then reads, so at least
//! one sees the other. An owner that sees a thief waits for the lock, which every thief holds, and
//! looks again. The buffer is replaced under that lock too, so no thief reads a stale one.
//!
//! Thieves stop at `split`, so above it the owner skips the fence and never reads `head`. A starved
//! thief raises `split` itself. That is the same race, on `tail` and `split`, and it is settled by
//! [`barrier::heavy`] against [`barrier::light`]. Without them, every entry is public.
//!
//! # Nothing lies above a private entry when its join ends
//! A scope's task may outlive the join that spawned it, so it is always public, and `split` never
//! falls below it or below `head`. A join whose entry is still private thus knows, without
//! looking, that the entry is the newest.
//!
//! # The gate
//! A push that reaches `gate` must [`settle`](Owner::settle). An open gate marks the buffer's end. It
//! is shut (0) while fewer than [`WINDOW`] entries wait, and by every steal, so that one comparison
//! covers growing, publishing and waking.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::barrier;
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use super::sync::atomic::{AtomicPtr, AtomicU64, fence};
use super::sync::{Mutex, MutexGuard, Padded, lock};

/// How many of the oldest entries the owner keeps public, and announces as it pushes them.
const WINDOW: u64 = if cfg!(loom) { 1 } else { 2 };
const FIRST_CAPACITY: u64 = if cfg!(loom) { 4 } else { 256 };
/// The index of the first entry. It is not 0, because a pop of an empty deque steps below `head`.
const START: u64 = 1;
const ALL_PUBLIC: u64 = u64::MAX;
const SHUT: u64 = 0;

/// The slots from index `first` on. Indices never wrap.
struct Buffer<T> {
    first: u64,
    slots: Vec<AtomicPtr<T>>,
}

impl<T> Buffer<T> {
    fn new(first: u64, capacity: u64) -> Self {
        let slots = (0..capacity).map(|_| AtomicPtr::default()).collect();
        Self { first, slots }
    }

    fn slot(&self, index: u64) -> &AtomicPtr<T> {
        &self.slots[(index - self.first) as usize]
    }

    /// Where the slot of index 0 would be.
    fn origin(&self) -> *const AtomicPtr<T> {
        self.slots.as_ptr().wrapping_sub(self.first as usize)
    }
}

#[repr(C)]
pub(crate) struct Deque<T> {
    /// Written by the owner, always with `Release`, for the `Acquire` in [`Claim::reach`].
    tail: AtomicU64,
    /// Opened by the owner; shut by anyone.
    gate: AtomicU64,
    /// Written under the lock. Thieves only raise it, and never to `ALL_PUBLIC`.
    split: AtomicU64,
    /// The owner's own copies of the buffer's origin, and of the index past its last slot.
    origin: Cell<*const AtomicPtr<T>>,
    end: Cell<u64>,
    /// Written by thieves under the lock, with `Release`, for the `Acquire` in [`Owner::pop`].
    head: Padded<AtomicU64>,
    buffer: Mutex<Buffer<T>>,
}

// SAFETY: only `Owner` touches the cells, and its maker promises that there is one at a time.
unsafe impl<T> Sync for Deque<T> {}
// SAFETY: `origin` is derived from the buffer, which moves with it.
unsafe impl<T> Send for Deque<T> {}

/// How hard a thief tries.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Effort {
    /// It takes only public entries, and gives way to other thieves.
    Polite,
    /// It makes private entries public.
    Starved,
    /// It also waits for the lock, so that it misses nothing.
    Thorough,
}

impl<T> Deque<T> {
    pub(super) fn new() -> Self {
        let buffer = Buffer::new(START, FIRST_CAPACITY);
        Self {
            tail: AtomicU64::new(START),
            gate: AtomicU64::new(SHUT),
            split: AtomicU64::new(ALL_PUBLIC),
            origin: Cell::new(buffer.origin()),
            end: Cell::new(START + FIRST_CAPACITY),
            head: Padded(AtomicU64::new(START)),
            buffer: Mutex::new(buffer),
        }
    }

    /// # Safety
    /// Until the handle and its copies are gone, no other thread may own the deque.
    #[inline(always)]
    pub(super) unsafe fn owner(&self) -> Owner<'_, T> {
        Owner(self, PhantomData)
    }

    /// How many entries there were a moment ago.
    pub(super) fn len(&self) -> u64 {
        (self.tail.load(Relaxed)).saturating_sub(self.head.load(Relaxed))
    }

    /// Claims the oldest entry, if there is one that this much effort reaches.
    pub(super) fn claim(&self, effort: Effort) -> Option<Claim<'_, T>> {
        let buffer = match effort {
            // Another thief's claim hides entries that it may yet give back.
            Effort::Thorough => lock(&self.buffer),
            _ if self.len() == 0 => return None,
            _ => self.buffer.try_lock().ok()?,
        };
        let (head, tail) = (self.head.load(Relaxed), self.tail.load(Relaxed));
        let hidden = self.split.load(Relaxed) <= head;
        if tail <= head || hidden && (effort == Effort::Polite || !self.force_split(tail)) {
            return None;
        }
        let mut claim = Claim {
            deque: self,
            buffer,
            head,
            claimed: 0,
            kept: 0,
        };
        (claim.reach(1) == 1).then_some(claim)
    }

    /// Raises `split` behind the owner's back. The caller holds the lock.
    fn force_split(&self, split: u64) -> bool {
        let old = self.split.swap(split, Relaxed);
        // Partner: the light barrier in `Owner::pop_private`.
        let forced = barrier::heavy();
        if !forced {
            self.split.store(old, Relaxed);
        }
        forced
    }
}

/// A thief's hold on the oldest entries: the owner cannot pop them, so what they point to is
/// alive. Dropping it gives back those that were not [kept](Self::keep).
pub(super) struct Claim<'a, T> {
    deque: &'a Deque<T>,
    buffer: MutexGuard<'a, Buffer<T>>,
    head: u64,
    claimed: u64,
    kept: u64,
}

impl<T> Claim<'_, T> {
    /// Tries to extend the claim to `count` entries. Returns how many it now holds.
    pub(super) fn reach(&mut self, count: u64) -> u64 {
        let deque = self.deque;
        deque.head.store(self.head + count, Release);
        // Partners: the fences in `Owner::pop` and `Owner::settle`.
        fence(SeqCst);
        let end = deque.tail.load(Acquire).min(deque.split.load(Relaxed));
        self.claimed = end.saturating_sub(self.head).clamp(self.claimed, count);
        self.claimed
    }

    /// The claimed entry that has `older` entries before it.
    pub(super) fn get(&self, older: u64) -> NonNull<T> {
        assert!(older < self.claimed);
        NonNull::new(self.buffer.slot(self.head + older).load(Relaxed)).expect("a pushed entry")
    }

    /// Takes the oldest `count` entries for good.
    pub(super) fn keep(mut self, count: u64) {
        assert!(count <= self.claimed);
        self.kept = count;
        self.deque.gate.store(SHUT, Relaxed);
    }
}

impl<T> Drop for Claim<'_, T> {
    fn drop(&mut self) {
        self.deque.head.store(self.head + self.kept, Release);
    }
}

/// The owner's end of a deque. It stays on its thread.
pub(crate) struct Owner<'a, T>(&'a Deque<T>, PhantomData<*const ()>);

impl<T> Copy for Owner<'_, T> {}

impl<T> Clone for Owner<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Whether a pushed entry may stay private.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    /// It will be popped by the function that pushed it.
    Nested,
    /// It may outlast that function.
    Loose,
}

impl<'a, T> Owner<'a, T> {
    #[inline(always)]
    fn slot(self, index: u64) -> &'a AtomicPtr<T> {
        // SAFETY: only this thread replaces the buffer, and it does so before `tail` reaches the end.
        unsafe { &*self.0.origin.get().wrapping_add(index as usize) }
    }

    /// The index of the next push.
    #[inline(always)]
    pub(super) fn tail(self) -> u64 {
        self.0.tail.load(Relaxed)
    }

    /// Returns the entry's index, and whether the caller must now [`settle`](Self::settle).
    #[inline(always)]
    #[must_use]
    pub(super) fn push(self, entry: NonNull<T>, kind: Entry) -> (u64, bool) {
        let index = self.tail();
        self.slot(index).store(entry.as_ptr(), Relaxed);
        self.0.tail.store(index + 1, Release);
        // Were the gate read first, a thread preempted in between could miss any number of steals.
        std::sync::atomic::compiler_fence(SeqCst);
        let unsettled = index + 1 >= self.0.gate.load(Relaxed)
            || kind == Entry::Loose && self.0.split.load(Relaxed) != ALL_PUBLIC;
        (index, unsettled)
    }

    /// Completes a push: makes room for the next, and publishes what thieves should see. Returns
    /// whether the entry is among the oldest, and should be announced.
    #[inline]
    pub(super) fn settle(self, kind: Entry) -> bool {
        let (deque, tail) = (self.0, self.tail());
        let private = kind == Entry::Nested && barrier::ready();
        let split_for = |head: u64| match private {
            true => (head + WINDOW).max(deque.split.load(Relaxed).min(tail - 1)),
            false => ALL_PUBLIC,
        };
        deque.gate.store(deque.end.get(), Relaxed);
        // Partners: the fence in `Claim::reach`, so that either we see a steal or it shuts the gate
        // after this; and the one in `Sleep::lie_down`, so that we see a sleeper or it sees the entry.
        fence(SeqCst);
        let mut head = deque.head.load(Relaxed);
        if split_for(head) != deque.split.load(Relaxed) || tail >= deque.end.get() {
            let mut buffer = lock(&deque.buffer);
            head = deque.head.load(Relaxed);
            deque.split.store(split_for(head), Relaxed);
            if tail >= deque.end.get() {
                self.make_room(&mut buffer, head);
            }
            deque.gate.store(deque.end.get(), Relaxed);
        }
        if tail < head + WINDOW {
            deque.gate.store(SHUT, Relaxed);
        }
        tail <= head + WINDOW
    }

    /// Moves the entries to the start of a buffer that has as many slots again.
    #[cold]
    fn make_room(self, buffer: &mut Buffer<T>, head: u64) {
        let capacity = FIRST_CAPACITY.max(2 * (self.tail() - head));
        let moved = Buffer::new(head, capacity);
        for index in head..self.tail() {
            (moved.slot(index)).store(buffer.slot(index).load(Relaxed), Relaxed);
        }
        *buffer = moved;
        self.0.origin.set(buffer.origin());
        self.0.end.set(head + capacity);
    }

    /// Pops the nested entry at `index` if it is private, and otherwise returns false. The caller
    /// must then [`pop`](Self::pop).
    ///
    /// Computing the new tail from the old would chain every join to the one before, through memory.
    #[inline(always)]
    #[must_use]
    pub(super) fn pop_private(self, index: u64) -> bool {
        // A task above it, or a steal, has made it public.
        if index < self.0.split.load(Relaxed) {
            return false;
        }
        self.0.tail.store(index, Release);
        // Partner: the heavy barrier in `Deque::force_split`.
        barrier::light();
        let private = index >= self.0.split.load(Relaxed);
        if !private {
            std::hint::cold_path();
            self.0.tail.store(self.tail() + 1, Release);
        }
        private
    }

    /// The newest entry; `kind` is the one expected. Once this returns `None`, all that thieves did
    /// under their claims is visible.
    #[inline]
    pub(super) fn pop(self, kind: Entry) -> Option<NonNull<T>> {
        let (deque, index) = (self.0, self.tail() - 1);
        deque.tail.store(index, Release);
        // Partner: the fence in `Claim::reach`.
        fence(SeqCst);
        let head = deque.head.load(Acquire);
        // After a public join, the next push moves `split` down again.
        if index < head + WINDOW || kind == Entry::Nested && barrier::ready() {
            deque.gate.store(SHUT, Relaxed);
        }
        if head > index && self.lost(index) {
            return None;
        }
        NonNull::new(self.slot(index).load(Relaxed))
    }

    #[cold]
    fn lost(self, index: u64) -> bool {
        let _no_thieves = lock(&self.0.buffer);
        let lost = self.0.head.load(Relaxed) > index;
        if lost {
            self.0.tail.store(index + 1, Release);
        }
        lost
    }
}
