//! Stacked bars.

use super::canvas::{Canvas, Ink, Outline, text_width};
use super::frame::Frame;
use crate::chart::Bars;
use crate::chart::scale::Scale;

const MAX_BAR_WIDTH: f64 = 64.0;

pub(super) fn draw(bars: &Bars) -> Canvas {
    let scale = Scale::tight(
        &bars.y,
        bars.bars.iter().map(|bar| bar.heights.iter().sum()),
    )
    .padded();
    let parts: Vec<&str> = bars.parts.iter().map(|(name, _)| name.as_str()).collect();
    let mut frame = Frame::with_vertical_axis(&scale, &parts);
    let colours = bars.parts.iter().map(|&(_, colour)| colour);
    frame.draw_colour_swatches(colours.clone(), 1.0);

    let slot = (frame.right - frame.left) / bars.bars.len() as f64;
    let reach = (0.7 * slot).min(MAX_BAR_WIDTH) / 2.0;
    let widest_label = bars
        .bars
        .iter()
        .map(|bar| text_width(&bar.label))
        .fold(0.0, f64::max);
    let label_stride = ((widest_label + 6.0) / slot).ceil() as usize;
    for (index, bar) in bars.bars.iter().enumerate() {
        let x = frame.left + (index as f64 + 0.5) * slot;
        let between = |top, bottom| Outline::rectangle((x - reach, top), (x + reach, bottom));
        let (mut total, mut top) = (0.0, frame.bottom);
        for (colour, height) in colours.clone().zip(&bar.heights) {
            total += height;
            let bottom = std::mem::replace(&mut top, frame.y(scale.position(total)));
            frame
                .canvas
                .fill(&between(top, bottom), Ink::Palette(colour), 1.0);
        }
        frame
            .canvas
            .tooltip(&between(top, frame.bottom), (x, top), &bar.tooltip);
        if index.is_multiple_of(label_stride) {
            frame.draw_tick_label(x, &bar.label);
        }
    }
    frame.draw_baseline(&bars.x_label);
    frame.canvas
}
