//! Drafts in the browser's storage, one key each. An id starts with the time at which it was made.

use crate::{browser, route};
use poolsmith_core::draft::Draft;
use std::cell::RefCell;
use std::collections::BTreeMap;

const PREFIX: &str = "poolsmith.draft.";

thread_local! {
    /// Those that storage would not take. They last as long as the page.
    static UNSAVED: RefCell<BTreeMap<String, String>> = RefCell::default();
}

pub fn new_id() -> String {
    format!("{:x}{:03x}", browser::now(), (js_sys::Math::random() * 4096.0) as u32)
}

/// `false` if it is only in memory.
pub fn save(id: &str, draft: &Draft) -> bool {
    let text = draft.to_stored();
    let saved = browser::store(&format!("{PREFIX}{id}"), &text);
    UNSAVED.with_borrow_mut(|unsaved| if saved { unsaved.remove(id) } else { unsaved.insert(id.to_owned(), text) });
    saved
}

pub fn load(id: &str) -> Result<Draft, String> {
    let text =
        UNSAVED.with_borrow(|unsaved| unsaved.get(id).cloned()).or_else(|| browser::stored(&format!("{PREFIX}{id}")));
    Draft::from_stored(&text.ok_or("It is not in this browser. To pass a draft on, use Copy link.")?)
}

pub fn remove(id: &str) {
    UNSAVED.with_borrow_mut(|unsaved| unsaved.remove(id));
    browser::forget(&format!("{PREFIX}{id}"));
}

/// Newest first.
pub fn ids() -> Vec<String> {
    let mut ids: std::collections::BTreeSet<_> =
        UNSAVED.with_borrow(|unsaved| poolsmith_core::lean::gathered(unsaved.keys().cloned()));
    if let Some(storage) = browser::storage() {
        let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok().flatten());
        ids.extend(keys.filter_map(|key| key.strip_prefix(PREFIX).map(str::to_owned)));
    }
    ids.into_iter().rev().collect()
}

/// Stores a new draft, and gives the path of its page.
pub fn create(draft: &Draft) -> String {
    let id = new_id();
    save(&id, draft);
    format!("/build/{id}")
}

pub fn open(draft: &Draft) {
    route::go(&create(draft));
}
