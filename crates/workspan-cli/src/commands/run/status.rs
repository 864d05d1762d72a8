//! How far a study is, and what to do about the runs that failed.

use std::process::ExitCode;

use serde_json::json;
use workspan_formats::store::{History, Purpose, Store, Word};
use workspan_launch::slurm::{self, JobStatus};
use workspan_launch::unfinished_cases;
use workspan_model::text;

use crate::output::{self, OutputArgs};

/// How much of a failed run's output the status shows.
const QUOTED_LINES: usize = 5;

/// A line for each case: its runs, how it last failed, and its latest job.
pub fn show(store: &Store, jobs: &[JobStatus], output: &OutputArgs) -> anyhow::Result<ExitCode> {
    let (plan, histories) = (store.plan(), store.histories()?);
    let unfinished = unfinished_cases(plan, &histories);
    let mut outcomes = vec![Vec::new(); plan.cases.len()];
    for run in histories
        .iter()
        .flat_map(History::runs)
        .filter(|run| run.purpose == Purpose::Sample)
    {
        outcomes[run.case].push(run.outcome());
    }
    let (mut points, mut lines, mut waiting) = (Vec::new(), String::new(), 0);
    for (index, (case, outcomes)) in plan.cases.iter().zip(&outcomes).enumerate() {
        let runs = outcomes.iter().flatten().count();
        let failure = outcomes.last().and_then(|outcome| outcome.err());
        let job = jobs.iter().rfind(|job| job.cases.contains(&index));
        let mut parts = vec![text::count(runs, "run")];
        parts.extend(
            failure.map(|failure| format!("the last {} ({})", failure.kind.verb(), failure.detail)),
        );
        parts.extend(job.map(|job| format!("job {} {}", job.job, job.state)));
        parts.extend(job.and_then(|job| Some(format!("waiting on {}", job.reason.as_ref()?))));
        let said = Vec::from_iter(
            failure
                .iter()
                .flat_map(|failure| failure.last_output.lines()),
        );
        let said = text::quoted_output(&said[said.len().saturating_sub(QUOTED_LINES)..].join("\n"));
        lines += &format!("{case}: {}{said}\n", parts.join(", "));
        waiting +=
            usize::from(unfinished.contains(&index) && !job.is_some_and(JobStatus::is_active));
        points.push(json!({
            "point": case.to_string(), "workers": case.workers, "size": case.size, "runs": runs, "failure": failure,
            "job": job.map(|job| &job.job), "state": job.map(|job| &job.state), "reason": job.map(|job| &job.reason),
        }));
    }
    let active = jobs.iter().filter(|job| job.is_active()).count();
    if output.json {
        let folder = store.folder().to_string_lossy();
        lines = format!(
            "{:#}\n",
            json!({"study": folder, "finished": unfinished.is_empty(), "active_jobs": active, "points": points})
        );
    }
    output::print(&lines)?;
    advise(store, &histories);
    if waiting > 0 {
        output::tell(&format!(
            "`workspan run --resume {}` takes up {}.",
            Word::from(store.folder()),
            text::count(waiting, "unfinished point")
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// Says what to do about failures that lie with how the study was run, and not with the program.
pub fn advise(store: &Store, histories: &[History]) {
    let runs = || histories.iter().flat_map(History::runs);
    if runs().any(|run| run.unreported.is_some()) {
        let folder = Word::from(store.folder());
        output::tell(&format!(
            "The logs are kept, so the pattern can be mended without another run:\n  workspan analyze {folder} --time-from REGEX [--pick first|last|sum|max]"
        ));
    }
    let unfinished = unfinished_cases(store.plan(), histories);
    let failures = runs()
        .filter(|run| unfinished.binary_search(&run.case).is_ok())
        .filter_map(|run| run.failure.as_ref());
    if let Some(advice) = failures
        .rev()
        .find_map(|failure| slurm::advice(store.plan(), failure))
    {
        output::tell(advice);
    }
}
