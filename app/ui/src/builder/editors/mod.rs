//! An editor for each type of field.

mod choice;
mod machine;
mod pools;
mod records;
mod rows;
mod sizing;
mod text;

use super::state::Builder;
use crate::reactive::{Derived, effect};
use leptos::prelude::*;
use poolsmith_core::document::{Edit, Path, Segment};
use poolsmith_core::field::{Editor, Fallback, Field, Type, View};
use poolsmith_core::text::{identifier, shown};
use serde_json::Value;

/// A field at one place in the document.
#[derive(Clone, Copy)]
pub struct Slot {
    pub builder: Builder,
    pub field: &'static Field,
    path: StoredValue<Path>,
    pub value: Derived<Value>,
    /// What the cloud does without a value, or `null`.
    pub default: Derived<Value>,
    /// An error names it, and the person has been at it.
    pub invalid: Derived<bool>,
}

impl Slot {
    pub fn new(builder: Builder, field: &'static Field, path: Path) -> Self {
        let holder = Path(
            path.0[..path.0.iter().rposition(|segment| matches!(segment, Segment::Index(_))).map_or(0, |at| at + 1)]
                .to_vec(),
        );
        let default = builder.watch(move |now| {
            let holder = holder.get(&now.draft.pool.document.values);
            holder.and_then(|holder| View::new(holder).default_of(field)).map(Value::from).unwrap_or_default()
        });
        let own = path.clone();
        let value = builder.watch(move |now| own.get(&now.draft.pool.document.values).cloned().unwrap_or_default());
        let (own, control) = (path.clone(), builder.kind.get_untracked().schema().control_for(&path).unwrap_or(field));
        let invalid = builder.watch(move |now| {
            let mut errors = now.shown().filter(|(finding, mark)| mark.names(control) && finding.is_error());
            errors.any(|(finding, _)| finding.paths().any(|named| named.starts_with(&own)))
                && now.draft.pool.has_seen(&own)
        });
        let path = StoredValue::new(path);
        Self { builder, field, path, value, default, invalid }
    }

    pub fn path(self) -> Path {
        self.path.get_value()
    }

    pub fn id(self, part: &str) -> String {
        format!("{part}-{}", identifier(&self.path.read_value().to_string()))
    }

    pub fn described_by(self) -> String {
        let findings =
            if self.field.list_path().is_none() { format!(" findings-{}", self.field.path) } else { String::new() };
        self.id("help") + &findings
    }

    pub fn effective(self) -> Value {
        Some(self.value.get())
            .filter(|value| !poolsmith_core::document::is_blank(value))
            .unwrap_or_else(|| self.default.get())
    }

    /// What an empty control means.
    pub fn placeholder(self) -> String {
        match (self.default.get(), self.field.default) {
            _ if self.field.secret => "A secret's name".to_owned(),
            (Value::Null, Fallback::CloudChosen(how)) => format!("Default: {how}"),
            (Value::Null, _) => String::new(),
            (default, _) => format!("Default: {}", shown(&default)),
        }
    }

    pub fn choose(self, value: Value) {
        self.builder.edit(&[Edit::set(self.path(), value)]);
    }

    /// Text that follows the value, unless the value merely follows the text: `1.` must stay as it is typed.
    fn typed<T: Default + PartialEq + Send + Sync + 'static>(
        self,
        spell: impl Fn(&Value) -> T + 'static,
        read: impl Fn(&T) -> Value + 'static,
    ) -> RwSignal<T> {
        let text = RwSignal::new(spell(&self.value.get_untracked()));
        effect(move || {
            let value = self.value.get();
            if read(&text.read_untracked()) != value {
                text.set(spell(&value));
            }
        });
        text
    }
}

pub fn editor(slot: Slot) -> AnyView {
    let field = slot.field;
    match (field.editor, field.value_type) {
        (Editor::Machine, _) => machine::picker(slot),
        (_, Type::Bool) => choice::switch(slot),
        (_, Type::Records) if field.holds.is_some() => pools::pools(slot.builder),
        (_, Type::Records) => records::records(slot),
        _ if !field.choices.is_empty() || field.suggest.is_some() => choice::choice(slot),
        _ => typed_editor(slot),
    }
}

/// For when there is nothing to choose from.
fn typed_editor(slot: Slot) -> AnyView {
    if matches!(slot.field.value_type, Type::TextList | Type::Map | Type::NestedMap) {
        rows::rows(slot)
    } else {
        text::text(slot)
    }
}
