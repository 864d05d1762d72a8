//! Inputs that look random, and are the same on every run and in any order of generation.

/// The value at `index` of the SplitMix64 sequence.
pub(crate) fn bits(index: usize) -> u64 {
    let state = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// A number from 0 up to 1.
pub(crate) fn uniform(index: usize) -> f64 {
    (bits(index) >> 11) as f64 / (1u64 << 53) as f64
}
