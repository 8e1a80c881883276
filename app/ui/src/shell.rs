//! The frame around every page.

use crate::reactive::{Derived, effect};
use crate::route::Route;
use crate::site::{Server, Site};
use crate::widgets::live;
use crate::{browser, builder, pages};
use leptos::prelude::*;
use poolsmith_core::wire::Role;

const THEME: &str = "poolsmith.theme";

pub fn shell() -> AnyView {
    let site = Site::start();
    // A step of the form, or a filter, is not another page.
    let page =
        Derived::new(move |_| site.route.with(|route| (route.segment(0).to_owned(), route.segment(1).to_owned())));
    Effect::new(move |earlier: Option<()>| {
        page.track();
        if earlier.is_some() {
            browser::start_at("main");
        }
    });
    let is_demo = move || site.session().is_some_and(|session| session.demo);
    view! {
        <button class="skip" on:click=|_| browser::focus("main")>"Skip to the content"</button>
        <header class="top">
            <a class="brand" href="#/">"Poolsmith"</a>
            <nav aria-label="Pages">{move || links(site, &page.read().0)}</nav>
            <div class="top-end">
                {move || is_demo().then(|| view! { <span class="badge warning">"Demo: no real cloud"</span> })}
                {theme_switch()}
                {move || account_link(site)}
            </div>
        </header>
        <main tabindex="-1">{live(move || { let (name, id) = page.get(); untrack(|| content(&name, id)) })}</main>
        <div class="notice" role="status">{move || site.notice.get()}</div>
    }
    .into_any()
}

fn content(page: &str, id: String) -> AnyView {
    match page {
        "" => builder::start_page(),
        "build" => builder::draft_page(id),
        "share" => builder::shared_page(&id),
        "sign-in" => pages::sign_in(),
        "setup" | "welcome" => pages::activation(id, page == "setup"),
        "clusters" => pages::signed_in(pages::clusters),
        "proposals" if id.is_empty() => pages::signed_in(pages::proposals),
        "proposals" => pages::signed_in(move || pages::proposal(id.parse().unwrap_or_default())),
        "audit" => pages::signed_in(pages::audit),
        "admin" => pages::signed_in(pages::admin),
        "account" => pages::signed_in(pages::account),
        _ => pages::message("No such page", "The address may be mistyped."),
    }
}

fn links(site: Site, page: &str) -> AnyView {
    let has_server = !matches!(*site.server.read(), Server::Absent | Server::Asking);
    let all = [
        ("", "Build", true),
        ("clusters", "Clusters", has_server),
        ("proposals", "Proposals", has_server),
        ("audit", "Audit", has_server),
        ("admin", "Admin", site.is_at_least(Role::Admin)),
    ];
    let page = if page == "build" { "" } else { page };
    let link = |(path, label, _): (&str, &'static str, bool)| view! { <a href=format!("#/{path}") aria-current=(path == page).then_some("page")>{label}</a> };
    all.into_iter().filter(|(_, _, shown)| *shown).map(link).collect_view().into_any()
}

fn account_link(site: Site) -> Option<AnyView> {
    Some(match site.session()?.person {
        Some(person) => view! { <a href="#/account">{person.name}</a> }.into_any(),
        None => view! { <a href="#/sign-in" on:click=|_| pages::return_to(&Route::current())>"Sign in"</a> }.into_any(),
    })
}

fn theme_switch() -> AnyView {
    let theme = RwSignal::new(browser::stored(THEME).unwrap_or_default());
    effect(move || drop(document().document_element().map(|root| root.set_attribute("data-theme", &theme.read()))));
    let choose = move |event| {
        theme.set(event_target_value(&event));
        browser::store(THEME, &theme.read_untracked());
    };
    let option = |(value, label): (&'static str, &'static str)| view! { <option value=value selected=*theme.read_untracked() == value>{label}</option> };
    view! { <select class="theme" aria-label="Theme" on:change=choose>{[("", "Auto"), ("light", "Light"), ("dark", "Dark")].map(option)}</select> }.into_any()
}
