//! Comments: a thread on each setting, and one on the whole.

use super::Page;
use crate::browser::{self, spelled_time};
use crate::widgets::{Form, badge, button, card, each, maybe, muted, row, stack, text_area, when};
use leptos::prelude::*;
use poolsmith_core::document::Path;
use poolsmith_core::text::counted;
use poolsmith_core::wire::{Comment, Move, Proposal};
use serde_json::json;

fn on<'a>(proposal: &'a Proposal, path: Option<&'a Path>) -> impl Iterator<Item = &'a Comment> {
    proposal.comments.iter().filter(move |comment| comment.path.as_ref() == path)
}

fn comment(comment: &Comment) -> AnyView {
    let when = format!(" on revision {}, {}", comment.revision, spelled_time(comment.at));
    view! { <div><b>{comment.author.clone()}</b><span class="muted small">{when}</span><p class="prose">{comment.body.clone()}</p></div> }.into_any()
}

pub fn opener(page: Page, proposal: &Proposal, path: &Path) -> AnyView {
    let (count, own) = (on(proposal, Some(path)).count() as i64, path.clone());
    let label = if count == 0 { "Comment".to_owned() } else { counted(count, "comment") };
    let open = move |_| {
        page.commenting_on.set(Some(own.clone()));
        browser::focus("table textarea");
    };
    maybe(proposal.moves.contains(&Move::Comment).then(|| view! { <button type="button" class="link" aria-label=format!("{label} on {path}") on:click=open>{label.clone()}</button> }.into_any()))
}

fn writing(page: Page, path: Option<Path>, label: &str, text: RwSignal<String>) -> AnyView {
    let form = Form::new();
    form.view(vec![text_area(label, text)], ("small", "Add the comment"), None, move || {
        page.send(form, "comments", json!({ "body": text.get_untracked(), "path": path }), move || {
            text.set(String::new());
            page.commenting_on.set(None);
        });
    })
}

pub fn thread(page: Page, proposal: &Proposal, path: &Path) -> AnyView {
    let mut parts = each(on(proposal, Some(path)), comment);
    let (own, may_comment) = (StoredValue::new(path.clone()), proposal.moves.contains(&Move::Comment));
    if let Some(resolved) = on(proposal, Some(path)).last().map(|last| last.resolved) {
        let toggle =
            move || page.send(page.form, "resolve", json!({ "path": own.get_value(), "resolved": !resolved }), || ());
        let toggle = may_comment.then(|| button("small", if resolved { "Reopen" } else { "Resolve" }, toggle));
        parts.push(row(resolved.then(|| badge("good", "resolved")).into_iter().chain(toggle).collect()));
    }
    let is_open = move || page.commenting_on.read().as_ref() == Some(&*own.read_value());
    parts.push(when(is_open, move || writing(page, Some(own.get_value()), "Your comment on this setting", page.reply)));
    stack(parts)
}

/// Also holds the threads of settings that the latest revision no longer changes.
pub fn discussion(page: Page, proposal: &Proposal) -> AnyView {
    let mut earlier: Vec<&Path> = Vec::new();
    for path in proposal.comments.iter().filter_map(|comment| comment.path.as_ref()) {
        let is_shown = earlier.contains(&path) || proposal.plan.changes.iter().any(|change| change.path == *path);
        earlier.extend((!is_shown).then_some(path));
    }
    let mut parts = each(earlier, |path| {
        stack(vec![muted(format!("On {path}, which is no longer changed:")), thread(page, proposal, path)])
    });
    parts.extend(on(proposal, None).map(comment));
    parts.extend(proposal.moves.contains(&Move::Comment).then(|| writing(page, None, "Your comment", page.remark)));
    parts.extend(parts.is_empty().then(|| muted("Nobody has commented.")));
    card("Discussion", parts)
}
