//! `workspan law`: a calculator for the laws of parallel performance.

mod curves;
mod isoefficiency;
mod karp_flatt;
mod rate;
mod values;

use std::process::ExitCode;

use workspan_model::Seconds;
use workspan_model::laws::{self, Given, Quantity};

use crate::output::OutputArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Give all but one quantity, and the law is solved for that one. Several values draw several curves.

Examples:
  workspan law amdahl --serial 0.05 --workers 8
  workspan law amdahl --serial 0.05 --speedup 10
  workspan law karp-flatt --workers 4,8 --speedup 3.9,6.5 --predict 12 --target 10
  workspan law isoefficiency --work n^3 --total-overhead 'p n^2 log p' --memory n^2")]
pub struct Args {
    #[command(subcommand)]
    law: Law,
}

#[derive(clap::Subcommand)]
enum Law {
    /// Speedup at a fixed size, with a latency and an overhead if you give them
    Amdahl(WithOutput<curves::Amdahl>),
    /// Scaled speedup at a fixed time
    Gustafson(WithOutput<curves::Gustafson>),
    /// Scaled speedup when the parallel work grows as p^α
    #[command(alias = "weak")]
    WeakScaling(WithOutput<curves::WeakScaling>),
    /// The serial fraction of measured speedups: serial code, or overhead?
    KarpFlatt(WithOutput<karp_flatt::Args>),
    /// Bounds on the time, parallelism and slackness
    WorkSpan(WithOutput<curves::WorkSpan>),
    /// The Universal Scalability Law, and its peak
    Usl(WithOutput<curves::Usl>),
    /// Operations a second, from the clock and the cores
    #[command(alias = "peak")]
    PeakRate(WithOutput<rate::Args>),
    /// Your own formulas for the serial part, the parallel part and the overhead
    Model(WithOutput<curves::Model>),
    /// How the problem must grow to keep more workers busy
    Isoefficiency(WithOutput<isoefficiency::Args>),
}

/// A document, and the same result as JSON.
type Answer = anyhow::Result<(workspan_report::document::Document, serde_json::Value)>;

/// The arguments of one law.
trait Question: clap::Args {
    fn answer(self) -> Answer;
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
struct WithOutput<Q: Question> {
    #[command(flatten)]
    question: Q,
    #[command(flatten)]
    output: OutputArgs,
}

impl<Q: Question> WithOutput<Q> {
    fn deliver(self) -> anyhow::Result<()> {
        let (document, json) = self.question.answer()?;
        self.output.deliver(document, &json)
    }
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    match args.law {
        Law::Amdahl(law) => law.deliver(),
        Law::Gustafson(law) => law.deliver(),
        Law::WeakScaling(law) => law.deliver(),
        Law::KarpFlatt(law) => law.deliver(),
        Law::WorkSpan(law) => law.deliver(),
        Law::Usl(law) => law.deliver(),
        Law::PeakRate(law) => law.deliver(),
        Law::Model(law) => law.deliver(),
        Law::Isoefficiency(law) => law.deliver(),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Shows the bounds for a work and a span that another tool measured.
pub fn work_span(work: Seconds, span: Seconds, output: &OutputArgs) -> anyhow::Result<ExitCode> {
    let given = Given::default()
        .with(Quantity::Work, [work.0])
        .with(Quantity::Span, [span.0]);
    let (document, json) = curves::answer(&[laws::Law::WorkSpan], &given, None)?;
    output.deliver(document, &json)?;
    Ok(ExitCode::SUCCESS)
}
