//! From what the user asked for to a plan's cases.

mod checks;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use workspan_formats::store::{Case, Count, Launcher, Plan, Role};
use workspan_model::study::Scaling;
use workspan_model::{WorkerUnit, Workers, text};

use crate::own_launcher::{self, OwnLauncher};
use crate::{Error, Site, mpi, template};

/// A study with more points is a slip.
const MOST_CASES: usize = 10_000;
/// The analysis takes a weak study's sizes to grow exactly, so rounding may move one no further.
const MOST_ROUNDING: f64 = 0.02;

/// What a study varies.
#[derive(Debug, Clone, Default)]
pub struct Sweep {
    /// The worker counts, ascending. If there are none, they are chosen to suit the machine.
    pub workers: Vec<Workers>,
    /// The threads of each rank, ascending.
    pub threads: Vec<Workers>,
    /// The sizes. In a weak study, those at the smallest worker count.
    pub sizes: Vec<f64>,
    /// Further placeholders, each with its values.
    pub parameters: Vec<(String, Vec<String>)>,
    /// Whether to time independent one-worker copies too.
    pub control: bool,
    /// Whether runs may use every CPU.
    pub unconfined: bool,
}

impl Sweep {
    /// Completes `draft`: its cases, and how the worker count reaches the command.
    pub fn plan(&self, draft: Plan, site: &Site) -> Result<Plan, Error> {
        let mut plan = draft;
        let found = OwnLauncher::find(&plan.command);
        let own_launcher = found.is_some();
        let has_p = plan
            .command
            .iter()
            .any(|word| template::mentions(word, "p"));
        plan.through_launcher = own_launcher || plan.launcher != Launcher::Local;
        plan.confined = !(self.unconfined || plan.through_launcher || site.cpu_order.is_empty());
        plan.thread_variables = plan.launcher != Launcher::Local || !(has_p || own_launcher);
        plan.unit = match &plan.launcher {
            Launcher::Local if found.is_some_and(|own| own.counts_ranks()) => WorkerUnit::Ranks,
            Launcher::Local if has_p => WorkerUnit::Workers,
            Launcher::Local => WorkerUnit::Threads,
            Launcher::Mpi(_) => WorkerUnit::Ranks,
            Launcher::Slurm(slurm) => match slurm.count {
                Count::Tasks => WorkerUnit::Ranks,
                Count::Cpus => WorkerUnit::Threads,
                Count::Nodes => WorkerUnit::Nodes,
            },
        };
        self.check_launcher(&plan, site, own_launcher, has_p)
            .and_then(|()| self.check_placeholders(&plan))
            .map_err(Error::Options)?;
        plan.cases = self.cases(&plan, site)?;
        checks::check_files(&plan)?;
        Ok(plan)
    }

    /// Sizes and parameters vary slowest, so that a set-up that depends on them seldom runs.
    fn cases(&self, plan: &Plan, site: &Site) -> Result<Vec<Case>, Error> {
        let splits = self.splits(plan, site);
        let counts = self.parameters.iter().map(|(_, values)| values.len());
        if counts
            .chain([splits.len(), self.sizes.len().max(1)])
            .fold(1, usize::saturating_mul)
            > MOST_CASES
        {
            return Err(Error::Options(format!(
                "the lists combine into more than {MOST_CASES} points; shorten -p, -n or -L"
            )));
        }
        let sizes: Vec<Option<f64>> = if self.sizes.is_empty() {
            vec![None]
        } else {
            self.sizes.iter().copied().map(Some).collect()
        };
        let mut cases = Vec::new();
        for parameters in self.combinations() {
            for &size in &sizes {
                let series = self.series_name(plan, &parameters, size);
                let first = Case {
                    series,
                    role: Role::Program,
                    workers: Workers::ONE,
                    threads: None,
                    size,
                    parameters: parameters.clone(),
                };
                cases.extend(self.curve(plan, &first, &splits)?);
            }
        }
        Ok(cases)
    }

    /// The cases that share the parameters and the base size of `base`.
    fn curve(
        &self,
        plan: &Plan,
        base: &Case,
        splits: &[(Workers, Option<Workers>)],
    ) -> Result<Vec<Case>, Error> {
        let mut cases: Vec<Case> = splits
            .iter()
            .map(|&(workers, threads)| Case {
                workers,
                threads,
                ..base.clone()
            })
            .collect();
        if let Scaling::Weak { alpha } = plan.scaling {
            // Splits of the same cores get the same size, so that they can be compared.
            let share = |case: &Case| {
                f64::from(if plan.unit == WorkerUnit::Nodes {
                    case.workers.get()
                } else {
                    case.total_threads()
                })
            };
            let least = cases.iter().map(share).fold(f64::INFINITY, f64::min);
            for case in &mut cases {
                let growth = (share(case) / least).powf(alpha);
                case.size = base.size.map(|size| grown(size, growth)).transpose()?;
            }
        }
        let mut sizes = HashSet::new();
        let references: Vec<Case> = cases
            .iter()
            .filter(|case| plan.reference.is_some() && sizes.insert(case.size.map(f64::to_bits)))
            .map(|case| Case {
                role: Role::Reference,
                size: case.size,
                ..base.clone()
            })
            .collect();
        cases.extend(references);
        if self.control {
            cases.extend(splits.iter().map(|&(workers, _)| Case {
                role: Role::Control,
                workers,
                ..base.clone()
            }));
        }
        Ok(cases)
    }

    /// Each worker count with each thread count, but for the splits that the cores cannot hold.
    fn splits(&self, plan: &Plan, site: &Site) -> Vec<(Workers, Option<Workers>)> {
        let fewest_threads = self.threads.first().map_or(1, |threads| threads.get());
        let cores = if matches!(plan.launcher, Launcher::Slurm(_)) {
            site.machine.cpus
        } else {
            site.cores()
        };
        let most = match plan.unit {
            WorkerUnit::Nodes => site.node_cpus.len() as u32,
            WorkerUnit::Ranks => cores / fewest_threads,
            _ => site
                .node_cpus
                .first()
                .copied()
                .unwrap_or(site.machine.capacity() as u32),
        };
        let workers = if self.workers.is_empty() {
            site.default_workers(most)
        } else {
            self.workers.clone()
        };
        if self.threads.is_empty() {
            return workers.into_iter().map(|workers| (workers, None)).collect();
        }
        let bounded = site.knows_its_size()
            && plan.unit == WorkerUnit::Ranks
            && !mpi::oversubscribes(&plan.launcher);
        // Every count that was named stays in some split, so that one too large is refused aloud.
        let stays = |ranks: Workers, threads: Workers| {
            !bounded
                || ranks == workers[0]
                || threads.get() == fewest_threads
                || ranks.get().saturating_mul(threads.get()) <= cores
        };
        let all = self
            .threads
            .iter()
            .flat_map(|&threads| workers.iter().map(move |&ranks| (ranks, threads)));
        all.filter(|&(ranks, threads)| stays(ranks, threads))
            .map(|(ranks, threads)| (ranks, Some(threads)))
            .collect()
    }

    fn combinations(&self) -> Vec<BTreeMap<String, String>> {
        self.parameters
            .iter()
            .fold(vec![BTreeMap::new()], |combinations, (name, values)| {
                let extended = |combination: &BTreeMap<String, String>, value: &String| {
                    combination
                        .clone()
                        .into_iter()
                        .chain([(name.clone(), value.clone())])
                        .collect()
                };
                combinations
                    .iter()
                    .flat_map(|combination| {
                        values.iter().map(move |value| extended(combination, value))
                    })
                    .collect()
            })
    }

    fn series_name(
        &self,
        plan: &Plan,
        parameters: &BTreeMap<String, String>,
        size: Option<f64>,
    ) -> String {
        let mut parts: Vec<String> = parameters
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        if plan.scaling != Scaling::Strong && self.sizes.len() > 1 {
            parts.extend(size.map(|size| format!("from n={}", text::exact(size))));
        }
        if parts.is_empty() {
            program_name(plan)
        } else {
            parts.join(", ")
        }
    }
}

/// A weak study's size, which stays whole if it starts so.
fn grown(size: f64, growth: f64) -> Result<f64, Error> {
    let exact = size * growth;
    let given = if size.fract() == 0.0 {
        exact.round()
    } else {
        exact
    };
    let error = (given / exact - 1.0).abs();
    if error > MOST_ROUNDING {
        return Err(Error::Options(format!(
            "--weak grows -n {size} to {exact:.2}, and rounding that to {given} would put the speedup {} off; start from a size of {} or more, or choose counts that keep it whole",
            text::percent(error),
            0.5 / MOST_ROUNDING
        )));
    }
    Ok(given)
}

/// The name of the program's file.
pub fn program_name(plan: &Plan) -> String {
    let words = match plan.shell {
        true => &own_launcher::words(&plan.shell_line().0),
        false => &plan.command,
    };
    let program = words.iter().find(|word| !word.0.contains(&b'='));
    let name = program.and_then(|word| Path::new(word.as_os_str()).file_name());
    name.map_or_else(
        || plan.command_line(),
        |name| name.to_string_lossy().into_owned(),
    )
}
