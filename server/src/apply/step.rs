//! One step: check the pool, store the intent, send, store the handle, wait. Also what follows a lost reply.

use super::{Checkpoint, Journal, Pending, Superseded};
use crate::cloud::{Call, Client, CloudError, ErrorKind, Health, Live, Operation, Progress};
use poolsmith_core::document::{Document, Path, resolve_secrets, reveal};
use poolsmith_core::plan::{self, Action, Change, Impact, Plan, Step};
use poolsmith_core::rule::{self, Facts};
use poolsmith_core::text::{quoted, shown};
use std::time::{Duration, Instant};

/// With the pace's backoff, about half an hour of a busy or throttling cloud.
const ATTEMPTS: u32 = 35;
const LONGEST_OPERATION: Duration = Duration::from_secs(24 * 3600);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// How many polls to wait for a pool that is busy with an operation that we cannot follow.
const SETTLING_POLLS: u32 = 720;

pub enum Stop {
    Superseded,
    /// The pool is no longer what the plan was made for.
    Moved(String),
    Failed(CloudError),
    Unknown(String),
}

impl Stop {
    pub fn refused(message: String) -> Self {
        Self::Failed(CloudError::new(ErrorKind::Refused, message))
    }

    /// Once something was sent, a failed read says nothing about how it went.
    pub fn after_a_write(self) -> Self {
        match self {
            Self::Failed(error) => {
                Self::Unknown(format!("The result cannot be read: {error} Look at it in the cloud's console."))
            }
            other => other,
        }
    }
}

impl From<Superseded> for Stop {
    fn from(_: Superseded) -> Self {
        Self::Superseded
    }
}

pub struct Attempt<'a> {
    pub cloud: &'a dyn Client,
    pub plan: &'a Plan,
    pub checkpoint: &'a mut Checkpoint,
    pub journal: &'a dyn Journal,
    /// The plan is of a pool, and the checkpoint of its cluster.
    pub is_member: bool,
}

impl Attempt<'_> {
    pub async fn carry_out(&mut self, step: &Step) -> Result<(), Stop> {
        let mut last = None;
        for attempt in 0..ATTEMPTS {
            let uncertain = match self.checkpoint.pending.clone() {
                Some(Pending::Started(operation)) => return self.follow(step, &operation).await,
                Some(Pending::Intended) if self.happened(step).await.map_err(Stop::after_a_write)? => {
                    return self.finish(step).await;
                }
                pending => pending.is_some(),
            };
            let error = match self.send(step, uncertain).await? {
                Ok(operation) => {
                    self.note(Some(Pending::Started(operation.clone())), "The cloud accepted the request.").await?;
                    return self.follow(step, &operation).await;
                }
                Err(error) => error,
            };
            // A refusal of this attempt does not settle an earlier one that got no answer.
            let pending = (uncertain || error.kind == ErrorKind::Uncertain).then_some(Pending::Intended);
            if !error.is_passing() && error.kind != ErrorKind::Stale {
                self.note(pending, &format!("The cloud refused: {error}")).await?;
                last = Some(error);
                break;
            }
            self.note(pending, &format!("{error} Trying again shortly.")).await?;
            self.pause(error.retry_after.unwrap_or_else(|| self.cloud.pace().backoff(attempt))).await?;
            last = Some(error);
        }
        let error =
            last.unwrap_or_else(|| CloudError::new(ErrorKind::Unreachable, "The cloud did not take the request."));
        Err(match self.checkpoint.pending {
            Some(_) => Stop::Unknown(format!(
                "“{}” got no clear answer: {error} Look at it in the cloud's console.",
                step.title
            )),
            None => Stop::Failed(error),
        })
    }

    async fn note(&mut self, pending: Option<Pending>, note: &str) -> Result<(), Superseded> {
        self.checkpoint.pending = pending;
        self.journal.record(self.checkpoint, Some(note)).await
    }

    async fn finish(&mut self, step: &Step) -> Result<(), Stop> {
        self.checkpoint.done += 1;
        Ok(self.note(None, &format!("Done: {}.", step.title)).await?)
    }

    pub async fn pause(&self, wait: Duration) -> Result<(), Superseded> {
        tokio::time::sleep(wait.min(LONGEST_PAUSE)).await;
        self.journal.record(self.checkpoint, None).await
    }

    /// The outer error ends the apply; the inner one is the cloud's answer.
    async fn send(&mut self, step: &Step, repeating: bool) -> Result<Result<Operation, CloudError>, Stop> {
        let live = self.read(&step.pool).await?;
        if !(repeating && step.action == Action::Create && self.cloud.is_repeatable(step)) {
            self.verify(step, live.as_ref()).await?;
        }
        // A successor's hidden values come from the pool that it replaces.
        let source = if step.pool == self.plan.name() { live.clone() } else { self.read(self.plan.name()).await? };
        let mut step = step.clone();
        reveal(&mut step.body, source.as_ref().map(|live| &live.document))
            .map_err(|path| Stop::Moved(format!("{path} is gone from the live pool.")))?;

        let secrets = resolve_secrets(&mut step.body, &|name| self.cloud.secret(name))
            .map_err(|name| Stop::refused(format!("There is no secret {}.", quoted(&name))))?;

        self.note(Some(Pending::Intended), &format!("Sending: {}.", step.title)).await?;
        let token = format!("{}-{}", self.checkpoint.token, self.checkpoint.done);
        let live = live.as_ref().filter(|_| step.action != Action::Create);
        let call = Call { target: self.plan.effective.target(), step: &step, live, token: &token };
        // A refusal may quote what it refuses.
        let hidden = |text: String| secrets.iter().fold(text, |text, secret| text.replace(secret, "(secret)"));
        Ok(self.cloud.start(&call).await.map_err(|error| CloudError { message: hidden(error.message), ..error }))
    }

    /// Stops if the pool is no longer as the plan found it, in anything that this step depends on.
    async fn verify(&self, step: &Step, live: Option<&Live>) -> Result<(), Stop> {
        let name = self.named(&step.pool);
        match (step.action, live, &self.plan.live) {
            (Action::Create, None, _) => Ok(()),
            (Action::Create, Some(_), _) => Err(Stop::Moved(format!("A {name} has been created meanwhile."))),
            (_, None, _) => Err(Stop::Moved(format!("The {name} is gone."))),
            (Action::Update, Some(live), Some(before)) => {
                // An earlier step may have brought a value along already.
                let (left, short) =
                    (self.unmet(live, before, &step.paths), self.unmet(live, &self.plan.effective, &step.paths));
                let first = self.checkpoint.done == 0;
                let third = left.iter().find(|change| first || short.iter().any(|other| other.path == change.path));
                let touched_before = |change: &&Change| {
                    self.plan.steps.iter().take(self.checkpoint.done).any(|step| step.paths.contains(&change.path))
                };
                third.filter(|change| !touched_before(change)).map_or(Ok(()), |change| {
                    Err(Stop::Moved(format!(
                        "Someone has changed {} to {} meanwhile.",
                        change.path,
                        shown(&change.before)
                    )))
                })
            }
            (Action::Delete, Some(live), Some(before)) => {
                if let Some(change) = plan::drift(before, &live.document.masked(Some(before))).first() {
                    return Err(Stop::Moved(format!(
                        "The {name} is no longer as it was reviewed: {} has changed.",
                        change.path
                    )));
                }
                let context = self.cloud.context(live.document.target(), None).await.map_err(Stop::Failed)?;
                let report = rule::check_deletion(&live.document, &Facts { context: &context, ..Facts::default() });
                report.errors().next().map_or(Ok(()), |finding| Err(Stop::refused(finding.message.clone())))
            }
            _ => Ok(()),
        }
    }

    /// After a lost reply: whether the step provably took effect. `false` means that it is safe to send again.
    async fn happened(&self, step: &Step) -> Result<bool, Stop> {
        if self.cloud.is_repeatable(step) {
            return Ok(false);
        }
        // A request that is still on its way gets time to land.
        self.pause(self.cloud.pace().poll).await?;
        let name = self.named(&step.pool);
        let unknown = |what: String| Err(Stop::Unknown(format!("The reply to “{}” was lost, and {what}", step.title)));
        if step.action == Action::Create {
            return match self.read(&step.pool).await? {
                None => Ok(false),
                Some(_) => unknown(format!(
                    "a {name} now exists. Nothing proves that it is this one. Check the cloud's activity log; a new revision then plans against it."
                )),
            };
        }
        match (step.action, self.read_settled(&step.pool).await?) {
            (Action::Delete, live) => Ok(live.is_none()),
            (_, Some(live)) if !step.paths.is_empty() => Ok(self.unmade(&live, &step.paths).is_empty()),
            _ => unknown(format!("reading the {name} does not tell how it went. Check the cloud's activity log.")),
        }
    }

    async fn follow(&mut self, step: &Step, operation: &Operation) -> Result<(), Stop> {
        let (began, pace) = (Instant::now(), self.cloud.pace());
        let (mut failures, mut said) = (0, None);
        while began.elapsed() < LONGEST_OPERATION {
            let wait = match self.cloud.poll(operation).await {
                Ok(Progress::Done { identity }) => {
                    self.checkpoint.created = identity
                        .filter(|_| step.action == Action::Create && !self.is_member)
                        .or(self.checkpoint.created.take());
                    return self.finish(step).await;
                }
                Ok(Progress::Failed(error)) if error.kind == ErrorKind::Uncertain => {
                    return Err(Stop::Unknown(format!("{error} Look at it in the cloud's console.")));
                }
                Ok(Progress::Failed(error)) => return Err(Stop::Failed(error)),
                Ok(Progress::Running { retry_after, detail }) => {
                    if detail.is_some() && detail != said {
                        self.journal.record(self.checkpoint, detail.as_deref()).await?;
                    }
                    (failures, said) = (0, detail);
                    // The sandbox repeats the real clouds' long hints, which would only slow a demo.
                    retry_after.unwrap_or(pace.poll).clamp(pace.poll, pace.poll * 6)
                }
                Err(error) if error.is_passing() && failures < ATTEMPTS => {
                    failures += 1;
                    error.retry_after.unwrap_or_else(|| pace.backoff(failures))
                }
                Err(error) => return Err(Stop::Failed(error).after_a_write()),
            };
            self.pause(wait).await?;
        }
        Err(Stop::Unknown(format!("“{}” is still running after a day. Look at it in the cloud's console.", step.title)))
    }

    pub async fn read_once(&self, name: &str) -> Result<Option<Live>, CloudError> {
        let is_original = self.plan.live.as_ref().is_some_and(|live| live.name() == name);
        let pinned = if is_original { &self.checkpoint.identity } else { &self.checkpoint.created };
        let pinned = pinned.as_deref().filter(|_| !self.is_member);
        let live = self.cloud.pool(self.plan.effective.target(), name, pinned).await?;
        Ok(live.filter(|live| pinned.is_none_or(|pinned| pinned == live.identity)))
    }

    pub async fn read(&self, name: &str) -> Result<Option<Live>, Stop> {
        let mut attempt = 0;
        loop {
            match self.read_once(name).await {
                Err(error) if error.is_passing() && attempt < ATTEMPTS / 4 => {
                    self.pause(error.retry_after.unwrap_or_else(|| self.cloud.pace().backoff(attempt))).await?;
                }
                outcome => return outcome.map_err(Stop::Failed),
            }
            attempt += 1;
        }
    }

    /// Waits for whatever operation the pool is in.
    pub async fn read_settled(&self, name: &str) -> Result<Option<Live>, Stop> {
        for _ in 0..SETTLING_POLLS {
            match self.read(name).await? {
                Some(live) if live.health == Health::Busy => self.pause(self.cloud.pace().poll).await?,
                settled => return Ok(settled),
            }
        }
        Err(Stop::Unknown(format!("The {} stays busy. Look at it in the cloud's console.", self.named(name))))
    }

    /// `pool "api"`
    pub fn named(&self, name: &str) -> String {
        format!("{} {}", self.plan.effective.kind.noun(), quoted(name))
    }

    /// The changes that cannot be seen to have happened. A read-back excuses an undeclared field that is not echoed,
    /// but its absence proves no write.
    pub fn unmade(&self, live: &Live, paths: &[Path]) -> Vec<Change> {
        let wanted = &self.plan.effective;
        let mut open = plan::diff(&live.document.masked(Some(wanted)), wanted).changes;
        open.retain(|it| it.impact == Impact::Unknown && it.before.is_null() && paths.contains(&it.path));
        open.extend(self.unmet(live, wanted, paths));
        open
    }

    /// Where the pool differs from `wanted`, with its masked values left masked.
    pub fn unmet(&self, live: &Live, wanted: &Document, paths: &[Path]) -> Vec<Change> {
        plan::unmet(&live.document.masked(Some(wanted)), wanted, paths)
    }
}
