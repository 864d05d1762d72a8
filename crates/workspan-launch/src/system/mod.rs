//! What is particular to Linux, beside what any Unix can do instead.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod this;
#[cfg(target_os = "linux")]
mod topology;

use std::ffi::CStr;

use workspan_model::Seconds;

pub use this::{
    allowed_cpus, confine, free_range, hardware, has_variable, idle_time, peak_memory, process,
    process_ids,
};

/// A process, as the system lists it.
pub struct Process {
    pub id: u32,
    pub parent: u32,
    pub group: u32,
    /// When it started, in the system's own unit.
    pub started: u64,
    pub threads: u32,
    /// Whether it only waits to be reaped.
    pub is_dead: bool,
    /// The CPU time of its own threads.
    pub cpu: Seconds,
    /// The user and system time of the children that it has waited for.
    pub children_cpu: (Seconds, Seconds),
}

/// The host's name, and the system's name, release and architecture.
pub fn host_and_os() -> (String, String) {
    // SAFETY: the structure is plain data, for which zero is valid.
    let mut names: libc::utsname = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a live structure of the right type.
    unsafe { libc::uname(&raw mut names) };
    // SAFETY: each field holds a terminated string, or is still all zeros.
    let terminated = |field: &[libc::c_char]| unsafe { CStr::from_ptr(field.as_ptr()) };
    let text = |field: &[libc::c_char]| terminated(field).to_string_lossy().into_owned();
    let os = [&names.sysname, &names.release, &names.machine].map(|field| text(field));
    (text(&names.nodename), os.join(" "))
}

fn available_cpus() -> u32 {
    std::thread::available_parallelism().map_or(1, |cpus| cpus.get() as u32)
}
