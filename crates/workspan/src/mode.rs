//! Serial elision: the same source, with every spawn a plain call.

use crate::{IntoItems, Items, Scope};

/// Lets one function be compiled both ways, so that T(1) and the serial time come from one source.
/// Their ratio is the work overhead c₁.
///
/// ```
/// use workspan::{Mode, Parallel, Serial};
///
/// fn fib<M: Mode>(n: u32) -> u64 {
///     if n < 2 {
///         return n.into();
///     }
///     let (a, b) = M::join(|| fib::<M>(n - 1), || fib::<M>(n - 2));
///     a + b
/// }
/// assert_eq!(fib::<Serial>(20), fib::<Parallel>(20));
/// ```
///
/// To elide a whole program without editing it, build it with `WORKSPAN_ELIDE=1` in the environment.
pub trait Mode {
    /// Whether spawns are real.
    ///
    /// ```
    /// use workspan::{Mode, Serial};
    /// assert!(!Serial::PARALLEL);
    /// ```
    const PARALLEL: bool;

    /// [`join`](crate::join), or `(a(), b())`.
    ///
    /// ```
    /// use workspan::{Mode, Serial};
    /// assert_eq!(Serial::join(|| 1, || 2), (1, 2));
    /// ```
    #[inline(always)]
    #[track_caller]
    fn join<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
    where
        A: FnOnce() -> RA + Send,
        B: FnOnce() -> RB + Send,
        RA: Send,
        RB: Send,
    {
        if Self::PARALLEL {
            crate::join(a, b)
        } else {
            (a(), b())
        }
    }

    /// [`scope`](crate::scope), or one in which each task runs inside its `spawn`.
    ///
    /// ```
    /// use workspan::{Mode, Serial};
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// Serial::scope(|s| {
    ///     s.spawn(|_| sender.send("task").unwrap());
    ///     sender.send("body").unwrap();
    /// });
    /// assert!(receiver.try_iter().eq(["task", "body"]));
    /// ```
    #[inline]
    #[track_caller]
    fn scope<'scope, F, R>(body: F) -> R
    where
        F: FnOnce(&Scope<'scope>) -> R + Send,
        R: Send,
    {
        if Self::PARALLEL {
            crate::scope(body)
        } else {
            Scope::run(None, std::panic::Location::caller(), body)
        }
    }

    /// [`for_each`](crate::for_each), or a `for` loop.
    ///
    /// ```
    /// use workspan::{Mode, Serial};
    /// let mut values = [1, 2, 3];
    /// Serial::for_each(&mut values, |value| *value *= 2);
    /// assert_eq!(values, [2, 4, 6]);
    /// ```
    #[inline]
    #[track_caller]
    fn for_each<I: IntoItems>(items: I, body: impl Fn(<I::Items as Items>::Item) + Sync) {
        if Self::PARALLEL {
            crate::for_each(items, body);
        } else {
            items.into_items().into_serial().for_each(body);
        }
    }
}

/// The [`Mode`] that runs on the scheduler.
///
/// ```
/// use workspan::{Mode, Parallel};
/// assert_eq!(Parallel::join(|| 1, || 2), (1, 2));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Parallel;

impl Mode for Parallel {
    const PARALLEL: bool =
        !matches!(option_env!("WORKSPAN_ELIDE"), Some(value) if matches!(value.as_bytes(), b"1"));
}

/// The [`Mode`] that uses no scheduler and no other thread.
///
/// ```
/// use workspan::{Mode, Serial};
/// let thread = || std::thread::current().id();
/// assert_eq!(Serial::join(thread, thread), (thread(), thread()));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Serial;

impl Mode for Serial {
    const PARALLEL: bool = false;
}
