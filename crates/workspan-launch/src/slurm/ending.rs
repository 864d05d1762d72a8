//! Recognising the ways in which Slurm ends a run.

use workspan_formats::store::{Launcher, Plan};
use workspan_model::study::Failure;
use workspan_model::study::FailureKind::{
    self, Cancelled, Failed, OutOfMemory, Preempted, TimedOut,
};

use crate::{Invocation, mpi};

/// A job state, what `slurmstepd` or `srun` prints on the way to it, and what it means for a run.
struct Imposed {
    state: &'static str,
    signs: &'static [&'static str],
    kind: FailureKind,
    detail: &'static str,
}

#[rustfmt::skip]
const IMPOSED: [Imposed; 8] = [
    Imposed { state: "TIMEOUT", signs: &["DUE TO TIME LIMIT"], kind: TimedOut, detail: "the job reached its time limit" },
    Imposed { state: "DEADLINE", signs: &[], kind: TimedOut, detail: "the job reached its deadline" },
    Imposed { state: "PREEMPTED", signs: &["DUE TO PREEMPTION"], kind: Preempted, detail: "Slurm gave its nodes to another job" },
    Imposed { state: "REQUEUED", signs: &["DUE TO JOB REQUEUE"], kind: Preempted, detail: "Slurm requeued the job" },
    Imposed { state: "NODE_FAIL", signs: &["DUE TO NODE FAILURE"], kind: Failed, detail: "a node failed" },
    Imposed { state: "OUT_OF_MEMORY", signs: &["oom-kill", "oom_kill", "Out Of Memory", "exceeded memory limit", "Exceeded job memory limit"], kind: OutOfMemory, detail: "Slurm ended it at its memory limit" },
    Imposed { state: "CANCELLED", signs: &[], kind: Cancelled, detail: "the job was cancelled" },
    Imposed { state: "", signs: &["step creation temporarily disabled", "step creation still disabled"], kind: Failed, detail: "its time includes a wait for CPUs that another step held" },
];

/// What Slurm did to a step of `job` that printed `output`.
pub(crate) fn imposed_on_step(job: &str, output: &[u8]) -> Option<(FailureKind, String)> {
    let output = String::from_utf8_lossy(output);
    from_output(&output).or_else(|| {
        // A step is also "cancelled" when one of its ranks aborts. Only the job's state can tell.
        slurms_lines(&output).find(|line| line.contains("CANCELLED AT"))?;
        let squeue = Invocation::new([
            "squeue",
            "--noheader",
            "--states=all",
            "--format=%T",
            "--jobs",
            job,
        ]);
        let state = super::call(&squeue, "")
            .ok()
            .filter(|state| state != "RUNNING")?;
        from_state(&state).or_else(|| from_state("CANCELLED"))
    })
}

/// Why a job left runs undone, from its last state or, where that is lost, from its output.
pub(super) fn of_job(state: &str, output: &str) -> (FailureKind, String) {
    let was_cancelled = || slurms_lines(output).any(|line| line.contains("CANCELLED AT"));
    from_output(output)
        .or_else(|| from_state(state))
        .or_else(|| from_state("CANCELLED").filter(|_| was_cancelled()))
        .unwrap_or_else(|| {
            (
                Failed,
                format!("its job ended as {state} without running it"),
            )
        })
}

/// What to do about a failure that Slurm, and not the program, is behind.
pub fn advice(plan: &Plan, failure: &Failure) -> Option<&'static str> {
    let Launcher::Slurm(slurm) = &plan.launcher else {
        return None;
    };
    let in_start_up = ["MPI_Init", "MPI_INIT", "PMI_Init"]
        .iter()
        .any(|sign| failure.last_output.contains(sign));
    match failure.kind {
        Failed if in_start_up && !mpi::has_option(&slurm.options, &["mpi"]) => Some(
            "MPI did not start under srun. Run the study again with --launcher-option=--mpi=pmix, or another type from `srun --mpi=list`.",
        ),
        Failed if failure.last_output.contains("Invalid MPI type") => {
            Some("Run the study again with a type from `srun --mpi=list`.")
        }
        OutOfMemory => Some(
            "For more memory, run the study again with an option such as --job-option=--mem=16G.",
        ),
        TimedOut if slurm.time_limit.is_some() && plan.timeout.is_none() => {
            Some("`--resume` takes a longer --time-limit for the runs that timed out.")
        }
        _ => None,
    }
}

fn from_state(state: &str) -> Option<(FailureKind, String)> {
    let imposed = IMPOSED
        .iter()
        .find(|imposed| !state.is_empty() && imposed.state == state)?;
    Some((imposed.kind, imposed.detail.into()))
}

fn from_output(output: &str) -> Option<(FailureKind, String)> {
    let lines: Vec<&str> = slurms_lines(output).collect();
    let is_said = |sign: &&str| lines.iter().any(|line| line.contains(sign));
    let imposed = IMPOSED
        .iter()
        .find(|imposed| imposed.signs.iter().any(is_said))?;
    Some((imposed.kind, imposed.detail.into()))
}

/// The lines that are Slurm's own. Recent versions start them with a time instead of a name.
fn slurms_lines(output: &str) -> impl Iterator<Item = &str> {
    let marks = ["slurmstepd", "srun: ", "error: *** ", "StepId="];
    output
        .lines()
        .filter(move |line| marks.iter().any(|mark| line.contains(mark)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slurms_messages_name_the_cause_and_a_programs_do_not() {
        let kind = |output| from_output(output).map(|(kind, _)| kind);
        let cancelled = "slurmstepd-n1: error: *** STEP 7.0 ON n1 CANCELLED AT 2027-01-02T10:00:00";
        let [timed_out, preempted] =
            ["TIME LIMIT", "PREEMPTION"].map(|cause| format!("{cancelled} DUE TO {cause} ***"));
        assert_eq!(kind(&timed_out), Some(TimedOut));
        assert_eq!(kind(&preempted), Some(Preempted));
        assert_eq!(
            kind("srun: error: n1: task 0: Out Of Memory"),
            Some(OutOfMemory)
        );
        assert_eq!(kind("solver: Out Of Memory, using the disk"), None);
    }

    #[test]
    fn a_job_that_slurm_has_forgotten_is_judged_by_its_output() {
        let output = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2027-01-02T10:00:00 ***";
        assert_eq!(of_job("UNKNOWN", output).0, Cancelled);
        assert_eq!(of_job("UNKNOWN", "").0, Failed);
        assert_eq!(of_job("OUT_OF_MEMORY", output).0, OutOfMemory);
    }
}
