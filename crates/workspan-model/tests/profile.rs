//! The analysis of profiles whose answers are known.

use workspan_dag::folded::{
    Block, Caveat, Context, Cost, Costs, Folded, Lock, Place, Profile, Recording, Site, SiteKind,
    Stretch, Timing,
};
use workspan_model::Workers;
use workspan_model::finding::FindingKind;
use workspan_model::profile::{Analysis, Lead, NoRecording, Options, analyze, compare};

const JOIN: u32 = 0;
const SERIAL: u32 = 1;

fn workers(count: u32) -> Workers {
    Workers::new(count).unwrap()
}

fn leaves(count: u32, time: f64) -> Folded {
    if count == 1 {
        return Block::new(JOIN, Cost::strand(time)).into();
    }
    let mut graph = leaves(count / 2, time);
    graph.beside(&mut leaves(count - count / 2, time), 0.0);
    graph
}

/// Serial code, then a tree of joins with equal leaves.
fn recording(serial: f64, count: u32, leaf: f64) -> Recording {
    let mut tree = leaves(count, leaf);
    let join = Site {
        place: Place {
            file: "src/main.rs".into(),
            line: 7,
            ..Place::default()
        },
        visits: u64::from(count - 1),
        calls: 1,
        total: tree.total().cost(),
        ..Site::default()
    };
    let stretch = Site {
        kind: SiteKind::Serial(Stretch {
            before: Some(JOIN),
            ..Stretch::default()
        }),
        visits: 1,
        ..Site::default()
    };
    let mut graph = Folded::from(Block::new(SERIAL, Cost::strand(serial)));
    graph.then(&mut tree, 0.0);
    Recording {
        runs: 3,
        merged: true,
        sites: vec![join, stretch],
        contexts: [JOIN, SERIAL]
            .map(|site| Context { parent: None, site })
            .into(),
        graph,
        ..Recording::default()
    }
}

fn profile(serial: f64, count: u32, leaf: f64) -> Profile {
    Profile {
        cpus: 2,
        recordings: vec![recording(serial, count, leaf)],
        ..Profile::default()
    }
}

fn timing(workers: u32, wall: f64, preempted: f64) -> Timing {
    Timing {
        workers,
        wall,
        preempted,
    }
}

fn analysis(profile: &Profile) -> Analysis {
    analyze(profile, &Options::default()).unwrap()
}

fn time_on(analysis: &Analysis, count: u32) -> f64 {
    analysis.forecast_at(workers(count)).unwrap().time.0
}

fn finding(analysis: &Analysis, kind: FindingKind) -> &str {
    let found = analysis.findings.iter().find(|found| found.kind == kind);
    found.map_or("", |found| &found.text)
}

#[test]
fn the_forecast_follows_amdahl_until_the_leaves_run_out_and_keeps_to_its_bounds() {
    let analysis = analysis(&profile(8.0, 128, 1.0));
    assert_eq!(
        (analysis.totals.work.0, analysis.totals.span.0),
        (136.0, 9.0)
    );
    let times = [1, 2, 32, 128, 4096].map(|count| time_on(&analysis, count));
    assert_eq!(times, [136.0, 72.0, 12.0, 9.0, 9.0]);
    assert!((analysis.forecast.iter()).all(|at| at.low <= at.time && at.time <= at.high));
    assert_eq!(analysis.recommended_workers, workers(4));
}

#[test]
fn sites_are_ranked_by_what_making_them_parallel_would_gain() {
    let analysis = analysis(&profile(8.0, 128, 1.0));
    let ranked = analysis.ranked_by_gain().into_iter();
    let ranked: Vec<_> = ranked.map(|(site, gain)| (&*site.label, gain)).collect();
    let expected = [
        ("serial code before main.rs:7", 3.0),
        ("join at main.rs:7", 9.0 / 8.25),
    ];
    assert_eq!(ranked, expected);
    assert!(finding(&analysis, FindingKind::CriticalPath).contains("from 15.1× to 45.3×"));
}

#[test]
fn times_are_scaled_to_the_real_run_without_its_preemption() {
    let mut profile = profile(8.0, 128, 1.0);
    profile.timings = vec![
        timing(1, 202.0, 100.0),
        timing(1, 500.0, 0.0),
        timing(1, 90.0, 0.0),
    ];
    let analysis = analysis(&profile);
    assert_eq!(
        (analysis.totals.work.0, analysis.totals.span.0),
        (102.0, 6.75)
    );
}

#[test]
fn a_miscalibrated_probe_is_charged_to_the_many_strands_and_not_to_the_long_one() {
    let mut profile = profile(100.0, 999, 0.3);
    profile.recordings[0].probe = 1.0;
    profile.timings = vec![timing(1, 199.7, 0.0)];
    let serial = analysis(&profile).sites[0].work.0;
    assert!((serial - 99.8).abs() < 1e-6, "{serial}");
}

#[test]
fn real_runs_that_fall_short_are_a_finding_unless_they_lack_the_cpus() {
    let gap = |timing| {
        let mut profile = profile(8.0, 128, 1.0);
        profile.timings = vec![timing];
        finding(&analysis(&profile), FindingKind::ForecastGap).to_owned()
    };
    assert!(
        gap(timing(2, 108.0, 0.0)).contains("50% longer than the forecast of 72.0 s. The graph")
    );
    assert!(gap(timing(2, 108.0, 54.0)).contains("waited for a CPU 50% of the time"));
    assert_eq!(gap(timing(2, 74.0, 0.0)) + &gap(timing(8, 108.0, 0.0)), "");
}

#[test]
fn real_runs_that_do_not_scale_overrule_the_graphs_advice() {
    let advice = |timing| {
        let mut profile = profile(1.0, 128, 1.0);
        profile.timings = vec![timing];
        let analysis = analysis(&profile);
        let has_advice = !finding(&analysis, FindingKind::CriticalPath).is_empty();
        (analysis.recommended_workers.get(), has_advice)
    };
    assert_eq!(advice(timing(2, 129.0, 0.0)), (1, false));
    assert_eq!(advice(timing(2, 129.0, 64.0)), (32, true));
}

#[test]
fn real_runs_that_do_not_scale_speak_for_the_counts_below_them() {
    let recommended = |timings| {
        let profile = Profile {
            cpus: 16,
            timings,
            ..profile(1.0, 128, 1.0)
        };
        analysis(&profile).recommended_workers.get()
    };
    let stuck = timing(16, 129.0, 0.0);
    assert_eq!(recommended(vec![stuck]), 1);
    assert_eq!(recommended(vec![timing(4, 33.0, 0.0), stuck]), 4);
}

#[test]
fn a_grain_near_the_cost_of_a_join_is_pointed_out() {
    let fine_grain = |join| {
        let mut profile = profile(1.0, 101, 1.0);
        profile.costs = Costs {
            join,
            ..Costs::default()
        };
        finding(&analysis(&profile), FindingKind::FineGrain).to_owned()
    };
    assert!(fine_grain(0.505).contains("spawning is about 50% of its work"));
    assert_eq!(fine_grain(0.01), "");
}

#[test]
fn a_span_within_the_noise_is_declared() {
    let mut profile = profile(1e-4, 1000, 1e-4);
    assert!(!analysis(&profile).is_below_noise_floor());
    profile.recordings[0].noise = 250e-6;
    assert!(finding(&analysis(&profile), FindingKind::NoiseFloor).contains("at least 50"));
}

#[test]
fn each_count_is_forecast_from_the_graph_that_was_split_for_it() {
    let split = |count, leaf| Recording {
        workers: Some(count),
        ..recording(1.0, count, leaf)
    };
    let profile = Profile {
        recordings: vec![split(64, 2.0), split(1, 64.0), split(8, 9.0)],
        ..Profile::default()
    };
    let analysis = analysis(&profile);
    assert_eq!(
        [1, 8, 64].map(|count| time_on(&analysis, count)),
        [65.0, 10.0, 3.0]
    );
    assert_eq!(analysis.forecast.len(), 3, "no graph was split for others");
    assert_eq!(
        (analysis.totals.work.0, analysis.totals.span.0),
        (65.0, 3.0)
    );
}

#[test]
fn a_lock_is_a_third_bound_and_a_caveat_names_its_site() {
    let mut profile = profile(1.0, 128, 1.0);
    let recording = &mut profile.recordings[0];
    recording.sites.push(Site {
        kind: SiteKind::Lock,
        name: "update".into(),
        ..Site::default()
    });
    recording.locks.push(Lock {
        site: 2,
        held: 30.0,
    });
    recording.caveats.push(Caveat {
        site: Some(JOIN),
        text: "It spins.".into(),
        next_step: String::new(),
    });
    let analysis = analysis(&profile);
    assert_eq!(
        [2, 512].map(|count| time_on(&analysis, count)),
        [65.0, 30.0]
    );
    assert!(
        finding(&analysis, FindingKind::CriticalPath).contains("lock at update is held for 30.0 s")
    );
    assert_eq!(
        finding(&analysis, FindingKind::Unmeasurable),
        "Join at main.rs:7: It spins."
    );
}

#[test]
fn the_optimised_chess_program_wins_on_32_workers_and_loses_on_512() {
    let versions = [profile(1.0, 2048, 1.0), profile(8.0, 2048, 0.5)];
    let comparison = compare(versions.each_ref(), &Options::default()).unwrap();
    let times = |count| comparison.sides.each_ref().map(|side| time_on(side, count));
    assert_eq!((times(32), times(512)), ([65.0, 40.0], [5.0, 10.0]));
    let [first, second] = comparison.leads[..] else {
        panic!("{:?}", comparison.leads);
    };
    assert_eq!(
        first,
        Lead {
            side: 1,
            from: Workers::ONE
        }
    );
    assert_eq!(second.side, 0);
    assert!((140..=160).contains(&second.from.get()), "{second:?}");
}

#[test]
fn a_profile_without_a_graph_is_refused() {
    let refusal = analyze(&Profile::default(), &Options::default()).unwrap_err();
    assert_eq!(refusal, NoRecording);
}

#[test]
fn real_runs_that_beat_the_work_and_span_laws_are_a_finding() {
    let beaten = |wall| {
        let mut profile = profile(8.0, 1, 92.0);
        profile.timings = vec![timing(1, 100.0, 0.0), timing(4, wall, 0.0)];
        finding(&analysis(&profile), FindingKind::Superlinear).to_owned()
    };
    assert!(beaten(31.0).contains("took 31.0 s, but the recorded graph needs at least 100 s"));
    assert_eq!(beaten(95.0), "");
}

#[test]
fn scaling_by_over_a_tenth_is_declared() {
    let is_declared = |wall| {
        let mut profile = profile(36.0, 64, 1.0);
        profile.timings = vec![timing(1, wall, 0.0)];
        !finding(&analysis(&profile), FindingKind::Noisy).is_empty()
    };
    let walls = [85.0, 95.0, 105.0, 115.0];
    assert_eq!(walls.map(is_declared), [true, false, false, true]);
}

#[test]
fn a_folded_block_is_not_forecast_beyond_its_burdened_span() {
    let mut pair = Block::new(JOIN, leaves(2, 20.0).total().cost());
    pair.steals = 2.0;
    let mut profile = profile(0.0, 1, 20.0);
    profile.recordings[0].graph = leaves(1, 20.0);
    profile.recordings[0].graph.beside(&mut pair.into(), 0.0);
    profile.costs.steal = 6.0;
    let time = time_on(&analysis(&profile), 512);
    assert!((20.0..32.1).contains(&time), "{time}");
}

/// Two sites side by side, of these kinds, names, lines, columns and times, and no serial code.
fn side_by_side(sides: [(SiteKind, &str, u32, u32, f64); 2]) -> Profile {
    let mut profile = profile(0.0, 1, 1.0);
    let recording = &mut profile.recordings[0];
    let sites = sides.map(|(kind, name, line, column, _)| Site {
        kind,
        name: name.into(),
        place: Place {
            line,
            column,
            ..recording.sites[0].place.clone()
        },
        ..Site::default()
    });
    recording.sites = sites.into();
    let strand = |side: u32| Folded::from(Block::new(side, Cost::strand(sides[side as usize].4)));
    recording.graph = strand(0);
    recording.graph.beside(&mut strand(1), 0.0);
    profile
}

#[test]
fn the_limit_is_named_if_it_is_a_region_or_one_of_two_equal_paths() {
    let limit = |other| {
        let sides = [("a", 8.0), ("b", other)];
        let mut profile =
            side_by_side(sides.map(|(name, time)| (SiteKind::Region, name, 7, 1, time)));
        profile.recordings[0].sites.push(Site::default());
        finding(&analysis(&profile), FindingKind::CriticalPath).to_owned()
    };
    assert!(limit(4.0).starts_with(r#"The region "a" is 100% of the critical path"#));
    assert!(limit(4.0).contains("from 1.50× to 3.00×"));
    assert!(limit(8.0).contains("would stay at 2.00×: it is not the only limit"));
}

#[test]
fn no_two_sites_have_one_label() {
    use SiteKind::{Loop, Region};
    let labels = |first, second| {
        let mut profile = side_by_side([first, second]);
        profile.recordings[0].sites.push(Site {
            kind: SiteKind::Serial(Stretch {
                within: None,
                after: Some(0),
                before: Some(1),
            }),
            ..Site::default()
        });
        Vec::from_iter(analysis(&profile).sites.into_iter().map(|site| site.label))
    };
    let one_line = labels((Loop, "", 7, 5, 2.0), (Loop, "", 7, 30, 1.0));
    assert_eq!(
        one_line[..2],
        ["loop at main.rs:7:5", "loop at main.rs:7:30"]
    );
    let two_lines = labels((Loop, "", 7, 5, 2.0), (Loop, "", 9, 5, 1.0));
    assert_eq!(two_lines[2], "serial code between main.rs:7 and 9");
    let one_name = labels((Region, "a", 7, 5, 2.0), (Region, "a", 9, 5, 1.0));
    assert_eq!(one_name[1], r#"region "a" at main.rs:9"#);
    let colons = labels((Region, "io:in", 7, 5, 2.0), (Region, "io:out", 9, 5, 1.0));
    assert_eq!(colons[2], r#"serial code between "io:in" and "io:out""#);
}

#[test]
fn serial_code_is_drawn_before_the_site_that_it_leads_to() {
    let mut profile = profile(8.0, 128, 1.0);
    let recording = &mut profile.recordings[0];
    recording.sites.push(Site::default());
    let parent = Some(JOIN);
    recording.contexts.push(Context { parent, site: 2 });
    let analysis = analysis(&profile);
    let frames = analysis.frames.iter();
    let frames = Vec::from_iter(frames.map(|frame| (frame.total.work, frame.parent)));
    assert_eq!(frames, [(8.0, None), (128.0, None), (0.0, Some(1))]);
}

#[test]
fn a_recording_that_ran_faster_does_not_give_a_superlinear_forecast() {
    let split = |count, leaf| Recording {
        workers: Some(count),
        ..recording(0.0, 64, leaf)
    };
    let recordings = vec![split(1, 1.0), split(2, 0.5)];
    let time = time_on(
        &analysis(&Profile {
            recordings,
            ..profile(0.0, 64, 1.0)
        }),
        2,
    );
    assert!((32.0..33.0).contains(&time), "{time}");
}

#[test]
fn real_runs_that_beat_the_graph_overrule_its_advice() {
    let timings = vec![timing(2, 51.0, 0.0)];
    let profile = Profile {
        timings,
        ..profile(100.0, 2, 1.0)
    };
    assert_eq!(analysis(&profile).recommended_workers.get(), 2);
}
