use crate::support::site::Site;
use crate::{labelling, new_aks_pool, site, site_with, small_proposal};
use poolsmith_core::document::{Edit, Waiver};
use serde_json::{Value, json};

#[tokio::test]
async fn the_server_enforces_a_policy_that_no_waiver_lifts() {
    let policy = json!({ "maxNodes": 20, "fields": { "AksNodePool": { "vmSize": { "allowed": ["Standard_D*"] } } } });
    let site = site_with(|config| config["teams"][0]["policy"] = policy).await;
    let mut document = new_aks_pool(&site, "big").edited(&[Edit::set("vmSize", "Standard_E4ds_v5")]);
    document.waive.push(Waiver { rule: "policy/field".into(), reason: "Please.".into() });
    let reply = site.call("requester", "POST /proposals", Site::asking(&document, Value::Null)).await;
    assert_eq!((reply.status, &reply.body["findings"][0]["rule"]), (422, &json!("policy/field")));
    assert_eq!(site.get("requester", "/session").await["teams"][0]["policy"]["maxNodes"], 20);
}

#[tokio::test]
async fn a_policy_that_tightens_after_the_approval_leads_to_no_write() {
    let mut site = site().await;
    let proposal = site.propose(&new_aks_pool(&site, "late"), Value::Null).await;
    site.act("reviewer", &proposal, "approve").await.ok();
    site.config["teams"][0]["policy"] = json!({ "maxMonthlyUsd": 10 });
    site.restart();
    site.act("requester", &proposal, "apply").await.ok();
    let after = site.settled(&proposal).await;
    assert_eq!(
        (&after["state"], &after["plan"]["report"]["findings"][0]["rule"]),
        (&json!("open"), &json!("policy/ceiling"))
    );
    assert_eq!((site.act("reviewer", &after, "approve").await.status, site.sandbox.writes().len()), (409, 0));
}

#[tokio::test]
async fn a_templates_locks_hold_through_revisions() {
    let site = site().await;
    let document = new_aks_pool(&site, "std");
    site.call(
        "admin",
        "PUT /templates",
        json!({ "team": "web", "name": "standard", "document": document, "locked": ["vmSize"] }),
    )
    .await
    .ok();
    site.propose(&document.edited(&[Edit::set("count", 2)]), json!({ "template": "standard" })).await;
    let other_size = json!({ "document": document.edited(&[Edit::set("vmSize", "Standard_D8ds_v5")]) });
    let reply = site.call("requester", "POST /proposals/1/revisions", other_size).await;
    assert_eq!((reply.status, &reply.body["findings"][0]["path"]), (422, &json!("vmSize")));
}

#[tokio::test]
async fn approvals_go_by_cluster_impact_and_cost() {
    let prod = crate::prepared().await.cluster("aks").id.clone();
    let rules = json!([
        { "clusters": [prod], "impactAtLeast": "rolls-nodes", "approvals": 2, "reason": "Production." },
        { "impactAtMost": "in-place", "costAtMost": 50, "approvals": 0 },
        { "clusters": ["clusters/elsewhere"], "approvals": 5 },
    ]);
    let site = site_with(|config| config["teams"][0]["approvals"] = rules).await;
    assert_eq!(small_proposal(&site, "gold").await["state"], "approved");
    assert_eq!(site.propose(&new_aks_pool(&site, "costly"), Value::Null).await["approvalsNeeded"], 1);
    let mut waiving = labelling(&site, "aks", "api", "gold");
    waiving.waive.push(Waiver { rule: "field/unknown".into(), reason: "It is new.".into() });
    assert_eq!(site.propose(&waiving, Value::Null).await["state"], "open");

    let deletion = site.propose(&site.document("aks", "batch", json!({})), json!({ "action": "delete" })).await;
    for (who, state) in [("reviewer", "open"), ("reviewer", "open"), ("second-reviewer", "approved")] {
        assert_eq!(site.act(who, &deletion, "approve").await.ok()["state"], state);
    }
}
