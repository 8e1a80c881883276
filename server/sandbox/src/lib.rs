//! Imitates the AKS, GKE and OKE APIs on one loopback port, as recorded traffic shows them.
//!
//! It shares no code with the product, so that a mistake there is not mirrored here.

pub mod aks;
mod exchange;
mod fault;
pub mod gke;
mod json;
pub mod oke;
mod serve;
mod world;

pub use exchange::{Imitation, Refusal, Reply, Request};
pub use fault::{Effect, Fault};
pub use serve::{Options, Sandbox};
pub use world::{Logged, World};
