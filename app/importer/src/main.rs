//! The HCL and YAML parsers would take the first page past its weight limit, so they load only when needed.

use poolsmith_core::draft::ImportedDraft;
use poolsmith_core::format::SourceFile;
use wasm_bindgen::prelude::wasm_bindgen;

/// From JSON of pairs of a name and a text, to JSON of a `Result<ImportedDraft, String>`.
#[wasm_bindgen]
pub fn read(files: &str) -> String {
    let files: Vec<(String, String)> = serde_json::from_str(files).unwrap_or_default();
    let files: Vec<_> = files.into_iter().map(|(name, text)| SourceFile { name, text, named: true }).collect();
    serde_json::json!(ImportedDraft::of(&files)).to_string()
}

fn main() {}
