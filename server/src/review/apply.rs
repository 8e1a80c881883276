//! The ends of an approved proposal: an apply, or on a read-only connection an export.

use super::rights::{check_rights, permit};
use super::{Case, Change, Replanned, reopen_if_unapproved, replan};
use crate::app::App;
use crate::apply::Checkpoint;
use crate::auth::Caller;
use crate::error::{Error, Result};
use crate::store::{jobs, reviews};
use poolsmith_core::text::quoted;
use poolsmith_core::wire::{Confirmation, Failure, Move, Role, State};

async fn authorize(app: &App, caller: &Caller, case: &mut Case, wanted: Move, digest: &str) -> Result<()> {
    permit(app, caller, case, wanted)?;
    case.must_have_digest(digest)?;
    let Some(reason) = check_rights(app, &mut *app.store.db().await?, case, caller.id()).await? else { return Ok(()) };
    reopen_if_unapproved(app, case).await?;
    Err(Error::Conflict(reason))
}

/// Queues the job. It reads the cloud and checks everything again before it writes.
pub async fn apply(app: &App, caller: &Caller, case: &mut Case, digest: &str) -> Result<()> {
    authorize(app, caller, case, Move::Apply, digest).await?;
    let mut change = Change::begin(app, case).await?;
    jobs::queue(
        &mut change.db,
        &case.record.summary,
        caller.id(),
        &Checkpoint::new(case.record.detail.identity.clone()),
    )
    .await?;
    case.record.summary.state = State::Applying;
    change.commit(app, case, &caller.label(), "applying", &format!("digest {digest}")).await
}

pub async fn finish_with_export(app: &App, caller: &Caller, case: &mut Case, digest: &str) -> Result<()> {
    authorize(app, caller, case, Move::Export, digest).await?;
    let replanned = replan(app, case).await?;
    let mut change = Change::begin(app, case).await?;
    if let Replanned::Differs(reason) = replanned {
        reviews::void_approvals(&mut change.db, case.id()).await?;
        change.commit(app, case, super::SYSTEM, "reopened", &reason).await?;
        return Err(Error::Conflict(reason));
    }
    case.record.summary.state = State::Exported;
    change.commit(app, case, &caller.label(), "exported", &format!("digest {digest}")).await
}

/// A person's word on the pool that a healthy successor replaces.
pub async fn confirm(
    app: &App,
    caller: &Caller,
    case: &mut Case,
    Confirmation { digest, delete }: Confirmation,
) -> Result<()> {
    permit(app, caller, case, Move::Confirm)?;
    case.must_have_digest(&digest)?;
    let old = quoted(&case.record.summary.pool);
    if delete.as_ref().is_some_and(|name| *name != case.record.summary.pool) {
        return Err(Error::Invalid(format!("The pool to delete is {old}.")));
    }
    if delete.is_some() {
        case.team(app)?;
        // The wait can outlast an approval or a role. A reviewer who wrote none of it then stands in.
        let stands_in = caller.is(Role::Reviewer, &case.record.summary.team) && !case.is_author(caller.id());
        if let Some(reason) =
            check_rights(app, &mut *app.store.db().await?, case, caller.id()).await?.filter(|_| !stands_in)
        {
            return Err(Error::Forbidden(format!("{reason} A reviewer can still confirm the deletion.")));
        }
    }
    let mut change = Change::begin(app, case).await?;
    let checkpoint = jobs::checkpoint(&mut change.db, case.id()).await?.ok_or(Error::NotFound("job"))?;
    case.record.detail.awaits_confirmation = false;
    if delete.is_some() {
        jobs::queue(&mut change.db, &case.record.summary, caller.id(), &Checkpoint { confirmed: true, ..checkpoint })
            .await?;
        return change.commit(app, case, &caller.label(), "deletion-confirmed", &old).await;
    }
    jobs::remove(&mut change.db, case.id()).await?;
    let finished = case.record.detail.plan.steps.iter().take(checkpoint.done).map(|step| step.title.clone()).collect();
    let message = format!("The pool {old} was kept, so both pools are running.");
    case.record.detail.failure = Some(Failure { message: message.clone(), path: None, finished, left: None });
    case.record.summary.state = State::Failed;
    change.commit(app, case, &caller.label(), "deletion-declined", &message).await
}
