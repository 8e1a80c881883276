use crate::pool;
use crate::support::{errors, facts, value};
use poolsmith_core::rule::{self, Facts, Policy};
use serde_json::Value;

fn judged(policy: &str, live: Option<&str>, values: &str) -> Vec<String> {
    let (policies, live, document) =
        ([serde_json::from_value::<Policy>(value(policy)).unwrap()], live.map(pool), pool(values));
    let report = rule::check(
        &document,
        &Facts { policies: &policies, live: live.as_ref(), ..facts(document.kind, &Value::Null) },
    );
    errors(&report).into_iter().filter(|error| error.starts_with("policy/")).collect()
}

#[test]
fn it_sees_defaults_map_entries_and_list_items() {
    let policy = "fields: {AksNodePool: {scaleSetPriority: {locked: Spot}, tags.owner: {required: true}, availabilityZones: {allowed: [1, 2]}, \
        'networkProfile.allowedHostPorts[].portStart': {min: 1024}}}";
    let bad =
        "{availabilityZones: ['1', '3'], networkProfile: {allowedHostPorts: [{portStart: 8080}, {portStart: 22}]}}";
    let paths = ["availabilityZones", "networkProfile.allowedHostPorts[1].portStart", "scaleSetPriority", "tags.owner"];
    assert_eq!(judged(policy, None, bad), paths.map(|path| format!("policy/field {path}")));
    assert!(judged(policy, None, "{scaleSetPriority: Spot, tags: {owner: a}, availabilityZones: ['2']}").is_empty());
}

#[test]
fn it_fails_closed() {
    assert_eq!(
        judged("maxMonthlyUsd: 99999", None, "{vmSize: Standard_Unheard_v9, count: 1}"),
        ["policy/ceiling vmSize"]
    );
    assert_eq!(
        judged("fields: {AksNodePool: {vmSize: {allowed: ['*']}}}", None, "{count: 1}"),
        ["policy/field vmSize"]
    );
    for (live, values, blocked) in
        [(None, "{novel: 1}", true), (Some("{novel: 1}"), "{}", true), (Some("{novel: 1}"), "{novel: 1}", false)]
    {
        assert_eq!(!judged("{}", live, values).is_empty(), blocked, "{live:?} to {values}");
    }
    assert!(judged("fields: {AksNodePool: {novel: {}}}", None, "{novel: 1}").is_empty());
}

#[test]
fn ceilings_count_the_pool_at_its_largest() {
    let gpus = "{vmSize: Standard_NC4as_T4_v3, enableAutoScaling: true, minCount: 0, maxCount: 5}";
    assert_eq!(
        [
            judged("maxGpus: 4", None, gpus).len(),
            judged("maxGpus: 5", None, gpus).len(),
            judged("maxNodes: 4", None, gpus).len()
        ],
        [1, 0, 1]
    );
}
