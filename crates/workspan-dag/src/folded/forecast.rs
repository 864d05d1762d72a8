//! How long a folded graph takes on P workers, and how parallel it is over time.

use super::tape::{GUEST_SHARE, total_of};
use super::{Block, Folded, Op};
use crate::{Stealing, Task, TaskGraph};

/// With this much burdened parallelism for each worker, the work law is exact to 0.5%.
const AMPLE_SLACK: f64 = 200.0;

/// The most tasks that a phase is unfolded into.
const MAX_TASKS: f64 = 400_000.0;

impl Folded {
    /// The time that work stealing takes on `workers`. No time in the graph may be negative.
    ///
    /// Each phase of the outermost series is simulated by itself, with its blocks unfolded into
    /// parallel tasks of the same work and span.
    pub fn time_on(&self, workers: u32, steal: f64) -> f64 {
        if workers <= 1 {
            return self.total().cost().work;
        }
        let ops = self.ops();
        let times = phases(&ops).map(|phase| match phase {
            [Op::Block(block)] => block_time(block, f64::from(workers), steal),
            _ => phase_time(phase, workers, steal),
        });
        times.sum()
    }

    /// The mean number of running strands in each of `slices` equal parts of the span, if
    /// workers are unlimited. No time in the graph may be negative.
    pub fn parallelism_over_time(&self, slices: usize) -> Vec<f64> {
        let width = self.total().cost().span / slices as f64;
        let mut levels = vec![0.0; slices];
        if width <= 0.0 {
            return levels;
        }
        let ops = self.ops();
        for (block, start) in blocks_with_starts(&ops) {
            let cost = block.cost();
            let from = (start + block.wait) / width;
            let to = ((start + cost.span) / width).max(from + 1e-9);
            let level = cost.work / width / (to - from);
            let touched = levels.iter_mut().enumerate().skip(from as usize);
            for (slice, mean) in touched.take_while(|(slice, _)| (*slice as f64) < to) {
                *mean += level * (to.min(slice as f64 + 1.0) - from.max(slice as f64));
            }
        }
        levels
    }
}

/// The operands of the outermost series, from the last to the first.
fn phases(ops: &[Op]) -> impl Iterator<Item = &[Op]> {
    let mut rest = ops;
    std::iter::from_fn(move || {
        while let [earlier @ .., Op::Then] = rest {
            rest = earlier;
        }
        let mut missing = 1;
        let start = rest.iter().rposition(|op| {
            missing += if matches!(op, Op::Block(_)) { -1 } else { 1 };
            missing == 0
        })?;
        let (earlier, phase) = rest.split_at(start);
        rest = earlier;
        Some(phase)
    })
}

/// Each block with the earliest time at which it can start.
fn blocks_with_starts(ops: &[Op]) -> Vec<(&Block, f64)> {
    let (mut spans, mut leads) = (Vec::new(), Vec::new());
    for op in ops {
        if let Op::Block(block) = op {
            spans.push(block.cost().span);
        } else if let (Some(second), Some(first)) = (spans.pop(), spans.last_mut()) {
            let lead = if *op == Op::Then { *first } else { 0.0 };
            leads.push(lead);
            *first = first.max(lead + second);
        }
    }
    let (mut starts, mut blocks) = (vec![0.0], Vec::new());
    for op in ops.iter().rev() {
        let start = starts.pop().unwrap_or_default();
        match op {
            Op::Block(block) => blocks.push((&**block, start)),
            _ => starts.extend([start, start + leads.pop().unwrap_or_default()]),
        }
    }
    blocks
}

/// A block with the workers to itself is most often a run of short regions and serial stretches.
/// Each context then obeys the work and span laws by itself.
fn block_time(block: &Block, workers: f64, steal: f64) -> f64 {
    let bounds = (block.shares()).map(|share| share.cost.work_span().lower_bound(workers));
    let steals = block.steals * steal * (1.0 - 1.0 / workers);
    (bounds.sum::<f64>() + steals).min(block.cost().work)
}

fn phase_time(ops: &[Op], workers: u32, steal: f64) -> f64 {
    let total = total_of(ops).expect("a phase is a whole expression");
    let count = f64::from(workers);
    let slack = total.cost().work / count / total.burdened_span(steal);
    let unfolding = Unfolding {
        steal,
        // Longer tasks are fewer, and cost nothing while the slack stays ample.
        stretch: (slack / 50.0).max(1.0),
        most: 4.0 * count,
    };
    let tasks = ops.iter().map(|op| match op {
        Op::Block(block) => unfolding.pieces(block).0 as f64,
        _ => 0.0,
    });
    if slack >= AMPLE_SLACK || tasks.sum::<f64>() > MAX_TASKS {
        return block_time(&total, count, steal);
    }
    let (graph, waits) = unfolding.unfold(ops);
    let stealing = Stealing {
        steal_cost: steal,
        seed: 1,
    };
    let run = stealing.simulate_with_waits(&graph, workers, |task| waits[task as usize]);
    run.schedule.makespan
}

/// How blocks become parallel tasks.
struct Unfolding {
    steal: f64,
    stretch: f64,
    /// The most tasks for one block.
    most: f64,
}

impl Unfolding {
    /// How many tasks a block becomes, and the length of all but the last.
    fn pieces(&self, block: &Block) -> (usize, f64) {
        let work = block.cost().work;
        let length = (block.burdened_span(self.steal) - block.wait) * self.stretch;
        let length = length.max(work / self.most).max(f64::MIN_POSITIVE);
        ((work / length - 1e-6).ceil().max(1.0) as usize, length)
    }

    /// The tasks of an expression, and which of them are waits.
    fn unfold(&self, ops: &[Op]) -> (TaskGraph, Vec<bool>) {
        let mut dag = Dag::default();
        let mut stack = Vec::new();
        for op in ops {
            let part = if let Op::Block(block) = op {
                self.unfold_block(block, &mut dag)
            } else {
                let operands = stack.pop().zip(stack.pop());
                let (second, first) = operands.expect("a whole expression");
                match op {
                    Op::Then => dag.series(first, second),
                    _ => dag.parallel(&[first, second]),
                }
            };
            stack.push(part);
        }
        let graph = TaskGraph::new(dag.costs, dag.edges);
        (graph.expect("finite costs and no cycle"), dag.waits)
    }

    fn unfold_block(&self, block: &Block, dag: &mut Dag) -> Part {
        let (count, length) = self.pieces(block);
        let last = block.cost().work - (count - 1) as f64 * length;
        let costs = std::iter::repeat_n(length, count - 1).chain([last.max(0.0)]);
        let pieces: Vec<Part> = costs.map(|cost| dag.task(cost, false)).collect();
        let work = dag.parallel(&pieces);
        // Without its wait a task stays on the spawner's deque, whose owner takes the newest first.
        if block.wait <= GUEST_SHARE * block.cost().span {
            return work;
        }
        let wait = dag.task(block.wait, true);
        dag.series(wait, work)
    }
}

/// The first and the last task of a subgraph.
type Part = (Task, Task);

#[derive(Default)]
struct Dag {
    costs: Vec<f64>,
    waits: Vec<bool>,
    edges: Vec<(Task, Task)>,
}

impl Dag {
    fn task(&mut self, cost: f64, is_wait: bool) -> Part {
        let task = self.costs.len() as Task;
        self.costs.push(cost);
        self.waits.push(is_wait);
        (task, task)
    }

    fn series(&mut self, first: Part, second: Part) -> Part {
        self.edges.push((first.1, second.0));
        (first.0, second.1)
    }

    fn parallel(&mut self, parts: &[Part]) -> Part {
        if let [only] = parts {
            return *only;
        }
        let (fork, sync) = (self.task(0.0, false).0, self.task(0.0, false).0);
        for &(first, last) in parts {
            self.edges.extend([(fork, first), (last, sync)]);
        }
        (fork, sync)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Cost;
    use super::*;

    fn strand(context: u32, time: f64) -> Folded {
        Block::new(context, Cost::strand(time)).into()
    }

    fn leaves(count: usize, grain: f64) -> Folded {
        if count == 1 {
            return strand(1, 1.0);
        }
        let mut graph = leaves(count / 2, grain);
        graph.beside(&mut leaves(count - count / 2, grain), grain);
        graph
    }

    /// `steps` times: 2 of serial code, then 64 leaves of 1.
    fn time_steps(steps: usize, grain: f64) -> Folded {
        let mut graph = Folded::default();
        for _ in 0..steps {
            graph.add_strand(0, 2.0, grain);
            graph.then(&mut leaves(64, grain), grain);
        }
        graph
    }

    #[test]
    fn leaves_that_do_not_divide_evenly_take_another_round() {
        let times = [1, 2, 48, 64, 4096].map(|p| time_steps(1, 0.0).time_on(p, 0.0));
        assert_eq!(times, [66.0, 34.0, 4.0, 3.0, 3.0]);
    }

    #[test]
    fn the_forecast_survives_folding() {
        for grain in [0.0, 9.0, 65.0, 1000.0] {
            let times = [4, 16, 512].map(|p| time_steps(100, grain).time_on(p, 0.0));
            assert_eq!(times, [1800.0, 600.0, 300.0], "grain {grain}");
        }
    }

    #[test]
    fn the_last_leaf_is_six_steals_away() {
        assert_eq!(leaves(64, 0.0).time_on(64, 0.125), 1.75);
    }

    #[test]
    fn parallelism_rises_after_each_serial_stretch() {
        let levels = time_steps(2, 0.0).parallelism_over_time(6);
        assert_eq!(levels, [1.0, 1.0, 64.0, 1.0, 1.0, 64.0]);
    }
}
