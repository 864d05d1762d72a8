//! From a stream of timed events to a folded graph. No clock is read here.

use workspan_dag::folded::{Block, Cost, Folded, Recording, SiteKind, Stretch};

use crate::budget::Budget;
use crate::sites::{Caller, Line, Origin, Position, Sites};

/// What ends a strand.
#[derive(Debug, Clone, Copy)]
pub enum Event {
    /// A `join` begins its first closure.
    Join(Caller),
    /// A loop begins the first half of a range.
    Split(Caller),
    /// The same, for a loop that is known only by its line.
    SplitAt(&'static Line),
    /// The innermost join or split goes on to its second closure.
    Second,
    /// A named region begins.
    Region(Caller, &'static str),
    /// A scope begins its body.
    Scope(Caller),
    /// A task is spawned into an open scope, which is counted from the outermost.
    Spawn {
        caller: Caller,
        scope: u32,
        ticket: u32,
    },
    /// The innermost scope's body has ended.
    Sync,
    /// The task with this ticket begins.
    Task(u32),
    /// The innermost join, split, region, scope or task ends.
    Leave,
}

#[derive(Clone, Copy)]
enum Role {
    First,
    /// The frame below holds the first closure.
    Second,
    /// The program, or a region of it outside all parallel constructs. It knows its last site.
    Serial(Option<u32>),
    /// A region inside a parallel construct.
    Region,
    Body,
    /// A scope that only runs its tasks. The time between them is charged to the next one.
    Syncing(f64),
    /// A task of this open scope.
    Task(usize),
}

/// Something that has begun and not ended, with its graph so far.
struct Frame {
    role: Role,
    at: Position,
    graph: Folded,
}

impl Frame {
    fn end_scope(&mut self, scope: Option<OpenScope>, grain: f64) {
        if let Some(mut tasks) = scope.and_then(|scope| scope.tasks) {
            self.graph.beside(&mut tasks, grain);
        }
        if let Role::Syncing(time) = self.role {
            self.graph.add_strand(self.at.context, time, grain);
        }
    }
}

struct OpenScope {
    frame: usize,
    tasks: Option<Folded>,
}

struct Pending {
    scope: usize,
    at: Position,
    wait: Block,
}

/// Builds the graph.
pub struct Folder {
    frames: Vec<Frame>,
    scopes: Vec<OpenScope>,
    /// By ticket.
    pending: Vec<Option<Pending>>,
    sites: Sites,
    budget: Budget,
    /// A hash of the events without their times: equal for runs with one graph.
    pub shape: u64,
}

impl Folder {
    pub fn new() -> Self {
        let program = Frame {
            role: Role::Serial(None),
            at: Position::ROOT,
            graph: Folded::default(),
        };
        Self {
            frames: vec![program],
            scopes: Vec::new(),
            pending: Vec::new(),
            sites: Sites::default(),
            budget: Budget::default(),
            shape: 0,
        }
    }

    /// Takes in a strand of `time` seconds and the event that ended it.
    #[inline]
    pub fn event(&mut self, time: f64, event: Event) {
        let mark = match event {
            Event::Join(caller) => self.enter(time, Origin::call(SiteKind::Join, caller)),
            Event::Split(caller) => self.enter(time, Origin::call(SiteKind::Loop, caller)),
            Event::SplitAt(line) => self.enter(time, Origin::line(line)),
            Event::Scope(caller) => self.enter(time, Origin::call(SiteKind::Scope, caller)),
            Event::Region(caller, name) => {
                let call = Origin::call(SiteKind::Region, caller);
                self.enter(time, Origin { name, ..call })
            }
            Event::Second => self.second(time),
            Event::Spawn {
                caller,
                scope,
                ticket,
            } => self.spawn(time, caller, scope as usize, ticket as usize),
            Event::Sync => self.sync(time),
            Event::Task(ticket) => self.task(time, ticket as usize),
            Event::Leave => self.leave(time),
        };
        self.shape =
            (self.shape.rotate_left(5) ^ u64::from(mark)).wrapping_mul(0x517c_c1b7_2722_0a95);
    }

    /// Coarsens the graph if it has outgrown its budget.
    pub fn keep_to_budget(&mut self) {
        let (budget, mut graphs) = self.graphs();
        budget.check(&mut graphs);
    }

    /// The index of the site at `origin`, which need not have been visited.
    pub fn site(&mut self, origin: Origin) -> u32 {
        self.sites.site(origin)
    }

    /// Ends the last strand and all that is still open.
    pub fn finish(mut self, time: f64) -> Recording {
        self.strand(time, None);
        while self.frames.len() > 1 {
            self.close();
        }
        self.budget.enforce(&mut [&mut self.frames[0].graph]);
        Recording {
            graph: std::mem::take(&mut self.frames[0].graph),
            sites: self.sites.sites,
            contexts: self.sites.contexts,
            ..Recording::default()
        }
    }

    fn graphs(&mut self) -> (&mut Budget, Vec<&mut Folded>) {
        let tasks = self.scopes.iter_mut().flat_map(|scope| &mut scope.tasks);
        let frames = self.frames.iter_mut().map(|frame| &mut frame.graph);
        (&mut self.budget, frames.chain(tasks).collect())
    }

    #[inline]
    fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the program's own frame")
    }

    /// Adds a strand to the innermost frame. It ends where the site `before` begins.
    #[inline(always)]
    fn strand(&mut self, time: f64, before: Option<u32>) {
        let grain = self.budget.grain;
        let frame = self.top();
        match &mut frame.role {
            &mut Role::Serial(after) => self.serial_strand(time, after, before),
            Role::Syncing(between_tasks) => *between_tasks += time,
            _ => frame.graph.add_strand(frame.at.context, time, grain),
        }
    }

    #[inline(never)]
    fn serial_strand(&mut self, time: f64, after: Option<u32>, before: Option<u32>) {
        let (from, grain) = (self.top().at, self.budget.grain);
        let stretch = Stretch {
            within: (self.frames.len() > 1).then_some(from.site),
            after,
            before,
        };
        let at = self.sites.visit(from, Origin::serial(stretch));
        self.top().graph.add_strand(at.context, time, grain);
    }

    // Each of the following returns a mark for the hash of the shape.

    #[inline(always)]
    fn enter(&mut self, time: f64, origin: Origin) -> u32 {
        let Frame { role, at: from, .. } = *self.top();
        let at = self.sites.visit(from, origin);
        self.strand(time, Some(at.site));
        let role = match (origin.kind, role) {
            (SiteKind::Region, Role::Serial(_)) => Role::Serial(None),
            (SiteKind::Region, _) => Role::Region,
            (SiteKind::Scope, _) => {
                let frame = self.frames.len();
                self.scopes.push(OpenScope { frame, tasks: None });
                Role::Body
            }
            _ => Role::First,
        };
        self.sites.enter(at.site);
        self.open(role, at, 0.0);
        at.site
    }

    #[inline(always)]
    fn open(&mut self, role: Role, at: Position, steals: f64) {
        let frame = || {
            let mut start = Block::new(at.context, Cost::default());
            start.steals = steals;
            let graph = start.into();
            Frame { role, at, graph }
        };
        // Seeing that `push` cannot grow, the compiler builds the frame in place: a fifth faster.
        self.frames.reserve(1);
        if self.frames.len() < self.frames.capacity() {
            self.frames.push(frame());
        }
    }

    #[inline]
    fn second(&mut self, time: f64) -> u32 {
        self.strand(time, None);
        let at = self.top().at;
        self.open(Role::Second, at, 1.0);
        u32::MAX
    }

    fn spawn(&mut self, time: f64, caller: Caller, scope: usize, ticket: usize) -> u32 {
        self.strand(time, None);
        let from = self.top().at;
        let at = (self.sites).visit(from, Origin::call(SiteKind::Spawn, caller));
        let wait = self.path_from(scope);
        if self.pending.len() <= ticket {
            self.pending.resize_with(ticket + 1, || None);
        }
        self.pending[ticket] = Some(Pending { scope, at, wait });
        at.site
    }

    /// The longest path from the start of `scope` to this moment, as a wait that ends in a steal.
    fn path_from(&self, scope: usize) -> Block {
        let mut wait = Block::default();
        wait.steals = 1.0;
        let mut end = self.frames.len();
        while end > self.scopes[scope].frame {
            let frame = &self.frames[end - 1];
            wait.wait_for(frame.graph.total());
            end = match frame.role {
                Role::Second => end - 2,
                // A task's own wait stands for all that lies between it and its scope.
                Role::Task(its_scope) => self.scopes[its_scope].frame,
                _ => end - 1,
            };
        }
        wait
    }

    fn sync(&mut self, time: f64) -> u32 {
        self.strand(time, None);
        self.top().role = Role::Syncing(0.0);
        u32::MAX - 1
    }

    fn task(&mut self, time: f64, ticket: usize) -> u32 {
        self.strand(time, None);
        let fetching = match &mut self.top().role {
            Role::Syncing(between_tasks) => Some(std::mem::take(between_tasks)),
            _ => None,
        };
        let task = self.pending[ticket].take().expect("a spawned task");
        self.sites.enter(task.at.site);
        self.frames.push(Frame {
            role: Role::Task(task.scope),
            at: task.at,
            graph: task.wait.into(),
        });
        if let Some(time) = fetching {
            self.strand(time, None);
        }
        u32::MAX - 2
    }

    #[inline]
    fn leave(&mut self, time: f64) -> u32 {
        self.strand(time, None);
        self.close();
        u32::MAX - 3
    }

    /// Frames are combined where they lie: to move one costs more than all the arithmetic.
    #[inline]
    fn close(&mut self) {
        let grain = self.budget.grain;
        if let [.., first, second] = &mut self.frames[..]
            && let Role::Second = second.role
        {
            first.graph.beside(&mut second.graph, grain);
            self.frames.truncate(self.frames.len() - 1);
        }
        let [.., parent, frame] = &mut self.frames[..] else {
            unreachable!("the program's own frame is never closed");
        };
        if let Role::Body | Role::Syncing(_) = frame.role {
            frame.end_scope(self.scopes.pop(), grain);
        }
        let (site, call) = (frame.at.site, frame.graph.total());
        self.sites.leave(site, call);
        if let Role::Task(scope) = frame.role {
            match &mut self.scopes[scope].tasks {
                Some(tasks) => tasks.beside(&mut frame.graph, grain),
                none => *none = Some(std::mem::take(&mut frame.graph)),
            }
        } else {
            parent.graph.then(&mut frame.graph, grain);
            if let Role::Serial(after) = &mut parent.role {
                *after = Some(site);
            }
        }
        self.frames.truncate(self.frames.len() - 1);
    }
}
