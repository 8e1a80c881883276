//! Reads the cloud and plans.

use crate::cloud::{Client, CloudError, Cluster, ErrorKind, Result};
use poolsmith_core::catalog::Catalog;
use poolsmith_core::document::{Document, Edit, Unresolved, resolve_secrets};
use poolsmith_core::plan::{self, Action, Plan};
use poolsmith_core::rule::{Facts, Finding, Policy, Severity};
use poolsmith_core::text::quoted;
use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub document: &'a Document,
    pub delete: bool,
    pub successor: Option<&'a str>,
    pub catalog: Option<&'a Catalog>,
    pub policies: &'a [Policy],
    /// The connection's options.
    pub options: &'a Value,
}

impl<'a> Request<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, delete: false, successor: None, catalog: None, policies: &[], options: &Value::Null }
    }
}

pub struct Prepared {
    /// Its live values are masked, so it may be shown and stored.
    pub plan: Plan,
    pub cluster: Cluster,
    /// Of the live pool.
    pub identity: Option<String>,
    /// A hash of the live values that the plan changes, masked ones included. It must not be shown.
    pub overwritten: String,
}

/// Whether the document says enough to find its pool.
pub fn check_addressable(cloud: &dyn Client, typed: &Document) -> Result<()> {
    let refused = |message: String| CloudError::new(ErrorKind::Refused, message);
    if typed.kind != cloud.kind() {
        return Err(refused(format!("This connection takes {}, not {}.", cloud.kind().name, typed.kind.name)));
    }
    let is_known = |field| typed.view().given_value(field).is_some_and(Value::is_string);
    let named = typed.kind.schema().field_at(&"name".into());
    if let Some(field) = typed.kind.target_fields().chain(named).find(|field| !is_known(field)) {
        return Err(CloudError { path: Some(field.into()), ..refused(format!("A plan needs {}.", field.path)) });
    }
    Ok(())
}

pub async fn prepare(cloud: &dyn Client, request: Request<'_>) -> Result<Prepared> {
    check_addressable(cloud, request.document)?;
    let cluster = cloud.locate(request.document).await?;
    let document = request.document.edited(&[Edit::set("target", cluster.target.clone())]);
    let found = match cloud.pool(&cluster.target, document.name(), None).await {
        // A name that no pool can have is for the rules to explain.
        Err(error) if error.kind == ErrorKind::Refused && has_name_error(&document) => None,
        other => other?,
    };
    let live = found.as_ref().map(|live| live.document.masked(Some(&document)));
    let mut context = cloud.context(&cluster.target, Some(&plan::merge(live.as_ref(), &document))).await?;
    if let Some(parts) = context.as_object_mut().filter(|_| !request.options.is_null()) {
        parts.insert("options".to_owned(), request.options.clone());
    }
    let facts = Facts {
        context: &context,
        catalog: request.catalog,
        live: live.as_ref(),
        policies: request.policies,
        ..Facts::default()
    };
    let mut plan = match &live {
        Some(live) if request.delete => plan::plan_deletion(&live.edited(&document.unreported()), &facts),
        None if request.delete => {
            let message = format!("There is no {} {} to delete.", document.kind.noun(), quoted(document.name()));
            return Err(CloudError::new(ErrorKind::NotFound, message));
        }
        _ => plan::plan(&document, request.successor, &facts),
    };
    if plan.action == Action::Replace
        && !plan.report.has_errors()
        && cloud.pool(&cluster.target, plan.effective.name(), None).await?.is_some()
    {
        let title = format!("The cluster has a pool {} already.", quoted(plan.effective.name()));
        plan.report.findings.insert(
            0,
            Finding::new(
                "plan/successor-exists",
                Severity::Error,
                "name".into(),
                &title,
                "Give the successor another name.",
            ),
        );
        plan.steps.clear();
    }
    let before: Vec<_> = plan.changes.iter().map(|change| change.path.get(&found.as_ref()?.document.values)).collect();
    let overwritten = crate::secret::sha256(&serde_json::json!(before).to_string());
    Ok(Prepared { plan, cluster, identity: found.map(|live| live.identity), overwritten })
}

/// Makes it an error if the plan would send a secret that the client lacks. `advice` says how to give one.
pub fn require_secrets(cloud: &dyn Client, plan: &mut Plan, advice: impl Fn(&str) -> String) {
    let lacking = |step: &plan::Step| resolve_secrets(&mut step.body.clone(), &|name| cloud.secret(name)).err();
    let Some(name) = plan.steps.iter().find_map(lacking) else { return };
    let path = Unresolved::all(&plan.effective.values).into_iter().find(|(_, open)| open.text == name);
    let (path, title) =
        (path.map(|(path, _)| path).unwrap_or_default(), format!("There is no secret {}.", quoted(&name)));
    plan.report.findings.insert(0, Finding::new("plan/unknown-secret", Severity::Error, path, &title, &advice(&name)));
    plan.steps.clear();
}

fn has_name_error(document: &Document) -> bool {
    let report = poolsmith_core::rule::check(&Document { waive: Vec::new(), ..document.clone() }, &Facts::default());
    report.errors().any(|finding| finding.path == "name".into())
}
