//! Finds a setting by its label, or by its name in the API, Terraform or Ansible.

use super::state::Builder;
use crate::reactive::Derived;
use crate::widgets::{each, live, muted, nothing};
use leptos::prelude::*;
use poolsmith_core::field::{Field, Tool};
use poolsmith_core::kind::Kind;

const SHOWN: usize = 8;

fn matching(kind: &Kind, query: &str) -> Vec<&'static Field> {
    let folded = |text: &str| text.to_lowercase().replace(['_', '-', ' ', '.'], "");
    let (schema, query) = (kind.schema(), folded(query));
    let names = |field: &Field| {
        [
            vec![field.label.to_owned(), field.path.to_owned()],
            schema.names(field, Tool::Terraform),
            schema.names(field, Tool::Ansible),
        ]
        .concat()
    };
    let tests: [&dyn Fn(&Field) -> bool; 3] = [
        &|field| names(field).iter().any(|name| folded(name) == query),
        &|field| names(field).iter().any(|name| folded(name).contains(&query)),
        &|field| folded(field.help).contains(&query),
    ];
    let mut found = Vec::new();
    for field in tests.iter().flat_map(|test| schema.fields.iter().filter(|field| test(field))) {
        found.extend((!found.contains(field)).then_some(*field));
    }
    found.into_iter().take(SHOWN).collect()
}

pub fn search(builder: Builder) -> AnyView {
    let query = RwSignal::new(String::new());
    let found = Derived::new(move |_| {
        Some(query.get()).filter(|text| !text.trim().is_empty()).map(|text| matching(builder.kind.get(), &text))
    });
    let choose = move |field: &'static Field| {
        query.set(String::new());
        builder.seek(builder.kind.get_untracked().schema().control_for(&field.into()).unwrap_or(field));
    };
    let key = move |event: leptos::ev::KeyboardEvent| match event.key().as_str() {
        "Enter" => found.get_untracked().into_iter().flatten().take(1).for_each(choose),
        "ArrowDown" => crate::browser::focus(".found button"),
        _ => {}
    };
    let hit = move |field: &'static Field| {
        view! { <button type="button" on:click=move |_| choose(field)>{field.label}" "<code>{field.path}</code></button> }.into_any()
    };
    let results = live(move || match found.get() {
        None => nothing(),
        Some(fields) if fields.is_empty() => {
            muted("No setting has that name. The YAML view takes any field of the API.")
        }
        Some(fields) => each(fields, hit).into_any(),
    });
    view! {
        <div class="search own-undo" role="search">
            <input type="search" aria-label="Find a setting" placeholder="Find a setting   /" prop:value=move || query.get() on:input=move |event| query.set(event_target_value(&event)) on:keydown=key />
            <div class="found" aria-live="polite">{results}</div>
        </div>
    }
    .into_any()
}
