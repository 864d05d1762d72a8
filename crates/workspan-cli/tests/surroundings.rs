//! Every command in awkward surroundings: pipes, a narrow terminal, and paths that are not text.

mod common;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use common::Scratch;

/// A quick call of each command that has a result. `demo` and `profile` share their output code.
const CALLS: [&str; 11] = [
    "run -p 1,2 -r 1 -- true",
    "analyze a.csv --predict 64 --proposal 5 --proposal-length 9 --price 0.03 --watts 8",
    "compare a.csv b.csv",
    "graph g.dot -p 2",
    "law amdahl --serial 0.1 -p 1..64x2",
    "law work-span --work 100 --span 5 -p 4",
    "law karp-flatt -p 4,8 --speedup 3.9,6.5",
    "law isoefficiency reduction",
    "kernel fib -n 10",
    "kernel md -n 500 --steps 2",
    "run -p 1 -r 1 --no-confine --dry-run -- true {p}",
];

fn inputs() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("a.csv", "workers,seconds\n1,100\n2,55\n4,33\n8,22\n")
        .write("b.csv", "workers,seconds\n1,80\n2,50\n4,35\n8,28\n")
        .write("g.dot", "digraph { a -> b; a -> c }");
    scratch
}

fn command(scratch: &Scratch, call: &str) -> Command {
    scratch.command(&Vec::from_iter(call.split(' ')))
}

#[test]
fn a_result_fits_40_columns_and_a_pipe_gets_no_escapes() {
    let scratch = inputs();
    for call in CALLS {
        let output = command(&scratch, call)
            .env("COLUMNS", "40")
            .output()
            .unwrap();
        assert!(output.status.success(), "{call}");
        assert!(
            ![&output.stdout, &output.stderr]
                .iter()
                .any(|text| text.contains(&0x1b))
        );
        for line in String::from_utf8(output.stdout).unwrap().lines() {
            assert!(line.chars().count() <= 40, "{call}: {line}");
        }
    }
}

#[test]
fn closed_pipes_change_no_exit_status() {
    let scratch = inputs();
    let others = [
        ("--help", 0),
        ("completions zsh", 0),
        ("man", 0),
        ("analyze missing", 2),
    ];
    for (call, status) in CALLS.map(|call| (call, 0)).into_iter().chain(others) {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let ended = command(&scratch, call)
            .stdout(closed())
            .stderr(closed())
            .stdin(Stdio::null())
            .status();
        assert_eq!(ended.unwrap().code(), Some(status), "{call}");
    }
    assert!(scratch.path("workspan-results/true-1/report.html").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn paths_may_hold_spaces_and_bytes_that_are_not_utf8() {
    let scratch = Scratch::new();
    let odd = OsStr::from_bytes(b"caf\xe9 au lait");
    let folder = scratch.path("").join(odd);
    std::fs::create_dir_all(folder.join("in")).unwrap();
    std::fs::write(folder.join("in").join(odd), "t=2").unwrap();
    std::os::unix::fs::symlink("/bin/sh", folder.join("my shell")).unwrap();
    // `@` stands for the odd name.
    let call = |words: &[&str]| {
        let mut command = scratch.command(&[]);
        for word in words {
            let pieces = Vec::from_iter(word.split('@').map(str::as_bytes));
            command.arg(OsStr::from_bytes(&pieces.join(odd.as_bytes())));
        }
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{words:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let options =
        "run -p 1,2 -r 1 --json --out @ --input in/@ --time-from t=(.) --prepare :>{run}/made --";
    let script = ["./my shell", "-c", "cat; test -e \"$0/made\"", "{run}"];
    let measured = call(&Vec::from_iter(options.split(' ').chain(script)));
    assert!(measured.contains(r#""name": "my shell""#), "{measured}");
    assert_eq!(call(&["run", "--resume", "@", "--json"]), measured);
    assert_eq!(
        call(&["analyze", "@", "--json", "--share", "@.json"]),
        measured
    );
    call(&["compare", "@", "@.json", "--out", "@/@"]);
    assert!(folder.join(odd).join(odd).join("report.html").exists());
}

#[test]
fn of_two_studies_started_at_once_into_one_folder_one_is_refused() {
    let scratch = Scratch::new();
    let start = |call| {
        let mut command = command(&scratch, call);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let statuses = |call| {
        let mut statuses = [start(call), start(call)].map(|mut run| run.wait().unwrap().code());
        statuses.sort();
        statuses
    };
    assert_eq!(
        statuses("run -p 1,2 -r 2 --out one -- true"),
        [Some(0), Some(2)]
    );
    assert_eq!(
        scratch.json(&["analyze", "one", "--json"])["series"][0]["points"][0]["runs"],
        2
    );
    assert_eq!(statuses("run -p 1,2 -r 2 -- true"), [Some(0), Some(0)]);
    assert!(scratch.path("workspan-results/true-2/report.html").exists());
}

#[test]
#[ignore = "needs root, to mount a small file system"]
fn a_full_temporary_folder_is_not_taken_for_the_programs_last_time() {
    let scratch = Scratch::new();
    let script = r#"mkdir small && mount -t tmpfs -o size=16k none small && TMPDIR=$PWD/small exec "$0" \
        run -p 1 -r 1 --time-from 't=(.*)' --pick last --shell -- 'seq -f t=%g 9999; true'"#;
    let output = Command::new("unshare")
        .args([
            "--mount",
            "sh",
            "-c",
            script,
            env!("CARGO_BIN_EXE_workspan"),
        ])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("(see TMPDIR): No space left"));
}
