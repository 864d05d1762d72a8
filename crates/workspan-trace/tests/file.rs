//! The profile file. The fixture of a released version never changes.

use workspan_dag::folded::SiteKind;
use workspan_trace::file::{Error, read, write};

const VERSION_1: &str = include_str!("fixtures/version-1.workspan");

#[test]
fn version_1_opens_whole() {
    let profile = read(VERSION_1).unwrap();
    assert_eq!(profile.command, "./solve --name 'a\tb' C:\\temp");
    assert_eq!((profile.cpus, profile.costs.steal), (2, 1e-6));
    assert_eq!(
        (profile.timings[0].wall, profile.timings[0].preempted),
        (0.07, 0.005)
    );
    let [alone, wide] = &profile.recordings[..] else {
        panic!("two recordings");
    };
    assert_eq!(
        (alone.workers, wide.workers, wide.merged),
        (Some(1), Some(8), true)
    );
    let total = wide.graph.total().cost();
    assert_eq!(
        [total.work, total.span].map(|time| (time * 1e6).round()),
        [65e3, 23e3]
    );
    assert_eq!(wide.sites[0].place.source, r#"region("solve", || {"#);
    assert_eq!(
        (wide.sites[5].kind, wide.sites[5].place.address),
        (SiteKind::Loop, Some(0x1234))
    );
    assert_eq!((wide.locks[0].held, wide.caveats[0].site), (0.003, Some(5)));
    assert_eq!(write(&profile), VERSION_1);
}

#[test]
fn other_line_endings_are_the_same_profile() {
    let windows = VERSION_1.replace('\n', "\r\n") + "\r\n";
    assert_eq!(read(&windows), read(VERSION_1));
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    for at in 0..VERSION_1.trim_end().len() {
        assert!(read(&VERSION_1[..at]).is_err(), "cut at {at}");
        let mut bytes = VERSION_1.as_bytes().to_vec();
        bytes[at] ^= 1;
        assert!(read(str::from_utf8(&bytes).unwrap()).is_err(), "byte {at}");
    }
}

#[test]
fn a_later_version_asks_for_an_upgrade() {
    let later = VERSION_1.replacen("profile\t1", "profile\t2", 1);
    assert_eq!(read(&later), Err(Error::Newer(2)));
}

#[test]
fn an_index_out_of_range_is_refused_whatever_the_checksum() {
    let mut profile = read(VERSION_1).unwrap();
    profile.recordings[0].contexts[0].site = 1;
    assert_eq!(read(&write(&profile)), Err(Error::Invalid(9)));
}
