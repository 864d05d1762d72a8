//! A report in a folder that may hold an earlier one, and the user's own files.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};

use anyhow::Context;

use crate::output;

/// Lists the files of the last report, each with a hash of what was written.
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
    // An old figure beside the new page would pass for a current one.
    let current = BTreeSet::from_iter(files.iter().map(|(name, _)| name.as_path()));
    let names = earlier.iter().filter_map(|line| line.split_once(' '));
    for name in names.map(|(_, name)| Path::new(name)) {
        let is_inside = name
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        let path = folder.join(name);
        if is_inside
            && !current.contains(name)
            && fs::read(&path).is_ok_and(|it| is_ours(name, &it))
        {
            _ = fs::remove_file(path);
        }
    }
    let entries = files.iter().map(|(name, it)| entry(name, it) + "\n");
    output::write_file(&folder.join(LIST), String::from_iter(entries).as_bytes())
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
    fn only_our_own_unchanged_files_are_replaced_or_removed() {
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

        let read = |name| fs::read_to_string(path(name)).unwrap_or_default();
        assert_eq!(
            [
                "earlier-1.theirs",
                "edited",
                "page",
                "earlier-1.page",
                "stale"
            ]
            .map(read),
            ["mine", "better", "new", "", ""]
        );
    }
}
