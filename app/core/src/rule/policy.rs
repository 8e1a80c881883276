//! A team's policy: data, not code. It sees effective values, cannot be waived, and fails closed.

use super::{Finding, Findings, Severity, Subject};
use crate::document::{Edit, Path, Unresolved, coerce, is_blank};
use crate::estimate::Estimate;
use crate::field::{Field, View};
use crate::kind::{self, Kind};
use crate::text::{dollars, grouped, listed, quoted, shown};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Policy {
    pub name: String,
    /// Ceilings on the pool at its largest.
    pub max_monthly_usd: Option<f64>,
    pub max_nodes: Option<i64>,
    pub max_gpus: Option<i64>,
    /// By kind, then by path. A path may name a map's entry, or an item's field with `[]`.
    pub fields: BTreeMap<String, BTreeMap<String, FieldPolicy>>,
    /// Lets through undeclared fields that `fields` does not list.
    pub allow_undeclared: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FieldPolicy {
    /// `*` in a text stands for any characters.
    pub allowed: Option<Vec<Value>>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub required: bool,
    /// The one value that it may have.
    pub locked: Option<Value>,
}

impl Policy {
    /// Names the first kind or path that does not exist, which would otherwise guard nothing.
    pub fn validate(&self) -> Result<(), String> {
        for (name, fields) in &self.fields {
            let kind = kind::named(name)
                .filter(|kind| kind.name == name)
                .ok_or_else(|| format!("fields.{name}: no such kind"))?;
            for (text, policy) in fields {
                let path = Path::parse(text).ok_or_else(|| format!("fields.{name}: {} is not a path", quoted(text)))?;
                if kind.schema().field_at(&path).is_none()
                    && kind.schema().node_at(&path).is_none()
                    && *policy != FieldPolicy::default()
                {
                    return Err(format!("fields.{name}: {name} has no field {}", quoted(text)));
                }
            }
        }
        Ok(())
    }

    pub fn of_field(&self, kind: &Kind, field: &Field) -> Option<&FieldPolicy> {
        self.fields.get(kind.name)?.get(field.path)
    }

    pub(super) fn check(&self, pool: &Subject) -> Vec<Finding> {
        let mut out = Findings { rule: "policy/field", severity: Severity::Error, found: Vec::new() };
        let (schema, says) = (pool.document.kind.schema(), format!("Policy {}", quoted(&self.name)));
        let listed = self.fields.get(pool.document.kind.name);
        for (text, policy) in listed.into_iter().flatten() {
            let field = schema.field_at(&text.as_str().into());
            for (path, value) in values_at(pool, text, field) {
                policy.check(path, value.as_ref(), field.filter(|field| field.path == text), &says, &mut out);
            }
        }
        out.rule = "policy/undeclared-field";
        let before = pool.facts.live.or(pool.facts.predecessor).map_or(&Value::Null, |before| &before.values);
        // Setting one, changing it and removing it all count; keeping it does not.
        for (values, other) in [(pool.holder, before), (before, pool.holder)] {
            schema.each_undeclared(values, &mut |path, value, _, _| {
                let named = listed.into_iter().flatten().any(|(text, _)| path.starts_with(&text.as_str().into()));
                let is_told = out.found.iter().any(|finding| finding.path == path);
                if !(self.allow_undeclared || named || is_told || is_blank(value) || path.get(other) == Some(value)) {
                    out.add(
                        &path,
                        format!("{says} does not list {path}."),
                        "The form has no such setting, so an admin must allow it.",
                    );
                }
            });
        }
        out.rule = "policy/ceiling";
        self.check_ceilings(&pool.document.kind.advisor.estimate(pool), pool, &says, &mut out);
        out.found
    }

    fn check_ceilings(&self, estimate: &Estimate, pool: &Subject, says: &str, out: &mut Findings) {
        // The ceilings are each pool's. They hold a cluster only where it can grow beyond its pools.
        if estimate.whole.as_ref().is_some_and(|whole| whole.open_end.is_none()) {
            return;
        }
        let nodes = estimate.nodes.as_ref().filter(|_| estimate.whole.is_none()).map(|nodes| nodes.max as f64);
        let gpus = nodes.zip(estimate.capacity).map(|(nodes, node)| nodes * node.gpus as f64);
        let count = |number: f64| grouped(number as i64);
        let ceilings: [(_, _, _, &dyn Fn(f64) -> String); 3] = [
            (self.max_monthly_usd, estimate.monthly_usd().map(|(_, max)| max), "a month", &dollars),
            (self.max_nodes.map(|max| max as f64), nodes, "nodes", &count),
            (self.max_gpus.map(|max| max as f64), gpus, "GPUs", &count),
        ];
        let machine = pool.document.kind.machine_field().map_or_else(|| "name".into(), Path::from);
        for (ceiling, actual, unit, spell) in ceilings {
            let Some(ceiling) = ceiling.filter(|ceiling| actual.is_none_or(|actual| actual > *ceiling)) else {
                continue;
            };
            let detail = match (actual, estimate.whole.as_ref().and_then(|whole| whole.open_end.as_ref())) {
                (Some(actual), _) => format!("At its largest this pool comes to {}.", spell(actual)),
                (None, Some(reason)) => format!("That cannot be shown to hold. {reason}"),
                (None, None) => {
                    "This pool's figure cannot be worked out; choose a machine and a size that are known.".to_owned()
                }
            };
            out.add(&machine, format!("{says} allows at most {} {unit}.", spell(ceiling)), detail);
        }
    }
}

/// The effective values that a policy's path names: one, or one for each item of a list.
fn values_at(pool: &Subject, text: &str, field: Option<&Field>) -> Vec<(Path, Option<Value>)> {
    let mut found = Vec::new();
    match field.filter(|field| field.path == text) {
        Some(wanted) => pool.each_field(pool.document.kind, &mut |view: &View, field| {
            if field == wanted && (view.applies(field) || view.given_value(field).is_some()) {
                found.push((view.path(field), view.effective_value(field)));
            }
        }),
        None => found.push((text.into(), Path::from(text).get(pool.holder).filter(|value| !is_blank(value)).cloned())),
    }
    found
}

impl FieldPolicy {
    /// Whether `allowed` and `locked` let a value through.
    pub fn permits(&self, field: Option<&Field>, value: &Value) -> bool {
        let matches = |wanted: &Value, value: &Value| {
            let mut wanted = wanted.clone();
            let as_type = field.map(|field| field.value_type).filter(|_| value.is_array() || !value.is_string());
            coerce(&mut wanted, as_type.unwrap_or(crate::field::Type::Text), field);
            match (wanted.as_str(), value.as_str()) {
                (Some(pattern), Some(text)) if pattern.contains('*') => {
                    glob(&pattern.to_lowercase(), &text.to_lowercase())
                }
                _ => field.map_or(wanted == *value, |field| field.spells_the_same(&wanted, value)),
            }
        };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        self.locked.as_ref().is_none_or(|locked| matches(locked, value))
            && self
                .allowed
                .as_ref()
                .is_none_or(|allowed| items.iter().all(|item| allowed.iter().any(|it| matches(it, item))))
    }

    fn check(&self, path: Path, value: Option<&Value>, field: Option<&Field>, says: &str, out: &mut Findings) {
        let label = field.map_or_else(|| path.to_string(), |field| field.label.to_owned());
        let bounded = self.min.is_some() || self.max.is_some();
        let Some(value) = value.filter(|value| !Unresolved::within(value)) else {
            // What the cloud would choose, or a variable hold, cannot be shown to comply.
            let open = value.is_some()
                || field.is_some_and(|field| matches!(field.default, crate::field::Fallback::CloudChosen(_)));
            let locked = self.locked.as_ref().filter(|locked| !is_blank(locked));
            if (self.required && value.is_none()) || locked.is_some() || (open && (bounded || self.allowed.is_some())) {
                let finding = out.add(&path, format!("{says} requires a value for {label}."), "");
                if let Some(locked) = locked {
                    finding.fix(format!("Use {}", shown(locked)), [Edit::set(&path, locked.clone())]);
                }
            }
            return;
        };
        if !self.permits(field, value) {
            let options: Vec<_> = self.locked.iter().chain(self.allowed.iter().flatten()).map(shown).collect();
            let title = format!("{says} does not allow {} for {label}.", quoted(&shown(value)));
            let finding = out.add(&path, title, format!("It allows {}.", listed(&options, "or")));
            if let Some(locked) = &self.locked {
                finding.fix(format!("Use {}", shown(locked)), [Edit::set(&path, locked.clone())]);
            }
        }
        let number = value.as_f64().or_else(|| crate::field::duration::seconds(value.as_str()?));
        let within = |n: f64| self.min.is_none_or(|min| n >= min) && self.max.is_none_or(|max| n <= max);
        if bounded && !number.is_some_and(within) {
            let limits = [self.min.map(|min| format!("at least {min}")), self.max.map(|max| format!("at most {max}"))];
            let limits = listed(&limits.into_iter().flatten().collect::<Vec<_>>(), "and");
            out.add(&path, format!("{says} wants {label} to be {limits}."), format!("It is {}.", shown(value)));
        }
    }
}

fn glob(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
