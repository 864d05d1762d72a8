//! The law that explains a strong-scaling curve.

use super::least_squares::{Equations, Margin, ROUNDING, dot, is_significant};
use super::{FitError, Timing, check};
use crate::Workers;
use crate::stats::Estimate;

/// Amdahl's law stands if it is within this of the timings, unless another law is exact.
const CLOSE_ENOUGH: f64 = 0.005;

/// A law that is this close to the timings is exact, but for their rounding.
const EXACT_MISFIT: f64 = 2e-4;

/// How an overhead grows with the worker count. Each is zero on one worker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Growth {
    /// `log₂ p`, as in a tree reduction.
    Log,
    /// `√p − 1`, as in an exchange along the rows of a process grid.
    Sqrt,
    /// `p − 1`. With Amdahl's terms, this is the Universal Scalability Law.
    Linear,
}

impl Growth {
    /// Every kind, the slowest first.
    pub const ALL: [Self; 3] = [Self::Log, Self::Sqrt, Self::Linear];

    /// Its value on `p` workers.
    pub fn at(self, p: f64) -> f64 {
        match self {
            Self::Log => p.log2(),
            Self::Sqrt => p.sqrt() - 1.0,
            Self::Linear => p - 1.0,
        }
    }
}

/// What a law adds to `serial + parallel / p`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Law {
    /// Nothing.
    Amdahl,
    /// A cost of `coefficient · growth(p)`.
    Overhead {
        /// Its shape.
        growth: Growth,
        /// Its size, as a time.
        coefficient: Estimate,
    },
    /// A shared resource saturates, and the time stops falling.
    Knee {
        /// The least time.
        floor: Estimate,
    },
}

/// A law with its coefficients, in the unit of the timings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fit {
    /// The law.
    pub law: Law,
    /// The time that no worker count shortens, σ.
    pub serial: Estimate,
    /// The time that the workers share, φ.
    pub parallel: Estimate,
    /// σ / (σ + φ).
    pub serial_fraction: Estimate,
    /// The law's time on one worker, σ + φ: an extrapolation unless that was measured.
    pub one_worker: Estimate,
    /// The root mean square of the law's relative errors.
    pub misfit: f64,
    /// How many more points there are than coefficients. With none, the law is untested.
    pub spare_points: usize,
}

impl Fit {
    /// The law's time on `p` workers.
    pub fn time(&self, p: f64) -> f64 {
        let amdahl = self.serial.value + self.parallel.value / p;
        match self.law {
            Law::Amdahl => amdahl,
            Law::Overhead {
                growth,
                coefficient,
            } => amdahl + coefficient.value * growth.at(p),
            Law::Knee { floor } => amdahl.max(floor.value),
        }
    }

    /// The worker count past which the law's time no longer falls, if there is one.
    pub fn elbow(&self) -> Option<f64> {
        let parallel = self.parallel.value;
        let elbow = match self.law {
            Law::Amdahl => return None,
            Law::Knee { floor } => parallel / (floor.value - self.serial.value),
            Law::Overhead {
                growth,
                coefficient,
            } => match growth {
                Growth::Log => parallel / coefficient.value * std::f64::consts::LN_2,
                Growth::Sqrt => (2.0 * parallel / coefficient.value).powf(2.0 / 3.0),
                Growth::Linear => (parallel / coefficient.value).sqrt(),
            },
        };
        Some(elbow.max(1.0))
    }
}

/// Fits the simplest law that explains timings in rising order of workers.
///
/// That is Amdahl's, unless an overhead or a knee removes more error than chance would.
pub fn law(timings: &[Timing]) -> Result<Fit, FitError> {
    best(timings, Candidate::beats)
}

/// Fits the law that comes closest, whether or not the evidence for it would pass a test.
///
/// A knee can be placed to suit any wiggle, so it must be exact.
pub(crate) fn closest(timings: &[Timing]) -> Result<Fit, FitError> {
    best(timings, |richer, plain| {
        let is_knee = matches!(richer.shape, Shape::FlatFrom(_));
        richer.is_closer_than(plain) && (!is_knee || richer.misfit() < EXACT_MISFIT)
    })
}

fn best<'a>(
    timings: &'a [Timing],
    displaces: impl Fn(&Candidate<'a>, &Candidate<'a>) -> bool,
) -> Result<Fit, FitError> {
    check(timings)?;
    let plain = Candidate::new(timings, Shape::Amdahl);
    let richer: Vec<Candidate<'a>> = (Growth::ALL.map(Shape::Overhead).into_iter())
        .chain(knee(timings))
        .map(|shape| Candidate::new(timings, shape))
        .filter(|candidate| candidate.needs_third_term() && displaces(candidate, &plain))
        .collect();
    let best = richer.iter().fold(&plain, |best, next| {
        if next.is_closer_than(best) {
            next
        } else {
            best
        }
    });
    let mut fit = best.to_fit();
    // The split into serial and parallel time is no surer than the choice of law.
    for rival in richer
        .iter()
        .filter(|rival| !std::ptr::eq(*rival, best) && !best.beats(rival))
    {
        let rival = rival.to_fit();
        widen(&mut fit.serial, rival.serial);
        widen(&mut fit.parallel, rival.parallel);
        widen(&mut fit.serial_fraction, rival.serial_fraction);
        widen(&mut fit.one_worker, rival.one_worker);
    }
    Ok(fit)
}

fn widen(estimate: &mut Estimate, rival: Estimate) {
    if let Some(interval) = &mut estimate.interval {
        interval.low = interval.low.min(rival.low());
        interval.high = interval.high.max(rival.high());
    }
}

/// A law before it has coefficients. Each is linear in three terms.
#[derive(Debug, Clone, Copy)]
enum Shape {
    Amdahl,
    Overhead(Growth),
    FlatFrom(Workers),
}

impl Shape {
    fn terms(self, workers: Workers) -> [f64; 3] {
        let p = workers.as_f64();
        match self {
            Self::Overhead(growth) => [1.0, 1.0 / p, growth.at(p)],
            Self::FlatFrom(knee) if workers >= knee => [0.0, 0.0, 1.0],
            Self::Amdahl | Self::FlatFrom(_) => [1.0, 1.0 / p, 0.0],
        }
    }
}

/// The best split into a falling part and a flat one, of two points or more each.
fn knee(timings: &[Timing]) -> Option<Shape> {
    let speed = |timing: &Timing| timings[0].time.value / timing.time.value;
    let mut flat_sum: f64 = timings.iter().map(speed).sum();
    let mut flat_squares: f64 = timings.iter().map(|timing| speed(timing).powi(2)).sum();
    let mut falling = Equations::default();
    let mut best = (0.0, None);
    for (index, [last, next, _]) in timings.array_windows().enumerate() {
        falling.push_relative([1.0, 1.0 / last.workers.as_f64()], 1.0 / speed(last));
        flat_sum -= speed(last);
        flat_squares -= speed(last).powi(2);
        let solution @ [serial, parallel] = falling.solve();
        let explained = falling.explained(solution) + flat_sum.powi(2) / flat_squares;
        let reaches_floor = serial + parallel / next.workers.as_f64() < flat_sum / flat_squares;
        if index > 0 && parallel > 0.0 && reaches_floor && explained > best.0 + ROUNDING {
            best = (explained, Some(Shape::FlatFrom(next.workers)));
        }
    }
    best.1
}

/// A shape with its best coefficients, which are multiples of the first time.
struct Candidate<'a> {
    timings: &'a [Timing],
    shape: Shape,
    equations: Equations<3>,
    coefficients: [f64; 3],
    squares: f64,
}

impl<'a> Candidate<'a> {
    fn new(timings: &'a [Timing], shape: Shape) -> Self {
        let rows = timings.iter().map(|timing| {
            let time = timing.time.value / timings[0].time.value;
            (timing.workers, time)
        });
        let mut equations = Equations::default();
        for (workers, time) in rows.clone() {
            equations.push_relative(shape.terms(workers), time);
        }
        let coefficients = equations.solve();
        let model = |workers| match shape {
            Shape::FlatFrom(_) => {
                dot(Shape::Amdahl.terms(workers), coefficients).max(coefficients[2])
            }
            _ => dot(shape.terms(workers), coefficients),
        };
        let squares = rows
            .map(|(workers, time)| (model(workers) / time - 1.0).powi(2))
            .sum();
        Self {
            timings,
            shape,
            equations,
            coefficients,
            squares,
        }
    }

    fn misfit(&self) -> f64 {
        (self.squares / self.timings.len() as f64).sqrt()
    }

    fn times(&self) -> impl Iterator<Item = Estimate> {
        self.timings.iter().map(|timing| timing.time)
    }

    fn needs_third_term(&self) -> bool {
        let [serial, parallel, third] = self.coefficients;
        self.timings.len() > 2 && serial + parallel > 0.0 && third > 0.0
    }

    /// Of laws that fit alike, rounding must not pick the winner.
    fn is_closer_than(&self, other: &Self) -> bool {
        self.misfit() < other.misfit() - ROUNDING
    }

    /// Whether it gains more on `other` than chance would, and enough to matter.
    fn beats(&self, other: &Self) -> bool {
        let used = self.coefficients.iter().filter(|&&value| value > 0.0);
        let spare = self.timings.len() - used.count();
        other.misfit() > CLOSE_ENOUGH.min(1e3 * self.misfit().max(ROUNDING))
            && is_significant(
                other.squares - self.squares,
                self.squares,
                spare,
                self.times(),
            )
    }

    fn to_fit(&self) -> Fit {
        let terms = if matches!(self.shape, Shape::Amdahl) {
            2
        } else {
            3
        };
        let spare_points = self.timings.len() - terms;
        let margin = Margin::new(self.squares, spare_points, self.times());
        let estimate = |value, gradient, most| Estimate {
            value,
            interval: (margin.zip(self.equations.sensitivity(gradient)))
                .map(|(margin, sensitivity)| margin.around(value, sensitivity, most)),
        };
        let time = |weights| {
            estimate(dot(weights, self.coefficients), weights, f64::INFINITY)
                .map(|multiple| multiple * self.timings[0].time.value)
        };
        let [serial, parallel, _] = self.coefficients;
        let total = serial + parallel;
        let third = time([0.0, 0.0, 1.0]);
        Fit {
            law: match self.shape {
                Shape::Amdahl => Law::Amdahl,
                Shape::Overhead(growth) => Law::Overhead {
                    growth,
                    coefficient: third,
                },
                Shape::FlatFrom(_) => Law::Knee { floor: third },
            },
            serial: time([1.0, 0.0, 0.0]),
            parallel: time([0.0, 1.0, 0.0]),
            serial_fraction: estimate(
                serial / total,
                [parallel, -serial, 0.0].map(|slope| slope / total.powi(2)),
                1.0,
            ),
            one_worker: time([1.0, 1.0, 0.0]),
            misfit: self.misfit(),
            spare_points,
        }
    }
}
