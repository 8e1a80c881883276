//! Modal dialogs, and forms that send something to the server.

use super::{banner, button, each, finding_card, live, maybe, stack, when};
use crate::api::{self, Answer};
use crate::reactive::effect;
use crate::site::{Site, site};
use gloo_net::http::Method;
use leptos::html::Dialog;
use leptos::prelude::*;
use poolsmith_core::wire::Problem;
use serde_json::Value;

/// The browser's own dialog, which holds the focus and gives it back.
pub fn dialog(
    title: impl Into<String>,
    open: RwSignal<bool>,
    body: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    erased(title.into(), open, when(move || open.get(), body))
}

fn erased(title: String, open: RwSignal<bool>, body: AnyView) -> AnyView {
    let node = NodeRef::<Dialog>::new();
    effect(move || match (node.get(), open.get()) {
        (Some(node), true) => request_animation_frame(move || drop(node.show_modal())),
        (Some(node), false) => node.close(),
        _ => {}
    });
    view! { <dialog node_ref=node aria-label=title.clone() on:close=move |_| open.set(false)><h2>{title.clone()}</h2>{body}</dialog> }.into_any()
}

/// The state of one request that a person starts.
#[derive(Clone, Copy)]
pub struct Form {
    site: Site,
    busy: RwSignal<bool>,
    pub problem: RwSignal<Option<Problem>>,
}

impl Form {
    pub fn new() -> Self {
        Self { site: site(), busy: RwSignal::new(false), problem: RwSignal::new(None) }
    }

    pub fn refuse(self, detail: &str) {
        self.problem.set(Some(api::problem(422, detail)));
    }

    /// A second click while the first is under way does nothing.
    pub fn send(self, method: Method, route: String, body: Value, done: impl FnOnce(Value) -> Answer<()> + 'static) {
        self.send_erased(method, route, body, Box::new(done));
    }

    fn send_erased(self, method: Method, route: String, body: Value, done: Box<dyn FnOnce(Value) -> Answer<()>>) {
        if self.busy.try_update(|busy| std::mem::replace(busy, true)) != Some(false) {
            return;
        }
        leptos::task::spawn_local(async move {
            let answer = self.site.call(method, &route, Some(body).filter(|body| !body.is_null())).await;
            // The page may be gone by now.
            if self.busy.try_set(false).is_none() {
                self.problem.try_set(answer.and_then(done).err());
            }
        });
    }

    pub fn failure(self) -> AnyView {
        let told = move |problem: Problem| match problem.findings.is_empty() {
            true => banner("error", &problem.detail, "", Vec::new()),
            false => stack(each(problem.findings.iter().filter(|finding| finding.is_error()), |finding| {
                finding_card(finding, Vec::new())
            })),
        };
        view! { <div role="alert">{live(move || maybe(self.problem.get().map(told)))}</div> }.into_any()
    }

    /// `closes` adds a button that closes that dialog.
    pub fn view(
        self,
        fields: Vec<AnyView>,
        (class, label): (&'static str, &str),
        closes: Option<RwSignal<bool>>,
        submit: impl Fn() + 'static,
    ) -> AnyView {
        self.view_erased(fields, (class, label.to_owned()), closes, Box::new(submit))
    }

    fn view_erased(
        self,
        fields: Vec<AnyView>,
        (class, label): (&'static str, String),
        closes: Option<RwSignal<bool>>,
        submit: Box<dyn Fn()>,
    ) -> AnyView {
        view! {
            <form class="stack" on:submit=move |event| { event.prevent_default(); submit() }>
                {fields}
                {self.failure()}
                <div class="row" class:end=closes.is_some()>
                    {closes.map(|open| button("", "Cancel", move || open.set(false)))}
                    <button class=class aria-busy=move || self.busy.get().to_string()>{label}</button>
                </div>
            </form>
        }
        .into_any()
    }
}
