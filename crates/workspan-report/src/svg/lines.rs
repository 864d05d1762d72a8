//! A chart of lines and points.

use super::canvas::{Anchor, Canvas, FONT_SIZE, Ink, Outline, Pen, Pixel, text_width};
use super::frame::{Frame, SWATCH_REACH};
use crate::chart::{Chart, Dot, Line, Style};

const BAND_OPACITY: f64 = 0.16;
const MAX_LEGEND_ENTRIES: usize = 14;

/// A dot in pixels.
struct Placed<'a> {
    dot: &'a Dot,
    at: Pixel,
    range: Option<(f64, f64)>,
}

pub(super) fn draw(chart: &Chart) -> Canvas {
    let (x_scale, y_scale) = chart.scales();
    let mut legend = chart.legend();
    legend.truncate(MAX_LEGEND_ENTRIES);
    let names: Vec<&str> = legend.iter().map(|line| line.name.as_str()).collect();
    let mut frame = Frame::with_vertical_axis(&y_scale, &names);
    frame.draw_horizontal_axis(&x_scale);
    for (line, &at) in legend.iter().zip(&frame.swatches) {
        draw_swatch(&mut frame.canvas, line, at);
    }

    let mut labels = Vec::new();
    for line in &chart.lines {
        let y = |value| frame.y(y_scale.position(value));
        let place = |dot| {
            let dot: &Dot = dot;
            let at = (frame.x(x_scale.position(dot.x)), y(dot.y));
            Placed {
                dot,
                at,
                range: dot.range.map(|(low, high)| (y(low), y(high))),
            }
        };
        let dots: Vec<Placed<'_>> = chart.dots_shown(line).map(place).collect();
        draw_line(&mut frame, line, &dots);
        labels.extend(
            dots.into_iter()
                .filter(|placed| !placed.dot.label.is_empty()),
        );
    }
    draw_labels(&mut frame, &labels);
    frame.canvas
}

fn pen(line: &Line) -> Option<Pen> {
    let ink = Ink::Palette(line.colour);
    Some(match line.style {
        Style::Measured | Style::Computed => Pen::solid(ink, 2.0),
        Style::Steps => Pen::solid(ink, 1.2),
        Style::Ideal => Pen::solid(Ink::Muted, 1.0),
        Style::Fitted => Pen {
            ink,
            width: 1.5,
            dashes: "7 5",
        },
        Style::Forecast => Pen {
            ink,
            width: 2.2,
            dashes: "0.1 5",
        },
        Style::Bound => Pen {
            ink,
            width: 1.1,
            dashes: "3 4",
        },
        Style::SetAside => return None,
    })
}

fn draw_line(frame: &mut Frame, line: &Line, dots: &[Placed<'_>]) {
    let (canvas, ink) = (&mut frame.canvas, Ink::Palette(line.colour));
    let mut course: Vec<Pixel> = dots.iter().map(|placed| placed.at).collect();
    let measured = matches!(line.style, Style::Measured | Style::SetAside);
    let ranges = dots
        .iter()
        .filter_map(|placed| Some((placed.at.0, placed.range?)));
    if line.style == Style::Steps {
        course = course
            .array_windows()
            .flat_map(|&[(x0, y), (x1, _)]| [(x0, y), (x1, y)])
            .collect();
        let feet = [course.last(), course.first()]
            .into_iter()
            .flatten()
            .map(|&(x, _)| (x, frame.bottom));
        canvas.fill(
            &Outline::polygon(course.iter().copied().chain(feet)),
            ink,
            BAND_OPACITY,
        );
    } else if measured || dots.len() == 1 {
        for (x, (low, high)) in ranges {
            let cap = |y| [(x, y), (x - 3.5, y), (x + 3.5, y), (x, y)];
            canvas.stroke(
                &Outline::through([cap(low), cap(high)].concat()),
                Pen::solid(ink, 1.2),
            );
        }
    } else {
        let lows = ranges.clone().map(|(x, (low, _))| (x, low));
        let highs = ranges.rev().map(|(x, (_, high))| (x, high));
        canvas.fill(&Outline::polygon(lows.chain(highs)), ink, BAND_OPACITY);
    }
    if let Some(pen) = pen(line) {
        canvas.stroke(&Outline::through(course), pen);
    }
    for Placed { dot, at, .. } in dots {
        if measured || dots.len() == 1 || !dot.label.is_empty() {
            draw_marker(canvas, line, *at);
        }
        canvas.tooltip(&Outline::circle(*at, 11.0), *at, &dot.tooltip);
    }
}

/// Only a measurement that counts is filled. Shapes tell lines apart without colour.
fn draw_marker(canvas: &mut Canvas, line: &Line, (x, y): Pixel) {
    let around =
        |corners: &[Pixel]| Outline::polygon(corners.iter().map(|(dx, dy)| (x + dx, y + dy)));
    let outline = match line.colour % 5 {
        0 => Outline::circle((x, y), 3.2),
        1 => Outline::rectangle((x - 2.8, y - 2.8), (x + 2.8, y + 2.8)),
        2 => around(&[(0.0, -3.8), (3.6, 2.6), (-3.6, 2.6)]),
        3 => around(&[(0.0, -3.9), (3.9, 0.0), (0.0, 3.9), (-3.9, 0.0)]),
        _ => around(&[(0.0, 3.8), (3.6, -2.6), (-3.6, -2.6)]),
    };
    let ink = pen(line).map_or(Ink::Palette(line.colour), |pen| pen.ink);
    canvas.fill(
        &outline,
        if line.style == Style::Measured {
            ink
        } else {
            Ink::Paper
        },
        1.0,
    );
    canvas.stroke(&outline, Pen::solid(ink, 1.4));
}

fn draw_swatch(canvas: &mut Canvas, line: &Line, (x, y): Pixel) {
    let (left, right) = (x - SWATCH_REACH, x + SWATCH_REACH);
    if matches!(line.style, Style::Forecast | Style::Steps) {
        canvas.fill(
            &Outline::rectangle((left, y - 5.0), (right, y + 5.0)),
            Ink::Palette(line.colour),
            BAND_OPACITY,
        );
    }
    if let Some(pen) = pen(line) {
        canvas.stroke(&Outline::through([(left, y), (right, y)]), pen);
    }
    if matches!(line.style, Style::Measured | Style::SetAside) {
        draw_marker(canvas, line, (x, y));
    }
}

/// Puts each label on a free side of its dot. One that fits nowhere is left out.
fn draw_labels(frame: &mut Frame, dots: &[Placed<'_>]) {
    let mut taken: Vec<(Pixel, f64)> = dots.iter().map(|placed| (placed.at, 0.0)).collect();
    for Placed {
        dot, at: (x, y), ..
    } in dots
    {
        let reach = text_width(&dot.label) / 2.0;
        let is_free = |&(x, y): &Pixel| {
            let inside = x - reach > frame.left
                && x + reach < frame.canvas.width
                && y > frame.top - 4.0
                && y < frame.bottom - 6.0;
            inside
                && taken.iter().all(|&((x1, y1), reach1)| {
                    (x - x1).abs() > reach + reach1 + 2.0 || (y - y1).abs() >= FONT_SIZE - 1.0
                })
        };
        let sides = [
            (x + reach + 4.0, y + 13.0),
            (x - reach - 4.0, y - 13.0),
            (x + reach + 4.0, y - 13.0),
            (x - reach - 4.0, y + 13.0),
        ];
        if let Some(side) = sides.into_iter().find(is_free) {
            taken.push((side, reach));
            frame
                .canvas
                .text(side, Anchor::Middle, Ink::Text, &dot.label);
        }
    }
}
