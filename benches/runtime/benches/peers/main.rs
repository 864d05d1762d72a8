//! Every target of the runtime, beside its peers and the serial elision.
//!
//! Words on the command line choose cases. `PEERS=rayon,chili` leaves the other peers out.

mod forte;
mod greedy;
mod lace;
mod runtimes;
mod tbb;
mod workloads;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use workspan::{Parallel, Serial};
use workspan_bench::{Contender, selected, side_by_side};

use runtimes::{Chili, Ours, Rayon, Runtime};
use workloads::Layout::{ChildrenFirst, ParentsFirst};
use workloads::{Job, Leaf, Matrices, Node};

const LONG: Duration = Duration::from_millis(50);
const SHORT: Leaf = Leaf::Spin(Duration::from_micros(10));

type Sampler = fn(&Case, &mut Job, usize) -> Option<Sample>;

const COLUMNS: [(&str, Sampler); 7] = [
    ("serial", sample::<Ours<Serial>>),
    ("workspan", sample::<Ours<Parallel>>),
    ("rayon", sample::<Rayon>),
    ("chili", sample::<Chili>),
    ("forte", sample::<forte::Forte>),
    ("lace-ws", sample::<lace_ws::Lace>),
    ("oneTBB", tbb::sample),
];

struct Case {
    name: &'static str,
    job: fn() -> Job,
    /// How many regions one sample times.
    regions: u32,
    /// The time between regions. With one, the figure is CPU time, not wall time.
    pause: Duration,
    workers: &'static [usize],
    rounds: usize,
}

struct Sample {
    checksum: u64,
    wall: Duration,
    cpu: Duration,
}

fn cases() -> Vec<Case> {
    fn leaves(pending: u32, count: u32, leaf: Leaf) -> Job {
        Job::Leaves {
            pending,
            count,
            leaf,
        }
    }
    let case = |name, regions, rounds, job| Case {
        name,
        job,
        regions,
        pause: Duration::ZERO,
        workers: &[1, 2],
        rounds,
    };
    let on = |workers, case| Case { workers, ..case };
    let paused = |millis, case| Case {
        pause: Duration::from_millis(millis),
        ..on(&[2], case)
    };
    vec![
        case("fib(35)", 1, 7, || Job::Fib(35)),
        case("tree of 16M, parents first", 1, 3, || {
            Job::Tree(Node::tree(24, ParentsFirst))
        }),
        case("tree of 16M, children first", 1, 3, || {
            Job::Tree(Node::tree(24, ChildrenFirst))
        }),
        case("tree of 1K", 1000, 11, || {
            Job::Tree(Node::tree(10, ParentsFirst))
        }),
        case("12 queens", 2, 9, || Job::Queens(12)),
        case("unbalanced search", 1, 9, || Job::Search(34)),
        case("sort 10M", 1, 7, || Job::Sort(vec![0; 10_000_000])),
        case("matrix product 512²", 1, 21, || {
            Job::Product(Matrices::new(512))
        }),
        case("loop of 100", 2000, 11, || Job::Loop(vec![1.0; 100])),
        case("loop of 10⁴", 2000, 11, || Job::Loop(vec![1.0; 10_000])),
        case("loop of 10⁶", 200, 21, || Job::Loop(vec![1.0; 1_000_000])),
        case("loop of 10⁸", 2, 11, || Job::Loop(vec![1.0; 100_000_000])),
        case("empty region", 5000, 11, || Job::Empty),
        case("1M spawns, in a new pool", 1, 7, || Job::Spawns(1_000_000)),
        case("1M spawns, again and again", 5, 3, || {
            Job::Spawns(1_000_000)
        }),
        on(
            &[2],
            case("two 10 µs leaves", 500, 7, || leaves(0, 2, SHORT)),
        ),
        on(
            &[2],
            case("two 50 ms leaves", 1, 3, || leaves(0, 2, Leaf::Spin(LONG))),
        ),
        on(
            &[2],
            case("two 50 ms leaves, 20 deep", 1, 3, || {
                leaves(20, 2, Leaf::Spin(LONG))
            }),
        ),
        on(
            &[16],
            case("sixteen 50 ms sleeps", 1, 3, || {
                leaves(0, 16, Leaf::Sleep(LONG))
            }),
        ),
        paused(
            1,
            case("duty: CPU a region, one a ms", 150, 5, || {
                leaves(0, 2, SHORT)
            }),
        ),
        paused(300, case("idle: CPU in 300 ms", 1, 3, || Job::Empty)),
    ]
}

/// Each sample has a new pool, because some peers' idle threads spin.
fn sample<R: Runtime>(case: &Case, job: &mut Job, workers: usize) -> Option<Sample> {
    let mut runtime = R::start(workers);
    job.reset();
    runtime.run(&mut Job::Leaves {
        pending: 0,
        count: workers as u32,
        leaf: Leaf::Sleep(Duration::from_millis(2)),
    });
    let (cpu, start) = (cpu_time::ProcessTime::now(), Instant::now());
    let mut checksum = 0;
    for _ in 0..case.regions {
        checksum = runtime.run(job)?;
        if !case.pause.is_zero() {
            std::thread::sleep(case.pause);
        }
    }
    let (wall, cpu) = (start.elapsed(), cpu.elapsed());
    Some(Sample {
        checksum,
        wall,
        cpu,
    })
}

/// The median of each column for one region; zero where there is none.
fn measure(case: &Case, job: &RefCell<Job>, workers: usize) -> Vec<Duration> {
    let peers = std::env::var("PEERS").ok();
    let expected = &std::cell::OnceCell::new();
    let mut contenders = COLUMNS.map(|(name, sampler)| -> Contender<'_> {
        let wanted = matches!(name, "serial" | "workspan")
            || peers.as_ref().is_none_or(|it| it.contains(name));
        Box::new(move || {
            let sample = wanted.then(|| sampler(case, &mut job.borrow_mut(), workers));
            sample.flatten().map_or(Duration::ZERO, |sample| {
                assert_eq!(
                    sample.checksum,
                    *expected.get_or_init(|| sample.checksum),
                    "{name}"
                );
                (if case.pause.is_zero() {
                    sample.wall
                } else {
                    sample.cpu
                }) / case.regions
            })
        })
    });
    side_by_side(case.rounds, &mut contenders)
}

fn main() {
    let names = COLUMNS.map(|(name, _)| name).join(" | ");
    println!(
        "| case | workers | {names} | rayon ÷ workspan |\n{}|",
        "|---".repeat(10)
    );
    for case in cases().iter().filter(|case| selected(case.name)) {
        let job = RefCell::new((case.job)());
        for &workers in case.workers {
            let times = measure(case, &job, workers);
            let cell = |time: &Duration| {
                if time.is_zero() {
                    "–".to_owned()
                } else {
                    format!("{time:.1?}")
                }
            };
            let cells = times.iter().map(cell).collect::<Vec<_>>().join(" | ");
            let ratio = times[2].div_duration_f64(times[1]);
            println!("| {} | {workers} | {cells} | {ratio:.2} |", case.name);
        }
    }
    if selected("random trees") {
        greedy::print();
    }
}
