//! Profiling an OpenMP program: one recording for each thread count, as its graph depends on that.

mod runtime;
mod symbols;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use workspan_dag::folded::{Caveat, Recording, SiteKind, Timing};
use workspan_launch::Invocation;
use workspan_model::Workers;
use workspan_ompt::{COUNT_SLEEP, RECORD_INTO, fact};
use workspan_trace::repeats::{LongStrands, NOISE_OF_ONE_RUN, Run};

use crate::{Error, addresses, rounds, run, sources};
pub use runtime::Obstacle;
use symbols::Binary;

/// The tool as a shared library. Empty where it cannot be built.
const TOOL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libworkspan_ompt.so"));

/// A library that times a process as its recording does, and changes nothing in it.
const TIMER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libworkspan_timer.so"));

/// A recorded run has more threads than CPUs. They must not spin, be pinned, or be cut back.
const SETTINGS: [(&str, &str); 7] = [
    ("OMP_TOOL", "enabled"),
    ("OMP_WAIT_POLICY", "passive"),
    ("KMP_BLOCKTIME", "0"),
    ("OMP_PROC_BIND", "false"),
    ("KMP_TOPOLOGY_METHOD", "flat"),
    ("OMP_DYNAMIC", "false"),
    ("LIBOMP_USE_HIDDEN_HELPER_TASK", "0"),
];

const CLEARED: [&str; 6] = [
    "OMP_PLACES",
    "OMP_THREAD_LIMIT",
    "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY",
    "KMP_HW_SUBSET",
    "KMP_LIBRARY",
];

/// An OpenMP program, and the runtime that it is recorded on.
#[derive(Debug, Clone)]
pub struct OpenMp {
    libomp: Binary,
    /// The program and its libraries, if the command shows which it is.
    linked: Vec<Binary>,
}

impl OpenMp {
    /// `None` if the command is not seen, or known, to use OpenMP.
    pub fn of(invocation: &Invocation, is_known: bool) -> Result<Option<Self>, Obstacle> {
        let Some(linked) = runtime::program_of(invocation).or(is_known.then(Vec::new)) else {
            return Ok(None);
        };
        if TOOL.is_empty() {
            return Err(Obstacle::NotLinux);
        }
        let libomp = runtime::libomp_for(&linked)?;
        runtime::check(&linked, &libomp)?;
        Ok(Some(Self { libomp, linked }))
    }

    pub fn runtime_fact(&self) -> (String, String) {
        ("Recorded on".into(), self.libomp.path.display().to_string())
    }

    /// Unpacks the libraries that the runs load.
    pub fn runs<'a>(&'a self, invocation: &'a Invocation) -> Result<Runs<'a>, Error> {
        let folder = tempfile::tempdir()?;
        let runs = Runs {
            openmp: self,
            invocation,
            tool: folder.path().join("libworkspan_ompt.so"),
            timer: folder.path().join("libworkspan_timer.so"),
            _folder: folder,
            first: None,
            binaries: addresses::Binaries::default(),
        };
        fs::write(&runs.tool, TOOL)?;
        fs::write(&runs.timer, TIMER)?;
        Ok(runs)
    }
}

/// The runs of one profile.
pub struct Runs<'a> {
    openmp: &'a OpenMp,
    invocation: &'a Invocation,
    tool: PathBuf,
    timer: PathBuf,
    _folder: tempfile::TempDir,
    first: Option<FirstRun>,
    binaries: addresses::Binaries,
}

/// What the first recorded run showed.
struct FirstRun {
    program: PathBuf,
    sleeps: bool,
    /// The seconds before `main`.
    loading: f64,
    /// Whether it had no more threads than it was told to. Otherwise no run is one on 1 thread.
    obeys: bool,
    /// Those about the whole program, which a run on one thread sees best.
    caveats: Vec<Caveat>,
}

impl Runs<'_> {
    fn invocation(&self, threads: Workers, preloaded: &[&Path]) -> Result<Invocation, Error> {
        let mut list = OsString::new();
        for path in preloaded {
            let path = std::path::absolute(path)?;
            if path.to_string_lossy().contains([' ', ':']) {
                return Err(Obstacle::Unloadable(path).into());
            }
            list.extend([path.as_os_str(), ":".as_ref()]);
        }
        list.extend(env::var_os("LD_PRELOAD"));
        let mut invocation = self.invocation.clone();
        invocation.variables.extend([
            ("LD_PRELOAD".into(), list),
            ("OMP_NUM_THREADS".into(), threads.to_string().into()),
        ]);
        Ok(invocation)
    }
}

impl rounds::Runs for Runs<'_> {
    fn record(&mut self, threads: Workers, ceiling: Option<LongStrands>) -> Result<Run, Error> {
        let OpenMp { libomp, linked, .. } = self.openmp;
        let mut invocation = self.invocation(threads, &[&self.tool, &libomp.path])?;
        let sleeps = self.first.as_ref().is_some_and(|first| first.sleeps);
        // The two runtimes differ in what `schedule(runtime)` means by default.
        let is_gnus = linked.iter().any(|b| b.is_runtime() && !b.is_libomp());
        let schedule = is_gnus && env::var_os("OMP_SCHEDULE").is_none();
        let settings = (SETTINGS.into_iter())
            .chain(sleeps.then_some((COUNT_SLEEP, "1")))
            .chain(schedule.then_some(("OMP_SCHEDULE", "monotonic:dynamic,1")));
        (invocation.variables).extend(settings.map(|(name, value)| (name.into(), value.into())));
        invocation.unset.extend(CLEARED.map(OsString::from));
        let recorded = run::record(&invocation, RECORD_INTO, threads, ceiling);
        let mut recorded = recorded.map_err(|error| match error {
            Error::NotLinked => Error::NoOpenMp,
            other => other,
        })?;
        let recording = &mut recorded.run.recording;
        let general = recording.caveats.extract_if(.., |c| c.site.is_none());
        let mut caveats = Vec::from_iter(general);
        if self.first.is_none() {
            if threads > Workers::ONE {
                caveats.push(sleep_is_left_out());
            }
            let obeys = recording.workers <= Some(threads.get());
            // Plug-ins, and the programs of scripts, are known only now.
            let loaded =
                (recorded.facts(fact::BINARY)).filter_map(|path| Binary::read(path.as_ref()));
            runtime::check(&Vec::from_iter(loaded), libomp)?;
            self.first = Some(FirstRun {
                sleeps: recorded.has(fact::SLEEPS),
                loading: recorded.fact(fact::LOADING).unwrap_or(0.0),
                obeys,
                program: recorded.program,
                caveats,
            });
        }
        Ok(recorded.run)
    }

    /// A real run, on the program's own runtime.
    fn time(&mut self, threads: Workers) -> Result<Timing, Error> {
        let first = self.first.as_ref().expect("a recorded run comes first");
        let invocation = self.invocation(threads, &[&self.timer])?;
        let mut timing = run::time(&invocation, threads, Some(&first.program))?;
        timing.wall += first.loading;
        Ok(timing)
    }

    fn obeys(&self) -> bool {
        self.first.as_ref().is_none_or(|first| first.obeys)
    }

    fn finish(&mut self, mut recording: Recording, threads: Workers) -> Recording {
        let team = recording.workers.replace(threads.get()).unwrap_or(1);
        let has = |kind| recording.sites.iter().any(|site| site.kind == kind);
        let (has_regions, has_tasks) = (has(SiteKind::Parallel), has(SiteKind::Spawn));
        // Tasks come in another order in each run, so they do not get their least times.
        if has_tasks {
            recording.noise = recording.noise.max(NOISE_OF_ONE_RUN);
        }
        if has_regions && team != threads.get() {
            recording.caveats.push(own_team_size(team, threads));
        }
        if let Some(first) = &self.first {
            self.binaries.resolve(&mut recording, &first.program);
            recording.caveats.extend_from_slice(&first.caveats);
            sources::fill_in(&mut recording, &first.program, &first.program);
        }
        recording
    }
}

fn own_team_size(team: u32, asked: Workers) -> Caveat {
    Caveat {
        site: None,
        text: format!(
            "With OMP_NUM_THREADS={asked}, the largest team had a size of {team}. The forecast is \
             for the teams that the program chose."
        ),
        next_step: "Remove `num_threads`, `omp_set_num_threads` or the option that sets the \
                    count, to see what other teams would do."
            .into(),
    }
}

fn sleep_is_left_out() -> Caveat {
    Caveat {
        site: None,
        text: "Without a run on one thread, sleep and I/O in parallel regions are left out.".into(),
        next_step: "Allow more runs if the regions wait for anything but each other.".into(),
    }
}
