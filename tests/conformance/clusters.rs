//! Whole clusters against recorded requests, the reference tools and Puppet's own parser.

use crate::outside::{shared, shared_json, shared_text};
use crate::support::{CATALOGS, examples};
use poolsmith_core::document::{Document, Edit};
use poolsmith_core::format::{self, Format, SourceFile};
use poolsmith_core::plan;
use poolsmith_core::rule::{self, Facts};
use serde_json::{Value, json};

fn import(text: &str) -> Document {
    let mut found =
        format::import(&[SourceFile { name: "input".into(), text: text.into(), named: true }], &Default::default());
    assert!(found.errors.is_empty() && found.pools.len() == 1, "{:?} in {text}", found.errors);
    found.pools.remove(0).document
}

fn files(folder: &str, prefix: &str) -> Vec<(String, Value)> {
    let names = shared(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .filter(|name| name.starts_with(prefix))
        .map(|name| (name.clone(), shared_json(&format!("{folder}/{name}"))))
        .collect()
}

/// The clusters that a cloud was recorded to accept.
fn accepted(cloud: &str) -> Vec<(String, Document)> {
    let document = |(name, file): (String, Value)| {
        let mut body = file["body"].clone();
        body[if cloud == "aks" { "name" } else { "parent" }] =
            if cloud == "aks" { "recorded" } else { "projects/example-project/locations/us-central1-a" }.into();
        (name, import(&body.to_string()))
    };
    files(&format!("clouds/{cloud}/accepted"), "cluster-create").into_iter().map(document).collect()
}

#[test]
fn no_cluster_that_a_cloud_accepted_has_an_error() {
    let (all, mut faults) = ([accepted("aks"), accepted("gke")].concat(), Vec::new());
    for (name, cluster) in &all {
        let catalog = CATALOGS.get(cluster.kind.cloud.id);
        let report = rule::check(cluster, &Facts { catalog: catalog.as_deref(), ..Facts::default() });
        faults.extend(report.errors().map(|finding| format!("{name}: {} {}", finding.rule, finding.message)));
    }
    assert!(all.len() > 15 && faults.is_empty(), "{faults:#?}");
}

#[test]
fn puppet_accepts_our_manifests_and_they_import_back_unchanged() {
    let awkward = json!({ "note": "${x} $y 'a' \"b\" \\ \\' \n\t東京 #{z}", "it's": "\\", "class": "true" });
    let example = examples("clusters.yaml").remove(0);
    let mut clusters = vec![example.edited(&[Edit::set("tags", awkward)]), example];
    clusters.extend(accepted("aks").into_iter().map(|(_, cluster)| cluster));
    let folder = tempfile::tempdir().unwrap();
    let mut puppet = std::process::Command::new("unshare");
    puppet.args(["-rn", "puppet", "parser", "validate"]).env("HOME", folder.path());
    for (index, cluster) in clusters.iter().enumerate() {
        let exported = format::export(
            cluster,
            &Facts::default(),
            Format::named("puppet", cluster.kind).unwrap(),
            Default::default(),
        );
        let mut changes = plan::diff(cluster, &import(&exported.text)).changes;
        changes.retain(|change| !exported.losses.iter().any(|loss| loss.path.overlaps(&change.path)));
        assert_eq!(changes, [], "{}", exported.text);
        let file = folder.path().join(format!("{index}.pp"));
        std::fs::write(&file, exported.text).unwrap();
        puppet.arg(file);
    }
    let said = puppet.output().unwrap();
    assert!(said.status.success(), "this needs Debian's puppet: {}", String::from_utf8_lossy(&said.stderr));
}

#[test]
fn the_deployment_modules_own_example_imports_with_its_cluster() {
    let name = shared("reference")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .find(|name| name.starts_with("003_"));
    let module = shared_text(&format!("reference/{}", name.unwrap()));
    let deployment = import(module.split("EXAMPLES = '''").nth(1).unwrap().split("'''").next().unwrap());
    let members = poolsmith_core::whole::members(&deployment);
    assert_eq!(members[0].document.values["nodePools"][0]["config"]["machineType"], "g1-small");
    assert_eq!(deployment.values["createPolicy"], "CREATE_OR_ACQUIRE");
}
