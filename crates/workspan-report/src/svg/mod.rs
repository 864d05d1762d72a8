//! Graphics as SVG.
//!
//! Colours are attributes, so that a file stands alone, beside classes, so that a page can
//! restyle them for a dark theme.

mod bars;
mod boxes;
mod canvas;
mod diagram;
mod frame;
mod lines;

use crate::chart::Graphic;
use canvas::Canvas;

/// A file of its own: black on white, for a paper.
pub fn standalone(graphic: &Graphic, title: &str) -> String {
    draw(graphic).into_file(title)
}

/// An element of a page, with tooltips, and the width that it was drawn for.
pub(crate) fn inline(graphic: &Graphic, title: &str) -> (String, f64) {
    let canvas = draw(graphic);
    let width = canvas.width;
    (canvas.into_element(title), width)
}

fn draw(graphic: &Graphic) -> Canvas {
    match graphic {
        Graphic::Chart(chart) => lines::draw(chart),
        Graphic::Bars(bars) => bars::draw(bars),
        Graphic::Boxes(boxes) => boxes::draw(boxes),
        Graphic::Diagram(diagram) => diagram::draw(diagram),
    }
}
