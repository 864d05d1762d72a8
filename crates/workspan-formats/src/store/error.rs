//! Why a study cannot be written or read.

use std::io;
use std::path::{Path, PathBuf};

use super::{PLAN, Word};

/// Why a study cannot be written or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused a read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The system refused a write.
    #[error("cannot write {}: {cause}; the study needs a writable folder with free space (--out)", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A new study would overwrite an earlier one.
    #[error("{} already holds a study; choose another --out, or continue it with `workspan run --resume {}`", .0.display(), Word::from(.0.as_path()))]
    Exists(PathBuf),
    /// Two studies at once would disturb each other's times.
    #[error("another workspan is measuring {}; wait for it, or stop it", .0.display())]
    Busy(PathBuf),
    /// The folder has no plan.
    #[error("{} is not a saved study: it has no {PLAN}; name the folder that `workspan run` wrote", .0.display())]
    NotAStudy(PathBuf),
    /// A file is not as it was written.
    #[error("{place} is truncated or damaged: {problem}; {fix}")]
    Damaged {
        /// The file, and the line where there is one.
        place: String,
        /// What is wrong there.
        problem: String,
        /// What to do.
        fix: &'static str,
    },
    /// A later workspan wrote it.
    #[error(
        "{name} has study format {version}, and this workspan reads format {known}; upgrade workspan"
    )]
    Version {
        /// The file.
        name: String,
        /// Its format version.
        version: u32,
        /// The version that we read.
        known: u32,
    },
    /// A pattern cannot pick out a time.
    #[error("--time-from '{pattern}': {problem}")]
    Pattern {
        /// The pattern.
        pattern: String,
        /// What is wrong with it, and the fix.
        problem: String,
    },
}

impl Error {
    pub(super) fn damaged(name: &str, problem: String) -> Self {
        Self::Damaged {
            place: name.into(),
            problem,
            fix: "restore it from a copy, or run the study again",
        }
    }

    pub(super) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    /// Turns the system's refusal to write `path` into an error.
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }
}
