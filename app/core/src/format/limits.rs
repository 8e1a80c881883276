//! The limits on input, the same in the browser, the CLI and the server.

use crate::document::{InputError, Place};
use crate::text::grouped;

pub const FILE_BYTES: usize = 16 << 20;
pub const NESTING: usize = 64;
/// Values in one file, once its aliases are expanded.
pub const VALUES: usize = 2_000_000;
/// Instances of one `for_each`, `count`, `dynamic` block or loop.
pub const REPEATS: usize = 10_000;
/// Pools in the files that are read together.
pub const DOCUMENTS: usize = 50_000;
/// The work of evaluating a Terraform module, or of expanding aliases and variables, in values and bytes made.
pub const EXPANSION: usize = 64 << 20;
/// What one value costs against [`EXPANSION`], apart from its text.
const VALUE_COST: usize = 16;

pub(crate) fn too_deep(place: Place) -> InputError {
    InputError::at(place, format!("It is nested more than {NESTING} levels deep."))
}

pub(crate) fn too_many_repeats(place: Place) -> InputError {
    InputError::at(place, format!("It repeats more than {} times.", grouped(REPEATS as i64)))
}

/// Counts what copying values costs, so that a small file cannot expand without bound.
#[derive(Default)]
pub(crate) struct Budget(std::cell::Cell<usize>);

impl Budget {
    pub(crate) fn spend(&self, bytes: usize, place: Place) -> Result<(), InputError> {
        self.0.set(self.0.get().saturating_add(bytes).saturating_add(VALUE_COST));
        if self.0.get() > EXPANSION {
            return Err(InputError::at(place, format!("It expands to more than {} MiB.", EXPANSION >> 20)));
        }
        Ok(())
    }

    /// Pays for a copy of a value that is to sit `depth` levels down.
    pub(crate) fn copy(&self, value: &serde_json::Value, depth: usize, place: Place) -> Result<(), InputError> {
        use serde_json::Value;
        if depth > NESTING {
            return Err(too_deep(place));
        }
        match value {
            Value::String(text) => self.spend(text.len(), place),
            Value::Array(items) => {
                self.spend(0, place)?;
                items.iter().try_for_each(|item| self.copy(item, depth + 1, place))
            }
            Value::Object(entries) => {
                // A map takes far more memory than its entries.
                self.spend(8 * VALUE_COST, place)?;
                entries.iter().try_for_each(|(key, inner)| {
                    self.spend(key.len(), place).and_then(|()| self.copy(inner, depth + 1, place))
                })
            }
            _ => self.spend(0, place),
        }
    }
}
