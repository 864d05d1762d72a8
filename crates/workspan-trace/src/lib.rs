//! Records the strands of a running program, and reads and writes the profile file.
//!
//! Programs use it through the `workspan` crate. A recorded program runs serially. Each probe
//! only notes an event and the time since the last one; with the clock stopped, batches of events
//! are folded into a [`workspan_dag::folded::Folded`] graph.
//!
//! | module | its job |
//! |---|---|
//! | `probe` | what a runtime calls |
//! | [`adapter`] | what the stand-in for rayon calls besides |
//! | `recorder`, `clock`, `system` | timing events, less preemption and the probes' own cost |
//! | `fold`, `budget`, `sites` | events to a graph, and locations to sites and calling contexts |
//! | [`repeats`] | each strand's least time over several runs |
//! | [`process`], `measure` | recording a whole process, or one call |
//! | [`file`](mod@file) | the profile on disk |

pub mod adapter;
mod budget;
mod clock;
pub mod file;
mod fold;
mod measure;
mod probe;
pub mod process;
mod recorder;
pub mod repeats;
mod sites;
mod system;
#[cfg(test)]
mod tests;

/// The parts of a recorder, for a tool that gets its events from another runtime.
#[cfg(unix)]
pub mod tool {
    pub use crate::budget::Budget;
    pub use crate::clock::Clock;
    pub use crate::process::lifetime::Session;
    pub use crate::repeats::Sieve;
    pub use crate::sites::{Origin, Position, Sites};
    pub use crate::system::{RunQueue, at_exit};
}

pub use measure::{Measurement, measure, measure_once};
pub use probe::{LOOP_PIECES, Scope, Ticket, is_recording, join, region, split};
