//! A variable that parallel code updates without a race, and that ends as in the serial program.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;

use crate::scheduler::frame::Frame;
use crate::scheduler::local;
use crate::scheduler::views::{self, View};

pub(crate) const NO_ORDER: &str = "a reducer was updated from a thread that workspan did not \
    give the work to, which has no place in the serial order; use `join`, `scope` or `for_each`";

/// Calls `body` with a reducer, and returns the value that its updates come to.
///
/// Code that runs in parallel updates separate views, each of which begins as `identity()`.
/// `combine(left, right)` appends a view to the one before it. If that is associative, the result is
/// the serial program's, on any number of workers. It need not be commutative.
///
/// ```
/// let multiples = workspan::with_reducer(Vec::new, Vec::extend, |list| {
///     workspan::for_each(0..1000, |n| {
///         if n % 300 == 0 {
///             list.update(|list| list.push(n));
///         }
///     });
/// });
/// assert_eq!(multiples, [0, 300, 600, 900]);
/// ```
pub fn with_reducer<T: Send + 'static>(
    identity: impl Fn() -> T + Sync,
    combine: fn(&mut T, T),
    body: impl FnOnce(&Reducer<'_, T>),
) -> T {
    // SAFETY: the current frame outlives this call.
    let mut frame = unsafe { Frame::new(local::frame(), ptr::null()) };
    frame.reducing = true;
    let reducer = Reducer {
        key: ptr::from_ref(&frame).addr(),
        identity: &identity,
        combine,
    };
    let mark = views::mark();
    let outcome = local::in_frame(&frame, || catch_unwind(AssertUnwindSafe(|| body(&reducer))));
    // The key may be used again, so no view stays behind, even after a panic.
    let views = views::remove(reducer.key, mark);
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
    let value = views.into_iter().reduce(|mut left, right| {
        combine(&mut left, right);
        left
    });
    value.unwrap_or_else(identity)
}

/// The handle through which the body of [`with_reducer`] updates its value.
///
/// ```
/// fn spell(word: &workspan::Reducer<'_, String>) {
///     workspan::join(|| word.update(|w| w.push('o')), || word.update(|w| w.push('k')));
/// }
/// assert_eq!(workspan::with_reducer(String::new, |l, r| l.push_str(&r), spell), "ok");
/// ```
pub struct Reducer<'a, T> {
    /// The address of the frame of its body.
    key: usize,
    identity: &'a (dyn Fn() -> T + Sync),
    combine: fn(&mut T, T),
}

impl<T: Send + 'static> Reducer<'_, T> {
    /// Calls `change` on this strand's view, which holds only some of the updates so far.
    ///
    /// ```
    /// let sum = workspan::with_reducer(|| 0, |l, r| *l += r, |sum| {
    ///     workspan::scope(|s| (1..=4).for_each(|n| s.spawn(move |_| sum.update(|sum| *sum += n))));
    /// });
    /// assert_eq!(sum, 10);
    /// ```
    ///
    /// # Panics
    /// On a thread that the body started by other means, such as `std::thread::scope`.
    #[inline]
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        views::update(self.key, || self.new_view(), change)
    }

    #[cold]
    fn new_view(&self) -> View<T> {
        let is_body = |frame: &Frame| ptr::from_ref(frame).addr() == self.key;
        assert!(
            local::frame_is(|frame| frame.ancestors().any(is_body)),
            "{NO_ORDER}"
        );
        View {
            value: (self.identity)(),
            combine: self.combine,
        }
    }
}

impl<T> std::fmt::Debug for Reducer<'_, T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Reducer").finish_non_exhaustive()
    }
}
