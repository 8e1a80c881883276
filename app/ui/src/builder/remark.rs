//! The note at a field: where its value came from, what it was, and what changing it does.

use super::state::Builder;
use super::watch::Now;
use crate::reactive::Derived;
use crate::widgets::{impact_tone, text, when};
use leptos::prelude::*;
use poolsmith_core::document::Path;
use poolsmith_core::field::Field;
use poolsmith_core::plan::Impact;
use poolsmith_core::text::{shortened, shown};

/// With no label there is nothing to say.
#[derive(Default, PartialEq)]
struct Remark {
    was: String,
    class: String,
    label: String,
}

impl Remark {
    fn of(Now { draft, plan, .. }: &Now, field: &Field, own: &Path, forewarns: bool) -> Self {
        let label = |impact: Impact| impact.label_at(draft.kind(), own);
        let changes = plan.changes.iter().filter(|change| field.holds.is_none() && change.path.overlaps(own));
        if let Some((live, impact)) =
            plan.live.as_ref().and_then(|live| Some((live, changes.map(|it| it.impact).max()?)))
        {
            let was = shortened(&shown(&live.view().effective_value(field).unwrap_or_default()), 40);
            Self { was: format!("was {was}"), class: impact_tone(impact).to_owned(), label: label(impact).to_owned() }
        } else if let Some((_, source)) = draft.pool.inherited.iter().find(|(path, _)| path.overlaps(own)) {
            Self { class: "info".to_owned(), label: format!("from {source}"), ..Self::default() }
        } else if forewarns && plan.live.is_some() && field.in_spec() && field.impact > Impact::NewNodes {
            let class = format!("if-changed {}", impact_tone(field.impact));
            Self { class, label: format!("{} if changed", label(field.impact)), ..Self::default() }
        } else {
            Self::default()
        }
    }
}

/// `forewarns`: it tells of a costly change before that is made.
pub fn remark(builder: Builder, field: &'static Field, forewarns: bool) -> AnyView {
    let own = Path::from(field);
    let remark = builder.watch(move |now| Remark::of(now, field, &own, forewarns));
    when(
        move || !remark.read().label.is_empty(),
        move || {
            let (was, class) =
                (Derived::new(move |_| remark.read().was.clone()), move || format!("badge {}", remark.read().class));
            let was = when(
                move || !was.read().is_empty(),
                move || view! { <span class="muted small">{text(move || was.get())}</span> }.into_any(),
            );
            view! { {was}<span class=class>{text(move || remark.read().label.clone())}</span> }.into_any()
        },
    )
}
