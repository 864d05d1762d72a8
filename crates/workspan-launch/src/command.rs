//! From a plan's case to the command that is run.

use std::path::{Path, PathBuf};

use workspan_formats::store::{Case, Launcher, Plan, Role, Word};
use workspan_model::{WorkerUnit, Workers};

use crate::template::{self, Values};
use crate::{Invocation, Site, mpi, own_launcher, slurm};

/// The variables through which runtimes and libraries take their number of threads.
pub const THREAD_VARIABLES: [&str; 15] = [
    "OMP_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "WORKSPAN_WORKERS",
    "CILK_NWORKERS",
    "PARLAY_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "GOMAXPROCS",
    "JULIA_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "TOKIO_WORKER_THREADS",
];

/// One process of a run: the only one, or one of a control's copies.
pub(crate) struct Task<'a> {
    plan: &'a Plan,
    case: &'a Case,
    /// Its position among the copies.
    copy: usize,
    /// `{run}`.
    folder: &'a Path,
}

impl<'a> Task<'a> {
    pub fn new(plan: &'a Plan, case: &'a Case, copy: usize, folder: &'a Path) -> Self {
        Self {
            plan,
            case,
            copy,
            folder,
        }
    }

    fn workers(&self) -> Workers {
        if self.case.role == Role::Program {
            self.case.workers
        } else {
            Workers::ONE
        }
    }

    fn values(&self) -> Values {
        let own = [
            ("p", Some(self.workers().to_string())),
            (
                "t",
                (self.plan.launcher != Launcher::Local).then(|| self.threads().to_string()),
            ),
            ("n", self.case.size.map(|size| size.to_string())),
        ];
        let own = own
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), Word::from(&value?))));
        let parameters = self
            .case
            .parameters
            .iter()
            .map(|(name, value)| (name.clone(), Word::from(value)));
        Values(
            own.chain(parameters)
                .chain([("run".into(), Word::from(self.folder))])
                .collect(),
        )
    }

    /// The threads of each process.
    fn threads(&self) -> Workers {
        match self.plan.unit {
            WorkerUnit::Ranks | WorkerUnit::Nodes => self.case.threads.unwrap_or(Workers::ONE),
            _ => self.workers(),
        }
    }

    fn directory(&self) -> PathBuf {
        self.plan.directory.as_os_str().into()
    }

    /// A set-up, prepare or clean-up line.
    pub fn hook(&self, line: &Word) -> Invocation {
        Invocation {
            directory: Some(self.directory()),
            lingers: true,
            ..shell(&self.values().in_line(line))
        }
    }

    /// The user's command, before any launcher is put in front of it.
    pub fn program(&self) -> Invocation {
        let (plan, values) = (self.plan, self.values());
        let mut invocation = match plan
            .reference
            .as_ref()
            .filter(|_| self.case.role == Role::Reference)
        {
            // A shell would add its own start-up to the time.
            Some(line) if is_plain(line) => direct(&own_launcher::words(&line.0), &values),
            Some(line) => shell(&values.in_line(line)),
            None if plan.shell => shell(&values.in_line(&plan.shell_line())),
            None => direct(&plan.command, &values),
        };
        if plan.thread_variables || self.case.role == Role::Reference {
            let threads =
                THREAD_VARIABLES.map(|name| (name.into(), self.threads().to_string().into()));
            invocation.variables.splice(..0, threads);
        }
        Invocation {
            directory: Some(self.directory()),
            input: plan
                .input
                .as_ref()
                .map(|input| self.directory().join(values.in_word(input).as_os_str())),
            timeout: plan.timeout,
            keep_lines: plan
                .time_from
                .as_ref()
                .map(|time_from| time_from.regex().clone()),
            ..invocation
        }
    }

    /// `program` as it is started: confined, or behind its launcher.
    pub fn placed(&self, mut program: Invocation, site: &Site) -> Invocation {
        let is_reference = self.case.role == Role::Reference;
        let (mut launcher, options) = match &self.plan.launcher {
            Launcher::Mpi(mpi) if !is_reference => {
                (mpi::words(mpi, self.case, &program), mpi.options.as_slice())
            }
            Launcher::Slurm(slurm) => (
                slurm::step(slurm, self.case, site),
                slurm.options.as_slice(),
            ),
            _ => (Vec::new(), [].as_slice()),
        };
        let values = self.values();
        launcher.extend(
            options
                .iter()
                .map(|option| values.in_word(option).as_os_str().to_owned()),
        );
        if runs_in_own_folder(self.plan) {
            // A relative path to the program still means what it did where the study was planned.
            if let Some(path) = program
                .words
                .first_mut()
                .filter(|word| word.as_encoded_bytes().contains(&b'/'))
            {
                *path = self.directory().join(&path).into();
            }
            program.directory = Some(self.folder.to_owned());
        }
        program.is_launcher = !launcher.is_empty()
            || (self.plan.through_launcher
                && program
                    .words
                    .first()
                    .is_some_and(|word| own_launcher::is_launcher(&Word::from(word))));
        program.words.splice(..0, launcher);
        if (self.plan.confined || is_reference && !program.is_launcher)
            && !site.cpu_order.is_empty()
        {
            let count = site.cpu_order.len().min(self.workers().get() as usize);
            program.cpus = Some(
                site.cpu_order
                    .iter()
                    .cycle()
                    .skip(self.copy)
                    .take(count)
                    .copied()
                    .collect(),
            );
        }
        program
    }
}

/// What a run of `case` would start, with `{run}` left as it is.
pub fn preview(plan: &Plan, case: &Case, site: &Site) -> Invocation {
    let task = Task::new(plan, case, 0, Path::new("{run}"));
    task.placed(task.program(), site)
}

/// Whether any of the plan's commands has the placeholder `name`.
pub(crate) fn mentions(plan: &Plan, name: &str) -> bool {
    let lines = [
        &plan.input,
        &plan.reference,
        &plan.setup,
        &plan.prepare,
        &plan.cleanup,
    ];
    let options = match &plan.launcher {
        Launcher::Local => [].as_slice(),
        Launcher::Mpi(mpi) => &mpi.options,
        Launcher::Slurm(slurm) => &slurm.options,
    };
    plan.command
        .iter()
        .chain(options)
        .chain(lines.into_iter().flatten())
        .any(|word| template::mentions(word, name))
}

pub(crate) fn runs_in_own_folder(plan: &Plan) -> bool {
    matches!(&plan.launcher, Launcher::Slurm(slurm) if slurm.at_once)
}

fn is_plain(line: &Word) -> bool {
    !line
        .0
        .iter()
        .any(|byte| b"|&;<>()$`\\\"'*?[#~!\n".contains(byte))
}

fn shell(line: &Word) -> Invocation {
    Invocation::new(["/bin/sh".as_ref(), "-c".as_ref(), line.as_os_str()])
}

fn direct(words: &[Word], values: &Values) -> Invocation {
    let mut invocation = Invocation::typed(words.iter().map(Word::as_os_str));
    // Filled in afterwards, so that a value never becomes an assignment.
    let texts = invocation.variables.iter_mut().map(|(_, value)| value);
    for text in texts.chain(&mut invocation.words) {
        *text = values
            .in_word(&Word::from(text.as_os_str()))
            .as_os_str()
            .into();
    }
    invocation
}
