//! Lists, labels, tags and taints, a row for each entry.

use super::Slot;
use crate::browser;
use crate::reactive::Derived;
use crate::widgets::{banner, button, each, live, maybe, repeat};
use leptos::prelude::*;
use poolsmith_core::document::{Path, Segment, Unresolved, is_blank};
use poolsmith_core::estimate::Taint;
use poolsmith_core::field::{Editor, Field, Type};
use poolsmith_core::text::{quoted, shown};
use serde_json::Value;

/// A cell is text, or an unresolved value that stays until it is typed over.
type Rows = Vec<Vec<Value>>;

fn columns(field: &Field) -> &'static [&'static str] {
    match field.value_type {
        _ if field.editor == Editor::Taints => &["Key", "Value", "Effect"],
        Type::Map => &["Key", "Value"],
        Type::NestedMap => &["Namespace", "Key", "Value"],
        _ => &["Value"],
    }
}

fn spell(field: &Field, value: &Value) -> Rows {
    fn entries(value: &Value, depth: usize) -> Rows {
        let Some(map) = value.as_object().filter(|_| depth > 0) else { return vec![vec![value.clone()]] };
        map.iter()
            .flat_map(|(key, inner)| {
                entries(inner, depth - 1).into_iter().map(|rest| [vec![key.as_str().into()], rest].concat())
            })
            .collect()
    }
    let item = |item: &Value| match item.as_str().map(Taint::parse).filter(|_| field.editor == Editor::Taints) {
        Some(Taint { key, value, effect }) => vec![key.into(), value.into(), effect.into()],
        None => vec![item.clone()],
    };
    match value {
        Value::Array(items) => items.iter().map(item).collect(),
        Value::Object(_) => entries(value, columns(field).len() - 1),
        _ => Vec::new(),
    }
}

fn text_of(cell: Option<&Value>) -> String {
    cell.filter(|cell| !cell.is_null()).map(shown).unwrap_or_default()
}

/// A row whose first cell is empty is not there yet.
fn read(field: &Field, rows: &Rows) -> Value {
    let mut value = Value::Null;
    for (index, row) in rows.iter().filter(|row| !text_of(row.first()).trim().is_empty()).enumerate() {
        let cell = |at: usize| text_of(row.get(at)).trim().to_owned();
        let last = columns(field).len() - 1;
        let keys = || Path((0..last).map(|at| Segment::Key(cell(at))).collect());
        match field.value_type {
            Type::TextList if row.first().and_then(Unresolved::of).is_some() => {
                Path::default().index(index).set(&mut value, row[0].clone())
            }
            _ if field.editor == Editor::Taints => Path::default()
                .index(index)
                .set(&mut value, Taint::new(&cell(0), &cell(1), &cell(2)).to_string().into()),
            Type::TextList => Path::default().index(index).set(&mut value, cell(0).into()),
            _ => keys()
                .set(&mut value, row.get(last).filter(|cell| !is_blank(cell)).cloned().unwrap_or_else(|| "".into())),
        }
    }
    value
}

pub fn rows(slot: Slot) -> AnyView {
    let (field, id) = (slot.field, StoredValue::new(slot.id("rows")));
    let rows = slot.typed(move |value| spell(field, value), move |rows| read(field, rows));
    let store = move || slot.builder.type_in(&slot.path(), read(field, &rows.read_untracked()));
    let row = move |index: usize| {
        let remove = move |_| {
            rows.update(|rows| drop((index < rows.len()).then(|| rows.remove(index))));
            slot.choose(read(field, &rows.read_untracked()));
            browser::focus(format!("#{} > button", id.read_value()));
        };
        let cells =
            each(columns(field).iter().enumerate(), |(at, heading)| cell(slot, rows, (index, at), heading, store));
        view! { <div class="entry">{cells}<button type="button" class="small" aria-label=format!("Remove row {} of {}", index + 1, field.label) on:click=remove>"Remove"</button></div> }.into_any()
    };
    let add = move || {
        rows.write().push(
            columns(field)
                .iter()
                .map(|heading| if *heading == "Effect" { Taint::EFFECTS[0] } else { "" }.into())
                .collect(),
        );
        browser::focus(format!("#{} .entry:last-of-type input", id.read_value()));
    };
    let repeated = Derived::new(move |_| {
        let (rows, mut seen) = (rows.read(), std::collections::BTreeSet::new());
        let mut keys = rows.iter().map(|row| {
            (0..columns(field).len() - 1).map(|at| text_of(row.get(at)).trim().to_owned()).collect::<String>()
        });
        keys.find(|key| field.value_type != Type::TextList && !key.is_empty() && !seen.insert(key.clone()))
    });
    let warning = move |key: String| {
        banner("warning", &format!("{} is given twice.", quoted(&key)), "Only the last one counts.", Vec::new())
    };
    view! {
        <div class="entries" id=id.get_value()>
            {repeat(Derived::new(move |_| rows.read().len()), row)}
            {button("small", format!("Add to {}", field.label), add)}
        </div>
        {live(move || maybe(repeated.get().map(warning)))}
    }
    .into_any()
}

fn cell(
    slot: Slot,
    rows: RwSignal<Rows>,
    (index, at): (usize, usize),
    heading: &'static str,
    store: impl Fn() + 'static,
) -> AnyView {
    let text = Derived::new(move |_| text_of(rows.read().get(index).and_then(|row| row.get(at))));
    let input = move |event| {
        if let Some(row) = rows.write().get_mut(index) {
            row.resize(row.len().max(at + 1), Value::Null);
            row[at] = event_target_value(&event).into();
        }
        store();
    };
    let label = format!("{} {}: {}", slot.field.label, index + 1, heading.to_lowercase());
    if heading == "Effect" {
        let option = move |effect: &'static str| {
            view! { <option prop:selected=move || *text.read() == effect>{effect}</option> }.into_any()
        };
        return view! { <select aria-label=label on:change=input><option hidden>{move || text.get()}</option>{each(Taint::EFFECTS, option)}</select> }.into_any();
    }
    view! { <div><input type="text" spellcheck="false" placeholder=heading aria-label=label aria-describedby=slot.described_by() prop:value=move || text.get() on:input=input /></div> }.into_any()
}
