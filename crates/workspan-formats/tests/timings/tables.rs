//! Tables as people type them.

use workspan_formats::duration::Unit;
use workspan_formats::table::DecimalMark;
use workspan_formats::timings::{self, Kind, Options};
use workspan_model::study::Scaling;

use crate::{assert_outlines, assert_refusals, outline, read};

#[test]
fn layouts_and_titles_change_nothing() {
    let texts = [
        "Run 2, on 4 nodes\n\nthreads,time\n1,8\n\n2,4.5\n",
        "Cores per node,128\nthreads,time\n1,8\n2,4.5\n",
        "sep=;\nthreads;time;\n1;8;\n2;4,5;\n",
        "# threads time\n1 8\n2 4.5 # rerun\n",
        "#cores,time\n1,8\n#3,1\n2,4.5\n",
        "Number of threads   Wall time (s)\n1   8\n2   4,5\n",
        "threads time (ms)\n1 8000\n2 4500\n",
        "threads\ttime\n1\t\t8\n2\t\t4.5\n",
        "threads  time\n-------  ----\n1        8 s\n2        4500 ms\n",
        "+---+---+\n| p | time |\n+---+---+\n| 1 | 8 |\n+---+---+\n| 2 | 4.5 |\n+---+---+\n",
        "threads | time\n--|--\n1 | 8\n2 | 4.5\n",
        "threads,time\n,ms\n1,8000\n2,4500\n",
        "All times in ms\nthreads,time\n1,8000\n2,4500\n",
        "threads,time,unit\n1,8,s\n2,4500,ms\n",
        "threads,time\r1,8\r2,4.5\r",
        ",threads,time\n0,1,8\n1,2,4.5\n",
        "threads,time\n1,8\nthreads,time\n2,4.5\n",
        "threads,time\n1,8\n2,4.5\nTotal,12.5\n",
        "threads,real,user,sys\n1,0m8.0s,0m7s,0m1s\n2,0m4.5s,0m8s,0m1s\n",
        "threads,io time,total time,ideal time,speedup\n1,1,8,8,1\n2,1,4.5,4,1.8\n",
        "nodes,cores,time\n1,1,8\n1,2,4.5\n",
        "config,time\n1 thread,8\n2 threads,4.5\n",
        "label,time\nthreads=1,8\nthreads=2,4.5\n",
        "Threads,1,2\nTime (s),8,4.5\nSpeedup,1,1.8\n",
        "Time (s),1,2,gain\n,8,4.5,1.8\n",
        "1 thread,2 threads\n8 s,4.5 s\n",
        "threads=1 time=8.0\n\ntime = 4500e-3, threads = 2\n",
        "# in ms\nthreads=1; time=8000\nthreads=2; time=4500\n",
        "  threads time\n1       1  8.0\n2       2  4.5\n",
        "threads,time,elapsed\n1,1700000000,8\n2,1700000100,4.5\n",
        "threads,run,time\n1,warmup,20\n1,1,8\n2,1,4.5\n",
        "Time (s),1,2\n,8,4.5\nEfficiency,1,0.89\n",
        "threads: 1 wall time: 8 s\nthreads: 2 wall time: 4.5 s\n",
        r#"[{"threads": 1, "seconds": 8}, {"threads": 2, "seconds": 4.5}]"#,
    ];
    assert_outlines(&texts.map(|text| (text, "1=8 2=4.5")));
}

#[test]
fn what_differs_is_never_averaged() {
    assert_outlines(&[
        (
            "level,threads,time\n1,1,8\n1,2,4\n9,1,80\n9,2,40\n",
            "level=1: 1=8 2=4 | level=9: 1=80 2=40",
        ),
        (
            "cc,threads,time\ngcc,1,8\n,2,4\nicx,1,6\n,2,3\n",
            "gcc: 1=8 2=4 | icx: 1=6 2=3",
        ),
        (
            "threads,gcc (s),icx (ms)\n1,8,6000\n2,4,3000\n",
            "gcc (s): 1=8 2=4 | icx (ms): 1=6 2=3",
        ),
        (
            "# p time\n# old\n1 8\n2 4\n\n\n# new\n1 6\n2 3\n",
            "old: 1=8 2=4 | new: 1=6 2=3",
        ),
        (
            "n threads time\n10 1 8\n   2 4\n20 1 9\n   2 5\n",
            "1@10=8 2@10=4 1@20=9 2@20=5",
        ),
        (
            "name        p  time\nquick sort  1  8\nquick sort  2  4\nheap        1  6\n",
            "quick sort: 1=8 2=4 | heap: 1=6",
        ),
        (
            "Time (s),1,2,4\na,8,4,2\nb,6,3,\n",
            "a: 1=8 2=4 4=2 | b: 1=6 2=3",
        ),
        (
            "size,1 core,2 cores\n1M,8 s,4 s\n2M,9 s,5 s\n",
            "1@1000000=8 2@1000000=4 1@2000000=9 2@2000000=5",
        ),
        (
            "1 core,2 cores,size\n8 s,4 s,10\n9 s,5 s,20\n",
            "1@10=8 2@10=4 1@20=9 2@20=5",
        ),
    ]);
}

#[test]
fn repeats_are_pooled_and_summaries_are_not_runs() {
    assert_outlines(&[
        (
            "run,threads,time\n1,1,8\n2,1,9\nmean,1,8.5\n1,2,4\n2,2,5\nmean,2,4.5\n",
            "1=8+9 2=4+5",
        ),
        (
            "Times in s\nthreads,run 1,run 2,mean\n1,8,9,8.5\n2,4,5,4.5\n4,2,3,2.5\n",
            "1=8+9 2=4+5 4=2+3",
        ),
        (
            "threads,min_s,mean_s,stddev_s\n1,7,8,1\n2,3,4,1\n",
            "1=~8 2=~4",
        ),
        (
            "name,threads,time\nSort,1,8\nsort,2,4\nSort,2,5\nTotal,5,17\n",
            "Sort: 1=8 2=4+5",
        ),
        ("threads,time\nserial,7\n1,8\n2,4\n", "1=8 2=4 ref=7"),
    ]);
}

#[test]
fn failed_rows_are_not_samples() {
    assert_outlines(&[
        (
            "threads,time,status\n1,8,ok\n2,4,ok\n2,0,FAILED\n",
            "1=8 2=4+!",
        ),
        (
            "threads,time,exit_code\n1,8,0\n2,4,0\n2,0.1,1\n",
            "1=8 2=4+!",
        ),
        ("threads,time,success\n1,8,1\n2,4,1\n2,0.1,0\n", "1=8 2=4+!"),
        (
            "threads,time\n1,8\n2,4\n4,(crashed)\n8,>3600\n16,--\n",
            "1=8 2=4 4=! 8=!",
        ),
    ]);
}

#[test]
fn rates_and_speedups_are_not_times() {
    assert_outlines(&[
        ("cores,Mpixels s-1\n1,8\n2,4\n", "rate 1=8 2=4"),
        ("cores,simulated time per day\n1,8\n2,4\n", "rate 1=8 2=4"),
        ("cores,ns/day\n1,8\n2,4\n", "rate 1=8 2=4"),
        (
            "cores,result\n1,900 MB/s\n2,1.5 GB/s\n",
            "rate 1=900000000 2=1500000000",
        ),
        ("nodes,FOM per node\n1,8\n2,7\n", "rate 1=8 2=14"),
        ("nodes,x/s,x/s\n2,16,8\n4,28,7\n", "rate 2=16 4=28"),
        (
            "Throughput\nthreads,1,2,4\na,8,15,28\n",
            "a: rate 1=8 2=15 4=28",
        ),
        ("p,speedup\n2,1.8\n4,3\n", "speedup 2=1.8 4=3 1=~1"),
        ("p,speedup\n2,1\n4,1.9x\n", "speedup 2=1 4=1.9"),
        ("p,speedup\n1,0.9\n4,3\n", "speedup 1=0.9 4=3 ref=~1"),
    ]);
}

#[test]
fn an_ambiguity_is_named_with_its_flag() {
    assert_refusals(&[
        ("cores,Actual\n1,8\n2,4\n", "--rate-column Actual"),
        ("cores,Performance\n1,8\n2,4\n", "--time-column Performance"),
        ("cores,images_sec\n1,8\n2,4\n", "--rate-column images_sec"),
        (
            "cores,x realtime\n1,8\n2,15\n",
            "--rate-column 'x realtime'",
        ),
        (
            "size: 1 time: 8\nsize: 2 time: 4\n",
            "--workers-column size",
        ),
        ("1 8\n2 15\n", "--rate-column 2"),
        ("1 1.0\n2 0.9\n8 0.5\n", "--time-column 2"),
        (
            "nodes,cores,time\n1,8,8\n2,16,4\n",
            "--workers-column nodes or --workers-column cores",
        ),
        ("n,time\n1,8\n2,4\n", "--workers-column n"),
        (
            "p,time,time\n1,8,7\n2,4,3\n",
            "--time-column 2 or --time-column 3",
        ),
        (
            "p,duration,ops/s\n1,10,100\n2,10,190\n",
            "--time-column duration or --rate-column 'ops/s'",
        ),
        ("p\ttime\n1\t2,468\n2\t1,234\n", "--decimal-mark"),
        ("p,time\n1,800 ms\n2,400\n", "--time-unit"),
        ("p,time (\u{fffd}s)\n1,800\n2,400\n", "--time-unit"),
        ("p,size,time\n1,100,8\n8,200,9\n", "--weak"),
        ("cmd,time\nx -p 1 -t 1,8\nx -p 2 -t 4,4\n", "--workers-from"),
    ]);
}

#[test]
fn flags_settle_it() {
    let options = Options {
        workers_column: Some("N".into()),
        values: Some((Kind::Time, vec!["3".into()])),
        time_unit: Some(Unit::Milliseconds),
        decimal_mark: Some(DecimalMark::Point),
        ..Options::default()
    };
    let study = timings::read(
        "t",
        b"n\tcores\tActual\n1\t8\t2,468\n2\t16\t1,234\n",
        &options,
    )
    .unwrap();
    assert_eq!(outline(&study), "1=2.468 2=1.234");
}

#[test]
fn a_bad_value_is_named_with_its_line() {
    assert_refusals(&[
        ("p,time\n1,8\n\n2,0\n", "line 4: the time `0`"),
        ("p,time\r\n1,8\r\n\r\n2,-4\r\n", "line 4: the time `-4`"),
        ("p,time\n1,NaN\n2,4\n", "line 2: the time `NaN`"),
        ("p,time\n1,8\n2,1e999\n", "line 3: the time `1e999`"),
        ("p,time\n1,8\n2,4 MB/s\n", "line 3: the time `4 MB/s`"),
        ("p,time\n1,8\n2,4.1.2\n", "line 3: the time `4.1.2`"),
        ("p,ops/s\n1,8\n2,0\n", "line 3: the rate `0`"),
        ("p,time\n0,8\n2,4\n", "line 2: the worker count `0`"),
        ("p,time\n1,8\n-2,4\n", "line 3: the worker count `-2`"),
        ("p,time\n1,8\n2.5,4\n", "line 3: the worker count `2.5`"),
        ("p,time\n1,8\nnan,4\n", "line 3: the worker count `nan`"),
        ("p,time\n,8\n2,4\n", "line 2: the worker count is missing"),
        (
            "p,time\n#REF!,8\n2,4\n4,2\n",
            "line 2: the worker count `#REF!`",
        ),
        ("p,time\n1,8,25\n2,4,5\n", "line 2: it has 3 cells"),
        ("p,time\n1,8\n\"2,4\n4,2\n", "line 3: a quotation mark"),
    ]);
}

#[test]
fn sizes_in_proportion_to_the_workers_are_weak_scaling() {
    let scaling = |text| read(text).unwrap().series[0].scaling;
    assert_eq!(
        scaling("p,size,time\n1,100,8\n2,200,9\n"),
        Scaling::Weak { alpha: 1.0 }
    );
    assert_eq!(
        scaling("p,size,time\n1,100,8\n2,100,5\n2,200,9\n"),
        Scaling::Strong
    );
}

#[test]
fn the_reading_names_the_columns_the_unit_and_what_was_left_out() {
    let study = read("threads,time (ms)\n1,8\n2,\n4,timeout\n8,2\n").unwrap();
    assert_eq!(
        study.method.readings,
        [
            "t: threads from `threads`; times from `time (ms)` in milliseconds (lower is better); left out line 3 (no value) and line 4 (failed)."
        ]
    );
}

#[test]
fn files_are_series_unless_each_is_one_point() {
    let combined = |texts: [&str; 2]| {
        let studies = ["a", "b"]
            .into_iter()
            .zip(texts)
            .map(|(name, text)| timings::read(name, text.as_bytes(), &Options::default()).unwrap());
        outline(&timings::combine(studies.collect()))
    };
    assert_eq!(
        combined(["p,time\n1,8\n2,4", "p,time\n1,6\n2,3"]),
        "a: 1=8 2=4 | b: 1=6 2=3"
    );
    assert_eq!(combined(["p,time\n1,8\n1,9", "p,time\n2,4"]), "1=8+9 2=4");
}
