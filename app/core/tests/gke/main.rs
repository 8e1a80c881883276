//! GKE node pools, through core's public interface.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../support/mod.rs"]
mod support;

kind_contract!(&poolsmith_core::gke::NODE_POOL);
