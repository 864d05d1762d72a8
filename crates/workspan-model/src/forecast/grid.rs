//! Forecasts over problem sizes, and the size that holds an efficiency.

use super::{Forecaster, Tuning};
use crate::Workers;
use crate::fit::{FitError, Row, Surface, Timing};
use crate::study::{Measure, Scaling};

/// The surface is followed to this factor outside the measured sizes.
const FURTHEST_SIZE: f64 = 1000.0;

/// Timings at several sizes and worker counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    rows: Vec<Row>,
    surface: Surface,
}

/// The smallest size at which a worker count reaches an efficiency.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Isoefficient {
    /// The smallest measured size does already.
    AtMost(f64),
    /// Read off between two measured sizes.
    Measured(f64),
    /// No measured size does, or the count was not measured; the fitted surface says this one.
    Fitted(f64),
    /// No size within a thousand times the largest does.
    OutOfReach,
}

impl Grid {
    /// Fits rows in rising order of size.
    pub fn new(rows: Vec<Row>, measure: &Measure) -> Result<Self, FitError> {
        let surface = Surface::fit(&rows, measure)?;
        Ok(Self { rows, surface })
    }

    /// The fitted `T(n, p)`.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// Every count that was measured at some size, in rising order.
    pub fn counts(&self) -> Vec<Workers> {
        let timings = self.rows.iter().flat_map(|row| &row.timings);
        let mut counts: Vec<Workers> = timings.map(|timing| timing.workers).collect();
        counts.sort_unstable();
        counts.dedup();
        counts
    }

    /// The curve of a `size`: at each count, the nearest measurement, moved along the surface.
    pub fn forecaster(&self, size: f64, tuning: Tuning) -> Result<Forecaster, FitError> {
        let least = self.rows[0].size / FURTHEST_SIZE;
        if !(least..=FURTHEST_SIZE * self.surface.reference_size).contains(&size) {
            return Err(FitError::SizeTooFar(size));
        }
        let distance = |row: &Row| (row.size / size).ln().abs();
        let moved = |workers: Workers| {
            let column = self
                .rows
                .iter()
                .filter_map(|row| Some((row, at(row, workers)?)));
            let (row, nearest) = column.min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))?;
            let fitted = |size| self.surface.time(size, workers.as_f64());
            let ratio = fitted(size) / fitted(row.size);
            let time = nearest.time.map(|time| time * ratio);
            Some(Timing { workers, time })
        };
        let timings: Vec<Timing> = self.counts().into_iter().filter_map(moved).collect();
        let forecaster = Forecaster::tuned(&timings, Scaling::Strong, tuning)?;
        let gap = self.rows.iter().map(distance).fold(f64::INFINITY, f64::min);
        let width = tuning
            .between_sizes
            .width(gap, self.surface.misfit * gap.sqrt());
        Ok(forecaster.at_unmeasured_size(width))
    }

    /// The smallest count that was measured, which is the baseline of efficiencies.
    pub fn baseline(&self) -> Workers {
        let firsts = self.rows.iter().map(|row| row.timings[0].workers);
        firsts.fold(self.rows[0].timings[0].workers, Workers::min)
    }

    /// The size from which `workers` reach `efficiency`.
    pub fn isoefficient(&self, workers: Workers, efficiency: f64) -> Isoefficient {
        let baseline = self.baseline();
        let measured = self.rows.iter().filter_map(|row| {
            let speedup = at(row, baseline)?.time.value / at(row, workers)?.time.value;
            Some((row.size, speedup * baseline.as_f64() / workers.as_f64()))
        });
        let measured: Vec<(f64, f64)> = measured.collect();
        // Efficiency must hold from there on, so it is the last failure that counts.
        match measured
            .iter()
            .rposition(|&(_, reached)| reached < efficiency)
        {
            Some(last) => match measured[last..] {
                [(small, below), (large, above), ..] => {
                    let share = (efficiency - below) / (above - below);
                    Isoefficient::Measured(small * (large / small).powf(share))
                }
                _ => self.fitted_size(workers, efficiency, measured[last]),
            },
            None => match measured.first() {
                Some(&(size, _)) => Isoefficient::AtMost(size),
                None => {
                    let size = self.rows[0].size;
                    self.fitted_size(
                        workers,
                        efficiency,
                        (size, self.fitted_efficiency(size, workers)),
                    )
                }
            },
        }
    }

    fn fitted_efficiency(&self, size: f64, workers: Workers) -> f64 {
        let cost = |workers: Workers| workers.as_f64() * self.surface.time(size, workers.as_f64());
        cost(self.baseline()) / cost(workers)
    }

    /// Follows the surface up from a size whose efficiency is `known`.
    fn fitted_size(
        &self,
        workers: Workers,
        efficiency: f64,
        (size, known): (f64, f64),
    ) -> Isoefficient {
        let correction = known / self.fitted_efficiency(size, workers);
        let holds = |size| correction * self.fitted_efficiency(size, workers) >= efficiency;
        let (mut low, mut high) = (size, FURTHEST_SIZE * self.surface.reference_size);
        if !holds(high) {
            return Isoefficient::OutOfReach;
        }
        while high > low * 1.0001 {
            let middle = low.sqrt() * high.sqrt();
            *(if holds(middle) { &mut high } else { &mut low }) = middle;
        }
        Isoefficient::Fitted(high)
    }
}

fn at(row: &Row, workers: Workers) -> Option<Timing> {
    let index = row
        .timings
        .binary_search_by_key(&workers, |timing| timing.workers);
    index.ok().map(|index| row.timings[index])
}
