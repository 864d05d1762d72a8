//! How many operations a second a machine can do.

use serde::Serialize;

use super::search::tidy;
use super::{Given, LawError, Quantity, Values};

/// The factors of one processor's peak rate.
const PEAK: [Quantity; 3] = [Quantity::Clock, Quantity::PerCycle, Quantity::Cores];

/// A machine's rate and its factors.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PeakRate {
    /// What was solved for.
    pub unknown: Quantity,
    /// Every quantity, the unknown too. Cores and processors are rounded up to whole ones.
    #[serde(flatten)]
    pub values: Values,
    /// The sustained rate over the peak, where both are known.
    pub fraction_of_peak: Option<f64>,
}

/// Solves `rate = clock × operations per cycle × cores × processors` for the quantity that is not
/// `given`, in each combination of the values. A sustained rate stands in for the first three
/// factors. There is one processor, unless they are given or are all that is missing.
pub fn peak_rate(given: &Given) -> Result<Vec<PeakRate>, LawError> {
    use Quantity::{Processors, Rate, Sustained};
    given.check(&[&PEAK[..], &[Sustained, Processors, Rate]].concat())?;
    let peak_factors = PEAK.iter().filter(|&&factor| given.has(factor)).count();
    let sustained = given.has(Sustained) || (peak_factors == 0 && given.has(Processors));
    let mut factors = if sustained {
        vec![Sustained]
    } else {
        PEAK.to_vec()
    };
    if sustained || given.has(Processors) || (peak_factors == PEAK.len() && given.has(Rate)) {
        factors.push(Processors);
    }
    let unknown = given.unknown_among(&[&factors[..], &[Rate]].concat())?;
    let cases = given.cases()?.into_iter();
    cases.map(|case| solve(case, &factors, unknown)).collect()
}

fn solve(
    mut values: Values,
    factors: &[Quantity],
    unknown: Quantity,
) -> Result<PeakRate, LawError> {
    let known: f64 = factors.iter().filter_map(|q| values.get(q)).product();
    let value = match unknown {
        Quantity::Rate => tidy(known),
        Quantity::Cores | Quantity::Processors => tidy(values[&Quantity::Rate] / known).ceil(),
        _ => tidy(values[&Quantity::Rate] / known),
    };
    values.insert(unknown, value);
    let peak: Option<f64> = PEAK.iter().map(|factor| values.get(factor)).product();
    let sustained = values.get(&Quantity::Sustained);
    let fraction_of_peak = sustained.zip(peak).map(|(rate, peak)| tidy(rate / peak));
    if fraction_of_peak.is_some_and(|fraction| fraction > 1.0) {
        let problem = "the sustained rate is above the peak of clock × operations × cores";
        return Err(LawError::Inconsistent(problem.into()));
    }
    Ok(PeakRate {
        unknown,
        values,
        fraction_of_peak,
    })
}
