//! The fields of a shared study. Each that holds text says why that text is safe to share.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use workspan_model::finding::{Finding, FindingKind};
use workspan_model::study::{self, FailureKind, Measure, Method, Scaling, Study, Usage};
use workspan_model::{Seconds, WorkerUnit, Workers, hybrid, machine};

use super::Names;
use crate::store::facts;

#[derive(Serialize, Deserialize)]
pub(super) struct Content {
    machine: Option<Machine>,
    confined: bool,
    through_launcher: bool,
    /// Only what [`facts::shareable`] lets through.
    method: Vec<(String, String)>,
    series: Vec<Series>,
}

#[derive(Serialize, Deserialize)]
struct Machine {
    /// The maker's name for it. The system's release is left out, as a site can put its own there.
    cpu_model: Option<String>,
    cpus: u32,
    physical_cores: Option<u32>,
    fast_cores: Option<u32>,
    cpu_quota: Option<f64>,
    cores_per_node: Option<u32>,
    whole_nodes: bool,
    memory_bytes: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Series {
    /// Only with [`Names::Kept`].
    name: Option<String>,
    /// From 1. The series of a hybrid study that differ only in `threads` have the same.
    program: usize,
    threads: Option<Workers>,
    unit: WorkerUnit,
    cores_per_worker: Option<u32>,
    scaling: Scaling,
    measure: Kind,
    /// Only with [`Names::Kept`].
    rate_unit: Option<String>,
    observations: Vec<FindingKind>,
    points: Vec<Point>,
    reference: Vec<Point>,
    control: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Time,
    Rate,
    Speedup,
}

#[derive(Serialize, Deserialize)]
struct Point {
    workers: Workers,
    size: Option<f64>,
    runs: Vec<Run>,
    summary: Option<Summary>,
    failures: Vec<Failure>,
    start_up: Option<Seconds>,
}

#[derive(Serialize, Deserialize)]
struct Run {
    time: Seconds,
    #[serde(skip_serializing_if = "Option::is_none")]
    round: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Box<Usage>>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    time: Seconds,
    runs: Option<usize>,
    usage: Option<Usage>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    kind: FailureKind,
    /// Only what [`PLAIN_ENDING`] matches. Other details quote a pattern, a log or a node's name.
    detail: Option<String>,
}

static PLAIN_ENDING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^(exit status|killed by signal|still running after) [0-9.]+( (ms|s|min|h))?$")
        .expect("the pattern is valid")
});

impl Content {
    pub fn of(study: &Study, names: Names) -> Self {
        let method = &study.method;
        let mut programs = HashMap::new();
        let series = study.series.iter().map(|series| {
            let (program, threads) = hybrid::program_and_threads(&series.name).unzip();
            let program = program.unwrap_or(&series.name);
            let next = programs.len() + 1;
            Series::of(
                series,
                *programs.entry(program).or_insert(next),
                threads,
                names,
            )
        });
        Self {
            machine: method.machine.as_ref().map(Machine::of),
            confined: method.confined,
            through_launcher: method.through_launcher,
            method: method.facts.iter().filter_map(facts::shareable).collect(),
            series: series.collect(),
        }
    }

    /// Refuses the numbers that no study has, and that the analysis does not check itself.
    pub fn check(&self) -> Result<(), &'static str> {
        let no_cpus = |machine: &Machine| machine.cpus == 0 || machine.cores_per_node == Some(0);
        let is_impossible = |series: &Series| {
            series.cores_per_worker == Some(0)
                || matches!(series.scaling, Scaling::Weak { alpha } if alpha < 0.0)
                || (series.points.iter()).any(|point| point.size.is_some_and(|size| size < 0.0))
        };
        if self.machine.as_ref().is_some_and(no_cpus) || self.series.iter().any(is_impossible) {
            return Err("a count of cores is 0, or a size or an exponent is negative");
        }
        Ok(())
    }

    pub fn into_study(self, file: &str) -> Study {
        let several = self.series.iter().any(|series| series.program > 1);
        let series = self.series.into_iter();
        Study {
            title: file.into(),
            series: series
                .map(|series| series.into_model(file, several))
                .collect(),
            method: Method {
                facts: self.method,
                machine: self.machine.map(Machine::into_model),
                confined: self.confined,
                through_launcher: self.through_launcher,
                ..Method::default()
            },
        }
    }
}

impl Machine {
    fn of(machine: &machine::Machine) -> Self {
        Self {
            cpu_model: machine.cpu_model.clone(),
            cpus: machine.cpus,
            physical_cores: machine.physical_cores,
            fast_cores: machine.fast_cores,
            cpu_quota: machine.cpu_quota,
            cores_per_node: machine.cores_per_node,
            whole_nodes: machine.whole_nodes,
            memory_bytes: machine.memory_bytes,
        }
    }

    fn into_model(self) -> machine::Machine {
        machine::Machine {
            host: String::new(),
            os: String::new(),
            cpu_model: self.cpu_model,
            cpus: self.cpus,
            physical_cores: self.physical_cores,
            fast_cores: self.fast_cores,
            cpu_quota: self.cpu_quota,
            cores_per_node: self.cores_per_node,
            whole_nodes: self.whole_nodes,
            memory_bytes: self.memory_bytes,
        }
    }
}

impl Series {
    fn of(series: &study::Series, program: usize, threads: Option<Workers>, names: Names) -> Self {
        let if_kept = |text: &String| (names == Names::Kept).then(|| text.clone());
        let (measure, rate_unit) = match &series.measure {
            Measure::Time => (Kind::Time, None),
            Measure::Rate { unit } => (Kind::Rate, if_kept(unit)),
            Measure::Speedup => (Kind::Speedup, None),
        };
        let points = |points: &[study::Point]| points.iter().map(Point::of).collect();
        Self {
            name: if_kept(&series.name),
            program,
            threads,
            unit: series.unit,
            cores_per_worker: series.cores_per_worker,
            scaling: series.scaling,
            measure,
            rate_unit,
            observations: series.observations.iter().map(|seen| seen.kind).collect(),
            points: points(&series.points),
            reference: points(&series.reference),
            control: points(&series.control),
        }
    }

    /// What was withheld is named after the `file`. A comparison pairs series by name and rates by
    /// unit, and nothing says that the first series of two files are the same program.
    fn into_model(self, file: &str, several_programs: bool) -> study::Series {
        let program = match several_programs {
            true => numbered(self.program, file),
            false => "program".into(),
        };
        let points = |points: Vec<Point>| points.into_iter().map(Point::into_model).collect();
        study::Series {
            name: self.name.unwrap_or(match self.threads {
                Some(threads) => hybrid::series_name(&program, threads),
                None => program,
            }),
            unit: self.unit,
            cores_per_worker: self.cores_per_worker,
            scaling: self.scaling,
            measure: match self.measure {
                Kind::Time => Measure::Time,
                Kind::Rate => Measure::Rate {
                    unit: self.rate_unit.unwrap_or(format!("units of {file}")),
                },
                Kind::Speedup => Measure::Speedup,
            },
            points: points(self.points),
            reference: points(self.reference),
            control: points(self.control),
            observations: self.observations.into_iter().map(observation).collect(),
        }
    }
}

pub(super) fn numbered(program: usize, file: &str) -> String {
    format!("series {program} of {file}")
}

/// An observation in general words, since its own name cases, folders and output.
fn observation(kind: FindingKind) -> Finding {
    let text = match kind {
        FindingKind::StateChanged => "A run changed what later runs started from.",
        FindingKind::Incomplete => "The study had not finished when it was shared.",
        FindingKind::LeftProcesses => "Runs left processes behind, which are not in the times.",
        FindingKind::Hardware => {
            "The jobs ran on different processors, so the speedups compare those too."
        }
        _ => "The measuring raised a doubt that the timings do not show.",
    };
    Finding::new(kind, text, "The original study has the details.")
}

impl Point {
    fn of(point: &study::Point) -> Self {
        let run = |run: &study::Run| Run {
            time: run.time,
            round: run.round,
            usage: run.usage.clone(),
        };
        let failure = |failure: &study::Failure| Failure {
            kind: failure.kind,
            detail: Some(failure.detail.clone()).filter(|detail| PLAIN_ENDING.is_match(detail)),
        };
        Self {
            workers: point.workers,
            size: point.size,
            runs: point.runs.iter().map(run).collect(),
            summary: (point.summary).map(|study::Summary { time, runs, usage }| Summary {
                time,
                runs,
                usage,
            }),
            failures: point.failures.iter().map(failure).collect(),
            start_up: point.start_up,
        }
    }

    fn into_model(self) -> study::Point {
        let run = |Run { time, round, usage }| study::Run { time, round, usage };
        let failure = |Failure { kind, detail }| study::Failure {
            kind,
            detail: detail.unwrap_or_default(),
            last_output: String::new(),
        };
        study::Point {
            workers: self.workers,
            size: self.size,
            runs: self.runs.into_iter().map(run).collect(),
            summary: (self.summary).map(|Summary { time, runs, usage }| study::Summary {
                time,
                runs,
                usage,
            }),
            failures: self.failures.into_iter().map(failure).collect(),
            start_up: self.start_up.filter(|time| time.0 > 0.0),
        }
    }
}
