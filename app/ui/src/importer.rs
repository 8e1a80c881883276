//! The way to the second WASM module, `app/importer`.

use poolsmith_core::draft::ImportedDraft;
use poolsmith_core::lean::from_json;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(inline_js = "
let failures = 0;
export async function read(files) {
  try {
    // A browser remembers a failed import, and a trap ruins an instance, so each new try has its own address.
    const importer = await import(new URL(`poolsmith-importer.js?${failures}`, document.baseURI));
    await importer.default();
    return importer.read(files);
  } catch (error) {
    failures += 1;
    throw error;
  }
}")]
extern "C" {
    #[wasm_bindgen(catch, js_name = read)]
    async fn read_json(files: &str) -> Result<JsValue, JsValue>;
}

/// Takes pairs of a name and a text.
pub async fn read(files: &[(String, String)]) -> Result<ImportedDraft, String> {
    let reply = read_json(&json!(files).to_string()).await.ok().and_then(|reply| reply.as_string());
    let outcome = reply.and_then(|reply| serde_json::from_str(&reply).and_then(|reply| from_json(&reply)).ok());
    outcome.unwrap_or_else(|| Err("The importer could not be loaded. Check the connection, and try again.".to_owned()))
}
