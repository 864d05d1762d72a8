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
mod record;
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

/// What the stand-in and `workspan profile` agree on.
#[doc(hidden)]
pub mod profiling {
    /// The variable that names the folder of the user's sources.
    pub const SOURCES: &str = "WORKSPAN_SOURCES";
    /// The file that cargo leaves in a folder of sources that are not the user's.
    pub const FETCHED: &str = ".cargo-ok";
    /// The variable with the seconds for which a recording may make no progress.
    pub const PATIENCE: &str = "WORKSPAN_PATIENCE";
    /// The variable that has a recording run each detached task inside its `spawn`.
    pub const FOLLOW_SPAWNS: &str = "WORKSPAN_FOLLOW_SPAWNS";
    /// The refusal of a recording in which such a task made no progress.
    pub const DETACHED_TASK_WAITS: &str = "a detached task waits for its spawner";
    /// The variable that has a recording time each first half, to tell whether a thief would come.
    pub const TIME_STEALS: &str = "WORKSPAN_TIME_STEALS";

    /// What a recording tells the profiler.
    pub mod fact {
        /// The size of the largest pool that was used.
        pub const POOL_SIZE: &str = "pool size";
        /// That a pool did not have the worker count that the run was given.
        pub const OWN_POOL: &str = "own pool";
        /// That much of the work was split by steals for which there was no time.
        pub const FALSE_STEALS: &str = "false steals";
    }
}

/// Locks `mutex`, under which none of the user's code runs.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    (mutex.lock()).unwrap_or_else(std::sync::PoisonError::into_inner)
}
