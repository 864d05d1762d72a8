//! The profile file: lines of tab-separated fields between a version and a checksum.
//!
//! `docs/profile.md` describes each record. A change to any of them needs a new [`VERSION`], and
//! the reader keeps reading the old ones.

mod reading;
mod writing;

use std::fmt;

pub use reading::read;
pub use writing::write;

/// The version that is written.
pub const VERSION: u32 = 1;

/// The first field of the first line.
const MAGIC: &str = "workspan-profile";

/// Whether a text that begins like this is meant to be a profile.
pub fn is_profile(start: &str) -> bool {
    start.trim_start().starts_with(MAGIC)
}

/// Why a text is not read as a profile.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// It does not begin as one.
    NotAProfile,
    /// A later workspan wrote it, in this version of the format.
    Newer(u32),
    /// Its checksum is missing or wrong.
    Damaged,
    /// This line, counted from 1, makes no sense.
    Invalid(usize),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAProfile => write!(f, "not a profile: it does not begin with `{MAGIC}`"),
            Self::Newer(version) => write!(
                f,
                "the profile has format version {version}, and this workspan reads up to \
                 {VERSION}; upgrade workspan"
            ),
            Self::Damaged => f.write_str(
                "the profile is damaged: it was cut short or changed after it was saved; \
                 copy it again, or profile the program again",
            ),
            Self::Invalid(line) => write!(f, "the profile is damaged: line {line} is not valid"),
        }
    }
}

impl std::error::Error for Error {}

/// The line that follows `lines`: their 64-bit FNV-1a, each ended by a line feed, whatever ended
/// it in the file.
pub fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let bytes = lines.flat_map(|line| line.bytes().chain(*b"\n"));
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("end\t{hash:016x}")
}
