//! Boxes in rows along an axis: a Gantt chart or a flame graph.

use super::canvas::{Anchor, CHARACTER_WIDTH, Canvas, FONT_SIZE, Ink, Outline, fitted, text_width};
use super::frame::{Frame, PAGE_WIDTH};
use crate::chart::Boxes;
use crate::chart::scale::Scale;

const MAX_ROW_HEIGHT: f64 = 24.0;
const MAX_HEIGHT: f64 = 640.0;
const MAX_NAME_WIDTH: f64 = 160.0;
/// Pale enough for text of the ordinary colour to be read on it, in either theme.
const OPACITY: f64 = 0.5;

pub(super) fn draw(boxes: &Boxes) -> Canvas {
    let scale = Scale::tight(&boxes.x, boxes.boxes.iter().map(|extent| extent.end));
    let rows = boxes.rows.len().max(1) as f64;
    let row_height = (MAX_HEIGHT / rows).min(MAX_ROW_HEIGHT);
    let names_width = boxes
        .rows
        .iter()
        .map(|name| text_width(name))
        .fold(0.0, f64::max);
    let legend: Vec<&str> = boxes.legend.iter().map(String::as_str).collect();
    let mut frame = Frame::new(
        PAGE_WIDTH,
        names_width.min(MAX_NAME_WIDTH) + 14.0,
        rows * row_height + 4.0,
        &legend,
    );
    frame.draw_colour_swatches(0.., OPACITY);
    frame.draw_horizontal_axis(&scale);

    let first_row = frame.top;
    let middle = |row: usize| first_row + (row as f64 + 0.5) * row_height;
    for (row, name) in boxes
        .rows
        .iter()
        .enumerate()
        .step_by((FONT_SIZE / row_height).ceil() as usize)
    {
        frame.canvas.text(
            (frame.left - 7.0, middle(row)),
            Anchor::End,
            Ink::Muted,
            &fitted(name, MAX_NAME_WIDTH),
        );
    }
    for extent in &boxes.boxes {
        let [left, right] = [extent.start, extent.end].map(|value| frame.x(scale.position(value)));
        let (y, reach, width) = (middle(extent.row), 0.45 * row_height, right - left);
        // A gap parts neighbours, unless it would take much of the box.
        let right = left + (width - 1.0).max(0.8 * width).max(0.3);
        frame.canvas.titled(&extent.tooltip, |canvas| {
            let outline = Outline::rectangle((left, y - reach), (right, y + reach));
            canvas.fill(&outline, Ink::Palette(extent.colour), OPACITY);
            let room = width - 7.0;
            let fits = room >= text_width(&extent.label).min(4.0 * CHARACTER_WIDTH);
            if fits && row_height > FONT_SIZE && !extent.label.is_empty() {
                canvas.text(
                    (left + 4.0, y),
                    Anchor::Start,
                    Ink::Text,
                    &fitted(&extent.label, room),
                );
            }
        });
    }
    frame.canvas
}
