//! Which columns hold the measurements, and whether those are times, rates or speedups.

use super::columns::{Columns, SAMPLE, is_numeric, prefer, sample};
use super::names::{Name, Role};
use super::trend::{self, Trend};
use super::{Error, Kind, Options};
use crate::quote::quoted;
use crate::table::Cell;

/// The columns of measurements.
pub(super) struct Values {
    pub kind: Kind,
    pub columns: Vec<usize>,
    /// Why they are taken for that kind, if their names do not say.
    pub reason: &'static str,
}

impl Columns<'_> {
    /// The best columns of measurements: times before rates, and rates before speedups.
    pub fn values(&self, workers: usize, options: &Options) -> Result<Values, Error> {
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
                        !all.iter().any(|&total| {
                            trend::is_share(&self.sheet.table, column, total, workers)
                        })
                    });
                }
                Kind::Speedup => {}
            }
            return self.best_of(kind, columns, "");
        }
        self.unnamed_values(workers, unlabelled, options)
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
            return Err(self.choice(kind.noun(), &columns, "share a name"));
        }
        Ok(Values {
            kind,
            columns,
            reason,
        })
    }

    /// Columns whose names do not say what they hold. Their fall alone proves nothing, as a rate
    /// under contention can halve with each doubling too.
    fn unnamed_values(
        &self,
        workers: usize,
        mut columns: Vec<usize>,
        options: &Options,
    ) -> Result<Values, Error> {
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
        let trends: Vec<Trend> = columns
            .iter()
            .take(SAMPLE)
            .map(|&column| self.trend(column, workers))
            .collect();
        let (fall, rise) = (
            trends.iter().all(Trend::falls),
            trends.iter().all(Trend::rises),
        );
        let distinct = !table.header.is_empty() || columns.len() == 1;
        let (kind, reason) = match *caption.kinds().as_slice() {
            _ if neutral && options.time_unit.is_some() => (Kind::Time, "as --time-unit says"),
            [Some(Kind::Time)] if distinct && (fall || caption.stated_unit().is_some()) => {
                (Kind::Time, "as the caption says")
            }
            [Some(kind)] if distinct && kind != Kind::Time && rise => (kind, "as the caption says"),
            [] if columns.iter().zip(&trends).all(|(&column, trend)| {
                trend.falls_like_a_time() && self.hints_at_time(column, trend, workers)
            }) =>
            {
                (Kind::Time, "as they fall in step with the workers")
            }
            _ => return Err(self.time_or_rate(&columns)),
        };
        self.best_of(kind, columns, reason)
    }

    /// Whether a column is the textbook's `T`, or the total in a breakdown of timers: one that
    /// falls tenfold, beside several phases that are shorter and fall with it.
    fn hints_at_time(&self, column: usize, trend: &Trend, workers: usize) -> bool {
        let is_phase = |other: &Trend| other.first() < trend.first() && other.falls();
        let others = self.with(Role::Unknown).into_iter().take(SAMPLE);
        let mut phases = others
            .map(|other| self.trend(other, workers))
            .filter(is_phase);
        let name = &self.names[column];
        name.is_only("t")
            || name.is_only("total") && trend.growth() < 0.1 && phases.nth(1).is_some()
    }

    /// Whether only a hint in its name makes a column a time, and it rises as a rate would.
    fn may_be_rate(&self, column: usize, workers: usize) -> bool {
        let has_unit = |cell| matches!(Cell::read(cell, None), Cell::Time(_));
        !self.names[column].is_surely_time()
            && !sample(&self.sheet.table, column).any(has_unit)
            && self.trend(column, workers).rises()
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
        let work_ratio = times.growth() * rates.growth();
        if work_ratio.max(work_ratio.recip()) > trend::CLEAR {
            return Err(Error::Ambiguous(format!(
                "{} give different speedups; choose with {} or {}",
                self.list(&[time, rate]),
                self.sheet.flag("time", time),
                self.sheet.flag("rate", rate)
            )));
        }
        Ok(())
    }

    /// Refuses rates that may be each worker's and not the total, where their name leaves it open.
    pub fn check_for_share(&self, values: &Values) -> Result<(), Error> {
        let caption = Name::of_caption(&self.sheet.table.caption);
        let in_caption = caption
            .sharer()
            .filter(|_| caption.kinds() == [Some(Kind::Rate)]);
        for &column in values.columns.iter().filter(|_| values.kind == Kind::Rate) {
            let name = &self.names[column];
            if name.per_worker().is_none()
                && !name.has("total overall aggregate")
                && let Some(sharer) = name.sharer().or(in_caption)
            {
                return Err(Error::Ambiguous(format!(
                    "{} may be the rate of each {sharer}; give {} if it is that of all workers together, or end its name with `per worker`",
                    self.sheet.column_name(column),
                    self.sheet.flag("rate", column)
                )));
            }
        }
        Ok(())
    }

    /// Refuses one column for several quantities, which a label such as `throughput` tells apart.
    pub fn check_for_mixture(&self, values: &Values) -> Result<(), Error> {
        if matches!(self.names[values.columns[0]].role(), Role::Measured(_)) {
            return Ok(());
        }
        for column in [Role::Unknown, Role::Series]
            .into_iter()
            .flat_map(|role| self.with(role))
        {
            let mut kinds =
                sample(&self.sheet.table, column).filter_map(|label| {
                    match Name::new(label).role() {
                        Role::Measured(kind) if !Cell::is_value(label) => Some((kind, label)),
                        _ => None,
                    }
                });
            if let Some(first) = kinds.next()
                && let Some(other) = kinds.find(|other| other.0 != first.0)
            {
                return Err(Error::Unusable(format!(
                    "{} holds both {} and {}; keep the rows of one, or give each a column of its own",
                    self.sheet.column_name(values.columns[0]),
                    quoted(first.1),
                    quoted(other.1)
                )));
            }
        }
        Ok(())
    }

    /// Takes the serial program's times out of the running. Beside a total, or if it is much the
    /// shorter, a `serial time` is a phase instead.
    pub fn claim_reference(&mut self, workers: usize) -> Option<Values> {
        let times = self.with(Role::Measured(Kind::Time));
        let (serial, others): (Vec<usize>, Vec<usize>) = times
            .iter()
            .partition(|&&column| self.names[column].is_serial_program());
        let (&[column], &[other, ..]) = (serial.as_slice(), others.as_slice()) else {
            return None;
        };
        let trend = self.trend(column, workers);
        if self
            .names
            .iter()
            .any(|name| name.has("total overall") && name.is_whole())
            || self.names[column].unit() != self.names[other].unit()
            || trend.falls()
            || 2.0 * trend.first() < self.trend(other, workers).first()
        {
            return None;
        }
        self.roles[column] = Role::Aside;
        Some(Values {
            kind: Kind::Time,
            columns: serial,
            reason: "",
        })
    }

    pub fn trend(&self, column: usize, workers: usize) -> Trend {
        Trend::of(&self.sheet.table, column, workers)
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
