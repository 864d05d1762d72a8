//! A rayon program with a case for each construct. Tests find its lines by their comments.

use std::cell::RefCell;
use std::sync::{Barrier, mpsc};
use std::time::Duration;

use rayon::prelude::*;

fn nap(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

fn loops() {
    thread_local!(static SCRATCH: RefCell<u32> = const { RefCell::new(0) });
    let item = |_| {
        SCRATCH.with_borrow_mut(|count| *count += 1);
        assert!(rayon::current_thread_index().unwrap() < rayon::current_num_threads());
        nap(5);
    };
    SCRATCH.with_borrow_mut(|_| (0..32).into_par_iter().for_each(item)); // flat
    let row = |_| {
        (0..8).into_par_iter().for_each(item); // inner
    };
    (0..4).into_par_iter().for_each(row); // outer
    let mut keys = Vec::from_iter((0..10_000).map(|key| key * 7919 % 10_007));
    keys.par_sort(); // sort
}

fn mixed() {
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    let native = || workspan::join(|| nap(20), || nap(20)); // native
    let tasks = || {
        pool.in_place_scope(|s| {
            for _ in 0..2 {
                s.spawn(|_| _ = native()); // task
            }
        })
    };
    workspan::region("both", || rayon::join(tasks, native)); // join
}

fn unseen() {
    (0..4).par_bridge().for_each(|_| nap(1)); // bridge
    let (sender, receiver) = mpsc::channel();
    rayon::spawn(move || sender.send(nap(5)).unwrap()); // detached
    while receiver.try_recv().is_err() {
        rayon::yield_now(); // spin
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(nap(300)));
    rayon::join(move || receiver.recv().unwrap(), || ()); // channel
}

fn barrier() {
    let both = Barrier::new(2);
    rayon::join(|| both.wait(), || both.wait()); // barrier
}

fn main() {
    match std::env::args().nth(1).unwrap().as_str() {
        "loops" => loops(),
        "mixed" => mixed(),
        "unseen" => unseen(),
        "barrier" => barrier(),
        _ => println!(
            "{} {}",
            helper::ANSWER,
            std::any::type_name::<rayon::Yield>()
        ),
    }
}
