//! Waiting for a child, and reading what the kernel accounted to it alone.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Instant;

use workspan_model::Seconds;
use workspan_model::study::Usage;

use super::{Load, signals};
use crate::{Ending, system};

pub(super) struct Exit {
    pub ending: Ending,
    pub usage: Usage,
}

/// Waits for the child that was spawned at `start`, and reaps it.
pub(super) fn for_exit(
    pid: u32,
    start: Instant,
    load: Option<Load>,
    is_launcher: bool,
) -> io::Result<Exit> {
    let wanted_terminal = until_exited(pid)?;
    let wall = Seconds::from(start.elapsed());
    let unobserved = signals::just_continued();
    // Until it is reaped, a launcher's children can be told from the launcher itself.
    let children_cpu = is_launcher
        .then(|| system::process(pid))
        .flatten()
        .map(|process| process.children_cpu);
    let (status, resources) = reap(pid)?;

    let seconds = |time: libc::timeval| Seconds(time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
    let whole = (seconds(resources.ru_utime), seconds(resources.ru_stime));
    let other_cpu = load.and_then(|load| load.besides(whole.0 + whole.1));
    let (user, system) = children_cpu.unwrap_or(whole);
    let peak = resources.ru_maxrss as u64
        * if cfg!(target_vendor = "apple") {
            1
        } else {
            1024
        };
    // A child starts in our address space, and Linux counts that towards its peak.
    let is_its_own =
        system::peak_memory(std::process::id()).is_none_or(|ours| peak > ours + ours / 8);
    let usage = Usage {
        wall,
        user,
        system,
        peak_memory_bytes: is_its_own.then_some(peak),
        voluntary_switches: Some(resources.ru_nvcsw as u64),
        involuntary_switches: Some(resources.ru_nivcsw as u64),
        threads: None,
        other_cpu,
    };
    let ending = match (status.code(), status.signal()) {
        _ if wanted_terminal => Ending::WantedTerminal,
        (Some(0), _) if unobserved => Ending::Unobserved,
        (Some(0), _) => Ending::Succeeded,
        (Some(code), _) => Ending::Exited(code),
        (None, signal) => Ending::Signalled(signal.unwrap_or_default()),
    };
    Ok(Exit { ending, usage })
}

/// Returns whether the child had to be killed because it stopped for the terminal.
fn until_exited(pid: u32) -> io::Result<bool> {
    let mut wanted_terminal = false;
    loop {
        let event = wait_for(pid, libc::WEXITED | libc::WSTOPPED | libc::WNOWAIT)?;
        if !matches!(event.si_code, libc::CLD_STOPPED | libc::CLD_TRAPPED) {
            return Ok(wanted_terminal);
        }
        // SAFETY: `waitid` fills in the status for every event that it reports.
        if matches!(unsafe { event.si_status() }, libc::SIGTTIN | libc::SIGTTOU) {
            wanted_terminal = true;
            signals::send(pid as i32, libc::SIGKILL);
        }
        // Consumes the stop, which would otherwise be reported for ever.
        let _ = wait_for(pid, libc::WSTOPPED | libc::WNOHANG);
    }
}

fn wait_for(pid: u32, events: libc::c_int) -> io::Result<libc::siginfo_t> {
    // SAFETY: the structure is plain data, for which zero is valid.
    let mut event: libc::siginfo_t = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a live structure of the right type.
    retrying(|| unsafe { libc::waitid(libc::P_PID, pid as libc::id_t, &raw mut event, events) })?;
    Ok(event)
}

fn reap(pid: u32) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: the structure is plain data, for which zero is valid.
    let mut resources: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values of the right types.
    retrying(|| unsafe { libc::wait4(pid as i32, &raw mut status, 0, &raw mut resources) })?;
    Ok((ExitStatus::from_raw(status), resources))
}

fn retrying(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}
