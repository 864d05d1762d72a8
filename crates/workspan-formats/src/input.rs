//! From a path to text: the size limit and the decoding that every reader shares.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most that is read from one file. Its text, once decoded, can be indexed with a `u32`.
pub const MAX_BYTES: u64 = 1 << 30;

/// The bytes of a file, or of standard input if the path is `-`. An error does not name the path.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path == Path::new("-") {
        return read_limited(io::stdin().lock(), 0);
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_limited(file, length)
}

fn read_limited(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= MAX_BYTES {
        bytes.reserve_exact(expected as usize);
        if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES {
            return Ok(bytes);
        }
    }
    let message = format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30);
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

/// Bytes as text: UTF-8, or the UTF-16 that a byte-order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Bytes as text whose lines end in a line feed, which those of "Macintosh" CSV files do not.
pub fn lines(bytes: &[u8]) -> Cow<'_, str> {
    match decode(bytes) {
        text if !text.contains('\n') && text.contains('\r') => text.replace('\r', "\n").into(),
        text => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_BYTES + 1).unwrap();
        let error = read(file.path()).unwrap_err();
        assert_eq!(error.to_string(), "it is larger than the limit of 1 GiB");
    }
}
