//! How long `workspan analyze --predict` and Extra-P take over the same series, from start to exit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use workspan_bench::{
    python_environment, selected, side_by_side, succeed, target_folder, time, workspan_binary,
};
use workspan_model::Seconds;

const COUNTS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const RUNS: u32 = 5;

/// Each case's name, its series, and its rounds.
const CASES: [(&str, u32, usize); 2] = [("one series", 1, 5), ("1,000 series", 1000, 1)];

fn main() {
    let workspan = workspan_binary();
    let extrap = python_environment("extrap==4.2.5").join("extrap");
    let folder = target_folder().join("forecast");
    fs::create_dir_all(&folder).expect("a writable target folder");

    println!("| case | workspan | workspan --json | Extra-P | ratio |\n|---|--:|--:|--:|--:|");
    for (name, series, rounds) in CASES.into_iter().filter(|case| selected(case.0)) {
        let [table, experiment] = write_inputs(&folder, series);
        let ours = |flags: &[&str]| {
            let mut command = Command::new(&workspan);
            command
                .arg("analyze")
                .arg(&table)
                .args(["--predict", "128,256"])
                .args(flags);
            time(|| succeed(&mut command))
        };
        let theirs = || {
            let mut command = Command::new(&extrap);
            command
                .args(["--disable-progress", "--print", "functions", "--text"])
                .arg(&experiment);
            time(|| succeed(&mut command))
        };
        let times = side_by_side(
            rounds,
            &mut [
                Box::new(|| ours(&[])),
                Box::new(|| ours(&["--json"])),
                Box::new(theirs),
            ],
        );
        let [text, json, peer] = [0, 1, 2].map(|index| Seconds::from(times[index]));
        println!(
            "| {name} | {text} | {json} | {peer} | {:.0}× |",
            peer.0 / text.0.max(json.0)
        );
    }
}

/// The same timings as a table and in Extra-P's text format.
fn write_inputs(folder: &Path, series: u32) -> [PathBuf; 2] {
    let mut table = String::from("series,workers,seconds\n");
    let counts = COUNTS.map(|count| count.to_string()).join(" ");
    let mut experiment = format!("PARAMETER p\nPOINTS {counts}\nMETRIC time\n");
    for index in 0..series {
        experiment += &format!("REGION s{index}\n");
        for count in COUNTS {
            experiment += "DATA";
            for run in 0..RUNS {
                let seconds = seconds(index, count, run);
                table += &format!("s{index},{count},{seconds:.4}\n");
                experiment += &format!(" {seconds:.4}");
            }
            experiment += "\n";
        }
    }
    [("csv", table), ("txt", experiment)].map(|(extension, contents)| {
        let path = folder.join(format!("{series}.{extension}"));
        fs::write(&path, contents).expect("a writable target folder");
        path
    })
}

/// A serial part and an overhead that differ between series, with 3% of repeatable noise.
fn seconds(series: u32, count: u32, run: u32) -> f64 {
    let p = f64::from(count);
    let noise = 0.03 * f64::from(series * 131 + count * 17 + run * 7).sin();
    (f64::from(1 + series % 10) + 100.0 / p + 0.02 * f64::from(series % 7) * p) * (1.0 + noise)
}
