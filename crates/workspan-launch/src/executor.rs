//! Running one command, behind a trait so that tests can assert exact times.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use regex::bytes::Regex;
use workspan_formats::store::Word;
use workspan_model::Seconds;
use workspan_model::study::Usage;

use crate::{Error, template};

/// What runs commands.
pub trait Executor {
    /// Starts `copies` together and waits for them all. There is at least one.
    fn execute(&mut self, copies: &[Invocation]) -> Result<Execution, Error>;

    /// Ends what [lingering](Invocation::lingers) commands left running.
    fn release(&mut self) {}
}

/// A command, ready to start.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    /// The program and its arguments.
    pub words: Vec<OsString>,
    /// What is added to the environment. Later entries win.
    pub variables: Vec<(OsString, OsString)>,
    /// What is taken out of the environment.
    pub unset: Vec<OsString>,
    /// The folder that it starts in, if not ours.
    pub directory: Option<PathBuf>,
    /// The file for its standard input, which is otherwise empty.
    pub input: Option<PathBuf>,
    /// The CPUs that it is confined to.
    pub cpus: Option<Vec<usize>>,
    /// The longest that it may take.
    pub timeout: Option<Seconds>,
    /// Lines that match are kept even from the middle of a long output.
    pub keep_lines: Option<Regex>,
    /// Whether its standard output is thrown away.
    pub discards_stdout: bool,
    /// Whether the program is a launcher, whose own CPU time and threads do not count.
    pub is_launcher: bool,
    /// Whether its background processes may stay until [`Executor::release`].
    pub lingers: bool,
}

impl Invocation {
    /// The program and arguments in `words`, with nothing else set.
    pub fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            words: words.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// As a shell reads them: leading `NAME=value` words set variables.
    pub fn typed(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let assignment = |word: &OsString| {
            let bytes = word.as_bytes();
            let equals = bytes.iter().position(|&byte| byte == b'=')?;
            let [name, value] = [&bytes[..equals], &bytes[equals + 1..]];
            template::is_name(name)
                .then(|| [name, value].map(|it| OsStr::from_bytes(it).into()).into())
        };
        let mut invocation = Self::new(words);
        invocation.variables = invocation.words.iter().map_while(assignment).collect();
        invocation.words.drain(..invocation.variables.len());
        invocation
    }

    /// The value that it gives to a variable.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables
            .iter()
            .rfind(|(key, _)| key == name)
            .map(|(_, value)| value.as_os_str())
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Word::line(&Vec::from_iter(
            self.words.iter().map(Word::from),
        )))
    }
}

/// What came of running a command.
#[derive(Debug, Clone, Default)]
pub struct Execution {
    /// How it ended.
    pub ending: Ending,
    /// What it used, with the descendants that it waited for.
    pub usage: Usage,
    /// Its standard output and then its standard error, without the middle of a long one.
    pub output: Vec<u8>,
    /// Whether any output is missing.
    pub output_cut: bool,
    /// How much it wrote to standard output.
    pub stdout_bytes: u64,
    /// Whether descendants were still running when it exited.
    pub left_processes: bool,
}

/// How a command ended.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Ending {
    /// With exit status 0.
    #[default]
    Succeeded,
    /// With another status.
    Exited(i32),
    /// By a signal that we did not send.
    Signalled(i32),
    /// We ended it at this time limit.
    TimedOut(Seconds),
    /// We ended it because we were told to stop.
    Interrupted,
    /// We ended it because it was waiting for the terminal.
    WantedTerminal,
    /// With exit status 0, but before the work that it had started.
    LeftWork,
    /// It ended while we were suspended, so nobody knows when.
    Unobserved,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Succeeded => f.write_str("exit status 0"),
            Self::Exited(status) => write!(f, "exit status {status}"),
            Self::Signalled(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut(limit) => write!(f, "still running after {limit}"),
            Self::Interrupted => f.write_str("interrupted"),
            Self::WantedTerminal => {
                f.write_str("it wanted the terminal, which a timed run cannot have")
            }
            Self::LeftWork => f.write_str(
                "it exited while its processes were still at work; have it `wait` for them",
            ),
            Self::Unobserved => f.write_str("it ended while workspan was suspended"),
        }
    }
}
