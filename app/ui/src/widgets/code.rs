//! Exported text.

use super::code_lines::CodeLines;
use super::{banner, button, each, nothing, row};
use crate::browser;
use crate::reactive::{Derived, effect};
use crate::site::site;
use leptos::prelude::*;
use poolsmith_core::field::Field;
use poolsmith_core::format::{Export, Loss};
use poolsmith_core::text::join;
use similar::algorithms::{Capture, Replace, myers};

/// The lines of `focused` are marked, and scrolled into view.
pub fn code(label: &'static str, export: Derived<Export>, focused: Signal<Option<&'static Field>>) -> AnyView {
    let holder = NodeRef::<leptos::html::Div>::new();
    let mut lines = CodeLines::default();
    effect(move || _ = holder.get().and_then(|holder| lines.draw(&holder, &export.read(), focused.get())));
    effect(move || focused.with(|_| request_animation_frame(|| _ = scroll_to_mark())));
    view! { <div class="code" tabindex="0" role="group" aria-label=label node_ref=holder /> }.into_any()
}

/// Scrolls the code alone, never the page.
fn scroll_to_mark() -> Option<()> {
    let line = browser::find(".code .marked")?;
    let holder = line.closest(".code").ok()??;
    let within = line.get_bounding_client_rect().top() - holder.get_bounding_client_rect().top();
    if !(0.0..f64::from(holder.client_height() - 20)).contains(&within) {
        holder.set_scroll_top(holder.scroll_top() + within as i32 - holder.client_height() / 2);
    }
    Some(())
}

pub fn code_diff(label: &'static str, before: &str, after: &str) -> AnyView {
    let (old, new, mut found): (Vec<_>, Vec<_>, _) =
        (before.lines().collect(), after.lines().collect(), Replace::new(Capture::new()));
    let Ok(()) = myers::diff(&mut found, &old, 0..old.len(), &new, 0..new.len());
    let line = |class: &'static str, sign: char, text: &str| {
        view! { <div class=class>{format!("{sign} {text}")}</div> }.into_any()
    };
    let mut lines = Vec::new();
    for (tag, gone, come) in found.into_inner().into_ops().iter().map(similar::DiffOp::as_tag_tuple) {
        if tag == similar::DiffTag::Equal {
            lines.extend(each(&new[come], |text| line("", ' ', text)));
        } else {
            lines.extend(
                each(&old[gone], |text| line("removed", '-', text))
                    .into_iter()
                    .chain(each(&new[come], |text| line("added", '+', text))),
            );
        }
    }
    view! { <div class="code" tabindex="0" role="group" aria-label=label>{lines}</div> }.into_any()
}

/// `file` gives a name and a text.
pub fn file_buttons(file: Signal<(String, String)>) -> AnyView {
    let site = site();
    row(vec![
        button("small", "Copy", move || site.copy(file.get_untracked().1, "Copied.")),
        button("small", "Save", move || _ = file.with_untracked(|(name, text)| browser::download(name, text))),
    ])
}

pub fn losses(lost: &[Loss]) -> AnyView {
    let each = join(lost.iter().map(|loss| format!("{}: {}", loss.path, loss.reason)), "\n");
    if lost.is_empty() { nothing() } else { banner("warning", "This format leaves something out.", &each, Vec::new()) }
}
