//! What a task is called in a box of a figure, which has little room.

use workspan_dag::NamedGraph;

/// A shorter beginning is part of the name, even if all tasks have it.
const SHORTEST_PREFIX: usize = 8;

/// Each task's label or else its name, cut down to what tells it from the others.
pub(super) fn of(named: &NamedGraph) -> Vec<String> {
    let text = |task| named.label(task).unwrap_or(named.names.get(task));
    let texts = Vec::from_iter(named.graph.tasks().map(text));
    let shared = shared_prefix(&texts);
    texts
        .iter()
        .map(|text| distinctive(&text[shared..]))
        .collect()
}

/// The length of the whole words that all begin with, as the tasks of one workflow do.
fn shared_prefix(texts: &[&str]) -> usize {
    let Some(first) = texts.first() else {
        return 0;
    };
    let ends = first
        .match_indices(['.', ':', '/', '_'])
        .map(|(at, _)| at + 1);
    let is_shared = |&end: &usize| {
        (texts.iter()).all(|text| text.len() > end && text.starts_with(&first[..end]))
    };
    let longest = ends.take(32).take_while(is_shared).last();
    longest.filter(|&end| end >= SHORTEST_PREFIX).unwrap_or(0)
}

/// A path's last part, and both ends of a generated id.
fn distinctive(name: &str) -> String {
    let name = name
        .rsplit('/')
        .find(|part| !part.is_empty())
        .unwrap_or(name);
    match (name.char_indices().nth(10), name.char_indices().nth_back(5)) {
        (Some((head, _)), Some((tail, _))) if head + 1 < tail => {
            format!("{}…{}", &name[..head], &name[tail..])
        }
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_shared_words_are_dropped() {
        assert_eq!(
            shared_prefix(&["NFCORE.RNA.ALIGN_1", "NFCORE.RNA.ALL_2"]),
            11
        );
        assert_eq!(shared_prefix(&["task_1", "task_2"]), 0);
        assert_eq!(shared_prefix(&["workflow.", "workflow.a"]), 0);
    }
}
