//! The list of proposals.

use super::{Filters, any_of, team_names};
use crate::browser::spelled_time;
use crate::site::site;
use crate::widgets::{
    Remote, card, impact_badge, link, maybe, muted, page_head, plain, select, stack, state_badge, table, tabs,
    text_input,
};
use leptos::prelude::*;
use poolsmith_core::kind;
use poolsmith_core::wire::{ProposalPage, ProposalSummary, State, name_of};

pub fn proposals() -> AnyView {
    let (route, filters) = (site().route, Filters::new(["view", "text", "state", "team"]));
    let [which, text, state, team] = filters.values;
    let line = |it: ProposalSummary| {
        let title = view! { {link(&format!("/proposals/{}", it.id), format!("#{} {}", it.id, it.title))}{muted(format!("{} {} · {}", name_of(it.action), it.pool, if kind::named(&it.kind).is_some_and(|kind| kind.holder.is_some()) { &it.kind } else { &it.cluster }))} };
        vec![
            title.into_any(),
            state_badge(it.state),
            maybe(it.impact.map(|impact| impact_badge(impact, impact.label()))),
            plain(it.author),
            plain(spelled_time(it.updated_at)),
        ]
    };
    let remote = Remote::new(move || {
        format!("proposals{}", filters.page_query(route))
            .replace("view=inbox", "inbox=true")
            .replace("view=mine", "mine=true")
    });
    let list = remote.show("the proposals", move |page: ProposalPage| match page.items {
        items if !items.is_empty() => stack(vec![table("Proposals", &["Proposal", "State", "Effect", "Author", "Updated"], items.into_iter().map(line).collect()), filters.paging(page.next)]),
        _ if *which.read() == "inbox" => muted("Nothing waits for you."),
        _ => view! { <p class="muted">"No proposal matches. "{link("/", "Build a pool")}", or change one under "{link("/clusters", "Clusters")}"."</p> }.into_any(),
    });
    let views = [("", "All"), ("inbox", "Waiting for me"), ("mine", "Mine")]
        .map(|(id, label)| (id.to_owned(), label.to_owned()));
    let controls = view! {
        <div class="filters">
            <div class="grow">{text_input("Title or pool", "search", text)}</div>
            {select("State", any_of("Any", State::ALL.map(|state| state.name().to_owned())), state)}{select("Team", any_of("Any", team_names()), team)}
        </div>
    };
    view! { {page_head("Proposals", Vec::new(), Vec::new())}{card("", vec![tabs("Which proposals", views.into(), which), controls.into_any(), list])} }.into_any()
}
