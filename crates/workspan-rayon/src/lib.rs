//! The API of rayon-core 1.13, less what it has deprecated, on workspan's scheduler.
//!
//! Programs do not name this crate. `cargo workspan` or a `[patch]` puts it under rayon, whose
//! parallel iterators then run on it unchanged. The behaviour is what rayon documents: jobs run only
//! on a pool's own threads, and a thread that waits runs any job of its pool.
//!
//! ```
//! let pool = workspan_rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
//! assert_eq!(pool.install(|| workspan_rayon::join(|| 1, || 2)), (1, 2));
//! # Ok::<(), workspan_rayon::ThreadPoolBuildError>(())
//! ```

mod broadcast;
mod builder;
mod current;
mod fifo;
mod join;
mod pool;
mod scope;
mod spawn;

pub use broadcast::{BroadcastContext, broadcast, spawn_broadcast};
pub use builder::{ThreadBuilder, ThreadPoolBuildError, ThreadPoolBuilder, max_num_threads};
pub use current::{
    Yield, current_num_threads, current_thread_has_pending_tasks, current_thread_index,
    yield_local, yield_now,
};
pub use join::{FnContext, join, join_context};
pub use pool::ThreadPool;
pub use scope::{Scope, ScopeFifo, in_place_scope, in_place_scope_fifo, scope, scope_fifo};
pub use spawn::{spawn, spawn_fifo};

/// Locks `mutex`, under which none of the user's code runs.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    (mutex.lock()).unwrap_or_else(std::sync::PoisonError::into_inner)
}
