//! What keeps a study from starting or going on.

use std::io;

use workspan_formats::store;

/// What keeps a study from starting or going on. A run that fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options contradict each other or the command. The text names the value and the fix.
    #[error("{0}")]
    Options(String),
    /// The program does not exist.
    #[error("no such command: {program}; {fix}")]
    NoCommand {
        /// The name or path that was looked for.
        program: String,
        /// What to do.
        fix: &'static str,
    },
    /// The system refused something.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was tried.
        action: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// Only the first run could read what is in a pipe.
    #[error(
        "standard input is a pipe with data in it, which only the first run could read; save the data and pass --input FILE, or pass --input /dev/null to ignore it"
    )]
    PipedInput,
    /// A hook or a launcher failed.
    #[error(
        "{what} failed ({ending}){}\n{fix}",
        workspan_model::text::quoted_output(output)
    )]
    Helper {
        /// The command.
        what: String,
        /// How it ended.
        ending: String,
        /// Its own message.
        output: String,
        /// What to do.
        fix: String,
    },
    /// We were told to stop.
    #[error("interrupted")]
    Interrupted,
    /// The study cannot be written or read.
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl Error {
    pub(crate) fn system(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::System {
            action: action.into(),
            cause,
        }
    }
}
