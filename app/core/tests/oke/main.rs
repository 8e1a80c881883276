//! The OKE node pool kind.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../support/mod.rs"]
mod support;

kind_contract!(&poolsmith_core::oke::NODE_POOL);
