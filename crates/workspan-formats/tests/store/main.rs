//! Saved studies. Those under `version-1` must open, unchanged, in every later workspan.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;
use workspan_formats::store::{Error, Record, RunRecord, Store, TimeFrom, shared};
use workspan_model::finding::FindingKind;
use workspan_model::study::{FailureKind, Scaling, Study};
use workspan_model::{Seconds, WorkerUnit};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/store/version-1")
        .join(name)
}

/// A copy of the local fixture without its logs, and the path of its one file of runs.
fn copy() -> (TempDir, PathBuf) {
    let (original, folder) = (fixture("local"), tempfile::tempdir().unwrap());
    let runs = fs::read_dir(original.join("runs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let copied = folder.path().join("runs/writer.jsonl");
    fs::create_dir(folder.path().join("runs")).unwrap();
    fs::copy(runs, &copied).unwrap();
    fs::copy(original.join("plan.json"), folder.path().join("plan.json")).unwrap();
    (folder, copied)
}

fn open(path: &Path) -> Result<Study, Error> {
    Store::open(path)?.study(None)
}

fn times(study: &Study) -> Vec<Vec<f64>> {
    let points = study.series[0].points.iter();
    points
        .map(|point| point.runs.iter().map(|run| run.time.0).collect())
        .collect()
}

fn rewrite(path: &Path, change: impl FnOnce(String) -> String) {
    fs::write(path, change(fs::read_to_string(path).unwrap())).unwrap();
}

#[test]
fn a_local_study_of_version_1_opens_whole() {
    let study = open(&fixture("local")).unwrap();
    assert_eq!(times(&study), [vec![10.0, 10.0], vec![5.0, 5.0], vec![]]);
    let series = &study.series[0];
    assert_eq!(series.points[2].failures[0].kind, FailureKind::TimedOut);
    assert!(series.points[0].runs[1].usage.is_some() && series.points[0].runs[1].round == Some(1));
    assert!(series.observations.is_empty() && study.method.confined);
    assert_eq!(study.method.machine.unwrap().cpus, 2);

    let load = TimeFrom::new(r"load: (\S+)", None).unwrap();
    assert_eq!(
        times(
            &Store::open(&fixture("local"))
                .unwrap()
                .study(Some(&load))
                .unwrap()
        )[1],
        [1.0, 1.0]
    );
}

#[test]
fn a_slurm_study_of_version_1_opens_whole() {
    let study = open(&fixture("slurm")).unwrap();
    assert_eq!(times(&study), [vec![10.0], vec![]]);
    let series = &study.series[0];
    assert_eq!(
        (series.unit, series.scaling),
        (WorkerUnit::Ranks, Scaling::Weak { alpha: 1.0 })
    );
    assert_eq!(
        (series.points[1].size, series.points[1].failures.len()),
        (Some(20.0), 1)
    );
    assert_eq!(study.method.machine.unwrap().cores_per_node, Some(2));
}

#[test]
fn a_shared_study_of_version_1_opens_whole() {
    let bytes = fs::read(fixture("shared.json")).unwrap();
    let study = shared::read("shared.json", &bytes).unwrap().unwrap();
    let original = open(&fixture("local")).unwrap();
    let [points, original_points] = [&study, &original].map(|study| &study.series[0].points);
    assert_eq!(points[..2], original_points[..2]);
    assert_eq!(points[2].failures[0].kind, FailureKind::TimedOut);
    assert!(study.method.confined && study.method.machine.unwrap().cpus == 2);
}

#[test]
fn a_study_is_found_from_its_plan_or_its_runs() {
    let (folder, runs) = copy();
    for path in [folder.path(), &folder.path().join("plan.json"), &runs] {
        assert!(Store::holds(path) && open(path).is_ok(), "{path:?}");
    }
    assert!(!Store::holds(&folder.path().join("points.csv")));
}

#[test]
fn other_line_ends_and_a_byte_order_mark_change_nothing() {
    for end in ["\r\n", "\r"] {
        let (folder, runs) = copy();
        let clean = open(folder.path()).unwrap();
        for path in [runs, folder.path().join("plan.json")] {
            rewrite(&path, |text| {
                format!("\u{feff}{}{end}", text.replace('\n', end))
            });
        }
        assert_eq!(open(folder.path()).unwrap(), clean);
    }
}

#[test]
fn damage_is_named_with_its_place_and_its_fix() {
    let message = |in_plan: bool, change: fn(String) -> String| {
        let (folder, runs) = copy();
        rewrite(
            &if in_plan {
                folder.path().join("plan.json")
            } else {
                runs
            },
            change,
        );
        open(folder.path()).unwrap_err().to_string()
    };
    for (message, expected) in [
        (
            message(true, |plan| plan[..200].into()),
            "plan.json is truncated or damaged",
        ),
        (
            message(true, |plan| {
                plan.replace("\"version\": 1", "\"version\": 2")
            }),
            "study format 2, and this workspan reads format 1; upgrade",
        ),
        (
            message(false, |runs| runs.replacen("\"wall\"", "wall", 1)),
            "writer.jsonl:2 is truncated or damaged",
        ),
        (
            message(false, |runs| runs.replace("\"case\":2", "\"case\":9")),
            "no case 9; delete that line",
        ),
        (
            message(false, |runs| {
                runs.replace("\"reported\":5.0", "\"reported\":-5.0")
            }),
            "not positive",
        ),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let (folder, runs) = copy();
    fs::remove_file(runs).unwrap();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let store = Store::open(folder.path()).unwrap();
            scope.spawn(move || {
                let mut journal = store.journal(&format!("node{writer}")).unwrap();
                for _ in 0..20 {
                    journal
                        .append(&Record::Run(RunRecord::new(writer % 2, Seconds(1.0))))
                        .unwrap();
                    store.study(None).unwrap();
                }
            });
        }
    });
    assert_eq!(
        Vec::from_iter(times(&open(folder.path()).unwrap()).iter().map(Vec::len)),
        [80, 80, 0]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn runs_cut_anywhere_keep_every_whole_record_and_say_that_they_are_incomplete(cut: prop::sample::Index) {
        let (folder, runs) = copy();
        rewrite(&runs, |text| text[..cut.index(text.len() - 1)].into());
        let kept = fs::read_to_string(runs).unwrap();
        let whole = kept.lines().filter(|line| line.contains("\"failure\":null") && line.ends_with("false}"));
        let study = open(folder.path()).unwrap();
        prop_assert_eq!(times(&study).concat().len(), whole.count());
        prop_assert_eq!(study.series[0].observations[0].kind, FindingKind::Incomplete);
    }
}
