//! The unit of time in a name or a caption.

use super::Name;
use super::words::{is_in, is_time_word};
use crate::duration::Unit;

impl Name {
    /// The unit of time in a column's name. Outside brackets, `min` is read as a minimum.
    pub fn unit(&self) -> Option<Unit> {
        if self.bracketed.contains(':') {
            return None;
        }
        let plain = |word: &&String| !is_in("m h d min day", word);
        // As in `milli seconds`, a word in brackets may be only half of the unit.
        let first = self
            .bracketed
            .split(['/', ' ', ',', '.', '-'])
            .find_map(|word| Unit::named(word).filter(|_| self.has(word)));
        let spelled = || {
            self.words
                .iter()
                .filter(plain)
                .find_map(|word| Unit::named(word))
        };
        // After a word for time, even a letter is a unit: `time_h`.
        let last = || match self.words.as_slice() {
            [.., before, last] if is_time_word(before) || is_in("in per", before) => {
                Unit::named(last)
            }
            _ => None,
        };
        first.or_else(spelled).or_else(last)
    }

    /// The unit that a caption states, as opposed to one that it happens to mention.
    pub fn stated_unit(&self) -> Option<Unit> {
        let is_about_units = self.has_time_word() || self.has("unit units");
        let stated = |[before, word]: &[String; 2]| {
            let is_last = self.words.last() == Some(word);
            // Not `in MS Excel`, nor `time H 100`.
            let states = match before.as_str() {
                "in" => is_about_units || is_last || word.len() > 2,
                _ => (is_time_word(before) || is_in("unit units", before)) && is_last,
            };
            Unit::named(word).filter(|_| states)
        };
        let in_words = self.words.array_windows().find_map(stated);
        in_words.or_else(|| Unit::named(&self.bracketed).filter(|&unit| unit != Unit::Days))
    }

    /// The unit that the nearest lines of a caption state, or a further one that speaks of times.
    pub fn unit_of_caption(caption: &[String]) -> Option<Unit> {
        let lines = caption.iter().rev().map(|line| Self::new(line));
        lines
            .enumerate()
            .filter(|(distance, line)| {
                *distance < 2 || line.has_time_word() || line.has("unit units")
            })
            .find_map(|(_, line)| line.stated_unit())
    }

    /// Whether it gives a unit that is not known, as `(10^-3 s)` and `(cycles)` do.
    pub fn has_strange_unit(&self) -> bool {
        let scaled = self.bracketed.contains("10") || self.bracketed.contains("1e");
        // Under `min.sec`, 8.30 is eight and a half minutes.
        let paired = self.bracketed.split('.').filter_map(Unit::named).count() > 1;
        scaled && self.unit().is_some()
            || paired
            || self.has("jiffies cycles ticks gcycles ps \u{fffd}s \u{fffd}sec")
    }

    /// Whether `14:10` under this name is hours and minutes.
    pub fn is_hours_and_minutes(&self) -> bool {
        self.has("h hh hr hrs hours") && !self.has("s ss sec seconds")
    }
}
