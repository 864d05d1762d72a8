//! The tree of open syncs, which says what descends from what, and what has been aborted.
//!
//! Each scope, reducer and stolen half of a join has a frame on some thread's stack. A frame's
//! maker waits for everything beneath it, so the ancestors of a live frame are alive.
//!
//! # Cancellation
//! An abort marks one frame, and a poll looks at all its own ancestors. Nothing is handed down, so
//! the bad interleaving of that design cannot arise: a nested scope that opens during the abort and
//! is missed. To spare most polls the walk, an abort then marks the outermost scope as disturbed.
//! A poll that comes after the abort sees both marks. A poll that sees the frame's mark also sees
//! what was written before the abort, such as the answer that a search has found.

use std::{iter, ptr};

use super::latch::Latch;
use super::sync::atomic::AtomicBool;
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Frame {
    parent: *const Frame,
    /// The sync that waits for this frame, if any.
    latch: *const Latch,
    /// The body of the outermost scope above this frame, if any.
    root: *const Frame,
    is_scope: bool,
    /// Whether a reducer is in force here, so that views must be kept in serial order.
    pub(crate) reducing: bool,
    aborted: AtomicBool,
    /// In a root: whether any frame beneath it was ever aborted.
    disturbed: AtomicBool,
}

impl Frame {
    /// # Safety
    /// `parent` is null or outlives the frame.
    #[inline]
    pub(crate) unsafe fn new(parent: *const Self, latch: *const Latch) -> Self {
        // SAFETY: the caller's promise.
        let above = unsafe { parent.as_ref() };
        Self {
            parent,
            latch,
            root: above
                .and_then(Self::root)
                .map_or(ptr::null(), ptr::from_ref),
            is_scope: false,
            reducing: above.is_some_and(|above| above.reducing),
            aborted: AtomicBool::new(false),
            disturbed: AtomicBool::new(false),
        }
    }

    /// Makes it the body of a scope, which can be aborted.
    #[inline]
    pub(crate) fn of_scope(self) -> Self {
        Self {
            is_scope: true,
            ..self
        }
    }

    #[inline]
    fn root(&self) -> Option<&Self> {
        // SAFETY: the root is an ancestor.
        unsafe { self.root.as_ref() }.or(self.is_scope.then_some(self))
    }

    #[inline]
    pub(crate) fn parent(&self) -> Option<&Self> {
        // SAFETY: as `new` was promised.
        unsafe { self.parent.as_ref() }
    }

    #[inline]
    pub(crate) fn latch(&self) -> *const Latch {
        self.latch
    }

    /// This frame and those above it, innermost first.
    #[inline]
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &Self> + Clone {
        iter::successors(Some(self), |frame| frame.parent())
    }

    /// Whether the sync of `latch` waits for this frame.
    #[inline]
    pub(crate) fn descends_from(&self, latch: *const Latch) -> bool {
        self.ancestors().any(|frame| frame.latch == latch)
    }

    pub(crate) fn abort(&self) {
        // Partner: the `Acquire` in `is_aborted`.
        self.aborted.store(true, Release);
        // Every task reads the root, so it is written once only.
        if let Some(root) = self.root().filter(|root| !root.disturbed.load(Relaxed)) {
            root.disturbed.store(true, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn is_aborted(&self) -> bool {
        self.root().is_some_and(|root| root.disturbed.load(Relaxed))
            && self.ancestors().any(|frame| frame.aborted.load(Acquire))
    }
}
