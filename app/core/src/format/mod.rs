//! Reading and writing files. Each format is driven by the field declarations, with a kind's hooks for the rest.

mod ansible;
mod export;
mod import;
mod json;
pub mod limits;
mod mapping;
mod terraform;
mod tree;
pub mod yaml;

pub use export::{Export, ExportOptions, Format, Loss, export, export_all};
pub use import::{Import, ImportOptions, Imported, LoadFile, SourceFile, decode, import, parse_value, parse_variables};
pub use mapping::{Reading, Writing};

use crate::document::{Document, InputError};
use crate::kind::Found;
use serde_json::Value;

/// A kind's Terraform resource.
pub struct Terraform {
    pub resource: &'static str,
    /// `hashicorp/azurerm`
    pub provider: &'static str,
    /// The constraint of `--standalone`: `~> 4.74`.
    pub provider_version: &'static str,
    /// The lines of the `provider` block.
    pub provider_settings: &'static [&'static str],
    /// The id of an `import` block, from a live document and [`ExportOptions::adopt`].
    pub import_id: fn(&Document, identity: &str) -> Option<String>,
    pub hooks: Hooks,
}

/// A kind's Ansible module.
pub struct Ansible {
    /// Fully qualified. Its short name is read too.
    pub module: &'static str,
    /// Options about signing in and waiting, which an import passes over in silence.
    pub ignored: &'static [&'static str],
    pub hooks: Hooks,
}

/// Both hooks run after the one-to-one fields are done.
pub struct Hooks {
    /// Pairs of an older or alternative dotted name and the last part of today's.
    pub renamed: &'static [(&'static str, &'static str)],
    pub write: fn(&mut Writing),
    pub read: fn(&mut Reading),
}

/// A format that only one kind has: a tfvars file of some module.
pub struct OwnFormat {
    /// As `--to` takes it.
    pub id: &'static str,
    pub label: &'static str,
    /// Starts from nothing. A field that differs from its default and is never cited counts as lost.
    pub write: fn(&mut Writing),
    /// Offered the content of every tfvars, JSON and YAML file. Gives nothing if it is another format.
    pub read: fn(&Value, &ImportOptions) -> Result<Vec<Found>, InputError>,
}
