//! The report, as files and in a real browser.

mod common;

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use common::{Scratch, unwrapped};
use serde_json::Value;

const HOSTILE_NAME: &str = "<script>alert(1)</script>";

/// A folder with the report of two series whose names look like code.
fn report() -> Scratch {
    let mut table = String::from("series,workers,seconds\n");
    for (name, serial) in [(HOSTILE_NAME, 0.1), ("=1+1", 0.02)] {
        for workers in [1.0, 2.0, 4.0, 8.0, 16.0] {
            for noise in [0.98, 1.0, 1.03] {
                table += &format!(
                    "{name},{workers},{}\n",
                    100.0 * noise * (serial + (1.0 - serial) / workers)
                );
            }
        }
    }
    let scratch = Scratch::new();
    scratch
        .write("times.csv", table)
        .text(&["analyze", "times.csv", "--out", "out"]);
    scratch
}

#[test]
fn the_page_has_the_verdict_then_the_figures_then_the_table_and_the_method() {
    let page = report().read("out/report.html");
    let headings = [
        "Verdict",
        "Time",
        "Speedup",
        "Efficiency",
        "Cost",
        "Karp-Flatt",
        "Efficiency-time spectrum",
        "Measurements",
        "Method",
    ];
    let places = headings.map(|heading| page.find(&format!(">{heading}</h")).expect(heading));
    assert!(places.is_sorted(), "{places:?}");
    assert!(
        !page.contains("src=") && !page.contains("href="),
        "the page must need no other file"
    );
}

#[test]
fn names_stay_text_in_every_file() {
    let scratch = report();
    for file in [
        "out/report.html",
        "out/figures/time.svg",
        "out/tables/points.md",
    ] {
        let text = scratch.read(file);
        assert!(
            text.contains("alert(1)") && !text.contains("<script>"),
            "{file}"
        );
    }
    let csv = scratch.read("out/tables/points.csv");
    assert!(csv.contains("\n'=1+1,16,") && !csv.contains("\n="), "{csv}");
}

#[test]
fn every_figure_comes_as_svg_pdf_and_png_by_default() {
    let scratch = Scratch::new();
    let mut law = scratch.command(&[
        "law", "amdahl", "--serial", "0.1", "-p", "1..64*2", "--out", "out",
    ]);
    assert!(
        law.env_remove("WORKSPAN_FIGURES")
            .output()
            .unwrap()
            .status
            .success()
    );
    let figures = std::fs::read_dir(scratch.path("out/figures"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let drawn: Vec<_> = figures
        .filter(|path| path.extension().unwrap() == "svg")
        .collect();
    assert!(!drawn.is_empty());
    for (extension, signature) in [("pdf", &b"%PDF"[..]), ("png", b"\x89PNG")] {
        assert!(drawn.iter().all(|svg| {
            std::fs::read(svg.with_extension(extension))
                .unwrap()
                .starts_with(signature)
        }));
    }
}

#[test]
fn linear_axes_are_an_option() {
    let scratch = report();
    scratch.text(&[
        "analyze",
        "times.csv",
        "--out",
        "linear",
        "--axes",
        "linear",
    ]);
    let starts_at_zero = |folder| {
        scratch
            .read(&format!("{folder}/figures/speedup.svg"))
            .contains(">0</text>")
    };
    assert_eq!(
        (starts_at_zero("out"), starts_at_zero("linear")),
        (false, true)
    );
}

#[test]
fn text_fits_a_narrow_terminal_and_has_no_escapes_in_a_pipe() {
    let output = report()
        .command(&["analyze", "times.csv"])
        .env("COLUMNS", "44")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        unwrapped(&text).contains("Use 4 workers, for a speedup of 3.08× at 77% efficiency."),
        "{text}"
    );
    assert!(!text.contains('\x1b'));
    assert_eq!(text.lines().find(|line| line.chars().count() > 44), None);
}

#[test]
fn a_closed_pipe_is_no_error_and_the_report_is_still_written() {
    let scratch = report();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = scratch
        .command(&["analyze", "times.csv", "--out", "again"])
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(
        scratch.read("again/report.html"),
        scratch.read("out/report.html")
    );
}

/// Measures the report inside a frame, where its width and colour scheme can be chosen.
const PROBE: &str = r#"
    const page = document.querySelector("iframe").contentDocument;
    const style = (element) => page.defaultView.getComputedStyle(element);
    const tip = page.querySelector(".tip");
    const before = style(tip.lastChild).display;
    tip.focus();
    const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
    const labels = [...page.querySelectorAll("svg > text")];
    document.body.textContent = JSON.stringify({
        scripts: page.scripts.length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        paper: style(page.body).backgroundColor,
        ink: style(page.querySelector("svg .ink")).color,
        clipped: labels.filter((label) => !inside(label.getBoundingClientRect(), label.parentNode.getBoundingClientRect())).length,
        smallest: Math.min(...labels.map((label) => label.getScreenCTM()).map((m) => Math.hypot(m.a, m.b) * parseFloat(style(labels[0]).fontSize))),
        tooltip: [before, style(tip.lastChild).display, tip.textContent],
    });
"#;

fn in_chromium(scratch: &Scratch, width: u32, scheme: &str) -> Value {
    let frame = format!(
        "<script>function probe() {{ {PROBE} }}</script>\
         <iframe src='out/report.html' onload='probe()' style='width: {width}px; height: 800px'></iframe>"
    );
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args([
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    chromium.arg(format!(
        "--blink-settings=preferredColorScheme={}",
        u8::from(scheme == "light")
    ));
    chromium.arg(format!(
        "--user-data-dir={}",
        scratch.path(scheme).display()
    ));
    // Chromium refuses to run as root with its sandbox on.
    if scratch.path("out").metadata().unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium
        .arg(scratch.write("frame.html", frame).path("frame.html"))
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let body = dom
        .split_once("<body>")
        .and_then(|(_, rest)| rest.split_once("</body>"));
    serde_json::from_str(body.expect(&dom).0).expect(&dom)
}

#[test]
#[ignore = "needs chromium"]
fn the_page_is_readable_on_a_desktop_in_light_and_on_a_phone_in_dark() {
    let scratch = report();
    for (width, scheme, paper, ink) in [
        (1200, "light", "rgb(255, 255, 255)", "rgb(28, 33, 40)"),
        (375, "dark", "rgb(18, 22, 28)", "rgb(230, 234, 239)"),
    ] {
        let seen = in_chromium(&scratch, width, scheme);
        assert_eq!(
            [&seen["scripts"], &seen["overflow"], &seen["clipped"]],
            [0, 0, 0],
            "{seen}"
        );
        assert_eq!([&seen["paper"], &seen["ink"]], [paper, ink]);
        assert!(seen["smallest"].as_f64().unwrap() >= 9.0, "{seen}");
        assert_eq!(
            [&seen["tooltip"][0], &seen["tooltip"][1]],
            ["none", "inline"]
        );
        assert!(
            seen["tooltip"][2]
                .as_str()
                .unwrap()
                .contains("1 worker, 3 runs"),
            "{seen}"
        );
    }
}
