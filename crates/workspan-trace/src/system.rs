//! What only the operating system knows. Where it does not tell, the answers are zero.

use std::fs::File;

/// How long one thread has been ready to run without a CPU.
///
/// That tells a preempted strand, which is not on the critical path, from one that sleeps or
/// waits for I/O, which is.
pub struct RunQueue(Option<File>);

impl RunQueue {
    /// The calling thread's.
    pub fn of_this_thread() -> Self {
        Self(File::open("/proc/thread-self/schedstat").ok())
    }

    /// Those of the process's threads but the main one.
    pub fn of_other_threads() -> impl Iterator<Item = Self> {
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten();
        let main = std::process::id().to_string();
        let others = (threads.flatten()).filter(move |thread| thread.file_name() != *main);
        others.map(|thread| Self(File::open(thread.path().join("schedstat")).ok()))
    }

    /// The seconds so far, or `None` once the thread has ended.
    pub fn waited(&self) -> Option<f64> {
        #[cfg(test)]
        if let Some(waited) = crate::tests::fake_preemption() {
            return Some(waited);
        }
        Some(self.times()?[1])
    }

    /// The same, with the seconds for which it has run.
    pub fn awake(&self) -> Option<f64> {
        Some(self.times()?.iter().sum())
    }

    fn times(&self) -> Option<[f64; 2]> {
        let mut line = [0; 96];
        let length = read_from_start(self.0.as_ref()?, &mut line)?;
        let mut fields = str::from_utf8(&line[..length]).ok()?.split(' ');
        let mut next = || Some(fields.next()?.parse::<u64>().ok()? as f64 * 1e-9);
        Some([next()?, next()?])
    }
}

#[cfg(unix)]
pub use unix::{CpuTime, at_exit, read_from_start};

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::os::unix::fs::FileExt;

    pub fn read_from_start(file: &File, buffer: &mut [u8]) -> Option<usize> {
        file.read_at(buffer, 0).ok()
    }

    /// Calls `hook` when `main` returns or `exit` is called.
    pub fn at_exit(hook: extern "C" fn()) {
        // SAFETY: the hook is a plain function, which lives as long as the code around it.
        unsafe { libc::atexit(hook) };
    }

    /// The CPU seconds that have been used so far.
    pub struct CpuTime {
        /// By all threads of this process.
        pub own: f64,
        /// By the children that it has waited for.
        pub children: f64,
    }

    impl CpuTime {
        pub fn now() -> Self {
            let [own, children] = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|who| {
                // SAFETY: a `rusage` is only integers, for which zero is a value.
                let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
                // SAFETY: the pointer is to a `rusage` that this frame owns.
                unsafe { libc::getrusage(who, &raw mut usage) };
                let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
                seconds(usage.ru_utime) + seconds(usage.ru_stime)
            });
            Self { own, children }
        }
    }
}

#[cfg(not(unix))]
fn read_from_start(_: &File, _: &mut [u8]) -> Option<usize> {
    None
}
