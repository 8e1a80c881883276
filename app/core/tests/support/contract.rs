//! What holds for every kind.

use super::{document, errors, export, facts, import_whole, value};
use poolsmith_core::document::{Document, Edit};
use poolsmith_core::draft::Draft;
use poolsmith_core::field::{Mapping, Type};
use poolsmith_core::format::Format;
use poolsmith_core::kind::{self, Kind, Level};
use poolsmith_core::plan::{self, Impact};
use poolsmith_core::rule::{self, Facts, Rule};
use serde_json::Value;

/// Declares the tests of this file for one kind.
#[macro_export]
macro_rules! kind_contract {
    ($kind:expr) => {
        #[test]
        fn every_field_is_fully_declared() {
            $crate::support::contract::fields_are_declared($kind);
        }

        #[test]
        fn every_rule_holds_on_its_examples() {
            $crate::support::contract::rules_hold($kind);
        }

        #[test]
        fn every_preset_survives_terraform() {
            $crate::support::contract::presets_survive($kind);
        }
    };
}

pub fn fields_are_declared(kind: &'static Kind) {
    let mut faults = Vec::new();
    let fields = &kind.schema().fields;
    for field in fields {
        let mut demand = |holds: bool, what: &str| faults.extend((!holds).then(|| format!("{}: {what}", field.path)));
        demand(!field.label.is_empty() && field.help.ends_with('.'), "needs a label, and help that is a sentence");
        demand(fields.iter().filter(|other| other.path == field.path).count() == 1, "is declared twice");
        if field.in_spec() {
            demand(kind.terraform.is_none() || field.terraform != Mapping::Missing, "has no Terraform mapping");
            demand(kind.ansible.is_none() || field.ansible != Mapping::Missing, "has no Ansible mapping");
            let is_judged = field.list_path().is_none() && kind.level != Level::Deployment;
            demand(!is_judged || field.impact != Impact::Unknown, "has no impact");
        }
        if let Some(list) = field.list_path() {
            demand(fields.iter().any(|other| other.path == list && other.value_type == Type::Records), "has no list");
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

pub fn rules_hold(kind: &'static Kind) {
    let faults: Vec<_> =
        kind.all_rules().filter_map(|rule| Some(format!("{}: {}", rule.id, rule_fault(kind, rule)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn rule_fault(kind: &'static Kind, rule: &Rule) -> Option<String> {
    if !rule.id.starts_with(&format!("{}/", kind.cloud.id))
        || kind::ALL
            .iter()
            .flat_map(|it| it.all_rules())
            .any(|it| it.id == rule.id && it.explanation != rule.explanation)
    {
        return Some("needs an id of its own, with the cloud's prefix".into());
    }
    if !rule.explanation.ends_with('.') || !rule.source.starts_with("https://") {
        return Some("needs an explanation and a link".into());
    }
    let context = value(rule.examples.context);
    let live = (!rule.examples.live.is_empty()).then(|| document(kind, rule.examples.live));
    let facts = Facts { live: live.as_ref(), ..facts(kind, &context) };
    let on_deletion = kind.deletion_rules.iter().any(|other| other.id == rule.id);
    let run = |pool: &Document| {
        let mut report = if on_deletion { rule::check_deletion(pool, &facts) } else { rule::check(pool, &facts) };
        report.findings.retain(|finding| finding.rule == rule.id);
        report.not_checked.retain(|skipped| skipped.rule == rule.id);
        report
    };
    let (bad, good) = (document(kind, rule.examples.bad), run(&document(kind, rule.examples.good)));
    let found = run(&bad);
    if found.findings.is_empty() {
        return Some(format!("is quiet on its bad example {:?}", found.not_checked));
    }
    let always_speaks = rule.examples.bad == rule.examples.good;
    if (!always_speaks && !good.findings.is_empty()) || !good.not_checked.is_empty() {
        return Some(format!("does not pass its good example: {good:?}"));
    }
    let mut fixes = found.findings.iter().flat_map(|finding| &finding.fixes);
    let useless = fixes.find(|fix| run(&bad.edited(&fix.edits)).findings.len() >= found.findings.len());
    useless.map(|fix| format!("the fix {:?} does not help", fix.label))
}

/// A cluster comes with the first pool that the form gives it.
pub fn preset_documents(kind: &'static Kind) -> Vec<Document> {
    let facts = facts(kind, &Value::Null);
    let start = |preset| {
        let mut draft = Draft::starting(kind, None);
        draft.pool.edit(&[Edit::set("name", "work")]);
        draft.pool.apply_preset(preset, true, &facts);
        draft.refresh_presets_inside(&facts);
        draft.effective_pools().remove(0)
    };
    kind.presets.iter().map(start).collect()
}

/// With no cluster a preset may lack what only a cluster can tell, and nothing else.
pub fn presets_survive(kind: &'static Kind) {
    for pool in preset_documents(kind) {
        let mut report = super::check(&pool, &Value::Null);
        report.findings.retain(|finding| !finding.rule.contains("required") && !finding.rule.contains("missing"));
        assert_eq!(errors(&report), Vec::<String>::new(), "{}", pool.values);
        let exported = export(&pool, Format::Terraform);
        assert_eq!(exported.losses, [], "{}", pool.values);
        assert_eq!(plan::diff(&pool, &import_whole(&exported.text)).changes, [], "{}", exported.text);
    }
}
