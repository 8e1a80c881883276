//! One's own teams and API tokens.

use super::column;
use super::sign_in::{demo_roles, open_session};
use crate::site::{Site, site};
use crate::widgets::{
    Form, Remote, badge, banner, button, card, each, live, maybe, muted, page_head, plain, row, table, text_input,
};
use crate::{api, browser};
use gloo_net::http::Method;
use leptos::prelude::*;
use poolsmith_core::wire::{Token, TokenList};
use serde_json::{Value, json};

pub fn account() -> AnyView {
    let (site, form) = (site(), Form::new());
    let Some((session, person)) = site.session().and_then(|session| Some((session.clone(), session.person?))) else {
        return muted("");
    };
    let sign_out = button("", "Sign out", move || open_session(site, form, Method::DELETE, "session", Value::Null));
    let teams = match session.teams.as_slice() {
        [] => muted("You are in no team yet, so you reach no cluster. Ask an admin."),
        teams => row(each(teams, |team| badge("", format!("{} in {}", team.role.name(), team.name)))),
    };
    column(vec![
        page_head(&person.name, vec![muted(person.login)], vec![sign_out]),
        form.failure(),
        maybe(session.demo.then(|| demo_roles(site))),
        card("Teams", vec![teams]),
        tokens(site),
    ])
}

/// For a secret that is shown once.
pub(super) fn secret_banner(site: Site, title: &str, secret: String) -> AnyView {
    let shown = view! { <code>{secret.clone()}</code> }.into_any();
    banner(
        "good",
        title,
        "It is shown only now.",
        vec![shown, button("small", "Copy", move || site.copy(secret.clone(), "Copied."))],
    )
}

fn tokens(site: Site) -> AnyView {
    let (remote, form) = (Remote::new(|| "tokens".to_owned()), Form::new());
    let (name, days, made) =
        (RwSignal::new(String::new()), RwSignal::new("30".to_owned()), RwSignal::new(None::<String>));
    let line = move |token: Token| {
        let revoke = move || {
            form.send(Method::DELETE, format!("tokens/{}", token.id), Value::Null, move |_| {
                remote.reload();
                Ok(())
            })
        };
        vec![plain(token.name), plain(browser::spelled_time(token.expires_at)), button("small", "Revoke", revoke)]
    };
    let create = move || {
        let body = json!({ "name": name.get_untracked(), "days": days.read_untracked().parse::<u32>().unwrap_or(0) });
        form.send(Method::POST, "tokens".to_owned(), body, move |reply| {
            made.set(api::read::<Token>(reply)?.secret);
            name.set(String::new());
            remote.reload();
            Ok(())
        });
    };
    card(
        "API tokens",
        vec![
            muted(
                "A token has your rights. Scripts send it as a bearer token, and poolsmith propose reads it from POOLSMITH_TOKEN.",
            ),
            remote.show("your tokens", move |list: TokenList| match list.items {
                items if items.is_empty() => muted("You have none."),
                items => table("Tokens", &["Name", "Expires", "(Actions)"], items.into_iter().map(line).collect()),
            }),
            live(move || maybe(made.get().map(|secret| secret_banner(site, "Here is the new token.", secret)))),
            form.view(
                vec![row(vec![text_input("Token's name", "text", name), text_input("Days it lasts", "number", days)])],
                ("", "Make a token"),
                None,
                create,
            ),
        ],
    )
}
