//! The library's calls beyond `join` and plain loops, beside serial code and what a rayon user
//! would write. `reduce` and `scan` are in the kernels' benchmark.

use std::hint::black_box;
use std::sync::Mutex;
use std::time::Duration;

use rayon::prelude::*;
use workspan::ragged::Ragged;
use workspan_bench::{Contender, selected, side_by_side, time};

const ROUNDS: usize = 7;
/// Small inputs are repeated until a sample has this many items.
const ITEMS_A_SAMPLE: usize = 1_000_000;
const SIZES: [usize; 4] = [100, 10_000, 1_000_000, 10_000_000];

/// Does a job on the values, and returns a checksum.
type Job = fn(&mut [u64]) -> u64;

/// A name, and the job in serial code, on workspan and on rayon.
const CASES: [(&str, [Job; 3]); 8] = [
    ("chunks_mut", CHUNKS),
    ("zip and enumerate", ZIP),
    ("map_reduce", MAP_REDUCE),
    ("reducer, a sum", REDUCER_SUM),
    ("reducer, a list", REDUCER_LIST),
    ("inlet", INLET),
    ("Ragged", RAGGED),
    ("region", REGION),
];

/// A few nanoseconds of work that the compiler cannot fold away.
fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (value ^ value >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

fn serial_sum(values: &mut [u64]) -> u64 {
    values.iter().map(|&value| mix(value)).sum()
}

fn rayon_sum(values: &mut [u64]) -> u64 {
    values.par_iter().map(|&value| mix(value)).sum()
}

const CHUNKS: [Job; 3] = [
    |values| {
        values.chunks_mut(25).for_each(<[u64]>::reverse);
        values[12]
    },
    |values| {
        workspan::for_each(workspan::chunks_mut(values, 25), <[u64]>::reverse);
        values[12]
    },
    |values| {
        values.par_chunks_mut(25).for_each(<[u64]>::reverse);
        values[12]
    },
];

fn mix_into((index, (to, from)): (usize, (&mut u64, &u64))) {
    *to = mix(from + index as u64);
}

const ZIP: [Job; 3] = [
    |values| {
        let (to, from) = values.split_at_mut(values.len() / 2);
        to.iter_mut().zip(&*from).enumerate().for_each(mix_into);
        to[to.len() - 1]
    },
    |values| {
        let (to, from) = values.split_at_mut(values.len() / 2);
        let pairs = workspan::zip(&mut *to, &*from);
        workspan::for_each(workspan::enumerate(pairs), mix_into);
        to[to.len() - 1]
    },
    |values| {
        let (to, from) = values.split_at_mut(values.len() / 2);
        to.par_iter_mut().zip(&*from).enumerate().for_each(mix_into);
        to[to.len() - 1]
    },
];

const MAP_REDUCE: [Job; 3] = [
    serial_sum,
    |values| {
        workspan::reduce::map_reduce(values.len(), |index| mix(values[index]), |a, b| a + b)
            .unwrap_or(0)
    },
    rayon_sum,
];

const REDUCER_SUM: [Job; 3] = [
    serial_sum,
    |values| {
        let add = |left: &mut u64, right| *left += right;
        workspan::with_reducer(u64::default, add, |sum| {
            workspan::for_each(&*values, |&value| sum.update(|sum| *sum += mix(value)));
        })
    },
    rayon_sum,
];

fn is_kept(value: &&u64) -> bool {
    mix(**value).is_multiple_of(8)
}

fn checksum(list: &[u64]) -> u64 {
    list.len() as u64 + list[list.len() / 2]
}

const REDUCER_LIST: [Job; 3] = [
    |values| checksum(&values.iter().filter(is_kept).copied().collect::<Vec<_>>()),
    |values| {
        checksum(&workspan::with_reducer(Vec::new, Vec::extend, |list| {
            workspan::for_each(&*values, |value| {
                if is_kept(&value) {
                    list.update(|list| list.push(*value));
                }
            });
        }))
    },
    |values| {
        checksum(&Vec::from_par_iter(
            values.par_iter().filter(is_kept).copied(),
        ))
    },
];

/// A task for each 10 values.
const INLET: [Job; 3] = [
    serial_sum,
    |values| {
        let total = workspan::Inlet::new(0);
        workspan::scope(|scope| {
            for chunk in values.chunks_mut(10) {
                scope.spawn_into(&total, |_| serial_sum(chunk), |total, sum, _| *total += sum);
            }
        });
        total.into_inner()
    },
    |values| {
        let total = Mutex::new(0);
        rayon::scope(|scope| {
            for chunk in values.chunks_mut(10) {
                scope.spawn(|_| {
                    let sum = serial_sum(chunk);
                    *total.lock().expect("no panic") += sum;
                });
            }
        });
        total.into_inner().expect("no panic")
    },
];

fn row(&value: &u64) -> impl ExactSizeIterator<Item = u64> + use<> {
    std::iter::repeat_n(value, mix(value) as usize % 8)
}

const RAGGED: [Job; 3] = [
    |values| checksum(&values.iter().flat_map(row).collect::<Vec<_>>()),
    |values| {
        let count = |index: usize| row(&values[index]).len();
        let ragged = Ragged::build(values.len(), count, |index, row| row.fill(values[index]));
        checksum(&ragged.into_items())
    },
    |values| checksum(&Vec::from_par_iter(values.par_iter().flat_map_iter(row))),
];

/// A region for each value, while nothing is being profiled.
const REGION: [Job; 3] = [
    serial_sum,
    |values| {
        let named = |&value| workspan::region("mix", || mix(value));
        values.iter().map(named).sum()
    },
    serial_sum,
];

fn print_row(name: &str, items: &str, times: &[Duration]) {
    let [serial, ours, rayon] = times else {
        unreachable!("three contenders");
    };
    let ratio = rayon.div_duration_f64(*ours);
    println!("| {name} | {items} | {serial:.1?} | {ours:.1?} | {rayon:.1?} | {ratio:.2} |");
}

fn compare(jobs: [Job; 3], size: usize) -> Vec<Duration> {
    let repeats = ITEMS_A_SAMPLE.div_ceil(size) as u32;
    let input = || (0..size as u64).collect::<Vec<_>>();
    let expected = jobs[0](&mut input());
    let mut contenders = jobs.map(|job| -> Contender<'_> {
        let mut values = input();
        assert_eq!(job(&mut values), expected);
        let mut once = move || _ = black_box(job(black_box(&mut values)));
        Box::new(move || time(|| (0..repeats).for_each(|_| once())) / repeats)
    });
    side_by_side(ROUNDS, &mut contenders)
}

/// Starts a pool of 2, runs a `join` in it, and drops it.
fn pools() -> Vec<Duration> {
    let ours = || {
        let pool = workspan::Pool::new(2).expect("a pool");
        pool.install(|| workspan::join(|| (), || ()));
    };
    let rayon = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
        pool.expect("a pool").install(|| rayon::join(|| (), || ()));
    };
    let mut contenders: [Contender<'_>; 3] = [
        Box::new(|| time(|| std::thread::spawn(|| ()).join())),
        Box::new(|| time(ours)),
        Box::new(|| time(rayon)),
    ];
    side_by_side(101, &mut contenders)
}

fn main() {
    println!("| call | items | serial | workspan | rayon | rayon ÷ workspan |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, jobs) in CASES.into_iter().filter(|case| selected(case.0)) {
        for size in SIZES {
            print_row(name, &size.to_string(), &compare(jobs, size));
        }
    }
    if selected("Pool") {
        print_row("Pool", "", &pools());
    }
}
