//! A recorded program is serial, and still computes the same.

use std::thread;

use workspan::{Pool, for_each, join, profile_once, scope, with_reducer};

use crate::support::on;

#[test]
fn everything_runs_on_the_recording_thread_in_serial_order() {
    let pool = Pool::new(3).unwrap();
    let program = || {
        let recording = thread::current().id();
        with_reducer(Vec::new, Vec::extend, |list| {
            let put = |n| list.update(|list| list.push((n, thread::current().id() == recording)));
            join(|| put(0), || put(1));
            pool.install(|| for_each(2..10, put));
            scope(|s| {
                (10..6000).for_each(|n| s.spawn(move |_| put(n)));
                s.sync();
                s.spawn(|_| put(6000));
            });
            assert_eq!(pool.install(workspan::workers), 3);
        })
    };
    for (list, _) in [profile_once(program), on(2, || profile_once(program))] {
        assert!(list.into_iter().eq((0..=6000).map(|n| (n, true))));
    }
}
