//! Fibonacci numbers by double recursion with no cutoff, which times little but `join` itself.
//!
//! Work: 3·F(n+1) − 2 strands. Span: 2n − 1 strands.

/// The largest `n` to ask for. It takes hours of work.
pub const MAX_N: u32 = 60;

/// F(n), with a fork at every call.
pub fn forking(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = workspan::join(move || forking(n - 1), move || forking(n - 2));
    a + b
}

/// F(n) in n additions.
pub fn iterative(n: u32) -> u64 {
    (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0
}

/// The strands that [`forking`] runs: one for a leaf, and two around each fork.
pub fn work(n: u32) -> u64 {
    3 * iterative(n + 1) - 2
}

/// The strands on the longest path through [`forking`].
pub fn span(n: u32) -> u64 {
    2 * u64::from(n.max(1)) - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forking_finds_the_known_value() {
        assert_eq!((forking(20), iterative(20)), (6765, 6765));
    }

    #[test]
    fn the_fourth_number_has_13_strands_and_a_span_of_7() {
        assert_eq!(
            [0, 1, 4].map(|n| (work(n), span(n))),
            [(1, 1), (1, 1), (13, 7)]
        );
    }
}
