//! Inside an allocation, where each run is an `srun` step.

use std::env;
use std::ffi::OsString;

use workspan_formats::store::{Allocation, Case, Count, Role, Slurm};
use workspan_model::Workers;
use workspan_model::machine::Machine;

use crate::{Invocation, Site};

/// Replaces the machine of `site` with the allocation that we are in, if we are in one.
pub(crate) fn describe_allocation(site: &mut Site) {
    let (Ok(job), Ok(cpus)) = (
        env::var("SLURM_JOB_ID"),
        env::var("SLURM_JOB_CPUS_PER_NODE"),
    ) else {
        return;
    };
    let Some(mut node_cpus) = cpus_per_node(&cpus) else {
        return;
    };
    node_cpus.sort_unstable_by(|a, b| b.cmp(a));
    let (nodes, cpus) = (node_cpus.len() as u32, node_cpus.iter().sum());
    let node_list = env::var("SLURM_JOB_NODELIST").unwrap_or_default();
    // `salloc` may leave us on a login node, which says nothing about the others.
    let is_on_node = env::var_os("SLURMD_NODENAME").is_some();
    let here = if is_on_node {
        site.machine.clone()
    } else {
        Machine::default()
    };
    let installed = installed_cpus(&node_list);
    // Where the allocation is scattered, runs cross to the next node before they have filled one.
    let node_size = installed
        .map(|installed| installed / nodes)
        .filter(|size| size * (nodes - 1) < cpus);
    site.machine = Machine {
        host: node_list.clone(),
        os: site.machine.os.clone(),
        cpus,
        physical_cores: here
            .physical_cores
            .filter(|_| here.cpus == node_cpus[0])
            .map(|cores| cores * cpus / here.cpus),
        cores_per_node: Some(node_size.unwrap_or(node_cpus[0]).max(node_cpus[0])),
        fast_cores: None,
        cpu_quota: None,
        ..here
    };
    site.allocation = Some(Allocation {
        job,
        nodes,
        cpus,
        whole_nodes: installed == Some(cpus),
    });
    site.is_remote |= nodes > 1 || !is_on_node;
    site.node_cpus = node_cpus;
}

/// Expands a list such as `72(x2),36`.
fn cpus_per_node(list: &str) -> Option<Vec<u32>> {
    let mut nodes = Vec::new();
    for item in list.split(',') {
        let (cpus, repeats) = item
            .trim_end_matches(')')
            .split_once("(x")
            .unwrap_or((item, "1"));
        nodes.extend(std::iter::repeat_n(
            cpus.parse::<u32>().ok()?,
            repeats.parse().ok()?,
        ));
    }
    Some(nodes).filter(|nodes| !nodes.is_empty())
}

fn installed_cpus(node_list: &str) -> Option<u32> {
    let sinfo = Invocation::new([
        "sinfo",
        "--noheader",
        "--Node",
        "--nodes",
        node_list,
        "--format=%N %c",
    ]);
    let listing = super::call(&sinfo, "").ok()?;
    // A node is listed once for each of its partitions.
    let nodes: std::collections::HashSet<&str> = listing.lines().collect();
    nodes
        .iter()
        .map(|line| line.split_whitespace().nth(1)?.parse::<u32>().ok())
        .sum()
}

/// The tasks, and the CPUs of each, that `case` needs. Whole nodes leave the tasks open.
pub(super) fn tasks_and_cpus(slurm: &Slurm, case: &Case) -> (Option<u32>, u32) {
    let (workers, threads) = (case.workers.get(), case.threads.map_or(1, Workers::get));
    match slurm.count {
        _ if case.role == Role::Reference => (Some(1), 1),
        Count::Tasks => (Some(workers), threads),
        Count::Cpus => (Some(1), workers),
        Count::Nodes => (
            slurm
                .tasks_per_node
                .map(|tasks| tasks.get().saturating_mul(workers)),
            threads,
        ),
    }
}

/// The `srun` that goes in front of a run of `case`.
///
/// Nodes, tasks and CPUs are always named. A step would otherwise spread over the whole allocation,
/// and since Slurm 22.05 it does not inherit the CPUs of a task.
pub(crate) fn step(slurm: &Slurm, case: &Case, site: &Site) -> Vec<OsString> {
    let (tasks, cpus) = tasks_and_cpus(slurm, case);
    let room = |node_cpus: &u32| {
        slurm
            .tasks_per_node
            .map_or((node_cpus / cpus).max(1), Workers::get)
    };
    let (nodes, tasks) = match tasks {
        None => (
            case.workers.get(),
            case.workers
                .get()
                .saturating_mul(site.node_cpus.last().map_or(1, room)),
        ),
        Some(tasks) => {
            let mut unplaced = tasks;
            let needed = site.node_cpus.iter().take_while(|node| {
                let is_needed = unplaced > 0;
                unplaced = unplaced.saturating_sub(room(node));
                is_needed
            });
            let packed = needed.count().max(1) as u32;
            (
                slurm
                    .tasks_per_node
                    .map_or(packed, |each| tasks.div_ceil(each.get())),
                tasks,
            )
        }
    };
    let mut words = vec![
        "srun".to_owned(),
        format!("--nodes={nodes}"),
        format!("--ntasks={tasks}"),
        format!("--cpus-per-task={cpus}"),
        // A job's own --export=NONE would otherwise hide the thread counts from the step.
        "--export=ALL".into(),
        "--kill-on-bad-exit=1".into(),
    ];
    words.extend(
        slurm
            .tasks_per_node
            .map(|each| format!("--ntasks-per-node={}", each.get().min(tasks))),
    );
    words.into_iter().map(OsString::from).collect()
}
