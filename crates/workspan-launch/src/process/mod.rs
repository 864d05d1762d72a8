//! Timing a real process.
//!
//! Only the spawn and the wait lie between the two readings of the clock. The search of `PATH`, the
//! files, the CPU mask and the watching thread are all ready beforehand.

mod capture;
mod family;
pub mod input;
mod load;
pub mod signals;
mod wait;
mod watch;

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use workspan_formats::store::Word;

use crate::{Ending, Error, Execution, Executor, Invocation, system};
use capture::Capture;
use family::Family;
use load::Load;

/// The [`Executor`] that starts real processes.
#[derive(Default)]
pub struct Processes {
    lingering: Vec<Family>,
    refuses_piped_input: bool,
}

impl Processes {
    /// With `refuses_piped_input`, data that a slow writer puts into our standard input after the
    /// study began is an error, as it would have been at the start.
    pub fn new(refuses_piped_input: bool) -> Self {
        Self {
            lingering: Vec::new(),
            refuses_piped_input,
        }
    }
}

impl Executor for Processes {
    fn execute(&mut self, copies: &[Invocation]) -> Result<Execution, Error> {
        let execution = match copies {
            [only] => {
                let (execution, family) = execute_in_family(only)?;
                if only.lingers && execution.left_processes {
                    self.lingering.push(family);
                }
                execution
            }
            _ => execute_together(copies)?,
        };
        if self.refuses_piped_input && input::is_waiting() {
            return Err(Error::PipedInput);
        }
        Ok(execution)
    }

    fn release(&mut self) {
        self.lingering.clear();
    }
}

/// Runs a command to its end. None of its descendants is left running.
pub fn execute(invocation: &Invocation) -> Result<Execution, Error> {
    execute_in_family(invocation).map(|(execution, _family)| execution)
}

/// The slowest copy, or one that failed, with the CPU time of them all.
fn execute_together(copies: &[Invocation]) -> Result<Execution, Error> {
    let executions = std::thread::scope(|scope| {
        let threads: Vec<_> = copies
            .iter()
            .map(|copy| scope.spawn(|| execute(copy)))
            .collect();
        let joined = threads.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        joined.collect::<Result<Vec<_>, _>>()
    })?;
    let user = executions
        .iter()
        .map(|execution| execution.usage.user)
        .sum();
    let system = executions
        .iter()
        .map(|execution| execution.usage.system)
        .sum();
    // Positive floats order as their bits do.
    let rank = |execution: &Execution| {
        (
            execution.ending != Ending::Succeeded,
            execution.usage.wall.0.to_bits(),
        )
    };
    let mut last = executions.into_iter().max_by_key(rank).unwrap_or_default();
    (last.usage.user, last.usage.system) = (user, system);
    Ok(last)
}

fn execute_in_family(invocation: &Invocation) -> Result<(Execution, Family), Error> {
    let program = locate(invocation)?;
    let mut family = Family::new().map_err(Error::system("start sh"))?;
    let new_capture = || {
        Capture::new(invocation.keep_lines.clone())
            .map_err(Error::system("create a temporary file (see TMPDIR)"))
    };
    let mut captures = [new_capture()?, new_capture()?];
    let mut command = command(invocation, &program, &captures)?;
    family.adopt(&mut command);

    let (exit, seen) = watch::during(invocation, &mut family, &mut captures, || {
        // The child inherits this thread's mask, which spares a slow fork with a hook before exec.
        let _confined = invocation
            .cpus
            .as_deref()
            .map(system::confine)
            .transpose()?;
        let load = Load::start();
        let start = Instant::now();
        let child = command.spawn()?;
        wait::for_exit(child.id(), start, load, invocation.is_launcher)
    });
    let exit = exit.map_err(Error::system(format!("run {}", Word::from(&program))))?;

    // With no room for its output, a program fails through no fault of its own, or its time is cut off.
    if matches!(exit.ending, Ending::Exited(_)) || invocation.keep_lines.is_some() {
        Capture::check_room().map_err(Error::system(
            "keep a run's output in a temporary file (see TMPDIR)",
        ))?;
    }
    let left_processes = family.has_members();
    let stdout_bytes = captures[0].written();
    let mut output = Vec::new();
    let mut output_cut = invocation.discards_stdout;
    for capture in captures {
        output_cut |= capture
            .finish(&mut output)
            .map_err(Error::system("read a run's output"))?;
    }
    let mut usage = exit.usage;
    usage.threads = seen.threads;
    usage.peak_memory_bytes = usage.peak_memory_bytes.or(seen.peak_memory_bytes);
    let may_leave_work = invocation.lingers || invocation.is_launcher;
    let ending = match (seen.ending, exit.ending) {
        (Some(imposed), _) => imposed,
        // Whoever signalled us may have signalled the child too, and sooner.
        _ if signals::interrupted() => Ending::Interrupted,
        (None, Ending::Succeeded) if left_processes && !may_leave_work && family.is_at_work() => {
            Ending::LeftWork
        }
        (None, own) => own,
    };
    Ok((
        Execution {
            ending,
            usage,
            output,
            output_cut,
            stdout_bytes,
            left_processes,
        },
        family,
    ))
}

fn command(
    invocation: &Invocation,
    program: &Path,
    captures: &[Capture; 2],
) -> Result<Command, Error> {
    let input = invocation
        .input
        .as_deref()
        .unwrap_or(Path::new("/dev/null"));
    let input =
        File::open(input).map_err(Error::system(format!("read --input {}", input.display())))?;
    let stdout = if invocation.discards_stdout {
        // grep and tar recognise /dev/null, and skip their work.
        File::options()
            .write(true)
            .open("/dev/zero")
            .map(Stdio::from)
    } else {
        captures[0].stdio()
    };
    let mut command = Command::new(program);
    for name in &invocation.unset {
        command.env_remove(name);
    }
    command
        .arg0(&invocation.words[0])
        .args(&invocation.words[1..])
        .envs(invocation.variables.iter().cloned())
        .stdin(input)
        .stdout(stdout.map_err(Error::system("redirect a run's output"))?)
        .stderr(
            captures[1]
                .stdio()
                .map_err(Error::system("redirect a run's output"))?,
        );
    if let Some(directory) = &invocation.directory {
        command.current_dir(directory);
    }
    Ok(command)
}

/// The file that `invocation` would execute.
pub fn locate(invocation: &Invocation) -> Result<PathBuf, Error> {
    let program = invocation.words.first().map_or(Path::new(""), Path::new);
    let directory = invocation.directory.as_deref().unwrap_or(Path::new("."));
    let is_path = program.as_os_str().as_encoded_bytes().contains(&b'/');
    let search = invocation
        .variable("PATH")
        .map(OsStr::to_owned)
        .or_else(|| std::env::var_os("PATH"));
    let folders = if is_path {
        vec![PathBuf::new()]
    } else {
        std::env::split_paths(&search.unwrap_or_else(|| "/usr/bin:/bin".into())).collect()
    };
    let executable = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let found = folders
        .iter()
        .map(|folder| directory.join(folder).join(program))
        .find(executable);
    found
        .and_then(|path| std::path::absolute(path).ok())
        .ok_or_else(|| Error::NoCommand {
            program: Word::from(program).to_string(),
            fix: match (directory.join(program).is_file(), is_path) {
                (true, true) => "the file is not executable, so run `chmod +x` on it",
                (true, false) => "for the file in this folder, put ./ before its name",
                _ if program.to_string_lossy().contains(' ') => {
                    "give the command as separate words after --, or add --shell"
                }
                (false, true) => "check the path",
                (false, false) => "check the spelling and PATH",
            },
        })
}
