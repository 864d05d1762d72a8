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
