//! A machine's rate and its factors.

use serde_json::{Value, json};
use workspan_model::laws::{PeakRate, Quantity};
use workspan_model::text::{number, percent};

use super::{MAX_CURVES, heading, value};
use crate::chart::{self, Axis, Chart, Figure, Graphic, Line, Spacing, Style};
use crate::document::{Block, Document, Section};
use crate::table::{Cell, Table};

/// The table, the answer and, for several counts of cores or processors, a figure.
pub fn document(rates: &[PeakRate]) -> Document {
    let Some(first) = rates.first() else {
        return Document::default();
    };
    let formula = if first.values.contains_key(&Quantity::Sustained) {
        "rate = sustained rate × processors"
    } else {
        "rate = clock × operations per cycle × cores × processors"
    };
    let mut document = Document::new("Peak rate", formula);
    let mut table = Table::new("rates");
    for &quantity in first.values.keys() {
        let values = rates.iter().map(|rate| rate.values[&quantity]);
        table = match unit(quantity) {
            Some(unit) => {
                let (scale, prefix) = prefix(first.values[&quantity]);
                let cells = values.map(|value| Cell::Number(value / scale));
                table.column(heading(format!("{quantity} ({prefix}{unit})")), cells)
            }
            None => table.column(heading(quantity), values.map(Cell::Exact)),
        };
    }
    let fractions = rates
        .iter()
        .map(|rate| rate.fraction_of_peak.map(Cell::Percent));
    let table = table.column("Of peak", fractions);
    document.sections = vec![Section::new("").with(table).with_all(figure(rates))];
    if let [only] = rates {
        document.verdicts = vec![Section::new("").with(Block::Headline(sentence(only)))];
    }
    document
}

/// `rates`, each with its `unknown` and every quantity in hertz or operations a second.
pub fn json(rates: &[PeakRate]) -> Value {
    json!({ "rates": rates })
}

fn sentence(rate: &PeakRate) -> String {
    let (unknown, solved) = (rate.unknown, rate.values[&rate.unknown]);
    let share = rate.fraction_of_peak.map_or(String::new(), |fraction| {
        format!(" A processor sustains {} of its peak.", percent(fraction))
    });
    if unknown == Quantity::Rate {
        return format!("The rate is {}.{share}", amount(unknown, solved));
    }
    format!(
        "For {}, the {unknown} must be at least {}.{share}",
        amount(Quantity::Rate, rate.values[&Quantity::Rate]),
        amount(unknown, solved)
    )
}

/// The rate against the first count that varies, with a line for each choice of the rest.
fn figure(rates: &[PeakRate]) -> Option<Figure> {
    let first = &rates[0];
    let varies = |q: &Quantity| rates.iter().any(|r| r.values.get(q) != first.values.get(q));
    let along = [Quantity::Processors, Quantity::Cores]
        .into_iter()
        .find(varies)?;
    let others = first.values.keys().copied().filter(varies);
    let others = Vec::from_iter(others.filter(|q| ![along, Quantity::Rate].contains(q)));
    let (scale, prefix) = prefix(first.values[&Quantity::Rate]);
    let mut lines: Vec<Line> = Vec::new();
    for rate in rates {
        let settings = others
            .iter()
            .map(|&q| format!("{q} {}", amount(q, rate.values[&q])));
        let name = heading(Vec::from_iter(settings).join(", "));
        let dot = (rate.values[&along], rate.values[&Quantity::Rate] / scale);
        if let Some(line) = lines.iter_mut().find(|line| line.name == name) {
            line.dots.push(dot.into());
        } else if lines.len() < MAX_CURVES {
            lines.push(Line::new(name, Style::Computed, lines.len(), [dot]));
        }
    }
    lines.retain(|line| line.dots.len() > 1);
    let x = Axis::new(heading(along), chart::Quantity::Count, Spacing::Log2);
    let y = Axis::new(
        format!("Rate ({prefix}FLOP/s)"),
        chart::Quantity::Number,
        Spacing::Log10,
    );
    let drawn = !lines.is_empty();
    let graphic = Graphic::Chart(Chart { x, y, lines });
    drawn.then(|| Figure::new("rate", "Rate", "Every core is taken to be busy.", graphic))
}

fn unit(quantity: Quantity) -> Option<&'static str> {
    match quantity {
        Quantity::Clock => Some("Hz"),
        Quantity::Sustained | Quantity::Rate => Some("FLOP/s"),
        _ => None,
    }
}

fn amount(quantity: Quantity, amount: f64) -> String {
    let (scale, prefix) = prefix(amount);
    match unit(quantity) {
        Some(unit) => format!("{} {prefix}{unit}", number(amount / scale)),
        None => value(amount),
    }
}

/// The power of 1,000 that suits `value`, and its SI prefix.
fn prefix(value: f64) -> (f64, &'static str) {
    const PREFIXES: [&str; 7] = ["", "k", "M", "G", "T", "P", "E"];
    let index = ((value.log10() / 3.0) as usize).min(PREFIXES.len() - 1);
    (1e3_f64.powi(index as i32), PREFIXES[index])
}
