//! Plans a proposal against the cloud, gives the plan its digest, and notices when the cloud has moved.

use super::rights::permit;
use super::{Case, Change, SYSTEM};
use crate::app::App;
use crate::apply::{self, Prepared, Request};
use crate::auth::Caller;
use crate::cloud::{self, ErrorKind};
use crate::config::Connection;
use crate::error::{Error, Result};
use crate::store::proposals::Record;
use crate::store::reviews;
use poolsmith_core::document::Document;
use poolsmith_core::plan::{self, Action};
use poolsmith_core::rule::Policy;
use poolsmith_core::text::{quoted, shown};
use poolsmith_core::wire::{Intent, Move, State};
use serde_json::json;

pub(super) async fn prepare(
    app: &App,
    connection: &Connection,
    intent: Intent,
    document: &Document,
    successor: Option<&str>,
    policies: &[Policy],
) -> cloud::Result<Prepared> {
    let catalog = app.catalogs.get(document.kind.cloud.id);
    let request = Request {
        document,
        delete: intent == Intent::Delete,
        successor,
        catalog: catalog.as_deref(),
        policies,
        options: &connection.options,
    };
    let client = connection.client(document.kind)?;
    let mut prepared = apply::prepare(client.as_ref(), request).await?;
    if !connection.read_only {
        let advice = |_: &str| "An admin can add it to the connection's secrets.".to_owned();
        apply::require_secrets(client.as_ref(), &mut prepared.plan, advice);
    }
    Ok(prepared)
}

/// All that an approval vouches for, and nothing that moves by itself.
fn digest(salt: &str, connection: &str, Prepared { plan, identity, overwritten, .. }: &Prepared) -> String {
    let changes: Vec<_> = plan.changes.iter().map(|it| json!([it.path, it.before, it.after, it.impact])).collect();
    // Some clouds give a pool no identity but its name, so one that is to go is also known by its settings.
    let going = plan.live.as_ref().filter(|_| plan.action != Action::Update).map(plan::steady_values);
    let pool = json!([connection, plan.effective.target(), plan.name(), identity, going]);
    let change =
        json!([plan.action, changes, overwritten, plan.waivers(), plan.successor(), plan.effective.values["options"]]);
    let mut vouched = vec![salt.into(), pool, change];
    vouched.extend(plan.effective.unreported().into_iter().map(|edit| json!([edit.path, edit.value])));
    crate::secret::sha256(&json!(vouched).to_string())
}

/// Makes a plan the record's own.
pub(super) fn adopt(record: &mut Record, prepared: Prepared) {
    let (about, plan) = (&mut record.summary, &prepared.plan);
    about.digest = digest(&record.detail.salt, &about.connection, &prepared);
    (about.action, about.impact, about.pool) = (plan.action, plan.impact(), plan.name().to_owned());
    (record.detail.plan, record.detail.identity, record.detail.conflict) = (prepared.plan, prepared.identity, None);
}

pub enum Replanned {
    /// The digest is the same. The case has the fresh plan.
    Same,
    /// The case is open again for this reason, and its approvals must be voided.
    Differs(String),
}

/// Reads the cloud and plans the latest revision again. Changes only the case in memory.
pub async fn replan(app: &App, case: &mut Case) -> Result<Replanned> {
    let (connection, policies) = (app.connection(&case.record.summary.connection)?, case.policies(app));
    let (_, latest) = case.revisions.last().ok_or(Error::NotFound("revision"))?;
    let conflict = match prepare(
        app,
        connection,
        case.record.detail.intent,
        &latest.document,
        latest.successor.as_deref(),
        &policies,
    )
    .await
    {
        Err(error) if error.kind == ErrorKind::NotFound => error.to_string(),
        Err(error) => return Err(error.into()),
        Ok(prepared) => match conflict(&case.record, &prepared) {
            Some(conflict) => conflict,
            None => {
                let (digest, blocked) = (case.record.summary.digest.clone(), case.obstacle());
                adopt(&mut case.record, prepared);
                let reason = match case.obstacle() {
                    obstacle if obstacle == blocked && digest == case.record.summary.digest => {
                        return Ok(Replanned::Same);
                    }
                    Some(obstacle) => obstacle,
                    None => "The cloud has changed, and the plan with it.".to_owned(),
                };
                case.record.summary.state = State::Open;
                return Ok(Replanned::Differs(reason));
            }
        },
    };
    let known = case.record.detail.conflict.replace(conflict.clone()).is_some_and(|old| old == conflict);
    if known && case.state() == State::Open {
        return Ok(Replanned::Same);
    }
    case.record.summary.state = State::Open;
    Ok(Replanned::Differs(conflict))
}

/// What someone else has done that this proposal would overwrite.
fn conflict(record: &Record, fresh: &Prepared) -> Option<String> {
    let old = &record.detail.plan;
    let name = format!("{} {}", old.effective.kind.noun(), quoted(&record.summary.pool));
    match (&record.detail.identity, &fresh.identity) {
        (None, Some(_)) => return Some(format!("A {name} has been created since this was proposed.")),
        (Some(_), None) => return Some(format!("The {name} has been deleted since this was proposed.")),
        (was, is) if was != is => {
            return Some(format!("The {name} has been deleted and made again since this was proposed."));
        }
        _ if old.action == Action::Create => return None,
        _ => {}
    }
    let moved = fresh
        .plan
        .changes
        .iter()
        .find(|new| !old.changes.iter().any(|known| known.path == new.path && known.before == new.before))?;
    Some(format!(
        "{} has become {} since this was proposed, and applying would overwrite that.",
        moved.path,
        quoted(&shown(&moved.before))
    ))
}

/// Compares the plan with the cloud now, so that a reviewer does not approve what could not be applied.
pub async fn refresh(app: &App, caller: &Caller, case: &mut Case) -> Result<()> {
    permit(app, caller, case, Move::Refresh)?;
    let Replanned::Differs(reason) = replan(app, case).await? else { return Ok(()) };
    let mut change = Change::begin(app, case).await?;
    reviews::void_approvals(&mut change.db, case.id()).await?;
    case.record.summary.state = case.state_by_approvals(app, &mut change.db).await?;
    change.commit(app, case, SYSTEM, "reopened", &reason).await
}
