//! Racy programs that the compiler must reject. `.ci/checks/thread-sanitizer` checks the codes.
//!
//! Both halves of a join write one variable:
//! ```compile_fail,E0499
//! let mut count = 0;
//! workspan::join(|| count += 1, || count += 1);
//! ```
//!
//! One half reads what the other writes:
//! ```compile_fail,E0502
//! let mut count = 0;
//! workspan::join(|| count += 1, || count + 1);
//! ```
//!
//! The halves share a cell:
//! ```compile_fail,E0277
//! let count = std::cell::Cell::new(0);
//! workspan::join(|| count.set(1), || count.set(2));
//! ```
//!
//! A result cannot leave its thread:
//! ```compile_fail,E0277
//! workspan::join(|| (), || std::rc::Rc::new(0));
//! ```
//!
//! Two tasks write one variable:
//! ```compile_fail,E0499
//! let mut count = 0;
//! workspan::scope(|s| {
//!     s.spawn(|_| count += 1);
//!     s.spawn(|_| count += 1);
//! });
//! ```
//!
//! A task borrows from the body, which ends first:
//! ```compile_fail,E0373
//! workspan::scope(|s| {
//!     let local = 0;
//!     s.spawn(|_| assert_eq!(local, 0));
//! });
//! ```
//!
//! The same, by shortening the scope's lifetime:
//! ```compile_fail
//! fn shorten<'short, 'long: 'short>(
//!     s: &'short workspan::Scope<'long>,
//! ) -> &'short workspan::Scope<'short> {
//!     s
//! }
//! ```
//!
//! The handle outlives its scope:
//! ```compile_fail,E0521
//! let mut escaped = None;
//! workspan::scope(|s| escaped = Some(s));
//! ```
//!
//! A task takes something that cannot leave its thread:
//! ```compile_fail,E0277
//! workspan::scope(|s| {
//!     let shared = std::rc::Rc::new(0);
//!     s.spawn(move |_| drop(shared));
//! });
//! ```
//!
//! A loop's body writes a captured variable:
//! ```compile_fail,E0594
//! let mut sum = 0;
//! workspan::for_each(0..10, |n| sum += n);
//! ```
//!
//! A loop shares cells:
//! ```compile_fail,E0277
//! let cells = [std::cell::Cell::new(0)];
//! workspan::for_each(&cells, |cell| cell.set(1));
//! ```
//!
//! A task that outlives a reducer updates it:
//! ```compile_fail,E0521
//! workspan::scope(|s| {
//!     workspan::with_reducer(|| 0, |l, r| *l += r, |sum| s.spawn(|_| sum.update(|sum| *sum += 1)));
//! });
//! ```
