//! The server, as its clients see it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod accounts;
mod authorization;
mod crashes;
mod guards;
mod operations;
mod policy;
mod races;
mod review;
mod secrets;
#[path = "../support/mod.rs"]
mod support;

use poolsmith_core::document::Document;
use serde_json::{Value, json};
use support::site::Site;

async fn prepared() -> Site {
    Site::prepare(env!("CARGO_BIN_EXE_poolsmith"), poolsmith_sandbox::Options::default()).await
}

async fn site_with(change: impl FnOnce(&mut Value)) -> Site {
    let mut site = prepared().await;
    change(&mut site.config);
    site.add_accounts().await;
    site.restart();
    site
}

async fn site() -> Site {
    site_with(|_| ()).await
}

/// A change of one label on a pool.
fn labelling(site: &Site, cloud: &str, pool: &str, value: &str) -> Document {
    let spec = match cloud {
        "aks" => json!({ "nodeLabels": { "tier": value } }),
        "gke" => json!({ "config": { "labels": { "tier": value } } }),
        _ => json!({ "initialNodeLabels": [{ "key": "tier", "value": value }] }),
    };
    site.document(cloud, pool, spec)
}

/// A proposal to label the AKS pool `api`.
async fn small_proposal(site: &Site, value: &str) -> Value {
    site.propose(&labelling(site, "aks", "api", value), Value::Null).await
}

fn new_aks_pool(site: &Site, name: &str) -> Document {
    site.document("aks", name, json!({ "vmSize": "Standard_D4ds_v5", "count": 1 }))
}

/// Edits the AKS pool `api` as someone at the cloud's console would.
fn at_the_console(site: &Site, edit: impl FnOnce(&mut Value)) {
    assert!(site.sandbox.world().aks.edit_pool(poolsmith_sandbox::aks::PROD, "api", edit));
}
