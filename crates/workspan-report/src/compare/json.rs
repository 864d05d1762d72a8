//! A comparison as JSON.

use serde_json::{Value, json};
use workspan_model::compare::{Breach, Comparison, Contest, Crossing, Outcome, Pair};

use super::{Matched, sentences};
use crate::forecast::json::{estimate, prediction};

/// Times are seconds, and what is unknown is `null`. `names` say what A and B are.
pub fn json(comparison: &Comparison, names: &[String; 2]) -> Value {
    let unpaired = comparison
        .unpaired
        .iter()
        .map(|(side, name)| json!({ "side": side, "name": name }));
    let cautions = comparison.cautions().map(|(side, series, caution)| {
        json!({ "side": side, "series": series, "kind": caution.kind, "text": caution.text })
    });
    let check = comparison.check.as_ref().map(|check| {
        json!({
            "passed": check.passed(),
            "max_slowdown": check.limits.slowdown,
            "max_efficiency_drop": check.limits.efficiency_drop,
            "breaches": Vec::from_iter(check.breaches.iter().map(|found| breach(comparison, found))),
        })
    });
    json!({
        "a": names[0],
        "b": names[1],
        "pairs": Vec::from_iter(comparison.pairs.iter().map(|one| pair(comparison, one))),
        "unpaired": Vec::from_iter(unpaired),
        "cautions": Vec::from_iter(cautions),
        "check": check,
    })
}

fn pair(comparison: &Comparison, pair: &Pair) -> Value {
    let matched = Matched::new(comparison, pair);
    let point = |contest: &Contest| {
        let [a, b] = [0, 1].map(|side| {
            let at = contest.sides[side]?;
            Some(prediction(
                matched.series[side],
                matched.curves[side].size,
                &at,
            ))
        });
        json!({
            "workers": contest.workers,
            "basis": contest.basis(),
            "faster": contest.faster(),
            "ratio": contest.ratio.map(estimate),
            "efficiency_a": contest.efficiencies[0],
            "efficiency_b": contest.efficiencies[1],
            "a": a,
            "b": b,
        })
    };
    let crossing = |crossing: &Crossing| json!({ "workers": crossing.workers, "then_faster": crossing.then_faster, "forecast": crossing.is_forecast });
    json!({
        "name": pair.name,
        "verdict": sentences::headline(&matched),
        "baseline_workers": pair.baseline,
        "points": Vec::from_iter(pair.contests.iter().map(point)),
        "crossings": Vec::from_iter(pair.crossings.iter().map(crossing)),
    })
}

fn breach(comparison: &Comparison, breach: &Breach) -> Value {
    let (kind, amount) = match breach.outcome {
        Outcome::Slower(fraction) => ("slower", Some(fraction)),
        Outcome::LessEfficient(drop) => ("less-efficient", Some(drop)),
        Outcome::Failed => ("failed", None),
    };
    json!({
        "name": comparison.pairs[breach.pair].name,
        "workers": breach.workers,
        "kind": kind,
        "amount": amount,
        "beyond_noise": breach.beyond_noise,
        "text": sentences::breach_sentence(comparison, breach),
    })
}
