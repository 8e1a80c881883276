//! GKE against what its makers published.

mod provider;
mod replay;
#[path = "../../../server/tests/gke/samples.rs"]
mod samples;
mod schema;
