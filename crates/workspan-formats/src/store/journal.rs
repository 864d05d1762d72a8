//! Appending records, and reading them back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use workspan_model::study::{Failure, FailureKind};

use super::{Error, LOGS, Purpose, RUNS, Record, RunRecord, Session, Stop, Store};
use crate::input;

/// One writer's file of records.
#[derive(Debug)]
pub struct Journal {
    name: String,
    path: PathBuf,
    file: File,
    logs: PathBuf,
    names_given: u32,
}

impl Journal {
    /// Appends `record`, and returns once it is on disk.
    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        let mut write = || {
            let mut line = serde_json::to_vec(record)?;
            line.push(b'\n');
            self.file.write_all(&line)?;
            self.file.sync_data()
        };
        write().map_err(Error::writing(&self.path))
    }

    /// A name that no other run of the study has.
    pub fn run_name(&mut self) -> String {
        self.names_given += 1;
        format!("{}-{}", self.name, self.names_given)
    }

    /// Keeps the output of the run with this name, and returns the value for [`RunRecord::log`].
    pub fn keep_log(&self, run_name: &str, output: &[u8]) -> Result<String, Error> {
        let name = format!("{run_name}.log");
        let path = self.logs.join(&name);
        fs::create_dir_all(&self.logs)
            .and_then(|()| fs::write(&path, output))
            .map_err(Error::writing(&path))?;
        Ok(name)
    }
}

/// What one writer appended.
#[derive(Debug, Clone, PartialEq)]
pub struct History(pub Vec<Record>);

impl History {
    /// Where and when it measured, if it did.
    pub fn session(&self) -> Option<&Session> {
        match self.0.first() {
            Some(Record::Session(session)) => Some(session),
            _ => None,
        }
    }

    /// Its runs, in order.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &RunRecord> {
        self.0.iter().filter_map(|record| match record {
            Record::Run(run) => Some(run),
            _ => None,
        })
    }

    /// Why it stopped, unless it is still measuring or was killed.
    pub fn stop(&self) -> Option<Stop> {
        match self.0.last() {
            Some(Record::Stopped { reason }) => Some(*reason),
            _ => None,
        }
    }

    /// The cases that it carried through.
    pub fn completed_cases(&self) -> &[usize] {
        match self.session() {
            Some(session) if self.stop().is_some_and(Stop::is_complete) => &session.cases,
            _ => &[],
        }
    }

    /// Turns a run that succeeded only because its work was already done into a failure.
    fn discredit_suspects(&mut self) {
        let suspect = self.0.iter().find_map(|record| match record {
            Record::StateChanged { case, .. } => Some(*case),
            _ => None,
        });
        let run = self.0.iter_mut().rev().find_map(|record| match record {
            Record::Run(run) if Some(run.case) == suspect && run.purpose != Purpose::Recheck => {
                Some(run)
            }
            _ => None,
        });
        if let Some(run) = run.filter(|run| run.outcome().is_ok()) {
            run.failure = Some(Failure {
                kind: FailureKind::Failed,
                detail: format!("implausibly fast, at {}", run.wall),
                last_output: String::new(),
            });
        }
    }
}

impl Store {
    /// Starts a file of records that only the caller writes.
    pub fn journal(&self, host: &str) -> Result<Journal, Error> {
        let runs = self.folder.join(RUNS);
        fs::create_dir_all(&runs).map_err(Error::writing(&runs))?;
        let host: String = host
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(32)
            .collect();
        // The time orders the files. The host and process tell writers apart even on a file
        // system whose exclusive creation is not atomic.
        let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%6f");
        let name = format!("{time}-{host}-{}", std::process::id());
        let path = runs.join(format!("{name}.jsonl"));
        let file = File::options().append(true).create_new(true).open(&path);
        let file = file.map_err(Error::writing(&path))?;
        File::open(&runs)
            .and_then(|runs| runs.sync_all())
            .map_err(Error::writing(&runs))?;
        Ok(Journal {
            name,
            path,
            file,
            logs: self.folder.join(LOGS),
            names_given: 0,
        })
    }

    /// What each writer has appended, the earliest writer first.
    pub fn histories(&self) -> Result<Vec<History>, Error> {
        let runs = self.folder.join(RUNS);
        let mut paths = fs::read_dir(&runs)
            .and_then(|entries| {
                entries
                    .map(|entry| Ok(entry?.path()))
                    .collect::<io::Result<Vec<_>>>()
            })
            .map_err(Error::reading(&runs))?;
        // Archivers and editors leave hidden companions beside a file.
        let hidden = |path: &Path| {
            path.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        paths.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "jsonl")
                && !hidden(path)
        });
        paths.sort();
        paths.iter().map(|path| self.history(path)).collect()
    }

    /// The output of `run`, as far as it was kept.
    pub(super) fn log(&self, run: &RunRecord) -> Result<Vec<u8>, Error> {
        let Some(name) = run
            .log
            .as_ref()
            .and_then(|name| Path::new(name).file_name())
        else {
            return Ok(Vec::new());
        };
        let path = self.folder.join(LOGS).join(name);
        fs::read(&path).map_err(Error::reading(&path))
    }

    fn history(&self, path: &Path) -> Result<History, Error> {
        let bytes = fs::read(path).map_err(Error::reading(path))?;
        let text = input::decode(&bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut history = History(Vec::new());
        for (index, line) in text.split_inclusive('\n').enumerate() {
            let damaged = |problem| Error::Damaged {
                place: format!("{}:{}", path.display(), index + 1),
                problem,
                fix: "delete that line to keep the rest",
            };
            match serde_json::from_str(line) {
                Ok(record) => history.0.push(self.checked(record).map_err(damaged)?),
                // A kill or a full disk cuts the last line short, and so does a writer at work.
                Err(_) if !line.ends_with('\n') || line.trim().is_empty() => {}
                Err(error) => {
                    return Err(damaged(
                        error.to_string().replace(" at line 1 column", " at column"),
                    ));
                }
            }
        }
        history.discredit_suspects();
        Ok(history)
    }

    fn checked(&self, record: Record) -> Result<Record, String> {
        let cases = match &record {
            Record::Run(run) if run.outcome().is_ok_and(|time| time.0 <= 0.0) => {
                return Err("a run's time is not positive".into());
            }
            Record::Run(RunRecord { case, .. }) | Record::StateChanged { case, .. } => {
                std::slice::from_ref(case)
            }
            Record::Session(Session { cases, .. }) | Record::Submitted { cases, .. } => cases,
            Record::Stopped { .. } | Record::JobEnded { .. } => &[],
        };
        match cases.iter().find(|&&case| case >= self.plan.cases.len()) {
            Some(case) => Err(format!("the plan has no case {case}")),
            None => Ok(record),
        }
    }
}
