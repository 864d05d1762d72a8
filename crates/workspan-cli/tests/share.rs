//! `analyze --share`: the file gives the same analysis, and nothing that identifies its author.

mod common;

use std::path::Path;

use common::Scratch;
use serde_json::{Value, json};

/// In every place where a user can put a word.
const SECRET: &str = "hush";
/// A study of real Slurm jobs, as it was saved.
const SLURM_STUDY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../workspan-formats/tests/store/version-1/slurm"
);

/// The analysis of `study` and that of its shared file, and the file's text.
fn share(scratch: &Scratch, study: &str, options: &[&str]) -> (Value, Value, String) {
    let asked = ["--json", "--predict", "64", "--proposal", "10"];
    let own = [&["analyze", study, "--share", "file"], options, &asked].concat();
    let own = scratch.json(&own);
    let shared = scratch.json(&[&["analyze", "file"][..], &asked].concat());
    (own, shared, scratch.read("file"))
}

/// An analysis without the words that sharing leaves out.
fn anonymous(mut analysis: Value) -> Value {
    for key in ["title", "readings"] {
        analysis[key].take();
    }
    for key in ["/machine/host", "/machine/os"] {
        analysis.pointer_mut(key).map(Value::take);
    }
    for series in analysis["series"].as_array_mut().unwrap() {
        series["name"].take();
        for finding in series["findings"].as_array_mut().unwrap() {
            if finding["kind"] == "failed" || finding["kind"] == "incomplete" {
                *finding = finding["kind"].take();
            }
        }
    }
    analysis
}

/// Copies a study, with `SECRET` added to each string under one of `keys`.
fn copy_with_secrets(from: &Path, to: &Path, keys: &[&str]) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_with_secrets(&entry.path(), &target, keys);
            continue;
        }
        let mut text = std::fs::read_to_string(entry.path()).unwrap();
        for key in keys {
            for start in [format!(r#""{key}":""#), format!(r#""{key}": ""#)] {
                text = text.replace(&start, &format!("{start}{SECRET}"));
            }
        }
        std::fs::write(target, text).unwrap();
    }
}

#[test]
fn a_measured_study_keeps_its_analysis_and_none_of_its_words() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("hush-folder")).unwrap();
    scratch.write("hush-folder/hush-input", "hush");
    let script = "echo $PWD $HUSH {hush} >&2; test {p} = 3 && exit 7; test {p} = 5 || echo hush=$((60 / {p}))";
    let options = "run -p 1..5 -r 2 -L hush hush-a,hush-b --input hush-input --out hush-study --time-from hush=(.*) \
        --setup :>hush1 --prepare :>hush2 --cleanup :>hush3 --reference A=hush\techo\thush=50 -- HUSH=hush sh -c";
    let mut run = scratch.command(&Vec::from_iter(options.split(' ').chain([script])));
    let ran = run
        .current_dir(scratch.path("hush-folder"))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");
    let (original, copy) = (scratch.path("hush-folder/hush-study"), scratch.path("hush"));
    copy_with_secrets(&original, &copy, &["host", "os"]);

    let (own, shared, file) = share(&scratch, "hush", &[]);
    assert!(own["machine"]["host"].to_string().contains(SECRET));
    assert!(!file.contains(SECRET), "{file}");
    assert!(!file.contains(scratch.path("").to_str().unwrap()));
    assert!(file.contains("exit status 7"));
    assert_eq!(shared["series"][1]["name"], "series 2 of file");
    assert_eq!(anonymous(shared), anonymous(own));
}

#[test]
fn a_study_of_jobs_keeps_nothing_of_its_cluster() {
    let scratch = Scratch::new();
    let keys = [
        "host",
        "os",
        "job",
        "name",
        "series",
        "directory",
        "detail",
        "last_output",
        "state",
    ];
    copy_with_secrets(Path::new(SLURM_STUDY), &scratch.path("hush"), &keys);
    let mut plan: Value = serde_json::from_str(&scratch.read("hush/plan.json")).unwrap();
    for (key, value) in [
        ("account", json!(SECRET)),
        ("partition", json!(SECRET)),
        ("options", json!(["--nodelist=hush"])),
        ("job_options", json!(["--mail-user=hush"])),
        ("preamble", json!(["module load hush"])),
    ] {
        plan["launcher"]["slurm"][key] = value;
    }
    scratch.write("hush/plan.json", plan.to_string());

    let (own, shared, file) = share(&scratch, "hush", &[]);
    assert!(!file.contains(SECRET), "{file}");
    assert_eq!(anonymous(shared), anonymous(own));
}

#[test]
fn the_names_and_units_of_a_table_are_shared_only_on_request() {
    let table = "series,workers,hush/s\nhush-a,1,10\nhush-a,2,19\nhush-b,1,5\nhush-b,2,6\n";
    for options in [&[][..], &["--share-names"]] {
        let scratch = Scratch::new();
        let (own, shared, file) = share(scratch.write("hush.csv", table), "hush.csv", options);
        assert_eq!(own["series"][0]["measure"], "rate");
        assert_eq!(file.contains(SECRET), !options.is_empty());
        assert_eq!(anonymous(shared), anonymous(own));
        if options.is_empty() {
            let message = scratch.refusal(&["compare", "file", "hush.csv"]);
            assert!(message.contains("--share-names"), "{message}");
        } else {
            let compared = scratch.json(&["compare", "file", "hush.csv", "--json"]);
            assert_eq!(compared["pairs"].as_array().unwrap().len(), 2);
        }
    }
}

#[test]
fn the_splits_of_a_hybrid_study_survive_without_its_name() {
    let scratch = Scratch::new();
    let rows = [
        "1 thread a rank\",1,8",
        "1 thread a rank\",2,5",
        "2 threads a rank\",1,4",
        "2 threads a rank\",2,3",
    ];
    let table = rows.map(|row| format!("\"hush, {row}\n")).concat();
    scratch.write("in.csv", format!("series,workers,seconds\n{table}"));
    let (own, shared, file) = share(&scratch, "in.csv", &[]);
    assert!(!file.contains(SECRET) && own["splits"][0].is_object());
    let renamed = own["splits"].to_string().replace(SECRET, "program");
    assert_eq!(shared["splits"].to_string(), renamed);
}

#[test]
fn two_shared_files_compare_as_their_studies_do() {
    let scratch = Scratch::new();
    let [a, b] = ["solver", "solver-tuned"]
        .map(|name| format!("{}/../../examples/{name}.csv", env!("CARGO_MANIFEST_DIR")));
    scratch.exits(0, &["analyze", &a, "--share", "a.json"]);
    scratch.exits(0, &["analyze", &b, "--share", "b.json"]);
    let pairs = |a, b| scratch.json(&["compare", a, b, "--json"])["pairs"].take();
    assert_eq!(pairs("a.json", "b.json"), pairs(&a, &b));
}

#[test]
fn no_file_is_overwritten_and_a_bad_one_is_named() {
    let scratch = Scratch::new();
    let table = "workers,seconds\n1,4\n2,3\n";
    scratch.write("in.csv", table);
    let message = scratch.refusal(&["analyze", "in.csv", "--share", "in.csv"]);
    assert!(message.contains("exists already") && scratch.read("in.csv") == table);

    let (_, shared, file) = share(&scratch, "in.csv", &[]);
    for (changed, named) in [
        (
            file.replace(r#""version": 1"#, r#""version": 2"#),
            "upgrade workspan",
        ),
        (file[..file.len() / 2].into(), "truncated or damaged"),
        (file.replace("3.0", "-3.0"), "must be positive"),
        (
            file.replace(r#"worker": null"#, r#"worker": 0"#),
            "cores is 0",
        ),
    ] {
        let message = scratch.write("bad", changed).refusal(&["analyze", "bad"]);
        assert!(message.contains(named), "{message}");
    }
    scratch.write("mailed", format!("\u{feff}{}", file.replace('\n', "\r\n")));
    let mailed = scratch.json(&["analyze", "mailed", "--json"]);
    assert_eq!(mailed["series"][0]["points"], shared["series"][0]["points"]);
}
