//! From the rows of a sheet to the points of its series.

use rustc_hash::FxHashMap;
use workspan_model::study::{Failure, Measure, Point, Run, Scaling, Series, Usage};
use workspan_model::{Seconds, Workers, text};

use super::columns::SAMPLE;
use super::groups::{MAX_SERIES, filled_down};
use super::names::{self, Name};
use super::plan::{self, Plan};
use super::points::{add_baselines, share_reference, summarise};
use super::sheet::Sheet;
use super::values::{self, SAY_MARK, Value, ValueColumn};
use super::{Error, Options, Part, join, weak};
use crate::quote::quoted;
use crate::table::{self, Cell, DecimalMark, Row};

/// The most points in one table. Repeats do not count.
const MAX_POINTS: usize = 100_000;

const SUMMARY: &str = "a summary of other rows";

pub(super) fn read(sheet: &mut Sheet, options: &Options) -> Result<Part, Error> {
    plan::find_workers(sheet, options)?;
    let plan = Plan::new(sheet, options)?;
    let mut reader = Reader::new(sheet, &plan, options)?;
    let mut sizes = plan.size.map(|size| filled_down(&sheet.table, size));
    let rows = sheet
        .table
        .rows()
        .zip(filled_down(&sheet.table, plan.workers));
    for ((row, workers), &group) in rows.zip(&plan.groups.of_row) {
        reader.row(
            &row,
            group as usize,
            workers,
            sizes.as_mut().and_then(Iterator::next),
        )?;
    }
    let left_out = reader.left_out_clause();
    let mut series = reader.finish();
    if series
        .iter()
        .flat_map(|series| &series.points)
        .all(|point| point.runs.is_empty() && point.summary.is_none())
    {
        let clauses = left_out.iter().chain(&sheet.notes).map(String::as_str);
        return Err(Error::Unusable(format!(
            "it has no run that succeeded ({})",
            clauses.collect::<Vec<_>>().join("; ")
        )));
    }
    let mut clauses: Vec<String> = sheet
        .tool
        .map(|tool| format!("{tool} output"))
        .into_iter()
        .collect();
    clauses.extend(plan.clauses.iter().chain(&sheet.notes).cloned());
    let has_reference = series.iter().any(|series| !series.reference.is_empty());
    clauses.extend(has_reference.then(|| "with a serial reference".into()));
    clauses.extend(weak::settle(
        &mut series,
        options.weak,
        plan.weak.as_deref(),
    )?);
    clauses.extend(left_out);
    Ok(Part {
        name: sheet.name(),
        kind: plan.kind,
        series,
        reading: clauses.join("; "),
    })
}

struct Reader<'a> {
    sheet: &'a Sheet,
    plan: &'a Plan<'a>,
    workers_mark: Option<DecimalMark>,
    size_mark: Option<DecimalMark>,
    /// How many series each group of rows has: one, or one for each column of measurements.
    per_group: usize,
    series: Vec<Series>,
    /// Where each point is in its series. The reference has no worker count.
    points: FxHashMap<(usize, Option<Workers>, Option<u64>), usize>,
    /// Each reason to leave rows out, with their lines.
    left_out: Vec<(&'static str, Vec<usize>)>,
}

impl<'a> Reader<'a> {
    fn new(sheet: &'a Sheet, plan: &'a Plan<'a>, options: &Options) -> Result<Self, Error> {
        let per_group = if plan.values[0].series.is_empty() {
            1
        } else {
            plan.values.len()
        };
        if per_group * plan.groups.names.len() > MAX_SERIES {
            return Err(table::Error::TooLarge(MAX_SERIES, "series").into());
        }
        let series = plan.groups.names.iter().flat_map(|group| {
            plan.values[..per_group].iter().map(move |value| Series {
                name: join([group.as_str(), &value.series]),
                unit: plan.unit,
                scaling: Scaling::Strong,
                ..Series::default()
            })
        });
        // Counts and sizes seldom show a decimal mark of their own.
        let comma = plan.values[0]
            .mark
            .filter(|&mark| mark == DecimalMark::Comma);
        let mark = |column| {
            options
                .decimal_mark
                .or(comma)
                .or_else(|| sheet.table.decimal_mark(column))
        };
        Ok(Self {
            sheet,
            plan,
            workers_mark: mark(plan.workers),
            size_mark: plan.size.and_then(mark),
            per_group,
            series: series.collect(),
            points: FxHashMap::default(),
            left_out: Vec::from_iter(
                (!sheet.totals.is_empty()).then(|| (SUMMARY, sheet.totals.clone())),
            ),
        })
    }

    fn row(
        &mut self,
        row: &Row<'a>,
        group: usize,
        workers: &str,
        size: Option<&str>,
    ) -> Result<(), Error> {
        let plan = self.plan;
        self.sheet.check_width(&self.sheet.table, row)?;
        if plan
            .markers
            .iter()
            .any(|&column| names::is_aggregate(row.get(column)))
        {
            self.leave_out(SUMMARY, row);
            return Ok(());
        }
        let is_warm_up = |&column: &usize| names::is_in("warmup warm-up", row.get(column));
        if plan.markers.iter().any(is_warm_up) {
            self.leave_out("a warm-up", row);
            return Ok(());
        }
        let count = match self.workers(workers) {
            Some(count) => Some(count),
            None if names::is_reference(workers) => None,
            None => return self.without_workers(row, workers),
        };
        let size = size.map_or(Ok(None), |size| self.size(row, size))?;
        self.reference(row, group, size)?;
        let failure = self.failure(row);
        let mut blank = true;
        for (index, column) in plan.values.iter().enumerate() {
            let series = group * self.per_group + index % self.per_group;
            let value = match &failure {
                Some(failure) if index < self.per_group => Value::Failure(failure.clone()),
                Some(_) => continue,
                None => column.read(row, count.unwrap_or(Workers::ONE))?,
            };
            match value {
                Value::Missing => continue,
                Value::Zero => self.leave_out("a time of zero", row),
                Value::Failure(failure) => {
                    self.leave_out("failed", row);
                    self.point(series, count, size)?.failures.push(failure);
                }
                Value::Time(time) => {
                    let usage = self.usage(row, column, time).map(Box::new);
                    self.point(series, count, size)?.runs.push(Run {
                        usage,
                        ..Run::timed(time)
                    });
                }
            }
            blank = false;
        }
        if blank && !self.sheet.reshaped {
            self.leave_out("no value", row);
        }
        Ok(())
    }

    /// Adds the serial time in a row to the series of its group, unless it is a copy.
    fn reference(&mut self, row: &Row<'a>, group: usize, size: Option<f64>) -> Result<(), Error> {
        let Some(column) = &self.plan.reference else {
            return Ok(());
        };
        if let Value::Time(time) = column.read(row, Workers::ONE)? {
            for series in group * self.per_group..(group + 1) * self.per_group {
                let runs = &mut self.point(series, None, size)?.runs;
                if runs.iter().take(SAMPLE).all(|run| run.time != time) {
                    runs.push(Run::timed(time));
                }
            }
        }
        Ok(())
    }

    fn workers(&self, text: &str) -> Option<Workers> {
        if let Ok(count) = text.parse() {
            return Workers::new(count);
        }
        // A count has no fraction, which settles `1,024`.
        let marks = [
            self.workers_mark,
            Some(DecimalMark::Point),
            Some(DecimalMark::Comma),
        ];
        let open = self.workers_mark.is_none() || text.contains(',');
        marks
            .into_iter()
            .take(if open { 3 } else { 1 })
            .find_map(|mark| match Cell::read(text, mark) {
                Cell::Number(count) => Workers::from_f64(count),
                Cell::Quantity(count, unit) if Name::new(unit).worker_unit().is_some() => {
                    Workers::from_f64(count)
                }
                _ => None,
            })
    }

    /// Leaves out a total or a note. Any other row without a worker count is a mistake.
    fn without_workers(&mut self, row: &Row<'a>, text: &str) -> Result<(), Error> {
        let is_measured = self
            .plan
            .values
            .iter()
            .any(|value| Cell::is_value(row.get(value.column)));
        if row.cells().any(names::is_aggregate) {
            self.leave_out(SUMMARY, row);
        } else if !is_measured && !Cell::is_value(text) || text.is_empty() && self.sheet.reshaped {
            self.leave_out("no worker count", row);
        } else {
            let problem = match text {
                "" => "the worker count is missing".into(),
                _ => format!(
                    "the worker count {} is not a whole number above zero",
                    quoted(text)
                ),
            };
            return Err(self.sheet.error(row.line, problem));
        }
        Ok(())
    }

    fn size(&self, row: &Row<'_>, text: &str) -> Result<Option<f64>, Error> {
        let size = match Cell::read(text, self.size_mark) {
            Cell::Missing => return Ok(None),
            Cell::Number(size) => size,
            Cell::Quantity(size, unit) => size * values::without_prefix(unit).0,
            // Nobody gives a size to three decimals.
            Cell::Ambiguous if text.ends_with("000") => {
                text.replace([',', '.'], "").parse().unwrap_or(f64::NAN)
            }
            Cell::Ambiguous => {
                return Err(self
                    .sheet
                    .error(row.line, format!("the size {} {SAY_MARK}", quoted(text))));
            }
            _ => f64::NAN,
        };
        if (1e-30..1e30).contains(&size) {
            return Ok(Some(size));
        }
        let flag = self
            .sheet
            .flag("series", self.plan.size.unwrap_or_default());
        Err(self.sheet.error(
            row.line,
            format!(
                "the size {} is not a number above zero; to read sizes as names, give {flag}",
                quoted(text)
            ),
        ))
    }

    fn failure(&self, row: &Row<'_>) -> Option<Failure> {
        let header = &self.sheet.table.header;
        let mut statuses = self.plan.statuses.iter();
        statuses.find_map(|&(column, status)| status.failure(&header[column], row.get(column)))
    }

    fn usage(&self, row: &Row<'_>, column: &ValueColumn<'_>, wall: Seconds) -> Option<Usage> {
        let [user, system] = self
            .plan
            .cpu
            .filter(|_| self.plan.values.len() == 1)?
            .map(|cpu| column.time_beside(row, cpu));
        Some(Usage {
            wall,
            user: user?,
            system: system?,
            ..Usage::default()
        })
    }

    fn point(
        &mut self,
        index: usize,
        workers: Option<Workers>,
        size: Option<f64>,
    ) -> Result<&mut Point, Error> {
        if self.points.len() > MAX_POINTS {
            return Err(table::Error::TooLarge(
                MAX_POINTS,
                "points (distinct series, sizes and worker counts)",
            )
            .into());
        }
        let series = &mut self.series[index];
        let points = if workers.is_some() {
            &mut series.points
        } else {
            &mut series.reference
        };
        let position = *self
            .points
            .entry((index, workers, size.map(f64::to_bits)))
            .or_insert_with(|| {
                points.push(Point::new(workers.unwrap_or(Workers::ONE), size));
                points.len() - 1
            });
        Ok(&mut points[position])
    }

    fn leave_out(&mut self, reason: &'static str, row: &Row<'_>) {
        match self.left_out.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, lines)) if lines.last() == Some(&row.line) => {}
            Some((_, lines)) => lines.push(row.line),
            None => self.left_out.push((reason, vec![row.line])),
        }
    }

    fn left_out_clause(&self) -> Option<String> {
        let reasons = self
            .left_out
            .iter()
            .map(|(reason, lines)| match lines.len() {
                ..=8 => format!("{} ({reason})", self.sheet.places(lines)),
                count => format!(
                    "{} from {} on ({reason})",
                    text::count(count, "row"),
                    self.sheet.places(&lines[..1])
                ),
            });
        (!self.left_out.is_empty()).then(|| format!("left out {}", text::list(reasons)))
    }

    fn finish(mut self) -> Vec<Series> {
        for (index, series) in self.series.iter_mut().enumerate() {
            let column = &self.plan.values[index % self.per_group];
            series.measure = column.measure();
            if column.is_summary {
                series
                    .points
                    .iter_mut()
                    .chain(&mut series.reference)
                    .for_each(summarise);
            }
            if series.measure == Measure::Speedup {
                add_baselines(series);
            }
        }
        share_reference(&mut self.series);
        self.series
    }
}
