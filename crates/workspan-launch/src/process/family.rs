//! All the descendants of one run, so that none outlives it.
//!
//! They start in a process group of their own. Some leave it: MPI ranks do, and so do daemons. Where
//! the system lists its processes, those are found by their parent or by a variable that they
//! inherit.
//!
//! The group's leader is a guard that waits on a pipe from us. If we are killed, the pipe closes and
//! the guard ends the group. It also keeps the group's number from being reused.

use std::collections::HashSet;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use workspan_model::Seconds;

use super::signals;
use crate::system::{self, Process};

const MARKER: &str = "WORKSPAN_FAMILY";
/// How long processes have between TERM and KILL. `mpirun` takes two seconds to end its ranks.
const GRACE: Duration = Duration::from_secs(3);

/// CPU time is counted in ticks of 10 ms.
const GLANCE: Duration = Duration::from_millis(100);

pub(super) struct Family {
    guard: Child,
    /// The processes that were there before, and still are.
    strangers: HashSet<u32>,
    /// The members seen so far, with their start times, since numbers are reused.
    known: HashSet<(u32, u64)>,
    /// Whether the last search was thorough and found nobody, so that nobody is left to fork.
    is_empty: bool,
}

impl Family {
    pub fn new() -> io::Result<Self> {
        let script = format!(
            "trap '' HUP INT TERM TTIN TTOU; echo; read _; kill -TERM 0; sleep {}; kill -KILL 0",
            GRACE.as_secs()
        );
        let mut guard = Command::new("/bin/sh")
            .args(["-c", &script])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        // Once it has spoken, it is protected and no longer competes with the run.
        guard
            .stdout
            .take()
            .map(|mut ready| ready.read_exact(&mut [0]))
            .transpose()?;
        Ok(Self {
            guard,
            strangers: system::process_ids().collect(),
            known: HashSet::new(),
            is_empty: false,
        })
    }

    /// Makes `command` start as a member.
    pub fn adopt(&self, command: &mut Command) {
        command
            .process_group(self.guard.id() as i32)
            .env(MARKER, self.marker());
    }

    fn marker(&self) -> String {
        format!("{:07}.{:07}", std::process::id(), self.guard.id())
    }

    /// The members that are running. Only a `thorough` search finds daemons.
    pub fn members(&mut self, thorough: bool) -> Vec<Process> {
        let (strangers, new): (HashSet<u32>, HashSet<u32>) =
            system::process_ids().partition(|id| self.strangers.contains(id));
        self.strangers = strangers;
        let mut candidates: Vec<Process> = new.into_iter().filter_map(system::process).collect();
        // Parents come before their children.
        candidates.sort_by_key(|process| (process.started, process.id));
        let marker = format!("{MARKER}={}", self.marker());
        let mut found = HashSet::new();
        candidates.retain(|process| {
            let is_member = process.group == self.guard.id()
                || found.contains(&process.parent)
                || self.known.contains(&(process.id, process.started))
                || (thorough && system::has_variable(process.id, &marker));
            if is_member {
                found.insert(process.id);
                self.known.insert((process.id, process.started));
            }
            is_member && !process.is_dead
        });
        self.is_empty = thorough && candidates.is_empty();
        candidates
    }

    pub fn has_members(&mut self) -> bool {
        !self.members(true).is_empty()
    }

    /// Whether the members keep a CPU busy, as a daemon that waits for requests does not.
    pub fn is_at_work(&mut self) -> bool {
        let mut cpu = || {
            let all = |it: &Process| it.cpu + it.children_cpu.0 + it.children_cpu.1;
            self.members(true).iter().map(all).sum::<Seconds>()
        };
        let before = cpu();
        std::thread::sleep(GLANCE);
        cpu() - before > (GLANCE / 4).into()
    }

    /// Ends every member, TERM first. `child_runs` speaks for a system that lists no processes.
    pub fn end(&mut self, mut child_runs: impl FnMut() -> bool) {
        self.signal(libc::SIGTERM);
        self.signal(libc::SIGCONT);
        let mut waits_in_vain = |family: &mut Self, step: fn(&mut Self)| {
            let start = Instant::now();
            while child_runs() || family.has_members() {
                if start.elapsed() > GRACE {
                    return true;
                }
                step(family);
                std::thread::sleep(Duration::from_millis(5));
            }
            false
        };
        if waits_in_vain(self, |_| {}) {
            // Repeated, as a member may fork between the search and the signal.
            waits_in_vain(self, |family| family.signal(libc::SIGKILL));
        }
    }

    fn signal(&mut self, signal: libc::c_int) {
        let group = self.guard.id();
        // The search comes first, while children still have the parents that give them away.
        for member in self
            .members(true)
            .iter()
            .filter(|member| member.group != group)
        {
            signals::send(member.id as i32, signal);
        }
        signals::send(-(group as i32), signal);
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if !self.is_empty && self.has_members() {
            self.end(|| false);
        }
        signals::send(-(self.guard.id() as i32), libc::SIGKILL);
        let _ = self.guard.wait();
    }
}
