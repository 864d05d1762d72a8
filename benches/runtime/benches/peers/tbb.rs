//! Builds and runs `tbb.cpp`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use workspan_bench::{succeed, target_folder};

use crate::workloads::{Job, Leaf};
use crate::{Case, Sample};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/tbb.cpp");
    let program = target_folder().join("release/tbb-peer");
    let changed = |path: &std::path::Path| path.metadata().and_then(|file| file.modified()).ok();
    if changed(&program) < changed(source.as_ref()) {
        succeed(
            Command::new("c++")
                .args(["-std=c++17", "-O3", source, "-ltbb", "-o"])
                .arg(&program),
        );
    }
    program
});

pub fn sample(case: &Case, job: &mut Job, workers: usize) -> Option<Sample> {
    let arguments = match job {
        Job::Empty => "empty 0".to_owned(),
        Job::Fib(n) => format!("fib {n}"),
        Job::Tree(root) => {
            let layers = std::iter::successors(Some(&*root), |node| node.left.as_ref()).count();
            format!("tree {}", (1 << layers) - 1)
        }
        Job::Queens(n) => format!("queens {n}"),
        Job::Search(depth) => format!("search {depth}"),
        Job::Leaves {
            pending,
            count,
            leaf,
        } => match leaf {
            Leaf::Spin(time) => format!("spin {} {pending} {count}", time.as_micros()),
            Leaf::Sleep(time) => format!("sleep {} {pending} {count}", time.as_micros()),
        },
        Job::Spawns(count) => format!("spawns {count}"),
        Job::Loop(values) => format!("loop {}", values.len()),
        // These would compare the languages' sorts and compilers, not the schedulers.
        Job::Sort(_) | Job::Product(_) => return None,
    };
    let arguments = format!(
        "{workers} {} {} {arguments}",
        case.regions,
        case.pause.as_micros()
    );
    let output = succeed(Command::new(&*PROGRAM).args(arguments.split(' ')));
    let mut words = output.split_whitespace();
    let checksum = words.next()?.parse().ok()?;
    let mut seconds = || Some(Duration::from_secs_f64(words.next()?.parse().ok()?));
    Some(Sample {
        checksum,
        wall: seconds()?,
        cpu: seconds()?,
    })
}
