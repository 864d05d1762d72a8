//! A study of an imaginary command, whose times are whatever a test says.

use tempfile::TempDir;
use workspan_formats::store::{Plan, Repeats, Stop, Store, Word};
use workspan_launch::{
    Ending, Error, Event, Execution, Executor, Invocation, Site, Sweep, measure, unfinished_cases,
};
use workspan_model::analysis::{Analysis, Options, analyze};
use workspan_model::finding::{Finding, FindingKind};
use workspan_model::machine::Machine;
use workspan_model::study::Usage;
use workspan_model::{Seconds, Workers};

/// One start of the command, or of a hook.
pub struct Call<'a> {
    pub invocation: &'a Invocation,
    /// How many calls came before.
    pub number: usize,
    /// How many copies started together.
    pub copies: usize,
}

impl Call<'_> {
    /// The worker count, from the last word or else from the variables.
    pub fn p(&self) -> f64 {
        let last = self
            .invocation
            .words
            .last()
            .and_then(|word| word.to_str()?.parse().ok());
        last.or_else(|| {
            self.invocation
                .variable("OMP_NUM_THREADS")?
                .to_str()?
                .parse()
                .ok()
        })
        .unwrap()
    }

    pub fn is(&self, program: &str) -> bool {
        self.invocation.words[0] == program
    }
}

pub fn takes(seconds: f64) -> Execution {
    busy(seconds, 0.0)
}

/// A run that keeps `cores` busy for `seconds`.
pub fn busy(seconds: f64, cores: f64) -> Execution {
    let usage = Usage {
        wall: Seconds(seconds),
        user: Seconds(seconds * cores),
        ..Usage::default()
    };
    Execution {
        usage,
        ..Execution::default()
    }
}

pub fn prints(output: &str) -> Execution {
    Execution {
        output: output.into(),
        ..takes(100.0)
    }
}

pub fn ends(ending: Ending, output: &str) -> Execution {
    Execution {
        ending,
        output: output.into(),
        ..takes(0.001)
    }
}

pub fn workers(counts: &[u32]) -> Sweep {
    Sweep {
        workers: counts.iter().copied().filter_map(Workers::new).collect(),
        ..Sweep::default()
    }
}

pub fn draft(command: &str) -> Plan {
    Plan {
        command: command.split(' ').map(Word::from).collect(),
        directory: Word::from("."),
        ..Plan::default()
    }
}

/// `true {p}`, `runs` times a point.
pub fn counted(runs: u32) -> Plan {
    Plan {
        repeats: Repeats::Exactly(runs),
        ..draft("true {p}")
    }
}

pub fn site(cpus: u32) -> Site {
    Site {
        machine: Machine {
            cpus,
            ..Machine::default()
        },
        cpu_order: (0..cpus as usize).collect(),
        ..Site::default()
    }
}

pub struct Lab {
    pub store: Store,
    pub site: Site,
    /// The first copy of each call so far.
    pub calls: Vec<Invocation>,
    /// What each round was told was left.
    pub estimates: Vec<Seconds>,
    _folder: TempDir,
}

struct Fake<'a, F>(&'a mut Vec<Invocation>, F);

impl<F: FnMut(Call) -> Execution> Executor for Fake<'_, F> {
    fn execute(&mut self, copies: &[Invocation]) -> Result<Execution, Error> {
        self.0.push(copies[0].clone());
        Ok(self.1(Call {
            invocation: &copies[0],
            number: self.0.len() - 1,
            copies: copies.len(),
        }))
    }
}

impl Lab {
    pub fn new(sweep: Sweep, draft: Plan) -> Self {
        Self::on(site(64), sweep, draft)
    }

    pub fn on(site: Site, sweep: Sweep, draft: Plan) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::create(folder.path(), sweep.plan(draft, &site).unwrap()).unwrap();
        Self {
            store,
            site,
            calls: Vec::new(),
            estimates: Vec::new(),
            _folder: folder,
        }
    }

    pub fn try_run(&mut self, command: impl FnMut(Call) -> Execution) -> Result<Stop, Error> {
        let cases = unfinished_cases(self.store.plan(), &self.store.histories().unwrap());
        measure(
            &self.store,
            &cases,
            &self.site,
            &mut Fake(&mut self.calls, command),
            &mut |event| {
                if let Event::Round { time_left, .. } = event {
                    self.estimates.push(time_left);
                }
            },
        )
    }

    /// Measures what is missing, as `workspan run` and `--resume` do.
    pub fn run(&mut self, command: impl FnMut(Call) -> Execution) -> Stop {
        self.try_run(command).unwrap()
    }

    /// The last word of each call.
    pub fn order(&self) -> String {
        let words = self
            .calls
            .iter()
            .map(|call| call.words.last().unwrap().to_string_lossy());
        Vec::from_iter(words).join(" ")
    }

    pub fn analysis(&self) -> Analysis {
        analyze(&self.store.study(None).unwrap(), &Options::default()).unwrap()
    }

    pub fn finding(&self, kind: FindingKind) -> Option<Finding> {
        let series = self.analysis().series.remove(0);
        let mut findings = series.cautions.iter().chain(&series.curves[0].findings);
        findings.find(|finding| finding.kind == kind).cloned()
    }

    /// Each point's counts of good and of failed runs.
    pub fn tallies(&self) -> Vec<(usize, usize)> {
        let points = self.store.study(None).unwrap().series.remove(0).points;
        points
            .iter()
            .map(|point| (point.runs.len(), point.failures.len()))
            .collect()
    }

    pub fn speedups(&self) -> Vec<f64> {
        self.analysis().series[0].curves[0]
            .timed()
            .map(|(_, metrics)| metrics.speedup.value)
            .collect()
    }

    pub fn recommended(&self) -> u32 {
        self.analysis().series[0].curves[0]
            .advice
            .unwrap()
            .recommended
            .get()
    }
}
