//! A discrete-event simulation of work stealing, with the policies of the `workspan` runtime.
//!
//! - The caller is a worker, and starts with all the tasks that wait for nothing.
//! - Of the tasks that become ready together, a worker runs the first, as `join` runs `a`, and
//!   pushes the others on its deque. It takes its own newest entry next, for free.
//! - A worker with none picks a victim at random, and one steal cost later takes the victim's
//!   oldest entry. If the owner has emptied the deque by then, the thief has lost that time.
//! - Entries that were pushed together are the spawns of one scope: a thief takes up to half of the
//!   deque from among them, runs the oldest and keeps the rest on its own deque.
//! - No worker is lost at a sync: what follows it starts at once on the worker that arrived last,
//!   and the others steal on. The runtime does that by lending a waiter's seat to a spare thread.
//!
//! Idle workers sleep until there is an entry that no thief is after, so a run takes
//! O(edges + tasks · log P) however many of them there are.

use std::collections::VecDeque;

use crate::graph::Countdown;
use crate::schedule::{Agenda, usable_workers};
use crate::{Placement, Random, Schedule, Task, TaskGraph};

/// The most entries that one steal takes.
const MAX_BATCH: usize = 128;

/// A work-stealing scheduler.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stealing {
    /// How long a thief takes to get at a victim's task, in the graph's unit.
    /// At 0 the scheduler is greedy.
    pub steal_cost: f64,
    /// Decides the victims. The same seed gives the same run.
    pub seed: u64,
}

/// One simulated run.
#[derive(Debug, Clone, PartialEq)]
pub struct Simulation {
    /// What ran where.
    pub schedule: Schedule,
    /// How many steals succeeded.
    pub steals: usize,
}

impl Stealing {
    /// Runs `graph` on `workers` workers.
    ///
    /// # Panics
    /// If there are no workers, or the steal cost is negative or not a number.
    pub fn simulate(self, graph: &TaskGraph, workers: u32) -> Simulation {
        self.simulate_with_waits(graph, workers, |_| false)
    }

    /// As [`Self::simulate`], but a task that `is_wait` takes no worker: it ends its cost after it
    /// becomes ready, and what it releases must be stolen. Its placement means nothing.
    pub(crate) fn simulate_with_waits(
        self,
        graph: &TaskGraph,
        workers: u32,
        is_wait: impl Fn(Task) -> bool,
    ) -> Simulation {
        assert!(self.steal_cost >= 0.0, "a steal cannot gain time");
        let workers = usable_workers(graph, workers);
        let mut pool = Pool {
            graph,
            is_wait,
            countdown: graph.countdown(),
            released: graph.roots().collect(),
            workers: vec![Worker::default(); workers as usize + 1],
            outside: workers,
            idle: (1..workers).rev().collect(),
            victims: Vec::new(),
            agenda: Agenda::default(),
            random: Random::new(self.seed),
            schedule: Schedule::blank(graph),
            steals: 0,
        };
        pool.take_released(None, 0, 0.0);
        pool.send_thieves(self.steal_cost);
        while let Some((now, item)) = pool.agenda.pop() {
            match item.checked_sub(pool.outside) {
                Some(wait) => pool.finish(wait, pool.outside, now),
                None => pool.end_activity(item, now),
            }
            pool.send_thieves(now + self.steal_cost);
        }
        Simulation {
            schedule: pool.schedule,
            steals: pool.steals,
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Activity {
    #[default]
    Idle,
    Running(Task),
    Robbing(u32),
}

#[derive(Clone, Copy)]
struct Entry {
    task: Task,
    /// The task whose end made it ready, if any.
    releaser: Option<Task>,
}

#[derive(Clone, Default)]
struct Worker {
    activity: Activity,
    deque: VecDeque<Entry>,
    /// How many thieves are on their way here.
    thieves: usize,
    /// Whether this worker is among the pool's `victims`.
    listed: bool,
}

impl Worker {
    fn has_spare_work(&self) -> bool {
        self.deque.len() > self.thieves
    }
}

struct Pool<'a, W> {
    graph: &'a TaskGraph,
    is_wait: W,
    countdown: Countdown<'a>,
    /// The tasks that have just become ready.
    released: Vec<Task>,
    workers: Vec<Worker>,
    /// The last of `workers` runs nothing. Its deque holds what waits have released.
    outside: u32,
    idle: Vec<u32>,
    /// Every worker with spare work, and some that have run out since they were listed.
    victims: Vec<u32>,
    /// When each worker's activity ends, and each wait, which is listed as `outside` + its task.
    agenda: Agenda,
    random: Random,
    schedule: Schedule,
    steals: usize,
}

impl<W: Fn(Task) -> bool> Pool<'_, W> {
    fn end_activity(&mut self, id: u32, now: f64) {
        match std::mem::take(&mut self.workers[id as usize].activity) {
            Activity::Running(task) => self.finish(task, id, now),
            Activity::Robbing(victim) => self.steal(id, victim, now),
            Activity::Idle => unreachable!("idle workers are not on the agenda"),
        }
    }

    fn finish(&mut self, task: Task, id: u32, now: f64) {
        self.schedule.makespan = now;
        self.countdown.finish(task, |next| self.released.push(next));
        self.take_released(Some(task), id, now);
    }

    fn take_released(&mut self, releaser: Option<Task>, id: u32, now: f64) {
        let (worker, can_run) = (&mut self.workers[id as usize], id != self.outside);
        let mut next = None;
        for task in self.released.drain(..) {
            if (self.is_wait)(task) {
                (self.agenda).push(now + self.graph.cost(task), self.outside + task);
            } else if can_run && next.is_none() {
                next = Some(task);
            } else {
                worker.deque.push_back(Entry { task, releaser });
            }
        }
        if can_run {
            let next = next.or_else(|| Some(worker.deque.pop_back()?.task));
            self.carry_on(id, next, now);
        }
        self.offer_work(id);
    }

    fn steal(&mut self, thief: u32, victim: u32, now: f64) {
        let mut kept = std::mem::take(&mut self.workers[thief as usize].deque);
        let victim = &mut self.workers[victim as usize];
        victim.thieves -= 1;
        let batch = (victim.deque.len() / 2).min(MAX_BATCH);
        let loot = victim.deque.pop_front();
        if let Some(oldest) = loot {
            let is_sibling = |entry: &mut Entry| entry.releaser == oldest.releaser;
            kept.extend((1..batch).map_while(|_| victim.deque.pop_front_if(is_sibling)));
            self.steals += 1;
        }
        self.workers[thief as usize].deque = kept;
        self.carry_on(thief, loot.map(|entry| entry.task), now);
        self.offer_work(thief);
    }

    fn offer_work(&mut self, id: u32) {
        let worker = &mut self.workers[id as usize];
        if worker.has_spare_work() && !std::mem::replace(&mut worker.listed, true) {
            self.victims.push(id);
        }
    }

    fn carry_on(&mut self, id: u32, task: Option<Task>, start: f64) {
        let Some(task) = task else {
            return self.idle.push(id);
        };
        self.schedule.placements[task as usize] = Placement { worker: id, start };
        self.agenda.push(start + self.graph.cost(task), id);
        self.workers[id as usize].activity = Activity::Running(task);
    }

    fn send_thieves(&mut self, arrival: f64) {
        while let Some(&thief) = self.idle.last()
            && !self.victims.is_empty()
        {
            let pick = self.random.below(self.victims.len());
            let id = self.victims[pick];
            let victim = &mut self.workers[id as usize];
            if victim.has_spare_work() {
                victim.thieves += 1;
                self.idle.pop();
                self.workers[thief as usize].activity = Activity::Robbing(id);
                self.agenda.push(arrival, thief);
            } else {
                victim.listed = false;
                self.victims.swap_remove(pick);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn simulate(
        costs: &[f64],
        edges: &[(Task, Task)],
        workers: u32,
        steal_cost: f64,
    ) -> Simulation {
        let graph = TaskGraph::new(costs.to_vec(), edges.to_vec()).unwrap();
        let stealing = Stealing {
            steal_cost,
            seed: 1,
        };
        stealing.simulate(&graph, workers)
    }

    const JOIN: [(Task, Task); 4] = [(0, 1), (0, 2), (1, 3), (2, 3)];

    #[test]
    fn a_thief_pays_for_the_continuation_and_the_last_to_arrive_goes_on() {
        let run = simulate(&[1.0, 10.0, 10.0, 1.0], &JOIN, 2, 3.0);
        let placed = run.schedule.placements.iter().map(|p| (p.worker, p.start));
        assert!(placed.eq([(0, 0.0), (0, 1.0), (1, 4.0), (1, 14.0)]));
        assert_eq!((run.schedule.makespan, run.steals), (15.0, 1));
    }

    #[test]
    fn the_owner_keeps_what_it_reaches_before_the_thief() {
        let run = simulate(&[1.0; 4], &JOIN, u32::MAX, 100.0);
        assert_eq!((run.schedule.makespan, run.steals), (4.0, 0));
    }

    #[test]
    fn thieves_take_the_oldest_entry_and_owners_the_newest() {
        let run = simulate(&[1.0, 9.0, 1.0, 1.0], &[], 2, 0.0);
        let placed = run.schedule.placements.iter().map(|p| (p.worker, p.start));
        assert!(placed.eq([(0, 0.0), (1, 0.0), (0, 2.0), (0, 1.0)]));
    }

    #[test]
    fn one_steal_takes_half_of_a_scope() {
        let run = simulate(&[1.0; 41], &[], 2, 0.5);
        assert_eq!((run.schedule.makespan, run.steals), (21.0, 1));
    }

    #[test]
    fn a_wait_takes_no_worker_and_what_follows_it_is_stolen() {
        let graph = TaskGraph::new(vec![5.0, 4.0, 1.0], vec![(0, 2)]).unwrap();
        let stealing = Stealing {
            steal_cost: 0.5,
            seed: 1,
        };
        let run = stealing.simulate_with_waits(&graph, 1, |task| task == 0);
        assert_eq!((run.schedule.makespan, run.steals), (6.5, 1));
    }

    #[test]
    fn an_empty_graph_takes_no_time() {
        assert_eq!(simulate(&[], &[], 4, 1.0).schedule.makespan, 0.0);
    }
}
