//! The audit log.

use super::{Filters, any_of, team_names};
use crate::browser::spelled_time;
use crate::site::site;
use crate::widgets::{Remote, card, link, maybe, muted, page_head, plain, select, stack, table, text_input};
use leptos::prelude::*;
use poolsmith_core::text::shortened;
use poolsmith_core::wire::{AuditEntry, AuditPage};

pub fn audit() -> AnyView {
    let (route, filters) = (site().route, Filters::new(["actor", "action", "team", "proposal"]));
    let [actor, action, team, proposal] = filters.values;
    let download = move |format: &'static str, label: &'static str| {
        view! { <a class="button" download="" href=move || format!("api/v1/audit/{format}{}", filters.query(String::new()))>{label}</a> }.into_any()
    };
    let line = |entry: AuditEntry| {
        let proposal = maybe(entry.proposal.map(|id| link(&format!("/proposals/{id}"), format!("#{id}"))));
        vec![
            plain(spelled_time(entry.at)),
            plain(entry.actor),
            view! { <code>{entry.action}</code> }.into_any(),
            plain(entry.team),
            proposal,
            muted(shortened(&entry.detail, 300)),
        ]
    };
    let list = Remote::new(move || format!("audit{}", filters.page_query(route))).show(
        "the audit log",
        move |page: AuditPage| match page.items {
            items if items.is_empty() => muted("No entry matches."),
            items => stack(vec![
                table(
                    "Audit log",
                    &["When", "Who", "What", "Team", "Proposal", "Detail"],
                    items.into_iter().map(line).collect(),
                ),
                filters.paging(page.next),
            ]),
        },
    );
    let controls = view! {
        <div class="filters">
            {text_input("Who", "search", actor)}{text_input("What", "search", action)}
            {select("Team", any_of("Any", team_names()), team)}{text_input("Proposal", "number", proposal)}
        </div>
    };
    view! { {page_head("Audit", Vec::new(), vec![download("csv", "Save as CSV"), download("jsonl", "Save as JSON Lines")])}{card("", vec![controls.into_any(), list])} }.into_any()
}
