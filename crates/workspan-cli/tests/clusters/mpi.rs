use serde_json::json;

use crate::cluster::{Host, column};
use crate::{AWKWARD, LAMMPS_STUDIES, assert_ends_in_a_proposal, lammps};

#[test]
#[ignore = "needs Open MPI, LAMMPS and root"]
fn strong_and_weak_lammps_end_in_a_proposal() {
    let host = Host::new();
    for study in LAMMPS_STUDIES {
        host.run(&format!("--launcher mpi {study}"), &lammps());
    }
    assert_ends_in_a_proposal(&host);
}

#[test]
#[ignore = "needs Open MPI, MPICH and root"]
fn each_rank_gets_its_threads_its_cores_and_its_arguments() {
    let script = r#"echo {p}x{t}: $OMP_NUM_THREADS $(env -u OMP_NUM_THREADS nproc) >> seen; printf %s "$0" > argument"#;
    for launcher in ["mpirun.openmpi", "mpiexec.mpich"] {
        let host = Host::new();
        let result = host.run(
            &format!("--launcher mpi --mpirun {launcher} -p 1,2 --threads 1,2 -r 1"),
            &["sh", "-c", script, AWKWARD],
        );
        // A core has this many CPUs.
        let smt = result["machine"]["cpus"].as_u64().unwrap()
            / result["machine"]["physical_cores"].as_u64().unwrap();
        let expected = format!(
            "1x1: 1 {smt}\n2x1: 1 {smt}\n2x1: 1 {smt}\n1x2: 2 {}\n",
            2 * smt
        );
        assert!(
            host.scratch.read("seen").starts_with(&expected),
            "{launcher}: {}",
            host.scratch.read("seen")
        );
        assert_eq!(host.scratch.read("argument"), AWKWARD);
        assert_eq!(result["splits"][1]["cores"], 2);
        assert_eq!(
            result["splits"][1]["fastest_first"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
    }
}

#[test]
#[ignore = "needs Open MPI and root"]
fn too_few_slots_show_at_once_and_the_users_options_pass_through() {
    let host = Host::new();
    let counts = format!(
        "--launcher mpi -r 1 -p 1,{}",
        std::thread::available_parallelism().unwrap().get() + 1
    );
    let message = host.refusal(&counts, &["touch", "ran"]);
    assert!(
        message.contains("not enough slots") && message.contains("lower -p"),
        "{message}"
    );
    assert!(!host.scratch.path("ran").exists());

    let result = host.run(
        &format!("{counts} --launcher-option --oversubscribe"),
        &["true"],
    );
    assert_eq!(
        column(&result["series"][0]["points"], "oversubscribed"),
        json!([false, true])
    );
}

#[test]
#[ignore = "needs Open MPI and root"]
fn a_time_out_ends_the_ranks_of_a_launcher_in_the_command() {
    let host = Host::new();
    let rank =
        "test {p} = 1 && exit; trap '' TERM; echo $$ $OMP_NUM_THREADS >> ranks; exec sleep 600";
    let result = host.run(
        "-p 1,2 -r 1 --timeout 10s",
        &["mpirun", "-np", "{p}", "sh", "-c", rank],
    );
    assert_eq!(
        column(&result["series"][0]["points"], "failed"),
        json!([0, 1])
    );
    let ranks = host.scratch.read("ranks");
    assert_eq!(
        ranks.split_whitespace().count(),
        2,
        "no thread count is set: {ranks}"
    );
    for pid in ranks.lines() {
        assert_eq!(
            std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default(),
            b""
        );
    }
}

#[test]
#[ignore = "needs Open MPI and root"]
fn a_failure_quotes_the_program_and_not_the_launchers_notices() {
    let rank = "test {p} = 1 || { echo no such style; exit 1; }";
    let result = Host::new().run("--launcher mpi -p 1,2 -r 1", &["sh", "-c", rank]);
    assert!(
        result["series"][0]["findings"]
            .to_string()
            .contains("no such style”"),
        "{result}"
    );
}
