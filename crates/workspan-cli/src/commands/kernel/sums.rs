//! `kernel reduce` and `kernel scan`: the library's algorithms, and the textbook's.

use std::hint::black_box;

use clap::ValueEnum;
use serde_json::json;
use workspan::reduce::Sum;
use workspan_kernels::sums::{self, Scaling, Steps};
use workspan_model::{Seconds, text};
use workspan_report::document::Block;
use workspan_report::table::{Cell, Table};

use super::{Outcome, check_memory, count, timed};

#[derive(ValueEnum, Clone, Copy)]
pub enum Reduction {
    /// `workspan::reduce`: blocks with SIMD, then a tree
    Library,
    /// A tree all the way down, which counts its additions and steps
    Tree,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Scan {
    /// `workspan::scan`: one pass over blocks, with SIMD
    Library,
    /// Additions at distances 1, 2, 4 and so on, counted
    HillisSteele,
    /// A sweep up a tree and one down it, counted
    Blelloch,
}

#[derive(clap::Args)]
pub struct Args<Algorithm: ValueEnum + Send + Sync + 'static> {
    /// How many 64-bit integers
    #[arg(short = 'n', long, default_value = "1e7", value_parser = count)]
    size: usize,

    /// Your own values, such as 3,1,7,1
    #[arg(long, value_delimiter = ',', conflicts_with = "size")]
    values: Vec<u32>,

    /// Which algorithm
    #[arg(long, value_enum, default_value = "library")]
    algorithm: Algorithm,

    /// Do it this many times, and report the mean time
    #[arg(long, default_value = "1", value_parser = count)]
    repeat: usize,

    /// Also run the plain serial loop, and compare the time
    #[arg(long)]
    compare: bool,
}

pub fn reduce(args: &Args<Reduction>) -> anyhow::Result<Outcome> {
    let (values, expected) = args.input(match args.algorithm {
        Reduction::Library => 1.0,
        Reduction::Tree => 2.0,
    })?;
    let ((sum, steps), time) = args.mean_time(|| match args.algorithm {
        Reduction::Library => (workspan::reduce::reduce(black_box(&values), Sum), None),
        Reduction::Tree => counted(sums::tree_reduce(&values)),
    });
    let plain = || {
        black_box(&values)
            .iter()
            .fold(0, |sum: u64, value| sum.wrapping_add(*value))
    };
    let outcome = Outcome {
        kernel: "reduce",
        time,
        plain_time: args.compare.then(|| args.mean_time(plain).1),
        work_and_span: sums::library_reduce_cost(values.len()),
        correct: sum == expected,
        check: "against the known sum".into(),
        own_json: json!({ "result": sum }),
        ..about(&values, sum)
    };
    Ok(with_steps(outcome, steps))
}

pub fn scan(args: &Args<Scan>) -> anyhow::Result<Outcome> {
    let (values, _) = args.input(match args.algorithm {
        Scan::Library => 2.0,
        Scan::HillisSteele | Scan::Blelloch => 4.0,
    })?;
    let n = values.len();
    let ((mut totals, steps), time) = match args.algorithm {
        Scan::Library => {
            // Memory that has been written once keeps page faults out of the time.
            let (mut totals, _) = sums::input(n + 1);
            let time;
            (totals[n], time) =
                args.mean_time(|| workspan::scan::exclusive(&values, &mut totals[..n], Sum));
            ((totals, None), time)
        }
        Scan::HillisSteele => args.mean_time(|| counted(sums::hillis_steele(&values))),
        Scan::Blelloch => args.mean_time(|| counted(sums::blelloch(&values))),
    };
    let mut outcome = Outcome {
        kernel: "scan",
        time,
        work_and_span: sums::library_scan_cost(n),
        correct: sums::is_scan(&values, &totals),
        check: "every total against the one before".into(),
        own_json: json!({ "result": totals[n] }),
        ..about(&values, totals[n])
    };
    if !args.values.is_empty() {
        let shown = |numbers: &[u64]| {
            numbers
                .iter()
                .map(|&k| Cell::Exact(k as f64))
                .collect::<Vec<_>>()
        };
        let table = Table::new("totals")
            .column("Value", shown(&values))
            .column("Exclusive", shown(&totals[..n]))
            .column("Inclusive", shown(&totals[1..]));
        outcome.details.push(table.into());
        outcome.own_json["exclusive"] = json!(totals[..n]);
    }
    let plain = || sums::plain_scan(&values, black_box(&mut totals));
    outcome.plain_time = args.compare.then(|| args.mean_time(plain).1);
    Ok(with_steps(outcome, steps))
}

impl<Algorithm: ValueEnum + Send + Sync> Args<Algorithm> {
    /// The values and their sum, if there is room for `arrays` arrays of their size.
    fn input(&self, arrays: f64) -> anyhow::Result<(Vec<u64>, u64)> {
        if self.values.is_empty() {
            check_memory(self.size as f64 * 8.0 * arrays)?;
            return Ok(sums::input(self.size));
        }
        let values = self.values.iter().map(|&value| u64::from(value));
        Ok((values.clone().collect(), values.sum()))
    }

    fn mean_time<T>(&self, mut job: impl FnMut() -> T) -> (T, Seconds) {
        let (result, time) = timed("repeats", || {
            (1..self.repeat).for_each(|_| drop(black_box(job())));
            job()
        });
        (result, time / self.repeat as f64)
    }
}

fn counted<T>((result, steps): (T, Steps)) -> (T, Option<Steps>) {
    (result, Some(steps))
}

fn about(values: &[u64], sum: u64) -> Outcome {
    let values_counted = text::count(values.len(), "value");
    Outcome {
        subject: format!("{values_counted} with a sum of {}", text::exact(sum as f64)),
        size: values.len(),
        unit: "additions",
        ..Outcome::default()
    }
}

/// Adds what the counted steps say of this many workers, of powers of four, and of one a value.
fn with_steps(mut outcome: Outcome, steps: Option<Steps>) -> Outcome {
    let Some(steps) = steps else { return outcome };
    let n = outcome.size as u64;
    let powers = std::iter::successors(Some(1), |workers| Some(workers * 4));
    let mut workers: Vec<u64> = powers.take_while(|&workers| workers < n).collect();
    workers.extend([workspan::workers() as u64, n]);
    workers.sort_unstable();
    workers.dedup();
    let rows: Vec<Scaling> = workers
        .iter()
        .filter_map(|&workers| steps.on(workers, n))
        .collect();
    let work_efficiency = steps.work_efficiency(n);

    outcome.work_and_span = (steps.operations() as f64, steps.count() as f64);
    outcome.own_json["operations"] = json!(steps.operations());
    outcome.own_json["steps"] = json!(steps.count());
    outcome.own_json["work_efficiency"] = json!(work_efficiency);
    let point = |row: &Scaling| json!({"workers": row.workers, "time": row.time, "speedup": row.speedup, "efficiency": row.efficiency});
    outcome.own_json["counted"] = rows.iter().map(point).collect();
    let Some(work_efficiency) = work_efficiency else {
        return outcome;
    };
    let summary = format!(
        "Counted {} in {}, a work efficiency of {}. If each addition took one unit of time:",
        text::count(steps.operations() as usize, "addition"),
        text::count(steps.count() as usize, "step"),
        text::percent(work_efficiency),
    );
    let table = Table::new("counted")
        .column(
            "Workers",
            rows.iter().map(|row| Cell::Exact(row.workers as f64)),
        )
        .column("Time", rows.iter().map(|row| Cell::Exact(row.time as f64)))
        .column("Speedup", rows.iter().map(|row| Cell::Factor(row.speedup)))
        .column(
            "Efficiency",
            rows.iter().map(|row| Cell::Percent(row.efficiency)),
        );
    outcome.details.extend([Block::from(summary), table.into()]);
    outcome
}
