//! From a path to a graph: a file, or a ninja build with its log.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use workspan_dag::NamedGraph;
use workspan_formats::graph::{self, Options};
use workspan_formats::input;

pub fn read(path: &Path, log: Option<&Path>, options: Options<'_>) -> anyhow::Result<NamedGraph> {
    let contents =
        |log: &Path| input::read(log).with_context(|| format!("cannot read {}", log.display()));
    let log = log.map(contents).transpose()?;
    let ninja_log = log.as_deref();
    let options = Options {
        ninja_log,
        ..options
    };
    let named = match ninja_manifest(path) {
        Some(manifest) => graph::read_beside(&manifest, &ninja_graph(&manifest)?, &options),
        None => graph::read_file(path, &options),
    };
    named.with_context(|| path.display().to_string())
}

/// The ninja manifest that `path` is, or that it holds.
pub fn ninja_manifest(path: &Path) -> Option<PathBuf> {
    let candidates = [path.join("build.ninja"), path.into()];
    candidates
        .into_iter()
        .find(|file| file.extension() == Some("ninja".as_ref()) && file.is_file())
}

/// The graph of the default targets. Ninja builds nothing to make it.
fn ninja_graph(manifest: &Path) -> anyhow::Result<Vec<u8>> {
    let manifest = std::path::absolute(manifest)?;
    let output = Command::new("ninja")
        .current_dir(manifest.parent().unwrap_or(&manifest))
        .arg("-f")
        .arg(&manifest)
        .args(["-t", "graph"])
        .output()
        .context("cannot run `ninja`; install it, or give the output of `ninja -t graph`")?;
    ensure!(
        output.status.success(),
        "`ninja -t graph` failed: {}",
        input::decode(&output.stderr).trim()
    );
    Ok(output.stdout)
}
