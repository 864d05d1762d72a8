//! The options for MPI and Slurm.

use std::ffi::OsString;

use anyhow::{bail, ensure};
use workspan_formats::store::{Count, Launcher, Slurm, Word};
use workspan_launch::{mpi, slurm};
use workspan_model::{Seconds, Workers};

use crate::options::{self, WorkerList};

#[derive(clap::Args)]
#[command(next_help_heading = "Clusters")]
pub struct LauncherArgs {
    /// What starts the command. With mpi, -p counts ranks
    #[arg(long, value_enum, default_value_t, conflicts_with = "saved")]
    launcher: Kind,

    /// The threads of each rank, {t}, for a hybrid study [default: 1]
    #[arg(long, value_name = "COUNTS", conflicts_with = "saved")]
    pub threads: Option<WorkerList>,

    /// An option for mpirun or srun, such as '--hostfile hosts'. May be repeated
    #[arg(
        long,
        value_name = "OPTION",
        allow_hyphen_values = true,
        conflicts_with = "saved"
    )]
    launcher_option: Vec<String>,

    /// The MPI launcher [default: mpirun]
    #[arg(long, value_name = "PROGRAM", conflicts_with = "saved")]
    mpirun: Option<OsString>,

    #[command(flatten)]
    slurm: SlurmArgs,

    /// The time limit of each Slurm job, such as 30m or 2h. May be changed with --resume
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    pub time_limit: Option<Seconds>,

    /// Submit without asking to confirm the cost
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(conflicts_with = "saved")]
struct SlurmArgs {
    /// What -p counts under Slurm [default: tasks]
    #[arg(long, value_enum, value_name = "WHAT")]
    count: Option<Counted>,

    /// The tasks on each node [default: as many as fit]
    #[arg(long, value_name = "COUNT", value_parser = options::worker_count)]
    tasks_per_node: Option<Workers>,

    /// The account that the jobs are charged to
    #[arg(long, value_name = "NAME", value_parser = name)]
    account: Option<String>,

    /// The partition that the jobs queue in
    #[arg(long, value_name = "NAME", value_parser = name)]
    partition: Option<String>,

    /// A line that each job runs first, such as 'module load lammps'. May be repeated
    #[arg(long, value_name = "LINE")]
    preamble: Vec<String>,

    /// An option for sbatch, such as --mem=8G. May be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, value_parser = directive)]
    job_option: Vec<String>,

    /// Submit one allocation for the whole study, instead of a job for each worker count
    #[arg(long)]
    one_job: bool,

    /// Let the jobs overlap. Each run then starts in a fresh folder, so give absolute paths
    #[arg(long, conflicts_with = "one_job")]
    at_once: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Local,
    Mpi,
    Slurm,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Counted {
    Tasks,
    Cpus,
    Nodes,
}

impl LauncherArgs {
    pub fn launcher(&self) -> anyhow::Result<Launcher> {
        // A value with spaces of its own is given apart from its option, and so stays whole.
        let words = self
            .launcher_option
            .iter()
            .flat_map(|option| match option.starts_with('-') {
                true => option.split_whitespace().collect(),
                false => vec![option.as_str()],
            });
        let options: Vec<Word> = words.map(Word::from).collect();
        ensure!(
            self.mpirun.is_none() || self.launcher == Kind::Mpi,
            "--mpirun needs --launcher mpi"
        );
        ensure!(
            self.launcher == Kind::Slurm
                || (self.slurm == SlurmArgs::default() && self.time_limit.is_none()),
            "--time-limit, --account, --partition and the other options for jobs need --launcher slurm"
        );
        Ok(match self.launcher {
            Kind::Local if options.is_empty() => Launcher::Local,
            Kind::Local => bail!("--launcher-option needs --launcher mpi or --launcher slurm"),
            Kind::Mpi => Launcher::Mpi(mpi::identify(
                self.mpirun
                    .as_ref()
                    .map_or(Word::from("mpirun"), Word::from),
                options,
            )?),
            Kind::Slurm => Launcher::Slurm(self.slurm(options)?),
        })
    }

    fn slurm(&self, options: Vec<Word>) -> anyhow::Result<Slurm> {
        let args = &self.slurm;
        let slurm = Slurm {
            count: match args.count {
                None | Some(Counted::Tasks) => Count::Tasks,
                Some(Counted::Cpus) => Count::Cpus,
                Some(Counted::Nodes) => Count::Nodes,
            },
            tasks_per_node: args.tasks_per_node,
            options,
            job_options: args.job_option.clone(),
            account: args.account.clone(),
            partition: args.partition.clone(),
            time_limit: self.time_limit,
            preamble: args.preamble.clone(),
            one_job: args.one_job,
            at_once: args.at_once,
        };
        let steps_only = SlurmArgs {
            count: args.count,
            tasks_per_node: args.tasks_per_node,
            ..SlurmArgs::default()
        };
        if self.time_limit.is_none() && (*args != steps_only || !slurm::in_allocation()) {
            bail!(
                "jobs need a time limit, which also bounds their cost; add one, as in --time-limit 30m"
            );
        }
        Ok(slurm)
    }
}

/// Slurm reads `30` as minutes and `2:00` as two minutes, where people may mean otherwise.
fn time_limit(text: &str) -> Result<Seconds, String> {
    if !text.contains(char::is_alphabetic) && text.matches(':').count() < 2 {
        return Err("that could be read in more than one way; name the unit, as in 30m or 2h, or write 2:00:00".into());
    }
    super::args::time(text)
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && Word::from(text).quoted() == text.as_bytes();
    if is_plain {
        Ok(text.into())
    } else {
        Err("give a name without spaces or quotes")
    }
}

fn directive(text: &str) -> Result<String, &'static str> {
    let sets = |short, long| {
        let mut words = text.split_whitespace();
        words.any(|word| word.starts_with(short) || word.split('=').next() == Some(long))
    };
    Err(if !text.starts_with('-') || text.contains('\n') {
        "give one line, as it would follow #SBATCH, such as --mem=8G"
    } else if sets("-t", "--time") {
        "the cost is reckoned from --time-limit, so use that"
    } else if sets("-p", "--partition") {
        "the time limit and the cost are checked against --partition, so use that"
    } else if sets("-N", "--nodes") || sets("-n", "--ntasks") || sets("-c", "--cpus-per-task") {
        "a job's size and cost follow from -p and --threads, so use those"
    } else if sets("-a", "--array") {
        "an array would multiply the cost that is shown; use -r for repeats"
    } else {
        return Ok(text.into());
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_option_cannot_make_the_cost_untrue() {
        for option in ["--time=9:00:00", "-p gpu", "--mem=8G --array=1-9", "-N8"] {
            assert!(directive(option).is_err(), "{option}");
        }
        for option in ["--time-min=5", "--mem=8G", "-A physics"] {
            assert!(directive(option).is_ok(), "{option}");
        }
    }
}
