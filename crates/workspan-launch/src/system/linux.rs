//! CPU masks, the process table and sparse files.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::Path;

use workspan_model::Seconds;
use workspan_model::machine::Machine;

use super::{Process, topology};

const WORD_BITS: usize = libc::c_ulong::BITS as usize;

/// A bit for each of the most CPUs that a kernel can be built for. `cpu_set_t` stops at 1,024.
type Mask = [libc::c_ulong; 8192 / WORD_BITS];

/// The machine, and the CPUs that we may use in the order in which runs get them.
pub fn hardware() -> (Machine, Vec<usize>) {
    match allowed_cpus().as_slice() {
        [] => (
            Machine {
                cpus: super::available_cpus(),
                ..Machine::default()
            },
            Vec::new(),
        ),
        allowed => topology::survey(Path::new("/"), allowed),
    }
}

/// The CPUs that the calling thread may use, ascending. Empty if that is unknown.
pub fn allowed_cpus() -> Vec<usize> {
    let mask = mask().unwrap_or([0; _]);
    (0..mask.len() * WORD_BITS)
        .filter(|cpu| (mask[cpu / WORD_BITS] >> (cpu % WORD_BITS)) & 1 == 1)
        .collect()
}

/// How long these CPUs, ascending, have been idle since the system started.
pub fn idle_time(cpus: &[usize]) -> Option<Seconds> {
    let stat = fs::read_to_string("/proc/stat").ok()?;
    let idle = stat.lines().filter_map(|line| {
        let (cpu, times) = line.strip_prefix("cpu")?.split_once(' ')?;
        cpus.binary_search(&cpu.parse().ok()?).ok()?;
        // Waiting for I/O, the fifth field, is idle time too.
        times
            .split(' ')
            .skip(3)
            .take(2)
            .map(|count| count.parse::<u64>().ok())
            .sum::<Option<u64>>()
    });
    let idle: Vec<u64> = idle.collect();
    let total = idle.iter().sum();
    // A sandbox may list other CPUs than it lets us use, or only zeros.
    (idle.len() == cpus.len() && total > 0).then(|| ticks(total))
}

fn ticks(count: u64) -> Seconds {
    // SAFETY: the call takes no pointers.
    Seconds(count as f64 / unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as f64)
}

/// Gives the calling thread its earlier CPUs back when it is dropped.
pub struct Confinement(Mask);

/// Confines the calling thread, and so the children that it starts.
pub fn confine(cpus: &[usize]) -> io::Result<Confinement> {
    let earlier = mask()?;
    let mut chosen: Mask = [0; _];
    for cpu in cpus {
        chosen[cpu / WORD_BITS] |= 1 << (cpu % WORD_BITS);
    }
    set_mask(&chosen)?;
    Ok(Confinement(earlier))
}

impl Drop for Confinement {
    fn drop(&mut self) {
        let _ = set_mask(&self.0);
    }
}

fn mask() -> io::Result<Mask> {
    let mut mask: Mask = [0; _];
    // SAFETY: the pointer is to as many writable bytes as the call is told.
    let status = unsafe { libc::sched_getaffinity(0, size_of::<Mask>(), mask.as_mut_ptr().cast()) };
    if status == 0 {
        Ok(mask)
    } else {
        Err(io::Error::last_os_error())
    }
}

fn set_mask(mask: &Mask) -> io::Result<()> {
    // SAFETY: the pointer is to as many readable bytes as the call is told.
    let status = unsafe { libc::sched_setaffinity(0, size_of::<Mask>(), mask.as_ptr().cast()) };
    if status == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

pub fn process_ids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn process(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The program's name, in parentheses, may hold anything.
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    let fields: Vec<&str> = str::from_utf8(after_name)
        .ok()?
        .split_whitespace()
        .collect();
    // The numbers are those of proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let threads = field(20)? as u32;
    Some(Process {
        id,
        parent: field(4)? as u32,
        group: field(5)? as u32,
        started: field(22)?,
        threads,
        // A process whose first thread has exited looks like a zombie while the others run.
        is_dead: matches!(fields[0], "Z" | "X") && threads <= 1,
        cpu: ticks(field(14)? + field(15)?),
        children_cpu: (ticks(field(16)?), ticks(field(17)?)),
    })
}

/// The most memory that a process has held since it last called exec.
pub fn peak_memory(id: u32) -> Option<u64> {
    topology::kibibytes(Path::new(&format!("/proc/{id}/status")), "VmHWM")
}

/// Whether a process started with `assignment`, as `NAME=value`, in its environment.
pub fn has_variable(id: u32, assignment: &str) -> bool {
    environment(id)
        .split(|&byte| byte == 0)
        .any(|entry| entry == assignment.as_bytes())
}

/// A process's environment. It reads as empty or cut short during `exec`, which is just where a
/// daemon may be when its parent exits, so that is waited out.
fn environment(id: u32) -> Vec<u8> {
    // The wait has an end, because an environment can really be empty.
    const ATTEMPTS: u32 = 100;
    // Zombies and kernel threads have no program, and will get no environment.
    let has_program = || fs::read_link(format!("/proc/{id}/exe")).is_ok();
    let mut environment = Vec::new();
    for _ in 0..ATTEMPTS {
        environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        if environment.ends_with(&[0]) || !has_program() {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    environment
}

/// Gives the disk space of `range` back, where the file system can.
pub fn free_range(file: &File, range: Range<u64>) {
    let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
    // SAFETY: the call takes no pointers, and the descriptor is open.
    unsafe {
        libc::fallocate(
            file.as_raw_fd(),
            mode,
            range.start as libc::off_t,
            (range.end - range.start) as libc::off_t,
        )
    };
}
