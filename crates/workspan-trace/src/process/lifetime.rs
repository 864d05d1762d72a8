//! The hooks that run before `main` and at exit.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use workspan_dag::folded::{Caveat, Profile, Timing};

use super::{
    CEILING, PROFILE, RECORD_INTO, RECORDED, REFUSAL, STARTED, STRANDS, TIME_INTO, WORKERS, shared,
};
use crate::recorder::{CALIBRATION, Recorder};
use crate::repeats::{LongStrands, Run};
use crate::system::{self, CpuTime, RunQueue};
use crate::{file, probe};

/// Other threads and processes are worth a caveat from this share of the run.
const NOTABLE_SHARE: f64 = 0.05;

/// And from this many seconds, as the system accounts CPU time coarsely.
const NOTABLE_TIME: f64 = 5e-3;

// SAFETY: the loader calls each entry of this section as a C function, which `begin` is.
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
#[used]
static BEFORE_MAIN: extern "C" fn() = begin;

static SESSION: OnceLock<Session> = OnceLock::new();

/// One process's part in a profiled run: its files, and the time since it began.
pub struct Session {
    folder: PathBuf,
    process: u32,
    run_queue: RunQueue,
    cpu: CpuTime,
    start: (Instant, f64),
}

/// The time and the wait for a CPU so far, with no preemption between the two readings.
fn moment(run_queue: &RunQueue) -> (Instant, f64) {
    let read = || (Instant::now(), run_queue.waited().unwrap_or(0.0));
    let is_quick = |(time, _): &(Instant, f64)| time.elapsed() < Duration::from_micros(100);
    (std::iter::repeat_with(read).take(3).find(is_quick)).unwrap_or_else(read)
}

extern "C" fn begin() {
    let recorded = env::var_os(RECORD_INTO);
    let Some(folder) = recorded.clone().or_else(|| env::var_os(TIME_INTO)) else {
        return;
    };
    let mut session = Session::new(folder.into());
    // A process that outlives its profiler finds no folder, and runs as usual.
    if session.announce().is_err() {
        return;
    }
    system::at_exit(end);
    let setup = recorded.map(|_| (*CALIBRATION, session.ceiling()));
    session = Session::new(session.folder);
    SESSION.get_or_init(|| session);
    if let Some((calibration, ceiling)) = setup {
        let mut recorder = Box::new(Recorder::start(calibration, ceiling));
        recorder.shared = true;
        shared().recorder = Some(recorder);
        RECORDED.store(true, Ordering::Relaxed);
    }
}

extern "C" fn end() {
    let Some(session) = SESSION.get().filter(|session| !session.is_inherited()) else {
        return;
    };
    // There is no one to tell of a failed write. The profiler reports the missing file.
    let _ = if !super::is_recorded() {
        session.save_profile(&Profile {
            timings: vec![session.timing_of_all_threads()],
            ..Profile::default()
        })
    } else {
        match take_recorder() {
            Ok(recorder) => {
                let facts = std::mem::take(&mut shared().facts).into_iter();
                let facts = facts.map(|(label, value)| (label.into(), value.to_string()));
                session.save(facts.collect(), || recorder.finish())
            }
            Err(reason) => session.refuse(&reason),
        }
    };
}

pub(super) fn refuse(reason: &str) {
    if let Some(session) = SESSION.get().filter(|_| super::is_recorded()) {
        _ = session.refuse(reason);
        // SAFETY: it takes no pointers. Other threads may be stuck, so no exit hook may run.
        unsafe { libc::_exit(0) }
    }
}

impl Session {
    /// Starts the clock. The files will go to `folder`.
    pub fn new(folder: PathBuf) -> Self {
        let run_queue = RunQueue::of_this_thread();
        Self {
            folder,
            process: std::process::id(),
            cpu: CpuTime::now(),
            start: moment(&run_queue),
            run_queue,
        }
    }

    /// Tells the profiler to expect a profile of this process.
    pub fn announce(&self) -> io::Result<()> {
        let program = env::current_exe().unwrap_or_default();
        fs::write(self.path(STARTED), program.as_os_str().as_encoded_bytes())
    }

    /// The bound on each strand that earlier runs have set, if any.
    pub fn ceiling(&self) -> Option<LongStrands> {
        LongStrands::load(&self.folder.join(CEILING)).ok()
    }

    /// Whether this process is a forked copy of the one that began it.
    pub fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    /// Says why there is no honest profile.
    pub fn refuse(&self, reason: &str) -> io::Result<()> {
        fs::write(self.path(REFUSAL), reason)
    }

    /// Stops the clock, then saves the run that `finish` gives, with `facts` for the profiler.
    pub fn save(
        &self,
        facts: Vec<(String, String)>,
        finish: impl FnOnce() -> Run,
    ) -> io::Result<()> {
        let (timing, cpu) = (self.timing(), CpuTime::now());
        let mut run = finish();
        // A recording that ran on several threads cannot tell them from any others.
        if run.recording.workers <= Some(1) {
            run.recording.caveats.extend(self.unseen_work(timing, &cpu));
        }
        run.strands.save(&self.path(STRANDS))?;
        self.save_profile(&Profile {
            facts,
            recordings: vec![run.recording],
            timings: vec![timing],
            ..Profile::default()
        })
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.process))
    }

    fn save_profile(&self, profile: &Profile) -> io::Result<()> {
        fs::write(self.path(PROFILE), file::write(profile))
    }

    /// The profiler knows the worker count, and fills it in.
    fn timing(&self) -> Timing {
        let (time, waited) = moment(&self.run_queue);
        Timing {
            workers: 1,
            wall: (time - self.start.0).as_secs_f64(),
            preempted: (waited - self.start.1).max(0.0),
        }
    }

    /// The same with the waits of all threads, since rayon's main thread sleeps while others work.
    fn timing_of_all_threads(&self) -> Timing {
        let (main, cpu) = (self.timing(), CpuTime::now().own - self.cpu.own);
        let others = RunQueue::of_other_threads().filter_map(|thread| thread.waited());
        let waited = main.preempted + others.sum::<f64>();
        let awake_at_once = ((cpu + waited) / main.wall).max(1.0);
        // A lone worker lost no time while any thread ran, as when it waited behind the main one.
        let most = match env::var_os(WORKERS).is_some_and(|count| count == "1") {
            true => main.preempted.max(main.wall - cpu),
            false => main.wall,
        };
        let preempted = most.min(waited / awake_at_once);
        Timing { preempted, ..main }
    }

    fn unseen_work(&self, timing: Timing, cpu: &CpuTime) -> impl Iterator<Item = Caveat> {
        let elapsed = timing.wall - timing.preempted;
        let threads = cpu.own - self.cpu.own - elapsed;
        let children = cpu.children - self.cpu.children;
        let unseen = [(threads, "Other threads"), (children, "Child processes")].into_iter();
        let notable = NOTABLE_TIME.max(NOTABLE_SHARE * elapsed);
        let unseen = unseen.filter(move |&(time, _)| time > notable);
        unseen.map(|(time, who)| Caveat {
            site: None,
            text: format!(
                "{who} used at least {:.0} ms of CPU time. The profile does not see their \
                 work, and counts any wait for them as part of the strand that waited.",
                time * 1e3
            ),
            next_step: "Move that work into the program's parallel constructs, or measure the \
                        whole with `workspan run`."
                .into(),
        })
    }
}

fn take_recorder() -> Result<Box<Recorder>, String> {
    let mut shared = shared();
    // It will not come back.
    shared.takes_turns = false;
    if let Some(caller) = shared.overlap {
        return Err(format!(
            "two threads were in parallel code at once (the second at {caller}), so the program \
             is not one fork-join graph; start both from a `workspan::join` or `scope`"
        ));
    }
    let mut recorder = (shared.recorder.take().or_else(probe::take_shared)).ok_or(
        "the program exited while another thread was in parallel code; wait for that thread first",
    )?;
    if recorder.depth > 0 {
        recorder.caveat(
            "The program exited inside a parallel call or a region. The profile holds only what \
             one worker had run by then; more workers would have run other tasks too.",
            "Return from the call before the program exits.",
        );
    }
    recorder.stop();
    for &(spot, text, next_step) in &shared.notes {
        recorder.caveat_at(spot.map(|spot| spot.origin()), text, next_step);
    }
    if shared.inner_profile {
        recorder.caveat(
            "The program calls `workspan::profile` itself. What runs in that call counts as serial.",
            "Leave that call out when the whole program is profiled.",
        );
    }
    Ok(recorder)
}
