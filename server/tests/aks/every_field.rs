//! Each field is changed in turn: the calls must fit the announced impact, and the result must read back.

use crate::{rig, writes};
use poolsmith::apply::{Outcome, Request};
use poolsmith_core::aks::NODE_POOL;
use poolsmith_core::document::{Edit, Path};
use poolsmith_core::field::{Field, Type};
use poolsmith_core::format::yaml;
use poolsmith_core::plan::Impact;
use poolsmith_sandbox::aks::{RESEARCH, STAGING, resource_id, subnet_id};
use serde_json::{Value, json};

const AUTOSCALING: &str = "enableAutoScaling: true, minCount: 1, maxCount: 5";

/// What the pool needs for the change to be valid, and the new value.
fn trial(field: &Field) -> (&'static str, Value) {
    let id = |resource: &str| json!(resource_id(resource));
    match field.path {
        "orchestratorVersion" => ("orchestratorVersion: 1.35.1", json!("1.35.6")),
        "vmSize" => ("", json!("Standard_D8ds_v5")),
        "availabilityZones" => ("", json!(["1", "2"])),
        "gpuInstanceProfile" => ("vmSize: Standard_NC24ads_A100_v4, count: 1", json!("MIG2g")),
        "enableAutoScaling" => (AUTOSCALING, json!(false)),
        "minCount" | "maxCount" => (AUTOSCALING, json!(2)),
        "count" => ("", json!(1)),
        "scaleDownMode" => ("osDiskType: Managed", json!("Deallocate")),
        "scaleSetEvictionPolicy" => ("scaleSetPriority: Spot, osDiskType: Managed", json!("Deallocate")),
        "spotMaxPrice" => ("scaleSetPriority: Spot", json!(0.5)),
        "proximityPlacementGroupID" => ("", id("Microsoft.Compute/proximityPlacementGroups/a")),
        "capacityReservationGroupID" => ("", id("Microsoft.Compute/capacityReservationGroups/a")),
        "hostGroupID" => ("", id("Microsoft.Compute/hostGroups/a")),
        "osSKU" => ("", json!("AzureLinux")),
        "workloadRuntime" => ("osSKU: AzureLinux", json!("KataVmIsolation")),
        "creationData.sourceResourceId" => ("", id("Microsoft.ContainerService/snapshots/a")),
        "messageOfTheDay" => ("", json!("SGVsbG8=")),
        "enableUltraSSD" => ("availabilityZones: ['1']", json!(true)),
        "vnetSubnetID" => ("", json!(subnet_id("vnet-prod", "snet-edge"))),
        "podSubnetID" => ("", json!(subnet_id("vnet-prod", "snet-batch"))),
        "nodePublicIPPrefixID" => ("enableNodePublicIP: true", id("Microsoft.Network/publicIPPrefixes/a")),
        "networkProfile.nodePublicIPTags" => {
            ("enableNodePublicIP: true", json!([{ "ipTagType": "RoutingPreference", "tag": "Internet" }]))
        }
        "networkProfile.allowedHostPorts" => ("", json!([{ "portStart": 80, "portEnd": 81, "protocol": "TCP" }])),
        "networkProfile.applicationSecurityGroups" => {
            ("", json!([id("Microsoft.Network/applicationSecurityGroups/a")]))
        }
        "windowsProfile.disableOutboundNat" => ("osType: Windows, osSKU: Windows2022", json!(true)),
        "gatewayProfile.publicIPPrefixSize" => ("mode: Gateway", json!(30)),
        "localDNSProfile.vnetDNSOverrides" | "localDNSProfile.kubeDNSOverrides" => {
            ("localDNSProfile: {mode: Required}", json!({ ".": { "queryLogging": "Log" } }))
        }
        "nodeLabels" | "tags" => ("", json!({ "a.b": "c" })),
        "nodeTaints" => ("", json!(["a=b:NoSchedule"])),
        "upgradeSettings.maxSurge" => ("", json!("2")),
        "upgradeSettings.maxUnavailable" => ("upgradeSettings: {maxSurge: '0', maxUnavailable: '1'}", json!("2")),
        "kubeletConfig.imageGcHighThreshold" => ("", json!(90)),
        "kubeletConfig.cpuCfsQuotaPeriod" => ("", json!("50ms")),
        "kubeletConfig.allowedUnsafeSysctls" => ("", json!(["net.*"])),
        "linuxOSConfig.swapFileSizeMB" => ("kubeletConfig: {failSwapOn: false}", json!(1024)),
        "linuxOSConfig.sysctls.netIpv4IpLocalPortRange" => ("", json!("2000 60000")),
        _ => ("", Value::Null),
    }
}

/// Another value, by the field's declaration alone.
fn other_value(field: &Field, present: &Value) -> Value {
    match (field.value_type, field.bounds) {
        (Type::Bool, _) => json!(*present != true),
        (Type::Int, Some((lowest, _))) => json!(lowest as i64 + 2),
        _ => json!(field.choices.iter().find(|(choice, _)| present != choice).expect(field.path).0),
    }
}

async fn change_in_turn(field: &'static Field) {
    let mut rig = rig().await;
    let (needs, value) = trial(field);
    let mut base = rig.document("old", "{vmSize: Standard_D4ds_v5, count: 2}");
    base.edit(&edits(&yaml::parse(&format!("{{{needs}}}")).unwrap()));
    let mut along = Vec::new();
    match field.path {
        "osType" | "windowsProfile.disableOutboundNat" => {
            rig.target["cluster"] = STAGING.into();
            rig.sandbox
                .world()
                .aks
                .edit_network(STAGING, |network| network["outboundType"] = "managedNATGateway".into());
            along.extend((field.path == "osType").then(|| Edit::set("osSKU", "Windows2022")));
        }
        "podIPAllocationMode" => {
            rig.target["cluster"] = RESEARCH.into();
            base.edit(&[Edit::set("podSubnetID", subnet_id("vnet-research", "snet-pods"))]);
        }
        _ => {}
    }
    base.edit(&[Edit::set("target", rig.target.clone())]);
    assert_eq!(rig.apply(&base).await, Outcome::Applied, "{}", field.path);

    let present = rig.live("old").await.unwrap().document.view().effective_value(field).unwrap_or_default();
    let value = if value.is_null() { other_value(field, &present) } else { value };
    let change = rig.document("old", "{}").edited(&along).edited(&[Edit::set(field, value.clone())]);
    let prepared = rig.prepare(Request { successor: Some("new"), ..Request::new(&change) }).await;
    let impact = prepared.plan.changes.iter().find(|change| change.touches(field)).expect(field.path).impact;
    assert_eq!(rig.run(&prepared).await, Outcome::Applied, "{}", field.path);

    let (name, calls): (_, &[_]) = if impact == Impact::Replaces {
        ("new", &["PUT new 201", "DELETE old 202"])
    } else {
        ("old", &["PUT old 200"])
    };
    assert_eq!(writes(&rig)[1..], *calls, "{}", field.path);
    assert_eq!(Path::from(field).get(&rig.live(name).await.unwrap().raw["properties"]), Some(&value), "{}", field.path);
    assert_eq!(rig.plan(&change.edited(&[Edit::set("name", name)])).await.plan.steps, [], "{}", field.path);
}

fn edits(values: &Value) -> Vec<Edit> {
    values.as_object().unwrap().iter().map(|(key, value)| Edit::set(key.as_str(), value.clone())).collect()
}

#[tokio::test]
async fn every_field_changes_as_announced() {
    let fields: Vec<_> = NODE_POOL.schema().fields_in(None).filter(|field| field.in_spec()).collect();
    for batch in fields.chunks(16) {
        futures::future::join_all(batch.iter().map(|field| change_in_turn(field))).await;
    }
}
