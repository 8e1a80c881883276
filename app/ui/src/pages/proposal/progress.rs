//! An apply as it runs, and how it ended.

use super::Page;
use crate::widgets::{Form, banner, button, card, each, link, muted, nothing, text_input};
use leptos::prelude::*;
use poolsmith_core::plan::Step;
use poolsmith_core::text::quoted;
use poolsmith_core::wire::{Move, Proposal, REPLACEMENT_WARNING, State};
use serde_json::json;

pub fn progress(page: Page, proposal: &Proposal) -> AnyView {
    let state = proposal.summary.state;
    let outcome = match (state, &proposal.failure) {
        (State::Applying, _) if proposal.awaits_confirmation => confirmation(page, proposal),
        (State::Applying, _) => muted(
            proposal
                .history
                .last()
                .filter(|entry| entry.action == "cloud.call")
                .map_or("Reading the cloud, and checking the plan again.", |entry| &entry.detail),
        ),
        (State::Applied, _) => {
            banner("good", "Applied. The cloud reads back as planned.", "", vec![link("/clusters", "See the cluster")])
        }
        (State::Failed | State::OutcomeUnknown, Some(failure)) => {
            let title =
                if state == State::Failed { "The apply failed." } else { "It is not known how the apply ended." };
            banner(if state == State::Failed { "error" } else { "warning" }, title, &failure.to_string(), Vec::new())
        }
        _ => return nothing(),
    };
    let step = |(index, step): (usize, &Step)| {
        let (class, word) = match index.cmp(&proposal.steps_done) {
            std::cmp::Ordering::Less => ("passed", "done"),
            std::cmp::Ordering::Equal if state == State::Applying && !proposal.awaits_confirmation => {
                ("loading", "under way")
            }
            _ => ("muted", "not done"),
        };
        view! { <li class=class>{step.title.clone()}<span class="unseen">": "{word}</span></li> }.into_any()
    };
    card(
        "Progress",
        vec![view! { <ol class="plain">{each(proposal.plan.steps.iter().enumerate(), step)}</ol> }.into_any(), outcome],
    )
}

fn confirmation(page: Page, proposal: &Proposal) -> AnyView {
    let (old, digest) = (&proposal.summary.pool, StoredValue::new(proposal.summary.digest.clone()));
    let (form, typed) = (Form::new(), RwSignal::new(String::new()));
    let answer = move |delete: Option<String>| {
        page.send(form, "confirm", json!({ "digest": digest.get_value(), "delete": delete }), || ())
    };
    let mut actions = Vec::new();
    if proposal.moves.contains(&Move::Confirm) {
        let name = text_input(format!("Type {old} to delete it"), "text", typed);
        actions.push(form.view(vec![name], ("danger", "Delete the old pool"), None, move || {
            answer(Some(typed.read_untracked().trim().to_owned()))
        }));
        actions.push(button("", "Keep both pools", move || answer(None)));
    }
    banner(
        "warning",
        &format!("The successor is healthy. {} goes once a person confirms.", quoted(old)),
        REPLACEMENT_WARNING,
        actions,
    )
}
