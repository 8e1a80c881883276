//! Writes resources, with the variables that they need.

use super::layout::{self, Nesting, quoted};
use crate::document::{Syntax, Unresolved, unresolved};
use crate::field::{Tool, Type};
use crate::format::mapping::carried_losses;
use crate::format::tree::{Entry, Lines, Node};
use crate::format::{ExportOptions, Loss, Terraform, Writing};
use crate::rule::Subject;
use crate::text::identifier;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Each variable's type, where a whole field holds it.
type Declared = BTreeMap<String, Option<&'static str>>;

pub fn write(out: &mut Lines, pools: &[(Subject, ExportOptions)], losses: &mut Vec<Loss>) {
    let (mut variables, mut labels) = (Declared::new(), BTreeSet::new());
    let mut providers: Vec<&Terraform> = Vec::new();
    for (pool, options) in pools {
        let terraform = &pool.document.kind.terraform;
        let mut writing = Writing::mapped(pool, Tool::Terraform);
        (terraform.hooks.write)(&mut writing);
        writing.restore_carried();
        let mut written = writing.finish("The Terraform provider", losses);
        written.entries.iter_mut().for_each(|entry| declare(&mut entry.node, entry.field, &mut variables));
        pool.document.carried.iter().for_each(|carried| declare_in_code(&carried.code, &mut variables));

        let stem = identifier(Some(pool.document.name()).filter(|name| !name.is_empty()).unwrap_or("pool"));
        let label = if labels.contains(&stem) { format!("{stem}_{}", labels.len() + 1) } else { stem };
        out.blank();
        if let Some(id) = options.adopt.and_then(|identity| (terraform.import_id)(pool.document, identity)) {
            let to = Entry::value("to", code(&format!("{}.{label}", terraform.resource)));
            layout::block(out, 0, "import", &[to, Entry::value("id", id)], None);
            out.blank();
        }
        written.comments.iter().for_each(|comment| out.comment(0, comment));
        layout::block(
            out,
            0,
            &format!("resource {} {}", quoted(terraform.resource), quoted(&label)),
            &written.entries,
            None,
        );
        labels.insert(label);
        if options.standalone && providers.iter().all(|known| known.provider != terraform.provider) {
            providers.push(terraform);
        }
    }
    for (name, value_type) in variables {
        out.blank();
        let settings: Vec<_> = value_type.map(|text| Entry::value("type", code(text))).into_iter().collect();
        layout::block(out, 0, &format!("variable {}", quoted(&name)), &settings, None);
    }
    write_providers(out, &providers);
}

fn code(text: &str) -> Value {
    Unresolved::value(Syntax::Terraform, text)
}

fn write_providers(out: &mut Lines, providers: &[&Terraform]) {
    if providers.is_empty() {
        return;
    }
    let name = |terraform: &Terraform| terraform.provider.rsplit('/').next().unwrap_or_default();
    let required =
        |it: &&Terraform| Entry::value(name(it), json!({ "source": it.provider, "version": it.provider_version }));
    out.blank();
    layout::block(
        out,
        0,
        "terraform",
        &[Entry::new("required_providers", Node::Block(providers.iter().map(required).collect()))],
        None,
    );
    for terraform in providers {
        out.blank();
        let settings: Vec<_> =
            terraform.provider_settings.iter().map(|line| Entry::new("", Node::Code((*line).to_owned()))).collect();
        layout::block(out, 0, &format!("provider {}", quoted(name(terraform))), &settings, None);
    }
}

fn declare(node: &mut Node, field: Option<&'static crate::field::Field>, variables: &mut Declared) {
    node.each_value(field, &mut |value, field| {
        let whole = Unresolved::of(value).and_then(|it| it.pieces()).is_some_and(|pieces| pieces.len() == 1);
        let value_type = match field.map(|field| field.value_type).filter(|_| whole) {
            Some(Type::Bool) => Some("bool"),
            Some(Type::Int | Type::Int64 | Type::Number) => Some("number"),
            Some(Type::TextList) => Some("list(string)"),
            Some(Type::Map) => Some("map(string)"),
            Some(Type::Records | Type::NestedMap | Type::Any) => None,
            _ => Some("string"),
        };
        for (_, open) in Unresolved::all(value) {
            match open.pieces() {
                None => declare_in_code(open.text, variables),
                Some(pieces) => variables.extend(pieces.into_iter().filter_map(|piece| match piece {
                    unresolved::Piece::Variable(name) => Some((name, value_type)),
                    unresolved::Piece::Text(_) => None,
                })),
            }
        }
    });
}

fn declare_in_code(code: &str, variables: &mut Declared) {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    for word in code.split(|c| !is_name(c) && c != '.') {
        if let Some(name) =
            word.strip_prefix("var.").and_then(|rest| rest.split('.').next()).filter(|name| !name.is_empty())
        {
            variables.entry(name.to_owned()).or_default();
        }
    }
}

/// A kind's own format. The pools share one tree, so each hook keeps its pool under its own key.
pub fn write_tfvars(out: &mut Lines, pools: &[(Subject, ExportOptions)], id: &str, losses: &mut Vec<Loss>) {
    let mut entries = Vec::new();
    for (pool, _) in pools {
        let Some(format) = pool.document.kind.own_formats.iter().find(|format| format.id == id) else {
            losses
                .push(Loss { path: "name".into(), reason: format!("{id} cannot hold a {}.", pool.document.kind.name) });
            continue;
        };
        let mut writing = Writing::blank(pool, Tool::Terraform);
        (format.write)(&mut writing);
        let written = writing.finish(format.label, losses);
        losses.extend(carried_losses(pool.document));
        written.comments.iter().for_each(|comment| out.comment(0, comment));
        combine(&mut entries, written.entries);
    }
    // A tfvars file cannot refer to variables, so each becomes a placeholder to fill in.
    let mut whole = Node::Block(entries);
    whole.each_value(None, &mut |value, _| {
        unresolved::each_leaf(value, &mut |leaf| {
            if let Some(open) = Unresolved::of(leaf) {
                *leaf = format!("<{}>", open.text.replace("${", "").replace('}', "")).into();
            }
        });
    });
    if let Node::Block(entries) = whole {
        layout::body(out, 0, &entries, Nesting::Objects, None);
    }
}

fn combine(entries: &mut Vec<Entry>, more: Vec<Entry>) {
    for entry in more {
        match (entries.iter_mut().find(|known| known.name == entry.name), entry) {
            (Some(Entry { node: Node::Block(known), .. }), Entry { node: Node::Block(inner), .. }) => {
                combine(known, inner)
            }
            (Some(_), _) => {}
            (None, entry) => entries.push(entry),
        }
    }
}
