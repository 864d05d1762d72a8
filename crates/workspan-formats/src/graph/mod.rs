//! Task graphs from files, one module a format. The content decides the format, never the name.

mod builder;
mod costs;
mod detect;
mod digits;
mod dot;
mod edge_table;
mod edges;
mod error;
mod file;
mod index;
mod lengths;
mod lines;
mod ninja;
mod ninja_log;
mod spelling;
mod stg;
mod tasks;
mod wfformat;

use std::borrow::Cow;

use workspan_dag::NamedGraph;

use crate::{input, table};

pub use error::Error;
pub use file::{read_beside, read_file};

/// The kinds of file that hold a task graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Graphviz DOT.
    Dot,
    /// A table of tasks with their durations and dependencies.
    Tasks,
    /// A pair of tasks on each line.
    Edges,
    /// The lengths of independent tasks.
    Lengths,
    /// A Standard Task Graph file.
    Stg,
    /// WfCommons WfFormat.
    WfFormat,
    /// The output of `ninja -t graph`.
    Ninja,
}

impl Format {
    fn noted(self, mut named: NamedGraph) -> NamedGraph {
        (named.notes).insert(0, format!("Read as {}.", self.description()));
        named
    }

    fn description(self) -> &'static str {
        match self {
            Self::Dot => "Graphviz DOT",
            Self::Tasks => "a table of tasks",
            Self::Edges => "an edge list",
            Self::Lengths => "the lengths of independent tasks",
            Self::Stg => "a Standard Task Graph file",
            Self::WfFormat => "WfFormat",
            Self::Ninja => "a ninja build",
        }
    }
}

/// What a file may leave open.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    /// The format, in place of what the content suggests.
    pub format: Option<Format>,
    /// The DOT attribute or the column that holds the costs.
    pub cost: Option<&'a str>,
    /// Makes each weighted edge a task of its own.
    pub edge_costs: bool,
    /// The `.ninja_log` that belongs to a ninja graph.
    pub ninja_log: Option<&'a [u8]>,
    /// Which of that log's builds to take, from 1.
    pub build: Option<usize>,
}

/// Reads a task graph.
pub fn read(bytes: &[u8], options: &Options<'_>) -> Result<NamedGraph, Error> {
    let text = text(bytes);
    let format = options.format_of(bytes, &text)?;
    let read = match format {
        Format::Dot => dot::read(&text, options),
        Format::Tasks => tasks::read(bytes, &text, options.cost),
        Format::Edges => edges::read(&text, options),
        Format::Lengths => lengths::read(&text),
        Format::Stg => stg::read(&text),
        Format::WfFormat => wfformat::read(&text),
        Format::Ninja => ninja::read(&text, options),
    };
    Ok(format.noted(read.map_err(|error| error.with_excerpt(&text, 0))?))
}

/// Whether `bytes` hold a task graph that could not also be a table of timings.
pub fn is_unmistakable(bytes: &[u8]) -> bool {
    detect::is_unmistakable(bytes, &text(bytes))
}

/// The text of a file. A workbook has none.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    if table::is_workbook(bytes) {
        return Cow::Borrowed("");
    }
    input::lines(bytes)
}

impl Options<'_> {
    /// The format of a file, unless no reader can take it with these options.
    fn format_of(&self, bytes: &[u8], text: &str) -> Result<Format, Error> {
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Err(table::Error::Binary.into());
        }
        if ninja_log::is_log(text) {
            return Err(Error::new(
                "a ninja log has times but no dependencies; give the build's folder, or the \
                 output of `ninja -t graph` and then the log",
            ));
        }
        let format = (self.format).unwrap_or_else(|| detect::format(bytes, text, self.cost));
        self.check(format).map(|()| format)
    }

    /// An option that has no effect on `format` is a misunderstanding.
    fn check(&self, format: Format) -> Result<(), Error> {
        let uses = [
            (
                "--cost",
                self.cost.is_some(),
                &[Format::Dot, Format::Tasks][..],
            ),
            (
                "--edge-costs",
                self.edge_costs,
                &[Format::Dot, Format::Edges],
            ),
            ("a ninja log", self.ninja_log.is_some(), &[Format::Ninja]),
            ("--build", self.build.is_some(), &[Format::Ninja]),
        ];
        match (uses.iter()).find(|(_, given, formats)| *given && !formats.contains(&format)) {
            Some((option, ..)) => Err(Error::new(format!(
                "{option} does not apply: the file reads as {}",
                format.description()
            ))),
            None => Ok(()),
        }
    }
}
