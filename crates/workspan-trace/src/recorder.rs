//! Timing strands: the part of recording that runs between two strands.

use std::hint::black_box;
use std::sync::LazyLock;

use workspan_dag::folded::{Caveat, Recording};

use crate::clock::Clock;
use crate::fold::{Event, Folder};
use crate::probe;
use crate::repeats::{LongStrands, NOISE_OF_ONE_RUN, Run, Sieve};
use crate::sites::Origin;
use crate::system::RunQueue;

/// How many events are folded at once. They fit in the first-level cache.
const BATCH: usize = 768;

/// A strand this long may have been preempted, and can afford the microsecond that it takes to ask.
const LONG_STRAND: f64 = 50e-6;

/// A clock, and what a probe that reads it costs.
#[derive(Debug, Clone, Copy)]
pub struct Calibration {
    pub clock: Clock,
    /// The seconds that the probes add to a strand.
    pub probe: f64,
}

/// This machine's, which takes about a millisecond to find.
pub static CALIBRATION: LazyLock<Calibration> = LazyLock::new(calibrate);

/// The state of one recording.
pub struct Recorder {
    calibration: Calibration,
    /// When the current strand began.
    start: i64,
    /// The ticks of the last strand, once it has ended.
    last: Option<i64>,
    long: i64,
    events: Vec<(i64, Event)>,
    run_queue: RunQueue,
    waited: f64,
    sieve: Sieve,
    folder: Folder,
    /// How many joins, regions, scopes and tasks are open.
    pub depth: u32,
    /// How many threads have lent it on, and wait to have it back.
    pub loans: u32,
    /// How many of the open things are scopes.
    pub scopes: u32,
    tickets: u32,
    free_tickets: Vec<u32>,
    /// Whether it is the whole process's, which a thread holds only while something is open.
    pub shared: bool,
    caveats: Vec<Caveat>,
}

impl Recorder {
    /// Begins the first strand. No strand will be given more time than it has in `ceiling`.
    pub fn start(calibration: Calibration, ceiling: Option<LongStrands>) -> Self {
        let mut recorder = Self {
            calibration,
            start: 0,
            last: None,
            long: calibration.clock.ticks(LONG_STRAND),
            events: Vec::with_capacity(BATCH),
            run_queue: RunQueue::of_this_thread(),
            waited: 0.0,
            sieve: Sieve::new(ceiling),
            folder: Folder::new(),
            depth: 0,
            loans: 0,
            scopes: 0,
            tickets: 0,
            free_tickets: Vec::new(),
            shared: false,
            caveats: Vec::new(),
        };
        recorder.restart(calibration.clock.now());
        recorder
    }

    /// Ends the current strand with `event`, and begins the next.
    #[inline]
    pub fn record(&mut self, event: Event) {
        let now = self.calibration.clock.now();
        let ticks = now - std::mem::replace(&mut self.start, now);
        self.events.push((ticks, event));
        if ticks > self.long || self.events.len() == BATCH {
            self.pause(now);
        }
    }

    /// A number for a task, which no other pending task has.
    #[inline]
    pub fn take_ticket(&mut self) -> u32 {
        self.free_tickets.pop().unwrap_or_else(|| {
            self.tickets += 1;
            self.tickets - 1
        })
    }

    /// The task with this ticket has begun.
    #[inline]
    pub fn return_ticket(&mut self, ticket: u32) {
        self.free_tickets.push(ticket);
    }

    /// From now on, strands run on the calling thread.
    pub fn move_to_this_thread(&mut self) {
        let so_far = self.lap();
        self.run_queue = RunQueue::of_this_thread();
        self.resume(so_far);
    }

    /// Goes on with a strand that had run for `ticks` at its last [lap](Self::lap).
    pub fn resume(&mut self, ticks: i64) {
        self.lap();
        self.start -= ticks;
    }

    /// Ends the last strand, if that has not been done.
    pub fn stop(&mut self) -> i64 {
        let ticks = self.last.unwrap_or_else(|| self.lap());
        *self.last.insert(ticks)
    }

    /// Notes, once, something that the graph does not show.
    pub fn caveat(&mut self, text: &str, next_step: &str) {
        if self.caveats.iter().all(|caveat| caveat.text != text) {
            self.caveats.push(Caveat {
                site: None,
                text: text.into(),
                next_step: next_step.into(),
            });
        }
    }

    /// Adds a caveat about the construct at `origin`, once the recording has stopped.
    pub fn caveat_at(&mut self, origin: Option<Origin>, text: &str, next_step: &str) {
        // Sites are numbered in the order of their visits, which must come first.
        self.fold();
        self.caveats.push(Caveat {
            site: origin.map(|origin| self.folder.site(origin)),
            text: text.into(),
            next_step: next_step.into(),
        });
    }

    /// Stops, and folds what is left.
    pub fn finish(mut self) -> Run {
        let ticks = self.stop();
        self.fold();
        let time = self.sieve.pass(ticks as f64 * self.calibration.clock.tick);
        let strands = self.sieve.finish(self.folder.shape);
        let recording = Recording {
            runs: 1,
            noise: NOISE_OF_ONE_RUN,
            probe: self.calibration.probe,
            caveats: self.caveats,
            ..self.folder.finish(time - self.calibration.probe)
        };
        Run { recording, strands }
    }

    /// Does what is slow, with the clock stopped at `now`.
    #[cold]
    fn pause(&mut self, now: i64) {
        if (self.events.last()).is_some_and(|&(ticks, _)| ticks > self.long) {
            let correction = self.restart(now);
            if let Some((ticks, _)) = self.events.last_mut() {
                *ticks = (*ticks + correction).max(0);
            }
        }
        if self.events.len() == BATCH {
            self.fold();
            self.restart(self.calibration.clock.now());
        }
    }

    /// The ticks of the current strand without preemption. It begins anew.
    pub fn lap(&mut self) -> i64 {
        let (start, now) = (self.start, self.calibration.clock.now());
        (now - start + self.restart(now)).max(0)
    }

    /// Begins a strand. Returns the ticks that take preemption out of the one that ended at `end`.
    fn restart(&mut self, end: i64) -> i64 {
        let (clock, before) = (self.calibration.clock, self.waited);
        let mut asked = end;
        // A preemption while asking may or may not be in the answer. It is in the next answer, so
        // it is added to the strand and then taken out with the rest.
        for _ in 0..3 {
            self.waited = self.run_queue.waited().unwrap_or(before);
            self.start = clock.now();
            if self.start - asked < self.long / 2 {
                break;
            }
            asked = self.start;
        }
        (asked - end - clock.ticks(self.waited - before)).min(0)
    }

    fn fold(&mut self) {
        let Calibration { clock, probe } = self.calibration;
        for &(ticks, event) in &self.events {
            let time = self.sieve.pass(ticks as f64 * clock.tick);
            self.folder.event(time - probe, event);
        }
        self.events.clear();
        self.folder.keep_to_budget();
    }
}

/// Times a tree of empty joins with and without its probes.
fn calibrate() -> Calibration {
    /// The deepest tree that fits in one batch.
    const DEPTH: u32 = (BATCH / 3).ilog2();
    const STRANDS: f64 = (3 << DEPTH) as f64 - 3.0;

    #[inline(never)]
    fn tree<const PROBED: bool>(depth: u32) -> u32 {
        let half = || tree::<PROBED>(black_box(depth - 1));
        let (a, b) = match depth {
            0 => return 1,
            _ if PROBED => probe::join(std::panic::Location::caller(), half, half),
            _ => (half(), half()),
        };
        a + b
    }

    let clock = Clock::best();
    let timed = |tree: fn(u32) -> u32| {
        let start = clock.now();
        black_box(tree(DEPTH));
        clock.now() - start
    };
    let mut recorder = Recorder::start(Calibration { clock, probe: 0.0 }, None);
    let mut extra = [(); 41].map(|()| {
        recorder.events.clear();
        recorder.start = clock.now();
        probe::with_recorder(&mut recorder, || timed(tree::<true>)) - timed(tree::<false>)
    });
    extra.sort_unstable();
    let probe = extra[extra.len() / 2].max(0) as f64 * clock.tick / STRANDS;
    Calibration { clock, probe }
}
