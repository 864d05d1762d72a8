//! The files that a build with the stand-in needs, all in the user's cache folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use workspan_rayon::profiling::FETCHED;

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
    let files = SOURCES.iter().copied().chain([(FETCHED, "")]);
    written_once(cached("stand-in", SOURCES)?, files)
}

fn written_once<'a>(
    folder: PathBuf,
    files: impl Iterator<Item = (&'a str, impl AsRef<[u8]>)>,
) -> io::Result<PathBuf> {
    if !folder.exists() {
        let draft = tempfile::tempdir_in(folder.with_file_name(""))?;
        for (name, contents) in files {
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

/// A copy of the workspace's lock file, for cargo to write the patch into. It is kept for as long
/// as the original is the same.
pub fn lock_copy(root: &Path) -> io::Result<PathBuf> {
    let original = fs::read(root.join(LOCK)).ok();
    let files = original.iter().map(|contents| (LOCK, contents));
    Ok(written_once(cached("lock", (root, &original))?, files)?.join(LOCK))
}
