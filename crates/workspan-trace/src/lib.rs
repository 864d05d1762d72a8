//! Records the strands of a running program, and reads and writes the profile file.
//!
//! Programs use it through the `workspan` crate. A recorded program runs serially. Each probe
//! only notes an event and the time since the last one; with the clock stopped, batches of events
//! are folded into a [`workspan_dag::folded::Folded`] graph.
//!
//! | module | its job |
//! |---|---|
//! | `probe` | what a runtime calls |
//! | `recorder`, `clock`, `system` | timing events, less preemption and the probes' own cost |
//! | `fold`, `sites` | events to a graph, and locations to sites and calling contexts |
//! | [`repeats`] | each strand's least time over several runs |
//! | [`process`], `measure` | recording a whole process, or one call |
//! | [`file`](mod@file) | the profile on disk |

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

pub use measure::{Measurement, measure, measure_once};
pub use probe::{LOOP_PIECES, Scope, Ticket, is_recording, join, region, split};
