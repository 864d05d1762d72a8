//! The words of a command, which need not be UTF-8.

use std::ffi::OsStr;
use std::fmt;

use serde::{Deserialize, Serialize};

/// An argument or a path, byte for byte. It displays as it would be typed into a shell.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Word(pub Vec<u8>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Stored> for Word {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Text(text) => Self(text.into_bytes()),
            Stored::Bytes(bytes) => Self(bytes),
        }
    }
}

impl From<Word> for Stored {
    fn from(word: Word) -> Self {
        String::from_utf8(word.0).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

impl<T: AsRef<OsStr> + ?Sized> From<&T> for Word {
    fn from(text: &T) -> Self {
        Self(text.as_ref().as_encoded_bytes().to_vec())
    }
}

impl Word {
    /// The word as the system takes it.
    #[cfg(unix)]
    pub fn as_os_str(&self) -> &OsStr {
        std::os::unix::ffi::OsStrExt::from_bytes(&self.0)
    }

    /// The word for a reader, without quotes.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    /// What a POSIX shell reads as this one word.
    pub fn quoted(&self) -> Vec<u8> {
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+=:,./@%{}".contains(byte);
        let brace_list =
            self.0.contains(&b'{') && (self.0.contains(&b',') || self.text().contains(".."));
        if !self.0.is_empty() && self.0.iter().all(plain) && !brace_list {
            return self.0.clone();
        }
        let pieces: Vec<&[u8]> = self.0.split(|&byte| byte == b'\'').collect();
        [b"'", pieces.join(&br"'\''"[..]).as_slice(), b"'"].concat()
    }

    /// A command as it would be typed into a shell.
    pub fn line(words: &[Self]) -> String {
        let words: Vec<String> = words.iter().map(Self::to_string).collect();
        words.join(" ")
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.quoted()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_that_are_not_utf8_survive_json() {
        let words = [Word::from("café"), Word(b"caf\xe9".to_vec())];
        let json = serde_json::to_string(&words).unwrap();
        assert_eq!(json, r#"["café",[99,97,102,233]]"#);
        assert_eq!(serde_json::from_str::<[Word; 2]>(&json).unwrap(), words);
    }

    #[test]
    fn a_line_quotes_only_what_a_shell_would_change() {
        let words = ["pigz", "-p{p}", "", "it's $5", "{a,b}"].map(Word::from);
        assert_eq!(Word::line(&words), r"pigz -p{p} '' 'it'\''s $5' '{a,b}'");
    }
}
