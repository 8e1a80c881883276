//! What a connection may reach, and the clusters there.

use super::api::ENGINE;
use super::{Oke, text};
use crate::cloud::{CloudError, Cluster, ErrorKind, Result};
use poolsmith_core::oke::ocid::{Ocid, abridged};
use poolsmith_core::text::quoted;
use serde_json::{Value, json};

pub struct Scope {
    pub region: String,
    pub compartments: Vec<String>,
    /// Pools in these compartments may join a cluster in any other.
    pub clusters_elsewhere: bool,
}

/// A document's target, known to be in scope. `compartment` is the pool's, which need not be the cluster's.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub compartment: &'a str,
    pub cluster: &'a str,
}

fn outside(what: String, field: &str) -> CloudError {
    CloudError {
        path: Some(field.into()),
        ..CloudError::new(ErrorKind::Denied, format!("{what} is outside this connection."))
    }
}

/// An OCID of the wanted type, and so safe in a URL.
pub fn checked<'a>(id: &'a str, resource: &str) -> Result<&'a str> {
    let fits = Ocid::parse(id).is_some_and(|ocid| ocid.resource == resource);
    fits.then_some(id)
        .ok_or_else(|| CloudError::new(ErrorKind::Refused, format!("{} is not the OCID of a {resource}.", quoted(id))))
}

impl Scope {
    pub fn has(&self, compartment: &Value) -> bool {
        self.compartments.iter().any(|own| compartment == own)
    }

    /// The target's compartment, if that and its region are the connection's.
    pub fn compartment<'a>(&self, target: &'a Value) -> Result<&'a str> {
        let (region, compartment) = (text(&target["region"]), text(&target["compartmentId"]));
        if !region.eq_ignore_ascii_case(&self.region) {
            return Err(outside(format!("The region {}", quoted(region)), "target.region"));
        }
        if !self.has(&target["compartmentId"]) {
            return Err(outside(format!("Its place, {},", abridged(compartment)), "target.compartmentId"));
        }
        Ok(compartment)
    }

    pub fn admit<'a>(&self, target: &'a Value) -> Result<Target<'a>> {
        let compartment = self.compartment(target)?;
        let on_field = |error| CloudError { path: Some("target.clusterId".into()), ..error };
        Ok(Target { compartment, cluster: checked(text(&target["clusterId"]), "cluster").map_err(on_field)? })
    }

    pub fn target(&self, compartment: &str, cluster: &str) -> Value {
        json!({ "region": self.region, "compartmentId": compartment, "clusterId": cluster })
    }

    pub fn describe(&self, cluster: &Value, pool_compartment: &str) -> Result<Cluster> {
        let id = cluster["id"].as_str().ok_or_else(|| CloudError::malformed("cluster id"))?;
        Ok(Cluster {
            target: self.target(pool_compartment, id),
            name: text(&cluster["name"]).to_owned(),
            id: id.to_owned(),
        })
    }
}

/// Deleted clusters and pools stay readable and listed for a while.
pub fn exists(resource: &Value) -> bool {
    resource["lifecycleState"] != "DELETED"
}

impl Oke {
    pub(super) async fn list_clusters(&self) -> Result<Vec<Cluster>> {
        let mut found = Vec::new();
        for compartment in &self.scope.compartments {
            for cluster in self.clusters_in(compartment, None).await? {
                found.push(self.scope.describe(&cluster, compartment)?);
            }
        }
        Ok(found)
    }

    pub(super) async fn clusters_in(&self, compartment: &str, name: Option<&str>) -> Result<Vec<Value>> {
        let query: Vec<_> = [("compartmentId", compartment)].into_iter().chain(name.map(|it| ("name", it))).collect();
        let mut clusters = self.api.list(&self.api.engine, &[ENGINE, "clusters"], &query).await?;
        clusters.retain(|cluster| exists(cluster) && name.is_none_or(|name| cluster["name"] == name));
        Ok(clusters)
    }

    pub(super) async fn read_cluster(&self, target: Target<'_>) -> Result<Value> {
        let cluster = self.api.get(&self.api.engine, &[ENGINE, "clusters", target.cluster], &[]).await?.body;
        if !self.scope.clusters_elsewhere && !self.scope.has(&cluster["compartmentId"]) {
            return Err(outside("The cluster's compartment".to_owned(), "target.clusterId"));
        }
        if !exists(&cluster) {
            return Err(CloudError::new(
                ErrorKind::NotFound,
                format!("The cluster {} is deleted.", quoted(text(&cluster["name"]))),
            ));
        }
        Ok(cluster)
    }
}
