//! Signing in, and setting a password from a one-time link.

use super::{column, message};
use crate::reactive::Derived;
use crate::route::{self, Route};
use crate::site::{Server, Site, site};
use crate::widgets::{Form, banner, button, card, each, live, muted, nothing, page_head, text_input};
use crate::{api, browser};
use gloo_net::http::Method;
use leptos::prelude::*;
use poolsmith_core::wire::{Role, Session};
use serde_json::{Value, json};

const RETURN_TO: &str = "poolsmith.return";

/// Where to go once signed in. It is stored, as an identity provider takes the browser away.
pub fn return_to(route: &Route) {
    if route.segment(0) != "sign-in" {
        browser::store(RETURN_TO, &format!("/{}", route.segments.join("/")));
    }
}

/// Shows the page to someone who is signed in, and the ways to sign in to anyone else.
pub fn signed_in(page: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let site = site();
    let server = Derived::new(move |_| site.server.get());
    live(move || match server.get() {
        Server::Asking => muted("Asking the server…"),
        Server::Absent => message(
            "This needs the server",
            "This copy of Poolsmith is the builder alone: it checks and exports, and has no clusters or reviews.",
        ),
        Server::Unreachable => banner(
            "error",
            "The server cannot be reached.",
            "The builder still works.",
            vec![button("small", "Try again", move || site.ask_server())],
        ),
        Server::Present(Session { person: Some(_), .. }) => untrack(&page),
        Server::Present(session) => untrack(|| ways_in(site, &session)),
    })
}

pub fn sign_in() -> AnyView {
    signed_in(|| {
        route::redirect(&browser::stored(RETURN_TO).unwrap_or_else(|| "/proposals".to_owned()));
        browser::forget(RETURN_TO);
        nothing()
    })
}

pub(super) fn open_session(site: Site, form: Form, method: Method, route: &str, body: Value) {
    form.send(method, route.to_owned(), body, move |reply| {
        api::read(reply).map(|session| site.server.set(Server::Present(session)))
    });
}

pub(super) fn demo_roles(site: Site) -> AnyView {
    let form = Form::new();
    let roles = [
        (Role::Requester, "Requester", "Builds a pool and proposes it."),
        (Role::Reviewer, "Reviewer", "Comments and approves."),
        (Role::Admin, "Admin", "Also manages people and templates."),
    ];
    let tile = move |(role, name, does): (Role, &'static str, &'static str)| {
        let choose = move |_| open_session(site, form, Method::POST, "session/demo", json!({ "role": role }));
        view! { <button type="button" class="tile" on:click=choose><b>{name}</b>" "<span>{does}</span></button> }
            .into_any()
    };
    card("Choose a role", vec![view! { <div class="tiles">{each(roles, tile)}</div> }.into_any(), form.failure()])
}

fn ways_in(site: Site, session: &Session) -> AnyView {
    let mut parts = vec![page_head("Sign in", Vec::new(), Vec::new())];
    parts.push(match Route::current().parameter("failed").as_str() {
        "no-team" => {
            banner("error", "Your account is in no team here.", "Ask an admin to add you, or your group.", Vec::new())
        }
        "provider" => banner(
            "error",
            "Signing in with the identity provider failed.",
            "Try again. The server's log has the cause.",
            Vec::new(),
        ),
        _ => nothing(),
    });
    if session.demo {
        parts.push(demo_roles(site));
        return column(parts);
    }
    if session.oidc {
        let link = view! { <a class="button primary" href="api/v1/oidc/start" on:click=|_| return_to(&Route::current())>"Sign in with your organisation"</a> };
        parts.push(card("", vec![link.into_any()]));
    }
    let (form, [login, password]) = (Form::new(), [(); 2].map(|()| RwSignal::new(String::new())));
    let send = move || {
        open_session(
            site,
            form,
            Method::POST,
            "session",
            json!({ "login": login.get_untracked(), "password": password.get_untracked() }),
        )
    };
    let fields = vec![text_input("Login", "text", login), text_input("Password", "current-password", password)];
    parts.push(card("With a local account", vec![form.view(fields, ("primary", "Sign in"), None, send)]));
    view! { <div class="slim">{column(parts)}</div> }.into_any()
}

pub fn activation(token: String, is_first_admin: bool) -> AnyView {
    let (site, form, [login, password]) = (site(), Form::new(), [(); 2].map(|()| RwSignal::new(String::new())));
    let send = move || {
        let body = json!({ "token": token, "login": login.get_untracked(), "password": password.get_untracked() });
        form.send(Method::POST, "session/activate".to_owned(), body, move |reply| {
            site.server.set(Server::Present(api::read(reply)?));
            route::redirect(if is_first_admin { "/admin" } else { "/" });
            Ok(())
        });
    };
    let mut fields: Vec<_> = is_first_admin.then(|| text_input("Login", "text", login)).into_iter().collect();
    fields.extend([
        text_input("Password", "new-password", password),
        muted("At least 12 characters. This link works once."),
    ]);
    let head =
        page_head(if is_first_admin { "Make the first admin" } else { "Choose a password" }, Vec::new(), Vec::new());
    view! { <div class="slim">{column(vec![head, card("", vec![form.view(fields, ("primary", "Save and sign in"), None, send)])])}</div> }.into_any()
}
