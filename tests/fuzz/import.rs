//! Any file is read or refused, and what is read can be planned and exported.
#![no_main]

use poolsmith_core::format::{self, ExportOptions, Format, ImportOptions, SourceFile};
use poolsmith_core::plan;
use poolsmith_core::rule::Facts;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = format::decode(bytes) else { return };
    let import = format::import(&[SourceFile { name: "input".into(), text, named: true }], &ImportOptions::default());
    assert!(!import.pools.is_empty() || !import.errors.is_empty(), "the file was passed over in silence");
    for document in import.pools.iter().map(|pool| &pool.document) {
        plan::plan(document, None, &Facts::default());
        for format in Format::all_for(document.kind) {
            format::export(document, &Facts::default(), format, ExportOptions::default());
        }
    }
});
