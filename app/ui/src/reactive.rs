//! Memos and effects whose machinery is compiled once, not for each closure. That keeps the WASM small.

use leptos::prelude::*;
use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

pub type Erased = Arc<dyn Any + Send + Sync>;
type Compute = Box<dyn Fn(Option<&Erased>) -> Erased + Send + Sync>;

/// Reads as a [`Memo`] does.
pub struct Derived<T>(Memo<Erased>, PhantomData<fn() -> T>);

impl<T: PartialEq + Send + Sync + 'static> Derived<T> {
    pub fn new(compute: impl Fn(Option<&T>) -> T + Send + Sync + 'static) -> Self {
        let erased =
            move |before: Option<&Erased>| unless_same(before, compute(before.and_then(|it| it.downcast_ref())));
        Self(memo(Box::new(erased)), PhantomData)
    }

    /// Follows a signal that holds a `T`.
    pub fn of_erased(signal: ArcRwSignal<Erased>) -> Self {
        Self(following(signal), PhantomData)
    }

    /// The same value, a moment later. Leptos visits all that depends on a memo whenever a source may have changed;
    /// what depends on this one is left alone until the value has.
    #[must_use]
    pub fn shielded(self) -> Self {
        Self(shielded(self.0), PhantomData)
    }
}

#[inline(never)]
fn memo(compute: Compute) -> Memo<Erased> {
    Memo::new_with_compare(compute, |old, new| old.zip(new).is_none_or(|(old, new)| !Arc::ptr_eq(old, new)))
}

fn shielded(source: Memo<Erased>) -> Memo<Erased> {
    let copy = ArcRwSignal::new(source.get_untracked());
    let memo = following(copy.clone());
    effect(move || put(&copy, source.get()));
    memo
}

#[inline(never)]
fn following(signal: ArcRwSignal<Erased>) -> Memo<Erased> {
    memo(Box::new(move |_| signal.get()))
}

/// The old allocation if the value is equal, so that a change is told by the address alone.
pub fn unless_same<T: PartialEq + Send + Sync + 'static>(before: Option<&Erased>, new: T) -> Erased {
    before.filter(|before| before.downcast_ref() == Some(&new)).cloned().unwrap_or_else(|| Arc::new(new))
}

/// Notifies only of a change.
pub fn put(signal: &ArcRwSignal<Erased>, value: Erased) {
    signal.maybe_update(|held| !Arc::ptr_eq(&std::mem::replace(held, value), held));
}

#[inline(never)]
fn current(memo: Memo<Erased>) -> Option<Erased> {
    memo.try_get_untracked()
}

impl<T> Clone for Derived<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Derived<T> {}

impl<T> DefinedAt for Derived<T> {
    fn defined_at(&self) -> Option<&'static std::panic::Location<'static>> {
        self.0.defined_at()
    }
}

impl<T> Track for Derived<T> {
    fn track(&self) {
        self.0.track();
    }
}

impl<T: Send + Sync + 'static> ReadUntracked for Derived<T> {
    type Value = Guard<T>;

    fn try_read_untracked(&self) -> Option<Guard<T>> {
        current(self.0)?.downcast().ok().map(Guard)
    }
}

/// Not a bare `Arc`, whose own `clone` and `as_ref` would hide the value's.
pub struct Guard<T>(Arc<T>);

impl<T> std::ops::Deref for Guard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Runs now, and again whenever a signal that it reads changes.
pub fn effect(run: impl FnMut() + 'static) {
    fn erased(run: Box<dyn FnMut()>) {
        Effect::new(run);
    }
    erased(Box::new(run));
}
