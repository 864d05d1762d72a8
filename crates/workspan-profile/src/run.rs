//! One run of the command, and the files that its processes leave.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use workspan_dag::folded::{Caveat, Profile, SiteKind, Timing};
use workspan_formats::store::RunRecord;
use workspan_launch::process::{self, Processes};
use workspan_launch::{Ending, Execution, Executor, Invocation};
use workspan_model::{Seconds, Workers, text};
use workspan_trace::file;
use workspan_trace::process::{CEILING, PROFILE, REFUSAL, STARTED, STRANDS, TIME_INTO, WORKERS};
use workspan_trace::repeats::{LongStrands, Run};

use crate::Error;

/// Starting a program and saving its profile take less than this.
const UNREMARKABLE: Seconds = Seconds(0.25);

/// What one process of the command left.
struct Trace {
    /// Its files, but for their extension.
    stem: PathBuf,
    program: PathBuf,
    profile: Profile,
}

impl Trace {
    fn read(marker: PathBuf) -> Result<Self, Error> {
        let program = program_of(&marker)?;
        if let Ok(reason) = fs::read_to_string(marker.with_extension(REFUSAL)) {
            return Err(Error::Refused(reason));
        }
        let Ok(text) = fs::read_to_string(marker.with_extension(PROFILE)) else {
            return Err(Error::Unsaved(program));
        };
        Ok(Self {
            stem: marker,
            program,
            profile: file::read(&text)?,
        })
    }

    fn is_parallel(&self) -> bool {
        let mut sites = self.profile.recordings.iter().flat_map(|r| &r.sites);
        sites.any(|site| !matches!(site.kind, SiteKind::Serial(_)))
    }

    fn wall(&self) -> Seconds {
        Seconds(self.profile.timings.iter().map(|timing| timing.wall).sum())
    }
}

fn program_of(marker: &Path) -> Result<PathBuf, Error> {
    Ok(OsString::from_vec(fs::read(marker)?).into())
}

/// A recorded run, with what its process said of itself.
pub struct Recorded {
    pub run: Run,
    pub program: PathBuf,
    facts: Vec<(String, String)>,
}

impl Recorded {
    /// The values of the facts that have `label`.
    pub fn facts<'a>(&'a self, label: &'a str) -> impl Iterator<Item = &'a str> {
        let facts = self.facts.iter().filter(move |fact| fact.0 == label);
        facts.map(|(_, value)| value.as_str())
    }

    pub fn fact<T: FromStr>(&self, label: &str) -> Option<T> {
        self.facts(label).next()?.parse().ok()
    }

    pub fn has(&self, label: &str) -> bool {
        self.facts(label).next().is_some()
    }
}

/// Records a run that is told of `workers`. Its processes look for their folder in the variable `mode`.
pub fn record(
    invocation: &Invocation,
    mode: &str,
    workers: Workers,
    ceiling: Option<LongStrands>,
) -> Result<Recorded, Error> {
    let folder = tempfile::tempdir()?;
    if let Some(ceiling) = ceiling {
        ceiling.save(&folder.path().join(CEILING))?;
    }
    let (markers, wall) = execute(invocation, mode, folder.path(), workers)?;
    let traces: Vec<_> = markers
        .into_iter()
        .map(Trace::read)
        .collect::<Result<_, _>>()?;
    let parallel = traces.iter().filter(|trace| trace.is_parallel());
    let programs: Vec<_> = parallel.map(|t| t.program.display().to_string()).collect();
    if programs.len() > 1 {
        return Err(Error::SeveralProcesses(programs));
    }
    // A timed run cannot tell the copies of a program apart, and takes the longest.
    let outlasts = |a: &Trace, b: &Trace| a.program == b.program && a.wall() > b.wall();
    if (traces.iter()).any(|copy| copy.is_parallel() && traces.iter().any(|t| outlasts(t, copy))) {
        return Err(Error::Refused(
            "the command ran its program twice, and the longer run had no parallel code; profile \
             the other by itself"
                .into(),
        ));
    }
    let chosen = (traces.into_iter()).max_by_key(|t| (t.is_parallel(), t.wall().0.to_bits()));
    let mut trace = chosen.ok_or(Error::NotLinked)?;
    let mut recording = trace.profile.recordings.pop().ok_or(Error::NotLinked)?;
    recording.caveats.extend(left_out(invocation, wall, &trace));
    let strands = LongStrands::load(&trace.stem.with_extension(STRANDS))?;
    Ok(Recorded {
        run: Run { recording, strands },
        program: trace.program,
        facts: trace.profile.facts,
    })
}

/// Times `program`, or else the longest process, in a run without the probes.
pub fn time(
    invocation: &Invocation,
    workers: Workers,
    program: Option<&Path>,
) -> Result<Timing, Error> {
    let folder = tempfile::tempdir()?;
    let (mut markers, _) = execute(invocation, TIME_INTO, folder.path(), workers)?;
    if let Some(program) = program {
        markers.retain(|marker| program_of(marker).is_ok_and(|path| path == program));
    }
    let own: Vec<_> = markers
        .into_iter()
        .map(Trace::read)
        .collect::<Result<_, _>>()?;
    // A program that starts copies of itself is timed by the one that waits for the others.
    let longest = own.iter().max_by_key(|trace| trace.wall().0.to_bits());
    let timing = longest.and_then(|trace| trace.profile.timings.first());
    let timing =
        timing.ok_or_else(|| program.map_or(Error::NotLinked, |it| Error::Unsaved(it.into())))?;
    Ok(Timing {
        workers: workers.get(),
        ..*timing
    })
}

/// Returns the marker of each process that took part, and the time of the whole command.
fn execute(
    invocation: &Invocation,
    mode: &str,
    folder: &Path,
    workers: Workers,
) -> Result<(Vec<PathBuf>, Seconds), Error> {
    let mut invocation = invocation.clone();
    invocation.variables.extend([
        (mode.into(), std::path::absolute(folder)?.into()),
        (WORKERS.into(), workers.to_string().into()),
    ]);
    let execution = Processes::new(invocation.input.is_none()).execute(&[invocation])?;
    check("the program", &execution)?;
    let mut markers = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|end| end == STARTED) {
            markers.push(path);
        }
    }
    Ok((markers, execution.usage.wall))
}

/// Runs what must come before each run.
pub fn prepare(invocation: &Invocation) -> Result<(), Error> {
    check("--prepare", &process::execute(invocation)?)
}

fn check(who: &'static str, execution: &Execution) -> Result<(), Error> {
    if execution.ending == Ending::Succeeded {
        return Ok(());
    }
    // A backtrace would push the panic's own message out of the last lines.
    let output = String::from_utf8_lossy(&execution.output);
    let message = output.split("stack backtrace:").next().unwrap_or_default();
    let last = RunRecord::last_lines(message.as_bytes());
    Err(Error::Failed {
        who,
        ending: execution.ending,
        last_output: text::quoted_output(&last),
    })
}

/// A script may do much around the program. Cargo builds it, which nobody means to profile.
fn left_out(invocation: &Invocation, wall: Seconds, trace: &Trace) -> Option<Caveat> {
    let outside = wall - trace.wall();
    let is_cargo = Path::new(invocation.words.first()?).ends_with("cargo");
    (outside > UNREMARKABLE && outside > wall * 0.2 && !is_cargo).then(|| Caveat {
        site: None,
        text: format!(
            "The command spent {outside} outside the `main` of {}, which is all that is profiled.",
            trace.program.display()
        ),
        next_step: "Count that time as serial, or measure the whole with `workspan run`.".into(),
    })
}
