//! What surrounds the data: the legend, the axes and the grid.

use super::canvas::{Anchor, Canvas, Ink, Outline, Pen, Pixel, fitted, text_width};
use crate::chart::scale::Scale;

/// A single column of a paper, or the width of a phone.
pub(super) const COLUMN_WIDTH: f64 = 450.0;
/// The whole width of a page.
pub(super) const PAGE_WIDTH: f64 = 930.0;
const CHART_HEIGHT: f64 = 235.0;
const BOTTOM_MARGIN: f64 = 48.0;
const RIGHT_MARGIN: f64 = 18.0;
const LEGEND_LEADING: f64 = 19.0;
/// Half the width of the sample beside a name in the legend.
pub(super) const SWATCH_REACH: f64 = 11.0;

/// A canvas with the area that the data is drawn in.
pub(super) struct Frame {
    pub canvas: Canvas,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// Where the sample of each name in the legend is to be drawn.
    pub swatches: Vec<Pixel>,
}

impl Frame {
    /// A frame whose data area starts at `left` and is `height` high, under a legend.
    pub fn new(width: f64, left: f64, height: f64, legend: &[&str]) -> Self {
        let right = width - RIGHT_MARGIN;
        let name_offset = 2.0 * SWATCH_REACH + 5.0;
        let (mut x, mut y) = (left, 12.0);
        let mut entries = Vec::new();
        for name in legend {
            let name = fitted(name, right - left - name_offset);
            let length = name_offset + text_width(&name);
            if x > left && x + length > width {
                (x, y) = (left, y + LEGEND_LEADING);
            }
            entries.push((x, y, name));
            x += length + 8.0;
        }
        let top = if legend.is_empty() { 12.0 } else { y + 18.0 };
        let mut canvas = Canvas::new(width, top + height + BOTTOM_MARGIN);
        for (x, y, name) in &entries {
            canvas.text((x + name_offset, *y), Anchor::Start, Ink::Text, name);
        }
        let swatches = entries
            .iter()
            .map(|&(x, y, _)| (x + SWATCH_REACH, y))
            .collect();
        Self {
            canvas,
            left,
            right,
            top,
            bottom: top + height,
            swatches,
        }
    }

    /// A frame one column wide, with its vertical axis drawn.
    pub fn with_vertical_axis(scale: &Scale, legend: &[&str]) -> Self {
        let ticks = scale.ticks(7);
        let widest = ticks
            .iter()
            .map(|tick| text_width(&tick.label))
            .fold(26.0, f64::max);
        let mut frame = Self::new(COLUMN_WIDTH, widest + 32.0, CHART_HEIGHT, legend);
        for tick in ticks {
            let y = frame.y(tick.position);
            frame.rule((frame.left, y), (frame.right, y), Ink::Grid);
            frame
                .canvas
                .text((frame.left - 7.0, y), Anchor::End, Ink::Muted, &tick.label);
        }
        let middle = (10.0, frame.y(0.5));
        frame.canvas.text(
            middle,
            Anchor::Upwards,
            Ink::Text,
            &fitted(&scale.label, CHART_HEIGHT + 40.0),
        );
        frame.rule(
            (frame.left, frame.top),
            (frame.left, frame.bottom),
            Ink::Muted,
        );
        frame
    }

    pub fn draw_horizontal_axis(&mut self, scale: &Scale) {
        let length = self.right - self.left;
        let widest = scale
            .ticks(10)
            .iter()
            .map(|tick| text_width(&tick.label))
            .fold(20.0, f64::max);
        for tick in scale.ticks(((length / (widest + 14.0)) as usize).min(10)) {
            let x = self.x(tick.position);
            if x > self.left {
                self.rule((x, self.top), (x, self.bottom), Ink::Grid);
            }
            self.draw_tick_label(x, &tick.label);
        }
        self.draw_baseline(&scale.label);
    }

    pub fn draw_tick_label(&mut self, x: f64, label: &str) {
        let x = x.min(self.canvas.width - text_width(label) / 2.0);
        self.canvas
            .text((x, self.bottom + 14.0), Anchor::Middle, Ink::Muted, label);
    }

    /// The horizontal axis's line and label.
    pub fn draw_baseline(&mut self, label: &str) {
        self.rule(
            (self.left, self.bottom),
            (self.right, self.bottom),
            Ink::Muted,
        );
        self.canvas.text(
            (self.x(0.5), self.bottom + 35.0),
            Anchor::Middle,
            Ink::Text,
            label,
        );
    }

    /// Fills the legend's samples with these colours of the palette.
    pub fn draw_colour_swatches(&mut self, colours: impl Iterator<Item = usize>, opacity: f64) {
        for (colour, &(x, y)) in colours.zip(&self.swatches) {
            let square = Outline::rectangle((x - 2.0, y - 6.0), (x + 10.0, y + 6.0));
            self.canvas.fill(&square, Ink::Palette(colour), opacity);
        }
    }

    /// The pixel at a horizontal position from 0 to 1.
    pub fn x(&self, position: f64) -> f64 {
        self.left + position * (self.right - self.left)
    }

    /// The pixel at a vertical position from 0 to 1.
    pub fn y(&self, position: f64) -> f64 {
        self.bottom - position * (self.bottom - self.top)
    }

    fn rule(&mut self, from: Pixel, to: Pixel, ink: Ink) {
        self.canvas
            .stroke(&Outline::through([from, to]), Pen::solid(ink, 1.0));
    }
}
