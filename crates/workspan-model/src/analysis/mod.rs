//! From a study to a verdict: how it scales, why it stops and how many workers to use.
//!
//! ```
//! use workspan_model::analysis::{Options, analyze};
//! use workspan_model::finding::FindingKind;
//! use workspan_model::study::{Point, Run, Series, Study};
//! use workspan_model::{Seconds, Workers};
//!
//! let points = [(1, 100.0), (2, 55.0), (4, 32.5), (8, 21.25)].map(|(workers, seconds)| Point {
//!     runs: vec![Run::timed(Seconds(seconds))],
//!     ..Point::new(Workers::new(workers).unwrap(), None)
//! });
//! let series = vec![Series { points: points.into(), ..Series::default() }];
//! let analysis = analyze(&Study { series, ..Study::default() }, &Options::default())?;
//!
//! let curve = &analysis.series[0].curves[0];
//! assert_eq!(curve.advice.unwrap().recommended.get(), 4);
//! assert_eq!(curve.findings[0].kind, FindingKind::SerialFraction);
//! # Ok::<(), workspan_model::analysis::AnalysisError>(())
//! ```

mod advice;
mod curve;
mod findings;
pub mod outlook;
mod point;

pub use advice::Advice;
pub use curve::Curve;
pub use point::{CoreTime, Metrics, PointAnalysis, Standing};

use crate::finding::Finding;
use crate::hybrid::{self, Contest};
use crate::study::{Measure, Method, Point, Scaling, Series, Study};
use crate::{WorkerUnit, Workers};
use outlook::{Outlook, OutlookError, Questions};

/// The efficiency that a recommended worker count must keep, unless the user sets another.
pub const DEFAULT_EFFICIENCY: f64 = 0.75;

/// What the user asks of an analysis.
#[derive(Debug, Clone)]
pub struct Options {
    /// The efficiency that a recommended worker count must keep.
    pub efficiency: f64,
    /// What to say about worker counts and sizes that were not measured.
    pub questions: Questions,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            efficiency: DEFAULT_EFFICIENCY,
            questions: Questions::default(),
        }
    }
}

/// Every figure and conclusion that any output shows of a study.
#[derive(Debug, Clone)]
pub struct Analysis {
    /// The command, or the name of the file that was read.
    pub title: String,
    /// How the timings were obtained.
    pub method: Method,
    /// What was asked.
    pub options: Options,
    /// One for each series of the study.
    pub series: Vec<SeriesAnalysis>,
    /// For a hybrid study, the splits into ranks and threads at each core count.
    pub splits: Vec<Contest>,
}

/// The analysis of one program or variant.
#[derive(Debug, Clone)]
pub struct SeriesAnalysis {
    /// What the user calls it.
    pub name: String,
    /// What its worker counts count.
    pub unit: WorkerUnit,
    /// The cores that a worker takes, where that is known and is not one.
    pub cores_per_worker: Option<u32>,
    /// How the size follows the worker count.
    pub scaling: Scaling,
    /// What its times stand for.
    pub measure: Measure,
    /// One for each size, ascending. Weak scaling has only one.
    pub curves: Vec<Curve>,
    /// What concerns the measurement, as against the program.
    pub cautions: Vec<Finding>,
    /// What lies past the measurements.
    pub outlook: Outlook,
}

/// Why a study cannot be analyzed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum AnalysisError {
    /// A time is zero, negative, infinite or not a number.
    #[error("a time at p = {workers} is {time}, but a time must be positive and finite")]
    BadTime {
        /// Where it was measured.
        workers: Workers,
        /// The offending value.
        time: f64,
    },
    /// Two points of one curve have the same worker count.
    #[error("`{series}` has two points at p = {workers}; put them in separate series")]
    RepeatedCount {
        /// The series' name.
        series: String,
        /// The repeated count.
        workers: Workers,
    },
    /// A question cannot be answered from this study.
    #[error(transparent)]
    Outlook(#[from] OutlookError),
}

/// Analyzes each series of `study`. The same input always gives the same result.
pub fn analyze(study: &Study, options: &Options) -> Result<Analysis, AnalysisError> {
    options.questions.check(study)?;
    let each = |series| {
        analyze_series(Setting {
            series,
            method: &study.method,
            options,
        })
    };
    let series: Vec<_> = study.series.iter().map(each).collect::<Result<_, _>>()?;
    Ok(Analysis {
        title: study.title.clone(),
        method: study.method.clone(),
        options: options.clone(),
        splits: hybrid::contests(&series),
        series,
    })
}

fn analyze_series(setting: Setting<'_>) -> Result<SeriesAnalysis, AnalysisError> {
    let series = setting.series;
    let size_of_curve = |point: &Point| point.size.filter(|_| series.scaling == Scaling::Strong);
    let mut points: Vec<&Point> = series.points.iter().collect();
    points.sort_by(|a, b| {
        let [a_size, b_size] =
            [a, b].map(|point| size_of_curve(point).unwrap_or(f64::NEG_INFINITY));
        a_size.total_cmp(&b_size).then(a.workers.cmp(&b.workers))
    });
    let curves = points
        .chunk_by(|a, b| size_of_curve(a) == size_of_curve(b))
        .map(|points| Curve::new(size_of_curve(points[0]), points, setting))
        .collect::<Result<Vec<_>, _>>()?;
    let mut analysis = SeriesAnalysis {
        name: series.name.clone(),
        unit: series.unit,
        cores_per_worker: series.cores_per_worker,
        scaling: series.scaling,
        measure: series.measure.clone(),
        cautions: findings::about_measurement(&curves, setting),
        curves,
        outlook: Outlook::default(),
    };
    if !findings::state_changed(setting) {
        analysis.outlook = Outlook::new(&analysis, setting.method, setting.options)?;
    }
    Ok(analysis)
}

impl Analysis {
    /// Every curve, beside its series.
    pub fn curves(&self) -> impl Iterator<Item = (&SeriesAnalysis, &Curve)> {
        self.series
            .iter()
            .flat_map(|series| series.curves.iter().map(move |curve| (series, curve)))
    }

    /// Whether any run succeeded.
    pub fn has_times(&self) -> bool {
        self.curves().any(|(_, curve)| curve.baseline().is_some())
    }
}

impl SeriesAnalysis {
    /// The curve that speaks for the series: the largest size with advice or, failing that, any.
    pub fn main_curve(&self) -> Option<&Curve> {
        self.curves
            .iter()
            .max_by_key(|curve| curve.advice.is_some())
    }
}

/// The circumstances in which a series is analyzed.
#[derive(Clone, Copy)]
struct Setting<'a> {
    series: &'a Series,
    method: &'a Method,
    options: &'a Options,
}

impl Setting<'_> {
    fn cores(&self, workers: Workers) -> f64 {
        workers.as_f64() * f64::from(self.series.cores_per_worker.unwrap_or(1))
    }

    fn work_exponent(&self) -> f64 {
        self.series.scaling.work_exponent(&self.series.measure)
    }

    /// A count in words, such as "8 threads".
    fn count(&self, workers: Workers) -> String {
        self.series.unit.count(workers)
    }
}
