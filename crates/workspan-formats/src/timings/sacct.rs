//! Slurm's `sacct`, parsable or fixed-width.

use rustc_hash::FxHashSet;
use workspan_model::{WorkerUnit, text};

use super::names::{self, Name, Role};
use super::sheet::Sheet;
use super::{Error, Options};
use crate::quote::quoted;
use crate::table::{Row, Table};

/// The columns that can count the workers, in order of preference.
const COUNTS: [(&str, WorkerUnit); 6] = [
    ("alloccpus", WorkerUnit::Cores),
    ("ncpus", WorkerUnit::Cores),
    ("ntasks", WorkerUnit::Ranks),
    ("nnodes", WorkerUnit::Nodes),
    ("allocnodes", WorkerUnit::Nodes),
    ("reqcpus", WorkerUnit::Cores),
];
const RERUN: &str = "run `sacct -P -o JobID,JobName,AllocCPUS,NNodes,Elapsed,State`";
const UNFINISHED: &str = "RUNNING PENDING SUSPENDED REQUEUED RESIZING";

/// The output of `sacct`, with the columns that matter.
struct Accounts<'a> {
    table: &'a Table,
    id: usize,
    time: usize,
    name: Option<usize>,
    state: Option<usize>,
    counts: Vec<(usize, WorkerUnit)>,
}

pub(super) fn read(table: &Table, options: &Options) -> Result<Option<Sheet>, Error> {
    let Some(id) = find(table, "jobid").or_else(|| find(table, "jobidraw")) else {
        return refuse_without_header(table);
    };
    let given = |name: &String| {
        find(table, &name.to_lowercase())
            .ok_or_else(|| Error::Ambiguous(format!("no column is called {}", quoted(name))))
    };
    let counts: Vec<_> = COUNTS
        .iter()
        .filter_map(|&(name, unit)| Some((find(table, name)?, unit)))
        .collect();
    let elapsed = find(table, "elapsed").or_else(|| find(table, "elapsedraw"));
    let Some(elapsed) = elapsed.filter(|_| !counts.is_empty()) else {
        // Without steps, it is as likely a typed table that notes each job's id.
        let has_steps = table
            .column(id)
            .any(|id| id.ends_with(".batch") || id.ends_with(".0"));
        let lacks = format!(
            "this output of sacct lacks `Elapsed`, or a count of CPUs, tasks or nodes; {RERUN}"
        );
        return if has_steps {
            Err(Error::Unusable(lacks))
        } else {
            Ok(None)
        };
    };
    let time = options.values.as_ref().and_then(|(_, names)| names.first());
    let accounts = Accounts {
        table,
        id,
        time: time.map_or(Ok(elapsed), given)?,
        name: find(table, "jobname"),
        state: find(table, "state"),
        counts,
    };
    let candidates = match options.workers_column.as_ref().map(given).transpose()? {
        Some(column) => vec![(
            column,
            Name::new(&table.header[column])
                .worker_unit()
                .unwrap_or_default(),
        )],
        None => accounts.counts.clone(),
    };
    // A study is a job for each count, or else one job with an `srun` for each.
    let mut choices = [false, true]
        .into_iter()
        .flat_map(|steps| candidates.iter().map(move |&count| (steps, count)));
    let choice = choices.find(|&(steps, (column, _))| accounts.varies(steps, column));
    let (steps, workers) = choice.unwrap_or((false, candidates[0]));
    accounts.sheet(steps, workers, options).map(Some)
}

/// The column of this lower-case name, which a narrow column cuts short.
fn find(table: &Table, name: &str) -> Option<usize> {
    let is_cut = |other: &String| {
        other.len() >= 4 && name.starts_with(other.to_lowercase().trim_end_matches('+'))
    };
    let exact = table
        .header
        .iter()
        .position(|other| other.eq_ignore_ascii_case(name));
    exact.or_else(|| table.header.iter().position(is_cut))
}

impl<'a> Accounts<'a> {
    fn state(&self, row: &Row<'a>) -> &'a str {
        self.state.map_or("COMPLETED", |state| row.get(state))
    }

    /// The jobs that have ended, or their numbered steps.
    fn rows(&self, steps: bool) -> impl Iterator<Item = Row<'a>> {
        self.table.rows().filter(move |row| {
            let step = row.get(self.id).split_once('.');
            step.map_or(!steps, |(_, step)| steps && step.parse::<u32>().is_ok())
                && !names::is_in(UNFINISHED, self.state(row))
        })
    }

    fn varies(&self, steps: bool, column: usize) -> bool {
        let completed = self
            .rows(steps)
            .filter(|row| self.state(row).eq_ignore_ascii_case("COMPLETED"));
        let mut counts = completed
            .map(|row| row.get(column))
            .filter(|count| !count.is_empty());
        counts
            .next()
            .is_some_and(|first| counts.any(|count| count != first))
    }

    fn sheet(
        &self,
        steps: bool,
        (workers, unit): (usize, WorkerUnit),
        options: &Options,
    ) -> Result<Sheet, Error> {
        let header = &self.table.header;
        // What the user added, or asked to have told apart.
        let is_label = |&column: &usize| {
            let mut given = options.series_columns.iter().chain(&options.size_column);
            Some(column) != self.name
                && (matches!(Name::new(&header[column]).role(), Role::Size | Role::Series)
                    || given.any(|given| given.eq_ignore_ascii_case(&header[column])))
        };
        let labels: Vec<usize> = (0..header.len()).filter(is_label).collect();
        let mut sheet = Sheet::of(
            "sacct",
            ["JobName", unit.plural(), &header[self.time], "State"],
        );
        sheet
            .table
            .header
            .extend(labels.iter().map(|&column| header[column].clone()));
        (sheet.parameters, sheet.workers) = (0..1, Some(1));
        sheet.workers_note = Some(format!(
            "{} from {}",
            unit.plural(),
            quoted(&header[workers])
        ));
        let jobs: Vec<Row<'_>> = self.rows(steps).collect();
        for (row, series) in jobs
            .iter()
            .zip(series_names(&jobs, self.name, workers, &self.counts))
        {
            if row.width() > header.len() {
                return Err(sheet.error(row.line, "it has more cells than the header; if a job's name holds the delimiter, choose another with sacct's --delimiter".into()));
            }
            let cells = [
                &series,
                row.get(workers),
                row.get(self.time),
                self.state(row),
            ];
            sheet.table.push(
                row.line,
                cells
                    .into_iter()
                    .chain(labels.iter().map(|&column| row.get(column))),
            );
        }
        let others = self.table.rows().len() - jobs.len();
        let (read, rest) = if steps {
            ("numbered step", "jobs, batch steps")
        } else {
            ("job", "steps")
        };
        sheet.notes.push(format!("one run for each {read}"));
        if others > 0 {
            sheet.notes.push(format!(
                "left out {} ({rest} or unfinished jobs)",
                text::count(others, "row")
            ));
        }
        if self.state.is_none() {
            sheet
                .notes
                .push("it has no `State`, so failed jobs cannot be seen".into());
        }
        Ok(sheet)
    }
}

fn refuse_without_header(table: &Table) -> Result<Option<Sheet>, Error> {
    let row = table.row(0);
    let has_state = row
        .cells()
        .any(|cell| names::is_in("COMPLETED FAILED TIMEOUT CANCELLED", cell));
    if table.header.is_empty()
        && has_state
        && row.cells().any(|cell| cell.matches(':').count() == 2)
    {
        return Err(Error::Unusable(format!(
            "it looks like the output of `sacct -n`, whose columns could be any; {RERUN}"
        )));
    }
    Ok(None)
}

/// Each job's name without its worker count, so that `solve-8` and `solve-16` are one series.
fn series_names(
    jobs: &[Row<'_>],
    name: Option<usize>,
    workers: usize,
    counts: &[(usize, WorkerUnit)],
) -> Vec<String> {
    let names = jobs.iter().map(|job| name.map_or("", |name| job.get(name)));
    let without = |column: Option<usize>| -> Vec<String> {
        let template = |(name, job): (&str, &Row<'_>)| {
            let runs: Vec<&[u8]> = name
                .as_bytes()
                .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
                .collect();
            let count = column.and_then(|column| job.get(column).parse::<u32>().ok());
            let is_count = |run: &&[u8]| {
                count.is_some() && str::from_utf8(run).is_ok_and(|run| run.parse().ok() == count)
            };
            let position = runs.iter().rposition(is_count);
            let runs = runs.iter().enumerate().map(|(index, run)| {
                if Some(index) == position {
                    "{p}"
                } else {
                    str::from_utf8(run).unwrap_or_default()
                }
            });
            runs.collect()
        };
        names.clone().zip(jobs).map(template).collect()
    };
    let distinct = |names: &Vec<String>| names.iter().collect::<FxHashSet<_>>().len();
    let columns = [None, Some(workers)]
        .into_iter()
        .chain(counts.iter().map(|&(column, _)| Some(column)));
    columns
        .map(without)
        .min_by_key(distinct)
        .unwrap_or_default()
}
