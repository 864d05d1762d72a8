//! Each Rust runtime, driven in its fastest documented way.

use std::hint::black_box;
use std::marker::PhantomData;

use rayon::prelude::*;
use workspan::{Mode, chunks_mut, enumerate};

use crate::workloads::{Job, Join, Matrices, product_row, step};

pub trait Runtime {
    fn start(workers: usize) -> Self;

    /// Runs `job` as one region, called from this thread. `None` if the runtime cannot express it.
    fn run(&mut self, job: &mut Job) -> Option<u64>;
}

impl Job {
    /// The checksum of a job that is not made of joins.
    fn probe(&self) -> u64 {
        match self {
            Self::Product(Matrices { output, .. }) => output[output.len() / 3] as u64,
            _ => 0,
        }
    }
}

/// workspan, or with `Serial`, its elision.
pub struct Ours<M>(workspan::Pool, PhantomData<M>);

impl<M: Mode> Join for Ours<M> {
    type Context<'a> = ();

    #[inline(always)]
    fn join<A: Send, B: Send>(
        (): (),
        a: impl FnOnce(()) -> A + Send,
        b: impl FnOnce(()) -> B + Send,
    ) -> (A, B) {
        M::join(|| a(()), || b(()))
    }
}

impl<M: Mode> Runtime for Ours<M> {
    fn start(workers: usize) -> Self {
        Self(
            workspan::Pool::new(if M::PARALLEL { workers } else { 1 }).unwrap(),
            PhantomData,
        )
    }

    fn run(&mut self, job: &mut Job) -> Option<u64> {
        let mut run = || {
            match job {
                Job::Spawns(count) => {
                    M::scope(|s| (0..*count).for_each(|i| s.spawn(move |_| _ = black_box(i))))
                }
                Job::Loop(values) => M::for_each(values, step),
                Job::Product(Matrices {
                    size,
                    input,
                    output,
                }) => {
                    M::for_each(enumerate(chunks_mut(output, *size)), |(index, row)| {
                        product_row(input, index, row)
                    });
                }
                _ => return job.fork::<Self>(()),
            }
            Some(job.probe())
        };
        if M::PARALLEL {
            self.0.install(run)
        } else {
            run()
        }
    }
}

pub struct Rayon(rayon::ThreadPool);

impl Join for Rayon {
    type Context<'a> = ();

    #[inline(always)]
    fn join<A: Send, B: Send>(
        (): (),
        a: impl FnOnce(()) -> A + Send,
        b: impl FnOnce(()) -> B + Send,
    ) -> (A, B) {
        rayon::join(|| a(()), || b(()))
    }
}

impl Runtime for Rayon {
    fn start(workers: usize) -> Self {
        Self(
            rayon::ThreadPoolBuilder::new()
                .num_threads(workers)
                .build()
                .unwrap(),
        )
    }

    fn run(&mut self, job: &mut Job) -> Option<u64> {
        self.0.install(|| {
            match job {
                Job::Spawns(count) => {
                    rayon::scope(|s| (0..*count).for_each(|i| s.spawn(move |_| _ = black_box(i))))
                }
                Job::Loop(values) => values.par_iter_mut().for_each(step),
                Job::Product(Matrices {
                    size,
                    input,
                    output,
                }) => {
                    let rows = output.par_chunks_mut(*size).enumerate();
                    rows.for_each(|(index, row)| product_row(input, index, row));
                }
                _ => return job.fork::<Self>(()),
            }
            Some(job.probe())
        })
    }
}

pub struct Chili(chili::ThreadPool);

/// Makes one lifetime of two, which is all that the compiler can handle in `Join`.
#[inline(always)]
fn shorten<'a>(scope: &'a mut chili::Scope<'_>) -> &'a mut chili::Scope<'a> {
    // SAFETY: the workloads only join on it, and store nothing in it.
    unsafe { &mut *std::ptr::from_mut(scope).cast() }
}

impl Join for Chili {
    type Context<'a> = &'a mut chili::Scope<'a>;

    #[inline(always)]
    fn join<A: Send, B: Send>(
        scope: Self::Context<'_>,
        a: impl for<'a> FnOnce(Self::Context<'a>) -> A + Send,
        b: impl for<'a> FnOnce(Self::Context<'a>) -> B + Send,
    ) -> (A, B) {
        scope.join(|scope| a(shorten(scope)), |scope| b(shorten(scope)))
    }
}

impl Runtime for Chili {
    fn start(workers: usize) -> Self {
        Self(chili::ThreadPool::with_config(chili::Config {
            thread_count: std::num::NonZero::new(workers),
            ..Default::default()
        }))
    }

    fn run(&mut self, job: &mut Job) -> Option<u64> {
        job.fork::<Self>(shorten(&mut self.0.scope()))
    }
}
