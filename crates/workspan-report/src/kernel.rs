//! What every kernel reports: its time, its work and span, and the check of its answer.

use serde_json::{Value, json};
use workspan_model::{Seconds, text};

use crate::document::{Block, Document, Section};

/// One run of a kernel.
#[derive(Default)]
pub struct Outcome {
    /// Its name.
    pub kernel: &'static str,
    /// The problem, in words.
    pub subject: String,
    /// What `-n` came to.
    pub size: usize,
    /// The kernel alone, without making its input or checking its answer.
    pub time: Seconds,
    /// The plain serial loop's time, if that was asked for.
    pub plain_time: Option<Seconds>,
    /// As the kernel counts them.
    pub work_and_span: (f64, f64),
    /// What work and span count.
    pub unit: &'static str,
    /// Whether the answer passed its check.
    pub correct: bool,
    /// What the answer was checked against.
    pub check: String,
    /// What only this kernel has to show.
    pub details: Vec<Block>,
    /// An object with the keys that only this kernel has.
    pub own_json: Value,
}

impl Outcome {
    /// The run, made on `workers`, as a document.
    pub fn document(&self, workers: usize) -> Document {
        let (work, span) = self.work_and_span;
        let counted = |count| format!("{} {}", text::exact(count), self.unit);
        let verdict = if self.correct { "passed" } else { "FAILED" };
        let facts = [
            (
                "Time",
                Some(format!(
                    "{} on {}",
                    self.time,
                    text::count(workers, "worker")
                )),
            ),
            ("Plain loop", self.plain_time.map(|time| time.to_string())),
            (
                "Speedup",
                self.speedup().map(|speedup| {
                    let efficiency = text::percent(speedup / workers as f64);
                    format!(
                        "{} the plain loop, an efficiency of {efficiency}",
                        text::factor(speedup)
                    )
                }),
            ),
            ("Work", Some(counted(work))),
            ("Span", Some(counted(span))),
            ("Parallelism", self.parallelism().map(text::number)),
            ("Check", Some(format!("{verdict}: {}", self.check))),
        ];
        let known = facts
            .into_iter()
            .filter_map(|(label, fact)| Some((label.into(), fact?)));
        let mut document = Document::new(format!("Kernel {}", self.kernel), &self.subject);
        document
            .sections
            .push(Section::new("").with_all(self.details.clone()));
        document
            .verdicts
            .push(Section::new("").with(Block::Facts(known.collect())));
        document
    }

    /// The same as JSON.
    pub fn json(&self, workers: usize) -> Value {
        let mut json = json!({
            "kernel": self.kernel,
            "size": self.size,
            "workers": workers,
            "seconds": self.time,
            "plain_seconds": self.plain_time,
            "speedup": self.speedup(),
            "efficiency": self.speedup().map(|speedup| speedup / workers as f64),
            "work": self.work_and_span.0,
            "span": self.work_and_span.1,
            "unit": self.unit,
            "parallelism": self.parallelism(),
            "correct": self.correct,
        });
        for (key, value) in self.own_json.as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        json
    }

    fn speedup(&self) -> Option<f64> {
        self.plain_time.map(|plain| plain / self.time)
    }

    fn parallelism(&self) -> Option<f64> {
        let (work, span) = self.work_and_span;
        (span > 0.0).then(|| work / span)
    }
}
