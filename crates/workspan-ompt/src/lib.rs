//! The OpenMP tool: turns the events of LLVM's libomp into a folded graph.
//!
//! `workspan profile` carries this crate as a shared library, and preloads it. The program runs
//! with as many threads as the forecast is for, on however few CPUs there are. Each thread times
//! only its own strands, so the graph is the one that it would have with a CPU for each.
//!
//! | module | its job |
//! |---|---|
//! | `library` | the C entry points, the clocks, and the files that the process leaves |
//! | `recorder` | timed events to a graph. It reads no clock and has no `unsafe` |
//!
//! The files are those of [`workspan_trace::process`].

#[cfg(target_os = "linux")]
mod library;
#[cfg(target_os = "linux")]
mod recorder;

/// The variable that names the folder for a recorded run. Without it, the tool records nothing.
pub const RECORD_INTO: &str = "WORKSPAN_OPENMP_INTO";

/// With this variable set, a strand in a team counts while it sleeps or waits for I/O.
///
/// Otherwise only its CPU time does: with more threads than CPUs, most such waits are for a lock
/// in the allocator or the kernel whose holder was preempted.
pub const COUNT_SLEEP: &str = "WORKSPAN_OPENMP_SLEEP";

/// The labels of the facts in a process's profile.
pub mod fact {
    /// Present if a notable part of the time in parallel regions was sleep or I/O.
    pub const SLEEPS: &str = "sleeps";
    /// The seconds before `main` that the graph includes, and that a timed run does not.
    pub const LOADING: &str = "loading";
    /// The path of a binary that was loaded. There is one such fact for each.
    pub const BINARY: &str = "binary";
}
