//! The catalogs: bundled in the binary, or newer from the data folder.

use crate::cloud::Cloud;
use anyhow::Context;
use poolsmith_core::catalog::Catalog;
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

#[derive(rust_embed::Embed)]
#[folder = "$CARGO_MANIFEST_DIR/../catalog"]
#[allow_missing = true]
struct Bundled;

#[derive(Default)]
pub struct Catalogs {
    data_dir: Option<PathBuf>,
    loaded: Mutex<HashMap<String, Loaded>>,
}

#[derive(Clone)]
pub struct Loaded {
    pub catalog: Arc<Catalog>,
    /// The refreshed file, if that is the one in use.
    pub file: Option<PathBuf>,
    modified: Option<SystemTime>,
}

impl Catalogs {
    pub fn new(data_dir: Option<&Path>) -> Self {
        Self { data_dir: data_dir.map(Path::to_owned), ..Self::default() }
    }

    pub fn get(&self, cloud: &str) -> Option<Arc<Catalog>> {
        self.load(cloud).map(|loaded| loaded.catalog)
    }

    /// Notices a refresh without a restart.
    pub fn load(&self, cloud: &str) -> Option<Loaded> {
        let cloud = poolsmith_core::kind::of_cloud(cloud)?.cloud.id;
        let file = self.file(cloud);
        let modified = file.as_ref().and_then(|file| file.metadata().and_then(|about| about.modified()).ok());
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = loaded.get(cloud).filter(|known| known.modified == modified) {
            return Some(known.clone());
        }
        let bundled = Catalog::from_json(std::str::from_utf8(&bundled(cloud)?).ok()?).ok()?;
        let refreshed = file.as_ref().filter(|_| modified.is_some()).and_then(|file| {
            let read = std::fs::read_to_string(file)
                .map_err(|error| error.to_string())
                .and_then(|text| Catalog::from_json(&text));
            read.inspect_err(|error| tracing::warn!(file = %file.display(), %error, "using the bundled catalog")).ok()
        });
        // An upgrade can bring a newer catalog than the last refresh did.
        let chosen = match refreshed.filter(|refreshed| refreshed.as_of >= bundled.as_of) {
            Some(refreshed) => Loaded { catalog: Arc::new(refreshed), file, modified },
            None => Loaded { catalog: Arc::new(bundled), file: None, modified },
        };
        loaded.insert(cloud.to_owned(), chosen.clone());
        Some(chosen)
    }

    fn file(&self, cloud: &str) -> Option<PathBuf> {
        Some(self.data_dir.as_ref()?.join("catalog").join(format!("{cloud}.json")))
    }

    /// Replaces the data folder's catalog in one step, and only with a usable one.
    pub async fn refresh(&self, cloud: &dyn Cloud) -> anyhow::Result<Catalog> {
        let id = cloud.kind().cloud.id;
        let (old, file) =
            (self.get(id).context("no catalog is bundled")?, self.file(id).context("no data folder is set")?);
        let text = cloud.fetch_catalog(&old, &crate::clock::today()).await?.to_json();
        let new = Catalog::from_json(&text).map_err(anyhow::Error::msg)?;
        anyhow::ensure!(!new.machines().is_empty() && !new.regions().is_empty(), "the cloud listed no machines");
        let draft = file.with_extension("new");
        let written = file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&draft, text));
        written
            .and_then(|()| std::fs::rename(&draft, &file))
            .with_context(|| format!("{} cannot be written", file.display()))?;
        Ok(new)
    }
}

pub fn bundled(cloud: &str) -> Option<Cow<'static, [u8]>> {
    Bundled::get(&format!("{cloud}.json")).map(|file| file.data)
}
