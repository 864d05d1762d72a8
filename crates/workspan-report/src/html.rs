//! A document as one page that needs no network and runs no script.

use askama::Template;

use crate::chart::{Figure, Graphic};
use crate::document::{Block, Document};
use crate::svg;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document,
    style: &'static str,
    version: &'static str,
}

/// The whole page.
pub fn render(document: &Document) -> String {
    let style = include_str!("../templates/report.css");
    Page {
        document,
        style,
        version: env!("CARGO_PKG_VERSION"),
    }
    .to_string()
}

/// Whether a figure takes the page's whole width, and scrolls on a phone.
fn is_wide(figure: &Figure) -> bool {
    figure
        .views
        .iter()
        .any(|view| matches!(view.graphic, Graphic::Boxes(_) | Graphic::Diagram(_)))
}

/// The pieces of a sentence, and whether each stands between a pair of backticks.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let paired = text.matches('`').count().is_multiple_of(2);
    text.split(move |c| paired && c == '`')
        .zip([false, true].into_iter().cycle())
}
