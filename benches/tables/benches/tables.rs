//! `workspan analyze --json` on large tables, from the start of the process to its exit.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;

use workspan_bench::{selected, side_by_side, succeed, target_folder, time, workspan_binary};

const ROUNDS: usize = 3;

/// A name, a header, and how a row is written from its number, its workers and its seconds.
type Form = (&'static str, &'static str, fn(u32, u32, f64) -> String);

const PLAIN: Form = ("plain", "workers,seconds", |_, workers, seconds| {
    format!("{workers},{seconds:.6}")
});
const OTHERS: [Form; 4] = [
    (
        "labelled",
        "series,size,host,run,level,workers,seconds",
        |row, workers, seconds| {
            let (series, size, level) = (row / 64 % 4, 1000 << (row / 256 % 3), row / 768 % 2);
            format!(
                "solver-{series},{size},node{},{row},{level},{workers},{seconds:.6}",
                row % 7
            )
        },
    ),
    ("units", "Threads;Time", |_, workers, seconds| {
        format!("{workers};{:.2} ms", seconds * 1e3).replace('.', ",")
    }),
    (
        "markdown",
        "| cores | time (s) |\n|---|---|",
        |_, workers, seconds| format!("| {workers} | {seconds:.4} |"),
    ),
    ("aligned", "# threads time", |_, workers, seconds| {
        format!("{workers:>4} {seconds:>10.4}")
    }),
];

fn write(path: &Path, (_, header, row): Form, rows: u32) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "{header}")?;
    for number in 0..rows {
        let workers = number % 64 + 1;
        let noise = f64::from(number.wrapping_mul(2_654_435_761) >> 8) / f64::from(1 << 24);
        let seconds = (5.0 + 95.0 / f64::from(workers)) * (1.0 + noise / 20.0);
        writeln!(file, "{}", row(number, workers, seconds))?;
    }
    file.flush()
}

fn main() -> io::Result<()> {
    let workspan = workspan_binary();
    let path = target_folder().join("bench-table.txt");
    println!("| table | rows | MB | seconds |\n|---|--:|--:|--:|");
    let sizes = [(PLAIN, 1_000_000), (PLAIN, 10_000_000)];
    for (form, rows) in sizes
        .into_iter()
        .chain(OTHERS.map(|form| (form, 1_000_000)))
    {
        if !selected(form.0) {
            continue;
        }
        write(&path, form, rows)?;
        let analyze = || {
            time(|| {
                succeed(
                    Command::new(&workspan)
                        .args(["analyze", "--json"])
                        .arg(&path),
                )
            })
        };
        let seconds = side_by_side(ROUNDS, &mut [Box::new(analyze)])[0].as_secs_f64();
        println!(
            "| {} | {rows} | {} | {seconds:.2} |",
            form.0,
            path.metadata()?.len() / 1_000_000
        );
        fs::remove_file(&path)?;
    }
    Ok(())
}
