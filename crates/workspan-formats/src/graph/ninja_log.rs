//! `.ninja_log`: a line for each output of each command, with builds appended one after another.

use rustc_hash::FxHashMap;

use super::error::Error;
use super::lines;

/// One run of the command that makes an output.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    /// Counted from 1.
    pub(super) build: usize,
    pub(super) milliseconds: u64,
    /// Differs if the command line does.
    pub(super) hash: &'a str,
}

#[derive(Default)]
pub(super) struct Log<'a> {
    pub(super) builds: usize,
    /// The runs of each output, oldest first.
    runs: FxHashMap<&'a str, Vec<Run<'a>>>,
}

pub(super) fn is_log(text: &str) -> bool {
    text.starts_with("# ninja log v")
}

impl<'a> Log<'a> {
    pub(super) fn read(text: &'a str) -> Result<Self, Error> {
        if !is_log(text) {
            return Err(Error::new("the log does not begin with `# ninja log`"));
        }
        let mut log = Self::default();
        let mut last_end = u64::MAX;
        for (number, line) in lines::significant(text) {
            let Some((start, end, output, hash)) = entry(line) else {
                let error = Error::new("expected a start, an end, a date, an output and a hash");
                let error = error.on(number).with_excerpt(text, 0);
                return Err(Error::new(format!("in the log, {error}")));
            };
            let runs = log.runs.entry(output).or_default();
            // Commands are logged as they end, once each, on a clock that every build starts anew.
            if end < last_end || runs.last().is_some_and(|run| run.build == log.builds) {
                log.builds += 1;
            }
            last_end = end;
            runs.push(Run {
                build: log.builds,
                milliseconds: end - start,
                hash,
            });
        }
        Ok(log)
    }

    pub(super) fn runs(&self, output: &str) -> &[Run<'a>] {
        self.runs.get(output).map_or(&[], Vec::as_slice)
    }
}

fn entry(line: &str) -> Option<(u64, u64, &str, &str)> {
    let mut fields = line.split('\t');
    let (start, end) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    (start <= end).then_some((start, end, fields.nth(1)?, fields.next()?))
}
