//! The form's steps, each with its status.

use super::state::Builder;
use crate::reactive::Derived;
use crate::widgets::{each, live};
use leptos::prelude::*;
use poolsmith_core::field::FormStep;
use poolsmith_core::kind::Kind;
use poolsmith_core::rule::Finding;
use poolsmith_core::text::counted;

/// `None` is the summary.
pub fn of_kind(kind: &Kind) -> Vec<Option<FormStep>> {
    let used = FormStep::ALL.into_iter().filter(|step| kind.sections.iter().any(|section| section.step == *step));
    used.map(Some).chain([None]).collect()
}

pub fn steps(builder: Builder) -> AnyView {
    let item = move |step: Option<FormStep>| {
        let status = Derived::new(move |_| status(builder, step));
        view! {
            <a href=format!("#{}", builder.step_path(step)) aria-current=move || (builder.step.get() == step).then_some("step")>
                {step.map_or("Summary", FormStep::label)}" "
                <span class=move || status.read().0><span class:unseen=move || status.read().0 == "passed">{move || status.get().1}</span></span>
            </a>
        }
        .into_any()
    };
    view! { <nav class="steps" aria-label="Steps">{live(move || each(of_kind(builder.kind.get()), item).into_any())}</nav> }.into_any()
}

/// A class and a text. What has no control counts under the summary.
fn status(builder: Builder, step: Option<FormStep>) -> (&'static str, String) {
    let (kind, plan, shown) = (builder.kind.get(), builder.plan.read(), builder.findings.read());
    let is_here = |finding: &&Finding| {
        kind.schema().control_for(&finding.path).and_then(|field| kind.schema().section_of(field)).map(|it| it.step)
            == step
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = shown.iter().filter(is_here).partition(|finding| finding.is_error());
    let mut fields =
        kind.sections.iter().filter(|section| Some(section.step) == step).flat_map(|section| section.fields);
    if !errors.is_empty() {
        ("error", counted(errors.len() as i64, "error"))
    } else if plan.report.errors().any(|finding| is_here(&finding)) {
        ("muted", "to fill in".to_owned())
    } else if !warnings.is_empty() {
        ("warning", counted(warnings.len() as i64, "warning"))
    } else if fields.any(|field| plan.effective.view().given_value(field).is_some()) {
        ("passed", "fine".to_owned())
    } else {
        ("", String::new())
    }
}
