//! From a study to what the user sees, for every command that has one.

use std::process::ExitCode;

use workspan_model::analysis::{self, DEFAULT_EFFICIENCY, Options};
use workspan_model::study::Study;
use workspan_report::study;

use crate::options;
use crate::outlook::OutlookArgs;
use crate::output::{self, OutputArgs};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Analysis")]
pub struct AnalysisArgs {
    /// The efficiency that the recommended worker count must keep
    #[arg(long, value_name = "FRACTION", value_parser = options::fraction, default_value_t = DEFAULT_EFFICIENCY)]
    efficiency: f64,

    #[command(flatten)]
    outlook: OutlookArgs,
}

impl AnalysisArgs {
    /// Whether something is asked that a profile's analysis would pass over in silence.
    pub fn is_for_a_study(&self) -> bool {
        let questions = self.outlook.questions();
        self.efficiency != DEFAULT_EFFICIENCY
            || !questions.sizes.is_empty()
            || questions.goal.is_some()
            || questions.proposal.is_some()
    }

    pub fn options(&self) -> Options {
        Options {
            efficiency: self.efficiency,
            questions: self.outlook.questions(),
        }
    }
}

/// Analyzes `study` and shows the result. It is a failure if no run succeeded.
pub fn present(study: &Study, options: &Options, output: &OutputArgs) -> anyhow::Result<ExitCode> {
    let analysis = analysis::analyze(study, options)?;
    output.deliver_with(|| study::document(&analysis), || study::json(&analysis))?;
    if analysis.has_times() {
        return Ok(ExitCode::SUCCESS);
    }
    output::tell("error: no run succeeded");
    Ok(ExitCode::FAILURE)
}
