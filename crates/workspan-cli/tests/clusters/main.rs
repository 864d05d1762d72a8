//! `workspan run` on real Open MPI, MPICH and Slurm.

mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod mpi;
mod slurm;

use cluster::{Host, WORKSPAN, column};
use serde_json::{Value, json};

const MELT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/melt.lammps");
const LAMMPS: [&str; 10] = [
    "lmp", "-in", MELT, "-log", "none", "-var", "steps", "20", "-var", "n",
];
/// Options for a strong and for a weak study of [`lammps`].
const LAMMPS_STUDIES: [&str; 2] = [
    r"-p 1,2 -n 8 -r 1 --time-from Loop.time.of.(\S+) --out strong",
    r"-p 1,2 -n 8 -r 1 --time-from Loop.time.of.(\S+) --out weak --weak",
];
const AWKWARD: &str = "two  words 'single' \"double\" $HOME `id` \\ %j *\nsecond line";

fn lammps() -> Vec<&'static str> {
    [&LAMMPS[..], &["{n}"]].concat()
}

/// Checks that the times are those of LAMMPS on that many ranks, and that a proposal follows.
fn assert_ends_in_a_proposal(host: &Host) {
    for (folder, sizes) in [("strong", json!([8.0, 8.0])), ("weak", json!([8.0, 16.0]))] {
        let result = host.succeed(&[
            WORKSPAN,
            "analyze",
            folder,
            "--proposal",
            "100",
            "--json",
            "--out",
            folder,
        ]);
        let series = &serde_json::from_str::<Value>(&result).unwrap()["series"][0];
        assert_eq!(
            (&series["unit"], column(&series["points"], "size")),
            (&json!("ranks"), sizes)
        );
        let logs = host.succeed(&["grep", "-rh", "Loop time", &format!("{folder}/logs")]);
        for point in series["points"].as_array().unwrap() {
            assert!(
                logs.contains(&format!(
                    "Loop time of {} on {} procs",
                    point["seconds"], point["workers"]
                )),
                "{point}\n{logs}"
            );
        }
        assert!(
            host.scratch
                .read(&format!("{folder}/report.html"))
                .contains("requested resources")
        );
        assert!(!series["proposal"].is_null());
    }
}
