//! Two profiles side by side: which program wins on how many workers.

use workspan_dag::folded::Profile;

use super::forecaster::Forecaster;
use super::{Analysis, NoRecording, Options, analyze_with, teams};
use crate::Workers;

/// Forecasts closer than this ratio are within their error of each other.
const TIE: f64 = 1.05;

/// Two analyses with forecasts for the same worker counts.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The two programs.
    pub sides: [Analysis; 2],
    /// Each change of the lead, by ascending worker count. Empty if they tie everywhere.
    pub leads: Vec<Lead>,
}

/// One program is the faster from a worker count on, until the next lead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lead {
    /// An index into the sides.
    pub side: usize,
    /// Where the forecasts cross or, for the first lead, where they first clearly differ.
    pub from: Workers,
}

impl Comparison {
    /// The side that is clearly faster in this row of the forecasts.
    pub fn winner(&self, row: usize) -> Option<usize> {
        let [first, second] = self.sides.each_ref().map(|side| side.forecast[row].time);
        match first / second {
            ratio if ratio > TIE => Some(1),
            ratio if ratio < 1.0 / TIE => Some(0),
            _ => None,
        }
    }
}

/// Compares the forecasts of two profiles.
pub fn compare(profiles: [&Profile; 2], options: &Options) -> Result<Comparison, NoRecording> {
    let mut options = options.clone();
    let timings = profiles.iter().flat_map(|profile| &profile.timings);
    (options.predict).extend(timings.filter_map(|timing| Workers::new(timing.workers)));
    options.predict.sort();
    options.predict.dedup();
    let forecasters = [Forecaster::new(profiles[0])?, Forecaster::new(profiles[1])?];
    let recorded = profiles.into_iter().filter_map(teams::recorded_counts);
    let only = recorded.reduce(|mut counts, others| {
        counts.retain(|count| others.contains(count));
        counts
    });
    let mut comparison = Comparison {
        sides: [0, 1].map(|side| {
            analyze_with(
                profiles[side],
                &forecasters[side],
                &options,
                only.as_deref(),
            )
        }),
        leads: Vec::new(),
    };
    let mut last: Option<Lead> = None;
    for row in 0..comparison.sides[0].forecast.len() {
        let Some(side) = comparison.winner(row) else {
            continue;
        };
        let workers = comparison.sides[0].forecast[row].workers;
        let from = match last.replace(Lead {
            side,
            from: workers,
        }) {
            None => workers,
            Some(last) if last.side == side => continue,
            Some(_) if only.is_some() => workers,
            Some(last) => crossing(&forecasters, side, last.from, workers),
        };
        comparison.leads.push(Lead { side, from });
    }
    Ok(comparison)
}

/// By bisection, a count at which `side` overtakes, given one where it is behind and one ahead.
fn crossing(
    forecasters: &[Forecaster<'_>; 2],
    side: usize,
    mut behind: Workers,
    mut ahead: Workers,
) -> Workers {
    while let Some(middle) = Workers::new(behind.get().midpoint(ahead.get()))
        && middle > behind
    {
        if forecasters[side].at(middle).time < forecasters[1 - side].at(middle).time {
            ahead = middle;
        } else {
            behind = middle;
        }
    }
    ahead
}
