//! AKS against what its makers published.

mod provider;
mod recordings;
mod reference;
mod schema;
#[path = "../../../server/tests/aks/trials.rs"]
mod trials;
mod varied;
