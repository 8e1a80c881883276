//! The pages that need the server.

mod account;
mod admin;
mod audit;
mod clusters;
mod proposal;
mod proposals;
mod sign_in;

pub use account::account;
pub use admin::admin;
pub use audit::audit;
pub use clusters::clusters;
pub use proposal::{changes_table, proposal};
pub use proposals::proposals;
pub use sign_in::{activation, return_to, sign_in, signed_in};

use crate::reactive::effect;
use crate::route::{self, Route};
use crate::site::site;
use crate::widgets::{button, card, link, muted, page_head, row};
use leptos::prelude::*;

pub fn message(title: &str, text: &str) -> AnyView {
    column(vec![page_head(title, Vec::new(), Vec::new()), card("", vec![muted(text), link("/", "Build a pool")])])
}

fn column(parts: Vec<AnyView>) -> AnyView {
    view! { <div class="column stack">{parts}</div> }.into_any()
}

/// A list's filters. They live in the address, so that a list can be linked to and gone back to.
#[derive(Clone, Copy)]
struct Filters<const N: usize> {
    names: [&'static str; N],
    values: [RwSignal<String>; N],
}

impl<const N: usize> Filters<N> {
    fn new(names: [&'static str; N]) -> Self {
        let (route, page) = (site().route, Route::current().segment(0).to_owned());
        let filters = Self { names, values: names.map(|name| RwSignal::new(route.read_untracked().parameter(name))) };
        effect(move || {
            for (name, value) in names.into_iter().zip(filters.values) {
                let wanted = route.read().parameter(name);
                value.maybe_update(|value| std::mem::replace(value, wanted.clone()) != wanted);
            }
        });
        effect(move || {
            let (query, now) = (filters.query(String::new()), Route::current());
            if now.segments == [page.as_str()]
                && names.into_iter().zip(filters.values).any(|(name, value)| now.parameter(name) != *value.read())
            {
                route::redirect(&format!("/{page}{query}"));
            }
        });
        filters
    }

    fn query(self, before: String) -> String {
        route::query(
            &self
                .names
                .into_iter()
                .zip(self.values.map(|value| value.get()))
                .chain([("before", before)])
                .collect::<Vec<_>>(),
        )
    }

    /// The query for the page of the list that the address names.
    fn page_query(self, route: RwSignal<Route>) -> String {
        let route = route.read();
        route::query(
            &self.names.into_iter().chain(["before"]).map(|name| (name, route.parameter(name))).collect::<Vec<_>>(),
        )
    }

    fn paging(self, next: Option<i64>) -> AnyView {
        let go = move |before: String| {
            route::go(&format!("/{}{}", Route::current().segment(0), untrack(|| self.query(before))))
        };
        let newest = (!Route::current().parameter("before").is_empty())
            .then(|| button("small", "Newest", move || go(String::new())));
        row(newest.into_iter().chain(next.map(|next| button("small", "Older", move || go(next.to_string())))).collect())
    }
}

fn any_of(any: &str, values: impl IntoIterator<Item = String>) -> Vec<(String, String)> {
    [(String::new(), any.to_owned())]
        .into_iter()
        .chain(values.into_iter().map(|value| (value.clone(), value)))
        .collect()
}

fn team_names() -> Vec<String> {
    site().session().into_iter().flat_map(|session| session.teams).map(|team| team.name).collect()
}
