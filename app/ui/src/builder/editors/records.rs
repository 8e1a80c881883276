//! A list whose items have fields of their own.

use super::Slot;
use crate::browser;
use crate::builder::control::field_box;
use crate::reactive::Derived;
use crate::widgets::{button, each, repeat, when};
use leptos::prelude::*;
use poolsmith_core::document::Edit;
use poolsmith_core::field::{Field, View};

pub fn records(slot: Slot) -> AnyView {
    let (builder, list) = (slot.builder, slot.field);
    let count = Derived::new(move |_| slot.value.read().as_array().map_or(0, Vec::len));
    let fields = move || builder.kind.get_untracked().schema().fields_in(Some(list.path));
    let item = move |index: usize| {
        let expanded = RwSignal::new(false);
        let field = move |field: &'static Field| {
            let shows = move || {
                let items = slot.value.read();
                let view = View::new(&items[index]);
                view.applies(field) && (!field.advanced || expanded.get() || view.given_value(field).is_some())
            };
            when(shows, move || field_box(builder, field, slot.path().index(index).join(&field.relative_path().into())))
        };
        let remove = move || {
            builder.edit(&[Edit::remove(if count.get_untracked() == 1 {
                slot.path()
            } else {
                slot.path().index(index)
            })]);
            browser::focus(format!("#{} > button", slot.id("items")));
        };
        let more = when(
            move || !expanded.get() && fields().any(|field| field.advanced),
            move || button("link", "More settings", move || expanded.set(true)),
        );
        view! {
            <div class="item" role="group" aria-label=format!("{} {}", list.label, index + 1)>
                <div class="fields">{each(fields(), field)}</div>
                <div class="row">{button("small", "Remove", remove)}{more}</div>
            </div>
        }
        .into_any()
    };
    let add = move || {
        builder.edit(&[Edit::set(slot.path().index(count.get_untracked()), serde_json::Map::new())]);
        browser::focus(format!("#{} > .item:last-of-type :is(input, select)", slot.id("items")));
    };
    view! { <div class="entries" id=slot.id("items")>{repeat(count, item)}{button("small", format!("Add to {}", list.label), add)}</div> }.into_any()
}
