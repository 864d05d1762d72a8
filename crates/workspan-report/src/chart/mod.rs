//! What a figure shows. One definition serves the terminal, the page and the exported files.

mod axis;
pub(crate) mod scale;

pub use axis::{Axis, Quantity, Spacing};

/// The palette's last colour, for what should not draw the eye.
pub const GREY: usize = 6;

/// A graphic with its title and caption.
#[derive(Debug, Clone)]
pub struct Figure {
    /// The stem of its exported files' names.
    pub name: String,
    /// A few words above it.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// Usually one. A page switches between several.
    pub views: Vec<View>,
}

/// One of the alternatives that a figure can show.
#[derive(Debug, Clone)]
pub struct View {
    /// The word on its switch.
    pub label: String,
    /// What it shows.
    pub graphic: Graphic,
}

impl Figure {
    /// A figure with one view.
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        caption: impl Into<String>,
        graphic: Graphic,
    ) -> Self {
        let views = vec![View {
            label: String::new(),
            graphic,
        }];
        Self {
            name: name.into(),
            title: title.into(),
            caption: caption.into(),
            views,
        }
    }
}

/// The kinds of drawing.
#[derive(Debug, Clone)]
pub enum Graphic {
    /// Lines and points between two axes.
    Chart(Chart),
    /// Stacked bars.
    Bars(Bars),
    /// Boxes in rows along an axis: a Gantt chart or a flame graph.
    Boxes(Boxes),
    /// Nodes and arrows.
    Diagram(Diagram),
}

/// Lines and points between two axes.
#[derive(Debug, Clone)]
pub struct Chart {
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Drawn in this order. A dot that an axis cannot show, such as 0 on a log scale, is left out.
    pub lines: Vec<Line>,
}

impl Chart {
    pub(crate) fn use_linear_axes(&mut self) {
        self.x.spacing = Spacing::Linear;
        self.y.spacing = Spacing::Linear;
    }
}

/// A sequence of dots.
#[derive(Debug, Clone)]
pub struct Line {
    /// Its entry in the legend. An empty or repeated name gets none.
    pub name: String,
    /// What kind of knowledge it is, which decides how it is drawn.
    pub style: Style,
    /// An index into the palette, which also picks the marker's shape.
    pub colour: usize,
    /// Its dots, in the order in which they are joined.
    pub dots: Vec<Dot>,
}

impl Line {
    /// A line through `dots`, which may be `(x, y)` pairs.
    pub fn new(
        name: impl Into<String>,
        style: Style,
        colour: usize,
        dots: impl IntoIterator<Item = impl Into<Dot>>,
    ) -> Self {
        Self {
            name: name.into(),
            style,
            colour,
            dots: dots.into_iter().map(Into::into).collect(),
        }
    }
}

/// What kind of knowledge a line is. No kind is ever drawn as another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Measurements: filled markers on a solid line, with error bars.
    Measured,
    /// Measurements that are left out of the analysis: hollow markers, not joined.
    SetAside,
    /// A law fitted to measurements: a dashed line.
    Fitted,
    /// A forecast: a dotted line in a band, which is its range.
    Forecast,
    /// The values of a formula or a simulation: a solid line without markers.
    Computed,
    /// The ideal or a threshold: a thin grey line, whatever its colour.
    Ideal,
    /// A bound: a thin dashed line.
    Bound,
    /// A level that holds until the next dot: a filled staircase.
    Steps,
}

/// One place on a line.
#[derive(Debug, Clone, Default)]
pub struct Dot {
    /// Its horizontal value.
    pub x: f64,
    /// Its vertical value.
    pub y: f64,
    /// The ends of its vertical interval.
    pub range: Option<(f64, f64)>,
    /// A word beside it, which also gives it a marker on any line.
    pub label: String,
    /// Short lines of text that a page shows on hover or touch.
    pub tooltip: String,
}

impl From<(f64, f64)> for Dot {
    fn from((x, y): (f64, f64)) -> Self {
        Self {
            x,
            y,
            ..Self::default()
        }
    }
}

/// Stacked bars, one for each category.
#[derive(Debug, Clone)]
pub struct Bars {
    /// What the categories are.
    pub x_label: String,
    /// The vertical axis, which must be linear.
    pub y: Axis,
    /// The name and the palette index of each part of a bar, from the bottom.
    pub parts: Vec<(String, usize)>,
    /// The bars, from the left.
    pub bars: Vec<Bar>,
}

/// One stack of [`Bars`].
#[derive(Debug, Clone)]
pub struct Bar {
    /// Its category.
    pub label: String,
    /// The height of each part.
    pub heights: Vec<f64>,
    /// Short lines of text that a page shows on hover or touch.
    pub tooltip: String,
}

/// Boxes in rows along an axis.
#[derive(Debug, Clone)]
pub struct Boxes {
    /// The horizontal axis, which must be linear.
    pub x: Axis,
    /// A name for each row, from the top. Names may be empty.
    pub rows: Vec<String>,
    /// What each colour stands for, by its index. May be empty.
    pub legend: Vec<String>,
    /// The boxes. The caller keeps their number to what a page can hold.
    pub boxes: Vec<Extent>,
}

/// One box of [`Boxes`].
#[derive(Debug, Clone)]
pub struct Extent {
    /// Its row.
    pub row: usize,
    /// Its left edge.
    pub start: f64,
    /// Its right edge.
    pub end: f64,
    /// An index into the palette.
    pub colour: usize,
    /// Written inside, as far as it fits.
    pub label: String,
    /// Shown on hover.
    pub tooltip: String,
}

/// Nodes and arrows, from left to right.
#[derive(Debug, Clone)]
pub struct Diagram {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The arrows.
    pub arrows: Vec<Arrow>,
}

/// One node of a [`Diagram`].
#[derive(Debug, Clone)]
pub struct Node {
    /// Its column and row, from 0, in cells that are each large enough for one node.
    pub cell: (f64, f64),
    /// Its name.
    pub label: String,
    /// A second line, such as its cost.
    pub detail: String,
    /// Whether it stands out, as a task on the critical path does.
    pub highlighted: bool,
    /// Shown on hover.
    pub tooltip: String,
}

/// One arrow of a [`Diagram`].
#[derive(Debug, Clone)]
pub struct Arrow {
    /// The index of the node that it leaves.
    pub from: usize,
    /// The index of the node that it points at.
    pub to: usize,
    /// The free cells that it passes through, in the columns between the two.
    pub via: Vec<(f64, f64)>,
    /// Whether it stands out.
    pub highlighted: bool,
}
