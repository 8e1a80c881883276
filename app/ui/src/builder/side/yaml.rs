//! The document as editable YAML. While the text has an error, the form keeps its last good state.

use crate::builder::state::Builder;
use crate::reactive::{Derived, effect};
use crate::widgets::{banner, live, maybe};
use leptos::prelude::*;
use poolsmith_core::document::Document;
use poolsmith_core::format::{self, ExportOptions, Format};

fn spell(document: &Document) -> String {
    format::export(document, &Default::default(), Format::Poolsmith, ExportOptions::default()).text
}

async fn read(text: &str, shown: &Document, is_live: bool) -> Result<Document, String> {
    let text = format::decode(text.as_bytes()).map_err(|error| error.to_string())?;
    let draft = crate::importer::read(&[(String::new(), text)]).await?.draft;
    let typed = &draft.pool.document;
    if draft.pools().count() > 1 || typed.kind != shown.kind {
        return Err(format!("This view holds one {}. Use Import for anything else.", shown.kind.name));
    }
    if is_live && (typed.name(), typed.target()) != (shown.name(), shown.target()) {
        return Err("A live pool keeps its name and its target.".to_owned());
    }
    Ok(draft.pool.document)
}

pub fn editor(builder: Builder) -> AnyView {
    let document = Derived::new(move |_| builder.draft.read().pool.visible());
    let (text, fault) = (RwSignal::new(spell(&document.get_untracked())), RwSignal::new(None::<String>));
    // What the text last gave, so that its comments and order survive its own edits.
    let own = StoredValue::new(document.get_untracked());
    let respell = move || {
        own.set_value(document.get_untracked());
        text.set(spell(&own.read_value()));
        fault.set(None);
    };
    effect(move || {
        if *document.read() != *own.read_value() && fault.read_untracked().is_none() {
            respell();
        }
    });
    let take = move |outcome: Result<Document, String>| {
        fault.set(outcome.as_ref().err().cloned());
        if let Ok(typed) = outcome {
            own.set_value(typed.clone());
            builder.change_by_typing(&"yaml".into(), |draft| {
                draft.pool.replace(typed);
                draft.pool.shows_all = true;
            });
        }
    };
    let input = move |event| {
        let (typed, shown, is_live) =
            (event_target_value(&event), document.get_untracked(), builder.draft.read_untracked().pool.live.is_some());
        text.set(typed.clone());
        leptos::task::spawn_local(async move {
            let outcome = read(&typed, &shown, is_live).await;
            // More may have been typed meanwhile.
            if text.try_get_untracked() == Some(typed) {
                take(outcome);
            }
        });
    };
    let told = move |fault: String| {
        let reset = crate::widgets::button("small", "Go back to the form's YAML", respell);
        banner("error", "The form keeps its last good state.", &fault, vec![reset])
    };
    crate::browser::focus("textarea.code");
    view! {
        <textarea class="code own-undo" aria-label="Document as YAML" spellcheck="false" wrap="off" prop:value=move || text.get() on:input=input on:blur=move |_| builder.settled.notify() />
        <div role="alert">{live(move || maybe(fault.get().map(told)))}</div>
    }
    .into_any()
}
