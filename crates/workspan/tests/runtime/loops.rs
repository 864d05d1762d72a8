use workspan::{chunks, chunks_mut, enumerate, for_each, zip};

use crate::support::{Count, fail, on, panic_of};

#[test]
fn each_item_is_visited_once() {
    for (workers, count) in [1, 2, 7]
        .into_iter()
        .flat_map(|p| [0, 1, 2, 15, 100, 40_001].map(|n| (p, n)))
    {
        let (mut sums, mut totals) = (vec![0; count], vec![0; count.div_ceil(7)]);
        on(workers, || {
            for_each(zip(&mut sums, 5..5 + count), |(sum, n)| *sum += n);
            for_each(enumerate(chunks_mut(&mut sums, 3)), |(index, chunk)| {
                chunk.iter_mut().for_each(|sum| *sum += index);
            });
            for_each(zip(&mut totals, chunks(&sums, 7)), |(total, chunk)| {
                *total += chunk.iter().sum::<usize>()
            });
        });
        assert!(sums.iter().copied().eq((0..count).map(|n| 5 + n + n / 3)));
        assert!(
            totals
                .into_iter()
                .eq(sums.chunks(7).map(|chunk| chunk.iter().sum()))
        );
    }
}

#[test]
fn as_many_items_as_workers_run_at_once() {
    let all = Count::default();
    on(16, || for_each(0..16, |_| all.meet(16)));
}

#[test]
fn a_piece_is_split_again_for_an_idle_worker() {
    // The first piece is 0..100. Its first item outlasts all the other pieces.
    for partner in [99, 2] {
        let (others, pair) = (Count::default(), Count::default());
        on(2, || {
            for_each(0..1600, |index| match index {
                0 => {
                    others.wait_for(1500);
                    std::thread::sleep(std::time::Duration::from_millis(1));
                }
                100.. => others.raise(),
                _ if index == 1 || index == partner => pair.meet(2),
                _ => {}
            });
        });
    }
}

#[test]
fn extreme_ranges_and_lengths_do_not_overflow() {
    let calls = Count::default();
    on(2, || {
        for_each(usize::MAX - 40..usize::MAX, |_| calls.raise());
        for_each(chunks(&[1, 2], usize::MAX), |_| calls.raise());
        for_each(std::ops::Range { start: 9, end: 3 }, |_| {
            fail("an empty range")
        });
    });
    calls.wait_for(41);
}

#[test]
fn mistakes_are_named() {
    assert!(panic_of(|| zip(0..3, 0..4)).contains("3 items with 4"));
    assert!(panic_of(|| chunks(&[1], 0)).contains("at least 1"));
    assert_eq!(
        panic_of(|| for_each(0..100, |n| _ = (n == 70).then(|| fail("body")))),
        "body"
    );
}
