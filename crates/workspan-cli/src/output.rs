//! Where a result goes: the terminal or JSON on standard output, and files in a folder.

use std::cell::LazyCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use atomic_write_file::AtomicWriteFile;
use serde::Serialize;
use workspan_report::document::Document;
use workspan_report::{export, figures, terminal};

use crate::report_folder;

/// The width of the text in a pipe or a file.
const DEFAULT_WIDTH: usize = 100;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print the result as JSON, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,

    /// The folder for report.html, the figures, the tables and the raw data
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// The axes of the plots
    #[arg(long, value_enum, default_value_t)]
    axes: Axes,

    /// The formats of the exported figures: SVG, PDF and PNG, or SVG alone
    #[arg(long, value_enum, default_value_t, env = "WORKSPAN_FIGURES")]
    figures: Figures,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
enum Figures {
    #[default]
    All,
    Svg,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
enum Axes {
    #[default]
    Log,
    Linear,
}

impl OutputArgs {
    /// Shows a result, and exports it if there is a folder for that.
    pub fn deliver(&self, document: Document, json: &impl Serialize) -> anyhow::Result<()> {
        self.deliver_with(|| document, || json)
    }

    /// The same for a result so large that only the forms that are asked for should be built.
    pub fn deliver_with<J: Serialize>(
        &self,
        document: impl FnOnce() -> Document,
        json: impl FnOnce() -> J,
    ) -> anyhow::Result<()> {
        let document = LazyCell::new(|| {
            let mut document = document();
            if self.axes == Axes::Linear {
                document.use_linear_axes();
            }
            document
        });
        // The result is shown first, so that a full disk does not hide it.
        let shown = if self.json {
            print(&(serde_json::to_string_pretty(&json())? + "\n"))
        } else {
            print(&terminal::render(&document, terminal_width()))
        };
        if let Some(folder) = &self.out {
            self.export(&document, folder)
                .context("the report needs a writable folder with free space (--out)")?;
            tell(&format!(
                "\nReport: {}",
                folder.join(export::PAGE).display()
            ));
        }
        shown
    }

    fn export(&self, document: &Document, folder: &Path) -> anyhow::Result<()> {
        let mut files = Vec::new();
        for (path, contents) in export::files(document) {
            if self.figures == Figures::All && path.extension() == Some("svg".as_ref()) {
                let converted = figures::convert(&contents)?;
                files.extend(converted.map(|(format, bytes)| (path.with_extension(format), bytes)));
            }
            files.push((path, contents.into_bytes()));
        }
        report_folder::replace(folder, &files)
    }
}

/// Writes to standard output, with styles only where they are wanted.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error.
pub fn tell(line: &str) {
    // There is nowhere left to report a failure, and it must not cost a measurement.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Replaces the file whole or not at all, creating its folder.
pub fn write_file(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents)?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn terminal_width() -> usize {
    let asked = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let actual =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    asked.or_else(actual).unwrap_or(DEFAULT_WIDTH)
}
