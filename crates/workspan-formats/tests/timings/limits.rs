//! Input past a limit.

use crate::{assert_refusals, read};

#[test]
fn each_limit_is_named() {
    let series: String = (0..10_001)
        .map(|name| format!("s{name},1,8\ns{name},2,4\n"))
        .collect();
    assert_refusals(&[
        (
            &format!("p,time\n1,8{}\n", ",1".repeat(20_000)),
            "16384 columns",
        ),
        (&format!("series,p,time\n{series}"), "10000 series"),
        (&"title\n1,8\n".repeat(10_001), "10000 tables"),
    ]);
}

#[test]
fn deep_nesting_is_refused() {
    let error = read(&"[".repeat(100_000)).unwrap_err();
    assert!(
        format!("{error:?}").contains("recursion limit"),
        "{error:?}"
    );
}
