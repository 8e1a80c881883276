//! The routes of the Kubernetes Engine API.

use super::cluster::Pool;
use super::paging::listing;
use super::{Error, Gke, PROJECT, defaults, fingerprint, message, mistakes, operation, seed, text, update};
use crate::Request;
use serde_json::Value;

impl Gke {
    pub(super) fn container(&mut self, request: &Request, path: &[&str]) -> Result<Value, Error> {
        if path == ["aggregated", "usableSubnetworks"] {
            return Ok(self.usable_subnets(request));
        }
        let ["locations" | "zones", location, rest @ ..] = path else { return Err(Error::no_route(request)) };
        let here = |other: &str| *location == "-" || *location == other;
        let operations =
            || self.operations.iter().map(|operation| &operation.resource).filter(|o| here(text(&o["zone"])));
        match (request.method.as_str(), rest) {
            ("GET", ["serverConfig"]) => Ok(seed::server_config()),
            ("GET", ["operations"]) => Ok(listing("operations", operations().cloned().collect())),
            ("GET", ["operations", name]) => {
                operations().find(|operation| operation["name"] == *name).cloned().ok_or_else(|| Error::not_found(name))
            }
            ("GET", ["clusters"]) => {
                let clusters = self.clusters.iter().filter(|cluster| here(cluster.location()));
                Ok(listing("clusters", clusters.map(|cluster| cluster.show(&request.origin)).collect()))
            }
            ("POST", ["clusters"]) => self.create_cluster(request, location),
            (_, ["clusters", name, rest @ ..]) => {
                let (name, verb) = name.split_once(':').unwrap_or((name, ""));
                let found =
                    self.clusters.iter().position(|known| known.name() == name && known.location() == *location);
                let missing = || Error::not_found(&format!("projects/{PROJECT}/locations/{location}/clusters/{name}"));
                let index = found.ok_or_else(missing)?;
                if verb.is_empty() {
                    self.cluster_route(request, index, rest)
                } else {
                    self.set_on_cluster(request, index, verb)
                }
            }
            _ => Err(Error::no_route(request)),
        }
    }

    fn cluster_route(&mut self, request: &Request, index: usize, path: &[&str]) -> Result<Value, Error> {
        let cluster = &self.clusters[index];
        let show = |pool| cluster.show_pool(pool, &request.origin);
        match (request.method.as_str(), path) {
            ("GET", []) => Ok(cluster.show(&request.origin)),
            ("GET", ["nodePools"]) => Ok(listing("nodePools", cluster.pools.iter().map(show).collect())),
            ("GET", ["nodePools", name]) => cluster.pool(name).map(show),
            ("POST", ["nodePools"]) => self.create(request, index),
            ("DELETE", ["nodePools", name]) => {
                cluster.pool(name)?;
                self.ensure_idle(index, name)?;
                Ok(self.start(request, "DELETE_NODE_POOL", index, name, None))
            }
            ("DELETE", []) => {
                self.ensure_idle(index, "")?;
                Ok(self.start_on_cluster(request, "DELETE_CLUSTER", index, None))
            }
            ("PUT", []) => {
                let body = message::read(request, "UpdateClusterRequest")?;
                let name = text(&body["update"]["desiredNodePoolId"]);
                if name.is_empty() {
                    return self.update_cluster(request, index, &body["update"]);
                }
                self.change(request, "UPDATE_CLUSTER", index, name, |pool| {
                    update::through_cluster(pool, &body["update"])
                })
            }
            ("PUT", ["nodePools", name]) => {
                let body = message::read(request, "UpdateNodePoolRequest")?;
                self.change(request, "UPGRADE_NODES", index, name, |pool| update::settings(pool, &body))
            }
            ("POST", ["nodePools", call]) => {
                let (name, verb) = call.split_once(':').unwrap_or((call, ""));
                let (kind, message, edit): (_, _, update::Edit) = match verb {
                    "setSize" => ("SET_NODE_POOL_SIZE", "SetNodePoolSizeRequest", update::size),
                    "setAutoscaling" => ("UPDATE_CLUSTER", "SetNodePoolAutoscalingRequest", update::autoscaling),
                    "setManagement" => ("SET_NODE_POOL_MANAGEMENT", "SetNodePoolManagementRequest", update::management),
                    _ => return Err(Error::no_route(request)),
                };
                let body = message::read(request, message)?;
                self.change(request, kind, index, name, |pool| edit(pool, &body))
            }
            _ => Err(Error::no_route(request)),
        }
    }

    fn create(&mut self, request: &Request, index: usize) -> Result<Value, Error> {
        let asked = message::read(request, "CreateNodePoolRequest")?["nodePool"].take();
        let name = text(&asked["name"]).to_owned();
        let cluster = &self.clusters[index];
        if cluster.pool(&name).is_ok() {
            return Err(Error::new(409, "ALREADY_EXISTS", format!("Already exists: node pool \"{name}\".")));
        }
        self.ensure_idle(index, &name)?;
        let pool = defaults::new_pool(cluster, asked, &fingerprint(&request.now.to_string(), 4));
        mistakes::check(cluster, &pool)?;
        self.clusters[index].add_range_of(&pool);
        Ok(self.start(request, operation::CREATE, index, &name, Some(pool)))
    }

    fn change(
        &mut self,
        request: &Request,
        kind: &str,
        index: usize,
        name: &str,
        edit: impl FnOnce(&mut Pool) -> Result<(), Error>,
    ) -> Result<Value, Error> {
        let cluster = &self.clusters[index];
        let mut pool = cluster.pool(name)?.clone();
        self.ensure_idle(index, name)?;
        edit(&mut pool)?;
        defaults::fill(cluster, &mut pool.resource);
        mistakes::check(cluster, &pool)?;
        Ok(self.start(request, kind, index, name, Some(pool)))
    }
}
