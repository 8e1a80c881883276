//! A read-only trial of a connection. Its report names fields and rules, never their values.

use crate::apply::{self, Request};
use crate::catalogs::Catalogs;
use crate::cloud::Client;
use crate::config::Connection;
use poolsmith_core::plan::Plan;
use poolsmith_core::text::{counted, join};
use poolsmith_core::wire::{Trial, TrialStep};

/// Signs in, lists, and plans each live pool against itself, which must show no change and no error.
pub async fn try_connection(connection: &Connection, catalogs: &Catalogs) -> Trial {
    let mut steps = Vec::new();
    for client in connection.clients() {
        try_client(connection, client.as_ref(), catalogs, &mut steps).await;
    }
    Trial { steps }
}

async fn try_client(connection: &Connection, cloud: &dyn Client, catalogs: &Catalogs, steps: &mut Vec<TrialStep>) {
    let mut step = |what: String, fault: Option<String>| steps.push(TrialStep { what, fault });
    let (kind, clusters) = (cloud.kind(), cloud.clusters().await);
    let catalog = catalogs.get(kind.cloud.id);
    match &clusters {
        Ok(_) if kind.holder.is_some() => {}
        Ok(all) => step(format!("Sign in and list clusters: {}", counted(all.len() as i64, "cluster")), None),
        Err(error) => step("Sign in and list clusters".to_owned(), Some(error.to_string())),
    }
    for cluster in clusters.unwrap_or_default() {
        let pools = cloud.pools(&cluster.target).await;
        step(
            format!("List the {}s of {} ({})", kind.noun(), cluster.name, cluster.id),
            pools.as_ref().err().map(ToString::to_string),
        );
        for live in pools.unwrap_or_default() {
            let document = live.document.masked(None);
            let request =
                Request { catalog: catalog.as_deref(), options: &connection.options, ..Request::new(&document) };
            let fault = apply::prepare(cloud, request)
                .await
                .map_or_else(|error| Some(error.to_string()), |prepared| fault_of(&prepared.plan));
            step(format!("Plan {}/{} against itself", cluster.name, document.name()), fault);
        }
    }
}

fn fault_of(plan: &Plan) -> Option<String> {
    let changes = plan.changes.iter().map(|change| format!("a change to {}", change.path));
    let errors = plan.report.errors().map(|finding| format!("{} on {}", finding.rule, finding.path));
    Some(join(changes.chain(errors), ", "))
        .filter(|faults| !faults.is_empty())
        .map(|faults| format!("It shows {faults}."))
}
