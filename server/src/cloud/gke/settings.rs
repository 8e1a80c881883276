//! A connection's keys, and the clusters that they cover.

use super::credentials::Credentials;
use crate::cloud::{CloudError, Environment, ErrorKind, Result};
use anyhow::{Context, ensure};
use poolsmith_core::gke::names::{is_resource_name, region_of};
use poolsmith_core::text::quoted;
use serde::Deserialize;
use serde_json::{Value, json};
use std::fmt;

pub const ACCESS_TOKEN: &str = "GOOGLE_OAUTH_ACCESS_TOKEN";
pub const PROJECT: &str = "GOOGLE_CLOUD_PROJECT";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub project: String,
    /// Regions or zones; empty for the whole project. A region covers its zones.
    #[serde(default)]
    locations: Vec<String>,
    /// Stands in for every API that has no endpoint of its own.
    pub endpoint: Option<String>,
    pub compute_endpoint: Option<String>,
    pub billing_endpoint: Option<String>,
    pub deployment_manager_endpoint: Option<String>,
    pub credentials: Credentials,
}

/// A cluster whose names are fit for a URL.
pub struct ClusterPath<'a> {
    pub project: &'a str,
    pub location: &'a str,
    pub name: &'a str,
}

impl Settings {
    pub fn read(value: &Value) -> anyhow::Result<Self> {
        let settings: Self = crate::cloud::settings(value)?;
        ensure!(is_project(&settings.project), "project: {} is not a project id", quoted(&settings.project));
        if let Some(bad) = settings.locations.iter().find(|location| !is_resource_name(location, 63)) {
            anyhow::bail!("locations: {} is not a region or a zone", quoted(bad));
        }
        Ok(settings)
    }

    pub fn covers(&self, location: &str) -> bool {
        self.locations.is_empty()
            || self.locations.iter().any(|known| known == location || known == region_of(location))
    }

    /// Whether it covers the region or one of its zones.
    pub fn touches(&self, region: &str) -> bool {
        self.locations.is_empty() || self.locations.iter().any(|known| region_of(known) == region)
    }

    /// A deployment can reach any location, so a connection that is limited to some has none.
    pub fn admit_deployments(&self, target: &Value) -> Result<()> {
        let message = match target["project"].as_str() {
            Some(project) if project != self.project => format!("{} is outside this connection.", quoted(project)),
            _ if self.locations.is_empty() => return Ok(()),
            _ => "Deployments need a connection to the whole project, without locations.".to_owned(),
        };
        Err(CloudError::new(ErrorKind::Denied, message))
    }

    /// The target's cluster, if that lies within the connection's scope.
    pub fn cluster<'a>(&self, target: &'a Value) -> Result<ClusterPath<'a>> {
        let part = |key: &str, valid: fn(&str) -> bool| {
            let name = target[key].as_str().filter(|name| valid(name));
            name.ok_or_else(|| {
                refused(&format!("target.{key}"), format!("target.{key} is missing, or is not a name in GKE."))
            })
        };
        let is_name = |name: &str| is_resource_name(name, 63);
        let (project, location) = (part("project", is_project)?, part("location", is_name)?);
        if project != self.project || !self.covers(location) {
            return Err(CloudError::new(
                ErrorKind::Denied,
                format!("{location} of {project} is outside this connection."),
            ));
        }
        Ok(ClusterPath { project, location, name: part("cluster", is_name)? })
    }
}

impl<'a> ClusterPath<'a> {
    pub fn target(&self) -> Value {
        json!({ "project": self.project, "location": self.location, "cluster": self.name })
    }

    pub fn in_location(&self, rest: &[&'a str]) -> Vec<&'a str> {
        [&["v1", "projects", self.project, "locations", self.location], rest].concat()
    }

    pub fn segments(&self, rest: &[&'a str]) -> Vec<&'a str> {
        self.in_location(&[&["clusters", self.name], rest].concat())
    }
}

impl fmt::Display for ClusterPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "projects/{}/locations/{}/clusters/{}", self.project, self.location, self.name)
    }
}

/// A colon in a name would choose another method, as in `pool:rollback`.
pub fn pool_name(name: &str) -> Result<&str> {
    let refusal = || refused("name", format!("{} is not the name of a pool.", quoted(name)));
    Some(name).filter(|name| is_resource_name(name, 40)).ok_or_else(refusal)
}

fn refused(path: &str, message: String) -> CloudError {
    CloudError { path: Some(path.into()), ..CloudError::new(ErrorKind::Refused, message) }
}

/// Old projects have their domain in front: `example.com:platform`.
fn is_project(text: &str) -> bool {
    let (domain, id) = text.split_once(':').unwrap_or(("example.com", text));
    poolsmith_core::rule::kubernetes::is_dns_subdomain(domain) && is_resource_name(id, 63)
}

/// The command line's settings: a token if one is given, and else the application default credentials.
pub fn own(target: &Value, endpoint: Option<&str>, environment: &Environment) -> anyhow::Result<Value> {
    let project = target["project"].as_str().map(str::to_owned).or_else(|| environment(PROJECT));
    let project = project.with_context(|| format!("give target.project, or set {PROJECT}"))?;
    let credentials = if environment(ACCESS_TOKEN).is_some() {
        json!({ "kind": "token", "tokenEnv": ACCESS_TOKEN })
    } else {
        ensure!(endpoint.is_none(), "with --endpoint, give a token in {ACCESS_TOKEN}");
        json!({ "kind": "applicationDefault" })
    };
    let locations = Vec::from_iter(target["location"].as_str());
    Ok(json!({ "project": project, "locations": locations, "endpoint": endpoint, "credentials": credentials }))
}
