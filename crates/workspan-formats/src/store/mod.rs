//! A study on disk: a plan that never changes, and one append-only file of records a writer.
//!
//! ```text
//! plan.json             what to measure, and the format's version
//! runs/WRITER.jsonl     what one process measured, one record a line
//! logs/WRITER-N.log     what a run printed
//! ```
//!
//! No file has two writers, so jobs on a shared file system need no lock.

mod error;
mod facts;
mod journal;
mod load;
mod observations;
mod plan;
mod record;
pub mod shared;
mod time_from;
mod word;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use workspan_model::study::Study;

use crate::input;
pub use error::Error;
pub use journal::{History, Journal};
pub use plan::{Case, Count, Launcher, Mpi, MpiFlavor, Plan, Repeats, Role, Slurm};
pub use record::{Allocation, Purpose, Record, RunRecord, Session, Stop};
pub use time_from::{Pick, TimeFrom};
pub use word::Word;

const FORMAT: &str = "workspan-study";
const VERSION: u32 = 1;
const PLAN: &str = "plan.json";
const RUNS: &str = "runs";
const LOGS: &str = "logs";

/// A JSON file that says what it is.
#[derive(Serialize)]
struct Versioned<T> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    content: T,
}

impl<T: DeserializeOwned> Versioned<T> {
    /// The content of the file called `name`. Its version is checked first, as a later one may
    /// have another shape.
    fn read(name: &str, text: &str, format: &str, version: u32) -> Result<T, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let damaged = |problem| Error::damaged(name, problem);
        let header: Header =
            serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
        if header.format != format {
            return Err(damaged(format!(
                "its format is {:?}, not {format:?}",
                header.format
            )));
        }
        if header.version != version {
            return Err(Error::Version {
                name: name.into(),
                version: header.version,
                known: version,
            });
        }
        serde_json::from_str(text).map_err(|error| damaged(error.to_string()))
    }
}

/// A study's folder.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    plan: Plan,
}

impl Store {
    /// Whether `path` is a study's folder, its plan, or one of its files of runs.
    pub fn holds(path: &Path) -> bool {
        let folder = folder_of(path);
        folder.join(RUNS).is_dir() && folder.join(PLAN).exists()
    }

    /// Starts a study in `folder`, which may exist but must not hold a study.
    pub fn create(folder: &Path, plan: Plan) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let path = folder.join(PLAN);
        let mut file = File::create_new(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(folder.to_owned()),
            _ => Error::writing(&path)(cause),
        })?;
        let versioned = Versioned {
            format: FORMAT,
            version: VERSION,
            content: &plan,
        };
        let mut write = || {
            file.write_all(&serde_json::to_vec_pretty(&versioned)?)?;
            file.sync_all()?;
            fs::create_dir_all(folder.join(RUNS))?;
            File::open(folder)?.sync_all()
        };
        if let Err(cause) = write() {
            // Half a plan would block the folder for the next attempt.
            let _ = fs::remove_file(&path);
            return Err(Error::writing(&path)(cause));
        }
        Ok(Self {
            folder: folder.to_owned(),
            plan,
        })
    }

    /// Opens the study at any path that it [`holds`](Self::holds).
    pub fn open(path: &Path) -> Result<Self, Error> {
        let folder = folder_of(path);
        let path = folder.join(PLAN);
        if !path.exists() {
            return Err(Error::NotAStudy(folder.to_owned()));
        }
        let bytes = fs::read(&path).map_err(Error::reading(&path))?;
        let text = input::decode(&bytes);
        let plan = Versioned::read(&path.display().to_string(), &text, FORMAT, VERSION)?;
        Ok(Self {
            folder: folder.to_owned(),
            plan,
        })
    }

    /// Keeps other callers of this out until the result is dropped, where the file system has locks.
    pub fn lock(&self) -> Result<File, Error> {
        let path = self.folder.join(PLAN);
        let file = File::open(&path).map_err(Error::reading(&path))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Err(Error::Busy(self.folder.clone())),
            _ => Ok(file),
        }
    }

    /// Where the study is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What it measures.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// What has been measured so far.
    ///
    /// With `time_from`, the times are read afresh from the kept logs, which mends a bad pattern
    /// without another run. Nothing on disk changes.
    pub fn study(&self, time_from: Option<&TimeFrom>) -> Result<Study, Error> {
        let mut histories = self.histories()?;
        if let Some(time_from) = time_from {
            load::reread_times(self, &mut histories, time_from)?;
        }
        let time_from = time_from.or(self.plan.time_from.as_ref());
        Ok(load::study(self, &histories, time_from))
    }

    /// The same from [`histories`](Self::histories) that have been read already.
    pub fn study_of(&self, histories: &[History]) -> Study {
        load::study(self, histories, self.plan.time_from.as_ref())
    }
}

impl Plan {
    /// The study before its first run: its series and points, with no times.
    pub fn outline(&self) -> Study {
        let unsaved = Store {
            folder: PathBuf::new(),
            plan: self.clone(),
        };
        unsaved.study_of(&[])
    }
}

fn folder_of(path: &Path) -> &Path {
    let levels_up = if path.is_dir() {
        0
    } else if path.ends_with(PLAN) {
        1
    } else if path.parent().is_some_and(|parent| parent.ends_with(RUNS)) {
        2
    } else {
        0
    };
    let folder = path.ancestors().nth(levels_up).unwrap_or(path);
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}
