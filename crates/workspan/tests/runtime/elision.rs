//! `.ci/checks/elision` runs this alone, in a build with `WORKSPAN_ELIDE=1`.

use std::sync::Mutex;

use workspan::reduce::{Associative, map_reduce, reduce};
use workspan::{Mode, Parallel, for_each, join, scan, scope};

#[test]
fn an_elided_program_runs_in_serial_order_and_starts_no_thread() {
    let elided = option_env!("WORKSPAN_ELIDE") == Some("1");
    assert_eq!(Parallel::PARALLEL, !elided);
    let threads = || {
        std::fs::read_dir("/proc/self/task")
            .map(Iterator::count)
            .ok()
    };
    let (before, order) = (threads(), Mutex::new(Vec::new()));
    let step = |n| order.lock().unwrap().push(n);

    join(|| step(0), || step(1));
    scope(|s| {
        s.spawn(|s| (s.spawn(|_| step(2)), step(3)).1);
        step(4);
        s.sync();
    });
    for_each(5..100, step);
    map_reduce(100, |n| step(100 + n), |(), ()| ());
    let (mut ones, add) = (vec![1_u64; 100_000], Associative::new(0, |a, b| a + b));
    assert_eq!(reduce(&ones, add), 100_000);
    assert_eq!(scan::inclusive_in_place(&mut ones, add), 100_000);

    let mut order = order.into_inner().unwrap();
    if elided {
        assert_eq!(threads(), before);
    } else {
        order.sort_unstable();
    }
    assert!(order.into_iter().eq(0..200));
}
