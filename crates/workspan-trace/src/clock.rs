//! The cheapest steady clock that the machine has.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A source of ticks.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    /// The cycle counter costs under half as much as the system's clock, which is as exact.
    counts_cycles: bool,
    /// The seconds in one tick.
    pub tick: f64,
}

impl Clock {
    /// Ticks in nanoseconds.
    pub const SYSTEM: Self = Self {
        counts_cycles: false,
        tick: 1e-9,
    };

    /// The best clock. Finding the rate of the cycle counter takes half a millisecond.
    pub fn best() -> Self {
        if !cycles::are_steady() {
            return Self::SYSTEM;
        }
        let (first_cycle, start) = cycle_and_instant();
        while start.elapsed() < Duration::from_micros(500) {}
        let (last_cycle, end) = cycle_and_instant();
        Self {
            counts_cycles: true,
            tick: (end - start).as_secs_f64() / (last_cycle - first_cycle) as f64,
        }
    }

    /// The ticks since some moment in the past.
    #[inline]
    pub fn now(self) -> i64 {
        #[cfg(test)]
        if let Some(now) = crate::tests::fake_time() {
            return now;
        }
        if self.counts_cycles {
            cycles::now()
        } else {
            EPOCH.elapsed().as_nanos() as i64
        }
    }

    /// The ticks in this many seconds.
    pub fn ticks(self, seconds: f64) -> i64 {
        (seconds / self.tick).round() as i64
    }
}

/// Both clocks at one moment: the closest of a few tries, as one may be interrupted.
fn cycle_and_instant() -> (i64, Instant) {
    let tries = [(); 5].map(|()| (cycles::now(), Instant::now(), cycles::now()));
    let closest = (tries.into_iter()).min_by_key(|(before, _, after)| after - before);
    let (before, instant, after) = closest.expect("five tries");
    (before.midpoint(after), instant)
}

#[cfg(target_arch = "x86_64")]
mod cycles {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    /// Whether the processor reports an invariant time-stamp counter.
    pub fn are_steady() -> bool {
        const POWER_MANAGEMENT: u32 = 0x8000_0007;
        __cpuid(0x8000_0000).eax >= POWER_MANAGEMENT
            && __cpuid(POWER_MANAGEMENT).edx & (1 << 8) != 0
    }

    /// Unfenced: a fence would cost more than the few nanoseconds that a reading can move by.
    #[inline]
    pub fn now() -> i64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { _rdtsc() as i64 }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod cycles {
    pub fn are_steady() -> bool {
        false
    }

    pub fn now() -> i64 {
        0
    }
}
