//! What a change does to running nodes.

use serde::{Deserialize, Serialize};

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Impact {
    InPlace,
    NewNodes,
    RemovesNodes,
    RollsNodes,
    /// Of an undeclared field. It may roll nodes, but it cannot make us replace a pool.
    Unknown,
    Replaces,
}

impl Impact {
    pub fn label(self) -> &'static str {
        match self {
            Self::InPlace => "in place",
            Self::NewNodes => "new nodes only",
            Self::RemovesNodes => "removes nodes",
            Self::RollsNodes => "rolls nodes",
            Self::Unknown => "unknown effect",
            Self::Replaces => "replaces the pool",
        }
    }
}
