//! Something that is read from the server, with its loading and failure states.

use super::{banner, button, live};
use crate::api::{self, Answer};
use crate::reactive::Derived;
use crate::site::site;
use gloo_net::http::Method;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Remote {
    /// `None` while the first answer is awaited.
    pub answer: RwSignal<Option<Answer<Value>>>,
    again: Trigger,
    /// Only the answer to the latest question counts.
    turn: StoredValue<u32>,
}

impl Remote {
    /// Reads the route, and again whenever it changes. An empty route reads nothing.
    pub fn new(route: impl Fn() -> String + Send + Sync + 'static) -> Self {
        Self::erased(Box::new(route))
    }

    fn erased(route: Box<dyn Fn() -> String + Send + Sync>) -> Self {
        let (site, remote) =
            (site(), Self { answer: RwSignal::new(None), again: Trigger::new(), turn: StoredValue::new(0) });
        let route = Derived::new(move |_| route());
        Effect::new(move |before: Option<String>| {
            remote.again.track();
            let (route, turn) = (route.get(), remote.next_turn());
            if before.is_some_and(|before| before != route) {
                remote.answer.set(None);
            }
            let wanted = route.clone();
            if !wanted.is_empty() {
                leptos::task::spawn_local(async move {
                    let answer = site.call(Method::GET, &wanted, None).await;
                    if remote.turn.try_get_value() == turn {
                        remote.put(answer);
                    }
                });
            }
            route
        });
        remote
    }

    fn next_turn(self) -> Option<u32> {
        self.turn.try_update_value(|turn| {
            *turn += 1;
            *turn
        })
    }

    /// Redraws only if the answer is new.
    pub fn put(self, answer: Answer<Value>) {
        self.next_turn();
        if self.answer.try_with_untracked(|known| known.as_ref() != Some(&answer)) == Some(true) {
            self.answer.set(Some(answer));
        }
    }

    pub fn reload(self) {
        self.again.notify();
    }

    pub fn value<T: DeserializeOwned>(self) -> Option<T> {
        api::read(self.answer.get()?.ok()?).ok()
    }

    pub fn show<T: DeserializeOwned>(
        self,
        what: &'static str,
        show: impl Fn(T) -> AnyView + Send + Sync + 'static,
    ) -> AnyView {
        self.show_erased(what, Box::new(move |reply| api::read(reply).map(&show)))
    }

    fn show_erased(self, what: &'static str, show: Box<dyn Fn(Value) -> Answer<AnyView> + Send + Sync>) -> AnyView {
        live(move || match self.answer.get().map(|answer| answer.and_then(|reply| untrack(|| show(reply)))) {
            None => view! { <p class="loading" role="status">{format!("Loading {what}…")}</p> }.into_any(),
            Some(Ok(view)) => view,
            Some(Err(problem)) => banner(
                "error",
                &format!("Could not load {what}."),
                &problem.detail,
                vec![button("small", "Try again", move || self.reload())],
            ),
        })
    }
}
