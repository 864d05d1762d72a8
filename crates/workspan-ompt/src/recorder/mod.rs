//! From the timed events of many threads to one folded graph.
//!
//! The program is a series of serial stretches and parallel regions. A region is a series of
//! *phases*, each of which ends at a barrier.

#![forbid(unsafe_code)]

mod chunks;
mod dependences;
mod event;
mod locks;
mod task;
mod tasking;
mod team;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use workspan_dag::folded::{Caveat, Folded, Recording, SiteKind, Stretch};
use workspan_trace::repeats::{LongStrands, NOISE_OF_ONE_RUN, Run};
use workspan_trace::tool::{Budget, Origin, Position, Sieve, Sites};

pub use dependences::Access;
pub use event::Event;
use locks::Locks;
use task::Task;
use team::Team;

/// Names a task or a team. None is used twice, so a late event for one that is gone finds nothing.
pub type Id = u64;

/// What a thread is running.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Thread {
    task: Id,
    /// Its implicit task in its innermost team.
    member: Id,
}

impl Thread {
    /// One that OpenMP has given nothing to run.
    pub const IDLE: Self = Self::running(0);
    /// The main thread, outside all regions.
    pub const SERIAL: Self = Self::running(1);

    const fn running(task: Id) -> Self {
        Self { task, member: task }
    }
}

/// The state of one recording.
pub struct Recorder {
    program: Folded,
    /// The time since the last outermost region, and that region's site.
    serial: (f64, Option<u32>),
    tasks: BTreeMap<Id, Box<Task>>,
    teams: BTreeMap<Id, Team>,
    last_id: Id,
    locks: Locks,
    sites: Sites,
    /// For each dynamic loop's site. Its visits would count the threads that got none.
    chunk_counts: BTreeMap<u32, u64>,
    budget: Budget,
    /// How many more events pass before the budget is checked.
    unchecked: usize,
    sieve: Sieve,
    /// A hash of what has passed the sieve, without its times.
    shape: u64,
    widest_team: u32,
    caveats: Vec<Caveat>,
    refusal: Option<&'static str>,
}

impl Recorder {
    /// No part of the graph will be given more time than it has in `ceiling`.
    pub fn new(ceiling: Option<LongStrands>) -> Self {
        Self {
            program: Folded::default(),
            serial: (0.0, None),
            tasks: BTreeMap::new(),
            teams: BTreeMap::new(),
            last_id: Thread::SERIAL.task,
            locks: Locks::default(),
            sites: Sites::default(),
            chunk_counts: BTreeMap::new(),
            budget: Budget::default(),
            unchecked: 0,
            sieve: Sieve::new(ceiling),
            shape: 0,
            widest_team: 1,
            caveats: Vec::new(),
            refusal: None,
        }
    }

    /// Takes in a strand of `time` seconds and the event that ended it. Returns the team or the
    /// task that the event made, or else 0.
    pub fn event(&mut self, thread: &mut Thread, time: f64, event: Event<'_>) -> Id {
        if let Event::Ready = event {
            return 0;
        }
        if *thread == Thread::SERIAL {
            self.serial.0 += time;
        } else {
            self.strand(thread.task, time, event);
        }
        self.keep_to_budget();
        match event {
            Event::Fork { address, call } => return self.fork(thread, address, call),
            Event::Enter { team, index, size } => self.enter(thread, team, index, size),
            Event::Join => self.join(thread),
            Event::Unsupported(reason) => self.refusal = Some(reason),
            Event::Spawn { address, deferred } => return self.spawn(*thread, address, deferred),
            Event::Depend(task, accesses) => self.depend(*thread, task, accesses),
            Event::Switch { ended, next } => self.switch(thread, ended, next),
            _ => self.within_task(thread.task, event),
        }
        0
    }

    /// Ends the last strand. The recording's `workers` is the size of the widest team.
    pub fn finish(mut self, thread: Thread, time: f64, probe: f64) -> Result<Run, &'static str> {
        if let Some(reason) = self.refusal {
            return Err(reason);
        }
        if thread != Thread::SERIAL {
            return Err("the program exited inside a parallel region, or from another thread");
        }
        self.serial.0 += time;
        self.end_stretch(None);
        self.budget.enforce(&mut [&mut self.program]);
        self.sum_up_leaves();
        let recording = Recording {
            workers: Some(self.widest_team),
            runs: 1,
            merged: false,
            noise: NOISE_OF_ONE_RUN,
            probe,
            sites: self.sites.sites,
            contexts: self.sites.contexts,
            locks: self.locks.busiest_by_site(),
            caveats: self.caveats,
            graph: self.program,
        };
        let strands = self.sieve.finish(self.shape);
        Ok(Run { recording, strands })
    }

    fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn strand(&mut self, id: Id, time: f64, end: Event<'_>) {
        let Some(task) = self.tasks.get_mut(&id) else {
            return;
        };
        let team = self.teams.get(&task.team);
        let mut at = task.position();
        match end {
            Event::Acquired { .. } => return,
            // In a team, only the runtime runs between the last barrier and the end.
            Event::Leave if team.is_some_and(|team| team.size() > 1) => return,
            Event::Combined => {}
            _ if task.is_waiting => return,
            // gcc inlines static loops, and leaves only their barriers to tell them apart.
            Event::Barrier(address) if address != 0 && team.is_some_and(|t| t.call != address) => {
                at = self
                    .sites
                    .visit(at, Origin::code(SiteKind::Barrier, address));
            }
            _ => {}
        }
        task.add_strand(at.context, time, self.budget.grain);
    }

    /// Handles an event that leaves the thread in the same task.
    fn within_task(&mut self, id: Id, event: Event<'_>) {
        let Some(task) = self.tasks.get_mut(&id) else {
            return;
        };
        let (grain, site) = (self.budget.grain, task.home.site);
        match event {
            Event::Wait | Event::Leave => task.is_waiting = true,
            Event::Acquired { lock, address } => {
                let origin = Origin::code(SiteKind::Lock, address);
                let at = self.sites.visit(task.position(), origin);
                self.locks.acquire(&mut task.holder, lock, at);
            }
            Event::Released(lock) => self.locks.release(&mut task.holder, lock, task.home),
            Event::Taskloop(address) => task.taskloop = address,
            Event::Group => task.begin_group(),
            Event::GroupDone => task.end_group(grain),
            Event::DependencesDone => task.resume_after_dependences(grain),
            Event::ChildrenDone => {
                task.sync(grain);
                if task.has_children_outside_group() {
                    self.caveat(site, tasking::ACROSS_GROUP);
                }
            }
            Event::Doacross => self.caveat(site, team::DOACROSS),
            _ => self.share_work(id, event),
        }
    }

    /// Ends the serial stretch where the site `before` begins.
    fn end_stretch(&mut self, before: Option<u32>) {
        let (time, after) = std::mem::take(&mut self.serial);
        let origin = Origin::serial(Stretch {
            within: None,
            after,
            before,
        });
        let at = self.sites.visit(Position::ROOT, origin);
        let time = self.sieve.pass(time);
        self.program.add_strand(at.context, time, self.budget.grain);
    }

    /// Counts a call of the site at `at`, unless it is inside another.
    fn count_call(&mut self, from: Position, at: Position, call: &Folded) {
        // A context comes after its parent, unless recursion has led back to it.
        if from.context == Position::ROOT.context || at.context > from.context {
            self.sites.enter(at.site);
            self.sites.leave(at.site, call.total());
        }
    }

    /// Loops, barriers and locks have no one thread's call to measure. All their strands are one.
    fn sum_up_leaves(&mut self) {
        for (&site, &chunks) in &self.chunk_counts {
            self.sites.sites[site as usize].visits = chunks;
        }
        for share in self.program.total().shares() {
            let site = self.sites.contexts[share.context as usize].site;
            let site = &mut self.sites.sites[site as usize];
            if let SiteKind::Loop | SiteKind::Barrier | SiteKind::Lock = site.kind {
                // A loop's visits are its splits, which are one fewer than its pieces.
                site.visits -= u64::from(site.kind == SiteKind::Loop && site.calls == 0);
                site.calls = 1;
                site.total += share.cost;
            }
        }
    }

    fn keep_to_budget(&mut self) {
        if self.unchecked == 0 {
            let tasks = self.tasks.values_mut().flat_map(|task| task.graphs());
            let teams = self.teams.values_mut().map(|team| &mut team.graph);
            let mut graphs = Vec::from_iter(tasks.chain(teams).chain([&mut self.program]));
            self.budget.check(&mut graphs);
            self.unchecked = 1024 + 4 * graphs.len();
        }
        self.unchecked -= 1;
    }

    /// Notes, once for each site, what happened and what to do about it.
    fn caveat(&mut self, site: u32, [text, next_step]: [&str; 2]) {
        if !(self.caveats.iter()).any(|known| known.site == Some(site) && known.text == text) {
            self.caveats.push(Caveat {
                site: Some(site),
                text: text.into(),
                next_step: next_step.into(),
            });
        }
    }
}
