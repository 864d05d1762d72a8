//! `workspan law isoefficiency`.

use anyhow::{Context, ensure};
use clap::builder::PossibleValuesParser;
use workspan_model::formula::Formula;
use workspan_model::isoefficiency::{Goal, PRESETS, System, rank};
use workspan_report::law::isoefficiency;

use super::{Answer, Question, values};
use crate::options::{WorkerList, fraction};

#[derive(clap::Args)]
#[command(after_help = "\
To rank several systems, repeat the options that differ. One that is given once holds for all.")]
pub struct Args {
    /// Well-known algorithms
    #[arg(value_name = "PRESET", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(PRESETS.map(|[name, ..]| name)))]
    #[arg(required_unless_present_any = ["overhead", "relation"])]
    presets: Vec<String>,

    /// T(n, 1): the time on one worker
    #[arg(long, value_name = "FORMULA", requires = "overhead")]
    #[arg(allow_hyphen_values = true, value_parser = Formula::of_size)]
    work: Vec<Formula>,

    /// T₀(n, p): the overhead of all workers together, p·T(n, p) − T(n, 1)
    #[arg(
        long = "total-overhead",
        value_name = "FORMULA",
        requires_all = ["work", "memory"],
        allow_hyphen_values = true
    )]
    overhead: Vec<Formula>,

    /// f(p) of a known relation n ≥ C f(p), in place of the work and the overhead
    #[arg(long, value_name = "FORMULA", conflicts_with_all = ["work", "overhead"], requires = "memory")]
    #[arg(allow_hyphen_values = true, value_parser = Formula::of_workers)]
    relation: Vec<Formula>,

    /// M(n): the memory that a problem takes
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, value_parser = Formula::of_size)]
    memory: Vec<Formula>,

    /// What to call the system
    #[arg(long)]
    name: Vec<String>,

    /// The efficiency to find sizes for [default: 0.75]
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    efficiency: Option<f64>,

    /// The worker counts to find sizes for [default: 2..1024x2]
    #[arg(short = 'p', long, value_name = "COUNTS")]
    workers: Option<WorkerList>,

    /// The memory of a worker, in the unit of M(n); 2GiB is 2,147,483,648
    #[arg(long, value_name = "AMOUNT", value_parser = values::bytes)]
    worker_memory: Option<f64>,
}

impl Question for Args {
    fn answer(self) -> Answer {
        let asked =
            self.efficiency.is_some() || self.workers.is_some() || self.worker_memory.is_some();
        let defaults = Goal::default();
        let goal = Goal {
            efficiency: self.efficiency.unwrap_or(defaults.efficiency),
            workers: self.workers.as_ref().map_or(defaults.workers, |list| {
                list.0.iter().map(|count| count.as_f64()).collect()
            }),
            memory: self.worker_memory,
        };
        let ranking = rank(self.systems()?, &goal)?;
        Ok((
            isoefficiency::document(&ranking, &goal, asked),
            isoefficiency::json(&ranking, &goal),
        ))
    }
}

impl Args {
    fn systems(self) -> anyhow::Result<Vec<System>> {
        let presets = self.presets.iter().filter_map(|name| System::preset(name));
        let mut systems = Vec::from_iter(presets);
        let (work, overhead) = if self.relation.is_empty() {
            (self.work, self.overhead)
        } else {
            (vec!["n".parse()?], self.relation)
        };
        if overhead.is_empty() {
            ensure!(
                self.memory.is_empty() && self.name.is_empty(),
                "a preset has its own memory and name; for your own, give --work and --total-overhead"
            );
            return Ok(systems);
        }
        let count = work.len().max(overhead.len()).max(self.memory.len());
        ensure!(
            [0, count].contains(&self.name.len()),
            "give one --name for each system: there are {count}"
        );
        for index in 0..count {
            let pick = |option: &str, formulas: &[Formula]| {
                match formulas {
                    [all] => Some(all.clone()),
                    each if each.len() == count => Some(each[index].clone()),
                    _ => None,
                }
                .with_context(|| format!("give {option} once, or once for each system"))
            };
            let name = self.name.get(index).cloned();
            systems.push(System::new(
                name.unwrap_or_else(|| format!("system {}", index + 1)),
                pick("--work", &work)?,
                pick("--total-overhead or --relation", &overhead)?,
                pick("--memory", &self.memory)?,
            )?);
        }
        Ok(systems)
    }
}
