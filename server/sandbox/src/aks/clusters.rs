//! Creating, updating and deleting a cluster. Of its own settings, only a few are judged.

use super::cluster::Cluster;
use super::operations::Books;
use super::pools::check_preconditions;
use super::{Aks, Answer, Guids, admission, defaults, discovery, errors, model, seed};
use crate::json::fill_absent;
use crate::{Reply, Request};
use serde_json::{Value, json};

const FIXED_AT_CREATION: [&str; 5] = [
    "/location",
    "/properties/dnsPrefix",
    "/properties/nodeResourceGroup",
    "/properties/networkProfile/serviceCidr",
    "/properties/networkProfile/dnsServiceIP",
];
const USUAL_VERSION: &str = "1.36";

fn invalid(code: &str, message: &str) -> Reply {
    errors::service(400, code, message)
}

impl Aks {
    pub(super) fn put_cluster(&mut self, name: &str, request: &Request) -> Answer {
        let at = self.clusters.iter().position(|known| known.name.eq_ignore_ascii_case(name));
        let before = at.map(|at| self.clusters[at].resource());
        check_preconditions(before.as_ref().map(|cluster| &cluster["eTag"]), request)?;
        let mut body = model::body(request)?;
        if !body["properties"].is_object() || !body["location"].is_string() {
            return Err(errors::gateway(400, "InvalidRequestContent", "The location and properties are required."));
        }
        let profiles = take(&mut body["properties"], "agentPoolProfiles");
        let mut cluster = settled(name, body)?;
        let mut books = Books { operations: &mut self.operations, guids: &mut self.guids };
        books.require_idle(&cluster)?;
        match at.zip(before) {
            Some((at, before)) => {
                check_change(&before, &cluster.resource(), &profiles)?;
                let old = self.clusters.remove(at);
                (cluster.name, cluster.pools) = (old.name, old.pools);
            }
            None => add_pools(&mut cluster, &profiles, books.guids)?,
        }
        cluster.set_state(if at.is_some() { "Updating" } else { "Creating" }, books.guids.next());
        let reply =
            books.start(&cluster, "", request, Reply::json(if at.is_some() { 200 } else { 201 }, cluster.resource()));
        self.clusters.insert(at.unwrap_or(self.clusters.len()), cluster);
        Ok(reply)
    }

    pub(super) fn delete_cluster(&mut self, name: &str, request: &Request) -> Answer {
        let Some(cluster) = self.clusters.iter_mut().find(|known| known.name.eq_ignore_ascii_case(name)) else {
            return Ok(Reply::empty(204));
        };
        check_preconditions(Some(&cluster.resource()["eTag"]), request)?;
        let mut books = Books { operations: &mut self.operations, guids: &mut self.guids };
        books.require_idle(cluster)?;
        cluster.set_state("Deleting", books.guids.next());
        Ok(books.start(cluster, "", request, Reply::empty(202)))
    }
}

fn take(holder: &mut Value, key: &str) -> Value {
    holder.as_object_mut().and_then(|keys| keys.remove(key)).unwrap_or_default()
}

/// The cluster that a body asks for, with AKS's defaults, and without its pools and secrets.
fn settled(name: &str, mut body: Value) -> Result<Cluster, Reply> {
    let (location, is_managed) =
        (body["location"].as_str().unwrap_or_default().to_owned(), body["identity"].is_object());
    let properties = &mut body["properties"];
    let version = take(properties, "kubernetesVersion").as_str().unwrap_or(USUAL_VERSION).to_owned();
    if discovery::exact_version(&version).is_none() {
        return Err(invalid("K8sVersionNotSupported", &format!("Version {version} is not offered in {location}.")));
    }
    if !is_managed && !properties["servicePrincipalProfile"]["clientId"].is_string() {
        return Err(invalid("InvalidParameter", "Required parameter servicePrincipalProfile is missing (null)."));
    }
    for (profile, secret) in [("servicePrincipalProfile", "secret"), ("windowsProfile", "adminPassword")] {
        if properties.get_mut(profile).is_some_and(|profile| take(profile, secret).is_object()) {
            return Err(invalid("UnmarshalError", &format!("The value of {secret} is not valid.")));
        }
    }
    let mut cluster = seed::cluster(name, &location, &version);
    let mut network = Some(take(properties, "networkProfile")).filter(Value::is_object).unwrap_or(json!({}));
    if network["networkPlugin"].is_null() {
        fill_absent(&mut network, &json!({ "networkPluginMode": "overlay" }));
    }
    if network["networkPluginMode"] == "overlay" || network["networkPlugin"] == "kubenet" {
        fill_absent(&mut network, &json!({ "podCidr": "10.244.0.0/16" }));
    }
    if network.get("loadBalancerProfile").is_some()
        || network["outboundType"].as_str().is_some_and(|it| it != "loadBalancer")
    {
        take(&mut cluster.network_profile, "loadBalancerProfile");
    }
    fill_absent(&mut network, &cluster.network_profile);
    (cluster.network_profile, cluster.takes_windows) = (network, properties["windowsProfile"].is_object());
    if is_managed {
        properties["servicePrincipalProfile"] = json!({ "clientId": "msi" });
    }
    fill_absent(&mut body, &json!({ "sku": { "name": "Base", "tier": "Free" } }));
    cluster.settings = body;
    Ok(cluster)
}

fn add_pools(cluster: &mut Cluster, profiles: &Value, guids: &mut Guids) -> Result<(), Reply> {
    for mut profile in profiles.as_array().cloned().unwrap_or_default() {
        let name = take(&mut profile, "name").as_str().unwrap_or_default().to_owned();
        let mut properties = Value::from(model::properties_of(json!({ "properties": profile }))?);
        admission::check_request(&name, &properties, None)?;
        defaults::fill(&mut properties, cluster);
        admission::check_pool(cluster, &name, &properties, None)?;
        cluster.add_pool(&name, properties, guids.next());
    }
    let has_system_pool = cluster.has_other_system_pool("");
    has_system_pool
        .then_some(())
        .ok_or_else(|| invalid("MustDefineAtLeastOneSystemPool", "Must define at least one system pool."))
}

fn check_change(before: &Value, after: &Value, profiles: &Value) -> Result<(), Reply> {
    if let Some(fixed) = FIXED_AT_CREATION.iter().find(|at| before.pointer(at) != after.pointer(at)) {
        return Err(invalid("PropertyChangeNotAllowed", &format!("Changing property '{fixed}' is not allowed.")));
    }
    let names =
        |pools: &Value| pools.as_array().into_iter().flatten().map(|pool| pool["name"].clone()).collect::<Vec<_>>();
    if !profiles.is_null() && names(profiles) != names(&before["properties"]["agentPoolProfiles"]) {
        return Err(invalid("OperationNotAllowed", "Use the agent pool API to add or remove a pool."));
    }
    Ok(())
}
