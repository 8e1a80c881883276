//! Ansible: writing a playbook, and reading playbooks and task files. Nothing is ever run.

mod jinja;
mod read;
mod write;

pub(super) use jinja::has_jinja;
pub(super) use read::read_playbook;
pub(super) use write::write;
