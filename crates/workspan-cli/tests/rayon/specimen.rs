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

fn detached() {
    let (sender, receiver) = mpsc::channel();
    let task = move || {
        (0..8).into_par_iter().for_each(|_| nap(5)); // inside
        sender.send(()).unwrap();
    };
    rayon::spawn(task); // awaited
    receiver.recv().unwrap();
}

fn consumer() {
    let (sender, receiver) = mpsc::channel();
    rayon::spawn(move || nap(receiver.recv().unwrap())); // consumer
    sender.send(1).unwrap();
    (0..8).into_par_iter().for_each(|_| nap(1)); // afterwards
}

fn chain(links: u32, done: mpsc::Sender<()>) {
    if links > 0 {
        rayon::spawn(move || chain(links - 1, done));
    }
}

fn nap_if_last(item: u32) {
    if item >= 960 {
        nap(2);
    }
}

fn own_size() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
    (pool.unwrap()).install(|| (0..8).into_par_iter().for_each(|_| nap(1)));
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
        "detached" => detached(),
        "consumer" => consumer(),
        "chain" => {
            let (sender, receiver) = mpsc::channel();
            chain(100_000, sender);
            _ = receiver.recv();
        }
        "tail" => (0..1024).into_par_iter().for_each(nap_if_last), // tail
        "count" => {
            let runs = std::fs::read_to_string("runs").unwrap_or_default();
            rayon::join(|| std::fs::write("runs", runs + "x").unwrap(), || ());
        }
        "threads" => std::thread::scope(|scope| {
            let job = || rayon::join(|| nap(300), || nap(300)); // in turn
            scope.spawn(job);
            scope.spawn(job);
        }),
        "own-size" => own_size(),
        "barrier" => barrier(),
        _ => println!(
            "{} {}",
            helper::ANSWER,
            std::any::type_name::<rayon::Yield>()
        ),
    }
}

#[test]
fn is_on_the_stand_in() {
    assert!(std::any::type_name::<rayon::Yield>().starts_with("workspan_rayon"));
}
