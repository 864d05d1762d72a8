//! A report in a folder that may hold an earlier one, and the user's own files.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Context;
use workspan_model::text;

use crate::output;

/// Lists the files of earlier reports, each with a hash of what was written.
const LIST: &str = ".workspan-report";

/// Puts `files` in place of the last report. A file that someone else wrote or changed is kept.
pub fn replace(folder: &Path, files: &[(PathBuf, Vec<u8>)]) -> anyhow::Result<()> {
    let list = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let earlier = BTreeSet::from_iter(list.lines());
    let is_ours = |name: &Path, found: &[u8]| earlier.contains(entry(name, found).as_str());
    for (name, contents) in files {
        let path = folder.join(name);
        if fs::read(&path).is_ok_and(|found| found != *contents && !is_ours(name, &found)) {
            set_aside(&path)?;
        }
        output::write_file(&path, contents)?;
    }
    let current = BTreeSet::from_iter(files.iter().map(|(name, _)| name.as_path()));
    let names = earlier
        .iter()
        .filter_map(|line| Some((*line, Path::new(line.split_once(' ')?.1))));
    let left = names.filter(|(_, name)| !current.contains(name) && folder.join(name).exists());
    let (left, names): (Vec<&str>, BTreeSet<&Path>) = left.unzip();
    // A paper may include them, so they stay. But they would pass for part of this report.
    if let Some(example) = names.last() {
        let count = text::count(names.len(), "file");
        output::tell(&format!(
            "An earlier report left {count} here, such as {}.",
            example.display()
        ));
    }
    let entries = files.iter().map(|(name, it)| entry(name, it));
    let entries = Vec::from_iter(entries.chain(left.into_iter().map(String::from)));
    output::write_file(&folder.join(LIST), entries.join("\n").as_bytes())
}

fn entry(name: &Path, contents: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    format!("{:016x} {}", hasher.finish(), name.display())
}

/// Renames a file that is in the way, and says so.
pub fn set_aside(path: &Path) -> anyhow::Result<()> {
    let name = path.file_name().unwrap_or_default().display();
    let mut places = (1_u64..).map(|n| path.with_file_name(format!("earlier-{n}.{name}")));
    let aside = places.find(|place| !place.exists()).unwrap_or_default();
    fs::rename(path, &aside).with_context(|| format!("cannot rename {}", path.display()))?;
    output::tell(&format!("The earlier {name} is now {}.", aside.display()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_unchanged_files_are_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let report = |names: &[&str], text: &str| {
            let files = names.iter().map(|name| (name.into(), text.into()));
            replace(folder.path(), &Vec::from_iter(files)).unwrap();
        };
        fs::write(path("theirs"), "mine").unwrap();
        report(&["theirs", "page", "stale", "edited"], "old");
        fs::write(path("edited"), "better").unwrap();
        report(&["page"], "new");
        assert!(path("stale").exists());
        report(&["stale", "edited"], "newer");

        let aside =
            |name| fs::read_to_string(path(&format!("earlier-1.{name}"))).unwrap_or_default();
        assert_eq!(
            ["theirs", "edited", "page", "stale"].map(aside),
            ["mine", "better", "", ""]
        );
    }
}
