//! What the parts of the form read from the draft and its plan.
//!
//! A keystroke changes both, but few of the hundreds of values that follow from them. Leptos would unsubscribe, run and
//! subscribe a memo for each. Here one effect asks them all, and wakes only those whose answer is new.

use super::state::Builder;
use crate::reactive::{Derived, Erased, effect, put, unless_same};
use leptos::prelude::*;
use poolsmith_core::draft::Draft;
use poolsmith_core::field::Field;
use poolsmith_core::plan::Plan;
use poolsmith_core::rule::{Finding, Policy};
use std::sync::{Arc, Weak};

/// All that a watcher may read. It is not asked again for a change of anything else.
pub struct Now<'a> {
    pub draft: &'a Draft,
    pub plan: &'a Plan,
    pub policies: &'a [Policy],
    pub sought: Option<&'static Field>,
    marks: &'a [Mark],
}

/// Where a finding belongs in the form.
#[derive(PartialEq)]
pub struct Mark {
    /// It does not wait for the person to get there.
    pub shown: bool,
    /// The control of its own path.
    pub control: Option<&'static Field>,
    related: Vec<&'static Field>,
}

type Ask = Box<dyn Fn(&Now, Option<&Erased>) -> Erased + Send + Sync>;

pub struct Watcher {
    ask: Ask,
    answer: ArcRwSignal<Erased>,
}

/// Each with its last answer, which is quicker to reach here than through its signal.
pub type Watchers = StoredValue<Vec<(Weak<Watcher>, Erased)>>;

impl Mark {
    pub fn all(draft: &Draft, plan: &Plan) -> Vec<Self> {
        let schema = draft.kind().schema();
        let mark = |finding: &Finding| Self {
            shown: draft.pool.shows(finding),
            control: schema.control_for(&finding.path),
            related: finding.related.iter().filter_map(|path| schema.control_for(path)).collect(),
        };
        plan.report.findings.iter().map(mark).collect()
    }

    pub fn controls(&self) -> impl Iterator<Item = &'static Field> {
        self.control.iter().chain(&self.related).copied()
    }

    pub fn names(&self, control: &Field) -> bool {
        self.control == Some(control) || self.related.contains(&control)
    }
}

impl Now<'_> {
    pub fn findings(&self) -> impl Iterator<Item = (&Finding, &Mark)> {
        self.plan.report.findings.iter().zip(self.marks)
    }

    pub fn shown(&self) -> impl Iterator<Item = (&Finding, &Mark)> {
        self.findings().filter(|(_, mark)| mark.shown)
    }
}

impl Builder {
    /// Follows the draft and its plan, a moment later.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&Now) -> T + Send + Sync + 'static,
    ) -> Derived<T> {
        Derived::of_erased(self.enlist(Box::new(move |now, before| unless_same(before, read(now)))))
    }

    #[inline(never)]
    fn enlist(self, ask: Ask) -> ArcRwSignal<Erased> {
        let first = untrack(|| self.with_now(|now| ask(now, None)));
        let answer = ArcRwSignal::new(first.clone());
        let watcher = Arc::new(Watcher { ask, answer: answer.clone() });
        self.watchers.write_value().push((Arc::downgrade(&watcher), first));
        // It lives as long as the part of the page that asked.
        StoredValue::new(watcher);
        answer
    }

    pub(super) fn serve_watchers(self) {
        effect(move || {
            self.with_now(|now| {
                self.watchers.write_value().retain_mut(|(watcher, last)| {
                    let Some(watcher) = watcher.upgrade() else { return false };
                    let answer = (watcher.ask)(now, Some(last));
                    if !Arc::ptr_eq(&answer, last) {
                        last.clone_from(&answer);
                        put(&watcher.answer, answer);
                    }
                    true
                });
            });
        });
    }

    pub fn with_now<T>(self, work: impl FnOnce(&Now) -> T) -> T {
        let (plan, marks, policies) = (self.plan.read(), self.marks.read(), self.policies.read());
        work(&Now {
            draft: &self.draft.read(),
            plan: &plan,
            policies: &policies,
            sought: self.sought.get(),
            marks: &marks,
        })
    }
}
