//! Why a file is not a task graph, and where.

use std::fmt;

use crate::quote::shown;
use crate::table;

/// What is wrong with a file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    message: String,
    /// The line that is at fault, from 1, if it is just one.
    pub line: Option<usize>,
    excerpt: Option<String>,
}

impl Error {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            line: None,
            excerpt: None,
        }
    }

    pub(super) fn on(self, line: usize) -> Self {
        let line = Some(line);
        Self { line, ..self }
    }

    /// On the line that holds byte `offset` of `text`.
    pub(super) fn at(self, text: &str, offset: usize) -> Self {
        self.on(1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count())
    }

    /// With the text of its line. `text` starts `skipped` lines into the file.
    pub(super) fn with_excerpt(self, text: &str, skipped: usize) -> Self {
        let line = self
            .line
            .and_then(|line| text.lines().nth(line.checked_sub(skipped + 1)?));
        let excerpt = line.map(|line| shown(line.trim()));
        Self { excerpt, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(line) = self.line else {
            return f.write_str(&self.message);
        };
        write!(f, "line {line}: {}", self.message)?;
        (self.excerpt.iter()).try_for_each(|excerpt| write!(f, "\n  {line} | {excerpt}"))
    }
}

impl From<table::Error> for Error {
    fn from(error: table::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(format!("cannot read it: {error}"))
    }
}
