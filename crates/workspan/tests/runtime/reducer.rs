use workspan::{Reducer, Scope, for_each, scope, with_reducer};

use crate::support::{fail, on, panic_of, stolen};

fn spell(body: impl FnOnce(&Reducer<'_, String>)) -> String {
    with_reducer(String::new, |left, right| left.push_str(&right), body)
}

#[test]
fn stolen_halves_keep_their_places() {
    let word = on(4, || {
        spell(|word| {
            let put = |letter| move || word.update(|word| word.push(letter));
            put('a')();
            stolen(|| stolen(put('b'), put('c')), || stolen(put('d'), put('e')));
            put('f')();
        })
    });
    assert_eq!(word, "abcdef");
}

#[test]
fn a_task_comes_before_the_rest_of_its_spawner() {
    fn count<'a>(s: &Scope<'a>, list: &'a Reducer<'a, Vec<u32>>, n: u32) {
        if n > 0 {
            s.spawn(move |s| count(s, list, n - 1));
        }
        list.update(|list| list.push(n));
    }
    for workers in [1, 3] {
        let list = on(workers, || {
            with_reducer(Vec::new, Vec::extend, |list| {
                scope(|s| count(s, list, 30_000))
            })
        });
        assert!(list.into_iter().eq(0..=30_000));
    }
}

#[test]
fn reducers_nest() {
    let text = on(3, || {
        spell(|text| {
            for_each(0..20, |_| {
                let word = spell(|word| {
                    scope(|s| {
                        for letter in ['a', 'b'] {
                            s.spawn(move |_| word.update(|word| word.push(letter)));
                            s.spawn(|_| text.update(|text| text.push('-')));
                        }
                    });
                });
                text.update(|text| text.push_str(&word));
            });
        })
    });
    assert_eq!(text, "--ab".repeat(20));
}

#[test]
fn a_panic_leaves_no_view_for_the_next_reducer() {
    for fails in [true, false] {
        let run = || {
            spell(|word| {
                _ = (
                    word.update(|word| word.push('x')),
                    fails.then(|| fail("planned")),
                )
            })
        };
        assert_eq!(
            std::panic::catch_unwind(run).ok().as_deref(),
            (!fails).then_some("x")
        );
    }
    assert_eq!(spell(|_| ()), "");
}

#[test]
fn an_update_with_no_place_in_the_order_is_refused() {
    spell(|word| {
        let update = || word.update(|word| word.push('x'));
        let elsewhere = std::thread::scope(|threads| threads.spawn(|| panic_of(update)).join());
        assert!(elsewhere.unwrap().contains("serial order"));
        let spawn_elsewhere = || {
            scope(|s| std::thread::scope(|threads| _ = threads.spawn(|| s.spawn(|_| update()))));
        };
        assert!(panic_of(spawn_elsewhere).contains("serial order"));
    });
}
