//! The views of reducers, kept in the order of the serial program.
//!
//! A thread updates the last of its views. A thief begins with none, and its views are appended at
//! the join, so a join that is not stolen costs nothing. A scope's task comes *before* its
//! spawner's later updates though it runs after them, so a spawn leaves a [`Gap`] for the task's
//! views. The scope's sync closes its gaps, and neighbouring views of one reducer are combined.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use super::sync::thread_local;

// It has no destructor, or a wait in another thread-local's destructor would unwind past its thief.
#[cfg(not(loom))]
thread_local!(static CURRENT: ManuallyDrop<Cell<Views>> = const { ManuallyDrop::new(Cell::new(Views(None))) });
#[cfg(loom)]
thread_local!(static CURRENT: ManuallyDrop<Cell<Views>> = ManuallyDrop::default());

#[derive(Default)]
#[expect(
    clippy::box_collection,
    reason = "every update moves it out and back, so it is one word"
)]
pub(crate) struct Views(Option<Box<Vec<Piece>>>);

enum Piece {
    View(Key, Box<dyn AnyView>),
    Gap(Gap),
}

/// Tells live reducers apart: one's address, and the type of its views.
#[derive(Clone, Copy, PartialEq)]
struct Key(usize, TypeId);

impl Key {
    #[inline]
    fn of<T: 'static>(reducer: usize) -> Self {
        Self(reducer, TypeId::of::<View<T>>())
    }
}

pub(crate) struct View<T> {
    pub(crate) value: T,
    pub(crate) combine: fn(&mut T, T),
}

trait AnyView: Any + Send {
    fn absorb(&mut self, later: Box<dyn AnyView>);
}

impl<T: Send + 'static> AnyView for View<T> {
    fn absorb(&mut self, later: Box<dyn AnyView>) {
        (self.combine)(&mut self.value, into_value(later));
    }
}

fn into_value<T: 'static>(view: Box<dyn AnyView>) -> T {
    let view: Box<dyn Any> = view;
    view.downcast::<View<T>>().expect("one type a key").value
}

/// The place of a task's views, which it fills when it ends.
#[derive(Clone, Default)]
pub(crate) struct Gap(Arc<Mutex<Option<Views>>>);

impl Gap {
    /// Leaves a gap after this thread's views.
    pub(crate) fn leave() -> Self {
        let gap = Self::default();
        edit(|views| views.pieces().push(Piece::Gap(gap.clone())));
        gap
    }

    pub(crate) fn fill(self, views: Views) {
        self.replace(Some(views));
    }

    fn replace(&self, views: Option<Views>) -> Option<Views> {
        let mut content = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut content, views)
    }
}

impl Views {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |pieces| pieces.len())
    }

    fn pieces(&mut self) -> &mut Vec<Piece> {
        self.0.get_or_insert_default()
    }

    fn into_pieces(self) -> Vec<Piece> {
        self.0.map(|pieces| *pieces).unwrap_or_default()
    }

    #[cold]
    fn begin(&mut self, key: Key, view: impl AnyView) -> &mut dyn AnyView {
        self.pieces().push(Piece::View(key, Box::new(view)));
        self.last(key).expect("the view just pushed")
    }

    /// The view of `key` that no gap follows.
    #[inline]
    fn last(&mut self, key: Key) -> Option<&mut dyn AnyView> {
        let views = self
            .0
            .as_mut()?
            .iter_mut()
            .rev()
            .map_while(|piece| match piece {
                Piece::View(key, view) => Some((*key, view)),
                Piece::Gap(_) => None,
            });
        { views }.find_map(|(other, view)| (other == key).then_some(&mut **view))
    }

    /// Appends `pieces`, with the content of each filled gap in its place.
    fn extend(&mut self, pieces: Vec<Piece>) {
        // Tasks that spawn tasks nest gaps without limit, so this does not recurse.
        let mut stack = vec![pieces.into_iter()];
        while let Some(pieces) = stack.last_mut() {
            match pieces.next() {
                None => _ = stack.pop(),
                Some(Piece::View(key, view)) => match self.last(key) {
                    Some(earlier) => earlier.absorb(view),
                    None => self.pieces().push(Piece::View(key, view)),
                },
                Some(Piece::Gap(gap)) => match gap.replace(None) {
                    Some(views) => stack.push(views.into_pieces().into_iter()),
                    None => self.pieces().push(Piece::Gap(gap)),
                },
            }
        }
    }
}

#[inline]
fn replace(views: Views) -> Views {
    // Unlike `with`, this is inlined into the caller's crate.
    (CURRENT.try_with(|current| current.replace(views))).expect("no destructor")
}

/// Lends this thread's views to `action`. That runs the user's code, which may make more.
#[inline]
fn edit<R>(action: impl FnOnce(&mut Views) -> R) -> R {
    struct Lent(Views);
    impl Drop for Lent {
        #[inline]
        fn drop(&mut self) {
            append(replace(std::mem::take(&mut self.0)));
        }
    }
    action(&mut Lent(replace(Views::default())).0)
}

/// Runs `action`, which must not unwind, with views of its own, and returns those too.
pub(crate) fn apart<R>(action: impl FnOnce() -> R) -> (R, Views) {
    let outer = replace(Views::default());
    (action(), replace(outer))
}

#[inline]
pub(crate) fn append(later: Views) {
    #[cold]
    fn append_some(later: Views) {
        edit(|views| views.extend(later.into_pieces()));
    }
    if later.0.is_some() {
        append_some(later);
    }
}

/// How many pieces this thread has. Those before a mark never move while it is in use.
pub(crate) fn mark() -> usize {
    edit(|views| views.len())
}

/// Closes the gaps since `mark` whose tasks have ended.
pub(crate) fn close_gaps(mark: usize) {
    edit(|views| {
        if views.len() > mark {
            let later = views.pieces().split_off(mark);
            views.extend(later);
        }
    });
}

/// Calls `action` on the current view of `reducer`, which `create` makes if there is none.
#[inline]
pub(crate) fn update<T: Send + 'static, R>(
    reducer: usize,
    create: impl FnOnce() -> View<T>,
    action: impl FnOnce(&mut T) -> R,
) -> R {
    let key = Key::of::<T>(reducer);
    edit(|views| {
        let view = match views.last(key) {
            Some(view) => view,
            None => views.begin(key, create()),
        };
        // SAFETY: views are only made above, each under a key that holds its type. A checked
        // downcast would be a virtual call in every update.
        action(unsafe { &mut (*ptr::from_mut(view).cast::<View<T>>()).value })
    })
}

/// Removes the views of `reducer`, which all come after `mark`, and returns them in order.
pub(crate) fn remove<T: 'static>(reducer: usize, mark: usize) -> Vec<T> {
    let key = Key::of::<T>(reducer);
    let is_wanted = |piece: &mut Piece| matches!(piece, Piece::View(other, _) if *other == key);
    edit(|views| {
        let values = (views.pieces().extract_if(mark.., is_wanted))
            .filter_map(|piece| match piece {
                Piece::View(_, view) => Some(into_value(view)),
                Piece::Gap(_) => None,
            })
            .collect();
        // Nothing frees the list when its thread ends.
        if views.is_empty() {
            *views = Views::default();
        }
        values
    })
}
