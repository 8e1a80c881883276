//! Files as a new draft.

use super::{Draft, PoolDraft};
use crate::document::InputError;
use crate::format::{self, ImportOptions, SourceFile};
use crate::text::join;
use serde::{Deserialize, Serialize};

/// More would not fit the browser's storage, nor the row of tabs.
const MOST_POOLS: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct ImportedDraft {
    pub draft: Draft,
    /// The pools that the files delete, which a draft cannot hold.
    pub deleted: Vec<String>,
}

impl ImportedDraft {
    /// All of the files, or the reasons why not.
    pub fn of(files: &[SourceFile]) -> Result<Self, String> {
        let import = format::import(files, &ImportOptions::default());
        let located =
            |error: &InputError| match files.get(error.place.file as usize).filter(|file| !file.name.is_empty()) {
                Some(file) => format!("{}: {error}", file.name),
                None => error.to_string(),
            };
        if !import.errors.is_empty() {
            return Err(join(import.errors.iter().take(5).map(located), "\n"));
        }
        if import.pools.len() > MOST_POOLS {
            return Err(format!("A draft holds at most {MOST_POOLS} pools. `poolsmith check` takes more."));
        }
        let deleted =
            import.pools.iter().filter(|pool| pool.deletes).map(|pool| pool.document.name().to_owned()).collect();
        let mut pools = import.pools.into_iter().filter(|pool| !pool.deletes).map(PoolDraft::imported);
        let first = pools.next().ok_or("It only deletes pools. Do that under Clusters.")?;
        let mut draft = Draft::new(first, None);
        draft.after.extend(pools);
        // From the last, since each cluster's pools are put in after it.
        for index in (0..draft.pools().count()).rev() {
            draft.show(index);
            draft.take_out_pools();
        }
        Ok(Self { draft, deleted })
    }
}
