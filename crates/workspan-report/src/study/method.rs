//! How the timings were obtained and treated, and on what machine.

use workspan_model::analysis::Analysis;
use workspan_model::machine::Machine;
use workspan_model::stats::CONFIDENCE;
use workspan_model::study::Method;
use workspan_model::text;

use crate::document::{Block, Medium, Section};

/// How each file was read, which a terminal shows before any figure from it.
pub(super) fn readings(method: &Method) -> Section {
    Section::new("")
        .with_all(method.readings.iter().cloned().map(Block::Note))
        .only_on(Medium::Terminal)
}

pub(super) fn sections(analysis: &Analysis) -> [Section; 2] {
    let method = &analysis.method;
    let mut facts = method.facts.clone();
    facts.extend(
        method
            .readings
            .iter()
            .map(|reading| ("Read as".into(), reading.clone())),
    );
    facts.push(("Statistics".into(), statistics(analysis)));
    facts.push(("Definitions".into(), DEFINITIONS.into()));
    [
        Section::new("Method").with(Block::Facts(facts)),
        Section::new("Machine").with_all(method.machine.as_ref().map(machine_facts)),
    ]
}

const DEFINITIONS: &str = "Speedup is the baseline's time over a point's, times any growth in work. Efficiency is speedup \
    over the growth in workers; per doubling, it is that of the step from the count before. Throughput is the size, or else \
    one run, per second. Waits and preemptions are voluntary and involuntary context switches.";

fn statistics(analysis: &Analysis) -> String {
    let times = analysis.curves().flat_map(|(_, curve)| curve.timed());
    let confidences = times.filter_map(|(_, metrics)| Some(metrics.time.interval?.confidence));
    let Some(least) = confidences.reduce(f64::min) else {
        return "No point has repeated runs, so there are no intervals.".into();
    };
    let mut text = format!(
        "Times are medians. Their {} confidence intervals come from order statistics and assume no distribution.",
        text::percent(CONFIDENCE)
    );
    if least < CONFIDENCE {
        text += &format!(
            " With fewer than six runs the interval is their range, and its confidence is lower: down to {} here.",
            text::percent(least)
        );
    }
    text
}

fn machine_facts(machine: &Machine) -> Block {
    let count = |count: Option<u32>| count.map(|count| count.to_string());
    let facts = [
        ("Host", Some(machine.host.clone())),
        ("System", Some(machine.os.clone())),
        ("Processor", machine.cpu_model.clone()),
        ("CPUs available", count(Some(machine.cpus))),
        ("Physical cores", count(machine.physical_cores)),
        ("Cores of the fastest class", count(machine.fast_cores)),
        ("Cores per node", count(machine.cores_per_node)),
        (
            "CPU quota",
            machine
                .cpu_quota
                .map(|quota| format!("{} CPUs", text::exact(quota))),
        ),
        (
            "Memory",
            machine
                .memory_bytes
                .map(|bytes| format!("{} GiB", text::number(bytes as f64 / f64::from(1 << 30)))),
        ),
    ];
    let known = facts.into_iter().filter_map(|(label, value)| {
        Some((label.into(), value.filter(|value| !value.is_empty())?))
    });
    Block::Facts(known.collect())
}
