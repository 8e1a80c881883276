//! What a proposal changes: by setting, since an earlier revision, as Terraform, and as calls.

use super::{Page, threads};
use crate::widgets::{
    banner, card, code_diff, each, impact_badge, live, maybe, muted, nothing, select, stack, table, tabs,
};
use leptos::prelude::*;
use poolsmith_core::document::Document;
use poolsmith_core::format::{self, ExportOptions, Format, yaml};
use poolsmith_core::plan::{self, Action, Plan, Step};
use poolsmith_core::rule::Facts;
use poolsmith_core::text::shown;
use poolsmith_core::wire::{Proposal, Revision};
use serde_json::Value;

/// A long value scrolls, but is never cut: a reviewer must be able to read all that is approved.
fn value(value: &Value, class: &'static str) -> AnyView {
    let text = if value == "" { "(empty)".to_owned() } else { shown(value) };
    let is_long = text.len() > 300;
    view! { <div class=if value.is_null() { "muted" } else { class } class:long=is_long tabindex=is_long.then_some("0")>{text}</div> }.into_any()
}

/// With a proposal, each row has its comments and any error that the cloud gave for it.
pub fn changes_table(plan: &Plan, review: Option<(Page, &Proposal)>) -> AnyView {
    let is_new = plan.action == Action::Create;
    let mut rows = Vec::new();
    for change in &plan.changes {
        let mut cells = vec![
            view! { <b>{change.label.clone()}</b><p class="muted small path">{change.path.to_string()}</p> }.into_any(),
        ];
        cells.extend((!is_new).then(|| value(&change.before, "value was")));
        cells.push(value(&change.after, "value"));
        let worse = change.terraform_replaces.then(|| muted("Terraform would replace it."));
        cells.extend((!is_new).then(|| view! { {impact_badge(change.impact, change.impact.label_at(plan.effective.kind, &change.path))}{worse} }.into_any()));
        cells.extend(review.map(|(page, proposal)| threads::opener(page, proposal, &change.path)));
        rows.push(cells);
        let Some((page, proposal)) = review else { continue };
        let blamed = proposal
            .failure
            .as_ref()
            .filter(|failure| failure.path.as_ref().is_some_and(|path| path.overlaps(&change.path)));
        rows.extend(
            blamed.map(|failure| vec![banner("error", "The cloud refused this.", &failure.message, Vec::new())]),
        );
        rows.push(vec![threads::thread(page, proposal, &change.path)]);
    }
    let mut headings = if is_new { vec!["Setting", "Value"] } else { vec!["Setting", "Now", "Proposed", "Effect"] };
    headings.extend(review.map(|_| "(Comments)"));
    table("Changes", &headings, rows)
}

pub fn changes(page: Page, proposal: &Proposal) -> AnyView {
    let mut options = vec![("changes", format!("Changes ({})", proposal.plan.changes.len()))];
    options.extend(
        (proposal.revisions.len() > 1).then(|| ("since", format!("Since revision {}", proposal.revisions.len() - 1))),
    );
    options.extend([("terraform", "Terraform diff".to_owned()), ("calls", "API calls".to_owned())]);
    let proposal = proposal.clone();
    let body = live(move || match page.tab.read().as_str() {
        "since" => untrack(|| since_revision(&proposal)),
        "terraform" => terraform_diff(page, &proposal),
        "calls" => stack(each((1..).zip(&proposal.plan.steps), call)),
        _ if proposal.plan.action == Action::Delete => muted(plan::deletion_warning(&proposal.plan.effective)),
        _ => untrack(|| changes_table(&proposal.plan, Some((page, &proposal)))),
    });
    card(
        "",
        vec![
            tabs(
                "View of the changes",
                options.into_iter().map(|(id, label)| (id.to_owned(), label)).collect(),
                page.tab,
            ),
            body,
        ],
    )
}

fn since_revision(proposal: &Proposal) -> AnyView {
    let Some((latest, earlier)) = proposal.revisions.split_last() else { return nothing() };
    let chosen = RwSignal::new(earlier.len().to_string());
    let options =
        earlier.iter().map(|it| (it.number.to_string(), format!("Revision {} by {}", it.number, it.author))).collect();
    let (latest, earlier, live_pool) = (latest.clone(), earlier.to_vec(), proposal.plan.live.clone());
    let text = move |revision: &Revision| {
        let successor = revision.successor.as_ref().map(|name| format!("# Successor: {name}\n")).unwrap_or_default();
        successor
            + &format::export(
                &plan::merge(live_pool.as_ref(), &revision.document),
                &Facts::default(),
                Format::Poolsmith,
                ExportOptions::default(),
            )
            .text
    };
    let diff = live(move || {
        maybe(
            earlier
                .iter()
                .find(|it| it.number.to_string() == *chosen.read())
                .map(|old| code_diff("Difference between revisions", &text(old), &text(&latest))),
        )
    });
    stack(vec![select("Compare with", options, chosen), diff])
}

fn terraform_diff(page: Page, proposal: &Proposal) -> AnyView {
    let (plan, catalog) = (&proposal.plan, page.site.catalog(proposal.plan.effective.kind.cloud.id));
    let facts = plan.export_facts(catalog.as_deref());
    let text = |pool: Option<&Document>| {
        pool.map(|pool| format::export(pool, &facts, Format::Terraform, ExportOptions::default()).text)
            .unwrap_or_default()
    };
    code_diff(
        "Terraform diff",
        &text(plan.live.as_ref()),
        &text(Some(&plan.effective).filter(|_| plan.action != Action::Delete)),
    )
}

fn call((number, step): (usize, &Step)) -> AnyView {
    let body = (!poolsmith_core::document::is_blank(&step.body))
        .then(|| yaml::to_text(&step.body))
        .map(|text| view! { <div class="code" tabindex="0">{text}</div> });
    view! { <p><b>{format!("{number}. {} ", step.title)}</b><code>{step.call.clone()}</code></p>{body} }.into_any()
}
