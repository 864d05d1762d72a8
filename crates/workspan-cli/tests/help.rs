//! `--help`, and the completions and manual pages that are made from it.

mod common;

use std::process::Command;

use common::{Scratch, unwrapped};

#[test]
fn the_size_placeholder_shows_in_the_help_the_page_and_the_completions() {
    let scratch = Scratch::new();
    for args in [["run", "--help"], ["man", "run"], ["completions", "fish"]] {
        let text = scratch.text(&args);
        assert!(
            unwrapped(&text).contains("for {n} in the command"),
            "{args:?}"
        );
        assert!(!text.contains('\x1b'), "{args:?}");
    }
}

#[test]
fn bash_completes_commands_options_and_their_values() {
    let scratch = Scratch::new();
    scratch.write("script", scratch.text(&["completions", "bash"]));
    let complete = r#"source ./script; COMP_WORDS=(workspan "$@"); COMP_CWORD=$#
        _workspan workspan "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [
        ("ana", "analyze\n"),
        ("law amdahl --ser", "--serial\n"),
        ("run --launcher s", "slurm\n"),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["-c", complete, "bash"]).args(typed.split(' '));
        let output = bash.current_dir(scratch.path("")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), offered);
    }
}

#[test]
fn every_page_that_another_names_is_written() {
    let scratch = Scratch::new();
    scratch.exits(0, &["man", "--out", "pages"]);
    let mut named = vec!["workspan".to_owned()];
    let mut read = 0;
    while let Some(name) = named.pop() {
        let page = scratch.read(&format!("pages/{name}.1"));
        let links = page.lines().filter_map(|line| line.strip_suffix("(1)"));
        named.extend(links.map(|link| link.replace('\\', "")));
        read += 1;
    }
    assert_eq!(scratch.path("pages").read_dir().unwrap().count(), read);
    assert_eq!(
        scratch.text(&["man", "law", "amdahl"]),
        scratch.read("pages/workspan-law-amdahl.1")
    );
    assert!(scratch.refusal(&["man", "walk"]).contains("`walk`"));
}
