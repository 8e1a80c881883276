//! Long operations. A change shows only once its operation has ended well.

use super::cluster::{Pool, location_link};
use super::seed::PROJECT_NUMBER;
use super::{Error, Gke, fingerprint, text};
use crate::Request;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// How many pools of one cluster can change at once.
const MOST_AT_ONCE: usize = 5;
const REMEMBERED: usize = 2000;

pub const CREATE: &str = "CREATE_NODE_POOL";
pub const CREATE_CLUSTER: &str = "CREATE_CLUSTER";

#[derive(Serialize, Deserialize)]
pub struct Operation {
    pub resource: Value,
    /// Its id.
    cluster: Value,
    /// Empty for the cluster itself.
    pool: String,
    /// The pool or the cluster once the operation has succeeded; none for a deletion.
    result: Option<Pool>,
    #[serde(default)]
    cluster_result: Option<Value>,
    failure: Option<String>,
    ends_at_millis: i64,
}

impl Operation {
    fn is_done(&self) -> bool {
        self.resource["status"] == "DONE"
    }
}

impl Gke {
    pub(super) fn ensure_idle(&self, cluster: usize, pool: &str) -> Result<(), Error> {
        let id = &self.clusters[cluster].resource["id"];
        let running = || self.operations.iter().filter(|operation| operation.cluster == *id && !operation.is_done());
        if let Some(blocking) = running().find(|it| it.pool == pool || it.pool.is_empty() || pool.is_empty()) {
            return Err(Error::busy(text(&blocking.resource["name"])));
        }
        if running().count() >= MOST_AT_ONCE {
            return Err(Error::throttled("Too many operations are running on the cluster."));
        }
        Ok(())
    }

    pub(super) fn start(
        &mut self,
        request: &Request,
        kind: &str,
        cluster: usize,
        pool: &str,
        result: Option<Pool>,
    ) -> Value {
        let owner = &mut self.clusters[cluster];
        match (owner.pools.iter_mut().find(|known| known.name() == pool), &result) {
            (Some(known), Some(_)) => known.resource["status"] = "RECONCILING".into(),
            (Some(known), None) => known.resource["status"] = "STOPPING".into(),
            (None, _) => owner.pools.extend(result.clone()),
        }
        let id = fingerprint(&format!("{}{pool}{}", request.now, self.operations.len()), 16);
        let name = format!("operation-{}-{id}", request.now.as_millisecond());
        let location = location_link(&request.origin, PROJECT_NUMBER, owner.location());
        let mut reply = json!({
            "name": name,
            "zone": owner.location(),
            "operationType": kind,
            "status": "RUNNING",
            "selfLink": format!("{location}/operations/{name}"),
            "targetLink": format!("{}/nodePools/{pool}", owner.link(&request.origin, PROJECT_NUMBER)).trim_end_matches("/nodePools/"),
            "startTime": request.now.to_string(),
        });
        if self.operations.len() >= REMEMBERED && self.operations.first().is_some_and(Operation::is_done) {
            self.operations.remove(0);
        }
        self.operations.push(Operation {
            resource: reply.clone(),
            cluster: owner.resource["id"].clone(),
            pool: pool.to_owned(),
            result,
            cluster_result: None,
            failure: request.late_failure.clone(),
            ends_at_millis: request.now.checked_add(request.operation_time).unwrap_or(request.now).as_millisecond(),
        });
        reply["status"] = "PENDING".into();
        reply
    }

    pub(super) fn start_on_cluster(
        &mut self,
        request: &Request,
        kind: &str,
        index: usize,
        result: Option<Value>,
    ) -> Value {
        let status = &mut self.clusters[index].resource["status"];
        if kind != CREATE_CLUSTER {
            *status = if result.is_some() { "RECONCILING" } else { "STOPPING" }.into();
        }
        let reply = self.start(request, kind, index, "", None);
        if let Some(operation) = self.operations.last_mut() {
            operation.cluster_result = result;
        }
        reply
    }

    pub(super) fn finish_operations(&mut self, now: Timestamp) {
        let due = |operation: &&mut Operation| !operation.is_done() && operation.ends_at_millis <= now.as_millisecond();
        for operation in self.operations.iter_mut().filter(due) {
            operation.resource["status"] = "DONE".into();
            operation.resource["endTime"] = now.to_string().into();
            if let Some(message) = &operation.failure {
                operation.resource["error"] = json!({ "code": 8, "message": message });
                operation.resource["statusMessage"] = message.as_str().into();
            }
            let Some(at) = self.clusters.iter().position(|it| it.resource["id"] == operation.cluster) else { continue };
            if operation.pool.is_empty() {
                let resource = &mut self.clusters[at].resource;
                match (&operation.failure, operation.cluster_result.take()) {
                    (Some(message), _) if operation.resource["operationType"] == CREATE_CLUSTER => {
                        (resource["status"], resource["conditions"]) =
                            ("ERROR".into(), json!([{ "message": message }]));
                    }
                    (Some(_), _) => resource["status"] = "RUNNING".into(),
                    (None, Some(result)) => {
                        let has_moved = resource["locations"] != result["locations"];
                        *resource = result;
                        resource["status"] = "RUNNING".into();
                        if has_moved {
                            self.clusters[at].move_pools();
                        }
                    }
                    (None, None) => drop(self.clusters.remove(at)),
                }
                continue;
            }
            let pools = &mut self.clusters[at].pools;
            let Some(index) = pools.iter().position(|pool| pool.name() == operation.pool) else { continue };
            match (&operation.failure, operation.result.take()) {
                (Some(message), _) => {
                    let created = operation.resource["operationType"] == CREATE;
                    pools[index].resource["status"] = if created { "ERROR" } else { "RUNNING" }.into();
                    if created {
                        pools[index].resource["statusMessage"] = message.as_str().into();
                    }
                }
                (None, Some(mut result)) => {
                    result.resource["status"] = "RUNNING".into();
                    pools[index] = result;
                }
                (None, None) => drop(pools.remove(index)),
            }
        }
    }
}
