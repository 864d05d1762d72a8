//! `--dry-run`: what would run.

use serde_json::json;
use workspan_formats::store::{Plan, Word};
use workspan_launch::{Invocation, Site, THREAD_VARIABLES, preview};

use super::progress::announcement;
use crate::output::{self, OutputArgs};

/// Prints each case's command, and the `scripts` of any jobs.
pub fn show(plan: &Plan, site: &Site, scripts: &[Word], output: &OutputArgs) -> anyhow::Result<()> {
    let runs = plan
        .cases
        .iter()
        .map(|case| (case, preview(plan, case, site)));
    let scripts: Vec<_> = scripts.iter().map(Word::text).collect();
    if output.json {
        let runs = runs.map(|(case, run)| json!({"workers": case.workers, "size": case.size, "point": case.to_string(), "command": line(&run), "cpus": run.cpus}));
        return output::print(&format!(
            "{:#}\n",
            json!({"runs": Vec::from_iter(runs), "scripts": scripts})
        ));
    }
    let mut lines = vec![announcement(plan)];
    let hooks = [
        ("First", &plan.setup),
        ("Before each run", &plan.prepare),
        ("Last", &plan.cleanup),
    ];
    lines.extend(
        hooks
            .iter()
            .filter_map(|(when, hook)| Some(format!("{when}: {}", hook.as_ref()?.text()))),
    );
    lines.extend(runs.map(|(case, run)| format!("  {case}: {}", line(&run))));
    if plan.thread_variables {
        lines.push(format!(
            "Set like {}: {}.",
            THREAD_VARIABLES[0],
            THREAD_VARIABLES[1..].join(", ")
        ));
    }
    if plan.confined {
        lines.push("Each run is confined to p CPUs.".into());
    }
    lines.extend(
        scripts
            .iter()
            .map(|script| format!("\n{}", script.trim_end())),
    );
    output::print(&(lines.join("\n") + "\n"))
}

/// The command, with the first thread variable standing for the rest.
fn line(run: &Invocation) -> String {
    let first = run.variable(THREAD_VARIABLES[0]);
    let implied = |name: &&&str| first.is_some() && run.variable(name) == first;
    let implied: Vec<&&str> = THREAD_VARIABLES[1..].iter().filter(implied).collect();
    let variables = run
        .variables
        .iter()
        .filter(|(name, _)| !implied.iter().any(|implied| name == **implied));
    let variables: String = variables
        .map(|(name, value)| format!("{}={} ", name.display(), Word::from(value)))
        .collect();
    let command = implied.iter().fold(run.to_string(), |command, name| {
        command.replacen(&format!(" -x {name}"), "", 1)
    });
    let input = run
        .input
        .as_ref()
        .map(|file| format!(" < {}", Word::from(file)));
    format!("{variables}{command}{}", input.unwrap_or_default())
}
