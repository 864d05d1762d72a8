//! The figures of a profile.

use workspan_dag::WorkSpan;
use workspan_dag::folded::SiteKind;
use workspan_model::profile::{Analysis, Forecast, Measured};
use workspan_model::stats::Estimate;
use workspan_model::{Seconds, WorkerUnit, text};

use crate::chart::{
    Axis, Boxes, Chart, Dot, Extent, Figure, Graphic, Line, Quantity, Spacing, Style, View,
};

/// A narrower box of a flame graph would be under a pixel.
const NARROWEST_BOX: f64 = 0.001;

/// The forecast and the real runs of one program, with each time turned into a height by `height`.
pub fn forecast_lines(
    analysis: &Analysis,
    name: &str,
    colour: usize,
    height: impl Fn(f64) -> f64,
) -> [Line; 2] {
    let dot = |workers, time: Estimate, what: &str| {
        let y = time.map(&height);
        Dot {
            range: y.interval.map(|ends| (ends.low, ends.high)),
            tooltip: format!(
                "{what} on {}\n{}, a speedup of {}",
                WorkerUnit::Workers.count(workers),
                Seconds(time.value),
                text::factor(analysis.totals.work.0 / time.value)
            ),
            ..Dot::from((workers.as_f64(), y.value))
        }
    };
    let [forecast, measured] = ["forecast", "measured"].map(|what| match name {
        "" => text::capitalised(what),
        _ => format!("{name} {what}"),
    });
    let forecasts = analysis.forecast.iter().map(|at: &Forecast| {
        let ends = [at.low, at.high].map(|time| height(time.0));
        Dot {
            range: Some((ends[0].min(ends[1]), ends[0].max(ends[1]))),
            ..dot(at.workers, Estimate::bare(at.time.0), &forecast)
        }
    });
    let runs = (analysis.measured.iter()).map(|at: &Measured| dot(at.workers, at.time, &measured));
    [
        Line::new(&forecast, Style::Forecast, colour, forecasts),
        Line::new(&measured, Style::Measured, colour, runs),
    ]
}

pub fn speedup(analysis: &Analysis) -> Figure {
    let (work, parallelism) = (analysis.totals.work, analysis.totals.parallelism());
    let most = (analysis.forecast.last()).map_or(1.0, |at| at.workers.as_f64());
    let ideal = [1.0, most.min(2.0 * parallelism)].map(|workers| (workers, workers));
    let mut lines = vec![Line::new("Work law", Style::Ideal, 0, ideal)];
    if parallelism < 2.0 * most {
        let level = [1.0, most].map(|workers| (workers, parallelism));
        lines.push(Line::new("Span law", Style::Bound, 1, level));
    }
    let own = forecast_lines(analysis, "", 0, |time| work.0 / time);
    lines.extend(own.into_iter().filter(|line| !line.dots.is_empty()));
    let chart = Chart {
        x: Axis::workers(WorkerUnit::Workers),
        y: Axis::speedup(),
        lines,
    };
    let caption = format!(
        "Against {work} on one worker. The band runs from the greedy bound, with a steal for \
         every continuation, up to the work and span laws."
    );
    Figure::new(
        "profile-speedup",
        "Forecast speedup",
        caption,
        Graphic::Chart(chart),
    )
}

pub fn parallelism_over_time(analysis: &Analysis) -> Figure {
    let levels = &analysis.parallelism_over_time;
    let width = analysis.totals.span.0 / levels.len() as f64;
    let steps = levels.iter().chain(levels.last()).enumerate();
    // Some strand always runs, though a folded block is spread evenly.
    let dots = steps.map(|(slice, level)| (slice as f64 * width, level.max(1.0)));
    let chart = Chart {
        x: Axis::new(
            "Time on unlimited workers",
            Quantity::Seconds,
            Spacing::Linear,
        ),
        y: Axis::new("Running strands", Quantity::Number, Spacing::Log2),
        lines: vec![Line::new("", Style::Steps, 0, dots)],
    };
    let caption = "How many strands run at once along the critical path. Where it is under your \
                   worker count, workers idle.";
    let graphic = Graphic::Chart(chart);
    Figure::new("parallelism", "Parallelism over time", caption, graphic)
}

pub fn flame_graph(analysis: &Analysis) -> Figure {
    let view = |label: &str, width| View {
        label: label.into(),
        graphic: Graphic::Boxes(flames(analysis, label, width)),
    };
    Figure {
        name: "flame".into(),
        title: "Flame graph".into(),
        caption: "Each site lies under the one that it was called from, as wide as its part of \
                  the critical path or of the work. Recursive calls are one box."
            .into(),
        views: vec![view("Span", |t| t.span), view("Work", |t| t.work)],
    }
}

fn flames(analysis: &Analysis, quantity: &str, width: fn(WorkSpan) -> f64) -> Boxes {
    let whole: f64 = analysis.frames.iter().map(|frame| width(frame.own)).sum();
    // For the top and then each frame, the row of its children and where the next one starts.
    let mut free = vec![(0, 0.0)];
    let mut boxes = Vec::new();
    for frame in &analysis.frames {
        let (site, width) = (&analysis.sites[frame.site], width(frame.total));
        let siblings = &mut free[frame.parent.map_or(0, |parent| parent + 1)];
        let (row, start) = *siblings;
        siblings.1 += width;
        free.push((row + 1, start));
        let share = width / whole;
        let tooltip = format!(
            "{}\n{}, {} of the {}\n{}",
            site.label,
            Seconds(width),
            text::percent(share),
            quantity.to_lowercase(),
            if site.calls > 0 {
                &site.place.source
            } else {
                ""
            }
        );
        boxes.extend((share >= NARROWEST_BOX).then(|| Extent {
            row,
            start,
            end: start + width,
            colour: match site.kind {
                SiteKind::Serial(_) => 1,
                SiteKind::Region => 2,
                _ => 0,
            },
            label: site.label.clone(),
            tooltip: tooltip.trim_end().into(),
        }));
    }
    let rows = boxes.iter().map(|extent| extent.row + 1).max();
    Boxes {
        x: Axis::new(quantity, Quantity::Seconds, Spacing::Linear),
        rows: vec![String::new(); rows.unwrap_or(1)],
        legend: ["Parallel", "Serial", "Region"].map(String::from).into(),
        boxes,
    }
}
