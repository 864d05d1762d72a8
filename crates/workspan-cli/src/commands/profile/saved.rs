//! A profile on disk.

use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use workspan_dag::folded::Profile;
use workspan_formats::input;
use workspan_formats::store::Store;
use workspan_trace::file;

use crate::{output, report_folder};

/// The profile's name in a results folder.
const NAME: &str = "profile.workspan";

/// The profile in this file or results folder, or `None` if something else is there.
/// A folder that also holds a study stands for the study.
pub fn open(path: &Path) -> anyhow::Result<Option<Profile>> {
    if path.is_dir() && Store::holds(path) {
        return Ok(None);
    }
    let path = if path.is_dir() {
        &path.join(NAME)
    } else {
        path
    };
    // Looking into a pipe would take what another reader needs.
    if !path.is_file() {
        return Ok(None);
    }
    let read = || {
        let mut start = Vec::new();
        File::open(path)?.take(128).read_to_end(&mut start)?;
        let has_extension = path.extension() == Path::new(NAME).extension();
        if !has_extension && !file::is_profile(&input::decode(&start)) {
            return anyhow::Ok(None);
        }
        Ok(Some(file::read(&input::decode(&input::read(path)?))?))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The file that a profile grows in, run by run.
pub struct Saved {
    path: PathBuf,
    text: String,
    /// The outcome of the last write, if there was one.
    written: Option<anyhow::Result<()>>,
    is_ours: bool,
    /// The folder, locked against another profile.
    _lock: File,
}

impl Saved {
    /// Makes the folder, so that one which cannot be written is refused before any run.
    pub fn new(folder: &Path) -> anyhow::Result<Self> {
        let name = folder.display();
        let lock = (fs::create_dir_all(folder).and_then(|()| File::open(folder)))
            .with_context(|| format!("cannot write {name}"))?;
        anyhow::ensure!(
            !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)),
            "another workspan is saving a profile in {name}; wait for it, or give another --out"
        );
        Ok(Self {
            path: folder.join(NAME),
            text: String::new(),
            written: None,
            is_ours: false,
            _lock: lock,
        })
    }

    /// Replaces what was kept before.
    pub fn keep(&mut self, profile: &Profile) {
        self.text = file::write(profile);
        let claimed = self.set_earlier_aside();
        self.written =
            Some(claimed.and_then(|()| output::write_file(&self.path, self.text.as_bytes())));
    }

    /// Where it is, if it has been written.
    pub fn path(&self) -> Option<&Path> {
        matches!(self.written, Some(Ok(()))).then_some(&self.path)
    }

    /// The profile as it will be read again, so that `analyze` gives the very same figures.
    /// It is worth showing even if it could not be saved.
    pub fn finish(self) -> anyhow::Result<Profile> {
        if let Some(Err(error)) = self.written {
            output::tell(&format!("error: the profile is not saved: {error:#}"));
        }
        Ok(file::read(&self.text)?)
    }

    /// A measurement is never overwritten.
    fn set_earlier_aside(&mut self) -> anyhow::Result<()> {
        if !self.is_ours && self.path.exists() {
            report_folder::set_aside(&self.path)?;
        }
        self.is_ours = true;
        Ok(())
    }
}
