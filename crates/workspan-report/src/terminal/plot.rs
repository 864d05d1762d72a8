//! A chart in characters. Lines are Braille dots, which give two by four pixels a character.

use anstyle::{AnsiColor, Style as Ansi};
use textwrap::core::display_width;

use super::{DIM, padded};
use crate::chart::scale::Scale;
use crate::chart::{Chart, Line, Style};
use crate::document::{printable, shortened};

const ROWS: usize = 12;
const MAX_COLUMNS: usize = 56;
const COLOURS: [AnsiColor; 5] = [
    AnsiColor::Blue,
    AnsiColor::Red,
    AnsiColor::Green,
    AnsiColor::Magenta,
    AnsiColor::Yellow,
];
const FILLED_MARKERS: [char; 5] = ['●', '■', '▲', '◆', '▼'];
const HOLLOW_MARKERS: [char; 5] = ['○', '□', '△', '◇', '▽'];
/// The bit of a Braille character for each pixel, by row and column.
const BRAILLE_BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

pub(super) fn render(chart: &Chart, width: usize) -> String {
    let (x_scale, y_scale) = chart.scales();
    let y_ticks = y_scale.ticks(ROWS / 2);
    let margin = y_ticks
        .iter()
        .map(|tick| display_width(&tick.label))
        .max()
        .unwrap_or(0)
        + 1;
    let mut grid = Grid::new(width.saturating_sub(margin + 8).clamp(12, MAX_COLUMNS));
    for line in &chart.lines {
        let place = |x, y| grid.pixel(x_scale.position(x), y_scale.position(y));
        let pixels: Vec<_> = chart
            .dots_shown(line)
            .map(|dot| place(dot.x, dot.y))
            .collect();
        grid.draw(line, &pixels);
    }

    let mut text = format!("{}\n", printable(&y_scale.label));
    for (row, cells) in grid.cells.chunks(grid.columns).enumerate() {
        let tick = y_ticks
            .iter()
            .find(|tick| grid.pixel(0.0, tick.position).1 as usize / 4 == row);
        let (label, edge) = tick.map_or(("", '│'), |tick| (&tick.label, '┤'));
        let cells: String = cells.iter().map(Cell::text).collect();
        text += &format!(
            "{DIM}{} {edge}{DIM:#}{}\n",
            padded(label, margin, false),
            cells.trim_end()
        );
    }
    text + &horizontal_axis(&grid, &x_scale, margin + 1) + &legend(chart, margin + 2, width)
}

fn horizontal_axis(grid: &Grid, scale: &Scale, margin: usize) -> String {
    let mut rule = vec!['─'; grid.columns];
    let mut labels = String::new();
    for tick in scale.ticks(grid.columns / 7) {
        let column = grid.pixel(tick.position, 0.0).0 as usize / 2;
        let start = (margin + 1 + column).saturating_sub(tick.label.len() / 2);
        if start > labels.len() {
            rule[column] = '┬';
            labels = format!("{labels:start$}{}", tick.label);
        }
    }
    let (rule, label) = (String::from_iter(rule), printable(&scale.label));
    let (indent, right) = (" ".repeat(margin), margin + grid.columns + 1);
    format!("{DIM}{indent}└{rule}{DIM:#}\n{DIM}{labels}{DIM:#}\n{label:>right$}\n")
}

fn legend(chart: &Chart, margin: usize, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in chart.legend() {
        let mut sample = Grid::new(3);
        let middle = [(0.0, 1.0), (5.0, 1.0)];
        sample.draw_course(line, &middle);
        sample.draw_markers(line, &[(2.0, 1.0)]);
        let sample: String = sample.cells[..3].iter().map(Cell::text).collect();
        let entry = format!(
            "{sample} {}",
            shortened(&printable(&line.name), width.saturating_sub(margin + 4))
        );
        match lines.last_mut() {
            Some(last) if display_width(last) + 3 + display_width(&entry) <= width => {
                *last += &format!("   {entry}")
            }
            _ => lines.push(format!("{:margin$}{entry}", "")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    marker: Option<char>,
    style: Ansi,
}

impl Cell {
    fn text(&self) -> String {
        let braille = char::from_u32(0x2800 + u32::from(self.dots)).filter(|_| self.dots != 0);
        let style = self.style;
        self.marker
            .or(braille)
            .map_or(" ".into(), |glyph| format!("{style}{glyph}{style:#}"))
    }
}

struct Grid {
    columns: usize,
    cells: Vec<Cell>,
}

impl Grid {
    fn new(columns: usize) -> Self {
        Self {
            columns,
            cells: vec![Cell::default(); columns * ROWS],
        }
    }

    /// The pixel at positions from 0 to 1.
    fn pixel(&self, x: f64, y: f64) -> (f64, f64) {
        (
            (x * (2 * self.columns - 1) as f64).round(),
            ((1.0 - y) * (4 * ROWS - 1) as f64).round(),
        )
    }

    fn cell(&mut self, (x, y): (f64, f64)) -> &mut Cell {
        &mut self.cells[y as usize / 4 * self.columns + x as usize / 2]
    }

    fn draw(&mut self, line: &Line, pixels: &[(f64, f64)]) {
        self.draw_course(line, pixels);
        self.draw_markers(line, pixels);
    }

    fn draw_course(&mut self, line: &Line, pixels: &[(f64, f64)]) {
        // Whether each of six pixels in turn is lit, so that styles differ without colour.
        let pattern = match line.style {
            Style::Measured | Style::Computed | Style::Steps => 0b11_1111,
            Style::Fitted => 0b00_1111,
            Style::Forecast => 0b01_0101,
            Style::Bound => 0b00_0011,
            Style::Ideal => 0b00_1001,
            Style::SetAside => 0,
        };
        let mut travelled = 0;
        for &[(x0, y0), (x1, y1)] in pixels.array_windows() {
            let y1 = if line.style == Style::Steps { y0 } else { y1 };
            let steps = (x1 - x0).abs().max((y1 - y0).abs());
            for step in 0..steps as usize {
                let share = step as f64 / steps;
                let (x, y) = (
                    (x0 + share * (x1 - x0)).round(),
                    (y0 + share * (y1 - y0)).round(),
                );
                let cell = self.cell((x, y));
                if pattern >> (travelled % 6) & 1 == 1 && cell.marker.is_none() {
                    cell.dots |= BRAILLE_BITS[y as usize % 4][x as usize % 2];
                    cell.style = ansi(line);
                }
                travelled += 1;
            }
        }
    }

    fn draw_markers(&mut self, line: &Line, pixels: &[(f64, f64)]) {
        let markers = match line.style {
            Style::Measured => FILLED_MARKERS,
            Style::SetAside => HOLLOW_MARKERS,
            _ if line.dots.len() == 1 => HOLLOW_MARKERS,
            _ => return,
        };
        for &pixel in pixels {
            let marker = Some(markers[line.colour % markers.len()]);
            *self.cell(pixel) = Cell {
                dots: 0,
                marker,
                style: ansi(line),
            };
        }
    }
}

fn ansi(line: &Line) -> Ansi {
    match line.style {
        Style::Ideal => DIM,
        _ => COLOURS[line.colour % COLOURS.len()].on_default(),
    }
}
