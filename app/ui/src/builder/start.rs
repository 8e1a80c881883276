//! Where building starts: a cloud, a team's template, a file or an earlier draft.

use super::import;
use crate::drafts;
use crate::route::escaped;
use crate::site::{Site, site};
use crate::widgets::{
    Form, Remote, badge, button, card, each, link, live, muted, nothing, page_head, plain, row, table, when,
};
use gloo_net::http::Method;
use leptos::prelude::*;
use poolsmith_core::draft::{Draft, PoolDraft};
use poolsmith_core::kind::{self, Kind, Level};
use poolsmith_core::text::counted;
use poolsmith_core::wire::{Role, Template, TemplateList};

pub fn start_page() -> AnyView {
    let (site, importer) = (site(), import::Importer::new());
    let tile = |kind: &'static Kind| {
        let start = move |_| drafts::open(&Draft::starting(kind, None));
        let (title, under) = match kind.level {
            Level::Pool => (kind.cloud.short_name.to_owned(), kind.cloud.name),
            Level::Cluster => (format!("Cluster on {}", kind.cloud.short_name), "With its network and its pools"),
            Level::Deployment => (kind.cloud.short_name.to_owned(), kind.notice.unwrap_or_default()),
        };
        view! { <button type="button" class="tile" class:large=kind.holder.is_none() on:click=start><b>{title}</b>" "<span>{under}</span></button> }.into_any()
    };
    let tiles = |levels: &[Level]| {
        view! { <div class="tiles">{each(levels.iter().flat_map(|level| kind::at_level(*level)), tile)}</div> }
            .into_any()
    };
    let lead = muted(
        "See what the cloud would refuse, what the pool costs and how many addresses it takes, as you type. Then export it, or send it for review.",
    );
    let to_clusters = when(
        move || site.is_signed_in(),
        || {
            view! { <p>"To change, copy or delete a live pool, find it under "{link("/clusters", "Clusters")}"."</p> }
                .into_any()
        },
    );
    let importing = row(vec![
        import::button_and_dialog(importer, "Import a file"),
        muted("or drop Terraform, Ansible, Puppet or a cloud CLI's output on this page."),
    ]);
    let page = view! {
        <div class="column stack">
            {page_head("Build a node pool", Vec::new(), Vec::new())}
            {card("Start with a cloud", vec![lead, tiles(&[Level::Pool]), to_clusters])}
            {card("Or build a whole cluster", vec![tiles(&[Level::Cluster, Level::Deployment])])}
            {when(move || site.is_signed_in(), move || templates(site))}
            {card("Start from what you have", vec![importing])}
            {draft_list()}
        </div>
    };
    import::drop_zone(importer, page.into_any())
}

fn templates(site: Site) -> AnyView {
    let (remote, form) = (Remote::new(|| "templates".to_owned()), Form::new());
    let line = move |template: Template| {
        let route = format!("templates/{}/{}", escaped(&template.team), escaped(&template.name));
        let is_admin = site.session().is_some_and(|session| session.role_in(&template.team) == Some(Role::Admin));
        let remove = move || {
            form.send(Method::DELETE, route.clone(), serde_json::Value::Null, move |_| {
                remote.reload();
                Ok(())
            })
        };
        let cells = [
            plain(&template.description),
            badge("", template.document.kind.cloud.short_name),
            plain(&template.team),
            plain(counted(template.locked.len() as i64, "setting")),
        ];
        let start = button("link", template.name.clone(), move || {
            let mut draft = Draft::new(PoolDraft::of(template.document.clone()), None);
            draft.template = Some(template.clone());
            drafts::open(&draft);
        });
        [start]
            .into_iter()
            .chain(cells)
            .chain([if is_admin { button("small", "Remove", remove) } else { nothing() }])
            .collect()
    };
    remote.show("the templates", move |list: TemplateList| {
        let headings = ["Template", "For", "Cloud", "Team", "Locks", "(Actions)"];
        if list.items.is_empty() {
            nothing()
        } else {
            card(
                "Start from a template",
                vec![table("Templates", &headings, list.items.into_iter().map(line).collect()), form.failure()],
            )
        }
    })
}

fn draft_list() -> AnyView {
    let (ids, removed) = (RwSignal::new(drafts::ids()), RwSignal::new(None::<(String, Draft)>));
    let line = move |id: String| {
        let loaded = drafts::load(&id);
        let mut cells = match &loaded {
            Ok(draft) => {
                let cluster = draft.cluster.as_ref().map(|cluster| cluster.name.clone()).unwrap_or_default();
                vec![
                    link(&format!("/build/{id}"), draft.label()),
                    badge("", draft.kind().cloud.short_name),
                    plain(cluster),
                ]
            }
            Err(cause) => vec![muted(format!("A draft that cannot be opened. {cause}")), nothing(), nothing()],
        };
        cells.push(button("small", "Discard", move || {
            drafts::remove(&id);
            removed.set(loaded.clone().ok().map(|draft| (id.clone(), draft)));
            ids.set(drafts::ids());
        }));
        cells
    };
    let restore = move || {
        if let Some((id, draft)) = removed.write().take() {
            drafts::save(&id, &draft);
            ids.set(drafts::ids());
        }
    };
    card(
        "Your drafts",
        vec![
            live(move || match ids.get() {
                ids if ids.is_empty() => muted("Drafts are saved in this browser as you type. There is none yet."),
                ids => {
                    table("Drafts", &["Draft", "Cloud", "Cluster", "(Actions)"], ids.into_iter().map(line).collect())
                }
            }),
            when(
                move || removed.read().is_some(),
                move || row(vec![button("small", "Bring back the discarded draft", restore)]),
            ),
        ],
    )
}
