//! The page of one draft.

use super::state::Builder;
use super::watch::Now;
use super::{actions, cluster, import, search, section, side, steps, summary};
use crate::reactive::{Derived, effect};
use crate::widgets::{badge, button, each, live, muted, notice, row, text, when};
use crate::{browser, drafts, pages, route};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use poolsmith_core::draft::{Draft, History, PoolDraft};
use poolsmith_core::field::FormStep;
use poolsmith_core::text::{join, quoted};

pub fn shared_page(fragment: &str) -> AnyView {
    match Draft::from_link(fragment) {
        Ok(draft) => {
            route::redirect(&drafts::create(&draft));
            muted("Opening the draft…")
        }
        Err(cause) => pages::message("This link cannot be opened", &cause),
    }
}

pub fn draft_page(id: String) -> AnyView {
    let builder = match drafts::load(&id) {
        Ok(draft) => Builder::open(id, draft),
        Err(cause) => return pages::message("This draft cannot be opened", &cause),
    };
    let keys = window_event_listener(leptos::ev::keydown, move |event| shortcut(builder, &event));
    on_cleanup(move || keys.remove());
    Effect::new(move |earlier: Option<()>| {
        builder.step.track();
        if earlier.is_some() {
            browser::start_at(".form");
        }
    });
    // Another pool has other values, and perhaps other fields, so its form starts afresh.
    let shown =
        Derived::new(move |_| (builder.step.get(), builder.frame.with(|it| (it.kind, it.position, it.clouds.len()))));
    let form = live(move || {
        let (step, ..) = shown.get();
        untrack(|| form(builder, step))
    });
    let importer = import::Importer::new();
    let page = view! {
        <div class="page-head">{heading(builder)}{actions::actions(builder, importer)}</div>
        {when(move || builder.frame.read().clouds.len() > 1, move || pool_tabs(builder))}
        <div class="builder">
            <div class="rail">{search::search(builder)}{steps::steps(builder)}</div>
            <div class="form stack" tabindex="-1" role="group" aria-label=move || builder.step.get().map_or("Summary", FormStep::label)>{form}</div>
            <aside class="side stack" aria-label="Estimates and export">{side::side(builder)}</aside>
        </div>
    };
    import::drop_zone(importer, page.into_any())
}

fn shortcut(builder: Builder, event: &KeyboardEvent) {
    let key = event.key().to_lowercase();
    if !matches!(key.as_str(), "/" | "y" | "z") {
        return;
    }
    let (target, command) = (event_target::<web_sys::Element>(event), event.ctrl_key() || event.meta_key());
    let is_within = |selector: &str| target.closest(selector).is_ok_and(|found| found.is_some());
    match key.as_str() {
        _ if is_within("dialog, .own-undo") => return,
        "/" if !command && !is_within("input:not([type=radio], [type=checkbox]), textarea, select") => {
            browser::focus(".search input")
        }
        "z" if command && !event.shift_key() => builder.travel(History::undo),
        "z" | "y" if command => builder.travel(History::redo),
        _ => return,
    }
    event.prevent_default();
}

fn heading(builder: Builder) -> AnyView {
    let name = |Now { draft, .. }: &Now| {
        let noun = draft.kind().noun();
        match (draft.pool.document.name(), &draft.pool.live) {
            ("", _) => format!("New {noun}"),
            (name, None) => format!("New {noun} {}", quoted(name)),
            (name, Some(_)) => format!("Edit {noun} {}", quoted(name)),
        }
    };
    let title = builder.watch(name);
    let is_inside = builder.watch(|Now { draft, .. }| draft.cluster_of(&draft.pool).is_some());
    // The tab's title is a message to another process, so it waits until the box is left.
    effect(move || {
        builder.settled.track();
        builder.frame.track();
        browser::set_title(&untrack(|| builder.with_now(name)));
    });
    let about = move || match &*builder.facts.read() {
        _ if is_inside.get() => "In the draft's cluster".to_owned(),
        Some(facts) if facts.cluster.is_place() => facts.cluster.connection.clone(),
        Some(facts) => {
            let described = builder.kind.get().advisor.describe_cluster(&facts.context);
            join([&facts.cluster.name].into_iter().chain(&described), " · ")
        }
        None if builder.kind.get().holder.is_some() => "Not connected".to_owned(),
        None => "No live cluster".to_owned(),
    };
    view! { <div class="row"><h1>{text(move || title.get())}</h1>{live(move || badge("", builder.kind.get().cloud.short_name))}<span class="muted">{text(about)}</span></div> }.into_any()
}

fn pool_tabs(builder: Builder) -> AnyView {
    let label = |(index, pool): (usize, &PoolDraft)| match (pool.document.name(), pool.document.kind) {
        (name, kind) if kind.holder.is_some() => format!("{} {} {name}", kind.cloud.short_name, kind.noun()),
        ("", _) => format!("Pool {}", index + 1),
        (name, _) => name.to_owned(),
    };
    let pools = builder.watch(move |now| now.draft.pools().enumerate().map(label).collect::<Vec<_>>());
    let tab = move |(index, label): (usize, String)| {
        let show = move |_| builder.show(index);
        view! { <button type="button" aria-pressed=move || (builder.frame.read().position == index).to_string() on:click=show>{label}</button> }.into_any()
    };
    view! { <div class="tabs pools" role="group" aria-label="Pools of this draft">{live(move || each(pools.get().into_iter().enumerate(), tab).into_any())}</div> }.into_any()
}

fn form(builder: Builder, step: Option<FormStep>) -> AnyView {
    let mut cards = vec![notice(builder.kind.get()), summary::successor(builder)];
    let sections = builder
        .kind
        .get()
        .sections
        .iter()
        .filter(|section| Some(section.step) == step)
        .map(|it| section::section(builder, it));
    match step {
        None => cards.extend(summary::summary(builder)),
        Some(FormStep::Cluster) => cards.extend(cluster::cards(builder).into_iter().chain(sections)),
        Some(_) => cards.extend(sections),
    }
    let all = steps::of_kind(builder.kind.get());
    let at = all.iter().position(|known| *known == step).unwrap_or_default();
    let go = |class, label: String, to| button(class, label, move || route::go(&builder.step_path(to)));
    let back = at.checked_sub(1).and_then(|before| all.get(before)).map(|to| go("", "Back".to_owned(), *to));
    let next = all.get(at + 1).map(|to| go("primary", format!("Next: {}", to.map_or("Summary", FormStep::label)), *to));
    let cluster = builder.draft.with(|draft| draft.cluster_of(&draft.pool).map(|cluster| draft.index_of(cluster)));
    let done = cluster.map(|index| button("", "Back to the cluster", move || builder.show(index)));
    cards.push(view! { <div class="end">{row(done.into_iter().chain(back).chain(next).collect())}</div> }.into_any());
    cards.into_any()
}
