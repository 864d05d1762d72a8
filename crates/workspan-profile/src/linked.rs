//! Profiling a program that uses the `workspan` crate. One graph holds for every worker count,
//! unless the program asks for that count and divides its work by it.

use std::path::PathBuf;

use workspan_dag::folded::{Caveat, Recording, Timing};
use workspan_launch::Invocation;
use workspan_model::Workers;
use workspan_trace::process::{COUNT_ASKED, RECORD_INTO};
use workspan_trace::repeats::{LongStrands, Run};

use crate::{Error, USUAL_THREADS, rounds, run, sources};

pub struct Runs<'a> {
    invocation: &'a Invocation,
    /// The process of the command that was recorded.
    program: PathBuf,
    graph: Graph,
}

/// What is known of how the graph depends on the worker count.
#[derive(Clone, Copy, PartialEq)]
enum Graph {
    Unknown,
    /// The program asked for the count, and had this many strands when told of one worker.
    InDoubt(f64),
    SameOnAny,
    OneForEach,
}

impl<'a> Runs<'a> {
    pub fn new(invocation: &'a Invocation, divides: bool) -> Self {
        Self {
            invocation,
            program: PathBuf::new(),
            graph: match divides {
                true => Graph::OneForEach,
                false => Graph::Unknown,
            },
        }
    }
}

impl rounds::Runs for Runs<'_> {
    fn time(&mut self, workers: Workers) -> Result<Timing, Error> {
        run::time(self.invocation, workers, Some(&self.program))
    }

    fn record(&mut self, workers: Workers, ceiling: Option<LongStrands>) -> Result<Run, Error> {
        let told = match self.graph {
            Graph::InDoubt(_) => Workers::new(USUAL_THREADS).expect("not zero"),
            _ => workers,
        };
        let recorded = run::record(self.invocation, RECORD_INTO, told, ceiling)?;
        let strands = recorded.run.recording.graph.total().cost().strands;
        self.graph = match self.graph {
            Graph::Unknown if recorded.has(COUNT_ASKED) => Graph::InDoubt(strands),
            Graph::InDoubt(before) if before != strands => return Err(Error::Divides),
            Graph::InDoubt(_) => Graph::SameOnAny,
            known => known,
        };
        self.program = recorded.program;
        Ok(recorded.run)
    }

    fn finish(&mut self, mut recording: Recording, workers: Workers) -> Recording {
        recording.workers = (self.graph == Graph::OneForEach).then_some(workers.get());
        sources::fill_in(&mut recording, &self.program, &self.program);
        if let Graph::InDoubt(_) = self.graph {
            recording.caveats.push(Caveat {
                site: None,
                text:
                    "The program asked how many workers it has, and was told of one. If it divides \
                       its work by that number, it has more parallelism than this profile shows."
                        .into(),
                next_step: "Allow two runs or more, which find out.".into(),
            });
        }
        recording
    }
}
