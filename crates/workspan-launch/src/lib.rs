//! Runs a scaling study: locally, under MPI, or under Slurm.
//!
//! A [`Sweep`] completes a plan. [`measure`] takes a stored plan through its rounds, and hands each
//! run to an [`Executor`]. [`process::execute`] is the real thing, and times any one command.

mod command;
mod error;
mod executor;
mod hooks;
pub mod mpi;
mod own_launcher;
pub mod process;
mod recheck;
mod runner;
mod schedule;
mod site;
pub mod slurm;
mod sweep;
mod system;
mod template;
mod trial;

pub use command::{THREAD_VARIABLES, preview};
pub use error::Error;
pub use executor::{Ending, Execution, Executor, Invocation};
pub use runner::{Event, measure};
pub use schedule::unfinished_cases;
pub use site::Site;
pub use sweep::{Sweep, program_name};
pub use trial::try_launcher;
