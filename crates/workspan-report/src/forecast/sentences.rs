//! A forecast's answers, in words.

use workspan_model::analysis::outlook::{Goal, Questions};
use workspan_model::forecast::{Basis, NextCount, Prediction, Reach};
use workspan_model::text::{self, factor};

use super::Subject;
use crate::document::Block;
use crate::study::measured;

/// A smaller gap between the law and the forecast needs no explanation.
const NOTABLE_GAP: f64 = 1.05;

/// Ranges were checked on few measurements further out than this many times the last count.
const CHECKED_REACH: f64 = 64.0;

pub(super) fn answers(subject: &Subject<'_>, questions: &Questions) -> Vec<Block> {
    let reach = questions.goal.zip(subject.outlook.reach);
    let headline = reach
        .map(|(goal, (verdict, at))| Block::Headline(reach_sentence(subject, goal, verdict, &at)));
    let sentences = [
        peak(subject),
        against_law(subject),
        caution(subject),
        next_count(subject),
    ];
    let paragraph = Vec::from_iter(sentences.into_iter().flatten()).join(" ");
    headline.into_iter().chain([paragraph.into()]).collect()
}

fn reach_sentence(subject: &Subject<'_>, goal: Goal, verdict: Reach, at: &Prediction) -> String {
    let unit = subject.series.unit;
    let verdict = match verdict {
        Reach::Yes => "is within reach",
        Reach::Likely => "is probably within reach",
        Reach::Unlikely => "is probably out of reach",
        Reach::No => "is out of reach",
    };
    format!(
        "A speedup of {}× on {} {verdict}: the {} is {} over {}.",
        text::exact(goal.speedup),
        unit.count(goal.workers),
        if at.basis == Basis::Measured {
            "measurement"
        } else {
            "forecast"
        },
        at.speedup.describe(factor),
        unit.count(subject.outlook.forecaster.first()),
    )
}

fn peak(subject: &Subject<'_>) -> Option<String> {
    let count = |workers| subject.series.unit.count(workers);
    let Some(peak) = subject.outlook.peak else {
        let horizon = subject.outlook.forecaster.horizon().last()?;
        return Some(format!(
            "The forecast has no peak up to {}.",
            count(horizon)
        ));
    };
    let (count, speedup) = (count(peak.workers), peak.speedup.describe(factor));
    Some(match peak.basis {
        Basis::Measured => {
            format!("No count is forecast to beat the speedup measured on {count}, {speedup}.")
        }
        _ => format!("The forecast peaks near {count}, at {speedup}."),
    })
}

/// Why the forecast for the largest count is not the law's.
fn against_law(subject: &Subject<'_>) -> Option<String> {
    let (curve, forecaster) = (subject.curve?, &subject.outlook.forecaster);
    let furthest = subject
        .outlook
        .predictions
        .last()
        .filter(|furthest| furthest.workers > forecaster.last())?;
    let by_law = curve.fit?.time(furthest.workers.as_f64());
    let reason = match furthest.time.value / by_law {
        gap if gap > NOTABLE_GAP => {
            "slower, as it also follows the latest points and expects overhead that does not show yet"
        }
        gap if gap < NOTABLE_GAP.recip() => {
            "faster, as it also follows the trend of the latest points, which bends less than the law"
        }
        _ => return None,
    };
    let speedup = factor(curve.baseline()?.1.time.value / by_law);
    Some(format!(
        "On {} the law alone gives {}; the forecast is {reason}.",
        subject.series.unit.count(furthest.workers),
        measured(&subject.series.measure, by_law).unwrap_or(speedup),
    ))
}

fn caution(subject: &Subject<'_>) -> Option<String> {
    let forecaster = &subject.outlook.forecaster;
    let furthest = subject.outlook.predictions.last()?.workers;
    if furthest.as_f64() > CHECKED_REACH * forecaster.last().as_f64() {
        Some(format!(
            "Past {CHECKED_REACH} times the last measured count, a forecast is little more than a guess."
        ))
    } else {
        (forecaster.counts().count() == 2)
            .then(|| "Two counts cannot show a bend, so this is a rough guide.".into())
    }
}

pub(super) fn next_count(subject: &Subject<'_>) -> Option<String> {
    subject.curve?;
    let next = subject.outlook.next?;
    let reason = match next {
        NextCount::BesidePeak(_) => "the fastest count may lie in that gap",
        NextCount::AtPeak(_) => "the forecast peaks there",
        NextCount::Further(_) => "a run there would narrow the range",
    };
    Some(format!(
        "Measure {} next: {reason}.",
        subject.series.unit.count(next.workers())
    ))
}
