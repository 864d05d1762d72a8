//! Figures as PDF and PNG, converted from their SVG.
//!
//! The font is built in, as a cluster's nodes often have none. A PDF holds its letters as outlines,
//! so it looks the same everywhere and passes the checks of publishers for embedded fonts.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{
    Font, FontData, FontKey, FontResolver, FontdbResolver, Options, Resolvers, Tree, WriteOptions,
};

/// The pixels of an inch in SVG.
const SVG_DPI: f32 = 96.0;
/// A PNG has this many pixels for each of the SVG's: 288 to the inch, for print.
const SCALE: f32 = 3.0;
/// A larger figure is scaled by less, which keeps its bitmap under 100 MB.
const MAX_PIXELS: f32 = 24e6;

/// Why a figure could not be converted.
#[derive(Debug, thiserror::Error)]
#[error("cannot convert a figure to PDF and PNG: {0}")]
pub struct ConversionError(String);

impl ConversionError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// The figure in each further format, beside that format's file extension.
pub fn convert(svg: &str) -> Result<[(&'static str, Vec<u8>); 2], ConversionError> {
    let tree = parse(svg, &Fonts::new())?;
    Ok([("pdf", pdf(&tree)?), ("png", png(&tree)?)])
}

fn parse(svg: &str, font: &Fonts) -> Result<Tree, ConversionError> {
    let resolvers = Resolvers {
        font,
        ..Resolvers::default()
    };
    Tree::from_str(svg, &Options::default(), &resolvers).map_err(ConversionError::new)
}

/// Our own font, then the machine's. Listing those is slow, so it waits for a letter that needs them.
struct Fonts(FontdbResolver);

impl Fonts {
    /// Ours is the first in the list.
    const OWN: FontKey = FontKey(0);

    fn new() -> Self {
        Self(FontdbResolver::new(|| {
            let mut fonts = Database::new();
            fonts.load_font_source(Source::Binary(Self::own().data));
            fonts.load_system_fonts();
            fonts
        }))
    }

    /// The condensed face is as wide as Helvetica, which the figures leave room for.
    fn own() -> FontData {
        FontData::new(dejavu::sans_condensed::regular(), 0)
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(Self::OWN)
    }

    fn select_fallback(&self, letter: char, font: &Font, tried: &[FontKey]) -> Option<FontKey> {
        self.0.select_fallback(letter, font, tried)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        match key {
            Self::OWN => Some(Self::own()),
            _ => self.0.load(key),
        }
    }
}

fn pdf(tree: &Tree) -> Result<Vec<u8>, ConversionError> {
    // Writing turns text into outlines. To embed text, svg2pdf would compile a second font stack.
    let outlined = tree.to_string(&WriteOptions::default());
    let tree = svg2pdf::usvg::Tree::from_str(&outlined, &Default::default());
    let tree = tree.map_err(ConversionError::new)?;
    let page = svg2pdf::PageOptions { dpi: SVG_DPI };
    svg2pdf::to_pdf(&tree, svg2pdf::ConversionOptions::default(), page)
        .map_err(ConversionError::new)
}

fn png(tree: &Tree) -> Result<Vec<u8>, ConversionError> {
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE.min((MAX_PIXELS / (width * height)).sqrt());
    let [width, height] = [width, height].map(|side| (side * scale).ceil() as u32);
    let mut pixels = Pixmap::new(width, height).ok_or(ConversionError::new("it has no area"))?;
    resvg::render(
        tree,
        Transform::from_scale(scale, scale),
        &mut pixels.as_mut(),
    );
    pixels.encode_png().map_err(ConversionError::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figure(text: &str) -> [Vec<u8>; 2] {
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="96" height="24" font-family="Helvetica"><text y="18">{text}</text></svg>"#
        );
        convert(&svg).unwrap().map(|(_, bytes)| bytes)
    }

    #[test]
    fn text_shows_in_both_formats() {
        let [[blank_pdf, blank_png], [pdf, png]] = ["", "Speedup"].map(figure);
        assert!(pdf.starts_with(b"%PDF") && pdf.len() > blank_pdf.len() + 500);
        let ink = |png: &[u8]| {
            let image = Pixmap::decode_png(png).unwrap();
            assert_eq!((image.width(), image.height()), (288, 72));
            image.pixels().iter().filter(|dot| dot.alpha() > 0).count()
        };
        assert_eq!(ink(&blank_png), 0);
        assert!(ink(&png) > 500);
    }

    #[test]
    fn our_own_symbols_need_no_font_of_the_machine() {
        let svg =
            r#"<svg xmlns="http://www.w3.org/2000/svg"><text>µs × ∞ α √p² – … ≥ T₁ →</text></svg>"#;
        let fonts = Fonts(FontdbResolver::new(|| -> Database {
            panic!("a symbol is missing")
        }));
        assert!(parse(svg, &fonts).unwrap().root().has_children());
    }

    #[test]
    fn our_font_is_first_among_the_machines() {
        let first = Fonts::new().0.load(Fonts::OWN).unwrap();
        assert!(first.as_bytes() == Fonts::own().as_bytes());
    }

    #[test]
    fn what_is_not_svg_is_an_error() {
        assert!(convert("<html>").is_err());
    }
}
