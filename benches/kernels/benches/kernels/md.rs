//! The melt benchmark, against LAMMPS and GROMACS.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use workspan_bench::{Contender, selected, side_by_side, succeed, target_folder, workspan_binary};

use crate::{PEERS, WORKERS, gromacs, heading};

/// Lattice cells along a side, time steps, and rounds.
const MELTS: [(usize, usize, usize); 3] = [(10, 500, 3), (20, 100, 3), (50, 50, 1)];

static WORKSPAN: LazyLock<PathBuf> = LazyLock::new(workspan_binary);

type Reader = dyn Fn(&str) -> Option<f64>;

/// A command that runs the melt, and how to find the loop's seconds in what it prints.
pub struct Program {
    pub name: &'static str,
    pub launcher: Vec<String>,
    pub command: Vec<String>,
    pub seconds: Box<Reader>,
}

impl Program {
    /// Runs it once, and sets `megabytes` to the sum of the peak memory of its processes.
    fn run(&self, megabytes: &mut f64) -> Duration {
        let peaks = target_folder().join("kernel-peaks");
        std::fs::write(&peaks, "").expect("a writable target folder");
        let measured = words("/usr/bin/time -f %M -a -o", [&peaks]);
        let all = [&self.launcher[..], &measured, &self.command].concat();
        let output = succeed(
            Command::new(&all[0])
                .args(&all[1..])
                .env("OMPI_ALLOW_RUN_AS_ROOT", "1")
                .env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
                .env("OMPI_MCA_pml", "ob1")
                .env("OMPI_MCA_btl", "^tcp,openib,ofi,uct"),
        );
        let peaks = std::fs::read_to_string(peaks).expect("the peaks");
        *megabytes = peaks.lines().flat_map(str::parse::<f64>).sum::<f64>() * 1.024e-3;
        Duration::from_secs_f64((self.seconds)(&output).expect("the loop's time"))
    }
}

/// The words of `line`, followed by `paths`.
pub fn words<const N: usize>(line: &str, paths: [&Path; N]) -> Vec<String> {
    let paths = paths.map(|path| path.display().to_string());
    line.split_whitespace()
        .map(String::from)
        .chain(paths)
        .collect()
}

/// The number that follows the first `label` in `text`.
pub fn number_after(label: &str, text: &str) -> Option<f64> {
    let word = text.split_once(label)?.1.split_whitespace().next()?;
    word.trim_end_matches(',').parse().ok()
}

/// The `bin` folder of conda-forge's build of a program, installed on first use.
pub fn conda(name: &str, build: &str) -> PathBuf {
    let prefix = target_folder().join("peers").join(name);
    if !prefix.exists() {
        let create = format!("create --yes -c conda-forge {name}=*={build} --prefix");
        succeed(Command::new("micromamba").args(words(&create, [&prefix])));
    }
    prefix.join("bin")
}

fn workspan(name: &'static str, options: &str) -> Program {
    Program {
        name,
        launcher: Vec::new(),
        command: [
            words("", [&WORKSPAN]),
            words(&format!("kernel md --json {options}"), []),
        ]
        .concat(),
        seconds: Box::new(|output| number_after("\"loop_seconds\":", output)),
    }
}

fn lammps(name: &'static str, bin: &Path, ranks: usize, options: &str) -> Program {
    let script = Path::new(PEERS).join("in.melt");
    Program {
        name,
        launcher: match ranks {
            1 => Vec::new(),
            _ => [
                words("", [&bin.join("mpirun")]),
                words(&format!("-np {ranks}"), []),
            ]
            .concat(),
        },
        command: [
            words("", [&bin.join("lmp")]),
            words(&format!("{options} -log none -in"), [&script]),
        ]
        .concat(),
        seconds: Box::new(|output| number_after("Loop time of", output)),
    }
}

/// Prints each program's speed and memory, and how many times faster the first one is.
fn race(atoms: usize, steps: usize, workers: usize, rounds: usize, programs: &[Program]) {
    let mut peaks = vec![0.0; programs.len()];
    let mut contenders: Vec<Contender<'_>> = Vec::new();
    for (program, peak) in programs.iter().zip(&mut peaks) {
        contenders.push(Box::new(|| program.run(peak)));
    }
    let times = side_by_side(rounds, &mut contenders);
    drop(contenders);
    heading("atoms | cores | program | million atom-steps/s | time ratio | peak MB");
    for ((program, time), peak) in programs.iter().zip(&times).zip(peaks) {
        let speed = (atoms * steps) as f64 / time.as_secs_f64() / 1e6;
        let (name, ratio) = (program.name, time.div_duration_f64(times[0]));
        println!("| {atoms} | {workers} | {name} | {speed:.2} | {ratio:.2} | {peak:.0} |");
    }
}

pub fn melts() {
    for (cells, steps, rounds) in MELTS {
        let atoms = 4 * cells.pow(3);
        for workers in WORKERS
            .into_iter()
            .filter(|p| selected(&format!("melt-{atoms}-p{p}")))
        {
            let conda = conda("lammps", "cpu*openmpi*");
            let size = format!("-var cells {cells} -var steps {steps}");
            let (opt, omp) = (
                format!("{size} -sf opt"),
                format!("{size} -sf omp -pk omp {workers}"),
            );
            race(
                atoms,
                steps,
                workers,
                rounds,
                &[
                    workspan(
                        "workspan",
                        &format!("-n {atoms} --steps {steps} -p {workers}"),
                    ),
                    lammps(
                        "LAMMPS (Debian), OPT, ranks",
                        Path::new("/usr/bin"),
                        workers,
                        &opt,
                    ),
                    lammps("LAMMPS (conda-forge), OPT, ranks", &conda, workers, &opt),
                    lammps("LAMMPS (conda-forge), OPENMP, threads", &conda, 1, &omp),
                    gromacs::melt(atoms, steps, workers),
                ],
            );
        }
    }
}

/// What instruction, data and thread parallelism each buy.
pub fn switches() {
    if selected("switches") {
        race(
            32_000,
            100,
            1,
            3,
            &[
                workspan("both", "-p 1"),
                workspan("SIMD", "-p 1 --no-unroll"),
                workspan("unrolling", "-p 1 --no-simd"),
                workspan("neither", "-p 1 --no-simd --no-unroll"),
            ],
        );
        race(32_000, 100, 2, 3, &[workspan("both", "-p 2")]);
    }
}
