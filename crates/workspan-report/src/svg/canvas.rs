//! The marks that every graphic is made of. All text is escaped here.

use std::fmt::{self, Write};

use askama::filters::{Html, escape};
use textwrap::core::display_width;

use crate::document::printable;

/// A place on the canvas, in pixels from the top left.
pub(super) type Pixel = (f64, f64);

pub(super) const FONT_SIZE: f64 = 13.0;
/// A generous mean for digits and small letters, as the font that will draw the text is not known.
pub(super) const CHARACTER_WIDTH: f64 = 0.56 * FONT_SIZE;
const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const MAX_TOOLTIPS: usize = 300;

/// Okabe and Ito's colours, which stay apart under each common colour blindness.
const PALETTE: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999",
];

/// The colour of a mark, by its role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ink {
    Text,
    Muted,
    Grid,
    Paper,
    Palette(usize),
}

impl fmt::Display for Ink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (class, colour) = match self {
            Self::Text => ("ink", "#1c2128"),
            Self::Muted => ("muted", "#6e7681"),
            Self::Grid => ("grid", "#e4e7eb"),
            Self::Paper => ("paper", "#ffffff"),
            Self::Palette(index) => {
                let index = index % PALETTE.len();
                return write!(f, r#"class="c{index}" color="{}""#, PALETTE[index]);
            }
        };
        write!(f, r#"class="{class}" color="{colour}""#)
    }
}

/// How a line is drawn.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pen {
    pub ink: Ink,
    pub width: f64,
    /// An SVG dash array.
    pub dashes: &'static str,
}

impl Pen {
    pub fn solid(ink: Ink, width: f64) -> Self {
        Self {
            ink,
            width,
            dashes: "none",
        }
    }
}

/// The point of a text that is put at the given place.
#[derive(Debug, Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, with the text running upwards.
    Upwards,
}

/// An outline, as SVG path data.
#[derive(Debug, Clone)]
pub(super) struct Outline(String);

impl Outline {
    pub fn through(pixels: impl IntoIterator<Item = Pixel>) -> Self {
        let pairs: Vec<_> = pixels
            .into_iter()
            .map(|(x, y)| format!("{x:.1} {y:.1}"))
            .collect();
        Self(if pairs.is_empty() {
            String::new()
        } else {
            format!("M{}", pairs.join(" "))
        })
    }

    pub fn polygon(corners: impl IntoIterator<Item = Pixel>) -> Self {
        let Self(open) = Self::through(corners);
        Self(if open.is_empty() { open } else { open + "Z" })
    }

    pub fn rectangle((left, top): Pixel, (right, bottom): Pixel) -> Self {
        Self(format!(
            "M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}Z"
        ))
    }

    pub fn circle((x, y): Pixel, radius: f64) -> Self {
        let arc = |dx| format!("a{radius} {radius} 0 1 0 {dx} 0");
        Self(format!(
            "M{:.1} {y:.1}{}{}Z",
            x - radius,
            arc(2.0 * radius),
            arc(-2.0 * radius)
        ))
    }

    /// A smooth line that is level at each of `pixels`.
    pub fn flowing(pixels: &[Pixel]) -> Self {
        let Self(mut data) = Self::through(pixels.first().copied());
        for &[(x0, y0), (x1, y1)] in pixels.array_windows() {
            let middle = f64::midpoint(x0, x1);
            data += &format!("C{middle:.1} {y0:.1} {middle:.1} {y1:.1} {x1:.1} {y1:.1}");
        }
        Self(data)
    }
}

/// A drawing under way.
pub(super) struct Canvas {
    pub width: f64,
    height: f64,
    marks: String,
    tooltips: Vec<String>,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            marks: String::new(),
            tooltips: Vec::new(),
        }
    }

    pub fn stroke(&mut self, outline: &Outline, Pen { ink, width, dashes }: Pen) {
        self.mark(format_args!(
            r#"<path {ink} d="{}" fill="none" stroke="currentColor" stroke-width="{width}" stroke-dasharray="{dashes}"/>"#,
            outline.0
        ));
    }

    pub fn fill(&mut self, outline: &Outline, ink: Ink, opacity: f64) {
        self.mark(format_args!(
            r#"<path {ink} d="{}" fill="currentColor" opacity="{opacity}"/>"#,
            outline.0
        ));
    }

    /// Writes `text`, centred vertically on `y`.
    pub fn text(&mut self, (x, y): Pixel, anchor: Anchor, ink: Ink, text: &str) {
        let drop = 0.35 * FONT_SIZE;
        let level = |anchor| format!(r#"x="{x:.1}" y="{:.1}" text-anchor="{anchor}""#, y + drop);
        let place = match anchor {
            Anchor::Start => level("start"),
            Anchor::Middle => level("middle"),
            Anchor::End => level("end"),
            Anchor::Upwards => {
                format!(
                    r#"transform="translate({:.1} {y:.1}) rotate(-90)" text-anchor="middle""#,
                    x + drop
                )
            }
        };
        self.mark(format_args!(
            r#"<text {ink} {place} fill="currentColor">{}</text>"#,
            escaped(text)
        ));
    }

    /// Gives what `draw` draws the browser's own tooltip, which is small enough for thousands.
    pub fn titled(&mut self, title: &str, draw: impl FnOnce(&mut Self)) {
        let lines: Vec<_> = title.lines().map(escaped).collect();
        self.mark(format_args!("<g><title>{}</title>", lines.join("\n")));
        draw(self);
        self.mark(format_args!("</g>"));
    }

    /// Shows `text` beside `at` while `target` is hovered, touched or focused. It needs no script.
    pub fn tooltip(&mut self, target: &Outline, at: Pixel, text: &str) {
        const LEADING: f64 = 1.35 * FONT_SIZE;
        if text.is_empty() || self.tooltips.len() == MAX_TOOLTIPS {
            return;
        }
        let lines: Vec<_> = text
            .lines()
            .map(|line| fitted(line, self.width - 24.0))
            .collect();
        let width = lines
            .iter()
            .map(|line| text_width(line))
            .fold(0.0, f64::max)
            + 16.0;
        let height = lines.len() as f64 * LEADING + 10.0;
        let left = (at.0 - width / 2.0).min(self.width - width - 1.0).max(1.0);
        let top = if at.1 > height + 14.0 {
            at.1 - height - 12.0
        } else {
            at.1 + 12.0
        };
        let mut bubble = Self::new(width, height);
        bubble.fill(
            &Outline::rectangle((left, top), (left + width, top + height)),
            Ink::Text,
            1.0,
        );
        for (row, line) in lines.iter().enumerate() {
            bubble.text(
                (left + 8.0, top + 5.0 + (row as f64 + 0.5) * LEADING),
                Anchor::Start,
                Ink::Paper,
                line,
            );
        }
        self.tooltips.push(format!(
            r#"<g class="tip" tabindex="0"><path d="{}" fill="transparent"/><g>{}</g></g>"#,
            target.0, bubble.marks
        ));
    }

    pub fn into_file(self, title: &str) -> String {
        let (width, height) = (self.width, self.height);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" {}>\
             <title>{}</title><rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>{}</svg>\n",
            self.root_attributes(),
            escaped(title),
            self.marks
        )
    }

    pub fn into_element(self, title: &str) -> String {
        let (attributes, label) = (self.root_attributes(), escaped(title));
        format!(
            r#"<svg role="group" aria-label="{label}" {attributes}>{}{}</svg>"#,
            self.marks,
            self.tooltips.concat()
        )
    }

    fn root_attributes(&self) -> String {
        format!(
            r#"viewBox="0 0 {:.0} {:.0}" font-family="{FONTS}" font-size="{FONT_SIZE}" stroke-linecap="round" stroke-linejoin="round""#,
            self.width, self.height
        )
    }

    fn mark(&mut self, element: fmt::Arguments<'_>) {
        self.marks.write_fmt(element).expect("a string grows");
    }
}

pub(super) fn text_width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> f64 {
    match character {
        'M' | 'W' | '@' | '…' => 0.95 * FONT_SIZE,
        'm' | 'w' => 0.85 * FONT_SIZE,
        capital if capital.is_uppercase() => 0.72 * FONT_SIZE,
        'i' | 'l' | '.' | ',' | ' ' => 0.35 * FONT_SIZE,
        other => display_width(other.encode_utf8(&mut [0; 4])) as f64 * CHARACTER_WIDTH,
    }
}

/// `text`, cut to fit in `width` pixels.
pub(super) fn fitted(text: &str, width: f64) -> String {
    if text_width(text) <= width {
        return text.into();
    }
    let mut room = width - character_width('…');
    let fits = |&character: &char| {
        room -= character_width(character);
        room >= 0.0
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

fn escaped(text: &str) -> String {
    let Ok(escaped) = escape(printable(text), Html);
    escaped.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitals_and_wide_letters_are_cut_sooner() {
        let cut = ["backend_run", "BACKEND_RUN", "数据处理任务一二"].map(|name| fitted(name, 82.0));
        assert_eq!(cut, ["backend_run", "BACKEND…", "数据处理…"]);
    }
}
