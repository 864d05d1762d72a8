//! The tests and doctests of rayon and rayon-core.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use workspan_bench::{selected, succeed};

use crate::{fetch, folder, read, tool, write};

/// rayon-core's tests of its private fields, and of what it has deprecated.
const LEFT_OUT: &str = "workers_stop|sleeper_stop|configuration|check_thread_pool_new";

const MANIFEST: &str = r#"[package]
name = "core-tests"
edition = "2021"

[dependencies]
rayon-core = "1.13"
crossbeam-utils = "0.8"
libc = "0.2"
rand = "0.9"
rand_xorshift = "0.4"
scoped-tls = "1"

[workspace]
"#;

/// The two private helpers that the tests call, in terms of public ones.
const LIBRARY: &str = "#![allow(warnings)]
use rayon_core::*;
mod test;
mod unwind {
    pub fn halt_unwinding<R>(job: impl FnOnce() -> R) -> std::thread::Result<R> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(job))
    }
}
mod registry {
    pub fn in_worker(job: impl FnOnce((), ()) + Send) {
        crate::scope(|_| job((), ()))
    }
}
";

pub fn run() {
    let rayon = || fetch("rayon", "1.12.0");
    let suites: [(_, _, &dyn Fn() -> PathBuf, _); 4] = [
        ("suite-core", "rayon-core's tests", &core_tests, "--tests"),
        ("suite-rayon", "rayon's tests", &rayon, "--tests"),
        ("suite-docs", "rayon-core's doctests", &core_tests, "--doc"),
        ("suite-docs", "rayon's doctests", &rayon, "--doc"),
    ];
    let result = Regex::new(r"test result: ok\. (\d+) passed").expect("a pattern");
    for (_, name, package, which) in suites.into_iter().filter(|suite| selected(suite.0)) {
        let output = succeed(tool("cargo-workspan", &package()).args(["test", which]));
        let counts = result
            .captures_iter(&output)
            .flat_map(|it| it[1].parse::<u32>());
        println!("{name}: {} passed, none failed", counts.sum::<u32>());
    }
}

/// A package with rayon-core's tests and documentation, and none of its code.
fn core_tests() -> PathBuf {
    let (from, to) = (fetch("rayon-core", "1.13.0"), folder().join("core-tests"));
    let left_out = Regex::new(&format!(r"(?m)^fn ({LEFT_OUT})\(")).expect("a pattern");
    let mut library = LIBRARY.to_owned();
    let (mut tests, mut sources) = (Vec::new(), Vec::new());
    list(&from.join("tests"), &mut tests);
    list(&from.join("src"), &mut sources);
    tests.extend(sources.extract_if(.., |path| path.ends_with("test.rs")));
    for path in tests {
        let name = path.strip_prefix(&from).expect("a file of the package");
        write(
            &to.join(name),
            &left_out.replace_all(&read(&path), "#[cfg(any())] $0"),
        );
        if let [_, module, _] = Vec::from_iter(name)[..] {
            library += &format!("mod {} {{ use crate::*; mod test; }}\n", module.display());
        }
    }
    let comment = Regex::new(r"(?m)(^ *//[/!].*\n)+|(?s:/\*!.*?\*/)").expect("a pattern");
    let text = String::from_iter(sources.iter().map(|path| read(path)));
    let examples = comment
        .find_iter(&text)
        .filter(|it| it.as_str().contains("```"));
    for (number, example) in examples.enumerate() {
        let example = example.as_str().replace("//!", "///").replace("/*!", "/**");
        library += &format!("{example}\nmod example_{number} {{}}\n");
    }
    write(&to.join("src/lib.rs"), &library);
    write(&to.join("Cargo.toml"), MANIFEST);
    to
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder)
        .expect("a folder")
        .flatten()
        .map(|it| it.path())
    {
        match path.extension() {
            None => list(&path, files),
            Some(extension) if extension == "rs" => files.push(path),
            Some(_) => {}
        }
    }
    files.sort();
}
