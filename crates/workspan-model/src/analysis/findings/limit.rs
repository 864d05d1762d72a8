//! Why the program stops scaling, by Karp and Flatt's test: a measured serial fraction that stays
//! level points at serial code, and one that rises at overhead.

use super::trend::{self, Fraction, Trend};
use crate::Workers;
use crate::analysis::{Curve, Setting};
use crate::finding::{Finding, FindingKind};
use crate::fit::Law;
use crate::study::Scaling;
use crate::text::{self, percent};

/// A change smaller than this share of the fraction leaves it level.
const LEAST_TREND: f64 = 0.2;
/// A greater change is not called level, even where it could be noise.
const MOST_LEVEL: f64 = 0.3;
/// An efficiency from here up needs no explanation.
const NEAR_IDEAL: f64 = 0.9;

/// The verdict on a curve. Where its shape is `already_explained`, only an overhead adds to that.
pub(super) fn diagnose(
    curve: &Curve,
    already_explained: bool,
    setting: Setting<'_>,
) -> Option<Finding> {
    let (baseline, _) = curve.baseline()?;
    let fractions = trend::fractions(curve, setting);
    let (Some(&first), Some(&last)) = (fractions.first(), fractions.last()) else {
        return Some(single_count(baseline.workers, setting));
    };
    let mut case = Case {
        curve,
        setting,
        baseline: baseline.workers,
        first,
        last,
    };
    let Some(Trend { level, rise }) = Trend::of(&fractions) else {
        return (!already_explained).then(|| case.two_counts());
    };
    let least_change = LEAST_TREND * level.value.abs();
    let changes = rise.value.abs() > rise.noise.max(least_change);
    // Noise alone spoils the trend of a fraction near zero, but scatter spoils any.
    let is_level = rise.value.abs() < MOST_LEVEL * level.value && level.value > level.noise;
    // The fit has its own test against noise, but needs a point to spare and knows no control run.
    let applies = fractions.len() > 2
        && curve
            .timed()
            .all(|(_, metrics)| metrics.control_slowdown.is_none());
    let law = curve
        .fit
        .filter(|_| applies)
        .map_or(Law::Amdahl, |fit| fit.law);
    if (changes || law != Law::Amdahl) && rise.value > least_change && last.value > 0.0 {
        // The first fraction is the noisiest, and may hide a rise that starts after it.
        let lowest = fractions.iter().min_by(|a, b| a.value.total_cmp(&b.value));
        case.first = lowest
            .copied()
            .filter(|lowest| lowest.workers < last.workers)
            .unwrap_or(first);
        Some(case.overhead(matches!(law, Law::Knee { .. })))
    } else if already_explained {
        None
    } else if changes && rise.value < 0.0 {
        Some(case.falling())
    } else if is_level {
        Some(case.serial(level.value))
    } else if case.efficiency() >= NEAR_IDEAL {
        Some(case.near_ideal())
    } else {
        Some(case.undecided())
    }
}

/// Whether the verdict on `curve` ends in [`measure_more`].
pub(in crate::analysis) fn asks_for_a_doubling(curve: &Curve) -> bool {
    let mut kinds = curve.findings.iter().map(|finding| finding.kind);
    kinds.any(|kind| matches!(kind, FindingKind::Inconclusive | FindingKind::ScalesWell))
}

fn single_count(workers: Workers, setting: Setting<'_>) -> Finding {
    Finding::new(
        FindingKind::Inconclusive,
        "It takes two worker counts, with a full core for each worker, to say anything about how the code scales.",
        measure_more(workers, setting),
    )
}

/// The run that would say more, and where it can be made.
fn measure_more(largest: Workers, setting: Setting<'_>) -> String {
    let next = largest.doubled();
    let machine = setting.method.machine.as_ref();
    let full_cores = machine.map(|machine| {
        machine.capacity().min(
            machine
                .fast_cores
                .or(machine.physical_cores)
                .map_or(f64::INFINITY, f64::from),
        )
    });
    match full_cores {
        Some(cores) if setting.cores(next) > cores => format!(
            "Measure {} on a machine with more cores.",
            setting.count(next)
        ),
        _ => format!("Measure {}.", setting.count(next)),
    }
}

/// The evidence that a verdict is worded from.
struct Case<'a> {
    curve: &'a Curve,
    setting: Setting<'a>,
    baseline: Workers,
    first: Fraction,
    last: Fraction,
}

impl Case<'_> {
    /// At the last count, as a share of what the machine can give.
    fn efficiency(&self) -> f64 {
        self.curve.at(self.last.workers).map_or(0.0, |metrics| {
            metrics.efficiency.value * metrics.machine_allowance()
        })
    }

    fn is_strong(&self) -> bool {
        self.setting.series.scaling == Scaling::Strong
    }

    fn fraction_name(&self) -> String {
        let law = if self.is_strong() {
            "Karp-Flatt"
        } else {
            "Gustafson"
        };
        match self.baseline {
            Workers::ONE => format!("the measured serial fraction ({law})"),
            baseline => format!(
                "the measured serial fraction ({law}, of the run on {})",
                self.setting.count(baseline)
            ),
        }
    }

    /// "from 5.3% on 2 threads to 10% on 8"
    fn course(&self) -> String {
        let (first, last) = (self.first, self.last);
        format!(
            "from {} on {} to {} on {}",
            percent(first.value),
            self.setting.count(first.workers),
            percent(last.value),
            last.workers
        )
    }

    fn inconclusive(&self, text: String) -> Finding {
        Finding::new(
            FindingKind::Inconclusive,
            text,
            measure_more(self.last.workers, self.setting),
        )
    }

    fn two_counts(&self) -> Finding {
        let (count, fraction) = (self.setting.count(self.last.workers), self.last.value);
        if self.efficiency() >= NEAR_IDEAL {
            return self.inconclusive(format!("Little is lost on {count}, but two worker counts cannot show where the scaling stops."));
        }
        let mut text = format!(
            "Two worker counts cannot tell serial code from overhead. If the {} lost on {count} is all serial code, that is {} of the run on {}",
            percent(1.0 - self.efficiency()),
            percent(fraction),
            self.setting.count(self.baseline)
        );
        if self.is_strong() {
            text += &format!(
                ", and the speedup can never pass {}",
                text::factor(fraction.recip().max(1.0))
            );
        }
        self.inconclusive(text + ".")
    }

    fn undecided(&self) -> Finding {
        let text = format!(
            "These times cannot tell serial code from overhead: {} goes {}, which is too little evidence to call it level or rising.",
            self.fraction_name(),
            self.course()
        );
        let next_step = format!(
            "Make more runs of each count. {}",
            measure_more(self.last.workers, self.setting)
        );
        Finding::new(FindingKind::Inconclusive, text, next_step)
    }

    fn near_ideal(&self) -> Finding {
        let text = format!(
            "Nothing limits the code yet: up to {} it loses too little to show a cause.",
            self.setting.count(self.last.workers)
        );
        Finding::new(
            FindingKind::ScalesWell,
            text,
            measure_more(self.last.workers, self.setting),
        )
    }

    /// The fraction falls wherever the speedup keeps growing as a power of p, however low a power.
    fn falling(&self) -> Finding {
        let last_step = self
            .curve
            .at(self.last.workers)
            .and_then(|metrics| metrics.doubling_efficiency);
        let threshold = self.setting.options.efficiency;
        if let Some(step) =
            last_step.filter(|step| step.value < threshold && self.efficiency() < threshold)
        {
            return self.inconclusive(format!(
                "It loses at each step, with {} efficiency per doubling at the last, but serial code alone would not do this: {} falls {}. Uneven or too few pieces of work can.",
                percent(step.value),
                self.fraction_name(),
                self.course()
            ));
        }
        let text = format!(
            "It scales well after a first loss: {} falls {}, as with a fixed price for going parallel.",
            self.fraction_name(),
            self.course()
        );
        Finding::new(
            FindingKind::ScalesWell,
            text,
            measure_more(self.last.workers, self.setting),
        )
    }

    fn serial(&self, level: f64) -> Finding {
        let mut text = format!(
            "Serial work limits it: {} stays near {} up to {}.",
            self.fraction_name(),
            percent(level),
            self.setting.count(self.last.workers)
        );
        if self.is_strong() {
            text += &format!(
                " By Amdahl's law, no number of workers gives a speedup over {}.",
                text::factor(level.recip().max(1.0))
            );
        }
        if let Some(fit) = self.curve.fit.filter(|_| self.baseline > Workers::ONE) {
            text += &format!(
                " Extrapolated to one worker, the fraction is {}.",
                fit.serial_fraction.describe(percent)
            );
        }
        let next_step = "Find what runs on one worker (start-up, input and output, a serial phase) and shorten or \
                         parallelise it, or use a larger problem.";
        Finding::new(FindingKind::SerialFraction, text, next_step)
    }

    fn overhead(&self, saturates: bool) -> Finding {
        let mut text = format!(
            "An overhead grows with the workers: {} rises {}.",
            self.fraction_name(),
            self.course()
        );
        let next_step = if saturates {
            text += " The time levels off at a floor, as when a shared resource is saturated.";
            "Look at memory bandwidth, disk and network, and check that there are more pieces of work than workers."
        } else {
            "Look at communication, synchronisation, load imbalance and memory bandwidth; coarser tasks or a larger problem often help."
        };
        Finding::new(FindingKind::Overhead, text, next_step)
    }
}
