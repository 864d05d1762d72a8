//! The curves of a law as JSON.

use serde_json::{Value, json};
use workspan_model::laws::{Curve, Law, Limit, Outcome, Point, Quantity, usl_peak};

use super::curves::given;
use super::sentences::pairs;

/// `points`, `curves`, `solutions` and `crossings`. Each entry repeats the parameters of its curve.
pub fn json(curves: &[Curve]) -> Value {
    let points = curves
        .iter()
        .flat_map(|curve| curve.points.iter().map(move |&at| point(curve, at)));
    let settled = curves.iter().filter(|curve| !curve.is_unsolved());
    let crossings = pairs(curves).map(|(below, above, workers)| {
        json!({"workers": workers, "below": parameters(below), "above": parameters(above)})
    });
    json!({
        "points": Vec::from_iter(points),
        "curves": Vec::from_iter(settled.map(limit)),
        "solutions": Vec::from_iter(curves.iter().filter_map(solution)),
        "crossings": Vec::from_iter(crossings),
    })
}

fn parameters(curve: &Curve) -> Value {
    let mut known = curve.parameters.clone();
    known.retain(|&quantity, _| !curve.is_unsolved() || given(curve).any(|q| q == quantity));
    let mut entry = json!(known);
    if let Some(formula) = curve.law.overhead() {
        entry["overhead_formula"] = formula.to_string().into();
    }
    entry
}

fn point(curve: &Curve, point: Point) -> Value {
    let mut entry = parameters(curve);
    entry["workers"] = count(point.workers);
    entry["speedup"] = point.speedup.into();
    entry["efficiency"] = point.efficiency.into();
    if let Some(program) = curve.work_span() {
        entry["lower_bound"] = program.lower_bound(point.workers).into();
        entry["greedy_bound"] = point.time.into();
        entry["slackness"] = program.slackness(point.workers).into();
    } else {
        entry["seconds"] = point.time.into();
        entry["cost"] = point.cost.into();
        entry["idle"] = point.idle.into();
    }
    entry
}

fn limit(curve: &Curve) -> Value {
    let mut entry = parameters(curve);
    let (limit, peak) = match curve.limit {
        Limit::Asymptote(speedup) => (Some(speedup), None),
        Limit::Peak(peak) => (Some(peak.speedup), Some(count(peak.workers))),
        Limit::Unbounded | Limit::NoPeakUpTo(_) => (None, None),
    };
    entry["limit"] = limit.into();
    entry["peak_workers"] = peak.into();
    if let Some(program) = curve.work_span() {
        entry["parallelism"] = program.parallelism().into();
    }
    if curve.law == Law::Usl {
        let of = |quantity| curve.parameters[&quantity];
        entry["peak"] = usl_peak(of(Quantity::Contention), of(Quantity::Coherency)).into();
    }
    entry
}

fn solution(curve: &Curve) -> Option<Value> {
    let solution = curve.solution?;
    let (target, wanted) = solution.target;
    let reachable = solution.outcome != Outcome::Unreachable;
    let outcome = json!(solution.outcome);
    let mut entry = parameters(curve);
    entry["unknown"] = json!(solution.unknown);
    entry["target"] = json!({"quantity": target, "value": wanted});
    entry["reachable"] = reachable.into();
    entry["outcome"] = outcome["outcome"].clone();
    entry["value"] = solution.outcome.value().into();
    entry["limit"] = (!reachable).then(|| solution.point.measure(target)).into();
    let has_count = curve.is_unsolved() || solution.outcome.value().is_some();
    entry["workers"] = has_count.then(|| count(solution.point.workers)).into();
    Some(entry)
}

/// A whole worker count as an integer, as every other command writes it. Infinity is `null`.
pub(super) fn count(workers: f64) -> Value {
    match workers as u64 {
        whole if whole as f64 == workers => whole.into(),
        _ => workers.into(),
    }
}
