//! Which columns hold the measurements, and whether those are times, rates or speedups.

use super::columns::{Columns, SAMPLE, is_numeric, number, prefer, sample};
use super::names::{Name, Role};
use super::{Error, Kind, Options};
use crate::table::Cell;

/// By how much unnamed values must fall or rise with the workers for that to be evidence.
const CLEAR_TREND: f64 = 1.3;

/// The columns of measurements.
pub(super) struct Values {
    pub kind: Kind,
    pub columns: Vec<usize>,
    /// Why they are taken for that kind, if their names do not say.
    pub reason: &'static str,
}

impl Columns<'_> {
    /// The best columns of measurements: times before rates, and rates before speedups.
    pub fn values(&self, workers: usize) -> Result<Values, Error> {
        let unlabelled = self.with(Role::Unlabelled);
        for kind in [Kind::Time, Kind::Rate, Kind::Speedup] {
            let mut columns = self.with(Role::Measured(kind));
            if columns.is_empty() {
                continue;
            }
            match kind {
                Kind::Time => {
                    // Beside `solve time`, a `Total` is a time too.
                    columns.extend(
                        unlabelled
                            .iter()
                            .filter(|&&column| self.names[column].has("total overall")),
                    );
                    prefer(&mut columns, |column| self.names[column].is_whole());
                    prefer(&mut columns, |column| {
                        self.roles[column] != Role::Unlabelled
                    });
                    if columns
                        .iter()
                        .all(|&column| self.may_be_rate(column, workers))
                    {
                        return Err(self.time_or_rate(&columns));
                    }
                }
                Kind::Rate => {
                    prefer(&mut columns, |column| {
                        self.names[column].per_worker().is_none()
                    });
                    let all: Vec<usize> = columns.iter().copied().take(10).collect();
                    prefer(&mut columns, |column| {
                        !all.iter()
                            .any(|&total| self.is_share(column, total, workers))
                    });
                }
                Kind::Speedup => {}
            }
            return self.best_of(kind, columns, "");
        }
        self.unnamed_values(workers, unlabelled)
    }

    fn best_of(
        &self,
        kind: Kind,
        mut columns: Vec<usize>,
        reason: &'static str,
    ) -> Result<Values, Error> {
        let best = columns
            .iter()
            .map(|&column| self.names[column].statistic())
            .min();
        columns.retain(|&column| Some(self.names[column].statistic()) == best);
        let header = &self.sheet.table.header;
        if columns.array_windows().any(|&[a, b]| {
            header
                .get(a)
                .is_some_and(|name| header.get(b) == Some(name))
        }) {
            let flag = ["time", "rate", "speedup"][kind as usize];
            return Err(self.choice(flag, &columns, "share a name"));
        }
        Ok(Values {
            kind,
            columns,
            reason,
        })
    }

    /// Columns whose names do not say what they hold. It takes a caption, or for a name that hides
    /// nothing (`Total`, none at all) a clear fall, for them to be read without a flag.
    fn unnamed_values(&self, workers: usize, mut columns: Vec<usize>) -> Result<Values, Error> {
        let table = &self.sheet.table;
        let mut neutral = !columns.is_empty();
        if !neutral {
            columns = self.with(Role::Unknown);
            columns.retain(|&column| is_numeric(table, column));
            neutral = table.header.is_empty() && columns.len() == 1;
        }
        if columns.is_empty() {
            return Err(Error::Ambiguous(format!(
                "no column is known to hold times, rates or speedups ({}); name one with --time-column, --rate-column or --speedup-column",
                self.listing()
            )));
        }
        let caption = Name::of_caption(&table.caption);
        let trends = || {
            columns
                .iter()
                .take(SAMPLE)
                .map(|&column| self.trend(column, workers))
        };
        // Values that start at exactly 1 are ratios.
        let fall = trends().all(|(first, last)| first > last * CLEAR_TREND && first != 1.0);
        let rise = trends().all(rises);
        let distinct = !table.header.is_empty() || columns.len() == 1;
        let (kind, reason) = match *caption.kinds().as_slice() {
            [Some(Kind::Time)] if distinct && (fall || caption.stated_unit().is_some()) => {
                (Kind::Time, "as the caption says")
            }
            [Some(kind)] if distinct && kind != Kind::Time && rise => (kind, "as the caption says"),
            [] if neutral && fall => (Kind::Time, "as they fall with more workers"),
            _ => return Err(self.time_or_rate(&columns)),
        };
        self.best_of(kind, columns, reason)
    }

    /// Whether only a hint in its name makes a column a time, and it rises as a rate would.
    fn may_be_rate(&self, column: usize, workers: usize) -> bool {
        let has_unit = |cell| matches!(Cell::read(cell, None), Cell::Time(_));
        !self.names[column].is_surely_time()
            && !sample(&self.sheet.table, column).any(has_unit)
            && rises(self.trend(column, workers))
    }

    fn time_or_rate(&self, columns: &[usize]) -> Error {
        let example = if self.sheet.table.header.is_empty() {
            columns[columns.len() - 1]
        } else {
            columns[0]
        };
        let [time, rate, speedup] =
            ["time", "rate", "speedup"].map(|flag| self.sheet.flag(flag, example));
        let (hold, several) = if columns.len() > 1 {
            ("hold", "; repeat the flag for several columns")
        } else {
            ("holds", "")
        };
        Error::Ambiguous(format!(
            "nothing says whether {} {hold} times or rates; give {time} if lower is better, {rate} if higher is better, or {speedup}{several}",
            self.list(columns)
        ))
    }

    /// Refuses times that a rate beside them contradicts, as it does when each run has a fixed
    /// duration, or when the time is one request's.
    pub fn check_against_rate(&self, values: &Values, workers: usize) -> Result<(), Error> {
        let rate = self
            .with(Role::Measured(Kind::Rate))
            .into_iter()
            .find(|&rate| self.names[rate].per_worker().is_none());
        let (Kind::Time, Some(rate), time) = (values.kind, rate, values.columns[0]) else {
            return Ok(());
        };
        let [times, rates] = [time, rate].map(|column| self.trend(column, workers));
        let work_ratio = (times.1 * rates.1) / (times.0 * rates.0);
        if work_ratio.max(work_ratio.recip()) > CLEAR_TREND {
            return Err(Error::Ambiguous(format!(
                "{} give different speedups; choose with {} or {}",
                self.list(&[time, rate]),
                self.sheet.flag("time", time),
                self.sheet.flag("rate", rate)
            )));
        }
        Ok(())
    }

    /// A column's numbers with their worker counts.
    fn pairs(&self, column: usize, workers: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
        let table = &self.sheet.table;
        let marks = [workers, column].map(|column| table.decimal_mark(column));
        table.rows().filter_map(move |row| {
            Some((
                number(row.get(workers), marks[0])?,
                number(row.get(column), marks[1])?,
            ))
        })
    }

    /// The geometric mean of a column at the fewest workers, and at the most.
    fn trend(&self, column: usize, workers: usize) -> (f64, f64) {
        let pairs = self
            .pairs(column, workers)
            .filter(|&(_, value)| value > 0.0);
        let mean_at = |pick: fn(f64, f64) -> f64| {
            let count = pairs.clone().map(|(count, _)| count).reduce(pick);
            let logs = pairs
                .clone()
                .filter(|pair| Some(pair.0) == count)
                .map(|(_, value)| value.ln());
            let (sum, terms) = logs.fold((0.0, 0.0), |(sum, terms), log| (sum + log, terms + 1.0));
            f64::exp(sum / terms)
        };
        (mean_at(f64::min), mean_at(f64::max))
    }

    /// Whether one column is another divided among the workers, to three printed digits.
    fn is_share(&self, share: usize, total: usize, workers: usize) -> bool {
        let mut rows = self
            .pairs(share, workers)
            .zip(self.pairs(total, workers))
            .take(SAMPLE)
            .peekable();
        share != total
            && rows.peek().is_some()
            && rows.all(|((count, share), (_, total))| (share * count / total - 1.0).abs() < 0.02)
    }

    /// Takes the columns that the options give out of the running.
    pub fn claim_values(&mut self, options: &Options) -> Result<Option<Values>, Error> {
        let Some((kind, given)) = &options.values else {
            return Ok(None);
        };
        let columns = given
            .iter()
            .map(|name| self.claim(name))
            .collect::<Result<_, _>>()?;
        Ok(Some(Values {
            kind: *kind,
            columns,
            reason: "",
        }))
    }
}

fn rises((first, last): (f64, f64)) -> bool {
    first * CLEAR_TREND < last
}
