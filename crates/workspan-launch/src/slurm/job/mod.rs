//! Jobs: their shapes, scripts and cost.
//!
//! A job runs `workspan run --resume` on its own cases, so a requeued job skips what it has done.

mod submit;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use workspan_formats::store::{self, Case, Count, Plan, Slurm, Word};
use workspan_model::Seconds;

use super::partition::Partition;
use super::step::tasks_and_cpus;
use crate::{Error, Site};

/// The folder of a study that holds the jobs' scripts and output.
pub(super) const JOBS: &str = "jobs";

/// The jobs that measure some cases of a study, smallest first.
pub struct Batch<'a> {
    plan: &'a Plan,
    slurm: &'a Slurm,
    /// Each job's limit, in the whole minutes that Slurm counts.
    minutes: u64,
    partition: Option<Partition>,
    jobs: Vec<(Shape, Vec<usize>)>,
    /// Whether the first job tries the launch for the others.
    is_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    /// Set where `p` counts nodes.
    whole_nodes: Option<u32>,
    cpus: u32,
    cpus_per_task: u32,
}

/// The most that a batch can cost, if every job runs to its time limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ceiling {
    /// For the CPUs that it asks for. Unknown for whole nodes of unknown size.
    pub core_hours: Option<f64>,
    /// For every CPU of its nodes, as some sites charge.
    pub whole_node_core_hours: Option<f64>,
}

impl<'a> Batch<'a> {
    /// The jobs for `cases`, each with `time_limit`. `is_first` is for a study that has not yet run.
    pub fn new(
        plan: &'a Plan,
        slurm: &'a Slurm,
        cases: &[usize],
        time_limit: Seconds,
        is_first: bool,
    ) -> Self {
        let mut by_shape: BTreeMap<Shape, Vec<usize>> = BTreeMap::new();
        for &case in cases {
            by_shape
                .entry(Shape::of(slurm, &plan.cases[case]))
                .or_default()
                .push(case);
        }
        let mut jobs = Vec::from_iter(by_shape);
        if slurm.one_job {
            let holds_all = jobs.iter().map(|(shape, _)| *shape).reduce(Shape::union);
            jobs = Vec::from_iter(holds_all.map(|shape| (shape, cases.to_vec())));
        }
        let minutes = (time_limit.0 / 60.0).ceil() as u64;
        Self {
            plan,
            slurm,
            minutes,
            partition: None,
            jobs,
            is_first,
        }
    }

    /// Learns the size of the nodes, and refuses a time limit with which jobs would wait for ever.
    pub fn fit_to_partition(&mut self) -> Result<(), Error> {
        self.partition = Partition::ask(self.slurm.partition.as_deref())?;
        // A quality of service may lift the partition's limit.
        let has_qos = self
            .slurm
            .job_options
            .iter()
            .any(|option| option.starts_with("--qos") || option.starts_with("-q"));
        match &self.partition {
            Some(Partition {
                name,
                time_limit: Some(most),
                ..
            }) if self.time_limit() > *most && !has_qos => Err(Error::Options(format!(
                "--time-limit {} is over the {most} that partition {name} allows, so the jobs would wait for ever; lower it, or choose another --partition",
                self.time_limit()
            ))),
            _ => Ok(()),
        }
    }

    /// How many jobs there are.
    pub fn jobs(&self) -> usize {
        self.jobs.len()
    }

    /// The limit of each job.
    pub fn time_limit(&self) -> Seconds {
        Seconds(self.minutes as f64 * 60.0)
    }

    /// What its largest job is likely to be given, for a preview of the steps.
    pub fn expected_site(&self) -> Site {
        let nodes = self
            .jobs
            .iter()
            .filter_map(|(shape, _)| self.nodes(shape))
            .max()
            .unwrap_or(1);
        let node_cpus = self
            .partition
            .iter()
            .flat_map(|partition| vec![partition.node_cpus.0; nodes as usize]);
        Site {
            node_cpus: node_cpus.collect(),
            ..Site::default()
        }
    }

    /// The most that it can cost.
    pub fn ceiling(&self) -> Ceiling {
        let asks_exclusive = self
            .slurm
            .job_options
            .iter()
            .any(|option| option.contains("--exclusive"));
        let is_exclusive = asks_exclusive
            || self
                .partition
                .as_ref()
                .is_some_and(|partition| partition.is_exclusive);
        let whole = |shape: &Shape| {
            Some(f64::from(self.nodes(shape)?) * f64::from(self.partition.as_ref()?.node_cpus.1))
        };
        let asked = |shape: &Shape| {
            if is_exclusive || shape.whole_nodes.is_some() {
                whole(shape)
            } else {
                Some(f64::from(shape.cpus))
            }
        };
        let total = |cpus: &dyn Fn(&Shape) -> Option<f64>| {
            let cpus: Option<f64> = self.jobs.iter().map(|(shape, _)| cpus(shape)).sum();
            cpus.map(|cpus| cpus * self.minutes as f64 / 60.0)
        };
        Ceiling {
            core_hours: total(&asked),
            whole_node_core_hours: total(&whole),
        }
    }

    /// The fewest nodes that hold `shape`. Slurm would otherwise scatter the tasks.
    fn nodes(&self, shape: &Shape) -> Option<u32> {
        let fitting = || Some((self.partition.as_ref()?.node_cpus.0 / shape.cpus_per_task).max(1));
        let per_node = self
            .slurm
            .tasks_per_node
            .map(|tasks| tasks.get())
            .or_else(fitting);
        shape
            .whole_nodes
            .or_else(|| Some(shape.tasks().div_ceil(per_node?)))
    }

    /// Each job's script, for a study in `folder`.
    pub fn scripts(&self, folder: &Path) -> Result<Vec<Word>, Error> {
        let folder = absolute(folder)?;
        let workspan =
            std::env::current_exe().map_err(Error::system("find workspan's own path"))?;
        let scripts = self
            .jobs
            .iter()
            .enumerate()
            .map(|(position, (shape, cases))| {
                let directives = self
                    .directives(&folder, shape)
                    .into_iter()
                    .map(|directive| format!("#SBATCH {directive}\n"));
                let preamble = self.slurm.preamble.iter().map(|line| format!("{line}\n"));
                let cases: Vec<String> = cases.iter().map(usize::to_string).collect();
                let gate = if self.is_first && position > 0 {
                    " --unless-first-failed"
                } else {
                    ""
                };
                let pieces = [
                    format!("#!/bin/bash\n{}set -e\ncd ", String::from_iter(directives))
                        .into_bytes(),
                    self.plan.directory.quoted(),
                    format!("\n{}exec ", String::from_iter(preamble)).into_bytes(),
                    Word::from(&workspan).quoted(),
                    b" run --resume ".to_vec(),
                    Word::from(&folder).quoted(),
                    format!(" --job-cases {}{gate}\n", cases.join(",")).into_bytes(),
                ];
                Word(pieces.concat())
            });
        Ok(scripts.collect())
    }

    fn directives(&self, folder: &Path, shape: &Shape) -> Vec<String> {
        let slurm = self.slurm;
        let mut directives = self.binding_options(folder);
        directives.push("--open-mode=append".into());
        directives.extend(self.nodes(shape).map(|nodes| format!("--nodes={nodes}")));
        match shape.whole_nodes {
            Some(_) => directives.push("--exclusive".into()),
            None => directives.extend([
                format!("--ntasks={}", shape.tasks()),
                format!("--cpus-per-task={}", shape.cpus_per_task),
            ]),
        }
        let per_node = slurm.tasks_per_node.map(|tasks| {
            if shape.whole_nodes.is_some() {
                tasks.get()
            } else {
                tasks.get().min(shape.tasks())
            }
        });
        directives.extend(per_node.map(|tasks| format!("--ntasks-per-node={tasks}")));
        directives.extend(slurm.job_options.iter().cloned());
        directives
    }

    /// What the cost, the bill and the search for the study's jobs rest on.
    fn binding_options(&self, folder: &Path) -> Vec<String> {
        let (days, hours, minutes) = (
            self.minutes / 1440,
            self.minutes / 60 % 24,
            self.minutes % 60,
        );
        let Slurm {
            account, partition, ..
        } = self.slurm;
        let mut options = vec![
            format!("--job-name={}", job_name(folder)),
            format!("--time={days}-{hours:02}:{minutes:02}:00"),
        ];
        options.extend(account.iter().map(|name| format!("--account={name}")));
        options.extend(partition.iter().map(|name| format!("--partition={name}")));
        options
    }
}

impl Shape {
    fn of(slurm: &Slurm, case: &Case) -> Self {
        let (tasks, cpus_per_task) = tasks_and_cpus(slurm, case);
        match slurm.count {
            Count::Nodes => Self {
                whole_nodes: Some(case.workers.get()),
                cpus: 0,
                cpus_per_task: 1,
            },
            _ => Self {
                whole_nodes: None,
                cpus: tasks.unwrap_or(1).saturating_mul(cpus_per_task),
                cpus_per_task,
            },
        }
    }

    /// The shape that holds either.
    fn union(self, other: Self) -> Self {
        let cpus_per_task = self.cpus_per_task.max(other.cpus_per_task);
        Self {
            whole_nodes: self.whole_nodes.max(other.whole_nodes),
            cpus: self.cpus.max(other.cpus).next_multiple_of(cpus_per_task),
            cpus_per_task,
        }
    }

    fn tasks(&self) -> u32 {
        self.cpus / self.cpus_per_task
    }
}

fn job_name(folder: &Path) -> String {
    let mut hasher = DefaultHasher::new();
    folder.hash(&mut hasher);
    format!("workspan-{:08x}", hasher.finish() as u32)
}

fn absolute(folder: &Path) -> Result<PathBuf, Error> {
    let folder = std::path::absolute(folder).map_err(store::Error::writing(folder))?;
    if Word::from(&folder).0.contains(&b'\\') {
        return Err(Error::Options(format!(
            "Slurm cannot write under {}, as it has a backslash; choose another --out",
            folder.display()
        )));
    }
    Ok(folder)
}
