//! WfCommons WfFormat 1.5: the edges are in the specification and the times in the execution.
//! The two are joined by `id`, because names repeat.

use serde::Deserialize;
use workspan_dag::NamedGraph;
use workspan_model::text;

use super::builder::Builder;
use super::costs::Cost;
use super::error::Error;
use crate::quote::{quoted, shown};

#[derive(Deserialize)]
struct File {
    workflow: Option<Workflow>,
}

#[derive(Deserialize)]
struct Workflow {
    specification: Option<Specification>,
    execution: Option<Execution>,
}

#[derive(Deserialize)]
struct Specification {
    tasks: Vec<Specified>,
}

#[derive(Deserialize)]
struct Specified {
    id: String,
    #[serde(default)]
    parents: Vec<String>,
    #[serde(default)]
    children: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
struct Execution {
    makespan_in_seconds: Option<f64>,
    #[serde(default)]
    tasks: Vec<Executed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Executed {
    id: String,
    #[serde(deserialize_with = "runtime")]
    runtime_in_seconds: f64,
    core_count: Option<f64>,
}

/// Checked here, where the parser knows the line.
fn runtime<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let seconds = f64::deserialize(deserializer)?;
    let negative = || serde::de::Error::custom(format!("the runtime {seconds} is negative"));
    (seconds >= 0.0).then_some(seconds).ok_or_else(negative)
}

pub(super) fn read(text: &str) -> Result<NamedGraph, Error> {
    let file: File = serde_json::from_str(text)
        .map_err(|error| Error::new(shown(&error.to_string())).on(error.line()))?;
    let Some(Workflow {
        specification: Some(Specification { tasks }),
        execution,
    }) = file.workflow
    else {
        return Err(Error::new(
            "this JSON has no `workflow.specification`, as WfFormat has from version 1.5 on",
        ));
    };
    // An id that is at fault is found again in the text.
    let mention = |id: &str, error: Error| match text.rfind(&format!("\"{id}\"")) {
        Some(offset) => error.at(text, offset),
        None => error,
    };
    let mut builder = Builder::new(0);
    for Specified { id, .. } in &tasks {
        builder.new_task(id).map_err(|error| mention(id, error))?;
    }
    for (task, specified) in (0..).zip(&tasks) {
        for (ids, before) in [(&specified.parents, true), (&specified.children, false)] {
            for id in ids {
                match builder.dependency(task, id).map_err(|e| mention(id, e))? {
                    parent if before => builder.edge(parent, task),
                    child => builder.edge(task, child),
                }
            }
        }
    }
    let execution = execution.unwrap_or_default();
    for Executed {
        id,
        runtime_in_seconds,
        ..
    } in &execution.tasks
    {
        let fault = |what| mention(id, Error::new(format!("{} {what}", quoted(id))));
        let task = (builder.find(id)).ok_or_else(|| fault("was run, but is not a task"))?;
        let (value, unit) = (*runtime_in_seconds, "s");
        if builder.costs.contradict(task, Cost { value, unit })? {
            return Err(fault("has two different runtimes"));
        }
        builder.costs.set(task, Cost { value, unit })?;
    }
    builder.notes.extend(execution.notes());
    builder.finish("The file records no execution.")
}

impl Execution {
    fn notes(&self) -> impl Iterator<Item = String> {
        let recorded = self.makespan_in_seconds.map(|seconds| {
            let seconds = text::exact(seconds);
            format!("The recorded run took {seconds} s, with any time between its tasks.")
        });
        let wide = self
            .tasks
            .iter()
            .filter(|task| task.core_count > Some(1.0))
            .count();
        let cores = (wide > 0).then(|| {
            let tasks = text::count(wide, "task");
            format!("A worker is a place for one task, although {tasks} had several cores.")
        });
        recorded.into_iter().chain(cores)
    }
}
