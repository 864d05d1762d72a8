//! Cores, their classes and the cgroup's quota, from `/sys` and `/proc`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use workspan_model::machine::Machine;

/// A core this close to the fastest is of its class. Equal cores differ by a few percent in clock.
const SAME_CLASS: f64 = 0.87;

/// Describes the `allowed` CPUs, and orders them: fast cores, slow cores, then SMT siblings.
pub fn survey(root: &Path, allowed: &[usize]) -> (Machine, Vec<usize>) {
    let read = |cpu: usize, name: &str| {
        fs::read_to_string(root.join(format!("sys/devices/system/cpu/cpu{cpu}/{name}"))).ok()
    };
    let number = |cpu, name| read(cpu, name)?.trim().parse::<u64>().ok();
    // Some kernels give every core the same capacity, and some give no clock.
    let is_slow = ["cpu_capacity", "cpufreq/cpuinfo_max_freq"].map(|name| {
        let fastest = allowed
            .iter()
            .filter_map(|&cpu| number(cpu, name))
            .max()
            .unwrap_or(0);
        move |cpu| {
            number(cpu, name).is_some_and(|speed| (speed as f64) < SAME_CLASS * fastest as f64)
        }
    });

    let mut threads_seen = HashMap::new();
    let mut ranked: Vec<_> = allowed
        .iter()
        .map(|&cpu| {
            let core =
                read(cpu, "topology/thread_siblings_list").unwrap_or_else(|| cpu.to_string());
            let sibling = *threads_seen
                .entry(core)
                .and_modify(|seen| *seen += 1)
                .or_insert(0);
            let slow = is_slow.iter().any(|is_slow| is_slow(cpu));
            (
                sibling,
                slow,
                number(cpu, "topology/physical_package_id"),
                cpu,
            )
        })
        .collect();
    ranked.sort_unstable();

    let physical = ranked.iter().filter(|(sibling, ..)| *sibling == 0).count();
    let fast = ranked
        .iter()
        .filter(|(sibling, slow, ..)| *sibling == 0 && !slow)
        .count();
    let machine = Machine {
        cpu_model: labelled(&root.join("proc/cpuinfo"), "model name"),
        cpus: allowed.len() as u32,
        physical_cores: Some(physical as u32),
        fast_cores: (1..physical).contains(&fast).then_some(fast as u32),
        cpu_quota: quota(root),
        memory_bytes: kibibytes(&root.join("proc/meminfo"), "MemTotal"),
        ..Machine::default()
    };
    (machine, ranked.into_iter().map(|(.., cpu)| cpu).collect())
}

/// The tightest quota of our cgroup and those above it, in CPUs.
fn quota(root: &Path) -> Option<f64> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let quotas = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, files): (_, &[_]) = match controllers {
            "" => ("sys/fs/cgroup", &["cpu.max"]),
            _ if controllers.split(',').any(|name| name == "cpu") => (
                "sys/fs/cgroup/cpu",
                &["cpu.cfs_quota_us", "cpu.cfs_period_us"],
            ),
            _ => return None,
        };
        Some(Path::new(group).ancestors().filter_map(move |group| {
            let text = files
                .iter()
                .map(|file| fs::read_to_string(root.join(mount).join(group).join(file)).ok());
            let text: String = text.collect::<Option<_>>()?;
            // "max" and "-1" mean no quota, and do not parse.
            let mut numbers = text
                .split_whitespace()
                .map(|number| number.parse::<u64>().ok());
            Some(numbers.next()?? as f64 / numbers.next()?? as f64)
        }))
    });
    quotas.flatten().reduce(f64::min)
}

/// In bytes, the value of a line such as `MemTotal:  1024 kB`.
pub fn kibibytes(file: &Path, label: &str) -> Option<u64> {
    Some(
        labelled(file, label)?
            .strip_suffix(" kB")?
            .parse::<u64>()
            .ok()?
            * 1024,
    )
}

fn labelled(file: &Path, label: &str) -> Option<String> {
    let text = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&text);
    let (_, value) = text
        .lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(name, _)| name.trim() == label)?;
    Some(value.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, name: &str, text: &str) {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), format!("{text}\n")).unwrap();
    }

    #[test]
    fn fast_cores_come_first_and_smt_siblings_last() {
        let root = tempfile::tempdir().unwrap();
        let cpus = [
            ("0", "3300000"),
            ("1", "3300000"),
            ("2-3", "4700000"),
            ("2-3", "4700000"),
            ("4-5", "4900000"),
            ("4-5", "4900000"),
        ];
        for (cpu, (siblings, clock)) in cpus.iter().enumerate() {
            let folder = root.path().join(format!("sys/devices/system/cpu/cpu{cpu}"));
            write(&folder, "topology/thread_siblings_list", siblings);
            write(&folder, "cpufreq/cpuinfo_max_freq", clock);
            write(&folder, "cpu_capacity", "1024");
        }
        let (machine, order) = survey(root.path(), &[0, 1, 2, 3, 4, 5]);
        assert_eq!(order, [2, 4, 0, 1, 3, 5]);
        assert_eq!(
            (machine.cpus, machine.physical_cores, machine.fast_cores),
            (6, Some(4), Some(2))
        );

        let (machine, order) = survey(root.path(), &[3, 4, 5]);
        assert_eq!(
            (order, machine.physical_cores, machine.fast_cores),
            (vec![3, 4, 5], Some(2), None)
        );
    }

    #[test]
    fn the_tightest_quota_above_us_counts_in_both_cgroup_versions() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        write(root, "proc/self/cgroup", "0::/pod/job");
        write(root, "sys/fs/cgroup/pod/job/cpu.max", "max 100000");
        assert_eq!(quota(root), None);
        write(root, "sys/fs/cgroup/pod/cpu.max", "150000 100000");
        assert_eq!(quota(root), Some(1.5));

        write(
            root,
            "proc/self/cgroup",
            "3:cpuset:/\n2:cpu,cpuacct:/docker/abc",
        );
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
        assert_eq!(quota(root), Some(2.0));
    }
}
