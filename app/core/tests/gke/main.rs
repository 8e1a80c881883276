//! GKE node pools, through core's public interface.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod estimates;
mod formats;
mod plans;
mod rules;
#[path = "../support/mod.rs"]
mod support;

use poolsmith_core::document::Document;
use poolsmith_core::gke::NODE_POOL;

kind_contract!(&NODE_POOL);

const TARGET: &str = "{project: demo, location: us-central1, cluster: main}";

/// From YAML of a spec. It is in a regional cluster unless it says otherwise.
fn pool(spec: &str) -> Document {
    let mut pool = support::document(&NODE_POOL, spec);
    if pool.target().is_null() {
        pool.values["target"] = support::value(TARGET);
    }
    pool
}

fn with_config(config: &str) -> Document {
    pool(&format!("{{initialNodeCount: 1, config: {{{config}}}}}"))
}
