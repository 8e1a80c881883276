//! The form's steps, each with its status.

use super::state::Builder;
use super::watch::{Mark, Now};
use crate::reactive::Derived;
use crate::widgets::{each, live, text};
use leptos::prelude::*;
use poolsmith_core::field::FormStep;
use poolsmith_core::kind::Kind;
use poolsmith_core::text::counted;

/// `None` is the summary.
pub fn of_kind(kind: &Kind) -> Vec<Option<FormStep>> {
    let used = FormStep::ALL.into_iter().filter(|step| kind.sections.iter().any(|section| section.step == *step));
    used.map(Some).chain([None]).collect()
}

pub fn steps(builder: Builder) -> AnyView {
    let statuses = builder.watch(statuses);
    let item = move |step: Option<FormStep>| {
        let status = Derived::new(move |_| {
            statuses.read().iter().find(|(of, _)| *of == step).map(|(_, status)| status.clone()).unwrap_or_default()
        });
        let tone = Derived::new(move |_| status.read().0);
        view! {
            <a href=format!("#{}", builder.step_path(step)) aria-current=move || (builder.step.get() == step).then_some("step")>
                {step.map_or("Summary", FormStep::label)}" "
                <span class=move || tone.get()><span class:unseen=move || tone.get() == "passed">{text(move || status.get().1)}</span></span>
            </a>
        }
        .into_any()
    };
    view! { <nav class="steps" aria-label="Steps">{live(move || each(of_kind(builder.kind.get()), item).into_any())}</nav> }.into_any()
}

/// A class and a text.
type Status = (&'static str, String);

/// What has no control counts under the summary.
fn statuses(now: &Now) -> Vec<(Option<FormStep>, Status)> {
    let (kind, plan) = (now.draft.kind(), now.plan);
    let step_of = |mark: &Mark| mark.control.and_then(|field| kind.schema().section_of(field)).map(|it| it.step);
    let found: Vec<_> = now.findings().map(|(it, mark)| (step_of(mark), it.is_error(), mark.shown)).collect();
    let status = |step| {
        let count = |is_error, is_shown| found.iter().filter(|it| **it == (step, is_error, is_shown)).count() as i64;
        let mut fields =
            kind.sections.iter().filter(|section| Some(section.step) == step).flat_map(|section| section.fields);
        match (count(true, true), count(true, false), count(false, true)) {
            (errors @ 1.., ..) => ("error", counted(errors, "error")),
            (_, 1.., _) => ("muted", "to fill in".to_owned()),
            (.., warnings @ 1..) => ("warning", counted(warnings, "warning")),
            _ if fields.any(|field| plan.effective.view().given_value(field).is_some()) => {
                ("passed", "fine".to_owned())
            }
            _ => ("", String::new()),
        }
    };
    of_kind(kind).into_iter().map(|step| (step, status(step))).collect()
}
