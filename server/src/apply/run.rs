//! Carries out a plan's steps in order, then reads the result back.

use super::step::{Attempt, Stop};
use super::{Checkpoint, Journal, Outcome, Superseded};
use crate::cloud::{Client, Health};
use poolsmith_core::document::Path;
use poolsmith_core::plan::{Action, Plan};
use poolsmith_core::text::{join, shown};
use poolsmith_core::wire::Failure;

/// How often a result that does not match yet is read again, as reads can lag behind an operation.
const READ_BACKS: u32 = 4;

/// Takes up from wherever `checkpoint` stands.
pub async fn run(
    cloud: &dyn Client,
    plan: &Plan,
    checkpoint: &mut Checkpoint,
    journal: &dyn Journal,
) -> Result<Outcome, Superseded> {
    let stop = match carry_out(cloud, plan, checkpoint, journal).await {
        Ok(outcome) => return Ok(outcome),
        Err(stop) => stop,
    };
    let cleaned = match &stop {
        Stop::Superseded => None,
        _ if checkpoint.is_untouched() => None,
        _ => cloud.clean_up(plan).await.unwrap_or_else(|error| Some(format!("Cleaning up failed: {error}"))),
    };
    let finished: Vec<_> = plan.steps.iter().take(checkpoint.done).map(|step| step.title.clone()).collect();
    let failure = |message: String| Failure { message, path: None, finished: finished.clone(), left: cleaned.clone() };
    Ok(match stop {
        Stop::Superseded => return Err(Superseded),
        Stop::Moved(reason) if checkpoint.is_untouched() => Outcome::Moved(reason),
        Stop::Moved(reason) => Outcome::Failed(failure(reason)),
        Stop::Failed(error) => {
            let left = Attempt { cloud, plan, checkpoint, journal, is_member: false }.describe_pool().await;
            let left = cleaned.clone().into_iter().chain(left).reduce(|first, second| format!("{first} {second}"));
            // A client blames the fields of a pool, which a cluster may lack.
            let path = error.path.clone().filter(|path| {
                !plan.effective.kind.schema().fields_along(path).is_empty() || plan.effective.kind.holder.is_none()
            });
            Outcome::Failed(Failure { path, left, ..failure(error.to_string()) })
        }
        Stop::Unknown(advice) => Outcome::Unknown(failure(advice)),
    })
}

async fn carry_out(
    cloud: &dyn Client,
    plan: &Plan,
    checkpoint: &mut Checkpoint,
    journal: &dyn Journal,
) -> Result<Outcome, Stop> {
    let mut attempt = Attempt { cloud, plan, checkpoint, journal, is_member: false };
    while let Some(step) = plan.steps.get(attempt.checkpoint.done) {
        if plan.action == Action::Replace && step.action == Action::Delete && attempt.checkpoint.pending.is_none() {
            attempt.read_back().await?;
            if !attempt.checkpoint.confirmed {
                return Ok(Outcome::AwaitsConfirmation);
            }
        }
        if step.member { attempt.carry_out_on_pool().await? } else { attempt.carry_out(step).await? }
    }
    if plan.action != Action::Delete && !plan.steps.is_empty() {
        attempt.read_back().await?;
    }
    if matches!(plan.action, Action::Delete | Action::Replace) {
        attempt.read_back_deletion().await?;
    }
    Ok(Outcome::Applied)
}

impl Attempt<'_> {
    fn changed_paths(&self) -> Vec<Path> {
        self.plan.changes.iter().map(|change| change.path.clone()).collect()
    }

    /// The pool that the plan leaves must be healthy and have the planned values.
    async fn read_back(&mut self) -> Result<(), Stop> {
        let (wanted, name) = (&self.plan.effective, self.named(self.plan.effective.name()));
        let paths = self.changed_paths();
        let mut fault = String::new();
        for round in 0..READ_BACKS {
            fault = match self.read_settled(wanted.name()).await.map_err(Stop::after_a_write)? {
                None => format!("The operation ended well, but the cloud has no {name}."),
                Some(live) if live.health == Health::Failed => {
                    format!("The {name} is not healthy: {}.", live.status)
                }
                Some(live) => {
                    let unmet = self.unmet(&live, wanted, &paths);
                    if unmet.is_empty() {
                        return Ok(());
                    }
                    let each = unmet.iter().map(|change| {
                        format!("{} is {}, not {}", change.path, shown(&change.before), shown(&change.after))
                    });
                    format!("The operation ended well, but {}.", join(each, "; "))
                }
            };
            self.pause(self.cloud.pace().backoff(round)).await?;
        }
        Err(Stop::refused(fault))
    }

    async fn read_back_deletion(&mut self) -> Result<(), Stop> {
        for round in 0..READ_BACKS {
            if self.read_settled(self.plan.name()).await.map_err(Stop::after_a_write)?.is_none() {
                return Ok(());
            }
            self.pause(self.cloud.pace().backoff(round)).await?;
        }
        Err(Stop::refused(format!(
            "The operation ended well, but the {} is still there.",
            self.named(self.plan.name())
        )))
    }

    /// What a failure leaves behind.
    async fn describe_pool(&self) -> Option<String> {
        let (wanted, name) = (&self.plan.effective, self.named(self.plan.effective.name()));
        let Some(live) = self.read_once(wanted.name()).await.ok()? else {
            return Some(format!("There is no {name}."));
        };
        let paths = self.changed_paths();
        let unmade = self.unmade(&live, &paths);
        let changed = paths.iter().filter(|path| !unmade.iter().any(|change| change.path.starts_with(path)));
        let changed = join(changed.map(Path::to_string), ", ");
        Some(match self.plan.action {
            Action::Update if changed.is_empty() => format!("The {name} is unchanged ({}).", live.status),
            Action::Update => format!("The {name} ({}) has the new {changed}.", live.status),
            _ => format!("The {name} exists ({}).", live.status),
        })
    }
}
