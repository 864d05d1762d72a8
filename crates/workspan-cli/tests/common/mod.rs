//! Drives the real binary in a scratch folder.

#![allow(dead_code, reason = "each test crate uses a part")]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// Published measurements that sit beside the repository.
pub fn shared_data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/data")
        .join(path)
}

/// A folder that `workspan` runs in, removed at the end of the test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `workspan ARGS`, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_workspan"));
        command
            .args(args)
            .current_dir(self.0.path())
            // PDF and PNG are slow in a debug build.
            .env("WORKSPAN_FIGURES", "svg")
            .env_remove("COLUMNS")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// The output of a call that must exit with `status`.
    pub fn exits(&self, status: i32, args: &[&str]) -> Output {
        let output = self.command(args).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{args:?}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    /// What a successful call printed.
    pub fn text(&self, args: &[&str]) -> String {
        String::from_utf8(self.exits(0, args).stdout).unwrap()
    }

    /// The JSON that a successful call printed. `args` must include `--json`.
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(args)).unwrap()
    }

    /// The message of a call that must be refused as bad input, with no result.
    pub fn refusal(&self, args: &[&str]) -> String {
        let output = self.exits(2, args);
        assert_eq!(String::from_utf8_lossy(&output.stdout), "");
        String::from_utf8(output.stderr).unwrap()
    }
}

/// Asserts that a JSON number is within `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(actual: &Value, expected: f64, tolerance: f64) {
    let near = actual
        .as_f64()
        .is_some_and(|actual| (actual - expected).abs() <= tolerance);
    assert!(near, "{actual} is not {expected} ± {tolerance}");
}

/// `text` with each run of white space as one space, so that wrapping does not matter.
pub fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
