//! What users ask of a forecast: where it peaks, whether a goal can be met, what to measure next.

use super::Forecaster;
use crate::Workers;

/// How many doublings past the last measurement a search for a peak or a crossing goes.
const HORIZON_DOUBLINGS: u32 = 6;

/// The steps of such a search in each doubling.
const STEPS_PER_DOUBLING: u32 = 8;

/// A measurement is worth its cost once the forecast's range spans this factor.
const VAGUE_RANGE: f64 = 2.0;

/// A peak that gains less than this on the last count is the end of a plateau, and no place to aim.
const NOTABLE_PEAK: f64 = 1.1;

/// Whether a speedup is within reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The whole range meets it.
    Yes,
    /// The forecast meets it, but the slow end of its range does not.
    Likely,
    /// Only the fast side of the range meets it.
    Unlikely,
    /// No part of the range meets it.
    No,
}

/// The worker count that is most worth measuring next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NextCount {
    /// The curve has turned, and this count halves the widest gap beside the fastest one.
    BesidePeak(Workers),
    /// The forecast peaks here.
    AtPeak(Workers),
    /// The forecast is vague from here on, or this is the count in question.
    Further(Workers),
}

impl NextCount {
    /// The count.
    pub fn workers(self) -> Workers {
        let (Self::BesidePeak(workers) | Self::AtPeak(workers) | Self::Further(workers)) = self;
        workers
    }
}

impl Forecaster {
    /// Counts in small steps past the last measurement, as far as a forecast has any meaning.
    pub fn horizon(&self) -> impl Iterator<Item = Workers> + use<> {
        let last = self.last();
        let mut previous = last;
        (1..=HORIZON_DOUBLINGS * STEPS_PER_DOUBLING).filter_map(move |step| {
            let factor = (f64::from(step) / f64::from(STEPS_PER_DOUBLING)).exp2();
            let count = Workers::new((last.as_f64() * factor).round() as u32)?;
            (std::mem::replace(&mut previous, count) != count).then_some(count)
        })
    }

    /// The fastest count, measured or forecast, unless the speedup still rises at the horizon.
    pub fn peak(&self) -> Option<Workers> {
        let fastest = self.fastest(self.counts().chain(self.horizon()));
        (fastest < self.horizon().last()?).then_some(fastest)
    }

    /// Whether `speedup` over the first measured count is within reach of `workers`.
    pub fn reach(&self, speedup: f64, workers: Workers) -> Reach {
        let forecast = self.speedup(workers);
        if speedup <= forecast.low() {
            Reach::Yes
        } else if speedup <= forecast.value {
            Reach::Likely
        } else if speedup <= forecast.high() {
            Reach::Unlikely
        } else {
            Reach::No
        }
    }

    /// What to measure next, on the way to the count in `question` if there is one.
    ///
    /// Nothing, if the curve has turned, its peak is pinned down and no larger count is in question.
    pub fn next_count(&self, question: Option<Workers>) -> Option<NextCount> {
        let last = self.last();
        let question = question.filter(|&workers| workers > last);
        let peak = self.peak();
        if let Some(peak) = peak.filter(|&peak| peak < last) {
            let beside = self.widest_gap_beside(peak).map(NextCount::BesidePeak);
            if beside.is_some() || question.is_none() {
                return beside;
            }
        }
        let mut next = last.doubled();
        let is_vague = |workers| {
            let time = self.time(workers);
            time.high() >= VAGUE_RANGE * time.low()
        };
        while next.doubled() > next && !is_vague(next) {
            next = next.doubled();
        }
        next = question.map_or(next, |question| next.min(question));
        let speedup = |workers| self.speedup(workers).value;
        match peak.filter(|&peak| speedup(peak) > NOTABLE_PEAK * speedup(last)) {
            Some(peak) if (last.doubled()..=next).contains(&peak) => Some(NextCount::AtPeak(peak)),
            _ => (next > last).then_some(NextCount::Further(next)),
        }
    }

    fn fastest(&self, counts: impl Iterator<Item = Workers>) -> Workers {
        let speeds = counts.map(|workers| (workers, self.speedup(workers).value));
        let faster =
            |best: (Workers, f64), next: (Workers, f64)| if next.1 > best.1 { next } else { best };
        speeds.fold((self.first(), 1.0), faster).0
    }

    /// The middle of the wider gap beside a measured count, unless both are narrow.
    fn widest_gap_beside(&self, count: Workers) -> Option<Workers> {
        let below = self.counts().take_while(|&other| other < count).last();
        let above = self.counts().find(|&other| other > count);
        let ratio = |other: &Workers| {
            (other.as_f64() / count.as_f64()).max(count.as_f64() / other.as_f64())
        };
        let has_room =
            |other: &Workers| other.get().abs_diff(count.get()) > 1 && ratio(other) > 1.5;
        let neighbour = below
            .into_iter()
            .chain(above)
            .filter(has_room)
            .max_by(|a, b| ratio(a).total_cmp(&ratio(b)))?;
        Workers::new((neighbour.as_f64() * count.as_f64()).sqrt().round() as u32)
    }
}
