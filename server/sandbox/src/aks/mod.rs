//! Azure Resource Manager as far as AKS needs it, with Entra sign-in and the retail price list.

mod admission;
mod cluster;
mod clusters;
mod defaults;
mod discovery;
mod errors;
mod model;
mod operations;
mod paging;
mod pools;
mod seed;
mod sign_in;
mod sizes;

pub use seed::{PROD, RESEARCH, RESOURCE_GROUP, STAGING, SUBSCRIPTION, resource_id, subnet_id};
pub use sign_in::{CLIENT_ID, CLIENT_SECRET, FEDERATED_TOKEN, TENANT, TOKEN};

use crate::{Imitation, Refusal, Reply, Request};
use cluster::Cluster;
use operations::Operation;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A refusal is a reply too; `Err` only lets `?` return it early.
type Answer = Result<Reply, Reply>;

#[derive(Serialize, Deserialize)]
pub struct Aks {
    clusters: Vec<Cluster>,
    operations: Vec<Operation>,
    guids: Guids,
}

/// The source of ETags and operation names.
#[derive(Default, Serialize, Deserialize)]
struct Guids(u64);

impl Guids {
    fn next(&mut self) -> String {
        self.0 += 1;
        format!("{:08x}-5a4d-4b0c-9e1f-{:012x}", self.0.wrapping_mul(0x9e37_79b9) as u32, self.0)
    }
}

impl Default for Aks {
    fn default() -> Self {
        let mut guids = Guids::default();
        Self { clusters: seed::clusters(&mut guids), operations: Vec::new(), guids }
    }
}

impl Aks {
    /// A pool's `properties`, as a GET would give them.
    pub fn pool(&self, cluster: &str, name: &str) -> Option<Value> {
        Some(self.clusters.iter().find(|found| found.name == cluster)?.pool(name)?.properties.clone())
    }

    /// A cluster, as a GET would give it.
    pub fn cluster(&self, name: &str) -> Option<Value> {
        self.clusters.iter().find(|found| found.name == name).map(Cluster::resource)
    }

    /// Changes a pool's `properties` at once and unchecked, and gives it a new ETag. False if there is no such pool.
    pub fn edit_pool(&mut self, cluster: &str, name: &str, edit: impl FnOnce(&mut Value)) -> bool {
        let cluster = self.clusters.iter_mut().find(|found| found.name == cluster);
        let Some(pool) = cluster.and_then(|cluster| cluster.pool_mut(name)) else { return false };
        edit(&mut pool.properties);
        pool.properties["eTag"] = self.guids.next().into();
        true
    }

    /// Moves a pool's node count, as its autoscaler would.
    pub fn autoscale(&mut self, cluster: &str, name: &str, count: u32) -> bool {
        self.edit_pool(cluster, name, |properties| properties["count"] = count.into())
    }

    /// Adds a finished pool, with the defaults that AKS fills in. False if there is no such cluster.
    pub fn add_pool(&mut self, cluster: &str, name: &str, properties: Value) -> bool {
        let cluster = self.clusters.iter_mut().find(|found| found.name == cluster);
        cluster.map(|cluster| cluster.add_pool(name, properties, self.guids.next())).is_some()
    }

    pub fn remove_pool(&mut self, cluster: &str, name: &str) {
        for cluster in self.clusters.iter_mut().filter(|found| found.name == cluster) {
            cluster.pools.retain(|pool| pool.name != name);
        }
    }

    /// Changes a cluster's `networkProfile`. False if there is no such cluster.
    pub fn edit_network(&mut self, cluster: &str, edit: impl FnOnce(&mut Value)) -> bool {
        let cluster = self.clusters.iter_mut().find(|found| found.name == cluster);
        cluster.map(|cluster| edit(&mut cluster.network_profile)).is_some()
    }

    /// Adds small clusters of two pools each.
    pub fn add_clusters(&mut self, count: usize) {
        for _ in 0..count {
            self.clusters.push(seed::small_cluster(&format!("team-{}", self.clusters.len()), &mut self.guids));
        }
    }

    fn manage(&mut self, request: &Request) -> Answer {
        sign_in::authorize(request)?;
        if request.query("api-version").is_none() {
            let message = "The api-version query parameter is required for all requests.";
            return Err(errors::gateway(400, "MissingApiVersionParameter", message));
        }
        self.finish_due_operations(request.now);

        // ARM reads a path without regard to case, but AKS judges a new pool's name as it was written.
        let written = request.segments();
        let path = request.path().to_ascii_lowercase();
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let ["subscriptions", SUBSCRIPTION, within @ ..] = segments.as_slice() else {
            return Err(errors::gateway(404, "SubscriptionNotFound", "The subscription could not be found."));
        };
        match (request.method.as_str(), within) {
            (
                _,
                [
                    "resourcegroups",
                    group,
                    "providers",
                    "microsoft.containerservice",
                    "managedclusters",
                    name,
                    rest @ ..,
                ],
            ) => {
                if *group != RESOURCE_GROUP {
                    return Err(errors::no_group());
                }
                match (request.method.as_str(), rest) {
                    ("PUT", []) => return self.put_cluster(written.last().unwrap_or(&""), request),
                    ("DELETE", []) => return self.delete_cluster(name, request),
                    _ => {}
                }
                let cluster = self.clusters.iter_mut().find(|found| found.name.eq_ignore_ascii_case(name));
                let cluster = cluster.ok_or_else(|| errors::no_resource(request))?;
                let mut books = operations::Books { operations: &mut self.operations, guids: &mut self.guids };
                match (request.method.as_str(), rest) {
                    ("GET", []) => Ok(Reply::json(200, cluster.resource())),
                    ("GET", ["availableagentpoolversions"]) => Ok(discovery::pool_versions(cluster)),
                    ("GET", ["agentpools"]) => Ok(pools::list(cluster, request)),
                    ("GET", ["agentpools", pool]) => pools::get(cluster, pool),
                    ("PUT", ["agentpools", _]) => {
                        pools::put(cluster, written.last().unwrap_or(&""), request, &mut books)
                    }
                    ("DELETE", ["agentpools", pool]) => pools::delete(cluster, pool, request, &mut books),
                    _ => Err(errors::no_route(request)),
                }
            }
            (
                "GET",
                ["providers", "microsoft.containerservice", "managedclusters"]
                | ["resourcegroups", RESOURCE_GROUP, "providers", "microsoft.containerservice", "managedclusters"],
            ) => Ok(paging::list(&self.clusters, request.page_size, request, Cluster::resource)),
            ("GET", ["resourcegroups", _, "providers", "microsoft.containerservice", "managedclusters"]) => {
                Err(errors::no_group())
            }
            ("GET", ["resourcegroups"]) => Ok(Reply::json(200, json!({ "value": [discovery::group()] }))),
            ("GET", ["resourcegroups", RESOURCE_GROUP]) => Ok(Reply::json(200, discovery::group())),
            ("GET", [.., "providers", "microsoft.network", "virtualnetworks"]) => Ok(discovery::networks(request)),
            ("GET", ["providers", "microsoft.containerservice", "locations", _, what @ ..]) => match what {
                ["operations", name] => Ok(self.operation(name)?.status()),
                ["operationresults", name] => Ok(self.operation(name)?.result()),
                ["kubernetesversions"] => Ok(discovery::kubernetes_versions()),
                _ => Err(errors::no_route(request)),
            },
            ("GET", ["providers", "microsoft.compute", "skus"]) => Ok(discovery::skus(request)),
            ("GET", ["providers", "microsoft.compute", "locations", location, "usages"]) => {
                Ok(discovery::usages(&self.clusters, location, request))
            }
            ("GET", ["resourcegroups", _, "providers", "microsoft.network", "virtualnetworks", network, rest @ ..]) => {
                discovery::network(network, rest, request)
            }
            ("GET", ["providers"]) => {
                let registered = ["Microsoft.Compute", "Microsoft.ContainerService", "Microsoft.Network"]
                    .map(|namespace| json!({ "namespace": namespace, "registrationState": "Registered" }));
                Ok(Reply::json(200, json!({ "value": registered })))
            }
            _ => Err(errors::no_route(request)),
        }
    }
}

impl Imitation for Aks {
    fn claims(&self, request: &Request) -> bool {
        matches!(
            request.segments().as_slice(),
            ["subscriptions" | "metadata", ..] | [_, "oauth2", "v2.0", "token"] | ["api", "retail", "prices"]
        )
    }

    fn answer(&mut self, request: &Request) -> Reply {
        match (request.method.as_str(), request.segments().as_slice()) {
            ("POST", [tenant, "oauth2", "v2.0", "token"]) => sign_in::entra_token(tenant, request),
            ("GET", ["metadata", "identity", "oauth2", "token"]) => sign_in::managed_identity_token(request),
            ("GET", ["metadata", "endpoints"]) => sign_in::endpoints(request),
            ("GET", ["api", "retail", "prices"]) => discovery::prices(request),
            _ => self.manage(request).unwrap_or_else(|refusal| refusal),
        }
    }

    fn refuse(&self, refusal: Refusal, request: &Request) -> Reply {
        errors::injected(refusal, request)
    }
}
