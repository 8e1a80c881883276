//! Boxes for text, numbers, scripts and free JSON.

use super::Slot;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use leptos::prelude::*;
use poolsmith_core::document::{Syntax, Unresolved, coerce};
use poolsmith_core::field::{Editor, Field, Type};
use poolsmith_core::text::{join, shown};
use serde_json::{Value, json};

fn spell(field: &Field, value: &Value) -> String {
    let decoded = || String::from_utf8(BASE64.decode(value.as_str()?).ok()?).ok();
    match value {
        Value::Null => String::new(),
        _ if field.secret => Unresolved::of(value).map(|name| name.text.to_owned()).unwrap_or_default(),
        Value::Object(entries) if field.editor == Editor::OneKey => join(entries.keys(), ", "),
        _ if field.editor == Editor::Base64 => decoded().unwrap_or_else(|| shown(value)),
        Value::Object(_) | Value::Array(_) => format!("{value:#}"),
        _ => shown(value),
    }
}

/// What does not fit the type stays text, for a rule to explain.
fn read(field: &Field, text: &str) -> Value {
    let mut value = match (field.editor, field.value_type) {
        _ if text.trim().is_empty() => Value::Null,
        _ if field.secret => return Unresolved::value(Syntax::Secret, text.trim()),
        (Editor::OneKey, _) => return json!({ text.trim(): {} }),
        (Editor::Base64, _) => BASE64.encode(text).into(),
        (Editor::Multiline, _) => text.into(),
        (_, Type::Any) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        _ => text.trim().into(),
    };
    coerce(&mut value, field.value_type, Some(field));
    value
}

pub fn text(slot: Slot) -> AnyView {
    let field = slot.field;
    let text = slot.typed(move |value| spell(field, value), move |text| read(field, text));
    let input = move |event| {
        // The box has this text already.
        *text.write_untracked() = event_target_value(&event);
        slot.builder.type_in(&slot.path(), read(field, &text.read_untracked()));
    };
    let (label, help, invalid) = (slot.id("label"), slot.described_by(), move || slot.invalid.get().to_string());
    if matches!(field.editor, Editor::Multiline | Editor::Base64)
        || (field.editor, field.value_type) == (Editor::Plain, Type::Any)
    {
        return view! { <textarea class="mono" rows="5" spellcheck="false" aria-labelledby=label aria-describedby=help aria-invalid=invalid prop:value=move || text.get() on:input=input /> }.into_any();
    }
    let is_count =
        matches!(field.value_type, Type::Int | Type::Int64) && field.bounds.is_some_and(|(min, _)| min >= 0.0);
    view! {
        <div><input
            type="text"
            inputmode=is_count.then_some("numeric")
            autocomplete="off"
            spellcheck="false"
            aria-labelledby=label
            aria-describedby=help
            aria-invalid=invalid
            placeholder=move || slot.placeholder()
            prop:value=move || text.get()
            on:input=input
        /></div>
    }
    .into_any()
}
