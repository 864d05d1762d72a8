//! Where a study runs.

use workspan_formats::store::{Allocation, Launcher, Plan, Session};
use workspan_model::machine::Machine;
use workspan_model::{WorkerUnit, Workers, text};

use crate::own_launcher::OwnLauncher;
use crate::{Error, mpi, slurm, system};

/// What a study's runs can use.
#[derive(Debug, Clone, Default)]
pub struct Site {
    /// The machine, or the allocation.
    pub machine: Machine,
    /// The CPUs in the order in which runs get them. Empty where runs cannot be confined.
    pub cpu_order: Vec<usize>,
    /// The Slurm job that the runs are part of.
    pub allocation: Option<Allocation>,
    /// The CPUs that the allocation has on each node, most first.
    pub node_cpus: Vec<u32>,
    /// Whether the program may run outside our process tree, where its CPU time is hidden from us.
    pub is_remote: bool,
}

impl Site {
    /// This machine, as far as this process may use it.
    pub fn local() -> Self {
        let (hardware, cpu_order) = system::hardware();
        let (host, os) = system::host_and_os();
        Self {
            machine: Machine {
                host,
                os,
                ..hardware
            },
            cpu_order,
            ..Self::default()
        }
    }

    /// Where `launcher` would put the runs, before there is a plan.
    pub fn of_launcher(launcher: &Launcher) -> Self {
        match launcher {
            Launcher::Local => Self::local(),
            Launcher::Mpi(options) => Self::through(mpi::names_hosts(&options.options)),
            // Jobs get allocations of their own, whatever this process is in.
            Launcher::Slurm(slurm) if slurm.time_limit.is_some() => Self {
                is_remote: true,
                ..Self::local()
            },
            Launcher::Slurm(_) => Self::through(true),
        }
    }

    /// Where the runs of `plan` go.
    pub fn of(plan: &Plan) -> Self {
        let mut site = match &plan.launcher {
            Launcher::Local if plan.through_launcher => {
                Self::through(OwnLauncher::find(&plan.command).is_some_and(|own| own.is_remote()))
            }
            Launcher::Slurm(_) => Self::through(true),
            launcher => Self::of_launcher(launcher),
        };
        if plan.unit == WorkerUnit::Nodes {
            // A node is what was allocated of it, and SMT within it is the same at every count.
            site.machine.cores_per_node = site.node_cpus.last().copied();
            site.machine.physical_cores = None;
        }
        if !site.knows_its_size() {
            // Nothing says how large the other hosts are, but the launcher accepts the counts.
            let most = plan
                .cases
                .iter()
                .map(|case| case.total_threads())
                .max()
                .unwrap_or(1);
            site.machine = Machine {
                host: site.machine.host,
                os: site.machine.os,
                cpus: most,
                ..Machine::default()
            };
        }
        site
    }

    fn through(leaves_this_process: bool) -> Self {
        let mut site = Self {
            is_remote: leaves_this_process || mpi::in_other_scheduler(),
            ..Self::local()
        };
        slurm::describe_allocation(&mut site);
        site
    }

    /// Refuses to add to a study that began in `first`, if the times could not be compared.
    pub fn check_continues(&self, first: &Session) -> Result<(), Error> {
        let describe = |machine: &Machine| {
            format!(
                "{} of {}",
                text::count(machine.cpus as usize, "CPU"),
                machine.cpu_model.as_deref().unwrap_or("an unknown kind")
            )
        };
        let (then, now) = (describe(&first.machine), describe(&self.machine));
        Err(Error::Options(match (&first.allocation, &self.allocation) {
            (Some(_), None) => "the study began inside a Slurm allocation; continue it inside another, as from salloc".into(),
            (None, _) if then != now => format!("the study began on {then}, and here there are {now}; continue it there, or start a new one"),
            _ => return Ok(()),
        }))
    }

    pub(crate) fn knows_its_size(&self) -> bool {
        !self.is_remote || self.allocation.is_some()
    }

    /// The cores that a launcher would fill, which leaves out SMT siblings.
    pub(crate) fn cores(&self) -> u32 {
        self.machine.physical_cores.unwrap_or(self.machine.cpus)
    }

    /// Doublings up to `most`, and each count at which the kind of CPU changes.
    pub(crate) fn default_workers(&self, most: u32) -> Vec<Workers> {
        let doublings = Workers::doublings(most.max(1)).map(Workers::get);
        let boundaries = [
            self.machine.fast_cores,
            self.machine.physical_cores,
            self.machine.cores_per_node,
            Some(most),
        ];
        let counts = doublings
            .chain(boundaries.into_iter().flatten())
            .filter(|&count| count <= most.max(1));
        let mut workers: Vec<Workers> = counts.filter_map(Workers::new).collect();
        workers.sort();
        workers.dedup();
        workers
    }
}
