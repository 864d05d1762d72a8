//! Merge sort with a parallel merge. Work: O(n log n). Span: O(log³ n).

use workspan::join;

/// Runs this short are not worth sharing.
const SERIAL: usize = 512;

/// Sorts `keys`, using `spare`, which is as long, for scratch.
pub(super) fn sort(keys: &mut [u64], spare: &mut [u64]) {
    sort_into(keys, spare, false);
}

/// The levels of the recursion take turns to leave their result in `keys` and in `spare`.
fn sort_into(keys: &mut [u64], spare: &mut [u64], into_spare: bool) {
    if keys.len() <= SERIAL {
        keys.sort();
        if into_spare {
            spare.copy_from_slice(keys);
        }
        return;
    }
    let middle = keys.len() / 2;
    let (halves, spares) = (keys.split_at_mut(middle), spare.split_at_mut(middle));
    join(
        || sort_into(halves.0, spares.0, !into_spare),
        || sort_into(halves.1, spares.1, !into_spare),
    );
    let (from, to) = if into_spare {
        (keys, spare)
    } else {
        (spare, keys)
    };
    merge(&from[..middle], &from[middle..], to);
}

fn merge<'a>(mut long: &'a [u64], mut short: &'a [u64], merged: &mut [u64]) {
    if long.len() < short.len() {
        (long, short) = (short, long);
    }
    if merged.len() > 4 * SERIAL {
        let long = long.split_at(long.len() / 2);
        let short = short.split_at(short.partition_point(|key| *key < long.1[0]));
        let merged = merged.split_at_mut(long.0.len() + short.0.len());
        join(
            || merge(long.0, short.0, merged.0),
            || merge(long.1, short.1, merged.1),
        );
        return;
    }
    // Few atoms change cells between sorts, so these branches are easy to predict.
    let (mut i, mut j) = (0, 0);
    for slot in merged {
        if j == short.len() || (i < long.len() && long[i] < short[j]) {
            *slot = long[i];
            i += 1;
        } else {
            *slot = short[j];
            j += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::random;

    #[test]
    fn agrees_with_the_standard_sort() {
        for length in [0, 1, 513, 5000, 20_001] {
            let mut keys: Vec<u64> = (0..length).map(|k| random::bits(k) % 9999).collect();
            let mut expected = keys.clone();
            expected.sort_unstable();
            super::sort(&mut keys, &mut vec![0; length]);
            assert_eq!(keys, expected);
        }
    }
}
