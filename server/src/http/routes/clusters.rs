//! The live clusters and pools that the caller's teams reach.

use super::Routes;
use crate::app::App;
use crate::auth::Caller;
use crate::cloud::{self, Client};
use crate::config::Connection;
use crate::error::{Error, Result};
use crate::http::Shared;
use crate::http::extract::Query;
use crate::store::pools;
use axum::Json;
use axum::extract::State;
use futures::future::join_all;
use poolsmith_core::kind::{self, Kind, Level};
use poolsmith_core::plan;
use poolsmith_core::wire::{Cluster, ClusterFacts, ClusterList, Pool, PoolList, Role, Unavailable};
use std::sync::Arc;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_clusters)).routes(routes!(list_pools)).routes(routes!(cluster_facts))
}

#[derive(Default, serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    connection: Option<String>,
    /// A cluster's id, or that of a place: the name of a kind of cluster or deployment
    cluster: Option<String>,
    /// A pool's name
    name: Option<String>,
}

struct Reached<'a> {
    connection: &'a Connection,
    client: Arc<dyn Client>,
    cluster: cloud::Cluster,
    teams: Vec<String>,
}

impl Reached<'_> {
    fn described(&self) -> Cluster {
        let (cloud::Cluster { target, name, id }, connection) = (self.cluster.clone(), self.connection);
        let pool_kind = self.client.kind().name.to_owned();
        Cluster {
            connection: connection.name.clone(),
            pool_kind,
            target,
            id,
            name,
            read_only: connection.read_only,
            teams: self.teams.clone(),
        }
    }
}

impl Filter {
    /// Wholes are listed only when their place is asked for.
    fn takes(&self, kind: &Kind) -> bool {
        self.cluster.as_deref().and_then(kind::named).map_or(kind.level == Level::Pool, |wanted| wanted == kind)
    }
}

async fn reached<'a>(
    app: &'a App,
    caller: &Caller,
    filter: &Filter,
    takes: impl Fn(&Kind) -> bool,
) -> (Vec<Reached<'a>>, Vec<Unavailable>) {
    let wanted = |connection: &&Connection| {
        filter.connection.as_ref().is_none_or(|name| *name == connection.name)
            && caller.teams(app, Role::Viewer).any(|team| team.uses(&connection.name))
    };
    let connections = app.connections.iter().map(AsRef::as_ref).filter(wanted);
    let clients = connections.flat_map(|connection| connection.clients().map(move |client| (connection, client)));
    let clients: Vec<_> = clients.filter(|(_, client)| takes(client.kind())).collect();
    let answers = join_all(clients.iter().map(|(it, client)| app.inventory.clusters(it, client.clone()))).await;
    let (mut found, mut unavailable) = (Vec::new(), Vec::new());
    for ((connection, client), answer) in clients.into_iter().zip(answers) {
        match answer {
            Err(error) => unavailable.push(Unavailable {
                connection: connection.name.clone(),
                cluster: None,
                message: error.to_string(),
            }),
            Ok(clusters) => {
                for cluster in
                    clusters.iter().filter(|cluster| filter.cluster.as_ref().is_none_or(|id| *id == cluster.id))
                {
                    let teams = caller.teams_reaching(app, &connection.name, cluster);
                    found.extend((!teams.is_empty()).then(|| Reached {
                        connection,
                        client: client.clone(),
                        cluster: cluster.clone(),
                        teams,
                    }));
                }
            }
        }
    }
    (found, unavailable)
}

async fn pools_of(app: &App, clusters: &[Reached<'_>], name: Option<&str>) -> Result<PoolList> {
    let answers =
        join_all(clusters.iter().map(|it| app.inventory.pools(it.connection, it.client.clone(), &it.cluster))).await;
    let wholes =
        answers.iter().flatten().flat_map(|listed| listed.iter()).filter(|it| it.document.kind.holder.is_some());
    let ids: Vec<_> = clusters.iter().map(|it| &it.cluster.id).chain(wholes.map(|it| &it.identity)).cloned().collect();
    let applied = pools::applied(&mut *app.store.db().await?, &ids).await?;
    let mut list = PoolList { items: Vec::new(), unavailable: Vec::new() };
    for (Reached { connection, cluster, .. }, answer) in clusters.iter().zip(answers) {
        let listed = answer.unwrap_or_else(|error| {
            list.unavailable.push(Unavailable {
                connection: connection.name.clone(),
                cluster: Some(cluster.name.clone()),
                message: error.to_string(),
            });
            Default::default()
        });
        for live in listed.iter().filter(|live| name.is_none_or(|name| name == live.document.name())) {
            let last = applied.get(&pools::key(&cluster.id, &live.identity, &live.document));
            let mut drift = last.map(|(_, document)| plan::drift(document, &live.document)).unwrap_or_default();
            // Each pool has its own.
            drift.retain(|change| !plan::is_of_a_pool(&live.document, change));
            list.items.push(Pool {
                connection: connection.name.clone(),
                cluster: cluster.id.clone(),
                document: live.document.clone(),
                identity: live.identity.clone(),
                health: live.health,
                status: live.status.clone(),
                drift,
                applied_by: last.map(|(proposal, _)| *proposal),
            });
        }
    }
    Ok(list)
}

/// List where pools, clusters and deployments can go
#[utoipa::path(get, path = "/clusters", responses((status = 200, body = ClusterList)))]
async fn list_clusters(State(app): Shared, caller: Caller) -> Json<ClusterList> {
    let (found, unavailable) = reached(&app, &caller, &Filter::default(), |_| true).await;
    let (items, places) = found.iter().map(Reached::described).partition(|it| !it.is_place());
    Json(ClusterList { items, places, unavailable })
}

/// List live pools, with their drift
#[utoipa::path(get, path = "/pools", params(Filter), responses((status = 200, body = PoolList)))]
async fn list_pools(State(app): Shared, caller: Caller, Query(filter): Query<Filter>) -> Result<Json<PoolList>> {
    let (clusters, unavailable) = reached(&app, &caller, &filter, |kind| filter.takes(kind)).await;
    let mut list = pools_of(&app, &clusters, filter.name.as_deref()).await?;
    list.unavailable.extend(unavailable);
    Ok(Json(list))
}

/// Read what rules and estimates need to know of one cluster
#[utoipa::path(get, path = "/context", params(("connection" = String, Query), ("cluster" = String, Query)), responses((status = 200, body = ClusterFacts)))]
async fn cluster_facts(State(app): Shared, caller: Caller, Query(filter): Query<Filter>) -> Result<Json<ClusterFacts>> {
    let unreadable = |unavailable: &[Unavailable]| {
        unavailable.first().map(|it| Error::Upstream(format!("The cloud cannot be read: {}", it.message)))
    };
    let (clusters, unavailable) = reached(&app, &caller, &filter, |kind| filter.takes(kind)).await;
    let ([only], Some(_)) = (clusters.as_slice(), &filter.cluster) else {
        return Err(unreadable(&unavailable).unwrap_or(Error::NotFound("cluster")));
    };
    let (context, pools) = tokio::join!(
        app.inventory.context(only.connection, only.client.clone(), &only.cluster),
        pools_of(&app, &clusters, None)
    );
    let (mut context, pools) = (serde_json::Value::clone(&*context?), pools?);
    if let Some(parts) = context.as_object_mut() {
        parts.insert("options".to_owned(), only.connection.options.clone());
    }
    unreadable(&pools.unavailable)
        .map_or(Ok(Json(ClusterFacts { cluster: only.described(), context, pools: pools.items })), Err)
}
