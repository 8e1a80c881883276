//! Following an operation. Its links name the project by number and may name another host, so they are not used.

use super::google::items;
use super::settings::ClusterPath;
use super::{Gke, errors};
use crate::cloud::{CloudError, Operation, Progress, Result};
use poolsmith_core::gke::names::is_resource_name;
use serde_json::{Value, json};

pub fn started(cluster: &ClusterPath, reply: &Value) -> Result<Operation> {
    Ok(json!({ "target": cluster.target(), "name": name_of(reply)? }))
}

fn name_of(operation: &Value) -> Result<&str> {
    operation["name"]
        .as_str()
        .filter(|name| is_resource_name(name, 200))
        .ok_or_else(|| CloudError::malformed("operation name"))
}

impl Gke {
    pub(super) async fn look_at(&self, operation: &Operation) -> Result<Progress> {
        let segments = self.settings.cluster(&operation["target"])?.in_location(&["operations", name_of(operation)?]);
        let reply = self.google.get(&self.google.container, &segments).await?;
        Ok(match reply["status"].as_str().ok_or_else(|| CloudError::malformed("operation status"))? {
            "DONE" => errors::of_operation(&reply).map_or(Progress::Done { identity: None }, Progress::Failed),
            _ => Progress::Running { retry_after: None, detail: detail(&reply) },
        })
    }
}

fn detail(operation: &Value) -> Option<String> {
    let metric = |name: &str| {
        let value = &items(&operation["progress"]["metrics"]).iter().find(|metric| metric["name"] == name)?["intValue"];
        value.as_i64().or_else(|| value.as_str()?.parse().ok())
    };
    match metric("NODES_TOTAL").filter(|total| *total > 0) {
        Some(total) => Some(format!("{} of {total} nodes are done.", metric("NODES_DONE").unwrap_or(0))),
        None => operation["detail"].as_str().map(str::to_owned),
    }
}
