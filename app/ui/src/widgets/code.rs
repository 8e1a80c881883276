//! Exported text.

use super::{banner, button, each, nothing, repeat, row};
use crate::browser;
use crate::reactive::{Derived, effect};
use crate::site::site;
use leptos::prelude::*;
use poolsmith_core::field::Field;
use poolsmith_core::format::{Export, Loss};
use poolsmith_core::text::join;
use similar::algorithms::{Capture, Replace, myers};

type Line = (String, Option<&'static Field>);

/// Only the lines that change are drawn again. Those of `focused` are marked, and scrolled into view.
pub fn code(label: &'static str, export: Derived<Export>, focused: Signal<Option<&'static Field>>) -> AnyView {
    let (lines, count) = (StoredValue::new(Vec::<ArcRwSignal<Line>>::new()), RwSignal::new(0));
    let follow = move || {
        let (export, mut lines) = (export.read(), lines.write_value());
        let (texts, length) = (export.text.lines().zip(export.fields.iter().copied()), export.fields.len());
        for (index, (text, field)) in texts.enumerate() {
            match lines.get(index) {
                Some(line) if line.with_untracked(|line| line.0 == text && line.1 == field) => {}
                Some(line) => line.set((text.to_owned(), field)),
                None => lines.push(ArcRwSignal::new((text.to_owned(), field))),
            }
        }
        count.maybe_update(|count| std::mem::replace(count, length) != length);
    };
    untrack(follow);
    effect(follow);
    let is_focused = move |field: Option<&'static Field>| {
        field.zip(focused.get()).is_some_and(|(field, focused)| {
            field.path.strip_prefix(focused.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        })
    };
    let line = move |index: usize| {
        let line = RwSignal::from(lines.read_value().get(index).cloned().unwrap_or_default());
        view! { <div class:marked=move || is_focused(line.read().1)>{move || coloured(&line.read().0)}</div> }
            .into_any()
    };
    effect(move || focused.with(|_| request_animation_frame(|| _ = scroll_to_mark())));
    let lines = repeat(Derived::new(move |_| count.get()), line);
    view! { <div class="code" tabindex="0" role="group" aria-label=label>{lines}</div> }.into_any()
}

/// Scrolls the code alone, never the page.
fn scroll_to_mark() -> Option<()> {
    let line = browser::find(".code .marked")?;
    let (holder, top) = (line.parent_element()?, line.offset_top());
    if !(holder.scroll_top()..holder.scroll_top() + holder.client_height() - 20).contains(&top) {
        holder.set_scroll_top(top - holder.client_height() / 2);
    }
    Some(())
}

/// Text in quotes, and comments, stand out.
fn coloured(line: &str) -> AnyView {
    let is_comment = line.trim_start().starts_with('#');
    let from = line
        .find(['=', ':'])
        .and_then(|at| Some(at + line[at..].find('"')?))
        .or_else(|| line.find('"').filter(|_| !line.contains(':')));
    let (start, end) =
        if is_comment { (0, line.len()) } else { from.zip(line.rfind('"').map(|end| end + 1)).unwrap_or_default() };
    let part = |range: std::ops::Range<usize>| line.get(range).unwrap_or_default().to_owned();
    view! { {part(0..start)}<span class=if is_comment { "comment" } else { "text" }>{part(start..end)}</span>{part(end..line.len())} }.into_any()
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
