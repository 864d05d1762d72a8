//! Reduce, scan and the kernels beside their peers. docs/performance/kernels.md has the method.
//!
//! `cargo bench -p workspan-bench-kernels -- WORD…` runs the cases whose names contain a word.

mod grids;
mod gromacs;
mod md;
mod sums;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use workspan_bench::{succeed, target_folder};

const WORKERS: [usize; 2] = [1, 2];
const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers");

fn main() {
    sums::scans();
    sums::reductions();
    sums::crowded();
    grids::floyd();
    grids::stencil();
    md::melts();
    md::switches();
}

/// The time of a case of `peers/peers.cpp`.
fn cpp_peer(name: &str, size: usize, threads: usize, repeats: usize) -> Duration {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let program = target_folder().join("kernel-peers");
        let flags = [
            "-O3",
            "-march=native",
            "-fopenmp",
            "peers.cpp",
            "-ltbb",
            "-o",
        ];
        succeed(
            Command::new("g++")
                .current_dir(PEERS)
                .args(flags)
                .arg(&program),
        );
        program
    });
    let numbers = [size, threads, repeats].map(|number| number.to_string());
    let seconds = succeed(Command::new(&*PROGRAM).arg(name).args(numbers));
    Duration::from_secs_f64(seconds.trim().parse().expect("seconds"))
}

/// Prints the head of a Markdown table whose columns are separated by ` | `.
fn heading(columns: &str) {
    println!(
        "\n| {columns} |\n|{}",
        "---|".repeat(columns.split('|').count())
    );
}
