//! A profile's analysis for scripts.

use serde_json::{Value, json};
use workspan_dag::folded::SiteKind;
use workspan_model::profile::{Analysis, SiteAnalysis, Totals};

use super::tables::{named_totals, own_sites};

/// The keys that `workspan profile --json` prints.
pub fn json(analysis: &Analysis) -> Value {
    let forecast = analysis.forecast.iter().map(|at| {
        json!({
            "workers": at.workers,
            "seconds": at.time,
            "low": at.low,
            "high": at.high,
            "speedup": at.speedup,
            "efficiency": at.efficiency(),
        })
    });
    let measured = (analysis.measured.iter())
        .map(|at| json!({"workers": at.workers, "seconds": at.time.value, "runs": at.runs}));
    let regions = named_totals(analysis).filter_map(|(region, totals)| {
        let (region, place) = (region?, &region?.place);
        let keys = json!({
            "name": region.name,
            "file": place.file,
            "line": place.line,
            "calls": region.calls,
            "what_if_gain": region.gain,
        });
        Some(with_totals(totals, keys))
    });
    let keys = json!({
        "command": analysis.command,
        "noise_floor": analysis.noise_floor,
        "span_below_noise_floor": analysis.is_below_noise_floor(),
        "strands": analysis.method.strands as u64,
        "recorded_runs": analysis.method.runs,
        "scale": analysis.method.scale,
        "recommended_workers": analysis.recommended_workers,
        "forecast": Value::from_iter(forecast),
        "measured": Value::from_iter(measured),
        "what_if": {"factor": analysis.what_if.factor, "workers": analysis.what_if.workers},
        "sites": Value::from_iter(own_sites(analysis).map(site)),
        "regions": Value::from_iter(regions),
        "findings": analysis.findings,
    });
    with_totals(analysis.totals, keys)
}

fn with_totals(totals: Totals, others: Value) -> Value {
    let mut keys = json!({
        "work": totals.work,
        "span": totals.span,
        "parallelism": totals.parallelism(),
        "burdened_span": totals.burdened_span,
        "burdened_parallelism": totals.burdened_parallelism(),
    });
    if let (Value::Object(keys), Value::Object(others)) = (&mut keys, others) {
        keys.extend(others);
    }
    keys
}

fn site(site: &SiteAnalysis) -> Value {
    let place = &site.place;
    let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let is_serial = matches!(site.kind, SiteKind::Serial(_));
    json!({
        "file": known(&place.file),
        "line": (place.line > 0).then_some(place.line),
        "work": site.work,
        "span": site.span,
        "kind": site.kind.word(),
        "name": site.label,
        "source": known(&place.source).filter(|_| !is_serial),
        "tasks": site.tasks(),
        "grain": site.grain(),
        "total_work": site.totals.work,
        "total_span": site.totals.span,
        "what_if_gain": site.gain,
        "imbalance": site.imbalance,
    })
}
