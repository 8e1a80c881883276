//! The replies that rules and estimates read, cut down to what they use, since they go to browsers.

use super::Aks;
use crate::cloud::Result;
use poolsmith_core::aks::fields::{NODE_SUBNET, POD_SUBNET, VM_SIZE};
use poolsmith_core::aks::managed_cluster::fields::POOLS;
use poolsmith_core::aks::{API_VERSION, id, sku};
use poolsmith_core::document::{Document, drop_nulls};
use poolsmith_core::rule::Context;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

const SKUS_VERSION: &str = "2021-07-01";
const USAGES_VERSION: &str = "2026-04-01";
const GROUPS_VERSION: &str = "2021-04-01";
const NETWORK_VERSION: &str = "2024-05-01";
const REGION_LIFETIME: Duration = Duration::from_secs(15 * 60);

const CLUSTER_KEYS: &str = "kubernetesVersion currentKubernetesVersion supportPlan maxAgentPools networkProfile";
const POOL_KEYS: &str = "name mode type vmSize count enableAutoScaling minCount maxCount maxPods scaleSetPriority \
    vnetSubnetID podSubnetID upgradeSettings";
/// Enough for the picker. Only the sizes in use get all their capabilities, or a region would take a megabyte.
const BASIC_CAPABILITIES: [&str; 2] = ["vCPUsAvailable", "MemoryGB"];

/// What a region offers. It is slow to read and seldom changes.
pub struct Offering {
    pub skus: Vec<Value>,
    pub versions: Value,
}

#[derive(Default)]
pub struct RegionCache(Mutex<HashMap<String, (Instant, Arc<Offering>)>>);

impl Aks {
    pub(super) async fn context_of(&self, cluster: &Value, pool: Option<&Document>) -> Context {
        let pools = items(&cluster["properties"]["agentPoolProfiles"]);
        let all = pools.iter().chain(pool.map(|pool| &pool.values)).collect();
        let (subnets, mut context) = tokio::join!(self.subnets(pools), self.region(&cluster["location"], all));
        (context["cluster"], context["subnets"]) = (trimmed_cluster(cluster), subnets.into());
        drop_nulls(&mut context);
        context
    }

    /// The resource groups and subnets of the connection's scope, and what the cluster's region offers.
    pub(super) async fn context_for_clusters(&self, cluster: Option<&Document>) -> Context {
        let values = cluster.map_or(&Value::Null, |cluster| &cluster.values);
        let mut context = self.region(&values["location"], items(&values[POOLS.path]).iter().collect()).await;
        let (mut groups, mut subnets) = (Vec::new(), Vec::new());
        for scope in self.settings.scopes() {
            let read = async {
                match scope.contains("/resourceGroups/") {
                    true => Ok(vec![self.arm.get(self.arm.url(&scope, GROUPS_VERSION)?).await?]),
                    false => self.arm.list(self.arm.url(&format!("{scope}/resourcegroups"), GROUPS_VERSION)?).await,
                }
            };
            let unmanaged = readable("groups", read.await).into_iter().flatten().filter(|it| it["managedBy"].is_null());
            groups.extend(unmanaged.map(|group| only(&group, "name location")));
            let networks = format!("{scope}/providers/Microsoft.Network/virtualNetworks");
            let networks = async { self.arm.list(self.arm.url(&networks, NETWORK_VERSION)?).await }.await;
            for network in readable("networks", networks).unwrap_or_default() {
                subnets.extend(items(&network["properties"]["subnets"]).iter().map(trimmed_subnet));
            }
        }
        (context["resourceGroups"], context["subnets"]) = (groups.into(), subnets.into());
        drop_nulls(&mut context);
        context
    }

    async fn region(&self, location: &Value, pools: Vec<&Value>) -> Context {
        let mut context = json!({});
        let location = location.as_str().map(|location| location.replace(' ', "").to_lowercase());
        let is_region = |name: &String| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric());
        let Some(location) = location.filter(is_region) else { return context };
        let (offering, usages) = tokio::join!(self.cached_offering(&location), self.usages(&location));
        context["usages"] = readable("quota", usages).into();
        if let Some(offering) = readable("sizes and versions", offering) {
            let sizes = pools.iter().filter_map(|pool| pool[VM_SIZE.path].as_str());
            let in_use = |sku: &Value| {
                sizes.clone().any(|size| sku["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(size)))
            };
            context["skus"] =
                offering.skus.iter().map(|sku| if in_use(sku) { sku.clone() } else { basic_sku(sku) }).collect();
            context["versions"] = offering.versions.clone();
        }
        context
    }

    /// Those of the cluster's own network, and no other: a document must not make the server read elsewhere.
    async fn subnets(&self, pools: &[Value]) -> Vec<Value> {
        let used =
            pools.iter().flat_map(|pool| [&pool[NODE_SUBNET.path], &pool[POD_SUBNET.path]]).filter_map(Value::as_str);
        let used: BTreeMap<_, _> = used.map(|id| (id.to_lowercase(), id)).collect();
        let Some(network) = used.values().find_map(|subnet| id::network_of(subnet)) else { return Vec::new() };
        let listed = async { self.arm.list(self.arm.url(&format!("{network}/subnets"), NETWORK_VERSION)?).await };
        let mut subnets = readable("network", listed.await).unwrap_or_default();
        // A role on single subnets does not allow listing them.
        if subnets.is_empty() {
            for id in used.values() {
                subnets
                    .extend(readable("subnet", async { self.arm.get(self.arm.url(id, NETWORK_VERSION)?).await }.await));
            }
        }
        subnets.iter().map(trimmed_subnet).collect()
    }

    async fn usages(&self, location: &str) -> Result<Vec<Value>> {
        let url =
            self.arm.url(&self.provider(&format!("Microsoft.Compute/locations/{location}/usages")), USAGES_VERSION)?;
        Ok(self.arm.list(url).await?.iter().map(|usage| only(usage, "name currentValue limit")).collect())
    }

    /// The lock is held while reading, so that a crowd of plans causes one read.
    async fn cached_offering(&self, location: &str) -> Result<Arc<Offering>> {
        let mut cache = self.regions.0.lock().await;
        if let Some((_, offering)) = cache.get(location).filter(|(read, _)| read.elapsed() < REGION_LIFETIME) {
            return Ok(offering.clone());
        }
        let offering = Arc::new(self.offering(location).await?);
        cache.insert(location.to_owned(), (Instant::now(), offering.clone()));
        Ok(offering)
    }

    pub(super) async fn offering(&self, location: &str) -> Result<Offering> {
        let mut skus = self.arm.url(&self.provider("Microsoft.Compute/skus"), SKUS_VERSION)?;
        skus.set_query(Some(&format!("api-version={SKUS_VERSION}&$filter=location eq '{location}'")));
        let versions = self.provider(&format!("Microsoft.ContainerService/locations/{location}/kubernetesVersions"));
        let (skus, versions) =
            tokio::try_join!(self.arm.list(skus), self.arm.get(self.arm.url(&versions, API_VERSION)?))?;
        Ok(Offering {
            skus: skus.iter().filter(|sku| sku::is_vm(sku)).map(trimmed_sku).collect(),
            versions: json!({ "values": items(&versions["values"]).iter().map(trimmed_version).collect::<Value>() }),
        })
    }

    fn provider(&self, path: &str) -> String {
        format!("/subscriptions/{}/providers/{path}", self.settings.subscription)
    }
}

/// The rules that need a part which cannot be read are listed as not checked.
fn readable<T>(part: &str, outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!(part, %error, "checking without part of an AKS cluster's facts")).ok()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn only(value: &Value, keys: &str) -> Value {
    keys.split(' ').filter_map(|key| Some((key, value.get(key)?.clone()))).collect()
}

fn trimmed_cluster(cluster: &Value) -> Value {
    let (mut trimmed, properties) = (only(cluster, "name location sku"), &cluster["properties"]);
    trimmed["properties"] = only(properties, CLUSTER_KEYS);
    trimmed["properties"]["agentPoolProfiles"] =
        items(&properties["agentPoolProfiles"]).iter().map(|pool| only(pool, POOL_KEYS)).collect();
    // Only that it exists matters. It holds an account's name, and on a write its password.
    if properties["windowsProfile"].is_object() {
        trimmed["properties"]["windowsProfile"] = json!({});
    }
    trimmed
}

fn trimmed_subnet(subnet: &Value) -> Value {
    let mut properties = only(&subnet["properties"], "addressPrefix addressPrefixes provisioningState");
    if let Some(routes) = subnet["properties"].get("routeTable") {
        properties["routeTable"] = only(routes, "id");
    }
    json!({ "id": subnet["id"], "properties": properties })
}

fn capabilities(sku: &Value, names: &[&str]) -> Value {
    items(&sku["capabilities"])
        .iter()
        .filter(|capability| names.iter().any(|name| capability["name"] == *name))
        .cloned()
        .collect()
}

fn trimmed_sku(sku: &Value) -> Value {
    let mut trimmed = only(sku, "name family");
    trimmed["capabilities"] = capabilities(sku, &sku::CAPABILITIES);
    trimmed["locationInfo"] = items(&sku["locationInfo"]).iter().map(|info| only(info, "zones")).collect();
    let restriction =
        |it: &Value| json!({ "type": it["type"], "restrictionInfo": only(&it["restrictionInfo"], "zones") });
    if !items(&sku["restrictions"]).is_empty() {
        trimmed["restrictions"] = items(&sku["restrictions"]).iter().map(restriction).collect();
    }
    trimmed
}

fn basic_sku(sku: &Value) -> Value {
    let mut basic = only(sku, "name locationInfo restrictions");
    basic["capabilities"] = capabilities(sku, &BASIC_CAPABILITIES);
    basic
}

fn trimmed_version(version: &Value) -> Value {
    let mut trimmed = only(version, "version capabilities");
    let patches = version["patchVersions"].as_object().into_iter().flat_map(|patches| patches.keys());
    trimmed["patchVersions"] = patches.map(|patch| (patch, json!({}))).collect();
    trimmed
}
