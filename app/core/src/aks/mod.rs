//! Node pools of Azure Kubernetes Service.

mod added;
mod addresses;
mod advisor;
mod ansible;
mod api;
mod cluster;
mod estimate;
pub mod fields;
pub mod id;
mod nodes;
mod presets;
mod rules;
mod size;
pub mod sku;
mod steps;
mod suggest;
mod terraform;
pub mod versions;

pub use api::live_document;
pub use steps::update_body;

use crate::kind::{Cloud, Kind};
use std::sync::OnceLock;

pub static KINDS: &[&Kind] = &[&NODE_POOL];

pub static NODE_POOL: Kind = Kind {
    name: "AksNodePool",
    cloud: Cloud { id: "aks", short_name: "AKS", name: "Azure Kubernetes Service" },
    sections: fields::SECTIONS,
    api_paths: fields::API_PATHS,
    rules: rules::ALL,
    deletion_rules: rules::DELETION,
    presets: presets::PRESETS,
    api: &api::Aks,
    planner: &steps::Aks,
    advisor: &advisor::Aks,
    terraform: terraform::RESOURCE,
    ansible: ansible::MODULE,
    own_formats: &[],
    schema: OnceLock::new(),
};
