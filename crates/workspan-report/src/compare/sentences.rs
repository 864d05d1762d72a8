//! A comparison's conclusions, in words.

use workspan_model::compare::{Breach, Comparison, Crossing, Outcome, Side};
use workspan_model::finding::Finding;
use workspan_model::stats::CONFIDENCE;
use workspan_model::text::{self, percent};

use super::{Matched, label};
use crate::document::Block;

pub(super) fn verdict(matched: &Matched<'_>) -> Vec<Block> {
    let crossings = matched
        .pair
        .crossings
        .iter()
        .map(|crossing| crossing_sentence(matched, crossing));
    let paragraph = Vec::from_iter(crossings).join(" ");
    let mut blocks = vec![Block::Headline(headline(matched))];
    blocks.extend((!paragraph.is_empty()).then(|| paragraph.into()));
    blocks
}

pub(super) fn headline(matched: &Matched<'_>) -> String {
    if !matched.pair.has_times {
        return "Only efficiencies can be compared: the sides have no times in one unit.".into();
    }
    let known = || {
        matched
            .pair
            .contests
            .iter()
            .filter(|contest| contest.is_reached())
    };
    let clause = |side: Option<Side>| {
        let counts = Vec::from_iter(
            known()
                .filter(|contest| contest.faster() == side)
                .map(|contest| contest.workers),
        );
        let unit = matched.series[0].unit;
        let place = match counts[..] {
            [] => return None,
            [only] => unit.count(only),
            _ if counts.len() == known().count() => "every count that both reached".into(),
            _ => format!("{} {}", text::list(counts), unit.plural()),
        };
        Some(match side {
            Some(side) => format!("{} is faster on {place}.", label(side)),
            None => format!("They cannot be told apart on {place}."),
        })
    };
    let clauses = Vec::from_iter(
        [Some(Side::A), Some(Side::B), None]
            .into_iter()
            .filter_map(clause),
    );
    if clauses.is_empty() {
        return "No count was reached by both sides, so only forecasts can be compared.".into();
    }
    clauses.join(" ")
}

fn crossing_sentence(matched: &Matched<'_>, crossing: &Crossing) -> String {
    let place = format!(
        "{} {}",
        text::number(crossing.workers),
        matched.series[0].unit.plural()
    );
    let side = label(crossing.then_faster);
    if crossing.is_forecast {
        format!("{side} is forecast to take the lead near {place}; measure there to be sure.")
    } else {
        format!("The curves cross near {place}, where {side} takes the lead.")
    }
}

/// What was left out, and what the intervals mean.
pub(super) fn notes(comparison: &Comparison) -> Vec<Block> {
    let only_in = |side| {
        let names = comparison
            .unpaired
            .iter()
            .filter(|(owner, _)| *owner == side);
        let names = Vec::from_iter(names.map(|(_, name)| format!("`{name}`")));
        (!names.is_empty()).then(|| format!("Only {} has {}.", label(side), text::list(names)))
    };
    let points = || {
        comparison
            .sides
            .iter()
            .flat_map(|side| side.curves())
            .flat_map(|(_, curve)| curve.timed())
    };
    let intervals = if points().all(|(_, metrics)| metrics.time.interval.is_some()) {
        format!(
            "Intervals of measured counts have {} confidence.",
            percent(CONFIDENCE)
        )
    } else {
        "Some counts have no repeated runs. Their noise is judged by the scatter about the fitted law; where there is no interval, a lead may be chance.".into()
    };
    let machines = comparison.sides.each_ref().map(|side| {
        side.method
            .machine
            .as_ref()
            .map(|machine| (&machine.cpu_model, machine.cpus))
    });
    let differ = matches!(machines, [Some(a), Some(b)] if a != b)
        .then(|| "A and B ran on different kinds of machine.".to_owned());
    let warnings = [only_in(Side::A), only_in(Side::B), differ]
        .into_iter()
        .flatten();
    let cautions = comparison.cautions().map(|(side, series, caution)| {
        let has_several = comparison.sides.iter().any(|side| side.series.len() > 1);
        let series = if has_several {
            format!(", `{series}`")
        } else {
            String::new()
        };
        let text = format!("In {}{series}: {}", label(side), caution.text);
        Block::Finding(Finding {
            text,
            ..caution.clone()
        })
    });
    warnings
        .map(Block::from)
        .chain(cautions)
        .chain([Block::Note(intervals)])
        .collect()
}

pub(super) fn check(comparison: &Comparison) -> Vec<Block> {
    let Some(check) = &comparison.check else {
        return Vec::new();
    };
    let limits = [
        check
            .limits
            .slowdown
            .map(|limit| format!("{} more time", percent(limit))),
        check
            .limits
            .efficiency_drop
            .map(|limit| format!("{} less efficiency", points(limit))),
    ];
    let limits = text::list(limits.into_iter().flatten());
    let headline = if check.passed() {
        format!("Passed: B is allowed {limits}, and is nowhere clearly past that.")
    } else {
        format!("Failed: B is allowed {limits}, and is past that by more than the noise.")
    };
    let breaches = check
        .breaches
        .iter()
        .map(|breach| breach_sentence(comparison, breach).into());
    [Block::Headline(headline)]
        .into_iter()
        .chain(breaches)
        .collect()
}

pub(super) fn breach_sentence(comparison: &Comparison, breach: &Breach) -> String {
    let matched = Matched::new(comparison, &comparison.pairs[breach.pair]);
    let name = match matched.pair.name.as_str() {
        "" => String::new(),
        name => format!(" ({name})"),
    };
    let what = match breach.outcome {
        Outcome::Slower(fraction) => format!("B takes {} longer", percent(fraction)),
        Outcome::LessEfficient(drop) => format!("B's efficiency is {} lower", points(drop)),
        Outcome::Failed => "B has no time, as its runs failed or timed out".into(),
    };
    let doubt = if breach.beyond_noise {
        ""
    } else {
        ", but noise may explain that; more runs would tell"
    };
    format!(
        "On {}{name}, {what}{doubt}.",
        matched.series[0].unit.count(breach.workers)
    )
}

/// A difference of two percentages.
fn points(difference: f64) -> String {
    percent(difference).replace('%', " points")
}
