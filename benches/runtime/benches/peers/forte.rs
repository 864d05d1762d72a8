//! forte, which hands its worker down the recursion.

use std::hint::black_box;

use crate::runtimes::Runtime;
use crate::workloads::{Job, Join};

pub struct Forte;

static FORTE: forte::ThreadPool = forte::ThreadPool::new();

impl Join for Forte {
    type Context<'a> = &'a forte::Worker;

    #[inline(always)]
    fn join<A: Send, B: Send>(
        worker: &forte::Worker,
        a: impl for<'a> FnOnce(Self::Context<'a>) -> A + Send,
        b: impl for<'a> FnOnce(Self::Context<'a>) -> B + Send,
    ) -> (A, B) {
        worker.join(|worker| a(worker), |worker| b(worker))
    }
}

impl Runtime for Forte {
    fn start(workers: usize) -> Self {
        // The caller works too.
        FORTE.resize_to(workers - 1);
        Self
    }

    fn run(&mut self, job: &mut Job) -> Option<u64> {
        FORTE.with_worker(|worker| match job {
            Job::Spawns(count) => {
                worker.scope(|s| {
                    (0..*count).for_each(|i| s.spawn(move |_: &forte::Worker| _ = black_box(i)))
                });
                Some(0)
            }
            _ => job.fork::<Self>(worker),
        })
    }
}

impl Drop for Forte {
    fn drop(&mut self) {
        FORTE.depopulate();
    }
}
