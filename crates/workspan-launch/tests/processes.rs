//! Real processes. No test depends on how long one takes.

use std::path::Path;

use regex::bytes::Regex;
use workspan_launch::process::{Processes, execute};
use workspan_launch::{Ending, Execution, Executor, Invocation};
use workspan_model::Seconds;

fn sh(script: &str) -> Invocation {
    Invocation::new(["sh", "-c", script])
}

fn output(execution: &Execution) -> String {
    String::from_utf8_lossy(&execution.output).into_owned()
}

#[cfg(target_os = "linux")]
fn runs(pid: &str) -> bool {
    std::fs::read_to_string(Path::new("/proc").join(pid).join("stat"))
        .is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn each_ending_is_told_apart() {
    let endings =
        ["true", "exit 3", "kill -9 $$"].map(|script| execute(&sh(script)).unwrap().ending);
    assert_eq!(
        endings,
        [Ending::Succeeded, Ending::Exited(3), Ending::Signalled(9)]
    );
}

#[test]
fn a_child_that_stops_for_the_terminal_does_not_hang_the_study() {
    assert_eq!(
        execute(&sh("kill -TTIN $$")).unwrap().ending,
        Ending::WantedTerminal
    );
}

#[test]
fn a_long_output_keeps_its_ends_and_the_lines_that_matter() {
    let script = "echo first; seq 300000; echo solve: 2.5; seq 300000; echo last; echo warning >&2";
    let execution = execute(&Invocation {
        keep_lines: Regex::new("solve").ok(),
        ..sh(script)
    })
    .unwrap();
    let output = output(&execution);
    assert!(execution.output_cut && output.len() < 600_000);
    assert!(
        output.starts_with("first\n")
            && output.contains("]\nsolve: 2.5\n")
            && output.ends_with("last\nwarning\n")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_time_out_ends_every_descendant_and_asks_first() {
    let script = "trap 'echo asked; exit' TERM; sleep 600 & echo $!; setsid sleep 600 & echo $!; (setsid sleep 600 & echo $!); wait";
    let execution = execute(&Invocation {
        timeout: Some(Seconds(2.0)),
        ..sh(script)
    })
    .unwrap();
    let output = output(&execution);
    let lines = Vec::from_iter(output.lines());
    assert_eq!(
        (execution.ending, lines[3]),
        (Ending::TimedOut(Seconds(2.0)), "asked")
    );
    assert!(!lines[..3].iter().any(|pid| runs(pid)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_that_ignores_term_does_not_outlive_its_run() {
    let execution = execute(&sh("trap '' TERM; setsid sleep 600 & echo $!")).unwrap();
    assert!(execution.left_processes && !runs(output(&execution).trim()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_exits_before_its_work_is_done_fails() {
    let ending = |script| execute(&sh(script)).unwrap().ending;
    assert_eq!(ending("sleep 600 &"), Ending::Succeeded);
    // Enough of them to get their share of a busy machine.
    let spinners = "for _ in $(seq 32); do while :; do :; done & done";
    assert_eq!(ending(spinners), Ending::LeftWork);
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_that_a_hook_starts_stays_until_it_is_released() {
    let mut processes = Processes::default();
    let pid = output(
        &processes
            .execute(&[Invocation {
                lingers: true,
                ..sh("sleep 600 & echo $!")
            }])
            .unwrap(),
    );
    assert!(!processes.execute(&[sh("true")]).unwrap().left_processes && runs(pid.trim()));
    processes.release();
    assert!(!runs(pid.trim()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_confined_run_sees_only_its_cpus_and_we_get_ours_back() {
    let before = workspan_launch::Site::local().cpu_order;
    let last = before[before.len() - 1];
    let execution = execute(&Invocation {
        cpus: Some(vec![last]),
        ..sh("grep Cpus_allowed_list /proc/self/status")
    })
    .unwrap();
    assert_eq!(output(&execution), format!("Cpus_allowed_list:\t{last}\n"));
    assert_eq!(workspan_launch::Site::local().cpu_order, before);
}

#[cfg(target_os = "linux")]
#[test]
fn peak_memory_is_the_childs_and_neither_ours_nor_an_earlier_childs() {
    let ours = std::hint::black_box(vec![1_u8; 40 << 20]);
    let peak = |script| execute(&sh(script)).unwrap().usage.peak_memory_bytes;
    assert!(peak("dd if=/dev/zero of=/dev/null bs=100M count=1").unwrap() > 100 << 20);
    assert!(peak("true").is_none_or(|peak| peak < 20 << 20));
    assert!(peak("sleep 1").unwrap() < 20 << 20);
    drop(ours);
}

#[cfg(target_os = "linux")]
#[test]
fn threads_are_counted_over_all_processes() {
    assert_eq!(
        execute(&sh("sleep 2 & sleep 2 & sleep 2 & wait"))
            .unwrap()
            .usage
            .threads,
        Some(4)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn other_work_on_a_runs_cpu_is_measured() {
    let on_one_cpu = |script| Invocation {
        cpus: Some(vec![workspan_launch::Site::local().cpu_order[0]]),
        ..sh(script)
    };
    let rival = Invocation {
        lingers: true,
        ..on_one_cpu("while :; do :; done &")
    };
    let mut processes = Processes::default();
    processes.execute(&[rival]).unwrap();
    let usage = execute(&on_one_cpu("sleep 0.5")).unwrap().usage;
    assert!(usage.other_cpu.unwrap() > Seconds(0.4), "{usage:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_launchers_own_cpu_time_is_left_out() {
    let spin = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done";
    let cpu = |script: &str| {
        execute(&Invocation {
            is_launcher: true,
            ..sh(script)
        })
        .unwrap()
        .usage
        .cpu()
    };
    assert_eq!(cpu(spin), Seconds(0.0));
    assert!(cpu(&format!("({spin}); true")) > Seconds(0.0));
}

#[test]
fn a_program_cannot_tell_that_its_output_is_discarded() {
    // GNU grep stops at its first match if it writes to /dev/null, which cuts `seq` short.
    let execution = execute(&Invocation {
        discards_stdout: true,
        ..sh("(seq 200000 && echo read to the end >&2) | grep 1")
    })
    .unwrap();
    assert_eq!(output(&execution), "read to the end\n");
}
