//! The facts that rules, estimates and the form's choices need. Each is cut down to what they read.

use super::api::{CORE, ENGINE, LIMITS};
use super::catalog::limit_of;
use super::scope::{Target, checked};
use super::{Oke, items, text};
use crate::cloud::{CloudError, Result};
use futures::future::join_all;
use futures::{StreamExt, stream};
use poolsmith_core::document::{Document, Path, drop_nulls};
use poolsmith_core::oke::fields::{IMAGE, PLACEMENTS, POD_SUBNETS, SHAPE, SUBNET, SUBNET_IDS, VNIC_SUBNET, VNICS};
use poolsmith_core::rule::Context;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

const READS_AT_ONCE: usize = 6;
/// More than any valid pool names.
const MOST_OWN_SUBNETS: usize = 32;
/// How many VCNs have their subnets offered before one is chosen.
const MOST_NETWORKS: usize = 20;

const OF_CLUSTER: &[&str] = &[
    "id",
    "name",
    "compartmentId",
    "vcnId",
    "kubernetesVersion",
    "type",
    "lifecycleState",
    "clusterPodNetworkOptions",
    "options.serviceLbSubnetIds",
    "options.kubernetesNetworkConfig",
];
const OF_POOL: &[&str] = &[
    "name",
    "nodeShape",
    "nodeConfigDetails.size",
    "nodeConfigDetails.placementConfigs",
    "nodeConfigDetails.nsgIds",
    "nodeConfigDetails.kmsKeyId",
    "nodeConfigDetails.nodePoolPodNetworkOptionDetails",
    "secondaryVnics",
    "subnetIds",
    "quantityPerSubnet",
];
const OF_SUBNET: &[&str] = &["id", "displayName", "vcnId", "cidrBlock", "availabilityDomain", "prohibitPublicIpOnVnic"];
const OF_IMAGE: &[&str] = &["id", "displayName", "compartmentId", "sizeInMBs"];
const OF_NAMED: &[&str] = &["id", "name", "displayName", "availabilityDomain"];

fn only(paths: &[&str], resource: &Value) -> Value {
    let mut kept = json!({});
    for path in paths.iter().copied().map(Path::from) {
        if let Some(value) = path.get(resource) {
            path.set(&mut kept, value.clone());
        }
    }
    kept
}

fn each_only(paths: &[&str], resources: &[Value]) -> Value {
    resources.iter().map(|resource| only(paths, resource)).collect()
}

/// A part that cannot be read is left out, and its rules are listed as not checked.
fn optional<T>(part: &str, read: Result<T>) -> Option<T> {
    read.inspect_err(|error| tracing::debug!(part, %error, "left out of the OKE context")).ok()
}

impl Oke {
    pub(super) async fn read_context(&self, target: Target<'_>, pool: Option<&Document>) -> Result<Context> {
        let cluster = self.read_cluster(target).await?;
        let (pools, mut context) =
            tokio::join!(self.summaries(target, None), self.surroundings(target, &cluster, pool));
        context["cluster"] = only(OF_CLUSTER, &cluster);
        optional("pools", pools).iter().for_each(|pools| context["nodePools"] = each_only(OF_POOL, pools));
        for key in ["cluster", "nodePools"] {
            context.get_mut(key).into_iter().for_each(drop_nulls);
        }
        Ok(context)
    }

    /// The VCNs of the connection's compartments, and the surroundings of the cluster's own or of the first.
    pub(super) async fn context_for_clusters(&self, compartment: &str, cluster: Option<&Document>) -> Context {
        let mut networks = Vec::new();
        for compartment in &self.scope.compartments {
            let listed = self.api.list(&self.api.core, &[CORE, "vcns"], &[("compartmentId", compartment)]).await;
            networks.extend(optional("VCNs", listed).unwrap_or_default());
        }
        // A VCN elsewhere that holds one of the connection's clusters is no secret from it.
        for running in optional("clusters", self.clusters_in(compartment, None).await).unwrap_or_default() {
            if networks.iter().all(|known| known["id"] != running["vcnId"]) {
                let read = self.api.get(&self.api.core, &[CORE, "vcns", text(&running["vcnId"])], &[]).await;
                networks.extend(optional("VCN", read).map(|read| read.body));
            }
        }
        let is_wanted = |vcn: &&Value| cluster.is_none_or(|cluster| cluster.values["vcnId"] == vcn["id"]);
        let wanted: Vec<_> = networks.iter().filter(is_wanted).map(|vcn| json!({ "vcnId": vcn["id"] })).collect();
        let target = Target { compartment, cluster: "all" };
        let mut context = self.surroundings(target, wanted.first().unwrap_or(&Value::Null), None).await;
        for further in wanted.iter().skip(1).take(MOST_NETWORKS) {
            let subnets = each_only(OF_SUBNET, &self.network(further, None).await.0);
            context["subnets"] = [items(&context["subnets"]), items(&subnets)].concat().into();
        }
        context["vcns"] = each_only(&["id", "displayName", "cidrBlocks"], &networks);
        context
    }

    async fn surroundings(&self, target: Target<'_>, cluster: &Value, pool: Option<&Document>) -> Context {
        let (options, offers, (subnets, groups), (image, images), reservations, compartments) = tokio::join!(
            self.remembered_options(target, cluster),
            self.shapes_by_domain(target.compartment),
            self.network(cluster, pool),
            self.images(target, pool),
            self.reservations(target),
            self.compartments(),
        );
        let (options, offers) = (optional("options", options), optional("shapes", offers));
        let limits = self.limits(target, offers.as_deref().unwrap_or_default(), options.as_ref(), pool).await;
        let names = |(domain, shapes): &(String, Value)| {
            (domain.clone(), items(shapes).iter().map(|shape| shape["shape"].clone()).collect())
        };
        let mut context = json!({
            "nodePoolOptions": options,
            "availabilityDomains": offers.as_ref().map(|offers| offers.iter().map(|(name, _)| json!({
                "name": name,
            })).collect::<Value>()),
            "shapesByAvailabilityDomain": offers.as_ref().map(|offers| offers.iter().map(names).collect::<Map<_, _>>()),
            "subnets": (!subnets.is_empty()).then(|| each_only(OF_SUBNET, &subnets)),
            "networkSecurityGroups": each_only(OF_NAMED, &groups),
            "images": each_only(OF_IMAGE, &images),
            "capacityReservations": optional("reservations", reservations).map(|all| each_only(OF_NAMED, &all)),
            "compartments": each_only(OF_NAMED, &compartments),
            "limits": limits,
        });
        drop_nulls(&mut context);
        // Its null compartment is what marks a platform image.
        if let Some(image) = image {
            context["image"] = only(OF_IMAGE, &image);
        }
        context
    }

    /// `scope` is a cluster's OCID, or `all`.
    pub(super) async fn pool_options(&self, scope: &str, compartment: &str) -> Result<Value> {
        let query = [("compartmentId", compartment), ("shouldListAllPatchVersions", "true")];
        let options = self.api.get(&self.api.engine, &[ENGINE, "nodePoolOptions", scope], &query).await?.body;
        Ok(only(&["kubernetesVersions", "shapes", "sources"], &options))
    }

    async fn remembered_options(&self, target: Target<'_>, cluster: &Value) -> Result<Value> {
        // An upgrade of the control plane brings new versions at once.
        let key = self
            .api
            .engine
            .url(&["nodePoolOptions", target.cluster], &[("at", text(&cluster["kubernetesVersion"]))])?;
        self.api.remember(key, self.pool_options(target.cluster, target.compartment)).await
    }

    /// In the tenancy's order of domains.
    pub(super) async fn shapes_by_domain(&self, compartment: &str) -> Result<Vec<(String, Value)>> {
        let query = [("compartmentId", compartment)];
        let domains = self.api.remembered_list(&self.api.identity, &[CORE, "availabilityDomains"], &query).await?;
        if items(&domains).is_empty() {
            return Err(CloudError::malformed("availability domain, as happens for a wrong compartment"));
        }
        let mut found = Vec::new();
        for domain in items(&domains).iter().map(|domain| text(&domain["name"])) {
            let query = [("compartmentId", compartment), ("availabilityDomain", domain)];
            let shapes = self.api.remembered_list(&self.api.core, &[CORE, "shapes"], &query).await?;
            if items(&shapes).is_empty() {
                return Err(CloudError::malformed("shape"));
            }
            found.push((domain.to_owned(), shapes));
        }
        Ok(found)
    }

    /// The subnets and security groups of the cluster's VCN, which often lives in a compartment of its own.
    async fn network(&self, cluster: &Value, pool: Option<&Document>) -> (Vec<Value>, Vec<Value>) {
        let Some(vcn) = cluster["vcnId"].as_str() else { return Default::default() };
        let home = optional("VCN", self.api.get(&self.api.core, &[CORE, "vcns", vcn], &[]).await).map(|vcn| vcn.body);
        let homes = home.iter().filter_map(|vcn| vcn["compartmentId"].as_str());
        let compartments: BTreeSet<_> = homes.chain(self.scope.compartments.iter().map(String::as_str)).collect();
        let (mut subnets, mut groups) = (Vec::new(), Vec::new());
        for compartment in compartments {
            for (kind, found) in [("subnets", &mut subnets), ("networkSecurityGroups", &mut groups)] {
                let listed = self
                    .api
                    .list(&self.api.core, &[CORE, kind], &[("compartmentId", compartment), ("vcnId", vcn)])
                    .await;
                found.extend(optional(kind, listed).unwrap_or_default());
            }
        }
        for id in pool.map(own_subnets).unwrap_or_default().into_iter().take(MOST_OWN_SUBNETS) {
            if subnets.iter().all(|subnet| subnet["id"] != id) && checked(id, "subnet").is_ok() {
                let subnet = optional("subnet", self.api.get(&self.api.core, &[CORE, "subnets", id], &[]).await)
                    .map(|read| read.body);
                // Of another network, the requester learns only that it is another.
                subnets.extend(
                    subnet.map(|subnet| if subnet["vcnId"] == vcn { subnet } else { only(&["id", "vcnId"], &subnet) }),
                );
            }
        }
        (subnets, groups)
    }

    /// The pool's image, and the tenancy's own.
    async fn images(&self, target: Target<'_>, pool: Option<&Document>) -> (Option<Value>, Vec<Value>) {
        let listed =
            self.api.remembered_list(&self.api.core, &[CORE, "images"], &[("compartmentId", target.compartment)]).await;
        let listed = optional("images", listed).unwrap_or_default();
        let own = items(&listed).iter().filter(|image| image["compartmentId"].is_string()).cloned().collect();
        let Some(id) = pool.and_then(|pool| checked(pool.view().known(&IMAGE)?, "image").ok()) else {
            return (None, own);
        };
        (optional("image", self.api.get(&self.api.core, &[CORE, "images", id], &[]).await).map(|read| read.body), own)
    }

    async fn reservations(&self, target: Target<'_>) -> Result<Vec<Value>> {
        let query = [("compartmentId", target.compartment), ("lifecycleState", "ACTIVE")];
        self.api.list(&self.api.core, &[CORE, "computeCapacityReservations"], &query).await
    }

    async fn compartments(&self) -> Vec<Value> {
        let reads = self.scope.compartments.iter().map(|id| async move {
            let path = [CORE, "compartments", id];
            let read = async { Ok(self.api.get(&self.api.identity, &path, &[]).await?.body) };
            self.api.remember(self.api.identity.url(&path, &[])?, read).await
        });
        join_all(reads).await.into_iter().filter_map(|read| optional("compartment", read)).collect()
    }

    /// What is left of the limit of the pool's shape, or without a pool, of every shape that it could have.
    async fn limits(
        &self,
        target: Target<'_>,
        offers: &[(String, Value)],
        options: Option<&Value>,
        pool: Option<&Document>,
    ) -> Value {
        let chosen = pool.and_then(|pool| pool.view().known(&SHAPE));
        let wanted = |name: &Value| {
            chosen.map_or_else(
                || options.is_some_and(|all| items(&all["shapes"]).contains(name)),
                |chosen| name == chosen,
            )
        };
        let mut asked = BTreeSet::new();
        for (domain, shapes) in offers {
            let limits = items(shapes).iter().filter(|shape| wanted(&shape["shape"])).filter_map(limit_of);
            asked.extend(limits.map(|limit| (limit.to_owned(), domain.clone())));
        }
        let reads = stream::iter(asked).map(|(limit, domain)| async move {
            let path = [LIMITS, "services", "compute", "limits", &limit, "resourceAvailability"];
            let read = self
                .api
                .get(&self.api.limits, &path, &[("compartmentId", target.compartment), ("availabilityDomain", &domain)])
                .await;
            Some((
                Path::default().key(&limit).key(&domain),
                only(&["used", "available"], &optional("limit", read)?.body),
            ))
        });
        let mut limits = Value::Null;
        for (path, left) in reads.buffer_unordered(READS_AT_ONCE).collect::<Vec<_>>().await.into_iter().flatten() {
            path.set(&mut limits, left);
        }
        limits
    }
}

fn own_subnets(pool: &Document) -> BTreeSet<&str> {
    let view = pool.view();
    let mut found: BTreeSet<_> =
        [&POD_SUBNETS, &SUBNET_IDS].into_iter().filter_map(|key| view.known(key)).flatten().collect();
    found.extend(view.items_of(&PLACEMENTS).iter().filter_map(|place| place.known(&SUBNET)));
    found.extend(view.items_of(&VNICS).iter().filter_map(|vnic| vnic.known(&VNIC_SUBNET)));
    found
}
