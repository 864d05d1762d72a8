//! A saved profile, and then its analysis and forecasts.

#![no_main]

use workspan_model::profile::{self, Options};
use workspan_trace::file;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = file::read(text);
    // No changed text would pass the checksum, so each is given its own.
    let lines = text.trim().lines().map(str::trim_end);
    let signed = format!("{}\n{}", text.trim(), file::checksum(lines));
    if let Ok(read) = file::read(&signed)
        && let Ok(analysis) = profile::analyze(&read, &Options::default())
    {
        for at in &analysis.forecast {
            assert!(at.low <= at.time && at.time <= at.high, "{at:?}");
            assert!(at.speedup.is_finite(), "{at:?}");
        }
    }
});
