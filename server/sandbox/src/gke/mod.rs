//! GKE and Deployment Manager, with the parts of Compute Engine, Cloud Billing and sign-in that their clients need.

mod auth;
mod billing;
mod cluster;
mod clusters;
mod compute;
mod container;
mod defaults;
mod deployments;
mod error;
mod machines;
mod message;
mod mistakes;
mod operation;
mod paging;
mod seed;
mod update;

pub use auth::{REFRESH_TOKEN, SERVICE_ACCOUNT, SUBJECT_TOKEN, TOKEN, service_account_key};
pub use deployments::Manager;
pub use seed::{CLUSTER, LOCATION, PROJECT};

use crate::{Imitation, Refusal, Reply, Request};
use cluster::{Cluster, Pool};
use error::Error;
use operation::Operation;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct Gke {
    clusters: Vec<Cluster>,
    operations: Vec<Operation>,
    #[serde(default)]
    pub manager: Manager,
}

impl Default for Gke {
    fn default() -> Self {
        Self { clusters: seed::clusters(), operations: Vec::new(), manager: Manager::default() }
    }
}

impl Imitation for Gke {
    fn claims(&self, request: &Request) -> bool {
        matches!(
            request.segments().as_slice(),
            ["v1", "projects" | "services" | "token", ..]
                | ["compute" | "computeMetadata", "v1", ..]
                | ["token"]
                | ["deploymentmanager", "v2", ..]
        )
    }

    fn answer(&mut self, request: &Request) -> Reply {
        if let Some(reply) = auth::sign_in(request) {
            return reply;
        }
        self.finish_operations(request.now);
        let result = auth::authenticate(request).and_then(|()| match request.segments().as_slice() {
            ["v1", "services", billing::COMPUTE_SERVICE, "skus"] => Ok(billing::skus(request)),
            ["v1", "projects", project, rest @ ..] => own(project).and_then(|()| self.container(request, rest)),
            ["compute", "v1", "projects", project, rest @ ..] => {
                own(project).and_then(|()| self.compute(request, rest))
            }
            ["deploymentmanager", "v2", "projects", project, "global", rest @ ..] => {
                own(project).and_then(|()| self.manager.answer(request, rest))
            }
            _ => Err(Error::no_route(request)),
        });
        result.map_or_else(Error::reply, |body| Reply::json(200, body))
    }

    fn refuse(&self, refusal: Refusal, _request: &Request) -> Reply {
        match refusal {
            Refusal::Throttled => Error::throttled("Quota exceeded for quota metric 'Requests' per minute."),
            Refusal::Busy => Error::busy("operation-1700000000000-upgrade"),
            Refusal::Denied => Error::denied(PROJECT),
            Refusal::Unavailable => Error::new(503, "UNAVAILABLE", "The service is currently unavailable."),
        }
        .reply()
    }
}

fn own(project: &str) -> Result<(), Error> {
    if [PROJECT, seed::PROJECT_NUMBER].contains(&project) { Ok(()) } else { Err(Error::denied(project)) }
}

/// What a person at the console, or Google itself, can do. Each edit tells whether its subject exists.
impl Gke {
    pub fn cluster(&self, name: &str) -> Option<Value> {
        self.clusters.iter().find(|known| known.name() == name).map(|cluster| cluster.show(""))
    }

    /// The pool as it is stored.
    pub fn pool(&self, cluster: &str, name: &str) -> Option<&Value> {
        Some(&self.clusters.iter().find(|known| known.name() == cluster)?.pool(name).ok()?.resource)
    }

    pub fn edit_pool(&mut self, cluster: &str, name: &str, edit: impl FnOnce(&mut Value)) -> bool {
        self.pool_mut(cluster, name).map(|pool| edit(&mut pool.resource)).is_some()
    }

    /// Resizes the instance groups in the order of the pool's zones. The pool resource does not show it.
    pub fn autoscale(&mut self, cluster: &str, name: &str, nodes_by_zone: &[i64]) -> bool {
        let Some(pool) = self.pool_mut(cluster, name) else { return false };
        pool.sizes.values_mut().zip(nodes_by_zone).for_each(|(size, nodes)| *size = *nodes);
        true
    }

    pub fn edit_cluster(&mut self, name: &str, edit: impl FnOnce(&mut Value)) -> bool {
        self.clusters.iter_mut().find(|known| known.name() == name).map(|known| edit(&mut known.resource)).is_some()
    }

    /// Adds clusters named `extra-N`, with one pool each.
    pub fn add_clusters(&mut self, count: usize) {
        let first = self.clusters.len();
        self.clusters.extend((first..first + count).map(seed::extra));
    }

    fn pool_mut(&mut self, cluster: &str, name: &str) -> Option<&mut Pool> {
        self.clusters
            .iter_mut()
            .find(|known| known.name() == cluster)?
            .pools
            .iter_mut()
            .find(|pool| pool.name() == name)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An int32 or int64 field, which is zero when omitted.
fn integer(value: &Value) -> i64 {
    value.as_i64().or_else(|| value.as_str()?.parse().ok()).unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A stable stand-in for the ids that Google draws at random.
fn fingerprint(of: &str, bytes: usize) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, of.as_bytes());
    digest.as_ref().iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}
