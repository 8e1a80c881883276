//! GKE against what its makers published.

mod replay;
#[path = "../../../server/tests/gke/samples.rs"]
mod samples;
mod schema;
