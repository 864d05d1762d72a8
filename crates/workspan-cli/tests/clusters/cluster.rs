//! A real one-node Slurm, in a network namespace of its own so that nothing leaves the machine.

use std::io::Read;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::common::Scratch;

pub const WORKSPAN: &str = env!("CARGO_BIN_EXE_workspan");

/// A scratch folder and a network namespace with no way out. It takes root.
pub struct Host {
    pub scratch: Scratch,
    /// The first keeps the namespace alive, and the rest are daemons.
    processes: Vec<Child>,
}

impl Host {
    pub fn new() -> Self {
        // Slurm needs an address besides 127.0.0.1, and Open MPI a device besides the loopback.
        // Both ends of the pair stay in the namespace.
        let script = "set -e
            ip link set lo up; ip address add 127.0.0.2/8 dev lo
            ip link add near type veth peer name far; ip address add 192.0.2.1/24 dev near
            ip link set near up; ip link set far up
            echo; exec cat";
        let mut unshare = Command::new("unshare");
        let mut holder = unshare
            .args(["--net", "sh", "-c", script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        holder
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0])
            .expect("a network namespace");
        Self {
            scratch: Scratch::new(),
            processes: vec![holder],
        }
    }

    /// With a node of two CPUs, a default partition `main`, and `urgent`, whose jobs preempt.
    pub fn with_slurm() -> Self {
        let mut host = Self::new();
        let name = host.succeed(&["hostname", "-s"]);
        let folder = host.scratch.path("slurm");
        std::fs::create_dir(&folder).unwrap();
        let folder = folder.to_str().unwrap();
        let configuration = include_str!("slurm.conf")
            .replace("@HOST@", name.trim())
            .replace("@DIR@", folder);
        host.scratch.write("slurm/slurm.conf", configuration);
        host.succeed(&["mungekey", "--create", "--keyfile", "slurm/key"]);
        let files = [
            "key-file=@/key",
            "socket=@/munge",
            "pid-file=@/munge.pid",
            "seed-file=@/seed",
        ]
        .map(|file| format!("--{}", file.replace('@', folder)));
        host.start(
            &[
                &["munged", "--foreground", "--force"],
                &files.each_ref().map(String::as_str)[..],
            ]
            .concat(),
        );
        until("munged", || host.scratch.path("slurm/munge").exists());
        host.start(&["slurmctld", "-D"]);
        host.start(&["slurmd", "-D", "-N", "node"]);
        until("an idle node", || {
            host.output(&["sinfo", "--noheader", "--format=%T"])
                .stdout
                .starts_with(b"idle\n")
        });
        host
    }

    fn start(&mut self, words: &[&str]) {
        let daemon = self
            .command(words)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        self.processes.push(daemon);
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new("nsenter");
        command
            .args(["--net", "--target", &self.processes[0].id().to_string()])
            .args(words)
            .current_dir(self.scratch.path(""))
            .stdin(Stdio::null())
            .env("SLURM_CONF", self.scratch.path("slurm/slurm.conf"))
            // Launchers that start at once race to make their folders in a shared one.
            .env("TMPDIR", self.scratch.path(""))
            .envs([
                ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
                ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
            ])
            .envs([("OMPI_MCA_btl", "self,vader"), ("OMPI_MCA_pml", "ob1")]);
        command
    }

    pub fn output(&self, words: &[&str]) -> Output {
        self.command(words).output().unwrap()
    }

    pub fn succeed(&self, words: &[&str]) -> String {
        let output = self.output(words);
        assert!(
            output.status.success(),
            "{words:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The JSON of `workspan run OPTIONS -- COMMAND`.
    pub fn run(&self, options: &str, command: &[&str]) -> Value {
        serde_json::from_str(&self.succeed(&run_words(options, command))).unwrap()
    }

    /// Its message, where it must refuse.
    pub fn refusal(&self, options: &str, command: &[&str]) -> String {
        let output = self.output(&run_words(options, command));
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// The status of the study in `folder`, once it has no job left.
    pub fn finish(&self, folder: &str) -> Value {
        let mut status = Value::Null;
        until("the end of the jobs", || {
            status = self.run(&format!("--status {folder}"), &[]);
            status["active_jobs"] == 0
        });
        status
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // A test that fails may leave jobs, which would outlive the daemons.
        if self.processes.len() > 3 {
            self.output(&["scancel", "--me"]);
            let deadline = Instant::now() + Duration::from_secs(20);
            while !self.output(&["squeue", "--noheader"]).stdout.is_empty()
                && Instant::now() < deadline
            {
                std::thread::sleep(Duration::from_millis(300));
            }
        }
        for process in self.processes.iter_mut().rev() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

pub fn run_words<'a>(options: &'a str, command: &[&'a str]) -> Vec<&'a str> {
    let words = [WORKSPAN, "run", "--json"]
        .into_iter()
        .chain(options.split(' '));
    words.chain(["--"]).chain(command.iter().copied()).collect()
}

pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(240),
            "never came: {what}"
        );
        std::thread::sleep(Duration::from_millis(500));
    }
}

/// The value of `key` in each of `points`.
pub fn column(points: &Value, key: &str) -> Value {
    points
        .as_array()
        .unwrap()
        .iter()
        .map(|point| {
            point
                .pointer(&format!("/{key}"))
                .cloned()
                .unwrap_or_default()
        })
        .collect()
}
