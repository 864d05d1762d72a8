//! Profiling a program that uses the `workspan` crate: one graph holds for every worker count.

use std::path::PathBuf;

use workspan_dag::folded::{Recording, Timing};
use workspan_launch::Invocation;
use workspan_model::Workers;
use workspan_trace::process::RECORD_INTO;
use workspan_trace::repeats::{LongStrands, Run};

use crate::{Error, rounds, run, sources};

pub struct Runs<'a> {
    invocation: &'a Invocation,
    /// The process of the command that was recorded.
    program: PathBuf,
}

impl<'a> Runs<'a> {
    pub fn new(invocation: &'a Invocation) -> Self {
        let program = PathBuf::new();
        Self {
            invocation,
            program,
        }
    }
}

impl rounds::Runs for Runs<'_> {
    fn time(&mut self, workers: Workers) -> Result<Timing, Error> {
        run::time(self.invocation, workers, Some(&self.program))
    }

    fn record(&mut self, _: Workers, ceiling: Option<LongStrands>) -> Result<Run, Error> {
        let recorded = run::record(self.invocation, RECORD_INTO, ceiling)?;
        self.program = recorded.program;
        Ok(recorded.run)
    }

    fn finish(&mut self, mut recording: Recording, _: Workers) -> Recording {
        sources::fill_in(&mut recording, &self.program);
        recording
    }
}
