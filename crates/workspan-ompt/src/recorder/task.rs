//! One task's graph, with the children that it has waited for.

use std::mem::take;

use workspan_dag::folded::{Block, Cost, Folded};
use workspan_trace::tool::Position;

use super::Id;
use super::chunks::Key;
use super::dependences::{Edges, Table};
use super::locks::Holder;

/// A task, and which of its frames.
pub type FrameId = (Id, usize);

/// A task's body, or a task group in it: `done`, and then `body` beside `children`.
///
/// A child begins with a wait as long as the path from the start of `body` to its own start.
#[derive(Default)]
pub struct Frame {
    /// Up to the last wait for all children.
    done: Folded,
    pub body: Folded,
    pub children: Option<Folded>,
    pub unfinished: u32,
    pub table: Table,
    /// In a group or an implicit task: descendants that their parents did not wait for. They wait
    /// from the start of `done`.
    pub orphans: Option<Folded>,
}

impl Frame {
    fn sync(&mut self, grain: f64) {
        if let Some(mut children) = self.children.take() {
            self.body.beside(&mut children, grain);
        }
        self.done.then(&mut take(&mut self.body), grain);
        self.table = Table::default();
    }

    /// Its whole graph, once all its descendants have ended.
    pub fn close(mut self, grain: f64) -> Folded {
        self.sync(grain);
        if let Some(orphans) = &mut self.orphans {
            self.done.beside(orphans, grain);
        }
        self.done
    }
}

/// Adds `graph` to `others`, beside them.
pub fn gather(others: &mut Option<Folded>, mut graph: Folded, grain: f64) {
    match others {
        Some(others) => others.beside(&mut graph, grain),
        None => *others = Some(graph),
    }
}

/// `graph`, after a wait.
pub fn delayed(wait: Block, mut graph: Folded, grain: f64) -> Folded {
    let mut delayed = Folded::from(wait);
    delayed.then(&mut graph, grain);
    delayed
}

/// How an explicit task came to be.
pub struct Birth {
    pub parent: FrameId,
    pub from: Position,
    pub is_deferred: bool,
    /// The path from the start of its parent's `body` to its spawn.
    pub wait: Block,
}

/// An implicit or an explicit task.
pub struct Task {
    pub team: Id,
    /// Where its region or its spawn is.
    pub home: Position,
    /// The loop that it is in.
    pub work: Option<Position>,
    /// How many loops and `single`s it has reached in this phase.
    pub constructs: u32,
    /// The chunk that it is running, which is kept out of its own graph.
    pub chunk: Option<(Key, Block)>,
    /// The address of its latest task loop.
    pub taskloop: usize,
    /// Whether its strands are only the runtime's waiting.
    pub is_waiting: bool,
    pub holder: Holder,
    /// Absent from an implicit task, and from one that has ended but whose children have not.
    pub birth: Option<Birth>,
    pub has_ended: bool,
    pub edges: Edges,
    /// The tasks that it waits for itself.
    pub awaited: Edges,
    /// The frame that its orphans go to.
    pub guardian: FrameId,
    /// The path from the start of that frame to the start of its parent's `body`; once it has
    /// ended, to the start of its own.
    pub origin: Block,
    pub own: Frame,
    groups: Vec<Frame>,
}

impl Task {
    pub fn new(team: Id, home: Position, guardian: FrameId) -> Box<Self> {
        Box::new(Self {
            team,
            home,
            work: None,
            constructs: 0,
            chunk: None,
            taskloop: 0,
            is_waiting: false,
            holder: Holder::default(),
            birth: None,
            has_ended: false,
            edges: Edges::default(),
            awaited: Edges::default(),
            guardian,
            origin: Block::default(),
            own: Frame::default(),
            groups: Vec::new(),
        })
    }

    /// Where its strands belong.
    pub fn position(&self) -> Position {
        self.holder.position().or(self.work).unwrap_or(self.home)
    }

    /// The number of its innermost frame.
    pub fn depth(&self) -> usize {
        self.groups.len()
    }

    pub fn frame(&mut self, depth: usize) -> &mut Frame {
        let group = depth.checked_sub(1).and_then(|i| self.groups.get_mut(i));
        group.unwrap_or(&mut self.own)
    }

    pub fn innermost(&mut self) -> &mut Frame {
        self.frame(self.depth())
    }

    pub fn add_strand(&mut self, context: u32, time: f64, grain: f64) {
        self.holder.clock += time;
        match &mut self.chunk {
            Some((_, chunk)) => chunk.add(context, Cost::strand(time)),
            None => self.innermost().body.add_strand(context, time, grain),
        }
    }

    /// Appends what has run in its place: a nested region, or a child that was not deferred.
    pub fn append(&mut self, mut graph: Folded, grain: f64) {
        self.holder.clock += graph.total().cost().span;
        match &mut self.chunk {
            Some((_, chunk)) => chunk.then(graph.total()),
            None => self.innermost().body.then(&mut graph, grain),
        }
    }

    /// Makes its chunk, if it has one, a part of its own graph. Returns the chunk's key.
    pub fn keep_chunk(&mut self, grain: f64) -> Option<Key> {
        let (key, chunk) = self.chunk.take()?;
        self.innermost().body.then(&mut chunk.into(), grain);
        Some(key)
    }

    /// A new child of the task `id`, which is this one. `at` is where it is spawned.
    pub fn child(&mut self, id: Id, at: Position, is_deferred: bool, grain: f64) -> Box<Self> {
        let (parent, from) = ((id, self.depth()), self.position());
        let is_guardian = self.depth() > 0 || self.birth.is_none();
        let guardian = if is_guardian { parent } else { self.guardian };
        let mut child = Self::new(self.team, at, guardian);
        child.taskloop = self.taskloop;
        if !is_guardian {
            child.origin = self.path_to_start();
        }
        let frame = self.innermost();
        if is_deferred && frame.unfinished == 0 && frame.children.is_none() {
            // All so far is in series with the child, which is more exact than a wait.
            frame.sync(grain);
        }
        frame.unfinished += 1;
        child.origin.wait_for(frame.done.total());
        let mut wait = Block::default();
        wait.wait_for(frame.body.total());
        wait.steals += f64::from(is_deferred);
        child.birth = Some(Birth {
            parent,
            from,
            is_deferred,
            wait,
        });
        child
    }

    /// The path from the start of its guardian to its own start.
    fn path_to_start(&self) -> Block {
        let mut path = self.origin.clone();
        (self.birth.iter()).for_each(|birth| path.wait_for(&birth.wait));
        path
    }

    /// Its dependences are met, and it runs.
    pub fn start(&mut self) {
        if let Some(birth) = &mut self.birth {
            self.edges.wait(&mut birth.wait);
        }
    }

    /// Ends an explicit task. Returns its graph, without the children that it has not waited for.
    pub fn end(&mut self, grain: f64) -> Option<(Birth, Folded)> {
        self.origin = self.path_to_start();
        let birth = self.birth.take()?;
        self.has_ended = true;
        self.origin.wait_for(self.own.done.total());
        let mut graph = take(&mut self.own.done);
        graph.then(&mut take(&mut self.own.body), grain);
        Some((birth, graph))
    }

    /// Its children have ended.
    pub fn sync(&mut self, grain: f64) {
        self.is_waiting = false;
        self.innermost().sync(grain);
    }

    pub fn resume_after_dependences(&mut self, grain: f64) {
        self.is_waiting = false;
        let mut wait = Block::default();
        take(&mut self.awaited).wait(&mut wait);
        if wait.wait > 0.0 {
            self.innermost().body.beside(&mut wait.into(), grain);
        }
    }

    pub fn begin_group(&mut self) {
        self.groups.push(Frame::default());
    }

    pub fn end_group(&mut self, grain: f64) {
        self.is_waiting = false;
        if let Some(group) = self.groups.pop() {
            self.innermost().body.then(&mut group.close(grain), grain);
        }
    }

    /// Its frames around the innermost.
    pub fn outer_frames(&self) -> impl Iterator<Item = &Frame> {
        [&self.own]
            .into_iter()
            .chain(&self.groups)
            .take(self.depth())
    }

    pub fn has_children_outside_group(&self) -> bool {
        (self.outer_frames()).any(|frame| frame.unfinished > 0 || frame.children.is_some())
    }

    /// The graph of an implicit task's phase. A barrier may lie inside groups, which stay open.
    pub fn end_phase(&mut self, grain: f64) -> Folded {
        let depth = self.depth();
        let is_waiting = self.is_waiting;
        (0..depth).for_each(|_| self.end_group(grain));
        (0..depth).for_each(|_| self.begin_group());
        self.is_waiting = is_waiting;
        take(&mut self.own).close(grain)
    }

    pub fn graphs(&mut self) -> impl Iterator<Item = &mut Folded> {
        let frames = [&mut self.own].into_iter().chain(&mut self.groups);
        frames.flat_map(|frame| {
            let tasks = frame.children.iter_mut().chain(&mut frame.orphans);
            tasks.chain([&mut frame.done, &mut frame.body])
        })
    }
}
