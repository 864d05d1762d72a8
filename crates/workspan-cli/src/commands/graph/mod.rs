//! `workspan graph`.

mod compare;
mod source;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use workspan_dag::{GraphAnalysis, Stealing, TaskGraph};
use workspan_formats::graph::{Format, Options};
use workspan_model::text;
use workspan_report::graph::GraphReport;

use crate::options::WorkerList;
use crate::output::OutputArgs;

pub use compare::{compare, is_comparable};

/// Tasks times worker counts. Every schedule is kept, at 16 bytes a task.
const MAX_PLACEMENTS: usize = 200_000_000;

const FORMATS: [(&str, Format); 7] = [
    ("dot", Format::Dot),
    ("tasks", Format::Tasks),
    ("edges", Format::Edges),
    ("lengths", Format::Lengths),
    ("stg", Format::Stg),
    ("wfformat", Format::WfFormat),
    ("ninja", Format::Ninja),
];

#[derive(clap::Args)]
pub struct Args {
    /// DOT, a table of tasks, an edge list, a list of lengths, STG, WfFormat, a ninja build's
    /// folder or the output of `ninja -t graph`; - is standard input
    file: PathBuf,

    /// The log of a ninja build [default: .ninja_log beside the graph]
    ninja_log: Option<PathBuf>,

    /// Worker counts: 1,2,4 or 1..8 or 1..64*2 [default: doublings, until nothing improves]
    #[arg(short = 'p', long, value_name = "LIST")]
    workers: Option<WorkerList>,

    /// The DOT attribute or the column that holds the tasks' costs
    #[arg(long, value_name = "NAME")]
    cost: Option<String>,

    /// Count each weighted edge as a task of its own, between its two ends
    #[arg(long)]
    edge_costs: bool,

    /// Which build in a ninja log, from 1 [default: the one that ran most commands]
    #[arg(long, value_name = "N")]
    build: Option<usize>,

    /// The file's format [default: told from its content]
    #[arg(long, value_parser = format())]
    format: Option<Format>,

    /// The time of one steal in the simulation, in the graph's unit
    #[arg(long, value_name = "TIME", default_value_t = 0.0, value_parser = steal_cost)]
    steal_cost: f64,

    /// Decides whom the simulation's thieves rob
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let options = Options {
        format: args.format,
        cost: args.cost.as_deref(),
        edge_costs: args.edge_costs,
        ninja_log: None,
        build: args.build,
    };
    let named = source::read(&args.file, args.ninja_log.as_deref(), options)?;
    let workers = args.workers.iter().flat_map(|list| &list.0);
    let workers: Vec<u32> = workers.map(|count| count.get()).collect();
    let stealing = Stealing {
        steal_cost: args.steal_cost,
        seed: args.seed,
    };
    let analysis = analyze(&named.graph, &workers, stealing)?;
    let report = GraphReport {
        named: &named,
        analysis: &analysis,
    };
    let document = || {
        let mut document = report.document(&args.file.display().to_string());
        if args.output.out.is_some() {
            document.attachments = report.attachments();
        }
        document
    };
    args.output.deliver_with(document, || report)?;
    Ok(ExitCode::SUCCESS)
}

fn analyze<'a>(
    graph: &'a TaskGraph,
    workers: &[u32],
    stealing: Stealing,
) -> anyhow::Result<GraphAnalysis<'a>> {
    let most = MAX_PLACEMENTS / graph.task_count().max(1);
    ensure!(
        workers.len() <= most,
        "a graph of {} can be scheduled for at most {} at a time; give fewer with -p",
        text::count(graph.task_count(), "task"),
        text::count(most, "worker count"),
    );
    Ok(GraphAnalysis::new(graph, workers, stealing))
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(FORMATS.map(|(name, _)| name)).try_map(|name| {
        let known = FORMATS.iter().find(|format| format.0 == name);
        known.map(|format| format.1).ok_or("not a format")
    })
}

fn steal_cost(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(cost) if (0.0..1e290).contains(&cost) => Ok(cost.abs()),
        _ => Err("give a number from 0 up, in the same unit as the tasks' costs".into()),
    }
}
