//! Parallel regions: the work that a team shares, and the phases between its barriers.

use workspan_dag::folded::{Block, Cost, Folded, Share, SiteKind};
use workspan_trace::tool::{Origin, Position, Sieve};

use super::chunks::Chunks;
use super::task::{Task, gather};
use super::{Event, Id, Recorder, Thread};

pub const DOACROSS: [&str; 2] = [
    "Its iterations wait for each other through `ordered depend`. The profile counts those waits \
     as work and does not see the order, so its forecast for this region cannot be trusted.",
    "Measure the program with `workspan run`, or profile it as tasks with `depend` clauses.",
];

const OTHER_THREAD: &str = "a thread other than the main one began a parallel region, so the \
    program is not one fork-join graph";

/// A region that has begun.
pub struct Team {
    address: usize,
    pub call: usize,
    from: Position,
    at: Position,
    /// What its first thread goes back to.
    outer: Thread,
    /// The implicit tasks, by thread number. 0 until a thread has entered.
    members: Vec<Id>,
    /// Its earlier phases.
    pub graph: Folded,
    pub phase: Phase,
}

/// What a team has done since its last barrier.
#[derive(Default)]
pub struct Phase {
    chunks: Chunks,
    /// How many threads are at the barrier.
    arrived: usize,
    /// How many explicit tasks have not ended.
    pub unfinished: usize,
    pub has_tasks: bool,
    has_single: bool,
}

impl Team {
    pub fn size(&self) -> usize {
        self.members.len()
    }
}

impl Recorder {
    pub(super) fn fork(&mut self, thread: &mut Thread, address: usize, call: usize) -> Id {
        let from = match self.tasks.get(&thread.task) {
            Some(task) => task.position(),
            None if *thread == Thread::SERIAL => Position::ROOT,
            None => {
                self.refusal = Some(OTHER_THREAD);
                return 0;
            }
        };
        let at = (self.sites).visit(from, Origin::code(SiteKind::Parallel, address));
        if *thread == Thread::SERIAL {
            self.end_stretch(Some(at.site));
        }
        let team = Team {
            address,
            call,
            from,
            at,
            outer: std::mem::replace(thread, Thread::IDLE),
            members: Vec::new(),
            graph: Folded::default(),
            phase: Phase::default(),
        };
        let id = self.new_id();
        self.teams.insert(id, team);
        id
    }

    pub(super) fn enter(&mut self, thread: &mut Thread, team_id: Id, index: u32, size: u32) {
        let id = self.new_id();
        let Some(team) = self.teams.get_mut(&team_id) else {
            return;
        };
        team.members.resize(size.max(index + 1) as usize, 0);
        team.members[index as usize] = id;
        self.tasks.insert(id, Task::new(team_id, team.at, (id, 0)));
        self.widest_team = self.widest_team.max(size);
        *thread = Thread::running(id);
    }

    pub(super) fn join(&mut self, thread: &mut Thread) {
        let Some(id) = self.tasks.get(&thread.member).map(|member| member.team) else {
            return;
        };
        self.end_phase(id);
        let Some(mut team) = self.teams.remove(&id) else {
            return;
        };
        for member in &team.members {
            self.tasks.remove(member);
        }
        self.count_call(team.from, team.at, &team.graph);
        *thread = team.outer;
        if let Some(task) = self.tasks.get_mut(&thread.task) {
            task.append(team.graph, self.budget.grain);
        } else {
            self.program.then(&mut team.graph, self.budget.grain);
            self.serial.1 = Some(team.at.site);
        }
    }

    /// Handles the events of loops, `single`s and barriers.
    pub(super) fn share_work(&mut self, id: Id, event: Event<'_>) {
        let Some(task) = self.tasks.get_mut(&id) else {
            return;
        };
        let Some(team) = self.teams.get_mut(&task.team) else {
            return;
        };
        if matches!(event, Event::Lap | Event::Combined) {
            return;
        }
        let last_chunk = task.chunk.take();
        if last_chunk.is_some() || matches!(event, Event::Barrier(_)) {
            self.locks.restart(&mut task.holder);
        }
        let (is_shared, work) = (team.size() > 1, task.work.take());
        let chunk = |number, key| is_shared.then(|| ((number, key), Block::default()));
        match event {
            Event::Loop(address) => {
                // gcc's `parallel for` tells only the first thread where it is.
                let address = if [0, team.call].contains(&address) {
                    team.address
                } else {
                    address
                };
                let origin = Origin::code(SiteKind::Loop, address);
                task.work = Some(self.sites.visit(task.home, origin));
                task.constructs += 1;
            }
            Event::Chunk(key) => {
                task.work = work;
                task.chunk = chunk(task.constructs, key);
                if let Some(at) = work {
                    *self.chunk_counts.entry(at.site).or_default() += 1;
                }
            }
            Event::Single(is_executor) => {
                task.constructs += 1;
                task.chunk = chunk(task.constructs, 0).filter(|_| is_executor);
                team.phase.has_single = true;
            }
            Event::Barrier(_) => {
                (task.is_waiting, task.constructs) = (true, 0);
                team.phase.arrived += 1;
            }
            Event::BarrierDone => task.is_waiting = false,
            _ => {}
        }
        if let Some((key, chunk)) = last_chunk {
            team.phase.chunks.add(key, chunk);
        }
        // The first thread to leave a barrier finds all there. Later ones find the next phase.
        let is_over = team.phase.arrived == team.size() && team.phase.unfinished == 0;
        if is_over && matches!(event, Event::BarrierDone) {
            let team = task.team;
            self.end_phase(team);
        }
    }

    fn end_phase(&mut self, id: Id) {
        let Some(team) = self.teams.get_mut(&id) else {
            return;
        };
        let (grain, is_outermost) = (self.budget.grain, team.outer == Thread::SERIAL);
        let mut phase = std::mem::take(&mut team.phase);
        let graph_of = |id| Some(self.tasks.get_mut(id)?.end_phase(grain));
        let graphs = Vec::from_iter(team.members.iter().filter_map(graph_of));
        // Threads of different inner teams meet at the same locks.
        let lock = is_outermost.then(|| self.locks.end_phase()).flatten();
        let mut threads = Vec::from_iter(graphs.iter().map(|graph| graph.total().clone()));
        if threads.iter().all(|thread| thread.cost().strands == 0.0) {
            return;
        }
        let is_alone = graphs.len() == 1;
        let keeps_shape = (phase.has_tasks && !is_alone)
            || (is_alone && threads[0].cost().span < 0.99 * threads[0].cost().work);
        let mut graph = if keeps_shape {
            let mut all = None;
            let mut dealt = vec![Block::default(); graphs.len()];
            phase.chunks.deal(&mut dealt);
            let others = dealt.into_iter().chain(lock).map(Folded::from);
            let others = others.filter(|graph| graph.total().cost() != Cost::default());
            (graphs.into_iter().chain(others)).for_each(|graph| gather(&mut all, graph, grain));
            all.unwrap_or_default()
        } else {
            if is_outermost {
                if phase.has_single {
                    // Which thread ran it, and so what each has left, differs between runs.
                    threads.sort_by(|a, b| a.cost().work.total_cmp(&b.cost().work));
                }
                for block in threads.iter_mut().chain(phase.chunks.repeatable()) {
                    hold_to_ceiling(block, &mut self.sieve);
                    self.shape = self.shape.wrapping_mul(31).wrapping_add(1);
                }
            }
            phase.chunks.deal(&mut threads);
            in_lockstep(&threads, lock.filter(|_| !is_alone)).into()
        };
        team.graph.then(&mut graph, grain);
    }
}

fn hold_to_ceiling(block: &mut Block, sieve: &mut Sieve) {
    let work = block.cost().work;
    let allowed = sieve.pass(work);
    if allowed < work {
        *block = block.map(|Share { cost, .. }| Cost {
            work: cost.work * allowed / work,
            span: cost.span * allowed / work,
            ..cost
        });
    }
}

/// One block for threads that start together and cannot take work from each other.
///
/// Its span is the slowest thread's. Each context has its mean for a thread of that, and the rest
/// goes to those that the slowest thread had more of. So the block, and any that it is folded
/// into, takes just its span on as many workers.
fn in_lockstep(threads: &[Block], lock: Option<Block>) -> Block {
    let mut all = Block::default();
    (threads.iter().chain(&lock)).for_each(|thread| all.beside(thread));
    let size = threads.len() as f64;
    // The barrier is a tree, in which each level wakes another CPU.
    all.steals += size.log2().ceil();
    let excess = |cost: Cost| (cost.span - cost.work / size).max(0.0);
    let blamed: f64 = all.shares().map(|share| excess(share.cost)).sum();
    let imbalance = excess(all.cost());
    if imbalance == 0.0 {
        return all;
    }
    all.map(|Share { cost, .. }| Cost {
        span: cost.work / size + imbalance * excess(cost) / blamed,
        ..cost
    })
}
