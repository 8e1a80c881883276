//! Check boxes, radio buttons and drop-downs. A choice that would not work stays visible, and says why.

use super::{Slot, typed_editor};
use crate::reactive::Derived;
use crate::widgets::{button, each, live};
use leptos::prelude::*;
use poolsmith_core::document::{Edit, coerce};
use poolsmith_core::field::{Suggestion, Type};
use poolsmith_core::rule::{self, Finding, Subject};
use poolsmith_core::text::{shortened, shown};
use serde_json::Value;

const MOST_RADIO_BUTTONS: usize = 3;

pub fn switch(slot: Slot) -> AnyView {
    let change = move |event| {
        let on = event_target_checked(&event);
        // Switching back leaves no trace, unless off is not what the cloud does anyway.
        slot.choose(if !on && slot.default.get_untracked() == false { Value::Null } else { on.into() });
    };
    view! { <input type="checkbox" aria-describedby=slot.described_by() prop:checked=move || slot.effective() == true on:change=change /> }.into_any()
}

fn options(slot: Slot, pool: &Subject) -> Vec<Suggestion> {
    let (field, path) = (slot.field, slot.path());
    let suggested = field.suggest.map(|suggest| suggest(pool)).filter(|found| !found.is_empty());
    let mut options = suggested.unwrap_or_else(|| {
        let known = rule::check(pool.document, &pool.facts).findings;
        let is_new = |finding: &&Finding| {
            finding.paths().any(|named| *named == path) && known.iter().all(|old| old.rule != finding.rule)
        };
        let fault = |value: &str| {
            rule::check(&pool.document.edited(&[Edit::set(&path, value)]), &pool.facts)
                .errors()
                .find(is_new)
                .map(|it| it.title.clone())
        };
        let tried = |(value, label): &(&str, &str)| Suggestion {
            unavailable: (field.value_type == Type::Text).then(|| fault(value)).flatten(),
            ..Suggestion::new(*value, *label)
        };
        field.choices.iter().map(tried).collect()
    });
    for option in &mut options {
        let forbids = |policy: &rule::Policy| {
            policy
                .of_field(pool.document.kind, field)
                .is_some_and(|it| it.allowed.is_some() && !it.permits(Some(field), &option.value.as_str().into()))
        };
        if pool.facts.policies.iter().any(forbids) {
            option.unavailable = Some("not allowed by team policy".to_owned());
        }
    }
    options
}

fn chosen(slot: Slot) -> Vec<String> {
    match slot.effective() {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(shown).collect(),
        one => vec![shown(&one)],
    }
}

pub fn choice(slot: Slot) -> AnyView {
    let (builder, field, typing) = (slot.builder, slot.field, RwSignal::new(false));
    let offered = Derived::new(move |_| {
        builder.settled.track();
        builder.with_subject(|pool| options(slot, pool))
    });
    // A value from elsewhere is offered too, so that it shows.
    let values = Derived::new(move |before: Option<&Vec<String>>| {
        let mut values: Vec<_> = offered.read().iter().map(|option| option.value.clone()).collect();
        if values.is_empty() || typing.get() {
            return Vec::new();
        }
        let kept = before.into_iter().flatten().filter(|_| field.value_type == Type::TextList).cloned();
        for value in kept.chain(chosen(slot)) {
            values.extend((!values.contains(&value)).then_some(value));
        }
        values
    });
    live(move || {
        let values = values.get();
        let editor = untrack(|| match field.value_type {
            _ if values.is_empty() => typed_editor(slot),
            Type::TextList => boxes(slot, "checkbox", values.clone(), offered),
            _ if values.len() <= MOST_RADIO_BUTTONS && field.suggest.is_none() && !slot.default.get().is_null() => {
                boxes(slot, "radio", values.clone(), offered)
            }
            _ => drop_down(slot, values.clone(), offered),
        });
        let is_open_ended = !values.is_empty() && (field.suggest.is_some() || field.soft);
        view! { {editor}{is_open_ended.then(|| button("link small other", "Type another value", move || typing.set(true)))} }.into_any()
    })
}

/// The label, and why it would not work.
fn wording(offered: Derived<Vec<Suggestion>>, value: &str) -> (String, Option<String>) {
    let option = offered.read().iter().find(|option| option.value == value).cloned();
    option.map_or_else(|| (shortened(value, 60), None), |option| (option.label, option.unavailable))
}

fn typed(slot: Slot, text: String) -> Value {
    let mut value = if text.is_empty() { Value::Null } else { text.into() };
    coerce(&mut value, slot.field.value_type, None);
    value
}

fn boxes(slot: Slot, kind: &'static str, values: Vec<String>, offered: Derived<Vec<Suggestion>>) -> AnyView {
    let all = StoredValue::new(values.clone());
    let one = move |value: String| {
        let value = StoredValue::new(value);
        let change = move |event| {
            let (on, now, value) = (event_target_checked(&event), untrack(|| chosen(slot)), value.get_value());
            let list: Vec<_> = all
                .get_value()
                .into_iter()
                .filter(|other| if *other == value { on } else { now.contains(other) })
                .collect();
            slot.choose(if kind == "radio" {
                typed(slot, value)
            } else {
                Some(list).filter(|list| !list.is_empty()).into()
            });
        };
        let words = Derived::new(move |_| wording(offered, &value.read_value()));
        view! {
            <label class="check">
                <input type=kind name=slot.id("choice") aria-describedby=slot.described_by() prop:checked=move || chosen(slot).contains(&value.read_value()) on:change=change />
                <span>{move || words.get().0}<small>{move || words.get().1.map(|why| format!(" {why}"))}</small></span>
            </label>
        }
        .into_any()
    };
    view! { <div class="row choices" role=(kind == "radio").then_some("radiogroup") aria-labelledby=(kind == "radio").then(|| slot.id("label"))>{each(values, one)}</div> }.into_any()
}

fn drop_down(slot: Slot, values: Vec<String>, offered: Derived<Vec<Suggestion>>) -> AnyView {
    let option = move |value: String| {
        let value = StoredValue::new(value);
        let label = move || match wording(offered, &value.read_value()) {
            (label, Some(why)) => format!("{label} ({})", why.trim_end_matches('.')),
            (label, None) => label,
        };
        view! { <option value=value.get_value() prop:selected=move || shown(&slot.value.read()) == *value.read_value()>{label}</option> }.into_any()
    };
    let unset = move || {
        Some(slot.placeholder())
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| if slot.field.required { "Choose…" } else { "Not set" }.to_owned())
    };
    view! {
        <select aria-labelledby=slot.id("label") aria-describedby=slot.described_by() aria-invalid=move || slot.invalid.get().to_string() on:change=move |event| slot.choose(typed(slot, event_target_value(&event)))>
            <option value="" prop:selected=move || slot.value.read().is_null()>{unset}</option>
            {each(values, option)}
        </select>
    }
    .into_any()
}
