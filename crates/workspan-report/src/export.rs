//! The files that a document is exported as: the page, and each figure and table on its own.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::document::{Block, Document};
use crate::markup::Markup;
use crate::{html, spreadsheet, svg};

/// The page's name in an output folder.
pub const PAGE: &str = "report.html";

/// Each file's path within the output folder, and its contents. Figures are SVG.
pub fn files(document: &Document) -> Vec<(PathBuf, String)> {
    let mut files = vec![(PathBuf::from(PAGE), html::render(document))];
    let mut stems = Stems::default();
    for block in document.page_sections().flat_map(|section| &section.blocks) {
        match block {
            Block::Figure(figure) => files.extend(figure.views.iter().map(|view| {
                let stem = stems.claim("figures", &format!("{} {}", figure.name, view.label));
                (
                    stem.with_extension("svg"),
                    svg::standalone(&view.graphic, &figure.title),
                )
            })),
            Block::Table(table) if !table.columns.is_empty() => {
                let stem = stems.claim("tables", &table.name);
                files.push((stem.with_extension("csv"), spreadsheet::csv(table)));
                files.extend(
                    Markup::ALL.map(|markup| {
                        (stem.with_extension(markup.extension()), markup.table(table))
                    }),
                );
            }
            _ => {}
        }
    }
    files.extend(
        document
            .attachments
            .iter()
            .map(|(name, contents)| (name.into(), contents.clone())),
    );
    files
}

/// Hands out paths that differ from each other and stay in their folder, whatever the names hold.
#[derive(Default)]
struct Stems(HashSet<PathBuf>);

impl Stems {
    fn claim(&mut self, folder: &str, name: &str) -> PathBuf {
        let name: String = name.to_ascii_lowercase().chars().take(80).collect();
        let words: Vec<&str> = name
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let stem = words.join("-");
        let mut path = PathBuf::from(folder).join(&stem);
        let mut number = 1;
        while !self.0.insert(path.clone()) {
            number += 1;
            path.set_file_name(format!("{stem}-{number}"));
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_the_user_neither_collide_nor_leave_the_folder() {
        let mut stems = Stems::default();
        let paths = ["time ../../A", "time a", "time a 2"].map(|name| stems.claim("figures", name));
        assert_eq!(
            paths,
            ["figures/time-a", "figures/time-a-2", "figures/time-a-2-2"].map(PathBuf::from)
        );
    }
}
