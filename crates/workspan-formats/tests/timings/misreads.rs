//! Tables that invite a wrong reading.

use workspan_formats::duration::Unit;
use workspan_formats::timings::{self, Kind, Options};
use workspan_model::study::Scaling;

use crate::{assert_outlines, assert_refusals, outline, read};

#[test]
fn a_fall_alone_does_not_make_unnamed_values_times() {
    let timers = "nodes,Total,Solve,Halo\n1,80,60,9\n2,41,30,5\n4,22,15,3\n32,5,2,1\n";
    assert_outlines(&[
        ("p,T\n1,8\n2,4.5\n4,2.5\n", "1=8 2=4.5 4=2.5"),
        (timers, "1=80 2=41 4=22 32=5"),
    ]);
    let options = Options {
        time_unit: Some(Unit::Seconds),
        ..Options::default()
    };
    let study = timings::read("t", b"p,run 1,run 2\n1,8,9\n2,4,5\n", &options).unwrap();
    assert_eq!(outline(&study), "1=8+9 2=4+5");
    assert_refusals(&[
        ("1 800\n2 400\n4 200\n8 100\n16 50\n", "--rate-column 2"),
        (
            "p,Total\n1,800\n2,400\n4,200\n16,50\n",
            "--rate-column Total",
        ),
        (
            "p,Total,Get,Put\n1,80,60,20\n2,40,30,10\n4,20,15,5\n",
            "--rate-column Total",
        ),
        ("lock,1,2,4\nspin,800,400,200\n", "--rate-column values"),
        (
            "threads,Total\n1,900\n2,700\n4,400\n",
            "--rate-column Total",
        ),
        ("1 100\n2 20\n4 15\n8 12\n", "--rate-column 2"),
        ("1 100\n2 50\n4 47\n", "--rate-column 2"),
        ("1 8\n2 4\n", "--rate-column 2"),
    ]);
}

#[test]
fn a_word_for_time_does_not_make_a_rate_a_time() {
    for name in [
        "Runs per unit time",
        "Steps per wall second",
        "ns per wall-clock day",
        "Mcells/wall time",
        "ops/10s",
        "Score (higher is better)",
    ] {
        assert_outlines(&[(&format!("p,{name}\n1,8\n2,4\n"), "rate 1=8 2=4")]);
    }
    for name in [
        "Inverse time",
        "Ops (1 sec)",
        "time (x)",
        "Time gain",
        "cache miss rate",
        "clock (Hz)",
        "speedup vs previous",
    ] {
        assert_refusals(&[(&format!("p,{name}\n1,4\n2,8\n"), "--rate-column")]);
    }
    assert_outlines(&[("p,solve time (s)\n1,4\n2,8\n", "1=4 2=8")]);
}

#[test]
fn a_rate_for_each_worker_is_not_the_total() {
    for name in [
        "ops/s each",
        "ops/s (each thread)",
        "MB/s per process",
        "FOM per MPI rank",
    ] {
        assert_outlines(&[(&format!("p,{name}\n1,8\n2,7\n"), "rate 1=8 2=14")]);
    }
    assert_outlines(&[
        (
            "p,rate\n1,8 ops/s/thread\n2,7 ops/s/thread\n",
            "rate 1=8 2=14",
        ),
        (
            "p,rate,unit\n1,8,ops/s/core\n2,7,ops/s/core\n",
            "rate 1=8 2=14",
        ),
        (
            "Throughput, 2 threads per core\np,ops/s\n1,8\n2,7\n",
            "rate 1=8 2=7",
        ),
    ]);
    assert_refusals(&[
        (
            "p,ops/s per client\n1,8\n2,7\n",
            "each client; give --rate-column",
        ),
        ("Throughput per thread\np,ops/s\n1,8\n2,7\n", "each thread"),
    ]);
}

#[test]
fn a_first_count_in_words_keeps_its_column() {
    for (name, expected) in [
        ("serial", "a: 2=4 4=2 ref=8"),
        ("Serial (s)", "a: 2=4 4=2 ref=8"),
        ("serial time", "a: 2=4 4=2 ref=8"),
        ("seq. code", "a: 2=4 4=2 ref=8"),
        ("1 (seq)", "a: 1=8 2=4 4=2"),
        ("single thread", "a: 1=8 2=4 4=2"),
    ] {
        assert_outlines(&[(&format!("Time (s),{name},2,4\na,8,4,2\n"), expected)]);
    }
    assert_outlines(&[
        ("serial,2,4\n8 s,4 s,2 s\n", "2=4 4=2 ref=8"),
        (
            "serial,2 cores (ms),4 cores (ms)\n8000,4000,2000\n",
            "2=4 4=2 ref=8",
        ),
        (
            "serial time,p,time,time on 1 core\n7,1,8,8\n7,2,4,8\n",
            "1=8 2=4 ref=7",
        ),
        ("Time (s),level,2,4\na,1,40,20\n", "a: 2=40 4=20"),
    ]);
    assert_refusals(&[
        (
            "Time (s),baseline,2,4\na,8,4,2\n",
            "--series-column baseline",
        ),
        (
            "Time (s),serial (ms),2,4\na,8000,4,2\n",
            "`serial (ms)` has a unit",
        ),
        ("Time (s),1 (seq),1,2\na,7,8,4\n", "`1 (seq)` and `1`"),
    ]);
}

#[test]
fn one_column_of_several_quantities_is_refused() {
    let options = Options {
        values: Some((Kind::Time, vec!["value".into()])),
        ..Options::default()
    };
    let text = b"p,metric,value\n1,time,8\n1,throughput,1\n2,time,4\n2,throughput,2\n";
    let error = timings::read("t", text, &options).unwrap_err().to_string();
    assert!(error.contains("both `time` and `throughput`"), "{error}");
}

#[test]
fn a_unit_is_found_where_it_is_stated_and_nowhere_else() {
    let texts = [
        "p,time (millisecs)\n1,8000\n2,4000\n",
        "p,time (milli seconds)\n1,8000\n2,4000\n",
        "Times, milliseconds\np,time\n1,8000\n2,4000\n",
        "# unit: ms\np,time\n1,8000\n2,4000\n",
        "# times in ms\n# host x\n# date y\np,time\n1,8000\n2,4000\n",
        "p,time\n1,8000\n2,4000\n\nAll times in ms\n",
        "p,time\n1,8\n2,4\n\nThe job finished in minutes\n",
        "p,execution/wall time\n1,8\n2,4\n",
        "Results in MS Excel\np,time\n1,8\n2,4\n",
        "Run in H100 cluster\np,time\n1,8\n2,4\n",
    ];
    assert_outlines(&texts.map(|text| (text, "1=8 2=4")));
    assert_refusals(&[("p,time (min.sec)\n1,8.30\n2,4.20\n", "--time-unit")]);
}

#[test]
fn a_failure_is_no_sample_however_it_is_marked() {
    let texts = [
        "p,time\n1,8\n2,0.1 (failed)\n",
        "p,time\n1,8\n2,3600 (timed out)\n",
        "p,time,notes\n1,8,no crash\n2,0.1,crashed\n",
        "p,time,error\n1,8,\n2,0.1,segfault\n",
        "p,time,failed\n1,8,false\n2,0.1,true\n",
        "p,time,timed_out\n1,8,0\n2,60,1\n",
        "p,time,correct\n1,8,yes\n2,0.1,no\n",
    ];
    assert_outlines(&texts.map(|text| (text, "1=8 2=!")));
    let texts = [
        "p,time,error\n1,8,0\n2,4,1\n",
        "p,time,timeout\n1,8,1\n2,4,1\n",
    ];
    assert_outlines(&texts.map(|text| (text, "1=8 2=4")));
}

#[test]
fn a_serial_program_is_the_reference_but_a_serial_phase_is_not() {
    assert_outlines(&[
        (
            "p,Serial time,Parallel time\n1,7,8\n2,7,4\n",
            "1=8 2=4 ref=7",
        ),
        ("p,Serial time (s),Time (s)\n1,7,8\n2,,4\n", "1=8 2=4 ref=7"),
        (
            "impl,p,time\nserial,1,7\nomp,1,8\nomp,2,4\n",
            "omp: 1=8 2=4 ref=7",
        ),
        (
            "p,serial time,parallel time,total time\n1,7,8,15\n2,7,4,11\n",
            "1=15 2=11",
        ),
        (
            "p,serial time,parallel time\n1,1,8\n2,1,4\n",
            "serial time: 1=1 2=1 | parallel time: 1=8 2=4",
        ),
    ]);
}

#[test]
fn machines_and_sizes_are_not_repeats() {
    assert_outlines(&[
        (
            "p,host,time\n1,a,8\n2,a,4\n1,b,80\n2,b,40\n",
            "a: 1=8 2=4 | b: 1=80 2=40",
        ),
        (
            "p,cc,time\n1,gcc,8\n2,gcc,4\n4,icx,9\n8,icx,5\n",
            "gcc: 1=8 2=4 | icx: 4=9 8=5",
        ),
        ("p,host,time\n1,a,8\n2,a,4\n1,b,9\n2,c,5\n", "1=8+9 2=4+5"),
        (
            "p,time 1000,time 2000\n1,8,16\n2,4,8\n",
            "time 1000: 1=8 2=4 | time 2000: 1=16 2=8",
        ),
    ]);
    let study = read("p,time,time (tuned)\n1,8,6\n2,4,3\n").unwrap();
    assert!(study.method.readings[0].contains("did not use `time (tuned)`"));
}

#[test]
fn weak_scaling_is_not_taken_for_a_program_that_does_not_scale() {
    for text in [
        "Weak scaling\np,time\n1,8\n2,9\n",
        "p,weak scaling time\n1,8\n2,9\n",
        "p,scaling,time\n1,weak,8\n2,weak,9\n1,strong,8\n2,strong,4\n",
        "threads,size per thread,time\n1,100,8\n2,100,9\n",
    ] {
        assert_eq!(
            read(text).unwrap().series[0].scaling,
            Scaling::Weak { alpha: 1.0 },
            "{text}"
        );
    }
    for text in [
        "cores,atoms per core,time
1,100,8
2,50,8
",
        "exchange,p,time
weak,1,8
weak,2,4
strong,1,9
strong,2,5
",
    ] {
        assert_eq!(
            read(text).unwrap().series[0].scaling,
            Scaling::Strong,
            "{text}"
        );
    }
    assert_refusals(&[
        ("p,mesh,time\n1,100,8\n2,200,9\n", "--weak"),
        ("p,grid,time\n1,8x8,8\n2,8x16,9\n", "--weak"),
    ]);
}

#[test]
fn a_count_that_is_none_is_named() {
    assert_refusals(&[
        ("threads,1,２,4\ntime,8,4,2\n", "`２`"),
        (
            "| program | １ | 2 | 4 |\n|--|--|--|--|\n| a | 8 s | 4 s | 2 s |\n",
            "`１`",
        ),
        ("Time (s),1,2,4x,8\na,8,4,2,1\n", "`4x`"),
        ("log2(threads),time\n1,8\n2,4\n", "--workers-column"),
    ]);
}

#[test]
fn a_label_marks_a_repeat_only_if_it_says_so() {
    let texts = [
        "Time (s),1,2\nRun 1,8,4\nRun 2,,5\n",
        "p,time\n1,8\n2,4\n2 (again),5\n",
    ];
    assert_outlines(&texts.map(|text| (text, "1=8 2=4+5")));
    assert_refusals(&[("p,time\n1,8\n2,4\n2 (HT),7\n", "`2` and `2 (HT)`")]);
}

#[test]
fn lines_of_named_values_keep_their_programs_apart() {
    assert_outlines(&[
        (
            "a p=1 time=8\na p=2 time=4\nb p=1 time=6\nb p=2 time=3\ndone\n",
            "a: 1=8 2=4 | b: 1=6 2=3",
        ),
        (
            "gcc\np=1 time=8\np=2 time=4\n# icx\np=1 time=6\np=2 time=3\n",
            "gcc: 1=8 2=4 | icx: 1=6 2=3",
        ),
        (
            "cmd,time\nthreads=1 n=5,8\nthreads=2 n=5,4\n",
            "threads={p} n=5: 1=8 2=4",
        ),
    ]);
}
