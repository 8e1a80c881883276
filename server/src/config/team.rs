//! A team: what it reaches, who is in it, and how much review its changes need.

use super::ConnectionSettings;
use poolsmith_core::kind::{Kind, Level};
use poolsmith_core::plan::{Action, Impact, Plan};
use poolsmith_core::rule::Policy;
use poolsmith_core::wire::Role;
use serde::Deserialize;
use std::collections::BTreeMap;

const APPROVAL_HOURS: f64 = 72.0;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Team {
    pub name: String,
    pub access: Vec<Access>,
    /// The OIDC groups that give each role.
    pub groups: BTreeMap<Role, Vec<String>>,
    pub policy: Option<Policy>,
    pub approvals: Vec<ApprovalRule>,
    pub approval_hours: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Access {
    pub connection: String,
    /// Ids, since two clusters can share a name; `*` is every cluster of the connection.
    pub clusters: Vec<String>,
}

/// It applies when all its conditions hold.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ApprovalRule {
    pub clusters: Option<Vec<String>>,
    pub impact_at_least: Option<Impact>,
    pub impact_at_most: Option<Impact>,
    /// Of the rise in the monthly cost at full size.
    pub cost_over: Option<f64>,
    pub cost_at_most: Option<f64>,
    pub approvals: u8,
    #[serde(default)]
    pub reason: String,
}

fn includes(clusters: &[String], id: &str) -> bool {
    clusters.iter().any(|listed| listed == "*" || listed.eq_ignore_ascii_case(id))
}

impl Team {
    /// The fault starts with its key.
    pub(super) fn validate(&mut self, connections: &[ConnectionSettings]) -> Result<(), String> {
        if let Some(index) =
            self.access.iter().position(|access| connections.iter().all(|it| it.name != access.connection))
        {
            return Err(format!("access[{index}].connection: there is no connection of that name"));
        }
        // A name in place of an id would match nothing, and quietly switch an approval rule off.
        let has_a_name =
            |clusters: &[String]| clusters.iter().any(|listed| listed != "*" && !listed.contains(['/', '.']));
        let by_name =
            self.access.iter().position(|it| has_a_name(&it.clusters)).map(|index| format!("access[{index}]"));
        let in_rule = self.approvals.iter().position(|it| it.clusters.as_deref().is_some_and(has_a_name));
        if let Some(key) = by_name.or(in_rule.map(|index| format!("approvals[{index}]"))) {
            return Err(format!("{key}.clusters: give cluster ids, which `poolsmith doctor` lists, or \"*\""));
        }
        if self.approval_hours.is_some_and(|hours| hours <= 0.0) {
            return Err("approvalHours: must be more than 0".to_owned());
        }
        let Some(policy) = &mut self.policy else { return Ok(()) };
        if policy.name.is_empty() {
            policy.name.clone_from(&self.name);
        }
        policy.validate().map_err(|fault| format!("policy.{fault}"))
    }

    pub fn uses(&self, connection: &str) -> bool {
        self.access.iter().any(|access| access.connection == connection)
    }

    pub fn reaches(&self, connection: &str, cluster_id: &str) -> bool {
        self.access.iter().any(|access| access.connection == connection && includes(&access.clusters, cluster_id))
    }

    /// A list of clusters gives a team their pools. The clusters themselves, and deployments, take `*`.
    pub fn may_change(&self, kind: &Kind, connection: &str, cluster_id: &str) -> bool {
        self.reaches(connection, if kind.level == Level::Pool { cluster_id } else { kind.name })
    }

    pub fn role_of_groups(&self, groups: &[String]) -> Option<Role> {
        self.groups
            .iter()
            .filter(|(_, wanted)| wanted.iter().any(|group| groups.contains(group)))
            .map(|(role, _)| *role)
            .max()
    }

    pub fn approval_lifetime(&self) -> crate::clock::Millis {
        (self.approval_hours.unwrap_or(APPROVAL_HOURS) * crate::clock::HOUR as f64) as i64
    }

    /// How many approvals a plan needs, and why. The strictest rule that applies wins; with none, one is needed.
    pub fn approvals_needed(&self, plan: &Plan, cluster_id: &str) -> (i64, String) {
        // A deletion counts as the worst impact, and an unknown cost as any height.
        let deletes = plan.action == Action::Delete || !plan.deleted_resources().is_empty();
        let impact = if deletes { Impact::Replaces } else { plan.impact().unwrap_or(Impact::InPlace) };
        let cost = plan.monthly_usd_increase().unwrap_or(f64::INFINITY);
        // A deployment can change any cluster of its project, so it needs the approvals that any of them would.
        let project =
            plan.effective.target()["project"].as_str().filter(|_| plan.effective.kind.level == Level::Deployment);
        let is_exposed = |id: &String| project.is_some_and(|project| id.starts_with(&format!("projects/{project}/")));
        let applies = |rule: &&ApprovalRule| {
            rule.clusters
                .as_ref()
                .is_none_or(|ids| includes(ids, cluster_id) || (rule.approvals > 0 && ids.iter().any(is_exposed)))
                && rule.impact_at_least.is_none_or(|least| impact >= least)
                && rule.impact_at_most.is_none_or(|most| impact <= most)
                && rule.cost_over.is_none_or(|over| cost > over)
                && rule.cost_at_most.is_none_or(|most| cost <= most)
        };
        match self.approvals.iter().filter(applies).max_by_key(|rule| rule.approvals) {
            Some(rule) if rule.approvals == 0 && !plan.waivers().is_empty() => {
                (1, "A waiver always needs a reviewer.".to_owned())
            }
            Some(rule) => (rule.approvals.into(), rule.reason.clone()),
            None => (1, String::new()),
        }
    }
}
