//! A study as one file that can be handed to a stranger.
//!
//! What goes into it is an allow-list: the module `content` names every field, so nothing that is
//! added to a [`Study`] later is shared by accident.

mod content;

use workspan_model::study::Study;

use super::{Error, Versioned};
use crate::input;
use content::Content;

const FORMAT: &str = "workspan-shared-study";
const VERSION: u32 = 1;

/// What becomes of the names of series and the units of rates, which are the user's own words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Names {
    /// They are left out, and the series are numbered.
    Withheld,
    /// They are shared.
    Kept,
}

/// The file's text.
pub fn write(study: &Study, names: Names) -> serde_json::Result<String> {
    let file = Versioned {
        format: FORMAT,
        version: VERSION,
        content: Content::of(study, names),
    };
    Ok(serde_json::to_string_pretty(&file)? + "\n")
}

/// The study in the file called `name`, or `None` if that is another kind of file.
pub fn read(name: &str, bytes: &[u8]) -> Result<Option<Study>, Error> {
    let text = input::decode(bytes);
    if !(text.trim_start().starts_with('{') && text.contains(&format!("\"{FORMAT}\""))) {
        return Ok(None);
    }
    let content: Content = Versioned::read(name, &text, FORMAT, VERSION)?;
    content
        .check()
        .map_err(|problem| Error::damaged(name, problem.into()))?;
    Ok(Some(content.into_study(name)))
}

/// Whether `study` was read from a file that has numbers in place of its series' names.
pub fn lacks_names(study: &Study) -> bool {
    let first = content::numbered(1, &study.title);
    study
        .series
        .iter()
        .any(|series| series.name.starts_with(&first))
}
