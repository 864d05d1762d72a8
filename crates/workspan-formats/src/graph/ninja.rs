//! A ninja build: the commands of `ninja -t graph`, with their times from `.ninja_log`.
//!
//! In that graph a file is a box and a rule is an ellipse, but a rule with one input and one output
//! is only a labelled edge. Files and phony rules are not tasks: they pass dependencies on.

use std::borrow::Cow;

use workspan_dag::{NamedGraph, Task, TaskGraph};
use workspan_model::text;

use super::Options;
use super::builder::Builder;
use super::costs::Cost;
use super::dot::{self, Attribute, Meaning};
use super::error::Error;
use super::ninja_log::{Log, Run};
use crate::input;

/// A file or phony rule that passes more commands than this to several others stays as a task that
/// costs nothing. Joining them all directly would take the product of their numbers.
const MAX_PASSED_ON: usize = 64;

const LABEL: usize = 0;

#[derive(Clone, Default)]
struct Node<'a> {
    /// A file's path, or a rule's name.
    label: Cow<'a, str>,
    is_rule: bool,
    /// Whether it is a file that a labelled edge makes.
    is_made: bool,
}

#[derive(Default)]
struct Nodes<'a>(Vec<Node<'a>>);

impl<'a> Meaning<'a> for Nodes<'a> {
    fn keys(&self) -> &[&str] {
        &["label", "shape"]
    }

    fn is_for_edges(&self, key: usize) -> bool {
        key == LABEL
    }

    fn node(
        &mut self,
        builder: &mut Builder,
        node: Task,
        attribute: &Attribute<'a>,
    ) -> Result<(), Error> {
        self.0.resize(builder.names.count(), Node::default());
        let node = &mut self.0[node as usize];
        match attribute.key {
            LABEL => node.label = attribute.value.clone(),
            _ => node.is_rule = attribute.value == "ellipse",
        }
        Ok(())
    }

    fn edge(
        &mut self,
        builder: &mut Builder,
        (input, output): (Task, Task),
        rule: Option<&Attribute<'a>>,
    ) -> Result<(), Error> {
        self.0.resize(builder.names.count(), Node::default());
        self.0[output as usize].is_made |= rule.is_some_and(|rule| rule.value.trim() != "phony");
        builder.edge(input, output);
        Ok(())
    }
}

impl Nodes<'_> {
    /// The files that `node` makes. There are none unless it is a command.
    fn outputs(&self, drawing: &TaskGraph, node: Task) -> Vec<&str> {
        let label = |&file: &Task| &*self.0[file as usize].label;
        match &self.0[node as usize] {
            Node { is_made: true, .. } => vec![label(&node)],
            rule if rule.is_rule && rule.label != "phony" => {
                drawing.successors(node).iter().map(label).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub(super) fn read(text: &str, options: &Options<'_>) -> Result<NamedGraph, Error> {
    let (mut nodes, mut drawing) = (Nodes::default(), Builder::new(0));
    dot::parse(text, &mut drawing, &mut nodes)?;
    nodes.0.resize(drawing.names.count(), Node::default());
    // So that a cycle is shown by its files, and not by their addresses.
    drawing.names = Default::default();
    for node in &nodes.0 {
        drawing.names.push(&node.label);
    }
    let drawing = drawing.finish("")?.graph;
    let mut builder = Builder::new(0);
    let commands = add_commands(&mut builder, &nodes, &drawing)?;
    match options.ninja_log {
        Some(log) => add_times(
            &mut builder,
            &commands,
            &Log::read(&input::lines(log))?,
            options.build,
        )?,
        None if options.build.is_some() => return Err(Error::new("--build needs the ninja log")),
        None => {}
    }
    builder.finish("For real times, give the build's .ninja_log after the graph.")
}

/// Makes a task of each command, named after its first output. Returns each task's outputs.
fn add_commands<'n>(
    builder: &mut Builder,
    nodes: &'n Nodes<'_>,
    drawing: &TaskGraph,
) -> Result<Vec<Vec<&'n str>>, Error> {
    let mut commands = Vec::new();
    let mut waits_for = vec![Vec::new(); drawing.task_count()];
    for &node in drawing.order() {
        let mut tasks: Vec<Task> = std::mem::take(&mut waits_for[node as usize]);
        tasks.sort_unstable();
        tasks.dedup();
        let (outputs, users) = (nodes.outputs(drawing, node), drawing.successors(node));
        let Node { label, is_rule, .. } = &nodes.0[node as usize];
        let passes_many =
            tasks.len() > MAX_PASSED_ON && (users.len() > 1 || !is_rule && !users.is_empty());
        if !outputs.is_empty() || passes_many {
            let task = builder.names.push(outputs.first().unwrap_or(&&**label));
            builder.allow_edges(tasks.len())?;
            tasks
                .drain(..)
                .for_each(|earlier| builder.edge(earlier, task));
            tasks.push(task);
            commands.push(outputs);
        }
        for &user in users {
            waits_for[user as usize].extend(&tasks);
        }
    }
    Ok(commands)
}

fn add_times(
    builder: &mut Builder,
    commands: &[Vec<&str>],
    log: &Log<'_>,
    asked: Option<usize>,
) -> Result<(), Error> {
    // A command has a line for each of its outputs, and any one of them tells its time.
    let runs: Vec<&[Run<'_>]> = (commands.iter())
        .map(|outputs| {
            outputs
                .iter()
                .map(|output| log.runs(output))
                .max_by_key(|runs| runs.len())
        })
        .map(Option::unwrap_or_default)
        .collect();
    if runs.iter().all(|runs| runs.is_empty()) {
        return Err(Error::new(
            "the log has none of this graph's commands; run the build first",
        ));
    }
    let build = asked.unwrap_or_else(|| fullest_build(&runs, log.builds));
    if !(1..=log.builds).contains(&build) {
        let builds = text::count(log.builds, "build");
        return Err(Error::new(format!(
            "there is no build {build}: the log has {builds}"
        )));
    }
    let (mut ran, mut borrowed) = (0, 0);
    for (task, (runs, outputs)) in (0..).zip(runs.iter().zip(commands)) {
        let own = runs.iter().find(|run| run.build == build);
        let own = own.filter(|run| asked.is_some() || is_current(run, runs));
        let other = runs.last().filter(|_| asked.is_none() && own.is_none());
        (ran, borrowed) = (
            ran + usize::from(own.is_some()),
            borrowed + usize::from(other.is_some()),
        );
        let free = (asked.is_some() || outputs.is_empty()).then_some(0.0);
        if let Some(value) = own.or(other).map(|run| run.milliseconds as f64).or(free) {
            builder.costs.set(task, Cost { value, unit: "ms" })?;
        }
    }
    let all = commands
        .iter()
        .filter(|outputs| !outputs.is_empty())
        .count();
    let (builds, all) = (log.builds, text::count(all, "command"));
    let mut note = format!(
        "The times are those of build {build} of {builds} in the log, which ran {ran} of the {all}."
    );
    if borrowed > 0 {
        note += &format!(" Other builds give the latest time of {borrowed} more.");
    }
    note += match asked {
        Some(_) => " Any others cost nothing.",
        None if builds > 1 => " No build ran more; --build chooses another.",
        None => "",
    };
    builder.notes.push(note);
    Ok(())
}

/// The latest of the builds that ran most of today's commands.
fn fullest_build(commands: &[&[Run<'_>]], builds: usize) -> usize {
    let mut counts = vec![0; builds + 1];
    for runs in commands {
        (runs.iter().filter(|run| is_current(run, runs))).for_each(|run| counts[run.build] += 1);
    }
    (1..=builds).max_by_key(|&build| counts[build]).unwrap_or(1)
}

/// Whether the command line has stayed the same since `run`.
fn is_current(run: &Run<'_>, runs: &[Run<'_>]) -> bool {
    runs.last().is_some_and(|latest| latest.hash == run.hash)
}
