//! The same sources built both ways: their output, their times and their profiles.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use workspan_bench::{Contender, selected, side_by_side, succeed, time};

use crate::{fetch, folder, read, tool, write};

const WORKLOADS: [&str; 7] = [
    "fib", "tree", "loop-1e3", "loop-1e5", "loop-1e7", "uneven", "sort",
];

/// Each package, its version, its program and that one's arguments. `@` is the folder of inputs.
const PROGRAMS: [[&str; 4]; 5] = [
    ["b3sum", "1.8.7", "b3sum", "@/inputs/bytes"],
    [
        "oxipng",
        "10.2.1",
        "oxipng",
        "--quiet --opt 3 --stdout @/inputs/0.png",
    ],
    ["dssim", "3.5.1", "dssim", "@/inputs/0.png @/inputs/1.png"],
    [
        "du-dust",
        "1.2.7",
        "dust",
        "--no-progress --apparent-size --depth 1 @/inputs/tree",
    ],
    ["tokei", "15.0.0", "tokei", "--no-ignore @/inputs/tree"],
];

/// Both builds get what `workspan profile` would set, so that all three share their libraries. The
/// packages' own link-time optimisation would take an hour.
const SETTINGS: [(&str, &str); 4] = [
    ("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only"),
    ("CARGO_PROFILE_RELEASE_STRIP", "none"),
    ("CARGO_PROFILE_RELEASE_LTO", "false"),
    ("CARGO_PROFILE_RELEASE_PANIC", "unwind"),
];

/// A program, built on rayon-core and on the stand-in.
struct Built {
    package: PathBuf,
    binaries: [PathBuf; 2],
}

pub fn run() {
    let rounds = env::var("OUTSIDE_ROUNDS").map_or(15, |text| text.parse().expect("a count"));
    let mut cases = Vec::new();
    let workloads = selected("workloads").then(|| Built::new(workloads(), "workloads"));
    let programs = PROGRAMS.iter().filter(|program| selected(program[0]));
    let programs = Vec::from_iter(programs.map(|it| (it, Built::new(fetch(it[0], it[1]), it[2]))));
    if let Some(built) = &workloads {
        cases.extend(WORKLOADS.map(|case| (case, built, vec![case.to_owned()])));
    }
    for ([name, .., arguments], built) in &programs {
        make_inputs();
        let words = arguments
            .split(' ')
            .map(|word| word.replace('@', &folder().to_string_lossy()));
        cases.push((name, built, words.collect()));
    }
    if rounds > 0 && !cases.is_empty() {
        println!(
            "| case | 1 thread: rayon, ms | stand-in | ratio | 2 threads: rayon, ms | stand-in | ratio | forecast for 2 ÷ real | first site |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|---|");
        for (name, built, arguments) in cases {
            let [one, two] = [1, 2].map(|threads| built.compare(&arguments, threads, rounds));
            println!(
                "| {name} | {one} | {two} | {} |",
                built.profile(name, &arguments)
            );
        }
    }
}

impl Built {
    fn new(package: PathBuf, program: &str) -> Self {
        let products = folder().join("target/workspan");
        let keep = |suffix: &str| {
            let kept = package.join(format!("{program}.{suffix}"));
            fs::copy(products.join("release").join(program), &kept).expect("the program");
            kept
        };
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--release", "--target-dir"])
            .arg(&products);
        succeed(cargo.envs(SETTINGS).current_dir(&package));
        let real = keep("real");
        let own_files = || ["Cargo.toml", "Cargo.lock"].map(|name| read(&package.join(name)));
        let before = own_files();
        succeed(
            tool("cargo-workspan", &package)
                .args(["build", "--release"])
                .envs(SETTINGS),
        );
        assert!(own_files() == before, "{program}'s own files changed");
        let binaries = [real, keep("stand-in")];
        Self { package, binaries }
    }

    /// Both median times and their ratio. Every run must print what the first did.
    fn compare(&self, arguments: &[String], threads: u32, rounds: usize) -> String {
        let expected = &std::cell::OnceCell::new();
        let mut contenders = self.binaries.each_ref().map(|binary| -> Contender<'_> {
            Box::new(move || {
                let (mut command, mut output) = (Command::new(binary), None);
                command
                    .args(arguments)
                    .env("RAYON_NUM_THREADS", threads.to_string());
                let whole = time(|| output = command.output().ok());
                let output = output.filter(|it| it.status.success()).expect("a good run");
                let is_same = *expected.get_or_init(|| output.stdout.clone()) == output.stdout;
                assert!(is_same, "{command:?} printed something else");
                // The workloads time themselves, without their set-up.
                let own = String::from_utf8_lossy(&output.stderr).trim().parse();
                own.map_or(whole, Duration::from_secs_f64)
            })
        });
        let times = side_by_side(rounds, &mut contenders);
        let [real, ours] = [0, 1].map(|side| times[side].as_secs_f64() * 1e3);
        format!("{real:.1} | {ours:.1} | {:.2}×", real / ours)
    }

    /// The forecast for 2 workers over the real time, and the parallel site with the most work.
    fn profile(&self, name: &str, arguments: &[String]) -> String {
        let out = folder().join("profiles").join(name);
        _ = fs::remove_dir_all(&out);
        let mut command = tool("workspan", &self.package);
        command
            .args([
                "profile",
                "--json",
                "-r",
                "9",
                "-p",
                "2",
                "--predict",
                "2",
                "--out",
            ])
            .arg(&out);
        command
            .args(["--", "cargo", "run", "--release", "--"])
            .args(arguments);
        let report: serde_json::Value =
            serde_json::from_str(&succeed(command.envs(SETTINGS))).expect("JSON");
        let rows = |key: &str| report[key].as_array().expect("a list").iter();
        let seconds = |key| rows(key).find(|row| row["workers"] == 2)?["seconds"].as_f64();
        let ratio = seconds("forecast")
            .zip(seconds("measured"))
            .map(|(ours, real)| ours / real);
        let work = |site: &&serde_json::Value| site["work"].as_f64().map(f64::to_bits);
        let site = rows("sites")
            .filter(|site| site["kind"] != "serial")
            .max_by_key(work);
        let site =
            site.and_then(|site| Some(format!("{}:{}", site["file"].as_str()?, site["line"])));
        format!(
            "{:.2} | {}",
            ratio.expect("both times"),
            site.unwrap_or_default()
        )
    }
}

/// A copy of the workloads, where cargo may leave a lock file.
fn workloads() -> PathBuf {
    let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/rayon");
    let to = folder().join("workloads");
    for name in ["Cargo.toml", "src/main.rs"] {
        write(&to.join(name), &read(&from.join(name)));
    }
    to
}

fn make_inputs() {
    let inputs = folder().join("inputs");
    if inputs.exists() {
        return;
    }
    let source = read(&workloads().join("src/main.rs"));
    for number in 0..6_000 {
        let path = format!("tree/{}/{}/{number}.rs", number % 10, number % 600);
        write(&inputs.join(path), &source.repeat(1 + number % 10));
    }
    write(
        &inputs.join("bytes"),
        &source.repeat(300_000_000 / source.len()),
    );
    for seed in 0..2 {
        let (width, height) = (800, 600);
        let file = fs::File::create(inputs.join(format!("{seed}.png"))).expect("a new file");
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let sample = |at: u32| {
            let (x, y, channel) = (at / 3 % width, at / 3 / width, at % 3);
            (x * (channel + 1) / 7 + y * y / 900 + ((at + seed).wrapping_mul(2_654_435_761) >> 30))
                as u8
        };
        let samples = Vec::from_iter((0..3 * width * height).map(sample));
        (encoder
            .write_header()
            .and_then(|mut it| it.write_image_data(&samples)))
        .expect("a PNG");
    }
}
