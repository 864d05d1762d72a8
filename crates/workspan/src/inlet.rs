//! Folding children's results into their parent as they return.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::Scope;
use crate::scheduler::local::Finally;

/// State that the results of [`Scope::spawn_into`] are folded into, one at a time, in the order in
/// which the children return. For the serial order, use [`with_reducer`](crate::with_reducer).
///
/// ```
/// let total = workspan::Inlet::new(0);
/// workspan::scope(|s| {
///     for n in 1..=10 {
///         s.spawn_into(&total, move |_| n * n, |total, square, _| *total += square);
///     }
/// });
/// assert_eq!(total.into_inner(), 385);
/// ```
#[derive(Debug, Default)]
pub struct Inlet<T> {
    state: Mutex<T>,
    /// The thread that has the lock, or 0. A thread only asks whether that is itself.
    holder: AtomicUsize,
}

impl<T> Inlet<T> {
    /// An inlet that begins with `state`.
    ///
    /// ```
    /// let best = workspan::Inlet::new(i32::MIN);
    /// ```
    pub fn new(state: T) -> Self {
        Self {
            state: Mutex::new(state),
            holder: AtomicUsize::new(0),
        }
    }

    /// A copy of the state so far, such as the bound that a search has reached.
    ///
    /// ```
    /// assert_eq!(workspan::Inlet::new(7).get(), 7);
    /// ```
    ///
    /// # Panics
    /// In a fold of this inlet, which has the state already.
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.with_state(|state| state.clone())
    }

    /// The final state.
    ///
    /// ```
    /// assert_eq!(workspan::Inlet::new(7).into_inner(), 7);
    /// ```
    pub fn into_inner(self) -> T {
        self.state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn with_state<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        thread_local!(static PLACE: u8 = const { 0 });
        let thread = PLACE.with(|place| std::ptr::from_ref(place).addr());
        assert!(
            self.holder.load(Relaxed) != thread,
            "an inlet was used inside one of its own folds; read it, or spawn into it, from the child"
        );
        // A fold's panic is reported by its scope, and need not spread to other folds.
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.holder.store(thread, Relaxed);
        let _leave = Finally(|| self.holder.store(0, Relaxed));
        action(&mut state)
    }
}

impl<'scope> Scope<'scope> {
    /// Spawns `child`, and as it returns, calls `fold` with the inlet's state, the result and this
    /// scope. After an [abort](Self::abort) nothing more is folded, since a child that was cut
    /// short has no true result.
    ///
    /// ```
    /// let root = workspan::Inlet::new(None);
    /// workspan::scope(|s| {
    ///     for n in 0..100 {
    ///         s.spawn_into(&root, move |_| n * n == 1764, move |root, found, s| {
    ///             if found {
    ///                 *root = Some(n);
    ///                 s.abort();
    ///             }
    ///         });
    ///     }
    /// });
    /// assert_eq!(root.into_inner(), Some(42));
    /// ```
    ///
    /// # Panics
    /// `fold` should not spawn into the same inlet: that panics wherever a task runs inside its
    /// spawn, as in the serial elision. `child` may.
    #[inline]
    #[track_caller]
    pub fn spawn_into<T: Send, R>(
        &self,
        inlet: &'scope Inlet<T>,
        child: impl FnOnce(&Self) -> R + Send + 'scope,
        fold: impl FnOnce(&mut T, R, &Self) + Send + 'scope,
    ) {
        self.spawn(move |scope| {
            let result = child(scope);
            inlet.with_state(|state| {
                if !scope.is_aborted() {
                    fold(state, result, scope);
                }
            });
        });
    }
}
