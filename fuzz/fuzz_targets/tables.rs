//! Tables and other tools' output. Whatever is read is a study that the analysis accepts.

#![no_main]

use workspan_formats::timings;
use workspan_model::analysis;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = timings::Options {
        weak: bytes.ends_with(b"w"),
        ..timings::Options::default()
    };
    if let Ok(study) = timings::read("fuzz", bytes, &options) {
        analysis::analyze(&study, &analysis::Options::default()).unwrap();
    }
});
