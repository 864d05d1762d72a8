//! The THE deque of Frigo, Leiserson and Randall ("The implementation of the Cilk-5 multithreaded
//! language", 1998), on a growing buffer. Most forks never reach it: they stay in a [`Private`] list.
//!
//! ```text
//!          head             tail
//!  stolen   |     public     |  ...  the private list
//! ```
//!
//! # No entry is taken twice
//! The bad interleaving: the owner lowers `tail` and reads an old `head`, while a thief raises
//! `head` and reads an old `tail`. Each therefore writes, fences and only then reads, so at least
//! one sees the other. An owner that sees a thief waits for the lock, which every thief holds, and
//! looks again. The buffer is replaced under that lock too, so no thief reads a stale one.
//!
//! # Private entries are the newest
//! The owner publishes its list before it does anything at the tail. So a thief that has stopped the
//! owner, and finds entries in the list, has the tail to itself and may publish them there.
//!
//! # The gate
//! A push that reaches `gate` must [`settle`](Owner::settle). An open gate marks the buffer's end. It
//! is shut (0) while no entry waits, and by every steal, so that one comparison
//! covers growing and waking.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use super::barrier;
use super::private::{Private, Unpublished};
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use super::sync::atomic::{AtomicPtr, AtomicU64, fence};
use super::sync::{Mutex, MutexGuard, Padded, lock};

const FIRST_CAPACITY: u64 = if cfg!(loom) { 4 } else { 256 };
/// The index of the first entry. It is not 0, because a pop of an empty deque steps below `head`.
const START: u64 = 1;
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
pub(super) struct Deque<T> {
    /// Written by the owner, always with `Release`, for the `Acquire` in [`Claim::reach`].
    tail: AtomicU64,
    /// Opened by the owner; shut by anyone.
    gate: AtomicU64,
    /// The owner's list, while that may hold entries. The owner sets it, and it is cleared under the
    /// lock, both with `Release`. The owner clears it before it leaves, or finds the deque empty.
    private: AtomicPtr<Private<T>>,
    /// For use without the lock: copies of the buffer's origin, and of the index past its last slot.
    origin: Cell<*const AtomicPtr<T>>,
    end: Cell<u64>,
    /// Written by thieves under the lock, with `Release`, for the `Acquire` in [`Owner::pop`].
    head: Padded<AtomicU64>,
    buffer: Mutex<Buffer<T>>,
}

// SAFETY: only whoever has the tail touches the cells: the one `Owner`, or the thief that stopped it.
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
            private: AtomicPtr::default(),
            origin: Cell::new(buffer.origin()),
            end: Cell::new(START + FIRST_CAPACITY),
            head: Padded(AtomicU64::new(START)),
            buffer: Mutex::new(buffer),
        }
    }

    /// # Safety
    /// Until the handle and its copies are gone, no other thread may own the deque. `private` is this
    /// thread's, and is [shared](Owner::share) before another deque gets it.
    #[inline]
    pub(super) unsafe fn owner<'a>(&'a self, private: &'a Private<T>) -> Owner<'a, T> {
        Owner {
            deque: self,
            private,
            stays_on_its_thread: PhantomData,
        }
    }

    /// How many public entries there were a moment ago.
    pub(super) fn len(&self) -> u64 {
        (self.tail.load(Relaxed)).saturating_sub(self.head.load(Relaxed))
    }

    /// Claims the oldest entry, if there is one that this much effort reaches.
    pub(super) fn claim(&self, effort: Effort) -> Option<Claim<'_, T>> {
        let may_force = || effort > Effort::Polite && !self.private.load(Relaxed).is_null();
        let mut buffer = match effort {
            // Another thief's claim hides entries that it may yet give back.
            Effort::Thorough => lock(&self.buffer),
            _ if self.len() == 0 && !may_force() => return None,
            _ => self.buffer.try_lock().ok()?,
        };
        if self.len() == 0 && !(may_force() && self.force(&mut buffer)) {
            return None;
        }
        let head = self.head.load(Relaxed);
        let mut claim = Claim {
            deque: self,
            buffer,
            head,
            claimed: 0,
            kept: 0,
        };
        (claim.reach(1) == 1).then_some(claim)
    }

    /// The owner's list. It stays where it is while the lock is held.
    fn private<'a>(&self, _locked: &'a Buffer<T>) -> Option<&'a Private<T>> {
        // SAFETY: the owner takes the lock to clear the pointer, before the list goes.
        unsafe { self.private.load(Acquire).as_ref() }
    }

    /// Publishes the private entries behind the owner's back. Returns false if there were none.
    fn force(&self, buffer: &mut Buffer<T>) -> bool {
        let stopped = (self.private(buffer)).filter(|it| !it.is_empty() && it.stop_owner());
        // SAFETY: the owner has been stopped.
        let entries = stopped.map(|private| unsafe { private.unpublished() });
        entries.is_some_and(|entries| self.publish(entries, buffer))
    }

    /// Moves `entries` to the tail, and forgets their list. Returns false if there were none.
    fn publish(&self, mut entries: Unpublished<T>, buffer: &mut Buffer<T>) -> bool {
        let count = entries.count();
        // With none, the owner may be at the tail.
        if count > 0 {
            let tail = self.tail.load(Relaxed);
            if tail + count >= self.end.get() {
                self.make_room(buffer, count);
            }
            let slots = (tail..tail + count).rev().map(|index| buffer.slot(index));
            for (slot, entry) in slots.zip(std::iter::from_fn(|| entries.take())) {
                slot.store(entry.as_ptr(), Relaxed);
            }
            self.tail.store(tail + count, Release);
        }
        // Partner: the `Acquire` in `Owner::share`.
        self.private.store(ptr::null_mut(), Release);
        count > 0
    }

    /// Moves the entries to the start of a buffer that holds twice as many as they and `more`.
    #[cold]
    fn make_room(&self, buffer: &mut Buffer<T>, more: u64) {
        let (head, tail) = (self.head.load(Relaxed), self.tail.load(Relaxed));
        let capacity = FIRST_CAPACITY.max(2 * (tail - head + more));
        let moved = Buffer::new(head, capacity);
        for index in head..tail {
            (moved.slot(index)).store(buffer.slot(index).load(Relaxed), Relaxed);
        }
        *buffer = moved;
        self.origin.set(buffer.origin());
        self.end.set(head + capacity);
        self.gate.store(SHUT, Relaxed);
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
        let end = deque.tail.load(Acquire);
        self.claimed = end.saturating_sub(self.head).clamp(self.claimed, count);
        self.claimed
    }

    /// The claimed entry that has `older` entries before it.
    pub(super) fn get(&self, older: u64) -> NonNull<T> {
        assert!(older < self.claimed);
        NonNull::new(self.buffer.slot(self.head + older).load(Relaxed)).expect("a pushed entry")
    }

    /// Takes the oldest `count` entries for good. Returns whether others may be left.
    pub(super) fn keep(mut self, count: u64) -> bool {
        assert!(count <= self.claimed);
        self.kept = count;
        self.deque.gate.store(SHUT, Relaxed);
        let private = self.deque.private(&self.buffer);
        private.inspect(|it| it.set_open(false)).is_some()
            || self.deque.tail.load(Relaxed) > self.head + count
    }
}

impl<T> Drop for Claim<'_, T> {
    fn drop(&mut self) {
        self.deque.head.store(self.head + self.kept, Release);
    }
}

/// The owner's end of a deque. It stays on its thread.
pub(super) struct Owner<'a, T> {
    deque: &'a Deque<T>,
    private: &'a Private<T>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl<T> Copy for Owner<'_, T> {}

impl<T> Clone for Owner<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T> Owner<'a, T> {
    #[inline(always)]
    fn slot(self, index: u64) -> &'a AtomicPtr<T> {
        debug_assert!(index < self.deque.end.get());
        // SAFETY: whoever has the tail replaces the buffer, and does so before `tail` reaches the end.
        unsafe { &*self.deque.origin.get().wrapping_add(index as usize) }
    }

    /// The index of the next push. It publishes the private entries, which would come before that.
    #[inline(always)]
    pub(super) fn tail(self) -> u64 {
        if !self.private.is_empty() {
            self.share();
        }
        self.deque.tail.load(Relaxed)
    }

    /// About how many entries wait, with all the private ones as one.
    #[inline]
    pub(super) fn backlog(self) -> u64 {
        // SAFETY: this is the owner.
        let private = unsafe { self.private.unpublished() };
        self.deque.len() + u64::from(!private.is_empty())
    }

    /// Pushes a public entry. Returns whether it is the oldest, and should be announced.
    #[inline(always)]
    #[must_use]
    pub(super) fn push(self, entry: NonNull<T>) -> bool {
        self.append(self.tail(), entry);
        self.is_at_gate() && self.settle()
    }

    #[inline(always)]
    fn append(self, index: u64, entry: NonNull<T>) {
        self.slot(index).store(entry.as_ptr(), Relaxed);
        self.deque.tail.store(index + 1, Release);
    }

    #[inline(always)]
    fn is_at_gate(self) -> bool {
        // Were the gate read first, a thread preempted before its push could miss any number of steals.
        std::sync::atomic::compiler_fence(SeqCst);
        self.deque.tail.load(Relaxed) >= self.deque.gate.load(Relaxed)
    }

    /// Completes a push on a list that was shut, and opens the list, as a public entry now waits.
    /// Returns whether the entry should be announced.
    #[inline]
    #[must_use]
    pub(super) fn offer(self) -> bool {
        self.share();
        let opens = barrier::ready();
        if opens {
            self.private.set_open(true);
            (self.deque.private).store(ptr::from_ref(self.private).cast_mut(), Release);
        }
        (opens || self.is_at_gate()) && self.settle()
    }

    /// Publishes the private entries, shuts the list, and puts it out of the thieves' reach.
    #[inline]
    pub(super) fn share(self) {
        let Self { deque, private, .. } = self;
        private.set_open(false);
        // SAFETY: this is the owner.
        let mut entries = unsafe { private.unpublished() };
        if !deque.private.load(Acquire).is_null() {
            deque.publish(entries, &mut lock(&deque.buffer));
        } else if let Some(entry) = entries.take() {
            // Only the push or the pop that found the list shut can have left one.
            self.append(deque.tail.load(Relaxed), entry);
            // No push is settled after such a pop, and the entry may yet be stolen.
            self.keep_a_slot_free();
        }
        private.clear();
    }

    #[inline]
    fn keep_a_slot_free(self) {
        let deque = self.deque;
        if deque.tail.load(Relaxed) >= deque.end.get() {
            deque.make_room(&mut lock(&deque.buffer), 0);
        }
    }

    /// Completes a push: makes room for the next, and finds out whether the entry is the oldest.
    #[inline]
    fn settle(self) -> bool {
        let deque = self.deque;
        let tail = deque.tail.load(Relaxed);
        self.keep_a_slot_free();
        deque.gate.store(deque.end.get(), Relaxed);
        // Partners: the fence in `Claim::reach`, so that either we see a steal or it shuts the gate
        // and the list after this; and the one in `Sleep::lie_down`, so that we see a sleeper or it
        // sees the entry.
        fence(SeqCst);
        let head = deque.head.load(Relaxed);
        if tail <= head {
            deque.gate.store(SHUT, Relaxed);
            self.private.set_open(false);
        }
        tail <= head + 1
    }

    /// The newest entry. Once this returns `None`, all that thieves did under their claims is visible.
    #[inline]
    pub(super) fn pop(self) -> Option<NonNull<T>> {
        let (deque, index) = (self.deque, self.tail() - 1);
        deque.tail.store(index, Release);
        // Partner: the fence in `Claim::reach`.
        fence(SeqCst);
        let head = deque.head.load(Acquire);
        if index <= head {
            deque.gate.store(SHUT, Relaxed);
            self.share();
        }
        if head > index && self.lost(index) {
            return None;
        }
        NonNull::new(self.slot(index).load(Relaxed))
    }

    #[cold]
    fn lost(self, index: u64) -> bool {
        let _no_thieves = lock(&self.deque.buffer);
        let lost = self.deque.head.load(Relaxed) > index;
        if lost {
            self.deque.tail.store(index + 1, Release);
        }
        lost
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    /// One thread plays every part, in an order that is too deep for the models.
    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "needs the heavy barrier")]
    fn a_fork_that_is_published_by_its_own_pop_leaves_room_for_the_next() {
        for earlier_steals in 0..2 * FIRST_CAPACITY {
            let (deque, private) = (Deque::new(), Private::new());
            // SAFETY: there is no other thread.
            let owner = unsafe { deque.owner(&private) };
            let steal = |effort| _ = deque.claim(effort).expect("an entry").keep(1);
            let fork = || {
                let fork = NonNull::from(Box::leak(Box::new(private.link(0_u8))));
                // SAFETY: it has just been linked, and never moves.
                _ = unsafe { private.push(fork) } || owner.offer();
                fork
            };
            for _ in 0..earlier_steals {
                _ = owner.push(NonNull::dangling());
                steal(Effort::Polite);
            }
            let [_, _, newest] = [fork(), fork(), fork()];
            steal(Effort::Polite);
            // SAFETY: it was pushed last.
            assert!(!unsafe { private.pop(newest) });
            steal(Effort::Starved);
            // SAFETY: that pop has failed.
            unsafe { private.restore(newest) };
            owner.share();
            steal(Effort::Polite);
            assert_eq!(owner.pop(), None);
            assert!(owner.tail() < deque.end.get());
        }
    }
}
