//! The hooks that run before `main` and at exit.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use workspan_dag::folded::{Profile, Timing};

use super::{
    CEILING, PROFILE, RECORD_INTO, RECORDED, REFUSAL, STARTED, STRANDS, TIME_INTO, shared,
};
use crate::recorder::{CALIBRATION, Recorder};
use crate::repeats::LongStrands;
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

struct Session {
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
    let (folder, process) = (PathBuf::from(folder), std::process::id());
    let program = env::current_exe().unwrap_or_default();
    let marker = folder.join(format!("{process}.{STARTED}"));
    // A process that outlives its profiler finds no folder, and runs as usual.
    if fs::write(marker, program.as_os_str().as_encoded_bytes()).is_err() {
        return;
    }
    system::at_exit(end);
    let setup = recorded.map(|_| (*CALIBRATION, LongStrands::load(&folder.join(CEILING)).ok()));
    let run_queue = RunQueue::of_this_thread();
    SESSION.get_or_init(|| Session {
        folder,
        process,
        cpu: CpuTime::now(),
        start: moment(&run_queue),
        run_queue,
    });
    if let Some((calibration, ceiling)) = setup {
        let mut recorder = Box::new(Recorder::start(calibration, ceiling));
        recorder.shared = true;
        shared().recorder = Some(recorder);
        RECORDED.store(true, Ordering::Relaxed);
    }
}

extern "C" fn end() {
    // A forked copy of the process inherits this hook.
    let Some(session) = SESSION.get().filter(|s| s.process == std::process::id()) else {
        return;
    };
    // There is no one to tell of a failed write. The profiler reports the missing file.
    let _ = if super::is_recorded() {
        session.save_recording()
    } else {
        session.save(&Profile {
            timings: vec![session.timing()],
            ..Profile::default()
        })
    };
}

impl Session {
    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.process))
    }

    fn save(&self, profile: &Profile) -> io::Result<()> {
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

    fn save_recording(&self) -> io::Result<()> {
        let mut recorder = match take_recorder() {
            Ok(recorder) => recorder,
            Err(reason) => return fs::write(self.path(REFUSAL), reason),
        };
        recorder.stop();
        let timing = self.timing();
        self.note_unseen_work(&mut recorder, timing);
        let run = recorder.finish();
        run.strands.save(&self.path(STRANDS))?;
        self.save(&Profile {
            recordings: vec![run.recording],
            timings: vec![timing],
            ..Profile::default()
        })
    }

    fn note_unseen_work(&self, recorder: &mut Recorder, timing: Timing) {
        let cpu = CpuTime::now();
        let elapsed = timing.wall - timing.preempted;
        let threads = cpu.own - self.cpu.own - elapsed;
        let children = cpu.children - self.cpu.children;
        for (time, who) in [(threads, "Other threads"), (children, "Child processes")] {
            if time > NOTABLE_TIME.max(NOTABLE_SHARE * elapsed) {
                recorder.caveat(
                    &format!(
                        "{who} used at least {:.0} ms of CPU time. The profile does not see their \
                         work, and counts any wait for them as part of the strand that waited.",
                        time * 1e3
                    ),
                    "Move that work into `join` or `scope`, or measure the whole with `workspan run`.",
                );
            }
        }
    }
}

fn take_recorder() -> Result<Box<Recorder>, String> {
    let mut shared = shared();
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
    if shared.inner_profile {
        recorder.caveat(
            "The program calls `workspan::profile` itself. What runs in that call counts as serial.",
            "Leave that call out when the whole program is profiled.",
        );
    }
    Ok(recorder)
}
