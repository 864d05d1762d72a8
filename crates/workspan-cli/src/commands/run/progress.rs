//! What the user sees while a study runs. Nothing is drawn during a timed run.

use indicatif::{ProgressBar, ProgressStyle};
use workspan_formats::store::{Case, Plan, Purpose, Repeats, Role, RunRecord};
use workspan_launch::Event;
use workspan_model::study::FailureKind;
use workspan_model::text;

use crate::output;

pub struct Progress<'a> {
    plan: &'a Plan,
    bar: ProgressBar,
    /// How many rounds have begun.
    rounds: u32,
    /// The current one in words.
    round: String,
}

impl<'a> Progress<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        // Only the message is cut to the terminal's width, so all the words go there.
        let style = ProgressStyle::with_template("{bar:10} {wide_msg}");
        let bar =
            ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self {
            plan,
            bar,
            rounds: 0,
            round: String::new(),
        }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Round {
                index,
                cases,
                time_left,
            } => {
                self.rounds += 1;
                if self.rounds == 2 {
                    let bound = if matches!(self.plan.repeats, Repeats::Exactly(_)) {
                        "about"
                    } else {
                        "at most"
                    };
                    self.say(&format!("Repeating, for {bound} {time_left} more."));
                }
                let left = if time_left.0 > 0.0 {
                    format!(", up to {time_left} left")
                } else {
                    String::new()
                };
                self.round = format!("round {}{left}", index + 1);
                self.bar.set_length(cases as u64);
                self.bar.set_position(0);
            }
            Event::Starting(case, purpose) => {
                let label = self.label(case, purpose);
                self.bar.set_message(format!("{label}, {}", self.round));
                // The bar skips frames that come quickly, and this one may stand for hours.
                self.bar.force_draw();
            }
            Event::Finished(run) => {
                self.bar.inc(u64::from(run.purpose == Purpose::Sample));
                let is_news = self.rounds == 1 && run.purpose == Purpose::Sample;
                if is_news || run.purpose == Purpose::Recheck || run.failure.is_some() {
                    self.say(&self.outcome(run));
                }
            }
        }
    }

    fn label(&self, case: usize, purpose: Purpose) -> String {
        let why = match purpose {
            Purpose::Sample => "",
            Purpose::Warmup => " (warm-up)",
            Purpose::Recheck => " (recheck)",
        };
        format!("{}{why}", self.plan.cases[case])
    }

    fn outcome(&self, run: &RunRecord) -> String {
        let outcome = match run.outcome() {
            Ok(time) if run.left_processes => format!("{time}, and what it left running was ended"),
            Ok(time) => time.to_string(),
            Err(failure)
                if run.purpose == Purpose::Recheck && failure.kind == FailureKind::TimedOut =>
            {
                "still starts".into()
            }
            Err(failure) => format!("{} ({})", failure.kind.verb(), failure.detail),
        };
        format!("  {}: {outcome}", self.label(run.case, run.purpose))
    }

    fn say(&self, line: &str) {
        self.bar.suspend(|| output::tell(line));
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// How often the command will run, said before it does.
pub fn announcement(plan: &Plan) -> String {
    let copies = |case: &Case| {
        if case.role == Role::Control {
            case.workers.get() as usize
        } else {
            1
        }
    };
    let each_round: usize = plan.cases.iter().map(copies).sum();
    let runs = |rounds: u32| each_round * (rounds as usize + plan.warmup as usize);
    let points = text::count(plan.cases.len(), "point");
    match plan.repeats {
        Repeats::Exactly(rounds) => format!(
            "{points}; the command will run {}.",
            text::count(runs(rounds), "time")
        ),
        Repeats::UntilTight { budget } => format!(
            "{points}; the command will run from {} to {}, until each time is known within {} or {budget} are spent.",
            runs(1),
            text::count(runs(Repeats::MOST_ROUNDS), "time"),
            text::percent(Repeats::TIGHT),
        ),
    }
}
