//! Programs with a known answer, and programs that misbehave, for the profiler's tests and benchmark.
//!
//! `specimens NAME [NUMBER]...`. Times are microseconds of CPU time; of sleep for `NAME:sleep`;
//! or steps of arithmetic for `NAME:compute`.

use std::hint::black_box;
use std::process::{Command, exit};
use std::thread;
use std::time::Duration;

use workspan::{join, region, scope};

/// Uses this much CPU time, however long the thread is kept waiting for it.
fn burn(microseconds: u64) {
    let cpu_time = || {
        // SAFETY: a `timespec` is only integers, for which zero is a value.
        let mut time: libc::timespec = unsafe { std::mem::zeroed() };
        // SAFETY: the pointer is to a `timespec` that this frame owns.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    // The loop overshoots by half a reading, and half of one lies outside it at each end.
    let (start, next) = (cpu_time(), cpu_time());
    let overshoot = ((next - start) * 3 / 2).min(Duration::from_micros(3));
    let end = start + Duration::from_micros(microseconds) - overshoot;
    while cpu_time() < end {}
}

fn sleep(microseconds: u64) {
    thread::sleep(Duration::from_micros(microseconds));
}

/// A chain of multiplications, of about a nanosecond each.
fn compute(steps: u64) {
    black_box((0..black_box(steps)).fold(steps, |x, step| (x ^ step).wrapping_mul(0x9e37_79b9)));
}

fn tree(from: u64, to: u64, leaf: &(impl Fn(u64) + Sync)) {
    if to - from == 1 {
        return leaf(from);
    }
    let middle = from.midpoint(to);
    join(|| tree(from, middle, leaf), || tree(middle, to, leaf));
}

#[inline(never)]
fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (a, b) = join(|| fib(n - 1), || fib(n - 2));
    black_box(a + b)
}

/// `steps` times: serial code, then equal leaves.
fn time_steps(spend: fn(u64), [steps, serial, leaves, leaf]: [u64; 4]) {
    for _ in 0..steps {
        spend(serial);
        tree(0, leaves, &|_| spend(leaf));
    }
}

/// A tree in which every strand has the same length.
fn even(spend: fn(u64), depth: u64, strand: u64) {
    spend(strand);
    if depth > 0 {
        join(
            || even(spend, depth - 1, strand),
            || even(spend, depth - 1, strand),
        );
        spend(strand);
    }
}

/// Leaf `i` takes `i + 1` units.
fn ramp(spend: fn(u64), tasks: u64, unit: u64) {
    scope(|s| (1..=tasks).for_each(|task| s.spawn(move |_| spend(task * unit))));
}

/// Serial code of `size`, then two halves, as in a quicksort.
fn divide(spend: fn(u64), size: u64, least: u64) {
    spend(size);
    if size > least {
        join(
            || divide(spend, size / 2, least),
            || divide(spend, size / 2, least),
        );
    }
}

/// Work 102 units and span 20: 10 before, 4 in a loop, 1 between, 4 in a task and 1 after.
fn phases(unit: u64) {
    burn(10 * unit);
    region("solve", || {
        workspan::for_each(0..16, |_| burn(4 * unit));
        burn(unit);
        scope(|s| {
            s.spawn(|_| burn(4 * unit));
            (0..22).for_each(|_| s.spawn(|_| burn(unit)));
        });
    });
    burn(unit);
}

fn small_tree() {
    tree(0, 8, &|_| burn(5000));
}

fn misbehave(name: &str) {
    let again = |name| {
        Command::new(std::env::current_exe().unwrap())
            .arg(name)
            .status()
    };
    match name {
        "small" => small_tree(),
        "serial" => burn(20_000),
        "caller-sleeps" => {
            let pool = workspan::Pool::builder().caller(workspan::Caller::Blocks);
            pool.build_global().unwrap();
            tree(0, 8, &|_| burn(25_000));
        }
        "asks" => (small_tree(), black_box(workspan::workers())).0,
        "one-piece-each" => {
            let pool = workspan::Pool::new(3).unwrap();
            let pieces = pool.workers() as u64;
            pool.install(|| tree(0, pieces, &|_| burn(64_000 / pieces)));
        }
        "panics" => tree(0, 8, &|leaf| assert!(leaf != 5, "leaf {leaf} is bad")),
        "exits-after" => {
            small_tree();
            exit(0)
        }
        "exits-inside" => tree(0, 8, &|leaf| if leaf == 5 { exit(0) } else { burn(1000) }),
        // SAFETY: it ends the process, and touches no memory.
        "vanishes" => unsafe { libc::_exit(0) },
        "in-a-thread" => thread::spawn(small_tree).join().unwrap(),
        "two-threads" => {
            let second = || thread::spawn(small_tree).join().unwrap();
            join(second, || ());
        }
        "helper-thread" => {
            let helper = thread::spawn(|| burn(40_000));
            small_tree();
            helper.join().unwrap();
        }
        "serial-child" => (small_tree(), again("serial").unwrap()).0,
        "parallel-child" => (small_tree(), again("small").unwrap()).0,
        _ => panic!("no specimen is called {name}"),
    }
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let numbers: Vec<u64> = words[1..]
        .iter()
        .map(|word| word.parse().unwrap())
        .collect();
    let (name, spend): (_, fn(u64)) = match words[0].split_once(':') {
        Some((name, "sleep")) => (name, sleep),
        Some((name, "compute")) => (name, compute),
        _ => (words[0].as_str(), burn),
    };
    match (name, &numbers[..]) {
        ("fib", &[n]) => println!("{}", fib(n)),
        ("steps", &[steps, serial, leaves, leaf]) => {
            time_steps(spend, [steps, serial, leaves, leaf])
        }
        ("even", &[depth, strand]) => even(spend, depth, strand),
        ("ramp", &[tasks, unit]) => ramp(spend, tasks, unit),
        ("divide", &[size, least]) => divide(spend, size, least),
        ("spawns", &[tasks, leaf]) => {
            scope(|s| (0..tasks).for_each(|_| s.spawn(move |_| spend(leaf))))
        }
        ("loops", &[loops, items, leaf]) => {
            (0..loops).for_each(|_| workspan::for_each(0..items as usize, |_| spend(leaf)));
        }
        ("phases", &[unit]) => phases(unit),
        _ => misbehave(name),
    }
}
