//! Whole GKE clusters.

use super::Gke;
use super::pools::condition;
use super::settings::ClusterPath;
use crate::cloud::{Call, Client, CloudError, Cluster, ErrorKind, Live, Operation, Pace, Progress, Result, whole};
use async_trait::async_trait;
use poolsmith_core::document::Document;
use poolsmith_core::gke::container_cluster::{CLUSTER, live_cluster, update_request};
use poolsmith_core::kind::Kind;
use poolsmith_core::plan::Action;
use poolsmith_core::rule::Context;
use reqwest::Method;
use serde_json::{Value, json};
use std::sync::Arc;

pub struct Clusters(pub Arc<Gke>);

/// For calls that address a location, and so take any cluster's name.
fn anywhere_in(target: &Value) -> Value {
    whole::inside(target, "cluster", "any")
}

impl Clusters {
    async fn live(&self, reply: Value) -> Result<Live> {
        let Cluster { target, id, .. } = self.0.cluster_of(&reply)?;
        let mut document = live_cluster(&reply, &id).map_err(|_| CloudError::malformed("cluster"))?;
        // Autopilot's pools are Google's, and their instance groups cannot be read.
        if reply["autopilot"]["enabled"] != true {
            whole::set_pools(&mut document, &self.0.live_pools(&self.0.settings.cluster(&target)?, &reply).await?);
        }
        let (health, status) = condition(&reply)?;
        Ok(Live { document, identity: id, health, status, etag: reply["etag"].as_str().map(str::to_owned), raw: reply })
    }
}

#[async_trait]
impl Client for Clusters {
    fn kind(&self) -> &'static Kind {
        &CLUSTER
    }

    fn pace(&self) -> Pace {
        self.0.pace()
    }

    async fn clusters(&self) -> Result<Vec<Cluster>> {
        let project = &self.0.settings.project;
        Ok(vec![whole::place(&CLUSTER, json!({ "project": project }), project)])
    }

    async fn cluster(&self, target: &Value) -> Result<Cluster> {
        let inner = anywhere_in(target);
        let ClusterPath { project, location, .. } = self.0.settings.cluster(&inner)?;
        Ok(whole::place(&CLUSTER, json!({ "project": project, "location": location }), location))
    }

    async fn locate(&self, document: &Document) -> Result<Cluster> {
        let (inner, name) = (anywhere_in(document.target()), document.name());
        let id = ClusterPath { name, ..self.0.settings.cluster(&inner)? }.to_string();
        Ok(Cluster { id, name: name.to_owned(), ..self.cluster(document.target()).await? })
    }

    async fn context(&self, target: &Value, _cluster: Option<&Document>) -> Result<Context> {
        let inner = anywhere_in(target);
        let path = target.get("location").map(|_| self.0.settings.cluster(&inner)).transpose()?;
        Ok(self.0.context_for_clusters(path.as_ref()).await)
    }

    async fn pools(&self, target: &Value) -> Result<Vec<Live>> {
        let mut replies = self.0.cluster_replies().await?;
        replies.retain(|reply| target.get("location").is_none_or(|location| reply["location"] == *location));
        let mut found = Vec::new();
        for reply in replies {
            found.push(self.live(reply).await?);
        }
        Ok(found)
    }

    async fn pool(&self, target: &Value, name: &str, _identity: Option<&str>) -> Result<Option<Live>> {
        let inner = whole::inside(target, "cluster", name);
        let path = self.0.settings.cluster(&inner).map_err(whole::on_name)?;
        match self.0.read(&path, &[]).await {
            Ok(reply) => self.live(reply).await.map(Some),
            // A proxy's 404 has no status of Google's.
            Err(error) if error.kind == ErrorKind::NotFound && error.code.is_some() => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn start(&self, call: &Call<'_>) -> Result<Operation> {
        let (inner, step) = (whole::inside(call.target, "cluster", &call.step.pool), call.step);
        let path = self.0.settings.cluster(&inner).map_err(whole::on_name)?;
        let (method, last, body) = match (step.action, step.call.strip_prefix("POST ")) {
            (Action::Create, _) => (Method::POST, None, Some(step.body.clone())),
            (Action::Delete, _) => (Method::DELETE, Some(path.name.to_owned()), None),
            (_, verb) => (
                if verb.is_some() { Method::POST } else { Method::PUT },
                Some(format!("{}{}", path.name, verb.unwrap_or_default())),
                Some(update_request(step, &whole::needed(call.live)?.raw)),
            ),
        };
        let rest: Vec<_> = ["clusters"].into_iter().chain(last.as_deref()).collect();
        self.0.write(&path, method, &path.in_location(&rest), body.as_ref()).await
    }

    async fn poll(&self, operation: &Operation) -> Result<Progress> {
        self.0.look_at(operation).await
    }

    fn for_pool(&self, pool: &Document, _cluster: &Live) -> Option<(&dyn Client, Value)> {
        Some((self.0.as_ref(), pool.target().clone()))
    }
}
