//! Markers are planted in credentials and pools, and looked for everywhere.

use crate::site;
use crate::support::site::{CLOUDS, Site};
use base64::Engine;
use poolsmith_sandbox::{Effect, Fault};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Row};

const MARKER: &str = "marker-in-a-boot-script";

async fn every_row(site: &Site) -> String {
    let db = &mut *site.store.db().await.unwrap();
    let tables = "people memberships credentials proposals revisions approvals comments jobs applied_pools templates deliveries audit";
    let mut text = String::new();
    for table in tables.split(' ') {
        for row in sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch_all(&mut *db).await.unwrap() {
            text.extend((0..row.len()).filter_map(|column| row.try_get::<String, _>(column).ok()));
        }
    }
    text
}

#[tokio::test]
async fn no_secret_is_in_a_reply_a_log_a_row_or_an_export() {
    let site = site().await;
    let encoded = base64::engine::general_purpose::STANDARD.encode(format!("#!/bin/bash\n{MARKER}\n"));
    let [gke, oke] =
        [site.pools("gke").await.remove(0), site.pools("oke").await.remove(0)].map(|pool| pool.name().to_owned());
    assert!(site.sandbox.world().gke.edit_pool(
        &site.cluster("gke").name,
        &gke,
        |pool| pool["config"]["metadata"]["token"] = MARKER.into()
    ));
    assert!(
        site.sandbox
            .world()
            .oke
            .edit_pool(&site.cluster("oke").id, &oke, |pool| pool["nodeMetadata"] = json!({ "user_data": encoded }))
    );

    let mut seen = String::new();
    let changes = [
        (site.document("gke", &gke, json!({ "config": { "spot": true } })), json!({ "successor": "heir" })),
        (site.document("oke", &oke, json!({ "nodeMetadata": { "more": "x", "user_data": { "$unresolved": "nodeMetadata.user_data", "$syntax": "hidden" } } })), Value::Null),
        (crate::labelling(&site, "aks", "api", "gold"), Value::Null),
    ];
    site.sandbox.inject(Fault::new("PUT", "agentPools", Effect::Deny));
    for (document, more) in changes {
        let proposal = site.carry_out(&site.propose(&document, more).await).await;
        for path in ["", "/summary", "/export", "/export?to=ansible", "/export?to=api", "/export?to=poolsmith"] {
            seen += &site.get("root", &format!("/proposals/{}{path}", proposal["id"])).await.to_string();
        }
    }
    for cloud in CLOUDS {
        let cluster: String = url::form_urlencoded::byte_serialize(site.cluster(cloud).id.as_bytes()).collect();
        seen += &site.get("root", &format!("/context?connection={cloud}&cluster={cluster}")).await.to_string();
        seen += &site.call("root", &format!("POST /connections/{cloud}/trial"), Value::Null).await.ok().to_string();
    }
    for path in ["/pools", "/clusters", "/connections", "/people", "/session", "/tokens", "/audit/csv", "/audit/jsonl"]
    {
        seen += &site.get("root", path).await.to_string();
    }
    seen += &(every_row(&site).await + &std::fs::read_to_string(site.log_file()).unwrap());

    // They are preserved when written: the successor has its predecessor's, and the updated pool keeps its own.
    assert_eq!(
        site.pools("gke").await.iter().find(|pool| pool.name() == "heir").unwrap().values["config"]["metadata"]["token"],
        MARKER
    );
    assert_eq!(site.pools("oke").await[0].values["nodeMetadata"], json!({ "more": "x", "user_data": encoded }));

    let key = poolsmith_sandbox::oke::private_key_pem().unwrap().lines().nth(3).unwrap().to_owned();
    let credentials = [poolsmith_sandbox::aks::TOKEN, poolsmith_sandbox::gke::TOKEN, &key];
    for secret in
        [MARKER, &encoded].into_iter().chain(credentials).chain(site.accounts.values().map(|(_, token)| token.as_str()))
    {
        assert!(!seen.contains(secret), "{secret} leaked");
    }
    assert!(seen.contains("nodeMetadata.user_data") && seen.contains("\"answered\""), "the search saw too little");
}
