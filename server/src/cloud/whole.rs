//! What the clients of clusters and deployments share.

use super::{CloudError, Cluster, ErrorKind, Live, Result};
use poolsmith_core::document::{Document, Edit, Path};
use poolsmith_core::kind::Kind;
use poolsmith_core::whole;
use serde_json::Value;

/// Where wholes of a kind go. `target` may be partial, and then covers all that fits it.
pub fn place(kind: &Kind, target: Value, name: &str) -> Cluster {
    Cluster { target, name: name.to_owned(), id: kind.name.to_owned() }
}

/// The target of the pools of the cluster `name`.
pub fn inside(target: &Value, key: &str, name: &str) -> Value {
    let mut inner = target.clone();
    Path::from(key).set(&mut inner, name.into());
    inner
}

/// A fault in the cluster's part of [`inside`] is one in the document's name.
pub fn on_name(error: CloudError) -> CloudError {
    if error.path != Some("target.cluster".into()) {
        return error;
    }
    CloudError { path: Some("name".into()), ..CloudError::new(ErrorKind::Refused, "No cluster can have that name.") }
}

/// Lists the pools in a cluster as their own client reads them.
pub fn set_pools(cluster: &mut Document, pools: &[Live]) {
    let items: Vec<_> = pools.iter().map(|pool| whole::as_item(cluster, &pool.document)).collect();
    if let Some((list, _)) = cluster.kind.pool_list() {
        cluster.edit(&[Edit::set(list, (!items.is_empty()).then_some(items))]);
    }
}

pub fn needed(live: Option<&Live>) -> Result<&Live> {
    live.ok_or_else(|| CloudError::new(ErrorKind::NotFound, "It is gone."))
}
