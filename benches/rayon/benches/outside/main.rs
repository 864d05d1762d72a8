//! What others wrote for rayon, on the stand-in. It fetches and builds for many minutes, so it is
//! run on demand: `cargo bench -p workspan-bench-rayon [-- WORD…]`.
//!
//! A word selects `suite-rayon`, `suite-core`, `suite-docs`, `workloads` or a program by its name.
//! `OUTSIDE_ROUNDS=0` only builds.

mod programs;
mod suites;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use workspan_bench::{succeed, target_folder, workspan_binary};

fn main() {
    workspan_binary();
    suites::run();
    programs::run();
}

fn folder() -> PathBuf {
    target_folder().join("outside")
}

/// One of our two commands, in `package`. All packages share a target folder, and so their libraries.
fn tool(name: &str, package: &Path) -> Command {
    let mut command = Command::new(target_folder().join("release").join(name));
    (command.current_dir(package))
        .env("CARGO_TARGET_DIR", folder().join("target"))
        .env("XDG_CACHE_HOME", folder().join("cache"));
    command
}

/// The folder of a package from crates.io, as a workspace of its own.
fn fetch(name: &str, version: &str) -> PathBuf {
    let (stem, folder) = (format!("{name}-{version}"), folder());
    let package = folder.join(&stem);
    if !package.exists() {
        fs::create_dir_all(&folder).expect("a writable target folder");
        let mut info = Command::new(env!("CARGO"));
        succeed(
            info.args(["info", &format!("{name}@{version}")])
                .current_dir(env::temp_dir()),
        );
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home
            .or_else(|| Some(env::home_dir()?.join(".cargo")))
            .expect("cargo's home");
        let registries = fs::read_dir(home.join("registry/cache")).expect("cargo's cache");
        let mut archives = registries
            .flatten()
            .map(|it| it.path().join(format!("{stem}.crate")));
        let archive = archives.find(|it| it.exists()).expect("the package");
        succeed(
            Command::new("tar")
                .arg("xf")
                .arg(archive)
                .current_dir(&folder),
        );
        let manifest = package.join("Cargo.toml");
        write(&manifest, &(read(&manifest) + "\n[workspace]\n"));
    }
    package
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A file that keeps its date is not compiled again.
fn write(path: &Path, text: &str) {
    if fs::read_to_string(path).is_ok_and(|known| known == text) {
        return;
    }
    fs::create_dir_all(path.with_file_name("")).expect("a writable target folder");
    fs::write(path, text).expect("a writable target folder");
}
