//! The JSON that passes between the server and its clients.

use crate::document::Path;
use serde::{Deserialize, Serialize};

pub const REPLACEMENT_WARNING: &str =
    "Workloads that select the old pool by its name will not move, and data on its nodes' local disks is lost.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Health {
    Ready,
    /// An operation is under way.
    Busy,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub path: Option<Path>,
    pub finished: Vec<String>,
    pub left: Option<String>,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.as_ref().map_or(Ok(()), |path| write!(f, "{path}: "))?;
        f.write_str(&self.message)?;
        self.left.as_ref().map_or(Ok(()), |left| write!(f, " {left}"))
    }
}
