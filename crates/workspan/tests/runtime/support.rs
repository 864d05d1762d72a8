//! Ways to force a schedule, and to count drops.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use workspan::{Caller, Pool, Waiter};

/// A wait this long is taken for a deadlock, however busy the machine.
const FOREVER: Duration = Duration::from_secs(60);

/// A counter that threads can wait on.
#[derive(Default)]
pub struct Count(Mutex<usize>, Condvar);

impl Count {
    pub fn raise(&self) {
        *self.0.lock().unwrap() += 1;
        self.1.notify_all();
    }

    #[track_caller]
    pub fn wait_for(&self, wanted: usize) {
        let count = self.0.lock().unwrap();
        let is_short = |count: &mut usize| *count < wanted;
        let count = *self
            .1
            .wait_timeout_while(count, FOREVER, is_short)
            .unwrap()
            .0;
        assert!(count >= wanted, "only {count} of {wanted} arrived");
    }

    /// Returns once `parties` threads are here at the same time.
    #[track_caller]
    pub fn meet(&self, parties: usize) {
        self.raise();
        self.wait_for(parties);
    }
}

/// A join whose second half is certain to be stolen.
pub fn stolen<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let both = Count::default();
    workspan::join(|| (both.meet(2), a()).1, || (both.meet(2), b()).1)
}

/// A pool for each pair of policies.
pub fn every_policy(workers: usize) -> impl Iterator<Item = Pool> {
    [Caller::Works, Caller::Blocks]
        .into_iter()
        .flat_map(move |caller| {
            [Waiter::Descendants, Waiter::Anything].map(|waiter| {
                let builder = Pool::builder().workers(workers);
                builder.caller(caller).waiter(waiter).build().unwrap()
            })
        })
}

pub fn on<R: Send>(workers: usize, action: impl FnOnce() -> R + Send) -> R {
    Pool::new(workers).unwrap().install(action)
}

/// Panics without printing.
pub fn fail(message: &'static str) {
    resume_unwind(Box::new(message));
}

/// The message that `action` panics with.
#[track_caller]
pub fn panic_of<R>(action: impl FnOnce() -> R) -> String {
    let panic = catch_unwind(AssertUnwindSafe(action))
        .err()
        .expect("a panic");
    match panic.downcast_ref::<&str>() {
        Some(message) => message.to_string(),
        None => *panic.downcast().unwrap(),
    }
}

/// Counts the tokens that it has made and that have been dropped.
#[derive(Default)]
pub struct Tally {
    made: AtomicUsize,
    dropped: AtomicUsize,
}

pub struct Token<'a>(&'a Tally);

impl Tally {
    pub fn token(&self) -> Token<'_> {
        self.made.fetch_add(1, SeqCst);
        Token(self)
    }

    #[track_caller]
    pub fn assert_balanced(&self) {
        assert!(self.made.load(SeqCst) > 0);
        assert_eq!(self.dropped.load(SeqCst), self.made.load(SeqCst));
    }
}

impl Drop for Token<'_> {
    fn drop(&mut self) {
        self.0.dropped.fetch_add(1, SeqCst);
    }
}
