//! Slurm's `sacct`, parsable or fixed-width.

use rustc_hash::FxHashSet;
use workspan_model::{WorkerUnit, text};

use super::names::{self, Name, Role};
use super::sheet::{Sheet, quoted};
use super::{Error, Options};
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
const UNFINISHED: &str = "RUNNING PENDING SUSPENDED REQUEUED RESIZING";

pub(super) fn read(table: &Table, options: &Options) -> Result<Option<Sheet>, Error> {
    // A narrow column cuts its name short.
    let find = |name: &str| {
        let is_cut = |other: &String| {
            other.len() >= 4 && name.starts_with(other.to_lowercase().trim_end_matches('+'))
        };
        table
            .header
            .iter()
            .position(|other| other.eq_ignore_ascii_case(name))
            .or_else(|| table.header.iter().position(is_cut))
    };
    let Some(id) = find("jobidraw").min(find("jobid")).or(find("jobidraw")) else {
        return refuse_without_header(table);
    };
    let has_steps = table
        .column(id)
        .any(|id| id.ends_with(".batch") || id.ends_with(".0"));
    let (state, name) = (find("state"), find("jobname"));
    let time = options
        .values
        .as_ref()
        .and_then(|(_, given)| find(&given.first()?.to_lowercase()));
    let counts: Vec<(usize, WorkerUnit)> = COUNTS
        .iter()
        .filter_map(|&(name, unit)| Some((find(name)?, unit)))
        .collect();
    let time = time.or_else(|| find("elapsedraw").max(find("elapsed")));
    let Some(time) = time.filter(|_| !counts.is_empty()) else {
        // Without steps, it is as likely a typed table that notes each job's id.
        let lacks = format!(
            "this output of sacct lacks `Elapsed`, or a count of CPUs, tasks or nodes; {RERUN}"
        );
        return if has_steps {
            Err(Error::Unusable(lacks))
        } else {
            Ok(None)
        };
    };
    let given = options
        .workers_column
        .as_ref()
        .map(|given| {
            find(&given.to_lowercase())
                .ok_or_else(|| Error::Ambiguous(format!("no column is called {}", quoted(given))))
        })
        .transpose()?;
    let candidates = given.map_or_else(
        || counts.clone(),
        |given| {
            vec![(
                given,
                Name::new(&table.header[given])
                    .worker_unit()
                    .unwrap_or_default(),
            )]
        },
    );
    let cell = |row: &Row<'_>, column: Option<usize>| {
        column.map_or("", |column| row.get(column)).to_owned()
    };
    let rows = |steps: bool| {
        let is_level = move |id: &str| {
            id.split_once('.')
                .map_or(!steps, |(_, step)| steps && step.parse::<u32>().is_ok())
        };
        table.rows().filter(move |row| {
            is_level(row.get(id)) && !names::is_in(UNFINISHED, &cell(row, state))
        })
    };
    let varies = |&(steps, (column, _)): &(bool, (usize, WorkerUnit))| {
        let completed = rows(steps).filter(|row| {
            state.is_none_or(|state| row.get(state).to_uppercase().starts_with("COMPLETE"))
        });
        let mut counts = completed
            .map(|row| row.get(column))
            .filter(|count| !count.is_empty());
        counts
            .next()
            .is_some_and(|first| counts.any(|count| count != first))
    };
    // A study is a job for each count, or else one job with an `srun` for each.
    let choices = [false, true]
        .into_iter()
        .flat_map(|steps| candidates.iter().map(move |&count| (steps, count)));
    let (steps, (workers, unit)) = choices
        .clone()
        .find(varies)
        .unwrap_or((false, candidates[0]));

    let mut sheet = Sheet::of(
        "sacct",
        ["JobName", unit.plural(), &table.header[time], "State"],
    );
    // What the user added, or asked to have told apart.
    let is_label = |&column: &usize| {
        let label = &table.header[column];
        Some(column) != name
            && (matches!(Name::new(label).role(), Role::Size | Role::Series)
                || options
                    .series_columns
                    .iter()
                    .chain(&options.size_column)
                    .any(|given| given.eq_ignore_ascii_case(label)))
    };
    let labels: Vec<usize> = (0..table.header.len()).filter(is_label).collect();
    sheet
        .table
        .header
        .extend(labels.iter().map(|&column| table.header[column].clone()));
    (sheet.parameters, sheet.workers) = (0..1, Some(1));
    sheet.workers_note = Some(format!(
        "{} from {}",
        unit.plural(),
        quoted(&table.header[workers])
    ));
    let jobs: Vec<Row<'_>> = rows(steps).collect();
    for (row, series) in jobs.iter().zip(series_names(&jobs, name, workers, &counts)) {
        if row.width() > table.header.len() {
            return Err(sheet.error(row.line, "it has more cells than the header; if a job's name holds the delimiter, choose another with sacct's --delimiter".into()));
        }
        let state = cell(row, state).replace("COMPLETE+", "COMPLETED");
        let cells = [&series, row.get(workers), row.get(time), &state].into_iter();
        sheet.table.push(
            row.line,
            cells.chain(labels.iter().map(|&column| row.get(column))),
        );
    }
    let others = table.rows().len() - jobs.len();
    let (read, rest) = if steps {
        ("numbered step", "jobs, batch steps")
    } else {
        ("job", "steps")
    };
    sheet.notes.push(format!("one run for each {read}"));
    sheet.notes.extend((others > 0).then(|| {
        format!(
            "left out {} ({rest} or unfinished jobs)",
            text::count(others, "row")
        )
    }));
    sheet.notes.extend(
        state
            .is_none()
            .then(|| "it has no `State`, so failed jobs cannot be seen".into()),
    );
    Ok(Some(sheet))
}

const RERUN: &str = "run `sacct -P -o JobID,JobName,AllocCPUS,NNodes,Elapsed,State`";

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
