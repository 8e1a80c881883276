//! The buttons at the head of the form.

use super::state::Builder;
use super::{import, propose};
use crate::reactive::Derived;
use crate::site::Server;
use crate::widgets::{button, when};
use leptos::prelude::*;
use poolsmith_core::draft::{Draft, History};
use poolsmith_core::text::listed;

pub fn actions(builder: Builder, importer: import::Importer) -> AnyView {
    let travel = move |label: &'static str, possible: fn(&History) -> bool, go: fn(&mut History, &mut Draft)| {
        let possible = Derived::new(move |_| possible(&builder.history.read()));
        view! { <button type="button" class="quiet" aria-disabled=move || (!possible.get()).to_string() on:click=move |_| builder.travel(go)>{label}</button> }.into_any()
    };
    let share = move || {
        let (fragment, left_out) = builder.draft.read_untracked().to_link();
        let page = window().location().href().unwrap_or_default();
        let note = if left_out.is_empty() {
            String::new()
        } else {
            format!(" It leaves out {}, which may be secret.", listed(&left_out, "and"))
        };
        builder.site.copy(
            format!("{}#/share/{fragment}", page.split('#').next().unwrap_or_default()),
            format!("Link copied.{note}"),
        );
    };
    view! {
        <div class="row">
            <span class="small muted">{move || if builder.saved.get() { "Draft saved" } else { "Not saved: the browser's storage is full or off" }}</span>
            {travel("Undo", History::can_undo, History::undo)}
            {travel("Redo", History::can_redo, History::redo)}
            {import::button_and_dialog(importer, "Import")}
            {button("", "Copy link", share)}
            {when(move || !matches!(*builder.site.server.read(), Server::Absent | Server::Asking), move || propose::button_and_dialog(builder))}
        </div>
    }
    .into_any()
}
