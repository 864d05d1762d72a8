//! A cargo command with the stand-in for rayon-core swapped in, and none of the user's files changed.

mod arguments;
mod cache;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use serde_json::Value;
use workspan_launch::process::signals;

pub use arguments::Arguments;

/// The first 1.x that builds the stand-in. One before 1.97 would also write to the user's lock file.
const OLDEST_CARGO: u32 = 100;

/// Why the stand-in cannot be swapped in.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Cargo could not be started.
    #[error("cannot run cargo: {0}")]
    Start(io::Error),
    /// Cargo failed, and has said why.
    #[error("`cargo {0}` failed")]
    Failed(&'static str),
    /// The stand-in's own dependencies are not at hand.
    #[error(
        "cargo cannot add the stand-in, which needs the crates boxcar and libc; in a vendored \
         workspace, run `cargo add --dev boxcar libc` and `cargo vendor`"
    )]
    Unresolved,
    /// The toolchain in force is too old.
    #[error(
        "the stand-in needs Rust 1.{OLDEST_CARGO} or later, and this folder's toolchain has cargo \
         {0}; choose a newer one, as with `RUSTUP_TOOLCHAIN=stable`"
    )]
    TooOld(String),
    /// Nothing in the workspace needs rayon-core.
    #[error(
        "nothing in {} depends on rayon or rayon-core, so there is nothing to swap; use cargo \
         itself, or `workspan run` to measure how the program scales", .0.display()
    )]
    NoRayon(PathBuf),
    /// A dependency insists on another rayon-core.
    #[error(
        "cargo chose {0} over the stand-in, which is version 1.13.0; `cargo tree --invert \
         rayon-core` shows what asks for it"
    )]
    NotSwapped(String),
    /// The cache folder cannot be used.
    #[error("cannot prepare the build in the cache folder (see XDG_CACHE_HOME): {0}")]
    Cache(#[from] io::Error),
}

/// A cargo command that is ready to build on the stand-in.
#[derive(Debug, Clone)]
pub struct Swapped {
    arguments: Arguments,
    /// The options that point cargo at the stand-in, and away from the user's files.
    added: Vec<OsString>,
    /// The root of the workspace.
    pub(crate) root: PathBuf,
    /// The platform that cargo runs on.
    host: String,
}

impl Swapped {
    /// Prepares the build, and makes sure that the only rayon-core in it is the stand-in.
    pub fn new(arguments: Arguments) -> Result<Self, Error> {
        let ask = |subcommand, options: &[&str], added: &[OsString]| {
            let mut command = command(&arguments.sibling(subcommand));
            output(subcommand, command.args(added).args(options))
        };
        let host = checked_host(&ask("version", &["--verbose"], &[])?)?;
        let manifest = arguments.manifest.iter();
        let mut added =
            Vec::from_iter(manifest.flat_map(|it| ["--manifest-path".into(), it.into()]));
        let workspace = json(&ask(
            "metadata",
            &["--no-deps", "--format-version=1"],
            &added,
        )?);
        let root = path(&workspace["workspace_root"]);
        // The copy has to change, so `--locked` is held against the original.
        if arguments.has(&["--locked", "--frozen"]) {
            ask("update", &["--quiet", "--workspace", "--locked"], &added)?;
        }
        let lock = cache::lock_copy(&root)?;
        added.extend(settings([format!(
            "resolver.lockfile-path={}",
            quoted(&lock)
        )]));
        added.extend(settings(patches(&cache::stand_in()?, &workspace)));

        ask("update", &["--quiet", "--workspace"], &added).map_err(|_| Error::Unresolved)?;
        if !names_rayon_core(&fs::read_to_string(lock)?) {
            return Err(Error::NoRayon(root));
        }
        let chosen = || ask("pkgid", &["rayon-core"], &added);
        // Cargo prefers an older version in the lock to a patch.
        if !is_stand_in(&chosen()?) {
            ask("update", &["--quiet", "rayon-core"], &added)?;
            let id = chosen()?;
            if !is_stand_in(&id) {
                return Err(Error::NotSwapped(id.trim().into()));
            }
        }
        let target = arguments.target_folder.clone();
        let target = target.unwrap_or_else(|| path(&workspace["target_directory"]));
        added.extend(["--target-dir".into(), target.join("workspan").into()]);
        Ok(Self {
            arguments,
            added,
            root,
            host,
        })
    }

    /// Runs the command in the current folder.
    pub fn run(&self) -> Result<ExitStatus, Error> {
        let cargo = command(&self.words()).spawn();
        cargo
            .and_then(signals::wait_in_place_of)
            .map_err(Error::Start)
    }

    pub(crate) fn words(&self) -> Vec<OsString> {
        self.arguments.with(&self.added)
    }

    /// Keeps the tables that lead from code to source lines. They do not change the code.
    pub(crate) fn with_lines(mut self) -> Self {
        let profile = self.arguments.profile();
        let keys = ["debug='line-tables-only'", "strip='none'"];
        (self.added).extend(settings(keys.map(|key| format!("profile.{profile}.{key}"))));
        self
    }

    /// Builds what the command would run, and returns whether the stand-in is part of it.
    pub(crate) fn build(&self) -> Result<bool, Error> {
        let mut added = self.added.clone();
        added.push("--message-format=json-render-diagnostics".into());
        match self.arguments.subcommand {
            // Only `cargo run` knows which program it means.
            "run" => added.extend(settings(self.idle_runners())),
            "build" => {}
            _ => added.push("--no-run".into()),
        }
        let mut messages = tempfile::tempfile()?;
        let mut cargo = command(&self.arguments.with(&added));
        cargo.stdout(messages.try_clone()?).stderr(Stdio::piped());
        let mut cargo = cargo.spawn().map_err(Error::Start)?;
        let progress = BufReader::new(cargo.stderr.take().expect("a pipe")).split(b'\n');
        for line in progress.map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            // Cargo would seem to run the program, and under another name.
            if !line.contains(" `true ") {
                _ = writeln!(io::stderr(), "{line}");
            }
        }
        if !cargo.wait()?.success() {
            return Err(Error::Failed(self.arguments.subcommand));
        }
        messages.rewind()?;
        let messages = io::read_to_string(messages)?;
        Ok((messages.lines()).any(|line| json(line)["target"]["name"] == "rayon_core"))
    }

    /// The settings with which `cargo run` runs nothing. The user's runner for a triple beats a `cfg`.
    fn idle_runners(&self) -> impl Iterator<Item = String> {
        let targets = ["cfg(all())".into(), self.host.clone()].into_iter();
        (targets.chain(self.arguments.target())).map(|it| format!("target.'{it}'.runner='true'"))
    }
}

/// The host in what `cargo version --verbose` prints, if that cargo is new enough.
fn checked_host(version: &str) -> Result<String, Error> {
    let field = |name| {
        let value = version.lines().find_map(|line| line.strip_prefix(name));
        value.unwrap_or_default().to_owned()
    };
    let release = field("release: ");
    match release.split('.').nth(1).map(str::parse) {
        Some(Ok(OLDEST_CARGO..)) => Ok(field("host: ")),
        _ => Err(Error::TooOld(release)),
    }
}

/// The settings that put in the stand-in, and make it share the program's `workspan`, if any.
fn patches(stand_in: &Path, workspace: &Value) -> Vec<String> {
    let patch = |source: &str, name: &str, folder: &Path| {
        format!("patch.{}.{name}.path={}", quoted(source), quoted(folder))
    };
    let members = workspace["packages"].as_array().into_iter().flatten();
    let needs = members.flat_map(|member| member["dependencies"].as_array().into_iter().flatten());
    let (mut runtime, mut patches) = (stand_in.join("workspan"), Vec::new());
    for need in needs.filter(|need| need["name"] == "workspan") {
        let repository = need["source"]
            .as_str()
            .and_then(|it| it.strip_prefix("git+"));
        if let Some(url) = repository.and_then(|it| it.split('?').next()) {
            patches.push(patch(url, "workspan", &runtime));
        } else if need["path"].is_string() {
            runtime = path(&need["path"]);
        }
    }
    patches.push(patch("crates-io", "workspan", &runtime));
    patches.push(patch(
        "crates-io",
        "rayon-core",
        &stand_in.join("rayon-core"),
    ));
    patches
}

/// A JSON string is a TOML string too.
fn quoted(text: impl AsRef<OsStr>) -> Value {
    text.as_ref().to_string_lossy().into()
}

/// A patch that nothing uses is listed after the packages.
fn names_rayon_core(lock: &str) -> bool {
    let mut packages = lock.lines().take_while(|&line| line != "[[patch.unused]]");
    packages.any(|line| line == r#"name = "rayon-core""#)
}

fn is_stand_in(package_id: &str) -> bool {
    package_id.starts_with("path+") && package_id.contains("/stand-in-")
}

fn settings(settings: impl IntoIterator<Item = String>) -> impl Iterator<Item = OsString> {
    (settings.into_iter()).flat_map(|setting| ["--config".into(), setting.into()])
}

fn command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stderr(Stdio::inherit());
    command
}

fn output(subcommand: &'static str, command: &mut Command) -> Result<String, Error> {
    let output = command.output().map_err(Error::Start)?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    (output.status.success().then_some(text)).ok_or(Error::Failed(subcommand))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

fn path(value: &Value) -> PathBuf {
    value.as_str().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cargo_that_would_write_to_the_users_lock_is_refused() {
        let host = |release| checked_host(&format!("cargo\nrelease: {release}\nhost: here\n"));
        assert!(matches!(host("1.95.0"), Err(Error::TooOld(it)) if it == "1.95.0"));
        assert_eq!(host("1.101.0-nightly").unwrap(), "here");
    }
}
