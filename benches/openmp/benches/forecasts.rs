//! Forecasts of OpenMP programs beside their known answers, and beside real runs of LAMMPS.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use workspan_bench::{selected, side_by_side, succeed, target_folder, time, workspan_binary};

const THREADS: [u32; 3] = [8, 32, 64];

/// Each case of `known.c`, with its units of time on one thread and on each of [`THREADS`].
const KNOWN: [(&str, f64, [f64; 3]); 7] = [
    ("amdahl", 220.0, [45.0, 27.0, 24.0]),
    ("triangle", 370.56, [86.64, 22.74, 11.46]),
    ("dynamic", 332.0, [42.0, 12.0, 12.0]),
    ("barriers", 264.0, [40.0, 16.0, 12.0]),
    ("critical", 320.0, [66.0, 66.0, 66.0]),
    ("tree", 261.0, [37.0, 13.0, 9.0]),
    ("wavefront", 256.0, [39.0, 31.0, 31.0]),
];

struct Bench {
    workspan: PathBuf,
    folder: tempfile::TempDir,
}

fn main() {
    let bench = Bench {
        workspan: workspan_binary(),
        folder: tempfile::tempdir().unwrap(),
    };
    for mode in ["cpu", "compute", "sleep"] {
        if selected(mode) {
            bench.known_answers(mode);
        }
    }
    if selected("lammps") {
        bench.lammps();
    }
}

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn error(forecast: f64, truth: f64) -> String {
    format!("{:+.1}%", 100.0 * (forecast / truth - 1.0))
}

impl Bench {
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.folder);
        command.env("WORKSPAN_FIGURES", "svg");
        command
    }

    /// The forecast seconds on one thread, and then on each count of `predict`.
    fn forecast(&self, predict: &str, program: &[&str]) -> Vec<f64> {
        let options = ["profile", "--json", "-p1", "--predict", predict, "--"];
        let output = succeed(self.command(&self.workspan).args(options).args(program));
        let profile: Value = serde_json::from_str(&output).unwrap();
        let rows = profile["forecast"].as_array().unwrap().iter();
        rows.map(|row| row["seconds"].as_f64().unwrap()).collect()
    }

    /// The median seconds of real runs.
    fn real(&self, threads: u32, rounds: usize, program: &[&str]) -> f64 {
        let mut command = self.command(program[0]);
        command.args(&program[1..]);
        command.env("OMP_NUM_THREADS", threads.to_string());
        command.env(
            "OMP_WAIT_POLICY",
            if threads > 2 { "passive" } else { "active" },
        );
        let run = Box::new(|| time(|| succeed(&mut command)));
        side_by_side(rounds, &mut [run])[0].as_secs_f64()
    }

    fn known_answers(&self, mode: &str) {
        println!("\n| {mode} | gcc, 8 | 32 | 64 | clang, 8 | 32 | 64 |");
        println!("|---|{}", "--:|".repeat(6));
        let programs = ["gcc", "clang"].map(|compiler| {
            let program = format!("./known-{compiler}");
            let flags = ["-fopenmp", "-O2", "-g", "-o", &program];
            let known = source("../../examples/openmp/known.c");
            succeed(self.command(compiler).args(flags).arg(known));
            program
        });
        for (case, work, answers) in KNOWN {
            print!("| {case} |");
            for program in &programs {
                let program = [program, case, mode];
                let times = self.forecast("8,32,64", &program);
                for ((forecast, units), threads) in times[1..].iter().zip(answers).zip(THREADS) {
                    let truth = match mode {
                        "cpu" => units * 1e-3,
                        "compute" => units * times[0] / work,
                        _ => self.real(threads, 3, &program),
                    };
                    print!(" {} |", error(*forecast, truth));
                }
            }
            println!();
        }
    }

    fn lammps(&self) {
        let prefix = target_folder().join("peers/lammps");
        if !prefix.join("bin/lmp").exists() {
            let create = ["create", "-y", "-q", "-c", "conda-forge", "lammps", "-p"];
            succeed(Command::new("micromamba").args(create).arg(&prefix));
        }
        let [lmp, input] = [prefix.join("bin/lmp"), source("benches/melt.lammps")];
        // Each run keeps its own log.
        let script = r#"exec "$0" -sf omp -in "$1" -screen none -log "$OMP_NUM_THREADS.$$.log""#;
        let program = [
            "sh",
            "-c",
            script,
            lmp.to_str().unwrap(),
            input.to_str().unwrap(),
        ];
        let forecast = self.forecast("2", &program);
        let real = self.real(2, 5, &program);
        let (runs, outputs) = self.thermodynamics_on_two_threads();
        println!("\n| LAMMPS | 1 thread | forecast for 2 | real on 2 | error | distinct outputs |");
        println!("|---|{}", "--:|".repeat(5));
        println!(
            "| melt | {:.2} s | {:.2} s | {real:.2} s | {} | {} in {runs} runs |",
            forecast[0],
            forecast[1],
            error(forecast[1], real),
            outputs.len(),
        );
    }

    /// How many runs there were, recorded and real, and their different outputs.
    fn thermodynamics_on_two_threads(&self) -> (usize, BTreeSet<String>) {
        let files = fs::read_dir(&self.folder).unwrap().map(Result::unwrap);
        let logs = files.filter(|file| file.file_name().to_string_lossy().starts_with("2."));
        let outputs = Vec::from_iter(logs.map(|file| {
            let log = fs::read_to_string(file.path()).unwrap();
            let rows = Vec::from_iter(log.lines().filter(|line| line.starts_with("thermo ")));
            assert!(rows.len() > 10, "{log}");
            rows.join("\n")
        }));
        (outputs.len(), outputs.into_iter().collect())
    }
}
