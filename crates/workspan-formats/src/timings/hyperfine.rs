//! hyperfine's exports: JSON, CSV and Markdown.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::sheet::Sheet;
use super::{
    Error, json, labels,
    names::{Name, Role},
};
use crate::table::{self, Table};

const TOOL: &str = "hyperfine";
const MAX_PARAMETERS: usize = 100;

/// One command at one setting of the parameters.
struct Benchmark {
    line: usize,
    command: String,
    parameters: BTreeMap<String, String>,
    /// The time, the exit status, and the CPU time in user mode and in the kernel.
    rows: Vec<[String; 4]>,
}

#[derive(Deserialize)]
struct Exported {
    command: String,
    mean: f64,
    median: Option<f64>,
    user: Option<f64>,
    system: Option<f64>,
    #[serde(default)]
    times: Vec<f64>,
    /// A run that a signal ended has none.
    #[serde(default)]
    exit_codes: Vec<Option<i32>>,
    #[serde(default)]
    parameters: BTreeMap<String, Value>,
    /// Before 1.11, the one parameter had no name.
    parameter: Option<Value>,
}

/// Reads one export, or several that were joined end to end.
pub(super) fn from_json(files: &[Value]) -> Result<Sheet, Error> {
    let mut results = Vec::new();
    for file in files {
        results.extend(Vec::<Exported>::deserialize(&file["results"])?);
    }
    let has_runs = results.iter().all(|result| !result.times.is_empty());
    let benchmark = |(mut result, line): (Exported, usize)| {
        result
            .parameters
            .extend(result.parameter.map(|value| ("parameter".into(), value)));
        // The CPU times are means, which a failed run is part of.
        let clean = result.exit_codes.iter().all(|&code| code == Some(0));
        let [user, system] = [result.user, result.system].map(|time| {
            time.filter(|_| clean)
                .map_or_else(String::new, |time| time.to_string())
        });
        let times = if has_runs {
            result.times
        } else {
            vec![result.median.unwrap_or(result.mean)]
        };
        let row = |(run, time): (usize, &f64)| {
            let status = match result.exit_codes.get(run) {
                _ if clean => "0".into(),
                Some(Some(code)) if has_runs => code.to_string(),
                _ => "killed or failed".into(),
            };
            [time.to_string(), status, user.clone(), system.clone()]
        };
        let parameters = result
            .parameters
            .iter()
            .map(|(name, value)| (name.clone(), json::cell(value)));
        Benchmark {
            line,
            rows: times.iter().enumerate().map(row).collect(),
            command: result.command,
            parameters: parameters.collect(),
        }
    };
    let benchmarks: Vec<Benchmark> = results.into_iter().zip(1..).map(benchmark).collect();
    sheet(
        &benchmarks,
        if has_runs { "times (s)" } else { "median (s)" },
    )
}

/// Reads a CSV or Markdown export, which keeps no single runs and no exit status.
pub(super) fn from_table(table: &Table) -> Result<Option<Sheet>, Error> {
    let find = |start| table.find(start);
    let (Some(command), Some(mean), Some(_), Some(_)) =
        (find("command"), find("mean"), find("min"), find("max"))
    else {
        return Ok(None);
    };
    let time = find("median").unwrap_or(mean);
    let cpu = [find("user"), find("system")];
    let parameters = table
        .header
        .iter()
        .enumerate()
        .filter_map(|(column, name)| {
            let known = column != command
                && matches!(
                    Name::new(name).role(),
                    Role::Workers | Role::Size | Role::Series
                );
            match name.split_once(['_', ' ']) {
                Some((prefix, name)) if prefix.eq_ignore_ascii_case("parameter") => {
                    Some((column, name))
                }
                _ => (known || name == "parameter").then_some((column, name.as_str())),
            }
        });
    let parameters: Vec<(usize, &str)> = parameters.collect();
    let benchmark = |row: table::Row<'_>| {
        let [user, system] = cpu.map(|column| column.map_or("", |column| row.get(column)));
        let given = parameters
            .iter()
            .filter(|(column, _)| !row.get(*column).is_empty());
        Benchmark {
            line: row.line,
            command: row.get(command).into(),
            parameters: given
                .map(|&(column, name)| (name.into(), row.get(column).into()))
                .collect(),
            rows: vec![[row.get(time), "", user, system].map(String::from)],
        }
    };
    let name = &table.header[time];
    let name = if Name::new(name).unit().is_some() {
        name.clone()
    } else {
        format!("{name} (s)")
    };
    let mut sheet = sheet(&table.rows().map(benchmark).collect::<Vec<_>>(), &name)?;
    sheet.table.mark = table.mark;
    sheet
        .notes
        .push("this export has no single runs, so failed ones cannot be seen".into());
    Ok(Some(sheet))
}

fn sheet(benchmarks: &[Benchmark], time: &str) -> Result<Sheet, Error> {
    let mut names: Vec<&str> = benchmarks
        .iter()
        .flat_map(|benchmark| benchmark.parameters.keys())
        .map(String::as_str)
        .collect();
    names.sort_unstable();
    names.dedup();
    if names.len() > MAX_PARAMETERS {
        return Err(table::Error::TooLarge(MAX_PARAMETERS, "parameters").into());
    }
    let header = ["command"].into_iter().chain(names.iter().copied()).chain([
        time,
        "exit status",
        "user",
        "system",
    ]);
    let mut sheet = Sheet::of(TOOL, header);
    sheet.parameters = 0..names.len() + 1;
    sheet.likely_workers = names
        .iter()
        .position(|name| counts_workers(name, benchmarks))
        .map(|index| index + 1);
    for (benchmark, command) in benchmarks.iter().zip(templates(benchmarks)) {
        // Among commands with parameters, one without is that of `--reference`.
        let absent = if benchmark.parameters.is_empty() {
            "reference"
        } else {
            ""
        };
        let values = names.iter().map(|&name| {
            benchmark
                .parameters
                .get(name)
                .map_or(absent, String::as_str)
        });
        for row in &benchmark.rows {
            let cells = [command.as_str()]
                .into_iter()
                .chain(values.clone())
                .chain(row.iter().map(String::as_str));
            sheet.table.push(benchmark.line, cells);
            sheet.table.check_size()?;
        }
    }
    Ok(sheet)
}

/// Whether a parameter is `t`, or is given to an option such as `-j` in every command.
fn counts_workers(name: &str, benchmarks: &[Benchmark]) -> bool {
    let mut uses = benchmarks
        .iter()
        .filter_map(|benchmark| Some((&benchmark.command, benchmark.parameters.get(name)?)));
    name.eq_ignore_ascii_case("t")
        || uses.all(|(command, value)| {
            labels::counts(command)
                .iter()
                .any(|count| count.digits == value)
        })
}

/// Each benchmark's command as it was typed, which the export does not keep. For each setting of
/// the parameters, hyperfine runs the commands in their order.
fn templates(benchmarks: &[Benchmark]) -> Vec<String> {
    let mut seen = FxHashMap::default();
    let mut instances: Vec<Vec<&Benchmark>> = Vec::new();
    let mut ordinals = Vec::new();
    for benchmark in benchmarks {
        let ordinal = (!benchmark.parameters.is_empty()).then(|| {
            *seen
                .entry(&benchmark.parameters)
                .and_modify(|count| *count += 1)
                .or_insert(0)
        });
        if let Some(ordinal) = ordinal {
            instances.resize(instances.len().max(ordinal + 1), Vec::new());
            instances[ordinal].push(benchmark);
        }
        ordinals.push(ordinal);
    }
    let mut templates: Vec<String> = instances
        .iter()
        .map(|instances| template(instances))
        .collect();
    let mut taken = FxHashSet::default();
    for (template, number) in templates.iter_mut().zip(1..) {
        if !taken.insert(template.clone()) {
            *template += &format!(" (command {number})");
        }
    }
    let name = |(benchmark, ordinal): (&Benchmark, Option<usize>)| {
        ordinal
            .map_or(&benchmark.command, |ordinal| &templates[ordinal])
            .clone()
    };
    benchmarks.iter().zip(ordinals).map(name).collect()
}

/// The words that the instances share, and a parameter's name in each word that they do not.
fn template(instances: &[&Benchmark]) -> String {
    let commands: Vec<Vec<&str>> = instances
        .iter()
        .map(|instance| instance.command.split(' ').collect())
        .collect();
    let word = |(position, word): (usize, &&str)| {
        let words = commands
            .iter()
            .map(|command| command.get(position).copied().unwrap_or_default());
        if words.clone().all(|other| other == *word) {
            return word.to_string();
        }
        let fills = |name: &String| {
            words.clone().zip(instances).all(|(word, instance)| {
                instance
                    .parameters
                    .get(name)
                    .is_some_and(|value| word.contains(value))
            })
        };
        let parameter = instances[0].parameters.iter().find(|(name, _)| fills(name));
        parameter.map_or("…".into(), |(name, value)| {
            word.replacen(value, &format!("{{{name}}}"), 1)
        })
    };
    commands[0]
        .iter()
        .enumerate()
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}
