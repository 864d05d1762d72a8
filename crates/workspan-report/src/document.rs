//! What is to be shown, apart from how: sections of sentences, tables and figures.
//!
//! All text in a document is plain. Each renderer escapes it for its own format.

use workspan_model::finding::Finding;

use crate::chart::{Figure, Graphic};
use crate::table::Table;

/// One result, ready for any output format.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// The kind of result, such as "Scaling study".
    pub title: String,
    /// What it is about: the command, or the file's name.
    pub subject: String,
    /// The conclusions. A page opens with them and a terminal ends with them, where the eye lands.
    pub verdicts: Vec<Section>,
    /// The evidence.
    pub sections: Vec<Section>,
    /// Further files to export, as a name and its contents.
    pub attachments: Vec<(String, String)>,
}

impl Document {
    /// An empty document.
    pub fn new(title: impl Into<String>, subject: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subject: subject.into(),
            ..Self::default()
        }
    }

    /// Adds the contents of `other` after its own.
    pub fn append(&mut self, other: Self) {
        self.verdicts.extend(other.verdicts);
        self.sections.extend(other.sections);
        self.attachments.extend(other.attachments);
    }

    /// Puts every chart on linear axes, as some allocation reviewers require.
    pub fn use_linear_axes(&mut self) {
        let sections = self.verdicts.iter_mut().chain(&mut self.sections);
        for block in sections.flat_map(|section| &mut section.blocks) {
            let Block::Figure(figure) = block else {
                continue;
            };
            for view in &mut figure.views {
                if let Graphic::Chart(chart) = &mut view.graphic {
                    chart.use_linear_axes();
                }
            }
        }
    }

    /// The sections of the page and the exported files, in order.
    pub(crate) fn page_sections(&self) -> impl Iterator<Item = &Section> {
        let sections = self.verdicts.iter().chain(&self.sections);
        sections.filter(|section| section.shows_on(Medium::Page))
    }

    /// The sections of the terminal, in order.
    pub(crate) fn terminal_sections(&self) -> impl Iterator<Item = &Section> {
        let sections = self.sections.iter().chain(&self.verdicts);
        sections.filter(|section| section.shows_on(Medium::Terminal))
    }
}

/// Where a document is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    /// The terminal, which has room for the essentials.
    Terminal,
    /// `report.html` and the files exported with it.
    Page,
}

/// Blocks under a heading. A section without blocks is not shown.
#[derive(Debug, Clone, Default)]
pub struct Section {
    /// May be empty, to continue the section before.
    pub heading: String,
    /// Its contents.
    pub blocks: Vec<Block>,
    /// Keeps it to one medium.
    pub only_on: Option<Medium>,
}

impl Section {
    /// An empty section for every medium.
    pub fn new(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            ..Self::default()
        }
    }

    /// Keeps it to one medium.
    #[must_use]
    pub fn only_on(self, medium: Medium) -> Self {
        Self {
            only_on: Some(medium),
            ..self
        }
    }

    /// Adds a block. A `String` is a paragraph.
    #[must_use]
    pub fn with(self, block: impl Into<Block>) -> Self {
        self.with_all([block])
    }

    /// Adds several blocks, or an optional one.
    #[must_use]
    pub fn with_all(mut self, blocks: impl IntoIterator<Item = impl Into<Block>>) -> Self {
        self.blocks.extend(blocks.into_iter().map(Into::into));
        self
    }

    fn shows_on(&self, medium: Medium) -> bool {
        !self.blocks.is_empty() && self.only_on.is_none_or(|only| only == medium)
    }
}

/// A part of a section.
#[derive(Debug, Clone)]
pub enum Block {
    /// A sentence that stands out: the answer to the user's question.
    Headline(String),
    /// Plain sentences.
    Paragraph(String),
    /// Small print.
    Note(String),
    /// A conclusion with its next step.
    Finding(Finding),
    /// Labels and their values.
    Facts(Vec<(String, String)>),
    /// A table, which is also exported.
    Table(Table),
    /// A figure, which is also exported. A terminal draws only a [`crate::chart::Chart`].
    Figure(Figure),
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self::Paragraph(text)
    }
}

impl From<&str> for Block {
    fn from(text: &str) -> Self {
        Self::Paragraph(text.into())
    }
}

impl From<Finding> for Block {
    fn from(finding: Finding) -> Self {
        Self::Finding(finding)
    }
}

impl From<Table> for Block {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl From<Figure> for Block {
    fn from(figure: Figure) -> Self {
        Self::Figure(figure)
    }
}

/// `text` with its control characters replaced, as they would steer a terminal or break a format.
pub(crate) fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        '\n' | '\r' | '\t' => ' ',
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(replace).collect()
}

/// `text` cut to at most `length` characters, with an ellipsis where it was cut.
pub(crate) fn shortened(text: &str, length: usize) -> String {
    let Some(excess @ 1..) = text.chars().count().checked_sub(length) else {
        return text.into();
    };
    // The end of a name often has its line number, or what tells it from its neighbours.
    let start = text.chars().take(length / 2);
    let end = text.chars().skip(length / 2 + excess + 1);
    start.chain(['…']).chain(end).collect()
}
