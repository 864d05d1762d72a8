//! The standard input, which every run must be able to read afresh.

use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::Error;

/// The file that our standard input was redirected from. Data from anywhere else is refused.
pub fn redirected_file() -> Result<Option<PathBuf>, Error> {
    let Ok(mut stdin) = io::stdin().as_fd().try_clone_to_owned().map(File::from) else {
        return Ok(None);
    };
    match stdin.metadata() {
        Ok(open) if open.is_file() && open.len() > 0 => {
            let is_same = |path: &PathBuf| {
                path.metadata()
                    .is_ok_and(|named| (named.dev(), named.ino()) == (open.dev(), open.ino()))
            };
            let unread = stdin.stream_position().is_ok_and(|position| position == 0);
            let path = std::fs::canonicalize("/dev/stdin")
                .ok()
                .filter(|path| unread && !path.starts_with("/dev/fd") && is_same(path));
            path.map(Some).ok_or_else(|| {
                Error::Options("standard input is a file that cannot be reopened for each run; pass --input FILE, or --input /dev/null to ignore it".into())
            })
        }
        _ if is_waiting() => Err(Error::PipedInput),
        _ => Ok(None),
    }
}

/// Refuses an `--input` that not every run could read.
pub fn check(input: &Path, may_be_created: bool) -> Result<(), Error> {
    let problem = match input.metadata() {
        Ok(file) if file.is_dir() => "it is a folder; name a file".into(),
        Ok(file) if file.file_type().is_fifo() || file.file_type().is_socket() => {
            "only the first run could read a pipe; save its data in a file".into()
        }
        Err(cause) if !may_be_created => format!("{cause}; check the path"),
        _ => return Ok(()),
    };
    Err(Error::Options(format!(
        "--input {}: {problem}",
        input.display()
    )))
}

/// Whether data waits in our standard input, other than keys pressed at a terminal.
pub(super) fn is_waiting() -> bool {
    let mut bytes: libc::c_int = 0;
    // SAFETY: this request writes one `int` through the pointer.
    let status = unsafe { libc::ioctl(libc::STDIN_FILENO, libc::FIONREAD, &raw mut bytes) };
    status == 0 && bytes > 0 && !io::stdin().is_terminal()
}
