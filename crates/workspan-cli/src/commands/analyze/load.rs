//! From paths and the options on how to read them, to a study.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use regex::{Regex, RegexBuilder};
use workspan_formats::duration::Unit;
use workspan_formats::store::{Pick, Store, TimeFrom, shared};
use workspan_formats::table::DecimalMark;
use workspan_formats::timings::{self, Kind, Logs, Options};
use workspan_formats::{graph, input};
use workspan_model::study::Study;
use workspan_model::text;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reading (a COLUMN is a name, or a number from 1)")]
pub struct ImportArgs {
    /// The column or parameter of worker counts; `header` if they head the columns
    #[arg(long, value_name = "COLUMN")]
    workers_column: Option<String>,

    /// The column of problem sizes, or `none`
    #[arg(long, value_name = "COLUMN")]
    size_column: Option<String>,

    /// A further column that tells series apart; may be repeated. `none` stops the search for others
    #[arg(long, value_name = "COLUMN")]
    series_column: Vec<String>,

    /// A column of times, where lower is better; may be repeated
    #[arg(long, value_name = "COLUMN", group = "values")]
    time_column: Vec<String>,

    /// A column of rates, where higher is better; may be repeated
    #[arg(long, value_name = "COLUMN", group = "values")]
    rate_column: Vec<String>,

    /// A column of speedups; may be repeated
    #[arg(long, value_name = "COLUMN", group = "values")]
    speedup_column: Vec<String>,

    /// The unit of a table's times, where the cells carry none: ns, us, ms, s, min, h or d
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    time_unit: Option<Unit>,

    /// The decimal mark, where a table leaves `1,234` open: point or comma
    #[arg(long, value_name = "MARK", value_parser = mark)]
    decimal_mark: Option<DecimalMark>,

    /// The size grows with the workers
    #[arg(long)]
    weak: bool,

    /// A pattern whose group is the worker count in a log, a log's name, a label or a command
    #[arg(long, value_name = "REGEX", value_parser = pattern)]
    workers_from: Option<Regex>,

    /// A pattern whose group is the time in a log, or in the kept output of a saved study
    #[arg(long, value_name = "REGEX", conflicts_with_all = ["values", "time_unit"])]
    time_from: Option<String>,

    /// Which match of --time-from is the time, if there are several: first, last, sum or max
    #[arg(long, value_name = "WHICH")]
    pick: Option<Pick>,
}

impl ImportArgs {
    /// Saved and shared studies, files of timings and folders of logs, as one study.
    pub fn load(&self, paths: &[PathBuf]) -> anyhow::Result<Study> {
        let (mut studies, mut logs) = (Vec::new(), Vec::new());
        for path in paths {
            if Store::holds(path) {
                studies.push(self.saved(path)?);
            } else if path.is_dir() {
                studies.push(self.logs(&[path])?);
            } else if self.time_from.is_some() {
                logs.push(path.as_path());
            } else {
                let name = name(path);
                let bytes = input::read(path).with_context(|| format!("cannot read {name}"))?;
                if let Some(study) = shared::read(&name, &bytes)? {
                    studies.push(study);
                    continue;
                }
                let study = timings::read(&name, &bytes, &self.options());
                if study.is_err() && graph::is_unmistakable(&bytes) {
                    return study.context(format!(
                        "{name} looks like a task graph, which `workspan graph` reads; as timings"
                    ));
                }
                studies.push(study.context(name)?);
            }
        }
        if !logs.is_empty() {
            studies.push(self.logs(&logs)?);
        }
        Ok(timings::combine(studies))
    }

    fn saved(&self, path: &Path) -> anyhow::Result<Study> {
        let store = Store::open(path)?;
        let saved = store
            .plan()
            .time_from
            .as_ref()
            .filter(|_| self.pick.is_some());
        let pattern = self
            .time_from
            .as_deref()
            .or(saved.map(|saved| saved.regex().as_str()));
        let time_from = pattern
            .map(|pattern| TimeFrom::new(pattern, self.pick))
            .transpose()?;
        Ok(store.study(time_from.as_ref())?)
    }

    fn logs(&self, paths: &[&Path]) -> anyhow::Result<Study> {
        let title = text::list(paths.iter().map(|path| name(path)));
        let (Some(workers_from), Some(time_from)) = (&self.workers_from, &self.time_from) else {
            bail!(
                "{title} is not a saved study; to read logs, give both patterns, as in --workers-from 'threads: (\\d+)' --time-from 'elapsed: (\\S+)'"
            );
        };
        let time_from = TimeFrom::new(time_from, self.pick)?;
        let mut logs = Logs::new(workers_from, &time_from);
        for path in paths {
            add_logs(path, &mut logs)?;
        }
        logs.finish(&title, self.weak).context(title)
    }

    fn options(&self) -> Options {
        let values = [
            (Kind::Time, &self.time_column),
            (Kind::Rate, &self.rate_column),
            (Kind::Speedup, &self.speedup_column),
        ];
        let given = values.into_iter().find(|(_, columns)| !columns.is_empty());
        Options {
            workers_column: self.workers_column.clone(),
            workers_from: self.workers_from.clone(),
            size_column: self.size_column.clone(),
            series_columns: self.series_column.clone(),
            values: given.map(|(kind, columns)| (kind, columns.clone())),
            time_unit: self.time_unit,
            decimal_mark: self.decimal_mark,
            weak: self.weak,
        }
    }
}

/// Adds a log, or those in a folder and below it. Hidden files and links to folders are passed over.
fn add_logs(path: &Path, logs: &mut Logs<'_>) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}", name(path));
    if !path.is_dir() {
        logs.add(&name(path), &input::read(path).with_context(unreadable)?);
        return Ok(());
    }
    let entries = path
        .read_dir()
        .and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.with_context(unreadable)?;
    entries.sort_by_key(std::fs::DirEntry::path);
    for entry in entries {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden
            && (entry.path().is_file() || entry.file_type().is_ok_and(|kind| kind.is_dir()))
        {
            add_logs(&entry.path(), logs)?;
        }
    }
    Ok(())
}

fn name(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

fn unit(text: &str) -> Result<Unit, &'static str> {
    Unit::named(text).ok_or("choose ns, us, ms, s, min, h or d")
}

fn mark(text: &str) -> Result<DecimalMark, &'static str> {
    match text {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("choose point or comma"),
    }
}

fn pattern(text: &str) -> Result<Regex, String> {
    let regex = RegexBuilder::new(text).multi_line(true).crlf(true).build();
    match regex.map_err(|error| error.to_string())? {
        regex if regex.captures_len() > 1 => Ok(regex),
        _ => {
            Err(r"it has no group; put parentheses around the count, as in 'threads=(\d+)'".into())
        }
    }
}
