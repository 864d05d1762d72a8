//! What the curves of a law come to, in words.

use workspan_model::laws::{self, Curve, Law, Limit, Outcome, Point, Quantity, Solution};
use workspan_model::text::{self, capitalised, factor, percent};

use super::curves::{Family, amount, setting};
use super::{value, workers};
use crate::document::Block;

pub(super) fn verdict(family: &Family<'_>) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut limits: Vec<String> = Vec::new();
    for curve in family.shown() {
        let labelled = |sentence: String| match family.label(curve) {
            label if label.is_empty() => capitalised(&sentence),
            label => format!("With {label}, {sentence}"),
        };
        let answer = match (curve.solution, &curve.points[..]) {
            (Some(solution), _) => Some(solved(curve, solution)),
            (None, &[only]) if family.curves.len() == 1 => Some(predicted(curve, only)),
            _ => None,
        };
        blocks.extend(answer.map(labelled).map(Block::Headline));
        // The limit of one solution among several would not say whose it is.
        let solved_parameter = curve
            .solution
            .is_some_and(|s| s.unknown != Quantity::Workers);
        if !curve.is_unsolved() && (!solved_parameter || family.curves.len() == 1) {
            let limit = labelled(limit(curve));
            limits.extend((!limits.contains(&limit)).then_some(limit));
        }
    }
    let emphasis = if blocks.is_empty() {
        Block::Headline
    } else {
        Block::Paragraph
    };
    blocks.extend(limits.into_iter().map(emphasis));
    if family.curves[0].solution.is_none() {
        blocks.extend(amdahl_effect(family).map(Block::Paragraph));
        blocks.extend(crossings(family).map(Block::Paragraph));
    }
    blocks
}

fn predicted(curve: &Curve, point: Point) -> String {
    let count = workers(point.workers);
    if let Some((program, most)) = curve.work_span().zip(point.time) {
        let least = text::number(program.lower_bound(point.workers));
        let most = text::number(most);
        return format!("a greedy schedule on {count} takes from {least} to {most}.");
    }
    let time = point.time.map_or(String::new(), |time| {
        format!(
            ", and the time is {}",
            amount(curve, Quantity::Deadline, time)
        )
    });
    format!(
        "on {count} the speedup is {}, at {} efficiency{time}.",
        factor(point.speedup),
        percent(point.efficiency)
    )
}

fn solved(curve: &Curve, solution: Solution) -> String {
    let Solution {
        unknown,
        target: (target, wanted),
        outcome,
        point,
    } = solution;
    let mut goal = format!(
        "{} of {}",
        indefinite(target),
        amount(curve, target, wanted)
    );
    if curve.law == Law::WorkSpan {
        goal.insert_str(0, "by the greedy bound, ");
    }
    let count = workers(point.workers);
    if unknown != Quantity::Workers {
        goal += &format!(" on {count}");
    }
    let needs = |bound, value| {
        let name = match unknown {
            Quantity::Overhead if curve.law.overhead().is_some() => {
                "a factor on the overhead".into()
            }
            _ => indefinite(unknown),
        };
        format!(
            "{goal} needs {name} of {bound} {}.",
            amount(curve, unknown, value)
        )
    };
    match (outcome, unknown) {
        (Outcome::AtLeast(_), Quantity::Workers) => format!("{goal} needs {count}."),
        (Outcome::AtMost(_), Quantity::Workers) => format!("{goal} holds up to {count}."),
        (Outcome::AtLeast(value), _) => needs("at least", value),
        (Outcome::AtMost(value), _) => needs("at most", value),
        (Outcome::Always, _) => format!("{goal} is met whatever the {unknown}."),
        (Outcome::Unreachable, _) => {
            let tried = match (curve.limit, unknown) {
                (Limit::Unbounded | Limit::NoPeakUpTo(_), Quantity::Workers)
                    if point.workers > 1.0 =>
                {
                    format!("up to {count}")
                }
                _ => format!("whatever the {unknown}"),
            };
            let best = match (target, point.measure(target)) {
                (Quantity::Efficiency, best) => percent(best),
                (_, best) => amount(curve, target, best),
            };
            format!("{goal} cannot be reached: {tried}, the limit is {best}.")
        }
    }
}

fn indefinite(quantity: Quantity) -> String {
    match quantity {
        Quantity::Alpha | Quantity::Overhead | Quantity::Efficiency => format!("an {quantity}"),
        _ => format!("a {quantity}"),
    }
}

fn limit(curve: &Curve) -> String {
    if let Some(program) = curve.work_span() {
        return format!(
            "the parallelism is {}: no number of workers gives a larger speedup.",
            text::number(program.parallelism())
        );
    }
    match curve.limit {
        Limit::Unbounded => "the speedup has no limit.".into(),
        Limit::Asymptote(limit) => {
            format!(
                "no number of workers gives a speedup over {}.",
                factor(limit)
            )
        }
        Limit::Peak(peak) => format!(
            "the speedup peaks at {} on {} (the elbow), and more workers are slower.",
            factor(peak.speedup),
            workers(peak.workers)
        ),
        Limit::NoPeakUpTo(last) => format!(
            "the speedup has no peak up to {}, where it is {}.",
            workers(last.workers),
            factor(last.speedup)
        ),
    }
}

/// How the efficiency at the largest worker count follows the size, where only the size varies.
fn amdahl_effect(family: &Family<'_>) -> Option<String> {
    let ([size @ (Quantity::Size | Quantity::Time)], false) =
        (&family.varied[..], family.overhead_varies)
    else {
        return None;
    };
    let by_size = |a: &&Curve, b: &&Curve| a.parameters[size].total_cmp(&b.parameters[size]);
    let small = family.curves.iter().min_by(by_size)?;
    let large = family.curves.iter().max_by(by_size)?;
    let count = small.points.iter().map(|point| point.workers);
    let count = count.filter(|&count| count > 1.0).reduce(f64::max)?;
    let (from, to) = (small.at(count)?, large.at(count)?);
    let lesson = if to.speedup > from.speedup * 1.001 {
        "A larger problem scales better (the Amdahl effect)"
    } else {
        "A larger problem scales no better"
    };
    Some(format!(
        "{lesson}: on {}, the speedup is {} with {} and {} with {}.",
        workers(count),
        factor(from.speedup),
        setting(small, *size),
        factor(to.speedup),
        setting(large, *size)
    ))
}

/// Where the greedy bound of a program with less work is overtaken by one with less span.
fn crossings(family: &Family<'_>) -> impl Iterator<Item = String> {
    pairs(family.curves).map(|(early, late, count)| {
        format!(
            "The greedy bounds cross at {} workers: ({}) wins below that, and ({}) above.",
            value((count * 10.0).round() / 10.0),
            family.label(early),
            family.label(late)
        )
    })
}

/// Each pair of curves that cross, with the one that is faster on few workers first.
pub(super) fn pairs(curves: &[Curve]) -> impl Iterator<Item = (&Curve, &Curve, f64)> {
    let shown = &curves[..curves.len().min(super::MAX_CURVES)];
    shown.iter().flat_map(move |early| {
        shown.iter().filter_map(move |late| {
            let (a, b) = (early.work_span()?, late.work_span()?);
            Some((
                early,
                late,
                laws::crossing(a, b).filter(|_| a.work < b.work)?,
            ))
        })
    })
}
