//! Reading pools. A name is neither unique nor fixed, so only an OCID pins one.

use super::api::ENGINE;
use super::scope::{Target, checked, exists};
use super::{Oke, items, text};
use crate::cloud::{CloudError, ErrorKind, Health, Live, Result};
use futures::{StreamExt, TryStreamExt, stream};
use poolsmith_core::document::Edit;
use poolsmith_core::oke::live_pool;
use poolsmith_core::oke::ocid::abridged;
use poolsmith_core::text::{join, quoted, shortened};
use serde_json::Value;

const READS_AT_ONCE: usize = 4;

impl Oke {
    /// Of the cluster's pools in any of the connection's compartments.
    pub(super) async fn summaries(&self, target: Target<'_>, name: Option<&str>) -> Result<Vec<Value>> {
        let mut found = Vec::new();
        for compartment in &self.scope.compartments {
            let mut query = vec![("compartmentId", compartment.as_str()), ("clusterId", target.cluster)];
            query.extend(name.map(|name| ("name", name)));
            found.extend(self.api.list(&self.api.engine, &[ENGINE, "nodePools"], &query).await?);
        }
        found.retain(|pool| {
            exists(pool) && pool["clusterId"] == target.cluster && name.is_none_or(|name| pool["name"] == name)
        });
        Ok(found)
    }

    /// A summary lacks the metadata, which an edit must not lose, so each pool is read.
    pub(super) async fn read_pools(&self, target: Target<'_>) -> Result<Vec<Live>> {
        let ids: Vec<_> = self.summaries(target, None).await?.iter().map(|pool| text(&pool["id"]).to_owned()).collect();
        let reads = stream::iter(ids).map(|id| async move { self.pool_with_id(target, &id).await });
        let pools: Vec<_> = reads.buffered(READS_AT_ONCE).try_collect().await?;
        Ok(pools.into_iter().flatten().collect())
    }

    pub(super) async fn pool_named(&self, target: Target<'_>, name: &str) -> Result<Option<Live>> {
        self.read_cluster(target).await?;
        let refuse = |field: &str, message: String| CloudError {
            path: Some(field.into()),
            ..CloudError::new(ErrorKind::Refused, message)
        };
        match self.summaries(target, Some(name)).await?.as_slice() {
            [] => Ok(None),
            [pool] if pool["compartmentId"] == target.compartment => self.pool_with_id(target, text(&pool["id"])).await,
            [pool] => {
                let message =
                    format!("The pool {} is in {}, and cannot move.", quoted(name), text(&pool["compartmentId"]));
                Err(refuse("target.compartmentId", message))
            }
            several => {
                let ids = join(several.iter().map(|pool| abridged(text(&pool["id"]))), ", ");
                Err(refuse(
                    "name",
                    format!(
                        "The cluster has {} pools named {} ({ids}). Rename all but one in the console.",
                        several.len(),
                        quoted(name)
                    ),
                ))
            }
        }
    }

    pub(super) async fn pool_with_id(&self, target: Target<'_>, id: &str) -> Result<Option<Live>> {
        let found = self.api.find("nodePools", checked(id, "nodepool")?, self.summaries(target, None));
        let Some(response) = found.await? else { return Ok(None) };
        let (etag, raw) = (response.header("etag").map(str::to_owned), response.body);
        let mut document = live_pool(&raw).ok_or_else(|| CloudError::malformed("node pool"))?;
        if raw["clusterId"] != target.cluster || !self.scope.has(&raw["compartmentId"]) {
            return Err(CloudError::new(
                ErrorKind::Denied,
                format!("The {} is not in this cluster and connection.", abridged(id)),
            ));
        }
        if !exists(&raw) {
            return Ok(None);
        }
        document.edit(&[Edit::set("target", self.scope.target(text(&raw["compartmentId"]), target.cluster))]);
        let (health, status) = condition(&raw);
        Ok(Some(Live { document, identity: id.to_owned(), health, status, raw, etag }))
    }
}

/// Why nodes failed to launch. The pool itself may be active all the same.
pub fn node_error(pool: &Value) -> Option<&str> {
    let present =
        items(&pool["nodes"]).iter().filter(|node| !matches!(text(&node["lifecycleState"]), "DELETED" | "DELETING"));
    present.filter_map(|node| node["nodeError"]["message"].as_str()).next()
}

pub fn condition(pool: &Value) -> (Health, String) {
    // The oldest replies have no state.
    let state = pool["lifecycleState"].as_str().unwrap_or("ACTIVE");
    match (state, node_error(pool)) {
        ("CREATING" | "UPDATING" | "DELETING", _) => (Health::Busy, state.to_owned()),
        ("ACTIVE", None) => (Health::Ready, state.to_owned()),
        (_, error) => {
            let reason = error.or(pool["lifecycleDetails"].as_str()).filter(|reason| !reason.is_empty());
            (
                Health::Failed,
                reason.map_or_else(|| state.to_owned(), |reason| format!("{state}: {}", shortened(reason, 500))),
            )
        }
    }
}
