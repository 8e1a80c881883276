//! Oracle's Kubernetes Engine.

mod advisor;
mod api;
mod cloud_init;
mod context;
mod estimate;
pub mod fields;
mod image;
mod landing_zone;
pub mod ocid;
mod planner;
mod presets;
mod rules;
pub mod shape;
mod suggest;
mod tools;

pub use planner::ADDED_TAGS;

use crate::kind::{Cloud, Kind};
use std::sync::OnceLock;

pub static KINDS: &[&Kind] = &[&NODE_POOL];

pub static NODE_POOL: Kind = Kind {
    name: "OkeNodePool",
    cloud: Cloud { id: "oke", short_name: "OKE", name: "Oracle Kubernetes Engine" },
    sections: fields::SECTIONS,
    api_paths: fields::API_PATHS,
    rules: rules::ALL,
    deletion_rules: rules::DELETION,
    presets: presets::PRESETS,
    api: &api::OkeBody,
    planner: &planner::OkePlanner,
    advisor: &advisor::OkeAdvisor,
    terraform: tools::TERRAFORM,
    ansible: tools::ANSIBLE,
    own_formats: &[landing_zone::FORMAT],
    schema: OnceLock::new(),
};
