//! Why a command gave no profile.

use workspan_launch::Ending;

/// Why a command gave no profile.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command could not be started.
    #[error(transparent)]
    Launch(#[from] workspan_launch::Error),
    /// A run did not succeed.
    #[error("{who} did not finish ({ending}), so that run has no profile{last_output}")]
    Failed {
        /// The program, or what prepares for it.
        who: &'static str,
        /// How it ended.
        ending: Ending,
        /// The last lines that it printed, each after a line break.
        last_output: String,
    },
    /// No process of the command links the runtime.
    #[error(
        "the command ran no program that uses the `workspan` crate or OpenMP, so there is nothing \
         to record; to measure how any command scales, use `workspan run`. For rayon, use \
         `workspan profile -- cargo run --release`. If it loads OpenMP code as it runs, as Python does, add --openmp"
    )]
    NotLinked,
    /// No process of the command started an OpenMP runtime with the tool in it.
    #[error(
        "the command made no OpenMP call that the profiler could see: it reached no parallel code, \
         dropped LD_PRELOAD, or TMPDIR does not allow programs; to measure how any command \
         scales, use `workspan run`"
    )]
    NoOpenMp,
    /// An OpenMP program cannot be profiled here.
    #[error(transparent)]
    OpenMp(#[from] crate::Obstacle),
    /// A rayon program cannot be built on the stand-in.
    #[error(transparent)]
    Cargo(#[from] crate::cargo::Error),
    /// A process started to record and saved nothing.
    #[error(
        "{} ended without saving its profile: it was killed, was still running when the command \
         ended, called `_exit` or `exec`, or found the disk full; let it return from `main` or \
         call `std::process::exit`", .0.display()
    )]
    Unsaved(std::path::PathBuf),
    /// There is no one program to profile.
    #[error(
        "the command ran parallel code in {} processes ({}), which are not one graph; \
         profile one of them by itself", .0.len(), workspan_model::text::list(.0)
    )]
    SeveralProcesses(Vec<String>),
    /// One graph does not hold for every count. [`Plan::divided`](crate::Plan::divided) goes on.
    #[error("the program divides its work by the number of workers")]
    Divides,
    /// The program is not one fork-join graph. The text says why.
    #[error("no honest profile can be made: {0}")]
    Refused(String),
    /// The program links a later workspan, or its file was damaged.
    #[error("cannot read what the program recorded: {0}")]
    Unreadable(#[from] workspan_trace::file::Error),
    /// The temporary folder cannot be used.
    #[error("cannot use a temporary folder (see TMPDIR): {0}")]
    Folder(#[from] std::io::Error),
}
