//! One apply, under a lease: check again, write, and store the outcome.

use super::applied::as_applied;
use crate::app::App;
use crate::apply::{self, Checkpoint, Journal, Outcome, Pending, Superseded};
use crate::clock::{self, Millis};
use crate::cloud::Client;
use crate::error::{Error, Result};
use crate::review::{self, Case, Change, Replanned, SYSTEM};
use crate::store::audit::Event;
use crate::store::jobs::{self, Claimed, Lease};
use crate::store::{pools, reviews};
use async_trait::async_trait;
use poolsmith_core::wire::{Failure, ProposalSummary, State};
use std::sync::Arc;
use std::time::Duration;

pub fn lease_length(app: &App) -> Millis {
    (app.config.lease_seconds * 1000.0) as Millis
}

pub async fn run(app: Arc<App>, claimed: Claimed) {
    let lease = claimed.lease;
    let outcome = tokio::select! {
        outcome = work(&app, claimed) => outcome,
        () = keep_lease(&app, lease) => Ok(()),
    };
    // The lease runs out, and the job is taken up again from its checkpoint.
    if let Err(error) = outcome {
        tracing::error!(proposal = lease.proposal, %error, "an apply was interrupted");
    } else if app.stopping.is_cancelled() {
        drop(extend(&app, lease, 0).await);
    }
}

async fn extend(app: &App, lease: Lease, until: Millis) -> Result<bool> {
    Ok(lease.extend(&mut *app.store.db().await?, until, None).await?)
}

/// Returns once the job is another's, or a stopping server has waited long enough for a checkpoint.
async fn keep_lease(app: &App, lease: Lease) {
    let beat = async {
        loop {
            tokio::time::sleep(Duration::from_secs_f64(app.config.lease_seconds / 3.0)).await;
            if matches!(extend(app, lease, clock::now() + lease_length(app)).await, Ok(false)) {
                return;
            }
        }
    };
    let grace = async {
        app.stopping.cancelled().await;
        tokio::time::sleep(Duration::from_secs(20)).await;
    };
    tokio::select! { () = beat => {}, () = grace => {} }
}

async fn work(app: &App, Claimed { lease, actor, mut checkpoint }: Claimed) -> Result<()> {
    let mut case = Case::load(&mut *app.store.db().await?, lease.proposal).await?;
    let refusal = if checkpoint.is_untouched() { check_again(app, &mut case, lease, actor).await? } else { None };
    let outcome = match (refusal, writing_client(app, &case)) {
        (Some(refusal), _) => refusal,
        (None, Some(client)) => {
            let journal = JobJournal { app, lease, about: &case.record.summary };
            let Ok(outcome) = apply::run(client.as_ref(), &case.record.detail.plan, &mut checkpoint, &journal).await
            else {
                return Ok(());
            };
            outcome
        }
        (None, _) => Outcome::Unknown(failure(
            "The connection was removed or restricted during the apply. Look at the result in the cloud's console.",
        )),
    };
    finish(app, case, lease, &checkpoint, outcome).await
}

fn writing_client(app: &App, case: &Case) -> Option<Arc<dyn Client>> {
    let connection = app.connection(&case.record.summary.connection).ok().filter(|it| !it.read_only)?;
    connection.client(case.record.detail.plan.effective.kind).ok()
}

fn failure(message: &str) -> Failure {
    Failure { message: message.to_owned(), path: None, finished: Vec::new(), left: None }
}

/// Before the first write. `None` means go ahead, with the fresh plan stored for a restart to find.
async fn check_again(app: &App, case: &mut Case, lease: Lease, actor: i64) -> Result<Option<Outcome>> {
    if case.team(app).is_ok() {
        match review::replan(app, case).await {
            Ok(Replanned::Same) => {}
            Ok(Replanned::Differs(reason)) => return Ok(Some(Outcome::Moved(reason))),
            Err(error @ Error::Internal(_)) => return Err(error),
            Err(error) => return Ok(Some(Outcome::Failed(failure(&format!("{error} Nothing was written."))))),
        }
    }
    if let Some(reason) = review::check_rights(app, &mut *app.store.db().await?, case, actor).await? {
        return Ok(Some(Outcome::Moved(reason)));
    }
    fenced_change(app, case, lease, None)
        .await?
        .commit(app, case, SYSTEM, "checked", "The plan still matches the cloud.")
        .await?;
    Ok(None)
}

async fn fenced_change(app: &App, case: &Case, lease: Lease, checkpoint: Option<&Checkpoint>) -> Result<Change> {
    let mut change = Change::begin(app, case).await?;
    let ours = lease.extend(&mut change.db, clock::now() + lease_length(app), checkpoint).await?;
    ours.then_some(change).ok_or_else(|| Error::Conflict(Superseded.to_string()))
}

async fn finish(app: &App, mut case: Case, lease: Lease, checkpoint: &Checkpoint, outcome: Outcome) -> Result<()> {
    let client = writing_client(app, &case).filter(|_| outcome == Outcome::Applied);
    let applied = as_applied(client.as_deref(), &case, checkpoint).await;
    app.inventory.forget(&case.record.summary.connection, &case.record.summary.cluster_id);
    if case.record.detail.plan.effective.kind.holder.is_some() {
        app.inventory.forget_clusters();
    }
    let mut change = fenced_change(app, &case, lease, Some(checkpoint)).await?;
    let (about, db) = (case.record.summary.clone(), &mut *change.db);
    if outcome == Outcome::AwaitsConfirmation {
        lease.park(db).await?
    } else {
        jobs::remove(db, about.id).await?
    }
    let (state, action, detail) = match &outcome {
        Outcome::Applied => {
            for (key, document) in &applied {
                pools::remember(db, about.id, key, document.as_ref()).await?;
            }
            (State::Applied, "applied", "The cloud reads back as planned.".to_owned())
        }
        Outcome::AwaitsConfirmation => (State::Applying, "awaits-confirmation", "The successor is healthy.".to_owned()),
        Outcome::Moved(reason) => {
            reviews::void_approvals(db, about.id).await?;
            (State::Open, "reopened", format!("{reason} Nothing was written."))
        }
        Outcome::Failed(failure) => (State::Failed, "failed", failure.to_string()),
        Outcome::Unknown(failure) => (State::OutcomeUnknown, "outcome-unknown", failure.to_string()),
    };
    (case.record.summary.state, case.record.detail.awaits_confirmation) =
        (state, outcome == Outcome::AwaitsConfirmation);
    if let Outcome::Failed(failure) | Outcome::Unknown(failure) = outcome {
        case.record.detail.failure = Some(failure);
    }
    change.commit(app, &mut case, SYSTEM, action, &detail).await?;
    app.metrics.count("poolsmith_applies_total", &[("connection", &about.connection), ("outcome", action)]);
    tracing::info!(proposal = about.id, outcome = action, "an apply ended");
    Ok(())
}

struct JobJournal<'a> {
    app: &'a App,
    lease: Lease,
    about: &'a ProposalSummary,
}

impl JobJournal<'_> {
    async fn store(&self, checkpoint: &Checkpoint, note: Option<&str>, until: Millis) -> Result<bool> {
        let mut db = self.app.store.begin().await?;
        if !self.lease.extend(&mut db, until, Some(checkpoint)).await? {
            return Ok(false);
        }
        if let Some(detail) = note {
            Event {
                actor: SYSTEM,
                action: "cloud.call",
                team: &self.about.team,
                proposal: Some(self.about.id),
                detail,
            }
            .record(&mut db)
            .await?;
        }
        Ok(db.commit().await.map(|()| true)?)
    }
}

#[async_trait]
impl Journal for JobJournal<'_> {
    async fn record(&self, checkpoint: &Checkpoint, note: Option<&str>) -> std::result::Result<(), Superseded> {
        let until = clock::now() + lease_length(self.app);
        let stored = self
            .store(checkpoint, note, until)
            .await
            .inspect_err(|error| tracing::error!(%error, "a checkpoint was not stored"));
        // Stopping between the intent and its request would only leave the next owner in doubt.
        let hands_over = self.app.stopping.is_cancelled() && !matches!(checkpoint.pending, Some(Pending::Intended));
        // A stall while storing may have cost the lease already.
        (stored.unwrap_or(false) && clock::now() < until && !hands_over).then_some(()).ok_or(Superseded)
    }
}
