//! The first step's own cards: the live cluster, the purpose and the variables.

use super::state::Builder;
use crate::reactive::Derived;
use crate::widgets::{Remote, banner, card, each, labelled, live, maybe, muted, nothing, select, when};
use leptos::prelude::*;
use poolsmith_core::kind::Preset;
use poolsmith_core::wire::{ClusterFacts, ClusterList};
use serde_json::Value;

pub fn cards(builder: Builder) -> Vec<AnyView> {
    let is_new = move || builder.draft.with(|draft| draft.pool.live.is_none() && draft.revises.is_none());
    let stands_alone = builder.watch(|now| now.draft.cluster_of(&now.draft.pool).is_none());
    let preset = builder.watch(|now| now.draft.pool.preset.clone());
    vec![
        when(move || builder.site.is_signed_in() && stands_alone.get(), move || live_cluster(builder, is_new())),
        when(move || preset.read().is_some(), move || purposes(builder, preset)),
        variables(builder),
    ]
}

fn live_cluster(builder: Builder, may_choose: bool) -> AnyView {
    let picker = move |list: ClusterList| {
        let clusters: Vec<_> = list
            .items
            .into_iter()
            .chain(list.places)
            .filter(|cluster| cluster.pool_kind == builder.kind.get().name)
            .collect();
        let option = |(index, cluster): (usize, &poolsmith_core::wire::Cluster)| {
            let own = (cluster.connection.clone(), cluster.id.clone());
            let chosen = move || builder.frame.read().place.as_ref() == Some(&own);
            view! { <option value=index prop:selected=chosen>{format!("{} ({})", cluster.name, cluster.connection)}</option> }.into_any()
        };
        let options = each(clusters.iter().enumerate(), option);
        let choose = move |event| {
            builder.change(|draft| {
                draft.set_cluster(
                    event_target_value(&event).parse().ok().and_then(|at: usize| clusters.get(at).cloned()),
                )
            })
        };
        let none = view! { <option value="" prop:selected=move || builder.frame.read().place.is_none()>"None: only check and export"</option> };
        let unavailable = each(list.unavailable, |it| {
            banner("warning", &format!("{} cannot be read.", it.connection), &it.message, Vec::new())
        });
        view! { {labelled(if builder.kind.get().holder.is_some() { "Connection" } else { "Live cluster" }, view! { <select on:change=choose>{none}{options}</select> }.into_any())}{unavailable} }.into_any()
    };
    let facts = move || {
        builder.cluster.show("the cluster's facts", move |facts: ClusterFacts| {
            let teams = facts.cluster.teams.iter().map(|team| (team.clone(), team.clone()));
            let team = (facts.cluster.teams.len() > 1).then(|| select("Team", teams.collect(), builder.chosen_team));
            let note = if facts.cluster.is_place() {
                "Checks use its networks. Quota and offered versions are checked when you propose.".to_owned()
            } else {
                format!("Checks use the version, network, quota and other pools of {}.", facts.cluster.name)
            };
            view! { {maybe(team)}{muted(note)} }.into_any()
        })
    };
    let picker =
        if may_choose { Remote::new(|| "clusters".to_owned()).show("the clusters", picker) } else { nothing() };
    card("Where it goes", vec![picker, when(move || builder.frame.read().place.is_some(), facts)])
}

fn purposes(builder: Builder, chosen: Derived<Option<String>>) -> AnyView {
    let tile = move |preset: &'static Preset| {
        let chosen = move || (chosen.read().as_deref() == Some(preset.id)).to_string();
        view! { <button type="button" class="tile" aria-pressed=chosen on:click=move |_| builder.choose_preset(preset)><b>{preset.label}</b>" "<span>{preset.help}</span></button> }.into_any()
    };
    card("What it is for", vec![view! { <div class="tiles">{each(builder.kind.get().presets, tile)}</div> }.into_any()])
}

fn variables(builder: Builder) -> AnyView {
    let names = builder.watch(|now| now.draft.variable_names());
    let variable = move |name: String| {
        let known = builder
            .draft
            .read_untracked()
            .variables
            .get(&name)
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let own = name.clone();
        let input = move |event| {
            let text = event_target_value(&event);
            let value = poolsmith_core::document::unresolved::typed_value(&text);
            builder.change_by_typing(&own.as_str().into(), |draft| {
                let _: Option<Value> = if text.is_empty() {
                    draft.variables.remove(&own)
                } else {
                    draft.variables.insert(own.clone(), value)
                };
            });
        };
        labelled(name, view! { <input type="text" spellcheck="false" value=known on:input=input /> }.into_any())
    };
    live(move || match names.get() {
        names if names.is_empty() => nothing(),
        names => card(
            "Variables",
            vec![
                muted("Until a variable has a value, what depends on it is not checked."),
                view! { <div class="fields own-undo">{each(names, variable)}</div> }.into_any(),
            ],
        ),
    })
}
