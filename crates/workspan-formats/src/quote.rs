//! A user's text as a message repeats it.

/// The most characters that are repeated.
const MAX_SHOWN: usize = 100;

/// The text, as [`shown`], between backquotes.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", shown(text))
}

/// The text, short and without the control characters that would steer a terminal.
pub(crate) fn shown(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut shown: String = characters.by_ref().take(MAX_SHOWN).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}
