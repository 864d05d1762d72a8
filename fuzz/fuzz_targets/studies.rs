//! A saved study: the first line is its plan, and the others are its runs.

#![no_main]

use std::fs;

use workspan_formats::store::Store;
use workspan_model::analysis::{self, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("runs")).unwrap();
    for name in ["plan.json", "runs/host.jsonl"] {
        fs::write(folder.path().join(name), parts.next().unwrap_or_default()).unwrap();
    }
    if let Ok(study) = Store::open(folder.path()).and_then(|store| store.study(None)) {
        let _ = analysis::analyze(&study, &Options::default());
    }
});
