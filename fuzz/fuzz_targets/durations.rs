//! A length of time is finite and not negative, and means the same in a table's cell.

#![no_main]

use workspan_formats::duration;
use workspan_formats::table::{Cell, DecimalMark};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let cell = Cell::read(text, Some(DecimalMark::Point));
    if let Ok(time) = duration::parse(text) {
        assert!(time.0.is_finite() && time.0 >= 0.0);
        if let Cell::Time(in_cell) = cell {
            assert!((in_cell.0 - time.0).abs() <= time.0 * 1e-12);
        }
    }
});
