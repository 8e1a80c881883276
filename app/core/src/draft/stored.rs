//! A draft as text: in the browser's storage, and in a link.

use super::Draft;
use crate::document::{Edit, Path, Syntax, Unresolved};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

const FORMAT: u64 = 1;
const LONGEST_LINK: usize = 1 << 20;

impl Draft {
    pub fn to_stored(&self) -> String {
        let mut draft = json!(self);
        draft["format"] = FORMAT.into();
        draft.to_string()
    }

    pub fn from_stored(text: &str) -> Result<Self, String> {
        let value: Value = serde_json::from_str(text).map_err(|_| "It is damaged or cut short.".to_owned())?;
        if value["format"] != FORMAT {
            return Err("It comes from a newer release of Poolsmith.".to_owned());
        }
        crate::lean::from_json(&value).map_err(|error| format!("It cannot be read: {error}"))
    }

    /// The text for a link's fragment, and what it leaves out: variables' values, boot scripts and metadata.
    pub fn to_link(&self) -> (String, Vec<String>) {
        let mut shared = self.clone();
        let mut left_out: Vec<_> = std::mem::take(&mut shared.variables).into_keys().collect();
        for pool in shared.pools_mut() {
            let masked = pool.document.masked(pool.live.as_ref());
            let is_typed =
                |path: &Path| path.get(&pool.document.values).is_some_and(|value| Unresolved::of(value).is_none());
            let hidden = Unresolved::all(&masked.values)
                .into_iter()
                .filter(|(path, open)| open.syntax == Syntax::Hidden && is_typed(path));
            let as_live =
                |path: Path| Edit::set(&path, pool.live.as_ref().and_then(|live| path.get(&live.values)).cloned());
            let edits: Vec<_> = hidden.map(|(path, _)| as_live(path)).collect();
            left_out.extend(edits.iter().map(|edit| edit.path.to_string()));
            pool.document.edit(&edits);
            (pool.shows_all, pool.touched, pool.notes) = (true, Vec::new(), Vec::new());
        }
        (URL_SAFE_NO_PAD.encode(shared.to_stored()), left_out)
    }

    pub fn from_link(fragment: &str) -> Result<Self, String> {
        if fragment.len() > LONGEST_LINK {
            return Err(format!("It is longer than {} MiB.", LONGEST_LINK >> 20));
        }
        let bytes = URL_SAFE_NO_PAD.decode(fragment).unwrap_or_default();
        Self::from_stored(&String::from_utf8_lossy(&bytes))
    }
}
