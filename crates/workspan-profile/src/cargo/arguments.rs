//! The few parts of a cargo command line that swapping the stand-in in depends on.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The subcommands that can be given the stand-in, each with its abbreviation.
const SUBCOMMANDS: [[&str; 2]; 4] = [
    ["build", "b"],
    ["run", "r"],
    ["test", "t"],
    ["bench", "bench"],
];

/// A cargo command line.
#[derive(Debug, Clone, PartialEq)]
pub struct Arguments {
    /// Cargo itself, and what comes before the subcommand: a toolchain, global options.
    cargo: Vec<OsString>,
    pub(super) subcommand: &'static str,
    /// What follows, up to any `--`, less the two options below.
    options: Vec<OsString>,
    pub(super) manifest: Option<PathBuf>,
    pub(super) target_folder: Option<PathBuf>,
    /// From `--` on.
    rest: Vec<OsString>,
}

impl Arguments {
    /// `None` unless `words` are `cargo build`, `run`, `test` or `bench`.
    pub fn parse(words: &[OsString]) -> Option<Self> {
        if Path::new(words.first()?).file_stem()? != "cargo" {
            return None;
        }
        let is_global = |at: usize| {
            let takes_value = ["--config", "--color", "-Z"]
                .iter()
                .any(|it| words[at - 1] == *it);
            takes_value || words[at].to_string_lossy().starts_with(['-', '+'])
        };
        let at = (1..words.len()).find(|&at| !is_global(at))?;
        let names = |names: &&[&str; 2]| names.iter().any(|name| words[at] == *name);
        let [subcommand, _] = SUBCOMMANDS.iter().find(names)?;
        let end = (at..words.len())
            .find(|&it| words[it] == "--")
            .unwrap_or(words.len());
        let mut options = words[at + 1..end].to_vec();
        Some(Self {
            cargo: words[..at].to_vec(),
            subcommand,
            manifest: (take(&mut options, "--manifest-path").or_else(|| take(&mut options, "-m")))
                .map(PathBuf::from),
            target_folder: take(&mut options, "--target-dir").map(PathBuf::from),
            options,
            rest: words[end..].to_vec(),
        })
    }

    pub(super) fn has(&self, flags: &[&str]) -> bool {
        let mut words = self.cargo.iter().chain(&self.options);
        words.any(|word| flags.iter().any(|flag| word == flag))
    }

    /// The name of the profile that it builds with.
    pub(super) fn profile(&self) -> String {
        match take(&mut self.options.clone(), "--profile") {
            Some(name) => name.to_string_lossy().into(),
            None if self.has(&["--release", "-r"]) => "release".into(),
            None if ["test", "bench"].contains(&self.subcommand) => self.subcommand.into(),
            None => "dev".into(),
        }
    }

    /// The platform that it builds for, if it names one.
    pub(super) fn target(&self) -> Option<String> {
        take(&mut self.options.clone(), "--target")?
            .into_string()
            .ok()
    }

    /// The same cargo with the same configuration, for another subcommand. It may write a lock file.
    pub(super) fn sibling(&self, subcommand: &str) -> Vec<OsString> {
        let unlocked = |word: &&OsString| *word != "--locked" && *word != "--frozen";
        let mut words = Vec::from_iter(self.cargo.iter().filter(unlocked).cloned());
        words.push(subcommand.into());
        let mut options = self.options.clone();
        while let Some(setting) = take(&mut options, "--config") {
            words.extend(["--config".into(), setting]);
        }
        words.extend(
            self.has(&["--offline", "--frozen"])
                .then(|| "--offline".into()),
        );
        words
    }

    /// The command line, with `added` as its first options. A word that is no option would end them.
    pub(super) fn with(&self, added: &[OsString]) -> Vec<OsString> {
        let subcommand = [self.subcommand.into()];
        [
            &self.cargo,
            &subcommand[..],
            added,
            &self.options,
            &self.rest,
        ]
        .concat()
    }
}

/// Removes the first `name VALUE` or `name=VALUE`, and returns the value.
fn take(options: &mut Vec<OsString>, name: &str) -> Option<OsString> {
    let attached =
        |word: &OsStr| Some(word.to_str()?.strip_prefix(name)?.strip_prefix('=')?.into());
    let at = (options.iter()).position(|word| word == name || attached(word).is_some())?;
    if options[at] != name {
        return attached(&options.remove(at));
    }
    (at + 1 < options.len()).then(|| options.drain(at..at + 2).next_back())?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Arguments> {
        Arguments::parse(&Vec::from_iter(line.split(' ').map(OsString::from)))
    }

    #[test]
    fn the_programs_own_arguments_are_left_alone() {
        let line = "cargo +beta --config a=1 r --target-dir=t --manifest-path m -r -- --profile x";
        let parsed = parse(line).unwrap();
        assert_eq!(
            (&parsed.manifest, &parsed.target_folder),
            (&Some("m".into()), &Some("t".into()))
        );
        assert_eq!(parsed.profile(), "release");
        let words = parsed.with(&["-q".into()]).join(" ".as_ref());
        assert_eq!(words, "cargo +beta --config a=1 run -q -r -- --profile x");
    }

    #[test]
    fn the_manifest_has_a_short_option() {
        assert_eq!(parse("cargo run -m m").unwrap().manifest, Some("m".into()));
    }

    #[test]
    fn a_sibling_keeps_the_configuration_and_may_write_the_lock() {
        let parsed = parse("cargo --frozen test --config=a=1 --lib").unwrap();
        assert_eq!(
            parsed.sibling("update").join(" ".as_ref()),
            "cargo update --config a=1 --offline"
        );
    }

    #[test]
    fn other_commands_are_not_taken_for_a_build() {
        for line in ["cargo", "cargo install run", "make run", "cargo --version"] {
            assert_eq!(parse(line), None, "{line}");
        }
    }
}
