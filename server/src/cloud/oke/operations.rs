//! Writes, and the work requests that carry them out.

use super::api::ENGINE;
use super::pools::node_error;
use super::scope::{Target, checked};
use super::{Oke, items, text};
use crate::cloud::{Call, CloudError, ErrorKind, Operation, Progress, Response, Result};
use poolsmith_core::document::Path;
use poolsmith_core::oke::ADDED_TAGS;
use poolsmith_core::oke::fields::{NODE_DEFINED_TAGS, POOL_DEFINED_TAGS};
use poolsmith_core::plan::Action;
use poolsmith_core::text::{join, shortened};
use reqwest::Method;
use serde_json::{Value, json};

impl Oke {
    pub(super) async fn write(&self, target: Target<'_>, call: &Call<'_>) -> Result<Operation> {
        let mut body = call.step.body.clone();
        let response = match (call.step.action, call.live) {
            (Action::Create, _) => {
                // The target was checked, so the target decides where the pool goes.
                Path::from("compartmentId").set(&mut body, target.compartment.into());
                Path::from("clusterId").set(&mut body, target.cluster.into());
                // A retry token has at most 64 characters.
                let token = crate::secret::sha256(call.token);
                self.api
                    .write(Method::POST, &[ENGINE, "nodePools"], &[("opc-retry-token", &token)], Some(&body))
                    .await?
            }
            (action, Some(live)) => {
                keep_added_tags(&mut body, &live.raw);
                let (method, body) =
                    if action == Action::Delete { (Method::DELETE, None) } else { (Method::PUT, Some(&body)) };
                let guard: Vec<_> = live.etag.iter().map(|etag| ("if-match", etag.as_str())).collect();
                self.api
                    .write(method, &[ENGINE, "nodePools", checked(&live.identity, "nodepool")?], &guard, body)
                    .await?
            }
            (_, None) => return Err(CloudError::new(ErrorKind::NotFound, "The pool is gone.")),
        };
        started(&response)
    }

    /// `entity` is the type of resource that the work is about.
    pub(super) async fn read_work_request(&self, operation: &Operation, entity: &str) -> Result<Progress> {
        let id = text(&operation["workRequest"]);
        let response = self.api.get(&self.api.engine, &[ENGINE, "workRequests", id], &[]).await?;
        let work = &response.body;
        let is_subject = |resource: &&Value| text(&resource["entityType"]).eq_ignore_ascii_case(entity);
        let subject = items(&work["resources"]).iter().find(is_subject).and_then(|it| it["identifier"].as_str());
        let pool = subject.filter(|_| entity == "nodepool");
        Ok(match work["status"].as_str().ok_or_else(|| CloudError::malformed("status"))? {
            "SUCCEEDED" => Progress::Done { identity: subject.map(str::to_owned) },
            status @ ("FAILED" | "CANCELED") => {
                Progress::Failed(self.failure(id, status, text(&work["compartmentId"]), pool).await)
            }
            status => Progress::Running {
                retry_after: response.retry_after(),
                detail: Some(format!(
                    "The work request is {}.",
                    shortened(status, 40).to_lowercase().replace('_', " ")
                )),
            },
        })
    }

    /// The reasons are elsewhere. Not being able to read them does not make the failure less certain.
    async fn failure(&self, id: &str, status: &str, compartment: &str, pool: Option<&str>) -> CloudError {
        let errors = self
            .api
            .list(&self.api.engine, &[ENGINE, "workRequests", id, "errors"], &[("compartmentId", compartment)])
            .await;
        let errors = errors.unwrap_or_default();
        let mut reasons: Vec<_> = errors.iter().take(5).map(|error| text(&error["message"]).to_owned()).collect();
        if let Some(pool) = pool
            && let Ok(read) = self.api.get(&self.api.engine, &[ENGINE, "nodePools", pool], &[]).await
        {
            reasons.extend(node_error(&read.body).map(str::to_owned));
        }
        reasons.dedup();
        let reasons = if reasons.is_empty() {
            format!("It gives no reason; look at {id} in the console.")
        } else {
            join(reasons, " ")
        };
        let ending = if status == "FAILED" { "failed" } else { "was cancelled" };
        let error =
            CloudError::new(ErrorKind::Refused, format!("The work request {ending}. {}", shortened(&reasons, 2000)));
        CloudError { code: errors.first().and_then(|error| error["code"].as_str()).map(str::to_owned), ..error }
    }
}

pub fn started(response: &Response) -> Result<Operation> {
    let id = response.header("opc-work-request-id").ok_or_else(|| CloudError::malformed("work request"))?;
    Ok(json!({ "workRequest": id }))
}

/// Defined tags are replaced whole, which would erase the tenancy's record of who made the pool.
pub fn keep_added_tags(body: &mut Value, live: &Value) {
    for tags in [&POOL_DEFINED_TAGS, &NODE_DEFINED_TAGS].map(Path::from) {
        let added = tags.key(ADDED_TAGS);
        if let Some(kept) = added.get(live).filter(|_| tags.get(body).is_some()) {
            added.set(body, kept.clone());
        }
    }
}
