//! One study, written in any form, gives one analysis.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use workspan_formats::timings::{self, Options};
use workspan_model::analysis::{self, Analysis};
use workspan_model::study::Study;

use crate::workbook;

#[derive(Debug, Clone)]
struct Sample {
    series: &'static str,
    size: u32,
    workers: u32,
    /// In quarters of a second, which every unit and every sum holds exactly.
    quarters: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Layout {
    Delimited(&'static str),
    Markdown,
    Aligned,
    Xlsx,
    Ods,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Times {
    Seconds,
    MillisecondsInHeader,
    MixedUnits,
    MinutesAndSeconds,
    Clock,
}

#[derive(Debug, Clone)]
struct Form {
    layout: Layout,
    times: Times,
    workers: &'static str,
    wide: bool,
    decimal_comma: bool,
    thousands: bool,
    title: bool,
    blank_rows: bool,
    capitals: bool,
    crlf: bool,
    mark: &'static [u8],
}

fn samples() -> impl Strategy<Value = Vec<Sample>> {
    let counts = subsequence(vec![1, 2, 3, 4, 8, 48, 152, 1024], 2..=4);
    (
        counts,
        1..=2_usize,
        1..=2_usize,
        1..=2_usize,
        prop::collection::vec(1..40_000_u32, 32),
    )
        .prop_map(|(counts, series, sizes, repeats, mut times)| {
            let mut samples = Vec::new();
            for series in &["alpha", "beta"][..series] {
                for &size in &[500, 2_000_000][..sizes] {
                    for &workers in counts.iter().cycle().take(counts.len() * repeats) {
                        // An odd number of quarters shows its decimal mark.
                        samples.push(Sample {
                            series,
                            size,
                            workers,
                            quarters: times.pop().unwrap() | 1,
                        });
                    }
                }
            }
            samples
        })
        .prop_shuffle()
}

fn form() -> impl Strategy<Value = Form> {
    use {Layout::*, Times::*};
    let layouts = vec![
        Delimited(","),
        Delimited(";"),
        Delimited("\t"),
        Delimited(" | "),
        Markdown,
        Aligned,
        Xlsx,
        Ods,
    ];
    let times = vec![
        Seconds,
        MillisecondsInHeader,
        MixedUnits,
        MinutesAndSeconds,
        Clock,
    ];
    let marks: Vec<&[u8]> = vec![b"", b"\xef\xbb\xbf", b"\xff\xfe"];
    (
        select(layouts),
        select(times),
        select(vec!["workers", "num_workers", "p"]),
        select(marks),
        any::<[bool; 7]>(),
    )
        .prop_map(
            |(
                layout,
                times,
                workers,
                mark,
                [
                    wide,
                    decimal_comma,
                    thousands,
                    title,
                    blank_rows,
                    capitals,
                    crlf,
                ],
            )| {
                // In a workbook, a number has no separators.
                let is_text = !matches!(layout, Xlsx | Ods);
                Form {
                    layout,
                    times,
                    workers,
                    wide,
                    decimal_comma: decimal_comma && is_text,
                    thousands: thousands && is_text,
                    title,
                    blank_rows,
                    capitals,
                    crlf,
                    mark,
                }
            },
        )
}

impl Form {
    fn localised(&self, text: &str) -> String {
        let swap = |c| match c {
            '.' if self.decimal_comma => ',',
            ',' if self.decimal_comma => '.',
            other => other,
        };
        text.chars().map(swap).collect()
    }

    fn whole(&self, number: u32) -> String {
        if self.thousands {
            workspan_model::text::exact(number.into())
        } else {
            number.to_string()
        }
    }

    fn time(&self, quarters: u32) -> String {
        let (seconds, hundredths) = (quarters / 4, quarters % 4 * 25);
        self.localised(&match self.times {
            Times::Seconds => format!("{}.{hundredths}", self.whole(seconds)),
            Times::MillisecondsInHeader => format!("{}.0", self.whole(quarters * 250)),
            Times::MixedUnits if seconds % 2 == 0 => format!("{}.0 ms", self.whole(quarters * 250)),
            Times::MixedUnits => format!("{}.{hundredths} s", self.whole(seconds)),
            Times::MinutesAndSeconds => format!("{}m{}.{hundredths}s", seconds / 60, seconds % 60),
            Times::Clock => format!(
                "{}:{:02}:{:02}.{hundredths}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            ),
        })
    }

    fn rows(&self, samples: &[Sample]) -> Vec<Vec<String>> {
        let time = if self.times == Times::MillisecondsInHeader {
            "time (ms)"
        } else {
            "time"
        };
        let keys = |sample: &Sample| {
            vec![
                sample.series.to_owned(),
                self.localised(&self.whole(sample.size)),
            ]
        };
        let mut rows = vec![vec!["series".to_owned(), "size".to_owned()]];
        if self.wide {
            let mut counts: Vec<u32> = samples.iter().map(|sample| sample.workers).collect();
            counts.sort_unstable();
            counts.dedup();
            rows[0].extend(counts.iter().map(|count| format!("{count} workers {time}")));
            for sample in samples {
                let column = 2 + counts.binary_search(&sample.workers).unwrap();
                let free = rows
                    .iter()
                    .position(|row| row[..2] == keys(sample) && row[column].is_empty());
                let row = free.unwrap_or_else(|| {
                    rows.push([keys(sample), vec![String::new(); counts.len()]].concat());
                    rows.len() - 1
                });
                rows[row][column] = self.time(sample.quarters);
            }
        } else {
            rows[0].extend([self.workers.into(), time.into()]);
            let measured = |sample: &Sample| {
                vec![
                    self.localised(&self.whole(sample.workers)),
                    self.time(sample.quarters),
                ]
            };
            rows.extend(
                samples
                    .iter()
                    .map(|sample| [keys(sample), measured(sample)].concat()),
            );
        }
        if self.capitals {
            rows[0]
                .iter_mut()
                .for_each(|name| *name = name.to_uppercase());
        }
        if self.blank_rows && self.layout != Layout::Markdown {
            rows.insert(2, Vec::new());
        }
        rows
    }

    fn write(&self, samples: &[Sample]) -> Vec<u8> {
        let mut rows = self.rows(samples);
        let title = self
            .title
            .then_some("Scaling of the solver, second attempt");
        let line = |row: &Vec<String>| match self.layout {
            Layout::Delimited(delimiter) => {
                let quoted = |cell: &String| {
                    if cell.contains(delimiter) {
                        format!("\"{cell}\"")
                    } else {
                        cell.clone()
                    }
                };
                row.iter().map(quoted).collect::<Vec<_>>().join(delimiter)
            }
            Layout::Markdown => format!("| {} |", row.join(" | ")),
            _ => row.iter().map(|cell| format!("{cell:>26}")).collect(),
        };
        let mut lines: Vec<String> = rows.iter().map(line).collect();
        rows.splice(..0, title.map(|title| vec![title.to_owned()]));
        match self.layout {
            Layout::Xlsx => return workbook::xlsx(&rows),
            Layout::Ods => return workbook::ods(&rows),
            Layout::Markdown => lines.insert(1, "|---".repeat(rows[1].len()) + "|"),
            _ => {}
        }
        lines.splice(..0, title.map(String::from));
        let text = lines.join(if self.crlf { "\r\n" } else { "\n" });
        let body = match self.mark {
            b"\xff\xfe" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into_bytes(),
        };
        [self.mark, &body].concat()
    }
}

/// The analysis, without what may differ: the order of the series, and the line on the reading.
fn analysis(mut study: Study) -> Analysis {
    study.series.sort_by(|a, b| a.name.cmp(&b.name));
    study.method.readings.clear();
    analysis::analyze(&study, &analysis::Options::default()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_form_gives_the_analysis_of_the_plain_table(mut samples in samples(), form in form()) {
        let written = form.write(&samples);
        let shown = String::from_utf8_lossy(&written);
        let study = timings::read("t", &written, &Options::default()).map_err(|error| TestCaseError::fail(format!("{error}\n{shown}")))?;

        samples.sort_by_key(|sample| (sample.series, sample.size, sample.workers, sample.quarters));
        let row = |sample: &Sample| format!("{},{},{},{}\n", sample.workers, f64::from(sample.quarters) / 4.0, sample.series, sample.size);
        let plain = crate::read(&format!("workers,seconds,series,size\n{}", samples.iter().map(row).collect::<String>())).unwrap();
        let outline = crate::outline(&study);
        prop_assert!(format!("{:?}", analysis(study)) == format!("{:?}", analysis(plain)), "{outline}\n{shown}");
    }
}
