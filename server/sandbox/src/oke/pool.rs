//! One node pool: its settings, the defaults that the service adds, and its nodes.

use super::discovery::image;
use super::offer::Shape;
use super::replies::{hash, items, ocid, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The objects whose fields an update sets one by one. Any other value is replaced whole.
const MERGED: [&str; 4] =
    ["nodeConfigDetails", "nodeShapeConfig", "nodeEvictionNodePoolSettings", "nodePoolCyclingDetails"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Pool {
    pub id: String,
    pub state: String,
    pub settings: Value,
    /// Why the last launch failed.
    pub trouble: Option<String>,
    nodes: Vec<Node>,
    launched: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Node {
    serial: u64,
    version: Value,
    /// The hash of the settings that it was launched with.
    made_from: String,
}

impl Pool {
    pub fn new(id: String, body: &Value, cluster: &Value) -> Self {
        let settings = json!({
            "kubernetesVersion": cluster["kubernetesVersion"], "initialNodeLabels": [], "sshPublicKey": "",
            "nodeMetadata": {}, "freeformTags": {}, "definedTags": {},
            "nodeEvictionNodePoolSettings": {
                "evictionGraceDuration": "PT1H", "isForceDeleteAfterGraceDuration": false,
            },
        });
        let mut pool = Self { id, state: "ACTIVE".into(), settings, trouble: None, nodes: Vec::new(), launched: 0 };
        pool.settings = pool.settings_after(body, cluster);
        // Most tenancies have these tag defaults.
        pool.settings["definedTags"]["Oracle-Tags"] =
            json!({ "CreatedBy": "sandbox", "CreatedOn": "2026-09-01T08:00:00.000Z" });
        pool
    }

    pub fn settings_after(&self, body: &Value, cluster: &Value) -> Value {
        let mut settings = self.settings.clone();
        for (name, value) in set_fields(body) {
            if MERGED.contains(&name.as_str()) {
                set_fields(value).for_each(|(inner, value)| settings[name][inner] = value.clone());
            } else {
                settings[name] = value.clone();
            }
        }
        if body["nodeShapeConfig"].is_null()
            && Shape::named(text(&settings["nodeShape"])).is_some_and(|s| !s.is_flexible())
        {
            settings["nodeShapeConfig"] = Value::Null;
        }
        if settings["nodeConfigDetails"].is_object() {
            fill_node_config(&mut settings["nodeConfigDetails"], cluster);
        }
        let grace = &mut settings["nodeEvictionNodePoolSettings"]["evictionGraceDuration"];
        if let Some(seconds) = seconds(text(grace)) {
            *grace = spell_duration(seconds).into();
        }
        if settings["nodePoolCyclingDetails"].is_object() {
            let usual = json!({
                "isNodeCyclingEnabled": false, "maximumSurge": "1", "maximumUnavailable": "0",
                "cycleModes": ["INSTANCE_REPLACE"],
            });
            fill(&mut settings["nodePoolCyclingDetails"], &usual);
        }
        settings
    }

    /// Launches or ends nodes until there are as many as asked for.
    pub fn resize(&mut self) {
        let per_subnet = self.settings["quantityPerSubnet"].as_u64().unwrap_or(0);
        let by_subnet = per_subnet * items(&self.settings["subnetIds"]).len() as u64;
        let size = self.settings["nodeConfigDetails"]["size"].as_u64().unwrap_or(by_subnet) as usize;
        let (version, made_from) = (self.settings["kubernetesVersion"].clone(), self.node_template());
        self.nodes.truncate(size);
        while self.nodes.len() < size {
            self.launched += 1;
            self.nodes.push(Node { serial: self.launched, version: version.clone(), made_from: made_from.clone() });
        }
    }

    pub fn end_nodes(&mut self) {
        self.nodes.clear();
    }

    pub fn end_outdated_nodes(&mut self) {
        let current = self.node_template();
        self.nodes.retain(|node| node.made_from == current);
    }

    fn node_template(&self) -> String {
        let mut template = self.settings.clone();
        for name in ["name", "freeformTags", "definedTags", "nodeEvictionNodePoolSettings", "nodePoolCyclingDetails"] {
            template[name] = Value::Null;
        }
        template["quantityPerSubnet"] = Value::Null;
        template["nodeConfigDetails"]["size"] = Value::Null;
        hash(&template.to_string())
    }

    pub fn etag(&self) -> String {
        hash(&format!("{}{}", self.state, self.settings))
    }

    /// The pool as a listing shows it, without its nodes and metadata.
    pub fn summarise(&self) -> Value {
        let mut pool = self.settings.clone();
        let image_id = &self.settings["nodeSourceDetails"]["imageId"];
        let image_name = image(text(image_id)).map(|image| image["displayName"].clone());
        let mut subnets: Vec<_> = placements(&self.settings).iter().map(|place| &place["subnetId"]).collect();
        subnets.dedup();
        // The deprecated fields are filled in even for a pool that never used them.
        let derived = json!({
            "id": self.id, "lifecycleState": self.state, "lifecycleDetails": self.trouble, "systemTags": {},
            "nodeImageId": image_id, "nodeImageName": image_name, "subnetIds": subnets, "quantityPerSubnet": 0,
            "nodeSource": { "sourceType": "IMAGE", "sourceName": image_name, "imageId": image_id },
            "nodeShapeConfig": null, "nodePoolCyclingDetails": null,
        });
        fill(&mut pool, &derived);
        pool.as_object_mut().map(|pool| pool.remove("nodeMetadata"));
        pool
    }

    pub fn describe(&self) -> Value {
        let mut pool = self.summarise();
        let mut places = placements(&self.settings).iter().cycle();
        let describe = |node: &Node| {
            let place = places.next().unwrap_or(&Value::Null);
            json!({
                "id": ocid("instance", &format!("{}/{}", self.id, node.serial)),
                "name": format!("oke-node-{}", node.serial),
                "kubernetesVersion": node.version, "nodePoolId": self.id,
                "availabilityDomain": place["availabilityDomain"], "subnetId": place["subnetId"],
                "lifecycleState": if self.trouble.is_some() { "FAILING" } else { "ACTIVE" },
                "nodeError": self.trouble.as_ref().map(|message| json!({
                    "code": "InternalError", "message": message,
                })),
            })
        };
        pool["nodes"] = self.nodes.iter().map(describe).collect();
        pool["nodeMetadata"] = self.settings["nodeMetadata"].clone();
        pool
    }
}

pub fn placements(settings: &Value) -> &[Value] {
    items(&settings["nodeConfigDetails"]["placementConfigs"])
}

fn set_fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter).filter(|(_, value)| !value.is_null())
}

fn fill(object: &mut Value, usual: &Value) {
    for (name, value) in usual.as_object().into_iter().flatten() {
        if object[name].is_null() {
            object[name] = value.clone();
        }
    }
}

fn fill_node_config(config: &mut Value, cluster: &Value) {
    let usual = json!({
        "nsgIds": [], "kmsKeyId": null, "isPvEncryptionInTransitEnabled": null, "freeformTags": {}, "definedTags": {},
        "nodePoolPodNetworkOptionDetails": cluster["clusterPodNetworkOptions"][0],
    });
    fill(config, &usual);
    if config["kmsKeyId"] == "" {
        config["kmsKeyId"] = Value::Null;
    }
    let pods = &mut config["nodePoolPodNetworkOptionDetails"];
    if pods["cniType"] == "OCI_VCN_IP_NATIVE" {
        fill(pods, &json!({ "maxPodsPerNode": 31, "podNsgIds": [] }));
    }
    for place in config["placementConfigs"].as_array_mut().into_iter().flatten() {
        fill(place, &json!({ "capacityReservationId": null, "preemptibleNodeConfig": null, "faultDomains": [] }));
        if let Some(action) = place.pointer_mut("/preemptibleNodeConfig/preemptionAction") {
            fill(action, &json!({ "isPreserveBootVolume": false }));
        }
    }
}

pub fn seconds(duration: &str) -> Option<u64> {
    let mut rest = duration.strip_prefix("PT").filter(|rest| !rest.is_empty())?;
    let mut total = 0;
    for (unit, length) in [('H', 3600), ('M', 60), ('S', 1)] {
        if let Some((count, after)) = rest.split_once(unit) {
            total += u64::from(count.parse::<u32>().ok()?) * length;
            rest = after;
        }
    }
    rest.is_empty().then_some(total)
}

/// The service respells durations: PT60M reads back as PT1H, and PT0M as PT0S.
fn spell_duration(seconds: u64) -> String {
    let parts = [(seconds / 3600, 'H'), (seconds % 3600 / 60, 'M'), (seconds % 60, 'S')];
    let spelled: String =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count}{unit}")).collect();
    format!("PT{}", if seconds == 0 { "0S" } else { &spelled })
}
