//! Chooses the writer for a format, and writes the two that need no mapping.

use super::tree::{Entry, Lines, Node};
use super::{ansible, json, terraform, yaml};
use crate::document::unresolved::each_leaf;
use crate::document::{Document, ENVELOPE_KEYS, Path, Syntax, Unresolved};
use crate::field::Field;
use crate::kind::Kind;
use crate::rule::{Facts, Subject};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Terraform,
    Ansible,
    Poolsmith,
    Api,
    /// One of [`Kind::own_formats`].
    Own {
        id: &'static str,
        label: &'static str,
    },
}

impl Format {
    pub fn all_for(kind: &Kind) -> Vec<Self> {
        let own = kind.own_formats.iter().map(|format| Self::Own { id: format.id, label: format.label });
        [Self::Terraform, Self::Ansible, Self::Poolsmith, Self::Api].into_iter().chain(own).collect()
    }

    pub fn named(id: &str, kind: &Kind) -> Option<Self> {
        Self::all_for(kind).into_iter().find(|format| format.id() == id)
    }

    /// As `--to` takes it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Ansible => "ansible",
            Self::Poolsmith => "poolsmith",
            Self::Api => "api",
            Self::Own { id, .. } => id,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Terraform => "Terraform",
            Self::Ansible => "Ansible",
            Self::Poolsmith => "YAML",
            Self::Api => "API",
            Self::Own { label, .. } => label,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Terraform => "tf",
            Self::Ansible => "yml",
            Self::Poolsmith => "yaml",
            Self::Api => "json",
            Self::Own { .. } => "tfvars",
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct ExportOptions<'a> {
    /// Adds the `terraform` and `provider` blocks.
    pub standalone: bool,
    /// The cloud's id of a live pool. Terraform then gets an `import` block.
    pub adopt: Option<&'a str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Export {
    pub text: String,
    /// The field behind each line.
    pub fields: Vec<Option<&'static Field>>,
    pub losses: Vec<Loss>,
}

impl Export {
    /// Text that comes from no field.
    pub fn of_text(text: String) -> Self {
        Self { fields: vec![None; text.lines().count()], text, losses: Vec::new() }
    }
}

/// A set field that the format cannot express.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub path: Path,
    pub reason: String,
}

pub fn export(document: &Document, facts: &Facts, format: Format, options: ExportOptions) -> Export {
    export_all(&[(Subject::new(document, facts), options)], format)
}

/// Several pools as one file.
pub fn export_all(pools: &[(Subject, ExportOptions)], format: Format) -> Export {
    let (mut out, mut losses) = (Lines::default(), Vec::new());
    match format {
        Format::Terraform => terraform::write(&mut out, pools, &mut losses),
        Format::Ansible => ansible::write(&mut out, pools, &mut losses),
        Format::Own { id, .. } => terraform::write_tfvars(&mut out, pools, id, &mut losses),
        Format::Poolsmith => {
            for (index, (pool, _)) in pools.iter().enumerate() {
                if index > 0 {
                    out.push(0, "---", None);
                }
                yaml::write(&mut out, 0, &poolsmith(pool.document), yaml::Dialect::Plain);
            }
        }
        Format::Api => {
            let mut bodies: Vec<_> = pools.iter().map(|(pool, _)| api(pool.document, &mut losses)).collect();
            let whole = if bodies.len() == 1 { bodies.remove(0) } else { Node::List(bodies) };
            json::write(&mut out, 0, "", &whole, "", None);
        }
    }
    Export { text: out.text, fields: out.fields, losses }
}

fn poolsmith(document: &Document) -> Vec<Entry> {
    let (file, root) = (document.to_json(), &document.kind.schema().root);
    let keys = [&["apiVersion", "kind"][..], &ENVELOPE_KEYS, &["spec", "waive", "carried"]].concat();
    let entry = |key: &str| {
        let schema = if key == "spec" { Some(root) } else { root.child(key).filter(|_| ENVELOPE_KEYS.contains(&key)) };
        Some(Entry { field: schema.and_then(|node| node.field), ..Entry::new(key, Node::of(file.get(key)?, schema)) })
    };
    keys.into_iter().filter_map(entry).collect()
}

fn api(document: &Document, losses: &mut Vec<Loss>) -> Node {
    for (path, unresolved) in
        Unresolved::all(&document.values).into_iter().filter(|(path, _)| !path.starts_with(&"target".into()))
    {
        losses.push(Loss { path, reason: format!("JSON has no way to say {unresolved}.") });
    }
    losses.extend(super::mapping::carried_losses(document));
    let (mut body, spec_at) = document.kind.api.write(document);
    each_leaf(&mut body, &mut |leaf| {
        if let Some(Unresolved { syntax, text }) = Unresolved::of(leaf) {
            *leaf = if syntax == Syntax::Variables { text.into() } else { format!("${{{text}}}").into() };
        }
    });
    let mut node = Node::of(&body, None);
    if let Some(spec) = spec_at.get(&body).filter(|spec| matches!(spec, Value::Object(_))) {
        let ordered = Node::of(spec, Some(&document.kind.schema().root));
        node.insert(&spec_at.0, Entry::new("", ordered));
    }
    // The long part goes last.
    if let Node::Block(entries) = &mut node
        && !spec_at.0.is_empty()
    {
        entries.iter_mut().for_each(|entry| entry.rank.0 = usize::from(matches!(entry.node, Node::Block(_))));
        node.sort();
    }
    node
}
