//! The library call, on the real runtime and clock. Sleeps give a busy machine little to disturb.

use std::time::Duration;

use workspan::{for_each, join, profile, profile_once, scope};

const NAP: Duration = Duration::from_millis(20);

fn nap() {
    std::thread::sleep(NAP);
}

#[test]
fn a_test_can_assert_a_functions_parallelism() {
    let measured = profile(|| {
        for_each(0..6, |_| nap());
        scope(|s| (0..6).for_each(|_| s.spawn(|_| nap())));
    });
    assert!(measured.work() > 11 * NAP && measured.span() > NAP * 19 / 10);
    assert!((3.0..6.5).contains(&measured.parallelism()), "{measured:?}");
}

#[test]
fn one_run_returns_the_result_and_leaves_the_runtime_as_it_was() {
    let here = || std::thread::current().id();
    let (threads, measured) = profile_once(|| join(|| (nap(), here()).1, here));
    assert_eq!(threads, (here(), here()));
    assert!(measured.parallelism() < 1.5 && measured.noise_floor() < NAP);
    assert!(!workspan_trace::is_recording());
}
