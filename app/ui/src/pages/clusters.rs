//! Live pools by cluster, and clusters and deployments by connection.

use crate::site::{Site, site};
use crate::widgets::{
    Form, Remote, badge, banner, button, card, dialog, each, link, live, maybe, muted, notice, page_head, plain, row,
    select, stack, table, tabs, text_area, text_input,
};
use crate::{api, drafts, route};
use gloo_net::http::Method;
use leptos::prelude::*;
use poolsmith_core::document::{Document, Edit};
use poolsmith_core::draft::{self, PoolDraft};
use poolsmith_core::field::Field;
use poolsmith_core::plan;
use poolsmith_core::rule::{self, Facts, Subject};
use poolsmith_core::text::{counted, join, quoted, shown};
use poolsmith_core::whole;
use poolsmith_core::wire::{
    Cluster, ClusterFacts, ClusterList, Draft, Health, Intent, NewProposal, Pool, PoolList, Proposal, Role, Unavailable,
};
use serde_json::json;

/// Each is a read of the cloud, so more are shown only on request.
const CLUSTERS_AT_A_TIME: usize = 12;

pub fn clusters() -> AnyView {
    let (site, name, limit) = (site(), RwSignal::new(String::new()), RwSignal::new(CLUSTERS_AT_A_TIME));
    let view = RwSignal::new("pools".to_owned());
    let list = Remote::new(|| "clusters".to_owned()).show("the clusters", move |list: ClusterList| {
        let has_places = !list.places.is_empty();
        let views = [("pools", "Node pools"), ("wholes", "Clusters and deployments")]
            .map(|(id, label)| (id.to_owned(), label.to_owned()));
        let cards = live(move || {
            let wanted = name.read().to_lowercase();
            let matching: Vec<_> = (if *view.read() == "pools" { &list.items } else { &list.places })
                .iter()
                .filter(|it| format!("{} {}", it.name, it.connection).to_lowercase().contains(&wanted))
                .collect();
            let mut cards =
                each(matching.iter().take(limit.get()), |cluster| untrack(|| cluster_card(site, (*cluster).clone())));
            let more = matching.len().saturating_sub(limit.get()) as i64;
            cards.extend((more > 0).then(|| {
                row(vec![button("", format!("Show {}", counted(more, "more cluster")), move || limit.set(usize::MAX))])
            }));
            cards.extend(matching.is_empty().then(|| {
                card(
                    "",
                    vec![muted(if wanted.is_empty() {
                        "Your teams reach no cluster yet."
                    } else {
                        "No cluster has that name."
                    })],
                )
            }));
            cards.into_any()
        });
        stack(
            each(list.unavailable, unavailable)
                .into_iter()
                .chain(has_places.then(|| tabs("What to list", views.into(), view)))
                .chain([cards])
                .collect(),
        )
    });
    view! { {page_head("Clusters", Vec::new(), vec![text_input("Find a cluster", "search", name)])}{list} }.into_any()
}

fn unavailable(it: Unavailable) -> AnyView {
    banner("warning", &format!("{} cannot be read.", it.cluster.unwrap_or(it.connection)), &it.message, Vec::new())
}

fn address(cluster: &Cluster) -> String {
    route::query(&[("connection", cluster.connection.clone()), ("cluster", cluster.id.clone())])
}

fn cluster_card(site: Site, cluster: Cluster) -> AnyView {
    let Some(kind) = poolsmith_core::kind::named(&cluster.pool_kind) else { return muted("") };
    let may_propose = site
        .session()
        .is_some_and(|session| cluster.teams.iter().any(|team| session.role_in(team) >= Some(Role::Requester)));
    let (noun, is_place) = (kind.noun(), cluster.is_place());
    let name = if is_place { format!("{} {noun}s", kind.cloud.short_name) } else { cluster.name.clone() };
    let (route, cluster) = (format!("pools{}", address(&cluster)), StoredValue::new(cluster));
    let remote = Remote::new(move || route.clone());
    let pools = remote.show(if is_place { "the list" } else { "its pools" }, move |list: PoolList| {
        let rows = list
            .items
            .iter()
            .flat_map(|pool| [Some(pool_row(cluster, pool, may_propose)), drift_row(pool)])
            .flatten()
            .collect();
        let again = || row(vec![button("small", "Try again", move || remote.reload())]);
        match (list.items.is_empty(), list.unavailable.into_iter().next()) {
            (_, Some(failed)) => stack(vec![unavailable(failed), again()]),
            (true, _) => muted(format!("It has no {noun}.")),
            _ if is_place => table(
                format!("The {noun}s of {}", cluster.read_value().connection),
                &["Name", "Holds", "Nodes", "State", "(Actions)"],
                rows,
            ),
            _ => table(
                format!("Pools of {}", cluster.read_value().name),
                &["Pool", "Machine", "Nodes", "State", "(Actions)"],
                rows,
            ),
        }
    });
    let new = button("small", format!("New {noun}"), move || {
        drafts::open(&draft::Draft::starting(kind, Some(cluster.get_value())))
    });
    let marks = cluster.with_value(|it| view! { {(!is_place).then(|| badge("", kind.cloud.short_name))}{it.read_only.then(|| badge("", "read-only"))}{muted(&it.connection)} });
    view! {
        <section class="card stack pools" aria-label=format!("{name} ({})", cluster.read_value().connection)>
            <div class="row between"><div class="row"><h2>{name.clone()}</h2>{marks}</div>{new}</div>
            {notice(kind)}
            {pools}
        </section>
    }
    .into_any()
}

fn pool_row(cluster: StoredValue<Cluster>, pool: &Pool, may_propose: bool) -> Vec<AnyView> {
    let (kind, name, document) = (pool.document.kind, pool.document.name(), StoredValue::new(pool.document.clone()));
    let machine =
        kind.machine_field().and_then(|field| pool.document.view().effective_value(field)).map(|it| shown(&it));
    let members = || join(whole::members(&pool.document).iter().map(|member| member.document.name()), ", ");
    let nodes = kind.advisor.estimate(&Subject::new(&pool.document, &Facts::default())).nodes;
    let nodes = nodes.map_or("unknown".to_owned(), |it| {
        if it.min == it.max { it.described() } else { format!("{} now, {}", it.now, it.described()) }
    });
    let tone = match pool.health {
        Health::Ready => "good",
        Health::Busy => "info",
        Health::Failed => "error",
    };
    let state =
        row(vec![badge(tone, &pool.status), maybe((!pool.drift.is_empty()).then(|| badge("warning", "drifted")))]);
    let action = |verb: &'static str, act: Box<dyn Fn()>| {
        view! { <button type="button" class="small" aria-label=format!("{verb} {name}") on:click=move |_| act()>{verb}</button> }.into_any()
    };
    let open = move |start: fn(&Document) -> PoolDraft| {
        Box::new(move || drafts::open(&draft::Draft::new(start(&document.read_value()), Some(cluster.get_value()))))
    };
    let mut actions = vec![action("Edit", open(PoolDraft::editing)), action("Copy", open(PoolDraft::copying))];
    if may_propose {
        let deleting = RwSignal::new(false);
        actions.push(action("Delete", Box::new(move || deleting.set(true))));
        actions.push(dialog(format!("Delete the {} {}", kind.noun(), quoted(name)), deleting, move || {
            deletion(cluster.get_value(), document.get_value(), deleting)
        }));
    }
    vec![
        view! { <b>{name.to_owned()}</b> }.into_any(),
        plain(machine.unwrap_or_else(members)),
        plain(nodes),
        state,
        view! { <div class="row end">{actions}</div> }.into_any(),
    ]
}

fn drift_row(pool: &Pool) -> Option<Vec<AnyView>> {
    let proposal = pool.applied_by.filter(|_| !pool.drift.is_empty())?;
    let note = view! { <p>"It differs from what "{link(&format!("/proposals/{proposal}"), format!("proposal {proposal}"))}" left. Nothing is reverted unless someone proposes that."</p> };
    let rows = pool
        .drift
        .iter()
        .map(|it| [it.path.to_string(), shown(&it.before), shown(&it.after)].map(plain).into())
        .collect();
    Some(vec![stack(vec![
        note.into_any(),
        table(format!("Drift of {}", pool.document.name()), &["Setting", "As applied", "Now"], rows),
    ])])
}

fn deletion(cluster: Cluster, pool: Document, open: RwSignal<bool>) -> AnyView {
    let route = format!("context{}", address(&cluster));
    Remote::new(move || route.clone()).show("the cluster's facts", move |facts: ClusterFacts| {
        if let Some(refusal) =
            rule::check_deletion(&pool, &Facts { context: &facts.context, ..Facts::default() }).errors().next()
        {
            return banner(
                "error",
                &refusal.title,
                refusal.detail(),
                vec![button("small", "Close", move || open.set(false))],
            );
        }
        let (form, [typed, reason]) = (Form::new(), [(); 2].map(|()| RwSignal::new(String::new())));
        let (connection, noun, policy) = (cluster.connection.clone(), pool.kind.noun(), RwSignal::new(String::new()));
        // What becomes of a deployment's resources.
        let policy_field = pool.kind.schema().field_at(&"deletePolicy".into());
        let with_policy = move |pool: &Document| {
            pool.edited(&Vec::from_iter(
                policy_field.filter(|_| !policy.read().is_empty()).map(|field| Edit::set(field, policy.get())),
            ))
        };
        let (going, pool) = (pool.clone(), plan::edits_between(&pool, &pool));
        let choices = |field: &Field| {
            field.choices.iter().map(|(value, label)| ((*value).to_owned(), (*label).to_owned())).collect()
        };
        let fields = vec![
            live(move || muted(format!("This goes to review first. {}", plan::deletion_warning(&with_policy(&going))))),
            maybe(policy_field.map(|field| select("Each resource", choices(field), policy))),
            text_input(format!("Type {} to confirm", pool.name()), "text", typed),
            text_area("Why it can go", reason),
        ];
        form.view(fields, ("danger", "Propose the deletion"), Some(open), move || {
            if typed.read_untracked().trim() != pool.name() {
                return form.refuse(&format!("That is not the {noun}'s name."));
            }
            let (title, draft) = (format!("Delete {noun} {}", pool.name()), Draft::new(untrack(|| with_policy(&pool))));
            let new = NewProposal {
                title,
                reason: reason.get_untracked(),
                connection: connection.clone(),
                team: None,
                template: None,
                action: Intent::Delete,
                draft,
            };
            form.send(Method::POST, "proposals".to_owned(), json!(new), |reply| {
                api::read(reply).map(|it: Proposal| route::go(&format!("/proposals/{}", it.summary.id)))
            });
        })
    })
}
