//! `poolsmith fields`, `rules` and `schema`: the reference, from the declarations.

use super::{Status, output};
use anyhow::anyhow;
use poolsmith_core::field::{Fallback, Field, Tool, json_schema};
use poolsmith_core::kind::{self, Kind};
use poolsmith_core::rule::{self, Rule, Severity};
use poolsmith_core::text::{join, listed, markdown, nearest, shown};
use serde_json::{Value, json};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Style {
    #[default]
    Text,
    Json,
    Markdown,
}

/// By its name, or by its cloud's.
pub fn parse_kind(name: &str) -> anyhow::Result<&'static Kind> {
    let known: Vec<_> = kind::ALL.iter().map(|kind| kind.name).collect();
    kind::named(name).or_else(|| kind::of_cloud(name)).ok_or_else(|| anyhow!("use {}", listed(&known, "or")))
}

#[derive(clap::Args)]
pub struct Fields {
    #[arg(value_parser = parse_kind)]
    kind: &'static Kind,
    #[arg(long, value_enum, default_value_t)]
    format: Style,
}

impl Fields {
    pub(super) fn run(self) -> anyhow::Result<Status> {
        let schema = self.kind.schema();
        match self.format {
            Style::Json => {
                let own = schema.fields.iter().map(|field| self.as_json(field));
                let held = schema.fields.iter().flat_map(|field| self.held_by(field));
                output::print_json(&json!({ "fields": own.chain(held).collect::<Vec<_>>() }))
            }
            Style::Text => {
                let row = |field: &&'static Field| {
                    vec![field.path.to_owned(), self.effect(field).to_owned(), field.help.to_owned()]
                };
                output::print(&output::table(&schema.fields.iter().map(row).collect::<Vec<_>>()))
            }
            Style::Markdown => output::print(&self.markdown()),
        }
    }

    /// The fields of a list's items go by the list.
    fn outermost(&self, field: &'static Field) -> &'static Field {
        self.kind.schema().control_for(&field.into()).unwrap_or(field)
    }

    fn effect(&self, field: &'static Field) -> &'static str {
        if field.in_spec() { self.outermost(field).impact.label_at(self.kind, &field.into()) } else { "" }
    }

    fn as_json(&self, field: &'static Field) -> Value {
        let names = |tool| self.kind.schema().names(field, tool);
        json!({
            "path": field.path,
            "label": field.label,
            "help": field.help,
            "type": field.value_type.described(),
            "choices": field.choices.iter().map(|(value, _)| value).collect::<Vec<_>>(),
            "default": if let Fallback::Fixed(default) = field.default { default.into() } else { Value::Null },
            "impact": self.outermost(field).impact,
            "names": { "terraform": names(Tool::Terraform), "ansible": names(Tool::Ansible), "puppet": self.puppet_names(field.path) },
        })
    }

    fn puppet_names(&self, path: &str) -> Vec<String> {
        let puppet = self.kind.own_formats.iter().filter(|format| format.id == "puppet");
        puppet.filter_map(|format| (format.name_of)(&path.replace("[]", "").as_str().into())).collect()
    }

    /// The fields of the pools that a cluster's field holds, under the cluster's paths and names.
    fn held_by(&self, holder: &'static Field) -> Vec<Value> {
        let Some(held) = holder.holds else { return Vec::new() };
        let (pool, is_list) = (Self { kind: held.kind, ..*self }, held.part.is_empty());
        let inside = |field: &&'static Field| {
            let rest = if is_list { field.path } else { field.path.strip_prefix(held.part)?.strip_prefix('.')? };
            let (mut described, path) =
                (pool.as_json(field), format!("{}{}.{rest}", holder.path, if is_list { "[]" } else { "" }));
            for (key, tool) in [("terraform", Tool::Terraform), ("ansible", Tool::Ansible)] {
                let block = self.kind.schema().names(holder, tool).into_iter().next();
                let names = held.kind.schema().names(field, tool).into_iter().filter_map(|name| {
                    let name = if is_list { &name } else { name.split_once('.')?.1 };
                    Some(block.as_ref().map_or(name.to_owned(), |block| format!("{block}.{name}")))
                });
                described["names"][key] = names.collect();
            }
            (described["names"]["puppet"], described["path"]) = (self.puppet_names(&path).into(), path.into());
            (!field.in_target()).then_some(described)
        };
        held.kind.schema().fields.iter().filter_map(inside).collect()
    }

    fn markdown(&self) -> String {
        let name = self.kind.name;
        let mut text = format!(
            "# {name} fields\n\nPrinted by `poolsmith fields {name} --format markdown`. A dash means that the tool has no such setting.\n"
        );
        text.extend(self.kind.notice.map(|notice| format!("\n{notice}\n")));
        text.extend(
            self.kind
                .pool_list()
                .map(|(list, pool)| format!("\nEach item of `{}` has the fields of {}.\n", list.path, pool.name)),
        );
        for section in self.kind.sections {
            text += &format!(
                "\n## {}\n\n| Path | Meaning | Takes | A change | Terraform | Ansible |\n|---|---|---|---|---|---|\n",
                section.title
            );
            for field in section.fields {
                let names = |tool| {
                    Some(join(self.kind.schema().names(field, tool).iter().map(|name| format!("`{name}`")), ", "))
                        .filter(|names| !names.is_empty())
                };
                let [terraform, ansible] =
                    [Tool::Terraform, Tool::Ansible].map(|tool| names(tool).unwrap_or_else(|| "–".to_owned()));
                let (help, takes) = (markdown(field.help), markdown(&takes(field)));
                text += &format!(
                    "| `{}` | **{}.** {help} | {takes} | {} | {terraform} | {ansible} |\n",
                    field.path,
                    field.label,
                    self.effect(field)
                );
            }
        }
        text
    }
}

fn takes(field: &Field) -> String {
    let choices: Vec<_> = field.choices.iter().map(|(value, _)| *value).collect();
    let what = if choices.is_empty() { field.value_type.described().to_owned() } else { listed(&choices, "or") };
    let default = match field.default {
        Fallback::Fixed(default) => Some(format!("default {}", shown(&default.into()))),
        Fallback::CloudChosen(how) => Some(format!("default: {how}")),
        _ => None,
    };
    join([Some(what), field.bounds_text(), default].into_iter().flatten(), "; ")
}

#[derive(clap::Args)]
pub struct Rules {
    /// A rule's id, or a prefix such as aks/
    id: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Style,
}

impl Rules {
    pub(super) fn run(self) -> anyhow::Result<Status> {
        let wanted = self.id.as_deref().unwrap_or_default();
        let exact = rule::with_id(wanted);
        let rules: Vec<_> =
            exact.map_or_else(|| rule::all().filter(|rule| rule.id.starts_with(wanted)).collect(), |rule| vec![rule]);
        if rules.is_empty() {
            let advice = nearest(wanted, rule::all().map(|rule| rule.id), 4)
                .map(|id| format!("; is it {id}?"))
                .unwrap_or_default();
            anyhow::bail!("there is no rule {wanted:?}{advice}");
        }
        let as_json = |rule: &&Rule| json!({ "id": rule.id, "severity": rule.severity, "explanation": rule.explanation, "source": rule.source });
        let row = |rule: &&Rule| vec![rule.id.to_owned(), severity(rule).to_owned(), rule.explanation.to_owned()];
        match (self.format, exact) {
            (Style::Json, _) => output::print_json(&json!({ "rules": rules.iter().map(as_json).collect::<Vec<_>>() })),
            (Style::Text, Some(rule)) => output::print(&format!(
                "{} ({})\n\n{}\n\n{}{}\n",
                rule.id,
                severity(rule),
                rule.explanation,
                examples(rule),
                rule.source
            )),
            (Style::Text, None) => output::print(&output::table(&rules.iter().map(row).collect::<Vec<_>>())),
            (Style::Markdown, _) => {
                let head = "# Rules\n\nPrinted by `poolsmith rules --format markdown`. The examples give a pool's name and spec side by side.\n";
                output::print(&rules.iter().fold(head.to_owned(), |text, rule| text + &rule_markdown(rule)))
            }
        }
    }
}

fn severity(rule: &Rule) -> &'static str {
    if rule.severity == Severity::Error { "error" } else { "warning" }
}

fn examples(rule: &Rule) -> String {
    let all = [
        ("given", rule.examples.context),
        ("live", rule.examples.live),
        ("bad", rule.examples.bad),
        ("good", rule.examples.good),
    ];
    let line = |(label, text): (&str, &str)| {
        format!("{label}: {}\n", poolsmith_core::text::shortened(&join(text.split_whitespace(), " "), 400))
    };
    all.into_iter().filter(|(_, text)| !text.is_empty()).map(line).collect()
}

fn rule_markdown(rule: &Rule) -> String {
    let source = if rule.source.is_empty() { String::new() } else { format!(" [Source]({})", rule.source) };
    let examples = Some(examples(rule))
        .filter(|text| !text.is_empty())
        .map(|text| format!("\n```yaml\n{text}```\n"))
        .unwrap_or_default();
    format!("\n## {}\n\n*{}* — {}{source}\n{examples}", rule.id, severity(rule), markdown(rule.explanation))
}

#[derive(clap::Args)]
pub struct Schema {
    /// Only this kind
    #[arg(value_parser = parse_kind)]
    kind: Option<&'static Kind>,
}

impl Schema {
    pub(super) fn run(self) -> anyhow::Result<Status> {
        output::print_json(&json_schema(&self.kind.map_or_else(|| kind::ALL.clone(), |kind| vec![kind])))
    }
}
