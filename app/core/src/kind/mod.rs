//! A kind of document, and everything that a cloud's folder supplies for it.
//! The form, the formats, the CLI and the server reach a cloud only through this.

mod parts;
mod preset;

pub use parts::{Advisor, ApiBody, Found, Planner, Work};
pub use preset::Preset;

use crate::field::{Editor, Field, Schema, Section};
use crate::format::{Ansible, OwnFormat, Terraform};
use crate::rule::Rule;
use std::fmt;
use std::sync::OnceLock;

pub static ALL: std::sync::LazyLock<Vec<&Kind>> =
    std::sync::LazyLock::new(|| [crate::aks::KINDS, crate::gke::KINDS, crate::oke::KINDS].concat());

pub fn named(name: &str) -> Option<&'static Kind> {
    ALL.iter().copied().find(|kind| crate::document::same_name(kind.name, name))
}

/// The node pool kind of a cloud.
pub fn of_cloud(id: &str) -> Option<&'static Kind> {
    ALL.iter().copied().find(|kind| kind.cloud.id == id)
}

pub struct Cloud {
    /// `aks`: the prefix of its rules, the name of its catalog, and its name in a connection.
    pub id: &'static str,
    /// `AKS`
    pub short_name: &'static str,
    /// `Azure Kubernetes Service`
    pub name: &'static str,
}

pub struct Kind {
    /// `AksNodePool`
    pub name: &'static str,
    pub cloud: Cloud,
    /// In the order of the form. They declare `name` and `target.*` too, and `options.*` for
    /// what only Poolsmith reads (a region for estimates, a compliance level).
    pub sections: &'static [&'static Section],
    /// The API's further paths, a line each: the path, a space, and one of
    /// `bool`, `int`, `int64`, `number`, `text`, `texts`, `map`, `any` or `readonly`.
    pub api_paths: &'static str,
    pub rules: &'static [&'static [Rule]],
    /// Run on the live resource before it is deleted. Their errors cannot be waived.
    pub deletion_rules: &'static [Rule],
    /// The first is the form's starting point.
    pub presets: &'static [Preset],
    pub api: &'static dyn ApiBody,
    pub planner: &'static dyn Planner,
    pub advisor: &'static dyn Advisor,
    pub terraform: Terraform,
    pub ansible: Ansible,
    pub own_formats: &'static [OwnFormat],
    /// Always `OnceLock::new()`.
    pub schema: OnceLock<Schema>,
}

impl Kind {
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| Schema::new(self.sections, self.api_paths))
    }

    pub fn target_fields(&self) -> impl Iterator<Item = &'static Field> {
        self.schema().fields_in(None).filter(|field| field.in_target())
    }

    pub fn machine_field(&self) -> Option<&'static Field> {
        self.schema().fields_in(None).find(|field| field.editor == Editor::Machine)
    }

    pub fn all_rules(&self) -> impl Iterator<Item = &'static Rule> {
        self.rules.iter().copied().flatten().chain(self.deletion_rules)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
