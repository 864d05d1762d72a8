//! What CPU times and thread counts add to the wall times.

use super::counts;
use crate::analysis::{Curve, Setting};
use crate::finding::{Finding, FindingKind};
use crate::study::Usage;
use crate::{Seconds, text};

/// The kernel counts CPU time in ticks, so that of a shorter run says little.
const SHORTEST_RUN: Seconds = Seconds(0.05);
/// CPU time within this factor of another is the same.
const TOLERANCE: f64 = 1.15;

fn busy_cores(usage: Usage) -> Option<f64> {
    (usage.wall >= SHORTEST_RUN).then(|| usage.cpu() / usage.wall)
}

/// Whether other work may have kept enough of a point's cores from it to matter.
pub(in crate::analysis) fn is_disturbed(curve: &Curve, setting: Setting<'_>) -> bool {
    let mut shares = curve.usable().filter_map(|(point, metrics)| {
        let usage = metrics.usage.filter(|usage| usage.wall >= SHORTEST_RUN)?;
        // A program that sleeps loses nothing to other work, however much there is.
        let lost = usage.other_cpu?.0.min(usage.cpu().0);
        Some(lost / (setting.cores(point.workers) * usage.wall.0))
    });
    shares.any(|share| share > TOLERANCE - 1.0)
}

pub(super) fn busy_machine(curves: &[Curve]) -> Option<Finding> {
    curves.iter().any(|curve| curve.disturbed).then(|| {
        Finding::new(
            FindingKind::Noisy,
            "The machine was busy: other work took a large share of the CPUs during the runs. The times show that as \
             much as they show the program, so no cause is inferred from them.",
            "Measure again when the machine is quiet.",
        )
    })
}

pub(super) fn extra(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let (point, metrics) = curve.on_full_cores().next_back()?;
    let (core_time, _) = metrics.core_time.zip(busy_cores(metrics.usage?))?;
    let growth = (core_time.work + core_time.extra) / core_time.work;
    let share = core_time.extra / core_time.total();
    (growth > TOLERANCE && share > TOLERANCE - 1.0).then(|| {
        Finding::new(
            FindingKind::ExtraCpu,
            format!(
                "On {}, {} of the cores' time is extra CPU time: contention or spin-waiting. CPU time alone cannot \
                 tell which, as workers that spin through serial code look busy.",
                setting.count(point.workers),
                text::percent(share)
            ),
            "Measure again with passive waiting (OMP_WAIT_POLICY=passive, or your runtime's like). Extra CPU time \
             that turns into idle time was spinning.",
        )
    })
}

/// More CPU time than the workers could have used means that the count did not bind the program.
pub(super) fn unconfined(curves: &[Curve], setting: Setting<'_>) -> Option<Finding> {
    // Of an imported study it is not known how many cores a worker was meant to have.
    setting.method.machine.as_ref()?;
    let busy = curves
        .iter()
        .flat_map(Curve::timed)
        .filter_map(|(point, metrics)| Some((point.workers, busy_cores(metrics.usage?)?)));
    let (workers, busy): (Vec<_>, Vec<_>) = busy
        .filter(|&(workers, busy)| busy > TOLERANCE * setting.cores(workers))
        .unzip();
    let most = busy.into_iter().reduce(f64::max)?;
    let (cause, next_step) = if setting.method.confined {
        (
            "It escaped its confinement",
            "Turn off the program's own CPU binding, or pass it the count with `{p}`.",
        )
    } else {
        (
            "It uses more cores than it has workers",
            "Limit the threads of each worker, for example with OMP_NUM_THREADS=1.",
        )
    };
    let text = format!(
        "{cause}: on {} it kept up to {most:.1} cores busy, so speedup and efficiency do not describe those counts.",
        counts(workers, setting)
    );
    Some(Finding::new(FindingKind::Unconfined, text, next_step))
}

/// For a flat curve: a launcher may have tied all the threads of a rank to one core.
pub(super) fn binding(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let (point, metrics) = curve.usable().next_back()?;
    let one_core = (0.5..TOLERANCE).contains(&busy_cores(metrics.usage?)?);
    (setting.method.through_launcher && one_core).then(|| {
        Finding::new(
            FindingKind::Binding,
            format!(
                "Only one core was busy on {}. The launcher may have bound the process to a single core, which looks \
                 just like serial code.",
                setting.count(point.workers)
            ),
            "Give each rank its cores: `--map-by slot:PE={p}` or `--bind-to none` for mpirun, `--cpus-per-task` for srun.",
        )
    })
}

pub(super) fn cpus_only(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let threads: Vec<u32> = curve
        .timed()
        .map(|(_, metrics)| metrics.usage?.threads)
        .collect::<Option<_>>()?;
    let &[seen, _, ..] = threads.as_slice() else {
        return None;
    };
    let busy = busy_cores(curve.usable().next_back()?.1.usage?)?;
    let unchanged = threads.iter().all(|&threads| threads == seen);
    (setting.method.confined && unchanged && seen > 1 && busy > TOLERANCE).then(|| {
        Finding::new(
            FindingKind::CpusOnly,
            format!(
                "The worker count changed only the CPUs: the program had {seen} threads at every count. The speedup is \
                 that of giving the same threads more cores."
            ),
            "To vary the threads too, put `{p}` where the program takes its thread count.",
        )
    })
}
