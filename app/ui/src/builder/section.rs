//! A card of the form: a few fields first, and the rest on request.

use super::control::{control, is_a_plain_box};
use super::state::Builder;
use super::watch::Now;
use crate::reactive::Derived;
use crate::widgets::{each, when};
use leptos::prelude::*;
use poolsmith_core::field::{Field, Section};
use poolsmith_core::text::counted;
use poolsmith_core::wire::Cluster;

#[derive(Clone, Copy, PartialEq)]
enum Showing {
    Never,
    OnRequest,
    Always,
}

fn showing(now: &Now, field: &'static Field) -> Showing {
    let draft = now.draft;
    let (view, pool) = (draft.pool.document.view(), &draft.pool);
    // A live cluster supplies its own target, and the facts that the options stand in for.
    let is_given = |place: &Cluster| place.target.get(field.path.trim_start_matches("target.")).is_some();
    let supplied = match pool.document.kind.holder {
        Some(_) => field.in_target() && (pool.live.is_some() || draft.cluster.as_ref().is_some_and(is_given)),
        None => {
            (draft.cluster.is_some() || draft.cluster_of(pool).is_some()) && !field.in_spec() && field.path != "name"
        }
    };
    let settled = field.in_target() && !(field.free_in_cluster && pool.live.is_none());
    match () {
        () if now.sought == Some(field) || now.findings().any(|(_, mark)| mark.control == Some(field)) => {
            Showing::Always
        }
        () if !view.applies(field) || (supplied && settled) => Showing::Never,
        () if !(field.advanced || supplied) || pool.touched.iter().any(|path| path == field.path) => Showing::Always,
        () if view.differs_from_default(field)
            && pool.live.as_ref().is_none_or(|live| live.view().raw(field) != view.raw(field)) =>
        {
            Showing::Always
        }
        () => Showing::OnRequest,
    }
}

pub fn section(builder: Builder, section: &'static Section) -> AnyView {
    let fields = move || section.fields.iter().copied().filter(|field| field.list_path().is_none());
    let shown = builder.watch(move |now| fields().map(|field| showing(now, field)).collect::<Vec<_>>());
    let count = move |wanted: Showing| shown.read().iter().filter(|showing| **showing == wanted).count();
    let (expanded, more) = (RwSignal::new(false), Derived::new(move |_| count(Showing::OnRequest)));
    let field = move |(index, field): (usize, &'static Field)| {
        when(
            move || {
                shown.read()[index] == Showing::Always || (shown.read()[index] == Showing::OnRequest && expanded.get())
            },
            move || control(builder, field),
        )
    };
    let is_named_by_field = section
        .fields
        .first()
        .is_some_and(|first| first.label == section.title && !first.advanced && first.applies.is_none());
    let toggle = move || {
        let label = move || {
            if expanded.get() { "Fewer settings".to_owned() } else { counted(more.get() as i64, "more setting") }
        };
        view! {
            <button type="button" class="link more" aria-expanded=move || expanded.get().to_string() on:click=move |_| expanded.update(|open| *open = !*open)>
                {label}<span class="unseen">" for "{section.title}</span>
            </button>
        }
        .into_any()
    };
    when(
        move || count(Showing::Never) < fields().count(),
        move || {
            // Neighbouring boxes share a row, and their findings go under the whole of it.
            let all: Vec<_> = fields().enumerate().collect();
            let runs = all.chunk_by(|(_, a), (_, b)| is_a_plain_box(a) && is_a_plain_box(b));
            view! {
                <section class="card section">
                    <h2 class:unseen=is_named_by_field>{section.title}</h2>
                    {each(runs, |run| view! { <div class="fields">{each(run.iter().copied(), field)}</div> }.into_any())}
                    {when(move || more.get() > 0, toggle)}
                </section>
            }
            .into_any()
        },
    )
}
