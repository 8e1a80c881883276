//! What an apply writes down as it goes, so that a restart can take it up again.

use crate::cloud::Operation;
use async_trait::async_trait;
use poolsmith_core::wire::Failure;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Checkpoint {
    /// How many steps are finished.
    pub done: usize,
    /// The state of the next one.
    pub pending: Option<Pending>,
    /// Random; with a step's number it makes that step's retry token.
    pub token: String,
    /// Of the pool that is changed or deleted.
    pub identity: Option<String>,
    /// Of the pool that was created.
    pub created: Option<String>,
    /// A person has agreed to delete the pool that a successor replaces.
    pub confirmed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pending {
    /// The request may have been sent.
    Intended,
    Started(Operation),
}

impl Checkpoint {
    pub fn new(identity: Option<String>) -> Self {
        Self { token: crate::secret::random_token(), identity, ..Self::default() }
    }

    /// Nothing has been written, so the plan can still be made again and compared.
    pub fn is_untouched(&self) -> bool {
        self.done == 0 && self.pending.is_none()
    }
}

/// The job is no longer ours: another replica has it, or the server is stopping.
#[derive(Debug, thiserror::Error)]
#[error("the job was taken over")]
pub struct Superseded;

#[async_trait]
pub trait Journal: Send + Sync {
    /// Stores the checkpoint, with a line for people. Nothing is sent unless this has just succeeded.
    async fn record(&self, checkpoint: &Checkpoint, note: Option<&str>) -> Result<(), Superseded>;
}

/// Keeps nothing, and hands each note to a function.
pub struct Unjournaled<F>(pub F);

#[async_trait]
impl<F: Fn(&str) + Send + Sync> Journal for Unjournaled<F> {
    async fn record(&self, _: &Checkpoint, note: Option<&str>) -> Result<(), Superseded> {
        note.inspect(|note| (self.0)(note));
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Every operation ended well, and the pool reads back as planned.
    Applied,
    /// The successor is healthy. A person must confirm before the old pool is deleted.
    AwaitsConfirmation,
    /// The cloud moved since the plan was made, and nothing was written.
    Moved(String),
    Failed(Failure),
    /// A write may or may not have happened.
    Unknown(Failure),
}
