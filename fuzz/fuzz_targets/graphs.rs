//! Task graphs in every format, which is told from the content.

#![no_main]

use workspan_formats::graph::{self, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = graph::read(bytes, &Options::default()) {
        assert!(!error.to_string().is_empty());
    }
});
