//! What an apply has left, to tell drift by. It is read back, so that the cloud's own defaults do not count.

use crate::apply::Checkpoint;
use crate::cloud::{Client, Live};
use crate::review::Case;
use crate::store::pools::{self, Key};
use poolsmith_core::document::{Document, Edit};
use poolsmith_core::plan::Action;
use poolsmith_core::whole;

/// `None` stands for what is gone or cannot be read.
pub async fn as_applied(
    client: Option<&dyn Client>,
    case: &Case,
    checkpoint: &Checkpoint,
) -> Vec<(Key, Option<Document>)> {
    let (about, plan) = (&case.record.summary, &case.record.detail.plan);
    let (left, identity) =
        (&plan.effective, if plan.action == Action::Update { &checkpoint.identity } else { &checkpoint.created });
    let live = match client.filter(|_| plan.action != Action::Delete) {
        Some(client) => client.pool(left.target(), left.name(), identity.as_deref()).await.ok().flatten(),
        None => None,
    };
    let (own, masked) =
        (live.as_ref().map_or(&about.cluster_id, |live| &live.identity), |live: &Live| live.document.masked(None));
    let mut found = vec![
        (pools::key(&about.cluster_id, own, plan.live.as_ref().unwrap_or(left)), None),
        (pools::key(&about.cluster_id, own, left), live.as_ref().map(masked)),
    ];
    let now = live.as_ref().map(|live| whole::pools(&masked(live))).unwrap_or_default();
    let is_touched =
        |name: &str| plan.action != Action::Update || plan.steps.iter().any(|it| it.member && it.pool == name);
    for pool in whole::pools(left).iter().filter(|pool| is_touched(pool.document.name())) {
        let placed = |document: &Document| {
            let (_, target) = client?.for_pool(document, live.as_ref()?)?;
            Some(document.edited(&[Edit::set("target", target)]))
        };
        found.push((pools::key(own, "", &pool.document), pool.among(&now).and_then(placed)));
    }
    found
}
