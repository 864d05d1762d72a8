//! The tables of points.

use workspan_model::analysis::{Metrics, PointAnalysis, Standing};
use workspan_model::stats::Estimate;
use workspan_model::study::{Measure, Scaling, Usage};
use workspan_model::text::capitalised;
use workspan_model::{Seconds, Workers};

use super::verdict::MAX_CURVES_IN_TERMINAL;
use super::{NamedCurve, cost_unit};
use crate::document::{Block, Medium, Section};
use crate::table::{Cell, Table};

/// The essential columns, in a table for each curve.
pub(super) fn brief(curves: &[NamedCurve<'_>]) -> Vec<Section> {
    let section = |named: &NamedCurve<'_>| {
        let rows = Rows::of(std::slice::from_ref(named));
        let sizes = rows.each(|named, point| {
            point
                .size
                .filter(|_| named.curve.size.is_none())
                .map(Cell::Exact)
        });
        let table = Table::new("points")
            .column(
                capitalised(named.series.unit.plural()),
                rows.each(|_, point| Some(point.workers.into())),
            )
            .column("Size", sizes)
            .column("Time", rows.times(value))
            .column("Rate", rows.rates(value))
            .column(
                "±",
                rows.metric(|metrics| metrics.time.relative_error().map(Cell::Percent)),
            )
            .column(rows.speedup_heading(), rows.speedup(value))
            .column("Efficiency", rows.efficiency())
            .column("Note", rows.each(|_, point| note(point)))
            .column("Absolute speedup", rows.absolute_speedup())
            .column("Per doubling", rows.per_doubling())
            .column("Karp-Flatt", rows.karp_flatt())
            .column("Runs", rows.each(|_, point| point.runs.map(Cell::from)));
        Section::new(&named.name)
            .with(table)
            .with_all(rows.fitted_baseline_note())
            .only_on(Medium::Terminal)
    };
    curves
        .iter()
        .filter(|_| curves.len() <= MAX_CURVES_IN_TERMINAL)
        .map(section)
        .collect()
}

/// Every figure of every point.
pub(super) fn full(curves: &[NamedCurve<'_>]) -> Section {
    let rows = Rows::of(curves);
    let cost = |metrics: &Metrics| metrics.cost;
    let costs = |table: Table, unit| {
        let cells = rows.0.iter().map(|(named, point)| {
            let cost = point
                .metrics
                .as_ref()
                .and_then(cost)
                .filter(|_| cost_unit(named.series) == unit);
            cost.map(|cost| Cell::Number(cost.value))
        });
        table.column(format!("Cost ({unit}-s)"), cells)
    };
    let points = rows
        .keys("points")
        .column("Runs", rows.each(|_, point| point.runs.map(Cell::from)))
        .column("Time", rows.times(value))
        .column("Time interval", rows.times(interval))
        .column("Rate", rows.rates(value))
        .column("Rate interval", rows.rates(interval))
        .column(rows.speedup_heading(), rows.speedup(value))
        .column("Speedup interval", rows.speedup(interval))
        .column("Absolute speedup", rows.absolute_speedup())
        .column("Efficiency", rows.efficiency())
        .column("Per doubling", rows.per_doubling())
        .column("Karp-Flatt", rows.karp_flatt())
        .column("Note", rows.each(|_, point| note(point)));
    let throughput = rows.each(|named, point| {
        let throughput = point
            .metrics
            .as_ref()?
            .throughput
            .filter(|_| named.series.measure == Measure::Time);
        throughput.map(|throughput| Cell::Number(throughput.value))
    });
    let keys = rows.keys("resources");
    let key_count = keys.columns.len();
    let count = |count: u64| Cell::Exact(count as f64);
    let resources = costs(costs(keys, "core"), "node")
        .column("Throughput (/s)", throughput)
        .column("User", rows.usage(|usage| Some(usage.user.into())))
        .column("System", rows.usage(|usage| Some(usage.system.into())))
        .column(
            "Extra CPU",
            rows.metric(|metrics| Some(metrics.core_time?.extra.into())),
        )
        .column(
            "Idle",
            rows.metric(|metrics| Some(metrics.core_time?.idle.into())),
        )
        .column(
            "Peak memory (MB)",
            rows.usage(|usage| Some(Cell::Number(usage.peak_memory_bytes? as f64 / 1e6))),
        )
        .column(
            "Waits",
            rows.usage(|usage| usage.voluntary_switches.map(count)),
        )
        .column(
            "Preemptions",
            rows.usage(|usage| usage.involuntary_switches.map(count)),
        )
        .column(
            "Threads seen",
            rows.usage(|usage| usage.threads.map(u64::from).map(count)),
        )
        .column(
            "Control",
            rows.estimate(|metrics| metrics.control_slowdown, Cell::Factor, value),
        );
    Section::new("Measurements")
        .with(points)
        .with_all(rows.fitted_baseline_note())
        .with_all((resources.columns.len() > key_count).then_some(resources))
        .only_on(Medium::Page)
}

/// Picks what to show of an estimate, given how to show a number.
type Part = fn(Estimate, fn(f64) -> Cell) -> Option<Cell>;

fn value(estimate: Estimate, cell: fn(f64) -> Cell) -> Option<Cell> {
    Some(cell(estimate.value))
}

fn interval(estimate: Estimate, cell: fn(f64) -> Cell) -> Option<Cell> {
    estimate
        .interval
        .map(|interval| Cell::range(cell(interval.low), cell(interval.high)))
}

fn note(point: &PointAnalysis) -> Option<Cell> {
    let standing = match point.standing {
        Standing::FullCores => None,
        Standing::SlowCores => Some("slow cores".into()),
        Standing::SharedCores => Some("SMT".into()),
        Standing::Oversubscribed => Some("oversubscribed".into()),
    };
    let failures = point.failures.last().map(|last| {
        let alike = point
            .failures
            .iter()
            .all(|failure| failure.kind == last.kind);
        format!(
            "{} {}",
            point.failures.len(),
            if alike { last.kind.verb() } else { "failed" }
        )
    });
    let unmeasured = (point.metrics.is_none() && failures.is_none()).then(|| "no runs".into());
    let notes: Vec<String> = [failures, unmeasured, standing]
        .into_iter()
        .flatten()
        .collect();
    (!notes.is_empty()).then(|| notes.join(", ").into())
}

/// The rows of a table, as sources of columns.
struct Rows<'a>(Vec<(&'a NamedCurve<'a>, &'a PointAnalysis)>);

impl<'a> Rows<'a> {
    fn of(curves: &'a [NamedCurve<'a>]) -> Self {
        Self(
            curves
                .iter()
                .flat_map(|named| named.curve.points.iter().map(move |point| (named, point)))
                .collect(),
        )
    }

    /// A table with the columns that tell the rows apart.
    fn keys(&self, name: &str) -> Table {
        let units: Vec<_> = self.0.iter().map(|(named, _)| named.series.unit).collect();
        let unit = units
            .first()
            .copied()
            .filter(|first| units.iter().all(|unit| unit == first));
        let several = self
            .0
            .array_windows()
            .any(|[(a, _), (b, _)]| !std::ptr::eq(a.series, b.series));
        Table::new(name)
            .column(
                "Series",
                self.each(|named, _| several.then(|| named.series.name.as_str().into())),
            )
            .column("Size", self.each(|_, point| point.size.map(Cell::Exact)))
            .column(
                capitalised(unit.unwrap_or_default().plural()),
                self.each(|_, point| Some(point.workers.into())),
            )
    }

    fn each(
        &self,
        cell: impl Fn(&NamedCurve<'_>, &PointAnalysis) -> Option<Cell>,
    ) -> Vec<Option<Cell>> {
        self.0
            .iter()
            .map(|(named, point)| cell(named, point))
            .collect()
    }

    fn metric(&self, cell: impl Fn(&Metrics) -> Option<Cell>) -> Vec<Option<Cell>> {
        self.each(|_, point| cell(point.metrics.as_ref()?))
    }

    fn usage(&self, cell: impl Fn(Usage) -> Option<Cell>) -> Vec<Option<Cell>> {
        self.metric(|metrics| cell(metrics.usage?))
    }

    fn estimate(
        &self,
        of: fn(&Metrics) -> Option<Estimate>,
        cell: fn(f64) -> Cell,
        part: Part,
    ) -> Vec<Option<Cell>> {
        self.metric(|metrics| part(of(metrics)?, cell))
    }

    fn times(&self, part: Part) -> Vec<Option<Cell>> {
        self.each(|named, point| {
            let metrics = point
                .metrics
                .as_ref()
                .filter(|_| named.series.measure == Measure::Time)?;
            part(metrics.time, |time| Cell::Time(Seconds(time)))
        })
    }

    fn rates(&self, part: Part) -> Vec<Option<Cell>> {
        self.each(|named, point| {
            let metrics = point
                .metrics
                .as_ref()
                .filter(|_| named.series.measure != Measure::Time)?;
            part(metrics.throughput?, Cell::Number)
        })
    }

    fn speedup(&self, part: Part) -> Vec<Option<Cell>> {
        self.estimate(|metrics| Some(metrics.speedup), Cell::Factor, part)
    }

    fn efficiency(&self) -> Vec<Option<Cell>> {
        self.estimate(|metrics| Some(metrics.efficiency), Cell::Percent, value)
    }

    fn absolute_speedup(&self) -> Vec<Option<Cell>> {
        self.estimate(|metrics| metrics.absolute_speedup, Cell::Factor, value)
    }

    fn per_doubling(&self) -> Vec<Option<Cell>> {
        self.estimate(|metrics| metrics.doubling_efficiency, Cell::Percent, value)
    }

    fn karp_flatt(&self) -> Vec<Option<Cell>> {
        self.estimate(|metrics| metrics.karp_flatt, Cell::Percent, value)
    }

    fn speedup_heading(&self) -> &'static str {
        if self
            .0
            .iter()
            .all(|(named, _)| named.series.scaling != Scaling::Strong)
        {
            "Scaled speedup"
        } else if self
            .0
            .iter()
            .any(|(named, _)| named.curve.reference.is_some())
        {
            "Relative speedup"
        } else {
            "Speedup"
        }
    }

    fn fitted_baseline_note(&self) -> Option<Block> {
        let rests_on_fit = |named: &NamedCurve<'_>| {
            named.curve.fit.is_some() && named.curve.at(Workers::ONE).is_none()
        };
        self.0.iter().any(|(named, _)| rests_on_fit(named)).then(|| {
            Block::Note("Karp-Flatt needs the time on one worker, which was not measured: it is extrapolated from the fitted law.".into())
        })
    }
}
