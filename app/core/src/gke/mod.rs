//! GKE node pools.

mod added;
mod api;
mod choices;
mod cluster;
mod estimate;
mod family;
pub mod fields;
mod formats;
mod gpu;
pub mod names;
mod presets;
mod rules;
mod shape;
mod size;
mod steps;

pub use api::live_pool;
pub use shape::LOCAL_SSD_GIB;
pub use steps::update_request;

use crate::kind::{Cloud, Kind};
use std::sync::OnceLock;

pub static KINDS: &[&Kind] = &[&NODE_POOL];

pub static NODE_POOL: Kind = Kind {
    name: "GkeNodePool",
    cloud: Cloud { id: "gke", short_name: "GKE", name: "Google Kubernetes Engine" },
    sections: fields::SECTIONS,
    api_paths: include_str!("fields/api_paths.txt"),
    rules: rules::ALL,
    deletion_rules: rules::DELETION,
    presets: presets::ALL,
    api: &api::Api,
    planner: &steps::Steps,
    advisor: &estimate::Advice,
    terraform: formats::TERRAFORM,
    ansible: formats::ANSIBLE,
    own_formats: &[],
    schema: OnceLock::new(),
};
