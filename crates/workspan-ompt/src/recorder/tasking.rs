//! Explicit tasks, from their spawn until their graphs are handed on.

use workspan_dag::folded::SiteKind;
use workspan_trace::tool::Origin;

use super::task::{delayed, gather};
use super::{Access, Id, Recorder, Thread};

pub const ACROSS_GROUP: [&str; 2] = [
    "Code inside a `taskgroup` may wait for tasks from before the group. The profile does not \
     follow that, so the span may be too short.",
    "Wait for the earlier tasks before the group begins.",
];

const TASKS_IN_CHUNK: [&str; 2] = [
    "A dynamically scheduled loop spawns tasks. Its iterations count as they fell to the threads \
     on this machine's CPUs, so the span may be too long.",
    "Profile it with `schedule(static)`, or as a `taskloop`.",
];

impl Recorder {
    pub(super) fn spawn(&mut self, thread: Thread, address: usize, deferred: bool) -> Id {
        let (id, grain) = (self.new_id(), self.budget.grain);
        let Some(parent) = self.tasks.get_mut(&thread.task) else {
            return 0;
        };
        let address = if address == 0 {
            parent.taskloop
        } else {
            address
        };
        let at = (self.sites).visit(parent.position(), Origin::code(SiteKind::Spawn, address));
        let kept_loop = parent.keep_chunk(grain).and(parent.work);
        let child = parent.child(thread.task, at, deferred, grain);
        if let Some(team) = self.teams.get_mut(&child.team) {
            team.phase.has_tasks = true;
            team.phase.unfinished += 1;
        }
        self.tasks.insert(id, child);
        if let Some(at) = kept_loop {
            self.caveat(at.site, TASKS_IN_CHUNK);
        }
        id
    }

    pub(super) fn depend(&mut self, thread: Thread, child: Id, accesses: &[(usize, Access)]) {
        let Some(parent) = self.tasks.get_mut(&thread.task) else {
            return;
        };
        let edges = parent.innermost().table.add(accesses);
        let crosses = parent.outer_frames().any(|frame| !frame.table.is_empty());
        let site = parent.home.site;
        if child == 0 {
            parent.awaited = edges;
        } else if let Some(child) = self.tasks.get_mut(&child) {
            child.edges = edges;
        }
        if crosses {
            self.caveat(site, ACROSS_GROUP);
        }
    }

    pub(super) fn switch(&mut self, thread: &mut Thread, ended: Option<Id>, next: Id) {
        if let Some(id) = ended {
            self.end_task(id);
        }
        thread.task = if next == 0 { thread.member } else { next };
        if let Some(task) = self.tasks.get_mut(&thread.task) {
            task.start();
        }
    }

    fn end_task(&mut self, id: Id) {
        let grain = self.budget.grain;
        let Some(task) = self.tasks.get_mut(&id) else {
            return;
        };
        let Some((birth, mut graph)) = task.end(grain) else {
            return;
        };
        self.locks.restart(&mut task.holder);
        if let Some(team) = self.teams.get_mut(&task.team) {
            team.phase.unfinished -= 1;
        }
        let (home, edges) = (task.home, std::mem::take(&mut task.edges));
        self.count_call(birth.from, home, &graph);
        if birth.is_deferred {
            graph = delayed(birth.wait, graph, grain);
            edges.finish(graph.total());
        }
        let (parent_id, depth) = birth.parent;
        if let Some(parent) = self.tasks.get_mut(&parent_id) {
            let frame = parent.frame(depth);
            frame.unfinished = frame.unfinished.saturating_sub(1);
            match birth.is_deferred {
                true => gather(&mut frame.children, graph, grain),
                false => parent.append(graph, grain),
            }
        }
        self.retire(id);
        self.retire(parent_id);
    }

    /// Forgets a task once it and its children have ended. Those that it never waited for go to
    /// its guardian.
    fn retire(&mut self, id: Id) {
        let is_over = (self.tasks.get(&id)).is_some_and(|t| t.has_ended && t.own.unfinished == 0);
        if is_over
            && let Some(task) = self.tasks.remove(&id)
            && let Some(children) = task.own.children
            && let Some(guardian) = self.tasks.get_mut(&task.guardian.0)
        {
            let grain = self.budget.grain;
            let orphans = &mut guardian.frame(task.guardian.1).orphans;
            gather(orphans, delayed(task.origin, children, grain), grain);
        }
    }
}
