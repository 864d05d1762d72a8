//! Puts into the binary what `workspan profile` loads or builds into other programs, because
//! `cargo install` copies nothing else.
//!
//! The carried crates are found beside this one, as they are in a checkout and among unpacked
//! packages, so that none is compiled for this script. They become a workspace of their own in
//! `OUT_DIR/carried`. This runs again only when their sources change.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// A crate that travels. It must be a dependency of this one, so that cargo unpacks it.
struct Carried {
    name: &'static str,
    /// The end of its manifest. Its own inherits from a workspace that does not travel.
    dependencies: &'static str,
}

const DAG: Carried = Carried {
    name: "workspan-dag",
    dependencies: "",
};

const TRACE: Carried = Carried {
    name: "workspan-trace",
    dependencies: r#"
workspan-dag.path = "../workspan-dag"
libc = "0.2"
"#,
};

const OMPT: Carried = Carried {
    name: "workspan-ompt",
    dependencies: r#"
workspan-dag.path = "../workspan-dag"
workspan-trace.path = "../workspan-trace"
libc = "0.2"

[lib]
crate-type = ["cdylib"]
"#,
};

/// Has no sources: it links only the hooks that time a process, for the runs that are not recorded.
const TIMER: Carried = Carried {
    name: "workspan-timer",
    dependencies: r#"
workspan-trace.path = "../workspan-trace"

[lib]
crate-type = ["cdylib"]
"#,
};

const RUNTIME: Carried = Carried {
    name: "workspan",
    dependencies: r#"
workspan-trace.path = "../workspan-trace"
boxcar = "0.2"
fearless_simd = { version = "1.4", optional = true }
libc = "0.2"

[features]
simd = ["dep:fearless_simd"]
"#,
};

/// It takes `workspan` by name, for a patch to say which copy the whole program shares.
const RAYON: Carried = Carried {
    name: "workspan-rayon",
    dependencies: concat!("\nworkspan = \"=", env!("CARGO_PKG_VERSION"), "\"\n"),
};

/// `facade/rayon-core`, which is in no package and so is not at hand.
const FACADE: [(&str, &str); 2] = [
    (
        "rayon-core/Cargo.toml",
        r#"[package]
name = "rayon-core"
version = "1.13.0"
edition = "2024"

[features]
web_spin_lock = []

[dependencies]
workspan-rayon.path = "../workspan-rayon"
"#,
    ),
    ("rayon-core/src/lib.rs", "pub use workspan_rayon::*;\n"),
];

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(variable("OUT_DIR"));
    let libraries = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "linux" => Some(build_libraries(&out.join("carried"))?),
        _ => None,
    };
    for name in ["libworkspan_ompt.so", "libworkspan_timer.so"] {
        let built = libraries.as_ref().map(|folder| fs::read(folder.join(name)));
        write_if_changed(&out.join(name), &built.transpose()?.unwrap_or_default())?;
    }
    write_if_changed(&out.join("stand-in.rs"), stand_in()?.as_bytes())
}

/// The sources of the stand-in for rayon-core, as an array of paths and texts.
fn stand_in() -> io::Result<String> {
    let mut files = Vec::from(FACADE.map(|(path, text)| (PathBuf::from(path), text.into())));
    for carried in [DAG, TRACE, RUNTIME, RAYON] {
        files.extend(carried.files()?);
    }
    let texts = (files.iter()).map(|(path, bytes)| (path, String::from_utf8_lossy(bytes)));
    Ok(format!("{:?}", Vec::from_iter(texts)))
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

impl Carried {
    fn manifest(&self) -> (PathBuf, Vec<u8>) {
        let Self { name, dependencies } = self;
        let text = format!(
            "[package]\nname = \"{name}\"\nversion = \"{VERSION}\"\nedition = \"2024\"\n\n\
             [lints.rust]\nwarnings = \"allow\"\n\n[dependencies]{dependencies}"
        );
        (Path::new(name).join("Cargo.toml"), text.into())
    }

    /// Its manifest and its sources, each with its path from the folder above the crate.
    fn files(&self) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
        let name = self.name;
        let mut files = vec![self.manifest()];
        let sources = self.folder()?.join("src");
        println!("cargo::rerun-if-changed={}", sources.display());
        read_tree(&sources, &Path::new(name).join("src"), &mut files)?;
        files.sort();
        Ok(files)
    }

    fn folder(&self) -> io::Result<PathBuf> {
        let own = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
        let names = [format!("{}-{VERSION}", self.name), self.name.into()];
        let mut folders = names.into_iter().map(|name| own.with_file_name(name));
        let missing = || io::Error::other(format!("no {} beside {}", self.name, own.display()));
        folders.find(|folder| folder.is_dir()).ok_or_else(missing)
    }
}

fn read_tree(folder: &Path, name: &Path, files: &mut Vec<(PathBuf, Vec<u8>)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), name.join(entry.file_name()));
        if path.is_dir() {
            read_tree(&path, &name, files)?;
        } else {
            files.push((name, fs::read(path)?));
        }
    }
    Ok(())
}

/// A file that keeps its date is not compiled again.
fn write_if_changed(path: &Path, contents: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|known| known == contents) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, contents)
}

/// Builds the OpenMP tool and the timer, optimised if this build is. Returns their folder.
fn build_libraries(workspace: &Path) -> io::Result<PathBuf> {
    // A module that has moved would otherwise be found twice.
    let mut stale = Vec::new();
    for carried in [DAG, TRACE, OMPT] {
        let folder = workspace.join(carried.name);
        if folder.is_dir() {
            read_tree(&folder, &folder, &mut stale)?;
        }
        for (path, contents) in carried.files()? {
            let path = workspace.join(path);
            write_if_changed(&path, &contents)?;
            stale.retain(|(other, _)| *other != path);
        }
    }
    (stale.iter()).try_for_each(|(path, _)| fs::remove_file(path))?;
    let (path, manifest) = TIMER.manifest();
    write_if_changed(&workspace.join(path), &manifest)?;
    let timer = workspace.join(TIMER.name).join("src/lib.rs");
    write_if_changed(&timer, b"extern crate workspan_trace;\n")?;
    let (level, target) = (variable("OPT_LEVEL"), variable("TARGET"));
    let level = if level == "0" { 0 } else { 3 };
    let manifest = format!(
        "[workspace]\nresolver = \"3\"\nmembers = [\"{}\", \"{}\"]\n\n[profile.tool]\n\
         inherits = \"release\"\nopt-level = {level}\npanic = \"abort\"\nstrip = true\n",
        OMPT.name, TIMER.name
    );
    write_if_changed(&workspace.join("Cargo.toml"), manifest.as_bytes())?;
    let mut cargo = Command::new(variable("CARGO"));
    cargo
        .args(["build", "--offline", "--quiet", "--profile=tool"])
        .args(["--target-dir=target", "--target", &target])
        .current_dir(workspace)
        // The outer build holds the lock on its own folder, and its lints and flags are not ours.
        .env("CARGO_BUILD_BUILD_DIR", workspace.join("target"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=-crt-static");
    if !cargo.status()?.success() {
        return Err(io::Error::other("the OpenMP tool did not build"));
    }
    Ok(workspace.join("target").join(target).join("tool"))
}
