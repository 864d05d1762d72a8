//! A Cilk-style work-stealing runtime: fork-join that costs about as much as a call, and never
//! loses parallelism.
//!
//! ```
//! fn fib(n: u32) -> u64 {
//!     if n < 2 {
//!         return n.into();
//!     }
//!     let (a, b) = workspan::join(|| fib(n - 1), || fib(n - 2));
//!     a + b
//! }
//! assert_eq!(fib(20), 6765);
//! ```
//!
//! | Cilk | here |
//! |---|---|
//! | `spawn`, `sync` | [`join`], [`scope`], [`Scope::sync`] |
//! | parallel loop | [`for_each`] |
//! | inlet | [`Scope::spawn_into`] |
//! | reducer | [`with_reducer`] |
//! | `abort` | [`Scope::abort`] |
//! | serial elision | [`Mode`] |
//! | work and span | [`profile`] |
//!
//! Nothing needs setting up. The global pool has `WORKSPAN_WORKERS` workers, or else one for each
//! CPU that the process may use, and the calling thread is one of them. [`Pool`] makes others.

#[cfg(doctest)]
mod compile_fail;
#[doc(hidden)]
pub mod host;
mod inlet;
mod join;
mod loops;
mod mode;
mod pool;
mod profile;
pub mod ragged;
pub mod reduce;
mod reducer;
pub mod scan;
mod scheduler;
mod scope;

pub use inlet::Inlet;
pub use join::join;
pub use loops::{IntoItems, Items, chunks, chunks_mut, enumerate, for_each, zip};
pub use mode::{Mode, Parallel, Serial};
pub use pool::{Caller, Pool, PoolBuilder, PoolError, Stats, Waiter, stats, thread_index, workers};
pub use profile::{profile, profile_once};
pub use reducer::{Reducer, with_reducer};
pub use scope::{Scope, is_aborted, scope};
pub use workspan_trace::{Measurement, region};
