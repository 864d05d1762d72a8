//! Google Benchmark's JSON.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::{Map, Value};
use workspan_model::text;

use super::names::{self, Name, Role};
use super::sheet::Sheet;
use super::{Error, Options, json};
use crate::quote::quoted;
use crate::table::Table;

/// Parts of a name that say how it was run, and not what.
const SETTINGS: &str =
    "real_time process_time manual_time iterations repeats min_time min_warmup_time";

#[derive(Deserialize)]
pub(super) struct File {
    context: Context,
    benchmarks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Context {
    /// Written from 1.8.4 on.
    library_version: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    run_name: Option<String>,
    run_type: Option<String>,
    #[serde(default)]
    real_time: Value,
    time_unit: Option<String>,
    #[serde(default)]
    error_occurred: bool,
    #[serde(default)]
    skipped: bool,
    /// The counters are among these.
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Entry {
    /// Its name, and the statistic that it holds if it is an aggregate.
    fn run(&self) -> (&str, Option<&str>) {
        let split = self.name.rsplit_once('_');
        let is_aggregate = self.run_type.as_deref().map_or_else(
            || {
                split.is_some_and(|(_, suffix)| {
                    names::is_in("mean median stddev cv BigO RMS", suffix)
                })
            },
            |run_type| run_type == "aggregate",
        );
        let (name, statistic) = split
            .filter(|_| is_aggregate)
            .map_or((self.name.as_str(), None), |(name, statistic)| {
                (name, Some(statistic))
            });
        (self.run_name.as_deref().unwrap_or(name), statistic)
    }

    /// How many threads the library itself ran.
    fn threads(&self) -> f64 {
        let named = || self.run().0.rsplit_once("/threads:")?.1.parse().ok();
        self.others
            .get("threads")
            .map_or_else(named, Value::as_f64)
            .unwrap_or(1.0)
    }

    /// The name of its series, what counts its workers, and their count.
    fn workers(&self, options: &Options) -> Option<(String, String, String)> {
        let name = self.run().0;
        let parts = name
            .split('/')
            .filter(|part| !names::is_in(SETTINGS, part.split(':').next().unwrap_or_default()));
        let mut parts: Vec<&str> = parts.collect();
        if let Some(pattern) = &options.workers_from {
            let name = parts.join("/");
            let count = pattern.captures(&name)?.get(1)?;
            return Some((
                format!("{}{{p}}{}", &name[..count.start()], &name[count.end()..]),
                "workers".into(),
                count.as_str().into(),
            ));
        }
        let is_wanted = |key: &str| match &options.workers_column {
            Some(given) => given.eq_ignore_ascii_case(key),
            None => Name::new(key).role() == Role::Workers,
        };
        let mut position = 0;
        let arguments = parts
            .iter()
            .enumerate()
            .skip(1)
            .filter_map(|(index, part)| {
                let bare = part.parse::<i64>().is_ok();
                position += usize::from(bare);
                let (key, value) = if bare {
                    (format!("arg{position}"), *part)
                } else {
                    part.split_once(':')
                        .map(|(key, value)| (key.into(), value))?
                };
                is_wanted(&key).then(|| (Some(index), key, value.to_owned()))
            });
        let counters = self
            .others
            .iter()
            .filter(|(key, _)| *key != "threads" && is_wanted(key));
        let counters = counters
            .filter_map(|(key, value)| Some((None, key.clone(), value.as_f64()?.to_string())));
        let (index, key, count) = arguments.chain(counters).next()?;
        if let Some(index) = index.or_else(|| parts.iter().rposition(|part| *part == count)) {
            parts.remove(index);
        }
        Some((parts.join("/"), key, count))
    }
}

pub(super) fn read(file: File, options: &Options) -> Result<Sheet, Error> {
    let has_runs = file.benchmarks.iter().any(|entry| entry.run().1.is_none());
    let wanted = if has_runs { None } else { Some("median") };
    let entries = file
        .benchmarks
        .iter()
        .zip(1..)
        .filter(|(entry, _)| entry.run().1 == wanted);
    let rows: Vec<_> = entries
        .map(|(entry, line)| (entry, line, entry.workers(options)))
        .collect();
    let mut counts: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
    for (series, _, count) in rows.iter().filter_map(|(.., workers)| workers.as_ref()) {
        counts.entry(series).or_default().insert(count);
    }
    let scales = |series: &str| counts[series].len() > 1;
    let kept = rows.iter().filter_map(|(entry, line, workers)| {
        Some((
            *entry,
            *line,
            workers.as_ref().filter(|(series, ..)| scales(series))?,
        ))
    });
    let mut keys: Vec<&str> = kept.clone().map(|(.., (_, key, _))| key.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    if keys.is_empty() {
        return Err(Error::Ambiguous("no benchmark is known to have run at two worker counts; name the argument or the counter that holds them, as in --workers-column arg1 for the 4 of `BM_sort/4/1024`".into()));
    }

    let time = if has_runs {
        "real_time"
    } else {
        "median real_time"
    };
    let unit = Name::new(&keys.join(" "))
        .worker_unit()
        .unwrap_or_default()
        .plural();
    let mut sheet = Sheet::of(
        "Google Benchmark",
        ["name", unit, time, "time_unit", "status"],
    );
    (sheet.parameters, sheet.workers) = (0..1, Some(1));
    sheet.workers_note = Some(format!(
        "{unit} from {}",
        text::list(keys.iter().map(|key| quoted(key)))
    ));
    let threaded = kept.clone().any(|(entry, ..)| entry.threads() > 1.0);
    let divided = threaded && divides_by_threads(file.context.library_version.as_deref())?;
    for (entry, line, (series, _, count)) in kept.clone() {
        let factor = if divided { entry.threads() } else { 1.0 };
        let time = entry.real_time.as_f64().map_or_else(
            || json::cell(&entry.real_time),
            |time| (time * factor).to_string(),
        );
        let status = if entry.error_occurred {
            "error"
        } else if entry.skipped {
            "skipped"
        } else {
            "ok"
        };
        sheet.table.push(
            line,
            [
                series,
                count,
                &time,
                entry.time_unit.as_deref().unwrap_or("ns"),
                status,
            ],
        );
    }
    if divided {
        sheet
            .notes
            .push("times multiplied by the threads, as versions before 1.9 divide by them".into());
    }
    if threaded && !options.weak {
        sheet.notes.push(
            "threads are taken to share an iteration's work (give --weak if each does all of it)"
                .into(),
        );
    }
    let read: FxHashSet<&str> = kept.map(|(entry, ..)| entry.run().0).collect();
    sheet
        .notes
        .extend(left_out(&file.benchmarks, &read, has_runs));
    Ok(sheet)
}

/// Clauses on the benchmarks that were not `read`, and on the aggregates of runs.
fn left_out(entries: &[Entry], read: &FxHashSet<&str>, has_runs: bool) -> Vec<String> {
    let mut clauses = Vec::new();
    let names = entries.iter().map(|entry| entry.run().0);
    let mut unread: Vec<String> = names
        .filter(|name| !read.contains(name))
        .map(quoted)
        .collect();
    unread.dedup();
    if !unread.is_empty() {
        clauses.push(format!(
            "left out {} (no runs at two worker counts)",
            text::list(unread)
        ));
    }
    let aggregates = entries
        .iter()
        .filter(|entry| entry.run().1.is_some())
        .count();
    if has_runs && aggregates > 0 {
        clauses.push(format!(
            "left out {}",
            text::count(aggregates, "aggregate row")
        ));
    }
    clauses
}

/// Whether this version's `real_time` is an iteration's wall time divided by the threads.
fn divides_by_threads(version: Option<&str>) -> Result<bool, Error> {
    let Some(version) = version else {
        return Ok(true);
    };
    let mut numbers = version
        .trim_start_matches('v')
        .split(['.', '-'])
        .map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major @ 1..)), Some(Ok(minor))) => Ok((major, minor) < (1, 9)),
        _ => Err(Error::Unusable(format!(
            "what `real_time` means under several threads changed in Google Benchmark 1.9, and {} does not tell the version; put the true one in `library_version`",
            quoted(version)
        ))),
    }
}

/// The CSV output names no version, without which the times of several threads cannot be read.
pub(super) fn refuse_csv(table: &Table) -> Result<(), Error> {
    let columns = ["name", "iterations", "real_time", "cpu_time"];
    if table.header.iter().take(columns.len()).eq(columns) {
        return Err(Error::Unusable("Google Benchmark's CSV does not name the version, on which the meaning of `real_time` depends; run with --benchmark_out=FILE --benchmark_out_format=json".into()));
    }
    Ok(())
}
