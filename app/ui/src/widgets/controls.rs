//! Native controls, with their labels.

use super::{each, live, maybe};
use crate::browser;
use leptos::prelude::*;

/// `class` is empty, `primary`, `danger`, `small` or `link`.
pub fn button(class: &'static str, label: impl Into<String>, act: impl Fn() + 'static) -> AnyView {
    fn erased(class: &'static str, label: String, act: Box<dyn Fn()>) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| act()>{label}</button> }.into_any()
    }
    erased(class, label.into(), Box::new(act))
}

/// Draws its content only once it is opened. A `details` element takes Chromium a third of a millisecond to make.
pub fn disclosure(label: String, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(label: String, content: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        let open = RwSignal::new(false);
        view! {
            <div class="why">
                <button type="button" class="link more" aria-expanded=move || open.get().to_string() on:click=move |_| open.update(|open| *open = !*open)>{label}</button>
                {live(move || maybe(open.get().then(&content)))}
            </div>
        }
        .into_any()
    }
    erased(label, Box::new(content))
}

pub fn card(title: impl Into<String>, body: Vec<AnyView>) -> AnyView {
    let title = Some(title.into()).filter(|title| !title.is_empty());
    view! { <section class="card stack">{title.map(|title| view! { <h2>{title}</h2> })}{body}</section> }.into_any()
}

pub fn page_head(title: &str, beside: Vec<AnyView>, actions: Vec<AnyView>) -> AnyView {
    browser::set_title(title);
    view! { <div class="page-head"><div class="row"><h1>{title.to_owned()}</h1>{beside}</div><div class="row">{actions}</div></div> }.into_any()
}

pub fn labelled(label: impl Into<String>, control: AnyView) -> AnyView {
    view! { <label class="labelled"><span>{label.into()}</span>{control}</label> }.into_any()
}

/// `kind` is the input's type, or the `autocomplete` word of a password.
pub fn text_input(label: impl Into<String>, kind: &'static str, text: RwSignal<String>) -> AnyView {
    let is_password = kind.ends_with("-password");
    let input = view! {
        <input
            type=if is_password { "password" } else { kind }
            autocomplete=is_password.then_some(kind)
            step=(kind == "number").then_some("any")
            prop:value=move || text.get()
            on:input=move |event| text.set(event_target_value(&event))
        />
    };
    labelled(label, input.into_any())
}

pub fn text_area(label: impl Into<String>, text: RwSignal<String>) -> AnyView {
    labelled(label, view! { <textarea rows="3" prop:value=move || text.get() on:input=move |event| text.set(event_target_value(&event)) /> }.into_any())
}

/// Pairs of a value and its label.
pub fn select(label: impl Into<String>, options: Vec<(String, String)>, chosen: RwSignal<String>) -> AnyView {
    let option = move |(value, label): (String, String)| {
        view! { <option value=value.clone() prop:selected=move || *chosen.read() == value>{label}</option> }.into_any()
    };
    labelled(label, view! { <select on:change=move |event| chosen.set(event_target_value(&event))>{each(options, option)}</select> }.into_any())
}

pub fn checkbox(label: impl Into<String>, checked: RwSignal<bool>) -> AnyView {
    view! {
        <label class="check">
            <input type="checkbox" prop:checked=move || checked.get() on:change=move |event| checked.set(event_target_checked(&event)) />
            {label.into()}
        </label>
    }
    .into_any()
}

/// Buttons of which one is pressed. Pairs of an id and its label.
pub fn tabs(label: &'static str, options: Vec<(String, String)>, chosen: RwSignal<String>) -> AnyView {
    let tab = move |(id, label): (String, String)| {
        let own = id.clone();
        view! { <button type="button" aria-pressed=move || (*chosen.read() == own).to_string() on:click=move |_| chosen.set(id.clone())>{label}</button> }.into_any()
    };
    view! { <div class="tabs" role="group" aria-label=label>{each(options, tab)}</div> }.into_any()
}

/// On a narrow screen each row wraps, with its headings beside the values. A heading in parentheses is only read out.
pub fn table(label: impl Into<String>, headings: &[&'static str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let heading = |text: &&'static str| {
        view! { <th scope="col"><span class:unseen=text.starts_with('(')>{text.trim_matches(['(', ')'])}</span></th> }
            .into_any()
    };
    let columns = headings.len();
    let row = |cells: Vec<AnyView>| {
        let span = (cells.len() == 1).then_some(columns);
        let cell = |(cell, heading): (AnyView, &&'static str)| {
            view! { <td colspan=span data-heading=*heading>{cell}</td> }.into_any()
        };
        view! { <tr class:whole=span.is_some()>{each(cells.into_iter().zip(headings), cell)}</tr> }.into_any()
    };
    view! {
        <div class="scrolls wraps" tabindex="0" role="group" aria-label=label.into()>
            <table><thead><tr>{each(headings, heading)}</tr></thead><tbody>{each(rows, row)}</tbody></table>
        </div>
    }
    .into_any()
}
