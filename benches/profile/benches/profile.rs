//! The profiler's targets, on the programs of `crates/workspan-trace/examples/specimens.rs`.
//!
//! The cases are `off`, `overhead`, `known`, `fib`, `forecast`, `sleeping` and `billion`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use workspan_bench::{Contender, selected, side_by_side, succeed, target_folder, time};
use workspan_dag::folded::Profile;
use workspan_launch::{Invocation, Site, process};
use workspan_model::profile::{Analysis, Options, analyze};
use workspan_model::{Seconds, Workers};
use workspan_profile::Plan;
use workspan_trace::process::{PROFILE, RECORD_INTO};

type Case = fn(&Specimens);

fn main() {
    let cases: [(&str, Case); 7] = [
        ("off", probe_off),
        ("overhead", overhead),
        ("known", known_answers),
        ("fib", fib),
        ("forecast", forecast),
        ("sleeping", sleeping),
        ("billion", billion),
    ];
    let specimens = Specimens::build("probed", "");
    println!("| case | program | measured | against | difference | target |");
    println!("|---|---|---|---|---|---|");
    for (_, case) in cases.iter().filter(|(name, _)| selected(name)) {
        case(&specimens);
    }
}

fn row(case: &str, program: &str, measured: Seconds, against: Seconds, target: &str) {
    let difference = (measured / against - 1.0) * 100.0;
    println!("| {case} | `{program}` | {measured} | {against} | {difference:+.1}% | {target} |");
}

struct Specimens(PathBuf);

impl Specimens {
    /// Functions are aligned, as their placement alone moves `fib` by more than the probe may.
    fn build(name: &str, flags: &str) -> Self {
        let target = target_folder().join("specimens").join(name);
        succeed(
            Command::new(env!("CARGO"))
                .args(["build", "--release", "-p", "workspan-trace"])
                .args(["--example", "specimens", "--target-dir"])
                .arg(&target)
                .env(
                    "RUSTFLAGS",
                    format!("-Cllvm-args=-align-all-functions=6 {flags}"),
                ),
        );
        Self(target.join("release/examples/specimens"))
    }

    fn invocation(&self, program: &str) -> Invocation {
        let words = program.split(' ').map(Path::new);
        Invocation::new([&*self.0].into_iter().chain(words))
    }

    /// A whole run on one worker, with its start and its exit.
    fn contender<'a>(&'a self, program: &'a str, recorded: bool) -> Contender<'a> {
        Box::new(move || {
            let folder = tempfile::tempdir().unwrap();
            let mut command = Command::new(&self.0);
            command
                .args(program.split(' '))
                .env("WORKSPAN_WORKERS", "1");
            command.envs(recorded.then_some((RECORD_INTO, folder.path())));
            time(|| succeed(&mut command))
        })
    }
}

/// The profile that `workspan profile` makes by default, with real runs at these counts.
fn profile(invocation: Invocation, workers: &[u32]) -> Profile {
    let workers = workers.iter().filter_map(|&count| Workers::new(count));
    let plan = Plan::new(invocation, 3, Some(workers.collect()));
    plan.profile(|_| {}).unwrap()
}

fn analysis(profile: &Profile) -> Analysis {
    analyze(profile, &Options::default()).unwrap()
}

fn pair(rounds: usize, mut contenders: [Contender<'_>; 2]) -> [Seconds; 2] {
    let times: Vec<Duration> = side_by_side(rounds, &mut contenders);
    [times[0].into(), times[1].into()]
}

fn probe_off(specimens: &Specimens) {
    let bare = Specimens::build("bare", "--cfg workspan_no_probe");
    let [with, without] = pair(21, [specimens, &bare].map(|s| s.contender("fib 36", false)));
    row(
        "profiler off, against no probe",
        "fib 36",
        with,
        without,
        "≤ 3%",
    );
}

/// 810 steps of `compute` take about 1 µs. In `even` every strand has that length; in the others
/// only the leaves do.
fn overhead(specimens: &Specimens) {
    for program in [
        "even:compute 17 810",
        "even:compute 13 8100",
        "even:compute 11 48000",
        "steps:compute 1 810 400000 810",
        "steps:compute 20000 810 16 810",
        "loops:compute 100 4000 810",
        "spawns:compute 400000 810",
    ] {
        let [recorded, plain] = pair(5, [true, false].map(|on| specimens.contender(program, on)));
        row(
            "recorded run, against plain",
            program,
            recorded,
            plain,
            "≤ 10%",
        );
    }
}

/// A process that spins on one CPU until it is dropped.
struct Rival(Child);

impl Rival {
    fn on(cpu: usize) -> Self {
        let mut command = Command::new("taskset");
        command.args(["-c", &cpu.to_string(), "sh", "-c", "while :; do :; done"]);
        Self(command.stdin(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn known_answers(specimens: &Specimens) {
    let cpu = Site::local().cpu_order[0];
    for (place, shares_core) in [("quiet", false), ("shared core", true)] {
        let _rival = shares_core.then(|| Rival::on(cpu));
        for (program, work, span) in [
            ("phases 1000", 102_000, 20_000),
            ("steps 20 100 50 100", 102_000, 4000),
            ("divide 12800 100", 102_400, 25_500),
            ("ramp 44 100", 99_000, 4400),
        ] {
            let invocation = Invocation {
                cpus: Some(vec![cpu]),
                ..specimens.invocation(program)
            };
            let totals = analysis(&profile(invocation, &[1])).totals;
            let [work, span] = [work, span].map(|micros| Seconds(f64::from(micros) * 1e-6));
            row(
                &format!("work, {place}"),
                program,
                totals.work,
                work,
                "± 3%",
            );
            row(
                &format!("span, {place}"),
                program,
                totals.span,
                span,
                "± 5%",
            );
        }
    }
}

fn fib(specimens: &Specimens) {
    let program = "fib 35";
    let mut profile = profile(specimens.invocation(program), &[1]);
    let plain = side_by_side(5, &mut [specimens.contender(program, false)])[0].into();
    let scaled = analysis(&profile);
    row(
        "work, against a plain run",
        program,
        scaled.totals.work,
        plain,
        "± 25%",
    );
    let (span, floor) = (scaled.totals.span, scaled.noise_floor);
    let serial = scaled.sites.iter().filter(|site| site.calls == 0);
    row(
        "span, against its serial start and end",
        program,
        span,
        serial.map(|s| s.span).sum(),
        "",
    );
    let declared = format!("declared below: {}", scaled.is_below_noise_floor());
    row(
        "span, against the noise floor",
        program,
        span,
        floor,
        &declared,
    );
    profile.timings.clear();
    let calibrated = analysis(&profile).totals.work;
    row("work by calibration alone", program, calibrated, plain, "");
}

fn against_real_runs(specimens: &Specimens, program: &str, workers: &[u32], target: &str) {
    let analysis = analysis(&profile(specimens.invocation(program), workers));
    for real in &analysis.measured[1..] {
        let forecast = analysis.forecast_at(real.workers).unwrap().time;
        let case = format!("forecast for {} workers", real.workers);
        row(&case, program, forecast, Seconds(real.time.value), target);
    }
}

fn forecast(specimens: &Specimens) {
    for program in [
        "steps:compute 10 5000000 64 300000",
        "steps:compute 500 100000 16 20000",
        "divide:compute 25600000 100000",
        "ramp:compute 7 8000000",
        "loops:compute 20 100000 100",
        "fib 35",
    ] {
        against_real_runs(specimens, program, &[2], "± 5%");
    }
}

fn sleeping(specimens: &Specimens) {
    for program in [
        "steps:sleep 2 20000 96 5000",
        "divide:sleep 128000 4000",
        "ramp:sleep 48 1000",
    ] {
        against_real_runs(specimens, program, &[4, 16, 64], "± 10%");
    }
}

fn billion(specimens: &Specimens) {
    for program in [
        "steps:compute 1 0 1000000001 0",
        "spawns:compute 1000000000 0",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut invocation = specimens.invocation(program);
        invocation.variables = vec![(RECORD_INTO.into(), folder.path().into())];
        let usage = process::execute(&invocation).unwrap().usage;
        let mut files = folder
            .path()
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().path());
        let file = files.find(|file| file.extension().is_some_and(|end| end == PROFILE));
        let text = std::fs::read_to_string(file.unwrap()).unwrap();
        let profile = workspan_trace::file::read(&text).unwrap();
        assert_eq!(
            profile.recordings[0]
                .sites
                .iter()
                .map(|site| site.visits)
                .max(),
            Some(1_000_000_000)
        );
        for (what, bytes, limit) in [
            ("memory", usage.peak_memory_bytes.unwrap(), 100),
            ("file", text.len() as u64, 10),
        ] {
            let megabytes = bytes as f64 / 1e6;
            println!(
                "| {what} of 10⁹ spawns | `{program}` | {megabytes:.1} MB | | | < {limit} MB |"
            );
        }
    }
}
