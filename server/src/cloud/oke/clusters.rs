//! Whole OKE clusters. As with pools, a name is not unique, so only an OCID pins one.

use super::api::ENGINE;
use super::operations::{keep_added_tags, started};
use super::pools::condition;
use super::scope::{Target, checked, exists};
use super::{Oke, text};
use crate::cloud::{Call, Client, CloudError, Cluster, ErrorKind, Live, Operation, Pace, Progress, Result, whole};
use async_trait::async_trait;
use poolsmith_core::document::{Document, Edit};
use poolsmith_core::kind::Kind;
use poolsmith_core::oke::cluster::{CLUSTER, UPDATE_ENDPOINT, live_cluster};
use poolsmith_core::plan::{Action, Step};
use poolsmith_core::rule::Context;
use poolsmith_core::text::quoted;
use reqwest::Method;
use serde_json::{Value, json};
use std::sync::Arc;

pub struct Clusters(pub Arc<Oke>);

impl Clusters {
    fn target(&self, compartment: &str) -> Value {
        json!({ "region": self.0.scope.region, "compartmentId": compartment })
    }

    /// The compartment of a whole target, or all of the connection's.
    fn compartments<'a>(&'a self, target: &'a Value) -> Result<Vec<&'a str>> {
        match target.get("compartmentId") {
            Some(_) => Ok(vec![self.0.scope.compartment(target)?]),
            None => Ok(self.0.scope.compartments.iter().map(String::as_str).collect()),
        }
    }

    async fn id_of(&self, compartment: &str, name: &str) -> Result<Option<String>> {
        match self.0.clusters_in(compartment, Some(name)).await?.as_slice() {
            [] => Ok(None),
            [only] => Ok(Some(text(&only["id"]).to_owned())),
            several => {
                let message = format!("{} clusters are named {}. Rename all but one.", several.len(), quoted(name));
                Err(CloudError { path: Some("name".into()), ..CloudError::new(ErrorKind::Refused, message) })
            }
        }
    }

    async fn with_id(&self, compartment: &str, id: &str) -> Result<Option<Live>> {
        let found = self.0.api.find("clusters", checked(id, "cluster")?, self.0.clusters_in(compartment, None));
        let Some(response) = found.await? else { return Ok(None) };
        let (etag, raw) = (response.header("etag").map(str::to_owned), response.body);
        if raw["compartmentId"] != compartment {
            return Err(CloudError::new(ErrorKind::Denied, "The cluster has moved to another compartment."));
        }
        if !exists(&raw) {
            return Ok(None);
        }
        let mut document = live_cluster(&raw).ok_or_else(|| CloudError::malformed("cluster"))?;
        document.edit(&[Edit::set("target", self.target(compartment))]);
        whole::set_pools(&mut document, &self.0.read_pools(Target { compartment, cluster: id }).await?);
        let (health, status) = condition(&raw);
        Ok(Some(Live { document, identity: id.to_owned(), health, status, raw, etag }))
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
        let scope = &self.0.scope;
        let target = match scope.compartments.as_slice() {
            [only] => self.target(only),
            _ => json!({ "region": scope.region }),
        };
        Ok(vec![whole::place(&CLUSTER, target, &scope.region)])
    }

    async fn cluster(&self, target: &Value) -> Result<Cluster> {
        Ok(whole::place(&CLUSTER, self.target(self.0.scope.compartment(target)?), &self.0.scope.region))
    }

    /// Until it has an OCID, a cluster goes by its compartment and name.
    async fn locate(&self, document: &Document) -> Result<Cluster> {
        let (compartment, name) = (self.0.scope.compartment(document.target())?, document.name());
        let id = self.id_of(compartment, name).await?.unwrap_or_else(|| format!("{compartment}/{name}"));
        Ok(Cluster { target: self.target(compartment), name: name.to_owned(), id })
    }

    async fn context(&self, target: &Value, cluster: Option<&Document>) -> Result<Context> {
        let compartment = self.compartments(target)?.first().copied().unwrap_or_default();
        Ok(self.0.context_for_clusters(compartment, cluster).await)
    }

    async fn pools(&self, target: &Value) -> Result<Vec<Live>> {
        let mut found = Vec::new();
        for compartment in self.compartments(target)? {
            for summary in self.0.clusters_in(compartment, None).await? {
                found.extend(self.with_id(compartment, text(&summary["id"])).await?);
            }
        }
        Ok(found)
    }

    async fn pool(&self, target: &Value, name: &str, identity: Option<&str>) -> Result<Option<Live>> {
        let compartment = self.0.scope.compartment(target)?;
        let named = if identity.is_none() { self.id_of(compartment, name).await? } else { None };
        let Some(id) = identity.or(named.as_deref()) else { return Ok(None) };
        self.with_id(compartment, id).await
    }

    async fn start(&self, call: &Call<'_>) -> Result<Operation> {
        let (compartment, mut body) = (self.0.scope.compartment(call.target)?, call.step.body.clone());
        if call.step.action == Action::Create {
            let (body, token) = (whole::inside(&body, "compartmentId", compartment), crate::secret::sha256(call.token));
            let once = [("opc-retry-token", token.as_str())];
            return started(&self.0.api.write(Method::POST, &[ENGINE, "clusters"], &once, Some(&body)).await?);
        }
        let live = whole::needed(call.live)?;
        keep_added_tags(&mut body, &live.raw);
        let mut path = vec![ENGINE, "clusters", checked(&live.identity, "cluster")?];
        let (method, body) = match call.step.action {
            Action::Delete => (Method::DELETE, None),
            _ if call.step.call == UPDATE_ENDPOINT => {
                path.extend(["actions", "updateEndpointConfig"]);
                (Method::POST, Some(&body))
            }
            _ => (Method::PUT, Some(&body)),
        };
        let guard: Vec<_> = live.etag.iter().map(|etag| ("if-match", etag.as_str())).collect();
        started(&self.0.api.write(method, &path, &guard, body).await?)
    }

    async fn poll(&self, operation: &Operation) -> Result<Progress> {
        self.0.read_work_request(operation, "cluster").await
    }

    fn is_repeatable(&self, step: &Step) -> bool {
        self.0.is_repeatable(step)
    }

    fn for_pool(&self, pool: &Document, cluster: &Live) -> Option<(&dyn Client, Value)> {
        Some((self.0.as_ref(), whole::inside(pool.target(), "clusterId", &cluster.identity)))
    }
}
