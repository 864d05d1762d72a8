//! Reduce, scan and the ragged builder, against serial loops and across worker counts.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use workspan::ragged::{Ragged, fold_sections};
use workspan::reduce::{Associative, Operation, block_length, reduce};
use workspan::{Pool, scan};

/// The map x ↦ ax + b. Composing these is associative but not commutative, so order shows.
type Affine = (u64, u64);

fn compose(first: Affine, second: &Affine) -> Affine {
    let scaled = |value: u64| value.wrapping_mul(second.0);
    (scaled(first.0), scaled(first.1).wrapping_add(second.1))
}

fn maps(length: usize) -> Vec<Affine> {
    (0..length as u64).map(|k| (2 * k + 3, k * k)).collect()
}

/// The sum, then the four scans with the total that each returned.
fn results<T: Clone + Send + Sync>(
    values: &[T],
    operation: impl Operation<T> + Copy,
) -> (T, [(T, Vec<T>); 4]) {
    let [mut a, mut b, mut c, mut d] = [(); 4].map(|()| values.to_vec());
    let scans = [
        (scan::inclusive(values, &mut a, operation), a),
        (scan::inclusive_in_place(&mut b, operation), b),
        (scan::exclusive(values, &mut c, operation), c),
        (scan::exclusive_in_place(&mut d, operation), d),
    ];
    (reduce(values, operation), scans)
}

fn assert_serial_results<T>(values: &[T], operation: impl Operation<T> + Copy)
where
    T: Clone + Send + Sync + PartialEq + Debug,
{
    let mut totals = vec![operation.identity()];
    for (index, value) in values.iter().enumerate() {
        totals.push(operation.combine(totals[index].clone(), value));
    }
    let (length, (sum, scans)) = (values.len(), results(values, operation));
    assert_eq!(sum, totals[length]);
    for (kind, (total, scanned)) in scans.into_iter().enumerate() {
        assert_eq!(total, totals[length]);
        let expected = &totals[usize::from(kind < 2)..][..length];
        assert!(scanned == expected, "scan {kind} of {length} values");
    }
}

/// What `job` gives on one worker, which it must give on more too.
fn assert_same_on_any_workers<R: PartialEq + Send>(job: impl Fn() -> R + Sync) {
    let [one, others @ ..] = [1, 2, 7].map(|workers| Pool::new(workers).unwrap().install(&job));
    assert!(others.iter().all(|other| *other == one));
}

#[test]
fn an_operation_that_does_not_commute_is_applied_in_order() {
    let block = block_length::<Affine>();
    for workers in [1, 2, 16] {
        for length in [
            0,
            1,
            2,
            block,
            block + 1,
            4 * block,
            4 * block + 1,
            20 * block - 1,
        ] {
            let job = || assert_serial_results(&maps(length), Associative::new((1, 0), compose));
            Pool::new(workers).unwrap().install(job);
        }
    }
}

#[test]
fn values_need_not_be_copy() {
    let words: Vec<String> = (0..20_000).map(|k| format!("{k}")).collect();
    let last_three = |mut text: String, more: &String| {
        text += more;
        text.split_off(text.len().saturating_sub(3))
    };
    let joined = reduce(&words, Associative::new(String::new(), |a, b| a + b));
    assert_eq!(joined, words.concat());
    let mut scanned = words.clone();
    scan::inclusive_in_place(&mut scanned, Associative::new(String::new(), last_three));
    assert_eq!([&scanned[11], &scanned[19_876]], ["011", "876"]);
}

#[test]
fn floating_point_results_do_not_depend_on_the_workers() {
    let values: Vec<f64> = (1..100_000).map(|k| f64::from(k).sin() * 1e6).collect();
    assert_same_on_any_workers(|| results(&values, Associative::new(0.0, |a, b| a + b)));
}

#[test]
fn a_stalled_worker_does_not_hold_up_the_others() {
    let values = maps(12 * block_length::<Affine>());
    let reached_end = AtomicBool::new(false);
    let deadline = Instant::now() + Duration::from_secs(120);
    // The first block cannot be totalled until another worker has been through all the rest.
    let stalling = |total, value: &Affine| {
        while std::ptr::eq(value, &values[0]) && !reached_end.load(Ordering::Relaxed) {
            assert!(
                Instant::now() < deadline,
                "the others waited for the first block"
            );
            std::thread::yield_now();
        }
        if std::ptr::eq(value, &values[values.len() / 2]) {
            reached_end.store(true, Ordering::Relaxed);
        }
        compose(total, value)
    };
    let (mut found, mut expected) = (values.clone(), values.clone());
    let job = || scan::inclusive(&values, &mut found, Associative::new((1, 0), stalling));
    Pool::new(2).unwrap().install(job);
    (1..expected.len()).for_each(|k| expected[k] = compose(expected[k - 1], &values[k]));
    assert!(found == expected);
}

#[test]
#[should_panic(expected = "unlucky")]
fn a_panic_in_the_operation_reaches_the_caller() {
    let add = |a: u64, b: &u64| {
        assert_ne!(*b, 54_321, "unlucky");
        a + b
    };
    scan::inclusive_in_place(&mut Vec::from_iter(0..200_000), Associative::new(0, add));
}

#[test]
#[should_panic(expected = "same length")]
fn an_output_of_another_length_is_refused() {
    scan::exclusive(&[1, 2], &mut [0], Associative::new(0, |a, b| a + b));
}

#[test]
fn ragged_rows_have_their_lengths_and_items() {
    let mut ragged = Ragged::default();
    for rows in [50_000, 0, 3] {
        ragged.rebuild(
            rows,
            |row| row % 4,
            |row, items| items.fill(row.to_string()),
        );
        let expected = (0..rows).map(|row| vec![row.to_string(); row % 4]);
        assert!(ragged.rows().eq(expected));
    }
    assert_eq!(ragged.offsets(), [0, 0, 1, 3]);
}

#[test]
fn a_failed_build_leaves_an_empty_array() {
    let mut ragged = Ragged::build(2, |_| 1, |_, row| row[0] = 7u8);
    let too_long = AssertUnwindSafe(|| ragged.rebuild(4, |_| usize::MAX / 2 + 1, |_, _| ()));
    assert!(catch_unwind(too_long).is_err());
    assert_eq!(ragged, Ragged::default());
}

#[test]
fn sections_are_combined_in_order() {
    let (mut letters, starts) = (*b"abcdefg", [0, 3, 3, 4, 7]);
    let name = |section, letters: &mut [u8]| format!("{section}{}", letters.escape_ascii());
    let joined = fold_sections(4, |k| starts[k], &mut letters[..], name, |a, b| a + &b);
    assert_eq!(joined.unwrap(), "0abc12d3efg");
}

#[cfg(feature = "simd")]
mod sums {
    use workspan::reduce::Sum;

    use super::*;

    macro_rules! assert_sums {
        ($($number:ty),*) => {$(
            // Small whole numbers, so that floating-point sums are exact too.
            let values: Vec<$number> = (0..block_length::<$number>() + 99).map(|k| (k * k % 101) as $number).collect();
            for length in (0..70).chain([1001, values.len() - 1]) {
                assert_serial_results(&values[1..=length], Sum);
            }
        )*};
    }

    #[test]
    fn every_primitive_sums_as_the_serial_loop_does() {
        assert_sums!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, f32, f64);
    }

    #[test]
    fn floating_point_sums_do_not_depend_on_the_workers() {
        let values: Vec<f64> = (1..140_000).map(|k| f64::from(k).sin() * 1e6).collect();
        assert_same_on_any_workers(|| results(&values, Sum));
    }

    #[test]
    fn an_output_too_large_for_the_cache_is_right_at_any_alignment() {
        let values: Vec<u64> = (0..(2 << 20) + 3).collect();
        let mut output = vec![0; values.len() + 1];
        for offset in 0..2 {
            let output = &mut output[offset..][..values.len()];
            scan::inclusive(&values, output, Sum);
            assert!(
                output
                    .iter()
                    .zip(&values)
                    .all(|(total, k)| *total == k * (k + 1) / 2)
            );
        }
    }
}
