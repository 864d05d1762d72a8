//! What holds for a whole process. Each test runs itself again as a child.

use std::process::Command;

const CHILD: &str = "WORKSPAN_TEST_CHILD";

/// In the parent, runs the current test in a child with `WORKSPAN_WORKERS` set, and returns what it
/// printed. In the child, calls `action`.
fn in_child(workers: &str, action: impl FnOnce()) -> String {
    in_child_with(&[("WORKSPAN_WORKERS", workers)], action)
}

fn in_child_with(variables: &[(&str, &str)], action: impl FnOnce()) -> String {
    if std::env::var_os(CHILD).is_some() {
        action();
        println!("child passed");
        std::process::exit(0);
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args([
            "--exact",
            "--nocapture",
            std::thread::current().name().unwrap(),
        ])
        .env(CHILD, "1")
        .envs(variables.iter().copied())
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn the_global_pool_takes_its_size_from_the_environment() {
    let report = |workers| {
        in_child(workers, || {
            println!("<{}>", workspan::join(workspan::workers, || ()).0)
        })
    };
    assert!(report(" 5 ").contains("<5>"));
    for bad in ["0", "four", "-1"] {
        assert!(report(bad).contains(&format!("WORKSPAN_WORKERS is `{bad}`; use a whole number")));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn all_is_well_where_membarrier_is_refused() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let output = in_child("2", || {
        let filter = SeccompFilter::new(
            [(libc::SYS_membarrier, Vec::new())].into(),
            SeccompAction::Allow,
            SeccompAction::Errno(libc::EPERM as u32),
            std::env::consts::ARCH.try_into().unwrap(),
        );
        // It binds only this child's thread, and those that it starts.
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        crate::stress::check_random_programs(3);
        crate::join::under(20, &|| crate::support::stolen(|| (), || ()));
    });
    assert!(output.contains("child passed"), "{output}");
}

#[test]
fn a_run_that_the_profiler_times_has_its_worker_count_in_every_pool() {
    let timed = (workspan_trace::process::TIME_INTO, "no-such-folder");
    let output = in_child_with(&[("WORKSPAN_WORKERS", "1"), timed], || {
        assert_eq!(workspan::Pool::new(4).unwrap().workers(), 1);
    });
    assert!(output.contains("child passed"), "{output}");
}
