//! The logs of a program's runs, read with one pattern for the workers and one for the time.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use workspan_model::study::Study;
use workspan_model::text;

use super::names::{Name, Role, is_in};
use super::sheet::Sheet;
use super::{Error, Options};
use crate::input;
use crate::quote::quoted;
use crate::store::TimeFrom;

/// Gathers logs into a study, one at a time.
pub struct Logs<'a> {
    workers_from: &'a Regex,
    time_from: &'a TimeFrom,
    sheet: Sheet,
    /// The name of each log, at its entry's number less one.
    names: Vec<String>,
    /// The first log of each program, by the words that name it.
    programs: BTreeMap<Vec<String>, String>,
    without_workers: Vec<String>,
    without_time: Vec<String>,
}

impl<'a> Logs<'a> {
    /// The first group of `workers_from` is the worker count, in a log or else in its name.
    pub fn new(workers_from: &'a Regex, time_from: &'a TimeFrom) -> Self {
        let mut sheet = Sheet::of(
            "program",
            ["workers", "seconds", "status", "file", "setting"],
        );
        (sheet.workers, sheet.listed) = (Some(0), true);
        Self {
            workers_from,
            time_from,
            sheet,
            names: Vec::new(),
            programs: BTreeMap::new(),
            without_workers: Vec::new(),
            without_time: Vec::new(),
        }
    }

    /// Adds a log. One with several worker counts is a run from each count to the next.
    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        let text = input::decode(bytes);
        let counts = self
            .workers_from
            .captures_iter(&text)
            .filter_map(|groups| Some((groups.get(0)?.start(), groups.get(1)?.as_str())));
        let mut runs: Vec<(usize, &str)> = counts.collect();
        if runs.array_windows().all(|[a, b]| a.1 == b.1) {
            let in_name = || Some(self.workers_from.captures(name)?.get(1)?.as_str());
            runs = runs
                .first()
                .map(|run| run.1)
                .or_else(in_name)
                .map(|count| (0, count))
                .into_iter()
                .collect();
        }
        if runs.is_empty() {
            self.without_workers.push(quoted(name));
            return;
        }
        self.programs
            .entry(program(name))
            .or_insert_with(|| quoted(name));
        // From the start of its line, as the time may stand before the count.
        let starts = runs
            .iter()
            .map(|&(start, _)| text[..start].rfind('\n').map_or(0, |end| end + 1));
        let bounds: Vec<usize> = starts.chain([text.len()]).collect();
        for (&[start, end], (_, count)) in bounds.array_windows().zip(runs) {
            self.names.push(name.into());
            let cells = match self.time_from.time_in(text[start..end].as_bytes()) {
                Ok(time) => [count.into(), time.0.to_string(), "ok".into()],
                Err(cause) => {
                    self.without_time.push(format!("{}: {cause}", quoted(name)));
                    [
                        count.into(),
                        String::new(),
                        "failed to report a time".into(),
                    ]
                }
            };
            self.sheet.table.push(
                self.names.len(),
                cells.into_iter().chain(labels(name, count)),
            );
        }
    }

    /// The study of all the logs.
    pub fn finish(mut self, title: &str, weak: bool) -> Result<Study, Error> {
        if self.names.is_empty() {
            return Err(Error::Unusable(format!(
                "--workers-from '{}' matches no log, and no log's name",
                self.workers_from
            )));
        }
        let mut reading = format!(
            "{title}: {} in logs; workers from '{}'; times from {}, in seconds unless a unit follows (lower is better)",
            text::count(self.names.len(), "run"),
            self.workers_from,
            self.time_from
        );
        if let Some(first) = self.without_time.first() {
            if self.without_time.len() == self.names.len() {
                return Err(Error::Unusable(format!("no log has a time; {first}")));
            }
            reading += &format!(
                "; {} counted as failed, such as {first}",
                text::count(self.without_time.len(), "run")
            );
        }
        if !self.without_workers.is_empty() {
            reading += &format!(
                "; left out {} (no worker count)",
                text::list(&self.without_workers)
            );
        }
        self.sheet.entry_names = self.names;
        let options = Options {
            weak,
            series_columns: Vec::from_iter((self.programs.len() > 1).then(|| "file".into())),
            ..Options::default()
        };
        let mut study = super::study(title, vec![self.sheet], &options)?;
        if self.programs.len() > 1 && !super::has_two_counts(&study) {
            return Err(Error::Ambiguous(format!(
                "{} seem to be logs of different programs, each at one worker count; if they are of one, give them names that differ only in numbers",
                text::list(self.programs.values())
            )));
        }
        if study.series.len() > 1 {
            reading += "; series by the names of the logs";
        }
        study.method.readings = vec![reading + "."];
        Ok(study)
    }
}

/// The words in a path that may be a program's name, and not a log's or a worker count's.
fn program(path: &str) -> Vec<String> {
    const USUAL: &str = "log logs out output stdout txt err dat run job slurm np nt serial seq par parallel single one two three four eight";
    let words = path.split(|c: char| !c.is_alphabetic());
    let telling = words.filter(|word| {
        word.len() > 1 && !is_in(USUAL, word) && Name::new(word).worker_unit().is_none()
    });
    telling.map(str::to_lowercase).collect()
}

/// What may tell a log's program from another's: its path without the numbers, and the sizes in it.
/// Other numbers are counts, repeats and job numbers.
fn labels(path: &str, count: &str) -> [String; 2] {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("([A-Za-z]*)([=_-]?)([0-9]+)").expect("a valid pattern"));
    let sizes = NUMBER
        .captures_iter(path)
        .filter(|groups| &groups[3] != count && Name::new(&groups[1]).role() == Role::Size)
        .map(|groups| groups[0].to_owned());
    let sizes: Vec<String> = sizes.collect();
    [NUMBER.replace_all(path, "$1$2*").into(), sizes.join(", ")]
}
