//! Folding children's results into their parent as they return.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Scope;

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
pub struct Inlet<T>(Mutex<T>);

impl<T> Inlet<T> {
    /// An inlet that begins with `state`.
    ///
    /// ```
    /// let best = workspan::Inlet::new(i32::MIN);
    /// ```
    pub fn new(state: T) -> Self {
        Self(Mutex::new(state))
    }

    /// A copy of the state so far, such as the bound that a search has reached. A fold has the
    /// state already, and would wait for itself here.
    ///
    /// ```
    /// assert_eq!(workspan::Inlet::new(7).get(), 7);
    /// ```
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.lock().clone()
    }

    /// The final state.
    ///
    /// ```
    /// assert_eq!(workspan::Inlet::new(7).into_inner(), 7);
    /// ```
    pub fn into_inner(self) -> T {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// A fold's panic is reported by its scope, and need not spread to other folds.
    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
            let mut state = inlet.lock();
            if !scope.is_aborted() {
                fold(&mut state, result, scope);
            }
        });
    }
}
