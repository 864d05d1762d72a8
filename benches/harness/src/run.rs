//! The time and memory of a whole process.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::time;

/// The latest run of a command.
#[derive(Default)]
pub struct Run {
    /// Its standard output.
    pub output: String,
    /// Its peak resident memory, in bytes.
    pub peak: f64,
}

impl Run {
    /// Runs `command` to its end, and returns how long that took. It must succeed.
    #[expect(
        clippy::zombie_processes,
        reason = "`wait4` reaps it, to learn its own peak"
    )]
    pub fn measure(&mut self, command: &mut Command) -> Duration {
        time(|| {
            let mut child = command.stdout(Stdio::piped()).spawn().expect("the program");
            self.output.clear();
            let mut stdout = child.stdout.take().expect("a pipe");
            stdout.read_to_string(&mut self.output).expect("its output");
            // SAFETY: `rusage` is plain numbers, for which zero is valid.
            let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
            // SAFETY: both pointers are to live locals, and nothing else waits for this child.
            let reaped =
                unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) };
            assert!(reaped > 0 && status == 0, "{command:?} failed");
            self.peak = usage.ru_maxrss as f64 * 1024.0;
        })
    }
}
