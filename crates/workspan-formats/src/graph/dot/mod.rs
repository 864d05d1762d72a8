//! Graphviz DOT. A node is a task, and no attribute is the standard one for its cost.

mod lexer;
mod parser;
mod tokens;

use workspan_dag::{NamedGraph, Task};
use workspan_model::text;

use self::lexer::{Lexer, Token};
use super::builder::Builder;
use super::costs::Cost;
use super::error::Error;
use super::{Format, Options};
use crate::quote::quoted;

pub(super) use parser::{Attribute, Meaning, parse};

const USUAL_KEYS: [&str; 7] = [
    "weight", "size", "cost", "duration", "time", "runtime", "work",
];

/// The most characters of a label that are read. One default label can reach every node.
const MAX_LABEL: usize = 200;

/// Which kind of DOT `text` is, if it begins as DOT does.
pub(super) fn format(text: &str) -> Option<Format> {
    let mut lexer = Lexer::new(text);
    let opening: Vec<_> = (0..4).map_while(|_| lexer.token().ok()).collect();
    match &opening[..] {
        // Ninja names each node by its address. A user's own graph may be called ninja too.
        [Token::Keyword("digraph"), Token::Id(name), ..]
            if name == "ninja" && text.contains("\"0") =>
        {
            Some(Format::Ninja)
        }
        [Token::Keyword("digraph"), ..] | [Token::Keyword("strict"), Token::Keyword(_), ..] => {
            Some(Format::Dot)
        }
        [Token::Keyword("graph"), ..] if opening.contains(&Token::Sign(b'{')) => Some(Format::Dot),
        _ => text.trim_start().starts_with("/*").then_some(Format::Dot),
    }
}

pub(super) fn read(text: &str, options: &Options<'_>) -> Result<NamedGraph, Error> {
    let mut keys = options.cost.map_or(USUAL_KEYS.to_vec(), |key| vec![key]);
    let used = vec![false; keys.len()];
    keys.push("label");
    let mut costs = CostAttributes {
        used,
        keys,
        sources: Vec::new(),
    };
    let mut builder = Builder::of_edges(text.len(), options);
    parse(text, &mut builder, &mut costs)?;
    let used = costs.keys.iter().zip(&costs.used).filter(|key| *key.1);
    let used = text::list(used.map(|key| quoted(key.0)));
    // Without costs, it is as likely drawn by a tool, to which case matters.
    builder.checks_spelling &= !used.is_empty();
    if !used.is_empty() {
        builder
            .notes
            .push(format!("The costs are the nodes' {used}."));
    } else if let (Some(key), false) = (options.cost, options.edge_costs) {
        return Err(Error::new(format!(
            "no node has the attribute {}",
            quoted(key)
        )));
    }
    builder.finish("No node has an attribute such as `weight` or `duration`; --cost names another.")
}

/// What a label adds to the node's `name`. One that is markup, or headed by the name, adds nothing.
fn label_text(label: &str, name: &str) -> String {
    let mut label = String::from_iter(label.chars().take(MAX_LABEL));
    for line_break in ["\\n", "\\l", "\\r"] {
        label = label.replace(line_break, "\n");
    }
    let heading = label.lines().next().unwrap_or_default().trim();
    if heading == name || label.contains("\\N") || label.trim_start().starts_with('<') {
        label.clear();
    }
    label
}

struct CostAttributes<'k> {
    /// Those of a cost, and then `label`.
    keys: Vec<&'k str>,
    /// Whether each key of a cost has given one.
    used: Vec<bool>,
    /// The key that each node's cost came from.
    sources: Vec<u8>,
}

impl<'a> Meaning<'a> for CostAttributes<'_> {
    fn keys(&self) -> &[&str] {
        &self.keys
    }

    fn is_for_edges(&self, key: usize) -> bool {
        key < self.used.len()
    }

    fn node(
        &mut self,
        builder: &mut Builder,
        node: Task,
        Attribute { key, value, .. }: &Attribute<'a>,
    ) -> Result<(), Error> {
        if *key == self.used.len() {
            builder.label(node, |name| label_text(value, name));
            return Ok(());
        }
        self.sources.resize(builder.names.count(), 0);
        let source = usize::from(self.sources[node as usize]);
        // This is how Graphviz itself writes that a default does not apply.
        if value.is_empty() {
            if source == *key {
                builder.costs.clear(node);
            }
            return Ok(());
        }
        let cost = Cost::plain(value)?;
        if source != *key && builder.costs.contradict(node, cost)? {
            let name = quoted(builder.names.get(node));
            let (one, other) = (self.keys[source], self.keys[*key]);
            return Err(Error::new(format!(
                "{name} has both a `{one}` and a `{other}`; choose one with --cost"
            )));
        }
        (self.sources[node as usize], self.used[*key]) = (*key as u8, true);
        builder.costs.set(node, cost)
    }

    fn edge(
        &mut self,
        builder: &mut Builder,
        ends: (Task, Task),
        attribute: Option<&Attribute<'a>>,
    ) -> Result<(), Error> {
        match attribute.filter(|weight| !weight.value.is_empty()) {
            Some(weight) => builder.weighted_edge(ends, &weight.value)?,
            None => builder.edge(ends.0, ends.1),
        }
        Ok(())
    }
}
