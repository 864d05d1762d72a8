//! What the benchmarks share: contenders take turns, so that a drifting machine favours none.

mod run;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use run::Run;

/// One side of a comparison: it does the job once and returns how long that took.
pub type Contender<'a> = Box<dyn FnMut() -> Duration + 'a>;

/// How long `job` takes. Its result is kept from the optimiser.
pub fn time<T>(job: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = std::hint::black_box(job());
    let elapsed = start.elapsed();
    drop(result);
    elapsed
}

/// The median time of each contender, over `rounds` rounds in which each runs once.
pub fn side_by_side(rounds: usize, contenders: &mut [Contender<'_>]) -> Vec<Duration> {
    let count = contenders.len();
    let mut times = vec![Vec::new(); count];
    for round in 0..rounds {
        // The first place rotates, so that no one always finds the caches cold.
        for turn in (0..count).map(|turn| (turn + round) % count) {
            times[turn].push(contenders[turn]());
        }
    }
    times
        .iter_mut()
        .map(|times| *times.select_nth_unstable(rounds / 2).1)
        .collect()
}

/// Whether the command line asks for this case: `cargo bench -- WORD…` runs the cases whose names
/// contain a word, and no word runs them all.
pub fn selected(case: &str) -> bool {
    let mut words = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .peekable();
    words.peek().is_none() || words.any(|word| case.contains(&word))
}

/// Cargo's target folder. Benchmarks keep their generated inputs and installed peers under it.
pub fn target_folder() -> PathBuf {
    let benchmark = std::env::current_exe().expect("the benchmark's own path");
    benchmark
        .ancestors()
        .find(|folder| folder.ends_with("release"))
        .and_then(Path::parent)
        .expect("a path under TARGET/release")
        .to_owned()
}

/// Builds the `workspan` command in release mode and returns its path.
pub fn workspan_binary() -> PathBuf {
    succeed(Command::new(env!("CARGO")).args([
        "build",
        "--quiet",
        "--release",
        "-p",
        "workspan-cli",
    ]));
    target_folder().join("release/workspan")
}

/// The `bin` folder of a Python environment that holds `requirement`, installed on first use.
pub fn python_environment(requirement: &str) -> PathBuf {
    let environment = target_folder().join("peers").join(requirement);
    let bin = environment.join("bin");
    let installed = environment.join("installed");
    if !installed.exists() {
        succeed(Command::new("python3").args([Path::new("-m"), Path::new("venv"), &environment]));
        succeed(Command::new(bin.join("pip")).args(["install", "--quiet", requirement]));
        std::fs::write(installed, "").expect("a writable target folder");
    }
    bin
}

/// Runs `command` to its end and returns its standard output.
///
/// # Panics
/// If it fails, because the time of a failed run means nothing.
pub fn succeed(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}
