//! A profile of `~/.oci/config`: an API key, or a session from `oci session authenticate`.

use super::api_key::{check_ids, read_file};
use super::{Identity, Source, blocking, keys};
use crate::cloud::{Environment, Result};
use anyhow::{Context, bail, ensure};
use async_trait::async_trait;
use serde::Deserialize;
use std::collections::HashMap;

const DEFAULT: &str = "DEFAULT";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    file: Option<String>,
    profile: Option<String>,
}

#[derive(Clone)]
pub struct Profile {
    file: String,
    name: String,
    environment: Environment,
}

impl Settings {
    pub fn source(self, environment: &Environment) -> Profile {
        Profile {
            file: self.file.unwrap_or_else(|| "~/.oci/config".to_owned()),
            name: self.profile.unwrap_or_else(|| DEFAULT.to_owned()),
            environment: environment.clone(),
        }
    }
}

#[async_trait]
impl Source for Profile {
    /// The files are read each time, so a refreshed session is picked up.
    async fn sign_in(&self) -> Result<Identity> {
        let profile = self.clone();
        blocking(move || profile.read().with_context(|| format!("profile {} of {}", profile.name, profile.file))).await
    }
}

impl Profile {
    fn read(&self) -> anyhow::Result<Identity> {
        let text = read_file(&self.file, &self.environment)?;
        let (own, inherited) = (
            section(&text, &self.name)?.context("there is no such profile")?,
            section(&text, DEFAULT)?.unwrap_or_default(),
        );
        let get = |name: &str| own.get(name).or_else(|| inherited.get(name)).copied();
        let need = |name: &str| get(name).with_context(|| format!("it has no {name}"));
        ensure!(get("key_content").is_none(), "key_content is not allowed in the file; use key_file");
        let key = keys::read(&read_file(need("key_file")?, &self.environment)?, get("pass_phrase"))?;

        // A profile with a user of its own does not inherit another's session.
        let session =
            if own.contains_key("user") { own.get("security_token_file").copied() } else { get("security_token_file") };
        if let Some(file) = session {
            let identity = Identity::of_token(&read_file(file, &self.environment)?, key);
            ensure!(
                identity.ends.is_none_or(|ends| ends > crate::clock::now()),
                "its session has ended; run `oci session authenticate`"
            );
            return Ok(identity);
        }
        let (tenancy, user, fingerprint) = (need("tenancy")?, need("user")?, need("fingerprint")?);
        check_ids(tenancy, user, fingerprint)?;
        Ok(Identity { key_id: format!("{tenancy}/{user}/{fingerprint}"), key, ends: None })
    }
}

/// The settings under one `[name]`.
fn section<'a>(text: &'a str, wanted: &str) -> anyhow::Result<Option<HashMap<String, &'a str>>> {
    let (mut found, mut inside) = (None, false);
    for (index, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        match (line.strip_prefix('[').and_then(|rest| rest.split_once(']')), line.split_once(['=', ':'])) {
            (Some((name, _)), _) => {
                inside = name.trim() == wanted;
                found = found.or(inside.then(HashMap::new));
            }
            (_, Some((name, value))) => {
                if let Some(settings) = found.as_mut().filter(|_| inside) {
                    settings.insert(name.trim().to_lowercase(), value.trim());
                }
            }
            _ => bail!("line {} is neither a [profile] nor a setting", index + 1),
        }
    }
    Ok(found)
}
