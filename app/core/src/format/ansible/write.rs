//! Writes a playbook with a task for each pool.

use super::jinja;
use crate::document::unresolved::{each_leaf, variable_names};
use crate::document::{Syntax, Unresolved};
use crate::field::Tool;
use crate::format::mapping::carried_losses;
use crate::format::tree::{Entry, Lines, Node};
use crate::format::{ExportOptions, Loss, Writing, yaml};
use crate::rule::Subject;
use crate::text::listed;

pub fn write(out: &mut Lines, pools: &[(Subject, ExportOptions)], losses: &mut Vec<Loss>) {
    let (mut tasks, mut variables) = (Vec::new(), std::collections::BTreeSet::new());
    for (pool, _) in pools {
        let ansible = &pool.document.kind.ansible;
        let mut writing = Writing::mapped(pool, Tool::Ansible);
        (ansible.hooks.write)(&mut writing);
        carried_losses(pool.document).for_each(|loss| writing.lose(loss.path, loss.reason));
        let written = writing.finish("The Ansible module", losses);
        written.comments.iter().for_each(|comment| out.comment(0, comment));

        let mut arguments = Node::Block(written.entries);
        arguments.each_value(None, &mut |value, _| {
            variables.extend(variable_names(value));
            each_leaf(value, &mut |leaf| {
                if let Some(open) = Unresolved::of(leaf) {
                    *leaf = Unresolved::value(Syntax::Ansible, &jinja::written(open));
                }
            });
        });
        let title = format!("Node pool {}", pool.document.name());
        tasks.push(Node::Block(vec![Entry::value("name", title.trim_end()), Entry::new(ansible.module, arguments)]));
    }
    if !variables.is_empty() {
        out.comment(0, &format!("Set {}, for instance with --extra-vars.", listed(&Vec::from_iter(variables), "and")));
    }
    for line in ["- name: Manage node pools", "  hosts: localhost", "  connection: local", "  gather_facts: false"] {
        out.push(0, line, None);
    }
    yaml::write(out, 2, &[Entry::new("tasks", Node::List(tasks))], yaml::Dialect::Ansible);
}
