//! Findings and other messages.

use super::{disclosure, each, maybe, row};
use leptos::prelude::*;
use poolsmith_core::rule::{self, Finding, Policy, Report};
use poolsmith_core::text::{counted, listed, quoted};

/// `tone` is `good`, `info`, `warning` or `error`.
pub fn banner(tone: &str, title: &str, detail: &str, actions: Vec<AnyView>) -> AnyView {
    view! {
        <div class=format!("banner {tone}")>
            <strong>{title.to_owned()}</strong>
            {(!detail.is_empty()).then(|| view! { <p>{detail.to_owned()}</p> })}
            {(!actions.is_empty()).then(|| row(actions))}
        </div>
    }
    .into_any()
}

/// What people must know wherever a kind appears.
pub fn notice(kind: &poolsmith_core::kind::Kind) -> AnyView {
    super::maybe(kind.notice.map(|notice| banner("warning", notice, "", Vec::new())))
}

pub fn finding_card(finding: &Finding, mut actions: Vec<AnyView>) -> AnyView {
    let why = |rule: &'static rule::Rule| {
        disclosure(format!("{} · Why?", rule.id), || {
            let source = (!rule.source.is_empty())
                .then(|| view! { " "<a href=rule.source target="_blank" rel="noreferrer">"Source"</a> });
            view! { <p>{rule.explanation}{source}</p> }.into_any()
        })
    };
    actions.extend(rule::with_id(&finding.rule).map(why));
    banner(if finding.is_error() { "error" } else { "warning" }, &finding.title, finding.detail(), actions)
}

/// What passed, what is waived and what could not be checked. The findings themselves are shown apart.
pub fn checks(report: &Report, policies: &[Policy]) -> AnyView {
    let passed = |text: String| view! { <span class="passed">{text}</span> }.into_any();
    let mut notes = Vec::new();
    if !report.has_errors() {
        notes.push(passed(if report.waived.is_empty() { "No errors, no waivers" } else { "No errors" }.to_owned()));
    }
    if !report.findings.iter().any(|finding| finding.rule.starts_with("policy/")) {
        notes.extend(policies.iter().map(|policy| passed(format!("Policy {}", quoted(&policy.name)))));
    }
    let mut needs: Vec<&str> = Vec::new();
    report
        .not_checked
        .iter()
        .for_each(|skipped| needs.extend((!needs.contains(&skipped.needs.as_str())).then_some(skipped.needs.as_str())));
    let skipped = (!needs.is_empty()).then(|| {
        let rule = |it: &rule::NotChecked| view! { <li>{format!("{} needs {}", it.path.as_ref().map_or(it.rule.clone(), ToString::to_string), it.needs)}</li> }.into_any();
        let summary = format!("Not checked: {}, for lack of {}", counted(report.not_checked.len() as i64, "rule"), listed(&needs[..needs.len().min(3)], "and"));
        let not_checked = report.not_checked.clone();
        disclosure(summary, move || view! { <ul>{each(&not_checked, rule)}</ul> }.into_any())
    });
    view! { {row(notes)}{maybe(skipped)} }.into_any()
}
