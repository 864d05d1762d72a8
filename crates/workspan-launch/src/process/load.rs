//! What else kept a run's CPUs busy. Steady outside load leaves no trace in the spread of the times.

use std::time::Instant;

use workspan_model::Seconds;

use crate::system;

/// Each CPU's idle time is counted in steps of this.
const RESOLUTION: Seconds = Seconds(0.01);

/// Started before a run and read after it, outside its timing.
pub(super) struct Load {
    cpus: Vec<usize>,
    idle: Seconds,
    start: Instant,
}

impl Load {
    /// Begins to watch the CPUs that the calling thread may use.
    pub fn start() -> Option<Self> {
        let cpus = system::allowed_cpus();
        Some(Self {
            idle: system::idle_time(&cpus)?,
            cpus,
            start: Instant::now(),
        })
    }

    /// The time that they have surely spent neither idle nor on the run's `own`.
    pub fn besides(self, own: Seconds) -> Option<Seconds> {
        let available = (Seconds::from(self.start.elapsed()) - RESOLUTION) * self.cpus.len() as f64;
        let idle = system::idle_time(&self.cpus)? - self.idle;
        Some(Seconds((available - idle - own).0.max(0.0)))
    }
}
