//! People and connections.

use super::account::secret_banner;
use super::{any_of, column, message};
use crate::api;
use crate::route::escaped;
use crate::site::{Site, site};
use crate::widgets::{
    Form, Remote, badge, button, card, each, live, maybe, muted, page_head, plain, row, select, stack, table,
    text_input,
};
use gloo_net::http::Method;
use leptos::prelude::*;
use poolsmith_core::wire::{Connection, ConnectionList, Invitation, Person, PersonList, Role, Trial, TrialStep};
use serde_json::{Value, json};

pub fn admin() -> AnyView {
    let site = site();
    if !site.is_at_least(Role::Admin) {
        return message("Admin", "This page is for admins.");
    }
    column(vec![
        page_head("Admin", Vec::new(), Vec::new()),
        people(site),
        maybe(site.is_server_admin().then(connections)),
    ])
}

#[derive(Clone, Copy)]
struct People {
    site: Site,
    list: Remote,
    form: Form,
    invitation: RwSignal<Option<Invitation>>,
}

impl People {
    fn send(self, method: Method, route: String, body: Value) {
        self.form.send(method, route, body, move |reply| {
            self.invitation.set(api::read(reply).ok());
            self.list.reload();
            Ok(())
        });
    }

    fn roles(self, person: &Person) -> AnyView {
        let teams =
            self.site.session().into_iter().flat_map(|session| session.teams).filter(|team| team.role == Role::Admin);
        let id = person.id;
        row(each(teams, |team| {
            let role =
                RwSignal::new(person.roles.get(&team.name).map(|role| role.name().to_owned()).unwrap_or_default());
            let chooser =
                select(team.name.clone(), any_of("no role", Role::ALL.map(|role| role.name().to_owned())), role);
            let save = move |role: &String, _: Option<&String>, _| {
                self.send(
                    Method::PUT,
                    format!("people/{id}/role"),
                    json!({ "team": team.name, "role": Role::named(role) }),
                )
            };
            Effect::watch(move || role.get(), save, false);
            chooser
        }))
    }

    fn line(self, person: Person) -> Vec<AnyView> {
        let (id, is_self) =
            (person.id, self.site.session().and_then(|session| session.person).is_some_and(|own| own.id == person.id));
        let change = move |label: &str, body: Value| {
            button("small", label, move || self.send(Method::PUT, format!("people/{id}"), body.clone()))
        };
        let mut actions = Vec::new();
        if self.site.is_server_admin() && !is_self {
            actions.push(change(
                if person.admin { "Unmake admin" } else { "Make admin" },
                json!({ "admin": !person.admin }),
            ));
            actions.push(change(
                if person.disabled { "Enable" } else { "Disable" },
                json!({ "disabled": !person.disabled }),
            ));
            actions.extend((person.provider == "local").then(|| {
                button("small", "Reset password", move || {
                    self.send(Method::POST, format!("people/{id}/reset"), Value::Null)
                })
            }));
        }
        let marks = [(person.admin, "info", "server admin"), (person.disabled, "error", "disabled")]
            .into_iter()
            .filter(|(holds, ..)| *holds);
        let who = view! { <b>{person.name.clone()}</b>" "{each(marks, |(_, tone, text)| badge(tone, text))}{muted(format!("{} · {}", person.login, person.provider))} };
        vec![who.into_any(), self.roles(&person), row(actions)]
    }
}

fn people(site: Site) -> AnyView {
    let people =
        People { site, list: Remote::new(|| "people".to_owned()), form: Form::new(), invitation: RwSignal::new(None) };
    let [login, name] = [(); 2].map(|()| RwSignal::new(String::new()));
    let invite = move || {
        people.send(
            Method::POST,
            "people".to_owned(),
            json!({ "login": login.get_untracked(), "name": name.get_untracked() }),
        )
    };
    let fields = vec![row(vec![
        text_input("New account's login", "text", login),
        text_input("New account's name", "text", name),
    ])];
    card(
        "People",
        vec![
            muted("A role that comes from the identity provider's groups can only be taken away there."),
            people.list.show("the accounts", move |list: PersonList| {
                table(
                    "People",
                    &["Person", "Roles", "(Actions)"],
                    list.items.into_iter().map(|it| people.line(it)).collect(),
                )
            }),
            live(move || {
                maybe(people.invitation.get().map(|it| {
                    secret_banner(
                        site,
                        &format!("Send {} this link. It sets a password, once, within a week.", it.person.name),
                        it.link,
                    )
                }))
            }),
            if site.is_server_admin() {
                people.form.view(fields, ("", "Add a local account"), None, invite)
            } else {
                people.form.failure()
            },
        ],
    )
}

fn connections() -> AnyView {
    let line = |connection: Connection| {
        let (form, trial) = (Form::new(), RwSignal::new(None::<Trial>));
        let route = format!("connections/{}/trial", escaped(&connection.name));
        let start = move || {
            form.send(Method::POST, route.clone(), Value::Null, move |reply| {
                api::read(reply).map(|done| trial.set(Some(done)))
            })
        };
        let step = |step: TrialStep| match step.fault {
            None => view! { <p class="passed">{step.what}</p> }.into_any(),
            Some(fault) => view! { <p class="error">{step.what}": "{fault}</p> }.into_any(),
        };
        let result = view! { <div role="status">{live(move || maybe(trial.get().map(|trial| each(trial.steps, step).into_any())))}</div> }.into_any();
        let name = row(vec![
            plain(&connection.name),
            badge("", connection.cloud.to_uppercase()),
            maybe(connection.read_only.then(|| badge("", "read-only"))),
        ]);
        vec![
            name,
            stack(vec![form.view(Vec::new(), ("small", &format!("Test {}", connection.name)), None, start), result]),
        ]
    };
    card(
        "Connections",
        vec![
            muted(
                "They come from the server's config file. A test signs in, lists, and plans each pool against itself. It writes nothing.",
            ),
            Remote::new(|| "connections".to_owned()).show("the connections", move |list: ConnectionList| {
                match list.items {
                    items if items.is_empty() => muted("The config has no connection."),
                    items => table("Connections", &["Connection", "Test"], items.into_iter().map(line).collect()),
                }
            }),
        ],
    )
}
