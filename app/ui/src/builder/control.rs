//! One field: its label, its editor, its help and its findings.

use super::editors::{self, Slot};
use super::remark::remark;
use super::state::Builder;
use super::watch::Mark;
use crate::reactive::Derived;
use crate::widgets::{badge, button, each, finding_card, live, maybe, nothing, repeat, row, when};
use leptos::prelude::*;
use poolsmith_core::document::{Edit, Path, Syntax, Unresolved};
use poolsmith_core::field::{Editor, Field, Type};
use poolsmith_core::rule::{Finding, Policy};
use poolsmith_core::text::shortened;

pub fn control(builder: Builder, field: &'static Field) -> AnyView {
    // A finding stands beside the first of its fields that this step has.
    let findings = builder.watch(move |now| {
        let step = |field: &Field| now.draft.kind().schema().section_of(field).map(|section| section.step);
        let is_placed_here =
            |mark: &Mark| mark.names(field) && mark.controls().find(|other| step(other) == step(field)) == Some(field);
        now.shown().filter(|(_, mark)| is_placed_here(mark)).map(|(finding, _)| finding.clone()).collect::<Vec<_>>()
    });
    let cards = repeat(Derived::new(move |_| findings.read().len()), move |index| {
        let finding = Derived::new(move |_| findings.read().get(index).cloned());
        live(move || maybe(finding.read().as_ref().map(|finding| fixable(builder, finding, Vec::new()))))
    });
    view! {
        {field_box(builder, field, field.into())}
        <div class="findings stack" id=format!("findings-{}", field.path) aria-live="polite">{cards}</div>
    }
    .into_any()
}

pub fn fixable(builder: Builder, finding: &Finding, more: Vec<AnyView>) -> AnyView {
    let fixes = each(finding.fixes.clone(), |fix| {
        button("small", fix.label.clone(), move || {
            builder.edit(&fix.edits);
            builder.site.tell(format!("Done: {}.", fix.label));
            // The button is about to go, and the focus must not go with it.
            crate::browser::focus(".form");
        })
    });
    finding_card(finding, fixes.into_iter().chain(more).collect())
}

fn is_one_value(field: &Field) -> bool {
    field.editor == Editor::Plain
        && matches!(field.value_type, Type::Int | Type::Int64 | Type::Number | Type::Text | Type::Duration)
}

pub fn is_a_plain_box(field: &Field) -> bool {
    is_one_value(field) && field.choices.is_empty() && field.suggest.is_none()
}

/// Also for the field of a list's item, at its own `path`.
pub fn field_box(builder: Builder, field: &'static Field, path: Path) -> AnyView {
    let slot = Slot::new(builder, field, path);
    let locks = builder.watch(move |now| {
        let locks = |policy: &Policy| policy.of_field(now.draft.kind(), field).is_some_and(|it| it.locked.is_some());
        (now.policies.iter().any(locks), now.draft.pool.live.is_some() && field.path == "name")
    });
    let locked = Derived::new(move |_| {
        let (by_policy, for_good) = locks.get();
        (by_policy && !slot.invalid.get()) || for_good
    });
    let is_open =
        Derived::new(move |_| Unresolved::of(&slot.value.read()).is_some_and(|it| it.syntax != Syntax::Secret));
    let editor = live(move || if is_open.get() { unresolved(slot) } else { untrack(|| editors::editor(slot)) });
    let is_wide = !is_one_value(field);
    let unit = (!field.unit.is_empty()).then(|| view! { <span class="muted">" "{field.unit}</span> });
    let name = view! { <span id=slot.id("label")>{field.label}{unit}</span> };
    let (name, editor) = match field.value_type {
        Type::Bool => (view! { <label class="check">{editor}{name}</label> }.into_any(), nothing()),
        _ => (name.into_any(), editor),
    };
    let leave = move || {
        // Leaving can also be the page going away.
        builder.draft.try_maybe_update(|draft| {
            let before = draft.pool.touched.len();
            draft.pool.touch(field.path);
            (draft.pool.touched.len() > before, ())
        });
        builder.settled.notify();
    };
    let enter = move |_| builder.focused.set(builder.kind.get_untracked().schema().control_for(&field.into()));
    let (beside, under) = match field.list_path() {
        Some(_) => (nothing(), nothing()),
        // Beside a narrow box's name it would wrap, and push the box away while it is typed in.
        None if is_a_plain_box(field) => (nothing(), row(vec![remark(builder, field, false)])),
        None => (remark(builder, field, true), nothing()),
    };
    view! {
        <fieldset class="field" class:wide=is_wide data-field=field.path disabled=move || locked.get() aria-labelledby=is_wide.then(|| slot.id("label")) on:focusin=enter on:change=move |_| leave() on:focusout=move |_| leave()>
            <div class="row name">{name}{beside}{when(move || locked.get() && field.in_spec(), || badge("", "locked"))}</div>
            {editor}{under}
            <p class="help" id=slot.id("help")>{field.help}{field.secret.then_some(" Give the name of a secret of the connection, never its value.")}</p>
        </fieldset>
    }
    .into_any()
}

fn unresolved(slot: Slot) -> AnyView {
    let value = slot.value.get();
    let Some(open) = Unresolved::of(&value) else { return nothing() };
    let note = if open.syntax == Syntax::Hidden { "kept as it is" } else { "not checked" };
    let replace = button("small", "Replace", move || slot.builder.edit(&[Edit::remove(slot.path())]));
    view! { <div class="row unresolved"><code>{shortened(&open.to_string(), 120)}</code>{badge("", note)}{replace}</div> }.into_any()
}
