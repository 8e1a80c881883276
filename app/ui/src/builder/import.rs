//! Files that are chosen, dropped or pasted. Each import is a new draft, so a bad one harms nothing.

use crate::site::{Site, site};
use crate::widgets::{banner, button, dialog, labelled, live, maybe, muted, stack, text_area};
use crate::{drafts, route};
use leptos::ev::DragEvent;
use leptos::prelude::*;
use poolsmith_core::document::InputError;
use poolsmith_core::draft::ImportedDraft;
use poolsmith_core::format;
use poolsmith_core::format::limits::FILE_BYTES;
use poolsmith_core::text::{counted, join};
use wasm_bindgen_futures::JsFuture;
use web_sys::{FileList, HtmlInputElement};

/// A page's button and its drop zone share one.
#[derive(Clone, Copy)]
pub struct Importer {
    site: Site,
    open: RwSignal<bool>,
    failure: RwSignal<Option<String>>,
}

impl Importer {
    pub fn new() -> Self {
        Self { site: site(), open: RwSignal::new(false), failure: RwSignal::new(None) }
    }

    fn read_files(self, list: Option<FileList>) {
        let chosen: Vec<_> =
            list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect();
        leptos::task::spawn_local(async move {
            let mut files = Vec::new();
            for file in chosen {
                let head = file
                    .slice_with_i32_and_i32(0, FILE_BYTES as i32 + 1)
                    .map(|head| JsFuture::from(head.array_buffer()));
                let buffer = if let Ok(reading) = head { reading.await.ok() } else { None };
                files.push((file.name(), buffer.map(|buffer| js_sys::Uint8Array::new(&buffer).to_vec())));
            }
            self.read(files).await;
        });
    }

    async fn read(self, files: Vec<(String, Option<Vec<u8>>)>) {
        match read(files).await {
            Ok(ImportedDraft { draft, deleted }) => {
                let deleted = if deleted.is_empty() {
                    String::new()
                } else {
                    format!(" It also deletes {}; do that under Clusters.", join(deleted, ", "))
                };
                self.site.tell(format!(
                    "Imported {} as a new draft.{deleted}",
                    match draft.kind().holder {
                        Some(_) => format!("the {}", draft.kind().noun()),
                        None => counted(draft.pools().count() as i64, "pool"),
                    }
                ));
                // Open variables are asked for on the first step, and findings are listed on the last.
                let step = if draft.variable_names().is_empty() { "/summary" } else { "" };
                route::go(&format!("{}{step}", drafts::create(&draft)));
            }
            Err(failure) => {
                self.failure.try_set(Some(failure));
                self.open.try_set(true);
            }
        }
    }
}

async fn read(files: Vec<(String, Option<Vec<u8>>)>) -> Result<ImportedDraft, String> {
    let decode = |(name, bytes): (String, Option<Vec<u8>>)| {
        let bytes = bytes.ok_or_else(|| InputError::new("It cannot be read. For a folder, choose the files in it."));
        bytes
            .and_then(|bytes| format::decode(&bytes))
            .map_err(|error| format!("{name}: {error}"))
            .map(|text| (name, text))
    };
    crate::importer::read(&files.into_iter().map(decode).collect::<Result<Vec<_>, _>>()?).await
}

pub fn button_and_dialog(importer: Importer, label: &'static str) -> AnyView {
    let pasted = RwSignal::new(String::new());
    let body = move || {
        let choose = move |event| importer.read_files(event_target::<HtmlInputElement>(&event).files());
        let paste = move || {
            leptos::task::spawn_local(importer.read(vec![(String::new(), Some(pasted.get_untracked().into_bytes()))]))
        };
        let failure = move || {
            maybe(importer.failure.get().map(|failure| banner("error", "Nothing was imported.", &failure, Vec::new())))
        };
        stack(vec![
            muted("Terraform with its variables and tfvars, a plan or a state, Ansible, Puppet, a Deployment Manager config, what a cloud's CLI prints, or Poolsmith's YAML. It is read in this browser, and never run."),
            labelled("Files", view! { <input type="file" multiple on:change=choose /> }.into_any()),
            text_area("Or paste the text", pasted),
            view! { <div role="alert">{live(failure)}</div> }.into_any(),
            view! { <div class="row end">{button("", "Cancel", move || importer.open.set(false))}{button("primary", "Import the text", paste)}</div> }.into_any(),
        ])
    };
    let start = move || {
        importer.failure.set(None);
        importer.open.set(true);
    };
    view! { {button("", label, start)}{dialog("Import", importer.open, body)} }.into_any()
}

pub fn drop_zone(importer: Importer, content: AnyView) -> AnyView {
    let hovering = RwSignal::new(false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    let over = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            hovering.set(true);
        }
    };
    let drop = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            hovering.set(false);
            importer.read_files(event.data_transfer().and_then(|data| data.files()));
        }
    };
    view! { <div class="drop-zone" class:hovering=hovering on:dragover=over on:dragleave=move |_| hovering.set(false) on:drop=drop>{content}</div> }.into_any()
}
