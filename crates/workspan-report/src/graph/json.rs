//! The JSON of `workspan graph`. Every time is in the file's own unit.

use serde::{Serialize, Serializer};
use workspan_dag::{LARGE_GRAPH, Outcome, Task, WorkSpan};

use super::GraphReport;

#[derive(Serialize)]
struct Json<'a> {
    work: f64,
    span: f64,
    parallelism: f64,
    unit: Option<&'a str>,
    task_count: usize,
    edge_count: usize,
    enough_workers: u32,
    enough_workers_at_least: u32,
    notes: &'a [String],
    critical_path: Vec<&'a str>,
    schedules: Vec<Schedule>,
    tasks: Option<Vec<TaskJson<'a>>>,
}

#[derive(Serialize)]
struct Schedule {
    workers: u32,
    makespan: f64,
    lower_bound: f64,
    idle: f64,
    speedup: f64,
    efficiency: f64,
    optimal: bool,
    proved_bound: f64,
    greedy_bound: f64,
    slackness: f64,
    stealing: Stealing,
}

#[derive(Serialize)]
struct Stealing {
    makespan: f64,
    steals: usize,
    c_infinity: f64,
}

#[derive(Serialize)]
struct TaskJson<'a> {
    name: &'a str,
    label: Option<&'a str>,
    cost: f64,
    earliest_start: f64,
    slack: f64,
    can_save: f64,
}

impl Serialize for GraphReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (graph, analysis) = (&self.named.graph, self.analysis);
        let (paths, laws) = (&analysis.paths, analysis.paths.work_span());
        let task = |task: Task| TaskJson {
            name: self.name(task),
            label: self.named.label(task),
            cost: graph.cost(task),
            earliest_start: paths.earliest_start(task),
            slack: paths.slack(task),
            can_save: analysis.savings[task as usize],
        };
        let json = Json {
            work: laws.work,
            span: laws.span,
            parallelism: laws.parallelism(),
            unit: self.named.unit.as_deref(),
            task_count: graph.task_count(),
            edge_count: graph.edge_count(),
            enough_workers: analysis.saturation.enough,
            enough_workers_at_least: analysis.saturation.at_least,
            notes: &self.named.notes,
            critical_path: (paths.critical_path().iter().map(|&t| self.name(t))).collect(),
            schedules: (analysis.outcomes.iter().map(|o| Schedule::new(laws, o))).collect(),
            tasks: (graph.task_count() <= LARGE_GRAPH).then(|| graph.tasks().map(task).collect()),
        };
        json.serialize(serializer)
    }
}

impl Schedule {
    fn new(laws: WorkSpan, outcome: &Outcome) -> Self {
        let (workers, makespan) = (f64::from(outcome.workers), outcome.best.schedule.makespan);
        Self {
            workers: outcome.workers,
            makespan,
            // A division can round up past a makespan that equals it.
            lower_bound: laws.lower_bound(workers).min(makespan),
            idle: outcome.idle,
            speedup: outcome.speedup,
            efficiency: outcome.efficiency,
            optimal: outcome.best.is_optimal(),
            proved_bound: outcome.best.floor,
            greedy_bound: laws.greedy_bound(workers),
            slackness: laws.slackness(workers),
            stealing: Stealing {
                makespan: outcome.stealing_makespan,
                steals: outcome.steals,
                c_infinity: outcome.span_overhead,
            },
        }
    }
}
