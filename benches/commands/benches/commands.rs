//! Each command from start to exit, on a usual input and on ten and a hundred times as much.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use workspan_bench::{Run, selected, side_by_side, target_folder, workspan_binary};

/// The time after which a case is not repeated further.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_ROUNDS: u32 = 21;
const SCALES: [u32; 3] = [1, 10, 100];

/// What `{n}` counts, its usual value, and the arguments. With 0, there is only one size.
const CASES: [(&str, u32, &str); 27] = [
    ("", 0, "--help"),
    ("", 0, "completions bash"),
    ("", 0, "man run"),
    ("", 0, "demo --out out"),
    ("", 0, "law karp-flatt -p 2..5 --speedup 1.9,2.6,3.2,3.7"),
    (
        "",
        0,
        "law model --parallel-time n^2 --overhead n*log(p) -n 1e3,1e5",
    ),
    (
        "",
        0,
        "law isoefficiency reduction floyd --worker-memory 2GiB",
    ),
    ("rows", 10, "law amdahl --serial 0.05 -p 1..{n}"),
    ("rows", 10, "law amdahl --serial 0.05 -p 1..{n} --out out"),
    ("runs", 10, "run -p 1 -r {n} --out out -- true"),
    ("counts", 8, "analyze counts.csv"),
    ("counts", 8, "analyze counts.csv --predict 4096"),
    ("counts", 8, "analyze counts.csv --out out"),
    ("series", 2, "analyze series.csv"),
    ("series", 2, "analyze series.csv --out out"),
    ("sizes", 4, "analyze sizes.csv --predict-size 1e6"),
    ("runs", 100, "analyze runs.csv --share out"),
    ("counts", 8, "compare counts.csv counts.csv"),
    ("series", 2, "compare series.csv series.csv"),
    ("runs", 100, "compare runs.csv runs.csv"),
    ("tasks", 1000, "graph tasks.csv"),
    ("tasks", 1000, "graph tasks.csv --out out"),
    ("atoms", 4000, "kernel md -n {n} --steps 20"),
    ("integers", 1_000_000, "kernel scan -n {n}"),
    ("integers", 1_000_000, "kernel reduce -n {n}"),
    (
        "atoms",
        400,
        "profile --out out -- workspan kernel md -n {n} --steps 20",
    ),
    ("", 0, "profile --out out -- workspan kernel fib -n 28"),
];

/// A number below 1 that looks random.
fn noise(seed: u32) -> f64 {
    f64::from(
        seed.wrapping_mul(2_654_435_761)
            .rotate_left(13)
            .wrapping_mul(2_246_822_519),
    ) / f64::from(u32::MAX)
}

/// A table of noisy timings with this many series, sizes, worker counts and runs of each.
fn timings(shape: [u32; 4]) -> String {
    let [_, sizes, counts, runs] = shape;
    let row = |index: u32| {
        let workers = index / runs % counts + 1;
        let size = 1000 * (index / runs / counts % sizes + 1);
        let series = index / runs / counts / sizes;
        let work = f64::from(size) * (1.0 + noise(series));
        let seconds = (20.0 + work / f64::from(workers)) * (1.0 + noise(index) / 20.0);
        format!("solver-{series},{size},{workers},{seconds:.5}\n")
    };
    let rows = String::from_iter((0..shape.iter().product()).map(row));
    format!("series,size,workers,seconds\n{rows}")
}

/// Tasks that each need two earlier ones.
fn tasks(count: u32) -> String {
    let row = |task: u32| {
        let earlier = |seed| (noise(seed) * f64::from(task - 1)) as u32;
        let (cost, [a, b]) = (1.0 + 9.0 * noise(task), [!task, task << 8].map(earlier));
        format!("t{task},{cost:.2},t{a} t{b}\n")
    };
    format!(
        "task,duration,deps\nt0,1,\n{}",
        String::from_iter((1..count).map(row))
    )
}

/// The text of the file that `word` names, if it names one.
fn input(word: &str, n: u32) -> Option<String> {
    Some(match word {
        "series.csv" => timings([n, 1, 8, 5]),
        "sizes.csv" => timings([1, n, 8, 5]),
        "counts.csv" => timings([1, 1, n, 5]),
        "runs.csv" => timings([1, 1, 8, n]),
        "tasks.csv" => tasks(n),
        _ => return None,
    })
}

/// The median time and the peak memory.
fn measure(workspan: &std::path::Path, arguments: &str, n: u32) -> String {
    let arguments = arguments.replace("{n}", &n.to_string());
    let mut run = Run::default();
    let mut once = || {
        let folder = tempfile::tempdir_in(target_folder()).expect("a writable target folder");
        let mut command = Command::new(workspan);
        for word in arguments.split(' ') {
            if let Some(text) = input(word, n) {
                fs::write(folder.path().join(word), text).expect("room for the input");
            }
            command.arg(if word == "workspan" {
                workspan.as_os_str()
            } else {
                word.as_ref()
            });
        }
        run.measure(command.current_dir(&folder).stderr(Stdio::null()))
    };
    let first = once();
    let time = match (PATIENCE.div_duration_f64(first) as u32).min(MOST_ROUNDS) {
        0 => first,
        rounds => side_by_side(rounds as usize, &mut [Box::new(once)])[0],
    };
    format!("{time:.1?}, {:.0} MB", run.peak / 1e6)
}

fn main() {
    let workspan = workspan_binary();
    println!("| `workspan …` | n | at n | at 10 n | at 100 n |\n|---|---|--:|--:|--:|");
    for (counted, usual, arguments) in CASES.into_iter().filter(|case| selected(case.2)) {
        let cells = SCALES.map(|scale| match usual == 0 && scale > 1 {
            true => String::new(),
            false => measure(&workspan, arguments, usual * scale),
        });
        let size = if usual == 0 {
            String::new()
        } else {
            format!("{usual} {counted}")
        };
        println!("| `{arguments}` | {size} | {} |", cells.join(" | "));
    }
}
