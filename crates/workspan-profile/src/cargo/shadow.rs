//! The files that a build with the stand-in needs, all in the user's cache folder.
//!
//! Cargo writes a patch into the lock file, so it is given a shadow of the workspace: links to all
//! its files, and a copy of the lock. The folders above are shadowed too, for paths such as `../lib`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The stand-in and the crates under it: each file's path and contents.
const SOURCES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/stand-in.rs"));

const LOCK: &str = "Cargo.lock";

/// A folder in the cache, named after `key`.
fn cached(kind: &str, key: impl Hash) -> io::Result<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = (chosen.filter(|path| path.is_absolute()))
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .ok_or_else(|| io::Error::other("there is no home folder"))?
        .join("workspan");
    fs::create_dir_all(&cache)?;
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    Ok((cache.canonicalize()?).join(format!("{kind}-{:016x}", hasher.finish())))
}

/// The folder of the stand-in's crates. It is written once, so that they are compiled once.
pub fn stand_in() -> io::Result<PathBuf> {
    let folder = cached("stand-in", SOURCES)?;
    if !folder.exists() {
        let draft = tempfile::tempdir_in(folder.with_file_name(""))?;
        for (name, contents) in SOURCES {
            let path = draft.path().join(name);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, contents)?;
        }
        // Another process may have been quicker.
        fs::rename(&draft, &folder)
            .or_else(|error| fs::metadata(&folder).map(drop).or(Err(error)))?;
    }
    Ok(folder)
}

/// The shadow of one workspace. No other process changes it while this is held.
pub struct Shadow {
    /// What stands for the root of the file system.
    top: PathBuf,
    _turn: fs::File,
}

impl Shadow {
    /// Brings the shadow of the workspace at `root` up to date.
    pub fn of(root: &Path) -> io::Result<Self> {
        let folder = cached("shadow", root)?;
        fs::create_dir_all(&folder)?;
        let turn = fs::File::create(folder.join("turn"))?;
        turn.lock()?;
        let shadow = Self {
            top: folder.join("top"),
            _turn: turn,
        };
        fs::create_dir_all(shadow.path(root))?;
        bring_back(&shadow.path(root), root)?;
        link_entries(root, &shadow.path(root), LOCK)?;
        for above in root.ancestors().skip(1) {
            // One that cannot be listed is unlikely to hold a dependency.
            _ = link_entries(above, &shadow.path(above), "");
        }
        // Cargo's changes to the copy are kept for as long as the original is the same.
        let original = fs::read(root.join(LOCK)).unwrap_or_default();
        if fs::read(folder.join(LOCK)).ok().as_ref() != Some(&original) {
            let copy = shadow.path(root).join(LOCK);
            fs::write(&copy, &original)?;
            if original.is_empty() {
                fs::remove_file(copy)?;
            }
            fs::write(folder.join(LOCK), &original)?;
        }
        Ok(shadow)
    }

    /// What stands for the absolute path `real`.
    pub fn path(&self, real: &Path) -> PathBuf {
        self.top.join(real.strip_prefix("/").unwrap_or(real))
    }
}

/// Moves what a program wrote at the very top of the shadow to the workspace, where it was meant to
/// go. It replaces nothing that has been written there since.
pub fn bring_back(shadow_root: &Path, root: &Path) -> io::Result<()> {
    for entry in fs::read_dir(shadow_root)? {
        let entry = entry?;
        if entry.file_type()?.is_symlink() || entry.file_name() == LOCK {
            continue;
        }
        let (stray, real) = (entry.path(), root.join(entry.file_name()));
        let written = entry.metadata()?.modified()?;
        let may_go = match real.metadata() {
            Ok(real) => real.is_file() && real.modified()? < written,
            Err(_) => true,
        };
        let place = match may_go {
            true => real.clone(),
            false => real.with_added_extension("earlier"),
        };
        // The cache may be on another file system.
        if !Command::new("mv")
            .arg("-f")
            .args([&stray, &place])
            .status()?
            .success()
        {
            return Err(io::Error::other(format!("cannot move {}", stray.display())));
        }
        symlink(real, stray)?;
    }
    Ok(())
}

/// Links the entries of `real`, but for `except`, and removes the links to those that have gone.
fn link_entries(real: &Path, shadow: &Path, except: &str) -> io::Result<()> {
    for entry in fs::read_dir(shadow)? {
        let link = entry?.path();
        if link.is_symlink() && !link.exists() {
            fs::remove_file(link)?;
        }
    }
    for entry in fs::read_dir(real)? {
        let entry = entry?;
        let link = shadow.join(entry.file_name());
        if entry.file_name() != except && link.symlink_metadata().is_err() {
            symlink(entry.path(), link)?;
        }
    }
    Ok(())
}
