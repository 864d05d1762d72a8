//! What a study ran on.

use serde::{Deserialize, Serialize};

/// The machine, or the allocation on a cluster, that a study could use.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The host's name.
    pub host: String,
    /// The operating system, its release and the architecture.
    pub os: String,
    /// The processor's model name.
    pub cpu_model: Option<String>,
    /// The logical CPUs that the study could use, over all nodes.
    pub cpus: u32,
    /// The physical cores under those CPUs. Fewer than `cpus` means SMT.
    pub physical_cores: Option<u32>,
    /// How many physical cores are of the fastest class, where there are several classes.
    pub fast_cores: Option<u32>,
    /// The CPUs' worth of time that a cgroup quota allows.
    pub cpu_quota: Option<f64>,
    /// The cores of one node, on a cluster.
    pub cores_per_node: Option<u32>,
    /// Whether a job is given, and charged for, whole nodes however little it asks.
    #[serde(default)]
    pub whole_nodes: bool,
    /// The memory of one node.
    pub memory_bytes: Option<u64>,
}

impl Machine {
    /// How many CPUs can be busy at once. To ask for more is oversubscription.
    pub fn capacity(&self) -> f64 {
        f64::from(self.cpus).min(self.cpu_quota.unwrap_or(f64::INFINITY))
    }

    /// How many workers can each have a whole core of the fastest kind.
    pub fn full_cores(&self) -> u32 {
        let cores = self.fast_cores.or(self.physical_cores).unwrap_or(self.cpus);
        cores.min(self.capacity() as u32).max(1)
    }
}
