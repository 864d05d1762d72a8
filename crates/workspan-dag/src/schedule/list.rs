//! Schedules from priorities. A task's key says how urgent it is: the lowest goes first.

use super::Agenda;
use crate::{Placement, Schedule, Task, TaskGraph};

/// List scheduling: whenever a worker is free, it starts the most urgent ready task.
/// O(edges + tasks · log tasks).
pub(super) fn greedy(graph: &TaskGraph, workers: u32, key: impl Fn(Task) -> f64) -> Schedule {
    let key = |task| urgency(graph, task, &key);
    let mut schedule = Schedule::blank(graph);
    let mut countdown = graph.countdown();
    let (mut ready, mut running) = (Agenda::default(), Agenda::default());
    graph.roots().for_each(|task| ready.push(key(task), task));
    let mut free: Vec<u32> = (0..workers).rev().collect();
    loop {
        let start = schedule.makespan;
        while let Some(&worker) = free.last()
            && let Some((_, task)) = ready.pop()
        {
            schedule.placements[task as usize] = Placement { worker, start };
            if graph.cost(task) == 0.0 {
                countdown.finish(task, |next| ready.push(key(next), next));
            } else {
                free.pop();
                running.push(start + graph.cost(task), task);
            }
        }
        let Some(now) = running.next_time() else {
            return schedule;
        };
        schedule.makespan = now;
        while running.next_time() == Some(now)
            && let Some((_, task)) = running.pop()
        {
            free.push(schedule.placements[task as usize].worker);
            countdown.finish(task, |next| ready.push(key(next), next));
        }
    }
}

/// Places the tasks strictly by urgency, each as early as it can start, even if a worker must wait
/// for it. Given the start times of any valid schedule as keys, it makes one that is no longer.
pub(super) fn in_order(graph: &TaskGraph, workers: u32, key: impl Fn(Task) -> f64) -> Schedule {
    let key = |task| urgency(graph, task, &key);
    // Until a task is placed, its placement is just behind the last of its predecessors.
    let mut schedule = Schedule::blank(graph);
    let mut countdown = graph.countdown();
    let (mut ready, mut free) = (Agenda::default(), Agenda::default());
    graph.roots().for_each(|task| ready.push(key(task), task));
    (0..workers).for_each(|worker| free.push(0.0, worker));
    while let Some((_, task)) = ready.pop() {
        let placed = &mut schedule.placements[task as usize];
        if graph.cost(task) > 0.0
            && let Some((since, worker)) = free.pop()
        {
            (placed.worker, placed.start) = (worker, placed.start.max(since));
            free.push(placed.start + graph.cost(task), worker);
        }
        let (worker, end) = (placed.worker, placed.start + graph.cost(task));
        schedule.makespan = schedule.makespan.max(end);
        for &successor in graph.successors(task) {
            let behind = &mut schedule.placements[successor as usize];
            if end > behind.start {
                *behind = Placement { worker, start: end };
            }
        }
        countdown.finish(task, |next| ready.push(key(next), next));
    }
    schedule
}

/// A task that takes no time goes first, since it can only release others.
fn urgency(graph: &TaskGraph, task: Task, key: impl Fn(Task) -> f64) -> f64 {
    if graph.cost(task) == 0.0 {
        0.0
    } else {
        key(task).max(f64::MIN_POSITIVE)
    }
}
