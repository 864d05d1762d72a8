//! Task graphs in every format, which is told from the content, and then their schedules.

#![no_main]

use workspan_dag::{GraphAnalysis, Stealing};
use workspan_formats::graph::{self, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // What follows a form feed is a ninja log.
    let mut parts = bytes.splitn(2, |&byte| byte == b'\x0c');
    let (bytes, ninja_log) = (parts.next().unwrap_or_default(), parts.next());
    let options = Options {
        ninja_log,
        ..Options::default()
    };
    graph::is_unmistakable(bytes);
    match graph::read(bytes, &options) {
        Ok(named) if named.graph.task_count() <= 12 => {
            let analysis = GraphAnalysis::new(&named.graph, &[], Stealing::default());
            let span = analysis.paths.work_span().span;
            for outcome in analysis.outcomes {
                assert!(outcome.best.schedule.makespan >= span * (1.0 - 1e-9));
            }
        }
        Ok(_) => {}
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
