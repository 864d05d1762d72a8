//! Seeded random programs, on more workers than cores, against their serial elision.
//! `WORKSPAN_STRESS_SEEDS` makes the run longer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::Duration;

use workspan::{Mode, Parallel, Pool, Reducer, Scope, Serial, with_reducer};

use crate::support::{Tally, every_policy, fail};

/// A node of a program. Its seed decides what it does, and the seeds of its children.
#[derive(Clone, Copy)]
struct Node<'a> {
    seed: u64,
    depth: u32,
    log: &'a Reducer<'a, Vec<u64>>,
    tally: &'a Tally,
    pools: &'a [Pool],
}

impl<'a> Node<'a> {
    fn child(self, number: u64) -> Self {
        let mixed = (self.seed ^ (self.seed >> 29)).wrapping_add(number + 1);
        Self {
            seed: mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15),
            depth: self.depth.saturating_sub(1),
            ..self
        }
    }

    fn choice(self, bound: u64) -> u64 {
        (self.seed >> 33) % bound
    }

    fn note(self) {
        self.log.update(|log| log.push(self.seed));
    }

    fn leaf(self) {
        self.note();
        match self.choice(32) {
            0 => thread::sleep(Duration::from_micros(100)),
            1..8 => thread::yield_now(),
            _ => {}
        }
    }

    /// Runs the node. It may spawn into `outer`, which is not always the innermost scope.
    fn run<M: Mode>(self, outer: &Scope<'a>) {
        if self.depth == 0 {
            return self.leaf();
        }
        let token = self.tally.token();
        let child = |number| self.child(number).run::<M>(outer);
        match self.choice(12) {
            0..4 => drop(M::join(
                || (child(0), self.tally.token()),
                move || (child(1), token),
            )),
            4 => M::for_each(0..self.choice(5) as usize, |number| child(number as u64)),
            5 | 6 => M::scope(|s| {
                for number in 0..self.choice(7) {
                    s.spawn(move |_| child(number));
                    self.note();
                    if number == 2 {
                        s.sync();
                    }
                }
            }),
            7 => M::scope(|s| self.child(0).run::<M>(s)),
            8 => {
                outer.spawn(move |outer| (self.child(0).run::<M>(outer), drop(token)).0);
                child(1);
            }
            9 => self.survive_panics::<M>(child),
            10 => M::scope(|s| {
                // What an abort cancels depends on the schedule, so these tasks log nothing.
                for token in (0..6).map(|_| self.tally.token()) {
                    s.spawn(move |s| (s.abort(), drop(token)).0);
                }
            }),
            _ if M::PARALLEL => {
                self.pools[self.choice(7) as usize % self.pools.len()].install(|| child(0))
            }
            _ => child(0),
        }
        self.note();
    }

    fn survive_panics<M: Mode>(self, child: impl Fn(u64) + Sync) {
        let failing = |number| (self.tally.token(), child(number), fail("planned"));
        let outcome = catch_unwind(AssertUnwindSafe(|| match self.choice(5) {
            // An elided join stops at its first panic.
            0 | 1 if !M::PARALLEL => (child(0), failing(1)).0,
            0 => drop(M::join(|| failing(0), || (child(1), self.tally.token()))),
            1 => drop(M::join(|| failing(0), || failing(1))),
            2 => drop(M::join(|| (child(0), self.tally.token()), || failing(1))),
            _ => M::scope(|s| {
                s.spawn(|_| drop(failing(0)));
                s.spawn(|_| child(1));
            }),
        }));
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"planned"));
    }
}

fn log_of<M: Mode>(seed: u64, pools: &[Pool]) -> Vec<u64> {
    let tally = &Tally::default();
    let log = with_reducer(Vec::new, Vec::extend, |log| {
        let root = Node {
            seed,
            depth: 9,
            log,
            tally,
            pools,
        };
        M::scope(|s| M::for_each(0..3, |number| root.child(number as u64).run::<M>(s)));
    });
    tally.assert_balanced();
    log
}

pub fn check_random_programs(workers: usize) {
    let seeds = std::env::var("WORKSPAN_STRESS_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let pools: Vec<Pool> = every_policy(workers).collect();
    let check = |caller: u64| {
        for seed in (0..seeds).map(|number| (number << 16) + 100 * workers as u64 + caller) {
            let first = seed as usize / 2 % pools.len();
            // Odd callers also hop between pools.
            let others = if caller % 2 == 1 {
                &pools[..]
            } else {
                &pools[first..=first]
            };
            let log = pools[first].install(|| log_of::<Parallel>(seed, others));
            assert!(log == log_of::<Serial>(seed, &[]), "seed {seed}");
        }
    };
    thread::scope(|threads| (0..8).for_each(|caller| _ = threads.spawn(move || check(caller))));
    let steals: u64 = pools.iter().map(|pool| pool.stats().steals).sum();
    assert!(
        workers == 1 || steals > 0,
        "nothing was stolen, so little was tested"
    );
}

#[test]
fn random_programs_log_what_their_elision_logs() {
    [1, 2, 3, 8].into_iter().for_each(check_random_programs);
}
