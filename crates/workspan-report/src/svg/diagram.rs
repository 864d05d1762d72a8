//! Nodes and arrows.

use super::canvas::{Anchor, Canvas, Ink, Outline, Pen, fitted, text_width};
use crate::chart::Diagram;

const NODE_HEIGHT: f64 = 38.0;
const MAX_TEXT_WIDTH: f64 = 170.0;
const COLUMN_GAP: f64 = 44.0;
const ROW_GAP: f64 = 12.0;
const ARROWHEAD: f64 = 7.0;
const HIGHLIGHT: Ink = Ink::Palette(1);

pub(super) fn draw(diagram: &Diagram) -> Canvas {
    let texts = diagram
        .nodes
        .iter()
        .flat_map(|node| [&node.label, &node.detail]);
    let reach = texts
        .map(|text| text_width(text))
        .fold(20.0, f64::max)
        .min(MAX_TEXT_WIDTH)
        / 2.0
        + 7.0;
    let (column_width, row_height) = (2.0 * reach + COLUMN_GAP, NODE_HEIGHT + ROW_GAP);
    let centre = |(column, row): (f64, f64)| {
        (
            reach + 4.0 + column * column_width,
            (row + 0.5) * row_height,
        )
    };
    let cells = diagram
        .nodes
        .iter()
        .map(|node| &node.cell)
        .chain(diagram.arrows.iter().flat_map(|arrow| &arrow.via));
    let (right, bottom) = cells
        .map(|&cell| centre(cell))
        .fold((0.0, 0.0), |(x0, y0), (x, y)| (x.max(x0), y.max(y0)));
    let mut canvas = Canvas::new(right + reach + 4.0, bottom + row_height / 2.0);
    let pen = |highlighted| {
        if highlighted {
            Pen::solid(HIGHLIGHT, 2.4)
        } else {
            Pen::solid(Ink::Muted, 1.0)
        }
    };

    let (highlighted, plain): (Vec<_>, Vec<_>) =
        diagram.arrows.iter().partition(|arrow| arrow.highlighted);
    for arrow in plain.into_iter().chain(highlighted) {
        let [from, to] = [arrow.from, arrow.to].map(|node| centre(diagram.nodes[node].cell));
        let (base, y) = (to.0 - reach - ARROWHEAD, to.1);
        let mut course = vec![(from.0 + reach, from.1)];
        course.extend(
            arrow
                .via
                .iter()
                .map(|&cell| centre(cell))
                .flat_map(|(x, y)| [(x - reach, y), (x + reach, y)]),
        );
        course.push((base, y));
        let pen = pen(arrow.highlighted);
        canvas.stroke(&Outline::flowing(&course), pen);
        canvas.fill(
            &Outline::polygon([(base, y - 3.5), (base + ARROWHEAD, y), (base, y + 3.5)]),
            pen.ink,
            1.0,
        );
    }
    for node in &diagram.nodes {
        let (x, y) = centre(node.cell);
        let outline = Outline::rectangle(
            (x - reach, y - NODE_HEIGHT / 2.0),
            (x + reach, y + NODE_HEIGHT / 2.0),
        );
        canvas.titled(&node.tooltip, |canvas| {
            canvas.fill(&outline, Ink::Paper, 1.0);
            if node.highlighted {
                canvas.fill(&outline, HIGHLIGHT, 0.15);
            }
            canvas.stroke(&outline, pen(node.highlighted));
            let rise = if node.detail.is_empty() { 0.0 } else { 8.0 };
            canvas.text(
                (x, y - rise),
                Anchor::Middle,
                Ink::Text,
                &fitted(&node.label, MAX_TEXT_WIDTH),
            );
            canvas.text(
                (x, y + rise),
                Anchor::Middle,
                Ink::Muted,
                &fitted(&node.detail, MAX_TEXT_WIDTH),
            );
        });
    }
    canvas
}
