//! Live boot scripts and metadata can hold secrets: they are masked when shown and preserved when written.

use super::unresolved::each_leaf;
use super::{Document, Path, Syntax, Unresolved, is_blank};
use crate::whole;
use serde_json::Value;

impl Document {
    /// Hides the values of masked fields, except those that `known` spells out already.
    #[must_use]
    pub fn masked(&self, known: Option<&Self>) -> Self {
        let mut paths = Vec::new();
        self.view().each_field(self.kind, &mut |view, field| match view.raw(field).filter(|_| field.masked) {
            Some(Value::Object(entries)) => paths.extend(entries.keys().map(|key| view.path(field).key(key))),
            Some(value) if !is_blank(value) => paths.push(view.path(field)),
            _ => {}
        });
        let mut masked = self.clone();
        for path in paths {
            if known.is_none_or(|known| path.get(&known.values) != path.get(&self.values)) {
                path.set(&mut masked.values, Unresolved::value(Syntax::Hidden, &path.to_string()));
            }
        }
        let known_pools = known.map(whole::pools).unwrap_or_default();
        for pool in whole::pools(self) {
            pool.put_back(&mut masked, &pool.document.masked(pool.among(&known_pools)));
        }
        masked
    }
}

/// Puts the live values back in place of hidden ones. Fails with a path that `live` lacks.
pub fn reveal(value: &mut Value, live: Option<&Document>) -> Result<(), Path> {
    let mut outcome = Ok(());
    each_leaf(value, &mut |leaf| {
        if let Some(Unresolved { syntax: Syntax::Hidden, text }) = Unresolved::of(leaf) {
            let path = Path::from(text);
            match live.and_then(|live| path.get(&live.values)) {
                Some(real) => *leaf = real.clone(),
                None => outcome = Err(path),
            }
        }
    });
    outcome
}
