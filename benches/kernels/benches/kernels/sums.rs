//! Scan and reduce, against oneTBB, rayon, the serial loop and the speed of memory.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::Duration;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use workspan::reduce::{Associative, Sum, reduce};
use workspan::{Pool, chunks, chunks_mut, for_each, scan, zip};
use workspan_bench::{Contender, selected, side_by_side, time};

use crate::{WORKERS, cpp_peer, heading};

const SIZES: [usize; 8] = [
    10,
    100,
    1000,
    10_000,
    100_000,
    1_000_000,
    10_000_000,
    100_000_000,
];
const ROUNDS: usize = 7;

/// One size on one number of workers.
struct Case {
    size: usize,
    workers: usize,
    repeats: usize,
    ours: Pool,
    rayon: rayon::ThreadPool,
    input: Vec<u64>,
    output: RefCell<Vec<u64>>,
}

impl Case {
    fn new(size: usize, workers: usize) -> Self {
        Self {
            size,
            workers,
            repeats: (30_000_000 / size).clamp(1, 20_000),
            ours: Pool::new(workers).expect("a pool"),
            rayon: rayon::ThreadPoolBuilder::new()
                .num_threads(workers)
                .build()
                .expect("a pool"),
            input: (0..size as u64).collect(),
            output: RefCell::new(vec![1; size]),
        }
    }

    fn all(name: &str) -> impl Iterator<Item = Self> {
        let sizes = SIZES
            .into_iter()
            .filter(move |&size| selected(&format!("{name}-{size:e}")));
        sizes
            .flat_map(|size| WORKERS.map(|workers| (size, workers)))
            .map(|(size, workers)| Self::new(size, workers))
    }

    /// Times `job` inside the pool that it uses, so that entering the pool costs no one anything.
    fn contender<'a, R>(
        &'a self,
        on_rayon: bool,
        job: impl Fn(&[u64], &mut [u64]) -> R + Sync + 'a,
    ) -> Contender<'a> {
        Box::new(move || {
            let (input, output) = (&self.input[..], &mut self.output.borrow_mut()[..]);
            let repeats = self.repeats;
            let mut once = || drop(black_box(job(black_box(input), black_box(&mut *output))));
            let timed = || time(|| (0..repeats).for_each(|_| once()));
            if on_rayon {
                self.rayon.install(timed)
            } else {
                self.ours.install(timed)
            }
        })
    }

    /// Prints the nanoseconds an element of each contender.
    fn row(&self, contenders: &mut [Contender<'_>]) {
        let elements = (self.size * self.repeats) as f64;
        let cell = |time: &Duration| format!(" {:.3} |", time.as_nanos() as f64 / elements);
        let cells: String = side_by_side(ROUNDS, contenders).iter().map(cell).collect();
        println!("| {:e} | {} |{cells}", self.size, self.workers);
    }

    fn share(&self) -> usize {
        self.size.div_ceil(self.workers)
    }
}

fn add() -> Associative<u64, impl Fn(u64, &u64) -> u64> {
    Associative::new(0, |a: u64, b: &u64| a.wrapping_add(*b))
}

pub fn scans() {
    for (index, case) in Case::all("scan").enumerate() {
        if index == 0 {
            heading("u64 scan | workers | `Sum` | closure | serial | oneTBB | rayon | memcpy");
        }
        let share = case.share();
        case.row(&mut [
            case.contender(false, |input, output| scan::inclusive(input, output, Sum)),
            case.contender(false, |input, output| scan::inclusive(input, output, add())),
            case.contender(false, |input, output| serial_scan(input, output, 0)),
            Box::new(|| cpp_peer("scan", case.size, case.workers, case.repeats)),
            case.contender(true, rayon_scan),
            case.contender(false, |input, output| {
                let shares = zip(chunks(input, share), chunks_mut(output, share));
                for_each(shares, |(input, output)| output.copy_from_slice(input));
            }),
        ]);
    }
}

pub fn reductions() {
    for (index, case) in Case::all("reduce").enumerate() {
        if index == 0 {
            heading(
                "sum | workers | u64 `Sum` | u64 closure | u64 serial | f64 `Sum` | f64 serial | f64 rayon | read",
            );
        }
        let (reals, share) = (
            Vec::from_iter((0..case.size).map(|k| k as f64)),
            case.share(),
        );
        case.row(&mut [
            case.contender(false, |input, _| reduce(input, Sum)),
            case.contender(false, |input, _| reduce(input, add())),
            case.contender(false, |input, _| serial_sum(input)),
            case.contender(false, |_, _| reduce(black_box(&reals), Sum)),
            case.contender(false, |_, _| black_box(&reals).iter().sum::<f64>()),
            case.contender(true, |_, _| black_box(&reals).par_iter().sum::<f64>()),
            case.contender(false, |input, _| for_each(chunks(input, share), read)),
        ]);
    }
}

/// More workers than cores.
pub fn crowded() {
    if !selected("crowded") {
        return;
    }
    heading("u64 | workers | scan | sum");
    for case in [2, 8, 64]
        .into_iter()
        .map(|workers| Case::new(10_000_000, workers))
    {
        case.row(&mut [
            case.contender(false, |input, output| scan::inclusive(input, output, Sum)),
            case.contender(false, |input, _| reduce(input, Sum)),
        ]);
    }
}

fn serial_sum(input: &[u64]) -> u64 {
    input.iter().copied().fold(0, u64::wrapping_add)
}

fn serial_scan(input: &[u64], output: &mut [u64], mut sum: u64) -> u64 {
    for (value, total) in input.iter().zip(output) {
        sum = sum.wrapping_add(*value);
        *total = sum;
    }
    sum
}

fn rayon_scan(input: &[u64], output: &mut [u64]) {
    const CHUNK: usize = 1 << 16;
    let sums: Vec<u64> = input.par_chunks(CHUNK).map(serial_sum).collect();
    let mut carries = vec![0; sums.len() + 1];
    serial_scan(&sums, &mut carries[1..], 0);
    let parts = input
        .par_chunks(CHUNK)
        .zip(output.par_chunks_mut(CHUNK))
        .zip(carries);
    parts.for_each(|((input, output), carry)| _ = serial_scan(input, output, carry));
}

/// Reads every byte with the widest loads, and does as little as it can with them.
fn read(input: &[u64]) {
    black_box(dispatch!(Level::new(), _ => input.iter().fold(0, |bits, value| bits | value)));
}
