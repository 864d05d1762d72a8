//! The time that `workspan run` and `hyperfine -N` report for one command. The command is the same,
//! so the difference is the tools' own cost inside the measurement.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use workspan_bench::{
    Contender, selected, side_by_side, succeed, target_folder, time, workspan_binary,
};
use workspan_model::{Seconds, text};

const ROUNDS: usize = 7;
/// A command, and its runs in each round.
const CASES: [(&str, u32); 4] = [
    ("true", 100),
    ("/bin/true", 100),
    ("sleep 0.05", 3),
    ("head -c 500000000 /dev/zero", 3),
];

fn main() {
    let binary = workspan_binary();
    println!(
        "| command | hyperfine -N | workspan | workspan --no-confine | hyperfine / workspan |"
    );
    println!("|---|---|---|---|---|");
    for (command, runs) in CASES.into_iter().filter(|(command, _)| selected(command)) {
        let [peer, confined, free] =
            [None, Some(&[][..]), Some(&["--no-confine"][..])].map(|options| -> Contender {
                let binary = &binary;
                Box::new(move || {
                    options.map_or_else(
                        || hyperfine(command, runs),
                        |options| workspan(binary, options, command, runs),
                    )
                })
            });
        row(
            &format!("`{command}`"),
            &side_by_side(ROUNDS, &mut [peer, confined, free]),
        );
    }
    if selected("elapsed") {
        let (command, runs) = CASES[0];
        let times = side_by_side(
            3,
            &mut [
                Box::new(|| time(|| hyperfine(command, runs)) / runs),
                Box::new(|| time(|| workspan(&binary, &[], command, runs)) / runs),
                Box::new(|| time(|| workspan(&binary, &["--no-confine"], command, runs)) / runs),
            ],
        );
        row(
            "elapsed time a run of `true`, with what is not measured",
            &times,
        );
    }
}

fn row(label: &str, times: &[Duration]) {
    let cells = Vec::from_iter(times.iter().map(|&time| Seconds::from(time).to_string()));
    println!(
        "| {label} | {} | {} |",
        cells.join(" | "),
        text::factor(times[0].div_duration_f64(times[1]))
    );
}

fn hyperfine(command: &str, runs: u32) -> Duration {
    let mut hyperfine = Command::new("hyperfine");
    let export = tempfile::NamedTempFile::new().expect("a temporary file");
    hyperfine.args([
        "-N",
        "--style=none",
        "--runs",
        &runs.to_string(),
        command,
        "--export-json",
    ]);
    succeed(without_cargos_libraries(hyperfine.arg(export.path())));
    seconds(
        &std::fs::read_to_string(export).expect("the export"),
        "/results/0/median",
    )
}

fn workspan(binary: &Path, options: &[&str], command: &str, runs: u32) -> Duration {
    let folder = tempfile::tempdir_in(target_folder()).expect("a temporary folder");
    let mut workspan = Command::new(binary);
    workspan
        .args(["run", "--json", "-p", "1", "--runs", &runs.to_string()])
        .args(options);
    workspan
        .arg("--out")
        .arg(folder.path())
        .arg("--")
        .args(command.split(' '))
        .stdin(Stdio::null());
    seconds(
        &succeed(without_cargos_libraries(&mut workspan)),
        "/series/0/points/0/seconds",
    )
}

/// The loader's search of cargo's folders would slow every start, and hide the difference.
fn without_cargos_libraries(command: &mut Command) -> &mut Command {
    command.env_remove("LD_LIBRARY_PATH")
}

fn seconds(json: &str, pointer: &str) -> Duration {
    let json: Value = serde_json::from_str(json).expect("JSON");
    Duration::from_secs_f64(
        json.pointer(pointer)
            .and_then(Value::as_f64)
            .expect("a time"),
    )
}
