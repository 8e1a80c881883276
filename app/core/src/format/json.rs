//! Writes JSON in the order of the fields.

use super::tree::{Lines, Node};
use crate::field::Field;
use crate::text::join;
use serde_json::Value;

/// `lead` is the key before the value, and `end` the comma after it.
pub(super) fn write(out: &mut Lines, indent: usize, lead: &str, node: &Node, end: &str, field: Option<&'static Field>) {
    let comma = |index: usize, count: usize| if index + 1 < count { "," } else { "" };
    match node {
        Node::Block(entries) => {
            out.push(indent, &format!("{lead}{{"), field);
            for (index, entry) in entries.iter().enumerate() {
                let key = format!("{}: ", Value::from(entry.name.as_str()));
                write(out, indent + 2, &key, &entry.node, comma(index, entries.len()), entry.field.or(field));
            }
            out.push(indent, &format!("}}{end}"), field);
        }
        Node::List(items) => {
            out.push(indent, &format!("{lead}["), field);
            for (index, item) in items.iter().enumerate() {
                write(out, indent + 2, "", item, comma(index, items.len()), field);
            }
            out.push(indent, &format!("]{end}"), field);
        }
        Node::Value(Value::Array(items)) => {
            out.push(indent, &format!("{lead}[{}]{end}", join(items.iter().map(Value::to_string), ", ")), field);
        }
        Node::Value(value) => out.push(indent, &format!("{lead}{value}{end}"), field),
        Node::Code(_) => {}
    }
}
