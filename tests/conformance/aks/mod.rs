//! AKS against what its makers published.

mod provider;
mod recordings;
mod reference;
mod schema;
pub mod tofu;
#[path = "../../../server/tests/aks/trials.rs"]
mod trials;
mod varied;
