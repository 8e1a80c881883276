//! The replies that rules and estimates read, cut down to what they use, since they go to browsers.

use super::Gke;
use super::google::{in_compute, items};
use super::settings::ClusterPath;
use crate::cloud::Result;
use futures::future::{join_all, try_join_all};
use poolsmith_core::document::{Path, drop_nulls};
use poolsmith_core::gke::names::{last_segment, region_of, segment_after};
use poolsmith_core::rule::Context;
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

const OFFERING_LIFETIME: Duration = Duration::from_secs(15 * 60);

const CLUSTER_PATHS: &str = "name location locations status currentMasterVersion releaseChannel autopilot subnetwork \
    clusterIpv4Cidr ipAllocationPolicy defaultMaxPodsConstraint workloadIdentityConfig confidentialNodes \
    networkConfig.subnetwork networkConfig.defaultEnablePrivateNodes privateClusterConfig.enablePrivateNodes \
    nodePoolDefaults.nodeConfigDefaults.gcfsConfig";
const POOL_PATHS: &str = "name status locations initialNodeCount autoscaling upgradeSettings maxPodsConstraint \
    networkConfig.podRange networkConfig.subnetwork networkConfig.podCidrOverprovisionConfig \
    config.machineType config.imageType config.sandboxConfig config.serviceAccount config.oauthScopes";

/// The machine and accelerator types of each region's zones. They are slow to read and seldom change.
#[derive(Default)]
pub struct Offerings(Mutex<HashMap<String, (Instant, Value)>>);

impl Gke {
    pub(super) async fn context_of(&self, path: &ClusterPath<'_>, cluster: &Value) -> Context {
        let (subnets, mut context) = tokio::join!(self.subnets(cluster), self.location(path));
        (context["cluster"], context["subnets"]) = (only(cluster, CLUSTER_PATHS), subnets.into());
        context["cluster"]["nodePools"] =
            items(&cluster["nodePools"]).iter().map(|pool| only(pool, POOL_PATHS)).collect();
        drop_nulls(&mut context);
        context
    }

    /// The subnets that the project may use, and what the cluster's location offers.
    pub(super) async fn context_for_clusters(&self, path: Option<&ClusterPath<'_>>) -> Context {
        let usable = ["v1", "projects", &self.settings.project, "aggregated", "usableSubnetworks"];
        let subnets = readable("subnets", self.google.list(&self.google.container, &usable, "subnetworks").await);
        let is_near = |subnet: &Value| {
            let region = subnet["subnetwork"].as_str().and_then(|link| segment_after(link, "regions"));
            region
                .is_some_and(|region| path.map_or(self.settings.touches(region), |it| region_of(it.location) == region))
        };
        let near = subnets.into_iter().flatten().filter(is_near);
        let mut context = if let Some(path) = path { self.location(path).await } else { json!({}) };
        context["subnets"] = near.map(|it| only(&it, "subnetwork network ipCidrRange secondaryIpRanges")).collect();
        drop_nulls(&mut context);
        context
    }

    async fn location(&self, path: &ClusterPath<'_>) -> Context {
        let (google, region_name) = (&self.google, region_of(path.location));
        let (config_path, region_path) =
            (path.in_location(&["serverConfig"]), in_compute(path.project, &["regions", region_name]));
        let (config, region) =
            tokio::join!(google.get(&google.container, &config_path), google.get(&google.compute, &region_path));
        let versions = |config| only(&config, "validNodeVersions validMasterVersions channels");
        let mut context = json!({ "serverConfig": readable("versions", config).map(versions) });
        if let Some(region) = readable("quota", region) {
            context["offers"] = readable("machine types", self.offers(region_name, &region).await).into();
            context["region"] = only(&region, "zones quotas");
        }
        context
    }

    /// Those that the cluster names, and no other: a document must not make the server read elsewhere.
    /// In a Shared VPC they belong to another project.
    async fn subnets(&self, cluster: &Value) -> Vec<Value> {
        let further = items(&cluster["ipAllocationPolicy"]["additionalIpRangesConfigs"]);
        let links = [&cluster["networkConfig"]].into_iter().chain(further).filter_map(|it| it["subnetwork"].as_str());
        let read = |link| async move {
            let part = |collection| segment_after(link, collection);
            let segments =
                in_compute(part("projects")?, &["regions", part("regions")?, "subnetworks", part("subnetworks")?]);
            let subnet = readable("subnet", self.google.get(&self.google.compute, &segments).await)?;
            Some(only(&subnet, "name ipCidrRange secondaryIpRanges"))
        };
        join_all(links.collect::<BTreeSet<_>>().into_iter().map(read)).await.into_iter().flatten().collect()
    }

    async fn offers(&self, name: &str, region: &Value) -> Result<Value> {
        let mut cached = self.offerings.0.lock().await;
        if let Some((_, offers)) = cached.get(name).filter(|(read_at, _)| read_at.elapsed() < OFFERING_LIFETIME) {
            return Ok(offers.clone());
        }
        let zones: Vec<_> = items(&region["zones"]).iter().filter_map(Value::as_str).map(last_segment).collect();
        let offers = Value::Object(
            try_join_all(zones.into_iter().map(|zone| self.offers_of(zone))).await?.into_iter().collect(),
        );
        cached.insert(name.to_owned(), (Instant::now(), offers.clone()));
        Ok(offers)
    }

    async fn offers_of(&self, zone: &str) -> Result<(String, Value)> {
        let mut offers = json!({});
        for list in ["machineTypes", "acceleratorTypes"] {
            let mut names = Vec::new();
            let mut take = |page: &Value| names.extend(items(&page["items"]).iter().map(|item| item["name"].clone()));
            let segments = in_compute(&self.settings.project, &["zones", zone, list]);
            self.google
                .each_page(&self.google.compute, &segments, &[("fields", "items(name),nextPageToken")], &mut take)
                .await?;
            offers[list] = names.into();
        }
        Ok((zone.to_owned(), offers))
    }
}

fn only(reply: &Value, paths: &str) -> Value {
    let mut kept = json!({});
    for path in paths.split_whitespace().map(Path::from) {
        if let Some(value) = path.get(reply) {
            path.set(&mut kept, value.clone());
        }
    }
    kept
}

fn readable<T>(part: &str, outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!(part, %error, "checking without part of a GKE cluster's facts")).ok()
}
