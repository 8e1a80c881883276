//! Writes a playbook with a task for each pool.

use super::jinja;
use crate::document::unresolved::{each_leaf, variable_names};
use crate::document::{Syntax, Unresolved};
use crate::field::Tool;
use crate::format::mapping::carried_losses;
use crate::format::tree::{Entry, Lines, Node};
use crate::format::{Loss, Part, Writing, yaml};
use crate::kind::Level;
use crate::text::{identifier, listed};
use crate::whole;

pub fn write(out: &mut Lines, parts: &[Part], losses: &mut Vec<Loss>) {
    let (mut tasks, mut variables) = (Vec::new(), std::collections::BTreeSet::new());
    for part in parts {
        let (pool, mut lost) = (&part.subject, Vec::new());
        let Some(ansible) = &pool.document.kind.ansible else { continue };
        let mut writing = Writing::mapped(pool, Tool::Ansible);
        writing.pools_apart =
            parts.iter().map(|it| it.subject.document).filter(|it| whole::names_cluster(it, pool.document)).collect();
        (ansible.write)(&mut writing);
        carried_losses(pool.document).for_each(|loss| writing.lose(loss.path, loss.reason));
        let written = writing.finish("The Ansible module", &mut lost);
        part.report(lost, losses);
        written.comments.iter().for_each(|comment| out.comment(0, comment));

        let mut arguments = Node::Block(written.entries);
        let mut has_secret = false;
        arguments.each_value(None, &mut |value, _| {
            variables.extend(variable_names(value));
            each_leaf(value, &mut |leaf| {
                if let Some(open) = Unresolved::of(leaf) {
                    if open.syntax == Syntax::Secret {
                        has_secret = true;
                        variables.insert(identifier(open.text));
                    }
                    *leaf = Unresolved::value(Syntax::Ansible, &jinja::written(open));
                }
            });
        });
        let what = match pool.document.kind.level {
            Level::Pool => "Node pool",
            Level::Cluster => "Cluster",
            Level::Deployment => "Deployment",
        };
        let title = format!("{what} {}", pool.document.name());
        let task = [Entry::value("name", title.trim_end()), Entry::new(ansible.module, arguments)];
        tasks.push(Node::Block(task.into_iter().chain(has_secret.then(|| Entry::value("no_log", true))).collect()));
    }
    if !variables.is_empty() {
        out.comment(0, &format!("Set {}, for instance with --extra-vars.", listed(&Vec::from_iter(variables), "and")));
    }
    for line in ["- name: Manage node pools", "  hosts: localhost", "  connection: local", "  gather_facts: false"] {
        out.push(0, line, None);
    }
    yaml::write(out, 2, &[Entry::new("tasks", Node::List(tasks))], yaml::Dialect::Ansible);
}
