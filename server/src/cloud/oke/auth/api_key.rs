//! A user's API signing key.

use super::{Identity, Source, blocking, keys};
use crate::cloud::{Environment, Result};
use anyhow::{Context, bail, ensure};
use async_trait::async_trait;
use poolsmith_core::oke::ocid::Ocid;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    tenancy: String,
    user: String,
    fingerprint: String,
    key_file: Option<String>,
    key_env: Option<String>,
    passphrase_file: Option<String>,
    passphrase_env: Option<String>,
}

impl Settings {
    pub fn source(self, environment: &Environment) -> anyhow::Result<ApiKey> {
        check_ids(&self.tenancy, &self.user, &self.fingerprint)?;
        if self.key_file.is_some() == self.key_env.is_some() {
            bail!("give either keyFile or keyEnv");
        }
        let environment = environment.clone();
        Ok(ApiKey::new(&self.tenancy, &self.user, &self.fingerprint, move || {
            let secret = |file: &Option<String>, variable: &Option<String>| match (file, variable) {
                (Some(file), _) => read_file(file, &environment).map(Some),
                (_, Some(name)) => environment(name).with_context(|| format!("{name} is not set")).map(Some),
                _ => Ok(None),
            };
            let passphrase = secret(&self.passphrase_file, &self.passphrase_env)?;
            let passphrase = passphrase.map(|text| text.trim_end_matches(['\r', '\n']).to_owned());
            Ok((secret(&self.key_file, &self.key_env)?.unwrap_or_default(), passphrase))
        }))
    }
}

pub fn check_ids(tenancy: &str, user: &str, fingerprint: &str) -> anyhow::Result<()> {
    for (resource, id) in [("tenancy", tenancy), ("user", user)] {
        ensure!(
            Ocid::parse(id).is_some_and(|ocid| ocid.resource == resource),
            "{resource} is not the OCID of a {resource}"
        );
    }
    let is_pair = |pair: &str| pair.len() == 2 && pair.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    ensure!(
        fingerprint.split(':').count() == 16 && fingerprint.split(':').all(is_pair),
        "fingerprint must be 16 pairs of lower-case hex digits, with colons"
    );
    Ok(())
}

/// `~` is the home folder.
pub fn read_file(path: &str, environment: &Environment) -> anyhow::Result<String> {
    // A key that was pasted in place of its path must not reach a message.
    ensure!(!path.contains("-----BEGIN"), "a key is given where the path of its file belongs");
    let path = match path.strip_prefix("~/") {
        Some(rest) => {
            format!("{}/{rest}", environment("HOME").or_else(|| environment("USERPROFILE")).context("HOME is not set")?)
        }
        None => path.to_owned(),
    };
    std::fs::read_to_string(&path).with_context(|| format!("{path} cannot be read"))
}

/// Gives the key in PEM form, and its passphrase.
type Load = dyn Fn() -> anyhow::Result<(String, Option<String>)> + Send + Sync;

pub struct ApiKey {
    key_id: String,
    load: Arc<Load>,
}

impl ApiKey {
    /// `load` first runs when a request needs the key.
    pub fn new(
        tenancy: &str,
        user: &str,
        fingerprint: &str,
        load: impl Fn() -> anyhow::Result<(String, Option<String>)> + Send + Sync + 'static,
    ) -> Self {
        Self { key_id: format!("{tenancy}/{user}/{fingerprint}"), load: Arc::new(load) }
    }
}

#[async_trait]
impl Source for ApiKey {
    async fn sign_in(&self) -> Result<Identity> {
        let load = self.load.clone();
        let key =
            blocking(move || load().and_then(|(pem, passphrase)| keys::read(&pem, passphrase.as_deref()))).await?;
        Ok(Identity { key_id: self.key_id.clone(), key, ends: None })
    }
}
