//! One thread's strands, without the time for which it had no CPU.

use std::time::Duration;

use workspan_trace::tool::{Clock, RunQueue};

/// No other thread can have run within this long, so the system need not be asked.
const SHORT: f64 = 4e-6;

/// The two clocks drift apart by interrupts, so they are matched at least this often.
const MATCHED_FOR: f64 = 200e-6;

/// Asking the system takes less than this, unless the thread is preempted meanwhile.
const ANSWER: f64 = 25e-6;

/// A clock, and what reading it adds to a strand.
#[derive(Debug, Clone, Copy)]
pub struct Calibration {
    clock: Clock,
    /// In seconds.
    pub probe: f64,
}

impl Calibration {
    pub fn measure() -> Self {
        let clock = Clock::best();
        let mut stopwatch = Stopwatch::start(Self { clock, probe: 0.0 }, false);
        let mut empty = [(); 41].map(|()| {
            stopwatch.resume();
            stopwatch.stop().cpu
        });
        empty.sort_by(f64::total_cmp);
        let probe = empty[empty.len() / 2];
        Self { clock, probe }
    }
}

/// The seconds of one strand.
#[derive(Debug, Clone, Copy)]
pub struct Lap {
    /// On a CPU.
    pub cpu: f64,
    /// On a CPU, asleep or waiting for I/O.
    pub with_sleep: f64,
}

/// What the system said at one moment, in seconds.
#[derive(Clone, Copy, Default)]
struct Reading {
    at: f64,
    cpu: f64,
    preempted: Option<f64>,
}

/// Times the thread that started it.
pub struct Stopwatch {
    calibration: Calibration,
    epoch: i64,
    run_queue: Option<RunQueue>,
    /// The thread has had a CPU from this reading until `mark`.
    reading: Reading,
    /// When it was last stopped or resumed.
    mark: f64,
}

impl Stopwatch {
    /// Seeing sleep takes a file descriptor, which a team of thousands cannot spare.
    pub fn start(calibration: Calibration, sees_sleep: bool) -> Self {
        let mut stopwatch = Self {
            calibration,
            epoch: calibration.clock.now(),
            run_queue: sees_sleep.then(RunQueue::of_this_thread),
            reading: Reading::default(),
            mark: 0.0,
        };
        stopwatch.read();
        stopwatch
    }

    pub fn stop(&mut self) -> Lap {
        let (start, before) = (self.mark, self.reading);
        self.mark = self.now();
        let wall = self.mark - start;
        let (mut cpu, mut with_sleep) = (wall, wall);
        if wall > SHORT {
            let after = self.read();
            cpu = (after.cpu - before.cpu - (start - before.at)).clamp(0.0, wall);
            with_sleep = match after.preempted.zip(before.preempted) {
                Some((now, then)) => (after.at - start - (now - then)).clamp(cpu, wall),
                None => cpu,
            };
        }
        Lap {
            cpu: cpu - self.calibration.probe,
            with_sleep: with_sleep - self.calibration.probe,
        }
    }

    pub fn resume(&mut self) {
        let now = self.now();
        let stopped = std::mem::replace(&mut self.mark, now);
        if now - stopped > SHORT || now - self.reading.at > MATCHED_FOR {
            self.read();
        }
    }

    fn now(&self) -> f64 {
        let clock = self.calibration.clock;
        (clock.now() - self.epoch) as f64 * clock.tick
    }

    /// Asks the system, and moves the mark to the moment of its answer.
    fn read(&mut self) -> Reading {
        let (cpu, mut preempted) = (cpu_time(), None);
        // A preemption while asking may or may not be in the answer.
        for _ in 0..3 {
            let asked = self.now();
            preempted = self.run_queue.as_ref().and_then(RunQueue::waited);
            self.mark = self.now();
            if self.mark - asked < ANSWER {
                break;
            }
        }
        let at = self.mark;
        self.reading = Reading { at, cpu, preempted };
        self.reading
    }
}

/// The calling thread's, in seconds.
pub fn cpu_time() -> f64 {
    let mut time = libc::timespec::default();
    // SAFETY: the pointer is to a `timespec` that this frame owns.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_secs_f64()
}
