//! Small parts that several pages use.

mod code;
mod code_lines;
mod controls;
mod dialog;
mod figures;
mod findings;
mod remote;

pub use code::{code, code_diff, file_buttons, losses};
pub use controls::{
    button, card, checkbox, disclosure, labelled, page_head, select, table, tabs, text_area, text_input,
};
pub use dialog::{Form, dialog};
pub use figures::{address_bar, address_plan, badge, bar, figure, impact_badge, impact_tone, state_badge};
pub use findings::{banner, checks, finding_card, notice};
pub use remote::Remote;

use crate::reactive::Derived;
use leptos::prelude::*;

/// A list of views of one erased type, which keeps the module small.
pub fn each<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> AnyView) -> Vec<AnyView> {
    items.into_iter().map(show).collect()
}

pub fn muted(text: impl Into<String>) -> AnyView {
    view! { <p class="muted">{text.into()}</p> }.into_any()
}

pub fn plain(text: impl Into<String>) -> AnyView {
    text.into().into_any()
}

/// One text node, changed in place. Drawing its element again would cost the browser a fresh style and layout.
pub fn text(read: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    fn erased(read: Box<dyn Fn() -> String + Send + Sync>) -> AnyView {
        (move || read()).into_any()
    }
    erased(Box::new(read))
}

pub fn link(path: &str, text: impl Into<String>) -> AnyView {
    view! { <a href=format!("#{path}")>{text.into()}</a> }.into_any()
}

/// Side by side, wrapping.
pub fn row(parts: Vec<AnyView>) -> AnyView {
    view! { <div class="row">{parts}</div> }.into_any()
}

/// One under another.
pub fn stack(parts: Vec<AnyView>) -> AnyView {
    view! { <div class="stack">{parts}</div> }.into_any()
}

/// Drawn again whenever a signal that it reads changes.
pub fn live(show: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(show: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        // A fresh key makes new elements; patching old ones in place would keep their focus and their typed text.
        let drawn = std::sync::atomic::AtomicU32::new(0);
        (move || {
            let key = drawn.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            leptos::tachys::view::keyed::keyed([(key, show())], |(key, _)| *key, |_, (_, view)| (|_| (), view))
        })
        .into_any()
    }
    erased(Box::new(show))
}

/// Drawn once each time that the condition turns true.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    show: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased(condition: Box<dyn Fn() -> bool + Send + Sync>, show: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        let holds = Derived::new(move |_| condition());
        live(move || if holds.get() { untrack(&show) } else { nothing() })
    }
    erased(Box::new(condition), Box::new(show))
}

/// One view for each index, kept while the count allows it.
pub fn repeat(count: Derived<usize>, show: impl Fn(usize) -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(count: Derived<usize>, show: std::sync::Arc<dyn Fn(usize) -> AnyView + Send + Sync>) -> AnyView {
        view! { <For each=move || 0..count.get() key=|index| *index children=move |index| untrack(|| show(index)) /> }
            .into_any()
    }
    erased(count, std::sync::Arc::new(show))
}

pub fn nothing() -> AnyView {
    ().into_any()
}

pub fn maybe(view: Option<AnyView>) -> AnyView {
    view.unwrap_or_else(nothing)
}
