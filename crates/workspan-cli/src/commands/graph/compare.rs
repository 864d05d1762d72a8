//! `workspan compare` for two graphs, or two pairs of work and span.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use workspan_dag::{LARGE_GRAPH, NamedGraph, Outcome, Paths, Stealing, WorkSpan};
use workspan_formats::graph::{self, Options};
use workspan_formats::input;
use workspan_model::Workers;
use workspan_report::graph::comparison::{Comparison, Side, telling_counts};

use super::source;
use crate::options::positive;
use crate::output::OutputArgs;

/// Whether an argument is a pair such as `2048,1`, or a graph that cannot be taken for timings.
pub fn is_comparable(argument: &Path) -> bool {
    // Only a real file can be read here and then again.
    let holds_graph = || input::read(argument).is_ok_and(|bytes| graph::is_unmistakable(&bytes));
    pair(argument).is_some()
        || source::ninja_manifest(argument).is_some()
        || argument.extension() == Some("edges".as_ref())
        || argument.is_file() && holds_graph()
}

/// Compares `a` and `b` on `workers`, or on counts that show the crossing if there are none.
pub fn compare(
    a: &Path,
    b: &Path,
    workers: &[Workers],
    output: &OutputArgs,
) -> anyhow::Result<ExitCode> {
    let inputs = [Input::read(a)?, Input::read(b)?];
    let unit = match inputs.each_ref().map(Input::unit) {
        [Some(a), Some(b)] if a != b => bail!("the costs are in different units: {a:?} and {b:?}"),
        [Some(unit), None] | [None, Some(unit)] if inputs.iter().all(Input::has_work) => bail!(
            "the costs of one graph are in {unit:?}, but the other's have no unit or are missing; \
             give both costs in the same unit"
        ),
        [a, b] => a.or(b),
    };
    let mut counts: Vec<u32> = workers.iter().map(|count| count.get()).collect();
    if counts.is_empty() {
        counts = telling_counts(inputs[0].laws, inputs[1].laws);
    }
    let can_schedule = |input: &Input| {
        let is_quick = |named: &NamedGraph| named.graph.task_count() <= LARGE_GRAPH;
        (input.named.as_ref()).is_some_and(|named| !workers.is_empty() || is_quick(named))
    };
    let mut outcomes = [Vec::new(), Vec::new()];
    if inputs.iter().all(can_schedule) {
        outcomes = [inputs[0].outcomes(&counts)?, inputs[1].outcomes(&counts)?];
    }
    let sides = [0, 1].map(|side| Side {
        name: &inputs[side].name,
        laws: inputs[side].laws,
        outcomes: &outcomes[side],
        notes: inputs[side]
            .named
            .as_ref()
            .map_or(&[], |named| &named.notes),
    });
    let workers = &counts;
    let comparison = Comparison {
        sides,
        workers,
        unit,
    };
    output.deliver(comparison.document(), &comparison)?;
    Ok(ExitCode::SUCCESS)
}

struct Input {
    name: String,
    laws: WorkSpan,
    named: Option<NamedGraph>,
}

impl Input {
    fn read(argument: &Path) -> anyhow::Result<Self> {
        let name = argument.display().to_string();
        let (laws, named) = if let Some(laws) = pair(argument) {
            ensure!(
                laws.span <= laws.work,
                "{name}: the span exceeds the work; write WORK,SPAN"
            );
            (laws, None)
        } else {
            ensure!(
                is_comparable(argument) || !argument.exists(),
                "{name} does not read as a task graph, and a graph can be compared only with \
                 another or with WORK,SPAN; a file named *.edges is always taken for a graph"
            );
            let named = source::read(argument, None, Options::default())?;
            (Paths::new(&named.graph).work_span(), Some(named))
        };
        Ok(Self { name, laws, named })
    }

    /// Whether it is a graph that takes any time.
    fn has_work(&self) -> bool {
        self.named.is_some() && self.laws.work > 0.0
    }

    fn unit(&self) -> Option<&str> {
        self.named.as_ref()?.unit.as_deref()
    }

    fn outcomes(&self, workers: &[u32]) -> anyhow::Result<Vec<Outcome>> {
        let Some(named) = &self.named else {
            return Ok(Vec::new());
        };
        Ok(super::analyze(&named.graph, workers, Stealing::default())?.outcomes)
    }
}

/// `2048,1` or `work=2048,span=1`, unless a file has that name.
fn pair(argument: &Path) -> Option<WorkSpan> {
    let (work, span) = argument.to_str()?.split_once(',')?;
    let value = |text: &str, name| positive(text.trim().trim_start_matches(name)).ok();
    let (work, span) = (value(work, "work=")?, value(span, "span=")?);
    (!argument.exists()).then_some(WorkSpan { work, span })
}
