//! Tables and sections as Markdown and LaTeX, for papers and proposals.

use crate::document::{Block, Section, printable};
use crate::table::Table;

/// A language that papers are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    /// GitHub-flavoured Markdown.
    Markdown,
    /// LaTeX that needs no package.
    Latex,
}

impl Markup {
    /// Every language.
    pub const ALL: [Self; 2] = [Self::Markdown, Self::Latex];

    /// What its files' names end in.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Latex => "tex",
        }
    }

    /// A section's heading, sentences and tables. Figures are exported as files of their own.
    pub fn section(self, section: &Section) -> String {
        let heading = self.escape(&section.heading);
        let mut parts = vec![match self {
            Self::Markdown => format!("## {heading}\n"),
            Self::Latex => format!("\\section*{{{heading}}}\n"),
        }];
        let paragraph = |text: &str| self.escape(text) + "\n";
        for block in &section.blocks {
            match block {
                Block::Headline(text) | Block::Paragraph(text) | Block::Note(text) => {
                    parts.push(paragraph(text));
                }
                Block::Finding(finding) => parts.push(paragraph(&finding.text)),
                Block::Facts(facts) => {
                    parts.extend(
                        facts
                            .iter()
                            .map(|(label, value)| paragraph(&format!("{label}: {value}"))),
                    );
                }
                Block::Table(table) => parts.push(self.table(table)),
                Block::Figure(_) => {}
            }
        }
        parts.join("\n")
    }

    /// A table, with its cells as a reader sees them.
    pub fn table(self, table: &Table) -> String {
        let line = |cells: Vec<String>| match self {
            Self::Markdown => format!("| {} |\n", cells.join(" | ")),
            Self::Latex => format!("{} \\\\\n", cells.join(" & ")),
        };
        let head = line(
            table
                .columns
                .iter()
                .map(|column| self.escape(&column.heading))
                .collect(),
        );
        let body: String = table
            .rows()
            .map(|row| line(row.map(|(_, cell)| self.escape(&cell.text())).collect()))
            .collect();
        let alignments = |words, numbers| {
            table
                .columns
                .iter()
                .map(move |column| String::from(if column.holds_words() { words } else { numbers }))
        };
        match self {
            Self::Markdown => format!("{head}{}{body}", line(alignments(":--", "--:").collect())),
            Self::Latex => {
                let columns: String = alignments("l", "r").collect();
                format!(
                    "\\begin{{tabular}}{{{columns}}}\n\\hline\n{head}\\hline\n{body}\\hline\n\\end{{tabular}}\n"
                )
            }
        }
    }

    fn escape(self, text: &str) -> String {
        let escape = match self {
            Self::Markdown => markdown_character,
            Self::Latex => latex_character,
        };
        printable(text).chars().map(escape).collect()
    }
}

fn markdown_character(c: char) -> String {
    match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' => {
            format!("\\{c}")
        }
        _ => c.into(),
    }
}

fn latex_character(c: char) -> String {
    let command = match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => return format!("\\{c}"),
        // After the `\\` that ends a row, these would be read as its argument.
        '[' | '*' => return format!("{{{c}}}"),
        '<' | '>' | '|' => return format!("${c}$"),
        '₀'..='₉' => return format!("$_{}$", u32::from(c) - u32::from('₀')),
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '–' => "--",
        '…' => r"\ldots{}",
        '×' => r"$\times$",
        '·' => r"$\cdot$",
        '−' => "$-$",
        '±' => r"$\pm$",
        '≤' => r"$\le$",
        '≥' => r"$\ge$",
        '≈' => r"$\approx$",
        '∞' => r"$\infty$",
        '√' => r"$\surd$",
        '²' => "$^2$",
        '³' => "$^3$",
        'µ' => r"$\mu$",
        'α' => r"$\alpha$",
        'ε' => r"$\varepsilon$",
        'κ' => r"$\kappa$",
        'σ' => r"$\sigma$",
        'φ' => r"$\varphi$",
        'ψ' => r"$\psi$",
        _ => return c.into(),
    };
    command.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Cell;

    fn table() -> Table {
        Table::new("points")
            .column("Series", [r"<b>|\input{x}"])
            .column("c₁", [Cell::Percent(0.5)])
    }

    #[test]
    fn names_stay_text_in_markdown() {
        assert_eq!(
            Markup::Markdown.table(&table()),
            "| Series | c₁ |\n| :-- | --: |\n| \\<b\\>\\|\\\\input{x} | 50% |\n"
        );
    }

    #[test]
    fn names_stay_text_in_latex() {
        let latex = Markup::Latex.table(&table());
        assert!(
            latex.starts_with("\\begin{tabular}{lr}\n\\hline\nSeries & c$_1$ \\\\\n"),
            "{latex}"
        );
        assert!(
            latex.contains(r"$<$b$>$$|$\textbackslash{}input\{x\} & 50\% \\"),
            "{latex}"
        );
    }
}
